//! Running several engines on one question, until one of them settles it.
//!
//! They share their boards and bounds through the standing. With fewer threads than racers they take turns, which
//! end by effort and not by the clock, so that a run on one thread can be repeated. Only the linear solver goes by the clock.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::session::STACK;
use super::{Engine, Finish, Standing};
use crate::budget::{Budget, Interrupt};
use crate::diagnostic::{Cause, Error, Result};

const FAVOURITE: u64 = 32;

type Run<'q> = Box<dyn FnOnce(&Lane) -> Result<Finish> + Send + 'q>;

pub struct Entrant<'q> {
    engine: Engine,
    /// The effort of one turn. A unit is about a tenth of a microsecond.
    turn: u64,
    run: Run<'q>,
}

impl<'q> Entrant<'q> {
    pub fn new(engine: Engine, turn: u64, run: impl FnOnce(&Lane) -> Result<Finish> + Send + 'q) -> Entrant<'q> {
        Entrant { engine, turn, run: Box::new(run) }
    }
}

struct Race<'r, 'q> {
    standing: Mutex<&'r mut Standing<'q>>,
    /// The first finish or error that ends the race, with whose it is.
    end: Mutex<Option<(Engine, Result<Finish>)>>,
    budget: Budget,
    cancel: Interrupt,
    /// Each racer gives up after this much effort.
    effort: Option<u64>,
    threads: usize,
    turns: Mutex<Turns>,
    handed_over: Condvar,
}

struct Turns {
    waiting: VecDeque<usize>,
    free: usize,
    /// Other engines wait here for the first turn to end, so that they cost an easy question nothing.
    late: Vec<usize>,
}

/// One racer's view of the race.
pub struct Lane<'l, 'r, 'q> {
    race: &'l Race<'r, 'q>,
    racer: usize,
    engine: Engine,
    turn: u64,
    /// The threads held, and the effort at which the turn ends.
    held: Mutex<(usize, u64)>,
}

/// A racer that panics ends the race, so what it leaves behind is only ever cleared up.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'r, 'q> Lane<'_, 'r, 'q> {
    /// It runs out when the race ends.
    pub fn budget(&self) -> &Budget {
        &self.race.budget
    }

    pub fn standing(&self) -> MutexGuard<'_, &'r mut Standing<'q>> {
        let mut standing = lock(&self.race.standing);
        standing.acting = Some(self.engine);
        standing
    }

    /// How many threads the racer may use in this turn.
    pub fn threads(&self) -> usize {
        lock(&self.held).0
    }

    /// To be called every few milliseconds with the effort spent in all. It waits while others have their turns.
    pub fn beat(&self, spent: u64) -> Result<()> {
        self.beat_for(spent, 1)
    }

    /// The same for a racer whose next turn is to be `favour` times as long. A great favourite gets every thread.
    pub fn beat_for(&self, spent: u64, favour: u64) -> Result<()> {
        if self.race.effort.is_some_and(|effort| spent > effort) {
            return Err(Error::stopped("the effort was spent"));
        } else if spent > lock(&self.held).1 {
            self.leave(true);
            self.enter(if favour >= FAVOURITE { self.race.threads } else { 1 }, spent + favour * self.turn);
        }
        self.budget().check()
    }

    fn enter(&self, threads: usize, until: u64) {
        let is_blocked = |turns: &mut Turns| turns.waiting.front() != Some(&self.racer) || turns.free < threads;
        let turns = self.race.handed_over.wait_while(lock(&self.race.turns), is_blocked);
        let mut turns = turns.unwrap_or_else(PoisonError::into_inner);
        turns.waiting.pop_front();
        turns.free -= threads;
        *lock(&self.held) = (threads, until);
        self.race.handed_over.notify_all();
    }

    fn leave(&self, returns: bool) {
        let Turns { waiting, free, late } = &mut *lock(&self.race.turns);
        *free += std::mem::take(&mut lock(&self.held).0);
        waiting.extend(late.drain(..).chain(returns.then_some(self.racer)));
        self.race.handed_over.notify_all();
    }
}

impl Race<'_, '_> {
    fn finish(&self, engine: Engine, end: Result<Finish>) {
        lock(&self.end).get_or_insert((engine, end));
        self.cancel.raise();
    }

    /// Returns why the racer gave up, if it did.
    fn run(&self, racer: usize, Entrant { engine, turn, run }: Entrant) -> Option<Error> {
        let lane = Lane { race: self, racer, engine, turn, held: Mutex::default() };
        lane.enter(1, turn);
        let ended = catch_unwind(AssertUnwindSafe(|| self.budget.check().and_then(|()| run(&lane))));
        let failed = |_| Err(Error::wrong(format!("the {} engine failed; this is a bug in Quadrille", engine.name())));
        let reason = match ended.unwrap_or_else(failed) {
            Ok(Finish::GaveUp(reason)) => Some(Error::stopped(reason)),
            // What is too large for one engine may suit another.
            Err(error) if matches!(error.cause(), Cause::Stopped | Cause::TooLarge) => Some(error),
            end => {
                self.finish(engine, end);
                None
            }
        };
        lane.leave(false);
        reason
    }
}

/// The finish of the first racer that has one. If all give up, the error is the first one's reason.
/// `own` are the racers of the engine in charge; under `auto`, other engines join them.
pub fn race<'q>(standing: &mut Standing<'q>, own: Vec<Entrant>, effort: Option<u64>) -> Result<Finish> {
    let (question, early) = (standing.question, own.len());
    let mut entrants = own;
    entrants.extend(question.rivals(entrants[0].engine));
    let ((budget, cancel), threads) = (question.budget.cancellable(), question.session.threads());
    let turns = Turns { waiting: (0..early).collect(), free: threads, late: (early..entrants.len()).collect() };
    let (standing, end, turns, handed_over) =
        (Mutex::new(standing), Mutex::new(None), Mutex::new(turns), Condvar::new());
    let race = Race { standing, end, budget, cancel, effort, threads, turns, handed_over };
    let first = entrants.remove(0);
    let reason = std::thread::scope(|scope| {
        for (entrant, racer) in entrants.into_iter().zip(1..) {
            let (race, engine) = (&race, entrant.engine);
            let thread = std::thread::Builder::new().stack_size(STACK);
            if let Err(error) = thread.spawn_scoped(scope, move || race.run(racer, entrant)) {
                race.finish(engine, Err(Error::input(format!("cannot start a thread: {error}"))));
                let Turns { waiting, late, .. } = &mut *lock(&race.turns);
                waiting.retain(|&other| other != racer);
                late.retain(|&other| other != racer);
                race.handed_over.notify_all();
            }
        }
        race.run(0, first)
    });
    lock(&race.standing).acting = None;
    lock(&race.standing).check_waiting(true)?;
    let Some((engine, end)) = lock(&race.end).take() else {
        question.budget.check()?;
        return Err(reason.expect("a racer that does not end the race has given up"));
    };
    lock(&race.standing).engine = engine;
    end
}
