//! Cutting a formula into cubes of equal work, given samples of where the work lies.
//!
//! Each cut keeps both sides of a literal, so the cubes cover every assignment however poor the samples are.

use std::collections::{BTreeMap, BinaryHeap};

use super::Cube;
use super::gates::Ladder;
use crate::budget::Budget;
use crate::diagnostic::Result;

/// No cube weighs less than this share of the mean, since each costs a fresh solver.
const LEAST_SHARE: f64 = 0.2;

/// Some work that a solver is expected to do.
pub struct Sample {
    pub weight: f64,
    /// By ladder. If a value is `None` or past the end, the work is done again on each side of a cut there.
    pub values: Box<[Option<i16>]>,
}

/// At most `count` cubes, heaviest first. Earlier ladders are cut first.
pub fn bisect(ladders: &[Ladder], samples: &[Sample], count: usize, budget: &Budget) -> Result<Vec<Cube>> {
    let weigh = |part: &[usize]| part.iter().map(|&at| samples[at].weight).sum::<f64>();
    // The bits of floats that are not negative are in the same order.
    let entry = |cube: Cube, part: Vec<usize>| (weigh(&part).to_bits(), cube, part);
    let all = Vec::from_iter(0..samples.len());
    let least = weigh(&all) / count as f64 * LEAST_SHARE;
    let (mut open, mut leaves) = (BinaryHeap::from([entry(Cube::new(), all)]), Vec::new());
    while open.len() + leaves.len() < count
        && let Some((weight, cube, part)) = open.pop()
    {
        budget.check()?;
        let value = |at: usize, ladder: usize| samples[at].values.get(ladder).copied().flatten().map(i64::from);
        let cut = ladders.iter().enumerate().find_map(|(index, ladder)| {
            let weighted = part.iter().map(|&at| (value(at, index), samples[at].weight));
            Some((index, threshold(ladder, weighted, least)?))
        });
        let Some((index, threshold)) = cut else {
            leaves.push((weight, cube, part));
            continue;
        };
        for is_below in [false, true] {
            let side = part.iter().filter(|&&at| value(at, index).is_none_or(|value| (value < threshold) == is_below));
            let lit = ladders[index].at_least(threshold).negated_if(is_below);
            open.push(entry([&cube[..], &[lit]].concat(), side.copied().collect()));
        }
    }
    open.extend(leaves);
    Ok(open.into_sorted_vec().into_iter().rev().map(|entry| entry.1).collect())
}

/// The rung that halves the weight best. `None` if a side would weigh under `least`, or too much would be done twice.
fn threshold(ladder: &Ladder, weighted: impl Iterator<Item = (Option<i64>, f64)>, least: f64) -> Option<i64> {
    let mut by_value = BTreeMap::new();
    weighted.for_each(|(value, weight)| *by_value.entry(value).or_insert(0.0) += weight);
    let (shared, mut below) = (by_value.remove(&None).unwrap_or(0.0), 0.0);
    let total: f64 = by_value.values().sum();
    let cuts = by_value.into_iter().filter_map(|(value, weight)| {
        let lighter = f64::min(below, total - below);
        below += weight;
        let is_worthwhile = lighter > least && lighter > 2.0 * shared;
        Some((value?, lighter)).filter(|&(value, _)| is_worthwhile && !ladder.at_least(value).is_constant())
    });
    cuts.max_by(|a, b| a.1.total_cmp(&b.1)).map(|cut| cut.0)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::random::check;
    use crate::sat::{Assignment, Cnf};

    /// Three integers from -2 to 2.
    fn ladders() -> Vec<Ladder> {
        let mut cnf = Cnf::new();
        (0..3).map(|_| Ladder::new(&mut cnf, -2, 2)).collect()
    }

    fn points() -> impl Iterator<Item = Vec<i16>> {
        (0..3).map(|_| -2..=2).multi_cartesian_product()
    }

    fn holds(cube: &Cube, point: &[i16]) -> bool {
        let rungs =
            ladders().into_iter().zip(point).flat_map(|(ladder, value)| ladder.rungs[..(value + 2) as usize].to_vec());
        let assignment = Assignment::new(12, rungs);
        cube.iter().all(|&lit| !lit.is_constant() && assignment.holds(lit))
    }

    #[test]
    fn each_assignment_is_in_one_cube_whatever_the_samples_say() {
        let mut most = 0;
        check(50, |mut rng| {
            let (size, count) = (rng.usize(..300), rng.usize(1..40));
            let samples = (0..size).map(|_| {
                let values = (0..rng.usize(2..=3)).map(|_| (rng.u8(..20) > 0).then(|| rng.i16(-4..=4))).collect();
                Sample { weight: rng.usize(..10_000) as f64 / 100.0, values }
            });
            let cubes = bisect(&ladders(), &samples.collect_vec(), count, &Budget::unlimited()).unwrap();
            assert!(cubes.len() <= count);
            assert!(points().all(|point| cubes.iter().filter(|cube| holds(cube, &point)).count() == 1));
            most = most.max(cubes.len());
        });
        assert!(most > 20);
    }

    #[test]
    fn the_cuts_go_where_the_weight_is() {
        let weight = |point: &[i16]| if point[0] == 2 { 100.0 } else { 1.0 };
        let sample = |point: Vec<i16>| Sample { weight: weight(&point), values: point.into_iter().map(Some).collect() };
        let cubes = bisect(&ladders(), &points().map(sample).collect_vec(), 10, &Budget::unlimited()).unwrap();
        let load = |cube| points().filter(|point| holds(cube, point)).map(|point| weight(&point)).sum::<f64>();
        let mean = points().map(|point| weight(&point)).sum::<f64>() / 10.0;
        assert_eq!(cubes.len(), 10);
        assert!(cubes.iter().all(|cube| load(cube) < 2.0 * mean));
    }
}
