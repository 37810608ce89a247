//! The tree of a search: how it branches, its subtrees, and walking one of those.

use std::collections::VecDeque;

use quadrille_model::diagnostic::Result;
use quadrille_run::machine::Vectors;

use super::literals::Literal;
use super::propagate::{Node, Propagator};
use super::rules::Rules;
use super::symmetry::Symmetries;

/// The propagator's work between two beats.
const BEAT: usize = 1 << 18;
/// The most branches at the root. The solutions that they leave are searched with no anchor.
const MOST_ANCHORS: usize = 256;

#[derive(Clone)]
pub struct Subtree {
    /// The flag that its branch at the root has true, if symmetry has chosen one.
    pub anchor: Option<usize>,
    /// They are all of shown flags.
    pub decisions: Vec<Literal>,
    /// A guess at its part of the whole tree.
    pub share: f64,
}

pub trait Visitor {
    /// A solution, which stands for a class of so many.
    fn visit(&mut self, state: &[u64], class_size: usize) -> Result<()>;

    /// More effort has been spent, and this further share of the tree is done.
    fn beat(&mut self, effort: u64, share: f64) -> Result<()>;
}

pub struct Tree {
    pub rules: Rules,
    pub symmetries: Symmetries,
    pub vectors: Vectors,
}

/// What to try at a node.
enum Branching {
    /// Each open literal of this demand. They exclude each other.
    Each(u32),
    /// This literal, which is thought to have so much of the subtree; and then its negation.
    Either(Literal, f64),
    /// Every shown flag is decided.
    Leaf,
}

impl Tree {
    /// `first` is a place in the order of flags, before which all are decided. It is moved on.
    #[inline(always)]
    fn branching(&self, node: &Node, first: &mut usize) -> Branching {
        if let Some(number) = node.tightest {
            let demand = &self.rules.demands[number as usize];
            if demand.is_exclusive {
                return Branching::Each(number);
            }
            let lacking = demand.least - demand.literals.holding(&node.state);
            let literal = demand.literals.open(&node.state).next().expect("an unmet demand has an open literal");
            return Branching::Either(literal, f64::from(lacking) / demand.literals.open(&node.state).count() as f64);
        }
        let shown = &self.rules.order[..self.rules.shown_flags];
        *first += shown[*first..].iter().take_while(|literal| !literal.is_open(&node.state)).count();
        shown.get(*first).map_or(Branching::Leaf, |&literal| Branching::Either(literal, 0.5))
    }

    /// The branches at a node, each with its share.
    fn branches(&self, node: &Node) -> Vec<(Literal, f64)> {
        match self.branching(node, &mut 0) {
            Branching::Each(demand) => {
                let open = || self.rules.demands[demand as usize].literals.open(&node.state);
                let share = 1.0 / open().count() as f64;
                open().map(|literal| (literal, share)).collect()
            }
            Branching::Either(literal, share) => vec![(literal, share), (!literal, 1.0 - share)],
            Branching::Leaf => Vec::new(),
        }
    }

    /// The branches at the root, which keep the classes of symmetric solutions apart.
    fn anchored(&self, propagator: &mut Propagator, root: &Node) -> Vec<Subtree> {
        let mut subtrees = Vec::new();
        let mut rest = Subtree { anchor: None, decisions: Vec::new(), share: 1.0 };
        let mut node = root.clone();
        while self.symmetries.order() > 1
            && subtrees.len() < MOST_ANCHORS
            && let Some(&(literal, share)) = self.branches(&node).first()
        {
            let anchor = literal.flag();
            let decisions = [&rest.decisions[..], &[Literal::of_flag(anchor)]].concat();
            subtrees.push(Subtree { anchor: Some(anchor), decisions, share: rest.share * share });
            let excluded: Vec<Literal> = self.symmetries.orbit(anchor).map(|image| !image).collect();
            if !propagator.assume(&mut node, &excluded) {
                return subtrees;
            }
            rest.share *= (1.0 - share).max(0.5).powi(excluded.len() as i32);
            rest.decisions.extend(excluded);
        }
        subtrees.push(rest);
        subtrees
    }

    /// Subtrees that have all the solutions between them, the largest first. Their shares add up to 1. `is_enough` is
    /// told of the further effort, and of how many there are so far.
    pub fn subtrees(&self, is_enough: &mut dyn FnMut(u64, usize) -> Result<bool>) -> Result<Vec<Subtree>> {
        let mut propagator = Propagator::new(&self.rules, self.vectors);
        let Some(root) = propagator.root() else { return Ok(Vec::new()) };
        let mut pending = VecDeque::from(self.anchored(&mut propagator, &root));
        let mut leaves = Vec::new();
        while !is_enough(propagator.take_effort(), pending.len() + leaves.len())?
            && let Some(subtree) = pending.pop_front()
        {
            let mut node = root.clone();
            if !propagator.assume(&mut node, &subtree.decisions) {
                continue;
            }
            let branches = self.branches(&node);
            for &(literal, share) in &branches {
                let decisions = [&subtree.decisions[..], &[literal]].concat();
                pending.push_back(Subtree { decisions, share: subtree.share * share, ..subtree });
            }
            leaves.extend(branches.is_empty().then_some(subtree));
        }
        leaves.extend(pending);
        let total = leaves.iter().map(|subtree| subtree.share).sum::<f64>().max(f64::MIN_POSITIVE);
        leaves.iter_mut().for_each(|subtree| subtree.share /= total);
        leaves.sort_by(|a, b| b.share.total_cmp(&a.share));
        Ok(leaves)
    }
}

/// One thread's way through subtrees.
pub struct Walker<'t> {
    tree: &'t Tree,
    propagator: Propagator<'t>,
    root: Option<Node>,
    /// By depth.
    nodes: Vec<Node>,
    /// The branches that are still to be tried, at all depths.
    untried: Vec<Literal>,
    anchor: Option<usize>,
    /// The share of the tree that has been done since the last beat.
    done: f64,
    pub visited: u64,
}

impl<'t> Walker<'t> {
    pub fn new(tree: &'t Tree) -> Walker<'t> {
        let mut propagator = Propagator::new(&tree.rules, tree.vectors);
        let root = propagator.root();
        Walker { tree, propagator, root, nodes: Vec::new(), untried: Vec::new(), anchor: None, done: 0.0, visited: 0 }
    }

    pub fn walk(&mut self, subtree: &Subtree, visitor: &mut dyn Visitor) -> Result<()> {
        let Some(mut node) = self.root.clone() else { return Ok(()) };
        self.anchor = subtree.anchor;
        if self.propagator.assume(&mut node, &subtree.decisions) {
            self.nodes.resize(self.nodes.len().max(1), Node::blank(&self.tree.rules));
            self.nodes[0] = node;
            self.explore(0, 0, subtree.share, visitor)?;
        } else {
            self.done += subtree.share;
        }
        self.beat(visitor)
    }

    fn beat(&mut self, visitor: &mut dyn Visitor) -> Result<()> {
        visitor.beat(self.propagator.take_effort(), std::mem::take(&mut self.done))
    }

    /// Makes the node below `depth`, by one more literal. Returns whether it is consistent.
    #[inline(always)]
    fn descend(&mut self, depth: usize, literal: Literal, visitor: &mut dyn Visitor) -> Result<bool> {
        if self.propagator.work > BEAT {
            self.beat(visitor)?;
        }
        if self.nodes.len() == depth + 1 {
            self.nodes.push(Node::blank(&self.tree.rules));
        }
        let (above, below) = self.nodes.split_at_mut(depth + 1);
        below[0].copy(&above[depth]);
        self.visited += 1;
        Ok(self.propagator.assume(&mut below[0], &[literal]))
    }

    fn explore(&mut self, depth: usize, mut first: usize, mut share: f64, visitor: &mut dyn Visitor) -> Result<()> {
        let tree = self.tree;
        loop {
            match tree.branching(&self.nodes[depth], &mut first) {
                Branching::Each(demand) => {
                    let start = self.untried.len();
                    self.untried.extend(tree.rules.demands[demand as usize].literals.open(&self.nodes[depth].state));
                    let each = share / (self.untried.len() - start) as f64;
                    for at in start..self.untried.len() {
                        self.try_branch(depth, self.untried[at], first, each, visitor)?;
                    }
                    self.untried.truncate(start);
                    return Ok(());
                }
                Branching::Either(literal, part) => {
                    self.try_branch(depth, literal, first, share * part, visitor)?;
                    share *= 1.0 - part;
                    if !self.propagator.assume(&mut self.nodes[depth], &[!literal]) {
                        break;
                    }
                }
                Branching::Leaf => {
                    self.propagator.work += 20 + tree.rules.shown_flags / 2;
                    if let Some(class_size) = tree.symmetries.class_size(&self.nodes[depth].state, self.anchor)
                        && let Some(whole) = self.complete(depth, tree.rules.shown_flags, visitor)?
                    {
                        visitor.visit(&self.nodes[whole].state, class_size)?;
                    }
                    break;
                }
            }
        }
        self.done += share;
        Ok(())
    }

    #[inline(always)]
    fn try_branch(
        &mut self,
        depth: usize,
        literal: Literal,
        first: usize,
        share: f64,
        visitor: &mut dyn Visitor,
    ) -> Result<()> {
        if self.descend(depth, literal, visitor)? {
            return self.explore(depth + 1, first, share, visitor);
        }
        self.done += share;
        Ok(())
    }

    /// Looks for one way to decide the flags that are not shown, from the place `first` in their order on. Returns the
    /// depth of the node that has it.
    fn complete(&mut self, depth: usize, mut first: usize, visitor: &mut dyn Visitor) -> Result<Option<usize>> {
        let order = &self.tree.rules.order;
        loop {
            first += order[first..].iter().take_while(|literal| !literal.is_open(&self.nodes[depth].state)).count();
            let Some(&literal) = order.get(first) else { return Ok(Some(depth)) };
            if self.descend(depth, literal, visitor)?
                && let Some(whole) = self.complete(depth + 1, first, visitor)?
            {
                return Ok(Some(whole));
            }
            if !self.propagator.assume(&mut self.nodes[depth], &[!literal]) {
                return Ok(None);
            }
        }
    }
}
