//! Estimating the number of solutions, by a sweep that keeps only a random sample of each layer.
//!
//! The estimate is unbiased. So it is often far too low, and hardly ever far too high. The engines that visit the
//! solutions one by one learn from it when they have no chance.

use itertools::Itertools;

use quadrille_model::diagnostic::Result;

use super::choose::Choice;
use super::layer::Layer;
use super::sweep::FrontierSweep;
use super::values::Values;
use crate::Pace;

/// The sample has one state for so much of the effort of each step of the whole sweep, within these limits.
const EFFORT_FOR_A_STATE: f64 = 200.0;
const LEAST_STATES: usize = 8;
const MOST_STATES: usize = 1000;
/// Any more would be as good as infinite.
const MOST_SOLUTIONS: f64 = 1e100;

/// Zero if the whole sweep is too cheap to be worth it, or if no state of the sample has a solution.
pub fn solutions(choice: &Choice, seed: u64, pace: &Pace) -> Result<f64> {
    let plan = &choice.plan;
    let size = MOST_STATES.min((choice.sweeping / EFFORT_FOR_A_STATE) as usize / plan.sequence.len());
    if size < LEAST_STATES {
        return Ok(0.0);
    }
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut layer = Layer::start(plan.words, Values::start(false, true));
    let mut sweep = FrontierSweep::new(plan, pace, false);
    // How many states each one in the sample stands for.
    let mut scale = 1.0;
    while layer.step < plan.sequence.len() {
        sweep.take_step(&mut layer)?;
        if layer.states() > size {
            let mut states = (0..layer.states()).collect_vec();
            rng.shuffle(&mut states);
            scale = MOST_SOLUTIONS.min(scale * states.len() as f64 / size as f64);
            layer.keep(&states[..size]);
        }
    }
    let counted = (0..layer.states()).map(|state| layer.values.count(state).to_f64().value()).sum::<f64>();
    Ok(MOST_SOLUTIONS.min(scale * counted))
}
