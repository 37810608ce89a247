//! Putting a block in the place of a loop's anchor, or a constant in the place of a slot.

use super::affine::Affine;
use super::folds::{Fold, Leaf};
use super::walk::{Span, out_of_step};
use super::{Evaluator, Extreme, Growing, Item, Segment, Value};
use crate::diagnostic::Result;
use crate::ir::{Anchor, Atom, Graph, Images, Linear, Place, Rewrite, Site};

enum Change<'c> {
    Anchor(Anchor, &'c Affine),
    Slot(u32, &'c Linear),
}

struct Mover<'m, 'a> {
    evaluator: &'m mut Evaluator<'a>,
    change: Change<'m>,
    images: Images,
}

impl Rewrite for Mover<'_, '_> {
    fn source(&self) -> &Graph {
        &self.evaluator.graph
    }

    fn target(&mut self) -> &mut Graph {
        &mut self.evaluator.graph
    }

    fn images(&mut self) -> &mut Images {
        &mut self.images
    }

    fn variable(&mut self, slot: u32, atom: Atom) -> Result<Linear> {
        match self.change {
            Change::Slot(wanted, value) if wanted == slot => return Ok(value.clone()),
            Change::Anchor(anchor, _) if !self.evaluator.loops_of(atom).contains(&anchor) => return Ok(atom.into()),
            _ => {}
        }
        match self.evaluator.leaf(slot) {
            Leaf::Site(site) => {
                let place = self.place(site.place)?;
                Ok(self.evaluator.site(Site { place, ..site }))
            }
            Leaf::Fold(Fold { operation, span, body }) => {
                let span = self.span(span)?;
                let body = self.sum(&body)?;
                self.evaluator.fold_run(operation, span, body)
            }
        }
    }
}

impl Mover<'_, '_> {
    fn affine(&self, affine: &Affine) -> Affine {
        match self.change {
            Change::Anchor(anchor, value) => affine.with(anchor, value),
            Change::Slot(..) => affine.clone(),
        }
    }

    fn place(&self, place: Place) -> Result<Place> {
        self.affine(&Affine::of(place)).as_place().ok_or_else(out_of_step)
    }

    fn span(&self, span: Span) -> Result<Span> {
        Ok(Span { from: self.place(span.from)?, to: self.place(span.to)?, ..span })
    }

    fn list<T>(&mut self, list: &[Segment<T>], item: fn(&mut Self, &T) -> Result<T>) -> Result<Vec<Segment<T>>> {
        let mut moved = Vec::new();
        for segment in list {
            moved.push(match segment {
                Segment::One(one) => Segment::One(item(self, one)?),
                Segment::Run(span, parts) => Segment::Run(self.span(*span)?, self.list(parts, item)?),
            });
        }
        Ok(moved)
    }

    fn item(&mut self, (guard, value): &Item) -> Result<Item> {
        Ok((self.bit(*guard)?, self.value(value)?))
    }

    fn value(&mut self, value: &Value) -> Result<Value> {
        Ok(match value {
            Value::Int(_) | Value::Text(_) | Value::Lazy(_) | Value::Grid(_) | Value::Given | Value::Graph(_) => {
                value.clone()
            }
            Value::Tuple(parts) => Value::Tuple(parts.iter().map(|part| self.value(part)).collect::<Result<_>>()?),
            Value::List(parts) => Value::List(parts.iter().map(|part| self.value(part)).collect::<Result<_>>()?),
            Value::Guarded(items) => Value::list(items.iter().map(|item| self.item(item)).collect::<Result<_>>()?),
            Value::Planar(_) => unreachable!("a strip is not the plane"),
            Value::Bit(bit) => self.bit(*bit)?.into(),
            Value::Sum(sum) => {
                let sum = self.sum(sum)?;
                self.evaluator.number(sum)?
            }
            Value::Runs(items) => {
                let moved = items.iter().map(|&(guard, is_on)| Ok((self.bit(guard)?, self.bit(is_on)?)));
                Value::Runs(moved.collect::<Result<_>>()?)
            }
            Value::Growing(number) => {
                let position = self.affine(&number.position);
                let bounded = self.sum(&number.bounded)?;
                let series = self.list(&number.series, Self::sum)?;
                self.evaluator.growing(Growing { position, bounded, series })?
            }
            Value::Extreme(extreme) => {
                Value::Extreme(Extreme { is_max: extreme.is_max, items: self.list(&extreme.items, Self::item)? }.into())
            }
            Value::Long(list) => {
                let list = self.list(list, Self::item)?;
                self.evaluator.long(list)?
            }
        })
    }
}

impl<'a> Evaluator<'a> {
    fn mover<'m>(&'m mut self, change: Change<'m>) -> Mover<'m, 'a> {
        Mover { evaluator: self, change, images: Images::default() }
    }

    pub(super) fn moved_list(
        &mut self,
        list: &[Segment<Item>],
        anchor: Anchor,
        to: &Affine,
    ) -> Result<Vec<Segment<Item>>> {
        self.mover(Change::Anchor(anchor, to)).list(list, Mover::item)
    }

    pub(super) fn moved_value(&mut self, value: &Value, anchor: Anchor, to: &Affine) -> Result<Value> {
        self.mover(Change::Anchor(anchor, to)).value(value)
    }

    pub(super) fn moved_terms(
        &mut self,
        terms: &[Segment<Linear>],
        anchor: Anchor,
        to: Place,
    ) -> Result<Vec<Segment<Linear>>> {
        self.mover(Change::Anchor(anchor, &Affine::of(to))).list(terms, Mover::sum)
    }

    pub(super) fn moved_sum(&mut self, sum: &Linear, anchor: Anchor, to: Place) -> Result<Linear> {
        self.mover(Change::Anchor(anchor, &Affine::of(to))).sum(sum)
    }

    /// `sum` with `value` in a slot, also inside its folds.
    pub(super) fn with_slot(&mut self, sum: &Linear, slot: u32, value: i64) -> Result<Linear> {
        self.mover(Change::Slot(slot, &Linear::constant(value.into()))).sum(sum)
    }
}
