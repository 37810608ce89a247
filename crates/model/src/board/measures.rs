//! The measures of a shape, by their plain definitions.

use std::ops::{BitOrAssign, Index, IndexMut};

use itertools::Itertools;

use super::{Cell, Frame, Freedom, Lattice};
use crate::diagnostic::{Error, Result};
use crate::groups::Groups;
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Holes,
    Perimeter,
    Width,
    Height,
    Depth,
    Symmetries,
    /// The cells.
    Size,
    /// The pairs of cells that share an edge.
    Links,
    /// How many of those have to be cut to leave no cycle.
    Cycles,
}

impl Measure {
    pub const ALL: [Measure; 9] = {
        use Measure::*;
        [Holes, Perimeter, Width, Height, Depth, Symmetries, Size, Links, Cycles]
    };
    pub const EXTENTS: [Measure; 3] = [Measure::Width, Measure::Height, Measure::Depth];

    /// The last three stand for expressions, and a model cannot write their names.
    pub const fn name(self) -> &'static str {
        match self {
            Measure::Holes => "holes",
            Measure::Perimeter => "perimeter",
            Measure::Width => "width",
            Measure::Height => "height",
            Measure::Depth => "depth",
            Measure::Symmetries => "symmetries",
            Measure::Size => "the number of cells",
            Measure::Links => "the number of links",
            Measure::Cycles => "the number of cycles",
        }
    }
}

/// A value for each measure. It is 0 for one that was not asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Measures([u32; Measure::ALL.len()]);

impl Index<Measure> for Measures {
    type Output = u32;

    #[inline]
    fn index(&self, measure: Measure) -> &u32 {
        &self.0[measure as usize]
    }
}

impl IndexMut<Measure> for Measures {
    #[inline]
    fn index_mut(&mut self, measure: Measure) -> &mut u32 {
        &mut self.0[measure as usize]
    }
}

/// What an expression reads of the board: some measures, and perhaps the cells themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reads(u16);

impl Reads {
    pub const NOTHING: Reads = Reads(0);
    pub const CELLS: Reads = Reads(1 << Measure::ALL.len());

    pub fn of(measure: Measure) -> Reads {
        Reads(1 << measure as usize)
    }

    #[inline]
    pub fn has(self, measure: Measure) -> bool {
        self.0 & Reads::of(measure).0 != 0
    }

    #[inline]
    pub fn has_any(self, measures: &[Measure]) -> bool {
        measures.iter().any(|&measure| self.has(measure))
    }

    #[inline]
    pub fn has_cells(self) -> bool {
        self.0 & Reads::CELLS.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self == Reads::NOTHING
    }
}

impl BitOrAssign for Reads {
    fn bitor_assign(&mut self, other: Reads) {
        self.0 |= other.0;
    }
}

impl Lattice {
    /// The shape, sorted, and shifted so that each least coordinate is 0. A triangle keeps its way up, so there the
    /// least x may be 1.
    pub fn shifted_home(self, cells: &[Cell]) -> Vec<Cell> {
        let low = Cell::bounds(cells.iter().copied()).unwrap_or_default().0;
        let shift = self.kinds()[self.kind(low)] - low;
        cells.iter().map(|&cell| cell + shift).sorted_unstable().collect()
    }

    /// The box around some cells.
    pub fn frame_around(self, cells: &[Cell]) -> Result<Frame> {
        let (low, high) = Cell::bounds(cells.iter().copied()).unwrap_or((Cell::ORIGIN, Cell([-1; 3])));
        let frame = Frame::new(low, &self.coordinates(high - low + Cell([1; 3])), [false; 3])?;
        if frame.volume() as u64 > limits::LISTED_CELLS {
            return Err(Error::too_large("the shape's box", limits::LISTED_CELLS, "cells"));
        }
        Ok(frame)
    }

    /// Those that `reads` names, of a shape whose cells are sorted.
    pub fn measures(self, cells: &[Cell], reads: Reads) -> Result<Measures> {
        let mut measures = Measures::default();
        for measure in Measure::ALL.into_iter().filter(|&measure| reads.has(measure)) {
            measures[measure] = self.measure(cells, measure)?;
        }
        Ok(measures)
    }

    pub fn measure(self, cells: &[Cell], measure: Measure) -> Result<u32> {
        let extent = |axis: usize| {
            Cell::bounds(cells.iter().copied()).map_or(0, |(low, high)| (high - low).0[axis] as usize + 1)
        };
        let value = match measure {
            Measure::Size => cells.len(),
            Measure::Width => extent(0),
            Measure::Height => extent(1),
            Measure::Depth => extent(2),
            Measure::Holes => self.holes(cells)?,
            Measure::Perimeter => {
                let beside = cells.iter().flat_map(|&cell| self.edge_neighbours(cell));
                beside.filter(|other| cells.binary_search(other).is_err()).count()
            }
            Measure::Links => self.links(cells).count(),
            Measure::Cycles => {
                let mut groups = Groups::new(cells.len());
                self.links(cells).filter(|&[a, b]| !groups.join(a, b)).count()
            }
            Measure::Symmetries => self.turns().len() / self.copies(cells, Freedom::All).len().max(1),
        };
        Ok(value as u32)
    }

    /// The places of the cells that share an edge.
    fn links(self, cells: &[Cell]) -> impl Iterator<Item = [usize; 2]> {
        cells.iter().enumerate().flat_map(move |(own, &cell)| {
            let others = self.edge_neighbours(cell).filter_map(|other| cells.binary_search(&other).ok());
            others.filter(move |&other| own < other).map(move |other| [own, other])
        })
    }

    /// A group of cells outside the shape is infinite exactly if it leaves the shape's box.
    fn holes(self, cells: &[Cell]) -> Result<usize> {
        let frame = self.frame_around(cells)?;
        let beyond = frame.volume();
        let mut is_outside = vec![true; beyond + 1];
        for offset in cells.iter().filter_map(|&cell| frame.offset(cell)) {
            is_outside[offset] = false;
        }
        let mut groups = Groups::new(beyond + 1);
        let mut holes = beyond - cells.len();
        for (own, cell) in frame.cells().enumerate().filter(|&(own, _)| is_outside[own]) {
            for other in self.edge_neighbours(cell).map(|other| frame.offset(other).unwrap_or(beyond)) {
                holes -= usize::from(is_outside[other] && groups.join(own, other));
            }
        }
        Ok(holes)
    }
}
