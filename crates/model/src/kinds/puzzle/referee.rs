//! Replaying moves, by evaluating the model's own expressions on numbers.

use super::Puzzle;
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::ir::{Bit, Interpreter};
use crate::kinds::vars::referee as positions;
use crate::kinds::vars::updates::pairs;
use crate::lang::eval::{Evaluator, Formula, Scope, Value};

fn at<'a>(scope: &'a Scope, position: &[i64], budget: &'a Budget) -> Evaluator<'a> {
    let mut evaluator = Evaluator::new(scope, budget);
    evaluator.assign(position.iter().map(|&value| Value::Int(value)).collect());
    evaluator
}

pub fn require(scope: &Scope, formula: &Formula, position: &[i64], budget: &Budget) -> Result<()> {
    let mut evaluator = at(scope, position, budget);
    match evaluator.constraint(formula).map_err(Error::valueless_as_wrong)? {
        Bit::TRUE => Ok(()),
        _ => Err(scope.origin(formula).blame(Error::wrong(format!("broken{}", evaluator.explain(formula)?)))),
    }
}

pub fn check_position(scope: &Scope, rules: &Puzzle, position: &[i64], budget: &Budget) -> Result<()> {
    positions::replay(scope, &rules.positions, position, budget).map(drop).map_err(Error::valueless_as_wrong)
}

/// The position after a move, if that is legal.
pub fn play(scope: &Scope, rules: &Puzzle, position: &[i64], number: usize, budget: &Budget) -> Result<Vec<i64>> {
    let own = rules.moves.get(number).ok_or_else(|| Error::wrong("there is no such move"))?;
    let mut evaluator = at(scope, position, budget);
    let mut next = position.to_vec();
    let condition = evaluator.run_with(&own.family.condition, &own.arguments, Evaluator::as_condition);
    if condition.map_err(Error::valueless_as_wrong)? != Bit::TRUE {
        return Err(scope.origin(&own.family.condition).blame(Error::wrong("it does not hold")));
    }
    let pairs = evaluator
        .run_with(&own.family.changes, &own.arguments, |evaluator, list| pairs(evaluator, &list))
        .map_err(Error::valueless_as_wrong)?;
    // A number does not say whose value it was, so the variables are those that compiling found.
    let mut interpreter = Interpreter::new(&rules.instance.graph, position);
    let targets = own.targets.iter().filter(|target| interpreter.holds(target.0));
    for ((_, old, new), (_, slot)) in pairs.iter().zip(targets) {
        match slot {
            Some(slot) => next[*slot as usize] = new.int()?,
            None if old.int()? != new.int()? => return Err(Error::wrong("a variable leaves its range")),
            None => {}
        }
    }
    check_position(scope, rules, &next, budget)?;
    Ok(next)
}

/// Every position, from the start on.
pub fn replay(scope: &Scope, rules: &Puzzle, start: &[i64], moves: &[i64], budget: &Budget) -> Result<Vec<Vec<i64>>> {
    check_position(scope, rules, start, budget)?;
    require(scope, &rules.start, start, budget)?;
    let mut positions = vec![start.to_vec()];
    for (done, &number) in moves.iter().enumerate() {
        let next = play(scope, rules, &positions[done], number as usize, budget);
        positions.push(next.map_err(|error| error.context(format!("move {}", done + 1)))?);
    }
    if let Some(finish) = &rules.finish {
        require(scope, finish, &positions[moves.len()], budget)?;
    }
    Ok(positions)
}
