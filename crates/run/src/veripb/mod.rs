//! Writing a proof for VeriPB. No certificate trusts any of this.
//!
//! A solver needs clauses. So the proof first *derives* them from the [formula](quadrille_check::opb): those that break
//! symmetries, by dominance, and those that stand for sums, by cutting planes. The solver's refutation of them follows.

mod adders;
mod clauses;
mod direct;
mod dominance;
mod folder;
mod refutation;
mod steps;
mod substitution;
mod totalizer;

use std::sync::Arc;

use quadrille_check::cnf::{Assignment, Branching, Lit};
use quadrille_check::opb::{self, Input, Part, Translation};
use quadrille_check::recipes::{Encoding, Reading};
use quadrille_check::store::Recipe;
use quadrille_model::diagnostic::Result;
use quadrille_model::problem::Problem;
use quadrille_model::witness::Witness;

use crate::Question;
pub use folder::{GUIDE_FILE, header, write_folder};
pub use refutation::from_lrat;
pub use steps::{Id, Steps};

pub fn translation(question: Question, score: Option<i128>) -> Result<Translation> {
    opb::translate(question.problem, score, question.options.target.is_some(), question.budget)
}

/// The steps that derive the clauses, and how many of the recipe's symmetries they have to leave out.
fn derive<'t>(question: Question<'t>, translation: &'t Translation, recipe: &Recipe) -> Result<(Steps<'t>, usize)> {
    let mut steps = Steps::new(&translation.formula, question.budget);
    let mut left_out = 0;
    for part in &translation.parts {
        left_out += dominance::break_symmetries(
            &mut steps,
            translation,
            part,
            &recipe.stored_breaking(part.stage, &part.variables)?,
        )?;
    }
    clauses::derive(&mut steps)?;
    Ok((steps, left_out))
}

/// The clauses for a solver. They are the same each time that they are derived.
pub(crate) fn encoding(question: Question, score: Option<i128>, recipe: &Recipe) -> Result<Encoding> {
    let translation = translation(question, score)?;
    let cnf = derive(question, &translation, recipe)?.0.cnf;
    let literals = |input: &Input| match input {
        Input::Values(values) => values[1..].to_vec(),
        Input::Digits(digits) => digits.iter().rev().copied().collect(),
    };
    let selectors = translation.parts.iter().map(|part| part.selector).filter(|selector| !selector.is_constant());
    let inputs = translation.parts.last().into_iter().flat_map(|part| &part.inputs).flat_map(literals);
    let branching = Branching::on(selectors.chain(inputs).collect());
    Ok(Encoding { cnf, assumes: translation.assumes, branching, reading: Arc::new(Parts(translation.parts)) })
}

struct Parts(Vec<Part>);

impl Reading for Parts {
    fn witness(&self, assignment: &Assignment) -> Witness {
        opb::witness(&self.0, assignment)
    }

    /// These clauses are never printed.
    fn names(&self, _: &Problem) -> Vec<(Lit, String)> {
        Vec::new()
    }
}
