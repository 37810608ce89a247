//! An instance as rules on flags, in the forms that a search propagates.

use super::circuit::Circuit;
use super::literals::{Literal, Literals, Variable};
use super::table::Table;

/// At most so many of the literals hold. It is looked at whenever one comes to hold.
pub struct Limit {
    pub literals: Literals,
    pub most: u32,
}

/// At least so many of the literals hold. It is looked at in every node, until it is met.
pub struct Demand {
    pub literals: Literals,
    pub least: u32,
    /// Whether few more may hold, so that it is worth branching on; and whether no two may.
    pub is_tight: bool,
    pub is_exclusive: bool,
    /// Whether it has no literal of a helper.
    pub is_shown: bool,
}

/// What follows once a literal holds.
#[derive(Clone, Default)]
pub struct Watch {
    pub implied: Literals,
    /// By their places.
    pub limits: Vec<u32>,
    pub tables: Vec<u32>,
}

#[derive(Default)]
pub struct Rules {
    /// By slot. Their flags come first and in order, which stored units rely on.
    pub slots: Vec<Variable>,
    pub shown_flags: usize,
    /// The literals that all flags are true, in the order in which to branch when no demand is tight. Those of the
    /// shown variables come first.
    pub order: Vec<Literal>,
    /// The words of a state.
    pub words: usize,
    pub facts: Vec<Literal>,
    /// By literal; and as a state, the literals whose watch is not empty.
    pub watches: Vec<Watch>,
    pub is_watched: Vec<u64>,
    pub limits: Vec<Limit>,
    pub demands: Vec<Demand>,
    pub tables: Vec<Table>,
    pub circuits: Vec<Circuit>,
}
