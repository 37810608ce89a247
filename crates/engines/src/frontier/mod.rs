//! Dynamic programming along a frontier: the transfer-matrix method, derived from an instance.
//!
//! The variables are taken in order. After each step, only what the unfinished rules need to know is kept, and equal
//! states are merged. docs/counting.md has the method.

pub mod advance;
mod bounding;
mod choose;
mod classes;
mod digest;
mod division;
pub mod draws;
mod expand;
mod helpers;
pub mod layer;
pub mod leap;
mod links;
pub mod mirror;
mod outlook;
mod page;
pub mod pieces;
pub mod plan;
mod ports;
mod reach;
mod replay;
pub mod residues;
mod sampling;
mod saving;
pub mod sweep;
mod trace;
mod unraced;
pub mod values;
mod work;

use std::collections::BTreeSet;
use std::path::Path;

use quadrille_check::store::sweep::Sweep;
use quadrille_check::store::{Proof, Task};
use quadrille_check::sweep::Asked;
use quadrille_check::sweep::board::{Sweeps, lengthwise};
use quadrille_model::budget::Progress;
use quadrille_model::diagnostic::{Error, Result, Stop, optional};
use quadrille_model::ir::ListedGroup;
use quadrille_model::witness::Witness;
use quadrille_run::{Command, Divisible, Engine, Entrant, Finish, Help, Incumbent, Method, Partial, Question, Racer};

use crate::Pace;
use crate::automata::orbits::Term;
use crate::sat::Sat;
use bounding::bound_by_strips;
use classes::{Classes, classes};
use division::Division;
use work::{Tracing, Work};

pub use pieces::Neighbourhoods;

const TIME_SLICE: u64 = 1 << 15;

pub struct Frontier;

/// Takes the incumbent only for as long as it needs to; in a race, others have it during the sweep.
type Lender<'l> = &'l dyn Fn(&mut dyn FnMut(&mut Incumbent) -> Result<()>) -> Result<()>;

fn answer(question: Question, counts: bool, (terms, group): Classes, pace: &Pace, lend: Lender) -> Result<Finish> {
    let options = question.options;
    let work = Work::chosen(question, counts, terms, pace)?;
    if pace.is_racing() && counts && work.is_plain_count() {
        let solutions = sampling::solutions(&work.choice, options.seed, pace)? / work.group_order().to_f64().value();
        lend(&mut |incumbent| {
            incumbent.likely_solutions = solutions;
            Ok(())
        })?;
    }
    // Other engines have often found a best board by then.
    let lacks_board = |score: i128| {
        let mut is_lacking = true;
        lend(&mut |incumbent| {
            incumbent.replay_waiting().map(|()| is_lacking = incumbent.whole_score() != Some(score))
        })?;
        Ok(is_lacking)
    };
    let tracing = if counts && options.list {
        Tracing::of(options.limit.filter(|_| group.is_none()).map_or(usize::MAX, |limit| limit.max(1) as usize))
    } else {
        Tracing { boards: work.boards_needed(), is_needed: &lacks_board }
    };
    let mut found = work.sweep_identity(work.start(work.plan()), tracing, pace)?;
    found.merge(work.sweep_other_terms(0, 1, pace)?, usize::MAX);

    let mut finish = None;
    lend(&mut |incumbent| {
        incumbent.warnings.extend(question.instance()?.warning.clone());
        incumbent.adopt(&found)?;
        incumbent.replay_waiting()?;
        if let Finish::Counted(tally, _) = finish.insert(work.conclusion(&found, incumbent)?)
            && options.list
        {
            tally.witnesses = Some(listed(&found, group.as_ref(), incumbent)?);
        }
        Ok(())
    })?;
    Ok(finish.expect("the work has been concluded"))
}

/// One board of each class, replayed.
fn listed(
    found: &Partial,
    group: Option<&ListedGroup>,
    incumbent: &Incumbent,
) -> Result<Vec<quadrille_model::problem::Checked>> {
    let question = incumbent.question;
    let mut seen = BTreeSet::new();
    let mut boards = Vec::new();
    let variables = &question.instance()?.variables;
    for witness in found.best.values().flat_map(|best| best.witnesses.iter().rev()) {
        let Witness::Values(values) = witness else { continue };
        question.budget.check()?;
        if group.is_none_or(|group| seen.insert(group.class(variables, values))) {
            boards.push(incumbent.replay(witness.clone())?);
        }
    }
    Ok(boards)
}

/// The sweeps of a certificate, in the order of variables that this engine would take.
pub fn sweeps(question: Question, asked: Asked) -> Result<Vec<Sweep>> {
    let instance = question.instance()?;
    let order = match optional(choose::choose(instance, question.options.seed, &Pace::alone(question)))? {
        Some(choice) => choice.route.variable_order.into_iter().map(|(slot, _)| slot).collect(),
        None => lengthwise(&instance.variables),
    };
    Ok(Sweeps::new(question.problem, &order, asked, question.budget).map_err(Error::size_as_stop)?.list)
}

fn run(incumbent: &mut Incumbent, counts: bool) -> Result<Finish> {
    let question = incumbent.question;
    let Some(classes) = classes(question, counts)? else {
        let why = "the frontier cannot count this with these options or symmetries, so it is counted by enumeration";
        question.budget.report(Progress::Note(why.to_owned()));
        return Sat.count(incumbent);
    };
    question.refuse_inherited()?;
    let incumbent = std::cell::RefCell::new(incumbent);
    let finish = answer(question, counts, classes, &Pace::alone(question), &|work| work(&mut incumbent.borrow_mut()));
    // A model is not at fault for being too wide for this engine.
    finish.map_err(Error::size_as_stop)
}

impl Method for Frontier {
    fn engine(&self) -> Engine {
        Engine::Frontier
    }

    fn is_called_for(&self, question: Question) -> Result<bool> {
        if question.command == Command::Prove && question.options.proves_by_sweep() {
            return Ok(true);
        }
        // With a goal, the race comes first, and a checkpoint keeps its best board and bound.
        let is_long = (question.checkpoint.is_some() && question.problem.sense().is_none())
            || question.session.command == Command::Split;
        if question.command != Command::Count
            || !is_long
            || question.options.asks_for_sat()
            || question.inherited().is_some()
        {
            return Ok(false);
        }
        unraced::suits(question)
    }

    fn solve(&self, incumbent: &mut Incumbent) -> Result<Finish> {
        run(incumbent, false)
    }

    fn count(&self, incumbent: &mut Incumbent) -> Result<Finish> {
        run(incumbent, true)
    }

    fn find_witness(&self, incumbent: &mut Incumbent) -> Result<()> {
        if incumbent.question.inherited().is_some() && !incumbent.question.options.proves_by_sweep() {
            return Ok(());
        }
        match run(incumbent, false)? {
            // A sweep can only confirm the best board.
            Finish::GaveUp(stop) if incumbent.question.options.proves_by_sweep() => Err(stop),
            _ => Ok(()),
        }
    }

    fn offer_proof(&self, incumbent: &Incumbent, _: &Path) -> Result<Option<Proof>> {
        if !incumbent.question.options.proves_by_sweep() {
            return Ok(None);
        }
        let sweeps = sweeps(incumbent.question, Asked { counts: false, up_to_symmetry: false })?;
        Ok(Some(Proof::Sweep { regimes: Vec::new(), sweeps }))
    }

    fn entrants<'q>(&self, question: Question<'q>) -> Vec<Entrant<'q>> {
        let race = move |racer: &Racer| {
            // Witnesses that have gone to a sink cannot be taken back, so this may not count them again.
            let counts = question.command == Command::Count && question.options.sink.is_none();
            let has_optimum = question.problem.sense().is_none() || racer.incumbent().settled().is_some();
            let question = Question { budget: racer.budget(), checkpoint: None, ..question };
            let is_idle = question.command == Command::Count && !counts && has_optimum;
            let Some(classes) = classes(question, counts)?.filter(|_| !is_idle) else {
                return Ok(Finish::inconclusive("only enumeration serves"));
            };
            let pace = Pace::new(question, racer.budget(), 1, Some(racer));
            answer(question, counts, classes, &pace, &|work| work(&mut racer.incumbent())).inspect_err(|error| {
                // The engines that are left may go on for ever.
                if counts && error.stop() == Some(Stop::Memory) && racer.incumbent().likely_solutions == 0.0 {
                    question.budget.report(Progress::Note(format!("{}. The other engines go on", error.message())));
                }
            })
        };
        let mut entrants = vec![Entrant::new(Engine::Frontier, TIME_SLICE, race).estimating().parallel()];
        if question.problem.sense().is_some() {
            let bounding = Entrant::new(Engine::Frontier, TIME_SLICE, move |racer| bound_by_strips(question, racer));
            entrants.push(bounding.helping(Help::Bounds));
        }
        entrants
    }

    fn task(&self, incumbent: &mut Incumbent) -> Result<Task> {
        self.counting_task(incumbent, 1)
    }

    fn counting_task(&self, incumbent: &mut Incumbent, jobs: usize) -> Result<Task> {
        incumbent.question.without_limit(|question| {
            let counts = question.command == Command::Count;
            Ok(Division::new(question, counts, terms_of_split(question, counts)?, jobs)?.task())
        })
    }

    fn divide<'a>(&'a self, question: Question<'a>, task: &Task) -> Result<Option<Box<dyn Divisible + 'a>>> {
        let division = Division::stored(question, task, &|counts| terms_of_split(question, counts))?;
        Ok(division.map(|division| Box::new(division) as _))
    }
}

fn terms_of_split(question: Question, counts: bool) -> Result<Vec<Term>> {
    let unsuited = || {
        Error::input(
            "`--engine frontier` cannot split a count with helpers, or up to symmetries that shift a pattern, cannot be listed or do not preserve the rules",
        )
    };
    Ok(classes(question, counts)?.ok_or_else(unsuited)?.0)
}
