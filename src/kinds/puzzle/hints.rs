//! Guessing which moves a short solution needs, by ignoring their order.
//!
//! Where each move changes a variable by a known amount, the numbers of times that the moves are made must add up to the
//! change from the start to the finish. That is a small integer program. Its answer is only ever a guess.

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;
use microlp::{ComparisonOp, OptimizationDirection, Problem};

use super::rules::Rules;
use crate::ir::{Bit, Gate, Graph, Wide};

const PATIENCE: Duration = Duration::from_millis(300);

/// The slots to which a condition leaves one value.
fn fixed(graph: &Graph, condition: Bit) -> BTreeMap<u32, Wide> {
    let value = |bit: Bit| match graph.gate(bit) {
        Gate::Flag(slot) => Some((slot, (!bit.is_negated()).into())),
        Gate::Zero(sum) if !bit.is_negated() => {
            Some((graph.slot_of(sum.terms().iter().exactly_one().ok()?.0)?, -sum.offset))
        }
        _ => None,
    };
    graph.conjuncts(&[condition]).into_iter().filter_map(value).collect()
}

/// For each move, whether it is among some few whose changes add up. `None` if there are none, or no change is known.
pub fn likely_moves(rules: &Rules, finish: Bit, most: usize, rng: &mut fastrand::Rng) -> Option<Vec<bool>> {
    let (graph, variables) = (&rules.instance.graph, &rules.instance.variables);
    let (mut problem, mut changes) =
        (Problem::new(OptimizationDirection::Minimize), vec![Some(Vec::new()); variables.slots()]);
    // Prices that differ a little lead to another guess each time.
    let counts =
        rules.moves.iter().map(|_| problem.add_integer_var(1.0 + 0.04 * rng.f64(), (0.0, most as f64))).collect_vec();
    for (own, &count) in rules.moves.iter().zip(&counts) {
        let before = fixed(graph, own.guard);
        for (slot, value) in &own.writes {
            let step =
                matches!(value.terms(), &[(atom, 1)] if graph.slot_of(atom) == Some(*slot)).then_some(value.offset);
            let change = step.or_else(|| Some(value.as_constant()? - before.get(slot)?));
            let known = changes[*slot as usize].take().zip(change);
            changes[*slot as usize] = known.map(|(terms, change)| [terms, vec![(count, change as f64)]].concat());
        }
    }
    let [first, last] = [rules.is_start.bit, finish].map(|condition| fixed(graph, condition));
    let rows = changes
        .into_iter()
        .zip(0..)
        .filter_map(|(terms, slot)| Some((terms.filter(|terms| !terms.is_empty())?, slot)))
        .collect_vec();
    for (terms, slot) in &rows {
        let variable = variables.owner(*slot as usize);
        let range = |fixed: &BTreeMap<u32, Wide>| {
            fixed.get(slot).map_or((variable.low.into(), variable.high.into()), |&value| (value, value))
        };
        problem.add_constraint(terms.clone(), ComparisonOp::Ge, (range(&last).0 - range(&first).1) as f64);
        problem.add_constraint(terms.clone(), ComparisonOp::Le, (range(&last).1 - range(&first).0) as f64);
    }
    problem.add_constraint(counts.iter().map(|&count| (count, 1.0)).collect_vec(), ComparisonOp::Le, most as f64);
    problem.set_time_limit(PATIENCE);
    let solution = (!rows.is_empty()).then(|| problem.solve().ok()?.into_solution().ok())??;
    Some(counts.iter().map(|&count| solution.var_value(count) > 0.5).collect())
}
