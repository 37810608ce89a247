//! Long lists, the walk along one, and the comparison of positions that may cut a walk in two.

use super::affine::Affine;
use super::{Evaluator, Retry, Value};
use crate::diagnostic::{Error, Result};
use crate::ir::{Anchor, Bit, Linear, Place, Wide, ceil_div, floor_div};
use crate::limits;

/// An item of a list, with its guard.
pub type Item = (Bit, Value);

/// A part of a list.
#[derive(Clone, Debug)]
pub enum Segment<T> {
    One(T),
    /// These parts, once for each block of the span.
    Run(Span, Vec<Segment<T>>),
}

/// `anchor` takes each block from `from` up to, but without, `to`. A span is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub anchor: Anchor,
    pub from: Place,
    pub to: Place,
    /// Whether it takes the last block first.
    pub descends: bool,
}

impl Span {
    pub fn length(&self) -> Affine {
        Affine::of(self.to).minus(&Affine::of(self.from))
    }

    /// How many blocks it has taken before the anchor's.
    pub fn elapsed(&self) -> Affine {
        let own = Affine::of(self.anchor.plus(0));
        if self.descends { Affine::of(self.to.plus(-1)).minus(&own) } else { own.minus(&Affine::of(self.from)) }
    }

    /// Its blocks in order, if their number does not grow.
    pub fn listed(&self) -> Result<Option<Vec<Place>>> {
        if self.from.anchor != self.to.anchor {
            return Ok(None);
        }
        check_distance((self.to.offset - self.from.offset).into())?;
        let mut places: Vec<Place> = (self.from.offset..self.to.offset).map(|at| self.from.anchor.plus(at)).collect();
        if self.descends {
            places.reverse();
        }
        Ok(Some(places))
    }
}

impl<T> Segment<T> {
    /// The same list with each item changed. `change` must compare no positions.
    pub fn map<U>(list: &[Segment<T>], change: &mut dyn FnMut(&T) -> U) -> Vec<Segment<U>> {
        let mut changed = Vec::new();
        for segment in list {
            changed.push(match segment {
                Segment::One(item) => Segment::One(change(item)),
                Segment::Run(span, parts) => Segment::Run(*span, Segment::map(parts, change)),
            });
        }
        changed
    }

    /// Each item as it is written, once.
    pub fn items(list: &[Segment<T>]) -> Vec<&T> {
        let mut items = Vec::new();
        for segment in list {
            match segment {
                Segment::One(item) => items.push(item),
                Segment::Run(_, parts) => items.extend(Segment::items(parts)),
            }
        }
        items
    }

    pub fn is_run(&self) -> bool {
        matches!(self, Segment::Run(..))
    }
}

pub fn check_distance(blocks: Wide) -> Result<()> {
    if blocks.abs() > limits::MARGIN.into() {
        return Err(Error::input(format!("this reaches more than {} steps along the strip", limits::MARGIN)));
    }
    Ok(())
}

pub fn out_of_step() -> Error {
    Error::input(
        "this relates two places whose distance changes along the strip, such as x and n - 1 - x, or 0 and n // 5",
    )
}

/// Gives what an item becomes.
pub type Visitor<'v, 'a, T> = &'v mut dyn FnMut(&mut Evaluator<'a>, Item) -> Result<Vec<Segment<T>>>;

impl<'a> Evaluator<'a> {
    /// Whether `value` is at least 0. The answer holds at every block of every open loop, once N is great enough.
    /// If there is no such answer, this fails and asks for the loop to be cut.
    pub(super) fn is_nonnegative(&mut self, value: &Affine) -> Result<bool> {
        let Some(&(anchor, factor)) = value.terms().last() else { return Ok(value.offset() >= 0) };
        if anchor == Anchor::END {
            let settled = match factor {
                1.. => ceil_div(-value.offset(), factor),
                _ => floor_div(value.offset(), -factor) + 1,
            };
            check_distance(settled.max(0))?;
            let strip = self.strip();
            strip.least_blocks = strip.least_blocks.max(settled.max(0) as i64);
            return Ok(factor > 0);
        }
        let span = *self.strip().open.iter().find(|span| span.anchor == anchor).expect("a position's loop is open");
        // The value is monotone in the anchor, so the two ends of the loop settle it.
        let at_first = self.is_nonnegative(&value.with(anchor, &Affine::of(span.from)))?;
        let at_last = self.is_nonnegative(&value.with(anchor, &Affine::of(span.to.plus(-1))))?;
        if at_first == at_last {
            return Ok(at_first);
        }
        let rest = value.with(anchor, &Affine::constant(0)).divided(factor.abs()).ok_or_else(out_of_step)?;
        let turn = if factor > 0 { rest.times(-1) } else { rest.plus(1) };
        let turn = turn.as_place().ok_or_else(out_of_step)?;
        check_distance(turn.offset.into())?;
        self.retry(Retry::Cut(anchor, turn))
    }

    pub(super) fn is_less(&mut self, a: &Affine, b: &Affine) -> Result<bool> {
        self.is_nonnegative(&b.minus(a).plus(-1))
    }

    pub(super) fn is_same(&mut self, a: &Affine, b: &Affine) -> Result<bool> {
        Ok(!self.is_less(a, b)? && !self.is_less(b, a)?)
    }

    pub(super) fn is_empty(&mut self, span: &Span) -> Result<bool> {
        Ok(!self.is_nonnegative(&span.length().plus(-1))?)
    }

    pub(super) fn new_anchor(&mut self) -> Anchor {
        self.strip().anchors_made += 1;
        Anchor(self.strip().anchors_made)
    }

    /// The list of all that `visit` makes of the items. It may be called on one item more than once.
    pub(in crate::lang::eval) fn walk<T>(
        &mut self,
        list: &[Segment<Item>],
        visit: Visitor<'_, 'a, T>,
    ) -> Result<Vec<Segment<T>>> {
        let mut made = Vec::new();
        for segment in list {
            self.step()?;
            made.extend(match segment {
                Segment::One(item) => visit(self, item.clone())?,
                Segment::Run(span, parts) => self.walk_run(*span, parts, true, visit)?,
            });
        }
        Ok(made)
    }

    fn walk_run<T>(
        &mut self,
        span: Span,
        parts: &[Segment<Item>],
        may_mirror: bool,
        visit: Visitor<'_, 'a, T>,
    ) -> Result<Vec<Segment<T>>> {
        let mut made = Vec::new();
        let mut pending = vec![span];
        while let Some(piece) = pending.pop() {
            if let Some(places) = piece.listed()? {
                for place in places {
                    let items = self.moved_list(parts, span.anchor, &Affine::of(place))?;
                    made.extend(self.walk(&items, visit)?);
                }
                continue;
            }
            let own = Span { anchor: self.new_anchor(), ..piece };
            let error = match self.walk_middle(own, span.anchor, parts, visit) {
                Ok(body) if body.is_empty() => continue,
                Ok(body) => {
                    made.push(Segment::Run(own, body));
                    continue;
                }
                Err(error) => error,
            };
            match self.strip().retry {
                Some(Retry::Cut(anchor, turn)) if anchor == own.anchor => {
                    self.strip().retry = None;
                    let lower = Span { to: turn, ..piece };
                    let upper = Span { from: turn, ..piece };
                    pending.extend(if span.descends { [lower, upper] } else { [upper, lower] });
                }
                None if may_mirror && !error.is_stop() => match self.walk_mirrored(piece, parts, visit) {
                    Ok(mirrored) => made.extend(mirrored),
                    Err(later) if later.is_stop() || self.strip().retry.is_some() => return Err(later),
                    Err(_) => return Err(error),
                },
                _ => return Err(error),
            }
        }
        Ok(made)
    }

    /// Visits `parts`, which are written in terms of `written`, once for all the blocks of `span`.
    fn walk_middle<T>(
        &mut self,
        span: Span,
        written: Anchor,
        parts: &[Segment<Item>],
        visit: Visitor<'_, 'a, T>,
    ) -> Result<Vec<Segment<T>>> {
        let items = self.moved_list(parts, written, &Affine::of(span.anchor.plus(0)))?;
        let earlier = std::mem::take(&mut self.requirements);
        self.strip().open.push(span);
        let body = self.walk(&items, visit);
        self.strip().open.pop();
        let at_each_block = self.take_requirements();
        self.requirements = earlier;
        let body = body?;
        let fails = self.any(&[Segment::Run(span, vec![Segment::One(Linear::from(!at_each_block))])])?;
        if fails != Bit::FALSE {
            self.requirements.push(!fails);
        }
        Ok(body)
    }

    /// The same items with the anchor running the other way. That suits a body that reads `x - i`.
    fn walk_mirrored<T>(
        &mut self,
        span: Span,
        parts: &[Segment<Item>],
        visit: Visitor<'_, 'a, T>,
    ) -> Result<Vec<Segment<T>>> {
        let mirrored = Span { anchor: self.new_anchor(), descends: !span.descends, ..span };
        let ends = Affine::of(span.from).add(&Affine::of(span.to.plus(-1)));
        let parts = self.moved_list(parts, span.anchor, &ends.minus(&Affine::of(mirrored.anchor.plus(0))))?;
        self.walk_run(mirrored, &parts, false, visit)
    }
}
