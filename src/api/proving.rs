//! `prove`: finds a witness and a proof, and writes them as a certificate once the checker has passed them.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use quadrille_check::bound::Assumption;
use quadrille_check::certificate::{
    COVER_PROOF, FORMULA_FILE, MANIFEST_FILE, MODEL_FILE, RECORD_FILE, VERIPB_PROOF, linked_veripb, proof_name,
};
use quadrille_check::files;
use quadrille_check::store::{self, Certificate, Claim, Format, Fraction, Proof};
use quadrille_engines::linear;
use quadrille_model::budget::Progress;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::problem::Rules;
use quadrille_run::{Engine, Finish, Incumbent, Method, Outcome, ProofKind, Question, refute, veripb};

use super::manifest::save;
use super::verifying::{checker, engine_of};
use crate::report::json::params;

/// While a proof with a checkpoint is under way, this file says whose the folder is.
const OWNER_FILE: &str = "unfinished.txt";

pub fn prove(question: Question, folder: &Path) -> Result<Outcome> {
    let method = question.method()?;
    let is_new = !folder.exists();
    claim_folder(question, folder)?;
    let proved = if question.options.proves_count || question.options.for_all.is_some() {
        super::recomputing::prove(question, folder)
    } else {
        let engine = if question.options.proves_by_sweep() { Engine::Frontier } else { Engine::Sat };
        Incumbent::new(question, engine).and_then(|mut incumbent| {
            let certified = certify(&*method, &mut incumbent, folder);
            incumbent.conclude(certified)
        })
    };
    tidy(question, folder, is_new);
    proved
}

fn certify(method: &dyn Method, incumbent: &mut Incumbent, folder: &Path) -> Result<Finish> {
    let question = incumbent.question;
    let is_for_veripb = question.options.proves_for_veripb();
    if is_for_veripb {
        linked_veripb()?;
    }
    method.find_witness(incumbent)?;
    let offered = match offered_proof(method, incumbent, folder)? {
        Some(Proof::Dual { dual }) if is_for_veripb => linear::as_cutting_planes(incumbent, &dual, folder)?,
        offered => offered,
    };
    if offered.is_none() && incumbent.engine == Engine::Frontier && incumbent.settled().is_some() {
        suggest(question, ProofKind::Sweep, "a sweep settled this before SAT did, so `--proof sweep` may be quicker");
    }
    let proof = match offered {
        Some(proof) => proof,
        None => refute::prove(incumbent, folder)?,
    };
    let proof = match proof {
        Proof::Lrat { recipe, cubes, .. } if is_for_veripb => veripb::from_lrat(incumbent, &recipe, &cubes, folder)?,
        proof => proof,
    };
    incumbent.engine = engine_of(&proof);
    let finish = write(incumbent, proof, folder)?;
    if is_for_veripb {
        // These are kept until the certificate is written, so that a stopped run can resume from them.
        for path in files_in(folder).into_iter().filter(|path| is_lrat_file(file_name(path))) {
            std::fs::remove_file(&path).map_err(Error::io("remove", &path))?;
        }
    }
    if matches!(&finish, Finish::Bounded(bound) if bound.assumes().contains(&Assumption::Symmetry)) {
        suggest(
            question,
            ProofKind::Veripb,
            "this proof assumes its symmetry breaking, and `--proof veripb` would prove that too",
        );
    }
    // The outcome is to rest on the checked bound alone.
    incumbent.forget_bound();
    Ok(finish)
}

/// Tells of another kind of proof, if the problem has it and no kind was asked for.
fn suggest(question: Question, kind: ProofKind, note: &str) {
    let has_kind = match question.problem.rules {
        Rules::Vars(_) => true,
        Rules::Threshold(_) => kind == ProofKind::Veripb,
        _ => false,
    };
    if has_kind && question.options.proof.is_none() {
        question.budget.report(Progress::Note(note.to_owned()));
    }
}

/// The first proof that one of the problem's engines offers. `finder` may remember what it has found.
fn offered_proof(finder: &dyn Method, incumbent: &Incumbent, folder: &Path) -> Result<Option<Proof>> {
    if incumbent.is_satisfied() {
        return Ok(None);
    }
    for method in incumbent.question.methods() {
        let method = if method.engine() == finder.engine() { finder } else { &*method };
        if let Some(proof) = method.offer_proof(incumbent, folder)? {
            return Ok(Some(proof));
        }
    }
    Ok(None)
}

fn claim(incumbent: &Incumbent) -> Result<Claim> {
    let value = incumbent.best().and_then(|best| best.value().cloned()).map(Fraction);
    match (incumbent.question.options.stored_target(), value) {
        (Some(Fraction(target)), Some(Fraction(value))) if incumbent.is_satisfied() => {
            Err(Error::wrong(format!("the target {target} can be reached: there is a board with value {value}")))
        }
        _ if incumbent.is_satisfied() => Ok(Claim::Satisfiable),
        (None, Some(value)) => Ok(Claim::Optimal { value }),
        (target, _) => Ok(Claim::Infeasible { target }),
    }
}

/// Has the checker pass the certificate, and then writes it.
pub fn write(incumbent: &Incumbent, proof: Proof, folder: &Path) -> Result<Finish> {
    let question = incumbent.question;
    let problem = question.problem;
    let claim = claim(incumbent)?;
    let witness = incumbent.best().filter(|_| !matches!(claim, Claim::Infeasible { .. }));
    let is_record = question.options.discards_proofs && matches!(proof, Proof::Lrat { .. });
    let certificate = Certificate {
        format: if is_record { store::RECORD } else { Certificate::NAME }.to_owned(),
        version: Certificate::VERSION,
        params: params(&problem.model),
        witness: witness.map(|best| problem.write_json(best.witness())),
        claim,
        proof,
    };
    let checker = checker(question, &certificate, folder);
    let verified = if is_record { checker.check_record() } else { checker.check() }?;
    if is_record {
        let _ = std::fs::remove_file(folder.join(COVER_PROOF));
    }
    save(question, &certificate, folder)?;
    Ok(verified.bound.map_or(Finish::Satisfied, Finish::Bounded))
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// The folder must be new or empty, or hold only what this very proof has left there.
fn claim_folder(question: Question, folder: &Path) -> Result<()> {
    let Some(checkpoint) = question.checkpoint else { return files::create_empty_folder(folder) };
    let owner = checkpoint.question();
    let has_run = checkpoint.entry(&question.setting()).best.is_some()
        || question.inherited().is_some()
        || folder.join(OWNER_FILE).exists();
    let resumes = has_run && folder.is_dir() && files_in(folder).iter().all(|path| is_own(question, &owner, path));
    if !resumes {
        files::create_empty_folder(folder)?;
    }
    files::clear_drafts_in(folder);
    files::write(&folder.join(OWNER_FILE), owner.as_bytes())
}

/// Whether an earlier run of this proof may have written the file.
fn is_own(question: Question, owner: &str, path: &Path) -> bool {
    let model = &question.problem.model;
    let text = || std::fs::read_to_string(path).unwrap_or_default();
    match file_name(path) {
        OWNER_FILE => text() == owner,
        MODEL_FILE => text() == model.stored_text(),
        name @ (MANIFEST_FILE | RECORD_FILE) => {
            let stored: Value = serde_json::from_str(&text()).unwrap_or_default();
            let is_same = stored["params"] == json!(params(model))
                && stored["claim"]["target"] == json!(question.options.stored_target());
            // A run that drops its proofs must not take over a certificate, whose proofs it would drop.
            let has_cubes = stored["cubes"].as_array().is_some_and(|cubes| !cubes.is_empty());
            let would_be_record = question.options.discards_proofs && has_cubes;
            is_same && would_be_record == (name == RECORD_FILE)
        }
        FORMULA_FILE | VERIPB_PROOF | veripb::GUIDE_FILE => question.options.proves_for_veripb(),
        name => is_lrat_file(name) || name.starts_with(files::UNFINISHED),
    }
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn is_lrat_file(name: &str) -> bool {
    let is_of_cube = name.starts_with("cube-") && name.ends_with(".lrat.zst");
    is_of_cube || name == COVER_PROOF || name == proof_name(0, true)
}

/// Removes what neither a reader nor a later run has any use for. What cannot be removed does no harm to the answer.
fn tidy(question: Question, folder: &Path, is_new: bool) {
    if folder.join(MANIFEST_FILE).exists() || folder.join(RECORD_FILE).exists() {
        let _ = std::fs::remove_file(folder.join(OWNER_FILE));
        return;
    }
    let paths = files_in(folder);
    let has_proofs_to_resume = question.checkpoint.is_some() && paths.len() > 1;
    if has_proofs_to_resume {
        return;
    }
    // These files would make the next attempt refuse the folder.
    for path in paths {
        let _ = std::fs::remove_file(path);
    }
    if is_new {
        let _ = std::fs::remove_dir(folder);
    }
}
