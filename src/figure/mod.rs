//! Boards as people see them: grids of text written and read, rows of JSON, and pictures. No kind is known here.

mod background;
pub mod grid;
pub mod heat;
mod pasted;
pub mod png;
pub mod rows;
mod scene;
pub mod svg;

pub use background::{PALE_TO_DEEP, PIECES, TILES, background};
pub use heat::ValueMap;
pub use pasted::{Pasted, Section};
pub use scene::{Colour, INK, Layout, PAPER, RULING, Scene, Shape, blend, text_width};
