//! Dense ranks for keys, in the order in which they first come.

use quadrille_run::machine::prefetch;

use crate::frontier::expand::hash;

const LEAST_SLOTS: usize = 64;

pub struct Numbering<const W: usize> {
    pub keys: Vec<[u64; W]>,
    /// Open addressing, at most a quarter full: a rank counted from 1, or else 0.
    table: Vec<u32>,
}

impl<const W: usize> Numbering<W> {
    pub fn new() -> Self {
        Numbering { keys: Vec::new(), table: vec![0; LEAST_SLOTS] }
    }

    pub fn clear(&mut self) {
        self.keys.clear();
        self.table.fill(0);
    }

    pub fn bytes(&self) -> usize {
        8 * W * self.keys.capacity() + 4 * self.table.len()
    }

    /// Replaces `ranks` by those of the keys.
    #[inline(never)]
    pub fn rank_all(&mut self, keys: &[[u64; W]], ranks: &mut Vec<u32>) {
        // A first guess has no branch, so its loads overlap. It is nearly always right.
        ranks.clear();
        ranks.extend(keys.iter().map(|key| {
            let guess = self.table[self.home(key)].wrapping_sub(1);
            prefetch(&self.keys, guess as usize);
            guess
        }));
        for (rank, key) in ranks.iter_mut().zip(keys) {
            if !self.keys.get(*rank as usize).is_some_and(|known| are_equal(known, key)) {
                *rank = self.rank(key);
            }
        }
    }

    #[inline(always)]
    pub fn rank(&mut self, key: &[u64; W]) -> u32 {
        let at = self.slot(key);
        if self.table[at] != 0 {
            return self.table[at] - 1;
        }
        self.keys.push(*key);
        self.table[at] = self.keys.len() as u32;
        if 4 * self.keys.len() > self.table.len() {
            self.grow();
        }
        self.keys.len() as u32 - 1
    }

    #[inline(always)]
    fn home(&self, key: &[u64; W]) -> usize {
        // The highest bits of the hash are the same throughout a partition.
        (hash(key) >> 20) as usize & (self.table.len() - 1)
    }

    /// Where the key is, or would go.
    #[inline(always)]
    fn slot(&self, key: &[u64; W]) -> usize {
        let mut at = self.home(key);
        while self.table[at] != 0 && !are_equal(&self.keys[self.table[at] as usize - 1], key) {
            at = (at + 1) & (self.table.len() - 1);
        }
        at
    }

    #[cold]
    fn grow(&mut self) {
        self.table = vec![0; 4 * self.table.len()];
        for (key, entry) in self.keys.iter().zip(1..) {
            let at = self.slot(key);
            self.table[at] = entry;
        }
    }
}

/// With one branch, and no call.
#[inline(always)]
fn are_equal<const W: usize>(a: &[u64; W], b: &[u64; W]) -> bool {
    a.iter().zip(b).fold(0, |all, (a, b)| all | (a ^ b)) == 0
}
