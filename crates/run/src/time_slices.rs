//! Which racer runs next, when there are more racers than threads.
//!
//! The racers of the engine in charge take slices of counted effort in rotation, so a run on one thread can be repeated.
//! They have one *account* between them, and each rival has its own. An account's *pass* is the time that it has used,
//! divided by its present [share](crate::shares), and the least pass goes next. So time that was given on a wrong
//! estimate is taken back later.

use crate::shares::{self, Entry, Prospect, Shares, Standing, Times};

/// What the scheduler is told of an account before the race.
pub struct Account {
    /// How many racers it has.
    pub racers: usize,
    /// How many seconds the others run before it.
    pub delay: f64,
    pub entry: Entry,
}

/// What a racer has done in a slice.
pub struct Report {
    pub seconds: f64,
    /// Its effort in all.
    pub spent: u64,
    /// `None` if it wants no further slice.
    pub prospect: Option<Prospect>,
}

pub struct Scheduler {
    accounts: Vec<Account>,
    standings: Vec<Standing>,
    /// They change only when a slice ends, so that all who wait agree on who is next.
    shares: Shares,
    /// By racer.
    account_of: Vec<usize>,
    /// The racers that want a slice, in the order in which they came.
    waiting: Vec<usize>,
    running: usize,
    threads: usize,
    /// The first slice runs alone, so that the others cost an easy question nothing.
    has_begun: bool,
}

impl Scheduler {
    /// The racers are numbered account by account.
    pub fn new(threads: usize, accounts: Vec<Account>) -> Scheduler {
        let mut standings = Vec::new();
        let mut account_of = Vec::new();
        for (number, account) in accounts.iter().enumerate() {
            standings.push(Standing::new(account.entry));
            account_of.extend(vec![number; account.racers]);
        }
        let shares = Shares { favourite: None, each: vec![1.0; accounts.len()] };
        let waiting = (0..account_of.len()).collect();
        Scheduler { accounts, standings, shares, account_of, waiting, running: 0, threads, has_begun: false }
    }

    fn pass(&self, account: usize) -> f64 {
        self.accounts[account].delay + self.standings[account].charged() / self.shares.each[account]
    }

    /// The account that may use every thread.
    fn spread(&self) -> Option<usize> {
        self.shares.favourite.filter(|&account| self.accounts[account].entry.is_parallel)
    }

    /// The racer that may begin a slice now.
    pub fn next(&self) -> Option<usize> {
        if self.running >= if self.has_begun { self.threads } else { 1 } {
            return None;
        }
        let pass = |racer: usize| self.pass(self.account_of[racer]);
        let next = self.waiting.iter().copied().min_by(|&a, &b| pass(a).total_cmp(&pass(b)))?;
        // Beside a favourite that uses every thread, the others run only while time is owed to them.
        self.spread().is_none_or(|favourite| pass(next) <= self.pass(favourite)).then_some(next)
    }

    /// Begins a slice of the racer that is next. Returns how many threads it may use.
    pub fn enter(&mut self, racer: usize) -> usize {
        self.waiting.retain(|&other| other != racer);
        self.running += 1;
        if self.spread() == Some(self.account_of[racer]) { self.threads } else { 1 }
    }

    /// Ends a slice. The racer queues again if it reports a prospect.
    pub fn leave(&mut self, racer: usize, report: Report, times: Times) {
        assert!(!self.waiting.contains(&racer), "only a racer that has entered can leave");
        let account = self.account_of[racer];
        let standing = &mut self.standings[account];
        standing.add_slice(report.seconds, report.spent);
        if report.prospect.is_some() {
            standing.prospect = report.prospect;
            self.waiting.push(racer);
        } else {
            self.accounts[account].racers -= 1;
            standing.prospect = standing.prospect.filter(|_| self.accounts[account].racers > 0);
        }
        self.running -= 1;
        self.has_begun = true;
        self.shares = shares::shares(&self.standings, times);
    }

    pub fn standing(&self, racer: usize) -> Standing {
        self.standings[self.account_of[racer]]
    }

    pub fn is_hopeless(&self, racer: usize) -> bool {
        shares::is_hopeless(&self.standings, self.account_of[racer])
    }
}
