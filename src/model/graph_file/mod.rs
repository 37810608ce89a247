//! Files of graphs: DIMACS, graph6, and lists of edges. Each becomes an expression, which the model then holds.

mod dimacs;
mod edge_list;
mod graph6;
mod lines;

use std::path::Path;

use itertools::Itertools;

use quadrille_model::diagnostic::{Result, Source};
use quadrille_model::lang::{Model, check_graph_is_alone};

use super::named_graph::Named;
use lines::{Line, error, no_graph};

/// What spreadsheets write in a cell that has no value. These are not comments.
const CELL_ERRORS: [&str; 7] = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"];

/// The model with its graph in the place of `graph_file`, if it has that key. A file that is in none of the folders is
/// reported only when the board is read, since another board may yet be set.
pub fn load(model: Model, folders: &[&Path]) -> Result<Model> {
    let document = model.document.clone();
    let Some(board) = document.get("board") else { return Ok(model) };
    let Some(item) = board.get("graph_file") else { return Ok(model) };
    check_graph_is_alone(item, board.entries()?)?;
    let name = item.text()?;
    let Some(path) = folders.iter().map(|folder| folder.join(name)).find(|path| path.exists()) else {
        return Ok(model);
    };
    let file = Source::read(&path).map_err(|error| item.blame(error))?;
    let expression = read(&file)?.expression().map_err(|error| error.context(file.name()))?;
    model.holding_graph(item, &expression)
}

fn read(file: &Source) -> Result<Named> {
    if let Some(cell) = CELL_ERRORS.iter().find_map(|mark| file.text().matches(mark).next()) {
        return Err(error(file, cell, "this is a spreadsheet's error, and not a vertex"));
    }
    let is_data = |text: &&str| {
        !text.is_empty() && !text.starts_with(['#', '%']) && !text.starts_with("sep=") && *text != graph6::HEADER
    };
    let texts = file.text().lines().map(str::trim).filter(is_data).collect_vec();
    let first = *texts.first().ok_or_else(|| no_graph(file))?;
    if first.starts_with([':', '&']) || first.starts_with(">>sparse6") {
        return Err(error(file, first, "this is sparse6 or digraph6; save the graph as graph6, or as a list of edges"));
    }
    if first.starts_with("<?xml")
        || first.starts_with("{\"")
        || first == "graph ["
        || first == "{"
        || first.ends_with(" {")
    {
        return Err(error(file, first, "GraphML, GML, DOT and JSON are not read; save the graph as a list of edges"));
    }
    if file.name().ends_with(".g6") || texts.iter().all(|text| graph6::is_like(text)) {
        return graph6::read(file, &texts);
    }
    if texts.iter().any(|text| dimacs::is_like(text)) {
        return dimacs::read(file, &texts);
    }
    edge_list::read(file, &texts.into_iter().filter_map(Line::of_table).collect_vec())
}
