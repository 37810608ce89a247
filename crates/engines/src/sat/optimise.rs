//! Optimising a goal with two incremental solvers: one climbs by better solutions, one descends by cores.
//!
//! Neither wins everywhere, so they race, and share their bounds.

use quadrille_check::bound::{Basis, Bound};
use quadrille_check::cnf::{Assignment, Lit};
use quadrille_check::recipes::Reading;
use quadrille_check::recipes::instance::{self, Lowering};
use quadrille_model::diagnostic::{Cause, Error, Result};
use quadrille_model::ir::{Atom, Bit, Breaking, Interpreter, Linear, Wide};
use quadrille_model::witness::Witness;
use quadrille_run::solvers::{self, IncrementalSolver, SolveWithCuts, Verdict};
use quadrille_run::{Engine, Entrant, Finish, Incumbent, Question, Racer, race};

/// The effort of one time slice, for the climber and for the descender.
const TIME_SLICES: [u64; 2] = [1 << 18, 1 << 17];
/// Beyond this gap between the bounds, the climber halves it instead of stepping.
const STEPPING_GAP: Wide = 300;
const LAST_CORES: Wide = 2;
const MOST_SOFTS: Wide = 20_000;

struct Goal<'g> {
    score: &'g Linear,
    breaking: &'g Breaking,
    basis: Basis,
}

/// A solver's effort goes by what it learns, and the larger the formula the longer that takes.
fn shortened(time_slice: u64, lowering: &Lowering) -> u64 {
    time_slice / (1 + lowering.cnf.len() as u64 / 40_000).min(16)
}

/// The clauses for any solution, or one that reaches the target, with the symmetries broken.
pub fn lowered(question: Question<'_>) -> Result<Lowering<'_>> {
    let instance = question.instance()?;
    let mut lowering =
        instance::lower(instance, instance.graph.clone(), question.solving_recipe().name, question.budget)?;
    lowering.keep_leaders(question.breaking()?)?;
    lowering.require_score(instance, question.target_score())?;
    Ok(lowering)
}

/// Races for any solution, or one that reaches the target. Each racer gives up after `effort`.
pub fn satisfy(incumbent: &mut Incumbent, effort: Option<u64>) -> Result<Finish> {
    let question = incumbent.question;
    let score = incumbent.question.target_score();
    let instance = question.instance()?;
    incumbent.warnings.extend(instance.warning.clone());
    let breaking = question.breaking()?;
    let mut lowering = lowered(question)?;
    let time_slice = shortened(TIME_SLICES[0], &lowering);
    let search = move |racer: &Racer| {
        let mut solver = solvers::incremental_with_beat(racer.budget(), |spent| racer.beat(spent));
        match lowering.solve(&mut *solver, &[])? {
            Verdict::Satisfiable(assignment) => {
                racer.incumbent().offer(lowering.inputs.witness(&assignment)).map(|()| Finish::Satisfied)
            }
            Verdict::Unsatisfiable => {
                let basis = instance::basis(!breaking.broken.is_empty());
                Ok(Finish::Bounded(Bound::refuting(score, &basis)))
            }
        }
    };
    race(incumbent, vec![Entrant::new(Engine::Sat, time_slice, search)], effort)
}

/// `None` if there is no goal to race for, or only a target. Each racer gives up after `effort`.
pub fn optimise(incumbent: &mut Incumbent, effort: Option<u64>) -> Result<Option<Finish>> {
    let question = incumbent.question;
    let instance = question.instance()?;
    let Some((score, origin)) = instance.score.as_ref().filter(|_| question.options.target.is_none()) else {
        incumbent.warnings.extend(instance.warning.clone());
        return Ok(None);
    };
    incumbent.warnings.extend(instance.warning.clone());
    let graph = instance.graph.clone();
    let breaking = question.breaking()?;
    let basis = instance::basis(!breaking.broken.is_empty());
    incumbent.tighten_bound(Bound::at_most(graph.bounds(score).1, &basis))?;
    let goal = &Goal { score, breaking, basis };
    let lowering = instance::lower(instance, graph, question.solving_recipe().name, question.budget)?;
    let strategies = [(Goal::climb as Strategy, lowering.clone()), (Goal::descend, lowering)];
    let entrants = strategies.into_iter().zip(TIME_SLICES).map(|((strategy, mut lowering), time_slice)| {
        Entrant::new(Engine::Sat, shortened(time_slice, &lowering), move |racer| {
            let mut solver = solvers::incremental_with_beat(racer.budget(), |spent| racer.beat(spent));
            strategy(goal, racer, &mut lowering, &mut *solver)
        })
    });
    let blame = |error: Error| if error.cause() == Cause::TooLarge { origin.blame(error) } else { error };
    race(incumbent, entrants.collect(), effort).map(Some).map_err(blame)
}

/// A literal that the descender would like to hold, and what it costs if not.
struct Soft {
    bit: Bit,
    lit: Lit,
    weight: Wide,
    /// If it says that a sum is at most some bound: those two.
    counts: Option<(Linear, Wide)>,
}

type Strategy<'g> = fn(&Goal<'g>, &Racer, &mut Lowering, &mut dyn IncrementalSolver) -> Result<Finish>;

/// The best score and the upper bound.
fn bounds(racer: &Racer) -> (Option<Wide>, Wide) {
    let incumbent = racer.incumbent();
    (incumbent.claimed_score(), incumbent.whole_bound().expect("the goal's own bounds give an upper bound"))
}

impl Goal<'_> {
    fn offer(&self, racer: &Racer, lowering: &Lowering, assignment: &Assignment) -> Result<()> {
        let values = lowering.inputs.values(assignment);
        let score = Interpreter::new(&lowering.graph, &values).sum(self.score);
        racer.incumbent().offer_scored(score, Witness::Values(values))
    }

    fn climb(&self, racer: &Racer, lowering: &mut Lowering, solver: &mut dyn IncrementalSolver) -> Result<Finish> {
        lowering.keep_leaders(self.breaking)?;
        loop {
            let (best, upper_bound) = bounds(racer);
            if let Some(finish) = racer.incumbent().settled() {
                return Ok(finish);
            }
            let target = best
                .map(|best| if upper_bound - best > STEPPING_GAP { best + (upper_bound - best) / 2 } else { best + 1 });
            let reached = target.map_or(Bit::TRUE, |target| lowering.graph.at_least(self.score, target));
            // The next step up is needed whatever happens, so it can be a fact rather than an assumption.
            let assumption = if target == best.map(|best| best + 1) {
                lowering.assert(Lit::TRUE, reached).map(|()| Lit::TRUE)
            } else {
                lowering.implying(reached)
            }?;
            match (lowering.solve(solver, &[assumption])?, target) {
                (Verdict::Satisfiable(assignment), _) => {
                    self.offer(racer, lowering, &assignment)?;
                    if bounds(racer).0 < target {
                        return Err(Error::wrong("the solver's board falls short of its target"));
                    }
                }
                (Verdict::Unsatisfiable, Some(target)) => {
                    racer.incumbent().tighten_bound(Bound::at_most(target - 1, &self.basis))?
                }
                (Verdict::Unsatisfiable, None) => return Ok(Finish::Bounded(Bound::no_solution(&self.basis))),
            }
        }
    }

    /// The OLL method. The score is the upper bound less the weights of the softs that fail. One soft of a core must
    /// fail, so its least weight comes off the upper bound, and new softs charge for each further failure.
    fn descend(&self, racer: &Racer, lowering: &mut Lowering, solver: &mut dyn IncrementalSolver) -> Result<Finish> {
        let score = self.score;
        let mut upper_bound = lowering.graph.bounds(score).1;
        let mut softs = Vec::new();
        let widths = score.terms().iter().map(|term| lowering.graph.atom_bounds(term.0)).map(|(low, high)| high - low);
        if widths.sum::<Wide>() > MOST_SOFTS || matches!(score.terms(), [(Atom::Number(_), _)]) {
            return Ok(Finish::inconclusive("the goal has too many values for cores"));
        }
        for &(atom, factor) in score.terms() {
            let (low, high) = lowering.graph.atom_bounds(atom);
            for value in low + 1..=high {
                let bit = lowering.graph.at_least(&atom.into(), value).negated_if(factor < 0);
                softs.push(Soft { bit, lit: lowering.implying(bit)?, weight: factor.abs(), counts: None });
            }
        }
        // New softs wait until the old ones give no more cores, which keeps the cores small.
        let mut waiting: Vec<(Linear, Wide, Wide)> = Vec::new();
        let mut unbroken = Some(self.breaking);
        loop {
            if let Some(finish) = racer.incumbent().settled() {
                return Ok(finish);
            }
            // Breaking a symmetry ties distant cells together and spoils the cores, so it waits for the last few.
            if let (Some(best), upper_bound) = bounds(racer)
                && upper_bound - best <= LAST_CORES
                && let Some(breaking) = unbroken.take()
            {
                lowering.keep_leaders(breaking)?;
            }
            let assumptions: Vec<Lit> = softs.iter().map(|soft| soft.lit).collect();
            let core = match lowering.solve(solver, &assumptions)? {
                Verdict::Unsatisfiable => solver.core(&lowering.cnf, &assumptions)?,
                Verdict::Satisfiable(assignment) => {
                    self.offer(racer, lowering, &assignment)?;
                    if waiting.is_empty() {
                        break;
                    }
                    for (sum, bound, weight) in waiting.drain(..) {
                        let bit = lowering.graph.at_most(&sum, bound);
                        softs.extend((bit != Bit::TRUE).then_some(Soft {
                            bit,
                            lit: lowering.implying(bit)?,
                            weight,
                            counts: Some((sum, bound)),
                        }));
                    }
                    continue;
                }
            };
            let members: Vec<usize> =
                core.iter().filter_map(|&lit| softs.iter().position(|soft| soft.lit == lit)).collect();
            // With no soft to blame there is no solution at all, which the climber will report.
            let Some(weight) = members.iter().map(|&at| softs[at].weight).min().filter(|_| members.len() == core.len())
            else {
                break;
            };
            waiting.push((Linear::sum(members.iter().map(|&at| (!softs[at].bit).into())), 1, weight));
            for at in members {
                softs[at].weight -= weight;
                waiting.extend(softs[at].counts.clone().map(|(sum, bound)| (sum, bound + 1, weight)));
            }
            softs.retain(|soft| soft.weight > 0);
            upper_bound -= weight;
            racer.incumbent().tighten_bound(Bound::at_most(upper_bound, &self.basis))?;
        }
        Ok(racer.incumbent().settled().unwrap_or_else(|| Finish::inconclusive("no core is left")))
    }
}
