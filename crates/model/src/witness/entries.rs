//! A witness as typed values under names. Its JSON is written from these.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use crate::board::{Cell, Lattice};
use crate::ir::Key;

/// The parts of a witness, under the names that its JSON has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entries(pub(crate) Vec<(String, Entry)>);

/// One part of a witness.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry {
    /// A variable of the whole board.
    Scalar(i64),
    /// A variable with an index, or the `stones` by their cells.
    Array(Array),
    /// A walk's `start`, which an empty island does not have.
    Cell(Option<Key>),
    /// A shape's `cells`, a walk's `island`, or the `periods` of a pattern on the whole plane.
    Cells(Vec<Key>),
    /// A puzzle's `start`.
    Position(Entries),
    /// The `earlier boards` of a goal with `first_infeasible`.
    Positions(Vec<Entries>),
    /// A puzzle's `moves`.
    Moves(Vec<Move>),
}

/// Numbers by their indices, in the model's order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    values: IndexMap<Key, i64>,
    /// A cell's coordinates stand in its row of JSON, where any other index is one item.
    is_by_cell: bool,
}

/// A move of a puzzle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub(crate) name: String,
    pub(crate) arguments: Map<String, Value>,
}

impl Entries {
    #[doc(hidden)]
    pub fn of<const N: usize>(entries: [(&str, Entry); N]) -> Entries {
        Entries(entries.map(|(name, entry)| (name.to_owned(), entry)).into())
    }

    /// The part with this name.
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// The part with this name, if it is an array.
    pub fn array(&self, name: &str) -> Option<&Array> {
        if let Entry::Array(array) = self.get(name)? { Some(array) } else { None }
    }

    /// Each part with its name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.0.iter().map(|(name, entry)| (name.as_str(), entry))
    }

    #[doc(hidden)]
    pub fn json(&self) -> Value {
        self.iter().map(|(name, entry)| (name.to_owned(), entry.json())).collect::<Map<_, _>>().into()
    }
}

impl Entry {
    fn json(&self) -> Value {
        match self {
            Entry::Scalar(value) => json!(value),
            Entry::Array(array) => array.iter().map(|(key, value)| array.row(key, value)).collect(),
            Entry::Cell(cell) => cell.as_ref().map(Key::json).into(),
            Entry::Cells(cells) => cells.iter().map(Key::json).collect(),
            Entry::Position(entries) => entries.json(),
            Entry::Positions(positions) => positions.iter().map(Entries::json).collect(),
            Entry::Moves(moves) => moves.iter().map(Move::json).collect(),
        }
    }
}

impl Array {
    pub(crate) fn by_key(values: impl Iterator<Item = (Key, i64)>) -> Array {
        Array { values: values.collect(), is_by_cell: false }
    }

    pub(crate) fn by_cell(lattice: Lattice, marks: impl Iterator<Item = (i64, Cell)>) -> Array {
        Array { values: marks.map(|(value, cell)| (Key::cell(lattice, cell), value)).collect(), is_by_cell: true }
    }

    /// The number at an index, such as `3`, `"red"` or the cell `[0, 2]`.
    pub fn get(&self, index: impl Into<Key>) -> Option<i64> {
        self.values.get(&index.into()).copied()
    }

    /// Each index with its number.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Key, i64)> {
        self.values.iter().map(|(key, &value)| (key, value))
    }

    fn row(&self, key: &Key, value: i64) -> Value {
        let index = if self.is_by_cell { key.parts() } else { std::slice::from_ref(key) };
        index.iter().map(Key::json).chain([value.into()]).collect()
    }
}

impl Move {
    /// The name of its table in `[moves]`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The names that its `for` binds, with their values. A list is given as a tuple.
    pub fn arguments(&self) -> impl Iterator<Item = (&str, Key)> {
        self.arguments.iter().filter_map(|(name, value)| Some((name.as_str(), Key::from_json(value)?)))
    }

    #[doc(hidden)]
    pub fn json(&self) -> Value {
        json!([self.name, self.arguments])
    }
}
