//! Replaying a shape, by the plain definitions of its measures.

use itertools::Itertools;

use super::Shape;
use crate::board::{Board, Cell};
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::groups::Groups;
use crate::ir::Bit;
use crate::lang::eval::{Evaluator, Pieces, Scope, Subject};

/// The goal's value, if there is a goal. The cells are sorted, and shifted to their standard place.
pub fn replay(scope: &Scope, rules: &Shape, cells: &mut Vec<Cell>, budget: &Budget) -> Result<Option<i64>> {
    let lattice = rules.piece.lattice();
    if let Some(&cell) = cells.iter().duplicates().next() {
        return Err(Error::wrong(format!("the shape has the cell {} twice", lattice.show(cell))));
    }
    if cells.len() != rules.size {
        return Err(Error::wrong(format!(
            "the shape has {} cells, and the model asks for {}",
            cells.len(),
            rules.size
        )));
    }
    *cells = lattice.shifted_home(cells);
    let mut groups = Groups::new(cells.len());
    for (own, &cell) in cells.iter().enumerate() {
        for other in rules.piece.targets(cell).filter_map(|other| cells.binary_search(&other).ok()) {
            groups.join(own, other);
        }
    }
    if (0..cells.len()).any(|own| groups.leader(own) != 0) {
        return Err(Error::wrong("the cells are not all joined"));
    }
    let board = Board::of_shape(lattice, cells)?;
    let subject = Subject { board: Some(&board), measures: lattice.measures(cells, rules.reads())? };
    let mut evaluator = Evaluator::on_shape(scope, budget, subject, Pieces::default());
    judge(&mut evaluator, scope, rules).map_err(Error::valueless_as_wrong)
}

fn judge(evaluator: &mut Evaluator, scope: &Scope, rules: &Shape) -> Result<Option<i64>> {
    for rule in &rules.constraints {
        if evaluator.constraint(rule)? != Bit::TRUE {
            return Err(scope.origin(rule).blame(Error::wrong(format!("broken{}", evaluator.explain(rule)?))));
        }
    }
    rules.goal.as_ref().map(|(_, goal)| evaluator.run(goal, &[], |_, value| value.int())).transpose()
}
