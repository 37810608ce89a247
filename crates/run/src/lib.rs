//! Asking a question: choosing and racing engines, scheduling their units of work, and judging what they claim.
//!
//! Nothing here names an engine. Engines plug in through [`Kind`], [`Method`] and [`Divisible`]. The SAT solvers are
//! here too, since every kind that has a CNF is proved in the same way.

pub mod amounts;
pub mod checkpoint;
mod conclusion;
pub mod cubes;
mod finish;
mod incumbent;
pub mod invariance;
mod kind;
mod layer_file;
mod listing;
pub mod machine;
mod method;
mod options;
mod outcome;
mod partial;
mod question;
mod race;
pub mod refute;
pub mod sample;
mod schedule;
mod session;
pub mod shares;
pub mod solvers;
pub mod symmetry;
mod theorem;
pub mod time_slices;
mod usage;
pub mod veripb;

pub use cubes::{Cost, Prover};
pub use finish::{Finish, Tally, Terms};
pub use incumbent::Incumbent;
pub use kind::{Kind, Register};
pub use layer_file::LayerFile;
pub use method::Method;
pub use options::{Engine, Options, ProofKind, Sink};
pub use outcome::{Credits, Outcome, Status, Verdict};
pub use partial::{Best, Partial};
pub use question::{Question, TermsWanted};
pub use race::{Entrant, Racer, race};
pub use schedule::{Divisible, Plan, complete, execute};
pub use session::{STACK, Session};
pub use shares::{Help, Prospect};
pub use theorem::{Formulas, Theorem};
pub use usage::Command;
