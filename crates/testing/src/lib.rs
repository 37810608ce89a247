//! Property tests: seeded, and shrinking.
//!
//! A case is a tape of choices that proptest makes, and generators are plain functions that read from it. When a case
//! fails, proptest lowers its choices towards the first alternative of each, so generators list the simplest first.

mod boards;
mod formulas;
mod planes;
mod planted;
mod questions;
mod rules;
mod strips;

use std::cell::RefCell;
use std::ops::{Bound, RangeBounds};

use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestRunner};

pub use boards::{STONE_RULES, finite_board, lattice, piece, small_stones};
pub use formulas::{fingerprint, to_dimacs};
pub use planes::LocalRules;
pub use planted::Planted;
pub use questions::{answer, ask, built_in, model, no_engines, on_one_thread, problem, register};
pub use rules::{any_vars, plain_solutions, wide_rule};
pub use strips::{any_strip, symmetric_strip};

const TAPE: usize = 256;

/// Tries `property` on `count` cases, always the same ones. `QUADRILLE_CASES=20` runs twenty times as many.
#[track_caller]
pub fn check(count: u32, property: impl FnMut(Rng)) {
    let factor = std::env::var("QUADRILLE_CASES").map_or(1, |factor| factor.parse().expect("a whole number"));
    let (cases, rng_seed, property) = (count * factor, RngSeed::Fixed(1), RefCell::new(property));
    let config = Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 2000,
        max_shrink_time: 20_000,
        ..Config::default()
    };
    let tapes = (proptest::collection::vec(any::<u8>(), TAPE), any::<u16>());
    let ran = TestRunner::new(config).run(&tapes, |(tape, seed)| {
        property.borrow_mut()(Rng { tape: tape.into_iter(), rest: fastrand::Rng::with_seed(seed.into()) });
        Ok(())
    });
    if let Err(proptest::test_runner::TestError::Fail(why, _)) = &ran {
        panic!("the smallest failing case that was found: {why}");
    }
    ran.unwrap();
}

#[derive(Clone)]
pub struct Rng {
    tape: std::vec::IntoIter<u8>,
    /// For wide ranges, and for when the tape has run out.
    rest: fastrand::Rng,
}

macro_rules! draw {
    ($($type:ident)*) => {$(
        pub fn $type(&mut self, range: impl RangeBounds<$type>) -> $type {
            let low = if let Bound::Included(&low) = range.start_bound() { low } else { $type::MIN };
            let high = match range.end_bound() {
                Bound::Included(&high) => high,
                Bound::Excluded(&end) => end - 1,
                Bound::Unbounded => $type::MAX,
            };
            let choices = (high as i128 - low as i128 + 1) as u128;
            match (choices <= 64).then(|| self.tape.next()).flatten() {
                Some(choice) => low + ((u128::from(choice) * choices) >> 8) as $type,
                None => self.rest.$type(low..=high),
            }
        }
    )*};
}

impl Rng {
    draw!(u8 u64 usize i16 i32 i64);

    pub fn with_seed(seed: u64) -> Rng {
        Rng { tape: Vec::new().into_iter(), rest: fastrand::Rng::with_seed(seed) }
    }

    pub fn bool(&mut self) -> bool {
        self.u8(..2) == 1
    }

    pub fn choice<I: IntoIterator<IntoIter: ExactSizeIterator>>(&mut self, items: I) -> Option<I::Item> {
        let mut items = items.into_iter();
        items.nth(self.usize(..items.len().max(1)))
    }
}

pub fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// Asserts that the draws take each of so many values about equally often, and that two in a row are as often equal.
#[track_caller]
pub fn assert_uniform<T: Ord>(draws: impl IntoIterator<Item = T>, values: usize, what: &str) {
    let draws: Vec<T> = draws.into_iter().collect();
    let mut counts = std::collections::BTreeMap::<&T, f64>::new();
    for draw in &draws {
        *counts.entry(draw).or_default() += 1.0;
    }
    assert_eq!(counts.len(), values, "{what}");
    let expected = draws.len() as f64 / values as f64;
    let chi_squared: f64 = counts.values().map(|count| (count - expected).powi(2) / expected).sum();
    // Its mean is one less than the values, and its variance twice that. These are about five deviations.
    assert!(
        chi_squared < values as f64 + 5.0 * (2.0 * values as f64).sqrt(),
        "{chi_squared} for {values} values: {what}"
    );
    let repeats = draws.windows(2).filter(|pair| pair[0] == pair[1]).count() as f64;
    assert!((repeats - expected).abs() < 5.0 * expected.sqrt(), "{repeats} repeats, not {expected}: {what}");
}
