//! Direct search on an instance: for the optimum of a [covering problem](crate::covers), and for
//! [counts](crate::enumerate).

use quadrille_check::store::Task;
use quadrille_model::diagnostic::Result;
use quadrille_run::{Command, Divisible, Engine, Entrant, Finish, Incumbent, Method, Question};

use crate::counter;
use crate::covers;
use crate::enumerate::{self, Subtrees};
use crate::sat::Sat;

/// A count that cannot be raced for is left to a solver if a search would take more effort than this: some years.
const LONGEST_UNRACED: f64 = 1e15;

pub struct Search;

/// The engine that finds the optimum whose boards are to be counted.
fn optimiser(question: Question) -> Result<&'static dyn Method> {
    Ok(if question.options.engine == Engine::Search && covers::suits(question)? { &Search } else { &Sat })
}

impl Method for Search {
    fn engine(&self) -> Engine {
        Engine::Search
    }

    /// A count that is saved or split cannot be raced for, so it goes by a short trial.
    fn is_called_for(&self, question: Question) -> Result<bool> {
        if let Some(saved) = question.inherited() {
            return Ok(matches!(saved.task, Task::Subtrees { .. }));
        }
        let is_long = question.checkpoint.is_some() || question.session.command == Command::Split;
        Ok(question.command == Command::Count
            && is_long
            && !question.options.asks_for_sat()
            && enumerate::estimate(question)?.is_some_and(|effort| effort < LONGEST_UNRACED))
    }

    fn solve(&self, incumbent: &mut Incumbent) -> Result<Finish> {
        covers::solve(incumbent)
    }

    fn count(&self, incumbent: &mut Incumbent) -> Result<Finish> {
        enumerate::count(incumbent, optimiser(incumbent.question)?)
    }

    fn find_witness(&self, incumbent: &mut Incumbent) -> Result<()> {
        self.solve(incumbent).map(drop)
    }

    fn entrants<'q>(&self, question: Question<'q>) -> Vec<Entrant<'q>> {
        let mut entrants = Vec::from_iter(question.problem.sense().map(|_| covers::entrant(question)));
        entrants.extend((question.command == Command::Count).then(|| enumerate::entrant(question)));
        entrants
    }

    fn counting_task(&self, incumbent: &mut Incumbent, _: usize) -> Result<Task> {
        let question = incumbent.question;
        let score = counter::optimum_of_split(incumbent, optimiser(question)?)?;
        Ok(Task::Subtrees {
            score: score.map(|score| score.to_string()),
            symmetry: !question.options.no_symmetry,
            up_to_symmetry: question.options.up_to_symmetry,
        })
    }

    fn divide<'a>(&'a self, question: Question<'a>, task: &Task) -> Result<Option<Box<dyn Divisible + 'a>>> {
        Ok(Subtrees::stored(question, task)?.map(|subtrees| Box::new(subtrees) as _))
    }
}
