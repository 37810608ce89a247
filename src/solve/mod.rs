//! Choosing an engine, running it, and having every witness refereed.

mod checkpoint;
mod constraints;
mod counting;
mod cubes;
mod game;
mod grid;
mod options;
mod portfolio;
mod refute;
mod standing;
mod stones;
mod walk;
mod work;

use std::sync::{Arc, Mutex};
use std::time::Instant;

use crate::budget::Budget;
use crate::diagnostic::{Error, Result, Source};
use crate::limits;
use crate::model::{Kind, Model, Problem, Region, Walk, Witness};
use crate::outcome::{Outcome, Partial};
use crate::referee::{self, Checked};
use checkpoint::Checkpoint;

pub(crate) use game::GameOutput;
use grid::{Claimed, read_board};
pub use options::{Engine, Options};
pub(crate) use refute::{COVER_PROOF, Refutation, cover, proof_name};
pub(crate) use standing::{Bound, Standing};
pub(crate) use work::{Plan, Runner, Task, Unit};

/// The threads and stores that the settings of one command share.
pub(crate) struct Session<'a> {
    options: &'a Options,
    settings: &'a [Model],
    pool: rayon::ThreadPool,
    checkpoint: Option<Checkpoint>,
    islands: Mutex<walk::Solved>,
}

/// One setting, with its clock running.
#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    pub problem: &'a Problem,
    pub options: &'a Options,
    pub budget: &'a Budget,
    session: &'a Session<'a>,
}

impl<'a> Session<'a> {
    /// `command` tells apart the checkpoints of different commands on the same settings.
    pub fn new(command: &str, settings: &'a [Model], options: &'a Options) -> Result<Session<'a>> {
        if options.threads.is_some_and(|threads| !(1..=limits::THREADS).contains(&threads)) {
            return Err(Error::input(format!("the number of threads must be from 1 to {}", limits::THREADS)));
        }
        // The stack has to hold the deepest expression and the longest play.
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(options.threads.unwrap_or(0)).stack_size(16 << 20).build();
        let pool = pool.map_err(|error| Error::input(format!("cannot start threads: {error}")))?;
        let checkpoint = options.checkpoint.as_ref().map(|path| Checkpoint::open(path, command, settings, options));
        Ok(Session { options, settings, pool, checkpoint: checkpoint.transpose()?, islands: Mutex::default() })
    }

    /// Reads a setting's problem and hands it to `work`, on the session's threads.
    pub fn with_question<T: Send>(
        &self,
        model: &Model,
        work: impl FnOnce(Question, &Arc<Problem>) -> Result<T> + Send,
    ) -> Result<T> {
        self.pool.install(|| {
            let budget = self.options.budget();
            let problem = Arc::new(model.problem(&budget)?);
            work(Question { problem: &problem, options: self.options, budget: &budget, session: self }, &problem)
        })
    }

    /// Has `answer` settle one setting. A stop that it does not handle becomes an outcome with no bounds.
    pub fn ask(&self, model: &Model, answer: impl FnOnce(Question) -> Result<Outcome> + Send) -> Result<Outcome> {
        let (began, mut read) = (Instant::now(), None);
        let answered = self.with_question(model, |question, problem| {
            read = Some((problem.clone(), question.engine_name()));
            question.check_options()?;
            answer(question)
        });
        let mut outcome = match answered {
            Err(stop) if stop.is_stop() => {
                let blank = Outcome::blank(model, read.as_ref().map_or("none", |read| read.1));
                Outcome { reason: Some(stop.message().to_owned()), ..blank }
            }
            answered => answered?,
        };
        if let Some((problem, _)) = read {
            outcome.warnings.extend(problem.warnings.iter().cloned());
            (outcome.model, outcome.problem) = (problem.model.clone(), Some(problem));
        }
        Ok(Outcome { seconds: began.elapsed().as_secs_f64(), ..outcome })
    }
}

impl Question<'_> {
    pub fn uses_sat(self) -> bool {
        let asks_for_sat = self.options.solver.is_some() || self.options.cubes.is_some();
        match self.problem.kind {
            Kind::Stones(_) => {
                self.options.engine == Engine::Sat || (self.options.engine == Engine::Auto && asks_for_sat)
            }
            Kind::Constraints(_) => true,
            Kind::Game(_) | Kind::Walk(_) => false,
        }
    }

    fn engine_name(self) -> &'static str {
        match self.options.engine {
            _ if self.uses_sat() => "sat",
            Engine::Beam => "beam",
            _ => "search",
        }
    }

    pub fn blank(self) -> Outcome {
        Outcome { target: self.options.target, ..Outcome::blank(&self.problem.model, self.engine_name()) }
    }

    pub fn check_options(self) -> Result<()> {
        let (options, kind) = (self.options, &self.problem.kind);
        let refusal = match (kind, options.engine) {
            (Kind::Constraints(_), Engine::Search | Engine::Beam) => "a [vars] model is solved only by `--engine sat`",
            (Kind::Game(_) | Kind::Walk(_), Engine::Sat | Engine::Beam) => {
                "games and walks are solved only by `--engine search`"
            }
            (Kind::Game(_) | Kind::Walk(_), _) if options.solver.is_some() => "games and walks use no SAT solver",
            _ if options.target.is_some() && self.problem.sense().is_none() => {
                "`--target` needs a value that is optimised"
            }
            (Kind::Game(_) | Kind::Walk(Walk { region: Region::Board { .. }, .. }), _)
                if options.from.is_some() || options.checkpoint.is_some() =>
            {
                "games and fixed walks take neither `--from` nor `--checkpoint`"
            }
            _ if options.cubes.is_some_and(|cubes| !(1..=limits::JOBS).contains(&cubes)) => {
                "the number of cubes is out of range"
            }
            _ => return Ok(()),
        };
        Err(Error::input(refusal))
    }

    pub fn solve(self, output: GameOutput) -> Result<Outcome> {
        match &self.problem.kind {
            Kind::Game(rules) => game::play(self, rules, output),
            Kind::Walk(rules @ Walk { region: Region::Board { start }, .. }) => walk::fixed(self, rules, *start),
            _ => {
                let mut standing = Standing::new(self)?;
                let bound = self.optimise(&mut standing);
                let outcome = standing.conclude(bound)?;
                if let Kind::Constraints(rules) = &self.problem.kind {
                    constraints::explain(self, rules, outcome)
                } else {
                    Ok(outcome)
                }
            }
        }
    }

    /// Improves `standing` until it is the best there is, or reaches the target.
    fn optimise(self, standing: &mut Standing) -> Result<Bound> {
        match &self.problem.kind {
            Kind::Stones(rules) => stones::optimise(self, rules, standing),
            Kind::Constraints(rules) => constraints::optimise(self, rules, standing),
            Kind::Walk(rules) => walk::best_islands(self, rules, standing).map(|found| found.0),
            Kind::Game(_) => Err(Error::input("a game has nothing to optimise")),
        }
    }

    pub fn count(self) -> Result<Outcome> {
        counting::count(self)
    }

    /// Finds a good board to refute the improvement of: the best one, where that is the cheaper part of the work.
    pub fn find_incumbent(self, standing: &mut Standing) -> Result<()> {
        match &self.problem.kind {
            Kind::Stones(rules) => stones::find_incumbent(self, rules, standing),
            Kind::Constraints(rules) => constraints::find_incumbent(self, rules, standing),
            Kind::Game(_) | Kind::Walk(_) => {
                Err(Error::input("games and walks are computed directly, so there is no proof to check"))
            }
        }
    }

    /// The task of a split, and what is known before it starts.
    pub fn task(self, standing: &mut Standing, proves: bool) -> Result<Task> {
        match &self.problem.kind {
            _ if self.options.engine == Engine::Beam => {
                Err(Error::input("beam search cannot be split; vary `--seed` instead"))
            }
            Kind::Stones(rules) if !proves && !self.uses_sat() => stones::task(self, rules, standing, false),
            Kind::Walk(Walk { region: Region::Island(size @ 1..), .. }) if !proves => {
                Ok(walk::task(self, *size..=*size))
            }
            Kind::Game(_) | Kind::Walk(_) if !proves => {
                Err(Error::input("only stones, islands and [vars] models can be split"))
            }
            _ => {
                // The jobs are there to do the long part.
                let brief = self.budget.at_most(self.options.time_limit.unwrap_or(std::time::Duration::from_secs(30)));
                match (Question { budget: &brief, ..self }).find_incumbent(standing) {
                    Err(error) if !error.is_stop() || self.options.interrupt.is_raised() => Err(error),
                    _ => Ok(refute::task(standing)),
                }
            }
        }
    }

    /// The same question with the clock switched off.
    pub fn without_limit<T>(self, work: impl FnOnce(Question) -> T) -> T {
        work(Question { budget: &Budget::new(None, &self.options.interrupt, None), ..self })
    }

    /// Has the referee replay a witness. For a walk that takes its exit times.
    pub fn replay(self, witness: Witness) -> Result<Checked> {
        match (&self.problem.kind, witness) {
            (Kind::Walk(rules), Witness::Island { cells, start }) => walk::replay(self, rules, cells, start),
            (_, witness) => referee::check(self.problem, witness),
        }
    }

    /// Reads and replays a user's board.
    pub fn replay_text(self, text: &Source) -> Result<Checked> {
        let Claimed { witness, value } = read_board(self.problem, text)?;
        let checked = self.replay(witness).map_err(|error| error.context(text.name()))?;
        match value.zip(checked.value()).filter(|(claimed, value)| *claimed != value.to_string()) {
            Some((claimed, value)) => {
                Err(Error::wrong(format!("{}: the board attains {value}, not {claimed}", text.name())))
            }
            None => Ok(checked),
        }
    }

    /// The entry of `partial` that answers this question.
    fn key(self) -> usize {
        if let Kind::Walk(Walk { region: Region::Island(size), .. }) = self.problem.kind { size } else { 0 }
    }

    /// Offers `standing` the best witness of finished or stopped work.
    pub fn adopt(self, partial: &Partial, standing: &mut Standing) -> Result<()> {
        standing.nodes = (!self.uses_sat() && partial.nodes > 0).then_some(partial.nodes);
        let Some(witness) = partial.best.get(&self.key()).and_then(|best| best.witnesses.first()) else {
            return Ok(());
        };
        let whole = match (&self.problem.kind, witness) {
            (Kind::Stones(rules), Witness::Stones(layout)) => stones::whole_board(self, rules, layout)?,
            _ => witness.clone(),
        };
        standing.offer(whole)?;
        match standing.score() >= partial.best.get(&self.key()).map(|best| best.score.clone()) {
            true => Ok(()),
            false => Err(Error::wrong("a witness is worth less than the work that found it says")),
        }
    }
}
