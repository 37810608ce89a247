//! The tables `[puzzle]` and `[moves]`, and what they compile to.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use crate::diagnostic::{Error, Result};
use crate::ir::{Bit, Graph, Instance, Linear, Root};
use crate::kinds::vars::updates::{cases, pairs, target};
use crate::kinds::vars::{self, Vars};
use crate::lang::eval::{Evaluator, Formula, Value};
use crate::lang::keys::Shape::{Each, Expression, Table, Text};
use crate::lang::keys::{Key, key};
use crate::lang::{Item, Reader};
use crate::limits;
use crate::witness::Witness;

pub const KEYS: &[Key] = &[
    key("puzzle", Table(PUZZLE), "A start, and perhaps a finish, for moves between positions."),
    key("moves", Each(MOVE), "The kinds of move, by name."),
    vars::VARS,
    vars::SCALARS,
    vars::CONSTRAINTS,
    vars::SYMMETRY,
    vars::SYMMETRIES,
];

const PUZZLE: &[Key] = &[
    key("start", Expression, "What holds in the first position."),
    key("finish", Expression, "What holds in the last. Without it, the farthest position is sought."),
];

const MOVE: &[Key] = &[
    key("for", Text, "The tail of a comprehension: one move for each of its cases."),
    key("if", Expression, "When the move may be made."),
    key("set", Expression, "Pairs of a variable and its new value."),
];

/// One table of `[moves]`.
pub struct Family {
    pub name: String,
    /// The names that `for` binds.
    pub names: Vec<String>,
    pub condition: Formula,
    pub changes: Formula,
}

/// One case of a family.
pub struct Move {
    pub family: Arc<Family>,
    pub arguments: Vec<Value>,
    /// It may be made, and keeps each variable in its range. The constraints are not in this.
    pub guard: Bit,
    /// By slot. A pair that variables leave out of `set` writes the old value.
    pub writes: Vec<(u32, Linear)>,
    /// For each pair of `set` in order: when it is there, and its slot, unless its variable has only one value.
    pub targets: Vec<(Bit, Option<u32>)>,
}

pub struct Puzzle {
    pub positions: Vars,
    pub start: Formula,
    pub finish: Option<Formula>,
    pub moves: Vec<Move>,
    /// Its roots are the constraints.
    pub instance: Instance,
    pub is_start: Root,
    pub is_finish: Option<Root>,
}

/// What the pairs of one `set` do to one variable.
struct Write {
    /// When each pair is there, and its value.
    pairs: Vec<(Bit, Linear)>,
    new: Linear,
}

impl Write {
    /// Whether another pair can be there along with one that has a different value.
    fn may_clash(&self, graph: &mut Graph, is_there: Bit, value: &Linear) -> bool {
        self.pairs
            .iter()
            .any(|(other_is_there, other)| other != value && graph.and([is_there, *other_is_there]) != Bit::FALSE)
    }
}

fn compile(evaluator: &mut Evaluator, positions: &Vars, family: &Arc<Family>, arguments: Vec<Value>) -> Result<Move> {
    let variables = &positions.variables;
    let mut conditions = vec![evaluator.run_with(&family.condition, &arguments, Evaluator::as_condition)?];
    let mut writes = BTreeMap::<u32, Write>::new();
    let mut targets = Vec::new();
    // As in Python, `set` is not looked at where `if` is false outright.
    if conditions[0] != Bit::FALSE {
        evaluator.run_with(&family.changes, &arguments, |evaluator, list| {
            for (is_there, variable, value) in pairs(evaluator, &list)? {
                let old = variable.linear()?;
                let graph = &mut evaluator.graph;
                let slot = target(graph, variables, &old)?;
                let value = value.linear()?;
                let earlier = slot.and_then(|slot| writes.get(&slot));
                if let Some((slot, earlier)) = slot.zip(earlier)
                    && earlier.may_clash(graph, is_there, &value)
                {
                    let name = variables.slot_name(slot as usize);
                    return Err(Error::input(format!("{name} is set twice, to values that may differ")));
                }
                let new = graph.choose(is_there, &value, earlier.map_or(&old, |earlier| &earlier.new));
                let (low, high) = graph.bounds(&old);
                conditions.extend([graph.at_least(&new, low), graph.at_most(&new, high)]);
                if let Some(slot) = slot {
                    let write = writes.entry(slot).or_insert(Write { pairs: Vec::new(), new: old });
                    write.pairs.push((is_there, value));
                    write.new = new;
                }
                targets.push((is_there, slot));
            }
            Ok(())
        })?;
    }
    conditions.push(evaluator.take_requirements());
    let writes = writes.into_iter().map(|(slot, write)| (slot, write.new)).collect();
    Ok(Move { family: family.clone(), arguments, guard: evaluator.graph.and(conditions), writes, targets })
}

impl Puzzle {
    /// The condition on the last position, for work that cannot do without one.
    pub fn required_finish(&self) -> Result<&Root> {
        let lacking = "without a `finish`, only `--engine search` can solve a puzzle, and there is no CNF";
        self.is_finish.as_ref().ok_or_else(|| Error::input(lacking))
    }

    pub fn start_and_moves<'w>(&self, witness: &'w Witness) -> Result<(&'w [i64], &'w [i64])> {
        let parts = witness.values().ok().and_then(|values| values.split_at_checked(self.positions.variables.slots()));
        parts.ok_or_else(|| Error::wrong("this is not a start with its moves"))
    }

    /// The moves that have these numbers.
    pub fn played<'w>(&'w self, numbers: &'w [i64]) -> impl Iterator<Item = &'w Move> {
        numbers.iter().filter_map(|&number| self.moves.get(number as usize))
    }

    pub fn read(reader: &mut Reader, table: &Item) -> Result<Puzzle> {
        let positions = Vars::read(reader)?;
        let document = reader.model.document.clone();
        if let Some(item) = ["values", "translate"].into_iter().find_map(|key| document.get("symmetry")?.get(key)) {
            return Err(item.error("a puzzle's symmetries can only move its variables"));
        }
        if let Some(generator) = positions.declared.generators.iter().find(|own| !own.mapping.values.is_empty()) {
            let item = document.require("symmetries")?.require(&generator.family)?;
            return Err(item.error("a puzzle's symmetries can only move its variables"));
        }
        let start = reader.formula(table.require("start")?, &[])?;
        let finish = table.get("finish").map(|item| reader.formula(item, &[])).transpose()?;
        let mut evaluator = vars::symbolic(&positions.variables, &reader.scope, reader.budget)?;
        let mut moves = Vec::new();
        let mut root = |name: &str, formula| vars::root(&mut evaluator, &reader.scope, name, formula);
        let roots = positions.constraints.iter().map(|(name, formula)| root(name, formula)).collect::<Result<_>>()?;
        let is_start = root("start", &start)?;
        let is_finish = finish.as_ref().map(|finish| root("finish", finish)).transpose()?;
        for item in document.entries_of("moves")? {
            let (names, cases) = cases(reader, item)?;
            let bind = |item: &Item| reader.formula(item, &names.iter().map(String::as_str).collect_vec());
            let condition = bind(&item.get_or("if", "True"))?;
            let changes = bind(item.require("set")?)?;
            if moves.len() + cases.len() > limits::MOVES {
                return Err(item.blame(Error::too_large("the puzzle", limits::MOVES, "moves")));
            }
            let family = Arc::new(Family { name: item.name.clone(), names, condition, changes });
            for case in cases {
                moves.push(compile(&mut evaluator, &positions, &family, case)?);
            }
        }
        moves.retain(|own| own.guard != Bit::FALSE);
        let variables = positions.variables.clone();
        let declared = crate::ir::Declared { reads_clues: reader.scope.reads_clues(), ..positions.declared.clone() };
        let instance =
            Instance { variables, graph: evaluator.graph, roots, score: None, by: None, declared, warning: None };
        Ok(Puzzle { positions, start, finish, moves, instance, is_start, is_finish })
    }
}
