//! The `[board]` table.

use std::collections::BTreeMap;

use super::Reader;
use super::document::{Content, Item};
use crate::board::{Board, Cell, Frame, Lattice, Piece};
use crate::diagnostic::{Error, Result};

pub const AXES: [&str; 3] = ["x", "y", "z"];

pub fn lattice(document: &Item) -> Result<Lattice> {
    let Some(item) = document.get("board").and_then(|board| board.get("lattice")) else { return Ok(Lattice::Square) };
    item.choice("lattice", &Lattice::ALL.map(|lattice| (lattice.name(), lattice)))
}

/// The keys of `[board]` that give a graph.
pub const GRAPH_KEYS: [&str; 2] = ["graph", "graph_file"];

/// Refuses any other of the board's keys beside the one that gives a graph.
pub fn check_graph_is_alone(graph: &Item, keys: &[Item]) -> Result<()> {
    match keys.iter().find(|item| item.name != graph.name) {
        Some(other) => Err(other.error(format!("a board that is given by `{}` has no other keys", graph.name))),
        None => Ok(()),
    }
}

/// The key `graph`, if the board is one.
pub fn graph_key(document: &Item) -> Result<Option<&Item>> {
    let entries = document.entries_of("board")?;
    let Some(graph) = entries.iter().find(|item| GRAPH_KEYS.contains(&item.name.as_str())) else { return Ok(None) };
    check_graph_is_alone(graph, entries)?;
    // Opening a model puts the graph in the place of a file that is there. A certificate is not opened in that way, so it
    // never reads a file outside itself.
    if graph.name == "graph_file" {
        return Err(graph.error(format!("no file `{}` was found beside the model", graph.text()?)));
    }
    Ok(Some(graph))
}

pub fn read(reader: &Reader, document: &Item, lattice: Lattice) -> Result<Board> {
    let Some(table) = document.get("board") else { return Ok(Board::new(lattice, None)) };
    let mut shapes = ["size", "radius", "draw"].into_iter().filter_map(|key| table.get(key));
    let shape = shapes.next();
    let wrap = wrapped_axes(table, lattice)?;
    if let Some(second) = shapes.next() {
        return Err(second.error("give only one of `size`, `radius` and `draw`"));
    } else if wrap.contains(&true) && table.get("size").is_none() {
        return Err(table.require("wrap")?.error("a board that wraps needs `size`"));
    }
    let board = match shape {
        None => return Ok(Board::new(lattice, None)),
        Some(item) if item.name == "size" => sized(reader, item, lattice, wrap)?,
        Some(item) if item.name == "radius" => round(reader, item, lattice)?,
        Some(item) => drawn(reader, item, lattice)?,
    };
    let Some(condition) = table.get("where") else { return Ok(board) };
    let condition = reader.function(condition, &AXES[..lattice.dimension()])?;
    board.retain(reader.budget, |cell| Ok(condition.call(&cell.0.map(i64::from)[..lattice.dimension()])? != 0))
}

fn wrapped_axes(table: &Item, lattice: Lattice) -> Result<[bool; 3]> {
    let axes = &[("x", 0), ("y", 1), ("z", 2)][..lattice.dimension()];
    let mut wrap = [false; 3];
    match (table.get("wrap"), table.flag("wrap")) {
        (_, Ok(wraps)) => wrap[..axes.len()].fill(wraps),
        (Some(Item { content: Content::Array(names), .. }), _) => {
            for item in names {
                wrap[item.choice("axis", axes)?] = true;
            }
        }
        _ => {
            let advice = "write `true` for a torus, or a list of axes such as [\"x\"] for a cylinder; \
                          twisted boards, such as Möbius strips and Klein bottles, are not supported";
            return Err(table.require("wrap")?.error(advice));
        }
    }
    Ok(wrap)
}

fn sized(reader: &Reader, item: &Item, lattice: Lattice, wrap: [bool; 3]) -> Result<Board> {
    reader.constant(item, |evaluator, value| {
        let sides: Vec<i64> = match value.int() {
            Ok(side) => vec![side; lattice.dimension()],
            Err(_) => evaluator.items(&value)?.iter().map(|side| side.int()).collect::<Result<_>>()?,
        };
        if sides.len() != lattice.dimension() {
            return Err(Error::input(format!("the {} lattice has {} axes", lattice.name(), lattice.dimension())));
        } else if let Some(side) = sides.iter().find(|&&side| side < 0) {
            return Err(Error::input(format!("a size must not be negative, and this is {side}")));
        } else if lattice == Lattice::Triangle && sides.iter().zip(wrap).any(|(side, wraps)| wraps && side % 2 == 1) {
            return Err(Error::input("on the triangle lattice a side that wraps must be even"));
        }
        Ok(Board::new(lattice, Some(Frame::new(Cell::ORIGIN, &sides, wrap)?)))
    })
}

fn round(reader: &Reader, item: &Item, lattice: Lattice) -> Result<Board> {
    let radius = reader.count(item)?.min(1 << 24) as i32;
    let corner = Piece::king(lattice).reach() * radius;
    let sides: Vec<i64> = lattice.coordinates(corner).iter().map(|half| 2 * half + 1).collect();
    let board = Board::new(lattice, Some(Frame::new(-corner, &sides, [false; 3]).map_err(|error| item.blame(error))?));
    match lattice {
        Lattice::Square | Lattice::Cubic => Ok(board),
        Lattice::Hex | Lattice::Triangle => {
            board.retain(reader.budget, |cell| Ok(lattice.king_distance(cell) <= radius))
        }
    }
}

fn drawn(reader: &Reader, item: &Item, lattice: Lattice) -> Result<Board> {
    if lattice == Lattice::Cubic {
        return Err(item.error("a drawing is flat; on the cubic lattice use `size` and `where`"));
    }
    let rows: Vec<&str> = item.text()?.lines().map(str::trim).filter(|row| !row.is_empty()).collect();
    let is_spaced = rows.iter().any(|row| row.contains(char::is_whitespace));
    let blame = |part: &str, message: String| item.blame(Error::input(message).at(&item.locator(part)(0..part.len())));
    let mut marked = BTreeMap::new();
    let mut width = None;
    for (row, y) in rows.iter().zip((0..rows.len() as i32).rev()) {
        let marks: Vec<&str> =
            if is_spaced { row.split_whitespace().collect() } else { row.matches(|_| true).collect() };
        let width = *width.get_or_insert(marks.len());
        if marks.len() != width {
            return Err(blame(
                row,
                format!("the drawing is ragged: this row has {} cells, the first {width}", marks.len()),
            ));
        }
        for (mark, x) in marks.into_iter().zip(0..).filter(|&(mark, _)| mark != "#") {
            let value = (mark != ".").then(|| mark.parse()).transpose();
            let unreadable = |_| blame(mark, format!("`{mark}` is not `.` (a cell), `#` (a hole) or a number"));
            marked.insert(Cell::flat(x, y), value.map_err(unreadable)?);
        }
    }
    let frame = Frame::new(Cell::ORIGIN, &[width.unwrap_or(0) as i64, rows.len() as i64], [false; 3])?;
    let board = Board::new(lattice, Some(frame)).retain(reader.budget, |cell| Ok(marked.contains_key(&cell)))?;
    Ok(board.with_given(marked.into_iter().filter_map(|(cell, value)| Some((cell, value?))).collect()))
}

pub fn short_side_warning(board: &Board, piece: &Piece) -> Option<String> {
    let warning = "a side that wraps is so short that two steps of a piece coincide";
    (board.wraps() && board.merges_steps(piece)).then(|| warning.to_owned())
}
