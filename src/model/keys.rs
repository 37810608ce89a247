//! Every key of a model file: the one list behind spelling checks and the JSON Schema.

use serde_json::{Map, Value, json};

pub struct Key {
    pub name: &'static str,
    shape: Shape,
    about: &'static str,
}

enum Shape {
    Text,
    Flag,
    /// A number, an expression in a string, or an array of those.
    Expression,
    OneOf(&'static [&'static str]),
    FlagOrList,
    List,
    Table(&'static [Key]),
    /// A table whose keys the user chooses.
    Names,
}

const fn key(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, shape, about }
}

use Shape::{Expression, Flag, FlagOrList, List, Names, OneOf, Table, Text};

/// The newest version of the model format.
pub const FORMAT: i64 = 1;

pub const TOP: &[Key] = &[
    key("version", Expression, "The version of the model format; 1 if left out."),
    key("title", Text, "A name for the problem."),
    key("oeis", Text, "Its A-number."),
    key("offset", Expression, "The first index of a b-file, for games and nested sweeps."),
    key("terms", OneOf(&["solve", "count", "count --up-to-symmetry"]), "The command that gives the sequence's terms."),
    key("edited", List, "The keys that `--set` has changed, as a certificate or a split records them."),
    key("params", Names, "Integer parameters with their defaults."),
    key("requires", Names, "Named conditions on the parameters, outside of which the model is refused."),
    key("board", Table(BOARD), "The cells; the infinite square lattice if left out."),
    key("define", Names, "Named values and functions, each able to use those above it."),
    key("stones", Table(STONES), "A stepping-stones problem."),
    key("game", Table(GAME), "Sprague-Grundy values."),
    key("walk", Table(WALK), "The expected length of a random walk."),
    key("vars", Names, "Variables with a value in each cell: \"bool\", or a range such as \"1..n\"."),
    key("scalars", Names, "Variables of the whole board."),
    key("constraints", Names, "Named conditions on the variables."),
    key("goal", Table(GOAL), "What to maximize or minimize."),
    key("symmetry", Table(SYMMETRY), "What `count --up-to-symmetry` also treats as the same."),
];

const BOARD: &[Key] = &[
    key("lattice", OneOf(&["square", "hex", "triangle", "cubic"]), "The shape of the cells."),
    key("size", Expression, "One length for every axis, or a list of lengths."),
    key("radius", Expression, "The cells within this many king moves of the origin."),
    key("draw", Text, "A picture, top row first: `.` a cell, `#` a hole, a number a given."),
    key("where", Expression, "Keeps the cells for which this holds, in x, y and z."),
    key("wrap", FlagOrList, "true for a torus, or the axes that wrap."),
];

const STONES: &[Key] = &[
    key("neighbours", Text, "The piece that reaches a cell's neighbours; king by default."),
    key("blocking", Flag, "Only the nearest stone on each ray counts."),
    key("start", Expression, "The values of the start stones, or \"any\" for any number of ones."),
    key("next", Expression, "The value that follows k."),
    key("rule", Expression, "Where stone k may go, in k, total and touching."),
];

const GAME: &[Key] = &[
    key("piece", Text, "The piece that moves to lower-numbered cells."),
    key("order", Text, "spiral, antidiagonals, rows, or a sort key such as \"(y, -x)\"."),
    key("cells", Expression, "How many cells to number."),
    key("misere", Flag, "A cell with no move has value 1."),
    key("select", Expression, "Which cells give a term, in index, x, y and value."),
    key("report", Expression, "The term, in index, x, y and value."),
];

const WALK: &[Key] = &[
    key("step", Text, "The piece whose steps the walker takes; edge by default."),
    key("island", Expression, "Choose this many cells to make the walk longest."),
    key("start", Expression, "The first cell on a finite board; the best one if left out."),
];

const GOAL: &[Key] =
    &[key("maximize", Expression, "A number to make large."), key("minimize", Expression, "A number to make small.")];

const SYMMETRY: &[Key] = &[
    key("swap", List, "Lists of variables that may be exchanged."),
    key("translate", Flag, "Shifted copies of a pattern are the same."),
];

impl Key {
    /// The keys that this table may have, unless the user chooses them.
    pub fn children(&self) -> Option<&'static [Key]> {
        if let Table(keys) = self.shape { Some(keys) } else { None }
    }

    fn schema(&self) -> Value {
        let expression = json!({"type": ["string", "integer", "boolean", "array"]});
        let mut schema = match self.shape {
            Text => json!({"type": "string"}),
            Flag => json!({"type": "boolean"}),
            Expression => expression,
            OneOf(choices) => json!({"enum": choices}),
            FlagOrList => json!({"type": ["boolean", "array"], "items": {"enum": ["x", "y", "z"]}}),
            List => json!({"type": "array"}),
            Table(keys) => table_schema(keys),
            Names => json!({"type": "object", "additionalProperties": expression}),
        };
        schema["description"] = self.about.into();
        schema
    }
}

fn table_schema(keys: &[Key]) -> Value {
    let properties: Map<String, Value> = keys.iter().map(|key| (key.name.to_owned(), key.schema())).collect();
    json!({"type": "object", "properties": properties, "additionalProperties": false})
}

pub fn schema() -> Value {
    let mut schema = table_schema(TOP);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "Quadrille model".into();
    schema
}
