//! The kinds of problem. Each folder holds one: its keys, its referee, its witnesses, and the engines that serve it alone.

pub mod game;
pub mod puzzle;
pub mod stones;
pub mod vars;
pub mod walk;

use std::sync::{Arc, LazyLock};

use itertools::Itertools;

use crate::board::Board;
use crate::budget::Budget;
use crate::diagnostic::Result;
use crate::lang::keys::{self, Key};
use crate::lang::{Item, Model, Reader};
use crate::run::{Kind, Problem};

const REGISTER: [Entry; 5] = [stones::ENTRY, game::ENTRY, walk::ENTRY, puzzle::ENTRY, vars::ENTRY];

/// How a kind is recognised and read.
pub struct Entry {
    /// The tables that pose such a problem.
    tables: &'static [&'static str],
    /// Every table that the kind reads.
    keys: &'static [Key],
    /// The names that its keys bind.
    reserved: &'static [&'static str],
    /// Is given the posing table, and has the reader read the board when it is ready for that.
    read: fn(&mut Reader, &Item) -> Result<Read>,
}

type Read = (Arc<Board>, Box<dyn Kind>);

pub static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
    keys::SHARED.iter().chain(REGISTER.iter().flat_map(|entry| entry.keys)).copied().unique_by(|key| key.name).collect()
});

pub fn read(model: &Model, budget: &Budget) -> Result<Problem> {
    let document = &*model.document;
    let posed =
        REGISTER.iter().find_map(|entry| Some((entry, entry.tables.iter().find_map(|name| document.get(name))?)));
    let Some((entry, table)) = posed else {
        let tables = REGISTER.iter().map(|entry| format!("[{}]", entry.tables[0])).join(", ");
        return Err(model.source.error(&(0..0), format!("the model poses no problem: it needs one of {tables}")));
    };
    let is_foreign = |item: &&Item| keys::SHARED.iter().chain(entry.keys).all(|key| key.name != item.name);
    if let Some(other) = document.entries()?.iter().find(is_foreign) {
        return Err(other.error(format!("a model poses one problem, and this one has [{}]", table.name)));
    }
    let mut reader = Reader::new(model, entry.reserved, budget)?;
    let (board, kind) = (entry.read)(&mut reader, table)?;
    let offset = document.get("offset").map_or(Ok(0), |item| reader.int(item))?;
    let Reader { model, scope, warnings, .. } = reader;
    Ok(Problem { model, offset, scope, board, kind, warnings })
}
