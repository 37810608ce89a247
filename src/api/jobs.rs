//! One question as independent jobs in a folder, for a cluster.

use std::path::{Path, PathBuf};
use std::time::Instant;

use itertools::Itertools;

use quadrille_check::certificate::{MODEL_FILE, proof_name};
use quadrille_check::files;
use quadrille_check::store::{self, Job, JobResult, Task, Unit, sealed};
use quadrille_model::diagnostic::{Cause, Error, Result, Source, Stop};
use quadrille_model::lang::{self, Params};
use quadrille_model::limits;
use quadrille_model::problem::parse_model;
use quadrille_model::sorting::Arranged;
use quadrille_run as run;
use quadrille_run::cubes::Cubes;
use quadrille_run::{Command, Divisible, Engine, Finish, Incumbent, Partial, Plan, Question, execute, refute};

use super::{Options, Outcome, proving, session, slurm};
use crate::model::Model;

const MANIFEST_FILE: &str = "split.json";

fn numbered(folder: &Path, kind: &str, index: usize, extension: &str) -> PathBuf {
    folder.join(kind).join(format!("{index}.{extension}"))
}

/// What [`split`] has written. It displays as the commands to run next.
#[derive(Clone, Debug)]
pub struct Division {
    units: usize,
    jobs: usize,
    /// As words of a shell command.
    script: String,
    folder: String,
}

impl std::fmt::Display for Division {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Division { units, jobs, script, folder } = self;
        let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let work = format!("{} of work in {}", counted(*units, "unit"), counted(*jobs, "job"));
        match units {
            0 => writeln!(f, "Planning left no work for any job. Next:")?,
            _ => writeln!(f, "{work}. Next:\n  sbatch --wait {script}")?,
        }
        writeln!(f, "  quadrille merge {folder}")
    }
}

/// Hands `then` the work that a task describes, and its engine. Cubes write their proofs in `proofs`.
fn divided<T>(
    question: Question,
    task: &Task,
    proofs: Option<&Path>,
    then: impl FnOnce(&dyn Divisible, Engine) -> Result<T>,
) -> Result<T> {
    if let Some(cubes) = Cubes::of_task(question, task, proofs)? {
        return then(&cubes, Engine::Sat);
    }
    for method in question.methods() {
        if let Some(work) = method.divide(question, task)? {
            return then(&*work, method.engine());
        }
    }
    Err(Error::input("the stored task is for another kind of problem"))
}

/// Writes what `command` would do, which is to solve, count or prove, as independent jobs in a new or empty directory.
/// The time limit is for finding the board to beat.
pub fn split(
    model: &Model,
    options: &Options,
    command: Command,
    jobs: usize,
    directory: impl AsRef<Path>,
) -> Result<Division> {
    let folder = directory.as_ref();
    let model = &model.0;
    let options = &options.0;
    if !(1..=limits::JOBS).contains(&jobs) {
        return Err(Error::input(format!("the number of jobs must be from 1 to {}", limits::JOBS)));
    } else if !matches!(command, Command::Solve | Command::Count | Command::Prove) {
        return Err(Error::input(format!("`{}` cannot be split", command.name())));
    }
    let units = session(Command::Split, &[], options)?.with_question(model, |question, _| {
        if command == Command::Count && (options.list || options.limit.is_some() || options.target.is_some()) {
            return Err(Error::input("a count that is split takes no `--list`, `--limit` or `--target`"));
        } else if command != Command::Count && (options.by.is_some() || options.up_to_symmetry) {
            return Err(Error::input("`--by` and `--up-to-symmetry` need `--count`"));
        }
        let method = Question { command, ..question }.method()?;
        let proves = command == Command::Prove;
        files::create_empty_folder(folder)?;
        let mut incumbent = Incumbent::new(Question { command, ..question }, method.engine())?;
        let task = match command {
            Command::Prove => refute::split_task(&*method, &mut incumbent),
            Command::Count => method.counting_task(&mut incumbent, jobs),
            _ => method.task(&mut incumbent),
        }?;
        if proves && incumbent.is_satisfied() && options.target.is_some() {
            return Err(Error::wrong("the target can be reached, so there is nothing to prove"));
        }
        question.without_limit(|question| {
            let plan = |task: &Task| {
                divided(question, task, None, |work, _| match incumbent.to_partial() {
                    known if work.is_decided(&known) => Ok(Plan { units: Vec::new(), known }),
                    mut known => Plan::new(work, work.units_for(jobs), &mut known, question.budget),
                })
            };
            let (plan, task) = match (plan(&task), task) {
                // What a search cannot prove is left to the solver.
                (Err(error), Task::Cubes { score, recipe })
                    if error.cause() == Cause::TooLarge && recipe.name != question.solving_recipe().name =>
                {
                    let task = Task::Cubes { score, recipe: question.solving_recipe() };
                    (plan(&task)?, task)
                }
                (plan, task) => (plan?, task),
            };
            write_folder(question, task, proves, &plan, jobs, folder).map(|()| plan.units.len())
        })
    })?;
    Ok(Division {
        units,
        jobs,
        script: slurm::quoted(&folder.join(slurm::SCRIPT_FILE))?,
        folder: slurm::quoted(folder)?,
    })
}

fn write_folder(question: Question, task: Task, proves: bool, plan: &Plan, jobs: usize, folder: &Path) -> Result<()> {
    let mut dealt: Vec<Job> = (0..jobs).map(|_| Job(Vec::new())).collect();
    // The units are in order of size, and are dealt out back and forth.
    for (unit, job) in plan.units.iter().zip((0..jobs).chain((0..jobs).rev()).cycle()) {
        dealt[job].0.push(unit.clone());
    }
    for kind in ["jobs", "results", "logs"] {
        files::create_empty_folder(&folder.join(kind))?;
    }
    let write = |(index, job)| {
        question.budget.check().and_then(|()| sealed::write(&numbered(folder, "jobs", index, "json"), job))
    };
    let checksums = dealt.iter().enumerate().map(write).collect::<Result<_>>()?;
    let model = &question.problem.model;
    let array = jobs.min(slurm::LONGEST_ARRAY);
    files::write(&folder.join(MODEL_FILE), model.stored_text().as_bytes())?;
    files::write(
        &folder.join(slurm::SCRIPT_FILE),
        slurm::script(question.options.program.as_deref(), folder, jobs, array)?.as_bytes(),
    )?;
    let manifest = store::Split {
        model: sealed::digest(&model.stored_text()),
        params: model.params().clone().into_iter().collect(),
        target: question.options.whole_target(),
        solver: question.options.solver.clone(),
        proves,
        by: question.options.by.clone(),
        up_to_symmetry: question.options.up_to_symmetry,
        task,
        known: plan.known.stored(),
        jobs: checksums,
        array,
    };
    sealed::write(&folder.join(MANIFEST_FILE), &manifest).map(drop)
}

/// A folder that `split` wrote.
struct Folder<'a> {
    path: &'a Path,
    manifest: store::Split,
    checksum: String,
    model: lang::Model,
    options: run::Options,
}

impl<'a> Folder<'a> {
    /// `options` gives the limits and threads, and may name another solver.
    fn open(path: &'a Path, options: &Options) -> Result<Folder<'a>> {
        let (manifest, checksum): (store::Split, _) = sealed::read(&path.join(MANIFEST_FILE))?;
        let model = parse_model(Source::read(&path.join(MODEL_FILE))?)?
            .with_params(&Params::from_iter(manifest.params.clone()))?;
        if sealed::digest(&model.text()) != manifest.model {
            return Err(Error::wrong(format!("{} was edited after the split", path.join(MODEL_FILE).display())));
        }
        let options = &options.0;
        let solver =
            options.solver.clone().or(manifest.solver.clone()).filter(|_| matches!(manifest.task, Task::Cubes { .. }));
        let options = run::Options {
            solver,
            target: manifest.target.map(Into::into),
            by: manifest.by.clone(),
            up_to_symmetry: manifest.up_to_symmetry,
            ..options.clone()
        };
        Ok(Folder { path, manifest, checksum, model, options })
    }

    fn proofs(&self) -> Option<&Path> {
        self.manifest.proves.then_some(self.path)
    }

    fn job(&self, index: usize) -> Result<Plan> {
        let path = numbered(self.path, "jobs", index, "json");
        let (Job(units), checksum) = sealed::read(&path).map_err(Error::rejecting)?;
        if checksum != self.manifest.jobs[index] {
            return Err(Error::wrong(format!("{} is not of this split", path.display())));
        }
        Ok(Plan { units, known: Partial::restore(self.manifest.known.clone())? })
    }

    /// Removes what an earlier run of this job left half written. Other jobs may be writing beside it.
    fn clear_drafts(&self, index: usize, plan: &Plan) {
        files::clear_drafts_of(&[numbered(self.path, "results", index, "json")]);
        if let Some(proofs) = self.proofs() {
            let is_whole = |unit: &Unit| matches!(unit, Unit::Cube(cube) if cube.is_empty());
            let names = plan.units.iter().map(|(number, unit)| proof_name(*number, is_whole(unit)));
            files::clear_drafts_of(&names.map(|name| proofs.join(name)).collect_vec());
        }
    }

    /// `None` if the job has not finished.
    fn result(&self, index: usize) -> Result<Option<JobResult>> {
        let path = numbered(self.path, "results", index, "json");
        let result = path
            .exists()
            .then(|| sealed::read::<JobResult>(&path).map(|read| read.0))
            .transpose()
            .map_err(Error::rejecting)?;
        match result {
            Some(result) if result.split != self.checksum => {
                Err(Error::wrong(format!("{} is the result of another split", path.display())))
            }
            Some(result) if result.index != index => {
                Err(Error::wrong(format!("{} is the result of job {}", path.display(), result.index)))
            }
            result => Ok(result),
        }
    }
}

/// Runs one job of a split, unless it has finished before. Returns its seconds.
pub fn work(directory: impl AsRef<Path>, index: usize, options: &Options) -> Result<f64> {
    let folder = Folder::open(directory.as_ref(), options)?;
    let began = Instant::now();
    if index >= folder.manifest.jobs.len() {
        return Err(Error::input(format!("the jobs are numbered from 0 to {}", folder.manifest.jobs.len() - 1)));
    }
    let plan = folder.job(index)?;
    let finished = folder.result(index).ok().flatten();
    if let Some(result) = finished.as_ref().filter(|_| folder.proofs().is_none()) {
        return Ok(result.seconds);
    }
    folder.clear_drafts(index, &plan);
    let checkpoint = numbered(folder.path, "results", index, "checkpoint");
    let settings = [folder.model.clone()];
    let session = session(Command::Work, &settings, &folder.options)?
        .saving(&checkpoint, &format!("{} {index}", folder.checksum))?;
    session.with_question(&folder.model, |question, _| {
        divided(question, &folder.manifest.task, folder.proofs(), |work, _| {
            let mut plan = plan;
            let mut found = Partial::default();
            if let Some(result) = &finished {
                let mut is_intact = plan.intact(work, &|_| true, question.budget)?.into_iter();
                if is_intact.clone().all(|is_intact| is_intact)
                    || work.is_decided(&Partial::restore(result.found.clone())?)
                {
                    return Ok(result.seconds);
                }
                // Only the proofs that are missing or cut short are made again.
                plan.units.retain(|_| is_intact.next() == Some(false));
                question.take_over();
            }
            if !work.is_decided(&plan.known) {
                execute(question, work, &plan, &mut found)?;
            }
            let seconds = began.elapsed().as_secs_f64() + finished.map_or(0.0, |result| result.seconds);
            let result = JobResult { split: folder.checksum.clone(), index, found: found.stored(), seconds };
            sealed::write(&numbered(folder.path, "results", index, "json"), &result)?;
            // Another copy of this job may have removed it already.
            let _ = std::fs::remove_file(&checkpoint);
            question.checkpoint.inspect(|saved| drop(std::fs::remove_dir_all(saved.layers())));
            Ok(seconds)
        })
    })
}

/// The answer of a split. While jobs are missing it is [`Status::Stopped`](crate::Status::Stopped), and names them.
pub fn merge(directory: impl AsRef<Path>, options: &Options) -> Result<Outcome> {
    let folder = Folder::open(directory.as_ref(), options)?;
    let mut seconds = 0.0;
    let outcome = session(Command::Merge, &[], &folder.options)?.ask(&folder.model, |question| {
        divided(question, &folder.manifest.task, None, |work, engine| {
            let mut found = Partial::restore(folder.manifest.known.clone())?;
            let mut missing = Vec::new();
            for index in 0..folder.manifest.jobs.len() {
                match folder.result(index)? {
                    Some(result) => {
                        seconds += result.seconds;
                        found.merge(Partial::restore(result.found)?, work.keep());
                    }
                    None => {
                        missing.extend(folder.job(index).map_or(true, |job| !job.units.is_empty()).then_some(index))
                    }
                }
            }
            if missing.is_empty() {
                files::clear_drafts_in(folder.path);
                files::clear_drafts_in(&folder.path.join("results"));
            }
            let mut incumbent = Incumbent::holding(question, engine, None);
            incumbent.adopt(&found)?;
            let finish = match work.finish(&found, &mut incumbent) {
                _ if !missing.is_empty() && !work.is_decided(&found) => Ok(Finish::GaveUp(Error::stopped(
                    Stop::JobsMissing,
                    format!("jobs are missing: --array={}", slurm::tasks(&missing, folder.manifest.array)),
                ))),
                Ok(Finish::Bounded(_) | Finish::Satisfied) if folder.manifest.proves => certify(&folder, &incumbent),
                finish => finish,
            };
            incumbent.conclude(finish)
        })
    })?;
    Ok(Outcome(run::Outcome { seconds: seconds + outcome.seconds, ..outcome }))
}

fn certify(folder: &Folder, incumbent: &Incumbent) -> Result<Finish> {
    let work = Cubes::of_task(incumbent.question, &folder.manifest.task, None)?;
    let work = work.ok_or_else(|| Error::input("the stored task has no proofs"))?;
    let jobs = (0..folder.manifest.jobs.len()).filter(|_| !incumbent.is_satisfied()).map(|index| folder.job(index));
    let jobs = jobs.collect::<Result<Vec<_>>>()?;
    let cubes =
        work.restore(&jobs.iter().flat_map(|job| job.units.clone()).arranged_by_key(|unit| unit.0).collect_vec())?;
    let proof = refute::complete_proof(incumbent, work.recipe.clone(), &cubes, folder.path)?;
    let certified = proving::write(incumbent, proof, folder.path);
    certified.map_err(|error| {
        let is_named = |unit: &(usize, _)| error.message().contains(&proof_name(unit.0, cubes[unit.0].is_empty()));
        match jobs.iter().position(|job| job.units.iter().any(is_named)) {
            Some(index) => Error::wrong(format!("{}; run job {index} again", error.message())),
            None => error,
        }
    })
}
