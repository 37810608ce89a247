//! Replaying an assignment, by evaluating the constraints on plain numbers.

use super::Vars;
use crate::budget::Budget;
use crate::diagnostic::{Cause, Error, Result};
use crate::ir::{Bit, Instance, Interpreter, Variables};
use crate::lang::eval::{Evaluator, Scope, Value};

/// The goal's value for a whole witness, if there is a goal.
pub fn judge(scope: &Scope, rules: &Vars, values: &[i64], budget: &Budget) -> Result<Option<i64>> {
    match replay(scope, rules, values, budget) {
        Err(error) if error.cause() == Cause::Valueless => {
            // If the model itself compiles, it is the witness that leaves something without a value.
            rules.instance(scope, None, budget)?;
            Err(error.because(Cause::Wrong))
        }
        value => value,
    }
}

/// The same for any assignment. An empty `min` or a subscript out of range is left for the caller to judge.
pub fn replay(scope: &Scope, rules: &Vars, values: &[i64], budget: &Budget) -> Result<Option<i64>> {
    if values.len() != rules.variables.slots() {
        return Err(Error::wrong(format!(
            "the board has {} values, the model {}",
            values.len(),
            rules.variables.slots()
        )));
    }
    check_ranges(&rules.variables, values)?;
    if !rules.has_formulas {
        return interpret(rules.instance(scope, None, budget)?, values);
    }
    let mut evaluator = Evaluator::new(scope, budget);
    evaluator.assign(values.iter().map(|&value| Value::Int(value)).collect());
    for (_, rule) in &rules.constraints {
        if evaluator.constraint(rule)? != Bit::TRUE {
            return Err(scope.origin(rule).blame(Error::wrong(format!("broken{}", evaluator.explain(rule)?))));
        }
    }
    for flips in &rules.flips {
        flips.check(scope, rules, values, budget)?;
    }
    let goal = rules.goal.as_ref().map(|(_, goal)| evaluator.run(goal, &[], |_, value| value.int()));
    goal.transpose()
}

fn interpret(instance: &Instance, values: &[i64]) -> Result<Option<i64>> {
    let mut interpreter = Interpreter::new(&instance.graph, values);
    if let Some(broken) = instance.roots.iter().find(|root| !interpreter.holds(root.bit)) {
        return Err(broken.origin.blame(Error::wrong("broken")));
    }
    instance.goal().map(|score| interpreter.sum(score).try_into().map_err(|_| Error::overflow())).transpose()
}

pub fn check_ranges(variables: &Variables, values: &[i64]) -> Result<()> {
    for (slot, value) in values.iter().enumerate() {
        let low = variables.owner(slot).low;
        let high = variables.owner(slot).high;
        if !(low..=high).contains(value) {
            let name = variables.slot_name(slot);
            return Err(Error::wrong(format!("{name} is {value}, outside its range {low}..{high}")));
        }
    }
    Ok(())
}
