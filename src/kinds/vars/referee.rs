//! Replaying an assignment, by evaluating the constraints on plain numbers.

use super::rules::Rules;
use crate::budget::Budget;
use crate::diagnostic::{Cause, Error, Result};
use crate::ir::Bit;
use crate::lang::eval::{Evaluator, Scope, Value};

/// The goal's value, if there is a goal.
pub fn replay(scope: &Scope, rules: &Rules, values: &[i64], budget: &Budget) -> Result<Option<i64>> {
    if values.len() != rules.variables.slots() {
        return Err(Error::wrong(format!(
            "the board has {} values, the model {}",
            values.len(),
            rules.variables.slots()
        )));
    }
    for (slot, value) in values.iter().enumerate() {
        let (low, high) = (rules.variables.owner(slot).low, rules.variables.owner(slot).high);
        if !(low..=high).contains(value) {
            let name = rules.variables.slot_name(slot);
            return Err(Error::wrong(format!("{name} is {value}, outside its range {low}..{high}")));
        }
    }
    let mut evaluator = Evaluator::new(scope, budget);
    evaluator.assign(values.iter().map(|&value| Value::Int(value)).collect());
    // The model requires that its variables leave no `min` or `max` empty.
    let broken_if_emptied =
        |error: Error| if error.cause() == Cause::Emptied { error.because(Cause::Wrong) } else { error };
    for (_, rule) in &rules.constraints {
        if evaluator.constraint(rule).map_err(broken_if_emptied)? != Bit::TRUE {
            return Err(scope.origin(rule).blame(Error::wrong(format!("broken{}", evaluator.explain(rule)?))));
        }
    }
    let goal = rules.goal.as_ref().map(|(_, goal)| evaluator.run(goal, &[], |_, value| value.int()));
    goal.transpose().map_err(broken_if_emptied)
}
