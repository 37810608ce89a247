//! Graphs as values, and as the board.
//!
//! A family is a formula for the neighbours of a vertex. On one board that is spelt out. On a strip it is evaluated for
//! an unknown vertex, like any rule. So both read the same definition.

mod board;
mod families;
mod operations;

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::functions::Builtin;
use super::strip::{Item, Segment};
use super::{Evaluator, Formula, Value};
use crate::diagnostic::{Cause, Error, Result};
use crate::ir::{Bit, Keys, SimpleGraph, check_graph_size};
use crate::lang::syntax::Relation;

pub use board::GraphBoard;
pub use families::Maker;

type List = Vec<Segment<Item>>;

/// Only a graph that grows with a strip is left as a family or a product.
#[derive(Debug)]
pub enum Described {
    Listed(Arc<SimpleGraph>),
    /// The vertices are the numbers below `size`. The formula takes the arguments, and then a vertex.
    Family {
        size: Value,
        neighbours: Box<Formula>,
        arguments: Vec<Value>,
    },
    Product {
        factors: [Arc<Described>; 2],
        is_strong: bool,
    },
}

fn one(value: Value) -> List {
    vec![Segment::One((Bit::TRUE, value))]
}

fn pair(a: &Value, b: &Value) -> Value {
    Value::Tuple([a.clone(), b.clone()].into())
}

fn no_vertex(value: &Value) -> Error {
    Error::new(Cause::Valueless, format!("{} is not a vertex of the graph", super::explain::show(value)))
}

impl Value {
    fn described(&self) -> Result<&Arc<Described>> {
        if let Value::Graph(graph) = self { Ok(graph) } else { Err(self.is_not("a graph, such as `prism(5)`")) }
    }

    pub fn simple_graph(&self) -> Result<Arc<SimpleGraph>> {
        match &**self.described()? {
            Described::Listed(graph) => Ok(graph.clone()),
            _ => Err(Error::input("this needs a graph that does not grow with the length")),
        }
    }

    fn of_graph(graph: SimpleGraph) -> Value {
        Value::Graph(Described::Listed(graph.into()).into())
    }
}

impl Evaluator<'_> {
    fn vertices_of(&mut self, graph: &Described) -> Result<Value> {
        match graph {
            Described::Listed(graph) => Ok(Value::List(graph.vertices.iter().map(Value::from).collect())),
            Described::Family { size, .. } => self.apply(Builtin::Range, std::slice::from_ref(size)),
            Described::Product { factors: [g, h], .. } => {
                let lists = [self.vertices_of(g)?, self.vertices_of(h)?];
                self.apply(Builtin::Product, &lists)
            }
        }
    }

    /// In a small member of a family, these may repeat, and may hold the vertex itself.
    fn candidates(&mut self, graph: &Described, vertex: &Value) -> Result<List> {
        match graph {
            Described::Listed(graph) => {
                let number = graph.vertices.get_index_of(&vertex.key()?).ok_or_else(|| no_vertex(vertex))?;
                let named = |&other: &u32| Segment::One((Bit::TRUE, Value::from(&graph.vertices[other as usize])));
                Ok(graph.neighbours[number].iter().map(named).collect())
            }
            Described::Family { size, neighbours, arguments } => {
                if self.relate(Relation::AtLeast, vertex, &Value::Int(0))? != Bit::TRUE
                    || self.less(vertex, size)? != Bit::TRUE
                {
                    return Err(no_vertex(vertex));
                }
                let list = self.enter(neighbours, arguments.iter().chain([vertex]).cloned());
                self.segments(&list.map_err(Error::unplaced)?)
            }
            Described::Product { factors: [g, h], is_strong } => {
                let Value::Tuple(parts) = vertex else { return Err(no_vertex(vertex)) };
                let [a, b] = &parts[..] else { return Err(no_vertex(vertex)) };
                let near_a = self.candidates(g, a)?;
                let near_b = self.candidates(h, b)?;
                let mut list = self.walk(&near_a, &mut |_, (_, other)| Ok(one(pair(&other, b))))?;
                list.extend(self.walk(&near_b, &mut |_, (_, other)| Ok(one(pair(a, &other))))?);
                if *is_strong {
                    list.extend(self.walk(&near_a, &mut |this, (_, first)| {
                        this.walk(&near_b, &mut |_, (_, second)| Ok(one(pair(&first, &second))))
                    })?);
                }
                Ok(list)
            }
        }
    }

    /// The graph as a value: listed, unless it `grows`.
    fn settled(&mut self, graph: Described, grows: bool, is_degenerate: bool) -> Result<Value> {
        if grows {
            return Ok(Value::Graph(graph.into()));
        }
        let held = self.meter.held;
        let vertices = self.vertices_of(&graph)?;
        check_graph_size(self.apply(Builtin::Len, std::slice::from_ref(&vertices))?.int()? as usize, 0)?;
        let vertices = self.items(&vertices)?;
        let names = vertices.iter().map(Value::key).collect::<Result<Keys>>()?;
        let mut neighbours = Vec::new();
        let mut ends = 0;
        for (vertex, own) in vertices.iter().zip(0..) {
            let mut others = IndexSet::<u32, FxBuildHasher>::default();
            for (_, other) in Segment::items(&self.candidates(&graph, vertex)?) {
                others.insert(names.get_index_of(&other.key()?).ok_or_else(|| no_vertex(other))? as u32);
            }
            others.shift_remove(&own);
            ends += others.len();
            check_graph_size(0, ends / 2)?;
            self.spend(1 + others.len())?;
            self.meter.held = held;
            neighbours.push(others.into_iter().collect());
        }
        Ok(Value::of_graph(SimpleGraph::new(names, neighbours, is_degenerate)))
    }
}
