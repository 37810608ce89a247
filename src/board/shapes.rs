//! Shapes made of cells, and their copies on a board.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use itertools::Itertools;

use super::{Board, Cell, Freedom, Lattice};
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::limits;

fn check_room(cells: usize) -> Result<()> {
    match cells > limits::LIST_ITEMS {
        true => Err(Error::too_large("the list", limits::LIST_ITEMS, "values held at one time")),
        false => Ok(()),
    }
}

/// Cells by x, then y, which is how Python would sort them.
fn as_tuples(shape: &[Cell]) -> Vec<[i32; 3]> {
    shape.iter().map(|cell| cell.0).collect()
}

impl Lattice {
    /// The shape in each orientation: sorted, and with its first cell at the origin or the triangle beside that.
    fn copies(self, shape: &[Cell], freedom: Freedom) -> Vec<Vec<Cell>> {
        let motions = self.turns_of(freedom).into_iter().cartesian_product(self.kinds());
        let copies = motions.filter_map(|(turn, &to)| self.motion(turn, Cell::ORIGIN, to)).filter_map(|motion| {
            let cells = shape.iter().map(|&cell| motion.apply(cell)).sorted().collect_vec();
            let shift = self.kinds()[self.kind(*cells.first()?)] - cells[0];
            Some(cells.into_iter().map(|cell| cell + shift).collect_vec())
        });
        copies.sorted_by_key(|copy| as_tuples(copy)).dedup().collect()
    }

    /// One copy of each shape of `size` cells that are joined by their edges.
    pub fn polyforms(self, size: usize, budget: &Budget) -> Result<Vec<Vec<Cell>>> {
        let mut shapes = BTreeSet::from([vec![Cell::ORIGIN; size.min(1)]]);
        let edges = [0, self.kinds().len() - 1].map(|kind| self.edge_vectors(kind));
        for _ in 1..size {
            for shape in std::mem::take(&mut shapes) {
                budget.check()?;
                let around = shape.iter().flat_map(|&cell| edges[self.kind(cell)].iter().map(move |&step| cell + step));
                for cell in around.filter(|cell| !shape.contains(cell)).unique() {
                    shapes.extend(self.copies(&[&shape[..], &[cell]].concat(), Freedom::All).into_iter().next());
                }
                check_room(shapes.len().saturating_mul(size))?;
            }
        }
        Ok(shapes.into_iter().sorted_by_key(|shape| as_tuples(shape)).collect())
    }
}

impl Board {
    /// Each set of cells that a copy of the shape covers, sorted. On a torus a copy must not meet itself.
    pub fn placements(&self, shape: &[Cell], freedom: Freedom, budget: &Budget) -> Result<Vec<Vec<Cell>>> {
        let (copies, mut placed) = (self.lattice.copies(shape, freedom), IndexSet::new());
        for &first in &self.listing()?.cells {
            budget.check()?;
            for copy in copies.iter().filter(|copy| self.lattice.kind(copy[0]) == self.lattice.kind(first)) {
                let cells = copy.iter().map(|&cell| self.wrap(cell - copy[0] + first)).sorted().dedup().collect_vec();
                if cells.len() == shape.len() && cells.iter().all(|&cell| self.contains(cell)) {
                    placed.insert(cells);
                }
            }
            check_room(placed.len() * shape.len())?;
        }
        Ok(placed.into_iter().collect())
    }
}
