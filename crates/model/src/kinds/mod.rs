//! The kinds of problem. Each folder holds the keys of one kind, the rules that they give, and its referee.

pub mod game;
pub mod plane;
pub mod puzzle;
pub mod shape;
pub mod stones;
pub mod vars;
pub mod walk;
