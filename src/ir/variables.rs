//! The declared variables, and the slots that hold their values.

use std::ops::Range;
use std::sync::Arc;

use crate::board::{Board, Cell};

/// What a variable has a value for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Index {
    Scalar,
    Cells,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    /// The key that declares it, such as `vars.q`.
    pub key: String,
    pub low: i64,
    pub high: i64,
    pub index: Index,
    /// One for each index, in order.
    pub slots: Range<usize>,
}

impl Variable {
    pub fn is_flag(&self) -> bool {
        (self.low, self.high) == (0, 1)
    }

    /// Whether the two could change places.
    pub fn is_like(&self, other: &Variable) -> bool {
        (self.low, self.high, &self.index) == (other.low, other.high, &other.index)
    }
}

#[derive(Debug)]
pub struct Variables {
    pub board: Arc<Board>,
    pub list: Vec<Variable>,
    /// For each slot, the place of its variable in the list.
    pub owners: Vec<usize>,
}

impl Variables {
    pub fn new(board: Arc<Board>, list: Vec<Variable>) -> Variables {
        let owners = list.iter().enumerate().flat_map(|(owner, variable)| variable.slots.clone().map(move |_| owner));
        Variables { board, owners: owners.collect(), list }
    }

    pub fn slots(&self) -> usize {
        self.owners.len()
    }

    pub fn owner(&self, slot: usize) -> &Variable {
        &self.list[self.owners[slot]]
    }

    /// The board's cells, or none if it is infinite.
    pub fn cells(&self) -> &[Cell] {
        self.board.listing().map_or(&[], |listing| &listing.cells)
    }

    /// "q[1, 2]", or a scalar's name.
    pub fn slot_name(&self, slot: usize) -> String {
        let variable = self.owner(slot);
        let index = match variable.index {
            Index::Scalar => return variable.name.clone(),
            Index::Cells => self.board.lattice.show(self.cells()[slot - variable.slots.start]),
        };
        format!("{}[{}]", variable.name, &index[1..index.len() - 1])
    }
}
