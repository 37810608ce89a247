//! Counting by direct search, depth first, for models whose states do not merge.
//!
//! The variables become flags, and what is known of those is a bitset. Each choice is propagated through the rules, and
//! the next is made where there are the fewest ways on. docs/counting.md has the method.

mod capacity;
mod circuit;
mod compile;
mod literals;
mod propagate;
mod racing;
mod rules;
mod subtrees;
mod symmetry;
mod table;
pub mod tree;

use std::ops::ControlFlow;

use quadrille_model::budget::Progress;
use quadrille_model::diagnostic::{Error, Result, Stop, optional};
use quadrille_run::{Divisible, Engine, Entrant, Finish, Incumbent, Method, Partial, Question, Racer, complete, race};

use crate::Pace;
use crate::counter;
use crate::sat::Sat;
use tree::{Visitor, Walker};

pub use subtrees::Subtrees;

const TIME_SLICE: u64 = 1 << 15;
/// The units of a count that keeps a checkpoint.
const SAVED_SUBTREES: usize = 4096;
/// A trial begins so many subtrees, and spends this much effort on each.
const TRIAL_SUBTREES: usize = 64;
const TRIAL_EFFORT: u64 = 1 << 12;

/// The score whose boards are counted.
fn counted_score(incumbent: &Incumbent) -> Option<i128> {
    incumbent.whole_score().filter(|_| incumbent.question.problem.sense().is_some())
}

/// Whether the count can be taken in units, which give only numbers.
fn is_divisible(question: Question) -> bool {
    !question.options.list && question.options.limit.is_none()
}

/// `optimiser` finds the optimum first, if there is a goal.
pub fn count(incumbent: &mut Incumbent, optimiser: &dyn Method) -> Result<Finish> {
    let question = incumbent.question;
    let instance = question.instance()?;
    incumbent.warnings.extend(instance.warning.clone());
    counter::counting_group(instance, incumbent)?;
    let assumes = match counter::optimum_first(incumbent, optimiser)? {
        ControlFlow::Break(finish) => return Ok(finish),
        ControlFlow::Continue(assumes) => assumes,
    };
    incumbent.engine = Engine::Search;
    let made = Subtrees::new(question, counted_score(incumbent), !question.options.no_symmetry, &Pace::alone(question));
    let Some(work) = made.map_err(Error::size_as_stop)? else {
        let why = "a search cannot count up to these symmetries, so a solver does";
        question.budget.report(Progress::Note(why.to_owned()));
        incumbent.engine = Engine::Sat;
        return Sat.count(incumbent);
    };
    let finish = if question.checkpoint.is_some() && is_divisible(question) {
        let mut found = Partial::default();
        let ended = complete(&work, SAVED_SUBTREES, &mut found, incumbent);
        let finish = work.finish(&found, incumbent);
        ended.and(finish)?
    } else {
        counter::note_unsaved(question)?;
        let run = |racer: &Racer| racing::count(&work, racer, &Pace::new(question, racer.budget(), 1, Some(racer)));
        race(incumbent, vec![Entrant::new(Engine::Search, TIME_SLICE, run).estimating().parallel()], None)?
    };
    Ok(match finish {
        Finish::Counted(tally, basis) => Finish::Counted(tally, basis.assuming(assumes)),
        finish => finish,
    })
}

pub fn entrant(question: Question) -> Entrant {
    let run = move |racer: &Racer| {
        if question.problem.sense().is_some() && racer.incumbent().settled().is_none() {
            return Ok(Finish::inconclusive("the optimum is not known yet"));
        }
        let question = Question { budget: racer.budget(), ..question };
        let pace = Pace::new(question, racer.budget(), 1, Some(racer));
        let score = counted_score(&racer.incumbent());
        match Subtrees::new(question, score, !question.options.no_symmetry, &pace)? {
            Some(work) => racing::count(&work, racer, &pace),
            None => Ok(Finish::inconclusive("a search cannot count up to these symmetries")),
        }
    };
    let nodes = question.instance().map_or(0, |instance| instance.graph.len());
    Entrant::new(Engine::Search, TIME_SLICE, run).estimating().slow_to_set_up(nodes).parallel()
}

/// Walks only the beginning of a subtree.
#[derive(Default)]
struct Trial {
    effort: u64,
    done: f64,
}

impl Visitor for Trial {
    fn visit(&mut self, _: &[u64], _: usize) -> Result<()> {
        Ok(())
    }

    fn beat(&mut self, effort: u64, share: f64) -> Result<()> {
        self.effort += effort;
        self.done += share;
        if self.effort > TRIAL_EFFORT { Err(Error::stopped(Stop::Effort, "the trial is over")) } else { Ok(()) }
    }
}

/// The likely effort of a count in units, by a trial that does not depend on the clock. `None` if a search cannot tell.
pub fn estimate(question: Question) -> Result<Option<f64>> {
    if question.problem.sense().is_some() || !is_divisible(question) {
        return Ok(None);
    }
    let made = Subtrees::new(question, None, !question.options.no_symmetry, &Pace::alone(question));
    let Some(work) = optional(made)?.flatten() else { return Ok(None) };
    let mut whole = 0.0;
    for subtree in work.tree.subtrees(&mut |_, planned| question.budget.check().map(|()| planned >= TRIAL_SUBTREES))? {
        let mut trial = Trial::default();
        let is_done = Walker::new(&work.tree).walk(&tree::Subtree { share: 1.0, ..subtree }, &mut trial).is_ok();
        whole += trial.effort as f64 / if is_done { 1.0 } else { trial.done };
        question.budget.check()?;
    }
    Ok(Some(whole))
}
