//! Uniform draws from a count, by going back through its layers.
//!
//! Each solution is a path through the states, and a state's count is the number of paths that lead to it. So a number
//! below the total names one path. Up to symmetry, a member of the group is drawn by how many solutions it fixes, and
//! then one of those. That gives each class the same chance, as Dixon and Wilf showed.

use dashu_int::UBig;
use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use quadrille_model::diagnostic::{Error, Result, Stop, optional};
use quadrille_model::sorting::{Arrange, Arranged};
use quadrille_model::witness::Witness;
use quadrille_run::sample::below;
use quadrille_run::{Engine, Question};

use super::advance::transitions;
use super::choose::choose;
use super::classes::classes;
use super::layer::Layer;
use super::plan::Plan;
use super::sweep::FrontierSweep;
use super::values::Values;
use crate::Pace;

/// Listing and replaying one solution takes about as long as so many states of a sweep.
const STATES_FOR_A_SOLUTION: f64 = 500.0;

/// A whole sweep, with enough of its layers to make the others again.
struct Swept {
    plan: Plan,
    kept: Vec<Layer>,
    last: Layer,
}

/// A path that has been followed back to some state.
struct Path {
    key: Vec<u64>,
    score: i64,
    /// Among the paths that reach the state with that score.
    rank: UBig,
    /// From the last step back.
    choices: Vec<u16>,
}

/// The layers from `layer` on, up to the step `end`: every one whose step is a multiple of `spacing`, but not the last.
fn advance(plan: &Plan, layer: &mut Layer, end: usize, spacing: usize, pace: &Pace) -> Result<Vec<Layer>> {
    let mut sweep = FrontierSweep::new(plan, pace, false);
    let mut kept = Vec::new();
    let mut bytes = 0;
    while layer.step < end {
        if layer.step.is_multiple_of(spacing) {
            bytes += layer.bytes();
            kept.push(layer.clone());
        }
        if bytes > pace.memory / 3 {
            return Err(Error::stopped(Stop::Memory, "the layers that a sample needs outgrew the memory"));
        }
        sweep.take_step(layer)?;
        if !layer.pages.is_empty() {
            sweep.merge(layer, None);
        }
    }
    Ok(kept)
}

/// Takes from `rank` the counts of the options before the one that it falls in, and gives that one.
fn pick<T>(options: impl IntoIterator<Item = (T, UBig)>, rank: &mut UBig) -> T {
    for (option, count) in options {
        if *rank < count {
            return option;
        }
        *rank -= count;
    }
    unreachable!("a rank is below the sum of the counts")
}

impl Swept {
    fn new(plan: Plan, is_scored: bool, pace: &Pace) -> Result<Swept> {
        let steps = plan.sequence.len();
        let mut last = Layer::start(plan.words, Values::start(is_scored, true));
        let kept = advance(&plan, &mut last, steps, steps.isqrt().max(1), pace)?;
        Ok(Swept { plan, kept, last })
    }

    /// The last states that have this score, with their counts. Their order does not depend on the threads.
    fn ends(&self, score: i64) -> impl Iterator<Item = (&[u64], UBig)> {
        let last = &self.last;
        let states = (0..last.states()).filter(|&state| last.values.score(state) == score);
        states.arranged_by_key(|&state| last.key(state)).map(|state| (last.key(state), last.values.count(state)))
    }

    fn follow_back(&self, paths: &mut [Path], pace: &Pace) -> Result<()> {
        let mut end = self.last.step;
        for first in self.kept.iter().rev() {
            let mut latest = first.clone();
            let layers = advance(&self.plan, &mut latest, end - 1, 1, pace)?;
            for layer in [&latest].into_iter().chain(layers.iter().rev()) {
                pace.spend((layer.states() + paths.len()) as u64)?;
                self.step_back(layer, paths);
            }
            end = first.step;
        }
        Ok(())
    }

    fn step_back(&self, layer: &Layer, paths: &mut [Path]) {
        let mut ways: FxHashMap<Vec<u64>, Vec<(usize, u16, i64)>> =
            paths.iter().map(|path| (path.key.clone(), Vec::new())).collect();
        transitions(&self.plan, self.plan.step(layer.step), &layer.keys, &mut |source, next, choice, gain| {
            if let Some(own) = ways.get_mut(next) {
                own.push((source, choice as u16, layer.values.score(source) + gain));
            }
            true
        });
        for path in paths {
            let own = ways.get_mut(&path.key).expect("each key is there");
            own.arrange_by_key(|way| (layer.key(way.0), way.1));
            let best = own.iter().filter(|way| way.2 == path.score).map(|way| (way, layer.values.count(way.0)));
            let &(source, choice, _) = pick(best, &mut path.rank);
            path.key = layer.key(source).to_vec();
            path.score = layer.values.score(source);
            path.choices.push(choice);
        }
    }
}

/// `None` where the frontier cannot count the solutions one by one, or listing them would be quicker.
pub fn draw(question: Question, total: &UBig, size: usize, rng: &mut Rng) -> Result<Option<Vec<Witness>>> {
    let instance = question.instance()?;
    let engine = question.options.engine;
    if !matches!(engine, Engine::Auto | Engine::Frontier)
        || instance.variables.shown_slots() < instance.variables.slots()
    {
        return Ok(None);
    }
    let pace = &Pace::alone(question);
    let Some((terms, _)) = classes(question, true)? else { return Ok(None) };
    let Some(choice) = optional(choose(instance, 0, pace))? else { return Ok(None) };
    if engine == Engine::Auto && choice.sweeping > STATES_FOR_A_SOLUTION * total.to_f64().value() {
        return Ok(None);
    }
    let mut sweeps = Vec::new();
    for term in &terms {
        let plan = Plan::new(instance, choice.route.order(instance, term)?, pace)?;
        sweeps.push(Swept::new(plan, instance.score.is_some(), pace)?);
    }
    let scores = sweeps.iter().flat_map(|own| (0..own.last.states()).map(|state| own.last.values.score(state)));
    let score = scores.max().unwrap_or(0);
    let counts: Vec<UBig> = sweeps.iter().map(|own| own.ends(score).map(|end| end.1).sum()).collect();
    let shares = terms.iter().zip(&counts).map(|(term, count)| &term.weight * count).collect_vec();
    let whole: UBig = shares.iter().sum();
    if whole != total * terms.iter().map(|term| &term.weight).sum::<UBig>() {
        return Err(Error::wrong("the sweep for the sample does not agree with the count"));
    }
    let chosen = (0..size).map(|_| pick(shares.iter().cloned().enumerate(), &mut below(&whole, rng))).collect_vec();
    let mut drawn = vec![Witness::Values(Vec::new()); size];
    for (term, swept) in sweeps.iter().enumerate().filter(|own| chosen.contains(&own.0)) {
        let places = chosen.iter().positions(|&own| own == term).collect_vec();
        let mut paths = Vec::new();
        for _ in &places {
            let mut rank = below(&counts[term], rng);
            let key = pick(swept.ends(score), &mut rank).to_vec();
            paths.push(Path { key, score, rank, choices: Vec::new() });
        }
        swept.follow_back(&mut paths, pace)?;
        for (place, mut path) in places.into_iter().zip(paths) {
            path.choices.reverse();
            drawn[place] = Witness::Values(swept.plan.values(&path.choices));
        }
    }
    Ok(Some(drawn))
}
