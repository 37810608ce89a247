//! The symmetries that are shown to preserve a puzzle.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use quadrille_model::board::Permutation;
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Bit, Graph, Linear, Mapping, span};
use quadrille_model::kinds::puzzle::Puzzle;
use quadrille_model::sorting::Arranged;

/// A move, whatever it is called.
type Shape = (Vec<Bit>, Vec<(u32, Linear)>);

fn conjuncts(graph: &Graph, bits: &[Bit]) -> Vec<Bit> {
    graph.conjuncts(bits).into_iter().arranged().collect()
}

/// The group that keeps the starts, the constraints and the moves, and `finish` too if it is given. The identity is first.
pub fn group(rules: &Puzzle, starts: &[Vec<i64>], finish: Option<Bit>, budget: &Budget) -> Result<Vec<Permutation>> {
    let (instance, known) = (&rules.instance, starts.iter().collect::<FxHashSet<_>>());
    let (mut graph, constraints) = (instance.graph.clone(), instance.conjuncts());
    let shapes: FxHashSet<Shape> =
        rules.moves.iter().map(|own| (conjuncts(&graph, &[own.guard]), own.writes.clone())).collect();
    let mut group = Vec::new();
    for slots in instance.listed_group(budget)?.permutations {
        budget.check()?;
        if !starts.iter().all(|start| known.contains(&slots.iter().map(|&slot| start[slot as usize]).collect_vec())) {
            continue;
        }
        let mapping = Mapping::from(slots);
        let mut renaming = graph.renaming(&mapping);
        let keeps_moves = rules.moves.iter().all(|own| {
            let writes = own
                .writes
                .iter()
                .map(|(slot, value)| (mapping.slots[*slot as usize], renaming.sum(value)))
                .arranged()
                .collect();
            let guard = renaming.bit(own.guard);
            shapes.contains(&(conjuncts(renaming.graph, &[guard]), writes))
        });
        let finish = conjuncts(&graph, finish.as_slice());
        if keeps_moves && [&constraints, &finish].into_iter().all(|bits| graph.is_symmetric(&mapping, bits, None)) {
            group.push(mapping.slots);
        }
    }
    // A symmetry can hold without being shown to, and then those that were shown need not be a group.
    let is_group = !group.is_empty() && span(&group, budget)?.1.len() == group.len();
    Ok(if is_group { group } else { vec![instance.variables.identity()] })
}
