//! The rows that let a dual count values, as the pigeonhole principle does.
//!
//! `all_different` says that each value is taken at most once. These rows add that each item takes one.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use quadrille_model::ir::{Atom, Bit, Gate, Graph, Instance, Linear, Wide};

/// Items with values beyond this get no rows, which could overflow.
const LARGEST: Wide = 1 << 32;

/// Sums that are at least zero in every solution.
pub fn rows(instance: &Instance, columns: &IndexSet<Atom>) -> Vec<Linear> {
    let graph = &instance.graph;
    let mut rows = Vec::new();
    for (item, cases) in cases(graph, columns) {
        let (low, high) = graph.bounds(&item);
        let taken = Linear::count(cases.iter().map(|case| case.1));
        rows.push(&-&taken + 1);
        if cases.len() as Wide == high - low + 1 && low.abs().max(high.abs()) <= LARGEST {
            let value = Linear::sum(cases.iter().map(|&(value, bit)| &Linear::from(bit) * value));
            rows.extend([&taken + -1, &item - &value, &value - &item]);
        }
    }
    for items in instance.different_items() {
        let bounds = items.iter().map(|item| graph.bounds(item));
        let (low, high) = bounds.fold((Wide::MAX, Wide::MIN), |all, own| (all.0.min(own.0), all.1.max(own.1)));
        let count = items.len() as Wide;
        if count > 0 && low.abs().max(high.abs()) <= LARGEST {
            // Distinct values add up to no less than the least ones do, and no more than the greatest.
            let spread = count * (count - 1) / 2;
            let total = Linear::sum(items);
            rows.extend([&total + -(count * low + spread), &-&total + (count * high - spread)]);
        }
    }
    rows
}

/// For each sum, the columns which say that it has some value. Those are distinct, and within its bounds.
fn cases(graph: &Graph, columns: &IndexSet<Atom>) -> BTreeMap<Linear, Vec<(Wide, Bit)>> {
    let mut cases = BTreeMap::<Linear, Vec<(Wide, Bit)>>::new();
    for &column in columns {
        if let Atom::Bit(bit) = column
            && let Gate::Zero(sum) = graph.gate(bit)
        {
            cases.entry(sum + -sum.offset).or_default().push((-sum.offset, bit));
        }
    }
    cases
}
