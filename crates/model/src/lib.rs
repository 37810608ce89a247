//! What a model means: its language, its boards, its rules, and the referees that replay a witness.
//!
//! Every answer trusts this crate. It holds no solver and no search.

pub mod board;
pub mod budget;
pub mod chain;
pub mod coloured;
pub mod diagnostic;
pub mod groups;
pub mod ir;
pub mod kinds;
pub mod lang;
pub mod limits;
pub mod problem;
pub mod sorting;
pub mod witness;
