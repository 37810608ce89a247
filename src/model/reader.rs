//! The order in which a model's tables are read, and the reading of single keys.

use std::sync::{Arc, OnceLock};

use super::document::Item;
use super::{Constraints, Game, Kind, Model, Problem, Stones, Walk, constraints, keys};
use crate::board::{Board, Piece};
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::eval::{Evaluator, Formula, IntFunction, Meaning, Scope, Value};
use crate::syntax::Form;

pub struct Reader<'a> {
    pub scope: Arc<Scope>,
    pub budget: &'a Budget,
    pub warnings: Vec<String>,
}

/// The tables that each pose a problem, and the names that their keys bind.
const PROBLEMS: [(&str, &[&str]); 5] = [
    ("stones", &["k", "total", "touching"]),
    ("game", &["index", "x", "y", "value"]),
    ("walk", &[]),
    ("vars", &[]),
    ("scalars", &[]),
];

pub fn read(model: &Model, budget: &Budget) -> Result<Problem> {
    let document = &*model.document;
    let (table, mut reserved) = problem_table(model)?;
    let condition = document.get("board").and_then(|board| board.get("where"));
    let lattice = super::board::lattice(document)?;
    if condition.is_some() || table.name == "game" {
        reserved.extend(&["x", "y", "z"][..lattice.dimension()]);
    }
    let mut scope = Scope::new(model.source.clone(), reserved);
    let params = model.declare_params(&mut scope, budget)?;
    let mut reader = Reader { scope: Arc::new(scope), budget, warnings: Vec::new() };
    if let Some(version) = document.get("version")
        && reader.int(version)? != keys::FORMAT
    {
        return Err(version.error(format!("this release reads version {} of the model format", keys::FORMAT)));
    }
    for item in document.entries_of("requires")? {
        if reader.int(item)? == 0 {
            return Err(item.error(format!("the model is not valid for {}", super::show_params(&params))));
        }
    }
    constraints::declare_variables(document, reader.scope_mut())?;
    let definitions = document.entries_of("define")?.iter().map(|item| reader.define(item));
    let definitions = definitions.collect::<Result<Vec<_>>>()?;
    let board = Arc::new(super::board::read(&reader, document, lattice)?);
    reader.scope_mut().set_board(board.clone());
    for formula in definitions.iter().flatten().filter(|formula| !formula.uses_variables) {
        Evaluator::new(&reader.scope, budget).run(formula, &[], |_, _| Ok(()))?;
    }
    let condition = condition.filter(|_| !board.is_finite());
    if let Some(condition) = condition.filter(|_| table.name != "game") {
        return Err(condition.error("only a game can have `where` on an infinite board; give `size` or `radius`"));
    }
    let kind = match table.name.as_str() {
        "stones" => Kind::Stones(Stones::read(&mut reader, table, &board)?),
        "game" => Kind::Game(Game::read(&mut reader, table, &board, condition)?),
        "walk" => Kind::Walk(Walk::read(&mut reader, table, &board)?),
        _ => Kind::Constraints(Constraints::read(&mut reader, document, table, &board)?),
    };
    let offset = document.get("offset").map_or(Ok(0), |item| reader.int(item))?;
    let Reader { scope, warnings, .. } = reader;
    Ok(Problem { model: Model { params, ..model.clone() }, offset, scope, board, kind, warnings })
}

fn problem_table(model: &Model) -> Result<(&Item, Vec<&'static str>)> {
    let mut posed = PROBLEMS.iter().filter_map(|(name, reserved)| Some((model.document.get(name)?, reserved.to_vec())));
    let Some((table, reserved)) = posed.next() else {
        let message = "the model poses no problem: it needs [stones], [game], [walk] or [vars]";
        return Err(model.source.error(&(0..0), message));
    };
    let has_variables = matches!(table.name.as_str(), "vars" | "scalars");
    let companions = ["constraints", "goal", "symmetry"].iter().filter_map(|name| model.document.get(name));
    match posed.map(|other| other.0).chain(companions).next().filter(|_| !has_variables) {
        Some(other) => Err(other.error(format!("a model poses one problem, and this one has [{}]", table.name))),
        None => Ok((table, reserved)),
    }
}

impl Reader<'_> {
    pub fn scope_mut(&mut self) -> &mut Scope {
        Arc::get_mut(&mut self.scope).expect("names are declared before any function holds the scope")
    }

    /// Declares a definition. For a value, returns a formula that reads it.
    fn define(&mut self, item: &Item) -> Result<Option<Formula>> {
        let head = crate::syntax::parse(&item.name, &|_| item.key_span.clone());
        let malformed = || Error::input("write a name, or a function's head such as \"around(c)\"").at(&item.key_span);
        let head = head.map_err(|_| item.blame(malformed()))?;
        let (name, arguments) = match &head.form {
            Form::Name(name) => (name, None),
            Form::Call(name, arguments) => {
                let names = arguments.iter().map(|argument| match &argument.form {
                    Form::Name(name) => Ok(name.text.as_str()),
                    _ => Err(item.blame(malformed())),
                });
                (name, Some(names.collect::<Result<Vec<&str>>>()?))
            }
            _ => return Err(item.blame(malformed())),
        };
        let body = Arc::new(self.formula(item, arguments.as_deref().unwrap_or(&[]))?);
        let label = body.label.clone();
        let meaning =
            if arguments.is_some() { Meaning::Function(body) } else { Meaning::Definition(body, OnceLock::new()) };
        self.scope_mut().declare(&name.text, &item.key_span, meaning)?;
        arguments.is_none().then(|| self.scope.bind(label, head.clone(), &[])).transpose()
    }

    pub fn formula(&self, item: &Item, arguments: &[&str]) -> Result<Formula> {
        self.scope.bind(format!("`{}`", item.path), item.expr()?, arguments)
    }

    pub fn function(&self, item: &Item, arguments: &[&str]) -> Result<IntFunction> {
        Ok(IntFunction::new(&self.scope, self.formula(item, arguments)?, self.budget))
    }

    pub fn constant<T>(&self, item: &Item, finish: impl FnOnce(&mut Evaluator, Value) -> Result<T>) -> Result<T> {
        Evaluator::new(&self.scope, self.budget).run(&self.formula(item, &[])?, &[], finish)
    }

    pub fn int(&self, item: &Item) -> Result<i64> {
        self.constant(item, |_, value| value.int())
    }

    pub fn count(&self, item: &Item) -> Result<i64> {
        let value = self.int(item)?;
        if value < 0 { Err(item.error(format!("this must not be negative, and it is {value}"))) } else { Ok(value) }
    }

    pub fn piece(&mut self, item: &Item, board: &Board) -> Result<Piece> {
        let piece = Evaluator::new(&self.scope, self.budget).piece(&item.expr()?, board.lattice);
        let piece = piece.map_err(|error| item.blame(error))?;
        self.warnings.extend(super::board::short_side_warning(board, &piece));
        Ok(piece)
    }
}
