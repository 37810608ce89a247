//! A count by direct search, as units of work for checkpoints and jobs.

use std::collections::BTreeMap;

use dashu_int::UBig;

use quadrille_check::bound::Basis;
use quadrille_check::store::{Task, Unit, parse_number};
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::{Group, Instance, ListedGroup};
use quadrille_model::limits;
use quadrille_model::witness::Witness;
use quadrille_run::machine::Vectors;
use quadrille_run::{Best, Divisible, Engine, Finish, Incumbent, Partial, Question, Tally};

use super::literals::Literal;
use super::symmetry::{self, Symmetries};
use super::tree::{Subtree, Tree, Visitor, Walker};
use super::{capacity, compile};
use crate::Pace;
use crate::counter::{self, Counts};

const SUBTREES_FOR_A_JOB: usize = 64;

pub struct Subtrees<'a> {
    pub question: Question<'a>,
    pub instance: &'a Instance,
    score: Option<i128>,
    symmetry: bool,
    /// If the count is up to symmetry.
    pub group: Option<ListedGroup>,
    pub tree: Tree,
}

impl<'a> Subtrees<'a> {
    /// For the solutions that have this score, or for all. `None` if the count is up to a group that is not listed, or
    /// that does more than permute the variables of solutions.
    pub fn new(
        question: Question<'a>,
        score: Option<i128>,
        symmetry: bool,
        pace: &Pace,
    ) -> Result<Option<Subtrees<'a>>> {
        let instance = question.instance()?;
        let group = match counter::counting_group(instance, &mut Incumbent::holding(question, Engine::Search, None))? {
            Some((Group::Listed(group), true)) if group.values.is_empty() && !group.translate => Some(group),
            Some(_) => return Ok(None),
            None => None,
        };
        let mut rules = compile::compile(instance, score, pace)?;
        capacity::add_implied_demands(&mut rules, &instance.variables, pace)?;
        let symmetries = match &group {
            Some(group) => Symmetries::new(&group.permutations, &rules),
            None if symmetry && instance.by.is_none() => {
                Symmetries::new(&symmetry::board_group(instance, pace.budget)?, &rules)
            }
            None => Symmetries::new(&[(0..instance.variables.slots() as u32).collect()], &rules),
        };
        let tree = Tree { rules, symmetries, vectors: Vectors::widest() };
        Ok(Some(Subtrees { question, instance, score, symmetry, group, tree }))
    }

    /// `None` for another engine's task.
    pub fn stored(question: Question<'a>, task: &Task) -> Result<Option<Subtrees<'a>>> {
        let Task::Subtrees { score, symmetry, .. } = task else { return Ok(None) };
        let score = score.as_deref().map(parse_number).transpose()?;
        let subtrees = Subtrees::new(question, score, *symmetry, &Pace::alone(question))?;
        subtrees.ok_or_else(|| Error::input("`--engine search` cannot split a count up to these symmetries")).map(Some)
    }

    pub fn basis(&self) -> Basis {
        Basis::exhausted().using_symmetry(self.tree.symmetries.order() > 1)
    }

    /// The value in each slot.
    pub fn values(&self, state: &[u64]) -> Vec<i64> {
        let slots = self.tree.rules.slots.iter().enumerate();
        slots.map(|(slot, variable)| self.instance.variables.owner(slot).low + variable.choice(state) as i64).collect()
    }

    /// As a cube: the anchor, or else 0, and then the decisions. Flags are counted from 1, and negated where false.
    fn unit(subtree: &Subtree) -> Unit {
        let number = |literal: &Literal| (literal.flag() as i32 + 1) * if literal.is_positive() { 1 } else { -1 };
        let anchor = subtree.anchor.map_or(0, |anchor| anchor as i32 + 1);
        Unit::Cube([anchor].into_iter().chain(subtree.decisions.iter().map(number)).collect())
    }

    fn subtree(&self, unit: &Unit) -> Option<Subtree> {
        let Unit::Cube(cube) = unit else { return None };
        let (&anchor, decisions) = cube.split_first()?;
        let flag = |number: i32| {
            (number.unsigned_abs() as usize).checked_sub(1).filter(|&flag| flag < self.tree.rules.shown_flags)
        };
        let literal = |&number: &i32| flag(number).map(Literal::of_flag).map(|own| if number > 0 { own } else { !own });
        let anchor = if anchor == 0 { None } else { Some(flag(anchor)?) };
        Some(Subtree { anchor, decisions: decisions.iter().map(literal).collect::<Option<_>>()?, share: 1.0 })
    }
}

/// Counts the solutions that one thread meets.
pub struct Counter<'s> {
    subtrees: &'s Subtrees<'s>,
    counts: BTreeMap<i64, u64>,
    /// The first that it has met. The referee is far slower than the search, and sees only such samples.
    pub sample: Option<Witness>,
}

impl<'s> Counter<'s> {
    pub fn new(subtrees: &'s Subtrees<'s>) -> Counter<'s> {
        Counter { subtrees, counts: BTreeMap::new(), sample: None }
    }

    pub fn add(&mut self, state: &[u64], class_size: usize) {
        let Subtrees { instance, group, .. } = self.subtrees;
        let value = instance.by.as_ref().map_or(0, |_| counter::value_by(instance, &self.subtrees.values(state)));
        *self.counts.entry(value).or_default() += if group.is_some() { 1 } else { class_size as u64 };
        self.sample.get_or_insert_with(|| Witness::Values(self.subtrees.values(state)));
    }

    /// Moves what it has counted to `counts`.
    pub fn empty_into(&mut self, counts: &mut Counts) {
        for (value, count) in std::mem::take(&mut self.counts) {
            *counts.entry(value).or_default() += UBig::from(count);
        }
    }
}

struct UnitVisitor<'s> {
    counter: Counter<'s>,
    budget: &'s Budget,
}

impl Visitor for UnitVisitor<'_> {
    fn visit(&mut self, state: &[u64], class_size: usize) -> Result<()> {
        self.counter.add(state, class_size);
        Ok(())
    }

    fn beat(&mut self, _: u64, _: f64) -> Result<()> {
        self.budget.check()
    }
}

impl Divisible for Subtrees<'_> {
    fn task(&self) -> Task {
        Task::Subtrees {
            score: self.score.map(|score| score.to_string()),
            symmetry: self.symmetry,
            up_to_symmetry: self.group.is_some(),
        }
    }

    fn units_for(&self, jobs: usize) -> usize {
        (SUBTREES_FOR_A_JOB * jobs).min(limits::JOBS)
    }

    fn plan(&self, count: usize, _: &mut Partial, budget: &Budget) -> Result<Vec<Unit>> {
        Ok(self
            .tree
            .subtrees(&mut |_, planned| budget.check().map(|()| planned >= count))?
            .iter()
            .map(Subtrees::unit)
            .collect())
    }

    fn run(&self, number: usize, unit: &Unit, found: &mut Partial, budget: &Budget) -> Result<()> {
        let subtree = self.subtree(unit).ok_or_else(|| self.stray_unit())?;
        let mut walker = Walker::new(&self.tree);
        let mut visitor = UnitVisitor { counter: Counter::new(self), budget };
        walker.walk(&subtree, &mut visitor)?;
        let mut best = Best::new(self.score.unwrap_or_default(), []);
        if let Some(sample) = visitor.counter.sample.take().filter(|_| number.is_multiple_of(SUBTREES_FOR_A_JOB)) {
            let mut incumbent = Incumbent::holding(self.question, Engine::Search, None);
            incumbent.offer(sample)?;
            if incumbent.score().as_ref() != Some(&best.score) {
                return Err(Error::wrong("a board that was counted does not have the best value"));
            }
        }
        visitor.counter.empty_into(&mut best.counts);
        *found = Partial { nodes: walker.visited, ..Partial::of(0, best) };
        Ok(())
    }

    fn finish(&self, found: &Partial, incumbent: &mut Incumbent) -> Result<Finish> {
        let counts = found.best.values().flat_map(|best| best.counts.clone()).collect();
        let group_order = self.group.as_ref().map(|group| group.order.clone());
        incumbent.tally = Tally { group_order, ..Tally::of_counts(self.instance, counts)? };
        Ok(Finish::Counted(incumbent.tally.clone(), self.basis()))
    }
}
