//! A checkpoint file, shared by the settings and threads of one command.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use quadrille_check::files;
use quadrille_check::store::{Checkpoint, Entry, Progress, sealed};
use quadrille_model::budget::{self, Budget};
use quadrille_model::diagnostic::{Error, Result};

pub struct CheckpointFile {
    path: PathBuf,
    /// The settings that an earlier run has begun.
    begun: BTreeSet<String>,
    state: Mutex<State>,
}

struct State {
    stored: Checkpoint,
    /// The settings whose progress is an earlier run's, and must not be replaced by that of another plan.
    inherited: BTreeSet<String>,
    /// Why the latest save that failed did so, until a result has told of it.
    failure: Option<String>,
}

impl CheckpointFile {
    /// Reads the file if there is one. One that is damaged, or of another question, is refused and left alone.
    pub fn open(path: &Path, question: &str) -> Result<CheckpointFile> {
        let stored = if path.exists() {
            sealed::read(path)?.0
        } else {
            Checkpoint { question: question.to_owned(), entries: BTreeMap::new() }
        };
        if stored.question != question {
            return Err(Error::input(format!(
                "{} is the checkpoint of another model, setting or command",
                path.display()
            )));
        }
        let planned = stored.entries.iter().filter(|entry| entry.1.progress.is_some());
        let inherited = planned.map(|entry| entry.0.clone()).collect();
        // Better to learn now that the file cannot be written than after the work.
        files::Draft::create(path)?;
        let begun = stored.entries.keys().cloned().collect();
        let state = Mutex::new(State { stored, inherited, failure: None });
        let checkpoint = CheckpointFile { path: path.to_owned(), begun, state };
        files::clear_drafts_of(&[path.to_owned()]);
        files::clear_drafts_in(&checkpoint.layers());
        Ok(checkpoint)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn question(&self) -> String {
        self.state().stored.question.clone()
    }

    /// The folder for the layers of sweeps, which are too large for the file itself.
    pub fn layers(&self) -> PathBuf {
        let mut name = self.path.clone().into_os_string();
        name.push(".layers");
        name.into()
    }

    /// Whether an earlier run has begun this setting.
    pub fn had(&self, setting: &str) -> bool {
        self.begun.contains(setting)
    }

    pub fn entry(&self, setting: &str) -> Entry {
        self.state().stored.entries.get(setting).cloned().unwrap_or_default()
    }

    /// An earlier run's progress, until this run has taken it over.
    pub fn inherited(&self, setting: &str) -> Option<Progress> {
        let state = self.state();
        state.stored.entries.get(setting).filter(|_| state.inherited.contains(setting))?.progress.clone()
    }

    pub fn take_over(&self, setting: &str) {
        self.state().inherited.remove(setting);
    }

    /// The error for progress that this run cannot go on with.
    pub fn foreign(&self) -> Error {
        Error::input(format!(
            "{} holds the progress of another plan; give the options that made it, or another checkpoint",
            self.path.display()
        ))
    }

    /// Changes a setting's entry. The file stays as it is while that may yet be refused.
    pub fn update(&self, setting: &str, budget: &Budget, change: impl FnOnce(&mut Entry)) {
        let mut state = self.state();
        change(state.stored.entries.entry(setting.to_owned()).or_default());
        if state.inherited.contains(setting) {
            return;
        }
        let written = sealed::write(&self.path, &state.stored);
        drop(state);
        if let Err(error) = written {
            self.record_failure(&error, budget);
        }
    }

    /// A save that fails does not end the work, whose answer is worth more than its checkpoint.
    pub fn record_failure(&self, error: &Error, budget: &Budget) {
        let is_first = self.state().failure.replace(error.message().to_owned()).is_none();
        if is_first {
            budget.report(budget::Progress::Note(format!("{}; the work goes on", error.message())));
        }
    }

    /// A warning, if a save has failed since the last call.
    pub fn take_warning(&self) -> Option<String> {
        let failure = self.state().failure.take()?;
        Some(format!("the checkpoint may be out of date: {failure}"))
    }
}
