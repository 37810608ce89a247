//! The built-in functions, where an argument grows or the board is read.

use indexmap::IndexMap;
use itertools::Itertools;

use super::super::functions::Builtin;
use super::affine::Affine;
use super::folds::Operation;
use super::lists::{List, length, one};
use super::{Evaluator, Item, Segment, Value};
use crate::diagnostic::{Error, Result};
use crate::ir::{Bit, Linear, Rule, Wide};
use crate::lang::syntax::Expr;
use crate::limits;

impl Evaluator<'_> {
    /// `None` for a function that takes values, and not expressions.
    pub(in crate::lang::eval) fn loop_on_strip(
        &mut self,
        builtin: Builtin,
        arguments: &[Expr],
    ) -> Result<Option<Value>> {
        Ok(Some(match builtin {
            Builtin::All | Builtin::Any => self.quantifier_on_strip(&arguments[0], builtin == Builtin::Any)?.into(),
            Builtin::Sum => self.sum_on_strip(arguments)?,
            _ => return Ok(None),
        }))
    }

    /// `None` leaves the function to the plain evaluator, which refuses what grows.
    pub(in crate::lang::eval) fn apply_on_strip(
        &mut self,
        builtin: Builtin,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        let extreme = match (builtin, arguments) {
            (Builtin::Min | Builtin::Max, _) => self.unbounded_extreme(arguments, builtin == Builtin::Max)?,
            (Builtin::Abs, [value]) if value.grows() => {
                let signs = [value.clone(), self.negate(value)?];
                self.unbounded_extreme(&signs, true)?
            }
            _ => None,
        };
        if extreme.is_some() {
            return Ok(extreme);
        }
        let list = match (builtin, arguments) {
            (Builtin::Moves, [from, piece]) => self.moves_on_strip(from, piece)?,
            (Builtin::Rays, [from, piece]) => self.rays_on_strip(from, piece)?,
            (Builtin::Lines | Builtin::Links | Builtin::Placements, _) => {
                return self.board_list(builtin, arguments).map(Some);
            }
            (Builtin::Link, [a, b]) => return self.link_on_strip(a, b).map(Some),
            (Builtin::Connected, [members, links]) => return Ok(Some(self.connected_on_strip(members, links)?.into())),
            (Builtin::Components, [members, links]) => return self.components_on_strip(members, links).map(Some),
            (Builtin::Cycle, [links]) => return Ok(Some(self.web_on_strip(Rule::Cycle, links, &[])?.into())),
            (Builtin::Acyclic, [links]) => return Ok(Some(self.web_on_strip(Rule::Acyclic, links, &[])?.into())),
            (Builtin::Path, [links, ends @ ..]) => {
                return Ok(Some(self.web_on_strip(Rule::Paths, links, ends)?.into()));
            }
            _ if !arguments.iter().any(Value::grows) => return Ok(None),
            (Builtin::Range, [stop]) => self.long_range(&Affine::constant(0), &stop.affine()?, 1)?,
            (Builtin::Range, [start, stop]) => self.long_range(&start.affine()?, &stop.affine()?, 1)?,
            (Builtin::Range, [start, stop, step]) if step.int()? != 0 => {
                self.long_range(&start.affine()?, &stop.affine()?, step.int()?.into())?
            }
            (Builtin::Zip, _) => self.long_zip(arguments)?,
            (Builtin::Enumerate, [list, first @ ..]) => {
                let list = self.segments(list)?;
                self.enumerated(&list, first.first().map_or(Ok(Affine::constant(0)), Value::affine)?)?
            }
            (Builtin::Product, _) => self.long_product(arguments, &(Bit::TRUE, Vec::new()))?,
            (Builtin::Combinations, [Value::Long(list), size]) => {
                self.long_combinations(list, self.count(size)?, &Affine::constant(0), &[])?
            }
            (Builtin::Len, [Value::Long(list)]) => return self.long_len(list).map(Some),
            (Builtin::Min | Builtin::Max, [Value::Long(list)]) => {
                return self.long_extreme(list, if builtin == Builtin::Max { 1 } else { -1 }).map(Some);
            }
            (Builtin::Distinct, [Value::Long(list)]) => {
                let taken = self.takers(list, Operation::Max)?;
                return self.number(Linear::sum(taken)).map(Some);
            }
            (Builtin::AllDifferent, [Value::Long(list)]) => {
                let counts = self.takers(list, Operation::SumUpTo(2))?;
                let rules: Vec<Bit> = counts.iter().map(|count| self.graph.at_most(count, 1)).collect();
                return Ok(Some(self.graph.and(rules).into()));
            }
            _ => return Ok(None),
        };
        self.long(list).map(Some)
    }

    fn long_len(&mut self, list: &[Segment<Item>]) -> Result<Value> {
        match length(list) {
            Ok(length) => self.position(length),
            Err(_) => self.total(Segment::map(list, &mut |item| Linear::from(item.0))),
        }
    }

    /// The tuples that begin with `chosen`.
    fn long_product(&mut self, lists: &[Value], (guard, chosen): &(Bit, Vec<Value>)) -> Result<List> {
        let Some((first, rest)) = lists.split_first() else {
            return Ok(vec![Segment::One((*guard, Value::Tuple(chosen[..].into())))]);
        };
        let first = self.segments(first)?;
        self.walk(&first, &mut |this, (own, value)| {
            let longer = (this.graph.and([*guard, own]), [&chosen[..], &[value]].concat());
            this.long_product(rest, &longer)
        })
    }

    /// The tuples that begin with `chosen`, and go on with `size` items from the number `least` on.
    fn long_combinations(
        &mut self,
        list: &[Segment<Item>],
        size: usize,
        least: &Affine,
        chosen: &[Value],
    ) -> Result<List> {
        if size == 0 {
            return Ok(one(Value::Tuple(chosen.into())));
        }
        if size > limits::NESTING {
            return Err(Error::too_large("the combination", limits::NESTING, "items of a long list"));
        }
        self.walk_numbered(list, &mut |this, index, value| {
            if this.is_less(&index, least)? {
                return Ok(Vec::new());
            }
            this.long_combinations(list, size - 1, &index.plus(1), &[chosen, &[value]].concat())
        })
    }

    /// The greatest of some bounded numbers, or with the `sign` -1 the least.
    fn long_extreme(&mut self, list: &[Segment<Item>], sign: Wide) -> Result<Value> {
        let items =
            self.walk(list, &mut |_, (guard, value)| Ok(vec![Segment::One((guard, &value.linear()? * sign))]))?;
        let low = Segment::items(&items).iter().map(|item| self.graph.bounds(&item.1).0).min().unwrap_or(0);
        let is_present = self.long_truth(list)?;
        self.require(is_present);
        let zero = Linear::constant(0);
        let heights = Segment::map(&items, &mut |(guard, value)| self.graph.choose(*guard, &(value + -low), &zero));
        let greatest = self.fold(Operation::Max, &heights)?;
        self.number(&(&greatest + low) * sign)
    }

    /// Adds each value that an item of this form may have, if it is new.
    fn possible_values(&mut self, item: &Value, values: &mut IndexMap<String, Value>) -> Result<()> {
        let too_many = || Error::too_large("the list", limits::MARGIN, "different values along a strip");
        let own: Vec<Value> = match item {
            Value::Text(_) => vec![item.clone()],
            Value::Tuple(parts) | Value::List(parts) => {
                let mut choices = Vec::new();
                for part in parts.iter() {
                    let mut own = IndexMap::new();
                    self.possible_values(part, &mut own)?;
                    choices.push(own.into_values().collect_vec());
                }
                let whole = if let Value::Tuple(_) = item { Value::Tuple } else { Value::List };
                let wholes = choices.into_iter().multi_cartesian_product().map(|parts| whole(parts.into()));
                wholes.take(limits::MARGIN as usize + 1).collect()
            }
            number => {
                let (low, high) = self.graph.bounds(&number.linear()?);
                (low as i64..=high as i64).take(limits::MARGIN as usize + 1).map(Value::Int).collect()
            }
        };
        // Constants of these types are equal exactly if they are written alike.
        values.extend(own.into_iter().map(|value| (format!("{value:?}"), value)));
        if values.len() > limits::MARGIN as usize { Err(too_many()) } else { Ok(()) }
    }

    /// For each value that an item may have, a fold of whether each item has it.
    fn takers(&mut self, list: &[Segment<Item>], operation: Operation) -> Result<Vec<Linear>> {
        let mut values = IndexMap::new();
        for (_, item) in Segment::items(list) {
            self.possible_values(item, &mut values)?;
        }
        let mut folds = Vec::new();
        for wanted in values.values() {
            let takes = self.walk(list, &mut |this, (guard, item)| {
                let is_equal = this.equal(&item, wanted)?;
                Ok(vec![Segment::One(Linear::from(this.graph.and([guard, is_equal])))])
            })?;
            folds.push(self.fold(operation, &takes)?);
        }
        Ok(folds)
    }
}
