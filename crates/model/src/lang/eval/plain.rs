//! A short cut for the commonest expressions: arithmetic and logic on integers that are known.
//!
//! Loops spend most of their time on filters, and the referee on conditions, that are no more than this. Anything else,
//! and any fault, gives `None`. The expression is then evaluated in full, which is also what reports the fault.

use super::{Evaluator, Meaning, Value, integers};
use crate::ir::{Index, Key};
use crate::lang::syntax::{Binding, Expr, Form, Name, Relation};

impl Evaluator<'_> {
    /// The same value as [`Evaluator::eval`] would give, or `None`.
    #[inline]
    pub(super) fn plain(&self, expr: &Expr) -> Option<i64> {
        if self.strip.is_some() || self.plane.is_some() { None } else { self.integer(expr) }
    }

    #[inline]
    fn integer(&self, expr: &Expr) -> Option<i64> {
        match &expr.form {
            Form::Int(value) => Some(*value),
            Form::Name(Name { binding: Binding::Local(local), .. }) => known(&self.locals[self.frame + local]),
            form => self.compound(form),
        }
    }

    fn compound(&self, form: &Form) -> Option<i64> {
        match form {
            Form::Name(name) => match self.global(name)? {
                Meaning::Parameter(value) => Some(*value),
                _ => None,
            },
            Form::Not(operand) => Some((self.integer(operand)? == 0).into()),
            Form::Arithmetic(first, rest) => {
                let mut value = self.integer(first)?;
                for (operator, operand) in rest {
                    value = integers::checked(*operator, value, self.integer(operand)?)?;
                }
                Some(value)
            }
            Form::Compare(first, rest) => {
                let mut left = self.integer(first)?;
                for (relation, right) in rest {
                    let right = self.integer(right)?;
                    if !holds(*relation, left, right)? {
                        return Some(0);
                    }
                    left = right;
                }
                Some(1)
            }
            Form::And(operands) | Form::Or(operands) => {
                let is_or = matches!(form, Form::Or(_));
                let mut value = 0;
                for operand in operands {
                    value = self.integer(operand)?;
                    if (value != 0) == is_or {
                        break;
                    }
                }
                Some(value)
            }
            Form::Index(parts) => self.known_entry(&parts[0], &parts[1]),
            _ => None,
        }
    }

    fn global(&self, name: &Name) -> Option<&Meaning> {
        let Binding::Global(global) = name.binding else { return None };
        Some(self.scope.meaning(global))
    }

    /// The value of a variable that has an integer for its index.
    fn known_entry(&self, array: &Expr, index: &Expr) -> Option<i64> {
        let Form::Name(name) = &array.form else { return None };
        let Meaning::Variable(variable) = self.global(name)? else { return None };
        let Index::Keys(keys) = &variable.index else { return None };
        // While a model is compiled, no variable is known.
        known(self.slots.get(variable.slots.start)?)?;
        known(self.slots.get(variable.slots.start + keys.get_index_of(&Key::Int(self.integer(index)?))?)?)
    }
}

#[inline]
fn known(value: &Value) -> Option<i64> {
    if let Value::Int(value) = value { Some(*value) } else { None }
}

fn holds(relation: Relation, left: i64, right: i64) -> Option<bool> {
    match relation {
        Relation::Equal => Some(left == right),
        Relation::NotEqual => Some(left != right),
        Relation::Less => Some(left < right),
        Relation::AtMost => Some(left <= right),
        Relation::Greater => Some(left > right),
        Relation::AtLeast => Some(left >= right),
        Relation::In | Relation::NotIn => None,
    }
}
