//! Finding an instance's symmetries, and choosing which to break. No certificate trusts any of this.

mod clique;
mod detection;
mod drawing;
mod members;

use std::time::Duration;

use itertools::Itertools;

use quadrille_model::budget::Budget;
use quadrille_model::chain::Chain;
use quadrille_model::diagnostic::{Result, optional};
use quadrille_model::ir::{Breaking, Instance, Mapping, Points};

pub use detection::{Found, detect};
use members::DEPTH;

/// A larger instance keeps to the symmetries that it declares.
pub const MOST_NODES: usize = 400_000;
/// The search for automorphisms gets this long, and a little more for each node.
const SEARCH_TIME: Duration = Duration::from_millis(250);
const SEARCH_TIME_FOR_A_NODE: Duration = Duration::from_micros(3);
/// A group whose stabiliser chain would be larger than this is broken by its generators alone.
const CHAIN_ENTRIES: usize = 1 << 23;
/// The most symmetries that are broken, and the most slots in all of them together.
const MOST_BROKEN: usize = 800;
const MOST_ENTRIES: usize = 400_000;

/// For all that the instance declares, which has to have been checked, and all that is found.
pub fn breaking(instance: &Instance, budget: &Budget) -> Result<Breaking> {
    let nodes = instance.graph.len();
    let mut generators = instance.declared_mappings();
    if nodes > MOST_NODES {
        return break_group(instance, generators, budget);
    }
    let search = budget.at_most(SEARCH_TIME + SEARCH_TIME_FOR_A_NODE * nodes as u32);
    let found = detect(instance, &search, budget)?;
    generators.extend(found.generators);
    generators.extend(overlooked(instance, &generators, &found.twins, found.order.is_some(), budget)?);
    let mut breaking = break_group(instance, generators, budget)?;
    let room = most_broken(instance);
    breaking.broken.extend(found.twins.into_iter().take(room).map(|exchange| (exchange, DEPTH)));
    Ok(breaking)
}

/// The board's symmetries that hold and have not been found. A search that has ended misses only those that keep the goal
/// because of the constraints, as when two armies have to be of one size.
fn overlooked(
    instance: &Instance,
    known: &[Mapping],
    twins: &[Mapping],
    has_ended: bool,
    budget: &Budget,
) -> Result<Vec<Mapping>> {
    let mut candidates = Vec::new();
    if !has_ended {
        candidates
            .extend(instance.motions_with_swaps(budget)?.chain(instance.line_exchanges()).unique().take(MOST_BROKEN));
    } else if instance.goal().is_some() && twins.is_empty() && instance.variables.list.len() > 1 {
        let points = Points::new(&instance.variables, instance.variables.identity(), known);
        let chain = optional(Chain::likely(points.len(), &points.permutations(known), CHAIN_ENTRIES, budget))?;
        let is_new = |slots: &Vec<u32>| {
            let own = points.permutation(&Mapping::from(slots.clone()));
            !chain.as_ref().zip(own).is_some_and(|(chain, own)| chain.contains(own))
        };
        candidates.extend(instance.motions_with_swaps(budget)?.take(MOST_BROKEN).filter(is_new).take(16));
    }
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    let holding = instance.shown_to_hold(&mut instance.graph.clone(), candidates, budget)?;
    Ok(holding.into_iter().map(Mapping::from).collect())
}

fn most_broken(instance: &Instance) -> usize {
    (MOST_ENTRIES / instance.variables.slots().max(1)).clamp(16, MOST_BROKEN)
}

/// For the group of `generators`, which have to hold.
pub fn break_group(instance: &Instance, generators: Vec<Mapping>, budget: &Budget) -> Result<Breaking> {
    let variables = &instance.variables;
    let most = most_broken(instance);
    let renames_values = generators.iter().any(|generator| !generator.values.is_empty());
    let leading = if renames_values { clique::clique(instance) } else { Vec::new() };
    let mut breaking = Breaking { leading, generators, broken: Vec::new() };
    let points = Points::new(variables, breaking.order(variables), &breaking.generators);
    let permutations = points.permutations(&breaking.generators);
    breaking.broken = match optional(Chain::likely(points.len(), &permutations, CHAIN_ENTRIES, budget))? {
        Some(chain) => {
            let members = members::worth_breaking(&chain, most, budget)?;
            members.into_iter().map(|(member, depth)| (points.mapping(&member), depth)).collect()
        }
        None => {
            let indices = instance.declared_symmetries(budget)?.slots.into_iter().map(Mapping::from);
            let generators = std::mem::take(&mut breaking.generators);
            generators.into_iter().chain(indices).take(most).map(|mapping| (mapping, DEPTH)).collect()
        }
    };
    Ok(breaking)
}
