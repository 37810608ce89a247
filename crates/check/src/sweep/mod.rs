//! The checker of sweep certificates. It shares no code with the frontier engine.
//!
//! A model becomes a [`Form`](quadrille_model::ir::Form), and [`unroll`] lays that out as a list of steps with an
//! automaton for each rule. A certificate has to hold exactly that list. [`machine`] runs the steps on one state,
//! [`board`] goes through a finite board with a hash map, and [`lengths`] does every length of a strip.

mod automata;
pub mod board;
pub mod claim;
pub mod classes;
mod flips;
mod helpers;
pub mod lengths;
mod links;
mod machine;
mod margins;
mod matrix;
pub mod order;
mod states;
mod templates;
pub mod theorem;
pub mod transfer;
pub mod unroll;

use dashu_int::UBig;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result, Stop};

/// What is asked of a model.
#[derive(Clone, Copy)]
pub struct Asked {
    /// Whether the number of best fillings is wanted, and not only their score.
    pub counts: bool,
    pub up_to_symmetry: bool,
}

/// The time, and the bytes that the states may take.
#[derive(Clone, Copy)]
pub struct Room<'a> {
    pub budget: &'a Budget,
    pub memory: usize,
}

impl Room<'_> {
    /// `size` says what has grown too large.
    pub fn check(&self, bytes: usize, size: &dyn Fn() -> String) -> Result<()> {
        if bytes > self.memory {
            let megabytes = self.memory >> 20;
            return Err(Error::stopped(
                Stop::Memory,
                format!("{} outgrew the {megabytes} MB that it may take", size()),
            ));
        }
        self.budget.check()
    }
}

/// The best score of some fillings, and how many have it. Without a goal, each scores 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Best {
    /// It is 0 if there is no filling.
    pub score: i128,
    pub ways: UBig,
}

impl Best {
    pub const START: Best = Best { score: 0, ways: UBig::ONE };

    pub fn score(&self) -> Option<i128> {
        (!self.ways.is_zero()).then_some(self.score)
    }

    /// Takes in the fillings of `other`, each with `gain` added. Unless it `counts`, one way stands for any number.
    #[inline]
    fn absorb(&mut self, other: &Best, gain: i128, counts: bool) {
        let score = other.score + gain;
        if other.ways.is_zero() {
            return;
        }
        if self.ways.is_zero() || score > self.score {
            self.score = score;
            self.ways.clone_from(&other.ways);
        } else if score == self.score && counts {
            self.ways += &other.ways;
        }
    }
}
