//! What expressions evaluate to.

use std::sync::Arc;

use super::graphs::Described;
use super::plane::{Planar, not_local};
use super::strip::{Extreme, Growing, Item, Segment};
use crate::board::{Cell, Lattice};
use crate::diagnostic::{Error, Result};
use crate::ir::{Bit, Key, Linear, Wide};

#[derive(Clone, Debug)]
pub enum Value {
    /// `True` and `False` are 1 and 0.
    Int(i64),
    Text(Arc<str>),
    Tuple(Arc<[Value]>),
    List(Arc<[Value]>),
    Lazy(Arc<Lazy>),
    /// A list filtered by variables: each item is there only if its guard holds.
    Guarded(Arc<[(Bit, Value)]>),
    /// A truth value that depends on variables.
    Bit(Bit),
    /// Any other number that depends on variables.
    Sum(Arc<Linear>),
    /// `runs` of values that depend on variables: whether each is there, and whether it is true.
    Runs(Arc<[(Bit, Bit)]>),
    /// A variable with a value for each index, by its place among the globals.
    Grid(usize),
    Given,
    Graph(Arc<Described>),
    /// On a strip, a number that grows with its length.
    Growing(Arc<Growing>),
    /// On a strip, the greatest or the least of such numbers.
    Extreme(Arc<Extreme>),
    /// On a strip, a list that grows.
    Long(Arc<[Segment<Item>]>),
    /// On the whole plane, a position, an endless list or a mean.
    Planar(Arc<Planar>),
}

#[derive(Debug)]
pub struct Range {
    pub start: i64,
    pub step: i64,
    pub length: u64,
}

impl Range {
    pub fn new(start: i64, stop: i64, step: i64) -> Range {
        let length = crate::ir::ceil_div(Wide::from(stop) - Wide::from(start), step.into());
        Range { start, step, length: length.max(0) as u64 }
    }

    pub fn at(&self, index: u64) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(index as i64))
    }
}

/// A list whose items are at equal steps. Rules often read only a few, so it is not listed until it must be.
#[derive(Debug)]
pub enum Lazy {
    Range(Range),
    Ray { lattice: Lattice, from: Cell, step: Cell, length: u64 },
}

impl Lazy {
    pub fn length(&self) -> u64 {
        let (Lazy::Range(Range { length, .. }) | Lazy::Ray { length, .. }) = self;
        *length
    }

    pub fn at(&self, index: u64) -> Value {
        match *self {
            Lazy::Range(ref range) => Value::Int(range.at(index)),
            Lazy::Ray { lattice, from, step, .. } => Value::cell(lattice, from + step * (index as i32 + 1)),
        }
    }

    pub fn is_ray(&self) -> bool {
        matches!(self, Lazy::Ray { .. })
    }

    pub fn items(&self) -> impl Iterator<Item = Value> {
        (0..self.length()).map(|index| self.at(index))
    }
}

impl From<Range> for Value {
    fn from(range: Range) -> Value {
        Value::Lazy(Lazy::Range(range).into())
    }
}

impl From<Bit> for Value {
    fn from(bit: Bit) -> Value {
        bit.as_constant().map_or(Value::Bit(bit), |value| Value::Int(value.into()))
    }
}

impl From<&Key> for Value {
    fn from(key: &Key) -> Value {
        match key {
            Key::Int(value) => Value::Int(*value),
            Key::Text(text) => Value::Text(text.clone()),
            Key::Tuple(parts) => Value::Tuple(parts.iter().map(Value::from).collect()),
        }
    }
}

impl Value {
    pub fn as_key(&self) -> Option<Key> {
        match self {
            Value::Int(value) => Some(Key::Int(*value)),
            Value::Text(text) => Some(Key::Text(text.clone())),
            Value::Tuple(parts) => parts.iter().map(Value::as_key).collect::<Option<_>>().map(Key::Tuple),
            _ => None,
        }
    }

    pub fn key(&self) -> Result<Key> {
        match self {
            Value::Tuple(parts) => parts.iter().map(Value::key).collect::<Result<_>>().map(Key::Tuple),
            _ => self.as_key().ok_or_else(|| self.is_not("a constant integer, a string or a tuple of these")),
        }
    }

    pub fn cell(lattice: Lattice, cell: Cell) -> Value {
        Value::Tuple(cell.0[..lattice.dimension()].iter().map(|&value| Value::Int(value.into())).collect())
    }

    /// A plain list if every guard is true.
    pub fn list(items: Vec<(Bit, Value)>) -> Value {
        if items.iter().all(|item| item.0 == Bit::TRUE) {
            Value::List(items.into_iter().map(|item| item.1).collect())
        } else {
            Value::Guarded(items.into())
        }
    }

    pub fn describe(&self) -> &'static str {
        match self {
            Value::Int(_) => "a number",
            Value::Text(_) => "a string",
            Value::Tuple(_) => "a tuple",
            Value::List(_) | Value::Lazy(_) => "a list",
            Value::Guarded(_) => "a list filtered by variables",
            Value::Bit(_) | Value::Sum(_) => "a number that depends on variables",
            Value::Runs(_) => "runs that depend on variables (compare them with a list)",
            Value::Grid(_) | Value::Given => "a value for each cell or index (index it, as in `q[c]`)",
            Value::Graph(_) => "a graph (make it the board, and read that by `cells` and `links`)",
            Value::Growing(_) | Value::Extreme(_) => "a value that grows with the length",
            Value::Long(_) => "a list that grows with the length",
            Value::Planar(planar) => match **planar {
                Planar::Position { .. } => "a coordinate, which is not the same everywhere on an infinite board",
                Planar::Endless(_) => "a list that has no end",
                Planar::Mean { .. } => "a mean over the whole board",
            },
        }
    }

    pub fn is_not(&self, wanted: &str) -> Error {
        match self.planar() {
            Some(Planar::Endless(_)) => not_local("this list has no end"),
            _ => Error::input(format!("expected {wanted}, found {}", self.describe())),
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Value::Int(_) | Value::Bit(_) | Value::Sum(_) | Value::Growing(_) | Value::Extreme(_))
    }

    pub fn int(&self) -> Result<i64> {
        match self {
            Value::Int(value) => Ok(*value),
            other => Err(other.is_not("a constant integer")),
        }
    }

    pub fn linear(&self) -> Result<Linear> {
        match self {
            Value::Int(value) => Ok(Linear::constant((*value).into())),
            Value::Bit(bit) => Ok((*bit).into()),
            Value::Sum(sum) => Ok(Linear::clone(sum)),
            other => Err(other.is_not("a number")),
        }
    }

    pub fn as_bit(&self) -> Option<Bit> {
        match *self {
            Value::Int(value @ (0 | 1)) => Some(Bit::constant(value == 1)),
            Value::Bit(bit) => Some(bit),
            _ => None,
        }
    }

    /// The cell that a pair or triple of constants names.
    pub fn to_cell(&self, lattice: Lattice) -> Result<Cell> {
        let wanted = if lattice.dimension() == 2 { "a cell (x, y)" } else { "a cell (x, y, z)" };
        let (Value::Tuple(parts) | Value::List(parts)) = self else { return Err(self.is_not(wanted)) };
        if parts.len() != lattice.dimension() {
            return Err(Error::input(format!("expected {wanted}, found {} values", parts.len())));
        }
        let mut coordinates = [0; 3];
        for (coordinate, part) in coordinates.iter_mut().zip(parts.iter()) {
            *coordinate = part.int()?;
        }
        Cell::from_coordinates(&coordinates).ok_or_else(|| Error::input("this cell is far off the board"))
    }
}
