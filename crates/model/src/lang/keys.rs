//! The keys of a model file, behind both spelling checks and the JSON Schema. Each kind lists its own.

use serde_json::{Map, Value, json};

use Shape::{Each, Expression, Flag, FlagOrList, List, Names, OneOf, Table, Text};

#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub name: &'static str,
    shape: Shape,
    about: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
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
    /// The same, of tables that have these keys.
    Each(&'static [Key]),
}

pub const fn key(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, shape, about }
}

/// The newest version of the model format.
pub const FORMAT: i64 = 1;

pub const TERMS: [&str; 3] = ["solve", "count", "count --up-to-symmetry"];

pub const SHARED: &[Key] = &[
    key("version", Expression, "The version of the model format; 1 if left out."),
    key("title", Text, "A name for the problem."),
    key("oeis", Text, "Its A-number."),
    key("offset", Expression, "The first index of a b-file, for games and nested sweeps."),
    key("terms", OneOf(&TERMS), "The command that gives the sequence's terms."),
    key("edited", List, "The keys that `--set` has changed, as a certificate or a split records them."),
    key("params", Names, "Integer parameters with their defaults."),
    key("requires", Names, "Named conditions on the parameters, outside of which the model is refused."),
    key("board", Table(BOARD), "The cells; the infinite square lattice if left out."),
    key("define", Names, "Named values and functions, each able to use those above it."),
];

const BOARD: &[Key] = &[
    key("lattice", OneOf(&["square", "hex", "triangle", "cubic"]), "The shape of the cells."),
    key("size", Expression, "One length for every axis, or a list of lengths."),
    key("radius", Expression, "The cells within this many king moves of the origin."),
    key("draw", Text, "A picture, top row first: `.` a cell, `#` a hole, a number a given."),
    key("graph", Text, "A graph in place of a lattice, such as \"prism(n)\". Its vertices are the cells."),
    key("graph_file", Text, "The same from a file beside the model: DIMACS, graph6, or a list of edges."),
    key("where", Expression, "Keeps the cells for which this holds, in x, y and z."),
    key("wrap", FlagOrList, "true for a torus, or the axes that wrap."),
];

impl Key {
    /// The keys that this table may have, unless the user chooses them.
    pub fn children(&self) -> Option<&'static [Key]> {
        if let Table(keys) = self.shape { Some(keys) } else { None }
    }

    /// The keys that each of this table's own tables may have.
    pub fn grandchildren(&self) -> Option<&'static [Key]> {
        if let Each(keys) = self.shape { Some(keys) } else { None }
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
            Each(keys) => json!({"type": "object", "additionalProperties": table_schema(keys)}),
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

pub fn schema(keys: &[Key]) -> Value {
    let mut schema = table_schema(keys);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "Quadrille model".into();
    schema
}
