//! The places that a shape can grow into, from one start.
//!
//! A *site* is an orbit of cells under a motion, which for plain growth is the identity. Sites are ordered by how far
//! the motion moves them, and then by their least cells. A shape grows from its least site, so it has exactly one start.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use quadrille_model::board::{Cell, Lattice, Motion, Piece, Turn};
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::limits;

/// A motion, and the least cell of the shapes that it keeps.
#[derive(Clone, Copy)]
pub struct Start {
    pub root: Cell,
    motion: Motion,
    /// The order of the motion.
    order: u8,
}

/// How often a turn has to be made to change nothing.
fn order_of(turn: Turn) -> u8 {
    // No turn but the identity keeps this vector.
    let first = Cell([1, 3, 9]);
    let images = std::iter::successors(Some(turn.apply(first)), |&vector| Some(turn.apply(vector)));
    1 + images.take_while(|&vector| vector != first).count() as u8
}

impl Start {
    /// The starts of the fixed shapes.
    pub fn plain(lattice: Lattice) -> impl Iterator<Item = Start> {
        lattice.kinds().iter().filter_map(move |&root| Start::new(lattice, lattice.turns()[0], root, root))
    }

    /// The starts of the shapes that `turn` maps to shifts of themselves.
    pub fn symmetric(piece: &Piece, size: usize, turn: Turn, budget: &Budget) -> Result<Vec<Start>> {
        let lattice = piece.lattice();
        let is_mirror = turn.mirror_normal().is_some();
        let mut starts = Vec::new();
        for plain in Start::plain(lattice) {
            // The root's image is a cell of the shape.
            let mut reached = IndexSet::<Cell, FxBuildHasher>::from_iter([plain.root]);
            let mut done = 0;
            for _ in 1..size {
                budget.check()?;
                for place in std::mem::replace(&mut done, reached.len())..reached.len() {
                    reached.extend(piece.targets(reached[place]));
                }
                check_room(reached.len())?;
            }
            // No step crosses a mirror from further away than the root is.
            let can_meet = |&image: &Cell| !is_mirror || lattice.distance_squared(plain.root, image) <= piece.stride();
            reached.retain(can_meet);
            starts.extend(reached.into_iter().filter_map(|image| Start::new(lattice, turn, plain.root, image)));
        }
        Ok(starts)
    }

    /// `None` unless a motion of finite order takes `root` to `image`, and `root` is the least of its orbit.
    fn new(lattice: Lattice, turn: Turn, root: Cell, image: Cell) -> Option<Start> {
        let start = Start { root, motion: lattice.motion(turn, root, image)?, order: order_of(turn) };
        let orbit = start.orbit(root);
        let closes = start.motion.apply(orbit[orbit.len() - 1]) == root;
        (closes && orbit.iter().all(|&cell| root <= cell)).then_some(start)
    }

    fn orbit(&self, cell: Cell) -> Vec<Cell> {
        let next = |&own: &Cell| Some(self.motion.apply(own)).filter(|&image| image != cell);
        std::iter::successors(Some(cell), next).take(self.order.into()).collect()
    }

    fn rank(&self, lattice: Lattice, orbit: &[Cell]) -> (i64, Option<Cell>) {
        (lattice.distance_squared(orbit[0], self.motion.apply(orbit[0])), orbit.iter().copied().min())
    }
}

fn check_room(cells: usize) -> Result<()> {
    if cells as u64 > limits::LISTED_CELLS {
        return Err(Error::too_large("the shape's surroundings", limits::LISTED_CELLS, "cells"));
    }
    Ok(())
}

/// The site of a neighbour of a site's first cell, and that neighbour's place in its orbit.
#[derive(Clone, Copy)]
pub struct Link {
    pub site: u32,
    pub power: u8,
}

/// Site 0 is the root's.
pub struct Sites {
    pub lattice: Lattice,
    pub order: u8,
    /// Each site's cells in turn, with each the image of the one before.
    pub cells: Vec<Cell>,
    /// The place of each of those.
    pub numbers: FxHashMap<Cell, u32>,
    orbits: Vec<Range<u32>>,
    links: Vec<Link>,
    link_starts: Vec<u32>,
}

impl Sites {
    /// Those that a shape of `size` cells can reach.
    pub fn new(piece: &Piece, size: usize, start: &Start, budget: &Budget) -> Result<Sites> {
        let lattice = piece.lattice();
        let (cells, numbers, orbits, links) = Default::default();
        let mut sites = Sites { lattice, order: start.order, cells, numbers, orbits, links, link_starts: vec![0] };
        let root = start.orbit(start.root);
        let least = start.rank(lattice, &root);
        // If the motion moves the root, it moves every later site too.
        let least_orbit = root.len().min(2);
        // For each site, the fewest cells that a shape with it has; and for each cell, its site.
        let mut costs = vec![root.len()];
        let mut owners = vec![0; root.len()];
        sites.add(&root);
        let mut site = 0;
        while site < sites.len() {
            budget.check_at(site as u64)?;
            for cell in piece.targets(sites.cells[sites.orbits[site].start as usize]) {
                if !sites.numbers.contains_key(&cell) {
                    let cost = costs[site] + least_orbit;
                    let orbit = Some(cell).filter(|_| cost <= size).map(|cell| start.orbit(cell));
                    let Some(orbit) = orbit.filter(|orbit| start.rank(lattice, orbit) >= least) else { continue };
                    costs.push(cost);
                    owners.extend(orbit.iter().map(|_| sites.len()));
                    sites.add(&orbit);
                }
                let number = sites.numbers[&cell];
                let other = owners[number as usize];
                sites.links.push(Link { site: other as u32, power: (number - sites.orbits[other].start) as u8 });
            }
            sites.link_starts.push(sites.links.len() as u32);
            check_room(sites.cells.len())?;
            site += 1;
        }
        Ok(sites)
    }

    fn add(&mut self, orbit: &[Cell]) {
        let first = self.cells.len() as u32;
        self.numbers.extend(orbit.iter().copied().zip(first..));
        self.cells.extend(orbit);
        self.orbits.push(first..self.cells.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.orbits.len()
    }

    /// The numbers of a site's cells.
    #[inline]
    pub fn orbit(&self, site: u32) -> Range<u32> {
        self.orbits[site as usize].clone()
    }

    #[inline]
    pub fn links(&self, site: u32) -> &[Link] {
        &self.links[self.link_starts[site as usize] as usize..self.link_starts[site as usize + 1] as usize]
    }
}
