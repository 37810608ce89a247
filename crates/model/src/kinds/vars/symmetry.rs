//! The table `[symmetry]`.

use itertools::Itertools;

use crate::board::Freedom;
use crate::diagnostic::{Error, Result, optional, unknown};
use crate::ir::{Declared, Variable, Variables};
use crate::lang::keys::Shape::{Expression, Flag, List, OneOf};
use crate::lang::keys::{Key, key};
use crate::lang::{Item, Reader};
use crate::limits;

pub const KEYS: &[Key] = &[
    key("swap", List, "Lists of variables that may be exchanged."),
    key("translate", Flag, "Shifted copies of a pattern are the same."),
    key("values", List, "Arrays whose values may be permuted."),
    key("indices", Expression, "Things that may be permuted inside every index."),
    GROUP,
];

pub const GROUP: Key = key("group", OneOf(&["all", "turns", "shifts"]), "The motions of the board that count.");

fn place(item: &Item, variables: &[Variable]) -> Result<usize> {
    let name = item.text()?;
    let names = variables.iter().map(|variable| variable.name.as_str());
    names.clone().position(|other| other == name).ok_or_else(|| item.error(unknown("variable", name, names)))
}

pub fn read(reader: &Reader, table: &Item, variables: &Variables) -> Result<Declared> {
    let list = &variables.list;
    let mut declared = Declared { translate: table.flag("translate")?, ..Declared::default() };
    for item in table.get("values").map_or(Ok(&[][..]), Item::array)? {
        let array = place(item, list)?;
        if list[array].width() > limits::PERMUTED_VALUES {
            return Err(item.blame(Error::too_large("the range", limits::PERMUTED_VALUES, "values that are permuted")));
        } else if declared.translate && variables.is_placed[array] {
            return Err(item.error("`translate` takes 0 for an empty cell, so these values cannot also be permuted"));
        }
        if !declared.values.contains(&array) && !list[array].slots.is_empty() {
            declared.values.push(array);
        }
    }
    for group in table.get("swap").map_or(Ok(&[][..]), Item::array)? {
        let places: Vec<usize> = group.array()?.iter().map(|item| place(item, list)).collect::<Result<_>>()?;
        if !places.windows(2).all(|pair| list[pair[0]].is_like(&list[pair[1]])) {
            return Err(group.error("variables that are exchanged must be of one kind and have the same range"));
        } else if !places.iter().map(|place| declared.values.contains(place)).all_equal() {
            return Err(group.error("of variables that are exchanged, all or none must be in `values`"));
        }
        declared.swaps.push(places);
    }
    if let Some(item) = table.get("indices") {
        declared.indices = super::variables::read_set(reader, item, item.expr()?)?;
        if let Some(vertices) = &variables.on_graph {
            let marked = optional(super::variables::marked_set(reader, &vertices.graph.marked().into(), item.expr()?))?;
            let marked = marked.filter(|keys| keys.len() == declared.indices.len());
            declared.indices = marked.ok_or_else(|| item.error("this picks out vertices by their names"))?;
        }
        let leaves =
            |array: &Variable| item.error(format!("permuting these leads out of the indices of `{}`", array.name));
        variables.index_generators(&declared.indices).map_err(leaves)?;
    }
    declared.freedom = table.get("group").map_or(Ok(Freedom::All), |item| item.choice("group", &Freedom::NAMED))?;
    if variables.on_graph.is_some() && declared.translate {
        return Err(table.require("translate")?.error("a graph has no shifts"));
    }
    if variables.on_graph.is_some() && declared.freedom == Freedom::Turns {
        let advice = "a graph has no turns; write \"all\" for its automorphisms, or \"shifts\" for none of them";
        return Err(table.require("group")?.error(advice));
    }
    Ok(declared)
}
