//! From the shapes that grow to those that count.

use itertools::Itertools;

use quadrille_model::board::{Cell, Measure, Measures, Reads};
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::sorting::Arranged;
use quadrille_model::witness::Witness;

use crate::gauge::Gauge;
use crate::growth::Visitor;
use crate::images::{Images, turned};
use crate::judge::{Criteria, Judge, Ruling};
use crate::sites::Sites;

pub fn witness(cells: Vec<Cell>) -> Witness {
    Witness::Patch { cells, start: None }
}

/// Is given the shapes that meet the constraints.
pub trait Collector {
    /// Whether it has to be given each shape, and not only their number.
    fn needs_cells(&self) -> bool;

    fn collect(&mut self, ruling: Ruling, cells: impl FnOnce() -> Vec<Cell>) -> Result<()>;

    /// So many shapes, whose cells it has no need of.
    fn collect_many(&mut self, ruling: Ruling, count: u128) -> Result<()>;
}

pub struct Sieve<'a, C> {
    judge: Judge<'a>,
    /// Set if only one shape of each class is to pass.
    images: Option<Images>,
    collector: &'a mut C,
    /// The ruling, if it is the same for every shape.
    constant: Option<Option<Ruling>>,
}

impl<'a, C: Collector> Sieve<'a, C> {
    pub fn new(
        criteria: &'a Criteria<'a>,
        sites: &Sites,
        by_classes: bool,
        collector: &'a mut C,
        budget: &'a Budget,
    ) -> Result<Sieve<'a, C>> {
        let mut judge = Judge::new(criteria, budget);
        let mut constant = None;
        if criteria.reads.is_empty() || criteria.reads == Reads::of(Measure::Size) {
            let mut measures = Measures::default();
            measures[Measure::Size] = criteria.rules.size as u32;
            constant = Some(judge.by_measures(measures)?);
        }
        let images = (by_classes && criteria.turns.len() > 1).then(|| Images::new(sites, criteria.turns));
        Ok(Sieve { judge, images, collector, constant })
    }

    pub fn rejects_all(&self) -> bool {
        self.constant == Some(None)
    }

    /// A class counts if one of its members meets the constraints. It has the best score of those that do.
    fn visit_class(&mut self, shape: &[Cell]) -> Result<()> {
        let Criteria { lattice, turns, reads, rules, question, .. } = *self.judge.criteria;
        let images = turns.iter().map(|&turn| lattice.shifted_home(&turned(lattice, turn, shape)));
        let mut accepted = Vec::new();
        for image in images.arranged().dedup() {
            if let Some(ruling) = self.judge.rule(lattice.measures(&image, reads)?, || image.clone())? {
                accepted.push((ruling, image));
                if rules.goal.is_none() && question.options.by.is_none() {
                    break;
                }
            }
        }
        let mut best = accepted.into_iter().max_set_by_key(|own| own.0.score).into_iter();
        let Some((ruling, image)) = best.next() else { return Ok(()) };
        if best.any(|other| other.0 != ruling) {
            let advice = "so it has no value on a class; `min(width, height)`, say, does not";
            return Err(Error::input(format!("`--by` differs between the images of a shape, {advice}")));
        }
        self.collector.collect(ruling, || image)
    }
}

impl<C: Collector> Visitor for Sieve<'_, C> {
    fn needs_each(&self) -> bool {
        self.constant.is_none() || self.images.is_some() || self.collector.needs_cells()
    }

    #[inline]
    fn visit(&mut self, shape: &mut Gauge) -> Result<()> {
        if let Some(images) = &mut self.images {
            if !images.is_least(&shape.cells) {
                return Ok(());
            }
            if !self.judge.criteria.is_invariant() {
                return self.visit_class(&shape.shape());
            }
        }
        let ruling = match self.constant {
            Some(ruling) => ruling,
            None => self.judge.rule(shape.measures()?, || shape.shape())?,
        };
        ruling.map_or(Ok(()), |ruling| self.collector.collect(ruling, || shape.shape()))
    }

    #[inline]
    fn visit_many(&mut self, count: u64) -> Result<()> {
        self.constant.flatten().map_or(Ok(()), |ruling| self.collector.collect_many(ruling, count.into()))
    }
}
