//! `verify`: has the checker pass a certificate, and reports what that has shown.

use std::path::Path;

use quadrille_check::certificate::{self, Checker, Recomputed, Verified};
use quadrille_check::files;
use quadrille_check::store::{Certificate, Claim, Proof};
use quadrille_engines::lengths;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_run::{Command, Engine, Finish, Incumbent, Options, Outcome, Question, Tally, Theorem, Verdict, solvers};

use super::session;

pub fn checker<'a>(question: Question<'a>, certificate: &'a Certificate, folder: &'a Path) -> Checker<'a> {
    let Question { problem, budget, options, .. } = question;
    Checker { certificate, problem, folder, refuter: &solvers::refutation, budget, memory: options.memory_cap() }
}

/// The engine that an outcome names for a kind of proof.
pub fn engine_of(proof: &Proof) -> Engine {
    match proof {
        Proof::Witness {} | Proof::Lrat { .. } | Proof::Veripb { .. } => Engine::Sat,
        Proof::Dual { .. } | Proof::Potential { .. } => Engine::Linear,
        Proof::Sweep { .. } => Engine::Frontier,
    }
}

/// What the checker has shown. `known` is the same theorem with its formulas, if those have been worked out.
pub fn outcome_of(
    question: Question,
    certificate: &Certificate,
    verified: Verified,
    known: Option<&Theorem>,
) -> Result<Outcome> {
    let incumbent = Incumbent::holding(question, engine_of(&certificate.proof), verified.witness);
    match verified.recomputed {
        None => incumbent.conclude(Ok(verified.bound.map_or(Finish::Satisfied, Finish::Bounded))),
        Some((Recomputed::Count { total, optimum, group_order }, basis)) => {
            let mut outcome =
                incumbent.conclude(Ok(Finish::Counted(Tally { total, group_order, ..Tally::default() }, basis)))?;
            if let Verdict::Counted { optimum: own, .. } = &mut outcome.verdict {
                *own = optimum.map(Into::into);
            }
            Ok(outcome)
        }
        Some((Recomputed::Theorem { parameter, statement, states, up_to_symmetry, decision }, basis)) => {
            let theorem = match known {
                Some(known) => known.clone(),
                None => {
                    Theorem { up_to_symmetry, decision, ..lengths::described(question, &parameter, statement, states)? }
                }
            };
            Ok(Outcome::of_theorem(question, theorem, basis))
        }
    }
}

pub fn verify(folder: &Path, options: &Options) -> Result<Outcome> {
    let (certificate, model) = certificate::open(folder)?;
    let target = match &certificate.claim {
        Claim::Infeasible { target: Some(target) } => Some(target.0.clone()),
        _ => None,
    };
    let Options { time_limit, threads, interrupt, observer, cnf_folder, memory, .. } = options.clone();
    let options = Options { target, time_limit, threads, interrupt, observer, memory, ..Options::default() };
    if let Some(out) = &cnf_folder {
        files::create_empty_folder(out)?;
    }
    // A failure to write is no fault of the certificate's, so it is kept apart.
    let mut exported = Ok(true);
    let checked = session(Command::Verify, &[], &options)?.ask(&model, |question| {
        let checker = checker(question, &certificate, folder);
        let verified = checker.check()?;
        if let Some(out) = &cnf_folder {
            exported = checker.export(out);
        }
        outcome_of(question, &certificate, verified, None)
    });
    let mut outcome = checked.map_err(Error::rejecting)?;
    if !exported? {
        outcome.warnings.push("this certificate needs no LRAT proof, so there is no CNF to write".to_owned());
    }
    Ok(outcome)
}
