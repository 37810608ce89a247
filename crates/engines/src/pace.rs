//! How a counting engine's work is measured, limited and shared out, alone or in a race.

use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::Result;
use quadrille_run::{Help, Prospect, Question, Racer};

/// Effort between two beats. A unit is about a tenth of a microsecond.
const BEAT: u64 = 1 << 13;

pub struct Pace<'a> {
    pub budget: &'a Budget,
    /// Bytes that the states may take.
    pub memory: usize,
    threads: usize,
    racer: Option<&'a dyn Racing>,
    began: Instant,
    spent: Cell<u64>,
    /// The effort that is thought to be left.
    pub outlook: Cell<f64>,
    /// For work that gives only a bound: the effort until which it counts as promising.
    pub promising_until: Cell<Option<u64>>,
}

/// A racer, without its lifetimes.
pub trait Racing {
    fn report(&self, spent: u64, prospect: Prospect) -> Result<()>;
    fn threads(&self) -> usize;
    fn seconds(&self) -> f64;
}

impl Racing for Racer<'_, '_, '_> {
    fn report(&self, spent: u64, prospect: Prospect) -> Result<()> {
        self.beat_with(spent, prospect)
    }

    fn threads(&self) -> usize {
        Racer::threads(self)
    }

    fn seconds(&self) -> f64 {
        Racer::seconds(self)
    }
}

impl<'a> Pace<'a> {
    pub fn new(question: Question, budget: &'a Budget, threads: usize, racer: Option<&'a dyn Racing>) -> Pace<'a> {
        Pace {
            budget,
            memory: question.options.memory_cap(),
            threads,
            racer,
            began: Instant::now(),
            spent: Cell::new(0),
            outlook: Cell::new(f64::INFINITY),
            promising_until: Cell::new(None),
        }
    }

    /// With all of the question's time and threads.
    pub fn alone(question: Question<'a>) -> Pace<'a> {
        Pace::new(question, question.budget, question.session.threads(), None)
    }

    pub fn is_racing(&self) -> bool {
        self.racer.is_some()
    }

    pub fn threads(&self) -> usize {
        self.racer.map_or(self.threads, |racer| racer.threads())
    }

    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    /// How long some effort would take, at the speed so far.
    pub fn seconds_for(&self, effort: f64) -> f64 {
        let seconds = self.racer.map_or_else(|| self.began.elapsed().as_secs_f64(), |racer| racer.seconds());
        effort * seconds / self.spent().max(1) as f64
    }

    #[inline]
    pub fn spend(&self, effort: u64) -> Result<()> {
        let before = self.spent.replace(self.spent.get() + effort);
        if before / BEAT == (before + effort) / BEAT { Ok(()) } else { self.beat() }
    }

    fn beat(&self) -> Result<()> {
        let Some(racer) = self.racer else { return self.budget.check() };
        let spent = self.spent.get();
        let outlook = self.outlook.get();
        let prospect = match self.promising_until.get() {
            Some(until) if spent < until => Prospect::Helps(Help::Bounds),
            Some(_) => Prospect::Helps(Help::StaleBounds),
            None if outlook.is_finite() => Prospect::EndsAfter(outlook),
            None => Prospect::Preparing,
        };
        racer.report(spent, prospect)
    }

    /// Has each worker, on a thread of its own, take items until none is left. `work` returns an item's effort.
    /// If the work `must_finish`, only its own errors end it, and the budget does not.
    pub fn share<Worker: Send, Item: Send>(
        &self,
        workers: &mut [Worker],
        items: Vec<Item>,
        must_finish: bool,
        work: &(dyn Fn(&mut Worker, Item) -> Result<u64> + Sync),
    ) -> Result<()> {
        let items = Mutex::new(items);
        let has_failed = AtomicBool::new(false);
        let unspent = AtomicU64::new(0);
        let take_items = |worker: &mut Worker, after_each: &dyn Fn() -> Result<()>| {
            while !has_failed.load(Relaxed) {
                let Some(item) = items.lock().expect("no worker panics").pop() else { break };
                let done = work(worker, item).and_then(|effort| {
                    unspent.fetch_add(effort, Relaxed);
                    after_each()
                });
                done.inspect_err(|_| has_failed.store(true, Relaxed))?;
            }
            Ok(())
        };
        let spend =
            || self.spend(unspent.swap(0, Relaxed)).or_else(|stop| if must_finish { Ok(()) } else { Err(stop) });
        let (own, others) = workers.split_first_mut().expect("there is a worker");
        std::thread::scope(|scope| {
            let mut threads = Vec::new();
            for worker in others {
                // The other workers do the share of one that gets no thread.
                threads.extend(std::thread::Builder::new().spawn_scoped(scope, || take_items(worker, &|| Ok(()))));
            }
            let mut ended = take_items(own, &spend);
            for thread in threads {
                ended = ended.and(thread.join().expect("no worker panics"));
            }
            ended
        })?;
        spend()
    }
}
