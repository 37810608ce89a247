//! Iteration, which streams where it can, and the meter that keeps it within the limits.

use std::ops::ControlFlow;

use itertools::Itertools;

use super::functions::Builtin;
use super::sets::sought;
use super::{Evaluator, Meaning, Value};
use crate::diagnostic::{Error, Result};
use crate::ir::{Bit, Graph};
use crate::lang::syntax::{Binding, Clause, Expr, Form, Name, Pattern};
use crate::limits;

pub type Flow = Result<ControlFlow<()>>;
pub const GO_ON: Flow = Ok(ControlFlow::Continue(()));

/// Takes each item with its guard. While it runs, the guard is on the evaluator's path.
pub type Visitor<'v, 'a> = &'v mut dyn FnMut(&mut Evaluator<'a>, Bit, Value) -> Flow;

#[derive(Default)]
pub struct Meter {
    steps: u64,
    /// Values in lists that may still be alive.
    pub held: usize,
    /// Steps taken and values handled since the clock was last read.
    work: usize,
}

impl Meter {
    pub fn restart(&mut self) {
        *self = Meter { work: self.work, ..Meter::default() };
    }

    /// Call this before making a list of `items` values.
    pub fn hold(&mut self, items: usize) -> Result<()> {
        self.held = self.held.saturating_add(items);
        self.work = self.work.saturating_add(items);
        if self.held > limits::LIST_ITEMS {
            return Err(Error::too_large("the list", limits::LIST_ITEMS, "values held at one time"));
        }
        Ok(())
    }
}

fn too_many_steps() -> Error {
    Error::too_large("the loop", limits::LOOP_STEPS, "steps in one expression")
}

/// `n` choose `r`, or `u64::MAX`.
pub fn binomial(n: usize, r: usize) -> u64 {
    let Some(rest) = n.checked_sub(r) else { return 0 };
    (0..r.min(rest) as u64)
        .try_fold(1u64, |ways, i| Some(ways.checked_mul(n as u64 - i)? / (i + 1)))
        .unwrap_or(u64::MAX)
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub(super) fn step(&mut self) -> Result<()> {
        self.meter.steps += 1;
        if self.meter.steps > limits::LOOP_STEPS {
            return Err(too_many_steps());
        }
        self.graph.check_size()?;
        self.spend(1)
    }

    /// Reads the clock now and then, by the work done: one step of a loop may handle millions of values.
    #[inline]
    pub(super) fn spend(&mut self, work: usize) -> Result<()> {
        self.meter.work = self.meter.work.saturating_add(work);
        if self.meter.work < 1024 {
            return Ok(());
        }
        self.meter.work = 0;
        self.budget.check()
    }

    pub(super) fn comprehension(&mut self, element: &Expr, clauses: &[Clause]) -> Result<Value> {
        let mut items = Vec::new();
        let _ = self.clauses(element, clauses, self.path.len(), &mut |this, guard, value| {
            this.meter.hold(1)?;
            items.push((guard, value));
            GO_ON
        })?;
        Ok(Value::list(items))
    }

    /// Visits the items of an expression, without making a list of a generator's.
    pub(super) fn each(&mut self, iterable: &Expr, visit: Visitor<'_, 'a>) -> Flow {
        let flow = match &iterable.form {
            Form::Comprehension(element, clauses) => self.clauses(element, clauses, self.path.len(), visit),
            Form::Call(name, arguments) if self.is_combinations(name) => {
                let arguments = self.eval_all(arguments)?;
                let items = self.items(&arguments[0])?;
                let size = self.count(&arguments[1])?;
                let tuples = items.iter().cloned().combinations(size.min(items.len() + 1));
                let tuples = tuples.map(|tuple| (Bit::TRUE, Value::Tuple(tuple.into())));
                self.visit_all(binomial(items.len(), size), tuples, visit)
            }
            _ => self.eval(iterable).and_then(|value| self.each_item(&value, visit)),
        };
        flow.map_err(|error| error.at(&iterable.span))
    }

    fn is_combinations(&self, name: &Name) -> bool {
        let Binding::Global(global) = name.binding else { return false };
        matches!(self.scope.meaning(global), Meaning::Builtin(Builtin::Combinations))
    }

    pub(super) fn each_item(&mut self, iterable: &Value, visit: Visitor<'_, 'a>) -> Flow {
        let sure = |value| (Bit::TRUE, value);
        match iterable {
            Value::Tuple(items) | Value::List(items) => {
                self.visit_all(items.len() as u64, items.iter().cloned().map(sure), visit)
            }
            Value::Lazy(lazy) => self.visit_all(lazy.length(), lazy.items().map(sure), visit),
            Value::Guarded(items) => self.visit_all(items.len() as u64, items.iter().cloned(), visit),
            Value::Text(_) => {
                let letters = self.items(iterable)?;
                self.each_item(&Value::List(letters), visit)
            }
            other => Err(other.is_not("a list")),
        }
    }

    fn visit_all(&mut self, length: u64, items: impl Iterator<Item = (Bit, Value)>, visit: Visitor<'_, 'a>) -> Flow {
        if length > limits::LOOP_STEPS {
            return Err(too_many_steps());
        }
        let steps = self.meter.steps;
        let fullness = self.graph.fullness();
        for (done, (guard, value)) in (1u64..).zip(items) {
            self.step()?;
            if self.under(guard, |this| visit(this, guard, value))?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
            // Refuse early a loop that has spent a fiftieth of a limit, at a rate that overshoots it fiftyfold.
            if done >= 4 && done.is_power_of_two() {
                let doomed = |spent: f64| spent > 0.02 && spent * length as f64 / done as f64 > 50.0;
                if doomed(self.graph.fullness() - fullness) {
                    return Err(Graph::too_large());
                } else if doomed((self.meter.steps - steps) as f64 / limits::LOOP_STEPS as f64) {
                    return Err(too_many_steps());
                }
            }
        }
        GO_ON
    }

    /// The path from `start` on holds the guards of the clauses already passed.
    fn clauses(&mut self, element: &Expr, clauses: &[Clause], start: usize, visit: Visitor<'_, 'a>) -> Flow {
        match clauses.split_first() {
            None => {
                let guard = match self.path[start..] {
                    [] => Bit::TRUE,
                    [only] => only,
                    ref guards => self.graph.and(guards.iter().copied()),
                };
                let value = match self.plain(element) {
                    Some(value) => Value::Int(value),
                    None => self.eval(element)?,
                };
                visit(self, guard, value)
            }
            Some((Clause::If(condition), rest)) => {
                let held = self.meter.held;
                let guard = match self.plain(condition) {
                    Some(value) => Bit::constant(value != 0),
                    None => self.condition(condition)?,
                };
                self.meter.held = held;
                if guard == Bit::FALSE {
                    return GO_ON;
                }
                self.under(guard, |this| this.clauses(element, rest, start, visit))
            }
            Some((Clause::For(pattern, iterable), rest)) => {
                let visit = &mut |this: &mut Self, _, value| {
                    this.unpack(pattern, value)?;
                    this.clauses(element, rest, start, visit)
                };
                if self.plane.is_some() && !matches!(iterable.form, Form::Comprehension(..)) {
                    let list = self.eval(iterable).and_then(|list| self.narrowed(list, pattern, rest));
                    let flow = list.and_then(|list| self.each_item(&list, visit));
                    return flow.map_err(|error| error.at(&iterable.span));
                }
                let is_listed = match &iterable.form {
                    Form::Call(name, _) => !self.is_combinations(name),
                    form => matches!(form, Form::Name(_)),
                };
                let Some(thing) = sought(pattern, rest).filter(|_| is_listed) else {
                    return self.each(iterable, visit);
                };
                let list = self.eval(iterable).and_then(|list| self.holding(list, thing))?;
                self.each_item(&list, visit).map_err(|error| error.at(&iterable.span))
            }
        }
    }

    pub(super) fn unpack(&mut self, pattern: &Pattern, value: Value) -> Result<()> {
        match pattern {
            Pattern::Name(name) => {
                let Binding::Local(local) = name.binding else { unreachable!("a pattern binds locals") };
                self.locals[self.frame + local] = value;
                Ok(())
            }
            Pattern::Tuple(parts, span) => {
                let values = self.items(&value).map_err(|error| error.at(span))?;
                if values.len() != parts.len() {
                    let message = format!("cannot unpack {} values into {} names", values.len(), parts.len());
                    return Err(Error::input(message).at(span));
                }
                parts.iter().zip(values.iter()).try_for_each(|(part, value)| self.unpack(part, value.clone()))
            }
        }
    }
}
