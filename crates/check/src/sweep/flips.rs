//! `minimal` and `maximal` on a strip. A state also follows every filling that differs from its own by one flip.
//!
//! If one of those comes to the same state as its own, then whatever completes the one completes the other, and the
//! state is dropped. All fillings end in one state, so this catches every flip that breaks no rule.

use std::collections::BTreeSet;
use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::machine::{Machine, Rules, Visitor};
use crate::store::sweep::{Source, Step, Sweep};

type Set = BTreeSet<Vec<u64>>;

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    own: Vec<u64>,
    /// The same variables with any derived values. A flip that is still to come may need other ones.
    unflipped: Set,
    flipped: Set,
}

pub struct Flips<'a> {
    rules: Rules<'a>,
    /// Each stage's free step. None is a helper.
    free: Vec<&'a Step>,
    /// A state of this machine is a place in the list.
    states: IndexSet<State, FxBuildHasher>,
    members_held: usize,
}

impl<'a> Flips<'a> {
    pub fn new(sweep: &'a Sweep, rules: Rules<'a>) -> Flips<'a> {
        let own = vec![0; rules.words()];
        let start = State { unflipped: Set::from([own.clone()]), flipped: Set::new(), own };
        let free = sweep.steps.iter().filter(|step| step.source.is_free()).collect();
        Flips { rules, free, states: IndexSet::from_iter([start]), members_held: 0 }
    }

    fn number(&mut self, state: State) -> u64 {
        let members = 4 + state.unflipped.len() + state.flipped.len();
        let (number, is_new) = self.states.insert_full(state);
        if is_new {
            self.members_held += members;
        }
        number as u64
    }

    /// Where the members go if the stage's variable has this value, or with `None` any value.
    fn moved(&mut self, stage: usize, members: &Set, wanted: Option<i64>) -> Set {
        let mut reached = Set::new();
        for member in members {
            self.rules.successors(stage, member, &mut |value, next, _| {
                if wanted.is_none_or(|wanted| wanted == value) {
                    reached.insert(next.to_vec());
                }
            });
        }
        reached
    }
}

impl Machine for Flips<'_> {
    fn words(&self) -> usize {
        1
    }

    fn stages(&self) -> usize {
        self.rules.stages()
    }

    fn successors(&mut self, stage: usize, state: &[u64], visit: Visitor) {
        let before = self.states[state[0] as usize].clone();
        let step = self.free[stage];
        let mut moves = Vec::new();
        self.rules.successors(stage, &before.own, &mut |value, own, gain| moves.push((value, own.to_vec(), gain)));
        for (value, own, gain) in moves {
            let shared = matches!(step.source, Source::Variable(_)).then_some(value);
            let unflipped = self.moved(stage, &before.unflipped, shared);
            let mut flipped = self.moved(stage, &before.flipped, shared);
            if step.flips_from.contains(&value) {
                flipped.extend(self.moved(stage, &before.unflipped, Some(1 - value)));
            }
            if !flipped.contains(&own) {
                visit(value, &[self.number(State { own, unflipped, flipped })], gain);
            }
        }
    }

    fn middle(&self) -> Range<usize> {
        self.rules.middle()
    }

    fn turned_back(&mut self, state: &[u64]) -> Vec<u64> {
        let State { own, unflipped, flipped } = &self.states[state[0] as usize];
        let turned = State {
            own: self.rules.turned_back(own),
            unflipped: unflipped.iter().map(|member| self.rules.turned_back(member)).collect(),
            flipped: flipped.iter().map(|member| self.rules.turned_back(member)).collect(),
        };
        vec![self.number(turned)]
    }

    fn forget(&mut self, stage: usize) {
        self.rules.forget(stage);
    }

    fn bytes(&self) -> usize {
        // A set has room for eleven members from the start.
        self.rules.bytes() + self.members_held * (160 + 8 * self.rules.words())
    }
}
