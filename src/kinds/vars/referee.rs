//! Replaying an assignment, by evaluating the constraints on plain numbers.

use super::rules::Rules;
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::ir::Bit;
use crate::lang::eval::{Evaluator, Scope, Value};

/// The goal's value, if there is a goal. An empty `min` or a subscript out of range is left for the caller to judge.
pub fn replay(scope: &Scope, rules: &Rules, values: &[i64], budget: &Budget) -> Result<Option<i64>> {
    if values.len() != rules.variables.slots() {
        return Err(Error::wrong(format!(
            "the board has {} values, the model {}",
            values.len(),
            rules.variables.slots()
        )));
    }
    check_ranges(rules, values)?;
    let mut evaluator = Evaluator::new(scope, budget);
    evaluator.assign(values.iter().map(|&value| Value::Int(value)).collect());
    for (_, rule) in &rules.constraints {
        if evaluator.constraint(rule)? != Bit::TRUE {
            return Err(scope.origin(rule).blame(Error::wrong(format!("broken{}", evaluator.explain(rule)?))));
        }
    }
    let goal = rules.goal.as_ref().map(|(_, goal)| evaluator.run(goal, &[], |_, value| value.int()));
    goal.transpose()
}

pub fn check_ranges(rules: &Rules, values: &[i64]) -> Result<()> {
    for (slot, value) in values.iter().enumerate() {
        let (low, high) = (rules.variables.owner(slot).low, rules.variables.owner(slot).high);
        if !(low..=high).contains(value) {
            let name = rules.variables.slot_name(slot);
            return Err(Error::wrong(format!("{name} is {value}, outside its range {low}..{high}")));
        }
    }
    Ok(())
}
