//! The tables `[vars]`, `[scalars]`, `[constraints]`, `[goal]` and `[symmetry]`.

use std::sync::Arc;

use crate::diagnostic::{Error, Result, unknown};
use crate::ir::{Declared, Index, Variable, Variables};
use crate::lang::eval::{Evaluator, Formula, Meaning};
use crate::lang::keys::Shape::{Expression, Flag, List, Names, Table};
use crate::lang::keys::{Key, key};
use crate::lang::{Item, Reader};
use crate::limits;
use crate::run::Sense;

pub const KEYS: &[Key] = &[
    key("vars", Names, "Variables with a value in each cell: \"bool\", or a range such as \"1..n\"."),
    key("scalars", Names, "Variables of the whole board."),
    key("constraints", Names, "Named conditions on the variables."),
    key("goal", Table(GOAL), "What to maximize or minimize."),
    key("symmetry", Table(SYMMETRY), "What `count --up-to-symmetry` also treats as the same."),
];

const GOAL: &[Key] =
    &[key("maximize", Expression, "A number to make large."), key("minimize", Expression, "A number to make small.")];

const SYMMETRY: &[Key] = &[
    key("swap", List, "Lists of variables that may be exchanged."),
    key("translate", Flag, "Shifted copies of a pattern are the same."),
];

pub struct Rules {
    pub variables: Arc<Variables>,
    /// Each under its name.
    pub constraints: Vec<(String, Formula)>,
    pub goal: Option<(Sense, Formula)>,
    pub declared: Declared,
}

/// Makes the variables' names known, so that definitions can use them; reads those and the board; and then gives
/// the variables their ranges, which can depend on both.
fn read_variables(reader: &mut Reader, document: &Item, table: &Item) -> Result<Variables> {
    let per_cell = document.entries_of("vars")?.iter().map(|item| (item, Index::Cells));
    let declarations = per_cell.chain(document.entries_of("scalars")?.iter().map(|item| (item, Index::Scalar)));
    for (item, index) in declarations.clone() {
        let variable =
            Variable { name: item.name.clone(), key: item.path.clone(), low: 0, high: 0, index, slots: 0..0 };
        reader.scope_mut().declare(&item.name, &item.key_span, Meaning::Variable(variable))?;
    }
    let (board, mut list, mut first, mut literals) = (reader.board()?, Vec::new(), 0, 0);
    for (item, index) in declarations {
        let (low, high) = read_range(reader, item)?;
        let slots =
            if index == Index::Cells { board.listing().map_err(|error| table.blame(error))?.cells.len() } else { 1 };
        if slots > 0 && low > high {
            return Err(item.error(format!("the range {low}..{high} is empty")));
        }
        literals += slots * high.saturating_sub(low).max(1) as usize;
        if literals > limits::NODES {
            return Err(item.blame(Error::too_large("the model", limits::NODES, "values of variables in all")));
        }
        let variable =
            Variable { name: item.name.clone(), key: item.path.clone(), low, high, index, slots: first..first + slots };
        first += slots;
        reader.scope_mut().complete(variable.clone());
        list.push(variable);
    }
    Ok(Variables::new(board, list))
}

impl Rules {
    pub fn read(reader: &mut Reader, table: &Item) -> Result<Rules> {
        let document = &reader.model.document.clone();
        let variables = Arc::new(read_variables(reader, document, table)?);
        let constraints = document.entries_of("constraints")?.iter().map(|item| {
            Ok((item.name.clone(), reader.scope.bind(format!("constraint `{}`", item.name), item.expr()?, &[])?))
        });
        let constraints = constraints.collect::<Result<_>>()?;
        let goal = match document.entries_of("goal")? {
            [] => None,
            [item] if item.name == "maximize" => Some((Sense::Maximize, reader.formula(item, &[])?)),
            [item] => Some((Sense::Minimize, reader.formula(item, &[])?)),
            [_, second, ..] => return Err(second.error("give `maximize` or `minimize`, not both")),
        };
        let symmetry = document.get("symmetry");
        let swaps = symmetry.and_then(|table| table.get("swap")).map_or(Ok(&[][..]), Item::array)?;
        let swaps = swaps.iter().map(|group| read_swap(group, &variables.list)).collect::<Result<_>>()?;
        let translate = symmetry.map_or(Ok(false), |table| table.flag("translate"))?;
        Ok(Rules { variables, constraints, goal, declared: Declared { swaps, translate } })
    }
}

fn read_range(reader: &Reader, item: &Item) -> Result<(i64, i64)> {
    let text = item.text()?;
    let Some((low, high)) = text.split_once("..") else {
        let advice = "write \"bool\", or a range such as \"1..n\"";
        return if item.word()? == "bool" { Ok((0, 1)) } else { Err(item.error(advice)) };
    };
    let end = |part| {
        let formula = reader.scope.bind(format!("`{}`", item.path), item.expr_in(part)?, &[])?;
        Evaluator::new(&reader.scope, reader.budget).run(&formula, &[], |_, value| value.int())
    };
    let (low, high) = (end(low)?, end(high)?);
    if high.saturating_sub(low) >= limits::RANGE {
        return Err(item.blame(Error::too_large("the range", limits::RANGE, "values")));
    }
    Ok((low, high))
}

fn read_swap(group: &Item, variables: &[Variable]) -> Result<Vec<usize>> {
    let index = |item: &Item| {
        let (name, names) = (item.text()?, variables.iter().map(|variable| variable.name.as_str()));
        names.clone().position(|other| other == name).ok_or_else(|| item.error(unknown("variable", name, names)))
    };
    let indexes: Vec<usize> = group.array()?.iter().map(index).collect::<Result<_>>()?;
    match indexes.windows(2).all(|pair| variables[pair[0]].is_like(&variables[pair[1]])) {
        true => Ok(indexes),
        false => Err(group.error("variables that are exchanged must be of one kind and have the same range")),
    }
}
