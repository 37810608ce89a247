//! A problem as CNF, and the way from an assignment back to a witness.
//!
//! `verify` rebuilds these formulas, so a released recipe must give the same clauses for ever. The snapshots
//! hold it to that; a better encoding gets a new name.

pub mod instance;
pub mod puzzle;
pub mod stones;
pub mod threshold;
pub mod tree;

use std::any::Any;
use std::sync::Arc;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::{Breaking, Variables};
use quadrille_model::problem::{Problem, Rules};
use quadrille_model::witness::Witness;

use crate::bound::Assumption;
use crate::cnf::{Assignment, Branching, Cnf, Lit};
use crate::store::{Recipe, RecipeName};

impl RecipeName {
    /// For formulas that are solved and never stored.
    pub const NEWEST: RecipeName = RecipeName::Fifth;
}

impl Recipe {
    /// The symmetries that are stored for a `[vars]` problem, or for one stage of a threshold.
    pub fn stored_breaking(&self, stage: Option<i64>, variables: &Variables) -> Result<Breaking> {
        let stored = self.breaking.iter().find(|own| self.symmetry && own.stage == stage);
        Ok(stored.map(|own| own.read(variables)).transpose()?.unwrap_or_default())
    }
}

/// What a formula is to ask for.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// A witness has to reach this. With no score, any witness will do.
    pub score: Option<i128>,
    /// Whether the score is a user's target. Otherwise it is one more than that of a witness in hand.
    pub is_target: bool,
    pub recipe: &'a Recipe,
}

/// Shows that symmetries of a `[vars]` problem do hold, or fails: those given, or else those that it declares. A formula
/// may then rely on them.
pub type Vetting<'a> = &'a dyn Fn(&Problem, Option<&Breaking>) -> Result<()>;

pub struct Encoding {
    pub cnf: Cnf,
    /// What else has to be true, for the formula to have a solution whenever the problem has such a witness.
    pub assumes: Vec<Assumption>,
    pub branching: Branching,
    pub reading: Arc<dyn Reading>,
}

/// What the variables of a formula mean.
pub trait Reading: Any + Send + Sync {
    fn witness(&self, assignment: &Assignment) -> Witness;
    fn names(&self, problem: &Problem) -> Vec<(Lit, String)>;

    /// Whether each solution of the formula is a witness. If not, the formula can only rule witnesses out.
    fn is_exact(&self) -> bool {
        true
    }
}

/// A formula that has a solution if the problem has a witness as requested.
pub fn encode(problem: &Problem, request: Request, vet: Vetting, budget: &Budget) -> Result<Encoding> {
    let Request { score, recipe, .. } = request;
    match &problem.rules {
        _ if recipe.name == RecipeName::Derived => Err(Error::wrong("only a proof for VeriPB has derived clauses")),
        Rules::Vars(_) => encode_vars(problem, None, request, vet, budget),
        Rules::Threshold(rules) => threshold::encode(rules, request, vet, budget),
        Rules::Puzzle(rules) => puzzle::encode(rules, score, recipe, budget),
        Rules::Stones(rules) => {
            let placed = rules.needed_to_score(score);
            if recipe.name == RecipeName::Third
                && let Some(encoding) = tree::encode(&problem.board, rules, placed, recipe.symmetry, budget)?
            {
                return Ok(encoding);
            }
            stones::encode(&problem.board, rules, placed, recipe.symmetry, budget)
        }
        Rules::Plane(_) => Err(Error::input("an infinite board has no CNF; give `[board]` a `size`")),
        Rules::Game(_) | Rules::Walk(_) | Rules::Shape(_) => {
            Err(Error::input("this problem is computed directly, and has no CNF"))
        }
    }
}

/// `stage` is the value of the parameter, if the problem is one stage of a threshold.
fn encode_vars(
    problem: &Problem,
    stage: Option<i64>,
    request: Request,
    vet: Vetting,
    budget: &Budget,
) -> Result<Encoding> {
    let Request { score, recipe, .. } = request;
    if recipe.name != RecipeName::Fifth {
        vet(problem, None)?;
        return instance::encode(problem.instance(None, budget)?, score, recipe, budget);
    }
    let breaking = recipe.stored_breaking(stage, &problem.vars().variables)?;
    vet(problem, Some(&breaking))?;
    instance::encode_breaking(problem.instance(None, budget)?, score, &breaking, budget)
}

/// Whether only a formula with a score is of any use.
pub fn needs_target(problem: &Problem) -> bool {
    matches!(problem.rules, Rules::Threshold(_) | Rules::Puzzle(_) | Rules::Stones(_))
}

impl Encoding {
    pub fn decode(&self, assignment: &Assignment) -> Witness {
        self.reading.witness(assignment)
    }

    /// The meaning of each variable that a witness is read from.
    pub fn names(&self, problem: &Problem) -> Vec<(Lit, String)> {
        self.reading.names(problem).into_iter().filter(|name| !name.0.is_constant()).collect()
    }
}
