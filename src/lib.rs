//! Exact answers and checkable certificates for problems on lattices.
//!
//! A [`Model`] is a TOML file in the language of `docs/language.md`. [`solve`], [`count`], [`prove`], [`verify`]
//! and [`check`] do what the commands of those names do, and give an [`Outcome`].
//!
//! ```
//! use quadrille::{Model, Options, Status};
//!
//! let model = Model::built_in("A337663")?.with_param("n", 2)?;
//! let outcome = quadrille::solve(&model, &Options::new())?;
//! assert_eq!(outcome.status(), Status::Optimal);
//! assert_eq!(outcome.value().as_deref(), Some("16"));
//! println!("{outcome}");
//! # Ok::<(), quadrille::Error>(())
//! ```

mod api;
mod board;
mod budget;
#[cfg(feature = "cli")]
mod cli;
mod diagnostic;
mod engines;
mod figure;
mod files;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzz;
mod groups;
mod ir;
mod kinds;
mod lang;
mod limits;
mod machine;
#[cfg(test)]
mod random;
mod report;
mod run;
mod sat;
mod store;

pub use api::{Action, Division, Report, check, count, encode, merge, prove, solve, split, verify, work};
pub use budget::{Interrupt, Progress};
#[cfg(feature = "cli")]
pub use cli::run_command_line;
pub use diagnostic::{Error, ErrorKind, Result, Source};
pub use lang::{Model, Sweep};
pub use report::{Console, Ending, Format, Output, Part};
pub use run::{Command, Engine, Evidence, Options, Outcome, RecipeName, Status};
