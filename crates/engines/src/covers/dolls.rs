//! Russian doll search, for needs of a few items each (Verfaillie, Lemaître and Schiex; Östergård for cliques).
//!
//! It finds the most items that can be left among the last one, the last two, and so on. Each answer is the one before
//! or one more, and the earlier answers bound what the rest of a choice can add.

use quadrille_model::diagnostic::Result;

use super::Tracker;
use super::cover::Cover;
use super::set::Set;

/// The growth of the effort is judged over so many items.
const SPAN: usize = 12;
/// The growth to come, in bits, beside that.
const SLOWING: f64 = 0.7;

struct Dolls<const W: usize> {
    /// For each item, the needs in which it is the last but one: their other items, and their last.
    closing: Vec<Vec<(Set<W>, Set<W>)>>,
    /// For each item, the most that can be left from it on.
    most: Vec<usize>,
}

/// Ends once the tracker has the fewest items and a choice of so many. There must be no conflicts.
pub fn search<const W: usize>(cover: &Cover, tracker: &mut Tracker) -> Result<()> {
    let (items, all) = (cover.items(), (0..cover.items()).collect::<Set<W>>());
    let (mut dolls, mut leavable) = (Dolls { closing: vec![Vec::new(); items], most: vec![0; items + 1] }, all);
    for need in &cover.needs {
        let (last, others) = (Set::EMPTY.with(need[need.len() - 1]), &need[..need.len() - 1]);
        match others.last() {
            Some(&closer) => dolls.closing[closer].push((others.iter().copied().collect(), last)),
            None => leavable = leavable - last,
        }
    }
    tracker.found(all)?;
    let mut efforts = Vec::new();
    for first in (0..items).rev() {
        let (wanted, later) = (dolls.most[first + 1] + 1, leavable & (first + 1..items).collect());
        let left = if leavable.has(first) { dolls.leave(tracker, first, Set::EMPTY, later, wanted)? } else { None };
        dolls.most[first] = wanted - usize::from(left.is_none());
        left.map(|left| tracker.found(all - left)).transpose()?;
        tracker.at_least(items - first - dolls.most[first])?;
        efforts.push(tracker.spent as f64 + 100.0);
        let (now, then) = (efforts[efforts.len() - 1], efforts[efforts.len().saturating_sub(SPAN + 1)]);
        tracker.projected = now * (now / then).powf(SLOWING * first as f64 / SPAN as f64);
    }
    Ok(())
}

impl<const W: usize> Dolls<W> {
    /// Adds `wanted` items to `left`: this one, and others from `open`, which come after it.
    fn leave(
        &self,
        tracker: &mut Tracker,
        item: usize,
        left: Set<W>,
        mut open: Set<W>,
        wanted: usize,
    ) -> Result<Option<Set<W>>> {
        let (left, wanted) = (left.with(item), wanted - 1);
        if wanted == 0 {
            return Ok(Some(left));
        }
        tracker.work(8 + W * self.closing[item].len())?;
        for &(others, last) in &self.closing[item] {
            open = open - std::hint::select_unpredictable((others - left).is_empty(), last, Set::EMPTY);
        }
        for _ in wanted..=open.len() {
            let Some(next) = open.pop().filter(|&next| self.most[next] >= wanted) else { break };
            if let Some(left) = self.leave(tracker, next, left, open, wanted)? {
                return Ok(Some(left));
            }
        }
        Ok(None)
    }
}
