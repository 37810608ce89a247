//! A graph that comes from outside, on its way to an expression that a model can hold.

use std::collections::BTreeSet;

use itertools::Itertools;

use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::{Key, Keys, check_graph_size};
use quadrille_model::limits;

/// A graph by the names of its vertices.
#[derive(Default)]
pub struct Named {
    pub vertices: Keys,
    /// The places of each edge's ends, the lesser first.
    edges: BTreeSet<[usize; 2]>,
}

impl Named {
    pub fn new(vertices: impl IntoIterator<Item = Key>) -> Named {
        Named { vertices: vertices.into_iter().collect(), edges: BTreeSet::new() }
    }

    /// Adds an edge, and those of its ends that are new.
    pub fn join(&mut self, a: Key, b: Key) -> Result<()> {
        if a == b {
            return Err(Error::input(format!("the edge from {a} to itself is a loop")));
        }
        let [a, b] = [a, b].map(|end| self.vertices.insert_full(end).0);
        self.edges.insert([a.min(b), a.max(b)]);
        check_graph_size(self.vertices.len(), self.edges.len())
    }

    /// It does not depend on the order of the edges, nor on that of vertices which are all integers.
    pub fn expression(&self) -> Result<String> {
        if let Some(name) = self.vertices.iter().find(|name| !can_be_written(name)) {
            return Err(Error::input(format!("the name {name} has a control character, or both kinds of quote")));
        }
        let mut order = (0..self.vertices.len()).collect_vec();
        if self.vertices.iter().all(|name| name.int().is_some()) {
            order.sort_by_key(|&place| self.vertices[place].int());
        }
        let turns = (0..order.len()).sorted_by_key(|&turn| order[turn]).collect_vec();
        let edges = self.edges.iter().map(|&[a, b]| [turns[a].min(turns[b]), turns[a].max(turns[b])]).sorted();
        let name = |turn: usize| &self.vertices[order[turn]];
        let pairs = edges.map(|[a, b]| format!("({},{})", name(a), name(b))).join(",");
        let expression = format!("graph([{}], [{pairs}])", (0..order.len()).map(name).join(","));
        if expression.len() > limits::MODEL_BYTES {
            return Err(Error::too_large("the graph", limits::MODEL_BYTES, "bytes, as the model holds it"));
        }
        Ok(expression)
    }
}

/// The language has no escapes in its strings.
fn can_be_written(name: &Key) -> bool {
    match name {
        Key::Text(text) if text.contains(char::is_control) => false,
        Key::Text(text) => !text.contains('\'') || !text.contains('"'),
        other => other.parts().iter().all(can_be_written),
    }
}
