//! A way to turn each assignment into another, in which each new value depends on one old one.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::{Variables, Wide};
use crate::board::Permutation;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mapping {
    /// The slot that each takes its value from, which is its *source*.
    pub slots: Permutation,
    /// By slot, how that value is changed on the way. Any other slot has the same range as its source.
    pub values: BTreeMap<u32, Relabelling>,
}

/// The value `low + i` of a source becomes `images[i]`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Relabelling {
    pub low: i64,
    pub images: Arc<[i64]>,
}

impl Relabelling {
    pub fn high(&self) -> i64 {
        self.low + (self.images.len() as i64 - 1)
    }

    pub fn image(&self, value: i64) -> i64 {
        self.images[(value - self.low) as usize]
    }

    /// The value that becomes `image`.
    pub fn origin(&self, image: i64) -> Option<i64> {
        self.images.iter().position(|&own| own == image).map(|place| self.low + place as i64)
    }

    pub fn is_identity(&self) -> bool {
        self.as_line() == Some((1, 0))
    }

    /// The factor and the constant, if it only shifts or reflects the values.
    pub fn as_line(&self) -> Option<(Wide, Wide)> {
        let rises_by =
            |factor: &Wide| self.images.windows(2).all(|two| Wide::from(two[1]) - Wide::from(two[0]) == *factor);
        let factor = [1, -1].into_iter().find(rises_by)?;
        Some((factor, Wide::from(self.images[0]) - factor * Wide::from(self.low)))
    }
}

impl From<Permutation> for Mapping {
    fn from(slots: Permutation) -> Mapping {
        Mapping { slots, values: BTreeMap::new() }
    }
}

impl Mapping {
    /// The assignment that `values` becomes.
    pub fn image(&self, values: &[i64]) -> Vec<i64> {
        let mut image: Vec<i64> = self.slots.iter().map(|&slot| values[slot as usize]).collect();
        for (&slot, relabelling) in &self.values {
            image[slot as usize] = relabelling.image(image[slot as usize]);
        }
        image
    }

    /// Whether a slot may get another value than it had.
    pub fn changes(&self, slot: u32) -> bool {
        self.slots[slot as usize] != slot || self.values.contains_key(&slot)
    }

    pub fn changed_slots(&self) -> impl Iterator<Item = u32> {
        (0..self.slots.len() as u32).filter(|&slot| self.changes(slot))
    }

    /// Fails, with the reason, unless it permutes the assignments and keeps the helpers to themselves.
    pub fn check(&self, variables: &Variables) -> Result<(), String> {
        let mut takers = vec![None; variables.slots()];
        for (slot, &source) in self.slots.iter().enumerate() {
            let name = |slot: usize| variables.slot_name(slot);
            let source = source as usize;
            if let Some(other) = takers[source].replace(slot) {
                return Err(format!("{} and {} both get their values from {}", name(other), name(slot), name(source)));
            }
            let own = variables.owner(slot);
            let other = variables.owner(source);
            let fills_the_range = match self.values.get(&(slot as u32)) {
                None => (own.low, own.high) == (other.low, other.high),
                Some(Relabelling { low, images }) => {
                    (*low, images.len() as u128) == (other.low, other.width())
                        && images.len() as u128 == own.width()
                        && images.iter().all(|image| (own.low..=own.high).contains(image))
                        && images.iter().all_unique()
                }
            };
            if !fills_the_range {
                return Err(format!("{} does not get each value of {}..{} just once", name(slot), own.low, own.high));
            }
            if own.is_helper != other.is_helper {
                return Err(format!("only one of {} and {} is a helper", name(slot), name(source)));
            }
        }
        Ok(())
    }
}
