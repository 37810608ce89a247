//! Playing rows of steps again with no hashing.
//!
//! Once a row begins with the same states as an earlier one, it is recorded as tables of sources. Those serve for as
//! long as the steps repeat.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::expand::hash;
use super::layer::Layer;
use super::values::Edges;

/// The states of a row may come back only after a few rows, as they do where parity matters.
const LONGEST_RETURN: usize = 4;
/// Rows that are thought to go by before the states come back and have been recorded.
pub const ROWS_BEFORE: usize = 3;

/// The longest stretch of steps that repeats, and its period.
fn repeating(sequence: &[usize]) -> Option<(Range<usize>, usize)> {
    let stretch = |middle: usize, period: usize| {
        let repeats = |at: &usize| sequence[*at] == sequence[at + period];
        let (before, after) = (
            (0..middle).rev().take_while(repeats).count(),
            (middle..sequence.len() - period).take_while(repeats).count(),
        );
        (middle - before..middle + after + period, period)
    };
    let middle = sequence.len() * 2 / 5;
    let mut best: Option<(Range<usize>, usize)> = None;
    for period in (1..sequence.len() / 4).filter(|period| sequence[middle] == sequence[middle + period]) {
        // Within a stretch that has been found, a multiple of its period adds nothing, and could cost the whole length again.
        if best.as_ref().is_none_or(|best| !period.is_multiple_of(best.1) || !best.0.contains(&(middle + period))) {
            let own = stretch(middle, period);
            best = Some(own)
                .filter(|own| own.0.len() >= 4 * period)
                .into_iter()
                .chain(best)
                .max_by_key(|found| found.0.len());
        }
    }
    best
}

/// The steps that may well be played again.
pub fn likely_played(sequence: &[usize]) -> Range<usize> {
    repeating(sequence).map_or(0..0, |(stretch, period)| stretch.start + ROWS_BEFORE * period..stretch.end)
}

pub struct Recording {
    /// The states that it began with.
    keys: Vec<u64>,
    /// How many steps it is to have.
    pub length: usize,
    /// Each step's edges, and the most sources that one of its states has.
    pub steps: Vec<(Edges, usize)>,
}

impl Recording {
    pub fn bytes(&self) -> usize {
        8 * self.keys.len() + self.steps.iter().map(|step| step.0.bytes()).sum::<usize>()
    }

    /// Makes it fit to be played from `layer`, if it has led back to the states that it began with.
    fn closed(mut self, layer: &Layer) -> Option<Recording> {
        let places: FxHashMap<&[u64], u32> = layer.keys.chunks(layer.words).zip(0..).collect();
        let back = self.keys.chunks(layer.words).map(|key| places.get(key).copied()).collect::<Option<Vec<u32>>>()?;
        if back.len() != places.len() || places.len() != layer.states() {
            return None;
        }
        // The first step reads its sources where the last one leaves them.
        let Edges { first, further, .. } = &mut self.steps[0].0;
        for source in first.iter_mut().chain(further.iter_mut().map(|edge| &mut edge[1])) {
            *source = back[*source as usize];
        }
        Some(self)
    }
}

/// Watches a sweep for rows that come back.
pub struct Recorder {
    /// The steps that repeat, and their period.
    pub stretch: Range<usize>,
    pub period: usize,
    /// Of the states at the start of each recent row.
    prints: Vec<u64>,
    recording: Option<Recording>,
}

impl Recorder {
    pub fn new(sequence: &[usize]) -> Recorder {
        let (stretch, period) = repeating(sequence).unwrap_or((0..0, 1));
        Recorder { stretch, period, prints: Vec::new(), recording: None }
    }

    pub fn bytes(&self) -> usize {
        self.recording.as_ref().map_or(0, Recording::bytes)
    }

    /// To be called when the layer changes by anything but a step that is recorded.
    pub fn forget(&mut self) {
        self.prints.clear();
        self.recording = None;
    }

    /// Is shown each listed layer, whose keys are distinct. Returns a recording, if one can be played from here.
    pub fn see(&mut self, layer: &Layer) -> Option<Recording> {
        if !self.stretch.contains(&layer.step) || !(layer.step - self.stretch.start).is_multiple_of(self.period) {
            return None;
        }
        if let Some(whole) = self.recording.take_if(|recording| recording.steps.len() == recording.length) {
            self.prints.clear();
            return whole.closed(layer);
        }
        let print = layer.keys.chunks(layer.words).map(hash).fold(0, u64::wrapping_add);
        let back = self.prints.iter().rev().take(LONGEST_RETURN).position(|&earlier| earlier == print);
        if let Some(length) = back.map(|back| (back + 1) * self.period)
            && self.recording.is_none()
            && layer.step + 2 * length <= self.stretch.end
        {
            self.recording = Some(Recording { keys: layer.keys.clone(), length, steps: Vec::new() });
        }
        self.prints.push(print);
        None
    }

    /// Takes the edges of a step. A recording that is going to need more than `room` bytes is given up.
    pub fn record(&mut self, edges: &Edges, room: usize) {
        if let Some(recording) = &mut self.recording {
            recording.steps.push((edges.clone(), edges.most_sources()));
            if recording.bytes() / recording.steps.len() * recording.length > room {
                self.recording = None;
            }
        }
    }
}
