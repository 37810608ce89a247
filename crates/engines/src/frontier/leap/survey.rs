//! What a reach would make of a layer, by a sample of its states.

use quadrille_run::machine::Vectors;

use super::numbering::Numbering;
use super::split::{Halves, Splitter};
use crate::frontier::plan::Plan;
use crate::frontier::reach::Reach;

pub struct Survey {
    /// How many distinct inner parts there are.
    pub inner_parts: f64,
    /// How many states share the outer part of a typical state.
    pub group_size: f64,
}

/// How often each distinct key occurs.
fn frequencies<const W: usize>(keys: &[[u64; W]]) -> Vec<f64> {
    let mut numbering = Numbering::new();
    let mut ranks = Vec::new();
    numbering.rank_all(keys, &mut ranks);
    let mut frequencies = vec![0.0; numbering.keys.len()];
    ranks.into_iter().for_each(|rank| frequencies[rank as usize] += 1.0);
    frequencies
}

/// `sample` has keys from a layer of so many `states`.
pub fn survey<const W: usize>(plan: &Plan, reach: &Reach, sample: &[u64], states: f64) -> Survey {
    let mut halves = Halves::<W>::default();
    Splitter::new(plan, reach, Vectors::widest()).split(sample, W, &mut halves);
    // Chao's estimate of the parts that have not been seen, from those that were seen once and twice.
    let inner = frequencies(&halves.inners);
    let seen = |times: f64| inner.iter().filter(|&&own| own == times).count() as f64;
    let unseen = seen(1.0) * (seen(1.0) - 1.0) / (2.0 * (seen(2.0) + 1.0));
    let size = halves.outers.len() as f64;
    let pairs = frequencies(&halves.outers).iter().map(|own| own * (own - 1.0)).sum::<f64>();
    Survey { inner_parts: inner.len() as f64 + unseen, group_size: 1.0 + states * pairs / (size * size) }
}
