//! Drawing solutions uniformly, once they have been counted. The draws are independent, so two may be the same.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use dashu_base::BitTest;
use dashu_int::UBig;
use fastrand::Rng;

use quadrille_check::store::{self, sealed};
use quadrille_model::budget::Interrupt;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::problem::{Checked, Rules};
use quadrille_model::witness::Witness;

use crate::{Engine, Options, Outcome, Question, Sink, Verdict};

/// A uniform number from 0 up to, but without, `bound`, which is positive.
pub fn below(bound: &UBig, rng: &mut Rng) -> UBig {
    let mut bytes = vec![0; bound.bit_len().div_ceil(8)];
    loop {
        rng.fill(&mut bytes);
        let drawn = UBig::from_le_bytes(&bytes) >> (8 * bytes.len() - bound.bit_len());
        if drawn < *bound {
            return drawn;
        }
    }
}

/// Gives an exact count its sample. After a stop the count is kept, as the bounds.
pub(crate) fn add_to(outcome: &mut Outcome, question: Question, size: usize) -> Result<()> {
    let Verdict::Counted { tally, optimum, .. } = &mut outcome.verdict else { return Ok(()) };
    match draw(question, &tally.total, size) {
        Ok(drawn) if drawn.iter().any(|own| own.value() != optimum.as_ref()) => {
            return Err(Error::wrong("a board that was drawn does not have the best value"));
        }
        Ok(drawn) => tally.witnesses = Some(drawn),
        Err(stop) if stop.is_stop() => {
            let stop = stop.with_progress("while the sample was drawn; the count is exact");
            outcome.verdict = Verdict::Stopped { stop, best: None, tally: Some(tally.clone()), terms: None };
        }
        Err(error) => return Err(error),
    }
    Ok(())
}

fn draw(question: Question, total: &UBig, size: usize) -> Result<Vec<Checked>> {
    if total.is_zero() || size == 0 {
        return Ok(Vec::new());
    }
    let question = Question { checkpoint: None, ..question };
    let mut rng = Rng::with_seed(question.options.seed);
    if let Some(drawn) = question.kind().draw(question, total, size, &mut rng)? {
        return drawn.into_iter().map(|witness| question.problem.check(witness, question.budget)).collect();
    }
    // A draw is one of those that have been made, or else the next of a list in a random order.
    let shuffled = first_in_random_order(question, total, size)?;
    let mut used = 0;
    let mut drawn = Vec::new();
    for _ in 0..size {
        let place = usize::try_from(below(total, &mut rng)).unwrap_or(usize::MAX).min(used);
        used = used.max(place + 1);
        drawn.push(shuffled[place].clone());
    }
    Ok(drawn)
}

/// The solutions with the least digests. Those do not depend on the order in which threads and engines meet them.
struct Lottery {
    seed: u64,
    /// Helpers are no part of a solution.
    shown: Option<usize>,
    size: usize,
    met: UBig,
    least: BTreeMap<String, Checked>,
}

impl Lottery {
    fn enter(&mut self, solution: Checked) {
        let name = match (solution.witness(), self.shown) {
            (Witness::Values(values), Some(shown)) => store::Witness::from(&Witness::Values(values[..shown].to_vec())),
            (whole, _) => whole.into(),
        };
        self.met += 1u8;
        self.least.insert(sealed::digest(&(self.seed, name)), solution);
        if self.least.len() > self.size {
            self.least.pop_last();
        }
    }
}

/// Visits every solution.
fn first_in_random_order(question: Question, total: &UBig, size: usize) -> Result<Vec<Checked>> {
    let shown =
        if let Rules::Vars(rules) = &question.problem.rules { Some(rules.variables.shown_slots()) } else { None };
    let lottery = Lottery { seed: question.options.seed, shown, size, met: UBig::ZERO, least: BTreeMap::new() };
    let lottery = Arc::new(Mutex::new(lottery));
    let entries = lottery.clone();
    let take = Arc::new(move |solution| {
        entries.lock().expect("no engine panics").enter(solution);
        Ok(())
    });
    let sink = Sink { take: take.clone(), abandoned: Interrupt::new() };
    let mut options = Options { list: true, sink: Some(sink), sample: None, ..question.options.clone() };
    // Two engines may list a class by different members, and a race may be won by either.
    if shown.is_some() && options.up_to_symmetry && options.engine == Engine::Auto {
        options.engine = Engine::Sat;
    }
    let outcome = Question { options: &options, ..question }.answer_plainly()?;
    if let Some(stop) = outcome.stop() {
        return Err(stop.clone());
    }
    outcome.witnesses().cloned().try_for_each(&*take)?;
    let mut lottery = lottery.lock().expect("no engine panics");
    if lottery.met != *total {
        return Err(Error::wrong("the solutions that were listed are not as many as were counted"));
    }
    Ok(std::mem::take(&mut lottery.least).into_values().collect())
}
