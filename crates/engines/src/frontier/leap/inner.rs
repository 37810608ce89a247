//! Where the inner parts of states lead, step by step. Each is worked out once, and serves every outer part.

use quadrille_model::diagnostic::Result;

use super::lanes::Arrows;
use super::numbering::Numbering;
use crate::frontier::expand::{BATCH, Expansion};
use crate::frontier::plan::Plan;
use crate::frontier::reach::Reach;

pub struct InnerGraph<'p, const W: usize> {
    /// Before each step, and after the last.
    pub parts: Vec<Numbering<W>>,
    pub arrows: Vec<Arrows>,
    expansions: Vec<Expansion<'p, W>>,
}

impl<'p, const W: usize> InnerGraph<'p, W> {
    pub fn new(plan: &'p Plan, reach: &Reach) -> Self {
        let steps = reach.steps.clone();
        InnerGraph {
            parts: (0..=steps.len()).map(|_| Numbering::new()).collect(),
            arrows: steps.clone().map(|_| Arrows::new()).collect(),
            expansions: steps.map(|step| Expansion::new(plan, plan.step(step))).collect(),
        }
    }

    pub fn clear(&mut self) {
        self.parts.iter_mut().for_each(Numbering::clear);
        self.arrows.fill_with(Arrows::new);
    }

    /// The most parts that there are between two steps.
    pub fn widest(&self) -> usize {
        self.parts.iter().map(|parts| parts.keys.len()).max().unwrap_or(0)
    }

    pub fn bytes(&self) -> usize {
        self.parts.iter().map(Numbering::bytes).chain(self.arrows.iter().map(Arrows::bytes)).sum()
    }

    /// Follows the parts that are new through all the steps. Returns how many parts and arrows that took.
    /// `check` is told the graph's bytes as it grows.
    pub fn complete(&mut self, check: &mut dyn FnMut(usize) -> Result<()>) -> Result<usize> {
        let mut work = 0;
        for step in 0..self.arrows.len() {
            while self.arrows[step].sources() < self.parts[step].keys.len() {
                work += self.expand_batch(step);
                check(self.bytes())?;
            }
        }
        Ok(work)
    }

    fn expand_batch(&mut self, step: usize) -> usize {
        let arrows = &mut self.arrows[step];
        let [sources, targets] = self.parts.get_disjoint_mut([step, step + 1]).expect("the step is in the reach");
        let new = &sources.keys[arrows.sources()..];
        let batch = &new[..new.len().min(BATCH)];
        let outgoing = self.expansions[step].of(batch);
        // They come in order, unless the step has more than 64 choices.
        if !outgoing.is_sorted_by_key(|transition| transition.source) {
            outgoing.sort_unstable_by_key(|transition| transition.source);
        }
        let mut pending = outgoing.iter().peekable();
        for source in 0..batch.len() as u32 {
            while let Some(transition) = pending.next_if(|transition| transition.source == source) {
                arrows.targets.push(targets.rank(&transition.key));
                arrows.gains.push(transition.gain);
            }
            arrows.starts.push(arrows.targets.len() as u32);
        }
        batch.len() + outgoing.len()
    }
}
