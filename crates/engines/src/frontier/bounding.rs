//! A racer that bounds an optimum by the optima of strips.

use itertools::Itertools;

use quadrille_check::bound::{Basis, Bound};
use quadrille_model::diagnostic::{Cause, Result};
use quadrille_run::{Command, Finish, Question, Racer};

use super::pieces::Strips;
use crate::Pace;

/// The most memory for a strip that only gives a bound, and the effort before the strips have to show progress.
const STRIP_BYTES: usize = 256 << 20;
const STRIPS_TRIAL: u64 = 1 << 22;

/// Tries ever higher strips. Its share is larger while the bound keeps falling.
pub fn bound_by_strips(question: Question, racer: &Racer) -> Result<Finish> {
    let instance = question.instance()?;
    let gave_up = Finish::inconclusive("strips give only a bound");
    let Some(score) = instance.goal() else { return Ok(gave_up) };
    let mut strips = Strips::new(instance, score);
    let basis = Basis::exhausted();
    let mut pace = Pace::new(question, racer.budget(), 1, Some(racer));
    let mut margins = vec![false, true];
    pace.memory = pace.memory.min(STRIP_BYTES);
    pace.promising_until.set(Some(STRIPS_TRIAL));
    let heights = (1..strips.lines())
        .map(|height| strips.lines().div_ceil(strips.lines().div_ceil(height)))
        .dedup()
        .collect_vec();
    for height in heights.into_iter().filter(|&height| height < instance.variables.slots()) {
        for has_margin in margins.clone() {
            let upper_bound = match strips.bound(height, has_margin, &pace) {
                Err(error) if error.is_stop() || error.cause() == Cause::TooLarge => {
                    racer.budget().check()?;
                    margins.retain(|&other| other != has_margin);
                    continue;
                }
                upper_bound => upper_bound?,
            };
            let mut incumbent = racer.incumbent();
            let Some(upper_bound) = upper_bound else {
                return Ok(if question.command == Command::Count {
                    gave_up
                } else {
                    Finish::Bounded(Bound::no_solution(&basis))
                });
            };
            if incumbent.whole_bound().is_none_or(|known| upper_bound < known) {
                pace.promising_until.set(Some(STRIPS_TRIAL.max(2 * pace.spent())));
            }
            incumbent.tighten_bound(Bound::at_most(upper_bound, &basis))?;
            if let Some(finish) = incumbent.settled() {
                return Ok(finish);
            }
        }
    }
    Ok(gave_up)
}
