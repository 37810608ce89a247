//! The engines for stepping stones: a complete search, beams, and SAT.

mod beams;
pub mod cubes;
mod exhaustive;
pub mod search;
pub mod tree;

use serde_json::{Value, json};

use quadrille_check::cnf::Cube;
use quadrille_check::recipes::{self, Encoding};
use quadrille_check::store::{Recipe, RecipeName, Task};
use quadrille_model::diagnostic::Result;
use quadrille_model::kinds::stones::{Start, Stones};
use quadrille_model::problem::{Checked, Problem};
use quadrille_model::witness::Witness;
use quadrille_run::{Engine, Finish, Incumbent, Kind, Method, Prover, Question, refute};

use beams::Beams;
use exhaustive::Exhaustive;

pub struct StonesKind;

impl Kind for StonesKind {
    fn methods<'a>(&self, problem: &'a Problem) -> Vec<Box<dyn Method + 'a>> {
        let rules = problem.stones();
        vec![Box::new(Exhaustive(rules)), Box::new(BySat(rules)), Box::new(Beams(rules))]
    }

    fn facts(&self, question: Question, _: &mut Vec<String>) -> Result<Value> {
        let rules = question.problem.stones();
        let start = if let Start::Values(values) = &rules.start { json!(values) } else { json!("any") };
        Ok(json!({"problem": "stones", "start": start, "steps": rules.piece.degree()}))
    }

    /// The search leaves out the start stones that nothing touches.
    fn complete(&self, problem: &Problem, found: Witness, _: Option<&Checked>) -> Result<Witness> {
        let Witness::Marks(layout) = &found else { return Ok(found) };
        search::whole_board(&problem.board, problem.stones(), layout).map(Witness::Marks)
    }

    /// The third, where a search can write the proof and no option asks for a solver.
    fn proving_recipe(&self, question: Question, score: Option<i128>) -> Result<Recipe> {
        let Question { problem, options, .. } = question;
        let recipe = options.recipe();
        let may_search = matches!(options.engine, Engine::Auto | Engine::Search) && !options.asks_for_sat();
        let placed = problem.stones().needed_to_score(score);
        if may_search
            && recipe.name == RecipeName::default()
            && recipes::tree::applies(&problem.board, problem.stones(), placed)
        {
            return Ok(Recipe { name: RecipeName::Third, ..recipe });
        }
        Ok(recipe)
    }

    fn prover(&self, encoding: &Encoding) -> Option<Box<dyn Prover>> {
        Some(Box::new(tree::TreeProver::of(encoding)?))
    }

    fn cubes(&self, question: Question, encoding: &Encoding, count: usize) -> Result<Vec<Cube>> {
        cubes::cubes(&question.problem.board, question.problem.stones(), encoding, count, question.budget)
    }
}

struct BySat<'a>(&'a Stones);

impl Method for BySat<'_> {
    fn engine(&self) -> Engine {
        Engine::Sat
    }

    fn is_called_for(&self, question: Question) -> Result<bool> {
        Ok(question.options.asks_for_sat())
    }

    fn solve(&self, incumbent: &mut Incumbent) -> Result<Finish> {
        self.find_witness(incumbent)?;
        refute::refute(incumbent)
    }

    /// A solver is slow to find boards, so direct search finds them for it: a beam if the engine is to be SAT.
    fn find_witness(&self, incumbent: &mut Incumbent) -> Result<()> {
        match incumbent.question.options.engine {
            Engine::Sat => Beams(self.0).find_witness(incumbent),
            _ => Exhaustive(self.0).find_witness(incumbent),
        }
    }

    fn task(&self, incumbent: &mut Incumbent) -> Result<Task> {
        refute::split_task(self, incumbent)
    }
}
