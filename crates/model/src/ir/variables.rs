//! The declared variables, and the slots that hold their values.

use std::ops::Range;
use std::sync::Arc;

use super::{Key, Keys, Vertices};
use crate::board::{Board, Cell};

/// What a variable has a value for.
#[derive(Clone, Debug)]
pub enum Index {
    Scalar,
    Cells,
    Keys(Arc<Keys>),
}

impl PartialEq for Index {
    fn eq(&self, other: &Index) -> bool {
        match (self, other) {
            (Index::Keys(own), Index::Keys(others)) => own.as_slice() == others.as_slice(),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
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
    /// It is not printed, counted or compared. Helpers have the last slots.
    pub is_helper: bool,
}

impl Variable {
    pub fn is_flag(&self) -> bool {
        (self.low, self.high) == (0, 1)
    }

    /// Whether the two could change places.
    pub fn is_like(&self, other: &Variable) -> bool {
        (self.low, self.high, &self.index, self.is_helper) == (other.low, other.high, &other.index, other.is_helper)
    }

    /// How many values it has.
    pub fn width(&self) -> u128 {
        u128::from(self.high.abs_diff(self.low)) + 1
    }
}

#[derive(Debug)]
pub struct Variables {
    pub board: Arc<Board>,
    pub list: Vec<Variable>,
    /// For each slot, the place of its variable in the list.
    pub owners: Vec<usize>,
    /// For each variable, whether its indices are cells of the board, or hold some.
    pub is_placed: Vec<bool>,
    /// Set if the model's board is a graph. `board` then has no cells, and every array is over a set.
    pub on_graph: Option<Box<Vertices>>,
}

impl Variables {
    pub fn new(board: Arc<Board>, list: Vec<Variable>) -> Variables {
        let owners = list.iter().enumerate().flat_map(|(owner, variable)| variable.slots.clone().map(move |_| owner));
        let is_placed = list.iter().map(|variable| match &variable.index {
            Index::Keys(keys) => {
                let mut cells = keys.iter().flat_map(|key| key.cells(board.lattice)).peekable();
                board.is_finite() && cells.peek().is_some() && cells.all(|cell| board.contains(cell))
            }
            index => *index == Index::Cells,
        });
        Variables { is_placed: is_placed.collect(), owners: owners.collect(), board, list, on_graph: None }
    }

    /// The variables that are not helpers.
    pub fn shown(&self) -> impl Iterator<Item = &Variable> + Clone {
        self.list.iter().filter(|variable| !variable.is_helper)
    }

    pub fn shown_slots(&self) -> usize {
        self.shown().map(|variable| variable.slots.len()).sum()
    }

    /// `None` for a scalar.
    pub fn key(&self, slot: usize) -> Option<Key> {
        let variable = self.owner(slot);
        match &variable.index {
            Index::Scalar => None,
            Index::Cells => Some(Key::cell(self.board.lattice, self.cells()[slot - variable.slots.start])),
            Index::Keys(keys) => Some(keys[slot - variable.slots.start].clone()),
        }
    }

    pub fn slot_at(&self, variable: &Variable, key: &Key) -> Option<usize> {
        let place = match &variable.index {
            Index::Scalar => None,
            Index::Cells => self.board.listing().ok()?.number(key.to_cell(self.board.lattice)?),
            Index::Keys(keys) => keys.get_index_of(key),
        };
        Some(variable.slots.start + place?)
    }

    /// The cells that a slot's index holds.
    pub fn cells_of(&self, slot: usize) -> Vec<Cell> {
        let key = self.key(slot).filter(|_| self.is_placed[self.owners[slot]]);
        key.map_or(Vec::new(), |key| key.cells(self.board.lattice))
    }

    pub fn slots(&self) -> usize {
        self.owners.len()
    }

    #[inline]
    pub fn owner(&self, slot: usize) -> &Variable {
        &self.list[self.owners[slot]]
    }

    /// The board's cells, or none if it is infinite.
    pub fn cells(&self) -> &[Cell] {
        self.board.listing().map_or(&[], |listing| &listing.cells)
    }

    /// "q[1, 2]", or a scalar's name.
    pub fn slot_name(&self, slot: usize) -> String {
        let name = &self.owner(slot).name;
        self.key(slot).map_or(name.clone(), |key| format!("{name}[{}]", key.subscript()))
    }
}
