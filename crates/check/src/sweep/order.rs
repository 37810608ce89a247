//! Putting a layout's signals in order, which makes them the steps of a sweep, and finding the middle of a strip.

use itertools::Itertools;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::{Position, Role};
use quadrille_model::sorting::{Arrange, Arranged};

use super::automata::Automata;
use super::classes::Twist;
use super::unroll::{Board, Kind, Label, Layout, Signal, Spot};
use crate::store::sweep::{Event, Middle, Source, Step, Sweep};

/// A sweep, with the track and the block of each of its free steps. A tick has none.
pub struct Unrolled {
    pub sweep: Sweep,
    pub spots: Vec<Option<Spot>>,
    /// Whether it goes in from both ends, so that its middle is two blocks.
    pub is_folded: bool,
}

impl Board<'_> {
    /// With `middle`, that block is the one to be repeated.
    pub fn unroll(self, twist: &Twist, middle: Option<i64>, budget: &Budget) -> Result<Unrolled> {
        let layout = Layout::new(self, twist, budget)?;
        let flips = middle.is_some() && layout.flips(twist);
        let positions = layout.positions(twist, flips);
        let free = (0..positions.len()).filter(|&signal| positions[signal].is_some());
        // Positions are often equal, so what breaks their ties has to be the same at each block too.
        let free = free.arranged_by_key(|&signal| (positions[signal], layout.position(signal))).collect_vec();
        let stages = layout.stages(&free);
        let order =
            (0..stages.len()).arranged_by_key(|&signal| (stages[signal], positions[signal].is_none())).collect_vec();
        let mut places = vec![0; order.len()];
        for (place, &signal) in order.iter().enumerate() {
            places[signal] = place;
        }
        let mut automata = Automata::default();
        let mut steps = Vec::new();
        for &signal in &order {
            steps.push(layout.step(signal, &stages, &places, &mut automata, budget)?);
        }
        let is_folded = flips && matches!(twist, Twist::Fixed(..));
        let middle = middle.map(|block| {
            let first_stage = |block: i64| {
                let is_before =
                    |&signal: &usize| positions[signal].is_some_and(|own| own.column < block * self.form.columns);
                free.partition_point(is_before)
            };
            let cuts = [first_stage(block), first_stage(block + 1)];
            let onward = |label: &Label, block: i64| match is_folded {
                true => 2 * block < self.blocks,
                false => !flips || label.copy == 0,
            };
            layout.middle(cuts, &stages, &places, &onward)
        });
        let spot = |&signal: &usize| match layout.signals[signal].kind {
            Kind::Free { track, block, .. } => track.map(|track| (track, block)),
            _ => None,
        };
        let sweep = Sweep { steps, automata: automata.list.into_iter().collect(), middle };
        Ok(Unrolled { sweep, spots: free.iter().map(spot).collect(), is_folded })
    }
}

impl Layout<'_> {
    /// `None` unless the signal is free.
    fn position(&self, signal: usize) -> Option<Position> {
        let Kind::Free { track, block, .. } = self.signals[signal].kind else { return None };
        let form = self.board.form;
        let own = track.map_or(Position { column: 0, rank: [i64::MIN; 3] }, |track| form.tracks[track].position);
        Some(Position { column: own.column + block * form.columns, ..own })
    }

    /// Whether the member exchanges the two ends of the strip.
    fn flips(&self, twist: &Twist) -> bool {
        let column = |slot: usize| self.position(self.slots[0][slot]).map_or(0, |own| own.column);
        let length = self.board.blocks * self.board.form.columns;
        let mut shown = twist.member().slots.iter().take(self.board.variables.shown_slots()).enumerate();
        shown.any(|(slot, &image)| 2 * (column(slot) - column(image as usize)).abs() > length)
    }

    /// Where each free signal goes: beside the variables that it is tied to.
    fn positions(&self, twist: &Twist, flips: bool) -> Vec<Option<Position>> {
        let last_column = self.board.blocks * self.board.form.columns - 1;
        let own = (0..self.signals.len()).map(|signal| self.position(signal)).collect_vec();
        let mut positions = own.clone();
        for (label, position) in self.signals.keys().zip(&mut positions) {
            let Some(Position { column, .. }) = *position else { continue };
            let is_mirrored = if let Twist::Image(_) = twist { label.copy == 1 } else { 2 * column > last_column };
            if flips && is_mirrored {
                *position = Some(Position { column: last_column - column, rank: [i64::MAX; 3] });
            }
        }
        let images = &twist.member().slots;
        for slot in 0..self.board.variables.shown_slots() {
            let mut image = images[slot] as usize;
            if let Twist::Image(_) = twist {
                positions[self.slots[1][slot]] = own[self.slots[0][image]];
            } else if image != slot {
                let mut least = own[self.slots[0][slot]];
                while image != slot {
                    least = least.min(own[self.slots[0][image]]);
                    image = images[image] as usize;
                }
                positions[self.slots[0][slot]] = least;
            }
        }
        positions
    }

    fn reads(&self, signal: usize) -> Vec<usize> {
        match &self.signals[signal].kind {
            Kind::Free { .. } => Vec::new(),
            Kind::Function(_, inputs) => inputs.iter().map(|input| input.1).collect(),
            Kind::Web(_, events) => events.iter().map(|event| event.reads).collect(),
        }
    }

    /// A *stage* is a free signal with all that it completes. This gives each signal's.
    fn stages(&self, free: &[usize]) -> Vec<usize> {
        let mut stages = vec![0; self.signals.len()];
        for (stage, &signal) in free.iter().enumerate() {
            stages[signal] = stage;
        }
        for signal in 0..stages.len() {
            stages[signal] = self.reads(signal).iter().map(|&read| stages[read]).max().unwrap_or(stages[signal]);
        }
        stages
    }

    fn step(
        &self,
        signal: usize,
        stages: &[usize],
        places: &[usize],
        automata: &mut Automata,
        budget: &Budget,
    ) -> Result<Step> {
        let Signal { ref kind, low, high, holds, weight } = self.signals[signal];
        let source = match kind {
            Kind::Free { source, .. } => source.clone(),
            Kind::Function(value, inputs) => {
                let inputs = inputs.iter().arranged_by_key(|input| stages[input.1]).collect_vec();
                let ranged =
                    inputs.iter().map(|&&(slot, read)| (slot, self.signals[read].low, self.signals[read].high));
                let automaton = automata.of(&self.templates.graph, value, &ranged.collect_vec(), holds, budget)?;
                Source::Rule { automaton, reads: inputs.iter().map(|input| places[input.1]).collect() }
            }
            Kind::Web(shape, events) => {
                let mut events = events.clone();
                events.arrange_by_key(|event| (stages[event.reads], event.marks, event.nodes.len()));
                let events = events.into_iter().map(|event| Event { reads: places[event.reads], ..event });
                Source::Web { shape: shape.clone(), events: events.collect() }
            }
        };
        let weight = weight.try_into().map_err(|_| Error::overflow())?;
        Ok(Step { source, low, high, holds, weight, flips_from: self.flips_from(kind) })
    }

    fn flips_from(&self, kind: &Kind) -> Vec<i64> {
        let form = self.board.form;
        let Kind::Free { track: Some(track), .. } = *kind else { return Vec::new() };
        let Role::Entry { array, .. } = form.tracks[track].role else { return Vec::new() };
        form.flips.iter().filter(|flips| flips.0 == array).map(|flips| flips.1).collect()
    }

    /// `cuts` are the first stages of the middle and of what follows. `onward` says which way a block's things move.
    /// Whoever runs the sweep checks that the two cuts do match.
    fn middle(
        &self,
        cuts: [usize; 2],
        stages: &[usize],
        places: &[usize],
        onward: &dyn Fn(&Label, i64) -> bool,
    ) -> Middle {
        let successor = |label: &Label| match label.block {
            Some(block) if !self.pinned.contains(label) => {
                Label { block: Some(if onward(label, block) { block + 1 } else { block - 1 }), ..label.clone() }
            }
            _ => label.clone(),
        };
        let mut steps = Vec::new();
        let mut lives = vec![(usize::MAX, 0); self.nodes.len()];
        for (signal, (label, own)) in self.signals.iter().enumerate() {
            let has_begun = self.reads(signal).iter().any(|&read| stages[read] < cuts[0]);
            if has_begun && stages[signal] >= cuts[0] {
                steps.extend(self.signals.get_index_of(&successor(label)).map(|next| [places[signal], places[next]]));
            }
            let Kind::Web(_, events) = &own.kind else { continue };
            for event in events {
                for &node in &event.nodes {
                    lives[node] = (lives[node].0.min(stages[event.reads]), lives[node].1.max(stages[event.reads]));
                }
            }
        }
        let is_alive = |&node: &usize| lives[node].0 < cuts[0] && cuts[0] <= lives[node].1;
        let paired = |node: usize| Some([node, self.nodes.get_index_of(&successor(&self.nodes[node]))?]);
        let nodes = (0..lives.len()).filter(is_alive).filter_map(paired).collect();
        let [from, to] = cuts.map(|cut| stages.iter().filter(|&&stage| stage < cut).count());
        Middle { from, to, steps, nodes }
    }
}
