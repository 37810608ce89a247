//! The number of groups in a web, as plain gates, so that every engine and every kind of proof can read it.
//!
//! The nodes are taken away one by one, and two that were both joined to the one that goes become joined to each other.
//! A node that is joined to none that remain is the last of its group.

use std::collections::{BTreeMap, VecDeque};

use itertools::Itertools;

use super::{Bit, Graph, Linear, Web};
use crate::budget::Budget;
use crate::diagnostic::Result;
use crate::groups::Groups;
use crate::sorting::Arranged;

/// For each node, its turn in a breadth-first walk that begins with the nodes of fewest links.
fn breadth_first(web: &Web) -> Vec<usize> {
    let mut neighbours = vec![Vec::new(); web.present.len()];
    for &(a, b, _) in &web.links {
        neighbours[a as usize].push(b as usize);
        neighbours[b as usize].push(a as usize);
    }
    let mut turns = vec![None; neighbours.len()];
    let mut taken = 0;
    for start in (0..neighbours.len()).arranged_by_key(|&node| neighbours[node].len()) {
        let mut pending = VecDeque::from([start]);
        while let Some(node) = pending.pop_front() {
            if turns[node].is_none() {
                turns[node] = Some(taken);
                taken += 1;
                pending.extend(&neighbours[node]);
            }
        }
    }
    turns.into_iter().flatten().collect()
}

/// The most nodes that are linked to one that has gone, at any time.
fn width(web: &Web, turns: &[usize]) -> usize {
    let mut reached = turns.to_vec();
    for &(a, b, _) in &web.links {
        let [a, b] = [a as usize, b as usize];
        reached[a] = reached[a].min(turns[b]);
        reached[b] = reached[b].min(turns[a]);
    }
    reached.into_iter().arranged().zip(0..).map(|(turn, before): (usize, usize)| before - turn).max().unwrap_or(0)
}

impl Graph {
    /// The groups that the present nodes form. Each link's bit implies that its ends are present.
    pub fn groups(&mut self, web: &Web, budget: &Budget) -> Result<Linear> {
        if web.bits().all(|bit| bit.as_constant().is_some()) {
            let mut groups = Groups::new(web.present.len());
            let joins = web.links.iter().filter(|link| groups.join(link.0 as usize, link.1 as usize)).count();
            return Ok(&Linear::count(web.present.iter().copied()) + -(joins as i128));
        }
        // The nodes' own order is the one that a sweep is likely to take, unless it is much the wider.
        let mut turns = (0..web.present.len()).collect_vec();
        let other = breadth_first(web);
        if width(web, &other) + 1 < width(web, &turns) {
            turns = other;
        }
        // By turn: when a node is joined to each later one, by way of those that have gone.
        let mut joined = vec![BTreeMap::new(); turns.len()];
        for &(a, b, bit) in &web.links {
            let [a, b] = [turns[a as usize], turns[b as usize]];
            joined[a.min(b)].insert(a.max(b), bit);
        }
        let mut are_last = Vec::new();
        for node in (0..turns.len()).arranged_by_key(|&node| turns[node]) {
            let later = std::mem::take(&mut joined[turns[node]]);
            are_last.push(self.and(later.values().map(|&bit| !bit).chain([web.present[node]])));
            for [(&a, &to_a), (&b, &to_b)] in later.iter().array_combinations() {
                let through = self.and([to_a, to_b]);
                let known = joined[a].entry(b).or_insert(Bit::FALSE);
                *known = self.or([*known, through]);
            }
            self.check_size()?;
            budget.check()?;
        }
        Ok(Linear::count(are_last))
    }
}
