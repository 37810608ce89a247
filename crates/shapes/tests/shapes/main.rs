//! The tests of `quadrille-shapes`. They stand outside the library, so that it is compiled only once.

mod counts;
mod patterns;
mod plain;
mod samples;
