//! From the rules to an instance, by evaluating them with a node of the graph in each slot.

use super::rules::Rules;
use crate::budget::Budget;
use crate::diagnostic::Result;
use crate::ir::{Instance, Root};
use crate::lang::eval::Evaluator;
use crate::lang::short_side_warning;
use crate::run::Problem;

pub fn compile(rules: &Rules, problem: &Problem, budget: &Budget) -> Result<Instance> {
    let (scope, variables) = (&problem.scope, rules.variables.clone());
    let mut evaluator = Evaluator::new(scope, budget);
    let slots = (0..variables.slots()).map(|slot| {
        budget.check_at(slot as u64)?;
        let variable = evaluator.graph.variable(slot as u32, variables.owner(slot).low, variables.owner(slot).high);
        evaluator.number(variable)
    });
    let slots = slots.collect::<Result<_>>()?;
    evaluator.assign(slots);
    let mut roots = Vec::new();
    for (name, formula) in &rules.constraints {
        let parts = [evaluator.constraint(formula)?, evaluator.take_requirements()];
        roots.push(Root { name: name.clone(), bit: evaluator.graph.and(parts), origin: scope.origin(formula) });
    }
    let mut score = None;
    if let Some((sense, goal)) = &rules.goal {
        score = Some((evaluator.run(goal, &[], |_, value| Ok(&value.linear()? * sense.sign()))?, scope.origin(goal)));
        roots.push(Root {
            name: "the goal".to_owned(),
            bit: evaluator.take_requirements(),
            origin: scope.origin(goal),
        });
    }
    let warning = evaluator.pieces_used().find_map(|piece| short_side_warning(&variables.board, piece));
    let instance =
        Instance { variables, graph: evaluator.graph, roots, score, declared: rules.declared.clone(), warning };
    problem.model.document.get("symmetry").map_or(Ok(()), |table| super::symmetry::check(&instance, table, budget))?;
    Ok(instance)
}
