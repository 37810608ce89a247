//! Literals, the variables that they spell, and sets of them as bits.
//!
//! A *state* is the set of literals that are known to hold. Its words come in pairs: one for 64 flags being true, and
//! one for the same flags being false.

use std::collections::BTreeMap;
use std::ops::Not;

/// Its place in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal(pub u32);

impl Literal {
    /// That a flag is true.
    pub fn of_flag(flag: usize) -> Literal {
        Literal((flag / 64 * 128 + flag % 64) as u32)
    }

    /// The lowest of `bits`, in this word of a state.
    #[inline(always)]
    pub fn lowest(word: usize, bits: u64) -> Literal {
        Literal(64 * word as u32 + bits.trailing_zeros())
    }

    pub fn flag(self) -> usize {
        self.0 as usize / 128 * 64 + self.0 as usize % 64
    }

    pub fn is_positive(self) -> bool {
        self.word().is_multiple_of(2)
    }

    #[inline(always)]
    pub fn word(self) -> usize {
        self.0 as usize / 64
    }

    #[inline(always)]
    pub fn bit(self) -> u64 {
        1 << (self.0 % 64)
    }

    #[inline(always)]
    pub fn holds(self, state: &[u64]) -> bool {
        state[self.word()] & self.bit() != 0
    }

    #[inline(always)]
    pub fn is_open(self, state: &[u64]) -> bool {
        !self.holds(state) && !(!self).holds(state)
    }
}

impl Not for Literal {
    type Output = Literal;

    #[inline(always)]
    fn not(self) -> Literal {
        Literal(self.0 ^ 64)
    }
}

/// The flags of a variable: none for one value, one for two, and otherwise one for each.
#[derive(Clone, Copy)]
pub struct Variable {
    pub first_flag: usize,
    pub choices: usize,
}

impl Variable {
    pub fn flags(self) -> std::ops::Range<usize> {
        self.first_flag..self.first_flag + if self.choices <= 2 { self.choices - 1 } else { self.choices }
    }

    /// That it has this choice, which is one of several.
    #[inline(always)]
    pub fn literal(self, choice: usize) -> Literal {
        match (self.choices, choice) {
            (2, 0) => !Literal::of_flag(self.first_flag),
            (2, _) => Literal::of_flag(self.first_flag),
            _ => Literal::of_flag(self.first_flag + choice),
        }
    }

    /// Its choice, in a state that has decided it.
    pub fn choice(self, state: &[u64]) -> usize {
        (1..self.choices).find(|&choice| self.literal(choice).holds(state)).unwrap_or(0)
    }
}

/// Each word of a state that has members, with those.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Literals(pub Box<[(usize, u64)]>);

impl FromIterator<Literal> for Literals {
    fn from_iter<I: IntoIterator<Item = Literal>>(literals: I) -> Literals {
        let mut words = BTreeMap::new();
        for literal in literals {
            *words.entry(literal.word()).or_default() |= literal.bit();
        }
        Literals(words.into_iter().collect())
    }
}

impl Literals {
    pub fn negated(&self) -> Literals {
        self.iter().map(Not::not).collect()
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|own| own.1.count_ones() as usize).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = Literal> {
        self.0.iter().flat_map(|&(word, bits)| members(word, bits))
    }

    /// Those that are not yet known to hold or to fail.
    #[inline(always)]
    pub fn open(&self, state: &[u64]) -> impl Iterator<Item = Literal> {
        self.0.iter().flat_map(|&(word, bits)| members(word, bits & !state[word] & !state[word ^ 1]))
    }

    #[inline(always)]
    pub fn holding(&self, state: &[u64]) -> u32 {
        self.0.iter().map(|&(word, bits)| (bits & state[word]).count_ones()).sum()
    }
}

#[inline(always)]
pub fn members(word: usize, mut bits: u64) -> impl Iterator<Item = Literal> {
    std::iter::from_fn(move || {
        let member = (bits != 0).then(|| Literal::lowest(word, bits))?;
        bits &= bits - 1;
        Some(member)
    })
}
