//! An array over a set as text, and the way back. It is drawn if the drawing reads back as itself, and else listed.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use quadrille_model::board::Cell;
use quadrille_model::diagnostic::{Cause, Error, Result, Source};
use quadrille_model::groups::Groups;
use quadrille_model::ir::{Index, Key, Keys, Variable, Variables};
use quadrille_model::lang::syntax::{self, Expr, Form};
use quadrille_model::sorting::Arranged;

use super::lines;
use crate::{Pasted, grid};

/// What the indices of an array are.
pub enum Shape {
    Links(Vec<[Cell; 2]>),
    Tiles(Vec<Vec<Cell>>),
    /// Cells of the board, but not all of them or not in their order.
    Cells(Vec<Cell>),
    /// Whole rows of this length, with each index a pair.
    Table(usize),
    /// Numbers.
    List,
    Other,
}

pub fn keys(array: &Variable) -> &Keys {
    if let Index::Keys(keys) = &array.index { keys } else { unreachable!("the array is over a set") }
}

pub fn shape(variables: &Variables, array: &Variable) -> Shape {
    let keys = keys(array);
    let lattice = variables.board.lattice;
    let is_placed = !keys.is_empty() && variables.is_placed[variables.owners[array.slots.start]];
    let tile = |key: &Key| key.parts().iter().map(|part| part.to_cell(lattice)).collect::<Option<Vec<_>>>();
    let tiles = keys.iter().map(|key| tile(key).filter(|cells| !cells.is_empty())).collect::<Option<Vec<_>>>();
    let cells = keys.iter().map(|key| key.to_cell(lattice)).collect::<Option<Vec<_>>>();
    let rows = keys.iter().map(|key| key.parts().first()).dedup_with_count().map(|row| row.0).collect_vec();
    let is_pair = |key: &Key| key.parts().len() == 2 && key.parts().iter().all(|part| part.int().is_some());
    let columns = keys.iter().map(|key| key.parts().last()).unique().count();
    match (tiles.filter(|_| is_placed), cells.filter(|_| is_placed)) {
        (Some(tiles), _) if tiles.iter().all(|tile| tile.len() == 2) => {
            Shape::Links(tiles.iter().map(|ends| [ends[0], ends[1]]).collect())
        }
        (Some(tiles), _) if array.is_flag() => Shape::Tiles(tiles),
        (_, Some(cells)) => Shape::Cells(cells),
        _ if keys.iter().all(|key| key.int().is_some()) => Shape::List,
        _ if keys.iter().all(is_pair) && rows.iter().all(|&length| length == columns) => Shape::Table(columns),
        _ => Shape::Other,
    }
}

/// "A" to "Z", then "AA".
fn letters(number: usize) -> String {
    let last = char::from(b'A' + (number % 26) as u8);
    if number < 26 { last.into() } else { format!("{}{last}", letters(number / 26 - 1)) }
}

pub fn write(variables: &Variables, array: &Variable, values: &[i64]) -> String {
    let name = &array.name;
    let board = &*variables.board;
    let keys = keys(array);
    let row = |values: &[i64]| format!("[{}]", values.iter().format(", "));
    // On a graph, the names of vertices say more than their places in a list.
    let is_numbered = keys.iter().zip(0..).all(|(key, place)| key.int() == Some(place));
    let drawings = match shape(variables, array) {
        _ if variables.on_graph.is_some() && (array.is_flag() || !is_numbered) => Vec::new(),
        Shape::Links(links) => {
            [lines::draw(board, &links, values), lines::tour(board, &links, values)].into_iter().flatten().collect()
        }
        Shape::Tiles(tiles) => {
            let laid = tiles
                .iter()
                .zip(values)
                .filter(|tile| *tile.1 != 0)
                .map(|tile| tile.0)
                .arranged_by_key(|tile| tile.iter().map(|cell| (cell.z(), -cell.y(), cell.x())).min());
            vec![grid::draw(
                board,
                &laid
                    .zip(0..)
                    .flat_map(|(tile, number)| tile.iter().map(move |&cell| (cell, letters(number))))
                    .collect(),
            )]
        }
        Shape::Cells(cells) => {
            vec![grid::draw(board, &cells.into_iter().zip(values.iter().map(i64::to_string)).collect())]
        }
        Shape::List => return format!("{name} = {}\n", row(values)),
        Shape::Table(columns) => {
            return format!(
                "{name} = [\n{}]\n",
                values.chunks(columns).map(|part| format!("  {},\n", row(part))).join("")
            );
        }
        Shape::Other => Vec::new(),
    };
    let reads_back = |drawing: &String| {
        let source = Source::new("", drawing);
        read(variables, array, &source, Some(source.text())).is_ok_and(|read| read == values)
    };
    match drawings.into_iter().find(reads_back) {
        Some(drawing) => format!("{name}:\n{drawing}"),
        None if array.is_flag() => {
            format!(
                "{name} = {{{}}}\n",
                keys.iter().zip(values).filter(|entry| *entry.1 != 0).map(|entry| entry.0).join(", ")
            )
        }
        None => {
            keys.iter().zip(values).map(|(key, value)| format!("{name}[{}] = {value}\n", key.subscript())).collect()
        }
    }
}

fn constant(expr: &Expr) -> Option<Key> {
    match &expr.form {
        Form::Int(value) => Some(Key::Int(*value)),
        Form::Negate(operand) => constant(operand)?.int()?.checked_neg().map(Key::Int),
        Form::Text(text) => Some(Key::Text(text.clone())),
        Form::Tuple(parts) | Form::List(parts) => parts.iter().map(constant).collect::<Option<_>>().map(Key::Tuple),
        _ => None,
    }
}

/// `text` is what stands under the array's heading. A value that is left out is 0.
pub fn read<'a>(
    variables: &'a Variables,
    array: &Variable,
    source: &'a Source,
    text: Option<&'a str>,
) -> Result<Vec<i64>> {
    let board = &*variables.board;
    let keys = keys(array);
    let name = &array.name;
    let pasted = Pasted::new(board, source, &[]);
    let mut values = vec![0; keys.len()];
    let stray = |part: &str, what: &dyn std::fmt::Display| {
        pasted.error(part, format!("{what} is no index of `{name}`")).because(Cause::Wrong)
    };
    // The parts of "a, b", as one tuple.
    let parse = |part: &str| {
        let parsed = syntax::parse(&format!("[{part}]"), &|span| span).ok().and_then(|expr| constant(&expr));
        parsed.ok_or_else(|| pasted.error(part, "expected integers, strings or tuples of these"))
    };
    let entry = |line: &'a str| line.trim().strip_prefix(name.as_str())?.strip_prefix('[')?.rsplit_once("] =");
    let entries = source.text().lines().filter_map(entry).collect_vec();
    for &(index, value) in &entries {
        let parts = parse(index)?;
        let key = if let [only] = parts.parts() { only } else { &parts };
        values[keys.get_index_of(key).ok_or_else(|| stray(index, key))?] = pasted.number(value.trim())?;
    }
    let Some(text) = text.filter(|_| entries.is_empty()) else {
        let missing = || Error::input(format!("{}: `{name}` is missing; put it under a line `{name}:`", source.name()));
        return (keys.is_empty() || !entries.is_empty()).then_some(values).ok_or_else(missing);
    };
    if let Some((members, _)) = text.trim_start().strip_prefix('{').and_then(|rest| rest.rsplit_once('}')) {
        for key in parse(members)?.parts() {
            let reversed = || keys.get_index_of(&Key::Tuple(key.parts().iter().rev().cloned().collect()));
            values[keys.get_index_of(key).or_else(reversed).ok_or_else(|| stray(members, key))?] = 1;
        }
        return Ok(values);
    }
    match shape(variables, array) {
        Shape::Links(links) => return lines::read(board, &links, &pasted, text),
        Shape::Tiles(tiles) => {
            let places: BTreeMap<BTreeSet<Cell>, usize> = tiles.into_iter().map(BTreeSet::from_iter).zip(0..).collect();
            for (mark, cells) in
                pasted.grid(text)?.into_iter().map(|(cell, mark)| (mark, cell)).into_group_map().into_iter().arranged()
            {
                let whole = BTreeSet::from_iter(cells.iter().copied());
                // People use a letter again for tiles that do not touch.
                for tile in if places.contains_key(&whole) { vec![whole] } else { pieces(variables, &cells) } {
                    values[*places.get(&tile).ok_or_else(|| stray(mark, &format!("the tile `{mark}`")))?] = 1;
                }
            }
        }
        Shape::Cells(_) => {
            let marks = pasted.grid(text)?;
            let numbers = || marks.iter().map(|&(cell, mark)| Ok((cell, pasted.number(mark)?))).collect();
            for ((cell, value), mark) in
                if array.is_flag() { pasted.flags(&marks) } else { numbers() }?.into_iter().zip(&marks)
            {
                let key = Key::cell(board.lattice, cell);
                values[keys.get_index_of(&key).ok_or_else(|| stray(mark.1, &key))?] = value;
            }
        }
        _ => {
            let plain = || {
                text.lines()
                    .filter(|line| !line.contains([':', '=']))
                    .flat_map(|line| line.split([' ', '\t', ',', ';']))
            };
            let items = pasted.items(text)?.unwrap_or_else(|| plain().filter(|word| !word.is_empty()).collect());
            if items.len() != keys.len() {
                return Err(
                    pasted.error(text, format!("`{name}` has {} values, and {} are given", keys.len(), items.len()))
                );
            }
            return items.into_iter().map(|item| pasted.number(item)).collect();
        }
    }
    Ok(values)
}

/// The parts of `cells` that are joined by their edges.
fn pieces(variables: &Variables, cells: &[Cell]) -> Vec<BTreeSet<Cell>> {
    let board = &variables.board;
    let mut groups = Groups::new(cells.len());
    let places: BTreeMap<Cell, usize> = cells.iter().copied().zip(0..).collect();
    for (&cell, &place) in &places {
        let around = board.lattice.edge_neighbours(cell).map(|near| board.wrap(near));
        for &near in around.filter_map(|near| places.get(&near)) {
            groups.join(place, near);
        }
    }
    let mut pieces: BTreeMap<usize, BTreeSet<Cell>> = BTreeMap::new();
    for (cell, place) in places {
        pieces.entry(groups.leader(place)).or_default().insert(cell);
    }
    pieces.into_values().collect()
}
