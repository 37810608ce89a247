//! Weighted sums.

use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

use super::Bit;

/// Users' numbers fit in 64 bits, so their differences and products fit in this.
pub type Wide = i128;

pub fn floor_div(dividend: Wide, divisor: Wide) -> Wide {
    (dividend * divisor.signum()).div_euclid(divisor.abs())
}

pub fn ceil_div(dividend: Wide, divisor: Wide) -> Wide {
    -floor_div(-dividend, divisor)
}

pub fn gcd(a: Wide, b: Wide) -> Wide {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    /// 1 if the bit holds, else 0. It is neither negated nor constant.
    Bit(Bit),
    Number(u32),
}

/// A constant plus distinct atoms, in order, each times a factor that is not zero.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Linear {
    terms: Arc<[(Atom, Wide)]>,
    pub offset: Wide,
}

impl Linear {
    pub fn constant(offset: Wide) -> Linear {
        Linear { terms: Arc::default(), offset }
    }

    pub fn new(mut terms: Vec<(Atom, Wide)>, offset: Wide) -> Linear {
        terms.sort_by_key(|term| term.0);
        terms.dedup_by(|later, earlier| {
            let same = later.0 == earlier.0;
            if same {
                earlier.1 += later.1;
            }
            same
        });
        terms.retain(|term| term.1 != 0);
        Linear { terms: terms.into(), offset }
    }

    pub fn sum(parts: impl IntoIterator<Item = Linear>) -> Linear {
        let mut terms = Vec::new();
        let mut offset = 0;
        for part in parts {
            terms.extend_from_slice(part.terms());
            offset += part.offset;
        }
        Linear::new(terms, offset)
    }

    /// How many of the bits hold.
    pub fn count(bits: impl IntoIterator<Item = Bit>) -> Linear {
        Linear::sum(bits.into_iter().map(Linear::from))
    }

    pub fn terms(&self) -> &[(Atom, Wide)] {
        &self.terms
    }

    pub fn as_constant(&self) -> Option<Wide> {
        self.terms.is_empty().then_some(self.offset)
    }

    /// The bit that this sum is, if it is one.
    pub fn as_bit(&self) -> Option<Bit> {
        match (self.terms(), self.offset) {
            ([], 0 | 1) => Some(Bit::constant(self.offset == 1)),
            (&[(Atom::Bit(bit), 1)], 0) => Some(bit),
            (&[(Atom::Bit(bit), -1)], 1) => Some(!bit),
            _ => None,
        }
    }

    /// The greatest common divisor of the factors.
    pub fn stride(&self) -> Wide {
        self.terms.iter().fold(0, |stride, term| match stride {
            0 => term.1.abs(),
            1 => 1,
            _ => gcd(stride, term.1),
        })
    }

    /// The sum with each factor changed, and a new constant.
    pub fn map_factors(&self, change: impl Fn(Wide) -> Wide, offset: Wide) -> Linear {
        Linear::new(self.terms.iter().map(|&(atom, factor)| (atom, change(factor))).collect(), offset)
    }
}

impl From<Atom> for Linear {
    fn from(atom: Atom) -> Linear {
        Linear { terms: Arc::new([(atom, 1)]), offset: 0 }
    }
}

impl From<Bit> for Linear {
    fn from(bit: Bit) -> Linear {
        match bit.as_constant() {
            Some(value) => Linear::constant(value.into()),
            None if bit.is_negated() => Linear { terms: Arc::new([(Atom::Bit(!bit), -1)]), offset: 1 },
            None => Atom::Bit(bit).into(),
        }
    }
}

impl Add<Wide> for &Linear {
    type Output = Linear;
    fn add(self, constant: Wide) -> Linear {
        Linear { terms: self.terms.clone(), offset: self.offset + constant }
    }
}

impl Mul<Wide> for &Linear {
    type Output = Linear;
    fn mul(self, scale: Wide) -> Linear {
        if scale == 1 { self.clone() } else { self.map_factors(|factor| factor * scale, self.offset * scale) }
    }
}

impl Neg for &Linear {
    type Output = Linear;
    fn neg(self) -> Linear {
        self * -1
    }
}

impl Sub for &Linear {
    type Output = Linear;
    fn sub(self, other: &Linear) -> Linear {
        match other.as_constant() {
            Some(constant) => self + -constant,
            None => {
                let taken = other.terms.iter().map(|&(atom, factor)| (atom, -factor));
                Linear::new(self.terms.iter().copied().chain(taken).collect(), self.offset - other.offset)
            }
        }
    }
}
