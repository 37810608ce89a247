//! Burnside's lemma: the number of classes is the mean, over the group, of the solutions that each member fixes.

use std::collections::BTreeMap;

use dashu_int::UBig;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use quadrille_model::board::Permutation;
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Group, Variables};

/// More terms than this are left to enumeration.
const MOST_TERMS: usize = 20_000;

/// A member of the group, standing for all that fix as many solutions because they are its conjugates.
#[derive(Clone)]
pub struct Term {
    pub slots: Permutation,
    /// For some arrays, the image of each value, counted from the least.
    pub values: BTreeMap<usize, Vec<usize>>,
    pub weight: UBig,
}

impl Term {
    pub fn identity(variables: &Variables) -> Term {
        Term { slots: (0..variables.slots() as u32).collect(), values: BTreeMap::new(), weight: UBig::ONE }
    }
}

/// The ways to write `total` as a sum of parts of at most `largest`, with all ones last.
fn partitions(total: usize, largest: usize) -> Vec<Vec<usize>> {
    let with = |part: usize| partitions(total - part, part).into_iter().map(move |rest| [vec![part], rest].concat());
    if total == 0 { vec![Vec::new()] } else { (1..=largest.min(total)).rev().flat_map(with).collect() }
}

/// A permutation with cycles of these lengths, and how many there are.
fn of_cycle_type(lengths: &[usize]) -> (Vec<usize>, UBig) {
    let (mut images, mut count) = (Vec::new(), (1..=lengths.iter().sum::<usize>()).map(UBig::from).product::<UBig>());
    for run in lengths.chunk_by(usize::eq) {
        for (&length, repeat) in run.iter().zip(1..) {
            let start = images.len();
            images.extend((1..=length).map(|next| start + next % length));
            count /= length * repeat;
        }
    }
    (images, count)
}

/// The identity comes last. `None` where the group is not one that this can sum over.
pub fn terms(group: &Group, variables: &Variables, budget: &Budget) -> Result<Option<Vec<Term>>> {
    let keeps = |slots: &Permutation, &array: &usize| {
        variables.owners[slots[variables.list[array].slots.start] as usize] == array
    };
    let is_product = group.permutations.iter().all(|slots| group.values.iter().all(|array| keeps(slots, array)));
    if group.translate || !is_product || group.values.iter().any(|&array| variables.list[array].width() > 30) {
        return Ok(None);
    }
    let (generators, mut seen, mut terms) = (group.generators(variables, budget)?, FxHashSet::default(), Vec::new());
    for first in &group.permutations {
        let (mut pending, before) = (Vec::from_iter(seen.insert(first.clone()).then(|| first.clone())), seen.len());
        let is_new = !pending.is_empty();
        while let Some(member) = pending.pop() {
            budget.check()?;
            for by in generators.iter().map(|generator| &generator.slots) {
                let mut conjugate = member.clone();
                member.iter().zip(by).for_each(|(&image, &slot)| conjugate[slot as usize] = by[image as usize]);
                pending.extend(seen.insert(conjugate.clone()).then_some(conjugate));
            }
        }
        terms.extend(is_new.then(|| Term {
            slots: first.clone(),
            values: BTreeMap::new(),
            weight: (seen.len() + 1 - before).into(),
        }));
    }
    terms.reverse();
    for &array in &group.values {
        let width = variables.list[array].width() as usize;
        let kinds = partitions(width, width).iter().map(|lengths| of_cycle_type(lengths)).collect_vec();
        if terms.len() * kinds.len() > MOST_TERMS {
            return Ok(None);
        }
        let widened = terms.iter().cartesian_product(&kinds).map(|(term, (images, count))| {
            let values = term.values.clone().into_iter().chain([(array, images.clone())]).collect();
            Term { slots: term.slots.clone(), values, weight: &term.weight * count }
        });
        terms = widened.collect();
    }
    Ok(Some(terms))
}
