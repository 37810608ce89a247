//! The values that the rules on a single variable leave it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Atom, Bit, Graph, Instance, Interpreter};
use quadrille_model::limits;

use crate::Pace;

/// By slot, for those that have more than two values and lose some.
pub struct Domains(pub BTreeMap<usize, Vec<i64>>);

/// Which slots an atom reads.
#[derive(Clone, Copy, PartialEq)]
enum Reads {
    One(u32),
    Several,
}

fn reads(graph: &Graph, atom: Atom, known: &mut FxHashMap<Atom, Reads>) -> Reads {
    if let Some(slot) = graph.slot_of(atom) {
        return Reads::One(slot);
    } else if let Some(&own) = known.get(&atom) {
        return own;
    }
    let mut operands = graph.operands(atom).into_iter().map(|operand| reads(graph, operand, known));
    let first = operands.next().unwrap_or(Reads::Several);
    let own = if first != Reads::Several && operands.all(|other| other == first) { first } else { Reads::Several };
    known.insert(atom, own);
    own
}

impl Domains {
    pub fn new(instance: &Instance, pace: &Pace) -> Result<Domains> {
        let variables = &instance.variables;
        let is_worth_narrowing = |width: u128| (3..=limits::FRONTIER_VALUES as u128).contains(&width);
        let mut rules = BTreeMap::<usize, Vec<Bit>>::new();
        if variables.list.iter().any(|variable| is_worth_narrowing(variable.width())) {
            let mut known = FxHashMap::default();
            for bit in instance.conjuncts() {
                if let Reads::One(slot) = reads(&instance.graph, Atom::Bit(bit.positive()), &mut known) {
                    rules.entry(slot as usize).or_default().push(bit);
                }
            }
        }
        let mut domains = BTreeMap::new();
        let mut board = vec![0; variables.slots()];
        for (slot, rules) in rules.into_iter().filter(|own| is_worth_narrowing(variables.owner(own.0).width())) {
            let variable = variables.owner(slot);
            let mut values = Vec::new();
            for value in variable.low..=variable.high {
                pace.spend(1 + rules.len() as u64)?;
                board[slot] = value;
                let mut interpreter = Interpreter::new(&instance.graph, &board);
                values.extend(rules.iter().all(|&rule| interpreter.holds(rule)).then_some(value));
            }
            // With no value left, the rules themselves show that there is no solution.
            if !values.is_empty() && (values.len() as u128) < variable.width() {
                domains.insert(slot, values);
            }
        }
        Ok(Domains(domains))
    }
}
