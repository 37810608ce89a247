//! The sweep of a sweep certificate, which version 3 brought. docs/sweeps.md describes it for a reader.

use serde::{Deserialize, Serialize};

/// All that is needed to go through a board's variables in order. Steps are known by their places in the list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sweep {
    pub steps: Vec<Step>,
    pub automata: Vec<Automaton>,
    /// Only a strip has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub middle: Option<Middle>,
}

/// A value: a variable's, or one that follows from earlier steps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub source: Source,
    pub low: i64,
    pub high: i64,
    /// Whether the value has to be 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub holds: bool,
    /// The score gains the value times this.
    #[serde(default, skip_serializing_if = "is_default")]
    pub weight: i64,
    /// For a variable: the values from which a flip of it alone has to break a rule.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flips_from: Vec<i64>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// One of the model's variables, by its name.
    Variable(String),
    /// A helper. Fillings that differ only in helpers count as one.
    Helper(String),
    /// A variable that the rules give one value for each filling of the others.
    Derived(String),
    /// What this automaton ends with, once it has read these steps in turn.
    Rule { automaton: usize, reads: Vec<usize> },
    /// Whether a rule on links holds.
    Web { shape: Shape, events: Vec<Event> },
}

impl Source {
    /// Whether the sweep tries each of its values.
    pub fn is_free(&self) -> bool {
        matches!(self, Source::Variable(_) | Source::Helper(_) | Source::Derived(_))
    }
}

/// By what it has read so far, then by state, then by the value read less its least: the next state, or after the last
/// read the result. `None` rejects. It begins in state 0.
pub type Automaton = Vec<Vec<Vec<Option<i64>>>>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Connected,
    Acyclic,
    Cycle,
    /// Any number of paths that do not touch.
    Paths,
    /// One path, between these two nodes, or if there are none between any two.
    Path(Vec<usize>),
    /// A mark is on exactly if it is the last event of a whole group.
    Marked,
}

/// A step that says whether one node is present, or whether two are linked. A node with no event of its own is present.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    pub nodes: Vec<usize>,
    pub reads: usize,
    /// Whether the step says instead that the node is marked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub marks: bool,
}

/// The steps from `from` up to, but without, `to` may be repeated any number of times.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Middle {
    pub from: usize,
    pub to: usize,
    /// Each step that is under way at `from`, with the one that stands for it at `to`.
    pub steps: Vec<[usize; 2]>,
    /// The same for nodes.
    pub nodes: Vec<[usize; 2]>,
}

/// From `settles` repeats of the middle on, each state's best score gains its own fixed amount in every `period` more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Regime {
    pub settles: u32,
    pub period: u32,
}
