//! A problem over variables, in the form that every general engine reads.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Bit, Declared, Gate, Global, Graph, Linear, Variables};
use crate::diagnostic::Origin;

/// An engine that needs more nodes works on its own copy of the graph.
#[derive(Clone)]
pub struct Instance {
    pub variables: Arc<Variables>,
    pub graph: Graph,
    /// One for each constraint, for `minimal` and for `maximal`, and a last for what the goal needs in order to have a value.
    pub roots: Vec<Root>,
    /// The goal, negated if it is minimised, with where it is written.
    pub score: Option<(Linear, Origin)>,
    pub by: Option<By>,
    pub declared: Declared,
    /// What the author of the model should hear of.
    pub warning: Option<String>,
}

/// What a count tells its solutions apart by.
#[derive(Clone)]
pub struct By {
    pub value: Linear,
    /// What the value is where the expression has none, as at an empty `max`.
    pub missing: Option<i64>,
}

/// Something that holds in every solution.
#[derive(Clone)]
pub struct Root {
    pub name: String,
    pub bit: Bit,
    pub origin: Origin,
}

impl Instance {
    /// The distinct bits, none of them a conjunction, that all hold exactly in the solutions. They are sorted.
    pub fn conjuncts(&self) -> Vec<Bit> {
        let mut conjuncts = self.graph.conjuncts(&self.roots.iter().map(|root| root.bit).collect::<Vec<_>>());
        conjuncts.sort_unstable();
        conjuncts
    }

    /// For each `all_different` that has to hold, the items that are always in it.
    pub fn different_items(&self) -> Vec<Vec<Linear>> {
        let mut lists = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending: Vec<Bit> = self.roots.iter().map(|root| root.bit).collect();
        while let Some(bit) = pending.pop() {
            if !seen.insert(bit) {
                continue;
            }
            if let Some(Global::AllDifferent(items)) = self.graph.global(bit) {
                lists.push(items.iter().filter(|item| item.0 == Bit::TRUE).map(|item| item.1.clone()).collect());
            } else if let (Gate::And(operands), false) = (self.graph.gate(bit), bit.is_negated()) {
                pending.extend(operands);
            }
        }
        lists
    }

    pub fn goal(&self) -> Option<&Linear> {
        self.score.as_ref().map(|score| &score.0)
    }
}

/// Which way a goal is optimised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    Maximize,
    Minimize,
}

impl Sense {
    /// A value times this is a *score*, which is always maximised.
    pub fn sign(self) -> i128 {
        if self == Sense::Maximize { 1 } else { -1 }
    }
}
