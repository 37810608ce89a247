//! The keys `for` and `set`, which a puzzle's moves and a model's symmetries share.

use itertools::Itertools;

use crate::diagnostic::{Error, Result};
use crate::ir::{Bit, Graph, Linear, Variables};
use crate::lang::eval::{Evaluator, Value};
use crate::lang::syntax::{self, Clause, Expr, Form, Name, Pattern};
use crate::lang::{Item, Reader};

fn names<'p>(pattern: &'p Pattern, found: &mut Vec<&'p Name>) {
    match pattern {
        Pattern::Name(name) => found.push(name),
        Pattern::Tuple(parts, _) => {
            for part in parts {
                names(part, found);
            }
        }
    }
}

/// The names that a table's `for` binds, and their values in each case. With no `for` there is one case.
pub fn cases(reader: &Reader, table: &Item) -> Result<(Vec<String>, Vec<Vec<Value>>)> {
    let Some(item) = table.get("for") else { return Ok((Vec::new(), vec![Vec::new()])) };
    const HEAD: &str = "[0 for ";
    let text = item.text()?;
    let mut bound = Vec::new();
    let locate = item.locator(text);
    let inside = |at: usize| at.saturating_sub(HEAD.len()).min(text.len());
    let parsed = syntax::parse(&format!("{HEAD}{text}]"), &|span| locate(inside(span.start)..inside(span.end)));
    let Expr { form: Form::Comprehension(_, clauses), span } = parsed.map_err(|error| item.blame(error))? else {
        return Err(item.error("write the tail of a comprehension, such as \"c in cells\""));
    };
    for clause in clauses.iter() {
        if let Clause::For(pattern, _) = clause {
            names(pattern, &mut bound)
        }
    }
    let bound = bound.into_iter().unique_by(|name| &name.text).cloned().collect_vec();
    let parts = bound.iter().map(|name| Expr { span: name.span.clone(), form: Form::Name(name.clone()) }).collect();
    let all = Form::Comprehension(Box::new(Expr { form: Form::Tuple(parts), span: span.clone() }), clauses);
    let formula = reader.scope.bind(format!("`{}`", item.path), Expr { form: all, span }, &[])?;
    if formula.uses_variables {
        return Err(item.error("the cases cannot depend on variables; a move puts that condition in `if`"));
    }
    let cases = Evaluator::new(&reader.scope, reader.budget).run(&formula, &[], |evaluator, list| {
        evaluator.items(&list)?.iter().map(|case| Ok(evaluator.items(case)?.to_vec())).collect()
    })?;
    Ok((bound.into_iter().map(|name| name.text).collect(), cases))
}

/// The pairs of a `set`: when each is there, its variable, and its new value.
pub fn pairs(evaluator: &mut Evaluator, list: &Value) -> Result<Vec<(Bit, Value, Value)>> {
    let pair = |(guard, pair): (Bit, Value)| match &pair {
        Value::Tuple(parts) | Value::List(parts) if parts.len() == 2 && parts.iter().all(Value::is_number) => {
            Ok((guard, parts[0].clone(), parts[1].clone()))
        }
        _ => Err(Error::input("write a list of pairs of a variable and a number, such as \"[(q[c], 1)]\"")),
    };
    evaluator.guarded_items(list)?.into_iter().map(pair).collect()
}

/// The slot that the first half of a pair names. `None` for a variable with only one value, which is a constant here.
pub fn target(graph: &Graph, variables: &Variables, variable: &Linear) -> Result<Option<u32>> {
    let slot = if let (&[(atom, 1)], 0) = (variable.terms(), variable.offset) { graph.slot_of(atom) } else { None };
    let is_fixed = variables.list.iter().any(|own| own.width() == 1 && variable.as_constant() == Some(own.low.into()));
    if slot.is_none() && !is_fixed {
        return Err(Error::input("only a variable can be set, and its subscript cannot depend on variables"));
    }
    Ok(slot)
}
