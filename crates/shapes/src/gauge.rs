//! A shape that grows and shrinks, with its measures kept up move by move.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use quadrille_model::board::{Cell, Lattice, Measure, Measures, Piece};
use quadrille_model::diagnostic::Result;

use crate::images::Images;
use crate::judge::Criteria;
use crate::sites::Sites;

/// What is known of the shape after one move.
#[derive(Clone, Copy)]
struct Reading {
    links: u32,
    corners: u32,
    low: Cell,
    high: Cell,
}

pub struct Gauge<'a> {
    sites: &'a Sites,
    /// Those that the rules read.
    wanted: Vec<Measure>,
    /// The numbers of the shape's cells.
    pub cells: Vec<u32>,
    readings: Vec<Reading>,
    /// The edges of a cell, which on a flat lattice are as many as its corners.
    sides: usize,
    /// For each cell, those that share its edges. One that no shape can hold has a number past the last.
    beside: Vec<u32>,
    is_held: Vec<bool>,
    /// For each cell its corners, and for each corner the cells of the shape that have it.
    corners: Vec<u32>,
    holders: Vec<u8>,
    /// On the cubic lattice, for each cell, two sets of three: the cell above it or below it, and two more neighbours
    /// of that one on the same side.
    nooks: Vec<[[u32; 3]; 2]>,
    joins_by_edges: bool,
    images: Option<Images>,
}

/// A name for each corner of a flat cell, which the other cells at that corner give it too.
fn corners_of(lattice: Lattice, cell: Cell) -> Vec<Cell> {
    let around = Lattice::Hex.edge_neighbours(Cell::ORIGIN).collect_vec();
    match lattice {
        // Three hexagons meet at each.
        Lattice::Hex => {
            let touching = around.iter().array_combinations().filter(|&[&a, &b]| around.contains(&(a - b)));
            touching.map(|[&a, &b]| cell * 3 + a + b).collect()
        }
        Lattice::Triangle => {
            let near = around.iter().map(|&step| lattice.centre(cell) + step);
            near.filter(|&point| lattice.cell_centred_at(point).is_none()).collect()
        }
        _ => Cell::between(cell, cell + Cell::flat(1, 1)).collect(),
    }
}

/// Whether the piece joins only cells that `other` does.
pub fn is_within(piece: &Piece, other: &Piece) -> bool {
    piece.lattice().kinds().iter().all(|&cell| piece.steps(cell).iter().all(|step| other.steps(cell).contains(step)))
}

impl<'a> Gauge<'a> {
    pub fn new(criteria: &Criteria, sites: &'a Sites) -> Gauge<'a> {
        let Criteria { lattice, reads, rules, .. } = *criteria;
        let number = |cell| sites.numbers.get(&cell).copied().unwrap_or(sites.cells.len() as u32);
        let mut beside = Vec::new();
        if reads.has_any(&[Measure::Holes, Measure::Perimeter, Measure::Links, Measure::Cycles]) {
            beside.extend(sites.cells.iter().flat_map(|&cell| lattice.edge_neighbours(cell)).map(number));
        }
        // Euler's formula gives the holes of a flat shape whose cells all hang together, if only by their corners.
        let mut names = FxHashMap::default();
        let mut corners = Vec::new();
        if reads.has(Measure::Holes) && lattice != Lattice::Cubic && is_within(&rules.piece, &Piece::king(lattice)) {
            for name in sites.cells.iter().flat_map(|&cell| corners_of(lattice, cell)) {
                let next = names.len() as u32;
                corners.push(*names.entry(name).or_insert(next));
            }
        }
        let mut nooks = Vec::new();
        if reads.has(Measure::Holes) && lattice == Lattice::Cubic {
            let nook =
                |cell: Cell, side| [[0, 0, 1], [-1, 0, 1], [0, -1, 1]].map(|step| number(cell + Cell(step) * side));
            nooks.extend(sites.cells.iter().map(|&cell| [nook(cell, 1), nook(cell, -1)]));
        }
        Gauge {
            nooks,
            sites,
            wanted: Measure::ALL.into_iter().filter(|&measure| reads.has(measure)).collect(),
            cells: Vec::new(),
            readings: vec![Reading { links: 0, corners: 0, low: sites.cells[0], high: sites.cells[0] }],
            sides: lattice.edge_neighbours(Cell::ORIGIN).count(),
            beside,
            is_held: vec![false; sites.cells.len() + 1],
            corners,
            holders: vec![0; names.len()],
            joins_by_edges: is_within(&rules.piece, &Piece::edge(lattice)),
            images: reads.has(Measure::Symmetries).then(|| Images::new(sites, lattice.turns())),
        }
    }

    /// A cell's part of a table that has an entry for each side of each cell. It is empty if the table is.
    #[inline]
    fn row(table: &[u32], sides: usize, cell: u32) -> &[u32] {
        table.get(cell as usize * sides..(cell as usize + 1) * sides).unwrap_or_default()
    }

    #[inline]
    pub fn add(&mut self, cell: u32) {
        let mut reading = self.readings[self.cells.len()];
        for &other in Gauge::row(&self.beside, self.sides, cell) {
            reading.links += u32::from(self.is_held[other as usize]);
        }
        for &corner in Gauge::row(&self.corners, self.sides, cell) {
            reading.corners += u32::from(self.holders[corner as usize] == 0);
            self.holders[corner as usize] += 1;
        }
        reading.low = reading.low.zip(self.sites.cells[cell as usize], i32::min);
        reading.high = reading.high.zip(self.sites.cells[cell as usize], i32::max);
        self.is_held[cell as usize] = true;
        self.cells.push(cell);
        self.readings.push(reading);
    }

    /// Takes back the last cell.
    #[inline]
    pub fn remove(&mut self) {
        let cell = self.cells.pop().expect("the shape has a cell");
        self.readings.pop();
        self.is_held[cell as usize] = false;
        for &corner in Gauge::row(&self.corners, self.sides, cell) {
            self.holders[corner as usize] -= 1;
        }
    }

    /// The cells in their standard place.
    pub fn shape(&self) -> Vec<Cell> {
        self.sites.lattice.shifted_home(&self.cells.iter().map(|&cell| self.sites.cells[cell as usize]).collect_vec())
    }

    /// The least cell of a hole has the shape on its three lesser sides, and the greatest on its three greater ones.
    #[inline]
    fn may_have_hole(&self) -> bool {
        let is_nook = |cells: [u32; 3]| cells.map(|cell| self.is_held[cell as usize]) == [false, true, true];
        let has_nook = |side: usize| self.cells.iter().any(|&cell| is_nook(self.nooks[cell as usize][side]));
        self.nooks.is_empty() || (has_nook(0) && has_nook(1))
    }

    /// Those that the rules read. The shape has to be joined by its piece.
    #[inline]
    pub fn measures(&mut self) -> Result<Measures> {
        let Reading { links, corners, low, high } = self.readings[self.cells.len()];
        let size = self.cells.len() as u32;
        let sides = self.sides as u32 * size;
        let mut measures = Measures::default();
        let may_have_hole = self.may_have_hole();
        for &measure in &self.wanted {
            measures[measure] = match (measure, &mut self.images) {
                (Measure::Size, _) => size,
                (Measure::Links, _) => links,
                (Measure::Perimeter, _) => sides - 2 * links,
                (Measure::Width, _) => high.x().abs_diff(low.x()) + 1,
                (Measure::Height, _) => high.y().abs_diff(low.y()) + 1,
                (Measure::Depth, _) => high.z().abs_diff(low.z()) + 1,
                (Measure::Cycles, _) if self.joins_by_edges => links + 1 - size,
                (Measure::Holes, _) if !self.corners.is_empty() => 1 + (sides - links) - corners - size,
                (Measure::Holes, _) if !may_have_hole => 0,
                (Measure::Symmetries, Some(images)) => images.symmetries(&self.cells),
                _ => self.sites.lattice.measure(&self.shape(), measure)?,
            };
        }
        Ok(measures)
    }
}
