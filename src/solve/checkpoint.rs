//! Progress saved in a file: which units of a plan are done, and what they found.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::{Options, Task};
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::model::{Model, Problem, show_params};
use crate::outcome::Partial;
use crate::sealed::{self, Sealed};

pub struct Checkpoint {
    path: PathBuf,
    stored: Mutex<Stored>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    /// A digest of the command, the model, its settings and the options that change the question.
    question: String,
    /// By setting.
    entries: BTreeMap<String, Entry>,
}

impl Sealed for Stored {
    const FORMAT: &str = "quadrille checkpoint";
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub task: Task,
    /// A digest of the units, which are planned again on resuming.
    pub plan: String,
    /// `1` for each unit that is done, and `0` for the others.
    done: String,
    pub found: Partial,
}

impl Entry {
    pub fn new(task: Task, plan: String, units: usize, found: Partial) -> Entry {
        Entry { task, plan, done: "0".repeat(units), found }
    }

    pub fn is_done(&self, unit: usize) -> bool {
        self.done.as_bytes().get(unit) == Some(&b'1')
    }

    pub fn mark_done(&mut self, unit: usize) {
        self.done.replace_range(unit..=unit, "1");
    }
}

impl Checkpoint {
    /// Reads the file if there is one. One that is damaged, or of another question, is refused and left alone.
    pub fn open(path: &Path, command: &str, settings: &[Model], options: &Options) -> Result<Checkpoint> {
        let params =
            settings.iter().map(|model| model.all_params(&Budget::unlimited()).map(|params| show_params(&params)));
        let lines: Vec<&str> = settings.iter().take(1).flat_map(Model::posing_lines).collect();
        let asked = (command, lines, params.collect::<Result<Vec<_>>>()?, options.target, options.no_symmetry);
        let question = sealed::digest(&asked);
        let stored = if path.exists() {
            sealed::read(path)?
        } else {
            Stored { question: question.clone(), entries: BTreeMap::new() }
        };
        if stored.question != question {
            return Err(Error::input(format!(
                "{} is the checkpoint of another model, setting or command",
                path.display()
            )));
        }
        Ok(Checkpoint { path: path.to_owned(), stored: Mutex::new(stored) })
    }

    pub fn entry(&self, problem: &Problem) -> Option<Entry> {
        self.stored.lock().ok()?.entries.get(&show_params(problem.model.params())).cloned()
    }

    pub fn save(&self, problem: &Problem, entry: &Entry) -> Result<()> {
        let mut stored = self.stored.lock().expect("no worker panics");
        stored.entries.insert(show_params(problem.model.params()), entry.clone());
        sealed::write(&self.path, &*stored)
    }
}

impl super::Question<'_> {
    /// The task that an earlier run left unfinished, with what it had found.
    pub fn resumed(self) -> Option<(Task, Partial)> {
        self.session.checkpoint.as_ref()?.entry(self.problem).map(|entry| (entry.task, entry.found))
    }
}
