//! The checker of certificates, with the stored formats and the frozen recipes that it needs.
//!
//! A certificate trusts this crate and `quadrille-model`, and nothing else of Quadrille. Neither holds a solver or a
//! search. Begin with [`certificate`], and see [`bound`] for why no other crate can call a result certified.

pub mod bound;
pub mod certificate;
pub mod cnf;
pub mod dual;
pub mod files;
pub mod lrat;
pub mod opb;
pub mod plane;
pub mod recipes;
pub mod store;
pub mod sweep;
pub mod symmetry;
