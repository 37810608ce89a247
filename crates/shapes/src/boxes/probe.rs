//! Trying the constraints beforehand on every list of measures, to see which strips and states can matter.

use itertools::iproduct;

use quadrille_model::board::{Cell, Measure, Measures};
use quadrille_model::diagnostic::Result;
use quadrille_model::lang::eval::Formula;

use crate::judge::{Criteria, Judge};

/// A constraint is passed over if it reads so much that there are more lists than this.
const PROBES: usize = 200_000;
/// The measures that follow from the number of cycles.
pub const OF_CYCLES: [Measure; 3] = [Measure::Perimeter, Measure::Links, Measure::Cycles];

/// Of a flat shape that its edges join. Those that no rule reads are left at 0.
pub fn measures(criteria: &Criteria, [width, height]: [usize; 2], cycles: usize, holes: usize) -> Measures {
    let size = criteria.rules.size;
    let links = size - 1 + cycles;
    let sides = size * criteria.lattice.edge_neighbours(Cell::ORIGIN).count();
    let values = [
        (Measure::Size, size),
        (Measure::Width, width),
        (Measure::Height, height),
        (Measure::Depth, 1),
        (Measure::Links, links),
        (Measure::Cycles, cycles),
        (Measure::Perimeter, sides.saturating_sub(2 * links)),
        (Measure::Holes, holes),
    ];
    let mut measures = Measures::default();
    for (measure, value) in values.into_iter().filter(|own| criteria.reads.has(own.0)) {
        measures[measure] = value as u32;
    }
    measures
}

/// Limits that every shape which meets the constraints keeps to.
pub struct Limits {
    /// For each constraint, the boxes that it may allow: by width and height, each counted from 0. A side that it does
    /// not read has one entry for all its lengths.
    fits: Vec<Vec<Vec<bool>>>,
    pub cycles: usize,
    pub holes: usize,
}

impl Limits {
    pub fn new(criteria: &Criteria) -> Result<Limits> {
        let rules = criteria.rules;
        let cycles = rules.size * rules.piece.degree() / 2 + 1 - rules.size;
        let mut limits = Limits { fits: Vec::new(), cycles, holes: rules.size };
        for rule in &rules.constraints {
            limits.narrow(criteria, rule)?;
        }
        Ok(limits)
    }

    fn narrow(&mut self, criteria: &Criteria, rule: &Formula) -> Result<()> {
        let values = |measures: &[Measure], count: usize| if rule.of_board.has_any(measures) { count } else { 1 };
        let [widths, heights] = [Measure::Width, Measure::Height].map(|side| values(&[side], criteria.rules.size));
        let all_cycles = values(&OF_CYCLES, self.cycles + 1);
        let all_holes = values(&[Measure::Holes], self.holes + 1);
        if widths * heights * all_cycles * all_holes > PROBES {
            return Ok(());
        }
        let mut fits = vec![vec![false; heights]; widths];
        let mut most_cycles = 0;
        let mut most_holes = 0;
        let judge = Judge::new(criteria, criteria.question.budget);
        for (x, y, cycles, holes) in iproduct!(0..widths, 0..heights, 0..all_cycles, 0..all_holes) {
            if judge.may_hold(rule, measures(criteria, [x + 1, y + 1], cycles, holes))? {
                fits[x][y] = true;
                most_cycles = most_cycles.max(cycles);
                most_holes = most_holes.max(holes);
            }
        }
        self.fits.push(fits);
        if all_cycles > 1 {
            self.cycles = most_cycles;
        }
        if all_holes > 1 {
            self.holes = most_holes;
        }
        Ok(())
    }

    pub fn allow(&self, [width, height]: [usize; 2]) -> bool {
        self.fits.iter().all(|fits| {
            let heights = &fits[width.min(fits.len()) - 1];
            heights[height.min(heights.len()) - 1]
        })
    }
}
