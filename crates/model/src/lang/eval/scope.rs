//! The names that a model's expressions can use, and the binding of each use to its meaning.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;

use super::Value;
use super::functions::Builtin;
use crate::board::{Board, Measure, Reads};
use crate::diagnostic::{Error, Origin, Result, Source, Span, unknown};
use crate::ir::{SimpleGraph, Variable};
use crate::lang::syntax::{Binding, Clause, Expr, Form, Name, Pattern, is_name};
use crate::limits;

/// An expression whose names are bound.
#[derive(Clone, Debug)]
pub struct Formula {
    /// What to call it in messages.
    pub label: String,
    pub expr: Expr,
    /// The number of arguments, which are its first locals.
    pub(super) arity: usize,
    pub(super) locals: usize,
    depth: usize,
    pub uses_variables: bool,
    /// What it reads of the board.
    pub of_board: Reads,
    /// The arguments that it reads.
    pub reads: BTreeSet<usize>,
}

#[derive(Clone, Debug)]
pub enum Meaning {
    Builtin(Builtin),
    Cells,
    Clues,
    Given,
    Measure(Measure),
    Parameter(i64),
    Variable(Variable),
    /// A named value, kept once known if it uses no variables.
    Definition(Arc<Formula>, OnceLock<Value>),
    Function(Arc<Formula>),
}

#[derive(Debug)]
pub struct Scope {
    pub source: Source,
    globals: IndexMap<String, Meaning>,
    /// Names that the problem's own keys bind, such as `k`.
    reserved: Vec<&'static str>,
    board: OnceLock<Arc<Board>>,
    graph: Option<Arc<SimpleGraph>>,
    has_measures: bool,
    reads_clues: AtomicBool,
}

/// The key of a built-in whose name a model has taken.
fn hidden(name: &str) -> String {
    format!("the built-in {name}")
}

impl Scope {
    pub fn new(source: Source, reserved: Vec<&'static str>) -> Scope {
        let builtins = Builtin::ALL.iter().map(|&(name, builtin, ..)| (name, Meaning::Builtin(builtin)));
        let globals = builtins.chain([("cells", Meaning::Cells), ("given", Meaning::Given), ("clues", Meaning::Clues)]);
        let globals = globals.map(|(name, meaning)| (name.to_owned(), meaning)).collect();
        Scope {
            source,
            globals,
            reserved,
            board: OnceLock::new(),
            graph: None,
            has_measures: false,
            reads_clues: AtomicBool::new(false),
        }
    }

    pub fn declare(&mut self, name: &str, span: &Span, meaning: Meaning) -> Result<()> {
        // Formulas that are bound already keep the built-in, by its place.
        if let Some((place, _, known)) = self.globals.get_full(name)
            && (matches!(known, Meaning::Clues)
                || matches!(known, Meaning::Builtin(builtin) if builtin.can_be_hidden()))
        {
            let _ = self.globals.replace_index(place, hidden(name));
        }
        let objection = match self.globals.get(name) {
            _ if !is_name(name) => "is not a name: use letters, digits and `_`, and no keyword",
            Some(Meaning::Builtin(_) | Meaning::Cells | Meaning::Given | Meaning::Measure(_)) => {
                "is a built-in name; choose another"
            }
            Some(_) => "is already the name of a parameter, definition or variable",
            None if self.reserved.contains(&name) => "is a built-in name of this problem; choose another",
            None => {
                self.globals.insert(name.to_owned(), meaning);
                return Ok(());
            }
        };
        Err(self.source.error(span, format!("`{name}` {objection}")))
    }

    /// Gives a variable its range and slots, which can depend on definitions and on the board.
    pub fn complete(&mut self, variable: Variable) {
        self.globals.insert(variable.name.clone(), Meaning::Variable(variable));
    }

    pub fn set_board(&mut self, board: Arc<Board>) {
        self.board = board.into();
    }

    /// Makes a graph the board. The lattice's board then has no cells.
    pub fn set_graph(&mut self, graph: Arc<SimpleGraph>) {
        self.graph = Some(graph);
    }

    pub fn graph(&self) -> Option<&Arc<SimpleGraph>> {
        self.graph.as_ref()
    }

    /// Makes the measures of a shape known. No name of the model's may have been declared as one of them.
    pub fn declare_measures(&mut self) {
        self.has_measures = true;
        self.globals.extend(Measure::ALL.map(|measure| (measure.name().to_owned(), Meaning::Measure(measure))));
    }

    pub fn board(&self) -> Result<&Board> {
        self.board.get().map(Arc::as_ref).ok_or_else(|| Error::input("the board cannot be used before it is complete"))
    }

    /// Whether a formula that has been bound names `clues`.
    pub fn reads_clues(&self) -> bool {
        self.reads_clues.load(Ordering::Relaxed)
    }

    pub fn origin(&self, formula: &Formula) -> Origin {
        Origin { label: formula.label.clone(), span: formula.expr.span.clone(), source: self.source.clone() }
    }

    /// A model's value does not hide a built-in function where that is called. So a parameter `graph` spoils no
    /// `graph_file`.
    fn global(&self, name: &str, is_called: bool) -> Option<(usize, &String, &Meaning)> {
        let own = self.globals.get_full(name)?;
        let is_function = matches!(own.2, Meaning::Builtin(_) | Meaning::Function(_));
        if is_called && !is_function { self.globals.get_full(&hidden(name)).or(Some(own)) } else { Some(own) }
    }

    /// Refuses the name of a family that we lack, such as `star`, or of another function, such as `cycle`.
    pub(crate) fn check_makes_graphs(&self, function: &Name) -> Result<()> {
        if let Some((.., Meaning::Builtin(Builtin::Graph(_)) | Meaning::Function(_))) =
            self.global(&function.text, true)
        {
            return Ok(());
        }
        let makers = Builtin::ALL.iter().filter(|entry| matches!(entry.1, Builtin::Graph(_)));
        let names = makers.map(|entry| entry.0).collect::<Vec<_>>().join(", ");
        let message = format!("`{}` makes no graph; give a `graph_file`, or use one of: {names}", function.text);
        Err(Error::input(message).at(&function.span))
    }

    pub(super) fn meaning(&self, global: usize) -> &Meaning {
        &self.globals[global]
    }

    /// The expression of `--by`.
    pub fn bind_by(&self, text: &str) -> Result<Formula> {
        let label = format!("`--by {text}`");
        let expr = crate::lang::syntax::parse(text, &|_| 0..0).map_err(|error| error.context(&label));
        expr.and_then(|expr| self.bind(label, expr, &[])).map_err(Error::unplaced)
    }

    /// Binds the names in `expr`, which may use `arguments` and whatever has been declared so far.
    pub fn bind(&self, label: impl Into<String>, mut expr: Expr, arguments: &[&str]) -> Result<Formula> {
        let label = label.into();
        let arity = arguments.len();
        let visible = arguments.iter().map(|name| name.to_string()).zip(0..).collect();
        let mut binder = Binder {
            scope: self,
            visible,
            locals: arity,
            uses_variables: false,
            of_board: Reads::NOTHING,
            reads: BTreeSet::new(),
        };
        let depth = binder.expr(&mut expr).map_err(|error| error.context(&label).within(&self.source))?;
        let Binder { locals, uses_variables, of_board, mut reads, .. } = binder;
        reads.retain(|&local| local < arity);
        Ok(Formula { label, expr, arity, locals, depth, uses_variables, of_board, reads })
    }
}

struct Binder<'a> {
    scope: &'a Scope,
    visible: Vec<(String, usize)>,
    locals: usize,
    uses_variables: bool,
    of_board: Reads,
    reads: BTreeSet<usize>,
}

impl Binder<'_> {
    /// Returns how deep the expression is, through the definitions that it uses.
    fn expr(&mut self, expr: &mut Expr) -> Result<usize> {
        // TOML spells these in lower case. A model's own names come first.
        if let Form::Name(Name { text, .. }) = &expr.form
            && let Ok(truth) = text.to_lowercase().parse::<bool>()
            && !self.scope.globals.contains_key(text)
            && self.visible.iter().all(|local| local.0 != *text)
        {
            expr.form = Form::Int(truth.into());
        }
        if self.scope.has_measures {
            super::shapes::name_measure(expr, &|name| self.builtin_named(name));
        }
        let depth = 1 + match &mut expr.form {
            Form::Int(_) | Form::Text(_) => 0,
            Form::Name(name) => self.name(name, None)?,
            Form::Tuple(parts) | Form::List(parts) | Form::And(parts) | Form::Or(parts) => self.all(parts)?,
            Form::Negate(operand) | Form::Not(operand) | Form::Invert(operand) => self.expr(operand)?,
            Form::Repeat(_) => {
                return Err(Error::input("`repeat=` can only be the last argument of `product`").at(&expr.span));
            }
            Form::Arithmetic(first, rest) => self.expr(first)?.max(self.all(rest.iter_mut().map(|part| &mut part.1))?),
            Form::Compare(first, rest) => self.expr(first)?.max(self.all(rest.iter_mut().map(|part| &mut part.1))?),
            Form::Conditional(parts) => self.all(parts.iter_mut())?,
            Form::Index(parts) => self.all(parts.iter_mut())?,
            Form::Slice(sequence, parts) => self.expr(sequence)?.max(self.all(parts.iter_mut().flatten())?),
            Form::Call(name, arguments) => self.call(name, arguments)?,
            Form::Comprehension(element, clauses) => {
                let outer = self.visible.len();
                let mut depth = 0;
                for clause in clauses.iter_mut() {
                    let (Clause::For(_, operand) | Clause::If(operand)) = clause;
                    depth = depth.max(self.expr(operand)?);
                    if let Clause::For(pattern, _) = clause {
                        self.pattern(pattern);
                    }
                }
                depth = depth.max(self.expr(element)?);
                self.visible.truncate(outer);
                depth + clauses.len()
            }
        };
        if depth > limits::DEFINITION_DEPTH {
            let message = format!("definitions are nested more than {} deep", limits::DEFINITION_DEPTH);
            return Err(Error::input(message).at(&expr.span));
        }
        Ok(depth)
    }

    /// Whether a name still has its built-in meaning.
    fn builtin_named(&self, name: &str) -> bool {
        self.visible.iter().all(|local| local.0 != name)
            && matches!(self.scope.globals.get(name), Some(Meaning::Builtin(_) | Meaning::Cells))
    }

    fn call(&mut self, name: &mut Name, arguments: &mut [Expr]) -> Result<usize> {
        let depth = self.name(name, Some(arguments.len()))?;
        let is_product = matches!(name.binding, Binding::Global(global)
            if matches!(self.scope.meaning(global), Meaning::Builtin(Builtin::Product)));
        let deepest = match arguments {
            [lists @ .., Expr { form: Form::Repeat(times), .. }] if is_product => {
                self.all(lists)?.max(self.expr(times)?)
            }
            _ => self.all(arguments)?,
        };
        Ok(depth + deepest)
    }

    fn all<'e>(&mut self, parts: impl IntoIterator<Item = &'e mut Expr>) -> Result<usize> {
        parts.into_iter().try_fold(0, |depth, part| Ok(depth.max(self.expr(part)?)))
    }

    fn pattern(&mut self, pattern: &mut Pattern) {
        match pattern {
            Pattern::Name(name) => {
                name.binding = Binding::Local(self.locals);
                self.visible.push((name.text.clone(), self.locals));
                self.locals += 1;
            }
            Pattern::Tuple(parts, _) => {
                for part in parts {
                    self.pattern(part);
                }
            }
        }
    }

    /// `called_with` is the number of arguments, if the name is called.
    fn name(&mut self, name: &mut Name, called_with: Option<usize>) -> Result<usize> {
        let text = &name.text;
        let mut depth = 0;
        let mut arity = None;
        let fail = |message: String| Err(Error::input(message).at(&name.span));
        if let Some(&(_, local)) = self.visible.iter().rfind(|local| local.0 == *text) {
            self.reads.insert(local);
            name.binding = Binding::Local(local);
        } else if let Some((global, _, meaning)) = self.scope.global(text, called_with.is_some()) {
            name.binding = Binding::Global(global);
            match meaning {
                Meaning::Builtin(builtin) => {
                    arity = Some(builtin.arity());
                    if builtin.reads_board() {
                        self.of_board |= Reads::CELLS;
                    }
                }
                Meaning::Measure(measure) => self.of_board |= Reads::of(*measure),
                Meaning::Variable(_) => self.uses_variables = true,
                Meaning::Definition(formula, _) | Meaning::Function(formula) => {
                    self.uses_variables |= formula.uses_variables;
                    self.of_board |= formula.of_board;
                    depth = formula.depth;
                    arity = matches!(meaning, Meaning::Function(_)).then_some((formula.arity, formula.arity));
                }
                Meaning::Clues => self.scope.reads_clues.store(true, Ordering::Relaxed),
                Meaning::Cells | Meaning::Given => self.of_board |= Reads::CELLS,
                Meaning::Parameter(_) => {}
            }
        } else {
            let known = self.visible.iter().map(|local| &local.0).chain(self.scope.globals.keys());
            return fail(match text.as_str() {
                "neighbors" | "neighbours" => {
                    format!("unknown name `{text}`; write `moves(c, 'edge')`, or `moves(c, 'king')` to add the corners")
                }
                _ if super::piece::is_piece(text) => {
                    format!("unknown name `{text}`; here a piece goes in quotes: '{text}'")
                }
                _ => unknown("name", text, known.map(String::as_str).chain(["True", "False"])),
            });
        }
        match (arity, called_with) {
            (None, Some(_)) => fail(format!("`{text}` is not a function; index with square brackets")),
            (Some(_), None) => fail(format!("`{text}` is a function; call it as `{text}(...)`")),
            (Some((least, most)), Some(given)) if !(least..=most).contains(&given) => {
                let (bound, wanted) = if given < least { ("at least", least) } else { ("at most", most) };
                fail(format!("`{text}` takes {bound} {wanted} argument(s), and is given {given}"))
            }
            _ => Ok(depth),
        }
    }
}
