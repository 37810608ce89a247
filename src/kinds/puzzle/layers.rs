//! The positions at each distance from some first ones.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::packed::Machine;
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};

/// The positions are spread over many tables, so that threads need no locks and no table doubles the memory as it grows.
const SHARDS: usize = 64;
/// Moves tried by one task, and tasks between two looks at the clock and the memory.
const TASK: usize = 1 << 19;
const ROUND: usize = 16;

pub struct Layers<const W: usize> {
    /// Each position is the least of its images.
    pub layers: Vec<Vec<[u64; W]>>,
    seen: Vec<HashTable<[u64; W]>>,
}

#[inline(always)]
fn hash<const W: usize>(position: &[u64; W]) -> u64 {
    FxBuildHasher.hash_one(position)
}

/// By bits that a table uses for neither its places nor its tags.
#[inline(always)]
fn shard(hash: u64) -> usize {
    (hash >> 40) as usize % SHARDS
}

#[inline(always)]
fn is_new<const W: usize>(table: &mut HashTable<[u64; W]>, position: [u64; W]) -> bool {
    let own = hash(&position);
    let is_new = table.find(own, |other| *other == position).is_none();
    if is_new {
        table.insert_unique(own, position, hash);
    }
    is_new
}

impl<const W: usize> Layers<W> {
    pub fn new(layers: impl IntoIterator<Item = Vec<[u64; W]>>) -> Self {
        let mut seen = vec![HashTable::new(); SHARDS];
        let fresh = |layer: Vec<[u64; W]>| {
            layer.into_iter().filter(|position| is_new(&mut seen[shard(hash(position))], *position)).collect()
        };
        Layers { layers: layers.into_iter().map(fresh).collect(), seen }
    }

    pub fn last(&self) -> &[[u64; W]] {
        &self.layers[self.layers.len() - 1]
    }

    pub fn distance(&self) -> usize {
        self.layers.len() - 1
    }

    pub fn contains(&self, position: &[u64; W]) -> bool {
        self.seen[shard(hash(position))].find(hash(position), |other| other == position).is_some()
    }

    pub fn len(&self) -> usize {
        self.seen.iter().map(HashTable::len).sum()
    }

    pub fn bytes(&self) -> usize {
        self.seen.iter().map(HashTable::allocation_size).sum::<usize>() + 8 * W * self.len()
    }

    /// Adds the next layer, unless that is empty. After an error `layers` are as they were, but nothing more can be added.
    pub fn grow(&mut self, machine: &Machine<W>, moves: usize, room: usize, budget: &Budget) -> Result<bool> {
        let (last, task, mut next) = (&self.layers[self.layers.len() - 1], (TASK / moves.max(1)).max(1), Vec::new());
        for round in last.chunks(task * ROUND) {
            budget.check()?;
            // Some tables double at each round, and by the end of a layer perhaps all.
            if 2 * self.seen.iter().map(HashTable::allocation_size).sum::<usize>() + 8 * W * (self.len() + next.len())
                > room
            {
                return Err(Error::stopped(format!("{} positions outgrew {} MB", self.len(), room >> 20)));
            }
            if round.len() * moves < TASK / 16 {
                let seen = &mut self.seen;
                let mut keep = |_, position| {
                    next.extend(
                        Some(machine.canonical(position)).filter(|own| is_new(&mut seen[shard(hash(own))], *own)),
                    )
                };
                round.iter().for_each(|position| machine.expand(position, &mut keep));
                continue;
            }
            let expand = |positions: &[[u64; W]]| {
                let mut boxes = vec![Vec::new(); SHARDS];
                for position in positions {
                    machine.expand(position, |_, reached| {
                        Some(machine.canonical(reached)).into_iter().for_each(|own| boxes[shard(hash(&own))].push(own))
                    });
                }
                boxes
            };
            let post: Vec<Vec<Vec<[u64; W]>>> =
                round.par_chunks(task.min(round.len().div_ceil(4))).map(expand).collect();
            let receive = |(own, table): (usize, &mut HashTable<_>)| {
                post.iter().flat_map(|boxes| &boxes[own]).copied().filter(|&position| is_new(table, position)).collect()
            };
            let fresh: Vec<Vec<[u64; W]>> = self.seen.par_iter_mut().enumerate().map(receive).collect();
            fresh.iter().for_each(|positions| next.extend_from_slice(positions));
        }
        next.shrink_to_fit();
        let has_grown = !next.is_empty();
        self.layers.extend(has_grown.then_some(next));
        Ok(has_grown)
    }

    /// One position of each layer, each a move from the one before, up to `end` in the last.
    pub fn way_to(&self, end: [u64; W], machine: &Machine<W>) -> Vec<[u64; W]> {
        let mut way = vec![end];
        for layer in self.layers.iter().rev().skip(1) {
            let wanted = way[way.len() - 1];
            let leads_there = |position: &&[u64; W]| {
                let mut is_found = false;
                machine.expand(position, |_, reached| is_found |= machine.canonical(reached) == wanted);
                is_found
            };
            let found = if layer.len() < 4096 {
                layer.iter().find(leads_there)
            } else {
                layer.par_iter().find_first(leads_there)
            };
            way.push(*found.expect("each position was reached from the layer before"));
        }
        way.reverse();
        way
    }
}
