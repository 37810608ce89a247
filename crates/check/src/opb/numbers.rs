//! Each number of an instance as a sum of the formula's variables.

use itertools::Itertools;

use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Atom, Linear, Number, Wide};

use super::formula::{bounds, count, linear, literal_terms};
use super::inputs::{Input, binary, slot_name};
use super::rules::Builder;
use crate::cnf::Lit;

/// A result with fewer values than this gets a gate for each, and any other one for each binary digit.
const FEW_VALUES: Wide = 16;
/// A sum whose terms could reach so many times as far as its values do is written afresh. Otherwise nested choices and
/// products would grow without end.
const LOOSEST: Wide = 8;

impl Builder<'_> {
    pub(super) fn sum(&mut self, sum: &Linear) -> Result<Linear> {
        let mut parts = vec![Linear::constant(sum.offset)];
        for &(atom, factor) in sum.terms() {
            let own = match atom {
                Atom::Bit(bit) => linear(self.literal(bit)?),
                Atom::Number(id) => self.number(id)?,
            };
            parts.push(&own * factor);
        }
        Ok(Linear::sum(parts))
    }

    /// If `sum` is a variable with a literal for each value, plus a constant: the literal which says that it is at least zero.
    pub(super) fn rung(&mut self, sum: &Linear) -> Result<Option<Lit>> {
        let &[(atom @ Atom::Number(_), 1)] = sum.terms() else { return Ok(None) };
        let Some(slot) = self.graph.slot_of(atom) else { return Ok(None) };
        let Some(rungs) = self.rungs(slot as usize) else { return Ok(None) };
        let low = Wide::from(self.part.variables.owner(slot as usize).low);
        Ok(Some(rungs[(-sum.offset - low - 1) as usize]))
    }

    /// For each value of a slot above the least, the literal for "at least this". `None` if the slot is in binary.
    fn rungs(&mut self, slot: usize) -> Option<Vec<Lit>> {
        let Input::Values(values) = self.part.inputs[slot].clone() else { return None };
        let mut rungs = Vec::new();
        let mut above = Lit::FALSE;
        for (place, &is_this) in values.iter().enumerate().skip(1).rev() {
            above = self.formula.or([is_this, above]);
            if self.formula.name(above.variable()).is_none() {
                let value = self.part.variables.owner(slot).low + place as i64;
                self.formula
                    .christen(above, format!("{}{}^ge{value}", self.prefix, slot_name(&self.part.variables, slot)));
            }
            rungs.push(above);
        }
        rungs.reverse();
        Some(rungs)
    }

    fn number(&mut self, id: u32) -> Result<Linear> {
        if let Some(known) = self.numbers.get(&id) {
            return Ok(known.clone());
        }
        self.step()?;
        let number = self.graph.number(id);
        let range = self.graph.atom_bounds(Atom::Number(id));
        let operands: Vec<Linear> = number.sums().into_iter().map(|sum| self.sum(sum)).collect::<Result<_>>()?;
        let mut sum = match *number {
            Number::Input(slot) => match &self.part.inputs[slot as usize] {
                Input::Digits(digits) => &binary(digits) + range.0,
                Input::Values(_) => &count(self.rungs(slot as usize).unwrap_or_default()) + range.0,
            },
            Number::Choice(condition, ..) => {
                let condition = self.literal(condition)?;
                Linear::sum([self.gated(condition, &operands[0]), self.gated(!condition, &operands[1])])
            }
            Number::Product(..) => self.product(&operands[0], &operands[1])?,
            Number::Max(_) => self.greatest_quotient(&operands, 1, range),
            Number::Quotient(_, divisor) => self.greatest_quotient(&operands, divisor, range),
            Number::Remainder(ref dividend, divisor) => {
                let (low, high) = self.graph.bounds(dividend);
                let quotient =
                    self.greatest_quotient(&operands, divisor, (low.div_euclid(divisor), high.div_euclid(divisor)));
                &operands[0] - &(&quotient * divisor)
            }
        };
        let (low, high) = bounds(&sum);
        if high - low > LOOSEST * (range.1 - range.0) {
            sum = self.greatest_quotient(&[sum], 1, range);
        }
        self.numbers.insert(id, sum.clone());
        Ok(sum)
    }

    /// `sum` if `condition` holds, and otherwise 0.
    fn gated(&mut self, condition: Lit, sum: &Linear) -> Linear {
        let (low, _) = bounds(sum);
        let terms = literal_terms(sum).chain([(Lit::TRUE, low)]);
        Linear::sum(terms.map(|(lit, factor)| &linear(self.formula.and([condition, lit])) * factor))
    }

    fn product(&mut self, a: &Linear, b: &Linear) -> Result<Linear> {
        let mut rows = vec![b * bounds(a).0];
        for (lit, factor) in literal_terms(a) {
            self.step()?;
            rows.push(&self.gated(lit, b) * factor);
        }
        Ok(Linear::sum(rows))
    }

    /// The greatest of `dividends` over `divisor`, rounded down, which is known to be within `range`.
    fn greatest_quotient(&mut self, dividends: &[Linear], divisor: Wide, (low, high): (Wide, Wide)) -> Linear {
        let mut reaches = |quotient: &Linear| {
            let needed = quotient * divisor;
            let cases = dividends.iter().map(|dividend| self.formula.non_negative(&(dividend - &needed))).collect_vec();
            self.formula.or(cases)
        };
        if high - low < FEW_VALUES {
            return &count((low + 1..=high).map(|value| reaches(&Linear::constant(value)))) + low;
        }
        // Long division.
        let mut quotient = Linear::constant(low);
        for place in (0..=(high - low).ilog2()).rev() {
            let digit = reaches(&(&quotient + (1 << place)));
            quotient = Linear::sum([quotient, &linear(digit) * (1 << place)]);
        }
        quotient
    }

    pub(super) fn is_odd(&mut self, sum: &Linear) -> Lit {
        let (low, high) = bounds(sum);
        let half = self.greatest_quotient(std::slice::from_ref(sum), 2, (low.div_euclid(2), high.div_euclid(2)));
        self.formula.non_negative(&(&(sum - &(&half * 2)) + -1))
    }
}
