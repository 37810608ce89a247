//! Slicing, joining and searching of lists, tuples and strings.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::loops::GO_ON;
use super::value::{Lazy, Range};
use super::{Evaluator, Value};
use crate::diagnostic::{Error, Result};
use crate::ir::Bit;
use crate::lang::syntax::{Expr, Operator};

impl Evaluator<'_> {
    /// The items of a sequence whose length is known.
    pub fn items(&mut self, sequence: &Value) -> Result<Arc<[Value]>> {
        match sequence {
            Value::Tuple(items) | Value::List(items) => Ok(items.clone()),
            Value::Lazy(lazy) => {
                self.meter.hold(lazy.length() as usize)?;
                Ok(lazy.items().collect())
            }
            Value::Text(text) => {
                self.spend(text.len())?;
                Ok(text.chars().map(|letter| Value::Text(letter.to_string().into())).collect())
            }
            Value::Guarded(_) => Err(sequence.is_not("a list of known length")),
            other => Err(other.is_not("a list")),
        }
    }

    pub fn guarded_items(&mut self, sequence: &Value) -> Result<Vec<(Bit, Value)>> {
        let items = match sequence {
            Value::Guarded(items) => items.to_vec(),
            _ => self.items(sequence)?.iter().map(|item| (Bit::TRUE, item.clone())).collect(),
        };
        self.meter.hold(items.len())?;
        Ok(items)
    }

    pub(super) fn count(&self, value: &Value) -> Result<usize> {
        usize::try_from(value.int()?).map_err(|_| Error::input("this count must not be negative"))
    }

    /// A sequence of the same type as `like`.
    fn rebuild(like: &Value, items: Vec<(Bit, Value)>) -> Value {
        let values = |items: Vec<(Bit, Value)>| items.into_iter().map(|item| item.1);
        match like {
            Value::Tuple(_) => Value::Tuple(values(items).collect()),
            Value::Text(_) => {
                let letter = |value| if let Value::Text(text) = value { text.to_string() } else { String::new() };
                Value::Text(values(items).map(letter).collect::<String>().into())
            }
            _ => Value::list(items),
        }
    }

    pub(super) fn sequence_arithmetic(&mut self, operator: Operator, a: &Value, b: &Value) -> Result<Value> {
        use Value::{Guarded, Int, Lazy, List, Text, Tuple};
        match (operator, a, b) {
            (_, Lazy(lazy), _) | (_, _, Lazy(lazy)) if !lazy.is_ray() => {
                Err(Error::input("as in Python, a range takes no arithmetic; its list is `list(range(...))`"))
            }
            (Operator::Add, Tuple(_), Tuple(_))
            | (Operator::Add, Text(_), Text(_))
            | (Operator::Add, List(_) | Lazy(_) | Guarded(_), List(_) | Lazy(_) | Guarded(_)) => {
                let mut items = self.guarded_items(a)?;
                items.extend(self.guarded_items(b)?);
                Ok(Self::rebuild(a, items))
            }
            (Operator::Multiply, sequence @ (Tuple(_) | Text(_) | List(_) | Lazy(_) | Guarded(_)), &Int(times))
            | (Operator::Multiply, &Int(times), sequence @ (Tuple(_) | Text(_) | List(_) | Lazy(_) | Guarded(_))) => {
                let items = self.guarded_items(sequence)?;
                let length = items.len().saturating_mul(times.max(0) as usize);
                self.meter.hold(length)?;
                Ok(Self::rebuild(sequence, items.iter().cycle().take(length).cloned().collect()))
            }
            _ => Err(Error::input(format!("cannot do this arithmetic on {} and {}", a.describe(), b.describe()))),
        }
    }

    pub(super) fn slice(&mut self, sequence: &Expr, parts: &[Option<Expr>; 3]) -> Result<Value> {
        let sequence = self.eval(sequence)?;
        if let Value::Long(list) = &sequence {
            let [start, stop, step] =
                parts.each_ref().map(|part| part.as_ref().map(|part| self.eval(part)).transpose());
            return self.long_slice(list, [start?, stop?, step?]);
        }
        let (length, item): (i64, Box<dyn Fn(usize) -> Value>) = if let Value::Lazy(lazy) = &sequence {
            (lazy.length().try_into().map_err(|_| Error::overflow())?, Box::new(|index| lazy.at(index as u64)))
        } else {
            let items = self.items(&sequence)?;
            (items.len() as i64, Box::new(move |index| items[index].clone()))
        };
        let [start, stop, step] = parts.each_ref().map(|part| part.as_ref().map(|part| self.eval(part)?.int()));
        let step = step.transpose()?.unwrap_or(1);
        if step == 0 {
            return Err(Error::input("a slice's step must not be zero"));
        }
        let (first, last) = if step > 0 { (0, length) } else { (length - 1, -1) };
        let place = |at: i64| (if at < 0 { at + length } else { at }).clamp(first.min(last), first.max(last));
        let range = Range::new(start.transpose()?.map_or(first, place), stop.transpose()?.map_or(last, place), step);
        self.meter.hold(range.length as usize)?;
        let picked = (0..range.length).map(|index| (Bit::TRUE, item(range.at(index) as usize)));
        Ok(Self::rebuild(&sequence, picked.collect()))
    }

    pub(super) fn contains(&mut self, sequence: &Value, wanted: &Value) -> Result<Bit> {
        match (sequence, wanted) {
            (Value::Text(text), Value::Text(part)) => return Ok(Bit::constant(text.contains(&**part))),
            (Value::Long(list), _) => return self.long_contains(list, wanted),
            (Value::Planar(_), _) => return self.endless_contains(sequence, wanted),
            (Value::Lazy(lazy), &Value::Int(value)) => {
                let Lazy::Range(range) = &**lazy else { return Ok(Bit::FALSE) };
                let distance = i128::from(value) - i128::from(range.start);
                let step = i128::from(range.step);
                return Ok(Bit::constant(
                    distance % step == 0 && (0..range.length.into()).contains(&(distance / step)),
                ));
            }
            _ => {}
        }
        if let Some(found) = self.is_on_board(sequence, wanted)? {
            return Ok(Bit::constant(found));
        }
        let mut cases = Vec::new();
        let _ = self.each_item(sequence, &mut |this, guard, item| {
            let equal = this.equal(&item, wanted)?;
            if equal != Bit::FALSE {
                cases.push(this.graph.and([guard, equal]));
            }
            if cases.last() == Some(&Bit::TRUE) { Ok(ControlFlow::Break(())) } else { GO_ON }
        })?;
        Ok(self.graph.or(cases))
    }
}
