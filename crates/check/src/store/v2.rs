//! The types that version 2 brought, and the way to them from version 1.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::breaking::Breaking;
use super::v1::{self, Aim, Branch, Claim, Cube, Number, Position, Witness};

/// A way to write a problem as CNF.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub name: RecipeName,
    /// Whether solutions that are images of others may be ruled out.
    pub symmetry: bool,
    /// The recipes from the fifth on look for no symmetries, and break these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub breaking: Vec<Breaking>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecipeName {
    First,
    #[default]
    Second,
    Third,
    /// Only in files of version 3 and later.
    Fourth,
    /// Likewise.
    Fifth,
    /// The clauses that a proof for VeriPB derives from the pseudo-Boolean formula. Only checkpoints of version 3 and later
    /// have it, and no checker takes it.
    Derived,
}

/// What the units of a plan do together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Stones {
        aim: Aim,
        symmetry: bool,
    },
    Islands {
        smallest: usize,
        largest: usize,
        fold: bool,
    },
    /// Find a board with this score, or any board if there is none.
    Cubes {
        score: Option<Number>,
        recipe: Recipe,
    },
    /// Count the solutions that have this score, cube by cube.
    Enumeration {
        score: Option<Number>,
        recipe: Recipe,
    },
    /// Sweep in parts, by the plan that has this digest.
    Frontier {
        counts: bool,
        seed: u64,
        plan: String,
    },
    /// Count by the plan that has this digest, merging mirror images or not. Only in files of version 3 and later.
    FrontierCount {
        seed: u64,
        plan: String,
        symmetry: bool,
        shares: Shares,
    },
    /// Count the solutions that have this score by direct search, subtree by subtree. Likewise since version 3.
    Subtrees {
        score: Option<Number>,
        symmetry: bool,
        /// The subtrees are the same either way, but their counts are not.
        up_to_symmetry: bool,
    },
    /// Count shapes, or find the best. Likewise since version 3.
    Shapes {
        counts: bool,
        /// Whether the shapes are swept in boxes, and not grown one by one.
        in_boxes: bool,
        up_to_symmetry: bool,
        /// Whether Burnside's lemma may count the classes.
        symmetry: bool,
    },
}

/// What each part of a count along a frontier does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shares {
    /// It takes some of the states after this many steps.
    Beginnings { step: usize },
    /// It counts modulo one of so many numbers, of so many words each.
    Residues { limbs: usize, moduli: usize },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Position(Position),
    Branch(Branch),
    Cube(Cube),
    Part { part: usize, parts: usize },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Best {
    pub score: Number,
    pub witnesses: Vec<Witness>,
    /// How many solutions have the score, by the value that they are told apart by.
    pub counts: Vec<(i64, Number)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Found {
    pub nodes: u64,
    pub best: BTreeMap<usize, Best>,
}

#[derive(Deserialize)]
pub struct Checkpoint {
    pub question: String,
    pub entries: BTreeMap<String, Entry>,
}

#[derive(Default, Deserialize)]
pub struct Entry {
    pub best: Option<Witness>,
    pub ceiling: Option<Ceiling>,
    pub progress: Option<Progress>,
}

/// No board scores more. What showed that is not recorded.
#[derive(Deserialize)]
pub struct Ceiling {
    pub score: Number,
    pub assumes_symmetry: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Progress {
    pub task: Task,
    /// A digest of the units, which are planned again on resuming.
    pub plan: String,
    /// `1` for each unit that is done, and `0` for the others.
    pub done: String,
    pub found: Found,
}

#[derive(Serialize, Deserialize)]
pub struct Split {
    /// A digest of the model's text.
    pub model: String,
    pub params: Vec<(String, i64)>,
    pub target: Option<i64>,
    pub solver: Option<String>,
    pub proves: bool,
    /// The options of a count.
    pub by: Option<String>,
    pub up_to_symmetry: bool,
    pub task: Task,
    pub known: Found,
    /// The checksum of each job's file.
    pub jobs: Vec<String>,
    /// The length of the Slurm array. Its task t runs the jobs that leave the remainder t.
    pub array: usize,
}

/// Each unit with its number in the whole plan.
#[derive(Serialize, Deserialize)]
pub struct Job(pub Vec<(usize, Unit)>);

#[derive(Serialize, Deserialize)]
pub struct JobResult {
    /// The checksum of the split's file.
    pub split: String,
    pub index: usize,
    pub found: Found,
    pub seconds: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Certificate {
    pub format: String,
    pub version: u64,
    pub params: Map<String, Value>,
    pub claim: Claim,
    pub witness: Option<Value>,
    pub recipe: Recipe,
    pub cubes: Vec<Cube>,
    /// In place of cubes and their proofs.
    pub dual: Option<Dual>,
}

/// Whole multiples of the score and of some rows of the linear relaxation, which are given by their places.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dual {
    pub scale: u64,
    pub multiples: Vec<(usize, u64)>,
}

impl From<v1::Recipe> for Recipe {
    fn from(v1::Recipe { name: v1::RecipeName::First, symmetry }: v1::Recipe) -> Recipe {
        Recipe { name: RecipeName::First, symmetry, breaking: Vec::new() }
    }
}

impl From<v1::Task> for Task {
    fn from(task: v1::Task) -> Task {
        match task {
            v1::Task::Stones { aim, symmetry } => Task::Stones { aim, symmetry },
            v1::Task::Islands { smallest, largest, fold } => Task::Islands { smallest, largest, fold },
            v1::Task::Cubes { score, recipe } => Task::Cubes { score, recipe: recipe.into() },
        }
    }
}

impl From<v1::Split> for Split {
    fn from(v1::Split { model, params, target, solver, proves, task, known, jobs }: v1::Split) -> Split {
        Split {
            model,
            params,
            target,
            solver,
            proves,
            by: None,
            up_to_symmetry: false,
            task: task.into(),
            known: known.into(),
            array: jobs.len(),
            jobs,
        }
    }
}

impl From<v1::Found> for Found {
    fn from(v1::Found { nodes, best }: v1::Found) -> Found {
        let uncounted = |(key, v1::Best { score, witnesses })| (key, Best { score, witnesses, counts: Vec::new() });
        Found { nodes, best: best.into_iter().map(uncounted).collect() }
    }
}

impl From<v1::Checkpoint> for Checkpoint {
    fn from(v1::Checkpoint { question, entries }: v1::Checkpoint) -> Checkpoint {
        let entry = |(setting, v1::Entry { task, plan, done, found })| {
            let progress = Progress { task: task.into(), plan, done, found: found.into() };
            (setting, Entry { progress: Some(progress), ..Entry::default() })
        };
        Checkpoint { question, entries: entries.into_iter().map(entry).collect() }
    }
}

impl From<v1::Job> for Job {
    fn from(job: v1::Job) -> Job {
        let unit = |unit| match unit {
            v1::Unit::Position(position) => Unit::Position(position),
            v1::Unit::Branch(branch) => Unit::Branch(branch),
            v1::Unit::Cube(cube) => Unit::Cube(cube),
        };
        Job(job.0.into_iter().map(|(number, old)| (number, unit(old))).collect())
    }
}

impl From<v1::JobResult> for JobResult {
    fn from(v1::JobResult { split, index, found, seconds }: v1::JobResult) -> JobResult {
        JobResult { split, index, found: found.into(), seconds }
    }
}

impl From<v1::Certificate> for Certificate {
    fn from(
        v1::Certificate { format, version, params, claim, witness, recipe, cubes }: v1::Certificate,
    ) -> Certificate {
        Certificate { format, version, params, claim, witness, recipe: recipe.into(), cubes, dual: None }
    }
}
