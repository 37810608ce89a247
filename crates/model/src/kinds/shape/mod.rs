//! Polyforms with a property.

pub mod referee;
mod rules;

pub use rules::{KEYS, RESERVED, Shape};
