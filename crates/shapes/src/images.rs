//! Comparing a shape with its turned images, up to shifts.

use std::cmp::Ordering;

use quadrille_model::board::{Cell, Lattice, Turn};

use crate::sites::Sites;

/// Room for a coordinate of any cell of a shape.
const AXIS_BITS: u32 = 20;

pub struct Images {
    /// For each turn, the image of each cell as a number. A shift adds the same to each, and keeps their order.
    /// The lowest bit is the cell's kind.
    tables: Vec<Vec<i64>>,
    own: Vec<i64>,
    other: Vec<i64>,
}

/// The cells under one of the motions that have this turn.
pub fn turned(lattice: Lattice, turn: Turn, cells: &[Cell]) -> Vec<Cell> {
    let motion = lattice.kinds().iter().find_map(|&to| lattice.motion(turn, Cell::ORIGIN, to));
    let motion = motion.expect("each turn is that of a motion");
    cells.iter().map(|&cell| motion.apply(cell)).collect()
}

/// What takes the least cell to the origin, or beside it; and a sum that tells most shapes apart.
#[inline]
fn summary(table: &[i64], cells: &[u32]) -> (i64, i64) {
    let mut least = i64::MAX;
    let mut sum: i64 = 0;
    for &cell in cells {
        least = least.min(table[cell as usize]);
        sum = sum.wrapping_add(table[cell as usize]);
    }
    let shift = least & !1;
    (shift, sum.wrapping_sub(shift.wrapping_mul(cells.len() as i64)))
}

fn fill(list: &mut Vec<i64>, table: &[i64], cells: &[u32], shift: i64) {
    list.clear();
    list.extend(cells.iter().map(|&cell| table[cell as usize] - shift));
    list.sort_unstable();
}

impl Images {
    /// `turns` begin with the identity.
    pub fn new(sites: &Sites, turns: &[Turn]) -> Images {
        let lattice = sites.lattice;
        let number = |cell: Cell| {
            let [x, y, z] = cell.0.map(i64::from);
            2 * (x + (y << AXIS_BITS) + (z << (2 * AXIS_BITS))) + lattice.kind(cell) as i64
        };
        let table = |&turn: &Turn| turned(lattice, turn, &sites.cells).into_iter().map(number).collect();
        Images { tables: turns.iter().map(table).collect(), own: Vec::new(), other: Vec::new() }
    }

    /// How each image but the first compares with the shape, in an order that no shift changes.
    #[inline]
    fn comparisons<'s>(&'s mut self, cells: &'s [u32]) -> impl Iterator<Item = Ordering> {
        let Images { tables, own, other } = self;
        let (own_shift, own_sum) = summary(&tables[0], cells);
        let first = &tables[0];
        tables[1..].iter().map(move |table| {
            let (shift, sum) = summary(table, cells);
            sum.cmp(&own_sum).then_with(|| {
                fill(own, first, cells, own_shift);
                fill(other, table, cells, shift);
                other[..].cmp(&own[..])
            })
        })
    }

    /// Whether the shape is the one that stands for its class.
    #[inline]
    pub fn is_least(&mut self, cells: &[u32]) -> bool {
        self.comparisons(cells).all(Ordering::is_ge)
    }

    pub fn symmetries(&mut self, cells: &[u32]) -> u32 {
        1 + self.comparisons(cells).filter(|order| order.is_eq()).count() as u32
    }
}
