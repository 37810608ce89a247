//! A canonical image of a colouring of the points, found level by level along a stabiliser chain. It suits any group.
//!
//! After each level, the images so far are compared by what the deeper levels cannot change: how often each colour occurs
//! in each of their orbits. Only the rarest sort is kept. The idea is that of Jefferson, Jonauskyte, Pfeiffer and
//! Waldecker, "Minimal and canonical images".

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use quadrille_model::budget::Budget;
use quadrille_model::chain::{Chain, orbits};
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::check_entries;

pub struct Images<'c> {
    chain: &'c Chain,
    /// For each level, the orbits of the levels after it.
    orbits: Vec<Vec<u32>>,
}

/// Each image, with how many members of the group lead to it. Those numbers are the same for every colouring of a class.
type Candidates = BTreeMap<Vec<i64>, u64>;

impl<'c> Images<'c> {
    pub fn new(chain: &'c Chain) -> Images<'c> {
        let orbits = (1..=chain.levels().len()).map(|depth| orbits(chain.degree(), chain.generators_from(depth)));
        Images { chain, orbits: orbits.collect() }
    }

    pub fn canonical(&self, colours: Vec<i64>, budget: &Budget) -> Result<Vec<i64>> {
        let mut candidates = Candidates::from([(colours, 1)]);
        for (level, orbits) in self.chain.levels().iter().zip(&self.orbits) {
            check_entries(candidates.len() * self.chain.degree())?;
            // Two sorts whose hashes are equal count as one, which only keeps more candidates.
            let sort = |colours: &[i64], member: &[u32]| {
                let hashes = member
                    .iter()
                    .zip(orbits)
                    .map(|(&point, orbit)| FxBuildHasher.hash_one((orbit, colours[point as usize])));
                hashes.fold(0u64, |sum, hash| sum.wrapping_add(hash.wrapping_mul(hash)))
            };
            let mut sorts = Vec::new();
            let mut frequencies = BTreeMap::<u64, u64>::new();
            for (colours, &ways) in &candidates {
                budget.check()?;
                for (_, member) in level.cosets() {
                    let own = sort(colours, member);
                    let frequency = frequencies.entry(own).or_default();
                    *frequency = frequency.saturating_add(ways);
                    sorts.push((own, colours, ways, member));
                }
            }
            let rarest = frequencies.into_iter().min_by_key(|&(sort, frequency)| (frequency, sort)).map(|own| own.0);
            let mut kept = Candidates::new();
            for (_, colours, ways, member) in sorts.into_iter().filter(|own| Some(own.0) == rarest) {
                let known = kept.entry(member.iter().map(|&point| colours[point as usize]).collect()).or_default();
                *known = known.saturating_add(ways);
            }
            candidates = kept;
        }
        Ok(candidates.into_keys().next().expect("each level keeps some image"))
    }
}
