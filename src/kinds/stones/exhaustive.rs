//! The complete search, as units of work.

use itertools::Itertools;

use super::beams::{first_board, length};
use super::rules::Stones;
use super::search::{Aim, Finds, Position, Search};
use crate::budget::Budget;
use crate::diagnostic::Result;
use crate::limits;
use crate::run::{
    Assumption, Basis, Best, Command, Divisible, Engine, Evidence, Finish, Method, Partial, Question, Standing,
    Unreached, Witness, complete,
};
use crate::store::{self, Task, Unit};

/// Enough units to keep many threads busy, and to lose little to a crash.
const UNITS: usize = 4096;

pub struct Exhaustive<'a>(pub &'a Stones);

struct Tree<'a> {
    rules: &'a Stones,
    search: Search<'a>,
    aim: Aim,
    symmetry: bool,
}

impl<'a> Exhaustive<'a> {
    fn tree(&self, question: Question<'a>, aim: Aim, symmetry: bool) -> Result<Tree<'a>> {
        let search = Search::new(&question.problem.board, self.0, symmetry, question.budget)?;
        Ok(Tree { rules: self.0, search, aim, symmetry })
    }

    /// What the search has to look for in order to settle the question.
    fn aim(&self, standing: &mut Standing) -> Result<Aim> {
        let (question, rules) = (standing.question, self.0);
        if let Some(store::Progress { task: Task::Stones { aim, .. }, found, .. }) = question.inherited() {
            return standing.adopt(&Partial::restore(found)?).map(|()| aim.into());
        }
        question.refuse_inherited()?;
        first_board(question, rules, 8, standing)?;
        Ok(match (question.command, question.options.target, length(rules, standing)) {
            (Command::Count, _, length) => Aim::AllLongest(length.unwrap_or(0)),
            (_, Some(target), _) => Aim::Reach(rules.needed_for(target)),
            (_, None, length) => Aim::Longest(length.map_or(0, |length| length + 1)),
        })
    }

    fn exhaust(&self, standing: &mut Standing) -> Result<(Finish, Partial)> {
        let question = standing.question;
        let tree = Exhaustive(self.0).tree(question, self.aim(standing)?, !question.options.no_symmetry)?;
        // Small searches are over before a large plan is made.
        let small =
            if question.problem.board.is_finite() { UNITS / 8 } else { 8 << (2 * self.0.start.least()).min(10) };
        let mut found = if tree.keep() > 1 { Partial::default() } else { standing.to_partial() };
        complete(&tree, UNITS.min(small), &mut found, standing)?;
        Ok((tree.finish(&found, standing)?, found))
    }
}

impl Method for Exhaustive<'_> {
    fn engine(&self) -> Engine {
        Engine::Search
    }

    fn solve(&self, standing: &mut Standing) -> Result<Finish> {
        self.exhaust(standing).map(|ended| ended.0)
    }

    fn count(&self, standing: &mut Standing) -> Result<Finish> {
        let Question { problem, options, budget, .. } = standing.question;
        if options.up_to_symmetry && problem.board.is_finite() {
            problem.board.symmetries(&self.0.piece.turns(), budget)?;
        }
        let (finish, found) = self.exhaust(standing)?;
        let (basis, search) = (standing.basis_of_best(finish)?, Search::new(&problem.board, self.0, true, budget)?);
        let witnesses = found.best.into_values().flat_map(|best| best.witnesses);
        let layouts =
            witnesses.filter_map(|witness| if let Witness::Marks(layout) = witness { Some(layout) } else { None });
        let boards = search.whole_boards(&layouts.collect_vec(), options.up_to_symmetry, budget)?;
        if boards.iter().any(|board| search.is_loose(board)) {
            let warning = "some best boards have parts that never touch; those count once, wherever the parts lie";
            standing.warnings.push(warning.into());
        }
        standing.tally.group_order = options.up_to_symmetry.then(|| search.group_order().into());
        for board in boards {
            standing.tally.total += 1u8;
            standing.count_board(Witness::Marks(board))?;
        }
        Ok(Finish::Counted(standing.tally.clone(), basis))
    }

    fn find_board(&self, standing: &mut Standing) -> Result<()> {
        if standing.question.inherited().is_none_or(|saved| matches!(saved.task, Task::Stones { .. })) {
            self.exhaust(standing)?;
        }
        standing.nodes = None;
        Ok(())
    }

    fn task(&self, standing: &mut Standing) -> Result<Task> {
        Ok(Task::Stones { aim: self.aim(standing)?.into(), symmetry: !standing.question.options.no_symmetry })
    }

    fn divide<'a>(&'a self, question: Question<'a>, task: &Task) -> Result<Option<Box<dyn Divisible + 'a>>> {
        let &Task::Stones { aim, symmetry } = task else { return Ok(None) };
        Ok(Some(Box::new(Exhaustive(self.0).tree(question, aim.into(), symmetry)?)))
    }
}

impl Tree<'_> {
    fn searching<T>(&self, found: &mut Partial, search: impl FnOnce(&mut Finds) -> T) -> T {
        let mut finds = Finds::new(self.aim);
        let ended = search(&mut finds);
        let best = (!finds.layouts.is_empty()).then(|| {
            (0, Best::new(self.rules.value_with(finds.length), finds.layouts.into_iter().map(Witness::Marks)))
        });
        found.merge(Partial { nodes: finds.nodes, best: best.into_iter().collect() }, self.keep());
        ended
    }
}

impl Divisible for Tree<'_> {
    fn task(&self) -> Task {
        Task::Stones { aim: self.aim.into(), symmetry: self.symmetry }
    }

    /// Many units to a job even the jobs out.
    fn units_for(&self, jobs: usize) -> usize {
        (256 * jobs).clamp(UNITS, limits::UNITS / 2)
    }

    fn keep(&self) -> usize {
        if matches!(self.aim, Aim::AllLongest(_)) { usize::MAX } else { 1 }
    }

    fn plan(&self, count: usize, known: &mut Partial, budget: &Budget) -> Result<Vec<Unit>> {
        let positions = self.searching(known, |finds| self.search.plan(count, finds, budget))?;
        Ok(positions.iter().map(|position| Unit::Position(position.into())).collect())
    }

    fn run(&self, _: usize, unit: &Unit, found: &mut Partial, budget: &Budget) -> Result<()> {
        let Unit::Position(position) = unit else { return Err(self.stray_unit()) };
        self.searching(found, |finds| self.search.explore(&Position::from(position), finds, budget))
    }

    fn is_decided(&self, found: &Partial) -> bool {
        let (Aim::Reach(length), Some(best)) = (self.aim, found.best.get(&0)) else { return false };
        length <= self.rules.values().len() && best.score >= self.rules.value_with(length).into()
    }

    fn finish(&self, found: &Partial, _: &mut Standing) -> Result<Finish> {
        if self.is_decided(found) {
            return Ok(Finish::Satisfied);
        }
        // Plays shorter than the aim were passed over, and no longer one was met than those that were found.
        let (Aim::Longest(needed) | Aim::AllLongest(needed) | Aim::Reach(needed)) = self.aim;
        let passed_over = needed.checked_sub(1).map(|length| self.rules.value_with(length).into());
        let longest = passed_over.max(found.best.get(&0).map(|best| best.score.clone()));
        let basis = Basis {
            evidence: Evidence::Exhausted,
            assumes: Vec::from_iter(self.symmetry.then_some(Assumption::Symmetry)),
        };
        Ok(Finish::NoneReaches(longest.map_or(Unreached::Any, Unreached::Above), basis))
    }
}

impl From<store::Aim> for Aim {
    fn from(aim: store::Aim) -> Aim {
        match aim {
            store::Aim::Longest(length) => Aim::Longest(length),
            store::Aim::AllLongest(length) => Aim::AllLongest(length),
            store::Aim::Reach(length) => Aim::Reach(length),
        }
    }
}

impl From<Aim> for store::Aim {
    fn from(aim: Aim) -> store::Aim {
        match aim {
            Aim::Longest(length) => store::Aim::Longest(length),
            Aim::AllLongest(length) => store::Aim::AllLongest(length),
            Aim::Reach(length) => store::Aim::Reach(length),
        }
    }
}
