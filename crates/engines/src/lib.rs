//! The general engines, which know no kind of problem but only its instance; and the kinds that are built on them.

pub mod automata;
pub mod classes;
mod clock;
mod counter;
pub mod covers;
pub mod enumerate;
pub mod frontier;
pub mod lengths;
pub mod linear;
pub mod local;
mod pace;
pub mod plane;
pub mod puzzle;
pub mod sat;
mod search;
pub mod threshold;
pub mod vars;

pub use clock::Clock;
pub use pace::Pace;
