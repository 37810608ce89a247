//! Reading the tables that every kind shares, and single keys.

use std::sync::{Arc, OnceLock};

use super::document::Item;
use super::eval::{Evaluator, Formula, IntFunction, Meaning, Scope, Value};
use super::syntax::Form;
use super::{Model, keys, show_params};
use crate::board::{Board, Cell, Frame, Lattice, Piece};
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};

pub struct Reader<'a> {
    /// The model, with every parameter set.
    pub model: Model,
    pub scope: Arc<Scope>,
    pub budget: &'a Budget,
    pub warnings: Vec<String>,
}

impl<'a> Reader<'a> {
    /// Reads the parameters. `reserved` are the names that the problem's keys bind, and `x` stands for every axis.
    pub fn new(model: &Model, reserved: &[&'static str], budget: &'a Budget) -> Result<Reader<'a>> {
        let document = &*model.document;
        let mut reserved = reserved.to_vec();
        if reserved.contains(&"x") || document.get("board").is_some_and(|board| board.get("where").is_some()) {
            reserved.extend(&super::AXES[..super::board::lattice(document)?.dimension()]);
        }
        let mut scope = Scope::new(model.source.clone(), reserved);
        let mut model = model.clone();
        model.params = model.declare_params(&mut scope, budget)?;
        let reader = Reader { model, scope: Arc::new(scope), budget, warnings: Vec::new() };
        if let Some(version) = document.get("version")
            && reader.int(version)? != keys::FORMAT
        {
            return Err(version.error(format!("this release reads version {} of the model format", keys::FORMAT)));
        }
        for item in document.entries_of("requires")? {
            if reader.int(item)? == 0 {
                return Err(item.error(format!("the model is not valid for {}", show_params(&reader.model.params))));
            }
        }
        Ok(reader)
    }

    /// Reads the definitions, and then the board. If that is infinite, it can have no `where`.
    pub fn board(&mut self) -> Result<Arc<Board>> {
        match self.board_with_condition()? {
            (_, Some(item)) => {
                Err(item.error("only a game can have `where` on an infinite board; give `size` or `radius`"))
            }
            (board, None) => Ok(board),
        }
    }

    /// The same, with the `where` of an infinite board.
    pub fn board_with_condition(&mut self) -> Result<(Arc<Board>, Option<Item>)> {
        let document = &self.model.document.clone();
        let (board, definitions) = self.board_and_definitions()?;
        for formula in definitions.iter().filter(|formula| !formula.uses_variables) {
            Evaluator::new(&self.scope, self.budget).run(formula, &[], |_, _| Ok(()))?;
        }
        let condition =
            document.get("board").and_then(|table| table.get("where")).filter(|_| !board.is_finite()).cloned();
        Ok((board, condition))
    }

    /// The board, and a formula that reads each definition of a value. None of those has been evaluated.
    pub fn board_and_definitions(&mut self) -> Result<(Arc<Board>, Vec<Formula>)> {
        let document = &self.model.document.clone();
        let mut definitions = Vec::new();
        for item in document.entries_of("define")? {
            definitions.extend(self.define(item)?);
        }
        let board = Arc::new(match super::graph_key(document)? {
            Some(item) => self.graph(item)?,
            None => super::board::read(self, document, super::board::lattice(document)?)?,
        });
        self.scope_mut().set_board(board.clone());
        Ok((board, definitions))
    }

    /// Makes a graph the scope's board, and gives the board with no cells that stands for the lattice.
    fn graph(&mut self, item: &Item) -> Result<Board> {
        if let Form::Call(function, _) = item.expr()?.form {
            self.scope.check_makes_graphs(&function).map_err(|error| item.blame(error))?;
        }
        let graph = self.constant(item, |_, value| value.simple_graph())?;
        if graph.is_degenerate {
            let warning =
                "a ring of the graph is so short that some of its edges coincide or are loops; those are left out";
            self.warnings.push(warning.to_owned());
        }
        self.scope_mut().set_graph(graph);
        Ok(Board::new(Lattice::Square, Some(Frame::new(Cell::ORIGIN, &[0, 0], [false; 3])?)))
    }

    pub fn scope_mut(&mut self) -> &mut Scope {
        Arc::get_mut(&mut self.scope).expect("names are declared before any function holds the scope")
    }

    /// Declares a definition. For a value, returns a formula that reads it.
    fn define(&mut self, item: &Item) -> Result<Option<Formula>> {
        let head = super::syntax::parse(&item.name, &|_| item.key_span.clone());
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
