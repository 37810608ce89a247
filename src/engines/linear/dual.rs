//! A bound from multiples of rows, in exact arithmetic. Where the multiples came from does not matter.

use std::collections::BTreeMap;

use dashu_base::DivEuclid;
use dashu_int::IBig;

use crate::diagnostic::{Error, Result};
use crate::ir::{Atom, Graph, Linear, Wide};
use crate::store::Dual;

/// In a solution no row is negative, so the score times `scale` is at most that plus the multiples of the rows. That is
/// at most its value with each column at its better end.
pub fn bound(graph: &Graph, score: &Linear, rows: &[Linear], dual: &Dual) -> Result<Wide> {
    let (mut factors, mut total) = (BTreeMap::<Atom, IBig>::new(), IBig::ZERO);
    let multiples = dual.multiples.iter().map(|&(place, multiple)| rows.get(place).map(|row| (row, multiple)));
    for entry in multiples.chain([(dual.scale > 0).then_some((score, dual.scale))]) {
        let (row, multiple) =
            entry.ok_or_else(|| Error::wrong("the dual names a row that the model does not have, or has no scale"))?;
        total += IBig::from(row.offset) * multiple;
        row.terms()
            .iter()
            .for_each(|&(atom, factor)| *factors.entry(atom).or_default() += IBig::from(factor) * multiple);
    }
    for (atom, factor) in factors {
        let (low, high) = graph.atom_bounds(atom);
        total += (&factor * low).max(factor * high);
    }
    // Only a score that no 64-bit value has can be lost here.
    let limit = IBig::ONE << 100;
    Ok(total.div_euclid(IBig::from(dual.scale)).clamp(-limit.clone(), limit).try_into().expect("it is within range"))
}
