//! Keeping only the greatest image of each solution.
//!
//! All symmetries are broken against one order of the slots, so the greatest solution of every orbit survives,
//! whichever of them are used.

use super::Lowering;
use crate::sat::gates;

/// How many of a symmetry's first moved literals are compared. Later ones seldom matter.
const DEPTH: usize = 60;

impl Lowering<'_> {
    /// Requires a solution to be no less than its image under `slots`, comparing slot by slot.
    pub fn break_symmetry(&mut self, slots: &[u32]) {
        let inputs = &self.inputs.0;
        // Of two slots that change places, the later can only tie once the earlier has.
        let is_new = |&(slot, &image): &(usize, &u32)| image as usize > slot || slots[image as usize] as usize != slot;
        let moved = slots.iter().enumerate().filter(is_new);
        let pairs = moved.flat_map(|(slot, &image)| inputs[image as usize].rungs.iter().zip(&inputs[slot].rungs));
        gates::lexically_at_most(&mut self.cnf, pairs.take(DEPTH).map(|(&image, &own)| (image, own)));
    }
}
