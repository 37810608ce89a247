//! An assignment as text and as a picture.

mod arrays;
mod lines;
mod on_graph;
pub mod picture;
pub mod text;
