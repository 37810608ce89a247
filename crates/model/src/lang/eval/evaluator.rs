//! The walk over an expression's tree.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::board_functions::BoardCache;
use super::graphs::GraphBoard;
use super::loops::Meter;
use super::plane::Plane;
use super::sets::Members;
use super::shapes::Subject;
use super::strip::Strip;
use super::{Formula, Meaning, Scope, Value};
use crate::board::Cell;
use crate::budget::Budget;
use crate::diagnostic::{Error, Result, unless_valueless};
use crate::ir::{Bit, Graph, Index};
use crate::lang::syntax::{Binding, Expr, Form, Name, Relation};

pub struct Evaluator<'a> {
    pub(super) scope: &'a Scope,
    pub(super) budget: &'a Budget,
    pub graph: Graph,
    /// The value of each variable's slots: numbers, or nodes of the graph.
    pub(super) slots: Vec<Value>,
    pub(super) locals: Vec<Value>,
    /// Where the locals of the running formula begin.
    pub(super) frame: usize,
    /// The conditions on variables under which Python would have got this far.
    pub(super) path: Vec<Bit>,
    /// What must hold for the values so far to exist: that no `min` or `max` is of nothing, and no subscript out of range.
    pub(super) requirements: Vec<Bit>,
    /// Definitions over variables, each with its requirement.
    pub(super) definitions: FxHashMap<usize, (Value, Bit)>,
    pub(super) cache: BoardCache,
    pub(super) members: Members,
    pub(super) meter: Meter,
    /// Set if the length of the board is left unknown.
    pub(super) strip: Option<Box<Strip>>,
    /// Set if the board is the whole plane.
    pub(super) plane: Option<Box<Plane>>,
    /// Set if the board is a graph.
    pub(super) graph_board: Option<GraphBoard>,
    /// Set if the board is a shape.
    pub(super) subject: Option<Subject<'a>>,
    /// Set if the cells that `moves` and `in cells` look for are to be noted.
    pub(super) sought: Option<Vec<Cell>>,
    /// Whether the board is another than the scope's, so that what the scope knows of a definition may not hold.
    pub(super) has_own_board: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(scope: &'a Scope, budget: &'a Budget) -> Evaluator<'a> {
        Evaluator {
            scope,
            budget,
            graph: Graph::new(),
            slots: Vec::new(),
            locals: Vec::new(),
            frame: 0,
            path: Vec::new(),
            requirements: Vec::new(),
            definitions: FxHashMap::default(),
            cache: BoardCache::default(),
            members: Members::default(),
            meter: Meter::default(),
            strip: None,
            plane: None,
            graph_board: scope.graph().cloned().map(GraphBoard::listed),
            subject: None,
            sought: None,
            has_own_board: false,
        }
    }

    /// Gives every slot of the variables a value.
    pub fn assign(&mut self, slots: Vec<Value>) {
        self.slots = slots;
        self.definitions.clear();
        self.meter = Meter::default();
    }

    /// Evaluates a formula and hands its value to `finish`. Errors of both name the formula.
    pub fn run<T>(
        &mut self,
        formula: &Formula,
        arguments: &[i64],
        finish: impl FnOnce(&mut Self, Value) -> Result<T>,
    ) -> Result<T> {
        self.run_on(formula, arguments.iter().map(|&value| Value::Int(value)), finish)
    }

    /// The same, with arguments of any type.
    pub fn run_with<T>(
        &mut self,
        formula: &Formula,
        arguments: &[Value],
        finish: impl FnOnce(&mut Self, Value) -> Result<T>,
    ) -> Result<T> {
        self.run_on(formula, arguments.iter().cloned(), finish)
    }

    fn run_on<T>(
        &mut self,
        formula: &Formula,
        arguments: impl Iterator<Item = Value>,
        finish: impl FnOnce(&mut Self, Value) -> Result<T>,
    ) -> Result<T> {
        self.meter.restart();
        self.spend(1)?;
        let value = self.enter(formula, arguments);
        let finished = value.and_then(|value| finish(self, value));
        finished.map_err(|error| error.at(&formula.expr.span).context(&formula.label).within(&self.scope.source))
    }

    pub fn constraint(&mut self, formula: &Formula) -> Result<Bit> {
        self.run(formula, &[], Evaluator::as_condition)
    }

    /// Whether a constraint is met, once every variable has a value. One that has no value is not.
    pub fn holds(&mut self, formula: &Formula) -> Result<bool> {
        Ok(unless_valueless(self.constraint(formula))? == Some(Bit::TRUE))
    }

    /// The truth of a constraint's value. Unlike Python, this refuses a list.
    pub fn as_condition(&mut self, value: Value) -> Result<Bit> {
        match value {
            Value::List(_) | Value::Guarded(_) | Value::Lazy(_) | Value::Tuple(_) | Value::Long(_) => {
                Err(Error::input("this is a list, not a condition: did you forget `all(...)`?"))
            }
            _ if value.is_number() => self.truth(&value),
            _ => Err(value.is_not("a condition")),
        }
    }

    /// The conjunction of the requirements met since the last call.
    pub fn take_requirements(&mut self) -> Bit {
        self.graph.and(std::mem::take(&mut self.requirements))
    }

    /// Notes that `condition` has to hold whenever all the conditions of the path do.
    pub(super) fn require(&mut self, condition: Bit) {
        if condition != Bit::TRUE {
            let requirement = self.graph.or(self.path.iter().map(|&bit| !bit).chain([condition]));
            self.requirements.push(requirement);
        }
    }

    pub(super) fn enter(&mut self, formula: &Formula, arguments: impl IntoIterator<Item = Value>) -> Result<Value> {
        let caller = self.frame;
        let frame = self.locals.len();
        self.locals.extend(arguments);
        self.locals.resize(frame + formula.locals, Value::Int(0));
        self.frame = frame;
        let value = self.eval(&formula.expr);
        self.frame = caller;
        self.locals.truncate(frame);
        value
    }

    /// Runs `body`, then forgets the conditions that it put on the path.
    pub(super) fn branching<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let length = self.path.len();
        let result = body(self);
        self.path.truncate(length);
        result
    }

    pub(super) fn assume(&mut self, condition: Bit) {
        if condition != Bit::TRUE {
            self.path.push(condition);
        }
    }

    pub(super) fn under<T>(&mut self, condition: Bit, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.branching(|this| {
            this.assume(condition);
            body(this)
        })
    }

    #[inline]
    pub(super) fn eval(&mut self, expr: &Expr) -> Result<Value> {
        match &expr.form {
            Form::Int(value) => Ok(Value::Int(*value)),
            Form::Name(Name { binding: Binding::Local(local), .. }) => Ok(self.locals[self.frame + local].clone()),
            form => self.form(form).map_err(|error| error.at(&expr.span)),
        }
    }

    pub(super) fn eval_all(&mut self, parts: &[Expr]) -> Result<Vec<Value>> {
        parts.iter().map(|part| self.eval(part)).collect()
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> Result<Bit> {
        // As a condition, `a and b` need not remember which operand it returns.
        if let Form::And(operands) | Form::Or(operands) = &expr.form {
            let is_or = matches!(expr.form, Form::Or(_));
            return self.branching(|this| {
                let start = this.path.len();
                for operand in operands {
                    match this.condition(operand)?.negated_if(is_or) {
                        Bit::FALSE => return Ok(Bit::constant(is_or)),
                        goes_on => this.assume(goes_on),
                    }
                }
                Ok(this.graph.and(this.path[start..].iter().copied()).negated_if(is_or))
            });
        }
        let value = self.eval(expr)?;
        self.truth(&value).map_err(|error| error.at(&expr.span))
    }

    fn form(&mut self, form: &Form) -> Result<Value> {
        match form {
            Form::Int(value) => Ok(Value::Int(*value)),
            Form::Text(text) => Ok(Value::Text(text.clone())),
            Form::Name(name) => self.name(name),
            Form::Tuple(parts) | Form::List(parts) => {
                self.meter.hold(parts.len())?;
                let parts = self.eval_all(parts)?.into();
                Ok(if matches!(form, Form::Tuple(_)) { Value::Tuple(parts) } else { Value::List(parts) })
            }
            Form::Negate(operand) => self.eval(operand).and_then(|value| self.negate(&value)),
            Form::Invert(operand) => self.eval(operand).and_then(|value| self.invert(&value)),
            Form::Repeat(_) => unreachable!("binding leaves this only where `product` reads it"),
            Form::Not(operand) => Ok((!self.condition(operand)?).into()),
            Form::Arithmetic(first, rest) => self.chain(first, rest),
            Form::Compare(first, rest) => self.comparisons(first, rest).map(Value::from),
            Form::And(operands) => self.junction(operands, false),
            Form::Or(operands) => self.junction(operands, true),
            Form::Conditional(parts) => self.conditional(parts),
            Form::Index(parts) => self.index(&parts[0], &parts[1]),
            Form::Slice(sequence, parts) => self.slice(sequence, parts),
            Form::Call(name, arguments) => self.call(name, arguments),
            Form::Comprehension(element, clauses) if self.strip.is_some() => {
                self.comprehension_on_strip(element, clauses)
            }
            Form::Comprehension(element, clauses) if self.is_outermost_on_plane() => {
                self.comprehension_on_plane(element, clauses)
            }
            Form::Comprehension(element, clauses) => self.comprehension(element, clauses),
        }
    }

    fn name(&mut self, name: &Name) -> Result<Value> {
        let global = match name.binding {
            Binding::Local(local) => return Ok(self.locals[self.frame + local].clone()),
            Binding::Global(global) => global,
            Binding::Unbound => unreachable!("a formula's names are bound"),
        };
        match self.scope.meaning(global) {
            Meaning::Parameter(value) => Ok(self.parameter_on_strip(&name.text).unwrap_or(Value::Int(*value))),
            Meaning::Measure(measure) => self.measure(*measure),
            Meaning::Cells if self.graph_board.is_some() => self.vertices(),
            Meaning::Cells if self.strip.is_some() => self.cells_on_strip(),
            Meaning::Cells if self.plane.is_some() => self.cells_on_plane(),
            Meaning::Cells => self.cells().map(Value::List),
            Meaning::Clues => self.clues(),
            Meaning::Given => Ok(Value::Given),
            Meaning::Variable(variable) if variable.index != Index::Scalar => Ok(Value::Grid(global)),
            Meaning::Variable(variable) if self.strip.is_some() => self.scalar_on_strip(&variable.name),
            Meaning::Variable(variable) => self.slot(variable.slots.start),
            // What is known of a definition is its value on one finite board.
            Meaning::Definition(formula, _)
                if formula.uses_variables
                    || self.strip.is_some()
                    || self.plane.is_some()
                    || (self.has_own_board && !formula.of_board.is_empty()) =>
            {
                self.definition(global, formula)
            }
            Meaning::Definition(formula, known) => match known.get() {
                Some(value) => Ok(value.clone()),
                None => {
                    let value = self.enter(formula, [])?;
                    Ok(known.get_or_init(|| value).clone())
                }
            },
            Meaning::Builtin(_) | Meaning::Function(_) => unreachable!("binding refuses a function as a value"),
        }
    }

    pub(super) fn slot(&self, slot: usize) -> Result<Value> {
        self.slots.get(slot).cloned().ok_or_else(|| Error::input("a variable cannot be used here"))
    }

    fn definition(&mut self, global: usize, formula: &Arc<Formula>) -> Result<Value> {
        if !self.definitions.contains_key(&global) {
            // The value is shared by every use, so it must not depend on the path to the first.
            let outer_path = std::mem::take(&mut self.path);
            let outer_requirements = std::mem::take(&mut self.requirements);
            let was_open = self.plane.as_mut().is_some_and(|plane| std::mem::take(&mut plane.is_open));
            let value = self.enter(formula, []);
            let requirement = self.take_requirements();
            if let Some(plane) = &mut self.plane {
                plane.is_open = was_open;
            }
            self.path = outer_path;
            self.requirements = outer_requirements;
            self.definitions.insert(global, (value?, requirement));
        }
        let (value, requirement) = self.definitions[&global].clone();
        self.require(requirement);
        Ok(value)
    }

    fn call(&mut self, name: &Name, arguments: &[Expr]) -> Result<Value> {
        let Binding::Global(global) = name.binding else { unreachable!("binding refuses to call a local") };
        match self.scope.meaning(global) {
            Meaning::Builtin(builtin) => self.builtin(*builtin, arguments),
            Meaning::Function(formula) => {
                self.step()?;
                let arguments = self.eval_all(arguments)?;
                self.enter(formula, arguments)
            }
            _ => unreachable!("binding refuses to call a value"),
        }
    }

    fn comparisons(&mut self, first: &Expr, rest: &[(Relation, Expr)]) -> Result<Bit> {
        self.branching(|this| {
            let start = this.path.len();
            let mut left = this.eval(first)?;
            for (relation, right) in rest {
                let right = this.eval(right)?;
                match this.relate(*relation, &left, &right)? {
                    holds if holds == Bit::FALSE || rest.len() == 1 => return Ok(holds),
                    holds => this.assume(holds),
                }
                left = right;
            }
            Ok(this.graph.and(this.path[start..].iter().copied()))
        })
    }

    /// `and` or `or`: the first operand that decides, or else the last.
    fn junction(&mut self, operands: &[Expr], is_or: bool) -> Result<Value> {
        let mut undecided = Vec::new();
        let mut result = self.branching(|this| {
            for operand in &operands[..operands.len() - 1] {
                let value = this.eval(operand)?;
                match this.truth(&value)?.negated_if(is_or) {
                    Bit::FALSE => return Ok(value),
                    Bit::TRUE => {}
                    goes_on => {
                        this.assume(goes_on);
                        undecided.push((goes_on, value));
                    }
                }
            }
            this.eval(&operands[operands.len() - 1])
        })?;
        if let Some(last) = result.as_bit()
            && undecided.iter().all(|(_, value)| value.as_bit().is_some())
        {
            let all_go_on = undecided.iter().map(|&(goes_on, _)| goes_on).chain([last.negated_if(is_or)]);
            return Ok(self.graph.and(all_go_on).negated_if(is_or).into());
        }
        if undecided.len() > crate::limits::NESTING {
            return Err(Error::input("too many numbers are nested in `and` or `or`; use `all` or `any`"));
        }
        for (goes_on, value) in undecided.into_iter().rev() {
            let stopped = if is_or || !value.is_number() { value } else { Value::Int(0) };
            result = self.choose(goes_on, &result, &stopped)?;
        }
        Ok(result)
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Expr; 3]) -> Result<Value> {
        match self.condition(condition)? {
            Bit::TRUE => self.eval(then),
            Bit::FALSE => self.eval(otherwise),
            condition => {
                let then = self.under(condition, |this| this.eval(then))?;
                let otherwise = self.under(!condition, |this| this.eval(otherwise))?;
                self.choose(condition, &then, &otherwise)
            }
        }
    }
}
