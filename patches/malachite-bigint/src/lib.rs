//! Stands in for the crate of this name, which is itself a copy of num-bigint's interface.

pub use num_bigint::{BigInt, BigUint, Sign};
