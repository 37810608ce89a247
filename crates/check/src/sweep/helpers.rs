//! Counting where there are helpers. A state is then the set of all the states that their values can lead to.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use quadrille_model::diagnostic::{Error, Result};

use super::flips::Flips;
use super::machine::{Machine, Rules, Visitor};
use crate::store::sweep::{Source, Sweep};

type Set = BTreeSet<Vec<u64>>;

struct Sets<'a> {
    rules: Rules<'a>,
    /// For each stage, whether its variable is one that a count sees.
    is_shown: Vec<bool>,
    /// Each is its members, one after another. A state is a place in this list.
    sets: IndexSet<Box<[u64]>, FxBuildHasher>,
    words_held: usize,
}

/// The machine that reaches its end once for each solution, or unless it `counts` at least once.
pub fn machine_for(sweep: &Sweep, counts: bool) -> Result<Box<dyn Machine + '_>> {
    let rules = Rules::new(sweep)?;
    if sweep.steps.iter().any(|step| !step.flips_from.is_empty()) {
        return Ok(Box::new(Flips::new(sweep, rules)));
    }
    if !counts || !sweep.steps.iter().any(|step| matches!(step.source, Source::Helper(_))) {
        return Ok(Box::new(rules));
    }
    if sweep.steps.iter().any(|step| step.weight != 0) {
        return Err(Error::input("a sweep cannot count the best boards of a model that has helpers"));
    }
    let free = sweep.steps.iter().filter(|step| step.source.is_free());
    let is_shown = free.map(|step| matches!(step.source, Source::Variable(_))).collect();
    let sets = IndexSet::from_iter([vec![0; rules.words()].into()]);
    Ok(Box::new(Sets { rules, is_shown, sets, words_held: 0 }))
}

impl Sets<'_> {
    fn number(&mut self, set: Set) -> u64 {
        let (number, is_new) = self.sets.insert_full(set.into_iter().flatten().collect());
        if is_new {
            self.words_held += self.sets[number].len() + 8;
        }
        number as u64
    }
}

impl Machine for Sets<'_> {
    fn words(&self) -> usize {
        1
    }

    fn stages(&self) -> usize {
        self.rules.stages()
    }

    fn successors(&mut self, stage: usize, state: &[u64], visit: Visitor) {
        let mut reached = BTreeMap::<i64, Set>::new();
        for member in self.sets[state[0] as usize].chunks(self.rules.words()) {
            self.rules.successors(stage, member, &mut |value, next, _| {
                let seen = if self.is_shown[stage] { value } else { 0 };
                reached.entry(seen).or_default().insert(next.to_vec());
            });
        }
        for (value, set) in reached {
            visit(value, &[self.number(set)], 0);
        }
    }

    fn middle(&self) -> Range<usize> {
        self.rules.middle()
    }

    fn turned_back(&mut self, state: &[u64]) -> Vec<u64> {
        let members = self.sets[state[0] as usize].chunks(self.rules.words());
        let turned = members.map(|member| self.rules.turned_back(member)).collect();
        vec![self.number(turned)]
    }

    fn forget(&mut self, stage: usize) {
        self.rules.forget(stage);
    }

    fn bytes(&self) -> usize {
        self.rules.bytes() + 8 * self.words_held
    }
}
