//! The two engines, as the code that chooses one sees them.

use std::collections::BTreeMap;
use std::time::Duration;

use dashu_int::UBig;

use quadrille_check::store::{Task, Unit};
use quadrille_model::board::Cell;
use quadrille_model::diagnostic::{Error, Result, optional};
use quadrille_run::{Command, Divisible, Engine, Finish, Incumbent, Method, Partial, Question, Tally, complete};

use crate::boxes::Boxes;
use crate::census::Census;
use crate::growth::Share;
use crate::judge::{Criteria, Ruling};
use crate::sieve::{Collector, witness};

/// Smaller shapes are grown as quickly as their boxes are planned.
const LEAST_IN_BOXES: usize = 9;
const GLANCE: Duration = Duration::from_millis(200);

pub struct ShapeMethod {
    pub in_boxes: bool,
}

/// Counts and lists the shapes with one score, in the order in which they grow.
struct Lister<'l, 'q> {
    incumbent: &'l mut Incumbent<'q>,
    score: i128,
    counts: BTreeMap<i64, UBig>,
}

impl Collector for Lister<'_, '_> {
    fn needs_cells(&self) -> bool {
        self.incumbent.question.options.list
    }

    fn collect(&mut self, ruling: Ruling, cells: impl FnOnce() -> Vec<Cell>) -> Result<()> {
        if ruling.score != self.score || !self.needs_cells() {
            return self.collect_many(ruling, 1);
        }
        *self.counts.entry(ruling.by).or_default() += 1u8;
        self.incumbent.tally.total += 1u8;
        self.incumbent.count_witness(witness(cells()))
    }

    fn collect_many(&mut self, ruling: Ruling, count: u128) -> Result<()> {
        if ruling.score == self.score && count > 0 {
            *self.counts.entry(ruling.by).or_default() += count;
            self.incumbent.tally.total += count;
        }
        self.incumbent.check_limit()
    }
}

impl ShapeMethod {
    fn task_of(&self, question: Question, counts: bool) -> Task {
        let options = question.options;
        let up_to_symmetry = counts && options.up_to_symmetry;
        Task::Shapes { counts, in_boxes: self.in_boxes, up_to_symmetry, symmetry: !options.no_symmetry }
    }

    fn census<'a>(question: Question<'a>, task: &Task) -> Result<Census<'a>> {
        Ok(Census::new(question, task).map_err(Error::size_as_stop)?.expect("the task is one of shapes"))
    }

    fn run(&self, incumbent: &mut Incumbent, counts: bool) -> Result<Finish> {
        let census = ShapeMethod::census(incumbent.question, &self.task_of(incumbent.question, counts))?;
        let mut found = incumbent.to_partial();
        complete(&census, census.units(), &mut found, incumbent)
            .inspect_err(|_| incumbent.tally.total = census.at_least(&found))?;
        census.finish(&found, incumbent)
    }

    /// Grows shapes for a moment. If many meet the constraints, that comes upon one long before a sweep would end.
    fn glance(incumbent: &mut Incumbent) -> Result<()> {
        let question = incumbent.question;
        let census = ShapeMethod::census(question, &ShapeMethod { in_boxes: false }.task_of(question, false))?;
        let mut found = Partial::default();
        match census.run(0, &Unit::Part { part: 0, parts: 1 }, &mut found, &question.budget.at_most(GLANCE)) {
            Err(error) if !error.is_stop() => Err(error),
            _ => incumbent.adopt(&found),
        }
    }

    /// One shape after another, so that a list or a limit can end it.
    fn list(&self, incumbent: &mut Incumbent) -> Result<Finish> {
        let question = incumbent.question;
        if question.problem.sense().is_some() {
            let finish = self.run(incumbent, false)?;
            incumbent.bound_of_best(finish)?;
        }
        let up_to_symmetry = question.options.up_to_symmetry;
        let task = Task::Shapes { counts: true, in_boxes: false, up_to_symmetry, symmetry: false };
        let census = ShapeMethod::census(question, &task)?;
        incumbent.tally.group_order = census.tally(BTreeMap::new()).group_order;
        let score = incumbent.whole_score().unwrap_or(0);
        let mut lister = Lister { incumbent, score, counts: BTreeMap::new() };
        census.grow(Share::WHOLE, &mut lister, question.budget)?;
        let tally = Tally { witnesses: lister.incumbent.tally.witnesses.take(), ..census.tally(lister.counts) };
        Ok(Finish::Counted(tally, census.basis()))
    }
}

impl Method for ShapeMethod {
    fn engine(&self) -> Engine {
        if self.in_boxes { Engine::Frontier } else { Engine::Search }
    }

    fn is_called_for(&self, question: Question) -> Result<bool> {
        let Question { options, problem, command, .. } = question;
        if !self.in_boxes || options.list || problem.shape().size < LEAST_IN_BOXES {
            return Ok(false);
        }
        let criteria = Criteria::new(question, command == Command::Count && options.up_to_symmetry)?;
        Ok(optional(Boxes::new(&criteria, !options.no_symmetry))?.is_some())
    }

    fn solve(&self, incumbent: &mut Incumbent) -> Result<Finish> {
        let question = incumbent.question;
        let is_any_enough = question.problem.sense().is_none() || question.options.target.is_some();
        if self.in_boxes && is_any_enough && question.options.engine == Engine::Auto {
            ShapeMethod::glance(incumbent)?;
        }
        if incumbent.is_satisfied() {
            return Ok(Finish::Satisfied);
        }
        self.run(incumbent, false)
    }

    fn count(&self, incumbent: &mut Incumbent) -> Result<Finish> {
        let options = incumbent.question.options;
        if options.list || (options.limit.is_some() && !self.in_boxes) {
            return self.list(incumbent);
        }
        self.run(incumbent, true)
    }

    fn task(&self, incumbent: &mut Incumbent) -> Result<Task> {
        Ok(self.task_of(incumbent.question, false))
    }

    fn counting_task(&self, incumbent: &mut Incumbent, _: usize) -> Result<Task> {
        Ok(self.task_of(incumbent.question, true))
    }

    fn divide<'a>(&'a self, question: Question<'a>, task: &Task) -> Result<Option<Box<dyn Divisible + 'a>>> {
        if !matches!(*task, Task::Shapes { in_boxes, .. } if in_boxes == self.in_boxes) {
            return Ok(None);
        }
        Ok(Census::new(question, task)?.map(|census| Box::new(census) as _))
    }
}
