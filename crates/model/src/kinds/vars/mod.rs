//! Any rule over variables.

mod compile;
mod flips;
mod generators;
pub mod json;
pub mod referee;
mod rules;
mod symmetry;
pub mod uniform;
pub mod updates;
mod variables;

pub use compile::{root, symbolic};
pub use flips::FLIP_KEYS;
pub use rules::{CONSTRAINTS, GOAL, KEYS, SCALARS, SYMMETRIES, SYMMETRY, VARS, Vars, read_constraints, read_goal};
pub use symmetry::GROUP;
pub use variables::{declare, read_range};
