//! The one evaluator of expressions and pieces.
//!
//! A value is concrete, or a node of [`crate::ir`]. With every variable bound to a number the graph
//! stays empty, and the evaluator is a plain interpreter: that is how the referee uses it.

mod board_functions;
mod cell_rules;
mod evaluator;
mod explain;
mod function;
mod functions;
mod graphs;
pub mod integers;
mod links;
mod loops;
mod networks;
mod operators;
mod patterns;
mod piece;
mod plain;
mod plane;
mod scope;
mod sequences;
mod sets;
mod shapes;
mod strip;
mod subscripts;
mod value;

pub use cell_rules::CellRule;
pub use evaluator::Evaluator;
pub use function::IntFunction;
pub use scope::{Formula, Meaning, Scope};
pub use shapes::{Pieces, Subject};
pub use value::Value;
