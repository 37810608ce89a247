//! Counting shapes along a frontier in their bounding boxes, after Conway and Jensen.
//!
//! One sweep goes row by row through a strip, and counts the shapes that touch its first row and both of its sides.
//! Exchanging rows and columns is a symmetry, so only shapes that are at least as long as they are wide are swept.

mod bound;
mod probe;
mod state;
mod sweep;

use dashu_int::UBig;
use fastrand::Rng;
use itertools::Itertools;

use quadrille_model::board::{Lattice, Measure, Piece};
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::witness::Witness;
use quadrille_run::sample::below;

use crate::growth::Share;
use crate::images::turned;
use crate::judge::{Criteria, Judge};
use crate::sieve::{Collector, witness};
use probe::{Limits, OF_CYCLES, measures};
use state::{Strip, WIDEST};
use sweep::{Batch, Ending, Swept};

pub struct Boxes {
    /// The likely heaviest first. Stored units depend on this order.
    strips: Vec<Strip>,
}

/// Why the frontier cannot answer, if it cannot.
fn obstacle(criteria: &Criteria, symmetry: bool) -> Option<&'static str> {
    let Criteria { lattice, reads, rules, turns, .. } = *criteria;
    let is_edge = rules.piece == Piece::edge(lattice);
    let obstacles = [
        (rules.size == 0, "the shape has no cells"),
        (lattice == Lattice::Cubic, "the lattice is not flat"),
        (!is_edge && rules.piece != Piece::king(Lattice::Square), "the piece is not `edge`, or `king` on squares"),
        (reads.has_cells() || criteria.patterns.is_some(), "a rule reads the cells themselves"),
        (reads.has(Measure::Symmetries), "a rule reads `symmetries`"),
        (
            !is_edge && (reads.has_any(&OF_CYCLES) || reads.has(Measure::Holes)),
            "a rule reads the perimeter or the holes of a shape that `king` joins",
        ),
        (
            lattice == Lattice::Triangle && reads.has_any(&[Measure::Holes, Measure::Width]),
            "a rule reads the holes or the width of triangles",
        ),
        (!criteria.is_invariant(), "the count is up to symmetry, and a rule reads `width` or `height`"),
        (!symmetry && turns.len() > 1, "`--no-symmetry` forbids Burnside's lemma"),
    ];
    obstacles.into_iter().find(|own| own.0).map(|own| own.1)
}

impl Boxes {
    pub fn new(criteria: &Criteria, symmetry: bool) -> Result<Boxes> {
        if let Some(obstacle) = obstacle(criteria, symmetry) {
            return Err(Error::input(format!("`--engine frontier` cannot sweep these shapes: {obstacle}")));
        }
        let Criteria { lattice, rules, reads, .. } = *criteria;
        let size = rules.size;
        let limits = Limits::new(criteria)?;
        let has_diagonals = rules.piece.degree() > 4;
        let mut strips = Vec::new();
        // Neighbouring triangles on the frontier may be in different groups, but 15 groups need more than 40 cells.
        let widest = if lattice == Lattice::Triangle && size > 40 { 14 } else { WIDEST };
        for width in 1..=size {
            let allows = |&length: &usize| limits.allow([length, width]) || limits.allow([width, length]);
            let longest = if has_diagonals { size } else { size + 1 - width };
            let Some(longest) = (width..=longest).rev().find(allows) else { continue };
            if width > widest {
                return Err(Error::too_large("the shape's box", widest, "cells across, in the frontier engine"));
            }
            strips.push(Strip {
                piece: rules.piece.clone(),
                size,
                width,
                lengths: width..=longest,
                has_diagonals,
                most_cycles: reads.has_any(&OF_CYCLES).then_some(limits.cycles),
                most_holes: reads.has(Measure::Holes).then_some(limits.holes),
            });
        }
        let heaviest = if has_diagonals { 2 * size / 3 } else { 2 * size / 5 };
        strips.sort_by_key(|strip| strip.width.abs_diff(heaviest));
        Ok(Boxes { strips })
    }

    pub fn len(&self) -> usize {
        self.strips.len()
    }

    /// Sweeps a share of the strips. Gives the states visited.
    pub fn run(
        &self,
        criteria: &Criteria,
        share: Share,
        collector: &mut impl Collector,
        budget: &Budget,
    ) -> Result<u64> {
        let mut judge = Judge::new(criteria, budget);
        let mut visited = 0;
        for strip in self.strips.iter().skip(share.part).step_by(share.parts) {
            let memory = criteria.question.options.memory_cap() / criteria.question.session.threads();
            let swept = Swept::new(strip, collector.needs_cells(), memory, budget)?;
            visited += swept.visited;
            let batches = batches(&swept, &mut judge)?;
            let best =
                batches.iter().position_max_by_key(|batch| batch.ruling.score).filter(|_| collector.needs_cells());
            if let Some(batch) = best.map(|place| &batches[place]) {
                let shape = swept.shapes(&[(batch, 0)], budget)?.remove(0);
                collector.collect(batch.ruling, || shape)?;
            }
            for (place, batch) in batches.iter().enumerate() {
                collector
                    .collect_many(batch.ruling, swept.endings[batch.ending].count - u128::from(best == Some(place)))?;
            }
        }
        Ok(visited)
    }
}

/// Those that meet the constraints.
fn batches(swept: &Swept, judge: &mut Judge) -> Result<Vec<Batch>> {
    let criteria = judge.criteria;
    let width = swept.strip.width;
    let mut batches = Vec::new();
    for (ending, &Ending { length, cycles, holes, .. }) in swept.endings.iter().enumerate() {
        for is_transposed in [false, true].into_iter().take(1 + usize::from(length > width)) {
            let sides = if is_transposed { [width, length] } else { [length, width] };
            let ruling = judge.by_measures(measures(criteria, sides, cycles, holes))?;
            batches.extend(ruling.map(|ruling| Batch { ending, is_transposed, ruling }));
        }
    }
    Ok(batches)
}

/// Uniform draws from the best shapes, or from their classes. There has to be one.
pub fn draw(criteria: &Criteria, size: usize, rng: &mut Rng) -> Result<Vec<Witness>> {
    let Criteria { question, lattice, turns, .. } = *criteria;
    let budget = question.budget;
    let boxes = Boxes::new(criteria, true)?;
    let mut judge = Judge::new(criteria, budget);
    let mut sweeps: Vec<Swept> = Vec::new();
    let mut all = Vec::new();
    for strip in &boxes.strips {
        let memory = question.options.memory_cap().saturating_sub(sweeps.iter().map(Swept::bytes).sum());
        let swept = Swept::new(strip, true, memory, budget)?;
        all.extend(batches(&swept, &mut judge)?.into_iter().map(|batch| (sweeps.len(), batch)));
        sweeps.push(swept);
    }
    let (strips, best): (Vec<usize>, Vec<Batch>) =
        all.into_iter().max_set_by_key(|own| own.1.ruling.score).into_iter().unzip();
    let mut total = UBig::ZERO;
    let mut firsts = Vec::new();
    for (&strip, batch) in strips.iter().zip(&best) {
        firsts.push(total.clone());
        total += sweeps[strip].endings[batch.ending].count;
    }
    let mut drawn = Vec::new();
    while drawn.len() < size {
        // The strip of each draw in turn, and for each strip its draws.
        let mut sources = Vec::new();
        let mut wanted = vec![Vec::new(); sweeps.len()];
        for _ in 0..(2 * turns.len() - 1) * (size - drawn.len()).min(1 << 14) {
            let rank = below(&total, rng);
            let place = firsts.partition_point(|first| *first <= rank) - 1;
            let rank = u128::try_from(rank - &firsts[place]).expect("it is below one count");
            sources.push(strips[place]);
            wanted[strips[place]].push((&best[place], rank));
        }
        let mut shapes = Vec::new();
        for (swept, own) in sweeps.iter().zip(&wanted) {
            shapes.push(swept.shapes(own, budget)?.into_iter());
        }
        for strip in sources {
            let shape = shapes[strip].next().expect("each draw has a shape");
            // A shape is kept as often as a random turn keeps it, which evens out the sizes of the classes.
            if lattice.shifted_home(&turned(lattice, turns[rng.usize(..turns.len())], &shape)) == shape {
                drawn.push(witness(shape));
            }
        }
    }
    drawn.truncate(size);
    Ok(drawn)
}
