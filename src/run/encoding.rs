//! A problem as CNF, and the way from an assignment back to a witness.
//!
//! `verify` rebuilds these formulas, so a released recipe must give the same clauses for ever. The snapshots
//! hold it to that; a better encoding gets a new name.

use std::any::Any;

use super::{Assumption, Problem, Witness};
use crate::sat::{Assignment, Branching, Cnf, Lit};
use crate::store;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipe {
    pub name: RecipeName,
    /// Whether solutions that are images of others may be ruled out.
    pub symmetry: bool,
}

/// A way to write a model as CNF. A released one gives the same clauses for ever.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum RecipeName {
    /// Every variable has a literal for each of its values.
    First,
    /// Wide variables are in binary, and colourings are shorter.
    #[default]
    Second,
}

impl RecipeName {
    pub(crate) const NEWEST: RecipeName = RecipeName::Second;
}

impl Recipe {
    pub fn newest(symmetry: bool) -> Recipe {
        Recipe { name: RecipeName::NEWEST, symmetry }
    }
}

impl From<Recipe> for store::Recipe {
    fn from(Recipe { name, symmetry }: Recipe) -> store::Recipe {
        let name = match name {
            RecipeName::First => store::RecipeName::First,
            RecipeName::Second => store::RecipeName::Second,
        };
        store::Recipe { name, symmetry }
    }
}

impl From<store::Recipe> for Recipe {
    fn from(store::Recipe { name, symmetry }: store::Recipe) -> Recipe {
        let name = match name {
            store::RecipeName::First => RecipeName::First,
            store::RecipeName::Second => RecipeName::Second,
        };
        Recipe { name, symmetry }
    }
}

pub struct Encoding {
    pub cnf: Cnf,
    pub assumes: Vec<Assumption>,
    pub branching: Branching,
    pub reading: Box<dyn Reading>,
}

/// What the variables of a formula mean.
pub trait Reading: Any + Send + Sync {
    fn witness(&self, assignment: &Assignment) -> Witness;
    fn names(&self, problem: &Problem) -> Vec<(Lit, String)>;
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
