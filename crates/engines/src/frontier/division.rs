//! Dividing the frontier's work among jobs, which cannot pass states to each other.
//!
//! If the states remember how the board began, as on a torus, each job takes the states with some of those beginnings.
//! On a plain grid they soon forget. Each job then sweeps all the states, but counts only modulo a number of its own.

use itertools::Itertools;

use quadrille_check::store::{Shares, Task, Unit};
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_run::{Divisible, Finish, Incumbent, Partial, Question};

use super::choose;
use super::layer::Layer;
use super::mirror::Mirrors;
use super::reach::{Invariant, Reach};
use super::residues::Residues;
use super::sweep::FrontierSweep;
use super::work::{Tracing, Work};
use crate::Pace;
use crate::automata::orbits::Term;

/// A layer is cut once it has this many states, or beginnings, for each job.
const FOR_A_JOB: usize = 16;
/// No larger layer is searched for beginnings.
const LARGEST_CUT: usize = 1 << 17;
/// This many beginnings divide the work better than residues do, however many jobs there are.
const ENOUGH_BEGINNINGS: usize = 8;

pub struct Division<'a> {
    work: Work<'a>,
    task: Task,
}

/// The first step that a beginning need not be remembered until: half of the way from `step` to the end.
fn horizon(work: &Work, step: usize) -> usize {
    step.midpoint(work.plan().sequence.len())
}

/// Takes a step, and merges mirror images if it ends at a cut. Stored splits depend on the states that this gives.
fn step_and_merge(sweep: &mut FrontierSweep, layer: &mut Layer, mirrors: Option<&Mirrors>) -> Result<()> {
    sweep.take_step(layer)?;
    if let Some(mirrors) = mirrors
        && let Some(images) = mirrors.images(layer.step, usize::MAX)?
    {
        sweep.merge(layer, Some(&images));
    }
    Ok(())
}

/// Hands `then` a function that tells what a state after `step` steps still remembers at the horizon.
fn with_beginnings<T>(work: &Work, step: usize, then: impl FnOnce(&dyn Fn(&[u64]) -> Vec<u64>) -> T) -> T {
    let reach = Reach::over(work.plan(), step..horizon(work, step));
    let invariant = Invariant::new(&reach, work.plan());
    then(&|key| {
        let mut beginning = vec![0; key.len()];
        invariant.before(key, &mut beginning);
        beginning
    })
}

/// The step at which the beginnings divide the states best, if they do.
fn best_cut(work: &Work, jobs: usize, pace: &Pace) -> Result<Option<usize>> {
    let plan = work.plan();
    let mirrors = work.mirrors(pace)?;
    // A state and its image should be merged before they go to different jobs.
    let first_cut = mirrors.as_ref().and_then(|mirrors| mirrors.next_cut(0)).unwrap_or(0);
    let mut sweep = FrontierSweep::new(plan, pace, false);
    let mut layer = work.start(plan);
    let mut best = (1, 0);
    let mut looked_at = 0;
    while 3 * layer.step < plan.sequence.len() && layer.states() < LARGEST_CUT && best.0 < FOR_A_JOB * jobs {
        step_and_merge(&mut sweep, &mut layer, mirrors.as_ref())?;
        if layer.step >= first_cut && 2 * layer.states() > 3 * looked_at {
            looked_at = layer.states();
            let count = with_beginnings(work, layer.step, |of| layer.keys.chunks(plan.words).map(of).unique().count());
            if count > best.0 {
                best = (count, layer.step);
            }
        }
    }
    Ok((best.0 >= jobs.clamp(2, ENOUGH_BEGINNINGS)).then_some(best.1))
}

/// As many moduli as there are jobs, or as a count has words, if those are fewer.
fn residues_for(work: &Work, jobs: usize) -> Shares {
    let plan = work.plan();
    // No count is greater than the number of ways through the steps, and Burnside's sum is not many times that.
    let ways = (0..plan.sequence.len()).map(|step| (plan.step(step).choices.max(1) as f64).log2()).sum::<f64>();
    let bits = ways as usize + 2 + work.group_order().to_le_bytes().len() * 8;
    // A modulus has all but a little of its last bit.
    let limbs = (bits + 1).div_ceil(64).div_ceil(jobs);
    Shares::Residues { limbs, moduli: (bits + 1).div_ceil(64 * limbs) }
}

impl<'a> Division<'a> {
    pub fn new(question: Question<'a>, counts: bool, terms: Vec<Term>, jobs: usize) -> Result<Division<'a>> {
        let pace = Pace::alone(question);
        let work = Work::chosen(question, counts, terms, &pace)?;
        let seed = question.options.seed;
        let plan = work.plan().digest();
        if !counts {
            return Ok(Division { work, task: Task::Frontier { counts, seed, plan } });
        }
        let shares = match best_cut(&work, jobs, &pace)? {
            Some(step) => Shares::Beginnings { step },
            None => residues_for(&work, jobs),
        };
        let task = Task::FrontierCount { seed, plan, symmetry: !work.symmetries.is_empty(), shares };
        Ok(Division { work, task })
    }

    /// `None` for another engine's task. `terms` is told whether the task counts.
    pub fn stored(
        question: Question<'a>,
        task: &Task,
        terms: &dyn Fn(bool) -> Result<Vec<Term>>,
    ) -> Result<Option<Division<'a>>> {
        let (counts, seed, digest, symmetry) = match *task {
            Task::Frontier { counts, seed, ref plan } => (counts, seed, plan, false),
            Task::FrontierCount { seed, ref plan, symmetry, .. } => (true, seed, plan, symmetry),
            _ => return Ok(None),
        };
        let pace = Pace::alone(question);
        let other_plan = || Error::input("the stored task has another plan than this model gives");
        let choice = choose::find(question.instance()?, seed, &pace, &|plan| plan.digest() == *digest)?;
        let mut work = Work::new(question, counts, terms(counts)?, choice.ok_or_else(other_plan)?)?;
        if symmetry {
            work.find_symmetries(&pace)?;
        }
        Ok(Some(Division { work, task: task.clone() }))
    }

    fn residues(&self) -> Option<Residues> {
        match self.task {
            Task::FrontierCount { shares: Shares::Residues { limbs, moduli }, .. } => {
                Some(Residues::new(limbs, moduli))
            }
            _ => None,
        }
    }

    /// The states that one of some parts begins with.
    fn first_layer(&self, part: usize, parts: usize, pace: &Pace) -> Result<Layer> {
        let work = &self.work;
        let plan = work.plan();
        let mut sweep = FrontierSweep::new(plan, pace, false);
        let mut layer = work.start(plan);
        if let Task::FrontierCount { shares: Shares::Beginnings { step }, .. } = self.task {
            let mirrors = work.mirrors(pace)?;
            while layer.step < step {
                step_and_merge(&mut sweep, &mut layer, mirrors.as_ref())?;
            }
            with_beginnings(work, step, |of| layer.keep_part(of, part, parts));
        } else if parts > 1 {
            while layer.step < plan.sequence.len() && layer.states() < FOR_A_JOB * parts {
                sweep.take_step(&mut layer)?;
            }
            layer.keep_part(&<[u64]>::to_vec, part, parts);
        }
        Ok(layer)
    }

    fn run_residue(&self, residues: &Residues, rank: usize, pace: &Pace) -> Result<Partial> {
        let work = &self.work;
        let modulus = *residues.moduli.get(rank).ok_or_else(|| self.stray_unit())?;
        let mut first = work.start(work.plan());
        first.values.modulus = Some(modulus);
        let boards = if rank == 0 { work.boards_needed() } else { 0 };
        let mut found = work.sweep_identity(first, Tracing::of(boards), pace)?;
        for count in found.best.values_mut().flat_map(|best| best.counts.values_mut()) {
            *count = residues.part(rank, count);
        }
        found.merge(work.sweep_other_terms(rank, residues.moduli.len(), pace)?, usize::MAX);
        Ok(found)
    }
}

impl Divisible for Division<'_> {
    fn task(&self) -> Task {
        self.task.clone()
    }

    /// Each part costs something of its own, so there are no more of them than jobs.
    fn units_for(&self, jobs: usize) -> usize {
        self.residues().map_or(jobs, |residues| residues.moduli.len())
    }

    fn plan(&self, parts: usize, _: &mut Partial, _: &Budget) -> Result<Vec<Unit>> {
        Ok((0..parts).map(|part| Unit::Part { part, parts }).collect())
    }

    fn run(&self, _: usize, unit: &Unit, found: &mut Partial, budget: &Budget) -> Result<()> {
        let &Unit::Part { part, parts } = unit else { return Err(self.stray_unit()) };
        let work = &self.work;
        let pace = Pace::new(work.question, budget, work.question.session.threads(), None);
        *found = if let Some(residues) = self.residues() {
            self.run_residue(&residues, part, &pace)?
        } else {
            let parts = parts.max(1);
            let first = self.first_layer(part, parts, &pace)?;
            let mut own = work.sweep_identity(first, Tracing::of(work.boards_needed()), &pace)?;
            own.merge(work.sweep_other_terms(part, parts, &pace)?, usize::MAX);
            own
        };
        Ok(())
    }

    fn finish(&self, found: &Partial, incumbent: &mut Incumbent) -> Result<Finish> {
        let mut found = found.clone();
        if let Some(residues) = self.residues() {
            found
                .best
                .values_mut()
                .flat_map(|best| best.counts.values_mut())
                .for_each(|count| *count %= &residues.product);
        }
        self.work.conclusion(&found, incumbent)
    }
}
