//! Evaluating with a shape for the board.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Evaluator, Scope, Value};
use crate::board::{Board, Measure, Measures, Piece};
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::lang::syntax::{Binding, Expr, Form, Name};

/// What is known of a shape. It has to be all that the formulas [read](super::Formula::of_board).
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub board: Option<&'a Board>,
    pub measures: Measures,
}

/// The pieces that have been named. They are the same for every shape, and slow to work out.
pub type Pieces = FxHashMap<Arc<str>, Arc<Piece>>;

impl<'a> Evaluator<'a> {
    pub fn on_shape(scope: &'a Scope, budget: &'a Budget, subject: Subject<'a>, pieces: Pieces) -> Evaluator<'a> {
        let mut evaluator = Evaluator::new(scope, budget);
        evaluator.subject = Some(subject);
        evaluator.has_own_board = true;
        evaluator.cache.pieces = pieces;
        evaluator
    }

    pub fn into_pieces(self) -> Pieces {
        self.cache.pieces
    }

    pub(super) fn measure(&self, measure: Measure) -> Result<Value> {
        let unknown = || Error::input("only the constraints, the goal and `--by` can read the shape");
        Ok(Value::Int(self.subject.ok_or_else(unknown)?.measures[measure].into()))
    }
}

/// Puts a measure in the place of `len(cells)`, `len(links('edge'))` or `acyclic(links('edge'))`. A rule that reads only
/// measures is judged once for all the shapes that share them.
pub(super) fn name_measure(expr: &mut Expr, is_builtin: &dyn Fn(&str) -> bool) {
    let is = |name: &Name, wanted: &str| name.text == wanted && is_builtin(wanted);
    let Form::Call(function, arguments) = &expr.form else { return };
    let [argument] = &arguments[..] else { return };
    let is_edges = matches!(&argument.form, Form::Call(name, pieces)
        if is(name, "links") && matches!(&pieces[..], [Expr { form: Form::Text(piece), .. }] if &**piece == "edge"));
    let is_cells = matches!(&argument.form, Form::Name(name) if is(name, "cells"));
    let span = expr.span.clone();
    let named = |measure: Measure| {
        Form::Name(Name { text: measure.name().to_owned(), span: span.clone(), binding: Binding::Unbound })
    };
    if is(function, "len") && is_cells {
        expr.form = named(Measure::Size);
    } else if is(function, "len") && is_edges {
        expr.form = named(Measure::Links);
    } else if is(function, "acyclic") && is_edges {
        expr.form = Form::Not(Box::new(Expr { form: named(Measure::Cycles), span: span.clone() }));
    }
}
