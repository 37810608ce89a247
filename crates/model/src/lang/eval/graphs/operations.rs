//! The graphs that are only ever listed.

use itertools::Itertools;

use super::{Evaluator, Value};
use crate::diagnostic::{Error, Result};
use crate::ir::{Key, Keys, SimpleGraph, check_graph_size};
use crate::lang::eval::explain::show;
use crate::lang::eval::loops::binomial;

impl Evaluator<'_> {
    /// `graph(vertices, pairs)`.
    pub(super) fn given_graph(&mut self, vertices: &Value, pairs: &Value) -> Result<Value> {
        if matches!(vertices, Value::Long(_)) || matches!(pairs, Value::Long(_)) {
            return Err(Error::input(
                "a `graph(...)` cannot grow with the length; use a family such as `prism(n)` or a product, or leave out \
                 the board and index the variables by `product(range(n), range(k))`",
            ));
        }
        let mut names = Keys::default();
        for vertex in self.items(vertices)?.iter() {
            if !names.insert(vertex.key()?) {
                return Err(Error::input(format!("the vertex {} is repeated", show(vertex))));
            }
        }
        let mut edges = Vec::new();
        for pair in self.items(pairs)?.iter() {
            self.spend(1)?;
            let malformed = || Error::input(format!("an edge is a pair of vertices, not {}", show(pair)));
            let (Value::Tuple(ends) | Value::List(ends)) = pair else { return Err(malformed()) };
            let [a, b] = &ends[..] else { return Err(malformed()) };
            let number = |end: &Value| {
                let stray = || Error::input(format!("the edge {} has an end that is not a vertex", show(pair)));
                names.get_index_of(&end.key()?).map(|number| number as u32).ok_or_else(stray)
            };
            let ends = [number(a)?, number(b)?];
            if ends[0] == ends[1] {
                return Err(Error::input(format!("the edge {} is a loop", show(pair))));
            }
            edges.push(ends);
        }
        check_graph_size(names.len(), edges.len() / 2)?;
        Ok(Value::of_graph(SimpleGraph::of_edges(names, &edges, false)))
    }

    /// The subsets are numbered in the order of `combinations(range(n), k)`.
    pub(super) fn kneser(&mut self, n: usize, k: usize) -> Result<Value> {
        let size = binomial(n, k) as usize;
        let degree = binomial(n.saturating_sub(k), k) as usize;
        check_graph_size(size.max(n), size.saturating_mul(degree) / 2)?;
        self.meter.hold(size * k)?;
        let subsets = (0..n).combinations(k.min(n + 1)).collect_vec();
        let mut edges = Vec::new();
        for (subset, own) in subsets.iter().zip(0..) {
            self.spend(n)?;
            for disjoint in (0..n).filter(|member| subset.binary_search(member).is_err()).combinations(k) {
                let other = subsets.binary_search(&disjoint).expect("every subset is listed") as u32;
                edges.extend((own < other).then_some([own, other]));
            }
        }
        Ok(Value::of_graph(SimpleGraph::of_edges((0..size as i64).map(Key::Int).collect(), &edges, false)))
    }

    pub(super) fn complement(&mut self, graph: &SimpleGraph) -> Result<Value> {
        let size = graph.vertices.len();
        check_graph_size(size, size * size.saturating_sub(1) / 2 - graph.edges().count())?;
        let mut edges = Vec::new();
        for (neighbours, own) in graph.neighbours.iter().zip(0..) {
            self.spend(size)?;
            let mut is_near = vec![false; size];
            for &other in neighbours {
                is_near[other as usize] = true;
            }
            edges.extend((0..own).filter(|&other| !is_near[other as usize]).map(|other| [other, own]));
        }
        Ok(Value::of_graph(SimpleGraph::of_edges(graph.vertices.clone(), &edges, graph.is_degenerate)))
    }

    pub(super) fn line_graph(&mut self, graph: &SimpleGraph) -> Result<Value> {
        let mut names = Keys::default();
        let mut incident = vec![Vec::new(); graph.vertices.len()];
        for (ends, number) in graph.edges().zip(0..) {
            names.insert(ends.map(|end| graph.vertices[end as usize].clone()).into());
            for end in ends {
                incident[end as usize].push(number);
            }
        }
        check_graph_size(names.len(), incident.iter().map(|own| binomial(own.len(), 2) as usize).sum())?;
        let edges = incident.iter().flat_map(|own| own.iter().copied().array_combinations()).collect_vec();
        self.spend(edges.len())?;
        Ok(Value::of_graph(SimpleGraph::of_edges(names, &edges, graph.is_degenerate)))
    }
}
