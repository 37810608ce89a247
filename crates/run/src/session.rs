//! What the settings of one command share: its options, its threads and its checkpoint.

use std::any::Any;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use quadrille_check::store::sealed;
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::lang::{Model, show_params};
use quadrille_model::limits;
use quadrille_model::problem::Problem;

use crate::checkpoint::CheckpointFile;
use crate::{Command, Engine, Options, Outcome, Question, Register, TermsWanted, Verdict};

/// Enough for the deepest expression and the longest play.
pub const STACK: usize = 16 << 20;

pub struct Session<'a> {
    pub command: Command,
    options: &'a Options,
    pub settings: &'a [Model],
    pub register: Register,
    /// What an engine has worked out for the settings still to come.
    pub memo: Mutex<Option<Box<dyn Any + Send>>>,
    /// The engine that won the last race, and its seconds.
    pub(crate) winner: Mutex<Option<(Engine, f64)>>,
    pool: rayon::ThreadPool,
    checkpoint: Option<CheckpointFile>,
    began: Instant,
}

impl<'a> Session<'a> {
    pub fn new(
        command: Command,
        settings: &'a [Model],
        options: &'a Options,
        register: Register,
    ) -> Result<Session<'a>> {
        if options.threads.is_some_and(|threads| !(1..=limits::THREADS).contains(&threads)) {
            return Err(Error::input(format!("the number of threads must be from 1 to {}", limits::THREADS)));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads.unwrap_or(0)).stack_size(STACK).build();
        let pool = pool.map_err(|error| Error::input(format!("cannot start threads: {error}")))?;
        let session = Session {
            command,
            options,
            settings,
            register,
            memo: Mutex::default(),
            winner: Mutex::default(),
            pool,
            checkpoint: None,
            began: Instant::now(),
        };
        match &options.checkpoint {
            Some(path) if command.uses("checkpoint") => session.saving(path, &command.name()),
            _ => Ok(session),
        }
    }

    /// With a checkpoint. `label` tells apart those of different work on the same settings.
    pub fn saving(self, path: &Path, label: &str) -> Result<Session<'a>> {
        let checkpoint = CheckpointFile::open(path, &self.digest(label)?)?;
        Ok(Session { checkpoint: Some(checkpoint), ..self })
    }

    /// Of all that gives a stored witness or bound its meaning. Stored checkpoints hold it, so it never changes.
    /// An option that changes only how the work is done shows in the task, the plan or the name of a layer.
    fn digest(&self, label: &str) -> Result<String> {
        let mut label = label.to_owned();
        if let Some(by) = &self.options.by {
            label += &format!(" by {by}");
        }
        if self.options.proves_count {
            label += " a count";
        }
        // A missing proof counts as checked only in the checkpoint of a run that checks each before it drops it.
        if self.options.discards_proofs {
            label += " and discard";
        }
        if self.options.proves_for_veripb() {
            label += " for VeriPB";
        }
        let lines = self.settings.first().map(Model::posing_lines).unwrap_or_default();
        let mut params = Vec::new();
        for model in self.settings {
            params.push(show_params(&model.all_params(&Budget::unlimited())?));
        }
        Ok(sealed::digest(&(label, lines, params, self.options.stored_target(), self.options.no_symmetry)))
    }

    /// Of the time that all the settings have together.
    fn time_left(&self) -> Option<Duration> {
        Some(self.options.total_time?.saturating_sub(self.began.elapsed()))
    }

    /// Whether no further setting is to begin.
    pub fn is_over(&self) -> bool {
        self.options.interrupt.is_raised() || self.time_left() == Some(Duration::ZERO)
    }

    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Has `work` use no threads but the session's.
    pub fn on_threads(&self, work: &mut (dyn FnMut() -> Result<()> + Send)) -> Result<()> {
        self.pool.install(work)
    }

    /// Reads a setting's problem and hands it to `work`, on the session's threads.
    pub fn with_question<T: Send>(
        &self,
        model: &Model,
        work: impl FnOnce(Question, &Arc<Problem>) -> Result<T> + Send,
    ) -> Result<T> {
        // Going by way of a trait object has the thread pool's code compiled once, and not for each caller.
        let mut work = Some(work);
        let mut answer = None;
        self.pose(model, &mut |question, problem| {
            let work = work.take().expect("a question is posed once");
            answer = Some(work(question, problem)?);
            Ok(())
        })?;
        Ok(answer.expect("the work has succeeded"))
    }

    fn pose(&self, model: &Model, work: &mut (dyn FnMut(Question, &Arc<Problem>) -> Result<()> + Send)) -> Result<()> {
        self.on_threads(&mut || {
            let began = Instant::now();
            let budget = &self.options.budget().at_most(self.time_left().unwrap_or(Duration::MAX));
            let problem = &Arc::new(Problem::read(model, budget)?);
            let question = Question {
                command: self.command,
                problem,
                options: self.options,
                budget,
                terms: TermsWanted::default(),
                checkpoint: self.checkpoint.as_ref(),
                session: self,
                began,
            };
            self.command.check(question)?;
            work(question, problem)
        })
    }

    /// Has `answer` settle one setting. A stop that it does not handle becomes an outcome with no bounds.
    pub fn ask(&self, model: &Model, answer: impl FnOnce(Question) -> Result<Outcome> + Send) -> Result<Outcome> {
        let began = Instant::now();
        let mut read = None;
        let answered = self.with_question(model, |question, problem| {
            read = Some(problem.clone());
            answer(question)
        });
        self.complete(model, read, answered, began)
    }

    fn complete(
        &self,
        model: &Model,
        problem: Option<Arc<Problem>>,
        answered: Result<Outcome>,
        began: Instant,
    ) -> Result<Outcome> {
        let mut outcome = match answered {
            Err(stop) if stop.is_stop() => Outcome::new(model, "none", Verdict::stopped(stop)),
            answered => answered?,
        };
        if let Some(problem) = problem {
            outcome.warnings.extend(problem.warnings.iter().cloned());
            outcome.warnings.extend((self.register.kind)(&problem).caveat(&problem, &outcome));
            outcome.model = problem.model.clone();
            outcome.problem = Some(problem);
        }
        if let Some(checkpoint) = &self.checkpoint {
            outcome.warnings.extend(checkpoint.take_warning());
        }
        outcome.seconds = began.elapsed().as_secs_f64();
        Ok(outcome)
    }
}
