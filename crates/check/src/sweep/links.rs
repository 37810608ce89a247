//! The plain machine for a rule on links. Its state says how the nodes that are still to be linked hang together.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use quadrille_model::diagnostic::{Error, Result};

use crate::store::sweep::{Event, Shape};

/// A group's number has to fit in a byte.
const OPEN_NODES: usize = 250;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    /// Nodes that are joined have the same. It is 0 for a node that is absent, or can take no more links.
    group: u8,
    /// It stays 0 where the rule does not care.
    degree: u8,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    /// The groups that are complete, or for a cycle the cycles.
    closed: u8,
    /// The nodes that have been left with exactly one link.
    tips: u8,
    nodes: Vec<Node>,
}

impl State {
    fn renumber(&mut self) {
        let mut numbers = [0; 256];
        let mut used = 0;
        for node in self.nodes.iter_mut().filter(|node| node.group != 0) {
            if numbers[node.group as usize] == 0 {
                used += 1;
                numbers[node.group as usize] = used;
            }
            node.group = numbers[node.group as usize];
        }
    }
}

/// What an event does to the open nodes, which are known by their places.
struct Change {
    entering: usize,
    nodes: Vec<usize>,
    marks: bool,
    /// The last first, each with whether it may end a path.
    leaving: Vec<(usize, bool)>,
}

pub struct Links {
    shape: Shape,
    holds: bool,
    changes: Vec<Change>,
    /// The open nodes before each event.
    open: Vec<Vec<usize>>,
    /// The states met before each event, and after the last. `None` is the state of a rule that has failed.
    states: Vec<IndexSet<Option<State>, FxBuildHasher>>,
    /// For each event, state and value read: the next state, once that has been worked out.
    known: Vec<Vec<[Option<Option<u32>>; 2]>>,
}

impl Links {
    pub fn new(shape: &Shape, events: &[Event], holds: bool) -> Result<Links> {
        let mut last_event = FxHashMap::default();
        for (number, event) in events.iter().enumerate() {
            last_event.extend(event.nodes.iter().map(|&node| (node, number)));
        }
        let may_be_tip = |node: &usize| !matches!(shape, Shape::Path(ends) if !ends.is_empty() && !ends.contains(node));
        let mut open = vec![Vec::new()];
        let mut changes = Vec::new();
        for (number, event) in events.iter().enumerate() {
            let mut nodes: Vec<usize> = open[number].clone();
            nodes.extend(event.nodes.iter().filter(|node| !open[number].contains(node)));
            if nodes.len() > OPEN_NODES {
                return Err(Error::too_large("a rule on links", OPEN_NODES, "nodes at a time in a sweep"));
            }
            let place = |node: &usize| nodes.iter().position(|other| other == node).expect("it has entered");
            let leaving = nodes.iter().enumerate().rev().filter(|(_, node)| last_event[*node] == number);
            changes.push(Change {
                entering: nodes.len() - open[number].len(),
                nodes: event.nodes.iter().map(place).collect(),
                marks: event.marks,
                leaving: leaving.map(|(place, node)| (place, may_be_tip(node))).collect(),
            });
            nodes.retain(|node| last_event[node] != number);
            open.push(nodes);
        }
        let mut states = vec![IndexSet::default(); open.len()];
        states[0].insert(Some(State::default()));
        Ok(Links { shape: shape.clone(), holds, changes, open, states, known: vec![Vec::new(); events.len()] })
    }

    /// The next state, or after the last event the verdict. `None` rejects.
    #[inline]
    pub fn next(&mut self, event: usize, state: usize, is_on: bool) -> Option<u32> {
        if let Some(known) = self.known[event].get(state).and_then(|both| both[usize::from(is_on)]) {
            return known;
        }
        let after =
            self.states[event][state].clone().and_then(|state| self.changed(state, &self.changes[event], is_on));
        let next = if event + 1 == self.changes.len() {
            let verdict = after.is_some_and(|state| self.accepts(&state));
            (verdict || !self.holds).then_some(verdict.into())
        } else if after.is_none() && self.holds {
            None
        } else {
            Some(self.states[event + 1].insert_full(after).0 as u32)
        };
        self.known[event].resize(self.states[event].len(), [None; 2]);
        self.known[event][state][usize::from(is_on)] = Some(next);
        next
    }

    fn accepts(&self, state: &State) -> bool {
        match self.shape {
            Shape::Cycle => state.closed == 1,
            Shape::Path(_) => state.tips == 2,
            Shape::Connected | Shape::Acyclic | Shape::Paths | Shape::Marked => true,
        }
    }

    /// `None` if the rule can no longer hold.
    fn changed(&self, mut state: State, change: &Change, is_on: bool) -> Option<State> {
        for _ in 0..change.entering {
            state.nodes.push(Node { group: state.nodes.len() as u8 + 1, degree: 0 });
        }
        match change.nodes[..] {
            [node] if change.marks => {
                let group = state.nodes[node].group;
                let is_alone = group != 0 && state.nodes.iter().filter(|other| other.group == group).count() == 1;
                if is_on != (is_alone && !change.leaving.is_empty()) {
                    return None;
                }
            }
            [node] if !is_on => state.nodes[node].group = 0,
            [a, b] if is_on => self.link(&mut state, a, b)?,
            _ => {}
        }
        for &(place, may_be_tip) in &change.leaving {
            let Node { group, degree } = state.nodes.remove(place);
            match self.shape {
                Shape::Connected if group != 0 && state.nodes.iter().all(|node| node.group != group) => {
                    state.closed += 1
                }
                Shape::Cycle if degree == 1 => return None,
                Shape::Path(_) if degree == 1 && may_be_tip => state.tips += 1,
                Shape::Path(_) if degree == 1 => return None,
                _ => {}
            }
        }
        let has_more = match self.shape {
            Shape::Connected => state.nodes.iter().any(|node| node.group != 0),
            _ => state.nodes.iter().any(|node| node.degree == 1),
        };
        if state.closed + u8::from(has_more) > 1 || state.tips > 2 {
            return None;
        }
        state.renumber();
        Some(state)
    }

    fn link(&self, state: &mut State, a: usize, b: usize) -> Option<()> {
        let counts_links = !matches!(self.shape, Shape::Connected | Shape::Acyclic | Shape::Marked);
        let groups = [a, b].map(|end| state.nodes[end].group);
        if groups.contains(&0) {
            // A link to an absent node does nothing, and a third link at a node is one too many.
            return (!counts_links).then_some(());
        }
        match self.shape {
            _ if groups[0] != groups[1] => {}
            Shape::Connected | Shape::Marked => {}
            Shape::Cycle => state.closed += 1,
            _ => return None,
        }
        for node in state.nodes.iter_mut().filter(|node| node.group == groups[1]) {
            node.group = groups[0];
        }
        for end in [a, b].into_iter().filter(|_| counts_links) {
            let node = &mut state.nodes[end];
            node.degree += 1;
            if node.degree == 2 {
                node.group = 0;
            }
        }
        Some(())
    }

    /// For each node that is open before the event `from`, the place of its successor before the event `to`.
    /// `None` unless that pairs them all.
    pub fn pairing(&self, [from, to]: [usize; 2], successors: &[[usize; 2]]) -> Option<Vec<usize>> {
        let place = |node: &usize| {
            let successor = successors.iter().find(|pair| pair[0] == *node)?[1];
            self.open[to].iter().position(|&other| other == successor)
        };
        let places: Vec<usize> = self.open[from].iter().map(place).collect::<Option<_>>()?;
        (places.len() == self.open[to].len() && (0..places.len()).all(|place| places.contains(&place)))
            .then_some(places)
    }

    /// The state before the event `from` that is like this one before the event `to`.
    pub fn turned_back(&mut self, [from, to]: [usize; 2], pairing: &[usize], state: usize) -> usize {
        let mut turned = self.states[to][state].clone();
        if let Some(turned) = &mut turned {
            turned.nodes = pairing.iter().map(|&place| turned.nodes[place]).collect();
            turned.renumber();
        }
        self.states[from].insert_full(turned).0
    }

    /// Frees what only this event needs.
    pub fn forget(&mut self, event: usize) {
        self.states[event] = IndexSet::default();
        self.known[event] = Vec::new();
    }

    /// About the bytes that it holds.
    pub fn bytes(&self) -> usize {
        self.states.iter().zip(&self.open).map(|(states, open)| states.len() * (100 + 2 * open.len())).sum()
    }
}
