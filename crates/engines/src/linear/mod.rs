//! Bounds from a linear relaxation. A solver in floating point only suggests the multiples of the rows; the checker
//! says what they prove.

mod counting;
mod cutting_planes;
pub mod dive;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use microlp::{ComparisonOp, OptimizationDirection, Problem, Solution, SolveOutcome};

use quadrille_check::bound::Bound;
use quadrille_check::dual::Relaxation;
use quadrille_check::store::{Dual, Proof};
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Atom, Linear, Wide};
use quadrille_model::witness::Witness;
use quadrille_run::{Engine, Entrant, Finish, Help, Incumbent, Method, Prospect, Question, Racer, race};

use crate::Clock;

pub use counting::offer_proof as offer_contradiction;
pub use cutting_planes::as_cutting_planes;

/// The solver is resumed after so long.
const SLICE: Duration = Duration::from_millis(10);
/// Dives that may end below the bound, before the other engines are left to it.
const DIVES: usize = 60;
/// How deep a dive may retreat, once another has come near the bound.
const RETREATS: usize = 3;
/// A dive is near if it falls short by one part in so many. It earns a few more.
const NEAR: Wide = 12;
const FURTHER_CHANCES: usize = 6;
/// Multiples are rounded to this. It has small factors, so that simple fractions come out exactly.
const SCALE: u64 = 720_720 << 16;

pub struct LinearEngine;

/// Runs the solver to its end, a slice at a time. `None` if it fails or finds no solution.
fn finish(
    clock: &mut Clock,
    mut outcome: std::result::Result<SolveOutcome, microlp::Error>,
) -> Result<Option<Solution>> {
    loop {
        clock.tick()?;
        match outcome {
            Ok(SolveOutcome::Solution(solution)) => return Ok(Some(solution)),
            Ok(interrupted) => outcome = interrupted.resume(),
            Err(_) => return Ok(None),
        }
    }
}

/// The best dual. `None` if the solver fails or finds no solution.
pub fn best_dual(relaxation: &Relaxation, clock: &mut Clock) -> Result<Option<Dual>> {
    let graph = &relaxation.instance().graph;
    dual_for(relaxation.rows(), &|atom| graph.atom_bounds(atom), Some(relaxation.score()), clock)
}

/// With no score, the multiples are at most 1 and the scale is 0. They then show by how much the rows must be broken.
fn dual_for(
    rows: &[Linear],
    bounds: &dyn Fn(Atom) -> (Wide, Wide),
    score: Option<&Linear>,
    clock: &mut Clock,
) -> Result<Option<Dual>> {
    let most = if score.is_some() { f64::INFINITY } else { 1.0 };
    // The dual problem: each column, counted from its lower end, is paid for at its width wherever its factor is positive.
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let mut columns = BTreeMap::<Atom, (Vec<_>, f64)>::new();
    let at_lows =
        |row: &Linear| row.offset + row.terms().iter().map(|&(atom, factor)| factor * bounds(atom).0).sum::<Wide>();
    let multiples: Vec<_> = rows.iter().map(|row| problem.add_var(at_lows(row) as f64, (0.0, most))).collect();
    for (row, &multiple) in rows.iter().zip(&multiples) {
        row.terms()
            .iter()
            .for_each(|&(atom, factor)| columns.entry(atom).or_default().0.push((multiple, factor as f64)));
    }
    for &(atom, factor) in score.into_iter().flat_map(Linear::terms) {
        columns.entry(atom).or_default().1 = factor as f64;
    }
    for (atom, (mut terms, own)) in columns {
        let (low, high) = bounds(atom);
        terms.push((problem.add_var((high - low) as f64, (0.0, f64::INFINITY)), -1.0));
        problem.add_constraint(terms, ComparisonOp::Le, -own);
    }
    problem.set_time_limit(SLICE);
    let Some(solution) = finish(clock, problem.solve())? else { return Ok(None) };
    let rounded = multiples.iter().map(|&multiple| (solution.var_value(multiple) * SCALE as f64).round() as u64);
    let scale = if score.is_some() { SCALE } else { 0 };
    let dual = Dual { scale, multiples: rounded.enumerate().filter(|entry| entry.1 > 0).collect() };
    Ok(Some(dual))
}

/// The greatest score that a dual leaves.
pub fn whole(bound: &Bound) -> Wide {
    bound.score().and_then(|score| score.clone().try_into().ok()).expect("a dual's bound is a whole number")
}

/// Lowers the upper bound, and then dives for a board that reaches it.
fn run(question: Question, racer: &Racer) -> Result<Finish> {
    let instance = question.instance()?;
    let gave_up = Finish::inconclusive("the relaxation's bound is not reached");
    let Some(score) = instance.goal() else { return counting::run(instance, racer) };
    let relaxation = Relaxation::new(instance, racer.budget())?;
    let rows = relaxation.rows();
    // Rows in the model's own variables lose the least by being relaxed.
    let is_direct =
        rows.iter().chain([score]).flat_map(Linear::terms).all(|term| instance.graph.slot_of(term.0).is_some());
    let is_promising = std::cell::Cell::new(false);
    let help = if is_direct { Help::Relaxation } else { Help::LooseRelaxation };
    racer.pause(0, Prospect::Helps(help))?;
    let beat =
        |spent: u64| racer.beat_with(spent, Prospect::Helps(if is_promising.get() { Help::Closing } else { help }));
    let clock = &mut Clock::new(racer.budget(), &beat);
    let Some(dual) = best_dual(&relaxation, clock)? else {
        return Ok(counting::contradiction(&relaxation, clock)?.map_or(gave_up, |(_, bound)| Finish::Bounded(bound)));
    };
    let bound = relaxation.check(&dual)?;
    let upper_bound = whole(&bound);
    is_promising.set(is_direct && racer.incumbent().whole_bound().is_none_or(|known| upper_bound < known));
    racer.incumbent().tighten_bound(bound)?;
    let mut rng = fastrand::Rng::with_seed(question.options.seed);
    let mut diver = None;
    let mut dives = 0;
    let mut is_near = false;
    let mut chances = if is_direct { 2 } else { 0 };
    while chances > 0 && racer.incumbent().settled().is_none() {
        if diver.is_none() {
            diver = dive::Diver::new((instance, score, rows), BTreeMap::new(), clock)?;
        }
        let Some(diver) = &diver else { break };
        let found = diver.dive(upper_bound, if is_near { RETREATS } else { 0 }, &mut rng, clock)?;
        let ends_near = found
            .as_ref()
            .is_some_and(|found| upper_bound.abs() > NEAR && upper_bound - found.0 <= upper_bound.abs() / NEAR);
        is_near |= ends_near;
        is_promising.set(is_near);
        dives += 1;
        chances = if ends_near && dives < DIVES { FURTHER_CHANCES } else { chances - 1 };
        found
            .into_iter()
            .try_for_each(|(score, values)| racer.incumbent().offer_scored(score, Witness::Values(values)))?;
    }
    Ok(racer.incumbent().settled().unwrap_or(gave_up))
}

/// Whether a proof is to be a solver's, because the options or the checkpoint are for that.
pub fn is_for_sat(question: Question) -> bool {
    question.options.engine == Engine::Sat || question.options.asks_for_sat() || question.inherited().is_some()
}

impl Method for LinearEngine {
    fn engine(&self) -> Engine {
        Engine::Linear
    }

    fn solve(&self, incumbent: &mut Incumbent) -> Result<Finish> {
        let own = self.entrants(incumbent.question);
        race(incumbent, own, None)
    }

    fn find_witness(&self, incumbent: &mut Incumbent) -> Result<()> {
        self.solve(incumbent).or_else(Finish::from_stop).map(drop)
    }

    /// A dual that rules out all that is better than the witness, if one is found soon.
    fn offer_proof(&self, incumbent: &Incumbent, _: &Path) -> Result<Option<Proof>> {
        let question = incumbent.question;
        let options = question.options;
        if is_for_sat(question) {
            return Ok(None);
        }
        let Some(score) = incumbent.score_to_refute() else { return counting::offer_proof(question) };
        let budget = if options.engine == Engine::Linear { question.budget.clone() } else { question.spare_budget() };
        // Whatever stands in the way of a dual, a refutation may still be had.
        let Ok(relaxation) = Relaxation::new(question.instance()?, &budget) else { return Ok(None) };
        let clock = &mut Clock::new(&budget, &|_| Ok(()));
        let dual = match best_dual(&relaxation, clock) {
            Ok(Some(dual)) => (whole(&relaxation.check(&dual)?) < score).then_some(dual),
            Ok(None) => counting::contradiction(&relaxation, clock).ok().flatten().map(|(dual, _)| dual),
            Err(_) => None,
        };
        Ok(dual.map(|dual| Proof::Dual { dual }))
    }

    fn entrants<'q>(&self, question: Question<'q>) -> Vec<Entrant<'q>> {
        vec![
            Entrant::new(Engine::Linear, Clock::TIME_SLICE, move |racer| run(question, racer))
                .helping(Help::Relaxation),
        ]
    }
}
