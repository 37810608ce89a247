//! Finding a threshold, by handing its stages to the engines for variables.

mod easy;
mod first_feasible;
mod first_infeasible;
mod stages;

use std::path::Path;

use itertools::Itertools;
use serde_json::Value;

use quadrille_check::cnf::Cube;
use quadrille_check::recipes::{Encoding, threshold};
use quadrille_check::store::{Proof, Task};
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::problem::threshold::{Link, Sought, Threshold, chain, links};
use quadrille_model::problem::{Checked, Problem};
use quadrille_model::witness::Witness;
use quadrille_run::{Command, Engine, Finish, Incumbent, Kind, Method, Outcome, Question, Status, refute, solvers};

use crate::linear;
use crate::vars::{VarsKind, general_engines};
use stages::{Aim, Stages};

pub struct ThresholdKind;

impl Kind for ThresholdKind {
    fn methods<'a>(&self, problem: &'a Problem) -> Vec<Box<dyn Method + 'a>> {
        let rules = problem.threshold();
        general_engines().iter().map(|method| Box::new(Climb { rules, engine: method.engine() }) as _).collect()
    }

    fn facts(&self, question: Question, warnings: &mut Vec<String>) -> Result<Value> {
        let rules = question.problem.threshold();
        let problem = &*rules.stage_to_compile(rules.first, question.budget)?;
        VarsKind.facts(Question { problem, ..question }, warnings)
    }

    /// An engine finds only the later stages, and the earlier ones are those of the best chain.
    fn complete(&self, problem: &Problem, found: Witness, best: Option<&Checked>) -> Result<Witness> {
        let best = best.filter(|_| problem.threshold().needs_every_stage());
        let later = links(&found)?;
        let (Some(best), Some(next)) = (best, later.first()) else { return Ok(found) };
        let earlier = links(best.witness())?.into_iter().filter(|link| link.stage < next.stage);
        Ok(chain(earlier.chain(later.iter().copied())))
    }

    fn supply_helpers(&self, question: Question, shown: Witness) -> Result<Witness> {
        let [link] = links(&shown)?[..] else { unreachable!("text shows one stage") };
        let problem = &question.problem.threshold().stage(link.stage)?;
        let whole = VarsKind.supply_helpers(Question { problem, ..question }, link.witness())?;
        Ok(chain([Link { stage: link.stage, values: whole.values()? }]))
    }

    /// A formula with several stages of which one needs a solution is cut into those stages. Only the last is cut further.
    fn cubes(&self, question: Question, encoding: &Encoding, count: usize) -> Result<Vec<Cube>> {
        let selectors = threshold::selectors(encoding);
        let Some((&last, earlier)) = selectors.split_last().filter(|_| count >= selectors.len()) else {
            return solvers::look_ahead(&encoding.cnf, &encoding.branching, count, question.budget);
        };
        let mut last_stage = encoding.cnf.clone();
        last_stage.add([last]);
        let parts = solvers::look_ahead(&last_stage, &encoding.branching, count - earlier.len(), question.budget)?;
        let parts = parts.into_iter().map(|part| [&[last], &part[..]].concat());
        Ok(earlier.iter().map(|&selector| vec![selector]).chain(parts).collect())
    }

    fn caveat(&self, problem: &Problem, outcome: &Outcome) -> Option<String> {
        let Threshold { name, first, sought, is_monotone, .. } = problem.threshold();
        if outcome.status() == Status::Optimal && outcome.rational() == Some((*first).into()) {
            let (there_is, too) = match sought {
                Sought::FirstInfeasible => ("no solution", "none"),
                Sought::FirstFeasible => ("a solution", "one"),
            };
            return Some(format!(
                "there is {there_is} even at {name} = {first}, where the search begins; a lower value may have {too} too"
            ));
        }
        let has_assumptions = matches!(outcome.status(), Status::Optimal | Status::Infeasible);
        (*is_monotone && !has_assumptions)
            .then(|| format!("what this says of lower values of {name} rests on `monotone`"))
    }
}

/// Hands each stage to an engine for variables.
struct Climb<'a> {
    rules: &'a Threshold,
    engine: Engine,
}

impl Climb<'_> {
    fn search(&self, incumbent: &mut Incumbent, aim: Aim) -> Result<Finish> {
        let stages = Stages::new(self.rules, incumbent.question, aim);
        match self.rules.sought {
            Sought::FirstInfeasible => first_infeasible::search(stages, incumbent),
            Sought::FirstFeasible => first_feasible::search(stages, incumbent),
        }
    }
}

impl Method for Climb<'_> {
    fn engine(&self) -> Engine {
        self.engine
    }

    fn solve(&self, incumbent: &mut Incumbent) -> Result<Finish> {
        let question = incumbent.question;
        let wants_units = question.options.asks_for_sat() || question.checkpoint.is_some();
        if self.engine != Engine::Sat || !wants_units {
            return self.search(incumbent, Aim::Answer);
        }
        self.find_witness(incumbent)?;
        refute::refute(incumbent)
    }

    fn count(&self, _: &mut Incumbent) -> Result<Finish> {
        Err(Error::input("a threshold has nothing to count; remove the goal to count the solutions of one setting"))
    }

    /// The last stage is going to be refuted again, so this does not wait for it, unless jobs are to do that.
    fn find_witness(&self, incumbent: &mut Incumbent) -> Result<()> {
        let question = incumbent.question;
        let aim = if question.session.command == Command::Split { Aim::Answer } else { Aim::Witness };
        match self.search(incumbent, aim) {
            Err(error) if error.is_stop() && incumbent.score_to_refute().is_some() => question.budget.check(),
            searched => searched.map(drop),
        }
    }

    /// A dual, if only one stage is in doubt.
    fn offer_proof(&self, incumbent: &Incumbent, _: &Path) -> Result<Option<Proof>> {
        let question = incumbent.question;
        let stages = incumbent
            .score_to_refute()
            .map(|score| self.rules.deciding_stages(score, question.options.target.is_some()));
        let is_refuted_by_sat = incumbent.settled().is_some() && incumbent.engine == Engine::Sat;
        match stages.and_then(|stages| stages.exactly_one().ok()) {
            Some(stage) if self.engine == Engine::Linear && !linear::is_for_sat(question) && !is_refuted_by_sat => {
                let problem = &*self.rules.stage_to_compile(stage, question.budget)?;
                let options = &stages::options_of_a_stage(question.options);
                linear::offer_contradiction(Question { problem, options, ..question })
                    .map_err(|error| self.rules.blame(stage, error))
            }
            _ => Ok(None),
        }
    }

    fn task(&self, incumbent: &mut Incumbent) -> Result<Task> {
        refute::split_task(self, incumbent)
    }
}
