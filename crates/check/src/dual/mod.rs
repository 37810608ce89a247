//! The checker of duals: a bound from multiples of the rows of a linear relaxation, in exact arithmetic.
//!
//! Where the multiples came from does not matter.

mod rows;
mod values;

use std::collections::BTreeMap;

use dashu_base::DivEuclid;
use dashu_int::IBig;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::{Atom, Instance, Linear, Wide};

use crate::bound::Bound;
use crate::store::Dual;

/// Bounds are kept within 2 to this power. No value of 64 bits comes near that.
const BOUND_BITS: usize = 100;

/// An instance, and sums that are at least zero in each of its solutions. With no goal, each of those scores 0.
pub struct Relaxation<'a> {
    instance: &'a Instance,
    score: Linear,
    rows: Vec<Linear>,
}

impl<'a> Relaxation<'a> {
    pub fn new(instance: &'a Instance, budget: &Budget) -> Result<Relaxation<'a>> {
        let score = instance.goal().cloned().unwrap_or(Linear::constant(0));
        Ok(Relaxation { instance, score, rows: rows::rows(instance, budget)? })
    }

    pub fn instance(&self) -> &'a Instance {
        self.instance
    }

    pub fn score(&self) -> &Linear {
        &self.score
    }

    pub fn rows(&self) -> &[Linear] {
        &self.rows
    }

    /// The bound that `dual` proves.
    ///
    /// In a solution no row is negative. So `scale` times the score is at most the same plus the multiples of the rows.
    /// That sum in turn is at most its value with each column at its better end. With a scale of 0 it has to be
    /// negative, and then there is no solution.
    pub fn check(&self, dual: &Dual) -> Result<Bound> {
        let mut multiples = vec![(&self.score, dual.scale)];
        for &(place, multiple) in &dual.multiples {
            let row = self
                .rows
                .get(place)
                .ok_or_else(|| Error::wrong("the dual names a row that the model does not have"))?;
            multiples.push((row, multiple));
        }

        let total = greatest_sum(multiples, |atom| self.instance.graph.atom_bounds(atom));
        match dual.scale {
            0 if total < IBig::ZERO => return Ok(Bound::certified_by_dual(None, dual)),
            0 => return Err(Error::wrong("the dual has no scale, and yet leaves room for a solution")),
            _ => {}
        }

        // Scores are whole, so the bound may be rounded down.
        // The evaluator keeps every score within 64 bits, so cutting the bound off far beyond that rules out no more.
        let limit = IBig::ONE << BOUND_BITS;
        let most = total.div_euclid(IBig::from(dual.scale)).clamp(-&limit, limit);
        let most = Wide::try_from(most).expect("it has been brought within range");
        Ok(Bound::certified_by_dual(Some(most), dual))
    }
}

/// The most that these multiples of sums can add up to, with each atom anywhere within its bounds.
pub fn greatest_sum<'s>(
    multiples: impl IntoIterator<Item = (&'s Linear, u64)>,
    bounds: impl Fn(Atom) -> (Wide, Wide),
) -> IBig {
    let mut total = IBig::ZERO;
    let mut factors = BTreeMap::<Atom, IBig>::new();
    for (row, multiple) in multiples {
        total += IBig::from(row.offset) * multiple;
        for &(atom, factor) in row.terms() {
            *factors.entry(atom).or_default() += IBig::from(factor) * multiple;
        }
    }
    for (atom, factor) in factors {
        let (low, high) = bounds(atom);
        total += (&factor * low).max(&factor * high);
    }
    total
}
