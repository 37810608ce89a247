//! Constraints on a shape that ask the same of each of its cells, wherever that lies.

mod shifts;

use super::functions::Builtin;
use super::{Evaluator, Formula, Meaning, Pieces, Scope, Subject};
use crate::board::{Board, Cell, Lattice, Measures};
use crate::budget::Budget;
use crate::diagnostic::Result;
use crate::lang::syntax::{Binding, Clause, Expr, Form, Name};

fn meaning_of<'a>(scope: &'a Scope, name: &Name) -> Option<&'a Meaning> {
    match name.binding {
        Binding::Global(global) => Some(scope.meaning(global)),
        _ => None,
    }
}

fn is_cells(scope: &Scope, expr: &Expr) -> bool {
    matches!(&expr.form, Form::Name(name) if matches!(meaning_of(scope, name), Some(Meaning::Cells)))
}

/// The `cells` of `all(... for c in cells ...)` or of `not any(... for c in cells ...)`.
fn outer_cells<'e>(scope: &Scope, rule: &'e mut Expr) -> Option<&'e mut Expr> {
    let (call, quantifier) = match &mut rule.form {
        Form::Not(operand) => (&mut operand.form, Builtin::Any),
        form => (form, Builtin::All),
    };
    let Form::Call(name, arguments) = call else { return None };
    if !matches!(meaning_of(scope, name), Some(&Meaning::Builtin(own)) if own == quantifier) {
        return None;
    }
    let Form::Comprehension(_, clauses) = &mut arguments.first_mut()?.form else { return None };
    match clauses.first_mut()? {
        Clause::For(_, list) if is_cells(scope, list) => Some(list),
        _ => None,
    }
}

/// A shape meets the constraint exactly if this holds at each of its cells.
pub struct CellRule<'a> {
    scope: &'a Scope,
    lattice: Lattice,
    /// For each kind of cell, the constraint with only the lattice's first cell of that kind in its outer loop.
    formulas: Vec<Formula>,
    pieces: Pieces,
}

impl<'a> CellRule<'a> {
    /// `None` if the constraint has another form, or may depend on where a cell lies.
    pub fn of(scope: &'a Scope, lattice: Lattice, constraint: &Formula) -> Option<CellRule<'a>> {
        let mut formulas = Vec::new();
        for &cell in lattice.kinds() {
            let mut formula = constraint.clone();
            let list = outer_cells(scope, &mut formula.expr)?;
            let literal = |form| Expr { form, span: list.span.clone() };
            let coordinates = cell.0[..lattice.dimension()].iter().map(|&own| literal(Form::Int(own.into())));
            list.form = Form::List(vec![literal(Form::Tuple(coordinates.collect()))]);
            formulas.push(formula);
        }
        let rule = CellRule { scope, lattice, formulas, pieces: Pieces::default() };
        shifts::is_blind_to_shifts(scope, lattice, constraint).then_some(rule)
    }

    /// Whether it holds at the first cell of a kind, which is one of the sorted `cells`; and the cells that it looked for.
    /// The answer is the same in every shape that agrees on those.
    pub fn judge(&mut self, kind: usize, cells: &[Cell], budget: &Budget) -> Result<(bool, Vec<Cell>)> {
        let board = Board::of_shape(self.lattice, cells)?;
        let subject = Subject { board: Some(&board), measures: Measures::default() };
        let mut evaluator = Evaluator::on_shape(self.scope, budget, subject, std::mem::take(&mut self.pieces));
        evaluator.sought = Some(Vec::new());
        let holds = evaluator.holds(&self.formulas[kind])?;
        let sought = evaluator.sought.take().unwrap_or_default();
        self.pieces = evaluator.into_pieces();
        Ok((holds, sought))
    }
}
