//! The model language: the TOML document, the parser, the evaluator, and the tables that every kind shares.

mod board;
mod document;
pub mod eval;
pub mod keys;
mod model;
mod reader;
mod settings;
pub mod syntax;

pub use board::{AXES, GRAPH_KEYS, check_graph_is_alone, graph_key, short_side_warning};
pub use document::Item;
pub use model::Model;
pub use reader::Reader;
pub use settings::{Params, show_params};
