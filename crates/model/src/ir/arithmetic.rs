//! The operations on numbers that are not sums.

use super::{Atom, Bit, Graph, Linear, Number, Wide, floor_div};
use crate::sorting::Arrange;

impl Graph {
    /// `then` if `condition` holds, and `otherwise` if not.
    pub fn choose(&mut self, condition: Bit, then: &Linear, otherwise: &Linear) -> Linear {
        if condition.is_negated() {
            return self.choose(!condition, otherwise, then);
        } else if condition == Bit::TRUE {
            return then.clone();
        } else if let (Some(a), Some(b)) = (then.as_bit(), otherwise.as_bit()) {
            return self.select(condition, a, b).into();
        } else if let Some(gap) = (then - otherwise).as_constant() {
            return Linear::sum([otherwise.clone(), &Linear::from(condition) * gap]);
        }
        let a = self.bounds(then);
        let b = self.bounds(otherwise);
        self.intern_number(Number::Choice(condition, then.clone(), otherwise.clone()), a.0.min(b.0), a.1.max(b.1))
    }

    pub fn multiply(&mut self, a: &Linear, b: &Linear) -> Linear {
        for (a, b) in [(a, b), (b, a)] {
            if let Some(factor) = a.as_constant() {
                return b * factor;
            }
        }
        for (a, b) in [(a, b), (b, a)] {
            if let &[(Atom::Bit(bit), factor)] = a.terms() {
                return self.choose(bit, &(b * (a.offset + factor)), &(b * a.offset));
            }
        }
        let (a_low, a_high) = self.bounds(a);
        let (b_low, b_high) = self.bounds(b);
        let corners = [a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high];
        let (low, high) = corners.iter().fold((Wide::MAX, Wide::MIN), |(low, high), &c| (low.min(c), high.max(c)));
        let low = if a == b { low.max(0) } else { low };
        self.intern_number(Number::Product(a.min(b).clone(), a.max(b).clone()), low, high)
    }

    /// Python's `//`. The divisor is not zero.
    pub fn quotient(&mut self, dividend: &Linear, divisor: Wide) -> Linear {
        if divisor < 0 {
            return self.quotient(&-dividend, -divisor);
        } else if dividend.stride() % divisor == 0 {
            return dividend.map_factors(|factor| factor / divisor, floor_div(dividend.offset, divisor));
        }
        let (low, high) = self.bounds(dividend);
        let number = Number::Quotient(dividend.clone(), divisor);
        self.intern_number(number, floor_div(low, divisor), floor_div(high, divisor))
    }

    /// Python's `%`. The divisor is not zero.
    pub fn remainder(&mut self, dividend: &Linear, divisor: Wide) -> Linear {
        if divisor < 0 {
            return -&self.remainder(&-dividend, -divisor);
        }
        let smallest = |factor: Wide| factor - divisor * floor_div(factor + (divisor - 1) / 2, divisor);
        let reduced = dividend.map_factors(smallest, dividend.offset.rem_euclid(divisor));
        let (low, high) = self.bounds(&reduced);
        if floor_div(low, divisor) == floor_div(high, divisor) {
            return &reduced + -(divisor * floor_div(low, divisor));
        }
        let bit = |term: &(Atom, Wide)| if let Atom::Bit(bit) = term.0 { Some(bit) } else { None };
        match reduced.terms().iter().map(bit).collect::<Option<Vec<Bit>>>() {
            Some(bits) if divisor == 2 => self.odd(bits).negated_if(reduced.offset == 1).into(),
            _ => self.intern_number(Number::Remainder(reduced, divisor), 0, divisor - 1),
        }
    }

    /// How many binary digits a number may have, before all are like its sign.
    fn digits_needed(&self, number: &Linear) -> u32 {
        let (low, high) = self.bounds(number);
        Wide::BITS - high.max(!low).leading_zeros()
    }

    /// A binary digit, in two's complement.
    fn digit(&mut self, number: &Linear, place: u32) -> Bit {
        if place >= self.digits_needed(number) {
            return self.at_most(number, -1);
        }
        let shifted = self.quotient(number, 1 << place);
        let digit = self.remainder(&shifted, 2);
        self.at_least(&digit, 1)
    }

    /// Python's `&`, `|` or `^`: the number whose digits are those of `a` and `b`, combined.
    pub fn digitwise(&mut self, a: &Linear, b: &Linear, combine: fn(&mut Graph, [Bit; 2]) -> Bit) -> Linear {
        let sign_place = self.digits_needed(a).max(self.digits_needed(b));
        let mut parts = Vec::new();
        for place in 0..=sign_place {
            let digits = [self.digit(a, place), self.digit(b, place)];
            let weight = if place == sign_place { -(1 << place) } else { 1 << place };
            parts.push(&Linear::from(combine(self, digits)) * weight);
        }
        Linear::sum(parts)
    }

    /// How many binary digits are 1, in a number that is not negative.
    pub fn ones(&mut self, number: &Linear) -> Linear {
        Linear::count((0..self.digits_needed(number)).map(|place| self.digit(number, place)))
    }

    /// The greatest of one or more numbers.
    pub fn max(&mut self, mut operands: Vec<Linear>) -> Linear {
        if let Some(bits) = operands.iter().map(Linear::as_bit).collect::<Option<Vec<Bit>>>() {
            return self.or(bits).into();
        }
        let bounds = operands.iter().map(|operand| self.bounds(operand));
        let (low, high) = bounds.fold((Wide::MIN, Wide::MIN), |most, own| (most.0.max(own.0), most.1.max(own.1)));
        operands.retain(|operand| self.bounds(operand).1 >= low);
        operands.arrange();
        operands.dedup();
        match &operands[..] {
            [only] => only.clone(),
            [a, b] if *a == -b => self.intern_number(Number::Max(operands), low.max(0), high),
            _ => self.intern_number(Number::Max(operands), low, high),
        }
    }
}
