//! Independent sets of a square grid, by a transfer matrix written for them alone.

use std::collections::HashMap;

use dashu_int::UBig;

/// A state is the last `side` cells. Each column has a table of the one or two states that each state comes from.
pub fn independent_sets(side: usize) -> UBig {
    let before = |column: usize| {
        (0..side).fold(vec![0u64], |states, cell| {
            let is_free = |state: &&u64| cell == 0 || cell == column || *state >> (cell - 1) & 1 == 0;
            states.iter().copied().chain(states.iter().filter(is_free).map(|state| state | 1 << cell)).collect()
        })
    };
    let table = |column: usize| -> Vec<[usize; 2]> {
        // Place 0 holds a count of zero.
        let places: HashMap<u64, usize> = before(column).into_iter().zip(1..).collect();
        let place = |state: u64| places.get(&state).copied().unwrap_or(0);
        let sources = |state: u64| {
            [place(state & !(1 << column)), if state >> column & 1 == 0 { place(state | 1 << column) } else { 0 }]
        };
        [[0, 0]].into_iter().chain(before(column + 1).into_iter().map(sources)).collect()
    };
    let tables: Vec<_> = (0..side).map(table).collect();
    let (mut limbs, mut counts, mut next) = (1, vec![0u64; tables[side - 1].len()], Vec::new());
    counts[1] = 1;
    for (cell, table) in tables.iter().cycle().take(side * side).enumerate() {
        let wider = (3 * cell / 5 + side + 2) / 64 + 1;
        next.resize(table.len() * wider, 0);
        for (sum, sources) in next.chunks_exact_mut(wider).zip(table) {
            let ([a, b], mut carry) = (sources.map(|place| &counts[place * limbs..][..limbs]), 0u128);
            for (limb, (&a, &b)) in sum.iter_mut().zip(a.iter().zip(b)) {
                carry += u128::from(a) + u128::from(b);
                (*limb, carry) = (carry as u64, carry >> 64);
            }
            sum[limbs..].fill(carry as u64);
        }
        (counts, next, limbs) = (next, counts, wider);
    }
    counts.chunks(limbs).map(UBig::from_words).sum()
}
