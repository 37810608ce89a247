//! A witness of any kind as named entries, and from JSON.

use serde_json::Value;

use super::{Problem, Rules, no_witnesses};
use crate::board::Cell;
use crate::diagnostic::Result;
use crate::ir::Key;
use crate::kinds::plane::Pattern;
use crate::kinds::{puzzle, vars};
use crate::witness::{Array, Entries, Entry, Witness, rows};

impl Problem {
    /// `None` for the witness of a value that needs no board.
    pub fn entries(&self, witness: &Witness) -> Option<Entries> {
        let lattice = self.board.lattice;
        let listed = |cells: &[Cell]| Entry::Cells(cells.iter().map(|&cell| Key::cell(lattice, cell)).collect());
        match (&self.rules, witness) {
            (Rules::Vars(rules), Witness::Values(values)) => Some(vars::json::entries(&rules.variables, values)),
            (Rules::Threshold(rules), _) => rules.entries(witness),
            (Rules::Plane(rules), _) => Some(Pattern::of_witness(&rules.form.arrays, witness).ok()?.entries()),
            (Rules::Puzzle(rules), _) => puzzle::json::entries(rules, witness),
            (Rules::Stones(_), Witness::Marks(stones)) => {
                let stones = Array::by_cell(lattice, stones.iter().copied());
                Some(Entries::of([("stones", Entry::Array(stones))]))
            }
            (Rules::Walk(_), Witness::Patch { cells, start }) => {
                let start = Entry::Cell(start.map(|cell| Key::cell(lattice, cell)));
                Some(Entries::of([("island", listed(cells)), ("start", start)]))
            }
            (Rules::Shape(_), Witness::Patch { cells, .. }) => Some(Entries::of([("cells", listed(cells))])),
            _ => None,
        }
    }

    pub fn write_json(&self, witness: &Witness) -> Value {
        self.entries(witness).map_or(Value::Null, |entries| entries.json())
    }

    /// What is read has still to be replayed.
    pub fn read_json(&self, json: &Value) -> Result<Witness> {
        let lattice = self.board.lattice;
        let cell = |coordinates: Vec<i64>| rows::cell(lattice, &coordinates);
        let cells = |name| rows::field::<Vec<_>>(json, name)?.into_iter().map(cell).collect::<Result<_>>();
        match &self.rules {
            Rules::Vars(rules) => vars::json::read(&rules.variables, json).map(Witness::Values),
            Rules::Threshold(rules) => rules.read_json(json),
            Rules::Plane(rules) => Pattern::read_json(&rules.form.arrays, json),
            Rules::Puzzle(rules) => puzzle::json::read(rules, json),
            Rules::Stones(_) => rows::read_marks(lattice, json, "stones").map(Witness::Marks),
            Rules::Walk(_) => {
                let start = rows::field::<Option<_>>(json, "start")?.map(cell).transpose()?;
                Ok(Witness::Patch { cells: cells("island")?, start })
            }
            Rules::Shape(_) => Ok(Witness::Patch { cells: cells("cells")?, start: None }),
            Rules::Game(_) => Err(no_witnesses()),
        }
    }
}
