//! Witnesses as people see them: text that is written and read, and pictures.

mod background;
mod graph_layout;
pub mod grid;
pub mod heat;
pub mod notation;
mod pasted;
pub mod png;
mod scene;
pub mod svg;

pub use background::{PALE_TO_DEEP, PIECES, TILES, background};
pub use pasted::{Pasted, Section};
pub use scene::{Colour, INK, Layout, PAPER, RULING, Scene, Shape, blend, text_width};
