//! Visiting each class of symmetric solutions once.
//!
//! At the root a flag is chosen. One branch has it true, and the others have it and all its images false. So each class
//! is in just one branch. There the search meets each member that has the flag, its *anchor*, and accepts the least.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use quadrille_model::board::Permutation;
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Result, optional};
use quadrille_model::ir::{Instance, Mapping, close};

use super::literals::Literal;
use super::rules::Rules;

/// The most symmetries of the board that are tested, and the most slots that all of a group may move together.
const MOST_TESTS: usize = 16;
const MOST_ENTRIES: usize = 1 << 20;

/// A group of the board's symmetries that keep the rules and the goal. Stored units depend on which.
pub fn board_group(instance: &Instance, budget: &Budget) -> Result<Vec<Permutation>> {
    let candidates = optional(instance.board_group(budget))?.unwrap_or_default();
    let slots = instance.variables.slots();
    let mut group: IndexSet<Permutation, FxBuildHasher> = IndexSet::from_iter([instance.variables.identity()]);
    if candidates.len() * slots > MOST_ENTRIES {
        return Ok(group.into_iter().collect());
    }
    let mut graph = instance.graph.clone();
    let conjuncts = instance.conjuncts();
    let mut generators = Vec::new();
    let mut tests = 0;
    for candidate in candidates {
        if group.contains(&candidate) || tests == MOST_TESTS {
            continue;
        }
        tests += 1;
        budget.check()?;
        if graph.is_symmetric(&Mapping::from(candidate.clone()), &conjuncts, instance.goal()) {
            generators.push(candidate);
            close(&mut group, &generators, budget)?;
        }
    }
    Ok(group.into_iter().collect())
}

pub struct Symmetries {
    /// Each distinct one as it acts on the shown flags, and on the slots. The identity is among them.
    members: Vec<(Vec<Literal>, Permutation)>,
}

impl Symmetries {
    /// `group` has to be closed.
    pub fn new(group: &[Permutation], rules: &Rules) -> Symmetries {
        let on_flags = |slots: &Permutation| {
            let flags = slots.iter().flat_map(|&slot| rules.slots[slot as usize].flags());
            flags.take(rules.shown_flags).map(Literal::of_flag).collect_vec()
        };
        let members = group.iter().map(|slots| (on_flags(slots), slots.clone())).unique_by(|own| own.0.clone());
        Symmetries { members: members.collect() }
    }

    pub fn order(&self) -> usize {
        self.members.len()
    }

    pub fn orbit(&self, flag: usize) -> impl Iterator<Item = Literal> {
        self.members.iter().map(move |member| member.0[flag]).unique()
    }

    /// The size of a solution's class, if it is the one that stands for it.
    #[inline]
    pub fn class_size(&self, state: &[u64], anchor: Option<usize>) -> Option<usize> {
        if self.order() == 1 {
            return Some(1);
        }
        let mut fixing = 0;
        for (images, _) in &self.members {
            if anchor.is_some_and(|anchor| !images[anchor].holds(state)) {
                continue;
            }
            let differs = |(flag, image): (usize, &Literal)| image.holds(state) != Literal::of_flag(flag).holds(state);
            match images.iter().enumerate().position(differs) {
                Some(flag) if images[flag].holds(state) => return None,
                Some(_) => {}
                None => fixing += 1,
            }
        }
        Some(self.order() / fixing)
    }

    /// The solutions of a class, which differ in their first `shown` values.
    pub fn images(&self, values: &[i64], shown: usize) -> Vec<Vec<i64>> {
        let image = |slots: &Permutation| slots.iter().map(|&slot| values[slot as usize]).collect_vec();
        self.members.iter().map(|member| image(&member.1)).unique_by(|image| image[..shown].to_vec()).collect()
    }
}
