//! Mappings as plain permutations, so that a group of them can be worked with.
//!
//! A slot whose values are never renamed is one *point*. Any other is *split* into a point for each of its values.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Mapping, Relabelling, Variables};
use crate::board::Permutation;
use crate::groups::Groups;

#[derive(Clone)]
pub struct Points {
    variables: Arc<Variables>,
    /// By slot. One that was left out has none.
    spans: Vec<Range<u32>>,
    /// The slot of each point.
    slots: Vec<u32>,
}

impl Points {
    /// The points of the slots in `order`, for the group of `generators`. These must keep that set of slots.
    pub fn new(variables: &Arc<Variables>, order: impl IntoIterator<Item = u32>, generators: &[Mapping]) -> Points {
        let mut orbits = Groups::new(variables.slots());
        for generator in generators {
            for (slot, &source) in generator.slots.iter().enumerate() {
                orbits.join(slot, source as usize);
            }
        }
        let mut is_split = vec![false; variables.slots()];
        for &slot in generators.iter().flat_map(|generator| generator.values.keys()) {
            is_split[orbits.leader(slot as usize)] = true;
        }
        let mut spans = vec![0..0; variables.slots()];
        let mut slots = Vec::new();
        for slot in order {
            let own = slot as usize;
            let count = if is_split[orbits.leader(own)] { variables.owner(own).width() as usize } else { 1 };
            spans[own] = slots.len() as u32..(slots.len() + count) as u32;
            slots.resize(slots.len() + count, slot);
        }
        Points { variables: variables.clone(), spans, slots }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// The slot of a point, and its value if the slot is split.
    pub fn meaning(&self, point: u32) -> (usize, Option<i64>) {
        let slot = self.slots[point as usize] as usize;
        let span = &self.spans[slot];
        (slot, (span.len() > 1).then(|| self.variables.owner(slot).low + i64::from(point - span.start)))
    }

    /// The point that each takes its colour from. `None` if the mapping does not act on these points.
    pub fn permutation(&self, mapping: &Mapping) -> Option<Permutation> {
        let mut permutation = vec![0; self.len()];
        for (slot, span) in self.spans.iter().enumerate().filter(|(_, span)| !span.is_empty()) {
            let sources = self.spans[mapping.slots[slot] as usize].clone();
            let relabelling = mapping.values.get(&(slot as u32));
            if sources.len() != span.len() || relabelling.is_some_and(|own| own.images.len() != span.len()) {
                return None;
            }
            let low = self.variables.owner(slot).low;
            for (place, source) in sources.enumerate() {
                let place = relabelling.map_or(place, |own| (own.images[place] - low) as usize);
                permutation[span.start as usize + place] = source;
            }
        }
        Some(permutation)
    }

    /// The same for each of the generators that the points were made for.
    pub fn permutations(&self, generators: &[Mapping]) -> Vec<Permutation> {
        generators.iter().map(|generator| self.permutation(generator).expect("the points are its own")).collect()
    }

    /// The reverse of [`Points::permutation`]. The slots that have no points stay as they are.
    pub fn mapping(&self, permutation: &[u32]) -> Mapping {
        let mut mapping = Mapping { slots: self.variables.identity(), values: BTreeMap::new() };
        for (span, slot) in self.spans.iter().zip(0..).filter(|(span, _)| !span.is_empty()) {
            let source = self.slots[permutation[span.start as usize] as usize] as usize;
            mapping.slots[slot as usize] = source as u32;
            if span.len() == 1 {
                continue;
            }
            let mut images = vec![0; span.len()];
            for (point, value) in span.clone().zip(self.variables.owner(slot as usize).low..) {
                images[(permutation[point as usize] - self.spans[source].start) as usize] = value;
            }
            let relabelling = Relabelling { low: self.variables.owner(source).low, images: images.into() };
            if !relabelling.is_identity() {
                mapping.values.insert(slot, relabelling);
            }
        }
        mapping
    }

    /// An assignment as a colour for each point: its slot's value, or if that is split, whether it has this value.
    pub fn colours(&self, values: &[i64]) -> Vec<i64> {
        let colour = |point: u32| match self.meaning(point) {
            (slot, Some(value)) => i64::from(values[slot] == value),
            (slot, None) => values[slot],
        };
        (0..self.len() as u32).map(colour).collect()
    }
}
