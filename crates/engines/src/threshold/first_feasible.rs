//! The search for the first stage with a solution.
//!
//! The stages just below it tend to be the hardest. So once one is hard, the search looks further on for a solution, and
//! halves what lies between. Only then does it wait for the stages that have to be refuted.

use std::collections::BTreeSet;

use quadrille_check::bound::{Basis, Bound};
use quadrille_model::diagnostic::Result;
use quadrille_model::problem::threshold::{Link, chain};
use quadrille_run::{Finish, Incumbent};

use super::stages::{Aim, Attempt, Stages};

/// With no solution in hand, the search looks past so many hard stages in a row.
const MOST_HARD_STAGES: u32 = 6;

pub fn search(mut stages: Stages, incumbent: &mut Incumbent) -> Result<Finish> {
    let rules = stages.rules;
    let target = incumbent.question.options.whole_target();
    // Every stage before `next` has no solution, and nor have those in `refuted`.
    let mut next = incumbent.whole_bound().map_or(rules.first, |bound| -bound as i64);
    let mut refuted = BTreeSet::new();
    let mut basis = incumbent.basis_of_bound().unwrap_or(stages.assuming(Basis::exhausted()));
    // The stages before `untried` have had their short try, or have been passed over.
    let mut untried = next;
    let mut hard_stages = 0;
    loop {
        incumbent.tighten_bound(Bound::at_most(-i128::from(next), &basis))?;
        if let Some(finish) = incumbent.settled() {
            return Ok(finish);
        }
        untried = untried.max(next);
        let solved = incumbent.whole_score().map(|score| -score as i64);
        // The last stage that can matter.
        let last = solved.map(|solved| solved - 1).into_iter().chain(target).min();
        let may_skip = rules.is_monotone || untried > next;
        let quick = match last {
            Some(last) if untried > last => None,
            _ if !may_skip => Some(next),
            Some(last) if solved.is_some() => Some(untried.midpoint(last).max(untried)),
            _ if hard_stages >= MOST_HARD_STAGES => None,
            _ => {
                let jump = stages.jump(untried).max((1 << hard_stages) / 2 - 1);
                Some(untried.saturating_add(jump).min(last.unwrap_or(i64::MAX)))
            }
        };
        // A target may lie where the model is not valid, or is too large.
        let deciding = || last.filter(|&last| rules.is_monotone && (solved.is_some() || stages.compiles(last)));
        let stage = quick.or_else(deciding).unwrap_or(next);
        let attempt = match quick {
            Some(_) if stage == next => stages.try_briefly(stage, incumbent)?,
            Some(_) => stages.glance(stage, incumbent)?,
            None if stages.aim == Aim::Witness && (solved.is_some() || target.is_some()) => {
                return Ok(Finish::inconclusive("the hard stages are left to the refutation"));
            }
            None => stages.settle(stage, incumbent)?,
        };
        match attempt {
            Attempt::Solved(values) => incumbent.offer(chain([Link { stage, values: &values }]))?,
            Attempt::Refuted(own) => {
                basis = basis.and(&own);
                refuted.insert(stage);
                next = if rules.is_monotone {
                    stage + 1
                } else {
                    (next..).find(|own| !refuted.contains(own)).unwrap_or(next)
                };
                untried = untried.max(stage + 1);
                hard_stages = hard_stages.saturating_sub(u32::from(quick.is_none()));
            }
            Attempt::Unsettled => {
                untried = stage.saturating_add(1);
                hard_stages += 1;
            }
        }
    }
}
