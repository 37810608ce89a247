//! Renaming the variables, which is how a symmetry is shown to hold.

use super::{Atom, Bit, Gate, Graph, Linear, Number};
use crate::board::Permutation;

/// Stands another variable of the same range in the place of each one.
#[derive(Clone, Debug)]
pub struct Mapping {
    pub slots: Permutation,
}

/// Rebuilds expressions with their variables exchanged.
pub struct Renaming<'a> {
    pub graph: &'a mut Graph,
    slots: &'a [u32],
    bits: Vec<Option<Bit>>,
    numbers: Vec<Option<Linear>>,
}

impl Graph {
    pub fn renaming<'a>(&'a mut self, mapping: &'a Mapping) -> Renaming<'a> {
        let (bits, numbers) = (vec![None; self.len()], vec![None; self.numbers.len()]);
        Renaming { graph: self, slots: &mapping.slots, bits, numbers }
    }

    /// Whether a mapping that permutes keeps the solutions of `conjuncts` (which are sorted), and the goal's value on
    /// each of them.
    ///
    /// It is so if every conjunct becomes a conjunct, since the renaming has finite order; and if the
    /// goal stays as it is, or conjuncts say that it equals its image. A "no" proves nothing.
    pub fn is_symmetric(&mut self, mapping: &Mapping, conjuncts: &[Bit], goal: Option<&Linear>) -> bool {
        let mut renaming = self.renaming(mapping);
        let is_conjunct = |bit: &Bit| conjuncts.binary_search(bit).is_ok();
        conjuncts.iter().all(|&bit| is_conjunct(&renaming.bit(bit)))
            && goal.is_none_or(|goal| {
                let unchanged = renaming.keeps(goal);
                renaming.graph.conjuncts(&[unchanged]).iter().all(is_conjunct)
            })
    }
}

impl Renaming<'_> {
    /// Whether `sum` has the same value as its image.
    pub fn keeps(&mut self, sum: &Linear) -> Bit {
        let change = &self.sum(sum) - sum;
        self.graph.equals(&change, 0)
    }

    pub fn bit(&mut self, bit: Bit) -> Bit {
        let image = self.bits[bit.node()].unwrap_or_else(|| self.gate(bit));
        self.bits[bit.node()] = Some(image);
        image.negated_if(bit.is_negated())
    }

    fn all(&mut self, bits: Vec<Bit>) -> Vec<Bit> {
        bits.into_iter().map(|bit| self.bit(bit)).collect()
    }

    fn gate(&mut self, bit: Bit) -> Bit {
        match self.graph.gate(bit) {
            Gate::True => Bit::TRUE,
            Gate::Flag(slot) => self.graph.intern(Gate::Flag(self.slots[slot as usize])),
            Gate::And(operands) => {
                let operands = self.all(operands.to_vec());
                self.graph.and(operands)
            }
            Gate::Odd(operands) => {
                let operands = self.all(operands.to_vec());
                self.graph.odd(operands)
            }
            Gate::NonNegative(sum) => {
                let sum = self.sum(&sum.clone());
                self.graph.at_least(&sum, 0)
            }
            Gate::Zero(sum) => {
                let sum = self.sum(&sum.clone());
                self.graph.equals(&sum, 0)
            }
            Gate::Connected(network) => {
                let network = network.clone();
                let present = self.all(network.present);
                self.graph.connected(&present, &network.edges)
            }
        }
    }

    pub fn sum(&mut self, sum: &Linear) -> Linear {
        let terms = sum.terms().iter().map(|&(atom, factor)| &self.atom(atom) * factor);
        &Linear::sum(terms) + sum.offset
    }

    fn atom(&mut self, atom: Atom) -> Linear {
        match atom {
            Atom::Bit(bit) => self.bit(bit).into(),
            Atom::Number(id) => {
                let image = self.numbers[id as usize].clone().unwrap_or_else(|| self.number(id));
                self.numbers[id as usize].insert(image).clone()
            }
        }
    }

    fn number(&mut self, id: u32) -> Linear {
        let number = self.graph.number(id);
        let operands: Vec<Linear> = number.sums().into_iter().map(|operand| self.sum(operand)).collect();
        match *number {
            Number::Input(slot) => {
                let (low, high) = self.graph.bounds[id as usize];
                self.graph.intern_number(Number::Input(self.slots[slot as usize]), low, high)
            }
            Number::Choice(condition, ..) => {
                let condition = self.bit(condition);
                self.graph.choose(condition, &operands[0], &operands[1])
            }
            Number::Max(_) => self.graph.max(operands),
            Number::Product(..) => self.graph.multiply(&operands[0], &operands[1]),
            Number::Quotient(_, divisor) => self.graph.quotient(&operands[0], divisor),
            Number::Remainder(_, divisor) => self.graph.remainder(&operands[0], divisor),
        }
    }
}
