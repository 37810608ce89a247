//! A board that attains a value.

use crate::board::Cell;
use crate::store;

/// The shapes that a board can have. Nothing is known of one until the referee has replayed it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Witness {
    /// Numbers on some cells.
    Marks(Vec<(i64, Cell)>),
    /// Numbers whose meaning the kind knows, such as the value in each slot.
    Values(Vec<i64>),
    /// Cells, with one of them singled out unless there are none.
    Patch { cells: Vec<Cell>, start: Option<Cell> },
}

impl From<&Witness> for store::Witness {
    fn from(witness: &Witness) -> store::Witness {
        match witness {
            Witness::Marks(marks) => {
                store::Witness::Stones(marks.iter().map(|&(value, cell)| (value, cell.0)).collect())
            }
            Witness::Values(values) => store::Witness::Assignment(values.clone()),
            Witness::Patch { cells, start } => store::Witness::Island {
                cells: cells.iter().map(|cell| cell.0).collect(),
                start: start.map(|cell| cell.0),
            },
        }
    }
}

impl From<store::Witness> for Witness {
    fn from(witness: store::Witness) -> Witness {
        match witness {
            store::Witness::Stones(marks) => {
                Witness::Marks(marks.into_iter().map(|(value, at)| (value, Cell(at))).collect())
            }
            store::Witness::Assignment(values) => Witness::Values(values),
            store::Witness::Island { cells, start } => {
                Witness::Patch { cells: cells.into_iter().map(Cell).collect(), start: start.map(Cell) }
            }
        }
    }
}
