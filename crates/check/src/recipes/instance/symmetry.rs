//! Keeping only the greatest image of each solution, in the recipes before the fifth.
//!
//! All symmetries are broken against one order of the solutions, so the greatest of every orbit survives, whichever of
//! them are used. Solutions are compared slot by slot. Where values may be permuted, the lower value is the greater.

use itertools::Itertools;

use quadrille_model::ir::Symmetries;

use super::Lowering;
use crate::cnf::{Lit, gates};

/// How many of a symmetry's first moved literals are compared. Later ones seldom matter.
const DEPTH: usize = 60;

impl Lowering<'_> {
    pub fn break_symmetries(&mut self, symmetries: &Symmetries) {
        for &array in symmetries.values.iter() {
            self.order_values(array);
        }
        for slots in &symmetries.slots {
            let inputs = &self.inputs.slots;
            let owners = &self.inputs.variables.owners;
            // Of two slots that change places, the later can only tie once the earlier has.
            let is_new =
                |&(slot, &image): &(usize, &u32)| image as usize > slot || slots[image as usize] as usize != slot;
            let pairs = slots.iter().enumerate().filter(is_new).flat_map(|(slot, &image)| {
                let is_reversed = symmetries.values.contains(&owners[slot]);
                let pairs = inputs[image as usize].literals().into_iter().zip(inputs[slot].literals());
                pairs.map(move |(image, own)| if is_reversed { (own, image) } else { (image, own) })
            });
            gates::lexically_at_most(&mut self.cnf, pairs.take(DEPTH));
        }
    }

    /// Value precedence: each value first appears after the one below it.
    fn order_values(&mut self, array: usize) {
        let slots = self.inputs.variables.list[array].slots.clone();
        // For each value above the least, whether an earlier slot has reached it.
        let mut reached: Option<Vec<Lit>> = None;
        for ladder in self.inputs.slots[slots].iter().filter_map(|input| input.ladder()) {
            let first = Lit::constant(reached.is_some());
            let before = reached.unwrap_or(vec![Lit::FALSE; ladder.rungs.len()]);
            for (&rung, &below) in ladder.rungs.iter().zip([first].iter().chain(&before)) {
                self.cnf.add([!rung, below]);
            }
            let now = ladder.rungs.iter().zip(before).map(|(&rung, before)| gates::or(&mut self.cnf, [rung, before]));
            reached = Some(now.collect_vec());
        }
    }
}
