//! Small numbers for the empty cells that one run of [`super::tails`] meets, so that their loads fill a few vectors.

use super::tables::{OCCUPIED, Tables};

pub const WORDS: usize = 4;
pub const SLOTS: usize = 64 * WORDS;
/// The last number is no cell's.
pub const NO_SLOT: usize = SLOTS - 1;

pub type Set = [u64; WORDS];

#[inline(always)]
pub fn contains(set: &Set, slot: usize) -> bool {
    set[slot / 64] >> (slot % 64) & 1 == 1
}

#[inline(always)]
pub fn flip(set: &mut Set, slot: usize) {
    set[slot / 64] ^= 1 << (slot % 64);
}

#[inline(always)]
pub fn both(a: &Set, b: &Set) -> Set {
    std::array::from_fn(|word| a[word] & b[word])
}

/// Removes the least slot, and gives it.
#[inline(always)]
pub fn pop(set: &mut Set) -> Option<usize> {
    let word = (0..WORDS).fold(0u32, |used, word| used | u32::from(set[word] != 0) << word).trailing_zeros() as usize;
    let bits = set.get_mut(word)?;
    let slot = 64 * word + bits.trailing_zeros() as usize;
    *bits &= *bits - 1;
    Some(slot % SLOTS)
}

/// What a stone on one slot does.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Effect {
    pub near: Set,
    /// The same set for vectors of 32 bytes: bit `slot / 32` of byte `slot % 32`.
    pub near_by_lane: [u8; 32],
    /// Every slot but its own.
    pub others: Set,
}

impl Effect {
    pub const NONE: Effect = Effect { near: [0; WORDS], near_by_lane: [0; 32], others: [!0; WORDS] };

    pub fn add_near(&mut self, slot: usize) {
        flip(&mut self.near, slot);
        self.near_by_lane[slot % 32] ^= 1 << (slot / 32);
    }
}

pub struct Slots {
    /// The slot of each cell of the arena.
    numbers: Vec<u8>,
    pub cells: Vec<u16>,
    /// Whether a slot's neighbours all have slots, and its effect is made.
    pub is_open: [bool; SLOTS],
    pub effects: [Effect; SLOTS],
}

impl Slots {
    pub fn new(cells: usize) -> Slots {
        let (numbers, mut effects) = (vec![NO_SLOT as u8; cells], [Effect::NONE; SLOTS]);
        effects.iter_mut().enumerate().for_each(|(slot, effect)| flip(&mut effect.others, slot));
        Slots { numbers, cells: Vec::new(), is_open: [false; SLOTS], effects }
    }

    pub fn clear(&mut self) {
        self.cells.drain(..).for_each(|cell| self.numbers[usize::from(cell)] = NO_SLOT as u8);
        self.is_open = [false; SLOTS];
    }

    /// The slot of a cell, unless it has none and none is left.
    #[inline]
    pub fn number(&mut self, cell: u16) -> Option<usize> {
        let number = &mut self.numbers[usize::from(cell)];
        if usize::from(*number) == NO_SLOT {
            *number = (self.cells.len() < NO_SLOT).then_some(self.cells.len() as u8)?;
            self.cells.push(cell);
        }
        Some(usize::from(*number))
    }

    /// Prepares a slot for a stone. False if its neighbours do not fit.
    #[inline(always)]
    pub fn open(&mut self, slot: usize, tables: &Tables, loads: &[u32]) -> bool {
        self.is_open[slot] || self.make_effect(slot, tables, loads)
    }

    fn make_effect(&mut self, slot: usize, tables: &Tables, loads: &[u32]) -> bool {
        let cell = self.cells[slot];
        self.effects[slot] = Effect { others: self.effects[slot].others, ..Effect::NONE };
        for &other in tables.reach.of(cell).iter().filter(|&&other| loads[usize::from(other)] < OCCUPIED) {
            let Some(number) = self.number(other) else { return false };
            self.effects[slot].add_near(number);
        }
        self.is_open[slot] = !tables.is_border[usize::from(cell)];
        self.is_open[slot]
    }
}
