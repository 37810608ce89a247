//! A model with its parameters fixed and every key checked.

mod json;
mod read;
mod referee;
pub mod threshold;

use std::sync::Arc;

use dashu_ratio::RBig;

use crate::board::Board;
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::ir::plane::Patch;
use crate::ir::{Instance, Sense};
use crate::kinds::game::Game;
use crate::kinds::plane::Plane;
use crate::kinds::puzzle::Puzzle;
use crate::kinds::shape::Shape;
use crate::kinds::stones::Stones;
use crate::kinds::vars::Vars;
use crate::kinds::vars::uniform::Strip;
use crate::kinds::walk::{Region, Walk};
use crate::lang::eval::Scope;
use crate::lang::{Model, Params};
use threshold::Threshold;

pub use read::{KEYS, parse_model};
pub use referee::Checked;

pub struct Problem {
    /// The model, with every parameter set.
    pub model: Model,
    /// The parameters that were set, and so do not follow their defaults.
    pub given: Params,
    /// The index of the first term of a sequence.
    pub offset: i64,
    pub scope: Arc<Scope>,
    pub board: Arc<Board>,
    pub rules: Rules,
    pub warnings: Vec<String>,
}

/// The rules of a problem, by its kind.
pub enum Rules {
    Vars(Box<Vars>),
    Threshold(Box<Threshold>),
    Plane(Box<Plane>),
    Puzzle(Box<Puzzle>),
    Stones(Box<Stones>),
    Game(Box<Game>),
    Walk(Walk),
    Shape(Box<Shape>),
}

/// What `solve` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Any solution.
    Solution,
    /// The best of some whole numbers.
    Best(Sense),
    /// The best mean over the whole plane.
    Density(Sense),
    /// The greatest of some fractions.
    BestFraction,
    /// One whole number, with nothing to choose.
    Number,
    /// One fraction, with nothing to choose.
    Fraction,
    /// A term for each of many cells.
    Sequence,
}

impl Problem {
    pub fn answer(&self) -> Answer {
        match &self.rules {
            Rules::Vars(vars) => vars.goal.as_ref().map_or(Answer::Solution, |(sense, _)| Answer::Best(*sense)),
            Rules::Plane(plane) => plane.goal.as_ref().map_or(Answer::Solution, |(sense, _)| Answer::Density(*sense)),
            Rules::Shape(shape) => shape.goal.as_ref().map_or(Answer::Solution, |(sense, _)| Answer::Best(*sense)),
            Rules::Threshold(rules) => Answer::Best(rules.sense()),
            Rules::Stones(_) => Answer::Best(Sense::Maximize),
            Rules::Puzzle(puzzle) if puzzle.finish.is_some() => Answer::Best(Sense::Minimize),
            Rules::Puzzle(_) => Answer::Number,
            Rules::Game(_) => Answer::Sequence,
            Rules::Walk(Walk { region: Region::Island(_), .. }) => Answer::BestFraction,
            Rules::Walk(_) => Answer::Fraction,
        }
    }

    /// `None` where nothing is optimised.
    pub fn sense(&self) -> Option<Sense> {
        match self.answer() {
            Answer::Best(sense) | Answer::Density(sense) => Some(sense),
            Answer::BestFraction => Some(Sense::Maximize),
            Answer::Solution | Answer::Number | Answer::Fraction | Answer::Sequence => None,
        }
    }

    /// What a value is multiplied by to give its score.
    pub fn sign(&self) -> i128 {
        self.sense().map_or(1, Sense::sign)
    }

    /// A witness's value, negated if that is minimised. Where any solution will do, each scores 0.
    pub fn score(&self, witness: &Checked) -> Option<RBig> {
        match witness.value() {
            Some(value) => Some(value * RBig::from(self.sign())),
            None if self.answer() == Answer::Solution => Some(RBig::ZERO),
            None => None,
        }
    }

    /// The rules of a `[vars]` model, compiled. The symmetries that it declares are not yet shown to hold.
    pub fn instance(&self, by: Option<&str>, budget: &Budget) -> Result<&Instance> {
        match &self.rules {
            Rules::Vars(vars) => vars.instance(&self.scope, by, budget),
            _ => Err(Error::input("this kind of problem has no variables")),
        }
    }

    /// The problem as a strip whose length is the parameter `name`.
    pub fn as_strip<'a>(&'a self, name: &'a str) -> Result<Strip<'a>> {
        let Rules::Vars(rules) = &self.rules else {
            return Err(Error::input(
                "`--for-all` needs a model with [vars], and with no `first_infeasible` or `first_feasible`",
            ));
        };
        Ok(Strip { model: &self.model, given: &self.given, scope: &self.scope, rules, name })
    }

    /// The same model with another value for one parameter. Those that were not set follow their defaults again.
    pub fn at(&self, name: &str, value: i64, budget: &Budget) -> Result<Problem> {
        let mut model = self.model.clone();
        model.params = self.given.clone();
        Problem::read(&model.with_param(name, value)?, budget)
    }

    /// A torus or a box of a problem on the plane, as a `[vars]` problem of its own. Its score is the instance's.
    pub fn on_patch(&self, patch: &Patch, budget: &Budget) -> Result<Problem> {
        let plane = self.plane();
        let vars = Vars::of_instance(patch.instance(&plane.form, budget)?, plane.goal.as_ref().map(|goal| &goal.1));
        Ok(Problem {
            model: self.model.clone(),
            given: self.given.clone(),
            offset: self.offset,
            scope: self.scope.clone(),
            board: patch.variables.board.clone(),
            rules: Rules::Vars(Box::new(vars)),
            warnings: Vec::new(),
        })
    }

    /// The same for the box from the origin with these sides. If that has no solution, the plane has none.
    pub fn on_box(&self, sides: &[i64], budget: &Budget) -> Result<Problem> {
        self.on_patch(&Patch::boxed(&self.plane().form.arrays, sides)?, budget)
    }

    /// Fails for a kind that has no witnesses.
    pub fn require_witnesses(&self) -> Result<()> {
        if matches!(self.rules, Rules::Game(_)) { Err(no_witnesses()) } else { Ok(()) }
    }
}

pub fn no_witnesses() -> Error {
    Error::input("a game has terms, not a board; compare them with `solve --expect`")
}

/// The rules, for the engines of one kind. Each of these panics on a problem of another kind.
impl Problem {
    pub fn vars(&self) -> &Vars {
        let Rules::Vars(rules) = &self.rules else { panic!("the problem is of another kind") };
        rules
    }

    pub fn threshold(&self) -> &Threshold {
        let Rules::Threshold(rules) = &self.rules else { panic!("the problem is of another kind") };
        rules
    }

    pub fn plane(&self) -> &Plane {
        let Rules::Plane(rules) = &self.rules else { panic!("the problem is of another kind") };
        rules
    }

    pub fn puzzle(&self) -> &Puzzle {
        let Rules::Puzzle(rules) = &self.rules else { panic!("the problem is of another kind") };
        rules
    }

    pub fn stones(&self) -> &Stones {
        let Rules::Stones(rules) = &self.rules else { panic!("the problem is of another kind") };
        rules
    }

    pub fn game(&self) -> &Game {
        let Rules::Game(rules) = &self.rules else { panic!("the problem is of another kind") };
        rules
    }

    pub fn shape(&self) -> &Shape {
        let Rules::Shape(rules) = &self.rules else { panic!("the problem is of another kind") };
        rules
    }

    pub fn walk(&self) -> &Walk {
        let Rules::Walk(rules) = &self.rules else { panic!("the problem is of another kind") };
        rules
    }
}
