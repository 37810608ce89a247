//! Arguments to calls of the public library. This is the only module that prints or exits.

mod args;
mod terminal;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::FromArgMatches;
use signal_hook::consts::signal;

use crate::{Action, Ending, Error, Interrupt, Model, Options, Output, Report, Result, Source, Sweep};
use args::{Ask, Cli, Command, Limits};
use terminal::Terminal;

/// Runs the `quadrille` program on this process's arguments.
pub fn run_command_line() -> ExitCode {
    run(std::env::args_os().collect(), None).into()
}

/// The same for a host such as an interpreter, and gives the exit code. `program` is the file that started the host,
/// which cluster jobs will run too.
pub fn run_arguments(program: &Path, arguments: impl IntoIterator<Item = OsString>) -> u8 {
    run(["quadrille".into()].into_iter().chain(arguments).collect(), Some(program))
}

fn run(arguments: Vec<OsString>, program: Option<&Path>) -> u8 {
    let parsed = args::command().try_get_matches_from(arguments).and_then(|matches| Cli::from_arg_matches(&matches));
    let terminal = Terminal::new();
    match parsed {
        Ok(cli) => {
            dispatch(cli.command, program, &terminal).unwrap_or_else(|error| Ending::after(&error, &terminal)).code()
        }
        Err(usage) => {
            // If that cannot be shown, there is nobody to tell.
            let _ = usage.print();
            usage.exit_code() as u8
        }
    }
}

fn dispatch(command: Command, program: Option<&Path>, terminal: &Terminal) -> Result<Ending> {
    let print = |text: &str| terminal.print(text).map(|()| Ending::Settled);
    match command {
        Command::Solve(ask) => ask.each(Action::Solve, None, terminal, |options| options),
        Command::Count { ask, counting } => ask.each(Action::Count, None, terminal, |options| counting.apply(options)),
        Command::Prove { ask, out, discard_proofs, proof, count, up_to_symmetry } => {
            ask.each(Action::Prove(&out), None, terminal, |options| {
                let options = args::given(options, proof, Options::proof);
                let options = args::flagged(options, count, Options::prove_count);
                let options = args::flagged(options, up_to_symmetry, Options::up_to_symmetry);
                args::flagged(options, discard_proofs, Options::discard_proofs)
            })
        }
        Command::Check { ask, board: None } => ask.each(Action::Describe, None, terminal, |options| options),
        Command::Check { ask, board: Some(path) } => {
            ask.each(Action::Check(&read_input(&path)?), Some(&path), terminal, |options| options)
        }
        Command::Decode { ask, answer } => {
            ask.each(Action::Decode(&read_input(&answer)?), Some(&answer), terminal, |options| options)
        }
        Command::Encode(ask) => {
            crate::encode_as(ask.sweep()?.only()?, &ask.options(terminal)?, ask.output.format, terminal)?;
            Ok(Ending::Settled)
        }
        Command::Verify { dir, write_cnf, limits, output } => {
            let options = args::given(limits.options(terminal), write_cnf, Options::write_cnf);
            report(&output, &[], terminal)?.only(|| crate::verify(dir, &options))
        }
        Command::Merge { dir, limits, output } => {
            report(&output, &[], terminal)?.only(|| crate::merge(dir, &limits.options(terminal)))
        }
        Command::Split { ask, jobs, out, prove, count, classes } => {
            let command = match (prove, count) {
                (true, _) => crate::Command::Prove,
                (_, true) => crate::Command::Count,
                _ => crate::Command::Solve,
            };
            let sweep = ask.sweep()?;
            let options = program.into_iter().fold(classes.apply(ask.options(terminal)?), Options::program);
            print(&crate::split(sweep.only()?, &options, command, jobs, out)?.to_string())
        }
        Command::Work { dir, index, solver, limits } => {
            let options = solver.iter().fold(limits.options(terminal), |options, program| options.solver(program));
            print(&format!("job {index} is done ({:.2} s)\n", crate::work(dir, index, &options)?))
        }
        Command::Models { name: Some(name) } => print(Model::built_in(&name)?.text()),
        Command::Models { name: None } => {
            let entry = |name: &str| Ok(format!("{name}  {}\n", Model::built_in(name)?.title().unwrap_or("")));
            print(&Model::built_in_names().map(entry).collect::<Result<String>>()?)
        }
        Command::Schema => print(&(Model::schema() + "\n")),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut args::command(), "quadrille", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    }
}

/// A file, or standard input for `-`.
fn read_input(path: &Path) -> Result<Source> {
    if path == Path::new("-") { Source::from_reader("standard input", std::io::stdin()) } else { Source::read(path) }
}

/// `inputs` are the files that the picture must not replace.
fn report<'a>(output: &'a Output, inputs: &[Option<&Path>], terminal: &'a Terminal) -> Result<Report<'a>> {
    if let Some(path) = &output.picture {
        let is_same = |input: &Path| {
            input == path || input.canonicalize().is_ok_and(|input| path.canonicalize().is_ok_and(|path| path == input))
        };
        if inputs.iter().copied().chain([output.expect.as_deref()]).flatten().any(is_same) {
            return Err(Error::input(format!("the picture would replace {}, which is an input", path.display())));
        }
    }
    if output.expect.is_some() || output.picture.is_some() {
        terminal.outlive_reader();
    }
    Ok(Report::new(output, terminal))
}

/// The signals that ask the work to stop. A hangup is not one of them if it is being ignored, as under `nohup`.
fn stop_signals() -> Vec<std::ffi::c_int> {
    #[allow(unused_mut, reason = "only Unix adds to the list")]
    let mut signals = vec![signal::SIGINT, signal::SIGTERM];
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only writes to the one that it is lent.
    #[cfg(unix)]
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal::SIGHUP, std::ptr::null(), &mut action);
        signals.extend((action.sa_sigaction != libc::SIG_IGN).then_some(signal::SIGHUP));
    }
    signals
}

impl Limits {
    /// From here on a signal asks the work to stop, so all input should have been read.
    fn options(&self, terminal: &Terminal) -> Options {
        let flag = Arc::new(AtomicBool::new(false));
        // Without a handler the signal still ends the process, only less gracefully.
        for signal in stop_signals() {
            drop(signal_hook::flag::register(signal, flag.clone()));
        }
        // With a handler, a write past the limit on a file's size is an error that the work can survive.
        #[cfg(unix)]
        let _ = signal_hook::flag::register(signal::SIGXFSZ, Arc::default());
        self.apply(Options::new().interrupt(&Interrupt::from(flag)).on_progress(terminal.observer()))
    }
}

impl Ask {
    fn sweep(&self) -> Result<Sweep> {
        let model = self.set.iter().try_fold(Model::find(&self.model)?, |model, edit| model.with_edit(edit))?;
        let sweep = model.sweep(&self.params)?;
        if self.antidiagonals { sweep.antidiagonals() } else { Ok(sweep) }
    }

    fn options(&self, terminal: &Terminal) -> Result<Options> {
        let from = self.from.as_deref().map(read_input).transpose()?;
        Ok(from.into_iter().fold(self.apply(self.limits.options(terminal)), Options::start_from))
    }

    fn each(
        &self,
        action: Action,
        input: Option<&Path>,
        terminal: &Terminal,
        more: impl FnOnce(Options) -> Options,
    ) -> Result<Ending> {
        let sweep = self.sweep()?;
        let inputs = [Some(&*self.model), self.from.as_deref(), self.checkpoint.as_deref(), input];
        report(&self.output, &inputs, terminal)?.each(action, &sweep, &more(self.options(terminal)?))
    }
}
