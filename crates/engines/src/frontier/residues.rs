//! Counting modulo several numbers, so that each job holds short counts, and putting the results together.
//!
//! The moduli need only have no common factors. Each is just below a power of 2^64, which makes reducing cheap.
//! Stored splits name them by their rank, so they never change.

use dashu_base::Gcd;
use dashu_int::UBig;
use dashu_int::fast_div::ConstDivisor;

/// 2^(64 `limbs`) − `gap`.
#[derive(Clone, Copy, Debug)]
pub struct Modulus {
    pub limbs: usize,
    pub gap: u64,
}

impl Modulus {
    fn value(self) -> UBig {
        (UBig::ONE << (64 * self.limbs)) - self.gap
    }

    /// Clears the last limb of a count that has one more than the modulus.
    #[inline]
    pub fn reduce(self, count: &mut [u64]) {
        let (top, others) = count.split_last_mut().expect("a count has limbs");
        while *top != 0 {
            let mut carry = u128::from(*top) * u128::from(self.gap);
            for limb in others.iter_mut() {
                carry += u128::from(*limb);
                *limb = carry as u64;
                carry >>= 64;
            }
            *top = carry as u64;
        }
    }
}

pub struct Residues {
    pub moduli: Vec<Modulus>,
    pub product: UBig,
}

impl Residues {
    /// The greatest `count` odd moduli of this length that have no common factor, taken greedily.
    pub fn new(limbs: usize, count: usize) -> Residues {
        let mut residues = Residues { moduli: Vec::new(), product: UBig::ONE };
        let mut gap = 1;
        while residues.moduli.len() < count {
            let modulus = Modulus { limbs, gap };
            if (&residues.product).gcd(modulus.value()) == UBig::ONE {
                residues.product *= modulus.value();
                residues.moduli.push(modulus);
            }
            gap += 2;
        }
        residues
    }

    /// What a count, known only modulo one of the moduli, adds to the whole. By the Chinese remainder theorem, those
    /// parts add up to the count, modulo the product.
    pub fn part(&self, rank: usize, count: &UBig) -> UBig {
        let modulus = self.moduli[rank].value();
        let others = &self.product / &modulus;
        let ring = ConstDivisor::new(modulus);
        let inverse = ring.reduce(others.clone()).inv().expect("the moduli have no common factor");
        (ring.reduce(count.clone()) * inverse).residue() * others
    }
}
