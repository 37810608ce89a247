//! An assignment as JSON.

use serde_json::{Map, Value};

use crate::diagnostic::{Error, Result};
use crate::figure::rows;
use crate::ir::{Index, Key, Variables};

fn write_key(key: &Key) -> Value {
    match key {
        Key::Int(value) => (*value).into(),
        Key::Text(text) => (**text).into(),
        Key::Tuple(parts) => parts.iter().map(write_key).collect(),
    }
}

fn read_key(json: &Value) -> Option<Key> {
    match json {
        Value::String(text) => Some(Key::Text(text.as_str().into())),
        Value::Array(parts) => parts.iter().map(read_key).collect::<Option<_>>().map(Key::Tuple),
        _ => json.as_i64().map(Key::Int),
    }
}

pub fn write(variables: &Variables, values: &[i64]) -> Value {
    let entries = variables.list.iter().map(|variable| {
        let own = values[variable.slots.clone()].iter().copied();
        let json = match &variable.index {
            Index::Scalar => values[variable.slots.start].into(),
            Index::Cells => rows::write_marks(variables.board.lattice, own.zip(variables.cells().iter().copied())),
            Index::Keys(keys) => {
                keys.iter().zip(own).map(|(key, value)| Value::from([write_key(key), value.into()])).collect()
            }
        };
        (variable.name.clone(), json)
    });
    entries.collect::<Map<String, Value>>().into()
}

/// A value that is left out is 0.
pub fn read(variables: &Variables, witness: &Value) -> Result<Vec<i64>> {
    let (board, mut values) = (&variables.board, vec![None; variables.slots()]);
    for variable in &variables.list {
        let own = &mut values[variable.slots.clone()];
        let mut set = |place: Option<usize>, value: i64| place.is_some_and(|place| own[place].replace(value).is_none());
        match &variable.index {
            Index::Scalar => drop(set(Some(0), rows::field(witness, &variable.name)?)),
            Index::Keys(keys) => {
                for (index, value) in rows::field::<Vec<(Value, i64)>>(witness, &variable.name)? {
                    if !set(read_key(&index).and_then(|key| keys.get_index_of(&key)), value) {
                        return Err(Error::wrong(format!(
                            "{index} is no index of `{}`, or is repeated",
                            variable.name
                        )));
                    }
                }
            }
            Index::Cells => {
                for (value, cell) in rows::read_marks(board.lattice, witness, &variable.name)? {
                    if !set(board.listing()?.number(cell), value) {
                        return Err(Error::wrong(format!("{} is off the board or repeated", board.lattice.show(cell))));
                    }
                }
            }
        }
    }
    Ok(values.into_iter().map(|value| value.unwrap_or(0)).collect())
}
