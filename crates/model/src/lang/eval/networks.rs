//! `connected` and `components`, on cells that a piece joins.

use std::collections::BTreeMap;

use super::{Evaluator, Value};
use crate::diagnostic::Result;
use crate::groups::Groups;
use crate::ir::{Bit, Network, Rule};

impl Evaluator<'_> {
    /// The members in ascending order, with the edges between them. A member may be listed more than once.
    pub(super) fn network_of<T: Copy + Ord>(
        &mut self,
        members: Vec<(Bit, T)>,
        reached_from: impl Fn(T) -> Vec<T>,
    ) -> Result<Network> {
        let mut guards: BTreeMap<T, Bit> = BTreeMap::new();
        for (guard, member) in members {
            let present = guards.entry(member).or_insert(Bit::FALSE);
            *present = self.graph.or([*present, guard]);
        }
        let (members, present): (Vec<T>, Vec<Bit>) = guards.into_iter().unzip();
        let mut edges = Vec::new();
        for (&member, from) in members.iter().zip(0..) {
            let reached = reached_from(member);
            self.meter.hold(reached.len())?;
            self.spend(1)?;
            edges.extend(reached.iter().filter_map(|to| members.binary_search(to).ok()).map(|to| (from, to as u32)));
        }
        Ok(Network { present, edges })
    }

    fn network(&mut self, cells: &Value, piece: &Value) -> Result<Network> {
        if self.graph_board.is_some() {
            return self.network_on_graph(cells, piece);
        }
        let board = self.board()?;
        let piece = self.named_piece(piece)?;
        board.listing()?;
        let mut members = Vec::new();
        for (guard, cell) in self.guarded_items(cells)? {
            members.push((guard, self.board_cell(&cell)?));
        }
        self.network_of(members, |cell| board.moves(cell, &piece))
    }

    pub(super) fn connected(&mut self, cells: &Value, piece: &Value) -> Result<Bit> {
        let Network { present, edges } = self.network(cells, piece)?;
        if present.iter().any(|&guard| guard != Bit::TRUE) {
            return Ok(self.graph.connected(&present, &edges));
        }
        let mut groups = Groups::new(present.len());
        let merges = edges.iter().filter(|&&(a, b)| groups.join(a as usize, b as usize)).count();
        Ok(Bit::constant(present.len() - merges <= 1))
    }

    /// `links` is a list of them, or a piece.
    pub(super) fn components(&mut self, members: &Value, links: &Value) -> Result<Value> {
        let web = if let Value::Text(_) = links {
            let Network { present, edges } = self.network(members, links)?;
            let mut links = Vec::new();
            for (a, b) in edges {
                links.push((a, b, self.graph.and([present[a as usize], present[b as usize]])));
            }
            self.graph.simple_web(Rule::Connected, present, &links)
        } else {
            self.web_of_members(members, links)?
        };
        let groups = self.graph.groups(&web, self.budget)?;
        self.number(groups)
    }
}
