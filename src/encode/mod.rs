//! From a [`Problem`] to CNF, and from an assignment back to a witness.
//!
//! `verify` rebuilds these formulas, so a released recipe must give the same clauses for ever. The snapshots
//! hold it to that; a better encoding gets a new name.

pub mod constraints;
mod stones;

use serde::{Deserialize, Serialize};

use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::model::{Kind, Problem, Witness};
use crate::sat::{Assignment, Branching, Cnf, Lit};

pub use stones::Openings;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub name: RecipeName,
    /// Whether solutions that are images of others may be ruled out.
    pub symmetry: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecipeName {
    First,
}

impl Recipe {
    pub fn newest(symmetry: bool) -> Recipe {
        Recipe { name: RecipeName::First, symmetry }
    }
}

/// A step that a bound rests on and no proof covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assumption {
    Encoding,
    Symmetry,
    Window,
    Polarisation,
}

impl Assumption {
    pub fn name(self) -> &'static str {
        match self {
            Assumption::Encoding => "encoding",
            Assumption::Symmetry => "symmetry",
            Assumption::Window => "window",
            Assumption::Polarisation => "polarisation",
        }
    }
}

pub struct Encoding {
    pub cnf: Cnf,
    pub assumes: Vec<Assumption>,
    pub branching: Branching,
    reading: Box<dyn Reading>,
}

/// What the variables of a formula mean.
trait Reading: Send + Sync {
    fn witness(&self, assignment: &Assignment) -> Witness;
    fn names(&self, problem: &Problem) -> Vec<(Lit, String)>;

    fn openings(&self) -> Option<&Openings> {
        None
    }
}

impl Encoding {
    /// If the formula is of stones by their coordinates.
    pub fn openings(&self) -> Option<&Openings> {
        self.reading.openings()
    }

    pub fn decode(&self, assignment: &Assignment) -> Witness {
        self.reading.witness(assignment)
    }

    /// The meaning of each variable that a witness is read from.
    pub fn names(&self, problem: &Problem) -> Vec<(Lit, String)> {
        self.reading.names(problem).into_iter().filter(|name| !name.0.is_constant()).collect()
    }
}

/// A formula that is satisfiable exactly if a board reaches `score`, or with no score, if there is any board.
/// A score is the value, negated if that is minimised.
pub fn encode(problem: &Problem, score: Option<i128>, recipe: Recipe, budget: &Budget) -> Result<Encoding> {
    match &problem.kind {
        Kind::Stones(rules) => {
            let target = score.map_or(i64::MIN, |score| score.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
            stones::encode(&problem.board, rules, rules.needed_for(target), recipe.symmetry, budget)
        }
        Kind::Constraints(rules) => constraints::Compiled::new(problem, rules, budget)?.encode(score, recipe.symmetry),
        Kind::Game(_) | Kind::Walk(_) => Err(Error::input("games and walks are computed directly, and have no CNF")),
    }
}
