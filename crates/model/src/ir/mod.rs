//! Expressions over variables, as a graph in which equal subexpressions are one node.
//!
//! A truth value is a [`Bit`]. A number is a [`Linear`] sum of [`Atom`]s, and knows its bounds.
//! Every constructor folds constants and sorts its operands, so that equal meanings tend to meet.

mod arithmetic;
mod compare;
mod components;
mod form;
mod group;
mod instance;
mod interpret;
mod key;
mod linear;
mod mapping;
mod meaning;
mod permute;
pub mod plane;
mod points;
mod ranges;
mod rewrite;
mod simple_graph;
mod support;
mod symmetry;
mod variables;
mod vertices;
mod web;

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Not;
use std::sync::Arc;

use hashbrown::HashTable;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::sorting::Arrange;

pub use form::{Anchor, Blocks, Extent, Form, Pattern, Place, Position, Role, Site, Stretch, Tips, Track, Wiring};
pub use group::{Class, Group, ListedGroup, UnlistedGroup, close, span};
pub use instance::{By, Instance, Root, Sense};
pub use interpret::Interpreter;
pub use key::{Key, Keys};
pub use linear::{Atom, Linear, Wide, ceil_div, floor_div, gcd};
pub use mapping::{Mapping, Relabelling};
pub use meaning::Meanings;
pub use points::Points;
pub use ranges::Ranges;
pub use rewrite::{Images, Rewrite};
pub use simple_graph::{SimpleGraph, check_graph_size};
pub use support::Supports;
pub use symmetry::{Breaking, Declared, Generator, Symmetries, check_entries};
pub use variables::{Index, Variable, Variables};
pub use vertices::Vertices;
pub use web::{Rule, Web};

/// A node of the graph or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bit(u32);

impl Bit {
    pub const TRUE: Bit = Bit(0);
    pub const FALSE: Bit = Bit(1);

    pub fn constant(value: bool) -> Bit {
        Bit::FALSE.negated_if(value)
    }

    pub fn as_constant(self) -> Option<bool> {
        (self.node() == 0).then_some(self == Bit::TRUE)
    }

    pub fn node(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negated_if(self, negate: bool) -> Bit {
        Bit(self.0 ^ u32::from(negate))
    }

    pub fn positive(self) -> Bit {
        Bit(self.0 & !1)
    }
}

impl Not for Bit {
    type Output = Bit;
    fn not(self) -> Bit {
        self.negated_if(true)
    }
}

/// What a node says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate<'a> {
    True,
    /// The variable in this slot, whose range is 0 to 1.
    Flag(u32),
    And(&'a [Bit]),
    /// An odd number of the operands hold.
    Odd(&'a [Bit]),
    /// The sum is at least zero.
    NonNegative(&'a Linear),
    /// The sum, of one or two atoms, is zero.
    Zero(&'a Linear),
    Connected(&'a Network),
    Web(&'a Web),
}

/// A graph whose present vertices should form at most one group.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Network {
    pub present: Vec<Bit>,
    pub edges: Vec<(u32, u32)>,
}

/// What a node means as a whole, where its gates spell that out in small parts.
#[derive(Clone, Debug)]
pub enum Global {
    /// No two of the values whose guards hold are equal.
    AllDifferent(Vec<(Bit, Linear)>),
}

/// A number that is not a sum.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    /// The variable in this slot.
    Input(u32),
    Choice(Bit, Linear, Linear),
    Max(Vec<Linear>),
    Product(Linear, Linear),
    /// By a positive divisor, rounding down.
    Quotient(Linear, Wide),
    Remainder(Linear, Wide),
}

/// A [`Gate`] in twelve bytes, with its operands elsewhere: there can be millions.
#[derive(Clone, Copy)]
enum Node {
    True,
    Flag(u32),
    And(u32, u32),
    Odd(u32, u32),
    NonNegative(u32),
    Zero(u32),
    Connected(u32),
    Web(u32),
}

#[derive(Clone, Default)]
struct Nodes {
    list: Vec<Node>,
    operands: Vec<Bit>,
    sums: Vec<Linear>,
    networks: Vec<Network>,
    webs: Vec<Web>,
}

impl Nodes {
    #[inline]
    fn gate(&self, node: usize) -> Gate<'_> {
        let operands = |start: u32, end: u32| &self.operands[start as usize..end as usize];
        match self.list[node] {
            Node::True => Gate::True,
            Node::Flag(slot) => Gate::Flag(slot),
            Node::And(start, end) => Gate::And(operands(start, end)),
            Node::Odd(start, end) => Gate::Odd(operands(start, end)),
            Node::NonNegative(sum) => Gate::NonNegative(&self.sums[sum as usize]),
            Node::Zero(sum) => Gate::Zero(&self.sums[sum as usize]),
            Node::Connected(network) => Gate::Connected(&self.networks[network as usize]),
            Node::Web(web) => Gate::Web(&self.webs[web as usize]),
        }
    }

    fn push(&mut self, gate: Gate) {
        let start = self.operands.len() as u32;
        let sum = self.sums.len() as u32;
        self.list.push(match gate {
            Gate::True => Node::True,
            Gate::Flag(slot) => Node::Flag(slot),
            Gate::And(operands) => Node::And(start, start + operands.len() as u32),
            Gate::Odd(operands) => Node::Odd(start, start + operands.len() as u32),
            Gate::NonNegative(_) => Node::NonNegative(sum),
            Gate::Zero(_) => Node::Zero(sum),
            Gate::Connected(_) => Node::Connected(self.networks.len() as u32),
            Gate::Web(_) => Node::Web(self.webs.len() as u32),
        });
        match gate {
            Gate::And(operands) | Gate::Odd(operands) => self.operands.extend(operands),
            Gate::NonNegative(sum) | Gate::Zero(sum) => self.sums.push(sum.clone()),
            Gate::Connected(network) => self.networks.push(network.clone()),
            Gate::Web(web) => self.webs.push(web.clone()),
            Gate::True | Gate::Flag(_) => {}
        }
    }
}

#[derive(Clone)]
pub struct Graph {
    nodes: Nodes,
    /// The number of each node, by the hash of its gate.
    index: HashTable<u32>,
    numbers: IndexSet<Arc<Number>, FxBuildHasher>,
    /// The least and greatest values of each of `numbers`.
    bounds: Vec<(Wide, Wide)>,
    /// Kept beside the nodes, since released recipes depend on how those are numbered.
    globals: BTreeMap<Bit, Global>,
    /// Memory held by operands, in units of one [`Bit`].
    weight: usize,
}

/// The weight of one term of a sum.
const TERM_WEIGHT: usize = 8;

impl Default for Graph {
    fn default() -> Self {
        Self::new()
    }
}

impl Graph {
    pub fn new() -> Graph {
        let mut graph = Graph {
            nodes: Nodes::default(),
            index: HashTable::new(),
            numbers: IndexSet::default(),
            bounds: Vec::new(),
            globals: BTreeMap::new(),
            weight: 0,
        };
        // This is node 0, as `Bit::TRUE` needs.
        graph.intern(Gate::True);
        graph
    }

    pub fn len(&self) -> usize {
        self.nodes.list.len()
    }

    /// How much of the room allowed has been used, as a fraction.
    pub fn fullness(&self) -> f64 {
        (self.len() as f64 / limits::NODES as f64).max(self.weight as f64 / limits::OPERANDS as f64)
    }

    pub fn check_size(&self) -> Result<()> {
        if self.len() > limits::NODES || self.weight > limits::OPERANDS { Err(Graph::too_large()) } else { Ok(()) }
    }

    pub fn too_large() -> Error {
        Error::too_large("the model", limits::NODES, &format!("subexpressions with {} operands", limits::OPERANDS))
    }

    /// What `bit` says if it is not negated.
    #[inline]
    pub fn gate(&self, bit: Bit) -> Gate<'_> {
        self.nodes.gate(bit.node())
    }

    pub fn has_webs(&self) -> bool {
        !self.nodes.webs.is_empty()
    }

    pub fn has_products(&self) -> bool {
        self.numbers.iter().any(|number| matches!(**number, Number::Product(..)))
    }

    pub fn global(&self, bit: Bit) -> Option<&Global> {
        self.globals.get(&bit)
    }

    pub fn number(&self, id: u32) -> Arc<Number> {
        self.numbers[id as usize].clone()
    }

    fn find(&self, gate: Gate) -> Option<Bit> {
        let found = self.index.find(FxBuildHasher.hash_one(gate), |&node| self.nodes.gate(node as usize) == gate);
        found.map(|node| Bit(2 * node))
    }

    /// The node for `gate`, which is added unless the graph has it already.
    fn intern(&mut self, gate: Gate) -> Bit {
        if let Some(known) = self.find(gate) {
            return known;
        }
        self.weight += match gate {
            Gate::True | Gate::Flag(_) => 0,
            Gate::And(operands) | Gate::Odd(operands) => operands.len(),
            Gate::NonNegative(sum) | Gate::Zero(sum) => TERM_WEIGHT * (sum.terms().len() + 2),
            Gate::Connected(network) => network.present.len() + 2 * network.edges.len(),
            Gate::Web(web) => web.present.len() + 3 * web.links.len(),
        };
        let node = self.len() as u32;
        self.nodes.push(gate);
        let hash = |&node: &u32| FxBuildHasher.hash_one(self.nodes.gate(node as usize));
        self.index.insert_unique(hash(&node), node, hash);
        Bit(2 * node)
    }

    fn intern_number(&mut self, number: Number, low: Wide, high: Wide) -> Linear {
        if low == high {
            return Linear::constant(low);
        }
        let terms: usize = number.sums().iter().map(|operand| operand.terms().len() + 2).sum();
        let (id, is_new) = self.numbers.insert_full(Arc::new(number));
        if is_new {
            self.bounds.push((low, high));
            self.weight += TERM_WEIGHT * (terms + 4);
        }
        Linear::from(Atom::Number(id as u32))
    }

    /// The variable in `slot`, which ranges from `low` to `high`.
    pub fn variable(&mut self, slot: u32, low: i64, high: i64) -> Linear {
        match (low, high) {
            (0, 1) => self.intern(Gate::Flag(slot)).into(),
            _ => self.intern_number(Number::Input(slot), low.into(), high.into()),
        }
    }

    pub fn and(&mut self, operands: impl IntoIterator<Item = Bit>) -> Bit {
        let mut operands: Vec<Bit> = operands.into_iter().filter(|&bit| bit != Bit::TRUE).collect();
        operands.sort_unstable();
        operands.dedup();
        match operands[..] {
            [] => Bit::TRUE,
            [only] => only,
            [Bit::FALSE, ..] => Bit::FALSE,
            _ if operands.windows(2).any(|pair| pair[0] == !pair[1]) => Bit::FALSE,
            _ => self.intern(Gate::And(&operands)),
        }
    }

    pub fn or(&mut self, operands: impl IntoIterator<Item = Bit>) -> Bit {
        !self.and(operands.into_iter().map(Bit::not))
    }

    /// Whether an odd number of the operands hold.
    pub fn odd(&mut self, operands: impl IntoIterator<Item = Bit>) -> Bit {
        let mut negate = false;
        let mut sorted = Vec::new();
        for bit in operands {
            negate ^= bit.as_constant().unwrap_or(bit.is_negated());
            if bit.as_constant().is_none() {
                sorted.push(bit.positive());
            }
        }
        sorted.sort_unstable();
        let unpaired: Vec<Bit> = sorted.chunk_by(Bit::eq).filter(|run| run.len() % 2 == 1).map(|run| run[0]).collect();
        let bit = match unpaired[..] {
            [] => Bit::FALSE,
            [only] => only,
            _ => self.intern(Gate::Odd(&unpaired)),
        };
        bit.negated_if(negate)
    }

    /// `then` if `condition` holds, and `otherwise` if not.
    pub fn select(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        match (then, otherwise) {
            _ if then == otherwise => then,
            (Bit::FALSE, _) => self.and([!condition, otherwise]),
            (_, Bit::FALSE) => self.and([condition, then]),
            _ => {
                let cases = [self.or([!condition, then]), self.or([condition, otherwise])];
                self.and(cases)
            }
        }
    }

    /// Whether the vertices that are `present` form at most one group along `edges`.
    pub fn connected(&mut self, present: &[Bit], edges: &[(u32, u32)]) -> Bit {
        if present.len() < 2 {
            return Bit::TRUE;
        }
        let mut order: Vec<usize> = (0..present.len()).collect();
        order.arrange_by_key(|&vertex| present[vertex]);
        let mut rank = vec![0; present.len()];
        for (&vertex, place) in order.iter().zip(0..) {
            rank[vertex] = place;
        }
        let renamed = edges.iter().map(|&(a, b)| (rank[a as usize], rank[b as usize]));
        let mut edges: Vec<(u32, u32)> = renamed.map(|(a, b)| (a.min(b), a.max(b))).collect();
        edges.arrange();
        edges.dedup();
        self.intern(Gate::Connected(&Network { present: order.iter().map(|&v| present[v]).collect(), edges }))
    }

    /// The distinct bits, none of them a conjunction, whose conjunction is that of `roots`.
    pub fn conjuncts(&self, roots: &[Bit]) -> Vec<Bit> {
        // A set keeps the cost in step with the roots. A puzzle asks this of each move, in a graph of all of them.
        let mut seen = FxHashSet::default();
        let mut pending: Vec<Bit> = roots.iter().rev().copied().collect();
        let mut conjuncts = Vec::new();
        while let Some(bit) = pending.pop() {
            if bit == Bit::TRUE || !seen.insert(bit) {
                continue;
            }
            match self.gate(bit) {
                Gate::And(operands) if !bit.is_negated() => pending.extend(operands.iter().rev()),
                _ => conjuncts.push(bit),
            }
        }
        conjuncts
    }
}

impl Number {
    /// The sums that it is made of. A choice also has its condition.
    pub fn sums(&self) -> Vec<&Linear> {
        match self {
            Number::Input(_) => Vec::new(),
            Number::Choice(_, a, b) | Number::Product(a, b) => vec![a, b],
            Number::Max(operands) => operands.iter().collect(),
            Number::Quotient(dividend, _) | Number::Remainder(dividend, _) => vec![dividend],
        }
    }
}
