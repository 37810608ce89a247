//! From the graph to clauses, one direction of a gate at a time.
//!
//! [`Lowering::literal`] gives a literal that *implies* a bit. A bit and its negation share one variable, and
//! each gets its clauses only when it is asked for. So any assignment of the declared variables extends to
//! the gates' true values, and no gate can claim more than is true.

use itertools::Itertools;

use super::Inputs;
use super::sums::Sums;
use crate::budget::Budget;
use crate::diagnostic::Result;
use crate::ir::{Atom, Bit, Gate, Graph, Instance, Linear, Number};
use crate::sat::gates::{self, Ladder};
use crate::sat::{Cnf, Lit};

#[derive(Clone)]
pub struct Lowering<'a> {
    pub graph: Graph,
    pub cnf: Cnf,
    pub inputs: Inputs,
    pub(super) sums: Sums,
    pub(super) budget: &'a Budget,
    /// For each node, its variable and whether each of its two directions has been asked for.
    nodes: Vec<Option<(Lit, [bool; 2])>>,
    /// Literals that have been handed out, with the bits that they do not imply yet.
    pending: Vec<(Lit, Bit)>,
    steps: u64,
}

impl<'a> Lowering<'a> {
    /// The variables, and no constraint yet.
    pub fn new(instance: &Instance, graph: Graph, budget: &'a Budget) -> Result<Lowering<'a>> {
        let (mut cnf, variables) = (Cnf::new(), &instance.variables);
        let inputs = (0..variables.slots()).map(|slot| {
            budget.check_at(slot as u64)?;
            Ok(Ladder::new(&mut cnf, variables.owner(slot).low, variables.owner(slot).high))
        });
        let inputs = Inputs(inputs.collect::<Result<_>>()?, variables.clone());
        Ok(Lowering {
            graph,
            cnf,
            inputs,
            sums: Sums::default(),
            budget,
            nodes: Vec::new(),
            pending: Vec::new(),
            steps: 0,
        })
    }

    /// Adds clauses by which `guard` implies `bit`.
    pub fn assert(&mut self, guard: Lit, bit: Bit) -> Result<()> {
        for conjunct in self.graph.conjuncts(&[bit]) {
            self.define(guard, conjunct)?;
            self.settle()?;
        }
        Ok(())
    }

    /// A literal that implies `bit`, for use as an assumption.
    pub fn implying(&mut self, bit: Bit) -> Result<Lit> {
        let lit = self.literal(bit);
        self.settle()?;
        Ok(lit)
    }

    /// Working from a list, rather than by recursion, keeps a deep graph off the stack.
    fn settle(&mut self) -> Result<()> {
        while let Some((lit, bit)) = self.pending.pop() {
            self.define(lit, bit)?;
        }
        Ok(())
    }

    pub(super) fn step(&mut self) -> Result<()> {
        self.steps += 1;
        self.cnf.check_room(0)?;
        self.graph.check_size()?;
        self.budget.check_at(self.steps)
    }

    /// The literal that a declared variable has for `bit`, if there is one.
    fn input_literal(&self, bit: Bit) -> Option<Lit> {
        let lit = match self.graph.gate(bit) {
            Gate::True => Lit::TRUE,
            Gate::Flag(slot) => self.inputs.0[slot as usize].rungs[0],
            Gate::NonNegative(sum) => self.input_of(sum)?.at_least(-sum.offset as i64),
            _ => return None,
        };
        Some(lit.negated_if(bit.is_negated()))
    }

    /// The declared variable that `sum` is, apart from its constant.
    pub(super) fn input_of(&self, sum: &Linear) -> Option<&Ladder> {
        let &[(Atom::Number(id), 1)] = sum.terms() else { return None };
        let Number::Input(slot) = *self.graph.number(id) else { return None };
        Some(&self.inputs.0[slot as usize])
    }

    pub(super) fn literal(&mut self, bit: Bit) -> Lit {
        if let Some(lit) = self.input_literal(bit) {
            return lit;
        }
        // An input's value is always defined both ways, so that the solver can reason from it.
        let is_value = matches!(self.graph.gate(bit), Gate::Zero(sum) if self.input_of(sum).is_some());
        self.nodes.resize(self.nodes.len().max(bit.node() + 1), None);
        let (variable, asked) = self.nodes[bit.node()].get_or_insert_with(|| (self.cnf.fresh(), [false; 2]));
        for side in [bit, !bit].into_iter().take(1 + usize::from(is_value)) {
            if !std::mem::replace(&mut asked[usize::from(side.is_negated())], true) {
                self.pending.push((variable.negated_if(side.is_negated()), side));
            }
        }
        variable.negated_if(bit.is_negated())
    }

    /// A literal that holds exactly if `bit` does.
    pub(super) fn exactly(&mut self, bit: Bit) -> Lit {
        self.literal(!bit);
        self.literal(bit)
    }

    /// Adds the clause that `guard` implies one of `bits`.
    pub(super) fn clause(&mut self, guard: Lit, bits: impl IntoIterator<Item = Bit>) {
        let bits = bits.into_iter().collect_vec();
        if !bits.contains(&Bit::TRUE) {
            let literals = bits.into_iter().map(|bit| self.literal(bit)).collect_vec();
            self.cnf.add(literals.into_iter().chain([!guard]));
        }
    }

    fn define(&mut self, guard: Lit, bit: Bit) -> Result<()> {
        self.step()?;
        if let Some(lit) = self.input_literal(bit) {
            self.cnf.add([!guard, lit]);
            return Ok(());
        }
        let holds = !bit.is_negated();
        match self.graph.gate(bit) {
            Gate::True | Gate::Flag(_) => unreachable!("these are input literals"),
            Gate::And(operands) if holds => {
                let operands = operands.to_vec();
                operands.into_iter().for_each(|operand| self.clause(guard, [operand]))
            }
            Gate::And(operands) => {
                let options = operands.iter().map(|&operand| !operand).collect_vec();
                self.disjunction(guard, options);
            }
            Gate::Odd(operands) => {
                let operands = operands.to_vec();
                let literals = operands.into_iter().map(|operand| self.exactly(operand)).collect_vec();
                let odd = gates::odd(&mut self.cnf, &literals);
                self.cnf.add([!guard, odd.negated_if(!holds)]);
            }
            Gate::NonNegative(sum) => {
                let sum = if holds { sum.clone() } else { &-sum + -1 };
                self.non_negative(guard, &sum)?;
            }
            Gate::Zero(sum) => self.zero(guard, &sum.clone(), holds)?,
            Gate::Connected(network) if holds => self.connected(guard, &network.clone())?,
            Gate::Connected(network) => self.disconnected(guard, &network.clone()),
        }
        Ok(())
    }

    fn disjunction(&mut self, guard: Lit, mut options: Vec<Bit>) {
        // An outright rule takes in a disjunction that it holds, and so stays one plain clause.
        if guard == Lit::TRUE && options.len() <= 3 {
            let inner = |option: Bit| match self.graph.gate(option) {
                Gate::And(operands) if option.is_negated() => Some(operands.iter().map(|&bit| !bit).collect_vec()),
                _ => None,
            };
            options = options.iter().flat_map(|&option| inner(option).unwrap_or(vec![option])).collect();
        }
        self.clause(guard, options);
    }
}
