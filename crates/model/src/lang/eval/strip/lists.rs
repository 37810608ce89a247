//! Long lists: ranges, subscripts, slices and comparisons.

use super::affine::Affine;
use super::walk::{Span, check_distance, out_of_step};
use super::{Evaluator, Item, Segment, Value};
use crate::diagnostic::{Cause, Error, Result};
use crate::ir::{Anchor, Bit, Linear, Wide};
use crate::lang::syntax::Operator;

/// The most lanes that a list is laid out in.
const LANES: Wide = 8;

pub type List = Vec<Segment<Item>>;

pub fn one(value: Value) -> List {
    vec![Segment::One((Bit::TRUE, value))]
}

pub fn reversed(list: &[Segment<Item>]) -> List {
    let reverse = |segment: &Segment<Item>| match segment {
        Segment::One(item) => Segment::One(item.clone()),
        Segment::Run(span, parts) => Segment::Run(Span { descends: !span.descends, ..*span }, reversed(parts)),
    };
    list.iter().rev().map(reverse).collect()
}

/// Whether two values are seen to differ without comparing any positions, which might cut a loop for nothing.
pub fn clashes(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => a != b,
        (Value::Tuple(a), Value::Tuple(b)) => a.len() != b.len() || a.iter().zip(b.iter()).any(|(a, b)| clashes(a, b)),
        _ => false,
    }
}

/// The values of some parts that are single and have no guards.
fn sure_values(parts: &[Segment<Item>]) -> Result<Vec<&Value>> {
    let mut values = Vec::new();
    for part in parts {
        match part {
            Segment::One((Bit::TRUE, value)) => values.push(value),
            Segment::One(_) => {
                return Err(Error::input("expected a list of known length, found one filtered by variables"));
            }
            Segment::Run(..) => {
                return Err(Error::input("this list grows faster than the length, so it has no numbering"));
            }
        }
    }
    Ok(values)
}

/// If the values are all integers, the shortest list that they are copies of. Such a run can be read at any pace.
fn repeated_constants(values: &[&Value]) -> Option<Vec<i64>> {
    let all: Vec<i64> = values.iter().map(|value| value.int().ok()).collect::<Option<_>>()?;
    let period = (1..=all.len()).find(|&period| all.chunks(period).all(|chunk| chunk == &all[..period]))?;
    Some(all[..period].to_vec())
}

/// How many items a segment has.
fn size(segment: &Segment<Item>) -> Result<Affine> {
    match segment {
        Segment::One(_) => sure_values(std::slice::from_ref(segment)).map(|_| Affine::constant(1)),
        Segment::Run(span, parts) => Ok(span.length().times(sure_values(parts)?.len() as Wide)),
    }
}

pub fn length(list: &[Segment<Item>]) -> Result<Affine> {
    list.iter().try_fold(Affine::constant(0), |length, segment| Ok(length.add(&size(segment)?)))
}

fn is_list(value: &Value) -> bool {
    matches!(value, Value::List(_) | Value::Lazy(_) | Value::Guarded(_) | Value::Long(_))
}

impl Evaluator<'_> {
    /// Any sequence, long or short.
    pub(in crate::lang::eval) fn segments(&mut self, value: &Value) -> Result<List> {
        match value {
            Value::Long(list) => Ok(list.to_vec()),
            short => Ok(self.guarded_items(short)?.into_iter().map(Segment::One).collect()),
        }
    }

    /// The simplest value for a list. It is long only if its length does grow.
    pub(in crate::lang::eval) fn long(&mut self, list: List) -> Result<Value> {
        let mut segments = Vec::new();
        let mut pending = list;
        pending.reverse();
        while let Some(segment) = pending.pop() {
            match &segment {
                Segment::Run(span, parts) => match span.listed()? {
                    None => segments.push(segment),
                    Some(places) => {
                        for place in places.into_iter().rev() {
                            pending.extend(self.moved_list(parts, span.anchor, &Affine::of(place))?.into_iter().rev());
                        }
                    }
                },
                Segment::One(_) => segments.push(segment),
            }
        }
        if segments.iter().any(Segment::is_run) {
            return Ok(Value::Long(segments.into()));
        }
        Ok(Value::list(Segment::items(&segments).into_iter().cloned().collect()))
    }

    /// The numbers from 0 up to, but without, `count`. With `descends`, the greater ones belong to the earlier blocks.
    pub(super) fn counting(&mut self, count: &Affine, descends: bool) -> Result<List> {
        if !self.is_less(&Affine::constant(0), count)? {
            return Ok(Vec::new());
        }
        if let Some(count) = count.as_constant() {
            self.meter.hold(count.try_into().unwrap_or(usize::MAX))?;
            return Ok((0..count as i64).flat_map(|number| one(Value::Int(number))).collect());
        }
        let (mut pieces, per_block) = self.pieces(count).ok_or_else(out_of_step)?;
        self.meter.hold(per_block.try_into().map_err(|_| out_of_step())?)?;
        check_distance(count.offset() / per_block)?;
        if descends {
            pieces.reverse();
        }
        let mut list = Vec::new();
        let mut done = Affine::constant(0);
        for (from, to) in pieces {
            let mut span = Span { anchor: self.new_anchor(), from: from.plus(0), to: to.plus(0), descends };
            // The last piece that has any numbers ends where they do.
            let spare = count.minus(&done).minus(&span.length().times(per_block));
            let is_last =
                !self.is_less(&Affine::constant(0), &spare.plus(-spare.offset()))? || !self.is_nonnegative(&spare)?;
            if is_last {
                let end = Affine::of(span.to).add(&spare.divided(per_block).ok_or_else(out_of_step)?);
                span.to = end.as_place().ok_or_else(out_of_step)?;
            }
            if !self.is_empty(&span)? {
                let mut parts = Vec::new();
                for place in 0..per_block {
                    parts.extend(one(self.position(done.add(&span.elapsed().times(per_block)).plus(place))?));
                }
                list.push(Segment::Run(span, parts));
                done = done.add(&span.length().times(per_block));
            }
            if is_last {
                break;
            }
        }
        // What is left is less than a block, though it may take a cut to show that.
        while self.is_less(&done, count)? {
            self.meter.hold(1)?;
            check_distance(list.len() as Wide / per_block)?;
            list.extend(one(self.position(done.clone())?));
            done = done.plus(1);
        }
        Ok(list)
    }

    /// The stretches of blocks, from one anchor to another, that a count which grows is made of; and its items in a block.
    /// There are several only where the strip is laid out in lanes.
    fn pieces(&mut self, count: &Affine) -> Option<(Vec<(Anchor, Anchor)>, Wide)> {
        let terms = count.terms();
        let moving = |sign: Wide| terms.iter().find(|term| term.0 != Anchor::END && term.1.signum() == sign);
        let (from, to) = (moving(-1), moving(1));
        let of_length = count.factor(Anchor::END);
        let lane = self.strip().lane.map(Wide::from).filter(|lane| of_length % lane == 0);
        let per_block = from.or(to).map(|term| term.1.abs()).or(lane).unwrap_or(of_length);
        let lanes = of_length / per_block;
        let most = if self.strip().lane.is_some() { LANES } else { Wide::from(to.is_none()) };
        let is_even =
            terms.iter().all(|term| term.0 == Anchor::END || term.1.abs() == per_block) && of_length % per_block == 0;
        if !is_even
            || !(0..=most).contains(&lanes)
            || terms.len() > usize::from(lanes > 0) + from.iter().chain(&to).count()
        {
            return None;
        }
        let starts = [from.map_or(Anchor::START, |term| term.0)].into_iter().chain(std::iter::repeat(Anchor::START));
        let ends = std::iter::repeat_n(Anchor::END, lanes as usize).chain(to.map(|term| term.0));
        Some((starts.zip(ends).collect(), per_block))
    }

    pub(super) fn long_range(&mut self, start: &Affine, stop: &Affine, step: Wide) -> Result<List> {
        let count = self.divided(&start.minus(stop), step)?.times(-1);
        let numbers = self.counting(&count, step < 0)?;
        self.walk(&numbers, &mut |this, (_, number)| Ok(one(this.position(start.add(&number.affine()?.times(step)))?)))
    }

    /// Each item in a pair, after its number.
    pub(super) fn enumerated(&mut self, list: &[Segment<Item>], first: Affine) -> Result<List> {
        let mut next = first;
        let mut pairs = Vec::new();
        for segment in list {
            let after = next.add(&size(segment)?);
            pairs.push(match segment {
                Segment::One((guard, value)) => {
                    Segment::One((*guard, Value::Tuple([self.position(next)?, value.clone()].into())))
                }
                Segment::Run(span, parts) => {
                    let own = next.add(&span.elapsed().times(parts.len() as Wide));
                    Segment::Run(*span, self.enumerated(parts, own)?)
                }
            });
            next = after;
        }
        Ok(pairs)
    }

    /// Has `visit` make a list of each item and its number.
    pub(super) fn walk_numbered(
        &mut self,
        list: &[Segment<Item>],
        visit: &mut dyn FnMut(&mut Self, Affine, Value) -> Result<List>,
    ) -> Result<List> {
        let pairs = self.enumerated(list, Affine::constant(0))?;
        self.walk(&pairs, &mut |this, (_, pair)| {
            let pair = this.items(&pair)?;
            visit(this, pair[0].affine()?, pair[1].clone())
        })
    }

    fn item_at(&mut self, list: &[Segment<Item>], index: &Affine) -> Result<Value> {
        let missing = || Error::new(Cause::Valueless, "this index is out of range");
        let mut rest = index.clone();
        if !self.is_nonnegative(&rest)? {
            return Err(missing());
        }
        for segment in list {
            let size = size(segment)?;
            if !self.is_less(&rest, &size)? {
                rest = rest.minus(&size);
                continue;
            }
            return match segment {
                Segment::One((_, value)) => Ok(value.clone()),
                Segment::Run(span, parts) => {
                    if let Some(pattern) = repeated_constants(&sure_values(parts)?) {
                        let place = self.laps(&rest, &Affine::constant(pattern.len() as Wide))?.1;
                        return Ok(Value::Int(pattern[place.offset() as usize]));
                    }
                    let elapsed = rest.divided(parts.len() as Wide).ok_or_else(out_of_step)?;
                    let value = sure_values(parts)?[rest.offset().rem_euclid(parts.len() as Wide) as usize];
                    let block = match span.descends {
                        true => Affine::of(span.to.plus(-1)).minus(&elapsed),
                        false => Affine::of(span.from).add(&elapsed),
                    };
                    self.moved_value(value, span.anchor, &block)
                }
            };
        }
        Err(missing())
    }

    /// As in Python, a negative index counts from the end.
    fn counted_from_start(&mut self, index: &Value, length: &Affine) -> Result<Affine> {
        let index = index.affine()?;
        Ok(if self.is_nonnegative(&index)? { index } else { index.add(length) })
    }

    pub(in crate::lang::eval) fn long_item(&mut self, list: &[Segment<Item>], index: &Value) -> Result<Value> {
        let index = self.counted_from_start(index, &length(list)?)?;
        self.item_at(list, &index)
    }

    pub(in crate::lang::eval) fn long_slice(
        &mut self,
        list: &[Segment<Item>],
        parts: [Option<Value>; 3],
    ) -> Result<Value> {
        let [start, stop, step] = parts;
        let step = Wide::from(step.map_or(Ok(1), |step| step.int())?);
        if step == 0 {
            return Err(Error::input("a slice's step must not be zero"));
        }
        let length = length(list)?;
        let first = if step > 0 { Affine::constant(0) } else { length.plus(-1) };
        let start = start.map_or(Ok(first.clone()), |start| self.counted_from_start(&start, &length))?;
        let starts_too_soon = !self.is_nonnegative(&start.minus(&first).times(step))?;
        let start = if starts_too_soon { first } else { start };
        let stop = stop.map(|stop| self.counted_from_start(&stop, &length)).transpose()?;
        let picked = self.walk_numbered(list, &mut |this, index, value| {
            let gone = index.minus(&start).times(step.signum());
            let is_before_stop = match &stop {
                Some(stop) => this.is_less(&index.times(step), &stop.times(step))?,
                None => true,
            };
            let is_picked = is_before_stop
                && this.is_nonnegative(&gone)?
                && this.laps(&gone, &Affine::constant(step.abs()))?.1.as_constant() == Some(0);
            Ok(if is_picked { one(value) } else { Vec::new() })
        })?;
        self.long(if step > 0 { picked } else { reversed(&picked) })
    }

    pub(super) fn long_zip(&mut self, lists: &[Value]) -> Result<List> {
        let lists: Vec<List> = lists.iter().map(|list| self.segments(list)).collect::<Result<_>>()?;
        let mut shortest = &lists[0];
        for list in &lists {
            if self.is_less(&length(list)?, &length(shortest)?)? {
                shortest = list;
            }
        }
        self.walk_numbered(shortest, &mut |this, index, _| {
            let values = lists.iter().map(|list| this.item_at(list, &index));
            Ok(one(Value::Tuple(values.collect::<Result<_>>()?)))
        })
    }

    /// Whether some item that is there passes a test.
    pub(super) fn any_item(
        &mut self,
        list: &[Segment<Item>],
        test: &mut dyn FnMut(&mut Self, Value) -> Result<Bit>,
    ) -> Result<Bit> {
        let passes = self.walk(list, &mut |this, (guard, value)| {
            let passes = test(this, value)?;
            Ok(vec![Segment::One(Linear::from(this.graph.and([guard, passes])))])
        })?;
        self.any(&passes)
    }

    pub(in crate::lang::eval) fn long_contains(&mut self, list: &[Segment<Item>], wanted: &Value) -> Result<Bit> {
        self.any_item(list, &mut |this, item| this.equal(&item, wanted))
    }

    pub(in crate::lang::eval) fn long_truth(&mut self, list: &[Segment<Item>]) -> Result<Bit> {
        self.any_item(list, &mut |_, _| Ok(Bit::TRUE))
    }

    /// One of the two is a long list.
    pub(in crate::lang::eval) fn long_equal(&mut self, a: &Value, b: &Value) -> Result<Bit> {
        if matches!(a, Value::Runs(_) | Value::Grid(_) | Value::Given)
            || matches!(b, Value::Runs(_) | Value::Grid(_) | Value::Given)
        {
            return Err(Error::input(format!("cannot compare {} and {}", a.describe(), b.describe())));
        }
        if !is_list(a) || !is_list(b) {
            return Ok(Bit::FALSE);
        }
        let lengths = [length(&self.segments(a)?)?, length(&self.segments(b)?)?];
        if !self.is_same(&lengths[0], &lengths[1])? {
            return Ok(Bit::FALSE);
        }
        let pairs = self.long_zip(&[a.clone(), b.clone()])?;
        let differ = self.any_item(&pairs, &mut |this, pair| {
            let pair = this.items(&pair)?;
            Ok(!this.equal(&pair[0], &pair[1])?)
        })?;
        Ok(!differ)
    }

    pub(in crate::lang::eval) fn long_less(&mut self, a: &Value, b: &Value) -> Result<Bit> {
        if !is_list(a) || !is_list(b) {
            return Err(Error::input(format!("cannot order {} and {}", a.describe(), b.describe())));
        }
        let pairs = self.long_zip(&[a.clone(), b.clone()])?;
        let verdicts = self.walk(&pairs, &mut |this, (_, pair)| {
            let pair = this.items(&pair)?;
            Ok(vec![Segment::One((!this.equal(&pair[0], &pair[1])?, this.less(&pair[0], &pair[1])?))])
        })?;
        let lengths = [length(&self.segments(a)?)?, length(&self.segments(b)?)?];
        let is_shorter = self.is_less(&lengths[0], &lengths[1])?;
        self.first_that_decides(&verdicts, is_shorter)
    }

    pub(in crate::lang::eval) fn long_choice(
        &mut self,
        condition: Bit,
        then: &Value,
        otherwise: &Value,
    ) -> Result<Value> {
        let mut list = Vec::new();
        for (side, value) in [(condition, then), (!condition, otherwise)] {
            if !is_list(value) {
                return Err(value.is_not("a list"));
            }
            let own = self.segments(value)?;
            list.extend(Segment::map(&own, &mut |(guard, item)| (self.graph.and([side, *guard]), item.clone())));
        }
        self.long(list)
    }

    /// One of the two is a long list, or else one is a list and the other a number that grows.
    pub(in crate::lang::eval) fn long_arithmetic(&mut self, operator: Operator, a: &Value, b: &Value) -> Result<Value> {
        let list = match (operator, a, b) {
            (Operator::Add, ..) if is_list(a) && is_list(b) => [self.segments(a)?, self.segments(b)?].concat(),
            (Operator::Multiply, list, times) | (Operator::Multiply, times, list)
                if is_list(list) && times.is_number() =>
            {
                let list = self.segments(list)?;
                let copies = self.counting(&times.affine()?, false)?;
                self.walk(&copies, &mut |_, _| Ok(list.clone()))?
            }
            _ => {
                return Err(Error::input(format!(
                    "cannot do this arithmetic on {} and {}",
                    a.describe(),
                    b.describe()
                )));
            }
        };
        self.long(list)
    }
}
