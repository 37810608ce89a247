//! The tables `[vars]`, `[scalars]`, `[constraints]`, `[goal]` and `[symmetry]`.

use super::document::Item;
use super::reader::Reader;
use crate::board::Board;
use crate::diagnostic::{Error, Result, unknown};
use crate::eval::{Evaluator, Formula, Meaning, Scope, Variable};
use crate::limits;

pub struct Constraints {
    pub variables: Vec<Variable>,
    /// For each slot, the index of its variable.
    pub owners: Vec<usize>,
    /// Each constraint under its name.
    pub rules: Vec<(String, Formula)>,
    pub goal: Option<(Sense, Formula)>,
    /// Lists of variables, by index, that counting may exchange.
    pub swaps: Vec<Vec<usize>>,
    pub translate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    Maximize,
    Minimize,
}

impl Sense {
    /// A value times this is a *score*, which is always maximised.
    pub fn sign(self) -> i128 {
        if self == Sense::Maximize { 1 } else { -1 }
    }
}

fn declarations(document: &Item) -> Result<impl Iterator<Item = (&Item, bool)>> {
    let per_cell = document.entries_of("vars")?.iter().map(|item| (item, true));
    Ok(per_cell.chain(document.entries_of("scalars")?.iter().map(|item| (item, false))))
}

/// Makes the variables' names known, so that definitions can use them before their ranges are.
pub(super) fn declare_variables(document: &Item, scope: &mut Scope) -> Result<()> {
    declarations(document)?.try_for_each(|(item, per_cell)| {
        let variable = Variable { name: item.name.clone(), low: 0, high: 0, per_cell, first_slot: 0 };
        scope.declare(&item.name, &item.key_span, Meaning::Variable(variable))
    })
}

impl Constraints {
    pub(super) fn read(reader: &mut Reader, document: &Item, table: &Item, board: &Board) -> Result<Constraints> {
        let (mut variables, mut owners, mut literals) = (Vec::new(), Vec::new(), 0);
        for (item, per_cell) in declarations(document)? {
            let (low, high) = read_range(reader, item)?;
            let slots = if per_cell { board.listing().map_err(|error| table.blame(error))?.cells.len() } else { 1 };
            if slots > 0 && low > high {
                return Err(item.error(format!("the range {low}..{high} is empty")));
            }
            literals += slots * high.saturating_sub(low).max(1) as usize;
            if literals > limits::NODES {
                return Err(item.blame(Error::too_large("the model", limits::NODES, "values of variables in all")));
            }
            let variable = Variable { name: item.name.clone(), low, high, per_cell, first_slot: owners.len() };
            owners.resize(owners.len() + slots, variables.len());
            reader.scope_mut().complete(variable.clone());
            variables.push(variable);
        }
        let rules = document.entries_of("constraints")?.iter().map(|item| {
            Ok((item.name.clone(), reader.scope.bind(format!("constraint `{}`", item.name), item.expr()?, &[])?))
        });
        let rules = rules.collect::<Result<_>>()?;
        let goal = match document.entries_of("goal")? {
            [] => None,
            [item] if item.name == "maximize" => Some((Sense::Maximize, reader.formula(item, &[])?)),
            [item] => Some((Sense::Minimize, reader.formula(item, &[])?)),
            [_, second, ..] => return Err(second.error("give `maximize` or `minimize`, not both")),
        };
        let symmetry = document.get("symmetry");
        let swaps = symmetry.and_then(|table| table.get("swap")).map_or(Ok(&[][..]), Item::array)?;
        let swaps = swaps.iter().map(|group| read_swap(group, &variables)).collect::<Result<_>>()?;
        let translate = symmetry.map_or(Ok(false), |table| table.flag("translate"))?;
        Ok(Constraints { variables, owners, rules, goal, swaps, translate })
    }

    pub fn owner(&self, slot: usize) -> &Variable {
        &self.variables[self.owners[slot]]
    }

    /// "q[1, 2]", or a scalar's name.
    pub fn slot_name(&self, board: &Board, slot: usize) -> String {
        let variable = self.owner(slot);
        match board.listing().ok().filter(|_| variable.per_cell) {
            Some(listing) => {
                let cell = board.lattice.show(listing.cells[slot - variable.first_slot]);
                format!("{}[{}]", variable.name, cell.trim_matches(['(', ')']))
            }
            None => variable.name.clone(),
        }
    }

    /// The warning, if any, about the pieces that an evaluation of the constraints has met.
    pub fn piece_warning(board: &Board, evaluator: &Evaluator) -> Option<String> {
        evaluator.pieces_used().find_map(|piece| super::board::short_side_warning(board, piece))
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
