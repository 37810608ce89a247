//! How a race's time is shared, by what the racers report. Every number that decides it is in this file.
//!
//! A racer that is expected to end soon is the *favourite*, and gets nearly all the time. Until there is one, the
//! time goes to SAT, which cannot tell when it will end. "Soon" grows with the time that SAT has had. So SAT has used
//! only a fraction of the favourite's time when it gives way, and a slow engine costs SAT only a fraction of its own.

/// A racer ends soon if it needs less than this many times what SAT has used, and [`QUICK`] more.
const PATIENCE: f64 = 4.5;
/// In seconds, as are the other times here.
const QUICK: f64 = 0.15;
/// In a sweep, the last winner ends soon if it needs less than this many times its last time.
const GROWTH_IN_A_SWEEP: f64 = 30.0;
/// A racer that needs longer than this leaves, unless it runs alone. It is about thirty years.
const HOPELESS: f64 = 1e9;
/// No racer leaves on a first impression.
const FAIR_TRIAL: f64 = 0.02;
/// A racer that needs more than would be soon, or more than the favourite, has its share divided by this power of the
/// ratio. So even one that seems far off gets to correct its estimate.
const DISCOUNT: f64 = 0.42;
const LEAST_SHARE: f64 = 0.004;
/// The share of an engine that is made for the model's form is this many times as large. Its searches often end early.
const SPECIALIST: f64 = 2.0;
/// A share that is given in advance is at most this many times the usual one.
const MOST_ADVANCE: f64 = 200.0;
/// A time limit matters only once this part of it has passed. A racer then ends soon if it needs only this part of the rest.
const ENDGAME: f64 = 0.1;
const SAFELY_IN_TIME: f64 = 0.6;
/// The time for a unit of effort: as expected, and at worst. The latest slice counts this much towards a racer's own.
const USUAL_PACE: f64 = 1.5e-7;
const SLOWEST_PACE: f64 = 1e-6;
const PACE_MEMORY: f64 = 0.2;
/// What setting up a solver or a search is charged in advance: for each node of an instance, beyond the first so many.
pub const SETTING_UP_A_NODE: f64 = 15e-6;
pub const FREE_NODES: usize = 12_000;
/// What a loose relaxation is charged before it begins.
const LOOSE_START: f64 = 0.03;
/// A racer that only helps has to be set up first, which a quick question should not wait for.
pub const HELPERS_DELAY: f64 = 0.2;
/// How long the last winner of a sweep has to itself.
pub const HEAD_START: f64 = 0.02;

/// What a racer expects of more time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prospect {
    /// It may settle the question at any moment, or never.
    Unknown,
    /// It will have an estimate once it has been set up.
    Preparing,
    /// It will settle the question with about this much more effort.
    EndsAfter(f64),
    Helps(Help),
}

/// What a racer brings that is not expected to settle the question alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Help {
    /// It has lately found a better board.
    Boards,
    /// It looks for boards, and has found none for long.
    StaleBoards,
    /// It is working on a bound that has been falling.
    Bounds,
    StaleBounds,
    /// It is solving a relaxation in the model's own variables, which is often tight.
    Relaxation,
    LooseRelaxation,
    /// Its bound is the best there is, and it has begun to look for boards at that bound, or has come near one.
    Closing,
}

/// A row of the table in [`Role::shares`].
#[derive(Clone, Copy)]
enum Role {
    Favourite,
    Unknown,
    Preparing,
    /// It can tell its end, and is not the favourite. Its share falls with the time that it needs.
    Estimating,
    Helps(Help),
}

/// A column of that table.
#[derive(Clone, Copy)]
enum Phase {
    /// A racer is expected to end soon; or all can tell, and it is the nearest to its end.
    Favoured,
    Open,
    /// The time limit is going to end the race, so boards and bounds are all that it will give.
    Endgame,
}

impl Role {
    /// In each phase, the time that a racer may have used, relative to the others.
    #[rustfmt::skip]
    fn shares(self) -> [f64; 3] {
        match self {
            //                                    favoured  open  endgame
            Role::Favourite =>                    [1.0,     1.0,  1.0],
            Role::Unknown =>                      [0.1,     1.0,  1.0],
            Role::Preparing =>                    [0.08,    0.15, 0.15],
            Role::Estimating =>                   [0.15,    0.35, 0.2],
            Role::Helps(Help::Boards) =>          [0.03,    0.08, 2.5],
            Role::Helps(Help::StaleBoards) =>     [0.01,    0.02, 1.6],
            Role::Helps(Help::Bounds) =>          [0.01,    0.03, 0.35],
            Role::Helps(Help::StaleBounds) =>     [0.005,   0.02, 0.15],
            Role::Helps(Help::Relaxation) =>      [0.05,    0.5,  1.0],
            Role::Helps(Help::LooseRelaxation) => [0.01,    0.02, 1.0],
            Role::Helps(Help::Closing) =>         [0.2,     3.0,  4.0],
        }
    }
}

/// What is known of a racer before the race.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// What holds until its first report.
    pub prospect: Prospect,
    /// The time that it will take to set up, if that is long.
    pub setting_up: f64,
    /// Its time at the setting before, if it won there.
    pub last_win: Option<f64>,
    pub is_specialist: bool,
    /// Whether it uses every thread while it is the favourite.
    pub is_parallel: bool,
}

impl Entry {
    pub fn new(prospect: Prospect) -> Entry {
        Entry { prospect, setting_up: 0.0, last_win: None, is_specialist: false, is_parallel: false }
    }
}

/// What is known of one racer.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    /// `None` once it has left.
    pub prospect: Option<Prospect>,
    /// Its time so far, and the effort that it has counted in that.
    pub used: f64,
    spent: u64,
    /// The time that a unit of effort has taken it lately.
    pace: f64,
    entry: Entry,
}

impl Standing {
    pub fn new(entry: Entry) -> Standing {
        Standing { prospect: Some(entry.prospect), used: 0.0, spent: 0, pace: USUAL_PACE, entry }
    }

    /// Adds a slice of so many seconds, after which the racer has spent so much in all.
    pub fn add_slice(&mut self, seconds: f64, spent: u64) {
        let effort = spent.saturating_sub(std::mem::replace(&mut self.spent, spent));
        self.used += seconds;
        if effort > 0 {
            // Setting up takes time that no effort is counted for.
            self.pace += PACE_MEMORY * ((seconds / effort as f64).min(SLOWEST_PACE) - self.pace);
        }
    }

    /// The time that it is charged with. Setting up cannot always be broken off, so that is paid for in advance.
    pub fn charged(&self) -> f64 {
        let start = if self.prospect == Some(Prospect::Helps(Help::LooseRelaxation)) { LOOSE_START } else { 0.0 };
        self.used.max(self.entry.setting_up) + start
    }

    /// The time that it still needs, if it can tell.
    pub fn left(&self) -> Option<f64> {
        let Prospect::EndsAfter(effort) = self.prospect? else { return None };
        Some(effort * self.pace)
    }
}

/// How long a race has run, and how long it may still run.
#[derive(Clone, Copy)]
pub struct Times {
    pub elapsed: f64,
    pub remaining: f64,
}

pub struct Shares {
    pub favourite: Option<usize>,
    /// By racer.
    pub each: Vec<f64>,
}

/// The racer with the nearest end, and the time until then.
fn leader(standings: &[Standing]) -> Option<(usize, f64)> {
    let estimates = standings.iter().enumerate().filter_map(|(racer, standing)| Some((racer, standing.left()?)));
    estimates.min_by(|a, b| a.1.total_cmp(&b.1))
}

/// Whether a racer should make way for good.
pub fn is_hopeless(standings: &[Standing], racer: usize) -> bool {
    let own = &standings[racer];
    standings.len() > 1 && own.used > FAIR_TRIAL && own.left().is_some_and(|left| left > HOPELESS)
}

pub fn shares(standings: &[Standing], times: Times) -> Shares {
    let unknown = standings.iter().filter(|standing| standing.prospect == Some(Prospect::Unknown));
    let soon = unknown.map(|standing| PATIENCE * standing.used + QUICK).reduce(f64::max);
    let (phase, favourite) = phase(standings, times, soon.unwrap_or(f64::INFINITY));
    // Others are measured against the whole time that the favourite takes.
    let whole_time = |racer: usize| standings[racer].used + standings[racer].left().unwrap_or(0.0);
    let yardstick = favourite.map(whole_time).or(soon).unwrap_or(times.elapsed);
    let share = |(racer, standing): (usize, &Standing)| {
        let (role, factor) = match (standing.prospect, favourite) {
            _ if Some(racer) == favourite => (Role::Favourite, 1.0),
            (Some(Prospect::Unknown), _) => (Role::Unknown, 1.0),
            // Its estimate may overturn the favourite, so a racer that is being set up has its whole share in advance.
            (Some(Prospect::Preparing), Some(favourite)) => (
                Role::Preparing,
                (yardstick / standings[favourite].used.max(QUICK / MOST_ADVANCE)).clamp(1.0, MOST_ADVANCE),
            ),
            (Some(Prospect::Preparing), None) => (Role::Preparing, 1.0),
            (Some(Prospect::Helps(help)), _) => (Role::Helps(help), 1.0),
            _ => {
                let discount = (whole_time(racer) / yardstick).max(1.0).powf(-DISCOUNT);
                (Role::Estimating, discount * if standing.entry.is_specialist { SPECIALIST } else { 1.0 })
            }
        };
        (role.shares()[phase as usize] * factor).max(LEAST_SHARE)
    };
    Shares { favourite, each: standings.iter().enumerate().map(share).collect() }
}

fn phase(standings: &[Standing], times: Times, soon: f64) -> (Phase, Option<usize>) {
    let has_helpers = standings.iter().any(|standing| matches!(standing.prospect, Some(Prospect::Helps(_))));
    let is_endgame = has_helpers && times.elapsed > ENDGAME * (times.elapsed + times.remaining);
    // Without helpers, a racer that cannot end in time is still the best there is.
    let in_time = if has_helpers { times.remaining } else { f64::INFINITY };
    let soon = if is_endgame { soon.max(SAFELY_IN_TIME * in_time) } else { soon };
    let repeats_its_win = |standing: &Standing| {
        let allowed = GROWTH_IN_A_SWEEP * standing.entry.last_win.unwrap_or(0.0);
        match standing.left() {
            Some(left) => left < allowed.min(in_time),
            None => standing.prospect == Some(Prospect::Preparing) && standing.used < allowed,
        }
    };
    let ends_soon = leader(standings).filter(|leader| leader.1 <= soon.min(in_time)).map(|leader| leader.0);
    match ends_soon.or_else(|| standings.iter().position(repeats_its_win)) {
        Some(racer) => (Phase::Favoured, Some(racer)),
        None if is_endgame => (Phase::Endgame, None),
        None => (Phase::Open, None),
    }
}
