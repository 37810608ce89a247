//! A count or a search for the best shape, in units of work.
//!
//! By Burnside's lemma, the classes are the mean over the group of the shapes that each member keeps. That needs rules
//! which treat all images alike. With any others, each class is met through its least member.

use std::collections::BTreeMap;

use dashu_int::UBig;
use dashu_ratio::RBig;

use quadrille_check::bound::{Basis, Bound};
use quadrille_check::store::{Task, Unit};
use quadrille_model::board::{Cell, Turn};
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result, Stop};
use quadrille_run::{Best, Divisible, Finish, Incumbent, Partial, Question, Tally};

use crate::boxes::Boxes;
use crate::growth::{Growth, Share};
use crate::judge::{Criteria, Judge, Ruling};
use crate::sieve::{Collector, Sieve, witness};
use crate::sites::{Sites, Start};

const MOST_UNITS: usize = 2048;

/// The shapes with the best score so far.
struct Leaders {
    /// Whether one of them is to be kept.
    keeps_one: bool,
    /// A score that ends the search.
    enough: Option<i128>,
    score: Option<i128>,
    example: Option<Vec<Cell>>,
    /// By the value of `--by`.
    counts: BTreeMap<i64, u128>,
}

impl Leaders {
    /// Adds what it has to `found`, with each shape counted `weight` times.
    fn hand_over(self, weight: usize, found: &mut Partial) {
        let Some(score) = self.score else { return };
        let counts = self.counts.into_iter().map(|(by, count)| (by, UBig::from(count) * weight)).collect();
        found.merge(Partial::of(0, Best { counts, ..Best::new(score, self.example.map(witness)) }), 1);
    }
}

impl Collector for Leaders {
    fn needs_cells(&self) -> bool {
        self.keeps_one
    }

    #[inline]
    fn collect(&mut self, ruling: Ruling, cells: impl FnOnce() -> Vec<Cell>) -> Result<()> {
        if self.keeps_one && Some(ruling.score) > self.score {
            self.example = Some(cells());
        }
        self.collect_many(ruling, 1)
    }

    #[inline]
    fn collect_many(&mut self, ruling: Ruling, count: u128) -> Result<()> {
        if Some(ruling.score) < self.score || count == 0 {
            return Ok(());
        }
        if self.score.replace(ruling.score) != Some(ruling.score) {
            self.counts.clear();
        }
        *self.counts.entry(ruling.by).or_default() += count;
        match self.enough {
            Some(enough) if ruling.score >= enough => Err(Error::stopped(Stop::Needless, "a shape has been found")),
            _ => Ok(()),
        }
    }
}

/// One turn of each class of conjugates but the identity's, with the size of the class. Conjugates keep equally many.
fn conjugacy_classes(turns: &[Turn]) -> Vec<(Turn, usize)> {
    let axes = [[1, 0, 0], [0, 1, 0], [0, 0, 1]].map(Cell);
    let are_conjugate = |a: Turn, b: Turn| {
        turns.iter().any(|by| axes.iter().all(|&axis| a.apply(by.apply(axis)) == by.apply(b.apply(axis))))
    };
    let mut classes: Vec<(Turn, usize)> = Vec::new();
    for &turn in &turns[1..] {
        match classes.iter_mut().find(|class| are_conjugate(class.0, turn)) {
            Some(class) => class.1 += 1,
            None => classes.push((turn, 1)),
        }
    }
    classes
}

pub struct Census<'a> {
    pub criteria: Criteria<'a>,
    task: Task,
    counts: bool,
    boxes: Option<Boxes>,
    /// The sites of the fixed shapes, unless those are swept in boxes.
    plain: Vec<Sites>,
    /// Each with the members of the group that it stands for. `None` unless the lemma is used.
    symmetric: Option<Vec<(Start, usize)>>,
}

impl<'a> Census<'a> {
    /// `None` for a task of another kind.
    pub fn new(question: Question<'a>, task: &Task) -> Result<Option<Census<'a>>> {
        let &Task::Shapes { counts, in_boxes, up_to_symmetry, symmetry } = task else { return Ok(None) };
        let criteria = Criteria::new(question, up_to_symmetry)?;
        let Criteria { rules, lattice, turns, .. } = criteria;
        let boxes = in_boxes.then(|| Boxes::new(&criteria, symmetry)).transpose()?;
        let mut plain = Vec::new();
        for start in Start::plain(lattice).filter(|_| !in_boxes) {
            plain.push(Sites::new(&rules.piece, rules.size, &start, question.budget)?);
        }
        let mut symmetric = (symmetry && criteria.is_invariant() && rules.size > 0).then(Vec::new);
        if let Some(symmetric) = &mut symmetric {
            for (turn, members) in conjugacy_classes(turns) {
                let starts = Start::symmetric(&rules.piece, rules.size, turn, question.budget)?;
                symmetric.extend(starts.into_iter().map(|start| (start, members)));
            }
        }
        Ok(Some(Census { criteria, task: task.clone(), counts, boxes, plain, symmetric }))
    }

    /// The units that suit one machine.
    pub fn units(&self) -> usize {
        (1 << self.criteria.rules.size.saturating_sub(8).min(16)).min(MOST_UNITS)
    }

    fn enough(&self) -> Option<i128> {
        let is_any_enough = self.criteria.rules.goal.is_none().then_some(0);
        self.criteria.question.target_score().or(is_any_enough).filter(|_| !self.counts)
    }

    fn leaders(&self) -> Leaders {
        let keeps_one = !self.counts || self.criteria.rules.goal.is_some();
        Leaders { keeps_one, enough: self.enough(), score: None, example: None, counts: BTreeMap::new() }
    }

    /// Grows a share of the fixed shapes, or without the lemma of the classes. Gives the steps taken.
    pub fn grow(&self, share: Share, collector: &mut impl Collector, budget: &Budget) -> Result<u64> {
        let criteria = &self.criteria;
        if criteria.rules.size == 0 {
            let measures = criteria.lattice.measures(&[], criteria.reads)?;
            let ruling = Judge::new(criteria, budget).rule(measures, Vec::new)?.filter(|_| share.part == 0);
            return ruling.map_or(Ok(()), |ruling| collector.collect(ruling, Vec::new)).map(|()| 0);
        }
        let mut nodes = 0;
        for sites in &self.plain {
            nodes += self.grow_on(sites, share, collector, budget)?;
        }
        Ok(nodes)
    }

    fn grow_on(&self, sites: &Sites, share: Share, collector: &mut impl Collector, budget: &Budget) -> Result<u64> {
        let mut sieve = Sieve::new(&self.criteria, sites, self.symmetric.is_none(), collector, budget)?;
        if sieve.rejects_all() {
            return Ok(0);
        }
        let mut growth = Growth::new(&self.criteria, sites, &mut sieve, budget);
        growth.run(share)?;
        Ok(growth.nodes)
    }

    fn run_share(&self, share: Share, found: &mut Partial, budget: &Budget) -> Result<()> {
        let Criteria { rules, .. } = self.criteria;
        let mut leaders = self.leaders();
        let nodes = match &self.boxes {
            Some(boxes) => boxes.run(&self.criteria, share, &mut leaders, budget),
            None => self.grow(share, &mut leaders, budget),
        };
        leaders.hand_over(1, found);
        found.nodes += nodes?;
        // The heaviest boxes are in the first shares.
        let starts = self.symmetric.iter().flatten().skip(share.parts - 1 - share.part).step_by(share.parts);
        for (start, members) in starts {
            let mut leaders = Leaders { keeps_one: false, ..self.leaders() };
            let sites = Sites::new(&rules.piece, rules.size, start, budget)?;
            found.nodes += self.grow_on(&sites, Share::WHOLE, &mut leaders, budget)?;
            leaders.hand_over(*members, found);
        }
        Ok(())
    }

    pub fn basis(&self) -> Basis {
        Basis::exhausted().using_symmetry(self.symmetric.as_ref().is_some_and(|starts| !starts.is_empty()))
    }

    /// What the counts of the units are divided by.
    fn members(&self) -> usize {
        if self.symmetric.is_some() { self.criteria.turns.len() } else { 1 }
    }

    /// A lower bound on the count, from some of the units. With a goal, a later unit may outdo all that they found.
    pub fn at_least(&self, found: &Partial) -> UBig {
        let best = found.best.get(&0).filter(|_| self.counts && self.criteria.rules.goal.is_none());
        best.iter().flat_map(|best| best.counts.values()).sum::<UBig>() / self.members()
    }

    /// From the counts for each value of `--by`.
    pub fn tally(&self, counts: BTreeMap<i64, UBig>) -> Tally {
        let options = self.criteria.question.options;
        Tally {
            total: counts.values().sum(),
            group_order: options.up_to_symmetry.then(|| self.criteria.turns.len().into()),
            by: options.by.as_ref().map(|_| counts),
            witnesses: None,
        }
    }
}

impl Divisible for Census<'_> {
    fn task(&self) -> Task {
        self.task.clone()
    }

    fn units_for(&self, jobs: usize) -> usize {
        self.units().max(jobs)
    }

    fn plan(&self, count: usize, _: &mut Partial, _: &Budget) -> Result<Vec<Unit>> {
        let parts = match &self.boxes {
            Some(boxes) => boxes.len().max(self.symmetric.iter().flatten().count().min(count)).max(1),
            None => count,
        };
        Ok((0..parts).map(|part| Unit::Part { part, parts }).collect())
    }

    fn run(&self, _: usize, unit: &Unit, found: &mut Partial, budget: &Budget) -> Result<()> {
        let share = match *unit {
            Unit::Part { part, parts } if part < parts => Share { part, parts },
            _ => return Err(self.stray_unit()),
        };
        match self.run_share(share, found, budget) {
            Err(stop) if stop.stop() == Some(Stop::Needless) && self.is_decided(found) => Ok(()),
            ended => ended.map_err(Error::size_as_stop),
        }
    }

    fn is_decided(&self, found: &Partial) -> bool {
        self.enough().zip(found.best.get(&0)).is_some_and(|(enough, best)| best.score >= RBig::from(enough))
    }

    fn finish(&self, found: &Partial, incumbent: &mut Incumbent) -> Result<Finish> {
        let best = found.best.get(&0);
        if !self.counts {
            return Ok(match best {
                _ if incumbent.is_satisfied() => Finish::Satisfied,
                Some(best) => Finish::Bounded(Bound::at_most(best.score.clone(), &self.basis())),
                None => Finish::Bounded(Bound::no_solution(&self.basis())),
            });
        }
        let members = self.members();
        let sums = best.iter().flat_map(|best| &best.counts);
        if sums.clone().any(|(_, sum)| sum % members != 0) {
            return Err(Error::wrong("the symmetric shapes do not add up to whole classes"));
        }
        Ok(Finish::Counted(self.tally(sums.map(|(&by, sum)| (by, sum / members)).collect()), self.basis()))
    }
}
