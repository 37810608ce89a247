//! Pieces, as sets of vectors.

use super::{Cell, Lattice, Motion, Turn};
use crate::sorting::Arrange;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub vector: Cell,
    pub repeated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    lattice: Lattice,
    /// For each kind of cell, distinct vectors by x, then y, then z.
    steps: Vec<Vec<Step>>,
}

impl Piece {
    /// A piece that does not move.
    pub fn new(lattice: Lattice) -> Piece {
        Piece { lattice, steps: vec![Vec::new(); lattice.kinds().len()] }
    }

    /// Adds the `vectors` of each kind of cell. A repeated step absorbs the same single one.
    pub fn with(mut self, repeated: bool, vectors: impl Fn(usize) -> Vec<Cell>) -> Piece {
        for (kind, steps) in self.steps.iter_mut().enumerate() {
            steps.extend(vectors(kind).into_iter().map(|vector| Step { vector, repeated }));
            steps.arrange_by_key(|step| (step.vector.0, !step.repeated));
            steps.dedup_by_key(|step| step.vector);
        }
        self
    }

    pub fn edge(lattice: Lattice) -> Piece {
        Piece::new(lattice).with(false, |kind| lattice.edge_vectors(kind))
    }

    pub fn king(lattice: Lattice) -> Piece {
        Piece::new(lattice).with(false, |kind| lattice.king_vectors(kind))
    }

    pub fn lattice(&self) -> Lattice {
        self.lattice
    }

    #[inline]
    pub fn steps(&self, from: Cell) -> &[Step] {
        &self.steps[self.lattice.kind(from)]
    }

    /// The cell one step away along each vector, on the whole lattice.
    pub fn targets(&self, from: Cell) -> impl Iterator<Item = Cell> {
        self.steps(from).iter().map(move |step| from + step.vector)
    }

    /// The number of vectors, which is the same for both kinds of triangle, or the larger one.
    pub fn degree(&self) -> usize {
        self.steps.iter().map(Vec::len).max().unwrap_or(0)
    }

    pub fn repeats(&self) -> bool {
        self.steps.iter().flatten().any(|step| step.repeated)
    }

    /// The longest single step along each axis.
    pub fn reach(&self) -> Cell {
        self.steps.iter().flatten().fold(Cell::ORIGIN, |most, step| most.zip(step.vector, |a, b| a.max(b.abs())))
    }

    /// The square of the length of its longest single step.
    pub fn stride(&self) -> i64 {
        let lengths = |&from| self.targets(from).map(move |to| self.lattice.distance_squared(from, to));
        self.lattice.kinds().iter().flat_map(lengths).max().unwrap_or(0)
    }

    /// The piece that goes from `b` to `a` wherever this one goes from `a` to `b`.
    pub fn reversed(&self) -> Piece {
        let mut reversed = Piece::new(self.lattice);
        for &from in self.lattice.kinds() {
            for step in self.steps(from) {
                let back = Step { vector: -step.vector, ..*step };
                reversed.steps[self.lattice.kind(from + step.vector)].push(back);
            }
        }
        reversed.with(false, |_| Vec::new())
    }

    pub fn is_kept_by(&self, motion: &Motion) -> bool {
        self.lattice.kinds().iter().all(|&from| {
            let image = motion.apply(from);
            let moved = |step: &Step| Step { vector: motion.apply(from + step.vector) - image, ..*step };
            self.steps(from).iter().all(|step| self.steps(image).contains(&moved(step)))
        })
    }

    /// The turns whose motions all keep this piece, the identity first.
    pub fn turns(&self) -> Vec<Turn> {
        let motions = self.lattice.kinds().iter().flat_map(|&to| self.lattice.motions(Cell::ORIGIN, to));
        motions.filter(|motion| self.is_kept_by(motion)).map(|motion| motion.turn()).collect()
    }
}
