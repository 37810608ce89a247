//! The one way to a [`Checked`] witness: its kind's referee has replayed it.

use dashu_ratio::RBig;

use super::problem::Problem;
use super::witness::Witness;
use crate::budget::Budget;
use crate::diagnostic::Result;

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
    pub fn check(&self, mut witness: Witness, budget: &Budget) -> Result<Checked> {
        let value = self.kind.boards()?.replay(self, &mut witness, budget)?;
        Ok(Checked { witness, value })
    }
}
