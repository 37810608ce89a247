//! `connected` and the rules on links, as gates.
//!
//! Whether nodes are connected is found by spreading out from the first that is present. That depends on their order, so
//! no symmetry that moves them carries over to these gates. Whether links have a cycle does not depend on it.

use itertools::Itertools;

use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Network, Rule, Web};

use super::formula::count;
use super::rules::Builder;
use crate::cnf::Lit;

/// For each node, its neighbours, each with the literal of the link to it.
type Neighbours = Vec<Vec<(usize, Lit)>>;

fn neighbours(nodes: usize, links: impl IntoIterator<Item = (u32, u32, Lit)>) -> Neighbours {
    let mut neighbours = vec![Vec::new(); nodes];
    for (a, b, link) in links {
        neighbours[a as usize].push((b as usize, link));
        neighbours[b as usize].push((a as usize, link));
    }
    neighbours
}

impl Builder<'_> {
    pub(super) fn is_connected_network(&mut self, network: &Network) -> Result<Lit> {
        let present = self.literals(network.present.iter().copied())?;
        self.is_connected(&present, &neighbours(present.len(), network.edges.iter().map(|&(a, b)| (a, b, Lit::TRUE))))
    }

    pub(super) fn web(&mut self, web: &Web) -> Result<Lit> {
        if let Some(bit) = self.graph.spelt_out(web) {
            return self.literal(bit);
        }
        let present = self.literals(web.present.iter().copied())?;
        let chosen = self.literals(web.links.iter().map(|link| link.2))?;
        let neighbours =
            neighbours(present.len(), web.links.iter().zip(chosen).map(|(link, lit)| (link.0, link.1, lit)));
        if web.rule == Rule::Connected {
            self.is_connected(&present, &neighbours)
        } else {
            self.is_acyclic(&neighbours)
        }
    }

    /// Every present node is within fewer steps of the first one than there are nodes.
    fn is_connected(&mut self, present: &[Lit], neighbours: &Neighbours) -> Result<Lit> {
        let mut reached = Vec::new();
        let mut earlier = Lit::FALSE;
        for &is_there in present {
            reached.push(self.formula.and([is_there, !earlier]));
            earlier = self.formula.or([is_there, earlier]);
        }
        for _ in 1..present.len() {
            let mut further = Vec::new();
            for (node, own) in neighbours.iter().enumerate() {
                self.step()?;
                let ways = self.over_links(own, &reached);
                let is_near = self.formula.or(ways.into_iter().chain([reached[node]]));
                further.push(self.formula.and([present[node], is_near]));
            }
            reached = further;
        }
        let missed = present
            .iter()
            .zip(reached)
            .map(|(&is_there, reached)| self.formula.and([is_there, !reached]))
            .collect_vec();
        Ok(!self.formula.or(missed))
    }

    /// Each round takes away the nodes with fewer than two links to those that are left. A tree loses two or more in a
    /// round until it is gone, and a cycle never loses any.
    fn is_acyclic(&mut self, neighbours: &Neighbours) -> Result<Lit> {
        let mut is_left = vec![Lit::TRUE; neighbours.len()];
        for _ in 0..neighbours.len().div_ceil(2) {
            let mut stays = Vec::new();
            for own in neighbours {
                self.step()?;
                let links = self.over_links(own, &is_left);
                stays.push(self.formula.non_negative(&(&count(links) + -2)));
            }
            is_left = stays;
        }
        Ok(!self.formula.or(is_left))
    }

    /// For each neighbour, whether the link to it is chosen and `marks` holds there.
    fn over_links(&mut self, neighbours: &[(usize, Lit)], marks: &[Lit]) -> Vec<Lit> {
        neighbours.iter().map(|&(other, link)| self.formula.and([link, marks[other]])).collect()
    }
}
