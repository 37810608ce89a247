//! Boards: which cells there are, and what a piece reaches on them.

mod cell;
pub mod lattice;
mod measures;
pub mod order;
mod periods;
mod piece;
mod shapes;
mod symmetry;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use itertools::Itertools;

use crate::budget::Budget;
use crate::diagnostic::{Cause, Error, Result};
use crate::limits;
use crate::sorting::{Arrange, Arranged};

pub use cell::Cell;
pub use lattice::{Freedom, Lattice, Motion, Turn};
pub use measures::{Measure, Measures, Reads};
pub use order::{Order, Run};
pub use periods::Periods;
pub use piece::{Piece, Step};
pub use symmetry::Permutation;

#[derive(Debug)]
pub struct Board {
    pub lattice: Lattice,
    /// `None` on an infinite board.
    frame: Option<Frame>,
    /// One bit for each cell of the frame, set for a hole. Empty if there is none.
    holes: Vec<u64>,
    given: BTreeMap<Cell, i64>,
    listing: OnceLock<Listing>,
}

/// The box around a finite board.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub low: Cell,
    pub size: Cell,
    pub wrap: [bool; 3],
}

impl Frame {
    /// `sides` holds a length for each axis of the lattice.
    pub fn new(low: Cell, sides: &[i64], wrap: [bool; 3]) -> Result<Frame> {
        let volume = sides.iter().fold(1u64, |volume, &side| volume.saturating_mul(side as u64));
        let size = Cell::from_coordinates(sides).filter(|_| volume <= limits::BOARD_CELLS);
        let mut size = size.ok_or_else(|| Error::too_large("the board's size", limits::BOARD_CELLS, "cells"))?;
        size.0[sides.len()..].fill(1);
        Ok(Frame { low, size, wrap })
    }

    pub fn volume(&self) -> usize {
        self.size.0.iter().map(|&side| side as usize).product()
    }

    pub fn high(&self) -> Cell {
        self.low + self.size - Cell([1; 3])
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        Cell::between(self.low, if self.volume() == 0 { self.low - Cell([1; 3]) } else { self.high() })
    }

    /// How often `vector` can be added to a cell of the frame without leaving it.
    pub fn room(&self, from: Cell, vector: Cell) -> u64 {
        let below = from - self.low;
        let above = self.high() - from;
        let along = |axis: usize| {
            let gap = if vector.0[axis] < 0 { below } else { above }.0[axis];
            gap.checked_div(vector.0[axis].abs())
        };
        (0..3).filter_map(along).min().unwrap_or(0) as u64
    }

    /// The cell's place among [`cells`](Self::cells).
    #[inline]
    pub fn offset(&self, cell: Cell) -> Option<usize> {
        let [x, y, z] = (cell - self.low).0.map(|v| v as usize);
        let [width, height, depth] = self.size.0;
        let inside = x < width as usize && y < height as usize && z < depth as usize;
        inside.then(|| (z * height as usize + y) * width as usize + x)
    }
}

/// The cells of a finite board in order, and the way back from a cell to its number.
#[derive(Debug)]
pub struct Listing {
    pub cells: Vec<Cell>,
    frame: Frame,
    numbers: Vec<u32>,
}

impl Listing {
    #[inline]
    pub fn number(&self, cell: Cell) -> Option<usize> {
        Some(self.numbers[self.frame.offset(cell)?]).filter(|&number| number != u32::MAX).map(|number| number as usize)
    }

    /// The number of a cell that is known to be on the board.
    pub fn number_of(&self, cell: Cell) -> usize {
        self.number(cell).expect("the cell is on the board")
    }
}

impl Board {
    pub fn new(lattice: Lattice, frame: Option<Frame>) -> Board {
        Board { lattice, frame, holes: Vec::new(), given: BTreeMap::new(), listing: OnceLock::new() }
    }

    /// Makes a hole of every cell of a finite board that `keep` rejects.
    pub fn retain(mut self, budget: &Budget, mut keep: impl FnMut(Cell) -> Result<bool>) -> Result<Board> {
        let Some(frame) = self.frame else { return Ok(self) };
        for (offset, cell) in frame.cells().enumerate() {
            budget.check_at(offset as u64)?;
            if self.contains(cell) && !keep(cell)? {
                self.holes.resize(frame.volume().div_ceil(64), 0);
                self.holes[offset / 64] |= 1 << (offset % 64);
            }
        }
        Ok(Board { listing: OnceLock::new(), ..self })
    }

    pub fn with_given(self, given: BTreeMap<Cell, i64>) -> Board {
        Board { given, ..self }
    }

    pub fn given(&self, cell: Cell) -> i64 {
        self.given.get(&cell).copied().unwrap_or(0)
    }

    /// Whether the cell was drawn with a number.
    pub fn is_clue(&self, cell: Cell) -> bool {
        self.given.contains_key(&cell)
    }

    pub fn clues(&self) -> impl Iterator<Item = Cell> {
        self.given.keys().copied().filter(|&cell| self.contains(cell))
    }

    pub fn frame(&self) -> Option<&Frame> {
        self.frame.as_ref()
    }

    #[inline]
    pub fn is_finite(&self) -> bool {
        self.frame.is_some()
    }

    pub fn has_holes(&self) -> bool {
        !self.holes.is_empty()
    }

    #[inline]
    pub fn wraps(&self) -> bool {
        self.frame.is_some_and(|frame| frame.wrap.contains(&true))
    }

    /// The number of cells, if it is finite.
    pub fn size(&self) -> Option<usize> {
        Some(self.frame?.volume() - self.holes.iter().map(|word| word.count_ones() as usize).sum::<usize>())
    }

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        let is_hole = |offset: usize| self.holes.get(offset / 64).is_some_and(|word| word >> (offset % 64) & 1 == 1);
        self.frame.as_ref().is_none_or(|frame| frame.offset(cell).is_some_and(|offset| !is_hole(offset)))
    }

    #[inline]
    pub fn wrap(&self, mut cell: Cell) -> Cell {
        if let Some(frame) = &self.frame {
            for axis in (0..3).filter(|&axis| frame.wrap[axis] && frame.size.0[axis] > 0) {
                cell.0[axis] = cell.0[axis].rem_euclid(frame.size.0[axis]);
            }
        }
        cell
    }

    pub fn listing(&self) -> Result<&Listing> {
        let endless = || Error::new(Cause::Endless, "this needs a finite board, and the board is infinite");
        let frame = self.frame.ok_or_else(endless)?;
        if frame.volume() as u64 > limits::LISTED_CELLS {
            return Err(Error::too_large("the board's size", limits::LISTED_CELLS, "cells for this use"));
        }
        Ok(self.listing.get_or_init(|| {
            let mut cells = Vec::new();
            let mut numbers = vec![u32::MAX; frame.volume()];
            for (offset, cell) in frame.cells().enumerate().filter(|&(_, cell)| self.contains(cell)) {
                numbers[offset] = cells.len() as u32;
                cells.push(cell);
            }
            Listing { cells, frame, numbers }
        }))
    }

    /// The cells along one step, nearest first. It passes over holes, and never ends if the board does not.
    pub fn ray(&self, from: Cell, step: Step) -> impl Iterator<Item = Cell> {
        let advance = move |cell: &Cell| Some(self.wrap(*cell + step.vector));
        std::iter::successors(advance(&from), advance)
            .take(if step.repeated { usize::MAX } else { 1 })
            .take_while(move |&cell| cell != from && self.frame.is_none_or(|frame| frame.offset(cell).is_some()))
            .filter(|&cell| self.contains(cell))
    }

    /// The rays that hold a cell.
    pub fn rays(&self, from: Cell, piece: &Piece) -> Vec<Vec<Cell>> {
        piece.steps(from).iter().map(|&step| self.ray(from, step).collect_vec()).filter(|ray| !ray.is_empty()).collect()
    }

    /// The distinct cells that the piece reaches.
    pub fn moves(&self, from: Cell, piece: &Piece) -> Vec<Cell> {
        let reached = piece.steps(from).iter().flat_map(|&step| self.ray(from, step));
        if piece.repeats() || self.wraps() { reached.unique().collect() } else { reached.collect() }
    }

    /// For each cell, by number, the numbers of the cells that the piece reaches.
    pub fn reach(&self, piece: &Piece, budget: &Budget) -> Result<Vec<Vec<u32>>> {
        let listing = self.listing()?;
        let mut total = 0;
        let links = listing.cells.iter().map(|&cell| {
            budget.check()?;
            let moves = self.moves(cell, piece);
            total += moves.len();
            if total > limits::LINKS {
                return Err(Error::too_large("the board's size", limits::LINKS, "moves of this piece in all"));
            }
            Ok(moves.into_iter().map(|cell| listing.number_of(cell) as u32).collect())
        });
        links.collect()
    }

    /// The maximal lines of the piece's repeated steps, each in order from its least end.
    pub fn lines(&self, piece: &Piece, budget: &Budget) -> Result<Vec<Vec<Cell>>> {
        let listing = self.listing()?;
        let repeated = piece.steps(Cell::ORIGIN).iter().filter(|step| step.repeated);
        let mut lines = Vec::new();
        let mut cells = listing.cells.clone();
        cells.arrange_by_key(|cell| cell.0);
        for axis in repeated.map(|step| step.vector.0.max((-step.vector).0)).arranged().dedup() {
            let mut seen = vec![false; listing.cells.len()];
            // The first cell met of each line is its end, or on a closed line its least cell.
            for &cell in &cells {
                if !seen[listing.number_of(cell)] {
                    budget.check()?;
                    let along = |vector| self.ray(cell, Step { vector, repeated: true });
                    let ahead = along(Cell(axis)).collect_vec();
                    let mut line = along(-Cell(axis)).collect_vec();
                    line.reverse();
                    if line == ahead {
                        line.clear();
                    }
                    line.extend([cell].into_iter().chain(ahead));
                    for &cell in line.iter() {
                        seen[listing.number_of(cell)] = true;
                    }
                    lines.push(line);
                }
            }
        }
        Ok(lines)
    }

    /// Whether a wrapped side is so short that two of the piece's steps land alike, or one goes nowhere.
    pub fn merges_steps(&self, piece: &Piece) -> bool {
        let lands_alike = |&from: &Cell| !piece.targets(from).chain([from]).map(|cell| self.wrap(cell)).all_unique();
        self.lattice.kinds().iter().any(lands_alike)
    }
}
