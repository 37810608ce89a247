//! Races on a made-up clock.

use quadrille_run::shares::{Entry, Times};
use quadrille_run::time_slices::{Account, Report, Scheduler};
use quadrille_run::{Help, Prospect};

const SLICE: f64 = 0.002;
const EFFORT_A_SECOND: f64 = 1e7;
const NEVER: f64 = f64::INFINITY;

/// SAT, an engine that can tell its end, and a helper, with the seconds that the first two need.
#[derive(Clone, Copy)]
struct Field {
    needs: [f64; 2],
    /// By how much the engine's estimate is too high, until a tenth of its work is done.
    error: f64,
    limit: f64,
    last_win: Option<f64>,
}

impl Field {
    fn new(sat: f64, engine: f64) -> Field {
        Field { needs: [sat, engine], error: 1.0, limit: NEVER, last_win: None }
    }

    /// The time that each racer has had at the end; and whether the engine was told that it is hopeless.
    fn race(self) -> ([f64; 3], bool) {
        let account =
            |prospect, last_win| Account { racers: 1, delay: 0.0, entry: Entry { last_win, ..Entry::new(prospect) } };
        let helps = Prospect::Helps(Help::Boards);
        let accounts =
            vec![account(Prospect::Unknown, None), account(Prospect::Preparing, self.last_win), account(helps, None)];
        let mut scheduler = Scheduler::new(1, accounts);
        let mut used = [0.0; 3];
        while used[0] < self.needs[0] && used[1] < self.needs[1] && used.iter().sum::<f64>() < self.limit {
            let racer = scheduler.next().unwrap();
            scheduler.enter(racer);
            assert_eq!(scheduler.next(), None);
            used[racer] += SLICE;
            let error = if used[1] < self.needs[1] / 10.0 { self.error } else { 1.0 };
            let estimate = Prospect::EndsAfter((self.needs[1] - used[1]) * error * EFFORT_A_SECOND);
            let prospect = Some([Prospect::Unknown, estimate, helps][racer]);
            let elapsed = used.iter().sum::<f64>();
            let report = Report { seconds: SLICE, spent: (used[racer] * EFFORT_A_SECOND) as u64, prospect };
            scheduler.leave(racer, report, Times { elapsed, remaining: self.limit - elapsed });
        }
        (used, scheduler.is_hopeless(1))
    }

    fn seconds(self) -> f64 {
        self.race().0.iter().sum()
    }
}

#[test]
fn a_race_takes_little_longer_than_the_engine_that_suits() {
    for seconds in [0.3, 3.0, 30.0] {
        for field in [Field::new(NEVER, seconds), Field::new(seconds, 10.0 * seconds), Field::new(seconds, 1e6)] {
            assert!(field.seconds() < 1.45 * seconds, "{:?}: {}", field.needs, field.seconds());
            assert_eq!(field.race(), Field { limit: 3600.0, ..field }.race());
        }
        assert!(Field { error: 10.0, ..Field::new(NEVER, seconds) }.seconds() < 1.8 * seconds);
    }
}

#[test]
fn the_last_winner_of_a_sweep_loses_less() {
    let fresh = Field::new(NEVER, 3.0);
    assert!(Field { last_win: Some(0.5), ..fresh }.seconds() < 1.15 * 3.0 && fresh.seconds() > 1.2 * 3.0);
}

#[test]
fn a_limit_that_is_going_to_end_the_race_gives_the_time_to_the_helpers() {
    let (used, is_hopeless) = Field { limit: 5.0, ..Field::new(NEVER, 100.0) }.race();
    assert!(used[2] > 3.0 && used[1] < 0.2 && !is_hopeless, "{used:?}");
    assert!(Field::new(30.0, 1e12).race().1);
}
