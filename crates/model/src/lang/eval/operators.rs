//! Arithmetic, comparison and choice, on constants and on expressions over variables.

use std::sync::Arc;

use super::strip::clashes;
use super::{Evaluator, Value, integers};
use crate::diagnostic::{Error, Result};
use crate::ir::{Bit, Linear, Wide};
use crate::lang::syntax::{Expr, Operator, Relation};
use crate::limits;

impl Evaluator<'_> {
    pub fn truth(&mut self, value: &Value) -> Result<Bit> {
        Ok(match value {
            Value::Int(value) => Bit::constant(*value != 0),
            Value::Bit(bit) => *bit,
            Value::Sum(sum) => !self.graph.equals(sum, 0),
            Value::Text(text) => Bit::constant(!text.is_empty()),
            Value::Tuple(items) | Value::List(items) => Bit::constant(!items.is_empty()),
            Value::Lazy(lazy) => Bit::constant(lazy.length() > 0),
            Value::Guarded(items) => self.graph.or(items.iter().map(|item| item.0)),
            Value::Growing(_) | Value::Extreme(_) => !self.equal(value, &Value::Int(0))?,
            Value::Long(list) => self.long_truth(list)?,
            Value::Runs(_) | Value::Grid(_) | Value::Given | Value::Graph(_) | Value::Planar(_) => {
                return Err(value.is_not("a condition"));
            }
        })
    }

    /// The simplest value for a sum, whose bounds must fit in 64 bits.
    pub fn number(&self, sum: Linear) -> Result<Value> {
        let (low, high) = self.graph.bounds(&sum);
        match (i64::try_from(low), i64::try_from(high), sum.as_bit()) {
            (Err(_), ..) | (_, Err(_), _) => Err(Error::overflow()),
            (Ok(low), Ok(high), _) if low == high => Ok(Value::Int(low)),
            (.., Some(bit)) => Ok(bit.into()),
            _ => Ok(Value::Sum(Arc::new(sum))),
        }
    }

    pub(super) fn negate(&mut self, value: &Value) -> Result<Value> {
        self.arithmetic(Operator::Subtract, &Value::Int(0), value)
    }

    pub(super) fn invert(&mut self, value: &Value) -> Result<Value> {
        if let Value::Bit(_) = value {
            return Err(Error::input("`~` of a condition is -1 or -2, and so always true: write `not`"));
        }
        self.arithmetic(Operator::Subtract, &Value::Int(-1), value)
    }

    pub(super) fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Result<Value> {
        let mut value = self.eval(first)?;
        let mut nesting = 0;
        for (operator, operand) in rest {
            let operand = self.eval(operand)?;
            if let Value::Sum(sum) = &value {
                self.spend(sum.terms().len())?;
            }
            value = self.arithmetic(*operator, &value, &operand)?;
            let is_linear = matches!(operator, Operator::Add | Operator::Subtract);
            if !is_linear && matches!(value, Value::Sum(_)) {
                nesting += 1;
            }
            if nesting > limits::NESTING {
                return Err(Error::input(format!("products are nested more than {} deep", limits::NESTING)));
            }
        }
        Ok(value)
    }

    pub(super) fn arithmetic(&mut self, operator: Operator, a: &Value, b: &Value) -> Result<Value> {
        if let (Value::Int(a), Value::Int(b)) = (a, b) {
            return integers::arithmetic(operator, *a, *b).map(Value::Int);
        } else if a.planar().is_some() || b.planar().is_some() {
            return self.planar_arithmetic(operator, a, b);
        } else if a.grows() || b.grows() {
            return match a.is_number() && b.is_number() {
                true => self.growing_arithmetic(operator, a, b),
                false => self.long_arithmetic(operator, a, b),
            };
        } else if !a.is_number() || !b.is_number() {
            return self.sequence_arithmetic(operator, a, b);
        }
        let left = a.linear()?;
        let right = b.linear()?;
        // Trying the operator on 1 refuses a zero divisor and a negative exponent, in the usual words.
        let constant = |role: &str| match b {
            Value::Int(value) => integers::arithmetic(operator, 1, *value).map(|_| Wide::from(*value)),
            _ => Err(Error::input(format!("the {role} must be a constant, and this one depends on variables"))),
        };
        let sum = match operator {
            Operator::Add => Linear::sum([left, right]),
            Operator::Subtract => &left - &right,
            Operator::Multiply => self.graph.multiply(&left, &right),
            Operator::FloorDivide => self.graph.quotient(&left, constant("divisor")?),
            Operator::Modulo => self.graph.remainder(&left, constant("divisor")?),
            Operator::Power => return self.power(a, constant("exponent")?),
            Operator::BitAnd => self.graph.digitwise(&left, &right, |graph, digits| graph.and(digits)),
            Operator::BitOr => self.graph.digitwise(&left, &right, |graph, digits| graph.or(digits)),
            Operator::BitXor => self.graph.digitwise(&left, &right, |graph, digits| graph.odd(digits)),
            Operator::ShiftLeft => &left * (1 << constant("shift")?),
            Operator::ShiftRight => self.graph.quotient(&left, 1 << constant("shift")?.min(63)),
        };
        self.number(sum)
    }

    fn power(&mut self, base: &Value, exponent: Wide) -> Result<Value> {
        if exponent == 0 {
            return Ok(Value::Int(1));
        }
        let root = self.power(base, exponent / 2)?;
        let square = self.arithmetic(Operator::Multiply, &root, &root)?;
        if exponent % 2 == 1 { self.arithmetic(Operator::Multiply, &square, base) } else { Ok(square) }
    }

    pub(super) fn relate(&mut self, relation: Relation, a: &Value, b: &Value) -> Result<Bit> {
        Ok(match relation {
            Relation::Equal => self.equal(a, b)?,
            Relation::NotEqual => !self.equal(a, b)?,
            Relation::Less => self.less(a, b)?,
            Relation::Greater => self.less(b, a)?,
            Relation::AtMost => !self.less(b, a)?,
            Relation::AtLeast => !self.less(a, b)?,
            Relation::In => self.contains(b, a)?,
            Relation::NotIn => !self.contains(b, a)?,
        })
    }

    /// The items of two tuples, or of two lists.
    fn paired(&mut self, a: &Value, b: &Value) -> Result<Option<[Arc<[Value]>; 2]>> {
        use Value::{Given, Graph, Grid, Guarded, Lazy, List, Tuple};
        match (a, b) {
            (Tuple(_), Tuple(_)) | (List(_) | Lazy(_), List(_) | Lazy(_)) => {
                self.step()?;
                let pair = [self.items(a)?, self.items(b)?];
                self.spend(pair[0].len().min(pair[1].len()))?;
                Ok(Some(pair))
            }
            (odd @ (Guarded(_) | Grid(_) | Given | Graph(_)), _)
            | (_, odd @ (Guarded(_) | Grid(_) | Given | Graph(_))) => {
                Err(Error::input(format!("cannot compare {}", odd.describe())))
            }
            _ => Ok(None),
        }
    }

    pub(super) fn equal(&mut self, a: &Value, b: &Value) -> Result<Bit> {
        match (a, b) {
            (Value::Int(a), Value::Int(b)) => Ok(Bit::constant(a == b)),
            (Value::Text(a), Value::Text(b)) => Ok(Bit::constant(a == b)),
            (Value::Long(_), _) | (_, Value::Long(_)) => self.long_equal(a, b),
            (Value::Planar(_), _) | (_, Value::Planar(_)) => self.gap(a, b).map(|gap| self.graph.equals(&gap, 0)),
            _ if (a.grows() || b.grows()) && a.is_number() && b.is_number() => self.growing_equal(a, b),
            _ if self.strip.is_some() && clashes(a, b) => Ok(Bit::FALSE),
            (Value::Runs(items), lengths) | (lengths, Value::Runs(items)) => self.has_runs(items, lengths),
            _ if a.is_number() && b.is_number() => Ok(self.graph.equals(&(&a.linear()? - &b.linear()?), 0)),
            _ => {
                let Some([a, b]) = self.paired(a, b)?.filter(|[a, b]| a.len() == b.len()) else {
                    return Ok(Bit::FALSE);
                };
                let mut parts = Vec::new();
                for (a, b) in a.iter().zip(b.iter()) {
                    match self.equal(a, b)? {
                        Bit::FALSE => return Ok(Bit::FALSE),
                        Bit::TRUE => {}
                        part => parts.push(part),
                    }
                }
                Ok(self.graph.and(parts))
            }
        }
    }

    pub(super) fn less(&mut self, a: &Value, b: &Value) -> Result<Bit> {
        match (a, b) {
            (Value::Int(a), Value::Int(b)) => Ok(Bit::constant(a < b)),
            (Value::Text(a), Value::Text(b)) => Ok(Bit::constant(a < b)),
            (Value::Long(_), _) | (_, Value::Long(_)) => self.long_less(a, b),
            (Value::Planar(_), _) | (_, Value::Planar(_)) => self.gap(b, a).map(|gap| self.graph.at_least(&gap, 1)),
            _ if a.grows() || b.grows() => self.growing_less(a, b),
            _ if a.is_number() && b.is_number() => Ok(self.graph.at_least(&(&b.linear()? - &a.linear()?), 1)),
            _ => {
                let unordered = || Error::input(format!("cannot order {} and {}", a.describe(), b.describe()));
                let [a, b] = self.paired(a, b)?.ok_or_else(unordered)?;
                // One case for each place at which they can first differ.
                let mut cases = Vec::new();
                let mut ties = Vec::new();
                for (a, b) in a.iter().zip(b.iter()) {
                    let tie = self.equal(a, b)?;
                    if tie != Bit::TRUE {
                        let less = self.less(a, b)?;
                        cases.push(self.graph.and(ties.iter().copied().chain([less])));
                        ties.push(tie);
                        self.graph.check_size()?;
                    }
                    if tie == Bit::FALSE {
                        break;
                    }
                }
                if a.len() < b.len() {
                    cases.push(self.graph.and(ties));
                }
                Ok(self.graph.or(cases))
            }
        }
    }

    /// `then if condition else otherwise`, for a condition on variables.
    pub(super) fn choose(&mut self, condition: Bit, then: &Value, otherwise: &Value) -> Result<Value> {
        use Value::{Guarded, Lazy, List, Tuple};
        match (then, otherwise) {
            (Value::Long(_), _) | (_, Value::Long(_)) => self.long_choice(condition, then, otherwise),
            (Value::Planar(_), _) | (_, Value::Planar(_)) => self.planar_choice(condition, then, otherwise),
            _ if then.grows() || otherwise.grows() => self.growing_choice(condition, then, otherwise),
            _ if then.is_number() && otherwise.is_number() => {
                let sum = self.graph.choose(condition, &then.linear()?, &otherwise.linear()?);
                self.number(sum)
            }
            (Lazy(lazy), _) if lazy.is_ray() => {
                let items = self.items(then)?;
                self.choose(condition, &List(items), otherwise)
            }
            (_, Lazy(lazy)) if lazy.is_ray() => {
                let items = self.items(otherwise)?;
                self.choose(condition, then, &List(items))
            }
            (Tuple(a), Tuple(b)) | (List(a), List(b)) if a.len() == b.len() => {
                let parts = a.iter().zip(b.iter()).map(|(a, b)| self.choose(condition, a, b)).collect::<Result<_>>()?;
                Ok(if matches!(then, Tuple(_)) { Tuple(parts) } else { List(parts) })
            }
            (List(_) | Lazy(_) | Guarded(_), List(_) | Lazy(_) | Guarded(_)) => {
                let mut items = Vec::new();
                for (side, list) in [(condition, then), (!condition, otherwise)] {
                    for (guard, item) in self.guarded_items(list)? {
                        items.push((self.graph.and([side, guard]), item));
                    }
                }
                Ok(Value::list(items))
            }
            _ => {
                let a = then.describe();
                let b = otherwise.describe();
                Err(Error::input(format!("a condition on variables cannot choose between {a} and {b}")))
            }
        }
    }
}
