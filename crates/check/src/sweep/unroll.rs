//! Laying a form out at one length: a *signal* for each variable, each rule at each block, and each part of those.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::{Bit, Blocks, Extent, Form, Linear, Role, Rule, Site, Tips, Track, Variables, Wiring};

use super::classes::{Member, Twist};
use super::templates::{Meaning, Templates};
use crate::store::sweep::{Event, Shape, Source};

/// A form at one length, with the model's own variables at that length.
#[derive(Clone, Copy)]
pub struct Board<'a> {
    pub form: &'a Form,
    pub variables: &'a Variables,
    pub blocks: i64,
}

/// One track at one block.
pub type Spot = (usize, i64);

impl Board<'_> {
    /// The model's slot, if the track is one of its arrays'.
    pub fn slot(&self, (track, block): Spot) -> Option<usize> {
        match &self.form.tracks[track].role {
            Role::Slot(slot) => Some(*slot),
            Role::Entry { array, key: None } => Some(self.variables.list[*array].slots.start),
            Role::Entry { array, key: Some(key) } => {
                self.variables.slot_at(&self.variables.list[*array], &key.key(block, self.blocks))
            }
            Role::Derived | Role::Verdict(_) | Role::Node => None,
        }
    }

    fn blocks_of(&self, extent: Extent) -> Vec<Option<i64>> {
        extent.map_or(vec![None], |stretch| (stretch.from..self.blocks + stretch.to).map(Some).collect())
    }

    fn spot(&self, site: Site, here: Option<i64>) -> Spot {
        (site.track, site.place.block(here, self.blocks))
    }
}

/// What a signal is, whatever its block. Signals that differ only in their blocks are translates of each other.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum What {
    Track(usize),
    /// A variable with one value, which gives a constant its place in the order.
    Tick,
    Value(Linear),
    Rule(Linear),
    /// The rule that ties a track to its image.
    Tie(usize),
    /// In a web: a node, by its track.
    Node(usize, usize),
    /// In a web: a link, by the tracks of its ends and the blocks between them.
    Link(usize, [usize; 2], i64),
    /// In a web: a mark, by the place of its member.
    Mark(usize, usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Label {
    pub what: What,
    /// 1 in the second copy of the board, which holds the image of the first.
    pub copy: usize,
    pub block: Option<i64>,
}

pub(super) struct Signal {
    pub kind: Kind,
    pub low: i64,
    pub high: i64,
    pub holds: bool,
    pub weight: i128,
}

pub(super) enum Kind {
    /// A variable at a block. A tick has no track.
    Free {
        source: Source,
        track: Option<usize>,
        block: i64,
    },
    /// An expression, with the signal for each slot. It is complete once all of those are, also the ones it ignores.
    Function(Linear, Vec<(u32, usize)>),
    Web(Shape, Vec<Event>),
}

pub(super) struct Layout<'a> {
    pub board: Board<'a>,
    pub templates: Templates<'a>,
    /// Each comes after those that it reads.
    pub signals: IndexMap<Label, Signal, FxBuildHasher>,
    /// For each copy, the signal of each of the model's slots.
    pub slots: Vec<Vec<usize>>,
    /// The nodes of all webs, by number.
    pub nodes: indexmap::IndexSet<Label, FxBuildHasher>,
    /// The nodes that a fixed part of a web names, with their signals and those of their links. They stay where they
    /// are when the strip grows.
    pub pinned: FxHashSet<Label>,
    copy: usize,
    budget: &'a Budget,
}

fn mismatch() -> Error {
    Error::input("the variables of the strip's form are not those of the model")
}

impl<'a> Layout<'a> {
    pub fn new(board: Board<'a>, twist: &Twist, budget: &'a Budget) -> Result<Layout<'a>> {
        let (signals, slots, nodes, pinned) = Default::default();
        let mut layout =
            Layout { board, templates: Templates::new(board.form), signals, slots, nodes, pinned, copy: 0, budget };
        layout.add_copy()?;
        match twist {
            Twist::Fixed(member, _) => layout.add_ties(member)?,
            Twist::Image(member) => {
                layout.copy = 1;
                layout.add_copy()?;
                layout.add_ties(member)?;
            }
        }
        Ok(layout)
    }

    fn label(&self, what: What, block: Option<i64>) -> Label {
        Label { what, copy: self.copy, block }
    }

    fn add(&mut self, label: Label, kind: Kind, (low, high): (i64, i64)) -> Result<usize> {
        self.budget.check_at(self.signals.len() as u64)?;
        debug_assert!(!self.signals.contains_key(&label));
        Ok(self.signals.insert_full(label, Signal { kind, low, high, holds: false, weight: 0 }).0)
    }

    fn add_copy(&mut self) -> Result<()> {
        let Board { form, .. } = self.board;
        self.tick(None)?;
        self.add_variables()?;
        for &(extent, bit) in &form.rules {
            for here in self.board.blocks_of(extent) {
                let value = Linear::from(bit);
                let signal = match self.templates.as_slot(&value).map(|slot| self.templates.meaning(slot)) {
                    // A web that has to hold can reject as soon as it fails.
                    Some(Meaning::Site(site)) if matches!(form.tracks[site.track].role, Role::Verdict(_)) => {
                        self.site(site, here)?
                    }
                    _ => self.function(self.label(What::Rule(value.clone()), here), &value)?,
                };
                self.signals[signal].holds = true;
            }
        }
        for (extent, score) in &form.score {
            for here in self.board.blocks_of(*extent) {
                let terms = score.terms().iter().map(|&(atom, factor)| (atom.into(), factor));
                for (value, factor) in terms.chain([(Linear::constant(1), score.offset)]).filter(|term| term.1 != 0) {
                    let signal = self.value(&value, here)?;
                    self.signals[signal].weight += factor;
                }
            }
        }
        Ok(())
    }

    fn add_variables(&mut self) -> Result<()> {
        let Board { form, variables, blocks } = self.board;
        let mut slots = vec![None; variables.slots()];
        for (track, Track { low, high, role, blocks: own, .. }) in form.tracks.iter().enumerate() {
            let blocks = match *own {
                _ if matches!(role, Role::Node | Role::Verdict(_)) => 0..0,
                Blocks::One(place) => place.block(None, blocks)..place.block(None, blocks) + 1,
                Blocks::Many(stretch) => stretch.from..blocks + stretch.to,
            };
            for block in blocks {
                let source = match (self.board.slot((track, block)), role) {
                    (None, Role::Derived) => Source::Derived(format!("track {track} at block {block}")),
                    (Some(slot), _) if (variables.owner(slot).low, variables.owner(slot).high) == (*low, *high) => {
                        if slots[slot].replace(self.signals.len()).is_some() {
                            return Err(mismatch());
                        }
                        let name = variables.slot_name(slot);
                        match (variables.owner(slot).is_helper, self.copy) {
                            (true, _) => Source::Helper(name),
                            (false, 0) => Source::Variable(name),
                            (false, _) => Source::Derived(format!("image of {name}")),
                        }
                    }
                    _ => return Err(mismatch()),
                };
                self.add(
                    self.track_label((track, block)),
                    Kind::Free { source, track: Some(track), block },
                    (*low, *high),
                )?;
            }
        }
        self.slots.push(slots.into_iter().collect::<Option<_>>().ok_or_else(mismatch)?);
        Ok(())
    }

    fn track_label(&self, (track, block): Spot) -> Label {
        let is_repeated = matches!(self.board.form.tracks[track].blocks, Blocks::Many(_));
        self.label(What::Track(track), is_repeated.then_some(block))
    }

    fn tick(&mut self, here: Option<i64>) -> Result<usize> {
        let block = here.unwrap_or(0);
        let label = self.label(What::Tick, Some(block));
        let source = Source::Derived(format!("block {block}"));
        match self.signals.get_index_of(&label) {
            Some(known) => Ok(known),
            None => self.add(label, Kind::Free { source, track: None, block }, (0, 0)),
        }
    }

    fn site(&mut self, site: Site, here: Option<i64>) -> Result<usize> {
        let form = self.board.form;
        let label = self.track_label(self.board.spot(site, here));
        match (self.signals.get_index_of(&label), &form.tracks[site.track].role) {
            (Some(known), _) => Ok(known),
            (None, &Role::Verdict(number)) => self.web(label, number, &form.webs[number]),
            (None, _) => Err(mismatch()),
        }
    }

    fn slot(&mut self, slot: u32, here: Option<i64>) -> Result<usize> {
        match self.templates.meaning(slot) {
            Meaning::Site(site) => self.site(site, here),
            Meaning::Part(atom) => self.value(&atom.into(), here),
            Meaning::Argument(..) => unreachable!("no rule of the form reads an argument"),
        }
    }

    fn value(&mut self, value: &Linear, here: Option<i64>) -> Result<usize> {
        match self.templates.as_slot(value) {
            Some(slot) => self.slot(slot, here),
            None => self.function(self.label(What::Value(value.clone()), here), value),
        }
    }

    fn function(&mut self, label: Label, value: &Linear) -> Result<usize> {
        if let Some(known) = self.signals.get_index_of(&label) {
            return Ok(known);
        }
        let outline = self.templates.outline(value)?;
        let mut inputs = Vec::new();
        for slot in self.templates.slots(&outline) {
            inputs.push((slot, self.slot(slot, label.block)?));
        }
        if inputs.is_empty() {
            let tick = self.tick(label.block)?;
            inputs = self.arguments(&[tick]).0;
        }
        let range = self.templates.range(value)?;
        self.add(label, Kind::Function(outline, inputs), range)
    }

    /// Some signals as the inputs of a new expression, and as its variables.
    fn arguments(&mut self, signals: &[usize]) -> (Vec<(u32, usize)>, Vec<Linear>) {
        let mut inputs = Vec::new();
        let mut variables = Vec::new();
        for (number, &signal) in signals.iter().enumerate() {
            let Signal { low, high, .. } = self.signals[signal];
            let (slot, variable) = self.templates.extra(Meaning::Argument(number, low, high), low, high);
            inputs.push((slot, signal));
            variables.push(variable);
        }
        (inputs, variables)
    }

    /// Makes each shown variable of the last copy the member's image of the first copy's.
    fn add_ties(&mut self, member: &Member) -> Result<()> {
        let variables = self.board.variables;
        for slot in 0..variables.shown_slots() {
            let pair = [self.slots[self.copy][slot], self.slots[0][member.slots[slot] as usize]];
            let renaming = member.values.get(&variables.owners[slot]);
            if pair[0] == pair[1] && renaming.is_none() {
                continue;
            }
            let (inputs, values) = self.arguments(&pair.into_iter().dedup().collect_vec());
            let mut image = values[values.len() - 1].clone();
            if let Some(images) = renaming {
                let images = images.iter().map(|&value| Linear::constant(value.into())).collect_vec();
                image = self.templates.graph.pick(&image, variables.owner(slot).low, &images);
            }
            let rule = self.templates.graph.equals(&(&values[0] - &image), 0);
            let (own, _) = self.signals.get_index(pair[0]).expect("a slot has a signal");
            let What::Track(track) = own.what else { unreachable!("a slot's signal is a track") };
            let signal =
                self.add(self.label(What::Tie(track), own.block), Kind::Function(rule.into(), inputs), (0, 1))?;
            self.signals[signal].holds = true;
        }
        Ok(())
    }

    /// Whether one of `bits` holds, each at its block. It is complete no sooner than `waits`.
    fn either(&mut self, label: Label, bits: &[(Bit, Option<i64>)], waits: &[usize]) -> Result<usize> {
        let is_sure = bits.iter().any(|bit| bit.0 == Bit::TRUE);
        let mut signals = Vec::new();
        if !is_sure || waits.is_empty() {
            for &(bit, here) in bits {
                signals.push(self.value(&bit.into(), here)?);
            }
        }
        if let ([only], []) = (&signals[..], waits) {
            return Ok(*only);
        }
        let all = signals.iter().chain(waits).copied().unique().collect_vec();
        let (inputs, values) = self.arguments(&all);
        let graph = &mut self.templates.graph;
        let operands =
            values[..signals.iter().unique().count()].iter().map(|value| graph.is_nonzero(value)).collect_vec();
        let any = if is_sure { Bit::TRUE } else { graph.or(operands) };
        self.add(label, Kind::Function(any.into(), inputs), (0, 1))
    }

    fn web(&mut self, label: Label, number: usize, wiring: &Wiring) -> Result<usize> {
        type Listed<K> = IndexMap<K, Vec<(Bit, Option<i64>)>, FxBuildHasher>;
        let board = self.board;
        let copy = self.copy;
        let node = |(track, block): Spot| Label { what: What::Node(number, track), copy, block: Some(block) };
        let mut members = Listed::<Spot>::default();
        let mut links = Listed::<[Spot; 2]>::default();
        for &(extent, site, bit) in &wiring.members {
            for here in board.blocks_of(extent) {
                members.entry(board.spot(site, here)).or_default().push((bit, here));
                self.pinned.extend(here.is_none().then(|| node(board.spot(site, here))));
            }
        }
        for &(extent, sites, bit) in &wiring.links {
            for here in board.blocks_of(extent) {
                let [a, b] = sites.map(|site| board.spot(site, here));
                if wiring.rule != Rule::Connected || (members.contains_key(&a) && members.contains_key(&b)) {
                    links.entry([a.min(b), a.max(b)]).or_default().push((bit, here));
                }
                if here.is_none() {
                    self.pinned.extend([node(a), node(b)]);
                }
            }
        }
        // A web with nothing in it still needs a step at which to give its verdict.
        let absent = self.nodes.insert_full(self.label(What::Node(number, usize::MAX), None)).0;
        let mut events = vec![Event { nodes: vec![absent], reads: self.tick(None)?, marks: false }];
        let linked: FxHashSet<Spot> = links.keys().flatten().copied().collect();
        let mut presence = FxHashMap::default();
        for (&spot, bits) in &members {
            if !linked.contains(&spot) || bits.iter().all(|bit| bit.0 != Bit::TRUE) {
                let reads = self.either(node(spot), bits, &[])?;
                presence.insert(spot, reads);
                events.push(Event { nodes: vec![self.nodes.insert_full(node(spot)).0], reads, marks: false });
            }
        }
        for (&[a, b], bits) in &links {
            let label = self.label(What::Link(number, [a.0, b.0], b.1 - a.1), Some(a.1));
            if self.pinned.contains(&node(a)) || self.pinned.contains(&node(b)) {
                self.pinned.insert(label.clone());
            }
            let waits = [a, b].iter().filter_map(|end| presence.get(end).copied()).collect_vec();
            let reads = self.either(label, bits, &waits)?;
            events.push(Event {
                nodes: [a, b].map(|end| self.nodes.insert_full(node(end)).0).to_vec(),
                reads,
                marks: false,
            });
        }
        if let Some(marks) = &wiring.marks {
            self.add_marks(number, wiring, marks, &mut events)?;
        }
        let shape = match (wiring.rule, wiring.tips) {
            _ if wiring.marks.is_some() => Shape::Marked,
            (Rule::Connected, _) => Shape::Connected,
            (Rule::Acyclic, _) => Shape::Acyclic,
            (Rule::Cycle, _) => Shape::Cycle,
            (Rule::Paths, Tips::Any) => Shape::Paths,
            (Rule::Paths, Tips::Two) => Shape::Path(Vec::new()),
            (Rule::Paths, Tips::These(ends)) => {
                Shape::Path(ends.map(|end| self.nodes.insert_full(node(board.spot(end, None))).0).to_vec())
            }
        };
        self.add(label, Kind::Web(shape, events), (0, 1))
    }

    /// Adds an event for each mark, which waits for all the other events of its node.
    fn add_marks(&mut self, number: usize, wiring: &Wiring, marks: &[Bit], events: &mut Vec<Event>) -> Result<()> {
        let waits =
            events.iter().flat_map(|event| event.nodes.iter().map(|&node| (node, event.reads))).into_group_map();
        for (member, (&(extent, site, _), &mark)) in wiring.members.iter().zip(marks).enumerate() {
            for here in self.board.blocks_of(extent) {
                let (track, block) = self.board.spot(site, here);
                let node = self.label(What::Node(number, track), Some(block));
                let label = self.label(What::Mark(number, member), Some(block));
                if self.pinned.contains(&node) {
                    self.pinned.insert(label.clone());
                }
                let node = self.nodes.get_index_of(&node).expect("each member has an event");
                let reads = self.either(label, &[(mark, here)], &waits[&node])?;
                events.push(Event { nodes: vec![node], reads, marks: true });
            }
        }
        Ok(())
    }
}
