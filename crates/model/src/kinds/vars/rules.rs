//! The tables `[constraints]` and `[goal]`, and what they are about.

use std::sync::{Arc, OnceLock};

use super::flips::{self, FLIP_KEYS, Flips};
use super::{generators, symmetry, variables};
use crate::diagnostic::Result;
use crate::ir::{Breaking, Declared, Instance, Sense, Variables};
use crate::lang::Reader;
use crate::lang::eval::Formula;
use crate::lang::keys::Shape::{Each, Expression, Flag, Names, Table, Text};
use crate::lang::keys::{Key, key};

pub const VARS: Key =
    key("vars", Names, "Arrays over the cells, or \"name[SET]\" over any set: \"bool\", or a range such as \"1..n\".");
pub const SCALARS: Key = key("scalars", Names, "Variables with no index.");
pub const CONSTRAINTS: Key = key("constraints", Names, "Named conditions on the variables.");
pub const SYMMETRY: Key = key("symmetry", Table(symmetry::KEYS), "What else is the same.");
pub const SYMMETRIES: Key = key("symmetries", Each(generators::KEYS), "Generators of further symmetries, by name.");

pub const KEYS: &[Key] = &[
    VARS,
    SCALARS,
    key("helpers", Names, "Arrays that are not printed, counted or compared."),
    CONSTRAINTS,
    key("goal", Table(GOAL), "What to optimise."),
    SYMMETRY,
    SYMMETRIES,
];

pub const GOAL: &[Key] = &[
    key("maximize", Expression, "A number to make large."),
    key("minimize", Expression, "A number to make small."),
    key("minimal", Text, "A Boolean array in which no single true variable can be made false."),
    key("maximal", Text, "A Boolean array in which no single false variable can be made true."),
    key("first_infeasible", Text, "A parameter to raise from its default until there is no solution."),
    key("first_feasible", Text, "A parameter to raise from its default until there is a solution."),
    key("monotone", Flag, "Assumes that there is only one threshold, so that only the values beside it are checked."),
];

pub struct Vars {
    pub variables: Arc<Variables>,
    /// Each under its name.
    pub constraints: Vec<(String, Formula)>,
    pub goal: Option<(Sense, Formula)>,
    /// From `minimal` and `maximal`.
    pub flips: Vec<Flips>,
    pub declared: Declared,
    pub(super) instance: OnceLock<Instance>,
    /// If not, the instance is all there is to replay.
    pub(super) has_formulas: bool,
    /// Set by a run that has shown the declared symmetries to hold, so that it does that once. No checker reads it.
    pub symmetries_are_shown: OnceLock<()>,
    /// Likewise for the symmetries that a run has chosen to break.
    pub breaking: OnceLock<Breaking>,
}

impl Vars {
    pub fn read(reader: &mut Reader) -> Result<Vars> {
        let document = &reader.model.document.clone();
        let variables = Arc::new(variables::read(reader, document)?);
        let constraints = read_constraints(reader)?;
        let goal = read_goal(reader)?;
        let declared = document.get("symmetry").map(|table| symmetry::read(reader, table, &variables)).transpose()?;
        let generators = generators::read(reader, &variables)?.into();
        let declared = Declared { reads_clues: reader.scope.reads_clues(), generators, ..declared.unwrap_or_default() };
        Ok(Vars {
            flips: flips::read(reader, &variables)?,
            variables,
            constraints,
            goal,
            declared,
            instance: OnceLock::new(),
            has_formulas: true,
            symmetries_are_shown: OnceLock::new(),
            breaking: OnceLock::new(),
        })
    }

    /// Rules that were not written out, but made from those of the plane. `goal` is what their score comes from.
    pub fn of_instance(instance: Instance, goal: Option<&Formula>) -> Vars {
        Vars {
            variables: instance.variables.clone(),
            constraints: Vec::new(),
            goal: goal.filter(|_| instance.score.is_some()).map(|goal| (Sense::Maximize, goal.clone())),
            flips: Vec::new(),
            declared: Declared::default(),
            instance: instance.into(),
            has_formulas: false,
            symmetries_are_shown: OnceLock::new(),
            breaking: OnceLock::new(),
        }
    }
}

/// Each under its name.
pub fn read_constraints(reader: &Reader) -> Result<Vec<(String, Formula)>> {
    let mut constraints = Vec::new();
    for item in reader.model.document.entries_of("constraints")? {
        let formula = reader.scope.bind(format!("constraint `{}`", item.name), item.expr()?, &[])?;
        constraints.push((item.name.clone(), formula));
    }
    Ok(constraints)
}

pub fn read_goal(reader: &Reader) -> Result<Option<(Sense, Formula)>> {
    let entries = reader.model.document.entries_of("goal")?;
    let entries = entries.iter().filter(|item| FLIP_KEYS.iter().all(|key| key.0 != item.name));
    let (monotone, aims): (Vec<_>, Vec<_>) = entries.partition(|item| item.name == "monotone");
    if let Some(item) = monotone.first().filter(|_| !aims.iter().any(|aim| aim.name.starts_with("first_"))) {
        return Err(item.error("this goes beside `first_infeasible` or `first_feasible`"));
    }
    match aims[..] {
        [item] if item.name == "maximize" => Ok(Some((Sense::Maximize, reader.formula(item, &[])?))),
        [item] if item.name == "minimize" => Ok(Some((Sense::Minimize, reader.formula(item, &[])?))),
        [first, second, ..] => Err(second.error(format!("give `{}` or `{}`, not both", first.name, second.name))),
        _ => Ok(None),
    }
}
