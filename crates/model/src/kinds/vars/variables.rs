//! The tables `[vars]`, `[scalars]` and `[helpers]`.

use std::sync::Arc;

use crate::budget::Budget;
use crate::diagnostic::{Error, Result, optional};
use crate::ir::{Index, Keys, SimpleGraph, Variable, Variables, Vertices};
use crate::lang::eval::{Evaluator, Formula, Meaning, Value};
use crate::lang::syntax::{self, Expr, Form};
use crate::lang::{Item, Reader};
use crate::limits;

/// A range with more values than this counts towards the limit by its digits.
const NARROW: u128 = 1024;

/// The name in a key, and the set in its brackets.
pub(super) fn read_key(item: &Item) -> Result<(String, Option<Expr>)> {
    if !item.name.contains('[') {
        return Ok((item.name.clone(), None));
    }
    let head = syntax::parse(&item.name, &|_| item.key_span.clone()).map_err(|error| item.blame(error))?;
    match head.form {
        Form::Index(parts) => match *parts {
            [Expr { form: Form::Name(name), .. }, set] => Some((name.text, Some(set))),
            _ => None,
        },
        _ => None,
    }
    .ok_or_else(|| item.blame(Error::input("write a name and one set, such as \"mark[range(n)]\"").at(&item.key_span)))
}

/// The items of a list that can index an array.
pub fn read_set(reader: &Reader, item: &Item, set: Expr) -> Result<Keys> {
    let formula = reader.scope.bind(format!("`{}`", item.path), set, &[])?;
    if formula.uses_variables {
        return Err(item.blame(Error::input("a set of indices cannot depend on variables").at(&formula.expr.span)));
    }
    keys_of(&mut Evaluator::new(&reader.scope, reader.budget), &formula, reader.budget)
}

fn keys_of(evaluator: &mut Evaluator, set: &Formula, budget: &Budget) -> Result<Keys> {
    evaluator.run(set, &[], |evaluator, list| {
        let mut keys = Keys::default();
        for (value, place) in evaluator.items(&list)?.iter().zip(0..) {
            budget.check_at(place)?;
            if !keys.insert(Value::key(value)?) {
                return Err(Error::input(format!("the index {} is repeated", value.key()?)));
            }
        }
        Ok(keys)
    })
}

/// Makes the variables' names known. Each comes with its key, and with the set in its brackets unless that is `cells`.
pub fn declare<'d>(reader: &mut Reader, document: &'d Item) -> Result<Vec<(&'d Item, Option<Expr>, Variable)>> {
    let mut declared = Vec::new();
    for table in ["vars", "scalars", "helpers"] {
        for item in document.entries_of(table)? {
            let (name, set) = read_key(item)?;
            if table == "scalars" && set.is_some() {
                return Err(item.error("a scalar has no index; an array goes in [vars]"));
            }
            let key = item.path.clone();
            let index = if table == "scalars" { Index::Scalar } else { Index::Cells };
            let variable = Variable { name, key, low: 0, high: 0, index, slots: 0..0, is_helper: table == "helpers" };
            reader.scope_mut().declare(&variable.name, &item.key_span, Meaning::Variable(variable.clone()))?;
            let set = set.filter(|set| !matches!(&set.form, Form::Name(name) if name.text == "cells"));
            declared.push((item, set, variable));
        }
    }
    Ok(declared)
}

/// Declares the variables, so that definitions can use them; reads those and the board; and then gives the variables
/// their indices and ranges, which can depend on both.
pub fn read(reader: &mut Reader, document: &Item) -> Result<Variables> {
    let declared = declare(reader, document)?;
    let board = reader.board()?;
    let mut list = Vec::new();
    let mut first = 0;
    let mut literals = 0;
    let graph = reader.scope.graph().cloned();
    let mut sets = Vec::new();
    for (item, set, mut variable) in declared {
        if let Some(set) = &set {
            variable.index = Index::Keys(Arc::new(read_set(reader, item, set.clone())?));
        } else if let (Some(graph), Index::Cells) = (&graph, &variable.index) {
            variable.index = Index::Keys(Arc::new(graph.vertices.clone()));
        }
        sets.push(set);
        (variable.low, variable.high) = read_range(reader, item)?;
        let slots = match &variable.index {
            Index::Scalar => 1,
            Index::Cells => board.listing().map_err(|error| item.blame(error))?.cells.len(),
            Index::Keys(keys) => keys.len(),
        };
        if slots > 0 && variable.low > variable.high {
            return Err(item.error(format!("the range {}..{} is empty", variable.low, variable.high)));
        }
        let width = variable.width();
        literals += slots * if width > NARROW { width.ilog2() as usize } else { (width as usize - 1).max(1) };
        if literals > limits::NODES {
            return Err(item.blame(Error::too_large("the model", limits::NODES, "values of variables in all")));
        }
        variable.slots = first..first + slots;
        first += slots;
        reader.scope_mut().complete(variable.clone());
        list.push(variable);
    }
    let mut variables = Variables::new(board, list);
    if let Some(graph) = graph {
        variables.on_graph = Some(Box::new(find_vertices(reader, graph, &variables, sets)?));
    }
    Ok(variables)
}

/// The items of a set on the marked graph.
pub(super) fn marked_set(reader: &Reader, marked: &Arc<SimpleGraph>, set: Expr) -> Result<Keys> {
    let mut evaluator = Evaluator::new(&reader.scope, reader.budget);
    evaluator.set_simple_graph(marked.clone());
    keys_of(&mut evaluator, &reader.scope.bind("", set, &[])?, reader.budget)
}

/// `sets` has the set of each array that is not over the cells.
fn find_vertices(
    reader: &Reader,
    graph: Arc<SimpleGraph>,
    variables: &Variables,
    sets: Vec<Option<Expr>>,
) -> Result<Vertices> {
    let marked = Arc::new(graph.marked());
    let mut list = variables.list.clone();
    let mut opaque = None;
    for (variable, set) in list.iter_mut().zip(sets).filter(|own| own.0.index != Index::Scalar) {
        let keys = match set {
            None => Some(marked.vertices.clone()),
            Some(set) => optional(marked_set(reader, &marked, set))?,
        };
        match keys
            .filter(|keys| keys.len() == variable.slots.len() && !keys.iter().any(|key| marked.has_broken_mark(key)))
        {
            Some(keys) => variable.index = Index::Keys(Arc::new(keys)),
            None => opaque = Some(variable.name.clone()),
        }
    }
    Ok(Vertices {
        graph,
        marks: marked.vertices.clone(),
        marked: Variables::new(variables.board.clone(), list),
        opaque,
    })
}

/// The two ends of a range, or `None` for "bool".
pub(super) fn range_ends(item: &Item) -> Result<Option<[Expr; 2]>> {
    let Some((low, high)) = item.text()?.split_once("..") else {
        let advice = "write \"bool\", or a range such as \"1..n\"";
        return if item.word()? == "bool" { Ok(None) } else { Err(item.error(advice)) };
    };
    Ok(Some([item.expr_in(low)?, item.expr_in(high)?]))
}

pub fn read_range(reader: &Reader, item: &Item) -> Result<(i64, i64)> {
    let Some([low, high]) = range_ends(item)? else { return Ok((0, 1)) };
    let end = |expr| {
        let formula = reader.scope.bind(format!("`{}`", item.path), expr, &[])?;
        Evaluator::new(&reader.scope, reader.budget).run(&formula, &[], |_, value| value.int())
    };
    Ok((end(low)?, end(high)?))
}
