//! Rules on links, kept as a label for each node on the frontier.
//!
//! 0 is a node that is absent or untouched. For groups, a label is 2 more than the least position in the node's group. For
//! paths, it is 2 more than the position of the other end, or of its own if that end has left; and 1 is a node with two links.
//! So equal situations have equal labels, with nothing to normalise.

use itertools::Itertools;

use quadrille_check::store;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::Rule;
use quadrille_model::sorting::{Arrange, Arranged};

use crate::automata::diagram::{Diagrams, Level, Node};
use crate::automata::machines::Circuit;

const FULL: u64 = 1;
/// The flags, which are kept at position 0: a group or cycle has closed; the rule is broken.
const CLOSED: u64 = 1;
const BROKEN: u64 = 2;
const MOST_POSITIONS: usize = 250;

/// A place for one node's label.
pub type Position = u8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    Enter(Position),
    Link(Position, Position),
    Leave(Position),
    Move(Position, Position),
    /// The rule has to come out as this.
    Judge(bool),
}

/// Where a circuit's labels are in a state. They have words to themselves.
#[derive(Clone, Debug)]
pub struct Labels {
    pub rule: Rule,
    /// Whether a state that breaks the rule can be dropped at once.
    pub must_hold: bool,
    pub mask: u64,
    /// The lowest bit of each position in a word, and how many bits a position has.
    pub ones: u64,
    pub bits: u32,
    /// The positions in a word, and the one that each bit is in.
    each: u64,
    position_at: Vec<u8>,
    /// The word and the shift of each position.
    pub places: Vec<(u8, u8)>,
}

/// Turns a circuit into events, one step after another.
pub struct Script<'c> {
    circuit: &'c Circuit,
    /// In the reverse order of their levels.
    actions: Vec<(Level, Action)>,
    position_of: Vec<Position>,
    is_taken: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Enter(usize),
    Link(usize),
    Leave(usize),
    Judge,
}

impl<'c> Script<'c> {
    pub fn new(circuit: &'c Circuit, diagrams: &Diagrams) -> Script<'c> {
        let level = |input: Node| diagrams.value(input).is_none().then(|| diagrams.level(input));
        let first = Level { place: 0, extra: 0 };
        let mut spans = circuit.present.iter().map(|&input| level(input).map(|level| (level, level))).collect_vec();
        let own = |&(a, b, input): &(u32, u32, Node)| {
            [input, circuit.present[a as usize], circuit.present[b as usize]].map(level).into_iter().max().flatten()
        };
        let mut actions = Vec::new();
        // A link that is always there waits until one of its ends is needed.
        for (index, link) in circuit.links.iter().enumerate().arranged_by_key(|link| own(link.1).is_none()) {
            let ends = [link.0 as usize, link.1 as usize];
            let at = own(link)
                .or_else(|| ends.iter().filter_map(|&end| spans[end]).map(|span| span.0).min())
                .unwrap_or(first);
            ends.into_iter().for_each(|end| {
                spans[end] = Some(spans[end].map_or((at, at), |span| (span.0.min(at), span.1.max(at))))
            });
            actions.push((at, Action::Link(index)));
        }
        for (node, span) in spans.into_iter().enumerate() {
            let (from, to) = span.unwrap_or((first, first));
            actions.extend([(from, Action::Enter(node)), (to, Action::Leave(node))]);
        }
        let last = actions.iter().map(|action| action.0).chain(level(circuit.verdict)).max().unwrap_or(first);
        actions.push((last, Action::Judge));
        actions.arrange_by(|a, b| b.cmp(a));
        Script { circuit, actions, position_of: vec![0; circuit.present.len()], is_taken: vec![true] }
    }

    pub fn live(&self) -> usize {
        self.is_taken.iter().filter(|&&is_taken| is_taken).count() - 1
    }

    fn free_position(&mut self) -> Result<Position> {
        let position = self.is_taken.iter().position(|&is_taken| !is_taken).unwrap_or(self.is_taken.len());
        if position > MOST_POSITIONS {
            return Err(Error::too_large("the frontier", MOST_POSITIONS, "nodes of one rule on links"));
        }
        self.is_taken.resize(self.is_taken.len().max(position + 1), false);
        self.is_taken[position] = true;
        Ok(position as Position)
    }

    /// The events up to `last`, each with the input that it depends on. `Judge` takes that input's value.
    pub fn events(&mut self, last: Level) -> Result<Vec<(Event, Option<Node>)>> {
        let (mut events, mut entered) = (Vec::new(), Vec::new());
        while let Some((_, action)) = self.actions.pop_if(|action| action.0 <= last) {
            events.push(match action {
                Action::Enter(node) => {
                    self.position_of[node] = self.free_position()?;
                    entered.push(node);
                    (Event::Enter(self.position_of[node]), Some(self.circuit.present[node]))
                }
                Action::Link(index) => {
                    let (a, b, input) = self.circuit.links[index];
                    (Event::Link(self.position_of[a as usize], self.position_of[b as usize]), Some(input))
                }
                Action::Leave(node) => {
                    self.is_taken[self.position_of[node] as usize] = false;
                    entered.retain(|&other| other != node);
                    (Event::Leave(self.position_of[node]), None)
                }
                Action::Judge => (Event::Judge(true), Some(self.circuit.verdict)),
            });
        }
        // A node takes the position of the one that it replaces, so that each row of a board looks like the one before.
        for node in entered {
            let own = self.position_of[node];
            self.is_taken[own as usize] = false;
            self.position_of[node] = self.free_position()?;
            events.extend((self.position_of[node] != own).then_some((Event::Move(own, self.position_of[node]), None)));
        }
        Ok(events)
    }

    /// Once every event has been taken. `words` is the first word that is free, and is moved on.
    pub fn labels(&self, words: &mut usize) -> Labels {
        let (count, first) = (self.is_taken.len(), *words);
        let bits = (count + 1).ilog2() as usize + 1;
        let places = (0..count)
            .map(|position| ((first + position / (64 / bits)).min(255) as u8, (position % (64 / bits) * bits) as u8))
            .collect();
        let ones = (0..64 / bits).map(|position| 1 << (position * bits)).sum();
        *words += count.div_ceil(64 / bits);
        Labels {
            rule: self.circuit.rule,
            must_hold: self.circuit.verdict == crate::automata::diagram::ONE,
            mask: (1 << bits) - 1,
            ones,
            bits: bits as u32,
            each: (64 / bits) as u64,
            position_at: (0..64).map(|bit| (bit / bits) as u8).collect(),
            places,
        }
    }
}

impl Labels {
    /// The part of them that is in a plan's digest.
    pub fn stored(&self) -> store::plan::Labels<'_> {
        let &Labels { must_hold, mask, ones, bits, each, ref position_at, ref places, rule: _ } = self;
        store::plan::Labels { must_hold, mask, ones, bits, each, post_at: position_at, places }
    }

    /// The names of saved layers depend on it.
    pub fn rule_name(&self) -> &'static str {
        match self.rule {
            Rule::Connected => "connected",
            Rule::Acyclic => "acyclic",
            Rule::Cycle => "cycle",
            Rule::Paths => "paths",
        }
    }

    /// How many there are, with the one for the flags.
    pub fn positions(&self) -> usize {
        self.places.len()
    }

    /// The lowest bit of each position of a word that is not zero.
    #[inline(always)]
    pub fn nonzero(&self, word: u64) -> u64 {
        let low = self.ones * (self.mask >> 1);
        ((((word & low) + low) | word) >> (self.bits - 1)) & self.ones
    }

    #[inline(always)]
    pub fn get<const W: usize>(&self, key: &[u64; W], position: Position) -> u64 {
        let (word, shift) = self.places[position as usize];
        key[if W == 1 { 0 } else { word as usize }] >> shift & self.mask
    }

    #[inline(always)]
    fn set<const W: usize>(&self, key: &mut [u64; W], position: Position, label: u64) {
        let (word, shift) = self.places[position as usize];
        let word = &mut key[if W == 1 { 0 } else { word as usize }];
        *word = *word & !(self.mask << shift) | label << shift;
    }

    #[inline(always)]
    fn words<const W: usize>(&self) -> std::ops::Range<usize> {
        if W == 1 { 0..1 } else { self.places[0].0 as usize..self.places[self.places.len() - 1].0 as usize + 1 }
    }

    /// Whether any node's label has a bit of `bits`.
    #[inline(always)]
    fn has_any<const W: usize>(&self, key: &[u64; W], bits: u64) -> bool {
        let mut nodes = *key;
        self.set(&mut nodes, 0, 0);
        self.words::<W>().any(|word| nodes[word] & (self.ones * bits) != 0)
    }

    /// Gives the nodes with either label the label of the least of them, a word at a time. Returns whether there are any.
    #[inline(always)]
    fn regroup<const W: usize>(&self, key: &mut [u64; W], label: u64, other: u64) -> bool {
        let mut least = 0;
        for (word, number) in self.words::<W>().zip(0..) {
            let differs = |label: u64| self.nonzero(key[word] ^ (self.ones * label));
            let members = !(differs(label) & differs(other)) & self.ones;
            if least == 0 && members != 0 {
                least = number * self.each + u64::from(self.position_at[members.trailing_zeros() as usize]) + 2;
            }
            key[word] = key[word] & !(members * self.mask) | (members * least);
        }
        least != 0
    }

    fn clear<const W: usize>(&self, key: &mut [u64; W], flags: u64) {
        self.places.iter().for_each(|place| key[place.0 as usize] = 0);
        self.set(key, 0, flags);
    }

    /// Returns whether the state lives on.
    #[inline(always)]
    pub fn play<const W: usize>(&self, key: &mut [u64; W], events: &[Event]) -> bool {
        for &event in events {
            let flags = self.get(key, 0);
            let goes_on = match event {
                Event::Judge(verdict) => {
                    self.clear(key, 0);
                    return verdict == (flags != BROKEN && (self.rule != Rule::Cycle || flags == CLOSED));
                }
                _ if flags == BROKEN => true,
                _ if matches!(self.rule, Rule::Cycle | Rule::Paths) => self.on_paths(key, event, flags == CLOSED),
                _ => self.on_groups(key, event, flags == CLOSED),
            };
            if !goes_on {
                if self.must_hold {
                    return false;
                }
                self.clear(key, BROKEN);
            }
        }
        true
    }

    #[inline(always)]
    fn on_groups<const W: usize>(&self, key: &mut [u64; W], event: Event, is_closed: bool) -> bool {
        match event {
            Event::Enter(position) => {
                self.set(key, position, u64::from(position) + 2);
                return !is_closed;
            }
            Event::Link(a, b) => match (self.get(key, a), self.get(key, b)) {
                (0, _) | (_, 0) => {}
                (a, b) if a == b => return self.rule == Rule::Connected,
                (a, b) => _ = self.regroup(key, a, b),
            },
            Event::Leave(position) => {
                let label = self.get(key, position);
                self.set(key, position, 0);
                if label == u64::from(position) + 2 && !self.regroup(key, label, label) && self.rule == Rule::Connected
                {
                    self.set(key, 0, CLOSED);
                    return !self.has_any(key, self.mask);
                }
            }
            Event::Move(from, to) => {
                let label = self.get(key, from);
                self.set(key, from, 0);
                self.set(key, to, label);
                if label > u64::from(to) + 2 {
                    self.regroup(key, label, label);
                }
            }
            Event::Judge(_) => {}
        }
        true
    }

    #[inline(always)]
    fn on_paths<const W: usize>(&self, key: &mut [u64; W], event: Event, is_closed: bool) -> bool {
        let label_of = |position: Position| u64::from(position) + 2;
        match event {
            Event::Link(a, b) => {
                let labels = [self.get(key, a), self.get(key, b)];
                if is_closed || labels.contains(&FULL) {
                    return false;
                }
                [a, b].into_iter().for_each(|position| self.set(key, position, FULL));
                if labels[0] == label_of(b) {
                    self.set(key, 0, CLOSED);
                    return self.rule == Rule::Cycle && !self.has_any(key, self.mask - FULL);
                }
                // The far end of each side's path, unless that has left.
                let end = |position: Position, label: u64| {
                    if label == 0 {
                        Some(position)
                    } else {
                        (label != label_of(position)).then(|| label as Position - 2)
                    }
                };
                let (first, second) = (end(a, labels[0]), end(b, labels[1]));
                for (own, other) in [(first, second), (second, first)] {
                    own.inspect(|&own| self.set(key, own, label_of(other.unwrap_or(own))));
                }
            }
            Event::Leave(position) => {
                let label = self.get(key, position);
                if label > FULL {
                    self.set(key, label as Position - 2, label);
                }
                self.set(key, position, 0);
                return label <= FULL || self.rule == Rule::Paths;
            }
            Event::Move(from, to) => {
                let label = self.get(key, from);
                self.set(key, to, label);
                if label > FULL {
                    self.set(key, if label == label_of(from) { to } else { label as Position - 2 }, label_of(to));
                }
                self.set(key, from, 0);
            }
            Event::Enter(_) | Event::Judge(_) => {}
        }
        true
    }
}
