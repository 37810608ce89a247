//! The built-in names that read the board, where that is a graph.

use std::sync::Arc;

use super::{Described, Evaluator, List, Value, no_vertex, one, pair};
use crate::diagnostic::{Error, Result};
use crate::ir::{Bit, Key, Network, SimpleGraph};
use crate::lang::eval::functions::Builtin;

pub struct GraphBoard {
    graph: Arc<Described>,
    /// The values of `cells` and `links('edge')`, once they have been asked for.
    vertices: Option<Value>,
    edges: Option<Value>,
}

impl GraphBoard {
    pub fn listed(graph: Arc<SimpleGraph>) -> GraphBoard {
        GraphBoard { graph: Described::Listed(graph).into(), vertices: None, edges: None }
    }
}

fn check_piece(piece: &Value) -> Result<()> {
    match piece {
        Value::Text(text) if text.trim().eq_ignore_ascii_case("edge") => Ok(()),
        Value::Text(text) => Err(Error::input(format!("the only piece of a graph is 'edge', and this is '{text}'"))),
        other => Err(other.is_not("the piece 'edge', in quotes")),
    }
}

impl Evaluator<'_> {
    /// Reads this graph in place of the scope's board.
    pub fn set_graph(&mut self, graph: &Value) -> Result<()> {
        self.graph_board = Some(GraphBoard { graph: graph.described()?.clone(), vertices: None, edges: None });
        self.has_own_board = true;
        Ok(())
    }

    /// The same for one that is listed.
    pub fn set_simple_graph(&mut self, graph: Arc<SimpleGraph>) {
        self.graph_board = Some(GraphBoard::listed(graph));
        self.has_own_board = true;
    }

    fn graph_board(&mut self) -> &mut GraphBoard {
        self.graph_board.as_mut().expect("the board is a graph")
    }

    pub(in crate::lang::eval) fn vertices(&mut self) -> Result<Value> {
        if let Some(known) = &self.graph_board().vertices {
            return Ok(known.clone());
        }
        let graph = self.graph_board().graph.clone();
        let vertices = self.vertices_of(&graph)?;
        Ok(self.graph_board().vertices.insert(vertices).clone())
    }

    fn neighbours(&mut self, vertex: &Value) -> Result<List> {
        let graph = self.graph_board().graph.clone();
        let candidates = self.candidates(&graph, vertex)?;
        self.meter.hold(candidates.len())?;
        if let Described::Listed(_) = *graph {
            return Ok(candidates);
        }
        let mut neighbours = Vec::new();
        for candidate in candidates {
            let new = self.walk(&[candidate], &mut |this, (_, other)| {
                let is_old =
                    this.equal(&other, vertex)? == Bit::TRUE || this.long_contains(&neighbours, &other)? == Bit::TRUE;
                Ok(if is_old { Vec::new() } else { one(other) })
            })?;
            neighbours.extend(new);
        }
        Ok(neighbours)
    }

    /// Whether `link(a, b)` begins with `a`. It is [`Key::link_order`], also for vertices that move along a strip.
    fn is_in_link_order(&mut self, a: &Value, b: &Value) -> Result<bool> {
        if let (Some(a), Some(b)) = (a.as_key(), b.as_key()) {
            return Ok(Key::link_order(&a, &b).is_le());
        }
        let compared = |end: &Value| match end {
            Value::Tuple(parts) if matches!(parts.len(), 2 | 3) && parts.iter().all(Value::is_number) => {
                Value::Tuple(parts.iter().rev().cloned().collect())
            }
            other => other.clone(),
        };
        let is_after = self.less(&compared(b), &compared(a))?;
        is_after.as_constant().map(|is_after| !is_after).ok_or_else(|| a.is_not("a vertex"))
    }

    fn edges(&mut self) -> Result<Value> {
        if let Some(known) = &self.graph_board().edges {
            return Ok(known.clone());
        }
        let vertices = self.vertices()?;
        let vertices = self.segments(&vertices)?;
        let edges = self.walk(&vertices, &mut |this, (_, vertex)| {
            let neighbours = this.neighbours(&vertex)?;
            this.walk(&neighbours, &mut |this, (_, other)| {
                Ok(if this.is_in_link_order(&vertex, &other)? { one(pair(&vertex, &other)) } else { Vec::new() })
            })
        })?;
        let edges = self.long(edges)?;
        Ok(self.graph_board().edges.insert(edges).clone())
    }

    /// Each edge at one of the members, from that end.
    fn edges_at(&mut self, members: &Value) -> Result<Value> {
        let members = self.segments(members)?;
        let edges = self.walk(&members, &mut |this, (_, vertex)| {
            let neighbours = this.neighbours(&vertex)?;
            this.walk(&neighbours, &mut |_, (_, other)| Ok(one(pair(&vertex, &other))))
        })?;
        self.long(edges)
    }

    /// The members, with the edges between them.
    pub(in crate::lang::eval) fn network_on_graph(&mut self, members: &Value, piece: &Value) -> Result<Network> {
        check_piece(piece)?;
        let graph = Value::Graph(self.graph_board().graph.clone()).simple_graph()?;
        let mut guarded = Vec::new();
        for (guard, member) in self.guarded_items(members)? {
            guarded.push((guard, graph.vertices.get_index_of(&member.key()?).ok_or_else(|| no_vertex(&member))?));
        }
        self.network_of(guarded, |vertex| graph.neighbours[vertex].iter().map(|&other| other as usize).collect())
    }

    /// `None` leaves the function to the rest of the evaluator.
    pub(in crate::lang::eval) fn apply_on_graph(
        &mut self,
        builtin: Builtin,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        Ok(Some(match (builtin, arguments) {
            (Builtin::Moves, [vertex, piece]) => {
                check_piece(piece)?;
                let neighbours = self.neighbours(vertex)?;
                self.long(neighbours)?
            }
            (Builtin::Links, [piece]) => check_piece(piece).and_then(|()| self.edges())?,
            (Builtin::Link, [a, b]) => {
                if self.is_in_link_order(a, b)? {
                    pair(a, b)
                } else {
                    pair(b, a)
                }
            }
            (Builtin::Connected | Builtin::Components, [members, piece @ Value::Text(_)]) if self.strip.is_some() => {
                check_piece(piece)?;
                let edges = self.edges_at(members)?;
                self.apply(builtin, &[members.clone(), edges])?
            }
            (Builtin::Rays | Builtin::Lines | Builtin::Placements | Builtin::Around, _) => {
                return Err(Error::input("this needs a lattice, and the board is a graph"));
            }
            _ => return Ok(None),
        }))
    }
}
