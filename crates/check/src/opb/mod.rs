//! A model as a pseudo-Boolean formula, for proofs in the format of VeriPB.
//!
//! The formula is the model said directly, with no symmetry broken. Each of its variables is a model's own, or a *gate*,
//! which holds exactly if some inequality does. So each solution of the model is one solution of the formula.
//!
//! `verify` rebuilds the formula, and proofs name its rows and variables. So it must stay the same for ever, and the
//! snapshots hold it to that.

mod formula;
mod inputs;
mod numbers;
mod rules;
pub mod text;
mod webs;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::Linear;
use quadrille_model::problem::threshold::{Link, Sought, chain};
use quadrille_model::problem::{Problem, Rules};
use quadrille_model::witness::Witness;

use crate::bound::Assumption;
use crate::cnf::{Assignment, Lit};
use crate::recipes::threshold;

pub use formula::{Formula, bounds, linear, literal_terms};
pub use inputs::{Input, Part};
use rules::Builder;

pub struct Translation {
    pub formula: Formula,
    /// One for a `[vars]` problem, and one for each deciding stage of a threshold.
    pub parts: Vec<Part>,
    /// The score, if there is a goal and no score was asked for.
    pub objective: Option<Linear>,
    /// The row which says that the score is reached.
    pub goal_row: Option<usize>,
    pub assumes: Vec<Assumption>,
}

impl Translation {
    /// For a refutation. VeriPB lets no formula with an objective be called unsatisfiable.
    pub fn without_objective(self) -> Translation {
        Translation { objective: None, ..self }
    }
}

/// A formula that has a solution exactly if a witness reaches `score`, or with no score, if there is any witness.
/// `is_target` is as in a [`Request`](crate::recipes::Request).
pub fn translate(problem: &Problem, score: Option<i128>, is_target: bool, budget: &Budget) -> Result<Translation> {
    let mut formula = Formula::default();
    let mut parts = Vec::new();
    match (&problem.rules, score) {
        (Rules::Vars(_), _) => {
            let mut builder = Builder::new(&mut formula, problem.instance(None, budget)?, None, Lit::TRUE, budget)?;
            let mut objective = builder.score()?;
            parts.push(builder.finish());
            let mut goal_row = None;
            if let Some(least) = score
                && let Some(objective) = objective.take()
            {
                formula.comment(format!("the value {} is reached", least * problem.sign()));
                goal_row = formula.require(&(&objective + -least));
            }
            Ok(Translation { formula, parts, objective, goal_row, assumes: vec![Assumption::Encoding] })
        }
        (Rules::Threshold(rules), Some(score)) => {
            let stages = rules.deciding_stages(score, is_target);
            let has_selectors = rules.sought == Sought::FirstFeasible && stages.clone().count() != 1;
            for stage in stages {
                let own = rules.stage_to_compile(stage, budget)?;
                let prefix = format!("{}^{stage}^", inputs::plain_name(&rules.name));
                formula.comment(format!("{} = {stage}", rules.name));
                let selector = if has_selectors { formula.variable(Some(format!("{prefix}holds"))) } else { Lit::TRUE };
                let built = own.instance(None, budget).and_then(|instance| {
                    Builder::new(&mut formula, instance, Some((stage, &prefix)), selector, budget).map(Builder::finish)
                });
                parts.push(built.map_err(|error| rules.blame(stage, error))?);
            }
            if has_selectors {
                formula.comment(format!("some value of {} has a solution", rules.name));
                formula.require(&formula::one_of(parts.iter().map(|part| part.selector)));
            }
            Ok(Translation { formula, parts, objective: None, goal_row: None, assumes: threshold::assumptions(rules) })
        }
        (Rules::Threshold(_), None) => {
            Err(Error::input("the formula of a threshold asks for one value: give `--target`"))
        }
        _ => Err(Error::input("only a model with [vars] on a finite board has a pseudo-Boolean formula")),
    }
}

/// The witness that a solution of the formula stands for.
pub fn witness(parts: &[Part], assignment: &Assignment) -> Witness {
    if let [part @ Part { stage: None, .. }] = parts {
        return Witness::Values(part.values(assignment));
    }
    let selected = parts.iter().position(|part| !part.selector.is_constant() && assignment.holds(part.selector));
    let parts = selected.map_or(parts, |place| &parts[place..=place]);
    let solutions: Vec<(i64, Vec<i64>)> =
        parts.iter().filter_map(|part| Some((part.stage?, part.values(assignment)))).collect();
    chain(solutions.iter().map(|(stage, values)| Link { stage: *stage, values }))
}
