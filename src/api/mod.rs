//! All that is public. The command line uses nothing else.

mod describe;
mod dimacs;
mod jobs;
mod manifest;
mod numbers;
mod opb;
mod options;
mod outcome;
mod proving;
mod recomputing;
pub mod register;
mod slurm;
mod solutions;
mod sweep;
mod theorem;
mod verifying;

use std::path::Path;

use quadrille_model::diagnostic::{Result, Source};
use quadrille_model::lang;
use quadrille_run::{self as run, Command, Incumbent, Question, Session, TermsWanted};

use crate::model::Model;

pub use dimacs::{decode, encode, write_dimacs};
pub use jobs::{Division, merge, split, work};
pub use numbers::{Integer, Number};
pub use opb::{encode_as, write_numbered_opb, write_opb};
pub use options::{Options, RecipeName};
pub use outcome::Outcome;
pub use solutions::{Solution, Solutions, solutions};
pub use sweep::{Action, Report};
pub use theorem::Theorem;

fn session<'a>(command: Command, settings: &'a [lang::Model], options: &'a run::Options) -> Result<Session<'a>> {
    Session::new(command, settings, options, register::REGISTER)
}

fn ask(
    command: Command,
    model: &Model,
    options: &Options,
    answer: &(dyn Fn(Question) -> Result<run::Outcome> + Sync),
) -> Result<Outcome> {
    session(command, std::slice::from_ref(&model.0), &options.0)?.ask(&model.0, answer).map(Outcome)
}

fn replay(question: Question, board: &Source) -> Result<run::Outcome> {
    Incumbent::legal(question, question.check_text(board)?)
}

/// The answer with its witness. Running out of time is not an error, but [`Status::Stopped`](crate::Status::Stopped).
pub fn solve(model: &Model, options: &Options) -> Result<Outcome> {
    ask(Command::Solve, model, options, &answer)
}

/// Keeps all of a game's terms, and enough of its values for a picture if there are not too many.
fn answer(question: Question) -> Result<run::Outcome> {
    let terms = TermsWanted { kept: usize::MAX, mapped_cells: quadrille_model::limits::PIXELS, stream: None };
    Question { terms, ..question }.answer()
}

/// The number of solutions, or of optimal ones where something is optimised.
///
/// ```
/// let queens = quadrille::Model::built_in("A000170")?.with_param("n", 8)?;
/// let outcome = quadrille::count(&queens, &quadrille::Options::new().up_to_symmetry())?;
/// assert_eq!(outcome.value().as_deref(), Some("12"));
/// # Ok::<(), quadrille::Error>(())
/// ```
pub fn count(model: &Model, options: &Options) -> Result<Outcome> {
    ask(Command::Count, model, options, &answer)
}

/// Solves, then writes a certificate in a new or empty directory, and checks it.
///
/// ```
/// use quadrille::{Evidence, Model, Options};
///
/// let folder = tempfile::tempdir().unwrap();
/// quadrille::prove(&Model::built_in("A250000")?.with_param("n", 5)?, &Options::new(), folder.path())?;
/// let checked = quadrille::verify(folder.path(), &Options::new())?;
/// assert_eq!((checked.value().as_deref(), checked.evidence()), (Some("4"), Some(Evidence::Certified)));
/// # Ok::<(), quadrille::Error>(())
/// ```
pub fn prove(model: &Model, options: &Options, directory: impl AsRef<Path>) -> Result<Outcome> {
    let directory = directory.as_ref();
    ask(Command::Prove, model, options, &|question| proving::prove(question, directory))
}

/// Checks a certificate, and trusts no solver. One that is wrong gives an error of kind
/// [`Wrong`](crate::ErrorKind::Wrong). One that is too new or too large for this release gives [`Input`](crate::ErrorKind::Input).
pub fn verify(directory: impl AsRef<Path>, options: &Options) -> Result<Outcome> {
    verifying::verify(directory.as_ref(), &options.0).map(Outcome)
}

/// Replays a board, given as a grid or as a JSON result. An illegal one gives an error that names the broken rule.
///
/// ```
/// let model = quadrille::Model::built_in("A337663")?;
/// assert_eq!(quadrille::check(&model, "1 2 1\n. 4 .").unwrap_err().kind(), quadrille::ErrorKind::Wrong);
/// assert_eq!(quadrille::check(&model, "1 2 1\n3 . .")?.value().as_deref(), Some("3"));
/// # Ok::<(), quadrille::Error>(())
/// ```
pub fn check(model: &Model, board: &str) -> Result<Outcome> {
    let text = Source::new("the board", board);
    ask(Command::Check, model, &Options::new().threads(1), &|question| replay(question, &text))
}
