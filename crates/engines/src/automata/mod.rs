//! An instance as automata that read its variables in some order. The frontier engine and the direct search both
//! begin with these.

pub(crate) mod diagram;
pub mod domains;
pub(crate) mod machines;
pub mod orbits;
pub mod order;
mod running;
mod vertex_order;
