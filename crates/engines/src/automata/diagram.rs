//! Functions of the variables as reduced decision diagrams. Cut at any level, one is the least automaton for its function.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Pace;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::Wide;
use quadrille_model::limits;
use quadrille_model::sorting::Arranged;

pub type Node = u32;

/// A variable's place in the order. One that is added to name a value goes after the last that the value depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Level {
    pub place: u32,
    pub extra: u32,
}

pub const LEAF: Level = Level { place: u32::MAX, extra: 0 };
pub const ZERO: Node = 0;
pub const ONE: Node = 1;

#[derive(Clone, Copy)]
struct Entry {
    level: Level,
    /// The last place that it depends on.
    last: u32,
    /// Its children; or for a leaf, the place of its value twice.
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    And,
    Add,
    Multiply,
    Max,
    Xor,
}

pub struct Diagrams<'a> {
    entries: Vec<Entry>,
    children: Vec<Node>,
    index: HashTable<Node>,
    values: indexmap::IndexMap<Wide, Node, FxBuildHasher>,
    /// Of the operation under way: its results, and the children so far of the nodes that it is making.
    known: FxHashMap<(Node, Node), Node>,
    unfinished: Vec<Node>,
    pub pace: &'a Pace<'a>,
}

impl<'a> Diagrams<'a> {
    pub fn new(pace: &'a Pace<'a>) -> Diagrams<'a> {
        let (entries, children, index, values, known, unfinished) = Default::default();
        let mut diagrams = Diagrams { entries, children, index, values, known, unfinished, pace };
        assert_eq!([0, 1].map(|value| diagrams.constant(value)), [ZERO, ONE]);
        diagrams
    }

    /// How many transitions there is memory for.
    pub fn room(&self) -> usize {
        limits::DIAGRAM.min(self.pace.memory / 32)
    }

    pub fn too_large(&self) -> Error {
        Error::too_large("a rule's automaton", self.room(), "transitions in the frontier engine")
    }

    pub fn constant(&mut self, value: Wide) -> Node {
        let (place, node) = (self.values.len() as u32, self.entries.len() as Node);
        *self.values.entry(value).or_insert_with(|| {
            self.entries.push(Entry { level: LEAF, last: 0, start: place, end: place });
            node
        })
    }

    pub fn level(&self, node: Node) -> Level {
        self.entries[node as usize].level
    }

    pub fn last(&self, node: Node) -> u32 {
        self.entries[node as usize].last
    }

    pub fn children(&self, node: Node) -> &[Node] {
        let Entry { start, end, .. } = self.entries[node as usize];
        if start == end { &[] } else { &self.children[start as usize..end as usize] }
    }

    pub fn value(&self, node: Node) -> Option<Wide> {
        let entry = self.entries[node as usize];
        (entry.level == LEAF).then(|| *self.values.get_index(entry.start as usize).expect("a leaf has a value").0)
    }

    /// The value for each choice, if the function is of one variable or none.
    pub fn as_table(&self, node: Node) -> Option<Vec<Wide>> {
        self.children(node).iter().map(|&child| self.value(child)).collect()
    }

    pub fn node(&mut self, level: Level, children: &[Node]) -> Result<Node> {
        self.pace.spend(1 + children.len() as u64 / 8)?;
        if children.iter().all_equal() {
            return Ok(children.first().copied().unwrap_or(ZERO));
        }
        let hash = FxBuildHasher.hash_one((level, children));
        if let Some(&known) =
            self.index.find(hash, |&node| self.level(node) == level && self.children(node) == children)
        {
            return Ok(known);
        } else if self.children.len() + children.len() > self.room() {
            return Err(self.too_large());
        }
        let last = children.iter().map(|&child| self.last(child)).fold(level.place, u32::max);
        let (start, node) = (self.children.len() as u32, self.entries.len() as Node);
        self.children.extend(children);
        self.entries.push(Entry { level, last, start, end: self.children.len() as u32 });
        let (entries, all) = (&self.entries, &self.children);
        self.index.insert_unique(hash, node, |&node| {
            let Entry { level, start, end, .. } = entries[node as usize];
            FxBuildHasher.hash_one((level, &all[start as usize..end as usize]))
        });
        Ok(node)
    }

    pub fn table(&mut self, level: Level, values: impl IntoIterator<Item = Wide>) -> Result<Node> {
        let children = values.into_iter().map(|value| self.constant(value)).collect_vec();
        self.node(level, &children)
    }

    /// Every node of a diagram, each after its children.
    pub fn nodes(&self, root: Node) -> Vec<Node> {
        let (mut seen, mut nodes, mut next) = (FxHashSet::from_iter([root]), vec![root], 0);
        while let Some(&node) = nodes.get(next) {
            nodes.extend(self.children(node).iter().filter(|&&child| seen.insert(child)));
            next += 1;
        }
        nodes.sort_unstable();
        nodes
    }

    /// The variables that it reads, in order.
    pub fn levels(&self, root: Node) -> Vec<Level> {
        self.nodes(root)
            .into_iter()
            .map(|node| self.level(node))
            .filter(|&level| level != LEAF)
            .arranged()
            .dedup()
            .collect()
    }

    /// What is left of a function once the variable at `level`, before which it reads none, has this choice.
    pub fn after(&self, node: Node, level: Level, choice: usize) -> Node {
        if self.level(node) == level { self.children(node)[choice] } else { node }
    }

    /// The values that it can take, ascending.
    pub fn range(&self, root: Node) -> Vec<Wide> {
        self.nodes(root).into_iter().filter_map(|node| self.value(node)).arranged().collect()
    }

    /// With each leaf replaced by a constant, or by a function of later variables.
    pub fn graft(&mut self, root: Node, mut replace: impl FnMut(&mut Self, Wide) -> Result<Node>) -> Result<Node> {
        let mut images = FxHashMap::default();
        for node in self.nodes(root) {
            let image = match self.value(node) {
                Some(value) => replace(self, value)?,
                None => {
                    self.node(self.level(node), &self.children(node).iter().map(|child| images[child]).collect_vec())?
                }
            };
            images.insert(node, image);
        }
        Ok(images[&root])
    }

    pub fn map(&mut self, root: Node, change: impl Fn(Wide) -> Wide) -> Result<Node> {
        self.graft(root, |diagrams, value| Ok(diagrams.constant(change(value))))
    }

    /// `None` if it takes more than `allowance` steps, which also bounds the depth of the recursion.
    pub fn apply(&mut self, operation: Operation, a: Node, b: Node, allowance: &mut usize) -> Result<Option<Node>> {
        if self.known.capacity() > 8 * self.known.len().max(128) {
            self.known = FxHashMap::default();
        }
        self.known.clear();
        self.unfinished.clear();
        self.combine(operation, a, b, allowance, 0)
    }

    fn combine(
        &mut self,
        operation: Operation,
        a: Node,
        b: Node,
        allowance: &mut usize,
        depth: usize,
    ) -> Result<Option<Node>> {
        use Operation::{Add, And, Max, Multiply, Xor};
        let (a, b) = (a.min(b), a.max(b));
        match (operation, a) {
            (And | Multiply, ZERO) => return Ok(Some(ZERO)),
            (And | Multiply, ONE) | (Add | Xor, ZERO) => return Ok(Some(b)),
            _ => {}
        }
        if let Some(a) = self.value(a)
            && let Some(b) = self.value(b)
        {
            return Ok(Some(self.constant(match operation {
                And | Multiply => a * b,
                Add => a + b,
                Max => a.max(b),
                Xor => a ^ b,
            })));
        }
        if let Some(&known) = self.known.get(&(a, b)) {
            return Ok(Some(known));
        } else if *allowance == 0 || depth > 10_000 {
            return Ok(None);
        }
        *allowance -= 1;
        let level = self.level(a).min(self.level(b));
        let start = self.unfinished.len();
        for choice in 0..self.children(if self.level(a) == level { a } else { b }).len() {
            let [a, b] = [a, b].map(|side| self.after(side, level, choice));
            let Some(combined) = self.combine(operation, a, b, allowance, depth + 1)? else { return Ok(None) };
            self.unfinished.push(combined);
        }
        let mut unfinished = std::mem::take(&mut self.unfinished);
        let node = self.node(level, &unfinished[start..])?;
        unfinished.truncate(start);
        self.unfinished = unfinished;
        self.known.insert((a, b), node);
        Ok(Some(node))
    }

    /// `finish` of a sum of functions of one variable each. `merge` is given a running total with the least and the
    /// most that are still to come, and may change it to any other that is sure to finish alike.
    pub fn total(
        &mut self,
        terms: &[Node],
        merge: impl Fn(Wide, Wide, Wide) -> Wide,
        finish: impl Fn(Wide) -> Wide,
    ) -> Result<Node> {
        let start = terms.iter().filter_map(|&term| self.value(term)).sum();
        let mut tables: Vec<(Level, Vec<Wide>)> = Vec::new();
        for &term in terms.iter().filter(|&&term| self.level(term) != LEAF).arranged_by_key(|&&term| self.level(term)) {
            let table = self.as_table(term).expect("each term is of one variable");
            match tables.last_mut().filter(|last| last.0 == self.level(term)) {
                Some(last) => last.1.iter_mut().zip(table).for_each(|(sum, value)| *sum += value),
                None => tables.push((self.level(term), table)),
            }
        }
        let mut rests = vec![(0, 0); tables.len() + 1];
        for (index, (_, table)) in tables.iter().enumerate().rev() {
            let (low, high) = table.iter().copied().minmax().into_option().unwrap_or_default();
            rests[index] = (rests[index + 1].0 + low, rests[index + 1].1 + high);
        }
        let merged = |total, index: usize| merge(total, rests[index].0, rests[index].1);
        let (mut totals, mut size) = (vec![vec![merged(start, 0)]], 0);
        for (index, (_, table)) in tables.iter().enumerate() {
            size += totals[index].len() * table.len();
            if size > self.room() {
                return Err(self.too_large());
            }
            self.pace.spend((totals[index].len() * table.len()) as u64 / 2)?;
            let next =
                table.iter().cartesian_product(&totals[index]).map(|(value, total)| merged(total + value, index + 1));
            totals.push(next.sorted().dedup().collect());
        }
        let mut nodes = totals[tables.len()].iter().map(|&total| self.constant(finish(total))).collect_vec();
        for (index, (level, table)) in tables.iter().enumerate().rev() {
            let child = |total| nodes[totals[index + 1].partition_point(|&other| other < merged(total, index + 1))];
            let row = |&total: &Wide| self.node(*level, &table.iter().map(|value| child(total + value)).collect_vec());
            nodes = totals[index].iter().map(row).collect::<Result<_>>()?;
        }
        Ok(nodes[0])
    }
}
