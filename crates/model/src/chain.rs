//! A group of permutations as a stabiliser chain, by the method of Schreier and Sims. It is never listed.
//!
//! Each *level* has a base point, and holds the members that fix every point before that. It keeps one such member for
//! each point that the base can be taken to. Every member of the group is then one product of those, level by level.

use dashu_int::UBig;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::board::Permutation;
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::groups::Groups;

/// A chain seems whole once so many random members in a row are found in it.
const CONFIRMATIONS: usize = 12;
/// The fewest members that are multiplied with each other to give random ones, and how often each is beforehand.
const POOL: usize = 8;
const STIRS: usize = 6;

pub fn identity(degree: usize) -> Permutation {
    (0..degree as u32).collect()
}

/// `inner` first, and then `outer`.
pub fn compose(outer: &[u32], inner: &[u32]) -> Permutation {
    inner.iter().map(|&point| outer[point as usize]).collect()
}

pub fn inverse(permutation: &[u32]) -> Permutation {
    let mut inverse = vec![0; permutation.len()];
    for (&image, point) in permutation.iter().zip(0..) {
        inverse[image as usize] = point;
    }
    inverse
}

/// What `permutation` becomes when the points are renamed by `by`.
pub fn conjugate(permutation: &[u32], by: &[u32]) -> Permutation {
    let mut conjugate = vec![0; permutation.len()];
    for (&image, &renamed) in permutation.iter().zip(by) {
        conjugate[renamed as usize] = by[image as usize];
    }
    conjugate
}

/// For each point, the least one that `generators` can take it to.
pub fn orbits<'p>(degree: usize, generators: impl IntoIterator<Item = &'p Permutation>) -> Vec<u32> {
    let mut orbits = Groups::new(degree);
    for generator in generators {
        for (point, &image) in generator.iter().enumerate() {
            orbits.join(point, image as usize);
        }
    }
    (0..degree).map(|point| orbits.leader(point) as u32).collect()
}

/// Members of a group that are about evenly spread over it, by product replacement. They are the same on every run.
pub struct RandomMembers {
    pool: Vec<Permutation>,
    product: Permutation,
    state: u64,
}

impl RandomMembers {
    pub fn new(degree: usize, generators: &[Permutation]) -> RandomMembers {
        let mut pool = generators.to_vec();
        pool.resize(pool.len().max(POOL), identity(degree));
        let mut random = RandomMembers { pool, product: identity(degree), state: 1 };
        for _ in 0..STIRS * random.pool.len() {
            random.draw();
        }
        random
    }

    /// By Knuth's linear congruence.
    fn below(&mut self, end: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % end
    }

    pub fn draw(&mut self) -> &Permutation {
        let size = self.pool.len();
        let changed = self.below(size);
        let other = (changed + 1 + self.below(size - 1)) % size;
        self.pool[changed] = compose(&self.pool[changed], &self.pool[other]);
        self.product = compose(&self.product, &self.pool[changed]);
        &self.product
    }
}

#[derive(Clone)]
pub struct Level {
    pub base: u32,
    /// The generators that move the base, and no point before it.
    generators: Vec<Permutation>,
    /// By the point that it takes the base to, a member and its inverse. The identity is first.
    cosets: IndexMap<u32, [Permutation; 2], FxBuildHasher>,
}

impl Level {
    /// Each point that the base can be taken to, with a member that does so.
    pub fn cosets(&self) -> impl ExactSizeIterator<Item = (u32, &Permutation)> + Clone {
        self.cosets.iter().map(|(&point, [member, _])| (point, member))
    }
}

#[derive(Clone)]
pub struct Chain {
    degree: usize,
    /// In the order of their bases.
    levels: Vec<Level>,
    /// How many more points it may hold, in all its members together.
    room: usize,
    most_entries: usize,
}

impl Chain {
    /// Holds only members of the group, and almost surely all of them. It is too large beyond `most_entries` points.
    pub fn likely(degree: usize, generators: &[Permutation], most_entries: usize, budget: &Budget) -> Result<Chain> {
        let mut chain = Chain { degree, levels: Vec::new(), room: most_entries, most_entries };
        for generator in generators {
            budget.check()?;
            chain.add(generator.clone())?;
        }
        let mut random = RandomMembers::new(degree, generators);
        let mut confirmations = 0;
        while confirmations < CONFIRMATIONS {
            budget.check()?;
            confirmations = if chain.add(random.draw().clone())? { 0 } else { confirmations + 1 };
        }
        Ok(chain)
    }

    /// Holds the whole group.
    pub fn exact(degree: usize, generators: &[Permutation], most_entries: usize, budget: &Budget) -> Result<Chain> {
        let mut chain = Chain::likely(degree, generators, most_entries, budget)?;
        while let Some(missing) = chain.missing_member(budget)? {
            chain.add(missing)?;
        }
        Ok(chain)
    }

    /// By Schreier's lemma the chain is whole if it holds each product of a generator and a member of one level.
    fn missing_member(&self, budget: &Budget) -> Result<Option<Permutation>> {
        for (depth, level) in self.levels.iter().enumerate() {
            for generator in self.generators_from(depth) {
                for (_, member) in level.cosets() {
                    budget.check()?;
                    if let Some((_, rest)) = self.sift(compose(generator, member)) {
                        return Ok(Some(rest));
                    }
                }
            }
        }
        Ok(None)
    }

    pub fn degree(&self) -> usize {
        self.degree
    }

    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// They give the members that fix the bases of the first `depth` levels.
    pub fn generators_from(&self, depth: usize) -> impl Iterator<Item = &Permutation> + Clone {
        self.levels[depth..].iter().flat_map(|level| &level.generators)
    }

    pub fn order(&self) -> UBig {
        self.levels.iter().map(|level| UBig::from(level.cosets.len())).product()
    }

    /// If so, it is a product of the generators.
    pub fn contains(&self, permutation: Permutation) -> bool {
        self.sift(permutation).is_none()
    }

    /// Every member, with the identity first.
    pub fn members(&self) -> Vec<Permutation> {
        let mut members = vec![identity(self.degree)];
        for level in self.levels.iter().rev() {
            members = level.cosets().flat_map(|(_, own)| members.iter().map(|deeper| compose(own, deeper))).collect();
        }
        members
    }

    /// Divides by a member of one level after another. Unless that leaves the identity, returns what it leaves, with
    /// the first point that that moves.
    fn sift(&self, mut rest: Permutation) -> Option<(u32, Permutation)> {
        let mut point = 0;
        loop {
            point = (point..self.degree as u32).find(|&point| rest[point as usize] != point)?;
            let level = self.depth_of(point).ok().map(|depth| &self.levels[depth]);
            let Some([_, inverse]) = level.and_then(|level| level.cosets.get(&rest[point as usize])) else {
                return Some((point, rest));
            };
            for image in &mut rest[point as usize..] {
                *image = inverse[*image as usize];
            }
        }
    }

    fn depth_of(&self, base: u32) -> std::result::Result<usize, usize> {
        self.levels.binary_search_by_key(&base, |level| level.base)
    }

    /// Returns whether the member was new.
    fn add(&mut self, member: Permutation) -> Result<bool> {
        let Some((base, generator)) = self.sift(member) else { return Ok(false) };
        let depth = self.depth_of(base).unwrap_or_else(|depth| {
            let cosets = IndexMap::from_iter([(base, [identity(self.degree), identity(self.degree)])]);
            self.levels.insert(depth, Level { base, generators: Vec::new(), cosets });
            depth
        });
        self.levels[depth].generators.push(generator);
        for depth in 0..=depth {
            self.extend_orbit(depth)?;
        }
        Ok(true)
    }

    fn extend_orbit(&mut self, depth: usize) -> Result<()> {
        let mut cosets = std::mem::take(&mut self.levels[depth].cosets);
        let mut room = self.room;
        let mut next = 0;
        while let Some((&point, _)) = cosets.get_index(next) {
            for generator in self.generators_from(depth) {
                if cosets.contains_key(&generator[point as usize]) {
                    continue;
                }
                let too_large = || Error::too_large("the symmetry group", self.most_entries, "entries in its tables");
                room = room.checked_sub(2 * self.degree).ok_or_else(too_large)?;
                let member = compose(generator, &cosets[next][0]);
                let back = inverse(&member);
                cosets.insert(generator[point as usize], [member, back]);
            }
            next += 1;
        }
        self.room = room;
        self.levels[depth].cosets = cosets;
        Ok(())
    }
}
