//! Stones, by search, beam or SAT.

use std::time::Instant;

use super::{Bound, Engine, Question, Runner, Standing, Task};
use crate::diagnostic::{Error, Result};
use crate::model::{Stones, Witness};
use crate::outcome::Partial;
use crate::search::stones::{self, Aim, Beam, Finds, Layout, Search};

/// Enough units to keep many threads busy, and to lose little to a crash.
pub const UNITS: usize = 4096;
/// The widest beam without a time limit, and with one.
const WIDEST: [usize; 2] = [1 << 13, 1 << 20];
/// How much wider each beam is than the one before.
const GROWTH: usize = 4;

fn search<'a>(question: Question<'a>, rules: &'a Stones) -> Result<Search<'a>> {
    Search::new(&question.problem.board, rules, !question.options.no_symmetry, question.budget)
}

pub fn whole_board(question: Question, rules: &Stones, layout: &Layout) -> Result<Witness> {
    stones::whole_board(&question.problem.board, rules, layout).map(Witness::Stones)
}

/// How many stones follow the start on the best board.
fn length(rules: &Stones, standing: &Standing) -> Option<usize> {
    standing.best.as_ref()?.integer().map(|value| rules.needed_for(value))
}

fn aim(rules: &Stones, standing: &Standing) -> Aim {
    match standing.question.options.target {
        Some(target) => Aim::Reach(rules.needed_for(target)),
        None => Aim::Longest(length(rules, standing).map_or(0, |length| length + 1)),
    }
}

/// One pass of beam search from the first `kept` stones of `lead`, which it improves if it can.
fn beam(
    search: &Search,
    rules: &Stones,
    beam: Beam,
    kept: usize,
    lead: &mut Lead,
    standing: &mut Standing,
) -> Result<()> {
    let root = if kept > 0 { search.prefix(&lead.board, kept) } else { search.root() };
    let Some(root) = root.filter(|_| !standing.is_satisfied()) else { return Ok(()) };
    let mut finds = Finds::new(Aim::Longest(lead.length + usize::from(!lead.board.is_empty())));
    finds.enough = standing.question.options.target.map(|target| rules.needed_for(target));
    let ended = search.beam(root, beam, &mut finds, standing.question.budget);
    *standing.nodes.get_or_insert(0) += finds.nodes;
    for layout in &finds.layouts {
        *lead =
            Lead { length: finds.length, board: stones::whole_board(&standing.question.problem.board, rules, layout)? };
        lead.board.sort_unstable();
        standing.offer(Witness::Stones(lead.board.clone()))?;
    }
    ended
}

/// A board to go on from, and how many stones follow its start.
#[derive(Default, PartialEq)]
struct Lead {
    length: usize,
    board: Layout,
}

impl Lead {
    fn best(rules: &Stones, standing: &Standing) -> Lead {
        match (standing.best.as_ref().map(|best| best.witness()), length(rules, standing)) {
            (Some(Witness::Stones(board)), Some(length)) => Lead { length, board: board.clone() },
            _ => Lead::default(),
        }
    }
}

/// A quick, repeatable first board.
fn first_board(question: Question, rules: &Stones, width: usize, standing: &mut Standing) -> Result<()> {
    let narrow = Beam { width, seed: question.options.seed, goal: usize::MAX, exact_from: usize::MAX };
    beam(&search(question, rules)?, rules, narrow, 0, &mut Lead::best(rules, standing), standing)?;
    standing.nodes = None;
    Ok(())
}

/// A round costs about as much as it is wide, and one that is cut short finds nothing. So when there is time for
/// only some `rounds` like the last, the next takes nearly all of it.
fn next_width(width: usize, rounds: f64) -> usize {
    if rounds > (3 * GROWTH) as f64 { GROWTH * width } else { ((0.9 * rounds * width as f64) as usize).max(8) }
}

/// Ever wider beams. Each is followed by narrower ones with exact endings, which go on from parts of its board.
fn widen(question: Question, rules: &Stones, standing: &mut Standing) -> Result<Bound> {
    let (search, widest) = (search(question, rules)?, WIDEST[usize::from(question.budget.remaining().is_some())]);
    let mut rng = fastrand::Rng::with_seed(question.options.seed);
    let mut width = 8;
    while !standing.is_satisfied() && width <= widest {
        question.budget.check()?;
        let began = Instant::now();
        let hoped = length(rules, standing).map(|length| length + 2 + length / 32);
        let goal = question.options.target.map(|target| rules.needed_for(target)).or(hoped).unwrap_or(usize::MAX);
        // Starting afresh each time keeps the search from settling around one good board.
        let (wide, mut lead) = (Beam { width, seed: rng.u64(..), goal, exact_from: usize::MAX }, Lead::default());
        beam(&search, rules, wide, 0, &mut lead, standing)?;
        let given = question.options.from.is_some().then(|| Lead::best(rules, standing)).filter(|best| *best != lead);
        for mut lead in given.into_iter().chain([lead]) {
            for kept in (0..lead.length / 2 + 1).step_by(lead.length / 16 + 1).rev() {
                let narrow = Beam { width: width.div_ceil(128), seed: rng.u64(..), goal, exact_from: lead.length / 3 };
                beam(&search, rules, narrow, kept, &mut lead, standing)?;
            }
        }
        width = match question.budget.remaining() {
            Some(left) => next_width(width, left.div_duration_f64(began.elapsed())).min(widest),
            None => GROWTH * width,
        };
    }
    Err(Error::stopped("beam search gives no upper bound"))
}

/// The search that would settle the question, or with `all`, find every best board.
pub fn task(question: Question, rules: &Stones, standing: &mut Standing, all: bool) -> Result<Task> {
    if let Some((task @ Task::Stones { .. }, found)) = question.resumed() {
        question.adopt(&found, standing)?;
        return Ok(task);
    }
    first_board(question, rules, 8, standing)?;
    let aim = if all { Aim::AllLongest(length(rules, standing).unwrap_or(0)) } else { aim(rules, standing) };
    Ok(Task::Stones { aim, symmetry: !question.options.no_symmetry })
}

pub fn exhaust(question: Question, rules: &Stones, standing: &mut Standing, all: bool) -> Result<(Bound, Partial)> {
    let runner = Runner::new(question, task(question, rules, standing, all)?)?;
    // Small searches are over before a large plan is made.
    let units =
        if question.problem.board.is_finite() { UNITS / 8 } else { UNITS.min(8 << (2 * rules.start.least()).min(10)) };
    let (_, found) = runner.complete(units, standing)?;
    Ok((runner.bound(), found))
}

pub fn optimise(question: Question, rules: &Stones, standing: &mut Standing) -> Result<Bound> {
    if question.options.engine == Engine::Beam {
        widen(question, rules, standing)
    } else if question.uses_sat() {
        find_incumbent(question, rules, standing)?;
        standing.refute(None).map(|refutation| refutation.bound)
    } else {
        exhaust(question, rules, standing, false).map(|found| found.0)
    }
}

/// A solver is slow to find boards, so direct search finds them for it: a beam if the engine is to be SAT.
pub fn find_incumbent(question: Question, rules: &Stones, standing: &mut Standing) -> Result<()> {
    if question.resumed().is_some_and(|(task, _)| matches!(task, Task::Cubes { .. })) {
        return Ok(());
    }
    match question.options.engine {
        Engine::Sat | Engine::Beam => {
            [8, 2000].into_iter().try_for_each(|width| first_board(question, rules, width, standing))?
        }
        Engine::Auto | Engine::Search => drop(exhaust(question, rules, standing, false)?),
    }
    standing.nodes = None;
    Ok(())
}
