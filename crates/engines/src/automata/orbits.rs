//! Burnside's lemma: the number of classes is the mean, over the group, of the solutions that each member fixes.

use std::collections::BTreeMap;
use std::sync::Arc;

use dashu_int::UBig;
use itertools::Itertools;

use quadrille_model::board::Permutation;
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{ListedGroup, UnlistedGroup, Variables};
use quadrille_model::sorting::Arranged;

use crate::classes::conjugacy;

/// More terms than this are left to enumeration.
const MOST_TERMS: usize = 20_000;

/// A member of the group, standing for all that fix as many solutions because they are its conjugates.
#[derive(Clone)]
pub struct Term {
    pub slots: Permutation,
    /// For some slots, the value in `slots[slot]` that goes with each of their own, from the least on.
    pub values: BTreeMap<usize, Arc<[i64]>>,
    pub weight: UBig,
}

impl Term {
    pub fn identity(variables: &Variables) -> Term {
        Term { slots: variables.identity(), values: BTreeMap::new(), weight: UBig::ONE }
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
pub fn terms(group: &ListedGroup, variables: &Variables, budget: &Budget) -> Result<Option<Vec<Term>>> {
    let keeps = |slots: &Permutation, &array: &usize| {
        variables.owners[slots[variables.list[array].slots.start] as usize] == array
    };
    let is_product = group.permutations.iter().all(|slots| group.values.iter().all(|array| keeps(slots, array)));
    if group.translate || !is_product || group.values.iter().any(|&array| variables.list[array].width() > 30) {
        return Ok(None);
    }
    let generators = group.generators(variables, budget)?;
    let generators = generators.iter().map(|generator| &generator.slots).collect_vec();
    let classes = conjugacy::of_list(&group.permutations, &generators, budget)?.into_iter().rev();
    let mut terms = classes.map(|(slots, weight)| Term { slots, values: BTreeMap::new(), weight }).collect_vec();
    for &array in &group.values {
        let width = variables.list[array].width() as usize;
        let kinds = partitions(width, width).iter().map(|lengths| of_cycle_type(lengths)).collect_vec();
        if terms.len() * kinds.len() > MOST_TERMS {
            return Ok(None);
        }
        let widened = terms.iter().cartesian_product(&kinds).map(|(term, (images, count))| {
            let variable = &variables.list[array];
            let images: Arc<[i64]> = images.iter().map(|&image| variable.low + image as i64).collect();
            let mut values = term.values.clone();
            values.extend(variable.slots.clone().map(|slot| (slot, images.clone())));
            Term { slots: term.slots.clone(), values, weight: &term.weight * count }
        });
        terms = widened.collect();
    }
    Ok(Some(terms))
}

/// The same for a group that is not listed. These terms may come in another order in another release.
pub fn unlisted_terms(group: &UnlistedGroup, budget: &Budget) -> Result<Option<Vec<Term>>> {
    let term = |(member, weight): (Permutation, UBig)| {
        let mapping = group.points.mapping(&member);
        let mut values = BTreeMap::new();
        for (&slot, relabelling) in &mapping.values {
            let origins = (relabelling.low..=relabelling.high()).arranged_by_key(|&value| relabelling.image(value));
            values.insert(slot as usize, origins.collect());
        }
        Term { slots: mapping.slots, values, weight }
    };
    Ok(conjugacy::of_chain(&group.chain, MOST_TERMS, budget)?
        .map(|classes| classes.into_iter().rev().map(term).collect()))
}
