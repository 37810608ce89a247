//! Checking a certificate: a folder with a model, a claim, a witness, and a proof that nothing better exists.
//!
//! The referee replays the witness. The claim then says which score has to be ruled out, and the checker for the
//! proof's kind has to return a bound that does so.

mod export;
mod refutation;
mod sweeps;
mod veripb;

use std::path::Path;

use dashu_int::UBig;
use dashu_ratio::RBig;
use itertools::Itertools;
use serde_json::Value;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result, Source};
use quadrille_model::lang::Model;
use quadrille_model::problem::threshold::Threshold;
use quadrille_model::problem::{Answer, Checked, Problem, Rules, parse_model};

use crate::bound::{Basis, Bound};
use crate::dual::Relaxation;
use crate::plane;
use crate::recipes::{self, Request};
use crate::store::{Certificate, Claim, Dual, FormulaName, Fraction, Potential, Proof, Recipe, sealed};
use crate::sweep::claim::Decision;
use crate::sweep::theorem::Statement;
use crate::symmetry::Refuter;

pub use refutation::{COVER_PROOF, cover, proof_name};
pub use veripb::{FORMULA_FILE, VERIPB, VERIPB_PROOF, VERIPB_THREAD, Veripb, linked_veripb};

pub const MODEL_FILE: &str = "model.toml";
pub const MANIFEST_FILE: &str = "certificate.json";
/// In place of the manifest, if the proofs were dropped.
pub const RECORD_FILE: &str = "record.json";

/// The manifest in a folder, and its model with the parameters set.
pub fn open(folder: &Path) -> Result<(Certificate, Model)> {
    let shown = folder.display();
    if folder.is_file() {
        return Err(Error::input(format!("{shown} is a file; a certificate is a whole folder")));
    }
    if folder.join(MANIFEST_FILE).exists() {
        return read(folder).map_err(Error::rejecting);
    }
    if folder.join(RECORD_FILE).exists() {
        let why = "holds only a record of proofs that were dropped, so there is nothing to check";
        return Err(Error::input(format!("{shown} {why}; it is not a certificate")));
    }
    Err(Error::input(format!("{shown} holds no {MANIFEST_FILE}: it is not a finished certificate")))
}

fn read(folder: &Path) -> Result<(Certificate, Model)> {
    let path = folder.join(MANIFEST_FILE);
    let certificate: Certificate = sealed::read_plain(&path)?;
    let mut model = parse_model(Source::read(&folder.join(MODEL_FILE))?)?;
    for (name, value) in &certificate.params {
        let value = value.as_i64().ok_or_else(|| sealed::damaged(&path, &"a parameter is not an integer"))?;
        model = model.with_param(name, value)?;
    }
    Ok((certificate, model))
}

/// What a certificate has shown.
pub struct Verified {
    pub witness: Option<Checked>,
    /// `None` unless the claim is that some score is out of reach.
    pub bound: Option<Bound>,
    pub recomputed: Option<(Recomputed, Basis)>,
}

/// A claim that only a sweep can show.
pub enum Recomputed {
    Count {
        total: UBig,
        optimum: Option<i64>,
        group_order: Option<UBig>,
    },
    /// With the states of its largest matrix.
    Theorem {
        parameter: String,
        statement: Statement,
        states: usize,
        up_to_symmetry: bool,
        decision: Option<Decision>,
    },
}

pub struct Checker<'a> {
    pub certificate: &'a Certificate,
    /// What the certificate's model poses.
    pub problem: &'a Problem,
    /// Where the proof's files are.
    pub folder: &'a Path,
    /// It is asked only about a symmetry that nothing simpler shows, and its proof is checked.
    pub refuter: Refuter<'a>,
    pub budget: &'a Budget,
    /// The bytes that the states of a sweep may take.
    pub memory: usize,
}

/// Whether the proofs of a refutation's cubes are there to be read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CubeProofs {
    Kept,
    Dropped,
}

impl Checker<'_> {
    /// Checks everything.
    pub fn check(&self) -> Result<Verified> {
        self.check_with(CubeProofs::Kept)
    }

    /// For `prove --discard-proofs`, which has given each cube's proof to [`lrat::check_file`](crate::lrat::check_file)
    /// and then removed it. This checks all else, and is the one place where the checker takes its caller's word.
    pub fn check_record(&self) -> Result<Verified> {
        self.check_with(CubeProofs::Dropped)
    }

    fn check_with(&self, cube_proofs: CubeProofs) -> Result<Verified> {
        let witness = self.witness().map_err(|error| error.context("the witness"))?;
        if let Claim::Counted { .. } | Claim::Recurrence { .. } | Claim::Periodic { .. } = self.certificate.claim {
            let (Proof::Sweep { sweeps, regimes }, None) = (&self.certificate.proof, &witness) else {
                return Err(Error::wrong("a count or a theorem needs sweeps, and no witness"));
            };
            return Ok(Verified { witness, bound: None, recomputed: Some(self.recompute(sweeps, regimes)?) });
        }
        self.check_claim(witness.as_ref())?;
        let bound = match (&self.certificate.claim, &self.certificate.proof) {
            (Claim::Satisfiable, _) => None,
            (_, Proof::Witness {}) => return Err(Error::wrong("the claim needs a proof, and there is none")),
            (_, Proof::Dual { dual }) => Some(self.check_dual(dual)?),
            (_, Proof::Sweep { sweeps, regimes }) => Some(self.check_swept_bound(sweeps, regimes)?),
            (_, Proof::Veripb { formula: FormulaName::First }) => Some(self.check_veripb()?),
            (_, Proof::Potential { potential }) => Some(self.check_potential(potential)?),
            (_, Proof::Lrat { recipe, cubes, window }) => {
                Some(self.check_refutation(self.formula(recipe, cubes, window.as_deref())?, cube_proofs)?)
            }
        };
        Ok(Verified { witness, bound, recomputed: None })
    }

    fn witness(&self) -> Result<Option<Checked>> {
        self.problem.require_witnesses()?;
        let witness = match (&self.certificate.witness, &self.certificate.claim) {
            (Some(json), _) => Some(self.problem.read_json(json)?),
            // A threshold that fails at its first stage has the empty chain, which is written as null.
            (None, Claim::Optimal { .. }) => self.problem.read_json(&Value::Null).ok(),
            (None, _) => None,
        };
        witness.map(|witness| self.problem.check(witness, self.budget)).transpose()
    }

    /// The claim has to be one that the problem can have, and the witness has to attain it.
    fn check_claim(&self, witness: Option<&Checked>) -> Result<()> {
        let answer = self.problem.answer();
        let can_be_value = |value: &Fraction| match answer {
            Answer::Best(_) => value.whole().is_some(),
            Answer::Density(_) => true,
            _ => false,
        };
        let fits = match (&self.certificate.claim, witness) {
            (Claim::Satisfiable, Some(_)) => answer == Answer::Solution,
            (Claim::Optimal { value }, Some(witness)) => match witness.value() {
                Some(attained) if *attained != value.0 => {
                    return Err(Error::wrong(format!("the claim is {}, and the witness attains {attained}", value.0)));
                }
                attained => attained.is_some() && can_be_value(value),
            },
            (Claim::Infeasible { target }, None) => target.as_ref().is_none_or(can_be_value),
            _ => false,
        };
        if fits { Ok(()) } else { Err(Error::wrong("the claim does not fit the model and the witness")) }
    }

    /// The whole score that the claim says no witness reaches. With `None` there has to be no witness at all, which
    /// is also the only way for a proof about whole scores to settle a density.
    fn score_to_refute(&self) -> Option<i128> {
        let Answer::Best(sense) = self.problem.answer() else { return None };
        let score = |value: &Fraction| Some(i128::from(value.whole()?) * sense.sign());
        match &self.certificate.claim {
            Claim::Optimal { value } => Some(score(value)? + 1),
            Claim::Infeasible { target } => score(target.as_ref()?),
            _ => None,
        }
    }

    fn has_target(&self) -> bool {
        matches!(self.certificate.claim, Claim::Infeasible { target: Some(_) })
    }

    fn request<'r>(&self, recipe: &'r Recipe) -> Request<'r> {
        Request { score: self.score_to_refute(), is_target: self.has_target(), recipe }
    }

    fn check_dual(&self, dual: &Dual) -> Result<Bound> {
        if let Rules::Threshold(rules) = &self.problem.rules {
            return self.check_dual_of_stage(rules, dual);
        }
        let instance = self.problem.instance(None, self.budget)?;
        let bound = Relaxation::new(instance, self.budget)?.check(dual)?;
        let Some(most) = bound.score() else { return Ok(bound) };
        if self.score_to_refute().is_some_and(|score| *most < RBig::from(score)) {
            return Ok(bound);
        }
        let value = most * RBig::from(self.problem.sign());
        Err(Error::wrong(format!("the dual leaves room for the value {value}")))
    }

    /// A dual can settle a threshold that hangs on one stage.
    fn check_dual_of_stage(&self, rules: &Threshold, dual: &Dual) -> Result<Bound> {
        let score = self.score_to_refute();
        let stages = score.map(|score| rules.deciding_stages(score, self.has_target()));
        let Some(stage) = stages.and_then(|stages| stages.exactly_one().ok()) else {
            return Err(Error::wrong("a dual is about one value of the parameter, and the claim is not"));
        };
        let problem = rules.stage_to_compile(stage, self.budget)?;
        match Relaxation::new(problem.instance(None, self.budget)?, self.budget)?.check(dual)?.score() {
            Some(_) => Err(Error::wrong("the dual leaves room for a solution")),
            None => Ok(Bound::certified_by_refutation(score, &recipes::threshold::assumptions(rules))),
        }
    }

    fn check_potential(&self, potential: &Potential) -> Result<Bound> {
        let Rules::Plane(rules) = &self.problem.rules else {
            return Err(Error::wrong("a potential is about the whole plane, and the model is not"));
        };
        let bound = plane::check(&rules.form, potential, self.memory, self.budget)?;
        let Some(most) = bound.score() else { return Ok(bound) };
        let sign = RBig::from(self.problem.sign());
        let is_enough = match &self.certificate.claim {
            Claim::Optimal { value } => *most <= &value.0 * &sign,
            Claim::Infeasible { target: Some(target) } => *most < &target.0 * &sign,
            _ => false,
        };
        if is_enough {
            Ok(bound)
        } else {
            Err(Error::wrong(format!("the potential leaves room for the density {}", most * sign)))
        }
    }
}
