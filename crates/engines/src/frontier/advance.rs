//! From one listed layer to the next: the states that each leads to, merged in a hash table.

use quadrille_model::diagnostic::Result;
use quadrille_run::machine::prefetch;

use super::expand::{BATCH, Expansion, Transition, hash};
use super::mirror::Images;
use super::plan::{Plan, Step, with_words};
use super::values::Edges;

const AHEAD: usize = 32;

/// Is told, after each batch, of its states and transitions and of the merger so far. It may call a stop.
pub type Monitor<'m> = &'m mut dyn FnMut(usize, &Merger) -> Result<()>;

/// The next layer as it is found. Its memory is used again at each step.
#[derive(Default)]
pub struct Merger {
    /// A tag above the number of a state, counted from 1.
    table: Vec<u64>,
    keys: Vec<u64>,
    pub edges: Edges,
}

impl Merger {
    fn reset(&mut self, expected: usize) {
        self.table.clear();
        self.table.resize((2 * expected).next_power_of_two().max(16), 0);
        self.keys.clear();
        self.edges.resize(0, 0, true);
    }

    fn grow(&mut self, needed: usize) {
        let old = std::mem::replace(&mut self.table, vec![0; (2 * needed).next_power_of_two()]);
        let (shift, mask) = (64 - self.table.len().ilog2(), self.table.len() - 1);
        for entry in old.into_iter().filter(|&entry| entry != 0) {
            let mut at = (entry >> shift) as usize;
            while self.table[at] != 0 {
                at = (at + 1) & mask;
            }
            self.table[at] = entry;
        }
    }

    /// Whether a state is new is hard to guess, so each is written both ways and only one of the two is kept.
    #[inline(never)]
    fn receive<const W: usize>(&mut self, outgoing: &[Transition<W>], is_scored: bool) {
        let (mut states, mut repeats) = (self.edges.first.len(), self.edges.further.len());
        if 8 * (states + outgoing.len()) > 5 * self.table.len() {
            self.grow(states + outgoing.len());
        }
        let Merger { table, keys, edges } = self;
        edges.resize(states + outgoing.len(), repeats + outgoing.len(), is_scored);
        keys.resize(W * (states + outgoing.len()), 0);
        let (shift, mask, known) = (32 - table.len().ilog2(), table.len() - 1, keys.as_chunks_mut::<W>().0);
        outgoing.iter().take(AHEAD).for_each(|transition| prefetch(table, (transition.tag >> shift) as usize));
        for (index, transition) in outgoing.iter().enumerate() {
            outgoing.get(index + AHEAD).inspect(|later| prefetch(table, (later.tag >> shift) as usize));
            // By now that entry has come, and tells which key is likely to be compared.
            if let Some(sooner) = outgoing.get(index + AHEAD / 2) {
                prefetch(known, (table[(sooner.tag >> shift) as usize] as u32).wrapping_sub(1) as usize);
            }
            let (mut at, fresh) =
                ((transition.tag >> shift) as usize, u64::from(transition.tag) << 32 | (states as u64 + 1));
            known[states] = transition.key;
            let entry = loop {
                let entry = std::hint::select_unpredictable(table[at] == 0, fresh, table[at]);
                if (entry >> 32) as u32 == transition.tag && known[entry as u32 as usize - 1] == transition.key {
                    break entry;
                }
                at = (at + 1) & mask;
            };
            (table[at], edges.first[states], edges.further[repeats]) =
                (entry, transition.source, [entry as u32 - 1, transition.source]);
            if is_scored {
                (edges.first_gains[states], edges.further_gains[repeats]) = (transition.gain, transition.gain);
            }
            states += usize::from(entry == fresh);
            repeats += usize::from(entry != fresh);
        }
        edges.resize(states, repeats, is_scored);
        keys.truncate(W * states);
    }

    pub fn bytes(&self) -> usize {
        8 * (self.table.capacity() + self.keys.capacity()) + self.edges.bytes()
    }

    /// Replaces `keys` by those after a step, and keeps the edges. After an error the keys are as they were.
    pub fn advance(&mut self, plan: &Plan, step: &Step, keys: &mut Vec<u64>, monitor: Monitor) -> Result<()> {
        with_words!(plan.words, advance(self, plan, step, keys, monitor))?;
        std::mem::swap(keys, &mut self.keys);
        Ok(())
    }

    /// The same for no step at all: it merges the keys that are equal, or that have the same first image.
    pub fn merge(&mut self, words: usize, keys: &mut Vec<u64>, images: Option<&Images>) {
        with_words!(words, merge(self, keys, images));
        std::mem::swap(keys, &mut self.keys);
    }
}

fn advance<const W: usize>(
    merger: &mut Merger,
    plan: &Plan,
    step: &Step,
    keys: &[u64],
    monitor: Monitor,
) -> Result<()> {
    let keys = keys.as_chunks::<W>().0;
    let mut expansion = Expansion::new(plan, step);
    merger.reset(keys.len() + BATCH.min(keys.len()));
    for (batch, first) in keys.chunks(BATCH).zip((0..).step_by(BATCH)) {
        let outgoing = expansion.of(batch);
        for transition in outgoing.iter_mut() {
            transition.tag = (hash(&transition.key) >> 32) as u32;
            transition.source += first;
        }
        merger.receive(outgoing, !step.scores.is_empty());
        monitor(batch.len() + outgoing.len(), merger)?;
    }
    Ok(())
}

fn merge<const W: usize>(merger: &mut Merger, keys: &[u64], images: Option<&Images>) {
    let keys = keys.as_chunks::<W>().0;
    let mut outgoing = Vec::new();
    merger.reset(keys.len());
    for (batch, first) in keys.chunks(BATCH).zip((0..).step_by(BATCH)) {
        outgoing.clear();
        for (&key, source) in batch.iter().zip(first..) {
            let key = images.map_or(key, |images| images.first(key));
            outgoing.push(Transition { key, tag: (hash(&key) >> 32) as u32, source, gain: 0 });
        }
        merger.receive(&outgoing, false);
    }
}

/// Takes the number of a state, one that it leads to, the choice and the gain; and says whether to go on.
pub type Visitor<'v> = &'v mut dyn FnMut(usize, &[u64], usize, i64) -> bool;

/// Visits the transitions of one step, without merging them.
pub fn transitions(plan: &Plan, step: &Step, keys: &[u64], visit: Visitor) {
    fn each<const W: usize>(plan: &Plan, step: &Step, keys: &[u64], visit: Visitor) {
        let mut expansion = Expansion::new(plan, step);
        for (batch, first) in keys.as_chunks::<W>().0.chunks(BATCH).zip((0..).step_by(BATCH)) {
            if !expansion.of(batch).iter().all(|transition| {
                visit(first + transition.source as usize, &transition.key, transition.tag as usize, transition.gain)
            }) {
                return;
            }
        }
    }
    with_words!(plan.words, each(plan, step, keys, visit))
}
