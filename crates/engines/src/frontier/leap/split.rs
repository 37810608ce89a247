//! Splitting keys into their inner and outer parts, a batch at a time.

use std::array::from_fn;

use quadrille_run::machine::{InstructionSet, Vectors};

use crate::frontier::expand::hash;
use crate::frontier::plan::Plan;
use crate::frontier::ports::Ports;
use crate::frontier::reach::Reach;

pub struct Splitter<'p, const W: usize> {
    outer_mask: [u64; W],
    /// One for each circuit that can be split.
    pub ports: Vec<Ports<'p, W>>,
    vectors: Vectors,
}

#[derive(Default)]
pub struct Halves<const W: usize> {
    pub inners: Vec<[u64; W]>,
    pub outers: Vec<[u64; W]>,
}

#[inline(always)]
pub fn key_of<const W: usize>(entry: &[u64]) -> [u64; W] {
    *entry.first_chunk().expect("a state begins with its key")
}

impl<'p, const W: usize> Splitter<'p, W> {
    pub fn new(plan: &'p Plan, reach: &Reach, vectors: Vectors) -> Self {
        Splitter { outer_mask: key_of(&reach.outer_mask(W)), ports: reach.ports(plan), vectors }
    }

    /// The same for all states that have one outer part.
    #[inline(always)]
    pub fn hash(&self, key: &[u64; W]) -> u64 {
        let mut outline: [u64; W] = from_fn(|word| key[word] & self.outer_mask[word]);
        self.ports.iter().for_each(|ports| ports.outline(key, &mut outline));
        hash(&outline)
    }

    /// Replaces `halves` by those of some states, each of which has `width` words.
    pub fn split(&self, entries: &[u64], width: usize, halves: &mut Halves<W>) {
        match self.vectors.set() {
            InstructionSet::Portable => self.split_each(entries, width, halves),
            // SAFETY: both sets have these instructions, and a `Vectors` names only what this processor has.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 | InstructionSet::Avx512 => unsafe { self.split_with_popcnt(entries, width, halves) },
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "popcnt,bmi1,bmi2")]
    fn split_with_popcnt(&self, entries: &[u64], width: usize, halves: &mut Halves<W>) {
        self.split_each(entries, width, halves)
    }

    #[inline(always)]
    fn split_each(&self, entries: &[u64], width: usize, Halves { inners, outers }: &mut Halves<W>) {
        let masked = |mask: [u64; W]| {
            entries.chunks_exact(width).map(key_of::<W>).map(move |key| from_fn(|word| key[word] & mask[word]))
        };
        outers.clear();
        outers.extend(masked(self.outer_mask));
        inners.clear();
        inners.extend(masked(self.outer_mask.map(|word| !word)));
        for ports in &self.ports {
            ports.split_all(inners, outers);
        }
    }
}
