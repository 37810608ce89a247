//! How each kind of problem shows its witnesses.

mod plane;
mod puzzle;
mod shape;
mod stones;
mod vars;
mod walk;

use quadrille_model::diagnostic::{Result, Source};
use quadrille_model::problem::threshold::{Link, chain, links};
use quadrille_model::problem::{Problem, Rules, no_witnesses};
use quadrille_model::witness::Witness;

use crate::{Pasted, Scene};

pub fn write_text(problem: &Problem, witness: &Witness) -> String {
    match &problem.rules {
        Rules::Vars(rules) => {
            witness.values().map_or(String::new(), |values| vars::text::write(&rules.variables, values))
        }
        Rules::Threshold(rules) => {
            let Some(last) = links(witness).unwrap_or_default().pop() else { return String::new() };
            let board = rules.stage(last.stage).map(|stage| write_text(&stage, &last.witness()));
            format!("{} = {}\n{}", rules.name, last.stage, board.unwrap_or_default())
        }
        Rules::Plane(rules) => plane::write_text(&rules.form.arrays, witness).unwrap_or_default(),
        Rules::Puzzle(rules) => puzzle::write_text(rules, witness),
        Rules::Stones(_) => stones::write_text(problem, witness),
        Rules::Walk(rules) => walk::write_text(rules, problem, witness),
        Rules::Shape(_) => shape::write_text(problem, witness),
        Rules::Game(_) => String::new(),
    }
}

/// Text does not show helpers, so the witness of a model that has them is not yet whole.
pub fn read_text(problem: &Problem, text: &Source) -> Result<Witness> {
    match &problem.rules {
        Rules::Vars(rules) => vars::text::read(&rules.variables, text).map(Witness::Values),
        Rules::Threshold(rules) => {
            let stage = Pasted::new(&problem.board, text, &[]).scalar(&rules.name).unwrap_or(rules.first);
            let witness = read_text(&*rules.stage(stage)?, text)?;
            Ok(chain([Link { stage, values: witness.values()? }]))
        }
        Rules::Plane(rules) => plane::read_text(&rules.form.arrays, text),
        Rules::Puzzle(rules) => puzzle::read_text(rules, text),
        Rules::Stones(rules) => stones::read_text(rules, problem, text),
        Rules::Walk(_) => walk::read_text(problem, text),
        Rules::Shape(_) => shape::read_text(problem, text),
        Rules::Game(_) => Err(no_witnesses()),
    }
}

pub fn draw(problem: &Problem, witness: &Witness) -> Result<Scene> {
    match &problem.rules {
        Rules::Vars(rules) => vars::picture::draw(&rules.variables, witness.values()?, &[]),
        Rules::Threshold(rules) => match links(witness)?.pop() {
            Some(last) => draw(&*rules.stage(last.stage)?, &last.witness()),
            None => Ok(Scene::new(0.0, 0.0)),
        },
        Rules::Plane(rules) => plane::draw(&rules.form.arrays, witness),
        Rules::Puzzle(rules) => puzzle::draw(rules, problem, witness),
        Rules::Stones(rules) => stones::draw(rules, problem, witness),
        Rules::Walk(_) => walk::draw(problem, witness),
        Rules::Shape(_) => Ok(shape::draw(problem, witness)),
        Rules::Game(_) => Err(no_witnesses()),
    }
}
