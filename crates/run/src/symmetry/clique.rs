//! Variables that all have to differ. Where values may be permuted they are compared first, which fixes their values.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use quadrille_model::ir::{Gate, Instance, Linear};
use quadrille_model::sorting::Arranged;

/// How many of the variables with the most rivals are tried as the first of a clique.
const STARTS: usize = 32;
/// A longer `all_different` is taken as it is, and not as pairs.
const LONGEST_LIST: usize = 64;

/// A large set of such slots, found greedily. It is empty unless it has more than two.
pub fn clique(instance: &Instance) -> Vec<u32> {
    let graph = &instance.graph;
    let slot =
        |item: &Linear| if let (&[(atom, 1)], 0) = (item.terms(), item.offset) { graph.slot_of(atom) } else { None };
    let mut lists =
        instance.different_items().iter().map(|items| items.iter().filter_map(slot).collect_vec()).collect_vec();
    for rule in instance.conjuncts().into_iter().filter(|rule| rule.is_negated()) {
        if let Gate::Zero(sum) = graph.gate(rule)
            && let (&[(a, 1), (b, -1)], 0) = (sum.terms(), sum.offset)
        {
            lists.push([a, b].into_iter().filter_map(|atom| graph.slot_of(atom)).collect());
        }
    }
    let mut rivals = BTreeMap::<u32, BTreeSet<u32>>::new();
    for list in lists.iter().filter(|list| list.len() <= LONGEST_LIST) {
        for &own in list {
            rivals.entry(own).or_default().extend(list.iter().filter(|&&other| other != own));
        }
    }
    let fewer_rivals = |slot: &u32| std::cmp::Reverse(rivals[slot].len());
    let grown = |start: u32| {
        let mut clique = vec![start];
        for other in rivals[&start].iter().copied().arranged_by_key(fewer_rivals) {
            if clique.iter().all(|member| rivals[member].contains(&other)) {
                clique.push(other);
            }
        }
        clique
    };
    let greedy = rivals.keys().copied().arranged_by_key(fewer_rivals).take(STARTS).map(grown).collect_vec();
    // Of the largest, the one that comes first keeps closest to the order of the variables.
    let cliques = lists
        .into_iter()
        .chain(greedy)
        .filter(|clique| clique.len() > 2)
        .map(|own| own.into_iter().arranged().dedup().collect_vec());
    cliques.min_by_key(|clique| (std::cmp::Reverse(clique.len()), clique.clone())).unwrap_or_default()
}
