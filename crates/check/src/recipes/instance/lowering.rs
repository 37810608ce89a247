//! From the graph to clauses, one direction of a gate at a time.
//!
//! [`Lowering::literal`] gives a literal that *implies* a bit. A bit and its negation share one variable, and
//! each gets its clauses only when it is asked for. So any assignment of the declared variables extends to
//! the gates' true values, and no gate can claim more than is true.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Atom, Bit, Gate, Graph, Instance, Linear, Wide};

use super::inputs::Inputs;
use super::small::SmallRules;
use super::sums::Sums;
use super::webs::Deferred;
use super::wide::Words;
use crate::cnf::gates::{self, Ladder};
use crate::cnf::{Cnf, Lit};
use crate::store::RecipeName;

#[derive(Clone)]
pub struct Lowering<'a> {
    pub graph: Graph,
    pub cnf: Cnf,
    pub inputs: Inputs,
    pub(super) sums: Sums,
    pub(super) words: Words,
    /// `None` before the fifth recipe.
    small_rules: Option<SmallRules>,
    /// The webs that are left to cuts; `None` if each is to be encoded whole.
    pub deferred: Option<Vec<Deferred>>,
    recipe: RecipeName,
    pub(super) budget: &'a Budget,
    /// For each node, its variable and whether each of its two directions has been asked for.
    nodes: Vec<Option<(Lit, [bool; 2])>>,
    /// Literals that have been handed out, with the bits that they do not imply yet.
    pending: Vec<(Lit, Bit)>,
    /// The bits that say that a variable has a value.
    values: FxHashMap<(Atom, Wide), Bit>,
    steps: u64,
}

impl<'a> Lowering<'a> {
    /// The variables, and no constraint yet.
    pub fn new(instance: &Instance, graph: Graph, recipe: RecipeName, budget: &'a Budget) -> Result<Lowering<'a>> {
        let mut cnf = Cnf::new();
        let inputs = Inputs::new(&mut cnf, &instance.variables, recipe, budget)?;
        let words = Words::new(&graph, recipe);
        Ok(Lowering {
            graph,
            cnf,
            inputs,
            sums: Sums::default(),
            words,
            small_rules: (recipe == RecipeName::Fifth).then(|| SmallRules::new(instance)),
            deferred: None,
            recipe,
            budget,
            nodes: Vec::new(),
            pending: Vec::new(),
            values: FxHashMap::default(),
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

    /// Writes the clauses of the pending literals.
    ///
    /// Working from a list, rather than by recursion, keeps a deep graph off the stack.
    pub(super) fn settle(&mut self) -> Result<()> {
        while let Some((lit, bit)) = self.pending.pop() {
            self.define(lit, bit)?;
        }
        Ok(())
    }

    /// Counts a step of work, and fails if the budget has run out or a limit on size is passed.
    pub fn step(&mut self) -> Result<()> {
        self.steps += 1;
        self.cnf.check_room(0)?;
        self.graph.check_size()?;
        self.budget.check_at(self.steps)
    }

    /// The literal that a declared variable has for `bit`, if there is one.
    fn input_literal(&self, bit: Bit) -> Option<Lit> {
        let lit = match self.graph.gate(bit) {
            Gate::True => Lit::TRUE,
            Gate::Flag(slot) => self.inputs.slots[slot as usize].ladder()?.rungs[0],
            Gate::NonNegative(sum) => self.input_of(sum)?.at_least(-sum.offset as i64),
            Gate::Zero(sum) if self.recipe == RecipeName::Fifth => {
                // The least and the greatest value have a rung of their own.
                match self.input_of(sum)?.differs(-sum.offset as i64) {
                    [Lit::FALSE, differs] | [differs, Lit::FALSE] => !differs,
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(lit.negated_if(bit.is_negated()))
    }

    /// The declared variable that `sum` is, apart from its constant.
    pub(super) fn input_of(&self, sum: &Linear) -> Option<&Ladder> {
        let &[(atom, 1)] = sum.terms() else { return None };
        self.ladder_of(atom)
    }

    fn ladder_of(&self, atom: Atom) -> Option<&Ladder> {
        let Atom::Number(_) = atom else { return None };
        self.inputs.slots[self.graph.slot_of(atom)? as usize].ladder()
    }

    /// A literal that implies `bit`, once [`Lowering::settle`] has written its clauses.
    pub(super) fn literal(&mut self, bit: Bit) -> Lit {
        if let Some(lit) = self.input_literal(bit) {
            return lit;
        }
        // An input's value is always defined both ways, so that the solver can reason from it.
        let is_value = matches!(self.graph.gate(bit), Gate::Zero(sum) if self.input_of(sum).is_some());
        self.nodes.resize(self.nodes.len().max(bit.node() + 1), None);
        let (variable, asked) = self.nodes[bit.node()].get_or_insert_with(|| (self.cnf.fresh(), [false; 2]));
        let sides: &[Bit] = if is_value { &[bit, !bit] } else { &[bit] };
        for &side in sides {
            let is_asked = &mut asked[usize::from(side.is_negated())];
            if !*is_asked {
                *is_asked = true;
                self.pending.push((variable.negated_if(side.is_negated()), side));
            }
        }
        variable.negated_if(bit.is_negated())
    }

    /// A literal that holds exactly if `bit` does.
    pub(super) fn exactly(&mut self, bit: Bit) -> Lit {
        // The two directions share a variable, so asking for both makes it equivalent to the bit.
        self.literal(!bit);
        self.literal(bit)
    }

    /// [`Lowering::exactly`] for each of `bits`, in order.
    pub(super) fn each_exactly(&mut self, bits: &[Bit]) -> Vec<Lit> {
        let mut literals = Vec::with_capacity(bits.len());
        for &bit in bits {
            literals.push(self.exactly(bit));
        }
        literals
    }

    /// Adds the clause that `guard` implies one of `bits`.
    pub(super) fn clause(&mut self, guard: Lit, bits: impl IntoIterator<Item = Bit>) {
        let bits = bits.into_iter().collect_vec();
        if !bits.contains(&Bit::TRUE) {
            let literals = bits.into_iter().map(|bit| self.literal(bit)).collect_vec();
            self.cnf.add(literals.into_iter().chain([!guard]));
        }
    }

    /// Adds the clauses by which `guard` implies the gate of `bit`. Those of its operands are left pending.
    pub(super) fn define(&mut self, guard: Lit, bit: Bit) -> Result<()> {
        self.step()?;
        if let Some(lit) = self.input_literal(bit) {
            self.cnf.add([!guard, lit]);
            return Ok(());
        }
        let holds = !bit.is_negated();
        if let Some(lit) = self.wide_comparison(bit)? {
            self.cnf.add([!guard, lit]);
            return Ok(());
        }
        if let Some(clauses) = self.small_rules.as_mut().and_then(|small| small.clauses(&self.graph, bit)) {
            for clause in clauses {
                self.clause(guard, clause);
            }
            return Ok(());
        }
        match self.graph.gate(bit) {
            Gate::True | Gate::Flag(_) => unreachable!("these are input literals"),
            Gate::And(operands) if holds => {
                let operands = operands.to_vec();
                for operand in operands {
                    self.clause(guard, [operand]);
                }
            }
            Gate::And(operands) => {
                let options = operands.iter().map(|&operand| !operand).collect_vec();
                self.disjunction(guard, options);
            }
            Gate::Odd(operands) => {
                let operands = operands.to_vec();
                let literals = self.each_exactly(&operands);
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
            Gate::Web(web) => self.web(guard, &web.clone(), holds)?,
        }
        Ok(())
    }

    fn disjunction(&mut self, guard: Lit, mut options: Vec<Bit>) {
        // In a short rule with no guard, `a or (b or c)` is flattened, so that it stays one plain clause.
        if guard == Lit::TRUE && options.len() <= 3 {
            let inner = |option: Bit| match self.graph.gate(option) {
                Gate::And(operands) if option.is_negated() => Some(operands.iter().map(|&bit| !bit).collect_vec()),
                _ => None,
            };
            options = options.iter().flat_map(|&option| inner(option).unwrap_or(vec![option])).collect();
        }
        match self.not_all_equal(&options).filter(|_| self.recipe != RecipeName::First) {
            Some(inputs) => {
                let (low, high) = self.graph.atom_bounds(inputs[0]);
                for value in low..=high {
                    let differ = inputs.iter().map(|&input| !self.is_value(input, value)).collect_vec();
                    self.clause(guard, differ);
                }
            }
            None => self.clause(guard, options),
        }
    }

    /// A colouring asks for the same few bits again and again.
    fn is_value(&mut self, input: Atom, value: Wide) -> Bit {
        *self.values.entry((input, value)).or_insert_with(|| self.graph.equals(&input.into(), value))
    }

    /// The variables, if the options are `a != b`, `b != c` and so on. As in a colouring, a clause for each value
    /// then says the same with no further literals.
    fn not_all_equal(&self, options: &[Bit]) -> Option<Vec<Atom>> {
        let is_small = |&input: &Atom| self.ladder_of(input).is_some_and(|ladder| ladder.rungs.len() < 16);
        self.graph.unequal_chain(options).filter(|chain| chain.iter().all(is_small))
    }
}
