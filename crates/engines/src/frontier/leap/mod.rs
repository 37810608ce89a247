//! Taking a large layer through several steps at once: a *leap*.
//!
//! A few consecutive steps read only a small part of a state. So the layer is dealt into partitions by the part that
//! they leave alone. Each partition fits in a cache, and needs nothing from any other, so it is a unit of work for a
//! thread. Within it, dense ranks take the place of keys, and no step needs a hash table.

mod inner;
mod lanes;
mod numbering;
mod partition;
mod pool;
mod split;
mod survey;

use quadrille_model::diagnostic::Result;
use quadrille_run::machine::Vectors;

use super::layer::Layer;
use super::mirror::Images;
use super::page::{PAGE_WORDS, Page};
use super::plan::{Plan, with_words};
use super::reach::Reach;
use crate::Pace;
use partition::{Leap, take};
use pool::Pool;
use survey::{Survey, survey};

/// The most inner parts that a leap should have: so many, and one for so many states.
const INNER_PARTS: f64 = 30_000.0;
const STATES_FOR_AN_INNER_PART: f64 = 40.0;
/// The most words that the rows of a group should have, so that the lanes stay in a cache.
const GROUP_WORDS: f64 = 2500.0;
/// Longer rows are so slow to deal that they are worth the cache.
const LONG_ROW: usize = 4;
/// A layer needs so many groups to be worth a leap, and a partition should have so many to fill the lanes.
const LEAST_GROUPS: f64 = 24.0;
const GROUPS_FOR_A_PARTITION: f64 = 100.0;
/// The most bits by which the number of states should grow in a leap, and by which a count may.
const STATES_GROWTH: f64 = 2.5;
const COUNT_GROWTH: f64 = 28.0;
const MOST_STEPS: usize = 64;
/// What a partition should take, so as to stay in a cache.
const PARTITION_STATES: f64 = 8192.0;
const MOST_PARTITIONS: usize = 1 << 12;
const PARTITIONS_FOR_A_THREAD: usize = 6;
const STATES_FOR_A_THREAD: usize = 1 << 13;
/// A survey looks at so many times the square root of the number of states.
const SAMPLE: f64 = 2.0;

/// When to leap, and how. Tests change it to make small layers leap.
#[derive(Clone, Copy)]
pub struct Style {
    /// A smaller layer is taken a step at a time.
    pub least_states: usize,
    /// If there is one, each leap has this many steps, however well that suits.
    pub steps: Option<usize>,
    pub vectors: Vectors,
}

impl Default for Style {
    fn default() -> Style {
        Style { least_states: 1 << 13, steps: None, vectors: Vectors::widest() }
    }
}

/// What is kept from one leap to the next.
pub struct Leaper {
    pub style: Style,
    /// Whether a leap goes on to its end when the time is up, so that the layer can be saved.
    pub must_finish: bool,
    free: Vec<Page>,
    /// The steps of the last leap, and the size of a group in the next.
    length: usize,
    group_size: f64,
    /// The step and the states of the last layer that was looked at.
    last_layer: (usize, f64),
    /// The most bytes that the last leap took.
    pub bytes: usize,
}

impl Leaper {
    pub fn new(style: Style) -> Leaper {
        Leaper {
            style,
            must_finish: false,
            free: Vec::new(),
            length: 1,
            group_size: 1.0,
            last_layer: (0, 1.0),
            bytes: 0,
        }
    }

    /// Gives back the memory that leaps have used.
    pub fn rest(&mut self) {
        self.free = Vec::new();
    }

    /// The steps of the next leap, which ends at `end` at the latest. `None` if a single step suits better.
    pub fn reach(&mut self, plan: &Plan, layer: &Layer, end: usize, room: usize) -> Option<Reach> {
        let states = layer.states() as f64;
        let (step_before, states_before) = std::mem::replace(&mut self.last_layer, (layer.step, states));
        if states < self.style.least_states as f64 || 4 * layer.width() > PAGE_WORDS {
            return None;
        }
        let mut reaches = candidates(plan, layer, end);
        if let Some(steps) = self.style.steps {
            reaches.truncate(steps);
            return reaches.pop();
        }
        // The plan's bounds can hide a rapid growth, so the layers themselves are asked too, and leaps lengthen gradually.
        let growth = (states / states_before).log2() / layer.step.saturating_sub(step_before).max(1) as f64;
        let longest = if growth > 0.0 { (STATES_GROWTH / growth) as usize } else { MOST_STEPS };
        reaches.truncate(longest.clamp(1, 2 * self.length + 3));
        let sample = layer.sample((SAMPLE * states.sqrt()) as usize);
        let survey = |length: usize| with_words!(plan.words, survey(plan, &reaches[length - 1], &sample, states));
        let mut most_parts = (states / STATES_FOR_AN_INNER_PART).min(INNER_PARTS);
        // The longer a leap is, the more of its states come out twice where there are links.
        if !plan.circuits.is_empty() && self.bytes > room / 4 * 3 {
            most_parts = most_parts.sqrt();
        }
        let largest_group =
            (GROUP_WORDS / layer.values.stride().min(LONG_ROW) as f64).min(states / (4.0 * LEAST_GROUPS));
        let suits = |survey: &Survey| survey.inner_parts <= most_parts && survey.group_size <= largest_group;
        // The search begins at the length of the last leap.
        let mut length = self.length.min(reaches.len());
        let mut found = survey(length);
        while suits(&found) && length < reaches.len() {
            let longer = survey(length + 1);
            if !suits(&longer) {
                break;
            }
            length += 1;
            found = longer;
        }
        while !suits(&found) && length > 1 {
            length -= 1;
            found = survey(length);
        }
        self.length = length;
        self.group_size = found.group_size;
        (found.group_size * LEAST_GROUPS <= states).then(|| reaches.swap_remove(length - 1))
    }

    /// Takes the layer through a reach, in at most `room` bytes. Returns how many distinct states it began with.
    pub fn leap(
        &mut self,
        plan: &Plan,
        layer: &mut Layer,
        (reach, images): (&Reach, Option<&Images>),
        room: usize,
        pace: &Pace,
    ) -> Result<usize> {
        if !layer.keys.is_empty() {
            layer.values.tighten();
            layer.pack();
        }
        let states = layer.states();
        let pool = Pool::new(std::mem::take(&mut self.free), layer.pages.len(), room);
        let threads = pace.threads().min(states.div_ceil(STATES_FOR_A_THREAD.min(self.style.least_states))).max(1);
        let partition_states = PARTITION_STATES.max(GROUPS_FOR_A_PARTITION * self.group_size);
        let least = if threads == 1 { 1 } else { PARTITIONS_FOR_A_THREAD * threads };
        let wanted = ((states as f64 / partition_states) as usize).max(least);
        // Each thread has an open page for each partition, and those may take an eighth of the room.
        let affordable = room / (64 * PAGE_WORDS * threads);
        let leap = Leap {
            plan,
            reach,
            images,
            partitions: wanted.min(MOST_PARTITIONS).min(affordable).max(1),
            threads,
            vectors: self.style.vectors,
            growth: ((states as f64).log2() + choice_bits(plan, reach)) as usize + 2,
            budget: Some(pace.budget).filter(|_| !self.must_finish),
            pool: &pool,
        };
        let distinct = with_words!(plan.words, take(&leap, layer, pace))?;
        self.bytes = pool.bytes();
        self.free = pool.into_free();
        Ok(distinct)
    }
}

/// The reaches that are not too long for the states' growth, or the counts', from a single step on.
fn candidates(plan: &Plan, layer: &Layer, end: usize) -> Vec<Reach> {
    let width = plan.widths[layer.step.saturating_sub(1)].max(1.0);
    let bits = (layer.states() as f64).log2();
    let growth = |step: usize| (plan.widths[step] / width - 1.0) * bits;
    let mut reaches = vec![Reach::at(plan, layer.step).longer(plan)];
    for step in (layer.step + 1..end).take(MOST_STEPS) {
        let longer = reaches[reaches.len() - 1].longer(plan);
        if growth(step) > STATES_GROWTH || choice_bits(plan, &longer) > COUNT_GROWTH {
            break;
        }
        reaches.push(longer);
    }
    reaches
}

/// The logarithm of the number of ways through a reach from one state.
fn choice_bits(plan: &Plan, reach: &Reach) -> f64 {
    reach.steps.clone().map(|step| (plan.step(step).choices.max(1) as f64).log2()).sum()
}
