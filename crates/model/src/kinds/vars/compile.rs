//! From the rules to an instance, by evaluating them with a node of the graph in each slot.

use super::Vars;
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::ir::{Bit, By, Instance, Linear, Root, Supports, Variables};
use crate::lang::eval::{Evaluator, Formula, Scope};
use crate::lang::short_side_warning;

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

impl Vars {
    /// The rules as the engines and the recipes read them. They are compiled once, with the `by` of the first call.
    pub fn instance(&self, scope: &Scope, by: Option<&str>, budget: &Budget) -> Result<&Instance> {
        if let Some(instance) = self.instance.get() {
            return Ok(instance);
        }
        let instance = compile(self, scope, by, budget)?;
        Ok(self.instance.get_or_init(|| instance))
    }
}

fn compile(rules: &Vars, scope: &Scope, by: Option<&str>, budget: &Budget) -> Result<Instance> {
    let variables = rules.variables.clone();
    let mut evaluator = symbolic(&variables, scope, budget)?;
    let mut roots = Vec::new();
    for (name, formula) in &rules.constraints {
        roots.push(root(&mut evaluator, scope, name, formula)?);
    }
    let constraints: Vec<Bit> = roots.iter().map(|root| root.bit).collect();
    for flips in &rules.flips {
        roots.push(flips.root(&mut evaluator.graph, &variables, &constraints, budget)?);
    }
    let mut score = None;
    if let Some((sense, goal)) = &rules.goal {
        let value = evaluator.run(goal, &[], |_, value| value.linear())?;
        score = Some((&value * sense.sign(), scope.origin(goal)));
        let has_value = evaluator.take_requirements();
        roots.push(Root { name: "the goal".to_owned(), bit: has_value, origin: scope.origin(goal) });
    }
    let by = by.map(|text| compile_by(text, scope, &mut evaluator)).transpose()?;
    if let Some(by) = &by {
        let support = Supports::default().of_all(&evaluator.graph, by.value.terms().iter().map(|term| term.0));
        if support.iter().any(|&slot| variables.owner(slot as usize).is_helper) {
            return Err(Error::input("`--by` cannot depend on helpers, since a solution may have many values of them"));
        }
    }
    let warning = evaluator.pieces_used().find_map(|piece| short_side_warning(&variables.board, piece));
    Ok(Instance { variables, graph: evaluator.graph, roots, score, by, declared: rules.declared.clone(), warning })
}

/// The expression is no part of the model's file, so its errors have no place there.
fn compile_by(text: &str, scope: &Scope, evaluator: &mut Evaluator) -> Result<By> {
    let value = evaluator.run(&scope.bind_by(text)?, &[], |_, value| value.linear()).map_err(Error::unplaced)?;
    let exists = evaluator.take_requirements();
    let below = evaluator.graph.bounds(&value).0 - 1;
    let missing = (exists != Bit::TRUE).then(|| i64::try_from(below).map_err(|_| Error::overflow())).transpose()?;
    Ok(By { value: evaluator.graph.choose(exists, &value, &Linear::constant(below)), missing })
}
