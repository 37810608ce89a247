//! From a model to the problem that it poses.

use std::sync::{Arc, LazyLock};

use itertools::Itertools;

use super::threshold::{self, Threshold};
use super::{Problem, Rules};
use crate::board::Board;
use crate::budget::Budget;
use crate::diagnostic::{Cause, Result, Source};
use crate::kinds::game::{self, Game};
use crate::kinds::plane::Plane;
use crate::kinds::puzzle::{self, Puzzle};
use crate::kinds::shape::{self, Shape};
use crate::kinds::stones::{self, Stones};
use crate::kinds::vars::{self, Vars};
use crate::kinds::walk::{self, Walk};
use crate::lang::keys::{self, Key};
use crate::lang::{Item, Model, Reader, graph_key};

/// How a kind of problem is recognised and read.
struct Kind {
    /// The tables that pose such a problem.
    tables: &'static [&'static str],
    /// Every table that the kind reads.
    keys: &'static [Key],
    /// The names that its keys bind.
    reserved: &'static [&'static str],
    /// Whether its board may be a graph.
    takes_graphs: bool,
    /// Is given the posing table. It has the reader read the board when it is ready for that.
    read: fn(&mut Reader, &Item) -> Result<Posed>,
}

type Posed = (Arc<Board>, Rules);

/// A puzzle has variables too, so it is looked for first.
const KINDS: [Kind; 6] = [
    Kind {
        tables: &["stones"],
        keys: stones::KEYS,
        reserved: &["k", "total", "touching"],
        takes_graphs: false,
        read: read_stones,
    },
    Kind {
        tables: &["game"],
        keys: game::KEYS,
        reserved: &["index", "x", "value"],
        takes_graphs: false,
        read: read_game,
    },
    Kind { tables: &["walk"], keys: walk::KEYS, reserved: &[], takes_graphs: false, read: read_walk },
    Kind { tables: &["puzzle"], keys: puzzle::KEYS, reserved: &[], takes_graphs: true, read: read_puzzle },
    Kind { tables: &["vars", "scalars"], keys: vars::KEYS, reserved: &[], takes_graphs: true, read: read_vars },
    Kind { tables: &["shape"], keys: shape::KEYS, reserved: shape::RESERVED, takes_graphs: false, read: read_shape },
];

/// Every key that a model may have.
pub static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let of_kinds = KINDS.iter().flat_map(|kind| kind.keys);
    keys::SHARED.iter().chain(of_kinds).copied().unique_by(|key| key.name).collect()
});

/// Parses the TOML, and refuses keys that no kind of problem has.
pub fn parse_model(source: Source) -> Result<Model> {
    Model::from_source(source, &KEYS)
}

impl Problem {
    pub fn read(model: &Model, budget: &Budget) -> Result<Problem> {
        let document = &*model.document;
        let (kind, table) = posed_kind(model)?;
        let is_foreign = |item: &&Item| keys::SHARED.iter().chain(kind.keys).all(|key| key.name != item.name);
        if let Some(other) = document.entries()?.iter().find(is_foreign) {
            return Err(other.error(format!("a model poses one problem, and this one has [{}]", table.name)));
        }
        if let Some(graph) = graph_key(document)?.filter(|_| !kind.takes_graphs) {
            return Err(
                graph.error(format!("[{}] needs a lattice; only a model with variables takes a graph", table.name))
            );
        }
        let mut reader = Reader::new(model, kind.reserved, budget)?;
        let (board, rules) = (kind.read)(&mut reader, table)?;
        let offset = match document.get("offset") {
            Some(item) => reader.int(item)?,
            None => 0,
        };
        let given = model.params.clone();
        let Reader { model, scope, warnings, .. } = reader;
        Ok(Problem { model, given, offset, scope, board, rules, warnings })
    }
}

/// The first kind that the model has a table of, with that table.
fn posed_kind(model: &Model) -> Result<(&'static Kind, &Item)> {
    for kind in &KINDS {
        if let Some(table) = kind.tables.iter().find_map(|name| model.document.get(name)) {
            return Ok((kind, table));
        }
    }
    let tables = KINDS.iter().map(|kind| format!("[{}]", kind.tables[0])).join(", ");
    Err(model.source.error(&(0..0), format!("the model poses no problem: it needs one of {tables}")))
}

fn read_stones(reader: &mut Reader, table: &Item) -> Result<Posed> {
    let board = reader.board()?;
    let stones = Stones::read(reader, table, &board)?;
    Ok((board, Rules::Stones(Box::new(stones))))
}

fn read_game(reader: &mut Reader, table: &Item) -> Result<Posed> {
    let (board, condition) = reader.board_with_condition()?;
    let game = Game::read(reader, table, &board, condition.as_ref())?;
    Ok((board, Rules::Game(Box::new(game))))
}

fn read_walk(reader: &mut Reader, table: &Item) -> Result<Posed> {
    let board = reader.board()?;
    let walk = Walk::read(reader, table, &board)?;
    Ok((board, Rules::Walk(walk)))
}

fn read_shape(reader: &mut Reader, table: &Item) -> Result<Posed> {
    let (board, shape) = Shape::read(reader, table)?;
    Ok((board, Rules::Shape(Box::new(shape))))
}

fn read_puzzle(reader: &mut Reader, table: &Item) -> Result<Posed> {
    let puzzle = Puzzle::read(reader, table)?;
    Ok((puzzle.instance.variables.board.clone(), Rules::Puzzle(Box::new(puzzle))))
}

fn read_vars(reader: &mut Reader, _: &Item) -> Result<Posed> {
    let vars = match Vars::read(reader) {
        // Some array or definition is over the cells, and there is no end to them.
        Err(error) if error.cause() == Cause::Endless => {
            *reader = Reader::new(&reader.model, &[], reader.budget)?;
            let (board, plane) = Plane::read(reader)?;
            return Ok((board, Rules::Plane(Box::new(plane))));
        }
        vars => vars?,
    };
    let board = vars.variables.board.clone();
    let rules = match threshold::sought(&reader.model.document) {
        Some((sought, item)) => Rules::Threshold(Box::new(Threshold::new(reader, sought, item, vars)?)),
        None => Rules::Vars(Box::new(vars)),
    };
    Ok((board, rules))
}
