//! Branch and bound on the need with the fewest items left, for when a few items meet many needs each.

use std::cmp::Reverse;

use itertools::Itertools;

use quadrille_model::board::Permutation;
use quadrille_model::diagnostic::Result;
use quadrille_model::groups::Groups;

use super::Tracker;
use super::cover::{Cover, Incidence, Items};

struct Brancher {
    /// The items of each need, the needs of each item, and the items that each rules out.
    needs: Vec<Items>,
    meets: Vec<Items>,
    bars: Vec<Items>,
    /// For each item, its images under the symmetries.
    orbits: Vec<Items>,
    /// The share of the tree that is done, if all children of a node count alike.
    done: f64,
    /// The effort at which this tree was begun.
    began: u64,
    /// How many times over the trees still to come are thought to cost as much as this one.
    to_come: f64,
}

/// Allows one more item at a time. Ends once the tracker has the fewest, and a choice of so many if there is one.
pub fn search(cover: &Cover, symmetries: &[Permutation], tracker: &mut Tracker) -> Result<()> {
    let items = cover.items();
    let Incidence { needs, meets, bars, takeable: open } = Incidence::of(cover);
    let mut joined = Groups::new(items);
    for (item, &image) in symmetries.iter().flat_map(|images| images.iter().enumerate()) {
        joined.join(item, image as usize);
    }
    let orbit_of = (0..items).map(|item| joined.leader(item)).collect_vec();
    let orbits = orbit_of.iter().map(|own| orbit_of.iter().positions(|other| other == own).collect()).collect();
    let mut brancher = Brancher { needs, meets, bars, orbits, done: 0.0, began: 0, to_come: 1.0 };
    let width = cover.needs.iter().map(Vec::len).min().unwrap_or(1) as f64;
    while let (count, best) = tracker.bounds()
        && count < best.unwrap_or(items + 1)
    {
        (brancher.done, brancher.began) = (0.0, tracker.spent);
        // The best choice so far is often not the best there is, so only the next tree is reckoned with.
        brancher.to_come = if best == Some(count + 1) { 1.0 } else { (width / 2.0).max(2.0) };
        match brancher.take(tracker, count, Items::EMPTY, open, (0..cover.needs.len()).collect(), 1.0)? {
            Some(taken) => tracker.found(taken)?,
            None => tracker.at_least(count + 1)?,
        }
    }
    Ok(())
}

impl Brancher {
    /// Adds at most `count` items of `open` to `taken`, so that they meet the `unmet` needs.
    fn take(
        &mut self,
        tracker: &mut Tracker,
        count: usize,
        taken: Items,
        mut open: Items,
        unmet: Items,
        share: f64,
    ) -> Result<Option<Items>> {
        let (wanted, done) = (unmet.len(), self.done);
        if wanted == 0 || count == 0 {
            return Ok((wanted == 0).then_some(taken));
        } else if count == 1 {
            tracker.work(60)?;
            let shared = unmet
                .members()
                .try_fold(open, |open, need| Some(open & self.needs[need]).filter(|set| !set.is_empty()));
            return Ok(shared.and_then(|mut shared| shared.pop()).map(|item| taken.with(item)));
        }
        tracker.work(12 * (open.len() + wanted))?;
        let mut gains = open.members().map(|item| (Reverse((self.meets[item] & unmet).len()), item)).collect_vec();
        if gains.len() >= count {
            gains.select_nth_unstable(count - 1);
        }
        // An item is of no use if it and the best of the others together meet too few.
        let others: usize = gains.iter().take(count - 1).map(|gain| gain.0.0).sum();
        gains.retain(|gain| gain.0.0 > 0 && gain.0.0 + others >= wanted);
        open = gains.iter().map(|gain| gain.1).collect();
        let choices = unmet.members().map(|need| self.needs[need] & open).min_by_key(|choices| choices.len());
        gains.retain(|gain| choices.is_some_and(|choices| choices.has(gain.1)));
        gains.sort_unstable();
        for (tried, &(_, item)) in gains.iter().enumerate() {
            if !open.has(item) {
                continue;
            }
            let share = share / gains.len() as f64;
            self.done = done + share * tried as f64;
            if self.done > 0.0 {
                let cost = (tracker.spent - self.began) as f64 / self.done;
                tracker.projected = self.began as f64 + cost * self.to_come;
            }
            let (child, rest) = (taken.with(item), open - self.bars[item].with(item));
            if let Some(found) = self.take(tracker, count - 1, child, rest, unmet - self.meets[item], share)? {
                return Ok(Some(found));
            }
            // No choice has this item. At the root, then, none has an image of it.
            open = open - if taken.is_empty() { self.orbits[item] } else { Items::EMPTY.with(item) };
        }
        Ok(None)
    }
}
