//! The positions of English peg solitaire up to symmetry, by a search written for them alone.

use rustc_hash::FxHashSet;

/// Each jump takes a peg away, so a layer needs no other to tell what is new.
pub fn positions() -> usize {
    let cells: Vec<(i32, i32)> = (-3..=3)
        .flat_map(|y| (-3..=3).map(move |x| (x, y)))
        .filter(|&(x, y): &(i32, i32)| x.abs() < 2 || y.abs() < 2)
        .collect();
    let bit = |cell: (i32, i32)| cells.iter().position(|&other| other == cell).map(|place| 1u64 << place);
    let jump = |(x, y): (i32, i32), (dx, dy): (i32, i32)| {
        Some((bit((x, y))? | bit((x + dx, y + dy))?, bit((x + 2 * dx, y + 2 * dy))?))
    };
    let jumps: Vec<(u64, u64)> = cells
        .iter()
        .flat_map(|&cell| [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|step| jump(cell, step)))
        .flatten()
        .collect();
    // The image of each 11 bits of a position, under each symmetry.
    let table = |turn: i32| -> Vec<u64> {
        let turned = |(x, y): (i32, i32)| {
            Some(if turn & 4 == 0 { (x, y) } else { (y, x) })
                .map(|(x, y)| (x * (1 - (turn & 1) * 2), y * (1 - (turn & 2))))
        };
        let image = |entry: usize| {
            (0..11)
                .filter(|place| entry >> place & 1 == 1)
                .filter_map(|place| bit(turned(cells[entry / 2048 * 11 + place])?))
                .sum()
        };
        (0..3 * 2048).map(image).collect()
    };
    let tables: Vec<Vec<u64>> = (1..8).map(table).collect();
    let least = |pegs: u64| {
        tables
            .iter()
            .map(|table| (0..3).map(|part| table[2048 * part + (pegs >> (11 * part) & 2047) as usize]).sum())
            .fold(pegs, u64::min)
    };
    let (mut layer, mut total) = (FxHashSet::from_iter([(1 << 33) - 1 - (1 << 16)]), 0);
    while !layer.is_empty() {
        total += layer.len();
        let after = |&pegs: &u64| {
            jumps
                .iter()
                .filter(move |&&(from, to)| pegs & (from | to) == from)
                .map(move |&(from, to)| least(pegs ^ from ^ to))
        };
        layer = layer.iter().flat_map(after).collect();
    }
    total
}
