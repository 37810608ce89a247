//! Lists of tuples: making them as itertools does, and finding those that hold a given thing.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::loops::binomial;
use super::{Evaluator, Value};
use crate::diagnostic::Result;
use crate::ir::{Bit, Key};
use crate::lang::syntax::{Clause, Expr, Form, Pattern, Relation};
use crate::sorting::Arranged;

/// Shorter lists are searched, and at most so many longer ones have an index at one time.
const INDEXED_LENGTH: usize = 16;
const INDEXED_LISTS: usize = 256;

/// The items of a list that hold each thing. `None` unless all are tuples of constants.
type Holders = Option<FxHashMap<Key, Vec<Value>>>;

/// By the address of a list, which is kept so that the address is not used again.
#[derive(Default)]
pub struct Members(FxHashMap<usize, (Arc<[Value]>, Holders)>);

fn holders(list: &[Value]) -> Holders {
    let mut holders = FxHashMap::<Key, Vec<Value>>::default();
    for item in list {
        let (Value::Tuple(parts) | Value::List(parts)) = item else { return None };
        let keys = parts.iter().map(Value::as_key).collect::<Option<Vec<Key>>>()?;
        for key in keys.into_iter().arranged().dedup() {
            holders.entry(key).or_default().push(item.clone());
        }
    }
    Some(holders)
}

/// The `c` of `for p in ... if c in p`, if it is made of names other than `p`.
pub(super) fn sought<'e>(pattern: &Pattern, rest: &'e [Clause]) -> Option<&'e Expr> {
    let (Pattern::Name(own), Clause::If(condition)) = (pattern, rest.first()?) else { return None };
    let condition = if let Form::And(parts) = &condition.form { &parts[0] } else { condition };
    let Form::Compare(thing, comparisons) = &condition.form else { return None };
    let is_own = |expr: &Expr| matches!(&expr.form, Form::Name(name) if name.binding == own.binding);
    let is_plain = |expr: &Expr| matches!(expr.form, Form::Name(_) | Form::Int(_)) && !is_own(expr);
    let is_fixed = is_plain(thing) || matches!(&thing.form, Form::Tuple(parts) if parts.iter().all(is_plain));
    matches!(&comparisons[..], [(Relation::In, list)] if is_own(list) && is_fixed).then_some(&**thing)
}

impl Evaluator<'_> {
    /// A list that keeps, in order, at least those items of `list` that hold `thing`.
    pub(super) fn holding(&mut self, list: Value, thing: &Expr) -> Result<Value> {
        let Value::List(items) = &list else { return Ok(list) };
        let Some(key) =
            (items.len() >= INDEXED_LENGTH).then(|| self.eval(thing)).transpose()?.and_then(|thing| thing.as_key())
        else {
            return Ok(list);
        };
        let address = items.as_ptr() as usize;
        if !self.members.0.contains_key(&address) {
            self.spend(items.len())?;
            if self.members.0.len() >= INDEXED_LISTS {
                self.members.0.clear();
            }
            self.members.0.insert(address, (items.clone(), holders(items)));
        }
        let found =
            |holders: &FxHashMap<Key, Vec<Value>>| Value::List(holders.get(&key).map_or(&[][..], Vec::as_slice).into());
        Ok(self.members.0[&address].1.as_ref().map_or(list, found))
    }

    /// `count` tuples of `size` items. Each is there if all of its items are.
    fn tuples<'i>(
        &mut self,
        count: u64,
        size: usize,
        tuples: impl Iterator<Item = Vec<&'i (Bit, Value)>>,
    ) -> Result<Value> {
        self.meter.hold((count as usize).saturating_mul(size.saturating_add(1)))?;
        let tuples = tuples.map(|chosen| {
            self.spend(size)?;
            let tuple = Value::Tuple(chosen.iter().map(|item| item.1.clone()).collect());
            Ok((self.graph.and(chosen.iter().map(|item| item.0)), tuple))
        });
        tuples.collect::<Result<_>>().map(Value::list)
    }

    pub(super) fn combinations(&mut self, list: &Value, size: &Value) -> Result<Value> {
        let items = self.guarded_items(list)?;
        let size = self.count(size)?;
        self.tuples(binomial(items.len(), size), size, items.iter().combinations(size.min(items.len() + 1)))
    }

    pub(super) fn permutations(&mut self, list: &Value, size: Option<&Value>) -> Result<Value> {
        let size = match size {
            Some(size) => self.count(size)?,
            None => self.items(list)?.len(),
        };
        let items = self.guarded_items(list)?;
        let size = size.min(items.len() + 1);
        let count = (1..=size as u64).fold(binomial(items.len(), size), u64::saturating_mul);
        self.tuples(count, size, items.iter().permutations(size))
    }

    /// The lists that `product` multiplies, each as often as `repeat=` says.
    pub(super) fn factors(&mut self, arguments: &[Expr]) -> Result<Vec<Value>> {
        let [lists @ .., Expr { form: Form::Repeat(times), .. }] = arguments else { return self.eval_all(arguments) };
        let lists = self.eval_all(lists)?;
        let times = self.eval(times)?;
        let length = lists.len().saturating_mul(self.count(&times)?);
        self.meter.hold(length)?;
        Ok(lists.iter().cycle().take(length).cloned().collect())
    }

    pub(super) fn product(&mut self, lists: &[Value]) -> Result<Value> {
        let lists = lists.iter().map(|list| self.guarded_items(list)).collect::<Result<Vec<_>>>()?;
        let count = lists.iter().map(|list| list.len() as u64).fold(1, u64::saturating_mul);
        self.tuples(count, lists.len(), lists.iter().multi_cartesian_product())
    }
}
