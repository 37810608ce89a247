//! Showing by counting that there is no solution: multiples of the rows that add up to something negative.

use std::sync::OnceLock;
use std::time::Duration;

use quadrille_check::bound::Bound;
use quadrille_check::dual::Relaxation;
use quadrille_check::store::{Dual, Proof};
use quadrille_model::diagnostic::{Result, optional};
use quadrille_model::ir::{Gate, Instance, Linear};
use quadrille_run::solvers::{self, SolveWithCuts};
use quadrille_run::{Engine, Entrant, Finish, Help, Incumbent, Options, Prospect, Question, Racer, race};

use super::dual_for;
use crate::{Clock, sat};

/// Before a proof, the relaxation has this long to itself. So a small problem always gets the same kind of proof.
const HEAD_START: Duration = Duration::from_millis(30);

/// Such multiples, and what they prove.
pub fn contradiction(relaxation: &Relaxation, clock: &mut Clock) -> Result<Option<(Dual, Bound)>> {
    let graph = &relaxation.instance().graph;
    let Some(dual) = dual_for(relaxation.rows(), &|atom| graph.atom_bounds(atom), None, clock)? else {
        return Ok(None);
    };
    Ok(relaxation.check(&dual).ok().map(|bound| (dual, bound)))
}

/// Whether some rule counts: it compares a sum, or says that two things exclude each other. Longer clauses all hold with
/// each variable at a half.
fn counts(instance: &Instance) -> bool {
    let graph = &instance.graph;
    let is_on_a_variable = |sum: &Linear| sum.terms().len() == 1;
    instance.conjuncts().into_iter().any(|bit| match graph.gate(bit) {
        Gate::NonNegative(sum) => !is_on_a_variable(sum),
        Gate::Zero(sum) => !bit.is_negated() && !is_on_a_variable(sum),
        Gate::And(&[a, b]) => {
            [a, b].iter().all(|&own| !matches!(graph.gate(own), Gate::Zero(sum) if sum.terms().len() == 2))
        }
        _ => false,
    }) || !instance.different_items().is_empty()
}

fn gave_up() -> Finish {
    Finish::inconclusive("the relaxation does not show that there is no solution")
}

/// As a racer, for an instance with no goal.
pub fn run(instance: &Instance, racer: &Racer) -> Result<Finish> {
    if !counts(instance) {
        return Ok(gave_up());
    }
    let relaxation = Relaxation::new(instance, racer.budget())?;
    let beat = |spent: u64| racer.beat_with(spent, Prospect::Helps(Help::Relaxation));
    let found = contradiction(&relaxation, &mut Clock::new(racer.budget(), &beat))?;
    Ok(found.map_or_else(gave_up, |(_, bound)| Finish::Bounded(bound)))
}

/// A dual which shows that a `[vars]` problem has no solution, unless a solver settles that sooner.
///
/// Nobody can tell which of the two is quicker, so they race, and the first to end in any way stops the other.
pub fn offer_proof(question: Question) -> Result<Option<Proof>> {
    let instance = question.instance()?;
    if !counts(instance) {
        return Ok(None);
    }
    let Some(relaxation) = optional(Relaxation::new(instance, question.budget))? else { return Ok(None) };
    let head_start = question.budget.at_most(HEAD_START);
    let budget = if question.options.engine == Engine::Linear { question.budget } else { &head_start };
    let found = match contradiction(&relaxation, &mut Clock::new(budget, &|_| Ok(()))) {
        Err(stop) if stop.is_stop() => question.budget.check().and_then(|()| race_a_solver(question, &relaxation))?,
        found => found?,
    };
    Ok(found.map(|(dual, _)| Proof::Dual { dual }))
}

fn race_a_solver(question: Question, relaxation: &Relaxation) -> Result<Option<(Dual, Bound)>> {
    let found = OnceLock::new();
    // The race is only about who ends first, so each racer's finish says nothing.
    let relax = |racer: &Racer| {
        let own = contradiction(relaxation, &mut Clock::new(racer.budget(), &|spent| racer.beat(spent)))?;
        found.get_or_init(|| own);
        Ok(Finish::Satisfied)
    };
    let solve = |racer: &Racer| {
        let mut lowering = sat::lowered(Question { budget: racer.budget(), ..question })?;
        let mut solver = solvers::incremental_with_beat(racer.budget(), |spent| racer.beat(spent));
        lowering.solve(&mut *solver, &[]).map(|_| Finish::Satisfied)
    };
    let options = &Options { engine: Engine::Linear, ..question.options.clone() };
    let mut alone = Incumbent::holding(Question { options, ..question }, Engine::Linear, None);
    let entrants = vec![
        Entrant::new(Engine::Linear, Clock::TIME_SLICE, relax),
        Entrant::new(Engine::Sat, Clock::TIME_SLICE, solve),
    ];
    race(&mut alone, entrants, None)?;
    Ok(found.into_inner().flatten())
}
