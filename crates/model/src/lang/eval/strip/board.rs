//! The board of a strip. Each function gives what its namesake in [`crate::board`] does, in the same order.

use std::sync::Arc;

use itertools::Itertools;

use super::super::Formula;
use super::super::functions::Builtin;
use super::affine::Affine;
use super::lists::{List, one, reversed};
use super::walk::check_distance;
use super::{Evaluator, Segment, Value};
use crate::board::{Cell, Lattice, Piece, Step};
use crate::diagnostic::{Cause, Error, Result};
use crate::ir::{Anchor, Bit, Key};
use crate::sorting::{Arrange, Arranged};

pub struct Shape {
    pub lattice: Lattice,
    sides: Vec<Affine>,
    wrap: [bool; 3],
    /// The axis that grows.
    pub along: Option<usize>,
    /// The board's `where`.
    condition: Option<Formula>,
}

/// A cell's coordinates.
pub type Spot = Vec<Affine>;

fn shifted(spot: &Spot, vector: Cell, times: &Affine) -> Spot {
    spot.iter().zip(vector.0).map(|(coordinate, step)| coordinate.add(&times.times(step.into()))).collect()
}

impl Evaluator<'_> {
    /// `size` is the value of the board's `size`.
    pub fn set_board(&mut self, size: &Value, condition: Option<Formula>) -> Result<()> {
        let board = self.scope.board()?;
        let sides: Vec<Affine> = match size.as_affine() {
            Some(side) => vec![side; board.lattice.dimension()],
            None => self.items(size)?.iter().map(Value::affine).collect::<Result<_>>()?,
        };
        let growing = sides.iter().positions(|side| side.as_constant().is_none()).collect_vec();
        if growing.len() > 1 {
            return Err(Error::input("a strip has only one side that grows"));
        }
        if let Some(&along) = growing.first() {
            let columns = sides[along].factor(Anchor::END);
            if columns < 0 {
                return Err(Error::input("this side shrinks"));
            }
            check_distance(columns)?;
            check_distance(sides[along].offset())?;
            self.strip().columns = self.strip().lane.unwrap_or(columns as i64);
            self.strip().odd_columns = sides[along].offset().abs() as i64;
        }
        let wrap = board.frame().map_or([false; 3], |frame| frame.wrap);
        let shape = Shape { lattice: board.lattice, sides, wrap, along: growing.first().copied(), condition };
        self.strip().board = Some(Arc::new(shape));
        Ok(())
    }

    pub(super) fn shape_of_board(&mut self) -> Result<Arc<Shape>> {
        self.strip().board.clone().ok_or_else(|| Error::input("this needs a board that is given by its `size`"))
    }

    /// `None` for a value that is no tuple of coordinates.
    pub(super) fn as_spot(&mut self, value: &Value) -> Option<Spot> {
        let dimension = self.strip().board.as_ref()?.sides.len();
        let Value::Tuple(parts) = value else { return None };
        parts.iter().map(Value::as_affine).collect::<Option<Spot>>().filter(|spot| spot.len() == dimension)
    }

    pub(super) fn spot_value(&mut self, spot: &Spot) -> Result<Value> {
        spot.iter().map(|coordinate| self.position(coordinate.clone())).collect::<Result<_>>().map(Value::Tuple)
    }

    pub(super) fn wrapped(&mut self, mut spot: Spot) -> Result<Spot> {
        let shape = self.shape_of_board()?;
        for (axis, side) in shape.sides.iter().enumerate() {
            if shape.wrap[axis] && side.as_constant() != Some(0) {
                spot[axis] = self.laps(&spot[axis], side)?.1;
            }
        }
        Ok(spot)
    }

    fn is_in_frame(&mut self, spot: &Spot) -> Result<bool> {
        let shape = self.shape_of_board()?;
        // The axis that grows comes last, since it may cut a loop.
        for axis in (0..spot.len()).arranged_by_key(|&axis| Some(axis) == shape.along) {
            if !self.is_nonnegative(&spot[axis])? || !self.is_less(&spot[axis], &shape.sides[axis])? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The cell as a list of one, or of none if it is a hole.
    fn unless_hole(&mut self, spot: &Spot) -> Result<List> {
        let cell = self.spot_value(spot)?;
        let Some(condition) = &self.shape_of_board()?.condition else { return Ok(one(cell)) };
        let coordinates = self.items(&cell)?;
        let verdict = self.enter(condition, coordinates.iter().cloned())?;
        let is_kept = self.truth(&verdict)?.as_constant().ok_or_else(|| verdict.is_not("a constant"))?;
        Ok(if is_kept { one(cell) } else { Vec::new() })
    }

    fn is_cell(&mut self, spot: &Spot) -> Result<bool> {
        Ok(self.is_in_frame(spot)? && !self.unless_hole(spot)?.is_empty())
    }

    pub(super) fn board_spot(&mut self, value: &Value) -> Result<Spot> {
        self.shape_of_board()?;
        let tuple = if let Value::List(parts) = value { Value::Tuple(parts.clone()) } else { value.clone() };
        let spot = self.as_spot(&tuple).ok_or_else(|| value.is_not("a cell"))?;
        let spot = self.wrapped(spot)?;
        if self.is_cell(&spot)? { Ok(spot) } else { Err(Error::new(Cause::Valueless, "the cell is off the board")) }
    }

    /// Whether `a` comes before `b`, by the coordinates on these axes in turn.
    fn precedes(&mut self, a: &Spot, b: &Spot, axes: &[usize]) -> Result<bool> {
        for &axis in axes.iter().filter(|&&axis| axis < a.len()) {
            if !self.is_same(&a[axis], &b[axis])? {
                return self.is_less(&a[axis], &b[axis]);
            }
        }
        Ok(false)
    }

    /// Whether `a` comes before `b` in `cells`.
    fn is_earlier(&mut self, a: &Spot, b: &Spot) -> Result<bool> {
        self.precedes(a, b, &[2, 1, 0])
    }

    /// A cell of the origin's kind or of the other, as `spot` is.
    fn like_cell(&mut self, spot: &Spot) -> Result<Cell> {
        if self.shape_of_board()?.lattice != Lattice::Triangle {
            return Ok(Cell::ORIGIN);
        }
        let parity = self.laps(&spot[0].add(&spot[1]), &Affine::constant(2))?.1;
        Ok(Cell::flat(parity.offset() as i32, 0))
    }

    /// Has `visit` make a list for each cell. The first of `axes` changes slowest.
    fn each_cell(
        &mut self,
        axes: &[usize],
        spot: &Spot,
        visit: &mut dyn FnMut(&mut Self, &Spot) -> Result<List>,
    ) -> Result<List> {
        let Some((&axis, inner)) = axes.split_first() else {
            return if self.unless_hole(spot)?.is_empty() { Ok(Vec::new()) } else { visit(self, spot) };
        };
        let Some(side) = self.shape_of_board()?.sides.get(axis).cloned() else {
            return self.each_cell(inner, spot, visit);
        };
        let coordinates = self.counting(&side, false)?;
        self.walk(&coordinates, &mut |this, (_, coordinate)| {
            let mut spot = spot.clone();
            spot[axis] = coordinate.affine()?;
            this.each_cell(inner, &spot, visit)
        })
    }

    fn over_board(
        &mut self,
        axes: [usize; 3],
        visit: &mut dyn FnMut(&mut Self, &Spot) -> Result<List>,
    ) -> Result<List> {
        let origin = vec![Affine::constant(0); self.shape_of_board()?.sides.len()];
        self.each_cell(&axes, &origin, visit)
    }

    /// A list that depends on no loop, and so is made once.
    fn cached(&mut self, name: String, make: impl FnOnce(&mut Self) -> Result<List>) -> Result<Value> {
        if let Some(known) = self.strip().board_lists.get(&name) {
            return Ok(known.clone());
        }
        let list = make(self)?;
        let value = self.long(list)?;
        self.strip().board_lists.insert(name, value.clone());
        Ok(value)
    }

    pub fn cells_on_strip(&mut self) -> Result<Value> {
        if self.graph_board.is_some() {
            return self.vertices();
        }
        self.cached("cells".to_owned(), |this| {
            this.over_board([2, 1, 0], &mut |this, spot| Ok(one(this.spot_value(spot)?)))
        })
    }

    /// The cells along one step, and whether they lead back to `from`.
    fn ray(&mut self, from: &Spot, step: Step) -> Result<(List, bool)> {
        let shape = self.shape_of_board()?;
        let leaves_by_a_side =
            |along| (0..from.len()).any(|axis| axis != along && step.vector.0[axis] != 0 && !shape.wrap[axis]);
        let long_axis =
            shape.along.filter(|&along| step.repeated && step.vector.0[along] != 0 && !leaves_by_a_side(along));
        let once = Affine::constant(1);
        let mut cells = Vec::new();
        let mut last = from.clone();
        loop {
            self.step()?;
            check_distance(cells.len() as i128)?;
            let next = self.wrapped(shifted(&last, step.vector, &once))?;
            if self.is_same_spot(&next, from)? {
                return Ok((cells, true));
            } else if !self.is_in_frame(&next)? {
                return Ok((cells, false));
            }
            let count = match long_axis {
                Some(along) => self.steps_in_lap(from, &next, step.vector, along)?,
                None => once.clone(),
            };
            let numbers = self.counting(&count, long_axis.is_some_and(|along| step.vector.0[along] < 0))?;
            cells.extend(self.walk(&numbers, &mut |this, (_, number)| {
                let spot = this.wrapped(shifted(&next, step.vector, &number.affine()?))?;
                this.unless_hole(&spot)
            })?);
            last = shifted(&next, step.vector, &count.plus(-1));
            if !step.repeated {
                return Ok((cells, false));
            }
        }
    }

    /// How many cells a ray has from `next` on, before it comes to an end of the strip or back to `from`.
    fn steps_in_lap(&mut self, from: &Spot, next: &Spot, vector: Cell, along: usize) -> Result<Affine> {
        let pace = i128::from(vector.0[along]);
        let end = if pace > 0 { self.shape_of_board()?.sides[along].plus(-1) } else { Affine::constant(0) };
        let gap = from[along].minus(&next[along]);
        if self.is_nonnegative(&gap.times(pace))? {
            let steps = self.divided(&gap, pace)?;
            let reached = self.wrapped(shifted(next, vector, &steps))?;
            if self.is_same_spot(&reached, from)? {
                return Ok(steps);
            }
        }
        Ok(self.divided(&end.minus(&next[along]), pace)?.plus(1))
    }

    fn is_same_spot(&mut self, a: &Spot, b: &Spot) -> Result<bool> {
        let a = self.spot_value(a)?;
        let b = self.spot_value(b)?;
        Ok(self.equal(&a, &b)? == Bit::TRUE)
    }

    fn rays_from(&mut self, from: &Spot, piece: &Piece) -> Result<Vec<List>> {
        let mut rays = Vec::new();
        for &step in piece.steps(self.like_cell(from)?) {
            rays.push(self.ray(from, step)?.0);
        }
        rays.retain(|ray| !ray.is_empty());
        Ok(rays)
    }

    pub(super) fn moves_from(&mut self, from: &Spot, piece: &Piece) -> Result<List> {
        let may_repeat = piece.repeats() || self.shape_of_board()?.wrap.contains(&true);
        let mut moves = Vec::new();
        for ray in self.rays_from(from, piece)? {
            let new = self.walk(&ray, &mut |this, (_, cell)| {
                let is_old = may_repeat && this.long_contains(&moves, &cell)? == Bit::TRUE;
                Ok(if is_old { Vec::new() } else { one(cell) })
            })?;
            moves.extend(new);
        }
        Ok(moves)
    }

    pub(super) fn moves_on_strip(&mut self, from: &Value, piece: &Value) -> Result<List> {
        let from = self.board_spot(from)?;
        let piece = self.named_piece(piece)?;
        self.moves_from(&from, &piece)
    }

    pub(super) fn rays_on_strip(&mut self, from: &Value, piece: &Value) -> Result<List> {
        let from = self.board_spot(from)?;
        let piece = self.named_piece(piece)?;
        let mut rays = Vec::new();
        for ray in self.rays_from(&from, &piece)? {
            rays.extend(one(self.long(ray)?));
        }
        Ok(rays)
    }

    pub(super) fn board_list(&mut self, builtin: Builtin, arguments: &[Value]) -> Result<Value> {
        if builtin == Builtin::Placements {
            let (shape, freedom) = self.shape_to_place(&arguments[0], arguments.get(1))?;
            let copies = self.shape_of_board()?.lattice.copies(&shape, freedom);
            return self.cached(format!("{copies:?}"), |this| this.placements_of(&copies));
        }
        let piece = self.named_piece(&arguments[0])?;
        let make = if builtin == Builtin::Lines { Self::lines_of } else { Self::links_of };
        self.cached(format!("{builtin:?} {piece:?}"), |this| make(this, &piece))
    }

    fn lines_of(&mut self, piece: &Piece) -> Result<List> {
        if !piece.repeats() {
            return Err(Error::input("this piece has no repeated step, and so no lines"));
        }
        let repeated = piece.steps(Cell::ORIGIN).iter().filter(|step| step.repeated);
        let mut lines = Vec::new();
        for axis in repeated.map(|step| step.vector.0.max((-step.vector).0)).arranged().dedup() {
            lines.extend(self.over_board([0, 1, 2], &mut |this, spot| this.line_from(spot, Cell(axis)))?);
        }
        Ok(lines)
    }

    /// The line through a cell, if that is its least.
    fn line_from(&mut self, spot: &Spot, vector: Cell) -> Result<List> {
        let (behind, is_closed) = self.ray(spot, Step { vector: -vector, repeated: true })?;
        let (ahead, _) = self.ray(spot, Step { vector, repeated: true })?;
        for side in [&behind, &ahead] {
            let has_lesser = self.any_item(side, &mut |this, other| {
                let other = this.as_spot(&other).expect("a ray holds cells");
                this.precedes(&other, spot, &[0, 1, 2]).map(Bit::constant)
            })?;
            if has_lesser == Bit::TRUE {
                return Ok(Vec::new());
            }
        }
        let before = if is_closed { Vec::new() } else { reversed(&behind) };
        let line = [before, one(self.spot_value(spot)?), ahead].concat();
        Ok(one(self.long(line)?))
    }

    fn links_of(&mut self, piece: &Piece) -> Result<List> {
        self.over_board([2, 1, 0], &mut |this, spot| {
            let cell = this.spot_value(spot)?;
            let moves = this.moves_from(spot, piece)?;
            this.walk(&moves, &mut |this, (_, other)| {
                let end = this.as_spot(&other).expect("a move leads to a cell");
                if this.is_earlier(spot, &end)? {
                    return Ok(one(Value::Tuple([cell.clone(), other].into())));
                }
                let back = this.moves_from(&end, piece)?;
                let is_listed = this.long_contains(&back, &cell)? == Bit::TRUE;
                Ok(if is_listed { Vec::new() } else { one(Value::Tuple([other, cell.clone()].into())) })
            })
        })
    }

    pub(super) fn link_on_strip(&mut self, a: &Value, b: &Value) -> Result<Value> {
        let is_in_order = match (self.as_spot(a), self.as_spot(b)) {
            (Some(a), Some(b)) => {
                let ends = vec![self.wrapped(a)?, self.wrapped(b)?];
                return self.sorted_cells(ends).map(|cells| Value::Tuple(cells.into()));
            }
            _ if a.is_number() && b.is_number() => self.is_less(&a.affine()?, &b.affine()?)?,
            (None, None) => Key::link_order(&a.key()?, &b.key()?).is_le(),
            _ => return Err(Error::input("on a strip, a cell can only be linked to a cell")),
        };
        Ok(Value::Tuple(if is_in_order { [a.clone(), b.clone()] } else { [b.clone(), a.clone()] }.into()))
    }

    fn sorted_cells(&mut self, spots: Vec<Spot>) -> Result<Vec<Value>> {
        let mut ranked = Vec::new();
        for spot in &spots {
            let mut rank = 0;
            for other in &spots {
                rank += usize::from(self.is_earlier(other, spot)?);
            }
            ranked.push((rank, self.spot_value(spot)?));
        }
        ranked.arrange_by_key(|cell| cell.0);
        Ok(ranked.into_iter().map(|cell| cell.1).collect())
    }

    /// The cells that a copy covers with its first at `first`, if it fits.
    fn covered(&mut self, first: &Spot, copy: &[Cell]) -> Result<Option<Value>> {
        let lattice = self.shape_of_board()?.lattice;
        if lattice.kind(self.like_cell(first)?) != lattice.kind(copy[0]) {
            return Ok(None);
        }
        let mut spots: Vec<Spot> = Vec::new();
        for &cell in copy {
            let spot = self.wrapped(shifted(first, cell - copy[0], &Affine::constant(1)))?;
            if !self.is_cell(&spot)? {
                return Ok(None);
            }
            for other in &spots {
                if self.is_same_spot(other, &spot)? {
                    return Ok(None);
                }
            }
            spots.push(spot);
        }
        Ok(Some(Value::Tuple(self.sorted_cells(spots)?.into())))
    }

    fn placements_of(&mut self, copies: &[Vec<Cell>]) -> Result<List> {
        let wraps = self.shape_of_board()?.wrap.contains(&true);
        self.over_board([2, 1, 0], &mut |this, first| {
            let mut placed = Vec::new();
            for (number, copy) in copies.iter().enumerate() {
                let Some(cells) = this.covered(first, copy)? else { continue };
                if !(wraps && this.is_placed_sooner(&cells, first, number, copies)?) {
                    placed.push(Segment::One((Bit::TRUE, cells)));
                }
            }
            Ok(placed)
        })
    }

    /// Round a short side, two copies can cover the same cells.
    fn is_placed_sooner(&mut self, cells: &Value, first: &Spot, number: usize, copies: &[Vec<Cell>]) -> Result<bool> {
        for cell in self.items(cells)?.iter() {
            let other = self.as_spot(cell).expect("a placement holds cells");
            let sooner = match (self.is_earlier(&other, first)?, self.is_earlier(first, &other)?) {
                (true, _) => copies,
                (_, true) => &[],
                _ => &copies[..number],
            };
            for copy in sooner {
                if let Some(same) = self.covered(&other, copy)?
                    && self.equal(&same, cells)? == Bit::TRUE
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
