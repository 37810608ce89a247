//! Answering each setting of a sweep, and reporting the outcomes as they come.

use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use itertools::Itertools;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result, Source};
use quadrille_model::lang::{self, show_params};
use quadrille_run as run;
use quadrille_run::{Command, Question, Status, TermsWanted};

use super::{Options, Outcome, describe, dimacs, proving, session};
use crate::model::{Model, Sweep};
use crate::report::{Console, Ending, Output, Printer};

const LAST_FIT: Duration = Duration::from_millis(500);

/// What to do with each setting.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Action<'a> {
    /// As [`solve`](crate::solve).
    Solve,
    /// As [`count`](crate::count).
    Count,
    /// As [`prove`](crate::prove), into this directory.
    Prove(&'a Path),
    /// As [`check`](crate::check). A saved result brings the parameters that are not set.
    Check(&'a Source),
    /// Turn a solver's answer to what [`encode`](crate::encode) wrote into a checked board.
    Decode(&'a Source),
    /// Check the model, and print its sizes.
    Describe,
}

/// Prints outcomes, compares them with a b-file, and draws them.
pub struct Report<'a> {
    output: &'a Output,
    console: &'a dyn Console,
}

impl<'a> Report<'a> {
    /// A report in the form of `output`, to `console`.
    pub fn new(output: &'a Output, console: &'a dyn Console) -> Report<'a> {
        Report { output, console }
    }

    /// Reports the one outcome of `work`, which begins once it is known that the report can be made.
    pub fn only(&self, work: impl FnOnce() -> Result<Outcome>) -> Result<Ending> {
        let mut printer = Printer::new(self.output, None, self.console)?;
        let Outcome(outcome) = work()?;
        let counts = outcome.tally().is_some() || outcome.theorem().is_some_and(|theorem| theorem.formulas.is_some());
        printer.admit_sweep(outcome.theorem().map(|theorem| theorem.parameter.as_str()))?;
        let command = if counts { Command::Count } else { Command::Solve };
        outcome.problem.iter().try_for_each(|problem| printer.admit(command, problem, outcome.target.is_some()))?;
        let ending = printer.print(&outcome)?;
        printer.finish(ending, &Budget::unlimited())
    }

    /// Answers and reports each setting in turn. One that fails is shown, and does not end the sweep.
    pub fn each(&self, action: Action, sweep: &Sweep, options: &Options) -> Result<Ending> {
        let mut sweep = sweep.clone();
        let mut options = options.0.clone();
        let command = match action {
            Action::Describe => return describe::describe(&sweep, &options, self.output.format, self.console),
            Action::Solve => Command::Solve,
            Action::Count => Command::Count,
            Action::Prove(_) => sweep.only().map(|_| Command::Prove)?,
            Action::Decode(_) => sweep.only().map(|_| Command::Decode)?,
            Action::Check(board) => {
                sweep.settings = vec![Model(describe::with_params_of_result(sweep.only()?.0.clone(), board)?)];
                Command::Check
            }
        };
        options.list |= command == Command::Count && self.output.picture.is_some() && options.sample.is_none();
        let mut printer = Printer::new(self.output, Some(&sweep), self.console)?;
        sweep.check_for_all(&options)?;
        printer.admit_sweep(options.for_all.as_deref())?;
        printer.command = command_line(command, &sweep, &options);
        let settings = sweep.files();
        let session = session(command, &settings, &options)?;
        if let Some(hint) = other_command(&settings[0], command, &options) {
            self.console.note("warning", &hint);
        }
        let mut ending = Ending::Settled;
        let mut last_error = None;
        let mut place = 0;
        while let Some(model) = settings.get(place) {
            let outcome = session.ask(model, |question| answer(action, question, &mut printer));
            let is_stopped = !outcome.as_ref().is_ok_and(|outcome| outcome.status() != Status::Stopped);
            place = if is_stopped { sweep.after_stop(place) } else { place + 1 };
            if outcome.is_err() {
                printer.skip();
            }
            match outcome.and_then(|outcome| printer.print(&outcome)) {
                Ok(own) => ending = ending.max(own),
                // A fault of the model itself is the same in every setting, and is shown once.
                Err(error) if last_error == Some(error.to_string()) => {}
                Err(error) => {
                    last_error = Some(error.to_string());
                    let error = if settings.len() > 1 { error.context(show_params(model.params())) } else { error };
                    ending = ending.max(Ending::after(&error, self.console));
                }
            }
            if printer.has_ended || self.console.is_unread() {
                break;
            } else if options.interrupt.is_raised() || (session.is_over() && place < settings.len()) {
                ending = ending.max(Ending::Stopped);
                break;
            } else if sweep.is_open() && !is_stopped && place == settings.len() {
                let end = show_params(model.params());
                self.console
                    .note("stopped", &format!("an open sweep goes no further than {end}; give it a last value"));
                ending = ending.max(Ending::Stopped);
            }
        }
        // The signal that has ended a long sweep still leaves a moment to fit its terms.
        let was_interrupted = options.interrupt.is_raised();
        let budget = if was_interrupted { Budget::unlimited().at_most(LAST_FIT) } else { options.budget() };
        printer.finish(ending, &budget)
    }
}

impl Sweep {
    /// [`solve`](crate::solve) for each setting, each with its own clock. An interrupt or the total time ends the
    /// list early.
    ///
    /// ```
    /// let sweep = quadrille::Sweep::from(quadrille::Model::built_in("A337663")?).over("n", 1..=3)?;
    /// let terms: Vec<_> = sweep.solve(&quadrille::Options::new())?.iter().map_while(|one| one.term()?.to_i64()).collect();
    /// assert_eq!(terms, [1, 16, 28]);
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    pub fn solve(&self, options: &Options) -> Result<Vec<Outcome>> {
        self.answer(Command::Solve, options)
    }

    /// Likewise [`count`](crate::count).
    pub fn count(&self, options: &Options) -> Result<Vec<Outcome>> {
        self.answer(Command::Count, options)
    }

    fn check_for_all(&self, options: &run::Options) -> Result<()> {
        match &options.for_all {
            Some(name) if self.swept.contains(name) => {
                Err(Error::input(format!("`--for-all {name}` covers every `{name}`, so give only its first value")))
            }
            _ => Ok(()),
        }
    }

    fn answer(&self, command: Command, options: &Options) -> Result<Vec<Outcome>> {
        self.check_for_all(&options.0)?;
        let settings = self.files();
        let session = session(command, &settings, &options.0)?;
        let mut outcomes = Vec::new();
        let mut place = 0;
        while let Some(model) = settings.get(place).filter(|_| !session.is_over()) {
            let outcome = match session.ask(model, super::answer) {
                Err(error) if settings.len() > 1 => return Err(error.context(show_params(model.params()))),
                answered => answered?,
            };
            place = if outcome.status() == Status::Stopped { self.after_stop(place) } else { place + 1 };
            outcomes.push(Outcome(outcome));
        }
        Ok(outcomes)
    }
}

fn answer(action: Action, question: Question, printer: &mut Printer) -> Result<run::Outcome> {
    let command = if question.options.proves_count { Command::Count } else { question.command };
    printer.admit(command, question.problem, question.options.target.is_some())?;
    match action {
        Action::Prove(folder) => proving::prove(question, folder),
        Action::Check(board) => super::replay(question, board),
        Action::Decode(answer) => dimacs::read_answer(question, answer),
        Action::Solve | Action::Count | Action::Describe => {
            let (wanted, streams) = printer.terms_wanted();
            let printer = Mutex::new(printer);
            let stream = |offset, terms: &[i64]| printer.lock().expect("one thread prints").stream(offset, terms);
            let terms = TermsWanted { stream: if streams { Some(&stream) } else { None }, ..wanted };
            Question { terms, ..question }.answer()
        }
    }
}

/// The command that gives a sweep's terms from a file with its model.
fn command_line(command: Command, sweep: &Sweep, options: &run::Options) -> String {
    let mut words = vec![format!("quadrille {} model.toml", command.name())];
    let first = sweep.settings[0].0.params();
    for (name, value) in first {
        let is_swept = sweep.swept.contains(name);
        words.push(format!("-p {name}={value}{}", if is_swept { ".." } else { "" }));
    }
    words.extend(sweep.is_by_antidiagonals.then(|| "--antidiagonals".to_owned()));
    words.extend(options.up_to_symmetry.then(|| "--up-to-symmetry".to_owned()));
    words.extend(options.by.as_ref().map(|by| format!("--by {}", shlex::try_quote(by).unwrap_or_default())));
    words.extend(options.for_all.as_ref().map(|name| format!("--for-all {name}")));
    words.join(" ")
}

/// A hint, if the numbers that this command gives could be taken for the terms of a sequence that another gives.
fn other_command(model: &lang::Model, command: Command, options: &run::Options) -> Option<String> {
    let asked = [command.name()].into_iter().chain(options.up_to_symmetry.then(|| "--up-to-symmetry".into())).join(" ");
    let is_optimum = command == Command::Solve && model.document.get("goal").is_some();
    let widens =
        model.document.get("symmetry").is_some_and(|table| table.get("translate").or(table.get("swap")).is_some());
    match model.terms_command().ok()? {
        Some(own) if own != asked && (command == Command::Count || is_optimum) => {
            Some(format!("the terms of this sequence are given by `{own}`, and this is `{asked}`"))
        }
        None if asked == "count" && widens => {
            Some("[symmetry] has a say in a count only with `--up-to-symmetry`".into())
        }
        _ => None,
    }
}
