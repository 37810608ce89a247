//! The *reach* of some consecutive steps: what they read of a state, and what they only carry along.
//!
//! A state is split into an *inner* part, which the steps read, and an *outer* part, which they do not.

use std::ops::Range;

use super::links::{Event, Labels};
use super::plan::{Field, Plan};
use super::ports::{self, Ports};

#[derive(Clone)]
pub struct Reach {
    pub steps: Range<usize>,
    /// The bits of the machines that no step reads: where they are before the steps, and after them.
    carried: Vec<(Field, Field)>,
    /// For each circuit, the positions that some event touches; `None` if it has to be read whole.
    touched: Vec<Option<u64>>,
}

fn bits(field: Field) -> u32 {
    field.mask.count_ones()
}

/// `length` bits of a field, beginning with the bit `skipped`.
fn part_of(field: Field, skipped: u32, length: u32) -> Field {
    Field { word: field.word, shift: field.shift + skipped, mask: u64::MAX >> (64 - length) }
}

impl Reach {
    /// Of no steps yet.
    pub fn at(plan: &Plan, step: usize) -> Reach {
        let whole = |word| Field { word, shift: 0, mask: u64::MAX };
        Reach {
            steps: step..step,
            carried: (0..plan.circuit_words.start).map(|word| (whole(word), whole(word))).collect(),
            // Position 0 has the flags.
            touched: plan.circuits.iter().map(|labels| ports::can_split(labels).then_some(1)).collect(),
        }
    }

    pub fn over(plan: &Plan, steps: Range<usize>) -> Reach {
        steps.clone().fold(Reach::at(plan, steps.start), |reach, _| reach.longer(plan))
    }

    /// With the next step too.
    pub fn longer(&self, plan: &Plan) -> Reach {
        let step = plan.step(self.steps.end);
        let mut carried = Vec::new();
        for &(first, now) in &self.carried {
            for &(from, to) in step.moves.iter().filter(|own| own.0.word == now.word) {
                let low = now.shift.max(from.shift);
                let high = (now.shift + bits(now)).min(from.shift + bits(from));
                if low < high {
                    carried
                        .push((part_of(first, low - now.shift, high - low), part_of(to, low - from.shift, high - low)));
                }
            }
        }
        let mut touched = self.touched.clone();
        for circuits in &step.events {
            for (touched, events) in touched.iter_mut().zip(circuits) {
                *touched = touched.and_then(|positions| events.iter().try_fold(positions, with_positions));
            }
        }
        Reach { steps: self.steps.start..self.steps.end + 1, carried, touched }
    }

    /// By word, the bits of the machines in the outer part.
    pub fn outer_mask(&self, words: usize) -> Vec<u64> {
        let mut mask = vec![0; words];
        for (from, _) in &self.carried {
            mask[from.word] |= from.mask << from.shift;
        }
        mask
    }

    /// Adds the outer machines of `key` to `moved`, where they are after the steps.
    #[inline]
    pub fn carry(&self, key: &[u64], moved: &mut [u64]) {
        for (from, to) in &self.carried {
            moved[to.word] |= (key[from.word] >> from.shift & from.mask) << to.shift;
        }
    }

    /// Each circuit that can be split, with its near positions.
    fn split_circuits<'p>(&self, plan: &'p Plan) -> impl Iterator<Item = (&'p Labels, u64)> {
        plan.circuits.iter().zip(&self.touched).filter_map(|(labels, touched)| Some((labels, (*touched)?)))
    }

    pub fn ports<'p, const W: usize>(&self, plan: &'p Plan) -> Vec<Ports<'p, W>> {
        self.split_circuits(plan).map(|(labels, touched)| Ports::new(labels, touched)).collect()
    }
}

fn with_positions(positions: u64, event: &Event) -> Option<u64> {
    match *event {
        Event::Enter(a) | Event::Leave(a) => Some(positions | 1 << a),
        Event::Link(a, b) | Event::Move(a, b) => Some(positions | 1 << a | 1 << b),
        Event::Judge(_) => None,
    }
}

/// What a reach leaves as it is: the outer machines, and which of the untouched nodes have a label.
/// A state can lead only to states with the same invariant.
pub struct Invariant<'a> {
    reach: &'a Reach,
    /// By word, the bits of the outer machines before the steps.
    mask: Vec<u64>,
    /// For each circuit, the words that have far positions, with the lowest bit of each of those.
    far: Vec<(&'a Labels, usize, u64)>,
}

impl<'a> Invariant<'a> {
    pub fn new(reach: &'a Reach, plan: &'a Plan) -> Invariant<'a> {
        let mut far = Vec::new();
        for (labels, touched) in reach.split_circuits(plan) {
            let mut marks = vec![0; plan.words];
            ports::mark_far(labels, touched, &mut marks);
            far.extend(
                marks.into_iter().enumerate().filter(|own| own.1 != 0).map(|(word, marks)| (labels, word, marks)),
            );
        }
        Invariant { reach, mask: reach.outer_mask(plan.words), far }
    }

    /// Of a state before the steps.
    #[inline]
    pub fn before(&self, key: &[u64], invariant: &mut [u64]) {
        for ((own, word), mask) in invariant.iter_mut().zip(key).zip(&self.mask) {
            *own = word & mask;
        }
        self.mark_labelled(key, invariant);
    }

    pub fn after(&self, key: &[u64]) -> Vec<u64> {
        let mut invariant = vec![0; key.len()];
        for (from, to) in &self.reach.carried {
            invariant[from.word] |= (key[to.word] >> to.shift & to.mask) << from.shift;
        }
        self.mark_labelled(key, &mut invariant);
        invariant
    }

    #[inline]
    fn mark_labelled(&self, key: &[u64], invariant: &mut [u64]) {
        for &(labels, word, marks) in &self.far {
            invariant[word] = labels.nonzero(key[word]) & marks;
        }
    }
}
