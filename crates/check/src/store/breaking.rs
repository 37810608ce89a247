//! The symmetries that a formula breaks, as files of version 3 hold them. Slots are counted from 0.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::{self, Mapping, Relabelling, Variables};

/// The fields are those of [`ir::Breaking`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Breaking {
    /// For a threshold, the value of its parameter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<i64>,
    pub leading: Vec<u32>,
    pub generators: Vec<Symmetry>,
    pub broken: Vec<(Symmetry, usize)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Symmetry {
    /// Each slot that takes its value from another, with that other.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<(u32, u32)>,
    /// What a source's values become, from its least on, with the slots for which that holds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub renames: Vec<(Vec<i64>, Vec<u32>)>,
}

impl Breaking {
    pub fn new(stage: Option<i64>, breaking: &ir::Breaking) -> Breaking {
        Breaking {
            stage,
            leading: breaking.leading.clone(),
            generators: breaking.generators.iter().map(Symmetry::new).collect(),
            broken: breaking.broken.iter().map(|(mapping, depth)| (Symmetry::new(mapping), *depth)).collect(),
        }
    }

    /// Each mapping is then known to permute the assignments, but not yet to keep the rules.
    pub fn read(&self, variables: &Variables) -> Result<ir::Breaking> {
        ir::check_entries((self.generators.len() + self.broken.len()).saturating_mul(variables.slots()))?;
        check_slots(self.leading.iter().copied(), variables)?;
        let generators = self.generators.iter().map(|symmetry| symmetry.read(variables));
        let broken = self.broken.iter().map(|(symmetry, depth)| Ok((symmetry.read(variables)?, *depth)));
        Ok(ir::Breaking {
            leading: self.leading.clone(),
            generators: generators.collect::<Result<_>>()?,
            broken: broken.collect::<Result<_>>()?,
        })
    }
}

fn check_slots(slots: impl IntoIterator<Item = u32>, variables: &Variables) -> Result<()> {
    match slots.into_iter().find(|&slot| slot as usize >= variables.slots()) {
        Some(slot) => Err(Error::wrong(format!("a stored symmetry has the slot {slot}, which the model does not"))),
        None => Ok(()),
    }
}

impl Symmetry {
    fn new(mapping: &Mapping) -> Symmetry {
        let moves = (0..).zip(mapping.slots.iter().copied()).filter(|(slot, source)| slot != source).collect();
        let mut renames = BTreeMap::<&[i64], Vec<u32>>::new();
        for (&slot, relabelling) in &mapping.values {
            renames.entry(&relabelling.images).or_default().push(slot);
        }
        Symmetry { moves, renames: renames.into_iter().map(|(images, slots)| (images.to_vec(), slots)).collect() }
    }

    fn read(&self, variables: &Variables) -> Result<Mapping> {
        let mut mapping = Mapping::from(variables.identity());
        for &(slot, source) in &self.moves {
            check_slots([slot, source], variables)?;
            mapping.slots[slot as usize] = source;
        }
        for (images, slots) in &self.renames {
            check_slots(slots.iter().copied(), variables)?;
            let images: std::sync::Arc<[i64]> = images[..].into();
            for &slot in slots {
                let low = variables.owner(mapping.slots[slot as usize] as usize).low;
                mapping.values.insert(slot, Relabelling { low, images: images.clone() });
            }
        }
        mapping.check(variables).map_err(|why| Error::wrong(format!("a stored symmetry is no bijection: {why}")))?;
        Ok(mapping)
    }
}
