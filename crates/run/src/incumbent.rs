//! The best witness so far, with the best bound so far. Engines improve the two until they meet.
//!
//! Both are in *scores*, which are always maximised: a score is a value, negated if that is minimised. So the bound is
//! an upper one. Without a goal every solution scores 0.

use std::time::{Duration, Instant};

use dashu_int::UBig;
use dashu_ratio::RBig;

use quadrille_check::bound::{Basis, Bound};
use quadrille_check::dual::Relaxation;
use quadrille_check::plane;
use quadrille_check::store::{self, Grounds, parse_number};
use quadrille_model::budget::{Budget, Progress};
use quadrille_model::diagnostic::{Error, ErrorKind, Result};
use quadrille_model::ir::Class;
use quadrille_model::limits;
use quadrille_model::problem::{Checked, Rules};
use quadrille_model::witness::Witness;

use crate::listing::Listing;
use crate::{Best, Credits, Engine, Finish, Partial, Question, Tally};

/// A replay that is quicker than this is never put off.
const SLOW_REPLAY: Duration = Duration::from_millis(5);
/// A slower one begins at most once in so many times its own length.
const REPLAY_SPACING: u32 = 5;

pub struct Incumbent<'a> {
    pub question: Question<'a>,
    /// The engine that the outcome will name.
    pub engine: Engine,
    /// In a race, the engine that is making the present change.
    pub(crate) acting: Option<Engine>,
    pub(crate) credits: Credits,
    best: Option<Checked>,
    waiting: Option<Waiting>,
    /// When the referee may next be given a waiting witness.
    replay_due: Instant,
    /// It always leaves some score. A bound that leaves none ends the work, as a [`Finish`].
    bound: Option<Bound>,
    /// What a count has reached so far.
    pub tally: Tally,
    /// How many solutions some racer thinks there are. It only steers the race.
    pub likely_solutions: f64,
    listing: Listing,
    pub nodes: Option<u64>,
    pub warnings: Vec<String>,
    /// Whether changes go to the checkpoint.
    saves: bool,
}

/// A better witness that the referee has not seen yet.
struct Waiting {
    score: i128,
    witness: Witness,
    finder: Option<Engine>,
}

/// The greatest whole number that is not above `score`. Whole scores have 64 bits, and bounds on them not many more.
fn whole(score: &RBig) -> i128 {
    i128::try_from(score.floor()).unwrap_or(if *score > RBig::ZERO { i128::MAX / 2 } else { i128::MIN / 2 })
}

impl<'a> Incumbent<'a> {
    /// Begins with the user's witness and with what the checkpoint knows, and keeps that up to date.
    pub fn new(question: Question<'a>, engine: Engine) -> Result<Incumbent<'a>> {
        let mut incumbent = Incumbent::holding(question, engine, None);
        if let Some(text) = &question.options.from {
            incumbent.keep_if_better(question.check_text(text)?);
        }
        if let Some(checkpoint) = question.checkpoint {
            let saved = checkpoint.entry(&question.setting());
            if let Some(witness) = saved.best {
                incumbent.offer(witness.into())?;
            }
            incumbent.bound = saved.bound.map(|bound| restored(question, &bound)).transpose()?;
        }
        incumbent.credits = Credits::default();
        incumbent.saves = true;
        incumbent.save();
        Ok(incumbent)
    }

    /// Begins with `best` alone, and saves nothing.
    pub fn holding(question: Question<'a>, engine: Engine, best: Option<Checked>) -> Incumbent<'a> {
        Incumbent {
            question,
            engine,
            acting: None,
            credits: Credits::default(),
            best,
            waiting: None,
            replay_due: Instant::now(),
            bound: None,
            tally: Tally { witnesses: question.options.list.then(Vec::new), ..Tally::default() },
            likely_solutions: 0.0,
            listing: Listing::default(),
            nodes: None,
            warnings: Vec::new(),
            saves: false,
        }
    }

    pub fn best(&self) -> Option<&Checked> {
        self.best.as_ref()
    }

    /// The engine that found the best witness.
    pub fn finder(&self) -> Engine {
        self.credits.witness.unwrap_or(self.engine)
    }

    pub fn score(&self) -> Option<RBig> {
        self.question.problem.score(self.best.as_ref()?)
    }

    /// The score rounded down, for the engines of problems whose values are whole.
    pub fn whole_score(&self) -> Option<i128> {
        self.score().as_ref().map(whole)
    }

    /// The score to beat. Its witness may not have been replayed yet.
    pub fn claimed_score(&self) -> Option<i128> {
        self.whole_score().max(self.waiting.as_ref().map(|waiting| waiting.score))
    }

    /// No witness scores more than this.
    pub fn bound(&self) -> Option<&RBig> {
        self.bound.as_ref()?.score()
    }

    pub fn basis_of_bound(&self) -> Option<Basis> {
        self.bound.as_ref().map(Bound::basis)
    }

    /// The bound rounded down, which is a bound too where the values are whole.
    pub fn whole_bound(&self) -> Option<i128> {
        self.bound().map(whole)
    }

    /// The whole score that has to be ruled out; `None` if that is any solution at all.
    pub fn score_to_refute(&self) -> Option<i128> {
        self.question.target_score().or_else(|| self.whole_score().map(|score| score + 1))
    }

    /// Whether the witness in hand answers the question, with no bound needed.
    pub fn is_satisfied(&self) -> bool {
        let Some(score) = self.score() else { return false };
        let reaches_target = self.question.exact_target_score().is_some_and(|target| score >= target);
        reaches_target || self.question.problem.sense().is_none()
    }

    /// How a search may end, if the witness and the bound leave it nothing to do.
    pub fn settled(&self) -> Option<Finish> {
        if self.is_satisfied() {
            return Some(Finish::Satisfied);
        }
        let most = self.bound()?;
        let is_settled = match self.question.exact_target_score() {
            Some(target) => target > *most,
            None => self.score()? >= *most,
        };
        self.bound.clone().filter(|_| is_settled).map(Finish::Bounded)
    }

    /// Has an engine's witness replayed. That runs to its end whatever the clock says, so that a stop can still
    /// report its best witness.
    pub fn replay(&self, found: Witness) -> Result<Checked> {
        let problem = self.question.problem;
        let witness = self.question.kind().complete(problem, found, self.best())?;
        problem.check(witness, &Budget::unlimited()).map_err(|error| match error.kind() {
            ErrorKind::Wrong => error.context("the referee rejects the board found"),
            _ => error,
        })
    }

    /// Keeps an engine's witness if it is better.
    pub fn offer(&mut self, found: Witness) -> Result<()> {
        self.offer_from(self.acting.unwrap_or(self.engine), found)
    }

    /// The same for a witness that another engine has found on this one's behalf.
    pub fn offer_from(&mut self, finder: Engine, found: Witness) -> Result<()> {
        let checked = self.replay(found)?;
        if self.keep_if_better(checked) {
            self.credits.witness = Some(finder);
            self.announce();
        }
        Ok(())
    }

    fn keep_if_better(&mut self, checked: Checked) -> bool {
        let is_better = self.question.problem.score(&checked) > self.score();
        if is_better {
            self.best = Some(checked);
        }
        is_better
    }

    /// For a racer that finds many witnesses in a row. Replaying a large one is slow, so only the latest is replayed,
    /// and only now and then.
    pub fn offer_scored(&mut self, score: i128, witness: Witness) -> Result<()> {
        if Some(score) > self.claimed_score() {
            self.waiting = Some(Waiting { score, witness, finder: self.acting });
        }
        if Instant::now() >= self.replay_due { self.replay_waiting() } else { self.replay_waiting_if_decisive() }
    }

    fn replay_waiting_if_decisive(&mut self) -> Result<()> {
        let enough = self.whole_bound().into_iter().chain(self.question.target_score()).min();
        match (&self.waiting, enough) {
            (Some(waiting), Some(enough)) if waiting.score >= enough => self.replay_waiting(),
            _ => Ok(()),
        }
    }

    /// Has the waiting witness replayed, if there is one.
    pub fn replay_waiting(&mut self) -> Result<()> {
        let Some(Waiting { score, witness, finder }) = self.waiting.take() else { return Ok(()) };
        let began = Instant::now();
        let acting = std::mem::replace(&mut self.acting, finder);
        self.offer(witness)?;
        self.acting = acting;
        let took = began.elapsed();
        self.replay_due = if took < SLOW_REPLAY { began } else { began + REPLAY_SPACING * took };
        if self.whole_score() < Some(score) {
            return Err(Error::wrong("a board is worth less than the engine that found it says"));
        }
        Ok(())
    }

    /// Offers the best witness of finished or stopped work.
    pub fn adopt(&mut self, found: &Partial) -> Result<()> {
        self.nodes = (found.nodes > 0).then_some(found.nodes);
        let Some(best) = found.best.get(&self.question.key()) else { return Ok(()) };
        let Some(witness) = best.witnesses.first() else { return Ok(()) };
        self.offer(witness.clone())?;
        if self.score().is_none_or(|score| score < best.score) {
            return Err(Error::wrong("a witness is worth less than the work that found it says"));
        }
        Ok(())
    }

    /// The best witness, as the start of some work.
    pub fn to_partial(&self) -> Partial {
        match (&self.best, self.score()) {
            (Some(best), Some(score)) => Partial::of(self.question.key(), Best::new(score, [best.witness().clone()])),
            _ => Partial::default(),
        }
    }

    /// Keeps a bound if it is tighter. It must leave some score.
    pub fn tighten_bound(&mut self, bound: Bound) -> Result<()> {
        if self.note_bound(bound) {
            self.replay_waiting_if_decisive()?;
            self.announce();
        }
        Ok(())
    }

    /// The same for a bound that falls thousands of times a second: it is neither announced nor saved.
    /// Returns whether it is kept.
    pub fn note_bound(&mut self, bound: Bound) -> bool {
        let most = bound.score().expect("a bound that leaves no score is a finish");
        let is_tighter = self.bound().is_none_or(|known| most < known);
        if is_tighter {
            self.bound = Some(bound);
            self.credits.bound = Some(self.acting.unwrap_or(self.engine));
        }
        is_tighter
    }

    /// For a bound that is to be another solver's alone.
    pub fn forget_bound(&mut self) {
        self.bound = None;
    }

    /// The lower and the upper bound on the value, given that no witness scores more than `most`.
    pub(crate) fn value_bounds(&self, most: Option<&RBig>) -> [Option<RBig>; 2] {
        let sign = self.question.problem.sign();
        let attained = self.best.as_ref().and_then(|best| best.value().cloned());
        let proved = most.map(|most| most * RBig::from(sign));
        if sign > 0 { [attained, proved] } else { [proved, attained] }
    }

    fn announce(&self) {
        if self.question.problem.sense().is_some() {
            let [lower, upper] = self.value_bounds(self.bound()).map(|bound| bound.as_ref().map(RBig::to_string));
            self.question.budget.report(Progress::bounds(lower, upper));
        }
        self.save();
    }

    fn save(&self) {
        let Some(checkpoint) = self.question.checkpoint.filter(|_| self.saves) else { return };
        checkpoint.update(&self.question.setting(), self.question.budget, |entry| {
            entry.best = self.best.as_ref().map(|best| best.witness().into());
            entry.bound = self.bound.as_ref().and_then(Bound::stored);
        });
    }

    /// Has a counted witness replayed.
    pub fn check_counted(&self, found: Witness) -> Result<Checked> {
        let checked = self.replay(found)?;
        if self.best.as_ref().is_some_and(|best| best.value() != checked.value()) {
            return Err(Error::wrong("a board that was counted does not have the best value"));
        }
        Ok(checked)
    }

    /// Takes note, where no list is wanted, that a racer has shown there to be so many solutions at least.
    pub fn count_at_least(&mut self, total: UBig) {
        if total > self.tally.total {
            self.tally.total = total;
        }
    }

    /// How many solutions an engine has to visit, as far as anyone knows. A stream of them may be dropped at any time.
    pub fn solutions_to_visit(&self) -> f64 {
        let options = self.question.options;
        let known = self.tally.total.to_f64().value();
        let wanted = match options.limit {
            Some(limit) => limit as f64,
            None if options.sink.is_some() => known,
            None if options.list => limits::LISTED_SOLUTIONS as f64,
            None => f64::INFINITY,
        };
        known.max(self.likely_solutions).min(wanted)
    }

    /// Counts and lists a solution that a racer has met, unless another racer has met one with the same name.
    pub fn list_once(&mut self, name: Class, found: Witness) -> Result<()> {
        self.check_limit()?;
        if self.listing.admits(self.acting.unwrap_or(self.engine), name)? {
            self.tally.total += 1u8;
            self.count_witness(found)?;
        }
        Ok(())
    }

    /// Has a counted witness replayed, and lists it if a list is wanted.
    pub fn count_witness(&mut self, found: Witness) -> Result<()> {
        let checked = self.check_counted(found)?;
        match &self.question.options.sink {
            Some(_) if self.question.options.limit == Some(0) => {}
            Some(sink) => (sink.take)(checked)?,
            None => self.tally.list(checked)?,
        }
        self.check_limit()?;
        self.question.budget.check()
    }

    /// Ends a count that has reached `--limit`, and leaves it at that.
    pub fn check_limit(&mut self) -> Result<()> {
        let options = self.question.options;
        let checked = options.check_limit(&self.tally.total);
        if let (Err(_), Some(limit)) = (&checked, options.limit) {
            self.tally.total = limit.into();
            self.tally.by = None;
            if let Some(witnesses) = &mut self.tally.witnesses {
                witnesses.truncate(limit as usize);
            }
        }
        checked
    }
}

/// A bound from a checkpoint, with the evidence that it had.
fn restored(question: Question, saved: &store::Bound) -> Result<Bound> {
    let basis = match &saved.grounds {
        Grounds::Dual(dual) => return Relaxation::new(question.instance()?, question.budget)?.check(dual),
        Grounds::Potential(potential) => {
            let Rules::Plane(rules) = &question.problem.rules else {
                return Err(Error::input("the checkpoint's bound is for another kind of problem"));
            };
            return plane::check(&rules.form, potential, question.options.memory_cap(), question.budget);
        }
        Grounds::Solver => Basis::refuted(),
        Grounds::Search => Basis::exhausted(),
    };
    let score: RBig = parse_number(&saved.score)?;
    Ok(Bound::at_most(score, &basis.assuming(saved.assumes.iter().copied())))
}
