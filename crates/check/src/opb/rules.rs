//! The constraints of an instance as rows, and their conditions as literals.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Bit, Gate, Graph, Instance, Linear, Wide};

use super::formula::{Formula, count, one_of};
use super::inputs::{Input, Part};
use crate::cnf::Lit;
use crate::recipes::instance::SmallRules;

pub struct Builder<'a> {
    pub(super) formula: &'a mut Formula,
    instance: &'a Instance,
    pub(super) graph: Graph,
    pub(super) part: Part,
    /// What each name begins with.
    pub(super) prefix: String,
    /// The sum for each number of the graph that has been met.
    pub(super) numbers: FxHashMap<u32, Linear>,
    small_rules: SmallRules,
    budget: &'a Budget,
    steps: u64,
}

impl<'a> Builder<'a> {
    /// Adds the variables and the constraints. A stage comes with the prefix of its names.
    pub fn new(
        formula: &'a mut Formula,
        instance: &'a Instance,
        stage: Option<(i64, &str)>,
        selector: Lit,
        budget: &'a Budget,
    ) -> Result<Builder<'a>> {
        let variables = instance.variables.clone();
        let (stage, prefix) = stage.unzip();
        let mut builder = Builder {
            formula,
            instance,
            graph: instance.graph.clone(),
            part: Part { stage, selector, variables, inputs: Vec::new(), literals: FxHashMap::default() },
            prefix: prefix.unwrap_or_default().to_owned(),
            numbers: FxHashMap::default(),
            small_rules: SmallRules::new(instance),
            budget,
            steps: 0,
        };
        for variable in &instance.variables.list {
            builder.formula.comment(format!("variable {}, from {} to {}", variable.name, variable.low, variable.high));
            for slot in variable.slots.clone() {
                builder.step()?;
                builder.part.inputs.push(Input::new(builder.formula, &instance.variables, slot, &builder.prefix));
            }
        }
        for root in instance.roots.iter().filter(|root| root.bit != Bit::TRUE) {
            builder.formula.comment(root.origin.label.clone());
            for conjunct in instance.graph.conjuncts(&[root.bit]) {
                builder.assert(conjunct).map_err(|error| root.origin.blame(error))?;
            }
        }
        Ok(builder)
    }

    pub fn score(&mut self) -> Result<Option<Linear>> {
        let Some((score, origin)) = &self.instance.score else { return Ok(None) };
        self.formula.comment("the goal".to_owned());
        self.sum(score).map(Some).map_err(|error| origin.blame(error))
    }

    pub fn finish(self) -> Part {
        self.part
    }

    pub(super) fn step(&mut self) -> Result<()> {
        self.steps += 1;
        self.formula.check_size()?;
        self.budget.check_at(self.steps)
    }

    fn require(&mut self, row: &Linear) {
        self.formula.require(&Formula::guarded(self.part.selector, row));
    }

    fn clause(&mut self, bits: impl IntoIterator<Item = Bit>) -> Result<()> {
        let literals = self.literals(bits)?;
        self.require(&one_of(literals));
        Ok(())
    }

    /// A constraint needs no gate for itself: a sum stays a sum, and a small rule becomes clauses.
    fn assert(&mut self, bit: Bit) -> Result<()> {
        self.step()?;
        let instance = self.instance;
        match instance.graph.gate(bit) {
            Gate::NonNegative(sum) if self.rung(sum)?.is_none() => {
                let sum = self.sum(sum)?;
                self.require(&if bit.is_negated() { &-&sum + -1 } else { sum });
            }
            Gate::Zero(sum) if bit.is_negated() => match self.ways_to_be_zero(sum) {
                Some(ways) => {
                    for way in ways {
                        self.require(&one_of(way.map(|lit| !lit)));
                    }
                }
                None => self.clause([bit])?,
            },
            Gate::Zero(sum) if self.ways_to_be_zero(sum).is_none() => {
                let sum = self.sum(sum)?;
                self.require(&sum);
                self.require(&-&sum);
            }
            gate => match (self.small_rules.clauses(&instance.graph, bit), gate) {
                (Some(clauses), _) => {
                    for clause in clauses {
                        self.clause(clause)?;
                    }
                }
                (None, Gate::And(operands)) => self.not_all(operands)?,
                (None, _) => self.clause([bit])?,
            },
        }
        Ok(())
    }

    /// If the operands say that some variables are all equal, there is a clause for each value. So a colouring needs no gates.
    fn not_all(&mut self, operands: &[Bit]) -> Result<()> {
        let options = operands.iter().map(|&operand| !operand).collect_vec();
        let slots = self.graph.unequal_chain(&options).and_then(|atoms| {
            let has_values = |&slot: &u32| matches!(self.part.inputs[slot as usize], Input::Values(_));
            atoms.into_iter().map(|atom| self.graph.slot_of(atom).filter(has_values)).collect::<Option<Vec<u32>>>()
        });
        let Some(slots) = slots else { return self.clause(options) };
        let variable = self.instance.variables.owner(slots[0] as usize);
        for value in variable.low..=variable.high {
            let literals = slots.iter().filter_map(|&slot| self.part.has_value(slot as usize, value.into()));
            self.require(&one_of(literals.map(|lit| !lit)));
        }
        Ok(())
    }

    /// For an equation in one or two variables that have a literal for each value: the literals of each of its solutions.
    fn ways_to_be_zero(&self, sum: &Linear) -> Option<Vec<[Lit; 2]>> {
        let term = |place: usize| Some((self.graph.slot_of(sum.terms()[place].0)? as usize, sum.terms()[place].1));
        // The literal which says that a term is `total`.
        let makes = |(slot, factor): (usize, Wide), total: Wide| {
            self.part.has_value(slot, total / factor).map(|lit| if total % factor == 0 { lit } else { Lit::FALSE })
        };
        let first = term(0)?;
        if sum.terms().len() == 1 {
            return Some(vec![[makes(first, -sum.offset)?, Lit::TRUE]]);
        }
        let second = term(1)?;
        let variable = self.part.variables.owner(first.0);
        let way = |value: i64| {
            let total = first.1 * Wide::from(value);
            Some([makes(first, total)?, makes(second, -sum.offset - total)?])
        };
        (variable.low..=variable.high).map(way).collect()
    }

    pub(super) fn literals(&mut self, bits: impl IntoIterator<Item = Bit>) -> Result<Vec<Lit>> {
        bits.into_iter().map(|bit| self.literal(bit)).collect()
    }

    /// It holds exactly if `bit` does.
    pub(super) fn literal(&mut self, bit: Bit) -> Result<Lit> {
        let node = bit.positive();
        let lit = match self.part.literals.get(&node) {
            Some(&known) => known,
            None => self.gate(node)?,
        };
        self.part.literals.insert(node, lit);
        Ok(lit.negated_if(bit.is_negated()))
    }

    fn gate(&mut self, node: Bit) -> Result<Lit> {
        self.step()?;
        Ok(match self.graph.gate(node) {
            Gate::True => Lit::TRUE,
            Gate::Flag(slot) => self.part.has_value(slot as usize, 1).expect("a flag has a literal"),
            Gate::And(operands) => {
                let operands = self.literals(operands.to_vec())?;
                self.formula.and(operands)
            }
            Gate::Odd(operands) => {
                let operands = self.literals(operands.to_vec())?;
                self.is_odd(&count(operands))
            }
            Gate::NonNegative(sum) => {
                let sum = sum.clone();
                match self.rung(&sum)? {
                    Some(rung) => rung,
                    None => self.sum(&sum).map(|sum| self.formula.non_negative(&sum))?,
                }
            }
            Gate::Zero(sum) => self.is_zero(&sum.clone())?,
            Gate::Connected(network) => self.is_connected_network(&network.clone())?,
            Gate::Web(web) => self.web(&web.clone())?,
        })
    }

    fn is_zero(&mut self, sum: &Linear) -> Result<Lit> {
        if let Some(ways) = self.ways_to_be_zero(sum) {
            let ways = ways.into_iter().map(|way| self.formula.and(way)).collect_vec();
            return Ok(self.formula.or(ways));
        }
        let sum = self.sum(sum)?;
        let sides = [self.formula.non_negative(&sum), self.formula.non_negative(&-&sum)];
        Ok(self.formula.and(sides))
    }
}
