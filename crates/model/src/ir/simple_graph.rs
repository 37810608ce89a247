//! A graph that serves as a board.

use std::sync::OnceLock;

use dashu_int::UBig;
use itertools::Itertools;

use super::{Key, Keys};
use crate::board::Permutation;
use crate::budget::Budget;
use crate::coloured::ColouredGraph;
use crate::diagnostic::{Error, Result};
use crate::limits;

/// Far from any number that a model uses for something else, and a multiple of every small number.
const MARK: i64 = 720_720 << 20;
const TEXT_MARK: char = '\u{1}';

/// A graph with no loops and no repeated edges. A vertex's *number* is its place among the vertices.
#[derive(Debug)]
pub struct SimpleGraph {
    pub vertices: Keys,
    /// By number, in the order of `moves`.
    pub neighbours: Vec<Vec<u32>>,
    /// Whether it was made from a member of a family that is too small to have all its edges.
    pub is_degenerate: bool,
    group: OnceLock<AutomorphismGroup>,
}

#[derive(Debug)]
pub struct AutomorphismGroup {
    pub generators: Vec<Permutation>,
    pub order: UBig,
}

pub fn check_graph_size(vertices: usize, edges: usize) -> Result<()> {
    if vertices > limits::VERTICES {
        return Err(Error::too_large("the graph", limits::VERTICES, "vertices"));
    }
    if edges > limits::EDGES {
        return Err(Error::too_large("the graph", limits::EDGES, "edges"));
    }
    Ok(())
}

fn marked_name(name: &Key) -> Key {
    match name {
        Key::Int(value) => Key::Int(value.wrapping_add(MARK)),
        Key::Text(text) => Key::Text(format!("{TEXT_MARK}{text}").into()),
        Key::Tuple(parts) => Key::Tuple(parts.iter().map(marked_name).collect()),
    }
}

impl SimpleGraph {
    /// Each edge has to be listed at both of its ends, once.
    pub fn new(vertices: Keys, neighbours: Vec<Vec<u32>>, is_degenerate: bool) -> SimpleGraph {
        SimpleGraph { vertices, neighbours, is_degenerate, group: OnceLock::new() }
    }

    /// An edge may be given more than once, and in either direction. None is a loop.
    pub fn of_edges(vertices: Keys, edges: &[[u32; 2]], is_degenerate: bool) -> SimpleGraph {
        let mut neighbours = vec![Vec::new(); vertices.len()];
        for &[a, b] in edges {
            neighbours[a as usize].push(b);
            neighbours[b as usize].push(a);
        }
        for own in &mut neighbours {
            own.sort_unstable();
            own.dedup();
        }
        SimpleGraph::new(vertices, neighbours, is_degenerate)
    }

    /// Each edge once, in the order of `links`, with its ends in the order of `link`.
    pub fn edges(&self) -> impl Iterator<Item = [u32; 2]> {
        let both_ways = self.neighbours.iter().zip(0..).flat_map(|(ends, a)| ends.iter().map(move |&b| [a, b]));
        both_ways.filter(|&[a, b]| self.vertices[a as usize].link_order(&self.vertices[b as usize]).is_lt())
    }

    /// The same graph with names that nothing else has, in the same order. What an expression makes of it shows where
    /// that expression puts vertices.
    pub fn marked(&self) -> SimpleGraph {
        SimpleGraph::new(self.vertices.iter().map(marked_name).collect(), self.neighbours.clone(), false)
    }

    /// On a marked graph: whether an index holds something that is made from a vertex, but is not one.
    pub fn has_broken_mark(&self, key: &Key) -> bool {
        match key {
            _ if self.vertices.contains(key) => false,
            Key::Int(value) => value.unsigned_abs() > MARK as u64 / 2,
            Key::Text(text) => text.contains(TEXT_MARK),
            Key::Tuple(parts) => parts.iter().any(|part| self.has_broken_mark(part)),
        }
    }

    pub fn automorphisms(&self, budget: &Budget) -> Result<&AutomorphismGroup> {
        if self.vertices.is_empty() {
            return Ok(self.group.get_or_init(|| AutomorphismGroup { generators: Vec::new(), order: UBig::ONE }));
        }
        if let Some(known) = self.group.get() {
            return Ok(known);
        }
        let edges = self.edges().map(|[a, b]| (a, b)).collect_vec();
        let found = ColouredGraph { colours: vec![0; self.vertices.len()], edges }.automorphisms(budget);
        budget.check()?;
        let order = found.order.ok_or_else(|| Error::input("the search for the graph's automorphisms failed"))?;
        Ok(self.group.get_or_init(|| AutomorphismGroup { generators: found.generators, order }))
    }
}
