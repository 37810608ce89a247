//! Taking the values of several groups of states through a step at once, one group in each lane of a vector.
//!
//! The code is plain loops over arrays. It is compiled once for each set of vector instructions.

use std::array::from_fn;

use quadrille_run::machine::{InstructionSet, Vectors};

use crate::frontier::values;

pub const LANES: usize = 8;
/// The score in a lane that lacks a state. No true score is so low.
const ABSENT: u64 = i64::MIN as u64;

/// One word of the row of each group.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Vector(pub [u64; LANES]);

const ZEROS: Vector = Vector([0; LANES]);

/// The transitions of one step, between inner parts that are given by their ranks.
pub struct Arrows {
    /// Where those of each source begin, and where the last one's end.
    pub starts: Vec<u32>,
    pub targets: Vec<u32>,
    pub gains: Vec<i64>,
}

impl Arrows {
    pub fn new() -> Arrows {
        Arrows { starts: vec![0], targets: Vec::new(), gains: Vec::new() }
    }

    pub fn sources(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn bytes(&self) -> usize {
        4 * (self.starts.capacity() + self.targets.capacity()) + 8 * self.gains.capacity()
    }
}

/// The inner parts that any of the groups has. The lists may be longer than `length`.
#[derive(Default)]
struct Front {
    length: usize,
    /// Each part's rank, and a bit for each lane that has it.
    parts: Vec<(u32, u32)>,
    rows: Vec<Vector>,
}

impl Front {
    #[inline(always)]
    fn make_room(&mut self, length: usize, stride: usize) {
        if self.parts.len() < length {
            self.grow(length + length / 4, stride);
        }
    }

    #[cold]
    fn grow(&mut self, length: usize, stride: usize) {
        self.parts.resize(length, (0, 0));
        self.rows.resize(length * stride, ZEROS);
    }
}

pub struct Lanes {
    is_scored: bool,
    stride: usize,
    vectors: Vectors,
    front: Front,
    spare: Front,
    /// By rank, a part's place in the front, counted from 1; or else 0.
    places: Vec<u32>,
}

impl Lanes {
    pub fn new(is_scored: bool, stride: usize, vectors: Vectors) -> Lanes {
        Lanes { is_scored, stride, vectors, front: Front::default(), spare: Front::default(), places: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Vector>() * (self.front.rows.capacity() + self.spare.rows.capacity()) + 4 * self.places.len()
    }

    /// Empties the lanes. All ranks from now on are below `ranks`.
    pub fn clear(&mut self, ranks: usize) {
        self.forget_places();
        self.front.length = 0;
        self.places.resize(ranks.max(self.places.len()), 0);
    }

    #[inline(always)]
    fn forget_places(&mut self) {
        for &(rank, _) in &self.front.parts[..self.front.length] {
            self.places[rank as usize] = 0;
        }
    }

    /// Puts a state of an open part in a lane. Its row may have fewer limbs than the lanes. Returns whether the state is new there.
    #[inline(always)]
    pub fn load(&mut self, rank: u32, lane: usize, row: &[u64]) -> bool {
        let place = self.places[rank as usize] as usize - 1;
        let own = &mut self.front.rows[place * self.stride..][..self.stride];
        let present = &mut self.front.parts[place].1;
        let is_new = *present >> lane & 1 == 0;
        *present |= 1 << lane;
        let lane = lane % LANES;
        if !is_new && self.is_scored && (row[0] as i64) < own[0].0[lane] as i64 {
            return false;
        }
        if is_new || (self.is_scored && row[0] != own[0].0[lane]) {
            own.iter_mut().zip(row).for_each(|(vector, &word)| vector.0[lane] = word);
            // A worse score's count may have grown longer.
            own[row.len()..].iter_mut().filter(|_| !is_new).for_each(|vector| vector.0[lane] = 0);
            return is_new;
        }
        let mut carry = 0u128;
        for (word, vector) in own.iter_mut().enumerate().skip(usize::from(self.is_scored)) {
            carry = values::add_limb(&mut vector.0[lane], row.get(word).copied().unwrap_or(0), carry);
        }
        false
    }

    /// Makes places for some parts, in lanes that are empty. The parts may repeat.
    #[inline(always)]
    pub fn open(&mut self, ranks: impl Iterator<Item = u32>) {
        let Lanes { front, places, stride, .. } = self;
        let mut length = 0;
        for rank in ranks {
            front.make_room(length + 1, *stride);
            let known = places[rank as usize];
            front.parts[length] = (rank, 0);
            length += usize::from(known == 0);
            places[rank as usize] = std::hint::select_unpredictable(known == 0, length as u32, known);
        }
        front.length = length;
        let rows = &mut front.rows[..length * *stride];
        rows.fill(ZEROS);
        if self.is_scored {
            rows.iter_mut().step_by(*stride).for_each(|score| *score = Vector([ABSENT; LANES]));
        }
    }

    /// Each part's rank, the lanes that have it, and its row.
    pub fn parts(&self) -> impl Iterator<Item = (u32, u32, &[Vector])> {
        let rows = self.front.rows.chunks_exact(self.stride);
        self.front.parts[..self.front.length].iter().zip(rows).map(|(&(rank, present), row)| (rank, present, row))
    }

    /// Takes some steps. Returns how many arrows were followed.
    pub fn follow(&mut self, steps: &[Arrows]) -> usize {
        match self.vectors.set() {
            InstructionSet::Portable => self.follow_steps(steps),
            // SAFETY: a `Vectors` names only instructions that this processor has.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => unsafe { self.follow_avx2(steps) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => unsafe { self.follow_avx512(steps) },
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn follow_avx2(&mut self, steps: &[Arrows]) -> usize {
        self.follow_steps(steps)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512vl")]
    fn follow_avx512(&mut self, steps: &[Arrows]) -> usize {
        self.follow_steps(steps)
    }

    #[inline(always)]
    fn follow_steps(&mut self, steps: &[Arrows]) -> usize {
        let mut followed = 0;
        for arrows in steps {
            self.forget_places();
            followed += if self.is_scored { self.step::<true>(arrows) } else { self.step::<false>(arrows) };
            std::mem::swap(&mut self.front, &mut self.spare);
        }
        followed
    }

    /// Whether a target is new is hard to guess, so both cases take the same path.
    #[inline(always)]
    fn step<const IS_SCORED: bool>(&mut self, arrows: &Arrows) -> usize {
        let Lanes { stride, front, spare: next, places, .. } = self;
        let stride = *stride;
        let mut length = 0;
        let mut followed = 0;
        for (&(rank, present), source) in front.parts[..front.length].iter().zip(front.rows.chunks_exact(stride)) {
            let own = arrows.starts[rank as usize] as usize..arrows.starts[rank as usize + 1] as usize;
            followed += own.len();
            next.make_room(length + own.len(), stride);
            for arrow in own {
                let target = arrows.targets[arrow];
                let known = places[target as usize] as usize;
                let place = std::hint::select_unpredictable(known == 0, length, known.wrapping_sub(1));
                let keep = u64::from(known != 0).wrapping_neg();
                length += usize::from(known == 0);
                places[target as usize] = place as u32 + 1;
                next.parts[place] = (target, next.parts[place].1 & keep as u32 | present);
                let sum = &mut next.rows[place * stride..][..stride];
                if IS_SCORED {
                    keep_best(sum, keep, source, arrows.gains[arrow]);
                } else {
                    add(sum, [keep; LANES], source, [u64::MAX; LANES]);
                }
            }
        }
        next.length = length;
        followed
    }
}

/// In each lane, the sum of two counts, each taken only where its mask is set.
#[inline(always)]
fn add(sum: &mut [Vector], keep: [u64; LANES], other: &[Vector], take: [u64; LANES]) {
    let mut carry = [0u64; LANES];
    for (Vector(sum), Vector(other)) in sum.iter_mut().zip(other) {
        let own: [u64; LANES] = from_fn(|lane| sum[lane] & keep[lane]);
        let both: [u64; LANES] = from_fn(|lane| own[lane].wrapping_add(other[lane] & take[lane]));
        let all: [u64; LANES] = from_fn(|lane| both[lane].wrapping_add(carry[lane]));
        carry = from_fn(|lane| u64::from((both[lane] < own[lane]) | (all[lane] < both[lane])));
        *sum = all;
    }
}

/// In each lane, the better of two scores, with the counts of those that reach it.
#[inline(always)]
fn keep_best(best: &mut [Vector], keep: u64, other: &[Vector], gain: i64) {
    let (Vector(score), counts) = best.split_first_mut().expect("a row has a score");
    let (Vector(offered), other_counts) = other.split_first().expect("a row has a score");
    let mask = |holds: bool| u64::from(holds).wrapping_neg();
    let own: [i64; LANES] = from_fn(|lane| (score[lane] & keep | ABSENT & !keep) as i64);
    let offered: [i64; LANES] =
        from_fn(|lane| offered[lane].wrapping_add(gain as u64 & mask(offered[lane] != ABSENT)) as i64);
    *score = from_fn(|lane| own[lane].max(offered[lane]) as u64);
    let keep = from_fn(|lane| keep & mask(own[lane] >= offered[lane]));
    add(counts, keep, other_counts, from_fn(|lane| mask(offered[lane] >= own[lane])));
}
