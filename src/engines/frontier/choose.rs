//! Choosing an order of the variables, by the likely cost of its plan.

use itertools::Itertools;

use super::orbits::Term;
use super::order::{Order, Ranking, rankings};
use super::pace::Pace;
use super::plan::Plan;
use super::sweep::{Layer, REPLAYED, Sweep, likely_played};
use super::values::Values;
use crate::diagnostic::{Cause, Result};
use crate::ir::Instance;

/// A trial sweep ends at a layer of this many states, or after this many in all.
const TRIAL_LAYER: usize = 3000;
const TRIAL_STATES: u64 = 40_000;

/// About how many states a sweep will expand. A short trial shows how loose the plan's bounds are.
fn cost(plan: &Plan, replays: bool, pace: &Pace) -> Result<f64> {
    let (mut layer, mut sweep, mut most) =
        (Layer::start(plan, Values::start(false, false)), Sweep::new(plan, pace, false), 1);
    let outlook = pace.outlook.get();
    while layer.step < plan.sequence.len() && layer.states() < TRIAL_LAYER && sweep.visited < TRIAL_STATES {
        let next = layer.step + 1;
        sweep.run(&mut layer, next, &mut |_| Ok(0))?;
        pace.outlook.set(outlook);
        most = most.max(layer.states());
    }
    let ratio = ((most as f64).log2() / plan.widths[..layer.step].iter().copied().fold(1.0, f64::max)).min(1.0);
    let played = if replays { likely_played(plan) } else { 0..0 };
    let share = |step| if played.contains(&step) { REPLAYED } else { 1.0 };
    Ok(plan.widths.iter().enumerate().map(|(step, width)| share(step) * (ratio * width).min(500.0).exp2()).sum())
}

/// The cheapest plan, of as many as are worth making. A seed picks one order, so that a count can be checked by another.
pub fn choose(instance: &Instance, counts: bool, seed: u64, pace: &Pace) -> Result<(Ranking, Plan)> {
    let identity = Term::identity(&instance.variables);
    let plan = |ranking: &Ranking| Plan::new(instance, Order::new(instance, ranking, &identity)?, pace);
    if seed > 0 {
        let mut all = rankings(instance).collect_vec();
        let ranking = all.swap_remove(((seed - 1) % all.len() as u64) as usize);
        return plan(&ranking).map(|plan| (ranking, plan));
    }
    let (replays, began) = (counts && instance.score.is_none(), pace.spent());
    let (mut best, mut least): (Option<Result<(Ranking, Plan)>>, _) = (None, f64::INFINITY);
    for ranking in rankings(instance) {
        match plan(&ranking) {
            Err(error) if error.cause() == Cause::TooLarge => _ = best.get_or_insert(Err(error)),
            own => {
                let own = own?;
                // The likelier orders come first, and a guess has to be clearly better to count against that.
                let cost = cost(&own, replays, pace)?;
                if 2.0 * cost < least {
                    (best, least) = (Some(Ok((ranking, own))), cost);
                }
            }
        }
        // A trial sees only the beginning, and its guess is nearly always low.
        pace.outlook.set(4.0 * least);
        if least < 3.0 * (pace.spent() - began) as f64 {
            break;
        }
    }
    best.expect("there is an order")
}
