//! Witnesses: what shows that a value can be attained.

mod entries;
pub mod rows;

use crate::board::Cell;
use crate::diagnostic::{Error, Result};

pub use entries::{Array, Entries, Entry, Move};

/// The shapes that a witness can have. Nothing is known of one until the referee has replayed it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Witness {
    /// Numbers on some cells.
    Marks(Vec<(i64, Cell)>),
    /// Numbers whose meaning the kind knows, such as the value in each slot.
    Values(Vec<i64>),
    /// A shape, or a walk's island with its start.
    Patch { cells: Vec<Cell>, start: Option<Cell> },
}

impl Witness {
    /// The numbers, for a kind whose witnesses are lists of them.
    pub fn values(&self) -> Result<&[i64]> {
        match self {
            Witness::Values(values) => Ok(values),
            _ => Err(Error::wrong("this is not an assignment")),
        }
    }
}
