//! Formulas of a few integers that engines call millions of times: `rule`, `where`, `select`.

use std::sync::Arc;

use super::functions::Builtin;
use super::{Evaluator, Formula, Meaning, Scope, Value, integers};
use crate::budget::Budget;
use crate::diagnostic::Result;
use crate::lang::syntax::{Binding, Expr, Form, Operator, Relation};

/// Gives `None` where the evaluator would report an error.
type Closure = Box<dyn Fn(&[i64]) -> Option<i64> + Send + Sync>;

/// A formula from integers to an integer, compiled to closures if it is plain arithmetic and logic.
pub struct IntFunction {
    scope: Arc<Scope>,
    budget: Budget,
    formula: Formula,
    compiled: Option<Closure>,
}

impl IntFunction {
    pub fn new(scope: &Arc<Scope>, formula: Formula, budget: &Budget) -> IntFunction {
        let compiled = Compiler { scope, budget, room: 10_000.into() }.compile(&formula.expr);
        IntFunction { scope: scope.clone(), budget: budget.clone(), formula, compiled }
    }

    pub fn formula(&self) -> &Formula {
        &self.formula
    }

    #[inline]
    pub fn call(&self, arguments: &[i64]) -> Result<i64> {
        self.compiled
            .as_ref()
            .and_then(|compiled| compiled(arguments))
            .map_or_else(|| self.interpret(arguments, &self.budget), Ok)
    }

    /// The same value by way of the evaluator alone.
    pub fn interpret(&self, arguments: &[i64], budget: &Budget) -> Result<i64> {
        Evaluator::new(&self.scope, budget).run(&self.formula, arguments, |_, value| value.int())
    }
}

struct Compiler<'a> {
    scope: &'a Scope,
    budget: &'a Budget,
    /// Closures that may still be made: functions are expanded at each call, which can snowball.
    room: std::cell::Cell<usize>,
}

impl Compiler<'_> {
    fn all<'e>(&self, parts: impl IntoIterator<Item = &'e Expr>) -> Option<Vec<Closure>> {
        parts.into_iter().map(|part| self.compile(part)).collect()
    }

    fn compile(&self, expr: &Expr) -> Option<Closure> {
        self.room.set(self.room.get().checked_sub(1)?);
        Some(match &expr.form {
            &Form::Int(value) => Box::new(move |_| Some(value)),
            Form::Name(name) => match name.binding {
                Binding::Local(local) => Box::new(move |arguments| Some(arguments[local])),
                _ => {
                    let Ok(Value::Int(value)) = Evaluator::new(self.scope, self.budget).eval(expr) else { return None };
                    Box::new(move |_| Some(value))
                }
            },
            Form::Negate(operand) => self.unary(operand, i64::checked_neg)?,
            Form::Invert(operand) => self.unary(operand, |value| Some(!value))?,
            Form::Not(operand) => self.unary(operand, |value| Some((value == 0).into()))?,
            Form::Arithmetic(first, rest) => {
                let first = self.compile(first)?;
                let operands = self.all(rest.iter().map(|part| &part.1))?;
                let rest: Vec<(Operator, Closure)> = rest.iter().map(|part| part.0).zip(operands).collect();
                Box::new(move |arguments| {
                    let apply = |a, (operator, b): &(Operator, Closure)| integers::checked(*operator, a, b(arguments)?);
                    rest.iter().try_fold(first(arguments)?, apply)
                })
            }
            Form::Compare(first, rest) => self.comparisons(first, rest)?,
            Form::And(operands) | Form::Or(operands) => {
                let is_or = matches!(expr.form, Form::Or(_));
                let mut operands = self.all(operands)?;
                let last = operands.pop()?;
                Box::new(move |arguments| {
                    let mut values = operands.iter().map(|operand| operand(arguments));
                    values.find(|value| value.is_none_or(|v| (v != 0) == is_or)).unwrap_or_else(|| last(arguments))
                })
            }
            Form::Conditional(parts) => {
                let parts = self.all(parts.iter())?;
                Box::new(move |arguments| parts[if parts[0](arguments)? != 0 { 1 } else { 2 }](arguments))
            }
            Form::Call(name, operands) => {
                let Binding::Global(global) = name.binding else { return None };
                self.call(self.scope.meaning(global), operands)?
            }
            _ => return None,
        })
    }

    fn unary(&self, operand: &Expr, apply: impl Fn(i64) -> Option<i64> + Send + Sync + 'static) -> Option<Closure> {
        let operand = self.compile(operand)?;
        Some(Box::new(move |arguments| apply(operand(arguments)?)))
    }

    fn comparisons(&self, first: &Expr, rest: &[(Relation, Expr)]) -> Option<Closure> {
        // Whether the relation holds when the left side is less, equal and greater.
        let outcomes = |relation| match relation {
            Relation::Equal => Some([false, true, false]),
            Relation::NotEqual => Some([true, false, true]),
            Relation::Less => Some([true, false, false]),
            Relation::AtMost => Some([true, true, false]),
            Relation::Greater => Some([false, false, true]),
            Relation::AtLeast => Some([false, true, true]),
            Relation::In | Relation::NotIn => None,
        };
        let holds = |outcomes: &[bool; 3], a: i64, b: i64| outcomes[(a.cmp(&b) as i8 + 1) as usize];
        if let (Form::Name(name), &[(relation, Expr { form: Form::Int(constant), .. })]) = (&first.form, rest)
            && let Binding::Local(local) = name.binding
        {
            let outcomes = outcomes(relation)?;
            return Some(Box::new(move |arguments| Some(holds(&outcomes, arguments[local], constant).into())));
        }
        let first = self.compile(first)?;
        let rest = rest.iter().map(|part| outcomes(part.0).zip(self.compile(&part.1))).collect::<Option<Vec<_>>>()?;
        Some(Box::new(move |arguments| {
            let mut left = first(arguments)?;
            for (outcomes, right) in &rest {
                let right = right(arguments)?;
                if !holds(outcomes, std::mem::replace(&mut left, right), right) {
                    return Some(0);
                }
            }
            Some(1)
        }))
    }

    fn call(&self, callee: &Meaning, operands: &[Expr]) -> Option<Closure> {
        match (callee, operands) {
            (Meaning::Builtin(Builtin::Abs), [operand]) => self.unary(operand, i64::checked_abs),
            (Meaning::Builtin(Builtin::NextPrime), [operand]) => self.unary(operand, integers::next_prime),
            (Meaning::Builtin(Builtin::IsPrime), [operand]) => {
                self.unary(operand, |value| Some(integers::is_prime(value).into()))
            }
            (Meaning::Builtin(builtin @ (Builtin::Min | Builtin::Max)), [first, rest @ ..]) if !rest.is_empty() => {
                let first = self.compile(first)?;
                let rest = self.all(rest)?;
                let pick = if *builtin == Builtin::Min { i64::min } else { i64::max };
                Some(Box::new(move |a| rest.iter().try_fold(first(a)?, |best, next| Some(pick(best, next(a)?)))))
            }
            (Meaning::Function(formula), _) if operands.len() <= 8 => {
                let body = self.compile(&formula.expr)?;
                let operands = self.all(operands)?;
                Some(Box::new(move |arguments| {
                    let mut inner = [0; 8];
                    for (value, operand) in inner.iter_mut().zip(&operands) {
                        *value = operand(arguments)?;
                    }
                    body(&inner)
                }))
            }
            _ => None,
        }
    }
}
