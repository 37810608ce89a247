//! From the rules to an instance, by evaluating them with a node of the graph in each slot.

use super::rules::Rules;
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::ir::{Bit, By, Instance, Linear, Root, Supports, Variables};
use crate::lang::eval::{Evaluator, Formula, Scope};
use crate::lang::short_side_warning;
use crate::run::Problem;

/// An evaluator in which each slot is a node of its graph.
pub fn symbolic<'a>(variables: &Variables, scope: &'a Scope, budget: &'a Budget) -> Result<Evaluator<'a>> {
    let mut evaluator = Evaluator::new(scope, budget);
    let slots = (0..variables.slots()).map(|slot| {
        budget.check_at(slot as u64)?;
        let variable = evaluator.graph.variable(slot as u32, variables.owner(slot).low, variables.owner(slot).high);
        evaluator.number(variable)
    });
    let slots = slots.collect::<Result<_>>()?;
    evaluator.assign(slots);
    Ok(evaluator)
}

pub fn root(evaluator: &mut Evaluator, scope: &Scope, name: &str, formula: &Formula) -> Result<Root> {
    let parts = [evaluator.constraint(formula)?, evaluator.take_requirements()];
    Ok(Root { name: name.to_owned(), bit: evaluator.graph.and(parts), origin: scope.origin(formula) })
}

pub fn compile(rules: &Rules, problem: &Problem, by: Option<&str>, budget: &Budget) -> Result<Instance> {
    let (scope, variables) = (&problem.scope, rules.variables.clone());
    let mut evaluator = symbolic(&variables, scope, budget)?;
    let roots = rules.constraints.iter().map(|(name, formula)| root(&mut evaluator, scope, name, formula));
    let mut roots = roots.collect::<Result<Vec<_>>>()?;
    let mut score = None;
    if let Some((sense, goal)) = &rules.goal {
        score = Some((evaluator.run(goal, &[], |_, value| Ok(&value.linear()? * sense.sign()))?, scope.origin(goal)));
        roots.push(Root {
            name: "the goal".to_owned(),
            bit: evaluator.take_requirements(),
            origin: scope.origin(goal),
        });
    }
    let by = by.map(|text| compile_by(text, problem, &mut evaluator)).transpose()?;
    let warning = evaluator.pieces_used().find_map(|piece| short_side_warning(&variables.board, piece));
    let instance =
        Instance { variables, graph: evaluator.graph, roots, score, by, declared: rules.declared.clone(), warning };
    let read = instance.by.iter().flat_map(|by| by.value.terms()).map(|term| term.0);
    if Supports::default()
        .of_all(&instance.graph, read)
        .last()
        .is_some_and(|&slot| instance.variables.owner(slot as usize).is_helper)
    {
        return Err(Error::input("`--by` cannot depend on helpers, since a solution may have many values of them"));
    }
    problem.model.document.get("symmetry").map_or(Ok(()), |table| super::symmetry::check(&instance, table, budget))?;
    Ok(instance)
}

/// The expression is no part of the model's file, so its errors have no place there.
fn compile_by(text: &str, problem: &Problem, evaluator: &mut Evaluator) -> Result<By> {
    let label = format!("`--by {text}`");
    let expr = crate::lang::syntax::parse(text, &|_| 0..0).map_err(|error| error.context(&label));
    let formula = expr.and_then(|expr| problem.scope.bind(label, expr, &[]));
    let value =
        formula.and_then(|formula| evaluator.run(&formula, &[], |_, value| value.linear())).map_err(Error::unplaced)?;
    let (exists, below) = (evaluator.take_requirements(), evaluator.graph.bounds(&value).0 - 1);
    let missing = (exists != Bit::TRUE).then(|| i64::try_from(below).map_err(|_| Error::overflow())).transpose()?;
    Ok(By { value: evaluator.graph.choose(exists, &value, &Linear::constant(below)), missing })
}
