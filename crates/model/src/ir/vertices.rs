//! Where the indices of arrays hold vertices, and how a graph's automorphisms move them.
//!
//! A vertex is an ordinary number or pair, so the 2 in `x[1, 2]` may be a vertex or a colour. To tell, each set of
//! indices is evaluated again on the [marked](SimpleGraph::marked) graph.

use std::sync::Arc;

use indexmap::IndexSet;

use super::{Key, Keys, SimpleGraph, Variables, close};
use crate::board::Permutation;
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};

/// For the engines that only prune by it, a group is listed up to so many members times slots, and so many vertices.
const LISTED_ENTRIES: usize = 1 << 22;
const LISTED_VERTICES: usize = 512;

#[derive(Debug)]
pub struct Vertices {
    pub graph: Arc<SimpleGraph>,
    /// The vertices of the marked graph.
    pub marks: Keys,
    /// The variables as they are on the marked graph.
    pub marked: Variables,
    /// An array whose set singles out some vertices by their names, or takes those apart. It stands in `marked` as it is.
    pub opaque: Option<String>,
}

impl Vertices {
    /// The numbers of the vertices in a slot's index, in the order written.
    pub fn of_slot(&self, slot: usize) -> Vec<usize> {
        self.marked.key(slot).map_or(Vec::new(), |key| self.inside(&key))
    }

    /// The same if the index is a vertex or a pair of them, and nothing else.
    pub fn whole_index(&self, slot: usize) -> Option<Vec<usize>> {
        let key = self.marked.key(slot)?;
        match (self.marks.get_index_of(&key), key.parts()) {
            (Some(vertex), _) => Some(vec![vertex]),
            (None, ends @ [_, _]) => ends.iter().map(|end| self.marks.get_index_of(end)).collect(),
            _ => None,
        }
    }

    fn inside(&self, key: &Key) -> Vec<usize> {
        match self.marks.get_index_of(key) {
            Some(vertex) => vec![vertex],
            None => key.parts().iter().flat_map(|part| self.inside(part)).collect(),
        }
    }

    /// Permutations of the slots that generate those which the automorphisms give.
    pub fn generators(&self, budget: &Budget) -> Result<Vec<Permutation>> {
        let unmovable = |name: &str| {
            Error::input(format!(
                "the graph's automorphisms lead out of the indices of `{name}`; index it by whole items of `cells` or \
                 `links('edge')`, as in `product(cells, range(k))`, and single some out in the constraints"
            ))
        };
        if let Some(name) = &self.opaque {
            return Err(unmovable(name));
        }
        let mut generators = Vec::new();
        for automorphism in &self.graph.automorphisms(budget)?.generators {
            budget.check()?;
            let images: Vec<usize> = automorphism.iter().map(|&image| image as usize).collect();
            generators.push(self.marked.moving_indices(&self.marks, &images).map_err(|array| unmovable(&array.name))?);
        }
        Ok(generators)
    }

    /// Whether the group is known to have at most so many members. That of a large graph is not worked out for this.
    pub fn has_small_group(&self, members: usize, budget: &Budget) -> Result<bool> {
        Ok(self.graph.vertices.len() <= LISTED_VERTICES && self.graph.automorphisms(budget)?.order <= members.into())
    }

    /// All that those generate, in ascending order, if they are not too many.
    pub fn listed(&self, budget: &Budget) -> Result<Vec<Permutation>> {
        if !self.has_small_group(LISTED_ENTRIES / self.marked.slots().max(1), budget)? {
            return Err(Error::too_large("the symmetry group", LISTED_ENTRIES, "symmetries times variables"));
        }
        let mut group = IndexSet::from_iter([self.marked.identity()]);
        close(&mut group, &self.generators(budget)?, budget)?;
        group.sort_unstable();
        Ok(group.into_iter().collect())
    }
}
