//! What the rules say of a shape. Those that read only measures are evaluated once for all the shapes that share them.
//! Those that have [`Patterns`] are left to the growth.

use rustc_hash::FxHashMap;

use quadrille_model::board::{Board, Cell, Lattice, Measure, Measures, Reads, Turn};
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result, optional, unless_valueless};
use quadrille_model::ir::Bit;
use quadrille_model::kinds::shape::Shape;
use quadrille_model::lang::eval::{CellRule, Evaluator, Formula, Pieces, Subject};
use quadrille_run::Question;

use crate::patterns::Patterns;

/// What is asked of the shapes.
pub struct Criteria<'a> {
    pub question: Question<'a>,
    pub rules: &'a Shape,
    pub lattice: Lattice,
    /// The group of the count, with the identity first.
    pub turns: &'a [Turn],
    by: Option<Formula>,
    /// The constraints that ask the same of each cell, if there are any.
    pub patterns: Option<Patterns>,
    /// The other constraints.
    constraints: Vec<&'a Formula>,
    /// What those read, with the goal and `--by`.
    pub reads: Reads,
}

/// Puts as many constraints into one table as will go, and gives the rest.
fn tabulate<'a>(question: Question<'a>, turns: &[Turn]) -> Result<(Option<Patterns>, Vec<&'a Formula>)> {
    let rules = question.problem.shape();
    let lattice = rules.piece.lattice();
    let mut patterns = None;
    let mut tabulated = Vec::new();
    let mut rest = Vec::new();
    for constraint in &rules.constraints {
        if let Some(rule) = CellRule::of(&question.problem.scope, lattice, constraint) {
            tabulated.push(rule);
            if let Some(wider) = Patterns::new(&mut tabulated, lattice, turns, question.budget)? {
                patterns = Some(wider);
                continue;
            }
            tabulated.pop();
        }
        rest.push(constraint);
    }
    Ok((patterns, rest))
}

impl<'a> Criteria<'a> {
    pub fn new(question: Question<'a>, up_to_symmetry: bool) -> Result<Criteria<'a>> {
        let rules = question.problem.shape();
        let by = question.options.by.as_ref().map(|text| question.problem.scope.bind_by(text)).transpose()?;
        let turns = if up_to_symmetry { &rules.turns[..] } else { &rules.turns[..1] };
        let (patterns, constraints) = tabulate(question, turns)?;
        let mut reads = Reads::NOTHING;
        for formula in constraints.iter().copied().chain(rules.goal.iter().map(|goal| &goal.1)).chain(&by) {
            reads |= formula.of_board;
        }
        Ok(Criteria { question, rules, lattice: rules.piece.lattice(), turns, by, patterns, constraints, reads })
    }

    /// Whether all the images of a shape are sure to get the same ruling.
    pub fn is_invariant(&self) -> bool {
        self.turns.len() == 1 || !(self.reads.has_cells() || self.reads.has_any(&Measure::EXTENTS))
    }
}

/// On a shape that meets the constraints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ruling {
    pub score: i128,
    /// The value of `--by`, or 0.
    pub by: i64,
}

pub struct Judge<'a> {
    pub criteria: &'a Criteria<'a>,
    budget: &'a Budget,
    /// If anything reads the cells, a ruling here says only that the other constraints hold.
    known: FxHashMap<Measures, Option<Ruling>>,
    pieces: Pieces,
}

impl<'a> Judge<'a> {
    pub fn new(criteria: &'a Criteria<'a>, budget: &'a Budget) -> Judge<'a> {
        Judge { criteria, budget, known: FxHashMap::default(), pieces: Pieces::default() }
    }

    /// The whole ruling, if nothing reads the cells.
    #[inline]
    pub fn by_measures(&mut self, measures: Measures) -> Result<Option<Ruling>> {
        if let Some(&known) = self.known.get(&measures) {
            return Ok(known);
        }
        let ruling = self.evaluate(Subject { board: None, measures })?;
        self.known.insert(measures, ruling);
        Ok(ruling)
    }

    /// `cells` gives the shape in its standard place, and is called only if it has to be.
    #[inline]
    pub fn rule(&mut self, measures: Measures, cells: impl FnOnce() -> Vec<Cell>) -> Result<Option<Ruling>> {
        let ruling = self.by_measures(measures)?;
        if ruling.is_none() || !self.criteria.reads.has_cells() {
            return Ok(ruling);
        }
        let board = Board::of_shape(self.criteria.lattice, &cells())?;
        self.evaluate(Subject { board: Some(&board), measures })
    }

    /// Whether a constraint that reads no cells may hold. It may fail with an error on measures that no shape has.
    pub fn may_hold(&self, rule: &Formula, measures: Measures) -> Result<bool> {
        self.budget.check()?;
        let scope = &self.criteria.question.problem.scope;
        let mut evaluator =
            Evaluator::on_shape(scope, self.budget, Subject { board: None, measures }, Pieces::default());
        Ok(optional(evaluator.constraint(rule))? != Some(Bit::FALSE))
    }

    fn evaluate(&mut self, subject: Subject) -> Result<Option<Ruling>> {
        let scope = &self.criteria.question.problem.scope;
        let mut evaluator = Evaluator::on_shape(scope, self.budget, subject, std::mem::take(&mut self.pieces));
        let ruling = self.ruling(&mut evaluator, subject.board.is_some());
        self.pieces = evaluator.into_pieces();
        ruling
    }

    /// It takes the constraints that read the cells if it `has_cells`, and otherwise the others.
    fn ruling(&self, evaluator: &mut Evaluator, has_cells: bool) -> Result<Option<Ruling>> {
        let Criteria { rules, by, constraints, reads, .. } = self.criteria;
        for rule in constraints.iter().filter(|rule| rule.of_board.has_cells() == has_cells) {
            if !evaluator.holds(rule)? {
                return Ok(None);
            }
        }
        let mut ruling = Ruling::default();
        if reads.has_cells() && !has_cells {
            return Ok(Some(ruling));
        }
        if let Some((sense, goal)) = &rules.goal {
            let Some(value) = unless_valueless(evaluator.run(goal, &[], |_, value| value.int()))? else {
                return Ok(None);
            };
            ruling.score = i128::from(value) * sense.sign();
        }
        if let Some(by) = by {
            ruling.by = evaluator.run(by, &[], |_, value| value.int()).map_err(Error::unplaced)?;
        }
        Ok(Some(ruling))
    }
}
