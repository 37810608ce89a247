//! Replaying a periodic pattern, by evaluating the constraints on plain numbers all over one fundamental domain.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::{Pattern, Plane};
use crate::board::Cell;
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::kinds::vars::referee::check_ranges;
use crate::lang::eval::{Evaluator, Scope, Value};

/// The goal's value, if there is a goal.
pub fn replay(scope: &Scope, rules: &Plane, pattern: &Pattern, budget: &Budget) -> Result<Option<RBig>> {
    let Pattern { torus, values, .. } = pattern;
    if values.len() != torus.sites.len() {
        return Err(Error::wrong(format!("the pattern has {} values, its domain {}", values.len(), torus.sites.len())));
    }
    check_ranges(&torus.variables, values)?;
    let arrays = &rules.form.arrays;
    let mut evaluator = Evaluator::on_plane(scope, budget, arrays.clone());
    evaluator.assign(values.iter().map(|&value| Value::Int(value)).collect());
    let shifts = torus.shifts(arrays);
    let mut sum = RBig::ZERO;
    for &shift in &shifts {
        evaluator.replay_at(torus, shift);
        sum += replay_at(scope, rules, &mut evaluator, shift).map_err(Error::valueless_as_wrong)?;
    }
    Ok(rules.goal.as_ref().map(|_| sum / RBig::from(shifts.len())))
}

/// What the goal is at this shift, or 0 if there is none.
fn replay_at(scope: &Scope, rules: &Plane, evaluator: &mut Evaluator, shift: Cell) -> Result<RBig> {
    let broken = || Error::wrong(format!("broken near the cell {}", rules.form.arrays.lattice.show(shift)));
    for (_, rule) in &rules.constraints {
        // On plain numbers, the only rule that can be left is the false one.
        if !evaluator.constraint_on_plane(rule)?.is_empty() {
            return Err(scope.origin(rule).blame(broken()));
        }
    }
    let Some((_, goal)) = &rules.goal else { return Ok(RBig::ZERO) };
    let (total, denominator, needed) = evaluator.goal_on_plane(goal)?;
    if !needed.is_empty() {
        return Err(scope.origin(goal).blame(broken()));
    }
    let total = total.as_constant().expect("every variable has a value");
    Ok(RBig::from_parts(IBig::from(total), UBig::from(denominator.unsigned_abs())))
}
