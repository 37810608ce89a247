//! How a question is to be answered.

use std::path::PathBuf;
use std::time::Duration;

use quadrille_check::store;
use quadrille_model::budget::{Interrupt, Progress};
use quadrille_model::diagnostic::Source;
use quadrille_run::{self as run, Engine, ProofKind};

use super::Number;

/// A way to write a model as CNF. A released one gives the same clauses for ever.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum RecipeName {
    /// Every variable has a literal for each of its values.
    First,
    /// Wide variables are in binary, and colourings are shorter.
    #[default]
    Second,
    /// As the second, but stones in one cluster have each cell's total, so that a search can write the proof.
    Third,
    /// As the second, but products with many values are in binary too.
    Fourth,
    /// The fourth, with small rules written straight as clauses, and with any symmetry broken that is declared or found.
    Fifth,
}

impl RecipeName {
    fn stored(self) -> store::RecipeName {
        match self {
            RecipeName::First => store::RecipeName::First,
            RecipeName::Second => store::RecipeName::Second,
            RecipeName::Third => store::RecipeName::Third,
            RecipeName::Fourth => store::RecipeName::Fourth,
            RecipeName::Fifth => store::RecipeName::Fifth,
        }
    }
}

/// Settings for [`solve`](crate::solve), [`count`](crate::count), [`prove`](crate::prove) and [`verify`](crate::verify).
#[derive(Clone, Default)]
pub struct Options(pub(super) run::Options);

impl Options {
    /// The automatic engine, on every core, with no limit.
    pub fn new() -> Options {
        Options::default()
    }

    /// Chooses the method.
    pub fn engine(self, engine: Engine) -> Options {
        Options(run::Options { engine, ..self.0 })
    }

    /// Runs this program in place of the built-in `varisat`.
    pub fn solver(self, program: &str) -> Options {
        Options(run::Options { solver: (program != "varisat").then(|| program.to_owned()), ..self.0 })
    }

    /// Stops after this long, compiling included.
    pub fn time_limit(self, limit: Duration) -> Options {
        Options(run::Options { time_limit: Some(limit), ..self.0 })
    }

    /// Ends a [`Sweep`](crate::Sweep) after this long in all. The settings that are done keep their answers.
    pub fn total_time(self, limit: Duration) -> Options {
        Options(run::Options { total_time: Some(limit), ..self.0 })
    }

    /// Asks for a [`Theorem`](crate::Theorem) about every value of this parameter, from the model's own on.
    pub fn for_all(self, parameter: &str) -> Options {
        Options(run::Options { for_all: Some(parameter.to_owned()), ..self.0 })
    }

    /// Has that theorem decide a recurrence or a generating function, as an OEIS entry writes it.
    pub fn claim(self, formula: &str) -> Options {
        Options(run::Options { claim: Some(formula.to_owned()), ..self.0 })
    }

    /// Chooses the kind of proof that [`prove`](crate::prove) writes.
    pub fn proof(self, kind: ProofKind) -> Options {
        Options(run::Options { proof: Some(kind), ..self.0 })
    }

    /// Has [`prove`](crate::prove) certify what [`count`](crate::count) gives.
    pub fn prove_count(self) -> Options {
        Options(run::Options { proves_count: true, ..self.0 })
    }

    /// Uses at most this many threads.
    pub fn threads(self, threads: usize) -> Options {
        Options(run::Options { threads: Some(threads), ..self.0 })
    }

    /// Varies the choices of a search for good boards, or picks the frontier engine's order of variables.
    pub fn seed(self, seed: u64) -> Options {
        Options(run::Options { seed, ..self.0 })
    }

    /// Asks only whether this value can be reached.
    pub fn target(self, target: i64) -> Options {
        self.target_number(target.into())
    }

    /// The same with any number. Only a density on the whole plane takes a fraction.
    ///
    /// ```
    /// let options = quadrille::Options::new().target_number("5/9".parse()?);
    /// let outcome = quadrille::solve(&quadrille::Model::built_in("still-life")?, &options)?;
    /// assert_eq!(outcome.status(), quadrille::Status::Infeasible);
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    pub fn target_number(self, target: Number) -> Options {
        Options(run::Options { target: Some(target.0), ..self.0 })
    }

    /// On the whole plane, takes bounds only from the box with these sides. Otherwise the window grows.
    pub fn window(self, sides: &[u32]) -> Options {
        Options(run::Options { window: Some(sides.iter().map(|&side| side.into()).collect()), ..self.0 })
    }

    /// Lets no symmetry prune the work, so that the answer assumes less.
    pub fn no_symmetry(self) -> Options {
        Options(run::Options { no_symmetry: true, ..self.0 })
    }

    /// Makes a count treat a board and its images as one.
    pub fn up_to_symmetry(self) -> Options {
        Options(run::Options { up_to_symmetry: true, ..self.0 })
    }

    /// Makes a count keep every board that it counts.
    pub fn list(self) -> Options {
        Options(run::Options { list: true, ..self.0 })
    }

    /// Makes a count tell its solutions apart by the value of an integer expression.
    pub fn by(self, expression: &str) -> Options {
        Options(run::Options { by: Some(expression.to_owned()), ..self.0 })
    }

    /// Stops a search whose states would take more bytes than this.
    pub fn memory(self, bytes: u64) -> Options {
        Options(run::Options { memory: Some(bytes), ..self.0 })
    }

    /// Stops a count at this many solutions.
    pub fn limit(self, solutions: u64) -> Options {
        Options(run::Options { limit: Some(solutions), ..self.0 })
    }

    /// Has a count also draw so many of its solutions, uniformly and independently, by the [seed](Options::seed).
    /// They are in [`Outcome::listed`](crate::Outcome::listed).
    pub fn sample(self, size: usize) -> Options {
        Options(run::Options { sample: Some(size), ..self.0 })
    }

    /// Writes CNF by an earlier recipe, such as the one that a certificate names.
    pub fn by_recipe(self, recipe: RecipeName) -> Options {
        Options(run::Options { recipe: recipe.stored(), ..self.0 })
    }

    /// Cuts the CNF into at most this many cubes.
    pub fn cubes(self, count: usize) -> Options {
        Options(run::Options { cubes: Some(count), ..self.0 })
    }

    /// Has [`prove`](crate::prove) check each proof as soon as it is written, and then drop it. What is left is a record,
    /// which [`verify`](crate::verify) cannot check.
    pub fn discard_proofs(self) -> Options {
        Options(run::Options { discards_proofs: true, ..self.0 })
    }

    /// Has [`verify`](crate::verify) write each CNF beside its proof in a new or empty directory, for another checker.
    pub fn write_cnf(self, directory: impl Into<PathBuf>) -> Options {
        Options(run::Options { cnf_folder: Some(directory.into()), ..self.0 })
    }

    /// Starts from a known board, as [`check`](crate::check) would read it.
    pub fn start_from(self, board: Source) -> Options {
        Options(run::Options { from: Some(board), ..self.0 })
    }

    /// Calls `observer`, from any thread, whenever there is news.
    pub fn on_progress(self, observer: impl Fn(Progress) + Send + Sync + 'static) -> Options {
        Options(run::Options { observer: Some(std::sync::Arc::new(observer)), ..self.0 })
    }

    /// Saves progress in this file, and resumes from it.
    pub fn checkpoint(self, path: impl Into<PathBuf>) -> Options {
        Options(run::Options { checkpoint: Some(path.into()), ..self.0 })
    }

    /// Stops when this switch is raised.
    pub fn interrupt(self, interrupt: &Interrupt) -> Options {
        Options(run::Options { interrupt: interrupt.clone(), ..self.0 })
    }

    /// Has the script of a [`split`](crate::split) run this `quadrille` program, in place of the running one.
    pub fn program(self, path: impl Into<PathBuf>) -> Options {
        Options(run::Options { program: Some(path.into()), ..self.0 })
    }
}
