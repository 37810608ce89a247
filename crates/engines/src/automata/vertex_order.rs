//! Orders of a graph's vertices that keep the frontier short.

use std::collections::BTreeSet;

use itertools::Itertools;

use quadrille_model::ir::SimpleGraph;
use quadrille_model::sorting::{Arrange, Arranged};

/// The greedy orders begin at so many vertices, and take about so many steps in all.
const STARTS: usize = 24;
const EFFORT: usize = 4_000_000;
/// The orders that are worth a trial sweep.
const KEPT: usize = 4;

/// The vertices in order, as some are taken.
struct Walk<'g> {
    graph: &'g SimpleGraph,
    /// For each vertex, its neighbours that are still to be taken.
    open: Vec<usize>,
    is_taken: Vec<bool>,
    /// The vertices that are next to a taken one, each after the time at which it first was.
    beside: BTreeSet<(usize, usize)>,
    met_at: Vec<Option<usize>>,
    /// The taken vertices that are next to one that is not.
    unfinished: usize,
    order: Vec<usize>,
    /// The logarithm of a guess at the states in all layers.
    cost: f64,
}

impl<'g> Walk<'g> {
    fn new(graph: &'g SimpleGraph) -> Walk<'g> {
        let size = graph.vertices.len();
        Walk {
            graph,
            open: graph.neighbours.iter().map(Vec::len).collect(),
            is_taken: vec![false; size],
            beside: BTreeSet::new(),
            met_at: vec![None; size],
            unfinished: 0,
            order: Vec::new(),
            cost: 0.0,
        }
    }

    fn neighbours(&self, vertex: usize) -> impl Iterator<Item = usize> + use<'g> {
        self.graph.neighbours[vertex].iter().map(|&other| other as usize)
    }

    /// By how many vertices, on both of its sides, the frontier would grow.
    fn growth(&self, vertex: usize) -> isize {
        let change = |other: usize| match self.is_taken[other] {
            true => -isize::from(self.open[other] == 1),
            false => isize::from(self.met_at[other].is_none()),
        };
        self.neighbours(vertex).map(change).sum::<isize>() + isize::from(self.open[vertex] > 0)
    }

    fn take(&mut self, vertex: usize) {
        self.is_taken[vertex] = true;
        self.order.push(vertex);
        if let Some(time) = self.met_at[vertex] {
            self.beside.remove(&(time, vertex));
        }
        self.unfinished += usize::from(self.open[vertex] > 0);
        for other in self.neighbours(vertex) {
            self.open[other] -= 1;
            if self.is_taken[other] {
                self.unfinished -= usize::from(self.open[other] == 0);
            } else {
                self.beside.insert((*self.met_at[other].get_or_insert(self.order.len()), other));
            }
        }
        let states = (self.unfinished + self.beside.len()) as f64 / 2.0;
        self.cost = self.cost.max(states) + (-(self.cost - states).abs()).exp().ln_1p();
    }

    fn along(mut self, order: impl Iterator<Item = usize>) -> Walk<'g> {
        for vertex in order {
            self.take(vertex);
        }
        self
    }

    /// Always takes the vertex that adds least, and of those the one that has waited longest. `None` if `effort` runs out.
    fn greedily(mut self, start: usize, effort: &mut usize) -> Option<Walk<'g>> {
        for first in [start].into_iter().chain(0..self.open.len()) {
            let mut next = Some(first).filter(|&first| !self.is_taken[first]);
            while let Some(vertex) = next {
                self.take(vertex);
                *effort = effort.checked_sub(self.beside.len() * self.neighbours(vertex).count())?;
                next = self.beside.iter().map(|own| own.1).min_by_key(|&other| self.growth(other));
            }
        }
        Some(self)
    }
}

/// The likeliest first. Each gives the turn of every vertex.
pub fn vertex_orders(graph: &SimpleGraph) -> Vec<Vec<usize>> {
    let all = 0..graph.vertices.len();
    // For a product, these two go along each of its factors.
    let transposed = all.clone().arranged_by_key(|&vertex| graph.vertices[vertex].parts().last());
    let mut walks = vec![Walk::new(graph).along(all.clone()), Walk::new(graph).along(transposed)];
    let mut effort = EFFORT;
    let starts = all.arranged_by_key(|&vertex| graph.neighbours[vertex].len()).take(STARTS);
    walks.extend(starts.map_while(|start| Walk::new(graph).greedily(start, &mut effort)));
    // Stored plans depend on the choice, so it must not turn on the last digits of a logarithm.
    let rounded = |walk: &Walk| (walk.cost * 4.0).round() as u64;
    walks.arrange_by_key(rounded);
    let turns = |walk: &Walk| (0..walk.order.len()).arranged_by_key(|&turn| walk.order[turn]).collect();
    walks.iter().unique_by(|walk| rounded(walk)).take(KEPT).map(turns).collect()
}
