//! The tables `[symmetries.NAME]`.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::symbolic;
use super::updates::{cases, pairs, target};
use crate::diagnostic::{Error, Result};
use crate::ir::{self, Bit, Generator, Graph, Interpreter, Linear, Mapping, Relabelling, Supports, Variables};
use crate::lang::Reader;
use crate::lang::eval::{Evaluator, Value};
use crate::lang::keys::Shape::{Expression, Text};
use crate::lang::keys::{Key, key};
use crate::limits;

pub const KEYS: &[Key] = &[
    key("for", Text, "The tail of a comprehension: one generator for each of its cases."),
    key("set", Expression, "Pairs of a variable and its new value, which depends on one variable."),
];

pub fn read(reader: &Reader, variables: &Variables) -> Result<Vec<Generator>> {
    let tables = reader.model.document.entries_of("symmetries")?;
    if tables.is_empty() {
        return Ok(Vec::new());
    }
    let mut evaluator = symbolic(variables, &reader.scope, reader.budget)?;
    let mut generators = Vec::new();
    for table in tables {
        let (names, cases) = cases(reader, table)?;
        let changes = reader.formula(table.require("set")?, &names.iter().map(String::as_str).collect_vec())?;
        let entries = (generators.len() + cases.len()).saturating_mul(variables.slots());
        ir::check_entries(entries).map_err(|error| table.blame(error))?;
        for case in cases {
            let name = name(&table.name, &names, &case);
            let read = |evaluator: &mut Evaluator, list| mapping(evaluator, variables, &list, &name);
            let mapping = evaluator.run_with(&changes, &case, read)?;
            generators.push(Generator { family: table.name.clone(), name, mapping });
        }
    }
    Ok(generators)
}

fn name(family: &str, names: &[String], case: &[Value]) -> String {
    let shown = |(name, value): (&String, &Value)| Some(format!("{name} = {}", value.as_key()?));
    match names.iter().zip(case).filter_map(shown).join(", ") {
        arguments if arguments.is_empty() => format!("`{family}`"),
        arguments => format!("`{family}` at {arguments}"),
    }
}

fn mapping(evaluator: &mut Evaluator, variables: &Variables, list: &Value, name: &str) -> Result<Mapping> {
    let no_bijection = |why: String| Error::input(format!("{name} is no bijection: {why}"));
    if evaluator.take_requirements() != Bit::TRUE {
        return Err(no_bijection("a subscript may be out of range, or a `min` or `max` empty".to_owned()));
    }
    let mut new_values = BTreeMap::new();
    for (is_there, variable, value) in pairs(evaluator, list)? {
        if is_there != Bit::TRUE {
            return Err(Error::input("which variables a symmetry sets cannot depend on variables"));
        }
        let Some(slot) = target(&evaluator.graph, variables, &variable.linear()?)? else { continue };
        let value = value.linear()?;
        if new_values.insert(slot, value.clone()).is_some_and(|earlier| earlier != value) {
            return Err(no_bijection(format!("{} is set twice", variables.slot_name(slot as usize))));
        }
    }
    let graph = &evaluator.graph;
    let mut mapping = Mapping::from(variables.identity());
    let mut supports = Supports::default();
    let mut values = vec![0; variables.slots()];
    for (slot, value) in new_values {
        let [source] = *supports.of_all(graph, value.terms().iter().map(|term| term.0)) else {
            let own = variables.slot_name(slot as usize);
            return Err(no_bijection(format!("the new value of {own} has to depend on exactly one variable")));
        };
        mapping.slots[slot as usize] = source;
        let relabelling = relabelling(graph, variables, &value, source as usize, &mut values)?;
        mapping.values.extend(relabelling.map(|relabelling| (slot, relabelling)));
    }
    mapping.check(variables).map_err(no_bijection)?;
    Ok(mapping)
}

/// What `value` makes of the value in `source`, unless it leaves that as it is. `values` is scratch space.
fn relabelling(
    graph: &Graph,
    variables: &Variables,
    value: &Linear,
    source: usize,
    values: &mut [i64],
) -> Result<Option<Relabelling>> {
    if value.offset == 0 && matches!(*value.terms(), [(atom, 1)] if graph.slot_of(atom).is_some()) {
        return Ok(None);
    }
    let variable = variables.owner(source);
    if variable.width() > limits::PERMUTED_VALUES {
        let range = format!("the range of `{}`", variable.name);
        return Err(Error::too_large(range, limits::PERMUTED_VALUES, "values that are permuted"));
    }
    let mut image = |own: i64| {
        values[source] = own;
        Interpreter::new(graph, values).sum(value) as i64
    };
    let relabelling =
        Relabelling { low: variable.low, images: (variable.low..=variable.high).map(&mut image).collect() };
    Ok((!relabelling.is_identity()).then_some(relabelling))
}
