//! Drawing the consequences of a choice.

use quadrille_run::machine::{InstructionSet, Vectors};

use super::literals::{Literal, Literals, members};
use super::rules::Rules;
use super::table::Scratch;

/// A node of the search.
#[derive(Clone)]
pub struct Node {
    pub state: Vec<u64>,
    /// The demands that are not met yet.
    pub unmet: Vec<u32>,
    /// Of those that are tight and shown, the one with the fewest ways to be met.
    pub tightest: Option<u32>,
}

impl Node {
    /// With nothing known.
    pub fn blank(rules: &Rules) -> Node {
        Node { state: vec![0; rules.words], unmet: (0..rules.demands.len() as u32).collect(), tightest: None }
    }

    /// Becomes a copy of `other`, in its own memory.
    #[inline(always)]
    pub fn copy(&mut self, other: &Node) {
        self.state.copy_from_slice(&other.state);
        self.unmet.clone_from(&other.unmet);
    }
}

pub struct Propagator<'r> {
    rules: &'r Rules,
    vectors: Vectors,
    /// The literals that have come to hold, and whose watches are still to be seen to.
    pending: Vec<Literal>,
    /// The tables that have to be filtered again, and for each table whether it is among them.
    stale: Vec<u32>,
    is_stale: Vec<bool>,
    scratch: Scratch,
    /// About a nanosecond for each.
    pub work: usize,
}

impl<'r> Propagator<'r> {
    pub fn new(rules: &'r Rules, vectors: Vectors) -> Propagator<'r> {
        let is_stale = vec![false; rules.tables.len()];
        Propagator {
            rules,
            vectors,
            pending: Vec::new(),
            stale: Vec::new(),
            is_stale,
            scratch: Scratch::default(),
            work: 0,
        }
    }

    /// The effort since the last call.
    pub fn take_effort(&mut self) -> u64 {
        1 + std::mem::take(&mut self.work) as u64 / 100
    }

    /// The node in which only the rules are known. `None` if they contradict each other.
    pub fn root(&mut self) -> Option<Node> {
        let mut node = Node::blank(self.rules);
        self.stale = (0..self.rules.tables.len() as u32).collect();
        self.is_stale.fill(true);
        self.assume(&mut node, &self.rules.facts).then_some(node)
    }

    /// Adds some literals and all that follows. If that gives a contradiction it returns false, and the node is spoilt.
    pub fn assume(&mut self, node: &mut Node, literals: &[Literal]) -> bool {
        let is_consistent = match self.vectors.set() {
            InstructionSet::Portable => self.propagate(node, literals),
            // SAFETY: both sets have these instructions, and a `Vectors` names only what this processor has.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 | InstructionSet::Avx512 => unsafe { self.propagate_with_popcnt(node, literals) },
        }
        .is_some();
        if !is_consistent {
            self.pending.clear();
            self.stale.drain(..).for_each(|table| self.is_stale[table as usize] = false);
        }
        is_consistent
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "popcnt,bmi1,bmi2")]
    fn propagate_with_popcnt(&mut self, node: &mut Node, literals: &[Literal]) -> Option<()> {
        self.propagate(node, literals)
    }

    /// The cheapest rules go first. Here and below, `None` is a contradiction.
    #[inline(always)]
    fn propagate(&mut self, node: &mut Node, literals: &[Literal]) -> Option<()> {
        self.work += 30;
        for literal in literals {
            self.set(&mut node.state, literal.word(), literal.bit())?;
        }
        loop {
            while let Some(literal) = self.pending.pop() {
                self.follow(&mut node.state, literal)?;
            }
            if self.meet_demands(node)? {
                continue;
            } else if !self.filter_tables(&mut node.state)? {
                break;
            }
        }
        for circuit in &self.rules.circuits {
            self.work += 100 + 12 * circuit.links.len();
            circuit.is_possible(&node.state).then_some(())?;
        }
        Some(())
    }

    #[inline(always)]
    fn set(&mut self, state: &mut [u64], word: usize, bits: u64) -> Option<()> {
        if bits & state[word ^ 1] != 0 {
            return None;
        }
        let watched = bits & !state[word] & self.rules.is_watched[word];
        state[word] |= bits;
        for literal in members(word, watched) {
            self.pending.push(literal);
        }
        Some(())
    }

    /// Decides the open members of a set: so that they hold, or so that they fail.
    #[inline(always)]
    fn set_open(&mut self, state: &mut [u64], literals: &Literals, to_hold: bool) -> Option<()> {
        // A set may have a literal and its negation, so each word goes by the state before any change.
        let mut before = (usize::MAX, 0);
        for &(word, bits) in &literals.0 {
            if before.0 != word / 2 {
                before = (word / 2, !state[word] & !state[word ^ 1]);
            }
            self.set(state, if to_hold { word } else { word ^ 1 }, bits & before.1)?;
        }
        Some(())
    }

    #[inline(always)]
    fn follow(&mut self, state: &mut [u64], literal: Literal) -> Option<()> {
        let rules = self.rules;
        let watch = &rules.watches[literal.0 as usize];
        self.work += 6 + 2 * watch.implied.0.len() + 4 * watch.limits.len() + watch.tables.len();
        for &(word, bits) in &watch.implied.0 {
            self.set(state, word, bits)?;
        }
        for limit in watch.limits.iter().map(|&limit| &rules.limits[limit as usize]) {
            let holding = limit.literals.holding(state);
            if holding > limit.most {
                return None;
            } else if holding == limit.most {
                self.set_open(state, &limit.literals, false)?;
            }
        }
        for &table in &watch.tables {
            if !std::mem::replace(&mut self.is_stale[table as usize], true) {
                self.stale.push(table);
            }
        }
        Some(())
    }

    /// Drops the demands that are met, and finds the tightest. Returns whether any has decided a literal.
    #[inline(always)]
    fn meet_demands(&mut self, node: &mut Node) -> Option<bool> {
        let rules = self.rules;
        let Node { state, unmet, tightest } = node;
        let mut best = (u32::MAX, 0);
        let mut kept = 0;
        for at in 0..unmet.len() {
            let number = unmet[at];
            let demand = &rules.demands[number as usize];
            let mut holding = 0;
            let mut possible = 0;
            for &(word, bits) in &demand.literals.0 {
                holding += (bits & state[word]).count_ones();
                possible += (bits & !state[word ^ 1]).count_ones();
            }
            self.work += 2 + demand.literals.0.len();
            let is_unmet = holding < demand.least;
            if is_unmet && possible <= demand.least {
                (possible == demand.least).then_some(())?;
                self.set_open(state, &demand.literals, true)?;
                unmet.drain(kept..=at);
                return Some(true);
            }
            unmet[kept] = number;
            kept += usize::from(is_unmet);
            let is_candidate = is_unmet & demand.is_tight & demand.is_shown;
            best = best.min((if is_candidate { possible - demand.least } else { u32::MAX }, number));
        }
        unmet.truncate(kept);
        *tightest = (best.0 < u32::MAX).then_some(best.1);
        Some(false)
    }

    /// Filters stale tables until one decides a literal. Returns whether one has.
    fn filter_tables(&mut self, state: &mut [u64]) -> Option<bool> {
        while let Some(table) = self.stale.pop() {
            self.is_stale[table as usize] = false;
            let may_hold = self.rules.tables[table as usize].filter(state, &mut self.scratch);
            self.work += 20 + 2 * self.scratch.work;
            may_hold.then_some(())?;
            if !self.scratch.ruled_out.is_empty() {
                while let Some(literal) = self.scratch.ruled_out.pop() {
                    self.set(state, (!literal).word(), literal.bit())?;
                }
                return Some(true);
            }
        }
        Some(false)
    }
}
