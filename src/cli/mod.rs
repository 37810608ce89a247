//! Arguments to library calls. This is the only module that prints or exits.

mod args;
mod check;
mod cluster;
mod dimacs;
mod printer;
mod reference;
mod solve;
mod terminal;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use crate::budget::Interrupt;
use crate::diagnostic::{Error, ErrorKind, Result, Source};
use crate::model::{Model, Sweep};
use crate::outcome::{Outcome, Status};
use crate::solve::{Engine, Options};
use args::{Ask, Cli, Command, EngineName, Limits};
use terminal::Terminal;

/// In order of precedence: a sweep ends with the greatest that it has met.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Settled,
    Stopped,
    Wrong,
    BadInput,
}

impl Exit {
    fn of(outcome: &Outcome) -> Exit {
        if outcome.status == Status::Stopped { Exit::Stopped } else { Exit::Settled }
    }

    /// Prints the error.
    fn after(error: &Error, terminal: &Terminal) -> Exit {
        terminal.error(error);
        match error.kind() {
            _ if terminal.is_unread() => Exit::Settled,
            ErrorKind::Input => Exit::BadInput,
            ErrorKind::Wrong => Exit::Wrong,
            ErrorKind::Stopped => Exit::Stopped,
        }
    }
}

/// Runs the `quadrille` program on this process's arguments.
pub fn run_command_line() -> ExitCode {
    let (command, terminal) = (Cli::parse().command, Terminal::new());
    let exit = dispatch(command, &terminal).unwrap_or_else(|error| Exit::after(&error, &terminal));
    ExitCode::from(match exit {
        Exit::Settled => 0,
        Exit::Wrong => 1,
        Exit::BadInput => 2,
        Exit::Stopped => 3,
    })
}

fn dispatch(command: Command, terminal: &Terminal) -> Result<Exit> {
    match command {
        Command::Solve(ask) => solve::solve(&ask, terminal),
        Command::Count { ask, up_to_symmetry, list } => solve::count(&ask, up_to_symmetry, list, terminal),
        Command::Prove { ask, out } => solve::prove(&ask, &out, terminal),
        Command::Verify { dir, limits, output } => solve::verify(&dir, &limits, &output, terminal),
        Command::Check { ask, board } => check::check(&ask, board.as_deref(), terminal),
        Command::Encode(ask) => dimacs::encode(&ask, terminal),
        Command::Decode { ask, answer } => dimacs::decode(&ask, &answer, terminal),
        Command::Split { ask, jobs, out, prove } => cluster::split(&ask, jobs, prove, &out, terminal),
        Command::Work { dir, index, solver, limits } => cluster::work(&dir, index, solver, &limits, terminal),
        Command::Merge { dir, limits, output } => cluster::merge(&dir, &limits, &output, terminal),
        Command::Models { name } => reference::models(name.as_deref(), terminal),
        Command::Schema => reference::schema(terminal),
        Command::Completions { shell } => reference::completions(shell, terminal),
    }
}

/// A file, or standard input for `-`.
fn read_input(path: &Path) -> Result<Source> {
    if path != Path::new("-") {
        return Source::read(path);
    }
    Source::from_reader("standard input", std::io::stdin())
}

impl Limits {
    /// From here on a signal asks the work to stop, so all input should have been read.
    fn options(&self, terminal: &Terminal) -> Options {
        let interrupt = Interrupt::new();
        let handle = interrupt.clone();
        // Without a handler the signal still ends the process, only less gracefully.
        let _ = ctrlc::set_handler(move || handle.raise());
        Options {
            time_limit: self.time_limit,
            threads: self.threads,
            interrupt,
            observer: Some(terminal.observer()),
            ..Options::new()
        }
    }
}

impl Ask {
    fn sweep(&self) -> Result<Sweep> {
        let name = self.model.to_str().filter(|name| !self.model.is_file() && !name.contains(['.', '/', '\\']));
        let mut model = name.map_or_else(|| Model::open(&self.model), Model::built_in).map_err(|error| {
            let file = self.model.with_extension("toml");
            if name.is_some() && file.is_file() {
                Error::input(format!(
                    "{} is not a built-in model; did you mean {}?",
                    self.model.display(),
                    file.display()
                ))
            } else {
                error
            }
        })?;
        for edit in &self.set {
            let (key, value) =
                edit.split_once('=').ok_or_else(|| Error::input(format!("--set {edit}: write TABLE.KEY=VALUE")))?;
            model = model.with_key(key.trim(), value.trim())?;
        }
        model.sweep(&self.params)
    }

    /// The sweep of a command that takes one setting.
    fn single(&self) -> Result<Sweep> {
        let sweep = self.sweep()?;
        if sweep.settings.len() == 1 {
            Ok(sweep)
        } else {
            Err(Error::input("this command takes one setting, not a sweep"))
        }
    }

    fn options(&self, terminal: &Terminal) -> Result<Options> {
        let engine = match self.engine {
            EngineName::Auto => Engine::Auto,
            EngineName::Sat => Engine::Sat,
            EngineName::Search => Engine::Search,
            EngineName::Beam => Engine::Beam,
        };
        let from = self.from.as_deref().map(read_input).transpose()?;
        let Ask { seed, target, no_symmetry, cubes, .. } = *self;
        let options = self.limits.options(terminal).solver(&self.solver);
        Ok(Options { engine, seed, target, no_symmetry, cubes, from, checkpoint: self.checkpoint.clone(), ..options })
    }

    /// The files that this command reads or keeps, which a picture must not replace.
    fn files(&self) -> Vec<&Path> {
        [Some(&self.model), self.from.as_ref(), self.checkpoint.as_ref()]
            .into_iter()
            .flatten()
            .map(|path| path.as_path())
            .collect()
    }
}
