//! What each state carries: its best score, and how many ways there are to reach it with that.

use dashu_int::UBig;

use quadrille_run::machine::prefetch;

use super::residues::Modulus;

const AHEAD: usize = 12;

/// Where the states of a layer come from. Without gains, nothing is added to the scores.
#[derive(Clone, Default)]
pub struct Edges {
    /// For each state, one source.
    pub first: Vec<u32>,
    pub first_gains: Vec<i64>,
    /// A state, and another of its sources.
    pub further: Vec<[u32; 2]>,
    pub further_gains: Vec<i64>,
}

impl Edges {
    pub fn resize(&mut self, states: usize, further: usize, has_gains: bool) {
        self.first.resize(states, 0);
        self.further.resize(further, [0; 2]);
        if has_gains {
            self.first_gains.resize(states, 0);
            self.further_gains.resize(further, 0);
        }
    }

    pub fn bytes(&self) -> usize {
        4 * self.first.capacity()
            + 8 * (self.first_gains.capacity() + self.further.capacity() + self.further_gains.capacity())
    }

    /// The most sources that a state has.
    pub fn most_sources(&self) -> usize {
        let mut counts = vec![1u32; self.first.len()];
        self.further.iter().for_each(|edge| counts[edge[0] as usize] += 1);
        counts.into_iter().max().unwrap_or(1) as usize
    }
}

/// A row for each state: its score if there are scores, and then its count, the least significant word first.
#[derive(Clone)]
pub struct Values {
    pub is_scored: bool,
    pub limbs: usize,
    pub rows: Vec<u64>,
    /// No count has more bits.
    pub bits: usize,
    /// If there is one, each count is only congruent to the true one, and has at most one limb more than this.
    pub modulus: Option<Modulus>,
}

/// Returns the next carry.
#[inline(always)]
pub fn add_limb(limb: &mut u64, other: u64, carry: u128) -> u128 {
    let sum = carry + u128::from(*limb) + u128::from(other);
    *limb = sum as u64;
    sum >> 64
}

#[inline(always)]
fn add(sum: &mut [u64], other: &[u64]) {
    let mut carry = 0;
    for (limb, &other) in sum.iter_mut().zip(other) {
        carry = add_limb(limb, other, carry);
    }
}

/// Counts alone, of a length that is known to the compiler.
fn sum_fixed<const L: usize>(sources: &[u64], edges: &Edges, sums: &mut [u64]) {
    let (sources, sums) = (sources.as_chunks::<L>().0, sums.as_chunks_mut::<L>().0);
    for (state, (sum, &source)) in sums.iter_mut().zip(&edges.first).enumerate() {
        edges.first.get(state + AHEAD).inspect(|&&later| prefetch(sources, later as usize));
        *sum = sources[source as usize];
    }
    for (index, &[state, source]) in edges.further.iter().enumerate() {
        if let Some(later) = edges.further.get(index + AHEAD) {
            prefetch(sums, later[0] as usize);
            prefetch(sources, later[1] as usize);
        }
        add(&mut sums[state as usize], &sources[source as usize]);
    }
}

fn sum_any(sources: &[u64], edges: &Edges, sums: &mut [u64], stride: usize, is_scored: bool) {
    let gain = |gains: &[i64], index: usize| gains.get(index).copied().unwrap_or(0);
    for (state, (sum, &source)) in sums.chunks_exact_mut(stride).zip(&edges.first).enumerate() {
        let source = &sources[source as usize * stride..][..stride];
        sum[0] = source[0].wrapping_add_signed(gain(&edges.first_gains, state));
        sum[1..].iter_mut().zip(&source[1..]).for_each(|(limb, &own)| *limb = own);
    }
    for (index, &[state, source]) in edges.further.iter().enumerate() {
        let (sum, source) =
            (&mut sums[state as usize * stride..][..stride], &sources[source as usize * stride..][..stride]);
        let score = source[0].wrapping_add_signed(gain(&edges.further_gains, index));
        if !is_scored {
            add(sum, source);
        } else if score == sum[0] {
            add(&mut sum[1..], &source[1..]);
        } else if score as i64 > sum[0] as i64 {
            sum[0] = score;
            sum[1..].iter_mut().zip(&source[1..]).for_each(|(limb, &own)| *limb = own);
        }
    }
}

impl Values {
    /// Of the one state before any step.
    pub fn start(is_scored: bool, is_counted: bool) -> Values {
        let is_scored = is_scored || !is_counted;
        Values {
            is_scored,
            limbs: is_counted.into(),
            rows: is_scored.then_some(0).into_iter().chain(is_counted.then_some(1)).collect(),
            bits: 1,
            modulus: None,
        }
    }

    pub fn stride(&self) -> usize {
        usize::from(self.is_scored) + self.limbs
    }

    pub fn score(&self, state: usize) -> i64 {
        if self.is_scored { self.rows[state * self.stride()] as i64 } else { 0 }
    }

    pub fn count(&self, state: usize) -> UBig {
        let limbs = &self.row(state)[usize::from(self.is_scored)..];
        UBig::from_le_bytes(&limbs.iter().flat_map(|limb| limb.to_le_bytes()).collect::<Vec<u8>>())
    }

    pub fn row(&self, state: usize) -> &[u64] {
        &self.rows[state * self.stride()..][..self.stride()]
    }

    /// Finds out how many bits the counts really have, after reducing them if they have outgrown their modulus.
    pub fn tighten(&mut self) {
        let stride = self.stride();
        let first_limb = usize::from(self.is_scored);
        if let Some(modulus) = self.modulus.filter(|modulus| self.limbs > modulus.limbs) {
            self.rows.chunks_exact_mut(stride).for_each(|row| modulus.reduce(&mut row[first_limb..]));
        }
        if self.limbs > 0 {
            let top = self.rows.chunks_exact(stride).fold(0, |top, row| top | row[stride - 1]);
            self.bits = 64 * self.limbs - top.leading_zeros() as usize;
        }
    }

    /// Makes sure that a sum of so many counts cannot overflow.
    fn make_room(&mut self, sources: usize) {
        let more = sources.next_power_of_two().ilog2() as usize;
        let is_short = |values: &Values| values.limbs > 0 && values.bits + more > 64 * values.limbs;
        if is_short(self) {
            self.tighten();
        }
        if is_short(self) {
            let stride = self.stride();
            let mut rows = vec![0; self.rows.len() / stride * (stride + 1)];
            for (new, old) in rows.chunks_exact_mut(stride + 1).zip(self.rows.chunks_exact(stride)) {
                new[..stride].copy_from_slice(old);
            }
            self.rows = rows;
            self.limbs += 1;
        }
        self.bits += more;
    }

    /// Moves on to the layer that `edges` lead to. No state has more than `sources`. `spare` is memory to use again.
    pub fn follow(&mut self, edges: &Edges, sources: usize, spare: &mut Vec<u64>) {
        self.make_room(sources);
        let stride = self.stride();
        let words = edges.first.len() * stride;
        if spare.capacity() < words {
            // Its contents are not wanted, so it is freed before the larger one is made.
            *spare = Vec::new();
            spare.reserve_exact(words + words / 8);
        }
        spare.resize(words, 0);
        macro_rules! by_length {
            ($($limbs:literal)*) => {
                match stride {
                    $($limbs if !self.is_scored => sum_fixed::<$limbs>(&self.rows, edges, spare),)*
                    _ => sum_any(&self.rows, edges, spare, stride, self.is_scored),
                }
            };
        }
        by_length!(1 2 3 4 5 6 7 8 9 10 11 12);
        std::mem::swap(&mut self.rows, spare);
    }
}
