//! Growing fixed shapes under rules that have patterns.
//!
//! An offer that would doom the shape would doom every larger one too. So each branch keeps a list of the *living*
//! offers, and tries no others.

use std::ops::Range;

use quadrille_model::diagnostic::Result;

use super::{Growth, Visitor};
use crate::patterns::Watch;

impl<V: Visitor> Growth<'_, V> {
    /// Takes over one branch: that which adds the first of the open offers.
    #[inline(never)]
    pub(super) fn watch_branch(&mut self, open: Range<usize>, missing: usize) -> Result<()> {
        let mut watch = self.watch.take().expect("the rules have patterns");
        self.gauge.cells.iter().for_each(|&cell| watch.toggle(cell));
        let mut living = self.offers[open.clone()].to_vec();
        if !watch.is_doomed() && !watch.is_doomed_by(living[0]) {
            self.grow_watched(&mut watch, &mut living, 0, open.end, missing)?;
        }
        self.gauge.cells.iter().for_each(|&cell| watch.toggle(cell));
        self.watch = Some(watch);
        Ok(())
    }

    /// Adds the living offer at `place`. Those after it are still open, and `end` sites have been offered in all.
    fn grow_watched(
        &mut self,
        watch: &mut Watch,
        living: &mut Vec<u32>,
        place: usize,
        end: usize,
        missing: usize,
    ) -> Result<()> {
        self.tick()?;
        let site = living[place];
        self.gauge.add(site);
        watch.toggle(site);
        if missing > 1 {
            let later = self.offer_around(site, end);
            let first = living.len();
            for open in place + 1..first {
                if !watch.is_doomed_by(living[open]) {
                    living.push(living[open]);
                }
            }
            living.extend(self.offers[end..later].iter().filter(|&&new| !watch.is_doomed_by(new)));
            for next in first..living.len() {
                self.grow_watched(watch, living, next, later, missing - 1)?;
            }
            living.truncate(first);
            self.withdraw(end, later);
        } else if !watch.is_broken() {
            self.visitor.visit(&mut self.gauge)?;
        }
        watch.toggle(site);
        self.gauge.remove();
        Ok(())
    }
}
