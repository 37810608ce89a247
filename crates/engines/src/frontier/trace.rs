//! From the last layer back to the assignments that lead there.
//!
//! A sweep keeps as many of its layers as there is room for, evenly spaced. Those in between are made again, from only
//! the states that could lead to one that is wanted.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use quadrille_model::diagnostic::Result;
use quadrille_model::sorting::Arranged;

use super::advance::transitions;
use super::layer::Layer;
use super::plan::Plan;
use super::reach::{Invariant, Reach};
use super::sweep::FrontierSweep;
use crate::Pace;

pub struct History {
    /// Each with how many layers had been offered before it.
    layers: Vec<(usize, Layer)>,
    offered: usize,
    spacing: usize,
    bytes: usize,
    room: usize,
}

impl History {
    pub fn new(first: &Layer, room: usize) -> History {
        let first = first.scores();
        History { bytes: first.bytes(), layers: vec![(0, first)], offered: 0, spacing: 1, room }
    }

    /// With an earlier layer before all of its own.
    pub fn after(mut self, earlier: &Layer) -> History {
        if earlier.step < self.layers[0].1.step {
            self.layers.insert(0, (0, earlier.scores()));
        }
        self
    }

    /// Returns the bytes held.
    pub fn offer(&mut self, layer: &Layer) -> usize {
        if layer.step <= self.layers[self.layers.len() - 1].1.step {
            return self.bytes;
        }
        self.offered += 1;
        let needed = 8 * layer.states() * (layer.words + 1) + size_of::<Layer>();
        while self.offered.is_multiple_of(self.spacing) && self.bytes + needed > self.room && self.layers.len() > 2 {
            self.spacing *= 2;
            self.layers.retain(|kept| kept.0.is_multiple_of(self.spacing));
            self.bytes = self.layers.iter().map(|kept| kept.1.bytes() + size_of::<Layer>()).sum();
        }
        if self.offered.is_multiple_of(self.spacing) {
            self.layers.push((self.offered, layer.scores()));
            self.bytes += needed;
        }
        self.bytes
    }

    fn into_layers(self) -> impl Iterator<Item = Layer> {
        self.layers.into_iter().map(|kept| kept.1)
    }
}

/// A state that is on the way to an end, and the score with which it has to be reached.
type Target = (Vec<u64>, i64);

/// Drops the states of `layer` that cannot lead to any of `targets`, which come after the step `last`.
fn narrow(plan: &Plan, layer: &mut Layer, last: usize, targets: &[Target]) {
    let reach = Reach::over(plan, layer.step..last + 1);
    let invariant = Invariant::new(&reach, plan);
    let wanted = targets.iter().map(|target| invariant.after(&target.0)).arranged().dedup().collect_vec();
    let mut own = vec![0; plan.words];
    let is_useful = |&state: &usize| {
        invariant.before(layer.key(state), &mut own);
        // There is mostly just one target.
        if let [only] = &wanted[..] { own.iter().eq(only) } else { wanted.binary_search(&own).is_ok() }
    };
    let useful = (0..layer.states()).filter(is_useful).collect_vec();
    layer.keep(&useful);
}

/// For each step, and each useful state after it, the useful states before it with the choice that leads on.
pub struct Paths(Vec<Vec<Vec<(usize, u16)>>>);

impl Paths {
    /// The ways to `ends`, which are states of `last`, that have those states' scores. If there are more than
    /// `wanted`, at least that many are kept.
    pub fn new(
        plan: &Plan,
        history: History,
        last: &Layer,
        ends: &[usize],
        wanted: usize,
        pace: &Pace,
    ) -> Result<Paths> {
        let target = |layer: &Layer, state: usize| (layer.key(state).to_vec(), layer.values.score(state));
        let mut targets = ends.iter().take(wanted).map(|&end| target(last, end)).collect_vec();
        let mut steps = Vec::new();
        let room = history.room;
        let mut stack = history.into_layers().filter(|layer| layer.step < last.step).collect_vec();
        let mut sweep = FrontierSweep::new(plan, pace, false);
        for step in (0..last.step).rev() {
            let mut layer = stack.pop().expect("the first layer is kept");
            pace.spend(4 + layer.states() as u64 / 16)?;
            narrow(plan, &mut layer, step, &targets);
            if layer.step < step {
                let held = stack.iter().map(Layer::bytes).sum();
                let mut more = History::new(&layer, room.saturating_sub(held));
                sweep.run(&mut layer, step, &mut |layer| held + more.offer(layer))?;
                stack.extend(more.into_layers());
            } else {
                sweep.merge(&mut layer, None);
            }
            let places: FxHashMap<&[u64], usize> = targets.iter().map(|target| &target.0[..]).zip(0..).collect();
            let (mut sources, mut ways, mut found) = (indexmap::IndexSet::new(), vec![Vec::new(); targets.len()], 0);
            transitions(plan, plan.step(step), &layer.keys, &mut |source, next, choice, gain| {
                let place =
                    if let [only] = &targets[..] { (only.0 == next).then_some(0) } else { places.get(next).copied() };
                if let Some(place) = place.filter(|&place| layer.values.score(source) + gain == targets[place].1) {
                    ways[place].push((sources.insert_full(source).0, choice as u16));
                    found += 1;
                }
                found < wanted
            });
            steps.push(ways);
            targets = sources.into_iter().map(|source| target(&layer, source)).collect();
        }
        steps.reverse();
        Ok(Paths(steps))
    }

    /// Visits the choices of each way, until `visit` says to stop.
    pub fn each(&self, mut visit: impl FnMut(&[u16]) -> Result<bool>) -> Result<()> {
        let (steps, mut choices) = (&self.0, vec![0; self.0.len()]);
        let Some(ends) = steps.last() else { return Ok(()) };
        let mut pending = ends.iter().flatten().map(|&way| (steps.len() - 1, way)).rev().collect_vec();
        while let Some((step, (source, choice))) = pending.pop() {
            choices[step] = choice;
            match step.checked_sub(1) {
                Some(before) => pending.extend(steps[before][source].iter().rev().map(|&way| (before, way))),
                None if !visit(&choices)? => break,
                None => {}
            }
        }
        Ok(())
    }
}
