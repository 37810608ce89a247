//! Running several engines on one question, until one of them settles it.
//!
//! They share their witnesses and bounds through the incumbent. With fewer threads than racers, each runs in
//! [time slices](crate::time_slices). Racers count their *effort*, in units of about a tenth of a microsecond.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use itertools::Itertools;

use quadrille_model::budget::{Budget, Interrupt};
use quadrille_model::diagnostic::{Cause, Error, Result, Stop};
use quadrille_model::sorting::Arrange;

use crate::session::STACK;
use crate::shares::{Entry, FREE_NODES, HEAD_START, HELPERS_DELAY, Help, Prospect, SETTING_UP_A_NODE, Times};
use crate::time_slices::{Account, Report, Scheduler};
use crate::{Command, Engine, Finish, Incumbent};

type Run<'q> = Box<dyn FnOnce(&Racer) -> Result<Finish> + Send + 'q>;

/// An engine that is about to race.
pub struct Entrant<'q> {
    engine: Engine,
    /// The effort of one time slice.
    time_slice: u64,
    run: Run<'q>,
    entry: Entry,
    is_for_optimum: bool,
}

impl<'q> Entrant<'q> {
    pub fn new(engine: Engine, time_slice: u64, run: impl FnOnce(&Racer) -> Result<Finish> + Send + 'q) -> Entrant<'q> {
        Entrant { engine, time_slice, run: Box::new(run), entry: Entry::new(Prospect::Unknown), is_for_optimum: false }
    }

    /// Marks a racer that may tell when it is going to end, once it has been set up.
    pub fn estimating(mut self) -> Entrant<'q> {
        self.entry.prospect = Prospect::Preparing;
        self
    }

    /// Marks a racer whose setting up cannot be broken off, and goes by the size of an instance of so many nodes.
    pub fn slow_to_set_up(mut self, nodes: usize) -> Entrant<'q> {
        self.entry.setting_up = SETTING_UP_A_NODE * nodes.saturating_sub(FREE_NODES) as f64;
        self
    }

    /// Marks a rival that brings only witnesses and bounds.
    pub fn helping(mut self, help: Help) -> Entrant<'q> {
        self.entry.prospect = Prospect::Helps(help);
        self.for_optimum()
    }

    /// Marks a rival that cannot count. In a count, it helps only to find the optimum.
    pub fn for_optimum(self) -> Entrant<'q> {
        Entrant { is_for_optimum: true, ..self }
    }

    /// Marks a rival that runs only on models of a form that it is made for.
    pub fn specialist(mut self) -> Entrant<'q> {
        self.entry.is_specialist = true;
        self
    }

    /// Marks a racer that can use [several threads](Racer::threads).
    pub fn parallel(mut self) -> Entrant<'q> {
        self.entry.is_parallel = true;
        self
    }
}

/// Why a racer gave up, and how many seconds it still needed if it could tell.
struct Reason {
    engine: Engine,
    error: Error,
    left: Option<f64>,
}

struct Race<'r, 'q> {
    incumbent: Mutex<&'r mut Incumbent<'q>>,
    /// The first finish or error that ends the race, with whose it is.
    end: Mutex<Option<(Engine, Result<Finish>)>>,
    /// By racer.
    reasons: Mutex<Vec<Option<Reason>>>,
    budget: Budget,
    cancel: Interrupt,
    /// Each racer gives up after this much effort.
    effort: Option<u64>,
    began: Instant,
    scheduler: Mutex<Scheduler>,
    /// By racer.
    turns: Vec<Condvar>,
}

/// One engine's view of the race that it is in.
pub struct Racer<'l, 'r, 'q> {
    race: &'l Race<'r, 'q>,
    number: usize,
    engine: Engine,
    time_slice: u64,
    slice: Mutex<Slice>,
}

/// A racer's present time slice.
struct Slice {
    threads: usize,
    began: Instant,
    /// The racer's effort before it.
    spent: u64,
}

/// A racer that panics ends the race, so what it leaves behind is only ever cleared up.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'r, 'q> Racer<'_, 'r, 'q> {
    /// It runs out when the race ends.
    pub fn budget(&self) -> &Budget {
        &self.race.budget
    }

    pub fn incumbent(&self) -> MutexGuard<'_, &'r mut Incumbent<'q>> {
        let mut incumbent = lock(&self.race.incumbent);
        incumbent.acting = Some(self.engine);
        incumbent
    }

    /// How many threads the racer may use in this time slice. Between two slices, that is none.
    pub fn threads(&self) -> usize {
        lock(&self.slice).threads
    }

    /// The time that the racer's own slices have taken.
    pub fn seconds(&self) -> f64 {
        let earlier = lock(&self.race.scheduler).standing(self.number).used;
        earlier + lock(&self.slice).began.elapsed().as_secs_f64()
    }

    /// To be called every few milliseconds with the effort spent in all. It waits while others have their time.
    pub fn beat(&self, spent: u64) -> Result<()> {
        self.beat_with(spent, Prospect::Unknown)
    }

    /// The same for an engine that knows something of its prospects.
    pub fn beat_with(&self, spent: u64, prospect: Prospect) -> Result<()> {
        if self.race.effort.is_some_and(|effort| spent > effort) {
            return Err(Error::stopped(Stop::Effort, "the effort was spent"));
        }
        if spent > lock(&self.slice).spent + self.time_slice {
            return self.pause(spent, prospect);
        }
        self.budget().check()
    }

    /// Ends the time slice now, before work that cannot be broken off.
    pub fn pause(&self, spent: u64, prospect: Prospect) -> Result<()> {
        let scheduler = self.leave(spent, Some(prospect));
        let is_hopeless = scheduler.is_hopeless(self.number);
        self.enter(scheduler, spent);
        self.budget().check()?;
        if is_hopeless { Err(Error::stopped(Stop::Inconclusive, "the work would take too long")) } else { Ok(()) }
    }

    /// Waits for a time slice.
    fn enter(&self, mut scheduler: MutexGuard<Scheduler>, spent: u64) {
        self.race.wake_next(&scheduler);
        while scheduler.next() != Some(self.number) {
            scheduler = self.race.turns[self.number].wait(scheduler).unwrap_or_else(PoisonError::into_inner);
        }
        let threads = scheduler.enter(self.number);
        *lock(&self.slice) = Slice { threads, began: Instant::now(), spent };
        self.race.wake_next(&scheduler);
    }

    /// Ends the time slice. The racer wants another if it names a prospect.
    fn leave(&self, spent: u64, prospect: Option<Prospect>) -> MutexGuard<'_, Scheduler> {
        let seconds = lock(&self.slice).began.elapsed().as_secs_f64();
        lock(&self.slice).threads = 0;
        let mut scheduler = lock(&self.race.scheduler);
        scheduler.leave(self.number, Report { seconds, spent, prospect }, self.race.times());
        scheduler
    }
}

impl Race<'_, '_> {
    fn times(&self) -> Times {
        let remaining = self.budget.remaining().map_or(f64::INFINITY, |remaining| remaining.as_secs_f64());
        Times { elapsed: self.began.elapsed().as_secs_f64(), remaining }
    }

    fn wake_next(&self, scheduler: &Scheduler) {
        if let Some(next) = scheduler.next() {
            self.turns[next].notify_one();
        }
    }

    fn finish(&self, engine: Engine, end: Result<Finish>) {
        lock(&self.end).get_or_insert((engine, end));
        self.cancel.raise();
    }

    fn run(&self, number: usize, entrant: Entrant) {
        let Entrant { engine, time_slice, run, .. } = entrant;
        let slice = Mutex::new(Slice { threads: 0, began: self.began, spent: 0 });
        let racer = Racer { race: self, number, engine, time_slice, slice };
        racer.enter(lock(&self.scheduler), 0);
        let ended = catch_unwind(AssertUnwindSafe(|| {
            self.budget.check()?;
            run(&racer)
        }));
        let failed = |_| Err(Error::wrong(format!("the {} engine failed; this is a bug in Quadrille", engine.name())));
        let left = lock(&self.scheduler).standing(number).left();
        match ended.unwrap_or_else(failed) {
            Ok(Finish::GaveUp(error)) => lock(&self.reasons)[number] = Some(Reason { engine, error, left }),
            // What is too large for one engine may suit another.
            Err(error) if error.is_stop() || error.cause() == Cause::TooLarge => {
                lock(&self.reasons)[number] = Some(Reason { engine, error, left })
            }
            end => self.finish(engine, end),
        }
        self.wake_next(&racer.leave(0, None));
    }

    /// Runs the first entrant on this thread, and each other on one of its own.
    fn run_all(&self, mut entrants: Vec<Entrant>) {
        let first = entrants.remove(0);
        std::thread::scope(|scope| {
            for (entrant, number) in entrants.into_iter().zip(1..) {
                let engine = entrant.engine;
                let thread = std::thread::Builder::new().stack_size(STACK);
                if let Err(error) = thread.spawn_scoped(scope, move || self.run(number, entrant)) {
                    self.finish(engine, Err(Error::input(format!("cannot start a thread: {error}"))));
                    let mut scheduler = lock(&self.scheduler);
                    scheduler.enter(number);
                    scheduler.leave(number, Report { seconds: 0.0, spent: 0, prospect: None }, self.times());
                    self.wake_next(&scheduler);
                }
            }
            self.run(0, first)
        })
    }

    /// Why no racer has settled the question: the reason of the one that was nearest to its end, or else the first's.
    /// If the question's own budget has run out, only a reason of that kind will do.
    fn reason(&self, out_of_budget: Option<Error>) -> Option<Reason> {
        let mut reasons = std::mem::take(&mut *lock(&self.reasons)).into_iter().flatten().collect_vec();
        reasons.arrange_by(|a, b| a.left.unwrap_or(f64::INFINITY).total_cmp(&b.left.unwrap_or(f64::INFINITY)));
        let find = |stop: Option<Stop>| reasons.iter().position(|own| own.error.stop() == stop && own.left.is_some());
        // More memory is the one thing that might help, so a lack of it is always told of.
        let (place, error) = match (find(Some(Stop::Memory)), out_of_budget) {
            (Some(place), Some(stop)) => {
                (place, Some(stop.with_progress(format!("after {}", reasons[place].error.message()))))
            }
            (None, Some(stop)) => (find(stop.stop())?, None),
            (place, None) => (place.unwrap_or(0), None),
        };
        let reason = reasons.swap_remove(place);
        Some(Reason { error: error.unwrap_or(reason.error), ..reason })
    }
}

/// The accounts of the engine in charge and of its rivals, and the rivals themselves.
fn field<'q>(incumbent: &Incumbent<'q>, own: &[Entrant]) -> (Vec<Account>, Vec<Entrant<'q>>) {
    let question = incumbent.question;
    let has_optimum = question.problem.sense().is_none() || incumbent.settled().is_some();
    let only_counts = question.command == Command::Count && has_optimum;
    let mut rivals = question.rivals(own[0].engine);
    rivals.retain(|rival| !(only_counts && rival.is_for_optimum));

    let winner = *lock(&question.session.winner);
    let last_win = |entrant: &Entrant| {
        let (engine, seconds) = winner?;
        (engine == entrant.engine && entrant.entry.prospect == Prospect::Preparing).then_some(seconds)
    };
    let has_last_winner = rivals.iter().any(|rival| last_win(rival).is_some());
    let account = |entrant: &Entrant, racers: usize| {
        let entry = Entry { last_win: last_win(entrant), ..entrant.entry };
        let delay = match entry.prospect {
            Prospect::Helps(_) => HELPERS_DELAY,
            _ if has_last_winner && entry.last_win.is_none() => HEAD_START,
            _ => 0.0,
        };
        Account { racers, delay, entry }
    };
    let mut accounts = vec![account(&own[0], own.len())];
    accounts.extend(rivals.iter().map(|rival| account(rival, 1)));
    (accounts, rivals)
}

/// The finish of the first racer that has one, or else the most telling reason for giving up.
/// `own` are the racers of the engine in charge; under `auto`, other engines join them.
pub fn race(incumbent: &mut Incumbent, own: Vec<Entrant>, effort: Option<u64>) -> Result<Finish> {
    let question = incumbent.question;
    let (accounts, rivals) = field(incumbent, &own);
    let has_rivals = !rivals.is_empty();
    let mut entrants = own;
    entrants.extend(rivals);
    let (budget, cancel) = question.budget.cancellable();
    let race = Race {
        incumbent: Mutex::new(incumbent),
        end: Mutex::new(None),
        reasons: Mutex::new(entrants.iter().map(|_| None).collect()),
        budget,
        cancel,
        effort,
        began: Instant::now(),
        scheduler: Mutex::new(Scheduler::new(question.session.threads(), accounts)),
        turns: entrants.iter().map(|_| Condvar::new()).collect(),
    };
    race.run_all(entrants);

    let mut incumbent = lock(&race.incumbent);
    incumbent.acting = None;
    incumbent.replay_waiting()?;
    let Some((engine, end)) = lock(&race.end).take() else {
        let in_budget = question.budget.check();
        let Some(reason) = race.reason(in_budget.clone().err()) else {
            return Err(in_budget.expect_err("a racer that does not end the race has given up"));
        };
        if question.problem.sense().is_none() && question.command == Command::Count {
            incumbent.engine = reason.engine;
        }
        return Err(reason.error);
    };
    if has_rivals {
        *lock(&question.session.winner) = Some((engine, race.times().elapsed));
    }
    incumbent.engine = engine;
    end
}
