//! The search for the first stage with no solution.
//!
//! It jumps ahead while the stages are easy, and then halves what lies between the last solution and the first stage that
//! it could not solve. The stages that it skips get their solutions from the later one, as far as the referee agrees.

use quadrille_check::bound::Bound;
use quadrille_model::diagnostic::Result;
use quadrille_model::problem::threshold::{Link, chain};
use quadrille_run::{Finish, Incumbent};

use super::easy::later_slots;
use super::stages::{Aim, Attempt, Stages};

pub fn search(mut stages: Stages, incumbent: &mut Incumbent) -> Result<Finish> {
    incumbent.offer(chain([]))?;
    // The first stage that there is no point in jumping to.
    let mut ceiling = incumbent.question.options.whole_target().unwrap_or(i64::MAX);
    let mut may_jump = true;
    let mut may_guess = true;
    loop {
        if let Some(finish) = incumbent.settled() {
            return Ok(finish);
        }
        let next = incumbent.whole_score().expect("the empty chain has a score") as i64;
        let jump = if may_jump { stages.jump(next).min(ceiling.saturating_sub(next).max(0) / 2) } else { 0 };
        let stage = next.saturating_add(jump);
        let attempt = match stages.aim {
            _ if jump > 0 => stages.glance(stage, incumbent)?,
            Aim::Answer => stages.settle(stage, incumbent)?,
            Aim::Witness => stages.try_briefly(stage, incumbent)?,
        };
        match attempt {
            Attempt::Solved(values) => {
                let solution = Link { stage, values: &values };
                may_jump &= offer_with_earlier(&stages, next, solution, incumbent)?;
                // A stage that seemed hard may only have been large.
                if stage >= ceiling {
                    ceiling = incumbent.whole_bound().map_or(i64::MAX, |bound| bound as i64);
                }
            }
            Attempt::Refuted(basis) => {
                incumbent.tighten_bound(Bound::at_most(stage, &basis))?;
                ceiling = stage;
                if jump > 1
                    && may_guess
                    && let Some(guess) = stages.guess(next, stage)?
                {
                    may_guess = false;
                    let Some((stage, values)) = &guess.solved else { continue };
                    let solution = Link { stage: *stage, values };
                    if stages.rules.replay_links(&[solution], incumbent.question.budget)[0].is_ok() {
                        may_jump &= offer_with_earlier(&stages, next, solution, incumbent)?;
                        ceiling = guess.refuted;
                    }
                }
            }
            Attempt::Unsettled if jump > 0 => ceiling = stage,
            Attempt::Unsettled => return Ok(Finish::inconclusive("the next stage is left to the refutation")),
        }
    }
}

/// Offers the stages from `next` up to that of `solution`. Returns whether the referee has accepted them all.
fn offer_with_earlier(stages: &Stages, next: i64, solution: Link, incumbent: &mut Incumbent) -> Result<bool> {
    let rules = stages.rules;
    let budget = incumbent.question.budget;
    let mut earlier = Vec::new();
    if rules.needs_every_stage() {
        let later = rules.stage(solution.stage)?;
        for stage in next..solution.stage {
            budget.check()?;
            let Ok(own) = rules.stage(stage) else { break };
            let Some(slots) = later_slots(&own.vars().variables, &later.vars().variables) else { break };
            earlier.push(slots.into_iter().map(|slot| solution.values[slot]).collect::<Vec<i64>>());
        }
    }
    let mut links: Vec<Link> = earlier.iter().zip(next..).map(|(values, stage)| Link { stage, values }).collect();
    links.truncate(rules.replay_links(&links, budget).iter().take_while(|verdict| verdict.is_ok()).count());
    let is_whole = !rules.needs_every_stage() || next + links.len() as i64 == solution.stage;
    links.extend(is_whole.then_some(solution));
    if !links.is_empty() {
        incumbent.offer(chain(links))?;
    }
    Ok(is_whole)
}
