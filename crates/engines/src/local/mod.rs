//! Local search: good solutions, and no bound.
//!
//! It runs in rounds that grow longer. A round anneals or reweighs, from nothing or from the best board, perhaps among
//! the boards that some symmetries fix; or it frees parts of the best board and solves each exactly. Ways that have done
//! well get more rounds.

pub mod circuit;
mod moves;
mod search;
pub mod state;

use fastrand::Rng;
use itertools::Itertools;

use quadrille_model::board::Permutation;
use quadrille_model::diagnostic::{Error, Result, Stop};
use quadrille_model::ir::{Instance, gcd};
use quadrille_model::witness::Witness;
use quadrille_run::{Engine, Entrant, Finish, Help, Incumbent, Method, Prospect, Question, Racer, race};

use crate::frontier::Neighbourhoods;
use circuit::Circuit;
use moves::Moves;
use search::{Host, Walk};
use state::State;

const TIME_SLICE: u64 = 1 << 15;
/// Edges crossed in a unit of effort.
const WORK_A_UNIT: u64 = 14;
/// With no time limit, the engine alone ends once it has gone this long with no better board, and as long again as it
/// took to find the best.
const PATIENCE: u64 = 100_000_000;
const NO_BOUND: &str = "local search gives no bound";

pub struct Local;

/// A way to spend a round.
#[derive(Clone, Copy)]
struct Way {
    /// The temperature and the price of annealing; `None` to reweigh.
    annealing: Option<(f64, f64)>,
    /// Places in the list of symmetries.
    symmetries: [Option<usize>; 2],
    is_from_best: bool,
    /// Whether reweighing compares all the changes that could mend a rule, or a sample.
    is_thorough: bool,
}

struct Runner<'a, 'l, 'r, 'q> {
    racer: &'a Racer<'l, 'r, 'q>,
    instance: &'a Instance,
    question: Question<'a>,
    spent: u64,
    improved_at: u64,
    /// A walk's better boards are held back until its next report, as the referee is slow beside a step.
    pending: Option<(i64, Vec<i64>)>,
    own_best: Option<(i64, Vec<i64>)>,
}

impl Runner<'_, '_, '_, '_> {
    fn best(&self) -> Option<Vec<i64>> {
        let known = self.racer.incumbent().whole_score();
        if let Some((_, values)) = self.own_best.as_ref().filter(|own| Some(own.0.into()) > known) {
            return Some(values.clone());
        }
        if let Witness::Values(values) = self.racer.incumbent().best()?.witness() { Some(values.clone()) } else { None }
    }

    fn is_settled(&self) -> bool {
        self.racer.incumbent().settled().is_some()
    }
}

impl Host for Runner<'_, '_, '_, '_> {
    fn found(&mut self, state: &State) -> Result<()> {
        if self.pending.as_ref().is_none_or(|pending| state.score() > pending.0) {
            self.pending = Some((state.score(), state.slots(self.instance.variables.slots())));
        }
        Ok(())
    }

    /// In a race its share is larger while it keeps finding better boards.
    fn spend(&mut self, work: u64) -> Result<()> {
        let (known, options) = (self.racer.incumbent().claimed_score(), self.question.options);
        self.spent += (work / WORK_A_UNIT).max(1);
        if let Some((score, values)) = self.pending.take().filter(|pending| Some(pending.0.into()) > known) {
            self.racer.incumbent().offer_scored(score.into(), Witness::Values(values.clone()))?;
            (self.improved_at, self.own_best) = (self.spent, Some((score, values)));
        }
        let is_idle = self.spent > 2 * self.improved_at + PATIENCE;
        if self.is_settled() || (options.engine == Engine::Local && options.time_limit.is_none() && is_idle) {
            return Err(Error::stopped(Stop::Inconclusive, NO_BOUND));
        }
        let is_lively = self.spent < 3 * self.improved_at + (1 << 16) || known.is_none();
        self.racer.beat_with(self.spent, Prospect::Helps(if is_lively { Help::Boards } else { Help::StaleBoards }))
    }
}

fn search(question: Question, racer: &Racer, seed: u64) -> Result<Finish> {
    let instance = question.instance()?;
    let mut runner = Runner { racer, instance, question, spent: 0, improved_at: 0, pending: None, own_best: None };
    let ended = rounds(&mut runner, &mut Rng::with_seed(seed));
    let settled = racer.incumbent().settled();
    match ended {
        Err(error) if error.is_stop() => settled.ok_or(error),
        ended => ended.map(|()| settled.unwrap_or(Finish::inconclusive(NO_BOUND))),
    }
}

fn rounds(runner: &mut Runner, rng: &mut Rng) -> Result<()> {
    let (instance, budget) = (runner.instance, runner.racer.budget());
    let (circuit, variables) = (Circuit::new(instance, budget)?, &*instance.variables);
    let edges = circuit.inputs.iter().map(|inputs| inputs.len() as u64 + 1).sum::<u64>();
    let unit =
        instance.goal().map_or(1, |goal| goal.terms().iter().fold(0, |unit, term| gcd(unit, term.1)).max(1)) as i64;
    let lowest =
        (0..variables.slots()).map(|slot| 0.clamp(variables.owner(slot).low, variables.owner(slot).high)).collect_vec();
    let (mut symmetries, mut neighbourhoods): (Vec<Permutation>, _) = (Vec::new(), None);
    // The ways that have been tried, with the best score of each.
    let mut tried: Vec<(Option<i64>, Way)> = Vec::new();
    runner.spend(20 * edges)?;
    if variables.slots() == 0 {
        let state = State::new(&circuit, &[]);
        if state.broken.is_empty() {
            runner.found(&state)?;
        }
        return runner.spend(0);
    }
    for round in 0u64.. {
        if round == 4 && !runner.question.options.no_symmetry {
            symmetries = instance.board_symmetries(budget)?;
            runner.spend(edges * 10 * symmetries.len() as u64)?;
        }
        let length = (30 * edges + 200_000).saturating_mul(1 + round * round / 16).min(400_000_000);
        if let Some(best) = runner.best().filter(|_| round % 6 == 5 && instance.score.is_some()) {
            let neighbourhoods = neighbourhoods.get_or_insert_with(|| Neighbourhoods::new(instance));
            let (mut board, until) = (best, runner.spent + length / WORK_A_UNIT);
            while runner.spent < until {
                let (better, effort) = neighbourhoods.improve(Question { budget, ..runner.question }, &board, rng)?;
                board = better.unwrap_or(board);
                runner.found(&State::new(&circuit, &board))?;
                runner.spend(effort * WORK_A_UNIT + edges)?;
            }
            continue;
        }
        let mut pick = |odds: u8| (!symmetries.is_empty() && rng.u8(..4) < odds).then(|| rng.usize(..symmetries.len()));
        let subgroup = [pick(2), pick(1)];
        let annealing = (round % 2 == 1).then(|| (0.2 + 0.4 * rng.f64(), [0.6, 1.05, 1.3, 2.0][rng.usize(..4)]));
        let fresh = Way {
            annealing,
            is_thorough: round % 4 == 0,
            symmetries: subgroup,
            is_from_best: subgroup == [None; 2] && rng.bool(),
        };
        let way = if round >= 12 && rng.bool() { tried[rng.usize(..4)].1 } else { fresh };
        let moves = Moves::new(variables, &way.symmetries.iter().flatten().map(|&at| &symmetries[at]).collect_vec());
        let start = moves.symmetric(&runner.best().filter(|_| way.is_from_best).unwrap_or(lowest.clone()));
        let mut walk = Walk {
            state: State::new(&circuit, &start),
            moves: &moves,
            rng,
            host: runner,
            length,
            unit,
            best: None,
            reported: 0,
        };
        match way.annealing {
            Some((hot, price)) => walk.anneal(hot, price),
            None => walk.reweigh(way.is_thorough),
        }?;
        let (best, unreported) = (walk.best, walk.state.work - walk.reported);
        tried.insert(
            tried.partition_point(|other| other.0 > best.filter(|_| !way.is_from_best)),
            (best.filter(|_| !way.is_from_best), way),
        );
        runner.spend(unreported)?;
    }
    Ok(())
}

fn entrant<'q>(question: Question<'q>, thread: u64) -> Entrant<'q> {
    Entrant::new(Engine::Local, TIME_SLICE, move |racer| {
        search(question, racer, question.options.seed.wrapping_mul(1 << 12).wrapping_add(thread))
    })
}

impl Method for Local {
    fn engine(&self) -> Engine {
        Engine::Local
    }

    fn solve(&self, incumbent: &mut Incumbent) -> Result<Finish> {
        let question = incumbent.question;
        incumbent.warnings.extend(question.instance()?.warning.clone());
        let entrants = (0..question.session.threads() as u64).map(|thread| entrant(question, thread)).collect();
        race(incumbent, entrants, None).map_err(Error::size_as_stop)
    }

    /// It leaves half of any time limit for the proof.
    fn find_witness(&self, incumbent: &mut Incumbent) -> Result<()> {
        let question = incumbent.question;
        let budget =
            &question.budget.remaining().map_or(question.budget.clone(), |left| question.budget.at_most(left / 2));
        let mut own = Incumbent::holding(Question { budget, ..question }, Engine::Local, incumbent.best().cloned());
        self.solve(&mut own).or_else(Finish::from_stop)?;
        incumbent.adopt(&own.to_partial())
    }

    /// Threads that the other engines leave idle get searches of their own.
    fn entrants<'q>(&self, question: Question<'q>) -> Vec<Entrant<'q>> {
        let searches = question.session.threads().saturating_sub(4).max(1);
        (0..searches as u64).map(|thread| entrant(question, thread).helping(Help::Boards)).collect()
    }
}
