//! Ruling out a better witness by SAT: in one call if that is quick, and otherwise by cube-and-conquer.

use std::path::Path;
use std::time::Duration;

use quadrille_check::certificate::{COVER_PROOF, proof_name};
use quadrille_check::cnf::Cube;
use quadrille_check::store::{self, Proof, Recipe, Task, parse_number};
use quadrille_model::budget::Progress;
use quadrille_model::diagnostic::{Cause, Error, Result};

use crate::cubes::{Cubes, depth};
use crate::{Command, Divisible, Engine, Finish, Incumbent, Method, Partial, Question, complete};

/// What varisat may spend on the whole formula before it is cut up: some seconds' worth.
pub const WHOLE_EFFORT: u64 = 40 << 20;
/// Another solver cannot be told how much to spend, so it gets cubes if there are more clauses than this.
const WHOLE_CLAUSES: usize = 150_000;
/// How long a split looks for a witness to beat, unless there is a time limit.
const SPLIT_SEARCH: Duration = Duration::from_secs(30);

struct Refutation {
    finish: Finish,
    recipe: Recipe,
    /// One empty cube if the formula was refuted whole, and none if the question needed no refutation.
    cubes: Vec<Cube>,
}

/// Whether a checkpoint's progress is that of a refutation.
pub fn is_own(saved: &store::Progress) -> bool {
    matches!(saved.task, Task::Cubes { .. })
}

/// Improves `incumbent` until a better witness is refuted, or the question is satisfied.
pub fn refute(incumbent: &mut Incumbent) -> Result<Finish> {
    let may_be_easy = !incumbent.question.options.asks_for_sat();
    Ok(improve(incumbent, None, may_be_easy)?.finish)
}

/// The same for a formula that is known to be hard.
pub fn refute_in_cubes(incumbent: &mut Incumbent) -> Result<Finish> {
    Ok(improve(incumbent, None, false)?.finish)
}

/// The same, with the proofs written in `folder`.
pub fn prove(incumbent: &mut Incumbent, folder: &Path) -> Result<Proof> {
    let may_be_easy = !incumbent.question.options.asks_for_sat();
    let Refutation { recipe, cubes, .. } = improve(incumbent, Some(folder), may_be_easy)?;
    complete_proof(incumbent, recipe, &cubes, folder)
}

/// Given the proof of each cube in `folder`, adds the proof that they cover every solution.
pub fn complete_proof(incumbent: &Incumbent, recipe: Recipe, cubes: &[Cube], folder: &Path) -> Result<Proof> {
    if incumbent.is_satisfied() {
        return Ok(Proof::Witness {});
    }
    if !cubes.iter().any(Cube::is_empty) {
        let work = Cubes::new(incumbent.question, incumbent.score_to_refute(), recipe.clone(), None)?;
        work.prove_cover(cubes, &folder.join(COVER_PROOF))?;
    }
    Ok(Proof::Lrat { recipe, cubes: cubes.iter().map(|cube| store::stored_cube(cube)).collect(), window: None })
}

/// The recipe of the cubes that an earlier run began, unless a witness has made those needless.
fn resume(incumbent: &mut Incumbent) -> Result<Option<Recipe>> {
    let question = incumbent.question;
    let Some(store::Progress { task: Task::Cubes { score, recipe }, found, .. }) = question.inherited() else {
        question.refuse_inherited()?;
        return Ok(None);
    };
    incumbent.adopt(&Partial::restore(found)?)?;
    let score = score.as_deref().map(parse_number).transpose()?;
    if incumbent.is_satisfied() || incumbent.score_to_refute() > score {
        question.take_over();
        return Ok(None);
    }
    Ok(Some(recipe))
}

/// Each round asks for a better witness than the incumbent, until there is none.
fn improve(incumbent: &mut Incumbent, proofs: Option<&Path>, may_be_easy: bool) -> Result<Refutation> {
    let question = incumbent.question;
    let mut resumed = resume(incumbent)?;
    let mut kind_chooses_recipe = proofs.is_some();
    incumbent.engine = Engine::Sat;
    loop {
        let score = incumbent.score_to_refute();
        let tries_whole = may_be_easy && resumed.is_none();
        if incumbent.is_satisfied() {
            return Ok(Refutation { finish: Finish::Satisfied, recipe: question.solving_recipe(), cubes: Vec::new() });
        }
        let recipe = match resumed.take() {
            Some(recipe) => recipe,
            None if kind_chooses_recipe => question.kind().proving_recipe(question, score)?,
            None => question.refuting_recipe(score)?,
        };
        let work = Cubes::new(question, score, recipe, proofs)?;
        let (cubes, found) = match round(&work, incumbent, tries_whole, proofs.is_some()) {
            Err(error) if work.prover.is_some() && error.cause() == Cause::TooLarge => {
                question.budget.report(Progress::Note(format!("{}; a solver will", error.message())));
                kind_chooses_recipe = false;
                continue;
            }
            ended => ended?,
        };
        if !work.is_decided(&found) {
            let finish = work.finish(&found, incumbent)?;
            if let Finish::Bounded(bound) = &finish
                && bound.score().is_some()
            {
                incumbent.tighten_bound(bound.clone())?;
            }
            return Ok(Refutation { finish, recipe: work.recipe, cubes });
        }
        if let Some(folder) = proofs {
            remove_proofs(folder, &cubes)?;
        }
    }
}

/// Refutes one formula, or finds a witness of it. Returns the cubes, and what they found.
fn round(work: &Cubes, incumbent: &mut Incumbent, tries_whole: bool, is_proving: bool) -> Result<(Vec<Cube>, Partial)> {
    let question = incumbent.question;
    let mut found = incumbent.to_partial();
    work.begin(&found)?;
    if tries_whole && work.prover.is_none() {
        match work.solve(0, &Cube::new(), Some(WHOLE_EFFORT), question.budget) {
            Ok(found) => {
                incumbent.adopt(&found)?;
                return Ok((vec![Cube::new()], found));
            }
            Err(error) if error.is_stop() => {}
            Err(error) => return Err(error),
        }
    }
    let plan = complete(work, cube_count(question, work, is_proving)?, &mut found, incumbent)?;
    Ok((work.restore(&plan.units)?, found))
}

fn cube_count(question: Question, work: &Cubes, is_proving: bool) -> Result<usize> {
    if let Some(count) = question.options.cubes {
        return Ok(count);
    }
    if let Some(prover) = &work.prover {
        // A search deepens its own cubes.
        return Ok(if prover.is_small(question.budget)? { 1 } else { depth::COUNTS[0] });
    }
    if question.options.solver.is_some() && work.encoding.cnf.len() <= WHOLE_CLAUSES {
        return Ok(1);
    }
    if let Some(saved) = question.inherited() {
        return Ok(depth::count_behind(saved.done.len()));
    }
    if !is_proving {
        return Ok(depth::COUNTS[0]);
    }
    let cut = |count| question.kind().cubes(question, &work.encoding, count);
    depth::deepen(&work.encoding.cnf, cut, WHOLE_EFFORT, question.budget)
}

/// For the cubes of a formula that has turned out to have a solution.
fn remove_proofs(folder: &Path, cubes: &[Cube]) -> Result<()> {
    for (number, cube) in cubes.iter().enumerate() {
        let path = folder.join(proof_name(number, cube.is_empty()));
        if path.exists() {
            std::fs::remove_file(&path).map_err(Error::io("remove", &path))?;
        }
    }
    Ok(())
}

/// The task of refuting anything better than the witness that `method` finds in a short while: the jobs are there to
/// do the long part.
pub fn split_task(method: &dyn Method, incumbent: &mut Incumbent) -> Result<Task> {
    let question = incumbent.question;
    let budget = &question.budget.at_most(question.options.time_limit.unwrap_or(SPLIT_SEARCH));
    let mut brief = Incumbent::holding(Question { budget, ..question }, incumbent.engine, incumbent.best().cloned());
    let has_ended = match method.find_witness(&mut brief) {
        Ok(()) => true,
        Err(error) if error.is_stop() && !question.options.interrupt.is_raised() => false,
        Err(error) => return Err(error),
    };
    incumbent.adopt(&brief.to_partial())?;
    let score = incumbent.score_to_refute();
    // A search that is to write the proofs has to walk its whole tree in order to plan them.
    let recipe = if has_ended && question.command == Command::Prove {
        question.without_limit(|question| question.kind().proving_recipe(question, score))?
    } else {
        question.without_limit(|question| question.refuting_recipe(score))?
    };
    Ok(Task::Cubes { score: score.map(|score| score.to_string()), recipe })
}
