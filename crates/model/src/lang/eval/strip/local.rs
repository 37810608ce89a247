//! From rules with folds to rules that read only a few neighbouring blocks.
//!
//! A fold becomes a track of running totals, each of which is tied to the one before by a repeated rule. A fixed value
//! that a repeated rule reads becomes a track that hands it on from block to block. The rules leave these tracks one
//! value for each filling of the board, so they change no count.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::folds::{Fold, Leaf, Operation};
use super::walk::Span;
use super::{Evaluator, Growing, Value};
use crate::diagnostic::{Error, Result};
use crate::ir::{
    Anchor, Atom, Bit, Blocks, Extent, Form, Graph, Images, Linear, Position, Rewrite, Role, Site, Stretch, Supports,
    Track,
};

const HERE: Anchor = Anchor::HERE;
/// The most cases that one fold is split into.
const CASES: usize = 256;

#[derive(Default)]
pub struct Tables {
    rules: Vec<(Extent, Bit)>,
    score: Vec<(Extent, Linear)>,
    /// The track that hands on each fixed value, and the blocks that need it.
    carried: IndexMap<Site, (usize, Stretch), FxBuildHasher>,
    /// The first track of each recurrence, and the blocks that need it.
    totals: IndexMap<Recurrence, (usize, Stretch), FxBuildHasher>,
    /// How many of the webs have local bits.
    webs_done: usize,
}

/// Running totals, one track for each *state*. Only a fold that holds folds between its two ends has several states.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Recurrence {
    operation: Operation,
    high: i64,
    /// Whether the totals begin at the start of the strip. If not, they begin at its end.
    goes_up: bool,
    /// The offset of the end of the span at which they begin.
    origin: i64,
    /// Whether a block's own value is the first operand, and the total beyond it the second.
    own_is_first: bool,
    /// For each state, the block's own value and the state in which the total beyond it is read.
    steps: Vec<(Linear, Linear)>,
}

struct Localiser<'l, 'a> {
    evaluator: &'l mut Evaluator<'a>,
    extent: Extent,
    images: Images,
}

impl Rewrite for Localiser<'_, '_> {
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
        let is_fixed = self.evaluator.loops_of(atom).is_empty();
        match (self.evaluator.leaf(slot), self.extent) {
            (Leaf::Site(site), Some(stretch)) if is_fixed => Ok(self.evaluator.carried(site, stretch)),
            (Leaf::Site(_), _) => Ok(atom.into()),
            (Leaf::Fold(_), Some(_)) if is_fixed => {
                let fixed = self.evaluator.local(&atom.into(), None)?;
                self.sum(&fixed)
            }
            (Leaf::Fold(fold), extent) => {
                let high = self.evaluator.range_of(slot).1;
                self.evaluator.local_fold(fold, high, extent)
            }
        }
    }
}

fn too_entangled() -> Error {
    Error::input("this loop along the strip depends on the loop around it in too many ways")
}

impl Evaluator<'_> {
    /// Adds a constraint to the form.
    pub fn add_rule(&mut self, bit: Bit) -> Result<()> {
        self.add_rule_at(bit, None)?;
        self.localise_webs()
    }

    /// Adds a rule that reads one site, from inside any expression.
    pub(super) fn require_always(&mut self, bit: Bit) {
        self.strip().local.rules.push((None, bit));
    }

    fn add_rule_at(&mut self, bit: Bit, extent: Extent) -> Result<()> {
        for conjunct in self.graph.conjuncts(&[bit]) {
            let leaf = self.graph.slot_of(Atom::Bit(conjunct.positive())).map(|slot| self.leaf(slot));
            match leaf {
                // "At no block" is a repeated rule, and needs no total.
                Some(Leaf::Fold(Fold { operation: Operation::Max, span, body }))
                    if extent.is_none() && conjunct.is_negated() =>
                {
                    let body = self.moved_sum(&body, span.anchor, HERE.plus(0))?;
                    let fails = self.graph.is_nonzero(&body);
                    self.add_rule_at(!fails, Some(Stretch { from: span.from.offset, to: span.to.offset }))?;
                }
                _ => {
                    let local = self.local_bit(conjunct, extent)?;
                    self.strip().local.rules.push((extent, local));
                }
            }
        }
        Ok(())
    }

    /// Makes `goal` times `sign` the form's score.
    pub fn set_score(&mut self, goal: &Value, sign: i128) -> Result<()> {
        let terms = self.terms(&Growing::of(goal)?.times(sign))?;
        let (outside, runs) = self.gathered(&terms)?;
        let mut parts = vec![(None, outside)];
        for (span, terms) in runs {
            let (body, inner) = self.gathered(&terms)?;
            if !inner.is_empty() {
                return Err(Error::input("this goal can grow faster than the length"));
            }
            let body = self.moved_sum(&body, span.anchor, HERE.plus(0))?;
            parts.push((Some(Stretch { from: span.from.offset, to: span.to.offset }), body));
        }
        for (extent, part) in parts {
            let local = self.local(&part, extent)?;
            self.strip().local.score.push((extent, local));
        }
        self.localise_webs()
    }

    fn localise_webs(&mut self) -> Result<()> {
        for number in self.strip().local.webs_done..self.strip().webs.len() {
            let mut web = self.strip().webs[number].clone();
            for (extent, _, bit) in &mut web.members {
                *bit = self.local_bit(*bit, *extent)?;
            }
            for (extent, _, bit) in &mut web.links {
                *bit = self.local_bit(*bit, *extent)?;
            }
            self.strip().webs[number] = web;
            self.strip().local.webs_done = number + 1;
        }
        Ok(())
    }

    /// The same value with no folds. If it is repeated, it also reads no fixed block.
    fn local(&mut self, sum: &Linear, extent: Extent) -> Result<Linear> {
        self.step()?;
        Localiser { evaluator: self, extent, images: Images::default() }.sum(sum)
    }

    fn local_bit(&mut self, bit: Bit, extent: Extent) -> Result<Bit> {
        let local = self.local(&bit.into(), extent)?;
        Ok(self.graph.is_nonzero(&local))
    }

    fn derived_track(&mut self, low: i64, high: i64, position: Position) -> usize {
        // Its blocks are known only once every rule has said where it needs the track.
        let blocks = Blocks::Many(Stretch { from: 0, to: 0 });
        self.strip().tracks.push(Track { low, high, role: Role::Derived, blocks, position });
        self.strip().tracks.len() - 1
    }

    fn carried(&mut self, site: Site, needed: Stretch) -> Linear {
        let (track, stretch) = match self.strip().local.carried.get(&site) {
            Some(&known) => known,
            None => {
                let Track { low, high, .. } = self.strip().tracks[site.track];
                (self.derived_track(low, high, Position { column: 0, rank: [i64::MIN; 3] }), needed)
            }
        };
        self.strip().local.carried.insert(site, (track, stretch.hull(needed)));
        self.site(Site { track, place: HERE.plus(0) })
    }

    fn slots_in(&self, sum: &Linear) -> Vec<u32> {
        Supports::default().of_all(&self.graph, sum.terms().iter().map(|term| term.0)).to_vec()
    }

    fn slot_sum(&mut self, slot: u32) -> Linear {
        let (low, high) = self.range_of(slot);
        self.graph.variable(slot, low, high)
    }

    /// A slot in a fold's body, at any depth, that depends on the present block and on no loop.
    fn outer_slot(&mut self, body: &Linear) -> Option<u32> {
        for slot in self.slots_in(body) {
            let own = self.slot_sum(slot);
            if self.loops_in(&own) == [HERE] {
                return Some(slot);
            }
            if let Leaf::Fold(inner) = self.leaf(slot)
                && let Some(found) = self.outer_slot(&inner.body)
            {
                return Some(found);
            }
        }
        None
    }

    fn local_fold(&mut self, fold: Fold, high: i64, extent: Extent) -> Result<Linear> {
        let Some(slot) = self.outer_slot(&fold.body) else { return self.running_total(fold, high, extent) };
        // A running total cannot know the block that will read it. So there is one for each value at that block.
        let (low, high) = self.range_of(slot);
        if high.abs_diff(low) >= CASES as u64 || self.strip().local.totals.len() >= CASES {
            return Err(too_entangled());
        }
        let mut cases = Vec::new();
        for value in low..=high {
            let body = self.with_slot(&fold.body, slot, value)?;
            cases.push(self.fold_run(fold.operation, fold.span, body)?);
        }
        let selector = self.slot_sum(slot);
        let picked = self.graph.pick(&selector, low, &cases);
        self.local(&picked, extent)
    }

    /// A fold from one end of the strip to the present block, or to the other end.
    fn running_total(&mut self, Fold { operation, span, body }: Fold, high: i64, extent: Extent) -> Result<Linear> {
        let goes_up = span.from.anchor == Anchor::START;
        let needed = match (extent, span.from.anchor, span.to.anchor) {
            (_, Anchor::START, Anchor::END) => Stretch { from: span.from.offset, to: span.to.offset },
            (Some(outer), Anchor::START, HERE) => Stretch { from: span.from.offset, to: outer.to - 1 + span.to.offset },
            (Some(outer), HERE, Anchor::END) => Stretch { from: outer.from + span.from.offset, to: span.to.offset },
            _ => return Err(too_entangled()),
        };
        let nearest = if goes_up { span.to.plus(-1) } else { span.from };
        let (first_state, written) = self.states(span, &body, goes_up)?;
        let mut steps = Vec::new();
        for (own, next) in written {
            let own = self.moved_sum(&own, span.anchor, HERE.plus(0))?;
            let next = self.moved_sum(&next, span.anchor, HERE.plus(0))?;
            steps.push((self.local(&own, Some(needed))?, self.local(&next, Some(needed))?));
        }
        let origin = if goes_up { needed.from } else { needed.to };
        let recurrence = Recurrence { operation, high, goes_up, origin, own_is_first: goes_up == span.descends, steps };
        let first_track = self.tracks_of(&recurrence, needed);
        let totals =
            (0..recurrence.steps.len()).map(|state| self.site(Site { track: first_track + state, place: nearest }));
        let totals = totals.collect_vec();
        let first_state = self.local(&first_state, extent)?;
        Ok(self.graph.pick(&first_state, 0, &totals))
    }

    /// A body may hold folds *between* the present block and its own, as when a ray is blocked. Their values up to the
    /// block before are then the state, which changes block by block on the way out from the present one.
    /// This gives the state on entering the span, and for each state the body and the next state.
    fn states(&mut self, span: Span, body: &Linear, goes_up: bool) -> Result<(Linear, Vec<(Linear, Linear)>)> {
        let mut first_state = Linear::constant(0);
        let mut steps = vec![(body.clone(), Linear::constant(0))];
        for slot in self.slots_in(body) {
            let own = self.slot_sum(slot);
            if !self.loops_in(&own).contains(&HERE) {
                continue;
            }
            let Leaf::Fold(between) = self.leaf(slot) else { return Err(too_entangled()) };
            let values = self.range_of(slot).1 + 1;
            let (inner, outer) =
                if goes_up { (between.span.to, between.span.from) } else { (between.span.from, between.span.to) };
            let entry = if goes_up { span.to.plus(-1) } else { span.from };
            let is_plain = self.loops_in(&between.body).iter().all(|&anchor| anchor == between.span.anchor);
            if (inner.anchor, outer.anchor, entry.anchor) != (HERE, span.anchor, HERE)
                || !is_plain
                || steps.len().saturating_mul(values as usize) > CASES
            {
                return Err(too_entangled());
            }
            let (newest, before_entry) = match goes_up {
                true => (outer, Span { from: entry.plus(outer.offset + 1), ..between.span }),
                false => (outer.plus(-1), Span { to: entry.plus(outer.offset - 1), ..between.span }),
            };
            let weight = steps.len() as i128;
            let at_entry = self.fold_run(between.operation, before_entry, between.body.clone())?;
            first_state = Linear::sum([first_state, &at_entry * weight]);
            let newest = self.moved_sum(&between.body, between.span.anchor, newest)?;
            let mut longer = Vec::new();
            for so_far in 0..values {
                let mut operands = vec![Linear::constant(so_far.into()), newest.clone()];
                if goes_up != between.span.descends {
                    operands.reverse();
                }
                let updated = between.operation.apply(&mut self.graph, operands);
                for (own, next) in &steps {
                    let cases: Vec<Linear> = (0..values).map(|value| self.with_slot(own, slot, value)).try_collect()?;
                    longer.push((self.graph.pick(&updated, 0, &cases), Linear::sum([next.clone(), &updated * weight])));
                }
            }
            steps = longer;
        }
        if steps.iter().any(|step| self.loops_in(&step.0).contains(&HERE)) {
            return Err(too_entangled());
        }
        Ok((first_state, steps))
    }

    /// The first of the recurrence's tracks, which are made if they are new.
    fn tracks_of(&mut self, recurrence: &Recurrence, needed: Stretch) -> usize {
        if let Some((first, stretch)) = self.strip().local.totals.get_mut(recurrence) {
            *stretch = stretch.hull(needed);
            return *first;
        }
        // A total from the start is set as soon as its block's value is known. One from the end has to be guessed, and
        // that is put off until the block before it has been read.
        let columns = self.strip().columns;
        let mut positions = Vec::new();
        for sum in recurrence.steps.iter().flat_map(|(own, next)| [own, next]) {
            for slot in self.slots_in(sum) {
                let Leaf::Site(site) = self.leaf(slot) else { unreachable!("a local value has no folds") };
                let own = self.strip().tracks[site.track].position;
                positions.push(Position { column: own.column + columns * site.place.offset, ..own });
            }
        }
        let mut position = positions.into_iter().max().unwrap_or_default();
        position.column -= if recurrence.goes_up { 0 } else { columns };
        let first = self.strip().tracks.len();
        for _ in &recurrence.steps {
            self.derived_track(0, recurrence.high, position);
        }
        self.strip().local.totals.insert(recurrence.clone(), (first, needed));
        first
    }

    fn tie(&mut self, extent: Extent, site: Site, value: &Linear) {
        let own = self.site(site);
        let rule = self.graph.equals(&(&own - value), 0);
        self.strip().local.rules.push((extent, rule));
    }

    /// Writes the rules of the derived tracks, and gives the whole.
    pub fn into_form(mut self) -> Form {
        for (site, (track, stretch)) in std::mem::take(&mut self.strip().local.carried) {
            self.strip().tracks[track].blocks = Blocks::Many(stretch);
            let source = self.site(site);
            self.tie(None, Site { track, place: Anchor::START.plus(stretch.from) }, &source);
            let before = self.site(Site { track, place: HERE.plus(-1) });
            self.tie(Some(Stretch { from: stretch.from + 1, ..stretch }), Site { track, place: HERE.plus(0) }, &before);
        }
        for (recurrence, (first, stretch)) in std::mem::take(&mut self.strip().local.totals) {
            self.write_recurrence(&recurrence, first, stretch);
        }
        let strip = *self.strip.take().expect("a form is made on a strip");
        let site = |leaf: &Leaf| if let Leaf::Site(site) = leaf { Some(*site) } else { None };
        Form {
            graph: self.graph,
            sites: strip.leaves.keys().map(site).collect(),
            tracks: strip.tracks,
            rules: strip.local.rules,
            score: strip.local.score,
            webs: strip.webs,
            flips: Vec::new(),
            along: strip.board.and_then(|shape| shape.along),
            columns: strip.columns,
            slack: strip.longest_index + strip.odd_columns,
            least_blocks: strip.least_blocks,
        }
    }

    fn write_recurrence(&mut self, recurrence: &Recurrence, first: usize, stretch: Stretch) {
        let Stretch { from, to } = stretch;
        let (beyond, origin, blocks) = match recurrence.goes_up {
            true => (HERE.plus(-1), Anchor::START.plus(from - 1), Stretch { from: from - 1, to }),
            false => (HERE.plus(1), Anchor::END.plus(to), Stretch { from, to: to + 1 }),
        };
        let tracks = first..first + recurrence.steps.len();
        let totals = tracks.clone().map(|track| self.site(Site { track, place: beyond })).collect_vec();
        for (track, (own, next)) in tracks.zip(&recurrence.steps) {
            self.strip().tracks[track].blocks = Blocks::Many(blocks);
            self.tie(None, Site { track, place: origin }, &Linear::constant(0));
            let mut operands = vec![self.graph.pick(next, 0, &totals), own.clone()];
            if recurrence.own_is_first {
                operands.reverse();
            }
            let total = recurrence.operation.apply(&mut self.graph, operands);
            self.tie(Some(stretch), Site { track, place: HERE.plus(0) }, &total);
        }
    }
}
