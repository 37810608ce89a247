//! What a kind of problem adds to its rules: its engines, and its own ways of doing some shared work.

use dashu_int::UBig;
use fastrand::Rng;
use serde_json::Value;

use quadrille_check::cnf::Cube;
use quadrille_check::recipes::Encoding;
use quadrille_check::store::Recipe;
use quadrille_model::diagnostic::{Error, Result, Source};
use quadrille_model::problem::{Checked, Problem};
use quadrille_model::witness::Witness;

use crate::{Finish, Incumbent, Method, Outcome, Prover, Question, solvers};

/// The parts of the program that stand above this crate.
#[derive(Clone, Copy)]
pub struct Register {
    pub kind: fn(&Problem) -> &'static dyn Kind,
    /// Reads a witness from text, as a user writes it.
    pub read_text: fn(&Problem, &Source) -> Result<Witness>,
}

/// Each method is given only problems of this kind.
pub trait Kind: Sync {
    /// The engines that can serve. `auto` takes the first, unless another is called for.
    fn methods<'a>(&self, problem: &'a Problem) -> Vec<Box<dyn Method + 'a>>;

    /// Sizes for `check` to print, as a JSON object.
    fn facts(&self, question: Question, warnings: &mut Vec<String>) -> Result<Value>;

    /// The theorem for every value of the parameter `name`.
    fn for_all(&self, _: Question, _name: &str) -> Result<Outcome> {
        Err(Error::input("`--for-all` needs a model with [vars], and with no `first_infeasible` or `first_feasible`"))
    }

    /// The answer, if the work on a sweep's other settings has it at hand.
    fn answer_from_sweep(&self, _: &mut Incumbent) -> Result<Option<Finish>> {
        Ok(None)
    }

    /// So many uniform draws from the `total` that a count has found. `None` if listing them all is the better way.
    fn draw(&self, _: Question, _total: &UBig, _size: usize, _: &mut Rng) -> Result<Option<Vec<Witness>>> {
        Ok(None)
    }

    /// A whole witness from what an engine found, which may leave out what is obvious or is part of `best`.
    fn complete(&self, _: &Problem, found: Witness, _best: Option<&Checked>) -> Result<Witness> {
        Ok(found)
    }

    /// A whole witness from what text shows, which leaves out the helpers.
    fn supply_helpers(&self, _: Question, shown: Witness) -> Result<Witness> {
        Ok(shown)
    }

    /// The recipe under which a proof that no witness reaches `score` is cheapest.
    fn proving_recipe(&self, question: Question, score: Option<i128>) -> Result<Recipe> {
        question.refuting_recipe(score)
    }

    /// A search that can refute this formula in place of a solver.
    fn prover(&self, _: &Encoding) -> Option<Box<dyn Prover>> {
        None
    }

    /// At most `count` cubes that together cover every solution of the formula.
    fn cubes(&self, question: Question, encoding: &Encoding, count: usize) -> Result<Vec<Cube>> {
        solvers::look_ahead(&encoding.cnf, &encoding.branching, count, question.budget)
    }

    /// Where work that settles several problems at once keeps this one's result.
    fn key(&self, _: &Problem) -> usize {
        0
    }

    /// A warning, if an outcome is true but could be taken for more than it says.
    fn caveat(&self, _: &Problem, _: &Outcome) -> Option<String> {
        None
    }

    /// Adds to an outcome what may help its reader. That may take some work.
    fn explain(&self, _: Question, _: &mut Outcome) -> Result<()> {
        Ok(())
    }
}
