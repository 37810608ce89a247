//! The built-in names that read the board.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::value::Lazy;
use super::{Evaluator, Pieces, Value};
use crate::board::{Board, Cell, Freedom, Piece};
use crate::diagnostic::{Cause, Error, Result, unknown};

#[derive(Default)]
pub struct BoardCache {
    cells: Option<Arc<[Value]>>,
    pub pieces: Pieces,
    lines: FxHashMap<Arc<str>, Value>,
    links: FxHashMap<Arc<str>, Value>,
    polyforms: FxHashMap<usize, Value>,
    placements: FxHashMap<(Vec<Cell>, Freedom), Value>,
}

impl<'a> Evaluator<'a> {
    /// Every piece that the expressions so far have named.
    pub fn pieces_used(&self) -> impl Iterator<Item = &Piece> {
        self.cache.pieces.values().map(Arc::as_ref)
    }

    /// The scope's board has one length, so nothing on a strip may read it.
    pub(super) fn board(&self) -> Result<&'a Board> {
        if self.strip.is_some() {
            return Err(Error::input("this reads a board of one length"));
        }
        self.subject.and_then(|subject| subject.board).map_or_else(|| self.scope.board(), Ok)
    }

    pub(super) fn cells(&mut self) -> Result<Arc<[Value]>> {
        if let Some(cells) = &self.cache.cells {
            return Ok(cells.clone());
        }
        let board = self.board()?;
        let cells = board.listing()?.cells.iter().map(|&cell| Value::cell(board.lattice, cell)).collect();
        Ok(self.cache.cells.insert(cells).clone())
    }

    /// Answers `c in cells` without a search, if that is the question.
    pub(super) fn is_on_board(&mut self, sequence: &Value, wanted: &Value) -> Result<Option<bool>> {
        let is_cells = |cells| matches!(sequence, Value::List(items) if Arc::ptr_eq(cells, items));
        if !self.cache.cells.as_ref().is_some_and(is_cells) {
            return Ok(None);
        }
        let board = self.board()?;
        match wanted {
            // Coordinates that depend on variables need the search.
            Value::Tuple(parts) if parts.len() == board.lattice.dimension() => {
                let cell = wanted.to_cell(board.lattice).ok();
                if let Some(sought) = &mut self.sought {
                    sought.extend(cell);
                }
                Ok(cell.map(|cell| board.contains(cell)))
            }
            _ => Err(Error::input(format!(
                "`in cells` needs a tuple of {} coordinates; `+` joins tuples, so write `(x + 1, y)`",
                board.lattice.dimension()
            ))),
        }
    }

    pub(super) fn board_cell(&self, value: &Value) -> Result<Cell> {
        let board = self.board()?;
        let cell = board.wrap(value.to_cell(board.lattice)?);
        if !board.contains(cell) {
            return Err(Error::new(
                Cause::Valueless,
                format!("the cell {} is off the board", board.lattice.show(cell)),
            ));
        }
        Ok(cell)
    }

    pub(super) fn clues(&mut self) -> Result<Value> {
        self.cell_list(&self.board()?.clues().collect_vec())
    }

    pub(super) fn named_piece(&mut self, name: &Value) -> Result<Arc<Piece>> {
        let Value::Text(text) = name else { return Err(name.is_not("a piece in quotes, such as 'king'")) };
        if !self.cache.pieces.contains_key(text) {
            let lattice = self.scope.board()?.lattice;
            let piece = crate::lang::syntax::parse(text, &|span| span).and_then(|expr| self.piece(&expr, lattice));
            self.cache.pieces.insert(text.clone(), Arc::new(piece.map_err(Error::unplaced)?));
        }
        Ok(self.cache.pieces[text].clone())
    }

    fn cell_list(&mut self, cells: &[Cell]) -> Result<Value> {
        let board = self.board()?;
        self.meter.hold(cells.len())?;
        self.spend(1)?;
        // Sharing the tuples of `cells` saves making each anew.
        Ok(Value::List(match (&self.cache.cells, board.listing()) {
            (Some(all), Ok(listing)) => cells.iter().map(|&cell| all[listing.number_of(cell)].clone()).collect(),
            _ => cells.iter().map(|&cell| Value::cell(board.lattice, cell)).collect(),
        }))
    }

    fn cell_lists(&mut self, lists: &[Vec<Cell>]) -> Result<Value> {
        lists.iter().map(|cells| self.cell_list(cells)).collect::<Result<_>>().map(Value::List)
    }

    /// `moves`, or `rays`.
    pub fn reached(&mut self, from: &Value, piece: &Value, by_ray: bool) -> Result<Value> {
        let board = self.board()?;
        if let Some(sought) = &mut self.sought {
            sought.push(from.to_cell(board.lattice)?);
        }
        let from = self.board_cell(from)?;
        let piece = self.named_piece(piece)?;
        if piece.repeats() && !board.is_finite() {
            return Err(Error::input("a repeated step has no end on an infinite board"));
        }
        if let Some(sought) = &mut self.sought {
            if piece.repeats() {
                return Err(Error::input("a repeated step looks for endlessly many cells"));
            }
            sought.extend(piece.targets(from));
        }
        match board.frame() {
            _ if !by_ray => self.cell_list(&board.moves(from, &piece)),
            Some(frame) if !board.has_holes() && !board.wraps() => {
                self.meter.hold(piece.steps(from).len())?;
                let rays = piece.steps(from).iter().map(|step| {
                    let length = frame.room(from, step.vector).min(if step.repeated { u64::MAX } else { 1 });
                    Lazy::Ray { lattice: board.lattice, from, step: step.vector, length }
                });
                Ok(Value::List(rays.filter(|ray| ray.length() > 0).map(|ray| Value::Lazy(ray.into())).collect()))
            }
            _ => self.cell_lists(&board.rays(from, &piece)),
        }
    }

    pub(super) fn lines(&mut self, name: &Value) -> Result<Value> {
        let (piece, Value::Text(text)) = (self.named_piece(name)?, name) else { unreachable!("a piece is a string") };
        if !piece.repeats() {
            return Err(Error::input(format!("`{text}` has no repeated step, and so no lines")));
        }
        if !self.cache.lines.contains_key(text) {
            let lines = self.cell_lists(&self.board()?.lines(&piece, self.budget)?)?;
            self.cache.lines.insert(text.clone(), lines);
        }
        Ok(self.cache.lines[text].clone())
    }

    /// A list of tuples of cells.
    fn cell_tuples(&mut self, lists: &[Vec<Cell>]) -> Result<Value> {
        let tuple = |cells: &Vec<Cell>| self.cell_list(cells).and_then(|list| self.items(&list)).map(Value::Tuple);
        lists.iter().map(tuple).collect::<Result<_>>().map(Value::List)
    }

    pub(super) fn links(&mut self, name: &Value) -> Result<Value> {
        let (piece, Value::Text(text)) = (self.named_piece(name)?, name) else { unreachable!("a piece is a string") };
        if !self.cache.links.contains_key(text) {
            let board = self.board()?;
            let _ = self.cells()?;
            let cells = &board.listing()?.cells;
            let reach = board.reach(&piece, self.budget)?;
            let pairs = reach.iter().zip(0..).flat_map(|(ends, a)| ends.iter().map(move |&b| [a.min(b), a.max(b)]));
            let pairs = pairs.unique().map(|pair| pair.map(|end| cells[end as usize]).to_vec()).collect_vec();
            let links = self.cell_tuples(&pairs)?;
            self.cache.links.insert(text.clone(), links);
        }
        Ok(self.cache.links[text].clone())
    }

    pub(super) fn polyforms(&mut self, size: &Value) -> Result<Value> {
        let lattice = self.scope.board()?.lattice;
        let size = self.count(size)?;
        if !self.cache.polyforms.contains_key(&size) {
            let shape =
                |cells: &Vec<Cell>| Value::Tuple(cells.iter().map(|&cell| Value::cell(lattice, cell)).collect());
            let shapes = lattice.polyforms(size, self.budget)?.iter().map(shape).collect();
            self.cache.polyforms.insert(size, Value::List(shapes));
        }
        Ok(self.cache.polyforms[&size].clone())
    }

    /// Cells, or a picture with its top row first and its bottom left at the origin.
    fn shape(&mut self, shape: &Value) -> Result<Vec<Cell>> {
        let lattice = self.scope.board()?.lattice;
        let mut cells = Vec::new();
        if let Value::Text(picture) = shape {
            for (row, y) in picture.split('/').rev().zip(0..) {
                for (mark, x) in row.chars().zip(0..).filter(|mark| mark.0 != '.') {
                    if !mark.is_alphanumeric() && mark != '#' {
                        let advice = "write a letter for a cell, `.` for a gap and `/` between rows, as in 'XX./.XX'";
                        return Err(Error::input(format!("the shape has a `{mark}`; {advice}")));
                    }
                    cells.push(Cell::flat(x, y));
                }
            }
        } else {
            cells = self.items(shape)?.iter().map(|cell| cell.to_cell(lattice)).collect::<Result<_>>()?;
        }
        match cells.iter().duplicates().next() {
            Some(&cell) => Err(Error::input(format!("the shape has the cell {} twice", lattice.show(cell)))),
            None if cells.is_empty() => Err(Error::input("the shape has no cells")),
            None => Ok(cells),
        }
    }

    pub(super) fn shape_to_place(&mut self, shape: &Value, freedom: Option<&Value>) -> Result<(Vec<Cell>, Freedom)> {
        let freedom = match freedom {
            None => Freedom::All,
            Some(Value::Text(word)) => {
                let named = Freedom::NAMED.iter().find(|named| named.0.eq_ignore_ascii_case(word));
                named.ok_or_else(|| Error::input(unknown("group", word, Freedom::NAMED.map(|named| named.0))))?.1
            }
            Some(other) => return Err(other.is_not("'turns' or 'shifts'")),
        };
        Ok((self.shape(shape)?, freedom))
    }

    pub(super) fn placements(&mut self, shape: &Value, freedom: Option<&Value>) -> Result<Value> {
        let key = self.shape_to_place(shape, freedom)?;
        let _ = self.cells()?;
        if !self.cache.placements.contains_key(&key) {
            let placements = self.cell_tuples(&self.board()?.placements(&key.0, key.1, self.budget)?)?;
            self.cache.placements.insert(key.clone(), placements);
        }
        Ok(self.cache.placements[&key].clone())
    }

    /// `around`: the cells that the piece reaches on the whole lattice.
    pub(super) fn around(&mut self, from: &Value, piece: &Value) -> Result<Value> {
        let lattice = self.board()?.lattice;
        let piece = self.named_piece(piece)?;
        if piece.repeats() {
            return Err(Error::input("a repeated step has no end on the whole lattice"));
        }
        self.meter.hold(piece.degree())?;
        Ok(Value::List(piece.targets(from.to_cell(lattice)?).map(|cell| Value::cell(lattice, cell)).collect()))
    }
}
