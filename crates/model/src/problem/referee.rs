//! The one way to a [`Checked`] witness: its kind's referee has replayed it.

use dashu_ratio::RBig;

use super::{Problem, Rules, no_witnesses};
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::kinds::{plane, puzzle, shape, stones, vars, walk};
use crate::sorting::Arrange;
use crate::witness::Witness;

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

    /// The value, if it is a whole number.
    pub fn integer(&self) -> Option<i64> {
        self.value.as_ref().filter(|value| value.is_int()).and_then(|value| value.numerator().try_into().ok())
    }
}

impl Problem {
    /// Replays a witness by the plain rules, and puts it in its standard form. An illegal one is an error.
    pub fn check(&self, mut witness: Witness, budget: &Budget) -> Result<Checked> {
        let value = self.replay(&mut witness, budget)?;
        Ok(Checked { witness, value })
    }

    fn replay(&self, witness: &mut Witness, budget: &Budget) -> Result<Option<RBig>> {
        match &self.rules {
            Rules::Vars(rules) => {
                let value = vars::referee::judge(&self.scope, rules, witness.values()?, budget)?;
                Ok(value.map(RBig::from))
            }
            Rules::Threshold(rules) => rules.replay(witness, budget),
            Rules::Plane(rules) => {
                let pattern = plane::Pattern::of_witness(&rules.form.arrays, witness)?;
                plane::referee::replay(&self.scope, rules, &pattern, budget)
            }
            Rules::Puzzle(rules) => {
                let (start, moves) = rules.start_and_moves(witness)?;
                puzzle::referee::replay(&self.scope, rules, start, moves, budget)?;
                Ok(Some(moves.len().into()))
            }
            Rules::Stones(rules) => {
                let Witness::Marks(marks) = witness else { return Err(Error::wrong("this is not a board of stones")) };
                marks.arrange();
                Ok(Some(stones::referee::replay(&self.board, rules, marks, budget)?.into()))
            }
            Rules::Walk(rules) => {
                let Witness::Patch { cells, start } = witness else {
                    return Err(Error::wrong("this is not an island"));
                };
                walk::referee::replay(&self.board, rules, cells, start, budget).map(Some)
            }
            Rules::Shape(rules) => {
                let Witness::Patch { cells, start: None } = witness else {
                    return Err(Error::wrong("this is not a shape"));
                };
                Ok(shape::referee::replay(&self.scope, rules, cells, budget)?.map(RBig::from))
            }
            Rules::Game(_) => Err(no_witnesses()),
        }
    }
}
