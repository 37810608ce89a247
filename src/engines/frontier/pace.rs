//! How the engine's work is counted, limited and shared out.

use std::cell::Cell;

use crate::budget::Budget;
use crate::diagnostic::Result;
use crate::run::{Lane, Question};

/// Effort between two beats. A unit is about a tenth of a microsecond.
const BEAT: u64 = 1 << 13;
/// With this much effort left, a racer is not waited for.
pub const UNKNOWN: f64 = f64::INFINITY;
/// A count of which the solver has found this many solutions is one for the frontier.
const MANY_SOLUTIONS: u32 = 30;

pub struct Pace<'a> {
    pub budget: &'a Budget,
    /// Bytes that the states may take.
    pub memory: usize,
    threads: usize,
    lane: Option<&'a dyn Racing>,
    spent: Cell<u64>,
    /// All the effort of the race so far, going by the share that this engine has had of it.
    elapsed: Cell<f64>,
    share: Cell<u64>,
    /// The effort that is thought to be left.
    pub outlook: Cell<f64>,
}

/// A lane, without its lifetimes.
pub trait Racing {
    fn turn(&self, spent: u64, favour: u64) -> Result<()>;
    fn threads(&self) -> usize;
    fn has_many_solutions(&self) -> bool;
}

impl Racing for Lane<'_, '_, '_> {
    fn turn(&self, spent: u64, favour: u64) -> Result<()> {
        self.beat_for(spent, favour)
    }

    fn threads(&self) -> usize {
        Lane::threads(self)
    }

    fn has_many_solutions(&self) -> bool {
        self.standing().tally.total >= MANY_SOLUTIONS.into()
    }
}

impl<'a> Pace<'a> {
    pub fn new(question: Question, budget: &'a Budget, threads: usize, lane: Option<&'a dyn Racing>) -> Pace<'a> {
        let (spent, elapsed, share, outlook) = (Cell::new(0), Cell::new(0.0), Cell::new(1), Cell::new(UNKNOWN));
        Pace { budget, memory: question.options.memory_cap(), threads, lane, spent, elapsed, share, outlook }
    }

    pub fn is_racing(&self) -> bool {
        self.lane.is_some()
    }

    pub fn threads(&self) -> usize {
        self.lane.map_or(self.threads, |lane| lane.threads())
    }

    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    /// In a race, the engine gets an eighth of what a solver does while its end is far off, as much once the time that
    /// it needs is of the order of the time gone, and nearly all when that is less.
    #[inline]
    pub fn spend(&self, effort: u64) -> Result<()> {
        let before = self.spent.replace(self.spent.get() + effort);
        if before / BEAT == (before + effort) / BEAT { Ok(()) } else { self.beat((before + effort) / BEAT - before / BEAT) }
    }

    fn beat(&self, beats: u64) -> Result<()> {
        let Some(lane) = self.lane else { return self.budget.check() };
        self.elapsed.set(self.elapsed.get() + (beats * BEAT) as f64 * (1.0 + 8.0 / self.share.get() as f64));
        let ratio = self.outlook.get() / (self.elapsed.get() + 1e6);
        self.share.set(match ratio {
            _ if ratio < 1.0 || lane.has_many_solutions() => 128,
            _ if ratio < 8.0 => 8,
            _ => 1,
        });
        lane.turn(self.spent.get(), self.share.get())
    }
}
