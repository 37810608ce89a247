//! Counting the boards of a model with helpers: each board once, however many values of the helpers complete it.
//!
//! Read without the helpers, the steps are an automaton that may be in several states at once. So a state of the count
//! is a *set* of the plan's states. To keep the sets few and small, the plan's states are first listed forwards, and
//! then merged backwards wherever they accept the same rest of a board. Each of the three passes remembers what it has
//! worked out, so a row that repeats costs only its additions.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use dashu_int::UBig;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use quadrille_model::diagnostic::{Error, Result, Stop};
use quadrille_model::ir::Variables;

use super::advance::transitions;
use super::plan::Plan;
use super::values::{Edges, Values};
use crate::Pace;

/// A state that leads to no solution is in no class.
const DEAD: u32 = u32::MAX;
/// What the passes that are still to come are taken to cost, beside the first.
const LATER_PASSES: f64 = 3.0;

type Distinct<T> = IndexSet<T, FxBuildHasher>;

/// What a step shows of the board, and the state or class that it leads to.
type Arrow = (u32, u32);

/// The arrows of each state or class before a step.
type Stage = Vec<Vec<Arrow>>;

/// Keys in order, each with its score less the best.
type States = Vec<(Vec<u64>, i64)>;

struct Passes<'a> {
    plan: &'a Plan,
    pace: &'a Pace<'a>,
    bytes: usize,
}

/// The best score, and how many boards have it for each value of `--by`. `None` if there is no solution.
pub fn count(plan: &Plan, variables: &Variables, pace: &Pace) -> Result<Option<(i64, BTreeMap<i64, UBig>)>> {
    let mut passes = Passes { plan, pace, bytes: 0 };
    let Some(Forward { stages, sequence, last, best }) = passes.forward(&labels(plan, variables))? else {
        return Ok(None);
    };
    // At the end only `--by` is left of a key.
    let by_of = |key: &[u64]| if plan.has_by { key[plan.words - 1] as i64 } else { 0 };
    let ends = last.iter().filter(|state| state.1 == 0).map(|state| by_of(&state.0)).collect_vec();
    let class = |state: &(Vec<u64>, i64)| ends.iter().position(|&by| state.1 == 0 && by == by_of(&state.0));
    let classes = last.iter().map(|state| class(state).map_or(DEAD, |class| class as u32)).collect();
    let (merged, sequence) = passes.backward(stages, &sequence, classes)?;
    let (sets, values) = passes.sets(&merged, &sequence)?;
    let counts = sets.iter().enumerate().map(|(state, set)| (ends[set[0] as usize], values.count(state)));
    assert!(sets.iter().all(|set| set.len() == 1), "`--by` does not depend on the helpers");
    Ok(Some((best, counts.collect())))
}

/// For each step and choice, a number that is the same for the choices that differ only in helpers.
fn labels(plan: &Plan, variables: &Variables) -> Vec<Vec<u32>> {
    let shown: Distinct<u32> = plan.sources[..variables.shown_slots()].iter().map(|source| source.place).collect();
    let mut labels = Vec::new();
    let mut first_place = 0;
    for picks in &plan.picks {
        let mut seen = Distinct::default();
        let mut own = Vec::new();
        for choice in picks {
            let visible = choice.iter().zip(first_place..).filter(|pick| shown.contains(&pick.1));
            own.push(seen.insert_full(visible.collect_vec()).0 as u32);
        }
        labels.push(own);
        first_place += picks.first().map_or(0, Vec::len) as u32;
    }
    labels
}

struct Forward {
    stages: Vec<Stage>,
    /// The stage of each step.
    sequence: Vec<usize>,
    last: States,
    best: i64,
}

impl Passes<'_> {
    fn charge(&mut self, bytes: usize, effort: usize) -> Result<()> {
        self.bytes += bytes;
        if self.bytes > self.pace.memory / 2 {
            let reason = format!("the sets of states for the helpers outgrew {} MB", self.pace.memory >> 20);
            return Err(Error::stopped(Stop::Memory, reason));
        }
        self.pace.spend(effort as u64)
    }

    /// Keeps only the arrows that reach a state with its best score. So every path to a best end is a best board.
    fn forward(&mut self, labels: &[Vec<u32>]) -> Result<Option<Forward>> {
        let plan = self.plan;
        let mut layers: Distinct<States> = [vec![(vec![0; plan.words], 0)]].into_iter().collect();
        let mut known = FxHashMap::default();
        let mut forward = Forward { stages: Vec::new(), sequence: Vec::new(), last: Vec::new(), best: 0 };
        let mut layer = 0;
        for (step, labels) in labels.iter().enumerate() {
            let name = (plan.sequence[step], labels, layer);
            if let Entry::Vacant(entry) = known.entry(name) {
                let began = self.pace.spent();
                let Some((stage, next, gain)) = self.step_forward(step, labels, &layers[layer])? else {
                    return Ok(None);
                };
                let steps_left = (plan.sequence.len() - step) as f64;
                self.pace.outlook.set((self.pace.spent() - began) as f64 * steps_left * LATER_PASSES);
                entry.insert((forward.stages.len(), layers.insert_full(next).0, gain));
                forward.stages.push(stage);
            }
            let (stage, next, gain) = known[&name];
            forward.sequence.push(stage);
            forward.best += gain;
            layer = next;
        }
        forward.last = layers[layer].clone();
        Ok(Some(forward))
    }

    /// The arrows, the next layer, and what its best score has gained. `None` if it is empty.
    fn step_forward(&mut self, step: usize, labels: &[u32], layer: &States) -> Result<Option<(Stage, States, i64)>> {
        let keys = layer.iter().flat_map(|state| state.0.iter().copied()).collect_vec();
        let mut targets = Distinct::<Vec<u64>>::default();
        let mut scores = Vec::new();
        let mut found = Vec::new();
        let mut charged = Ok(());
        let bytes_each = 80 + 8 * self.plan.words;
        transitions(self.plan, self.plan.step(step), &keys, &mut |source, next, choice, gain| {
            let target = targets.get_index_of(next).unwrap_or_else(|| targets.insert_full(next.to_vec()).0);
            let score = i128::from(layer[source].1) + i128::from(gain);
            let is_new = target == scores.len();
            scores.extend(is_new.then_some(score));
            scores[target] = scores[target].max(score);
            found.push((source as u32, labels[choice], target as u32, score));
            charged = self.charge(16 + bytes_each * usize::from(is_new), 1 + usize::from(is_new));
            charged.is_ok()
        });
        charged?;
        let Some(&best) = scores.iter().max() else { return Ok(None) };
        let order = (0..targets.len()).sorted_unstable_by_key(|&target| &targets[target]).collect_vec();
        let mut ranks = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&target, rank)| ranks[target] = rank);
        let mut stage = vec![Vec::new(); layer.len()];
        for (source, label, target, _) in found.into_iter().filter(|own| own.3 == scores[own.2 as usize]) {
            stage[source as usize].push((label, ranks[target as usize]));
        }
        let small = |score: i128| {
            i64::try_from(score).map_err(|_| Error::too_large("a gap between scores", i64::MAX, "with helpers"))
        };
        let next = order.iter().map(|&target| Ok((targets[target].clone(), small(scores[target] - best)?)));
        Ok(Some((stage, next.collect::<Result<_>>()?, small(best)?)))
    }

    /// The stages between classes of states, and the stage of each step. `classes` are those of the last layer.
    fn backward(
        &mut self,
        stages: Vec<Stage>,
        sequence: &[usize],
        classes: Vec<u32>,
    ) -> Result<(Distinct<Stage>, Vec<usize>)> {
        let mut partitions: Distinct<Vec<u32>> = [classes].into_iter().collect();
        let mut merged = Distinct::default();
        let mut known = FxHashMap::default();
        let mut merged_sequence = Vec::new();
        let mut after = 0;
        for &stage in sequence.iter().rev() {
            if let Entry::Vacant(entry) = known.entry((stage, after)) {
                let (own, classes) = merge_alike(&stages[stage], &partitions[after]);
                self.charge(4 * classes.len() + 64 * own.len(), classes.len())?;
                entry.insert((merged.insert_full(own).0, partitions.insert_full(classes).0));
            }
            let (own, before) = known[&(stage, after)];
            merged_sequence.push(own);
            after = before;
        }
        merged_sequence.reverse();
        Ok((merged, merged_sequence))
    }

    /// The sets of classes at the end, and how many boards lead to each.
    fn sets(&mut self, stages: &Distinct<Stage>, sequence: &[usize]) -> Result<(Vec<Vec<u32>>, Values)> {
        let mut layers: Distinct<Vec<Vec<u32>>> = [vec![vec![0]]].into_iter().collect();
        let mut known: FxHashMap<_, (Edges, usize, usize)> = FxHashMap::default();
        let mut values = Values::start(false, true);
        let mut spare = Vec::new();
        let mut layer = 0;
        for (step, &stage) in sequence.iter().enumerate() {
            if let Entry::Vacant(entry) = known.entry((stage, layer)) {
                let began = self.pace.spent();
                let (edges, next) = self.step_sets(&stages[stage], &layers[layer])?;
                self.pace.outlook.set(((self.pace.spent() - began) * (sequence.len() - step) as u64) as f64);
                let sources = edges.most_sources();
                entry.insert((edges, sources, layers.insert_full(next).0));
            }
            let (edges, sources, next) = &known[&(stage, layer)];
            values.follow(edges, *sources, &mut spare);
            self.pace.spend(1 + values.rows.len() as u64 / 32)?;
            layer = *next;
        }
        Ok((layers[layer].clone(), values))
    }

    /// The sets that each set leads to, in order.
    fn step_sets(&mut self, stage: &Stage, layer: &[Vec<u32>]) -> Result<(Edges, Vec<Vec<u32>>)> {
        let labels = stage.iter().flatten().map(|arrow| arrow.0 as usize + 1).max().unwrap_or(0);
        let words = stage.iter().flatten().map(|arrow| arrow.1 as usize / 64 + 1).max().unwrap_or(1);
        let mut reached = vec![0u64; labels * words];
        let mut sources = indexmap::IndexMap::<Vec<u32>, Vec<u32>, FxBuildHasher>::default();
        for (set, source) in layer.iter().zip(0..) {
            for &(label, target) in set.iter().flat_map(|&class| &stage[class as usize]) {
                reached[label as usize * words + target as usize / 64] |= 1 << (target % 64);
            }
            let mut bytes = 0;
            for next in reached.chunks_mut(words).map(take_members).filter(|next| !next.is_empty()) {
                let size = 100 + 4 * next.len();
                let own = sources.entry(next).or_default();
                bytes += if own.is_empty() { size } else { 12 };
                own.push(source);
            }
            self.charge(bytes, 2 + (set.len() + reached.len() / 8) / 8)?;
        }
        sources.sort_unstable_keys();
        let mut edges = Edges::default();
        for (own, target) in sources.values().zip(0..) {
            edges.first.push(own[0]);
            edges.further.extend(own[1..].iter().map(|&source| [target, source]));
        }
        Ok((edges, sources.into_keys().collect()))
    }
}

/// Merges the states whose arrows lead to the same classes. Returns the arrows of each class, and each state's class.
fn merge_alike(stage: &Stage, after: &[u32]) -> (Stage, Vec<u32>) {
    let mut classes = Distinct::default();
    let mut before = Vec::new();
    for arrows in stage {
        let mut own = arrows.iter().map(|&(label, target)| (label, after[target as usize])).collect_vec();
        own.retain(|arrow| arrow.1 != DEAD);
        own.sort_unstable();
        own.dedup();
        before.push(if own.is_empty() { DEAD } else { classes.insert_full(own).0 as u32 });
    }
    (classes.into_iter().collect(), before)
}

/// The members of a bitset, which is left empty.
fn take_members(bits: &mut [u64]) -> Vec<u32> {
    let mut members = Vec::with_capacity(bits.iter().map(|word| word.count_ones() as usize).sum());
    for (word, first) in bits.iter_mut().zip((0..).step_by(64)) {
        while *word != 0 {
            members.push(first + word.trailing_zeros());
            *word &= *word - 1;
        }
    }
    members
}
