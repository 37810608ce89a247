//! Theorems about every length of a strip.
//!
//! The checker's crate has the strip's states and can decide any one statement. This finds the statement.

pub mod factors;
pub mod fit;
mod formulas;
pub mod one_pass;
mod regime;
pub mod text;

use std::time::Duration;

use dashu_int::IBig;
use dashu_ratio::RBig;

use quadrille_check::bound::{Assumption, Basis};
use quadrille_check::store::sweep::{Regime, Sweep};
use quadrille_check::sweep::claim::Claim;
use quadrille_check::sweep::lengths::{Horizon, Lengths, Strip};
use quadrille_check::sweep::theorem::{Law, Statement, Terms};
use quadrille_check::sweep::{Asked, Room};
use quadrille_model::diagnostic::{Error, Result, Stop, optional};
use quadrille_model::problem::Answer;
use quadrille_run::{Command, Engine, Options, Outcome, Question, Status, Theorem};

/// The terms that a recurrence is first fitted to.
const FIRST_FIT: i64 = 48;
/// The frontier engine's second opinion gets as long as the theorem took, and at least this.
const LEAST_COMPARISON: Duration = Duration::from_millis(500);

/// A theorem, with what a certificate of it holds.
pub struct Found {
    pub outcome: Outcome,
    pub sweeps: Vec<Sweep>,
    pub regimes: Vec<Regime>,
}

pub fn room(question: Question) -> Room {
    Room { budget: question.budget, memory: question.options.memory_cap() }
}

/// The theorem about the counts, or else the optima, for each value of the parameter `name` from its present one on.
pub fn for_all(question: Question, name: &str, counts: bool) -> Result<Found> {
    let problem = question.problem;
    let claim = question.options.claim.as_deref().map(Claim::parse).transpose()?;
    let asked = Asked { counts, up_to_symmetry: question.options.up_to_symmetry };
    let prove = || {
        let mut lengths = Lengths::new(Strip::new(problem, name, asked, question.budget)?, room(question))?;
        let regimes = match lengths.needs_regimes(problem) && !asked.up_to_symmetry {
            true => {
                lengths.transfers().map(|transfer| regime::find(transfer, question.budget)).collect::<Result<_>>()?
            }
            false => Vec::new(),
        };
        let horizon = lengths.horizon(problem, &regimes, room(question))?;
        let size = format!("at a matrix of {} states", lengths.states());
        let mut terms = Terms::new(lengths, problem, room(question))?;
        let statement = if counts { recurrence(&mut terms, &horizon, question) } else { period(&mut terms, &horizon) };
        Ok((statement.map_err(|error| error.with_progress(size))?, terms, regimes))
    };
    let (statement, terms, regimes) = prove().map_err(Error::size_as_stop)?;
    let strip = &terms.lengths.strip;
    compare_with_frontier(question, strip, &statement)?;
    let mut theorem = described(question, name, statement, terms.lengths.states())?;
    theorem.decision = claim.map(|claim| claim.decide(&theorem.statement, question.budget)).transpose()?;
    let mut outcome = Outcome::of_theorem(question, theorem, Basis::exhausted().assuming([Assumption::Uniformity]));
    outcome.warnings = warnings(question, strip)?;
    Ok(Found { outcome, sweeps: strip.sweeps().cloned().collect(), regimes })
}

/// What a plain run would warn of at the first length, and whether a short board has more symmetries than the long ones.
fn warnings(question: Question, strip: &Strip) -> Result<Vec<String>> {
    let Question { problem, budget, .. } = question;
    let name = &strip.name;
    let first = problem.model.params()[name];
    let mut warnings =
        Vec::from_iter(question.instance()?.warning.as_ref().map(|warning| format!("at {name} = {first}, {warning}")));
    for length in (first..).take_while(|&length| strip.asked.up_to_symmetry && strip.place(length).is_none()) {
        let usual = strip.classes[length.rem_euclid(strip.stride) as usize].group_order();
        let order = problem.at(name, length, budget)?.instance(None, budget)?.listed_group(budget)?.order;
        if order > usual {
            warnings.push(format!(
                "at {name} = {length} the count is up to {order} symmetries, where a long board has {usual}"
            ));
        }
    }
    Ok(warnings)
}

/// A statement with the formulas that follow from it.
pub fn described(question: Question, name: &str, statement: Statement, states: usize) -> Result<Theorem> {
    let formulas = match &statement.law {
        Law::Recurrence(factors) => Some(formulas::of(&statement, factors, name, question.budget)?),
        Law::Periodic { .. } => None,
    };
    let has_values = formulas.is_some() || question.problem.answer() != Answer::Solution;
    let up_to_symmetry = question.options.up_to_symmetry;
    Ok(Theorem { parameter: name.to_owned(), statement, up_to_symmetry, has_values, formulas, states, decision: None })
}

/// The law as a statement that begins as early as it can, if it holds from the length `from` on.
fn if_true(terms: &mut Terms, horizon: &Horizon, law: Law, from: i64) -> Result<Option<Statement>> {
    let mut initial = terms.before(from)?.to_vec();
    while initial.len() > law.order() && initial[initial.len() - 1] == law.next(&initial[..initial.len() - 1]) {
        initial.pop();
    }
    let statement = Statement { first: terms.first, initial, law };
    Ok(terms.counterexample(&statement, horizon)?.is_none().then_some(statement))
}

/// No shorter recurrence fits the terms that this one is fitted to, and so none holds from any length on.
fn recurrence(terms: &mut Terms, horizon: &Horizon, question: Question) -> Result<Statement> {
    let start = horizon.from.max(terms.first);
    let mut count = FIRST_FIT;
    loop {
        let skipped = (start - terms.first) as usize;
        let late: Vec<IBig> = terms.before(start + count)?[skipped..].iter().flatten().cloned().collect();
        if let Some(fitted) = fit::fit_whole(&late, question.budget)? {
            let law = Law::Recurrence(fitted.coefficients.iter().map(|factor| factor.numerator().clone()).collect());
            if let Some(statement) = if_true(terms, horizon, law, start + fitted.numerator.len() as i64)? {
                return Ok(statement);
            }
        }
        if count > 2 * horizon.reach + FIRST_FIT {
            return Err(Error::stopped(Stop::SizeLimit, "the recurrence's coefficients are too large to be found"));
        }
        count += count / 2;
    }
}

/// The least period divides any other, so it divides the horizon's.
fn period(terms: &mut Terms, horizon: &Horizon) -> Result<Statement> {
    let start = horizon.from.max(terms.first);
    let skipped = (start - terms.first) as usize;
    let late = terms.before(start + 2 * horizon.reach)?[skipped..].to_vec();
    for period in (1..=horizon.reach as usize).filter(|&period| horizon.reach % period as i64 == 0) {
        let steps =
            late.iter().zip(&late[period..]).filter_map(|(earlier, later)| Some(later.as_ref()? - earlier.as_ref()?));
        let law = Law::Periodic { period, step: steps.take(1).sum() };
        if let Some(statement) = if_true(terms, horizon, law, start + period as i64)? {
            return Ok(statement);
        }
    }
    let why = format!(
        "the optimum has no one step: it grows at different rates for different remainders by {}",
        horizon.reach
    );
    Err(Error::stopped(Stop::Inconclusive, why))
}

/// The frontier engine reads the model at one length, and knows nothing of its form. So where it is quick, it would show
/// up a fault in that form.
fn compare_with_frontier(question: Question, strip: &Strip, statement: &Statement) -> Result<()> {
    let variables = &question.problem.vars().variables;
    let counts = strip.asked.counts;
    if counts && variables.shown_slots() < variables.slots() {
        return Ok(());
    }
    let budget = &question.budget.at_most(question.began.elapsed().max(LEAST_COMPARISON));
    let options =
        &Options { engine: Engine::Frontier, for_all: None, claim: None, proof: None, ..question.options.clone() };
    let command = if counts { Command::Count } else { Command::Solve };
    for class in &strip.classes {
        // Far enough on to go round the middle, and within the theorem.
        let laps = (statement.first - class.first).max(0) / strip.stride + 2;
        let length = class.first + laps * strip.stride;
        let answered = question.problem.at(&strip.name, length, budget).and_then(|problem| {
            let own = Question { command, problem: &problem, options, budget, ..question }.answer_plainly()?;
            let is_solved = own.status() == Status::Satisfiable;
            Ok((own.status() != Status::Stopped).then(|| own.rational().or(is_solved.then_some(RBig::ZERO))))
        });
        let Some(value) = optional(answered).or_else(only_stops)?.flatten() else { break };
        if statement.terms().nth((length - statement.first) as usize).map(|term| term.map(RBig::from)) != Some(value) {
            let name = &strip.name;
            return Err(Error::wrong(format!(
                "the theorem and the frontier engine differ at {name} = {length}, which is a bug"
            )));
        }
    }
    Ok(())
}

fn only_stops<T>(error: Error) -> Result<Option<T>> {
    if error.is_stop() { Ok(None) } else { Err(error) }
}
