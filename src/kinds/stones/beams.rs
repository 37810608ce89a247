//! Good boards by beam search, with no bound.

use std::time::Instant;

use super::rules::Stones;
use super::search::{self, Aim, Beam, Finds, Layout, Search};
use crate::diagnostic::Result;
use crate::run::{Engine, Finish, Method, Question, Standing, Witness};

/// The widest beam without a time limit, and with one.
const WIDEST: [usize; 2] = [1 << 13, 1 << 20];
/// How much wider each beam is than the one before.
const GROWTH: usize = 4;

fn search<'a>(question: Question<'a>, rules: &'a Stones) -> Result<Search<'a>> {
    Search::new(&question.problem.board, rules, !question.options.no_symmetry, question.budget)
}

/// How many stones follow the start on the best board.
pub fn length(rules: &Stones, standing: &Standing) -> Option<usize> {
    standing.best()?.integer().map(|value| rules.needed_for(value))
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
            Lead { length: finds.length, board: search::whole_board(&standing.question.problem.board, rules, layout)? };
        lead.board.sort_unstable();
        standing.offer(Witness::Marks(lead.board.clone()))?;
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
        match (standing.best().map(|best| best.witness()), length(rules, standing)) {
            (Some(Witness::Marks(board)), Some(length)) => Lead { length, board: board.clone() },
            _ => Lead::default(),
        }
    }
}

/// A quick, repeatable first board.
pub fn first_board(question: Question, rules: &Stones, width: usize, standing: &mut Standing) -> Result<()> {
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
fn widen(question: Question, rules: &Stones, standing: &mut Standing) -> Result<Finish> {
    let (search, widest) = (search(question, rules)?, WIDEST[usize::from(question.budget.remaining().is_some())]);
    let mut rng = fastrand::Rng::with_seed(question.options.seed);
    let (mut width, has_head_start) = (8, standing.best().is_some());
    while !standing.is_satisfied() && width <= widest {
        question.budget.check()?;
        let began = Instant::now();
        let hoped = length(rules, standing).map(|length| length + 2 + length / 32);
        let goal = question.options.target.map(|target| rules.needed_for(target)).or(hoped).unwrap_or(usize::MAX);
        // Starting afresh each time keeps the search from settling around one good board.
        let (wide, mut lead) = (Beam { width, seed: rng.u64(..), goal, exact_from: usize::MAX }, Lead::default());
        beam(&search, rules, wide, 0, &mut lead, standing)?;
        let given = has_head_start.then(|| Lead::best(rules, standing)).filter(|best| *best != lead);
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
    Ok(Finish::GaveUp("beam search gives no upper bound".into()))
}

pub struct Beams<'a>(pub &'a Stones);

impl Method for Beams<'_> {
    fn engine(&self) -> Engine {
        Engine::Beam
    }

    fn solve(&self, standing: &mut Standing) -> Result<Finish> {
        standing.question.refuse_inherited()?;
        widen(standing.question, self.0, standing)
    }

    fn find_board(&self, standing: &mut Standing) -> Result<()> {
        let question = standing.question;
        let widths = [8, 2000].into_iter().filter(|_| question.inherited().is_none());
        widths.into_iter().try_for_each(|width| first_board(question, self.0, width, standing))
    }
}
