//! Comparisons of sums, reduced to the simplest gate that says the same.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Atom, Bit, Gate, Global, Graph, Linear, Wide, floor_div};
use crate::budget::Budget;
use crate::diagnostic::Result;

impl Graph {
    pub fn atom_bounds(&self, atom: Atom) -> (Wide, Wide) {
        match atom {
            Atom::Bit(_) => (0, 1),
            Atom::Number(id) => self.bounds[id as usize],
        }
    }

    /// The least and greatest values, taking the atoms as independent.
    pub fn bounds(&self, sum: &Linear) -> (Wide, Wide) {
        sum.terms().iter().fold((sum.offset, sum.offset), |(low, high), &(atom, factor)| {
            let (a, b) = self.atom_bounds(atom);
            (low + (a * factor).min(b * factor), high + (a * factor).max(b * factor))
        })
    }

    pub fn at_least(&mut self, sum: &Linear, bound: Wide) -> Bit {
        let (low, high) = self.bounds(sum);
        if bound <= low || bound > high {
            return Bit::constant(bound <= low);
        }
        let literal = |&(atom, factor): &(Atom, Wide)| match atom {
            Atom::Bit(bit) => Some(bit.negated_if(factor < 0)),
            Atom::Number(_) => None,
        };
        if let Some(literals) = sum.terms().iter().map(literal).collect::<Option<Vec<Bit>>>() {
            let smallest = sum.terms().iter().map(|term| term.1.abs()).min().unwrap_or(0);
            // If any one literal is enough, this is an "or". If none can be spared, it is an "and".
            if low + smallest >= bound {
                return self.or(literals);
            } else if high - smallest < bound {
                return self.and(literals);
            }
        }
        // In lowest terms, and with a positive first factor, equal inequalities and their negations share a node.
        let sum = match sum.stride() {
            1 => sum + -bound,
            stride => sum.map_factors(|factor| factor / stride, floor_div(sum.offset - bound, stride)),
        };
        if sum.terms()[0].1 > 0 {
            self.intern(Gate::NonNegative(&sum))
        } else {
            !self.intern(Gate::NonNegative(&(&-&sum + -1)))
        }
    }

    pub fn at_most(&mut self, sum: &Linear, bound: Wide) -> Bit {
        !self.at_least(sum, bound + 1)
    }

    pub fn equals(&mut self, sum: &Linear, value: Wide) -> Bit {
        let (low, high) = self.bounds(sum);
        let stride = sum.stride();
        if value < low || value > high || stride == 0 || (stride > 1 && (value - sum.offset) % stride != 0) {
            return Bit::constant(stride == 0 && value == low);
        }
        match *sum.terms() {
            [(Atom::Bit(a), f), (Atom::Bit(b), g)] if f == -g && value == sum.offset => !self.odd([a, b]),
            [(Atom::Number(_), first)] | [(Atom::Number(_), first), (Atom::Number(_), _)] => {
                let lowest_terms = match stride * first.signum() {
                    1 => sum + -value,
                    -1 => &-sum + value,
                    divisor => sum.map_factors(|factor| factor / divisor, (sum.offset - value) / divisor),
                };
                self.intern(Gate::Zero(&lowest_terms))
            }
            _ => {
                let sides = [self.at_least(sum, value), self.at_most(sum, value)];
                self.and(sides)
            }
        }
    }

    /// The atoms, in order, if there are up to eight options `a != b`, `b != c` and so on. One of those holds exactly if
    /// the atoms are not all equal.
    pub fn unequal_chain(&self, options: &[Bit]) -> Option<Vec<Atom>> {
        let pair = |option: &Bit| match self.gate(*option) {
            Gate::Zero(sum) if option.is_negated() && sum.offset == 0 => match *sum.terms() {
                [(a, 1), (b, -1)] => Some([a, b]),
                _ => None,
            },
            _ => None,
        };
        let mut pairs = options.iter().map(pair).collect::<Option<Vec<_>>>().filter(|pairs| pairs.len() <= 8)?;
        let mut chain: Vec<Atom> = Vec::new();
        while !pairs.is_empty() {
            let next = pairs.iter().position(|pair| chain.is_empty() || pair.iter().any(|end| chain.contains(end)))?;
            chain.extend(pairs.swap_remove(next));
        }
        chain.sort_unstable();
        chain.dedup();
        Some(chain)
    }

    /// Whether no two of the values whose guards hold are equal.
    pub fn all_different(&mut self, items: &[(Bit, Linear)], budget: &Budget) -> Result<Bit> {
        let older = self.len();
        let bit = self.no_clashes(items, budget)?;
        // An older node may be one of the items, and so cannot be defined by them.
        if bit.node() >= older {
            self.globals.insert(bit, Global::AllDifferent(items.to_vec()));
        }
        Ok(bit)
    }

    fn no_clashes(&mut self, items: &[(Bit, Linear)], budget: &Budget) -> Result<Bit> {
        let width = |(_, value): &(Bit, Linear)| {
            let (low, high) = self.bounds(value);
            high - low + 1
        };
        let count = items.len() as Wide;
        let widths = items.iter().map(width).sum::<Wide>();
        let mut rules = Vec::new();
        // Values far outnumber the items: compare each pair, rather than count the takers of each value.
        if widths > 8 * count * count {
            for [(guard_a, a), (guard_b, b)] in items.iter().array_combinations() {
                let clash = [*guard_a, *guard_b, self.equals(&(a - b), 0)];
                rules.push(!self.and(clash));
                self.check_size()?;
                budget.check_at(rules.len() as u64)?;
            }
            return Ok(self.and(rules));
        }
        if widths > crate::limits::NODES as Wide {
            return Err(Graph::too_large());
        }
        let mut takers: BTreeMap<Wide, Vec<Bit>> = BTreeMap::new();
        for (guard, item) in items {
            budget.check()?;
            let (low, high) = self.bounds(item);
            for value in low..=high {
                budget.check_at((value - low + 1) as u64)?;
                let takes = [*guard, self.equals(item, value)];
                takers.entry(value).or_default().push(self.and(takes));
                self.check_size()?;
            }
        }
        let is_permutation = takers.len() == items.len() && items.iter().all(|item| item.0 == Bit::TRUE);
        for bits in takers.into_values() {
            budget.check()?;
            rules.push(self.at_most(&Linear::sum(bits.iter().map(|&bit| bit.into())), 1));
            // This follows from the rest, but a solver would need the pigeonhole principle to see it.
            if is_permutation {
                rules.push(self.or(bits));
            }
        }
        Ok(self.and(rules))
    }
}
