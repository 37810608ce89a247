//! Optimising and counting by SAT, on an instance.

mod conflict;
mod count;
mod optimise;

use quadrille_check::store::{Task, parse_number};
use quadrille_model::diagnostic::{Error, Result};
use quadrille_run::{Divisible, Engine, Finish, Incumbent, Method, Question, refute};

pub use conflict::{completion, conflict};
pub use count::solutions;
pub use optimise::lowered;

use crate::counter::optimum_of_split;

/// What the built-in solver may spend on a first board, when cubes are to do the rest. If another solver is, it gets
/// only some milliseconds' worth.
const FIRST_BOARD_EFFORT: u64 = 8 << 20;
const EFFORT_BEFORE_ANOTHER_SOLVER: u64 = 1 << 17;

/// SAT for a problem with an instance.
pub struct Sat;

fn wants_units(question: Question) -> bool {
    question.options.asks_for_sat() || question.checkpoint.is_some()
}

impl Method for Sat {
    fn engine(&self) -> Engine {
        Engine::Sat
    }

    fn solve(&self, incumbent: &mut Incumbent) -> Result<Finish> {
        let question = incumbent.question;
        if wants_units(question) {
            self.find_witness(incumbent)?;
        } else if let Some(finish) = optimise::optimise(incumbent, None)? {
            return Ok(finish);
        } else if !incumbent.is_satisfied() {
            // Cuts are lost in cubes, so a model with links stays in one solver.
            let has_webs = question.instance()?.graph.has_webs();
            match optimise::satisfy(incumbent, (!has_webs).then_some(refute::WHOLE_EFFORT)) {
                Err(error) if error.is_stop() => question.budget.check()?,
                finish => return finish,
            }
            return refute::refute_in_cubes(incumbent);
        }
        let has_cubes =
            question.options.cubes.is_some() || question.inherited().is_some_and(|saved| refute::is_own(&saved));
        match incumbent.settled().filter(|_| !has_cubes) {
            Some(finish) => Ok(finish),
            None => refute::refute(incumbent),
        }
    }

    fn count(&self, incumbent: &mut Incumbent) -> Result<Finish> {
        count::count(incumbent)
    }

    fn find_witness(&self, incumbent: &mut Incumbent) -> Result<()> {
        let question = incumbent.question;
        let raced = match question.inherited() {
            Some(_) => Ok(None),
            None => {
                let has_solver = question.options.solver.is_some();
                let effort = if has_solver { EFFORT_BEFORE_ANOTHER_SOLVER } else { FIRST_BOARD_EFFORT };
                let effort = wants_units(question).then_some(effort);
                // Cuts find a board with links far sooner than the formula of a certificate would.
                let has_webs = question.instance()?.graph.has_webs();
                optimise::optimise(incumbent, effort).and_then(|finish| match finish {
                    None if has_webs && !has_solver => {
                        optimise::satisfy(incumbent, Some(refute::WHOLE_EFFORT)).map(Some)
                    }
                    finish => Ok(finish),
                })
            }
        };
        if question.options.solver.is_some() {
            incumbent.forget_bound();
        }
        raced.map(drop).or_else(|error| if error.is_stop() { question.budget.check() } else { Err(error) })
    }

    fn task(&self, incumbent: &mut Incumbent) -> Result<Task> {
        refute::split_task(self, incumbent)
    }

    fn counting_task(&self, incumbent: &mut Incumbent, _: usize) -> Result<Task> {
        let question = incumbent.question;
        if question.options.up_to_symmetry {
            return Err(Error::input("only the engines `frontier` and `search` can split a count up to symmetry"));
        }
        let score = optimum_of_split(incumbent, self)?;
        Ok(Task::Enumeration { score: score.map(|score| score.to_string()), recipe: question.solving_recipe() })
    }

    fn divide<'a>(&'a self, question: Question<'a>, task: &Task) -> Result<Option<Box<dyn Divisible + 'a>>> {
        let Task::Enumeration { score, recipe } = task else { return Ok(None) };
        let score = score.as_deref().map(parse_number).transpose()?;
        Ok(Some(Box::new(count::Enumeration::new(question, score, recipe.clone())?)))
    }
}
