//! How the engine's work is counted, limited and shared out.

use std::cell::Cell;

use crate::budget::Budget;
use crate::diagnostic::Result;
use crate::run::{Lane, Question};

/// Effort between two beats. A unit is about a tenth of a microsecond.
const BEAT: u64 = 1 << 13;
/// The other engines' turns together, in units of this one's shortest.
const RIVALS: u64 = 14;
/// If a solver finds a solution for each so much effort, there are far too many for it.
const DENSE: f64 = 4000.0;

pub struct Pace<'a> {
    pub budget: &'a Budget,
    /// Bytes that the states may take.
    pub memory: usize,
    threads: usize,
    lane: Option<&'a dyn Racing>,
    spent: Cell<u64>,
    /// The effort of a rival so far, going by the share that this engine has had.
    rival: Cell<f64>,
    /// The effort that the race has been told of.
    charged: Cell<u64>,
    /// The effort that is thought to be left.
    pub outlook: Cell<f64>,
    /// Whether the work cannot end the race. Its turns are then long only until it has spent so much.
    pub is_partial: bool,
    pub favoured_until: Cell<u64>,
}

/// A lane, without its lifetimes.
pub trait Racing {
    fn turn(&self, spent: u64, favour: u64) -> Result<()>;
    fn threads(&self) -> usize;
    fn solutions(&self) -> f64;
}

impl Racing for Lane<'_, '_, '_> {
    fn turn(&self, spent: u64, favour: u64) -> Result<()> {
        self.beat_for(spent, favour)
    }

    fn threads(&self) -> usize {
        Lane::threads(self)
    }

    fn solutions(&self) -> f64 {
        self.standing().tally.total.to_f64().value()
    }
}

impl<'a> Pace<'a> {
    pub fn new(question: Question, budget: &'a Budget, threads: usize, lane: Option<&'a dyn Racing>) -> Pace<'a> {
        let (spent, rival, charged, outlook) = (Cell::new(0), Cell::new(0.0), Cell::new(0), Cell::new(f64::INFINITY));
        Pace {
            budget,
            memory: question.options.memory_cap(),
            threads,
            lane,
            spent,
            rival,
            charged,
            outlook,
            is_partial: false,
            favoured_until: Cell::new(0),
        }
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

    /// In a race, the engine gets a small share while its end is far off, a third once the time that
    /// it needs is of the order of the time gone, and nearly all when that is less.
    #[inline]
    pub fn spend(&self, effort: u64) -> Result<()> {
        let before = self.spent.replace(self.spent.get() + effort);
        (before / BEAT..(before + effort) / BEAT).try_for_each(|_| self.beat())
    }

    fn beat(&self) -> Result<()> {
        let Some(lane) = self.lane else { return self.budget.check() };
        let (spent, solutions) = (self.spent.get(), lane.solutions());
        let ratio = self.outlook.get() / (self.rival.get() + spent as f64 + 3e5);
        // A turn's length, and how many times over its effort is charged.
        let (share, price) = match ratio {
            _ if self.is_partial && spent < self.favoured_until.get() => (4, 1),
            _ if self.is_partial => (1, 4),
            _ if ratio < 1.0 || solutions > 30.0 + (self.rival.get() / DENSE).min(1e5) => (16 * RIVALS, 1),
            _ if ratio < 6.0 => (RIVALS / 2, 1),
            _ if ratio < 100.0 || self.outlook.get().is_infinite() => (1, 1),
            _ => (1, 4),
        };
        self.rival.set(self.rival.get() + (RIVALS * BEAT * price / share) as f64);
        self.charged.set(self.charged.get() + price * BEAT);
        lane.turn(self.charged.get(), share)
    }
}
