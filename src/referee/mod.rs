//! The rules, written plainly. The referee checks and never solves, and shares no code with the engines.

mod constraints;
#[cfg(test)]
pub mod enumerate;
mod game;
mod stones;
mod walk;

use dashu_ratio::RBig;

use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::model::{Kind, Problem, Witness};

pub use game::GameAudit;
pub use walk::{ExitTimes, check_walk};

/// A witness that has been replayed, with the value that it attains. Only this module makes one.
#[derive(Clone, Debug)]
pub struct Checked {
    witness: Witness,
    value: Option<RBig>,
}

impl Checked {
    pub fn witness(&self) -> &Witness {
        &self.witness
    }

    /// `None` for a solution of a model without a goal.
    pub fn value(&self) -> Option<&RBig> {
        self.value.as_ref()
    }

    /// The value of stones, or of a goal.
    pub fn integer(&self) -> Option<i64> {
        self.value.as_ref().filter(|value| value.is_int()).and_then(|value| value.numerator().try_into().ok())
    }
}

/// Replays stones or an assignment. A walk is checked with its exit times, by [`check_walk`].
///
/// The replay runs to its end whatever the clock says, so that a stop can still report its best board.
pub fn check(problem: &Problem, mut witness: Witness) -> Result<Checked> {
    let value = match (&problem.kind, &mut witness) {
        (Kind::Stones(rules), Witness::Stones(placed)) => {
            placed.sort_unstable();
            Some(stones::replay(&problem.board, rules, placed, &Budget::unlimited())?)
        }
        (Kind::Constraints(rules), Witness::Assignment(values)) => {
            constraints::replay(problem, rules, values, &Budget::unlimited())?
        }
        _ => return Err(Error::wrong("this board is for another kind of problem")),
    };
    Ok(Checked { witness, value: value.map(RBig::from) })
}
