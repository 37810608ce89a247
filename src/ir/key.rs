//! What an array can be indexed by.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use crate::board::{Cell, Lattice};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Int(i64),
    Text(Arc<str>),
    Tuple(Arc<[Key]>),
}

pub type Order = fn(&Key, &Key) -> Ordering;
pub type Keys = indexmap::IndexSet<Key, rustc_hash::FxBuildHasher>;

impl Key {
    pub fn cell(lattice: Lattice, cell: Cell) -> Key {
        Key::Tuple(lattice.coordinates(cell).into_iter().map(Key::Int).collect())
    }

    pub fn parts(&self) -> &[Key] {
        if let Key::Tuple(parts) = self { parts } else { &[] }
    }

    pub fn int(&self) -> Option<i64> {
        if let Key::Int(value) = *self { Some(value) } else { None }
    }

    pub fn to_cell(&self, lattice: Lattice) -> Option<Cell> {
        lattice.cell(&self.parts().iter().map(Key::int).collect::<Option<Vec<_>>>()?)
    }

    /// Every cell inside it, in the order written.
    pub fn cells(&self, lattice: Lattice) -> Vec<Cell> {
        match self.to_cell(lattice) {
            Some(cell) => vec![cell],
            None => self.parts().iter().flat_map(|part| part.cells(lattice)).collect(),
        }
    }

    /// Cells in the order of `cells`, and anything else ascending.
    pub fn link_order(&self, other: &Key) -> Ordering {
        let is_cell = |key: &Key| matches!(key.parts().len(), 2 | 3) && key.parts().iter().all(|p| p.int().is_some());
        match is_cell(self) && is_cell(other) {
            true => self.parts().iter().rev().cmp(other.parts().iter().rev()),
            false => self.cmp(other),
        }
    }

    /// With each part that `change` knows replaced. Tuples made only of such parts are then put in `order`, if one is
    /// given. `None` if there is no such part.
    pub fn moved(&self, change: &dyn Fn(&Key) -> Option<Key>, order: Option<Order>) -> Option<Key> {
        change(self).or_else(|| {
            let images = self.parts().iter().map(|part| part.moved(change, order)).collect_vec();
            let moved = images.iter().flatten().count();
            let mut parts =
                images.into_iter().zip(self.parts()).map(|(new, old)| new.unwrap_or(old.clone())).collect_vec();
            order.filter(|_| moved == parts.len()).into_iter().for_each(|order| parts.sort_by(order));
            (moved > 0).then(|| Key::Tuple(parts.into()))
        })
    }

    /// Without the brackets of a tuple, as it is written in a subscript.
    pub fn subscript(&self) -> String {
        if self.parts().len() > 1 { self.parts().iter().join(", ") } else { self.to_string() }
    }
}

/// As Python writes it.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Int(value) => write!(f, "{value}"),
            Key::Text(text) if text.contains('\'') => write!(f, "\"{}\"", text.replace(char::is_control, " ")),
            Key::Text(text) => write!(f, "'{}'", text.replace(char::is_control, " ")),
            Key::Tuple(parts) => {
                write!(f, "({}{})", parts.iter().format(", "), if parts.len() == 1 { "," } else { "" })
            }
        }
    }
}
