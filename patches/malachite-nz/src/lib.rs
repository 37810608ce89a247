//! Stands in for the crate of this name, with the one type that veripb takes from it.

pub mod natural {
    pub use num_bigint::BigUint as Natural;
}
