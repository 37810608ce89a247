//! Exact answers and checkable certificates for problems on lattices.
//!
//! A [`Model`] is a TOML file in the language of `docs/language.md`. [`solve`], [`count`], [`prove`], [`verify`]
//! and [`check`] do what the commands of those names do, and give an [`Outcome`], whose values are [`Number`]s and
//! whose witness is a [`Solution`]. [`solutions`] visits boards one by one, and a [`Sweep`] answers many settings.
//! With [`Options::for_all`] the outcome is a [`Theorem`] about every length of a strip.
//!
//! ```
//! use quadrille::{Model, Options, Status};
//!
//! let model = Model::built_in("A337663")?.with_param("n", 2)?;
//! let outcome = quadrille::solve(&model, &Options::new())?;
//! assert_eq!(outcome.status(), Status::Optimal);
//! assert_eq!(outcome.number(), Some(16.into()));
//! println!("{outcome}");
//! # Ok::<(), quadrille::Error>(())
//! ```

#![warn(missing_docs)]

mod api;
#[cfg(feature = "cli")]
mod cli;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzz;
mod model;
mod report;

pub use api::{
    Action, Division, Integer, Number, Options, Outcome, RecipeName, Report, Solution, Solutions, Theorem, check,
    count, decode, encode, encode_as, merge, prove, solutions, solve, split, verify, work, write_dimacs,
    write_numbered_opb, write_opb,
};
#[cfg(feature = "cli")]
pub use cli::{run_arguments, run_command_line};
pub use model::{Model, Sweep};
pub use quadrille_check::bound::Evidence;
pub use quadrille_model::budget::{Interrupt, Progress};
pub use quadrille_model::diagnostic::{Error, ErrorKind, Result, Source, Stop};
pub use quadrille_model::ir::Key;
pub use quadrille_model::witness::{Array, Entries, Entry, Move};
pub use quadrille_run::{Command, Engine, ProofKind, Status};
pub use report::{Console, Ending, Format, Output, Part, Recurrence, Sheet};
