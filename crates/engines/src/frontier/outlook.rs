//! Guessing what the rest of a sweep will cost, from the layers so far.

use std::ops::Range;

use super::layer::Layer;
use super::leap::Style;
use super::plan::Plan;
use super::replay::{ROWS_BEFORE, likely_played};

/// The effort of a state in a step that is played again.
const REPLAYED: f64 = 0.05;
/// What it is taken to cost in each step of a leap, beside a step that is worked out, until leaps have been seen.
const LEAPT: f64 = 0.3;
/// The effort for each word of a state's values: in a step, and in each step of a leap.
const WORD: f64 = 0.008;
const LEAPT_WORD: f64 = 0.006;
/// Playing a step again is this much slower if its values have more words than fit in a cache.
const CACHED_WORDS: f64 = 1e6;
const UNCACHED: f64 = 1.6;
/// The states have stopped growing if their peak has gained less than so many bits in a row.
const STEADY: f64 = 0.05;
/// What each further thread adds to the speed of a leap.
const FURTHER_THREAD: f64 = 0.7;
/// The proportion is taken to rise as much again as it has in this last part of the steps, unless it has slowed in this.
const RISING: f64 = 0.25;
const RISING_LATELY: f64 = 0.12;
/// If no rows repeat, it does not settle, and is taken to rise this many times as much.
const UNSETTLED: f64 = 1.4;
/// So many of the steps to come are looked at.
const SAMPLES: usize = 200;
/// No layer is taken to have more bits than this, so that the sums stay finite.
const MOST_BITS: f64 = 500.0;

/// The effort of a state in a step that is worked out.
pub fn effort_of_a_state(plan: &Plan) -> f64 {
    (3 + plan.words + 5 * plan.circuits.len()) as f64 / 8.0
}

/// A trial sweep ends at a layer of this many states. Smaller ones say little of what is to come.
pub const TRIAL_LAYER: usize = 3000;

/// The effort of a state in a step that is played again, with so many states and so many words in a count.
fn replayed(states: f64, limbs: f64) -> f64 {
    (REPLAYED + WORD * limbs) * if states * limbs > CACHED_WORDS { UNCACHED } else { 1.0 }
}

/// The words that a count will have at a step, if it grows by as many digits in each.
fn limbs_at(layer: &Layer, step: usize) -> f64 {
    layer.values.bits.min(64 * layer.values.limbs) as f64 / 64.0 * step as f64 / layer.step.max(1) as f64
}

pub struct Forecast {
    pub effort: f64,
    /// Of the largest layer.
    pub states: f64,
    pub bytes: f64,
}

pub struct Outlook<'a> {
    plan: &'a Plan,
    has_repeats: bool,
    played: Range<usize>,
    /// A layer of so many states leaps, unless its rows are being played again all the same.
    leaping: f64,
    pub is_replaying: bool,
    /// Each step that has been seen, with the logarithms of the most states and of the greatest bound until then.
    peaks: Vec<(usize, f64, f64)>,
    /// Of the last layer that has been seen.
    states: usize,
    /// What a state has cost for each step of the recent leaps.
    leapt: Option<f64>,
}

impl<'a> Outlook<'a> {
    pub fn new(plan: &'a Plan, replays: bool) -> Outlook<'a> {
        let repeats = likely_played(&plan.sequence);
        let has_repeats = !repeats.is_empty();
        let played = if replays && !plan.has_by { repeats } else { 0..0 };
        Outlook {
            plan,
            has_repeats,
            played,
            leaping: Style::default().least_states as f64,
            is_replaying: false,
            peaks: Vec::new(),
            states: 1,
            leapt: None,
        }
    }

    pub fn see(&mut self, step: usize, states: usize) {
        let (_, most, widest) = self.peaks.last().copied().unwrap_or_default();
        let width = step.checked_sub(1).map_or(0.0, |before| self.plan.widths[before]);
        self.peaks.push((step, most.max((states as f64).log2()), widest.max(width)));
        self.states = states;
    }

    pub fn states(&self) -> usize {
        self.states
    }

    /// Takes note of what a state has cost in each step of a large layer.
    pub fn see_cost(&mut self, effort: f64) {
        self.leapt = Some(self.leapt.map_or(effort, |earlier| 0.7 * earlier + 0.3 * effort));
    }

    fn leapt(&self, limbs: f64) -> f64 {
        self.leapt.unwrap_or(LEAPT * effort_of_a_state(self.plan)) + LEAPT_WORD * limbs
    }

    /// Whether a large layer had better be taken a step at a time, so that its rows can be recorded and played until
    /// the step `end`. Each row has `period` steps.
    pub fn is_worth_recording(&self, layer: &Layer, period: usize, end: usize, threads: usize) -> bool {
        let peak_before =
            |step: usize| self.peaks[..self.peaks.partition_point(|peak| peak.0 <= step)].last().map(|peak| peak.1);
        let growth =
            peak_before(layer.step).zip(peak_before(layer.step.saturating_sub(period))).map(|(now, then)| now - then);
        let steps = (end - layer.step) as f64;
        let limbs = limbs_at(layer, layer.step.midpoint(end));
        let recording = (ROWS_BEFORE * period) as f64 * effort_of_a_state(self.plan);
        let leaping = steps * self.leapt(limbs) / (1.0 + FURTHER_THREAD * (threads - 1) as f64);
        growth.is_some_and(|growth| growth < STEADY)
            && recording + steps * replayed(self.states as f64, limbs) < leaping
    }

    /// The states are taken to stay in the same proportion to their bound, in bits. While they are still growing beyond
    /// that, they are taken to go on doing so for a while.
    pub fn forecast(&self, layer: &Layer) -> Forecast {
        let widths = &self.plan.widths;
        let ratio_at = |peak: &(usize, f64, f64)| (peak.1.max(1.0) / peak.2.max(1.0)).min(1.0);
        let ratio = self.peaks.last().map_or(1.0, ratio_at);
        let rise_in = |part: f64| {
            let earlier = self.peaks.partition_point(|peak| (peak.0 as f64) < (1.0 - part) * layer.step as f64);
            self.peaks.get(earlier).map_or(0.0, |peak| (ratio - ratio_at(peak)).max(0.0))
        };
        let rise = match self.has_repeats {
            true => rise_in(RISING).min(rise_in(RISING_LATELY) * RISING / RISING_LATELY),
            false => rise_in(RISING) * UNSETTLED,
        };
        // Where the bound has begun to fall for good, the states may not have.
        let stride = ((widths.len() - layer.step) / SAMPLES) | 1;
        let widest = widths[layer.step.saturating_sub(1)..].iter().step_by(stride).copied().fold(1.0, f64::max);
        let ratio = (ratio + rise).max((self.states as f64).log2() / widest).min(1.0);

        let worked_out = effort_of_a_state(self.plan);
        let mut forecast = Forecast { effort: 0.0, states: self.states as f64, bytes: layer.bytes() as f64 };
        for step in (layer.step..widths.len()).step_by(stride) {
            let states = (ratio * widths[step]).min(MOST_BITS).exp2();
            let limbs = limbs_at(layer, step);
            let each = match self.played.contains(&step) {
                true if states < self.leaping || self.is_replaying => replayed(states, limbs),
                _ if states >= self.leaping => self.leapt(limbs),
                _ => worked_out + WORD * limbs,
            };
            forecast.effort += stride as f64 * (4.0 + states * each);
            forecast.states = forecast.states.max(states);
            forecast.bytes = forecast.bytes.max(8.0 * states * (layer.words as f64 + 1.0 + limbs));
        }
        forecast
    }
}
