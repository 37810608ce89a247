//! The one mechanism for long work: a plan of units, each run to a [`Partial`], merged in any order.
//!
//! Threads, checkpoints and cluster jobs all use it. A plan never depends on the number of threads.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use dashu_ratio::RBig;
use serde::{Deserialize, Serialize};

use super::checkpoint::Entry;
use super::cubes::cubes;
use super::{Bound, Question, Standing, proof_name};
use crate::budget::{Budget, Progress};
use crate::diagnostic::{Error, Result};
use crate::encode::{self, Assumption, Encoding, Recipe};
use crate::model::{Kind, Witness};
use crate::outcome::{Best, Evidence, Partial};
use crate::sat::{Cube, External, Solver, Varisat, Verdict};
use crate::sealed;
use crate::search::stones::{Aim, Finds, Position, Search};
use crate::search::walk::{Branch, Contest, Islands};

const SAVE_EVERY: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Stones {
        aim: Aim,
        symmetry: bool,
    },
    Islands {
        smallest: usize,
        largest: usize,
        fold: bool,
    },
    /// Find a board with this score, or any board if there is none.
    Cubes {
        score: Option<RBig>,
        recipe: Recipe,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Position(Position),
    Branch(Branch),
    Cube(Cube),
}

pub struct Plan {
    /// Each with its number in the whole plan.
    pub units: Vec<(usize, Unit)>,
    /// What was known before any unit ran.
    pub known: Partial,
}

impl Task {
    /// How many witnesses of equal score are wanted.
    pub fn keep(&self) -> usize {
        match self {
            Task::Stones { aim: Aim::AllLongest(_), .. } | Task::Islands { .. } => usize::MAX,
            Task::Stones { .. } | Task::Cubes { .. } => 1,
        }
    }
}

pub struct Runner<'a> {
    question: Question<'a>,
    task: Task,
    engine: Engine<'a>,
    /// The folder for the cubes' proofs, if they are wanted.
    pub proofs: Option<&'a Path>,
}

enum Engine<'a> {
    Stones(Box<Search<'a>>, Aim),
    Islands(Islands<'a>),
    Cubes(Encoding),
}

impl<'a> Runner<'a> {
    pub fn new(question: Question<'a>, task: Task) -> Result<Runner<'a>> {
        let (problem, budget) = (question.problem, question.budget);
        let engine = match (&task, &problem.kind) {
            (&Task::Stones { aim, symmetry }, Kind::Stones(rules)) => {
                Engine::Stones(Box::new(Search::new(&problem.board, rules, symmetry, budget)?), aim)
            }
            (&Task::Islands { smallest, largest, fold }, Kind::Walk(rules)) => {
                Engine::Islands(Islands::new(&problem.board, &rules.piece, smallest..=largest, fold, budget)?)
            }
            (Task::Cubes { score, recipe }, _) => {
                let score = score.as_ref().and_then(|score| score.numerator().try_into().ok());
                Engine::Cubes(encode::encode(problem, score, *recipe, budget)?)
            }
            _ => return Err(Error::input("the stored task is for another kind of problem")),
        };
        Ok(Runner { question, task, engine, proofs: None })
    }

    pub fn encoding(&self) -> Option<&Encoding> {
        if let Engine::Cubes(encoding) = &self.engine { Some(encoding) } else { None }
    }

    /// What it means that every unit has run.
    pub fn bound(&self) -> Bound {
        let (evidence, assumes) = match (&self.engine, &self.task) {
            (Engine::Cubes(encoding), _) => (Evidence::Refuted, encoding.assumes.clone()),
            (Engine::Islands(islands), _) if islands.folds() => (Evidence::Exhausted, vec![Assumption::Polarisation]),
            (_, Task::Stones { symmetry: false, .. }) => (Evidence::Exhausted, Vec::new()),
            _ => (Evidence::Exhausted, vec![Assumption::Symmetry]),
        };
        Bound { evidence, assumes }
    }

    /// Whether `partial` holds a board that makes the other units needless.
    pub fn is_decided(&self, partial: &Partial) -> bool {
        let Some(best) = partial.best.get(&0) else { return false };
        match (&self.task, &self.question.problem.kind) {
            (&Task::Stones { aim: Aim::Reach(length), .. }, Kind::Stones(rules)) => {
                length <= rules.values().len() && best.score >= rules.value_with(length).into()
            }
            (Task::Cubes { score, .. }, _) => score.as_ref().is_none_or(|score| best.score >= *score),
            _ => false,
        }
    }

    /// Cuts the task into about `count` units. `known` gains what is found on the way, even after a stop.
    pub fn plan(&self, count: usize, known: &mut Partial) -> Result<Plan> {
        let budget = self.question.budget;
        let (found, units): (Partial, Result<Vec<Unit>>) = match &self.engine {
            Engine::Stones(search, aim) => {
                let mut finds = Finds::new(*aim);
                let positions = search.plan(count, &mut finds, budget);
                (self.found_stones(finds), positions.map(|all| all.into_iter().map(Unit::Position).collect()))
            }
            Engine::Islands(islands) => {
                let mut contest = islands.contest(budget);
                let branches = islands.guess(&mut contest).and_then(|()| islands.plan(count, &mut contest));
                (found_islands(contest), branches.map(|all| all.into_iter().map(Unit::Branch).collect()))
            }
            Engine::Cubes(encoding) => {
                let cubes = cubes(self.question.problem, encoding, count, budget);
                (Partial::default(), cubes.map(|all| all.into_iter().map(Unit::Cube).collect()))
            }
        };
        known.merge(found, self.task.keep());
        Ok(Plan { units: units?.into_iter().enumerate().collect(), known: known.clone() })
    }

    fn found_stones(&self, finds: Finds) -> Partial {
        let mut partial = Partial { nodes: finds.nodes, ..Partial::default() };
        if let (Kind::Stones(rules), false) = (&self.question.problem.kind, finds.layouts.is_empty()) {
            let witnesses = finds.layouts.into_iter().map(Witness::Stones).collect();
            partial.best.insert(0, Best { score: rules.value_with(finds.length).into(), witnesses });
        }
        partial
    }

    /// What a unit found, and whether it ran to its end.
    fn run(&self, number: usize, unit: &Unit, budget: &Budget) -> (Partial, Result<()>) {
        match (&self.engine, unit) {
            (Engine::Stones(search, aim), Unit::Position(position)) => {
                let mut finds = Finds::new(*aim);
                let ended = search.explore(position, &mut finds, budget);
                (self.found_stones(finds), ended)
            }
            (Engine::Islands(islands), Unit::Branch(branch)) => {
                let mut contest = islands.contest(budget);
                let ended = islands.explore(branch, &mut contest);
                (found_islands(contest), ended)
            }
            (Engine::Cubes(_), Unit::Cube(cube)) => match self.solve_cube(number, cube, None, budget) {
                Ok(found) => (found, Ok(())),
                Err(error) => (Partial::default(), Err(error)),
            },
            _ => (Partial::default(), Err(Error::input("a stored unit is of another task"))),
        }
    }

    /// `effort` limits the built-in solver.
    pub fn solve_cube(&self, number: usize, cube: &Cube, effort: Option<u64>, budget: &Budget) -> Result<Partial> {
        let encoding = self.encoding().filter(|encoding| cube.iter().all(|&lit| encoding.cnf.has(lit)));
        let encoding = encoding.ok_or_else(|| Error::input("a stored cube is of another formula"))?;
        let solver: &dyn Solver = match self.question.options.solver.clone() {
            Some(program) => &External { program },
            None => &Varisat { effort },
        };
        let proof = self.proofs.map(|folder| folder.join(proof_name(number, cube)));
        let Verdict::Satisfiable(assignment) = solver.solve(&encoding.cnf, cube, proof.as_deref(), budget)? else {
            return Ok(Partial::default());
        };
        let mut standing = Standing::holding(self.question, None);
        standing.offer(encoding.decode(&assignment))?;
        let found = standing.to_partial();
        if self.is_decided(&found) {
            Ok(found)
        } else {
            Err(Error::wrong("the solver's board falls short of its target"))
        }
    }

    /// Runs the units on every thread, skipping those that the checkpoint has. `merged` gains what they find,
    /// even after a stop. `Ok` means that all have run, or that the task is decided.
    pub fn execute(&self, plan: &Plan, merged: &mut Partial) -> Result<()> {
        let (question, keep) = (self.question, self.task.keep());
        if let Engine::Islands(islands) = &self.engine {
            plan.known.best.iter().for_each(|(&size, best)| islands.raise_floor(size, &best.score));
        }
        let checkpoint = question.session.checkpoint.as_ref();
        let digest = checkpoint.map_or(String::new(), |_| sealed::digest(&plan.units));
        let saved = checkpoint.and_then(|checkpoint| checkpoint.entry(question.problem));
        let entry = saved.filter(|entry| entry.task == self.task && entry.plan == digest);
        let entry = entry.unwrap_or_else(|| Entry::new(self.task.clone(), digest, plan.units.len(), merged.clone()));
        let save = |entry: &Entry| checkpoint.map_or(Ok(()), |checkpoint| checkpoint.save(question.problem, entry));
        save(&entry)?;
        // In a shuffled order, the share of units done is a fair estimate of the share of time.
        let mut pending: Vec<usize> =
            (0..plan.units.len()).filter(|&at| !entry.is_done(at) && !self.is_decided(&entry.found)).collect();
        let heaviest = pending.len().min(2 * rayon::current_num_threads());
        fastrand::Rng::with_seed(0).shuffle(&mut pending[heaviest..]);
        let ((budget, cancel), next) = (question.budget.cancellable(), AtomicUsize::new(0));
        let state = Mutex::new((entry, Ok(()), Instant::now(), plan.units.len() - pending.len()));
        rayon::broadcast(|_| {
            while let Some(&at) = pending.get(next.fetch_add(1, Ordering::Relaxed)).filter(|_| !cancel.is_raised()) {
                let (found, ended) = self.run(plan.units[at].0, &plan.units[at].1, &budget);
                let (entry, outcome, saved_at, done) = &mut *state.lock().expect("no worker panics");
                // A unit that was cut short will run again, and count its nodes then.
                entry.found.merge(Partial { nodes: if ended.is_ok() { found.nodes } else { 0 }, ..found }, keep);
                let ended = ended.and_then(|()| {
                    entry.mark_done(at);
                    *done += 1;
                    let best = entry.found.best.values().last().map(|best| best.score.clone());
                    let best = best.map(|score| {
                        (score * RBig::from(question.problem.sense().map_or(1, |s| s.sign()))).to_string()
                    });
                    budget.report(Progress::Units { done: *done as u64, total: plan.units.len() as u64, best });
                    if saved_at.elapsed() >= SAVE_EVERY {
                        save(entry)?;
                        *saved_at = Instant::now();
                    }
                    Ok(())
                });
                if !cancel.is_raised() && (ended.is_err() || self.is_decided(&entry.found)) {
                    *outcome = ended;
                    cancel.raise();
                }
            }
        });
        let (entry, outcome, _, done) = state.into_inner().expect("no worker panics");
        *merged = entry.found.clone();
        save(&entry)?;
        outcome.map_err(|error| match error.is_stop() {
            true => {
                Error::stopped(format!("{}, with {done} of {} units of work done", error.message(), plan.units.len()))
            }
            false => error,
        })
    }

    /// Plans and executes the task, and offers `standing` the best that it found.
    pub fn complete(&self, count: usize, standing: &mut Standing) -> Result<(Plan, Partial)> {
        let mut found = standing.to_partial();
        if self.task.keep() > 1 && matches!(self.task, Task::Stones { .. }) {
            found = Partial::default();
        }
        let plan = self.plan(count, &mut found).and_then(|plan| self.execute(&plan, &mut found).map(|()| plan));
        self.question.adopt(&found, standing)?;
        Ok((plan?, found))
    }
}

fn found_islands(contest: Contest) -> Partial {
    let best = contest.winners.into_iter().map(|(size, (score, islands))| {
        let witnesses =
            islands.into_iter().map(|island| Witness::Island { cells: island.cells, start: Some(island.start) });
        (size, Best { score, witnesses: witnesses.collect() })
    });
    Partial { nodes: contest.nodes, best: best.collect() }
}
