//! The tests of `quadrille-engines`. They stand outside the library, so that it is compiled only once.

mod commands;
mod covers;
mod encoding;
mod enumerate;
mod flips;
mod frontier;
mod graphs;
mod leaps;
mod lengths;
mod linear;
mod local;
mod opb;
mod plane;
mod puzzle;
mod samples;
mod spellings;
mod sweeps;
mod symmetry;
mod thresholds;
mod vars;
