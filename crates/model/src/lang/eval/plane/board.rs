//! Cells, links, placements and arrays, on the whole plane.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::super::functions::Builtin;
use super::{Evaluator, Meaning, Planar, Value, not_local, not_uniform};
use crate::board::{Cell, Piece};
use crate::diagnostic::{Cause, Error, Result};
use crate::ir::plane::Label;
use crate::ir::{Bit, Linear, Wide};
use crate::sorting::Arrange;

impl Evaluator<'_> {
    /// How a coordinate on this axis changes with the unknown shift.
    fn axis_factors(&mut self, axis: usize) -> [Wide; 3] {
        let periods = self.plane().arrays.periods;
        std::array::from_fn(|number| periods.vectors().get(number).map_or(0, |vector| vector.0[axis].into()))
    }

    /// The index that a value is, at the shift zero.
    pub(super) fn label(&mut self, value: &Value) -> Result<Label> {
        match (value, value.planar()) {
            (&Value::Int(value), _) => Ok(Label::Int(value)),
            (Value::Text(text), _) => Ok(Label::Text(text.clone())),
            (Value::Tuple(parts), _) => parts.iter().map(|part| self.label(part)).try_collect().map(Label::Tuple),
            (_, Some(Planar::Position { factors, rest })) => {
                let axis = (0..3).find(|&axis| self.axis_factors(axis) == *factors);
                let axis = axis.ok_or_else(|| not_uniform("this index does not move as the cells do"))?;
                let value = rest.as_constant().ok_or_else(|| Error::input("this cell depends on variables"))?;
                let near = Cell::from_coordinates(&[value as i64]).filter(|cell| cell.extent() < 1 << 20);
                Ok(Label::Coordinate { axis, value: near.ok_or_else(|| not_local("this cell is too far away"))?.x() })
            }
            _ => Err(value.is_not("an integer, a string or a tuple of these")),
        }
    }

    pub(super) fn labelled(&mut self, label: &Label) -> Value {
        match *label {
            Label::Int(value) => Value::Int(value),
            Label::Text(ref text) => Value::Text(text.clone()),
            Label::Coordinate { axis, value } => {
                Planar::Position { factors: self.axis_factors(axis), rest: Linear::constant(value.into()) }.into()
            }
            Label::Tuple(ref parts) => Value::Tuple(parts.iter().map(|part| self.labelled(part)).collect()),
        }
    }

    /// The cell that a value is, at the shift zero.
    pub(super) fn moving_cell(&mut self, value: &Value) -> Result<Cell> {
        let lattice = self.plane().arrays.lattice;
        let parts = self.items(value)?;
        let label = self.label(&Value::Tuple(parts))?;
        match label.cells(lattice) {
            Some(cells) if label == Label::cell(lattice, cells[0]) => Ok(cells[0]),
            _ => Err(not_uniform("this is not a cell that moves with the others")),
        }
    }

    fn cell_value(&mut self, cell: Cell) -> Value {
        let lattice = self.plane().arrays.lattice;
        self.labelled(&Label::cell(lattice, cell))
    }

    fn cell_tuple(&mut self, cells: &[Cell]) -> Value {
        Value::Tuple(cells.iter().map(|&cell| self.cell_value(cell)).collect())
    }

    /// The list of what `items_at` gives for each cell of the plane.
    fn endless(&mut self, items_at: &dyn Fn(&mut Self, Cell) -> Vec<Value>) -> Result<Value> {
        let mut items = Vec::new();
        for cell in self.plane().arrays.periods.domain() {
            let own = items_at(self, cell);
            self.meter.hold(own.len())?;
            items.extend(own.into_iter().map(|item| (Bit::TRUE, item)));
        }
        Ok(Planar::Endless(items).into())
    }

    pub fn cells_on_plane(&mut self) -> Result<Value> {
        self.endless(&|this, cell| vec![this.cell_value(cell)])
    }

    fn near_piece(&mut self, name: &Value) -> Result<Piece> {
        let piece = self.named_piece(name)?;
        if piece.repeats() {
            return Err(not_local("a repeated step has no end"));
        }
        Ok(Piece::clone(&piece))
    }

    /// `None` leaves the function to the plain evaluator.
    pub(in crate::lang::eval) fn apply_on_plane(
        &mut self,
        builtin: Builtin,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        let lattice = self.plane().arrays.lattice;
        let is_moving = |cell: &Value| matches!(cell, Value::Tuple(parts) | Value::List(parts) if parts.iter().any(|part| part.planar().is_some()));
        Ok(Some(match (builtin, arguments) {
            (Builtin::Moves | Builtin::Rays, [from, piece]) if is_moving(from) => {
                let from = self.moving_cell(from)?;
                let mut reached = Vec::new();
                for cell in self.near_piece(piece)?.targets(from) {
                    let cell = self.cell_value(cell);
                    reached.push(if builtin == Builtin::Rays { Value::List([cell].into()) } else { cell });
                }
                Value::List(reached.into())
            }
            (Builtin::Link, [a, b]) if is_moving(a) || is_moving(b) => {
                let mut ends = [self.moving_cell(a)?, self.moving_cell(b)?];
                ends.arrange();
                self.cell_tuple(&ends)
            }
            (Builtin::Links, [piece]) => {
                let forth = self.near_piece(piece)?;
                let back = forth.reversed();
                self.endless(&|this, cell| {
                    let ends = forth.targets(cell).chain(back.targets(cell)).filter(|&end| end > cell).unique();
                    ends.map(|end| this.cell_tuple(&[cell, end])).collect()
                })?
            }
            (Builtin::Placements, [shape, freedom @ ..]) => {
                let (shape, freedom) = self.shape_to_place(shape, freedom.first())?;
                let copies = lattice.copies(&shape, freedom);
                self.endless(&|this, first| {
                    let fitting = copies.iter().filter(|copy| lattice.kind(copy[0]) == lattice.kind(first));
                    let placed = fitting.map(|copy| copy.iter().map(|&cell| cell - copy[0] + first).collect_vec());
                    placed.map(|cells| this.cell_tuple(&cells)).collect()
                })?
            }
            (Builtin::Lines, _) => return Err(not_local("a line has no end")),
            (Builtin::Connected | Builtin::Components | Builtin::Cycle | Builtin::Path | Builtin::Acyclic, _) => {
                return Err(not_local("a rule on connection is not local"));
            }
            _ => return Ok(None),
        }))
    }

    pub(in crate::lang::eval) fn entry_on_plane(&mut self, array: &Value, index: &Value) -> Result<Value> {
        let &Value::Grid(global) = array else { return Err(Error::input("an infinite board has no givens")) };
        let Meaning::Variable(variable) = self.scope.meaning(global) else { unreachable!("an array is a variable") };
        let arrays = self.plane().arrays.clone();
        let array = arrays.list.iter().position(|own| own.name == variable.name);
        let array = array.ok_or_else(|| Error::input("a variable cannot be used here"))?;
        let label = match index {
            Value::List(parts) => self.label(&Value::Tuple(parts.clone()))?,
            _ => self.label(index)?,
        };
        match arrays.site(array, &label) {
            Some(site) => self.site_value(site),
            None if arrays.indices(array).any(|own| own.is_like(&label)) => {
                Err(Error::new(Cause::Valueless, format!("the array has no index like {}", label.key())))
            }
            None => Err(not_uniform("this index is fixed, or is not of the array's kind")),
        }
    }

    /// One index of each track, for an array over this set. Two of them, each at any shift, are the same index only
    /// if their labels are equal.
    pub fn indices_on_plane(&mut self, set: &Value) -> Result<Vec<Label>> {
        let Some(Planar::Endless(items)) = set.planar() else {
            return Err(not_local("this array is not over the cells, the links or the placements"));
        };
        if items.iter().any(|item| item.0 != Bit::TRUE) {
            return Err(Error::input("a list that depends on variables cannot be used here"));
        }
        let labels: Vec<Label> = items.iter().map(|item| self.label(&item.1)).try_collect()?;
        // (x, y) meets (y, x), and (x, y, 0) meets (x, 0, y), at some shifts and not at others.
        let mut first_with_brackets = FxHashMap::default();
        for label in &labels {
            let first: &Label = first_with_brackets.entry(label.brackets()).or_insert(label);
            if !first.is_like(label) {
                return Err(not_uniform("the items of this list have their coordinates in different places"));
            }
        }
        Ok(labels)
    }
}
