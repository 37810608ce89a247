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
    let past_target = incumbent.question.options.whole_target().map(|target| target.saturating_add(1));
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
        let end = incumbent.whole_score().map(|score| -score as i64).into_iter().chain(past_target).min();
        let may_skip = rules.is_monotone || untried > next;
        let quick = match end {
            Some(end) if untried >= end => None,
            _ if !may_skip => Some(next),
            Some(end) => Some(untried.midpoint(end - 1).max(untried)),
            None if hard_stages >= MOST_HARD_STAGES => None,
            None => Some(untried.saturating_add(stages.jump(untried).max((1 << hard_stages) / 2 - 1))),
        };
        let stage = quick.unwrap_or(end.filter(|_| rules.is_monotone).map_or(next, |end| end - 1));
        let attempt = match quick {
            Some(_) if stage == next => stages.try_briefly(stage, incumbent)?,
            Some(_) => stages.glance(stage, incumbent)?,
            None if stages.aim == Aim::Witness && end.is_some() => {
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
