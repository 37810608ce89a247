//! Shapes made of cells, and their copies on a board.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Board, Cell, Freedom, Lattice};
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::sorting::Arranged;

/// Every lattice has too many shapes of this size for a list, and more of each larger size.
const SURELY_TOO_MANY: usize = 24;

fn check_room(cells: usize) -> Result<()> {
    if cells > limits::LIST_ITEMS {
        Err(Error::too_large("the list", limits::LIST_ITEMS, "values held at one time"))
    } else {
        Ok(())
    }
}

/// Cells by x, then y, which is how Python would sort them.
fn as_tuples(shape: &[Cell]) -> Vec<[i32; 3]> {
    shape.iter().map(|cell| cell.0).collect()
}

/// Redelmeier's count of the shapes whose least cell is `first`.
struct Census<'a> {
    lattice: Lattice,
    first: Cell,
    /// The cells that are in the shape, are still to be tried, or have been passed over.
    offered: FxHashSet<Cell>,
    count: usize,
    enough: usize,
    budget: &'a Budget,
}

impl Census<'_> {
    fn grow(&mut self, mut untried: Vec<Cell>, missing: usize) -> Result<()> {
        if missing <= 1 {
            self.count += untried.len();
            return Ok(());
        }
        self.budget.check()?;
        while self.count < self.enough
            && let Some(cell) = untried.pop()
        {
            let mut next = untried.clone();
            for near in self.lattice.edge_neighbours(cell) {
                if near > self.first && self.offered.insert(near) {
                    next.push(near);
                }
            }
            let new = next[untried.len()..].to_vec();
            self.grow(next, missing - 1)?;
            for cell in new {
                self.offered.remove(&cell);
            }
        }
        Ok(())
    }
}

impl Lattice {
    /// The shape in each orientation: sorted, and with its first cell at the origin or the triangle beside that.
    pub(crate) fn copies(self, shape: &[Cell], freedom: Freedom) -> Vec<Vec<Cell>> {
        let motions = self.turns_of(freedom).into_iter().cartesian_product(self.kinds());
        let copies = motions.filter_map(|(turn, &to)| self.motion(turn, Cell::ORIGIN, to)).filter_map(|motion| {
            let cells = shape.iter().map(|&cell| motion.apply(cell)).arranged().collect_vec();
            let shift = self.kinds()[self.kind(*cells.first()?)] - cells[0];
            Some(cells.into_iter().map(|cell| cell + shift).collect_vec())
        });
        copies.arranged_by_key(|copy| as_tuples(copy)).dedup().collect()
    }

    /// How many shapes of `size` cells there are up to shifts. It stops counting once it has `enough`.
    pub fn count_fixed_polyforms(self, size: usize, enough: usize, budget: &Budget) -> Result<usize> {
        let mut count = 0;
        for &first in self.kinds() {
            let offered = FxHashSet::from_iter([first]);
            let mut census = Census { lattice: self, first, offered, count, enough, budget };
            census.grow(vec![first], size)?;
            count = census.count;
        }
        Ok(count)
    }

    /// One copy of each shape of `size` cells that are joined by their edges.
    pub fn polyforms(self, size: usize, budget: &Budget) -> Result<Vec<Vec<Cell>>> {
        // Counting is far quicker than listing, so a list that is sure to be too long is refused at once.
        let images = self.turns_of(Freedom::All).len();
        let enough = (limits::LIST_ITEMS / size.max(1) + 1) * images;
        let fixed = self.count_fixed_polyforms(size.min(SURELY_TOO_MANY), enough, budget)?;
        check_room((fixed / images).saturating_mul(size))?;

        let mut shapes = BTreeSet::from([vec![Cell::ORIGIN; size.min(1)]]);
        for _ in 1..size {
            for shape in std::mem::take(&mut shapes) {
                budget.check()?;
                let around = shape.iter().flat_map(|&cell| self.edge_neighbours(cell));
                for cell in around.filter(|cell| !shape.contains(cell)).unique() {
                    shapes.extend(self.copies(&[&shape[..], &[cell]].concat(), Freedom::All).into_iter().next());
                }
                check_room(shapes.len().saturating_mul(size))?;
            }
        }
        Ok(shapes.into_iter().arranged_by_key(|shape| as_tuples(shape)).collect())
    }
}

impl Board {
    /// The board that has just these cells, which are sorted.
    pub fn of_shape(lattice: Lattice, cells: &[Cell]) -> Result<Board> {
        let board = Board::new(lattice, Some(lattice.frame_around(cells)?));
        board.retain(&Budget::unlimited(), |cell| Ok(cells.binary_search(&cell).is_ok()))
    }

    /// Each set of cells that a copy of the shape covers, sorted. On a torus a copy must not meet itself.
    pub fn placements(&self, shape: &[Cell], freedom: Freedom, budget: &Budget) -> Result<Vec<Vec<Cell>>> {
        let copies = self.lattice.copies(shape, freedom);
        let mut placed = IndexSet::new();
        for &first in &self.listing()?.cells {
            budget.check()?;
            for copy in copies.iter().filter(|copy| self.lattice.kind(copy[0]) == self.lattice.kind(first)) {
                let cells = copy.iter().map(|&cell| self.wrap(cell - copy[0] + first)).arranged().dedup().collect_vec();
                if cells.len() == shape.len() && cells.iter().all(|&cell| self.contains(cell)) {
                    placed.insert(cells);
                }
            }
            check_room(placed.len() * shape.len())?;
        }
        Ok(placed.into_iter().collect())
    }
}
