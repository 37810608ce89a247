//! Reading a `[vars]` model that has no finite board.

use std::sync::Arc;

use super::PERIODS;
use crate::board::{Board, Periods};
use crate::diagnostic::{Error, Result};
use crate::ir::plane::{Arrays, Density, Form};
use crate::ir::{Index, Root, Sense, Variable};
use crate::kinds::vars::{declare, read_constraints, read_goal, read_range};
use crate::lang::eval::{Evaluator, Formula, Scope};
use crate::lang::{Item, Reader};

pub struct Plane {
    /// Each under its name.
    pub constraints: Vec<(String, Formula)>,
    pub goal: Option<(Sense, Formula)>,
    pub form: Form,
}

/// An array as it is declared. It has no set if it is over the cells.
struct Declaration<'d> {
    item: &'d Item,
    set: Option<Formula>,
    variable: Variable,
}

/// What is evaluated to give the form.
struct Text<'t> {
    scope: &'t Scope,
    arrays: &'t [Declaration<'t>],
    constraints: &'t [(String, Formula)],
    goal: Option<&'t (Sense, Formula)>,
}

fn refuse_finite_keys(document: &Item) -> Result<()> {
    let inner = |table: &str, key: &str| document.get(table).and_then(|table| table.get(key));
    let refusals = [
        (document.entries_of("scalars")?.first(), "a scalar is read everywhere, so it is not local"),
        (document.get("symmetry"), "the symmetries of local rules are found without it"),
        (document.get("symmetries"), "the symmetries of local rules are found without it"),
        (inner("goal", "first_feasible"), "sweep the parameter instead, as in `-p k=1..9`"),
        (inner("goal", "first_infeasible"), "sweep the parameter instead, as in `-p k=1..9`"),
        (inner("goal", "minimal"), "say in a constraint that each chosen cell is needed"),
        (inner("goal", "maximal"), "say in a constraint that each other cell is blocked"),
        (inner("board", "where"), "take coordinates `%` a constant in the rules instead"),
    ];
    for (item, why) in refusals {
        if let Some(item) = item {
            return Err(
                item.error(format!("this needs a finite board, so give `[board]` a `size`; on an infinite one, {why}"))
            );
        }
    }
    Ok(())
}

impl Plane {
    pub fn read(reader: &mut Reader) -> Result<(Arc<Board>, Plane)> {
        let document = &reader.model.document.clone();
        refuse_finite_keys(document)?;
        let declared = declare(reader, document)?;
        let (board, _) = reader.board_and_definitions()?;
        let mut arrays = Vec::new();
        for (item, set, mut variable) in declared {
            (variable.low, variable.high) = read_range(reader, item)?;
            if variable.low > variable.high {
                return Err(item.error(format!("the range {}..{} is empty", variable.low, variable.high)));
            }
            if variable.name == PERIODS {
                return Err(item
                    .error(format!("a pattern on an infinite board has `{PERIODS}` of its own; choose another name")));
            }
            let set = set.map(|set| reader.scope.bind(format!("`{}`", item.path), set, &[])).transpose()?;
            if set.is_some() {
                variable.index = Index::Keys(Arc::default());
            }
            arrays.push(Declaration { item, set, variable });
        }
        let constraints = read_constraints(reader)?;
        let goal = read_goal(reader)?;
        let text = Text { scope: &reader.scope, arrays: &arrays, constraints: &constraints, goal: goal.as_ref() };

        // A remainder that differs from shift to shift starts the reading again, with fewer shifts.
        let mut periods = Periods::of_lattice(board.lattice);
        loop {
            let no_arrays = Arrays::new(board.lattice, periods);
            let mut evaluator = Evaluator::on_plane(&reader.scope, reader.budget, Arc::new(no_arrays.clone()));
            match text.form(&mut evaluator, no_arrays) {
                Ok(form) => return Ok((board, Plane { constraints, goal, form })),
                Err(error) => periods = evaluator.wants_periods().ok_or(error)?,
            }
        }
    }
}

impl Text<'_> {
    fn add_arrays(&self, evaluator: &mut Evaluator, arrays: &mut Arrays) -> Result<()> {
        for Declaration { item, set, variable } in self.arrays {
            let indices = match set {
                Some(set) => evaluator.run(set, &[], |evaluator, set| evaluator.indices_on_plane(&set))?,
                None => evaluator.cells_on_plane().and_then(|cells| evaluator.indices_on_plane(&cells))?,
            };
            if let Err(index) = arrays.add(variable.clone(), &indices) {
                let why = format!("the index {} is repeated, or holds no whole cell", index.key());
                return Err(item.blame(Error::input(why).at(&item.key_span)));
            }
        }
        Ok(())
    }

    fn form(&self, evaluator: &mut Evaluator, mut arrays: Arrays) -> Result<Form> {
        self.add_arrays(evaluator, &mut arrays)?;
        let arrays = Arc::new(arrays);
        evaluator.set_arrays(arrays.clone());
        let mut rules = Vec::new();
        for (name, formula) in self.constraints {
            for bit in evaluator.constraint_on_plane(formula)? {
                rules.push(Root { name: name.clone(), bit, origin: self.scope.origin(formula) });
            }
        }
        let mut score = None;
        if let Some((sense, goal)) = self.goal {
            let origin = self.scope.origin(goal);
            let (total, denominator, needed) = evaluator.goal_on_plane(goal)?;
            rules.extend(needed.into_iter().map(|bit| Root {
                name: "the goal".to_owned(),
                bit,
                origin: origin.clone(),
            }));
            score = Some(Density { total: &total * sense.sign(), denominator, origin });
        }
        let graph = std::mem::take(&mut evaluator.graph);
        Ok(Form { arrays, graph, sites: evaluator.sites(), rules, score })
    }
}
