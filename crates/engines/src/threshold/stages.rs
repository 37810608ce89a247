//! Trying one stage of a threshold, either for a short while or to its end.

use std::time::{Duration, Instant};

use quadrille_check::bound::{Assumption, Basis};
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::problem::threshold::Threshold;
use quadrille_run::{Engine, Finish, Incumbent, Options, Question};

use super::easy::{self, Easy, Guess};

/// A short try gets this long, and so many times as long as the slowest that has succeeded.
const LEAST_PATIENCE: Duration = Duration::from_millis(10);
const PATIENCE: u32 = 4;
/// The first stages are taken one by one, since where there are few each is far harder than the last.
const SINGLE_STAGES: i64 = 20;

/// What a search is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    Answer,
    /// A refutation is to follow, so the search ends at the first stage that is hard.
    Witness,
}

pub enum Attempt {
    Solved(Vec<i64>),
    Refuted(Basis),
    /// A short try has run out of time, or has met a fault that the stages in between may make irrelevant.
    Unsettled,
}

pub struct Stages<'a> {
    pub rules: &'a Threshold,
    pub aim: Aim,
    question: Question<'a>,
    slowest: Duration,
}

pub fn options_of_a_stage(options: &Options) -> Options {
    Options { target: None, from: None, ..options.clone() }
}

impl<'a> Stages<'a> {
    pub fn new(rules: &'a Threshold, question: Question<'a>, aim: Aim) -> Stages<'a> {
        Stages { rules, aim, question, slowest: Duration::ZERO }
    }

    /// With what any claim about the threshold assumes.
    pub fn assuming(&self, basis: Basis) -> Basis {
        basis.assuming(self.rules.is_monotone.then_some(Assumption::Monotonicity))
    }

    /// How far beyond `stage` the next may be, while they are easy.
    pub fn jump(&self, stage: i64) -> i64 {
        let done = stage - self.rules.first;
        if done < SINGLE_STAGES { 0 } else { done / 2 }
    }

    /// A short try at a stage that the answer may not depend on.
    pub fn glance(&mut self, stage: i64, incumbent: &mut Incumbent) -> Result<Attempt> {
        let budget = self.question.budget.at_most(self.patience());
        self.attempt(stage, &budget, None, incumbent)
            .or_else(|_| self.question.budget.check().map(|()| Attempt::Unsettled))
    }

    /// A short try at a stage that it does depend on. Compiling is not cut short, and a fault is the model's.
    pub fn try_briefly(&mut self, stage: i64, incumbent: &mut Incumbent) -> Result<Attempt> {
        let began = Instant::now();
        let budget = self.question.budget;
        self.compile(stage)?;
        let patience = self.patience().max(PATIENCE * began.elapsed());
        match self.attempt(stage, &budget.at_most(patience), None, incumbent) {
            Err(error) if error.is_stop() => budget.check().map(|()| Attempt::Unsettled),
            attempt => attempt,
        }
    }

    /// Takes as long as it needs, with any solver that was asked for.
    pub fn settle(&mut self, stage: i64, incumbent: &mut Incumbent) -> Result<Attempt> {
        self.compile(stage)?;
        self.attempt(stage, self.question.budget, self.question.options.solver.clone(), incumbent)
    }

    pub fn compiles(&self, stage: i64) -> bool {
        self.compile(stage).is_ok()
    }

    /// This also checks the symmetries that the model declares.
    fn compile(&self, stage: i64) -> Result<()> {
        let problem = &*self.rules.stage_to_compile(stage, self.question.budget)?;
        Question { problem, ..self.question }.instance().map(drop).map_err(|error| self.rules.blame(stage, error))
    }

    fn patience(&self) -> Duration {
        LEAST_PATIENCE + PATIENCE * self.slowest
    }

    fn attempt(
        &mut self,
        stage: i64,
        budget: &Budget,
        solver: Option<String>,
        incumbent: &mut Incumbent,
    ) -> Result<Attempt> {
        let began = Instant::now();
        let problem = &*self.rules.stage_to_compile(stage, budget)?;
        let options = &Options { solver, cubes: None, ..options_of_a_stage(self.question.options) };
        let question = Question { problem, options, budget, checkpoint: None, ..self.question };
        let attempt = self.decide(question, incumbent).map_err(|error| self.rules.blame(stage, error))?;
        self.slowest = self.slowest.max(began.elapsed());
        Ok(attempt)
    }

    /// `question` is that of one stage.
    fn decide(&self, question: Question, incumbent: &mut Incumbent) -> Result<Attempt> {
        if self.uses_sat() && question.options.solver.is_none() {
            let instance = question.problem.instance(None, question.budget)?;
            incumbent.engine = Engine::Sat;
            incumbent.warnings.extend(instance.warning.clone());
            match easy::solve(instance, question.budget)? {
                Easy::Solved(values) => return Ok(Attempt::Solved(values)),
                Easy::Refuted => return Ok(Attempt::Refuted(self.assuming(Basis::refuted()))),
                Easy::Hard => {}
            }
        }
        let method = question.method()?;
        let mut own = Incumbent::holding(question, method.engine(), None);
        let finish = method.solve(&mut own)?;
        incumbent.engine = own.engine;
        incumbent.warnings.append(&mut own.warnings);
        match (finish, own.best()) {
            (_, Some(solution)) => Ok(Attempt::Solved(solution.witness().values()?.to_vec())),
            (Finish::Bounded(bound), None) if bound.score().is_none() => {
                Ok(Attempt::Refuted(self.assuming(bound.basis())))
            }
            (Finish::GaveUp(stop), None) => Err(stop),
            _ => Err(Error::wrong("the engine ended with neither a board nor a refutation")),
        }
    }

    fn uses_sat(&self) -> bool {
        matches!(self.question.options.engine, Engine::Auto | Engine::Sat)
    }

    /// What seems to be so of the stages from `next` on, given that the stage `refuted` has no solution.
    pub fn guess(&self, next: i64, refuted: i64) -> Result<Option<Guess>> {
        if !self.uses_sat() {
            return Ok(None);
        }
        let budget = &self.question.budget.at_most(self.patience());
        let guess = self
            .rules
            .stage_to_compile(refuted, budget)
            .and_then(|problem| easy::guess(self.rules, problem.instance(None, budget)?, next, refuted, budget));
        self.question.budget.check().map(|()| guess.ok())
    }
}
