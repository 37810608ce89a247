//! A coloured graph whose automorphisms are exactly a given group. Its first vertices are the group's points.
//!
//! It is built of *families*: orbits of pairs of points, or of the sets that stabilisers fix, such as the lines of an
//! affine space. The group keeps each family, so the graph has all its members as automorphisms. The smallest families
//! are added until it has no others, which shows in their number.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use quadrille_model::board::Permutation;
use quadrille_model::budget::Budget;
use quadrille_model::chain::{Chain, orbits};
use quadrille_model::coloured::{Automorphisms, ColouredGraph, Fingerprint};
use quadrille_model::diagnostic::Result;
use quadrille_model::sorting::{Arrange, Arranged};

const MOST_POINTS: usize = 4096;
/// The most points that all the families may hold together, and that the first try holds for each point.
const MOST_SIZE: usize = 1 << 18;
const FIRST_SIZE: usize = 4;
/// How many stabilisers are asked for the sets that they fix.
const FIXING_LEVELS: usize = 5;

pub struct Scaffold {
    graph: ColouredGraph,
    points: usize,
    /// No vertex has this colour, or a later one.
    free_colour: u32,
}

enum Family {
    Sets(Vec<Vec<u32>>),
    /// Pairs whose reverses are not among them.
    Arrows(Vec<[u32; 2]>),
}

impl Family {
    fn size(&self) -> usize {
        match self {
            Family::Sets(sets) => sets.iter().map(Vec::len).sum(),
            Family::Arrows(arrows) => 2 * arrows.len(),
        }
    }
}

impl Scaffold {
    /// `None` if no graph of a moderate size is found, as for a large alternating group.
    pub fn find(chain: &Chain, budget: &Budget) -> Result<Option<Scaffold>> {
        let points = chain.degree();
        if !(1..=MOST_POINTS).contains(&points) {
            return Ok(None);
        }
        let generators = chain.generators_from(0).collect_vec();
        let mut families = pair_families(points, &generators, budget)?;
        families.extend(fixed_families(chain, &generators, budget)?);
        families.arrange_by_key(Family::size);

        let graph = ColouredGraph { colours: orbits(points, generators), edges: Vec::new() };
        let mut scaffold = Scaffold { graph, points, free_colour: points as u32 };
        let mut families = families.into_iter().peekable();
        let mut size = 0;
        let mut wanted = FIRST_SIZE * points;
        loop {
            while let Some(family) = families.next_if(|family| size < wanted && size + family.size() <= MOST_SIZE) {
                size += family.size();
                scaffold.add(&family);
            }
            let order = scaffold.graph.clone().automorphisms(budget).order;
            budget.check()?;
            if order == Some(chain.order()) {
                return Ok(Some(scaffold));
            } else if families.peek().is_none_or(|family| size + family.size() > MOST_SIZE) {
                return Ok(None);
            }
            wanted = 2 * size.max(wanted);
        }
    }

    fn add(&mut self, family: &Family) {
        match family {
            Family::Sets(sets) => {
                for set in sets {
                    self.graph.add(self.free_colour, set.iter().copied());
                }
            }
            Family::Arrows(arrows) => add_arrows(&mut self.graph, self.free_colour, arrows.iter().copied()),
        }
        self.free_colour += 2;
    }

    /// The same for two colourings of the points exactly if the group takes one to the other.
    pub fn name(&self, colours: &[i64]) -> Vec<i64> {
        let own = self.graph.colours.iter().zip(colours).collect_vec();
        let used = own.iter().copied().collect::<BTreeSet<_>>().into_iter().collect_vec();
        let mut graph = self.graph.clone();
        for (colour, own) in graph.colours.iter_mut().zip(&own) {
            *colour = self.free_colour + used.binary_search(own).expect("it is one of those used") as u32;
        }
        let (fingerprint, _) = graph.canonical_form();
        let words = fingerprint.as_chunks().0.iter().map(|&word| i64::from_le_bytes(word));
        words.chain(used.into_iter().flat_map(|(&orbit, &colour)| [orbit.into(), colour])).collect()
    }

    /// What is the same for two members exactly if they are conjugate; and the members that commute with this one.
    pub fn conjugacy_class(&self, member: &[u32]) -> (Fingerprint, Automorphisms) {
        let mut graph = self.graph.clone();
        let moves = (0..).zip(member).filter(|(point, image)| point != *image).map(|(point, &image)| [point, image]);
        add_arrows(&mut graph, self.free_colour, moves);
        let (fingerprint, mut commuting) = graph.canonical_form();
        for generator in &mut commuting.generators {
            generator.truncate(self.points);
        }
        (fingerprint, commuting)
    }
}

/// Each is a path of two vertices, which have this colour and the next.
fn add_arrows(graph: &mut ColouredGraph, colour: u32, arrows: impl Iterator<Item = [u32; 2]>) {
    for [from, to] in arrows {
        let tail = graph.add(colour, [from]);
        graph.add(colour + 1, [tail, to]);
    }
}

/// The orbits of the pairs of points that move. Of two that are each other's reverse, one is enough.
fn pair_families(points: usize, generators: &[&Permutation], budget: &Budget) -> Result<Vec<Family>> {
    let mut orbit_sizes = vec![0; points];
    let leaders = orbits(points, generators.iter().copied());
    for &leader in &leaders {
        orbit_sizes[leader as usize] += 1;
    }
    let orbit_size = |point: u32| orbit_sizes[leaders[point as usize] as usize];
    let mut is_seen = vec![false; points * points];
    let place = |[a, b]: [u32; 2]| a as usize * points + b as usize;
    let mut families = Vec::new();
    for [a, b] in (0..points as u32).array_combinations() {
        if is_seen[place([a, b])] || is_seen[place([b, a])] {
            continue;
        }
        is_seen[place([a, b])] = true;
        let mut pairs = vec![[a, b]];
        let mut next = 0;
        while let Some(&pair) = pairs.get(next) {
            budget.check_at(next as u64)?;
            let images = generators.iter().map(|by| pair.map(|point| by[point as usize]));
            pairs.extend(images.filter(|&image| !std::mem::replace(&mut is_seen[place(image)], true)));
            next += 1;
        }
        // All the pairs of two orbits, or of one, say nothing.
        let is_one_orbit = leaders[a as usize] == leaders[b as usize];
        if pairs.len() == orbit_size(a) * (orbit_size(b) - usize::from(is_one_orbit)) || pairs.len() > MOST_SIZE {
            continue;
        }
        families.push(if is_one_orbit && !is_seen[place([b, a])] {
            Family::Arrows(pairs)
        } else {
            Family::Sets(pairs.into_iter().filter(|[a, b]| !is_one_orbit || a < b).map(Vec::from).collect())
        });
    }
    Ok(families)
}

/// The orbits of the sets of more than two points that the first stabilisers fix.
fn fixed_families(chain: &Chain, generators: &[&Permutation], budget: &Budget) -> Result<Vec<Family>> {
    let mut families = Vec::new();
    for depth in 1..chain.levels().len().min(FIXING_LEVELS) {
        let is_fixed = |&point: &u32| chain.generators_from(depth).all(|own| own[point as usize] == point);
        let moves = |&point: &u32| generators.iter().any(|own| own[point as usize] != point);
        let fixed = (0..chain.degree() as u32).filter(is_fixed).filter(moves).collect_vec();
        let most = MOST_SIZE / fixed.len();
        let is_large = fixed.len() > 2;
        let mut sets = IndexSet::<Vec<u32>, FxBuildHasher>::from_iter(is_large.then_some(fixed));
        let mut next = 0;
        while let Some(set) = sets.get_index(next).filter(|_| sets.len() <= most).cloned() {
            budget.check_at(next as u64)?;
            sets.extend(generators.iter().map(|by| set.iter().map(|&point| by[point as usize]).arranged().collect()));
            next += 1;
        }
        if is_large && sets.len() <= most {
            families.push(Family::Sets(sets.into_iter().collect()));
        }
    }
    Ok(families)
}
