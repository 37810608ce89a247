//! Bounds on the score, with why each is to be believed.
//!
//! Any crate can make a [`Basis`], and a [`Bound`] from one. But a basis is never [`Evidence::Certified`], and a bound's
//! fields are private. So a certified bound comes only from a checker in this crate, and it keeps the number that was
//! checked.

use std::collections::BTreeSet;
use std::sync::Arc;

use dashu_ratio::RBig;
use serde::Serialize;

use crate::store::{self, Dual, Grounds, Potential};

pub use crate::store::Assumption;

/// Why nothing better exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Evidence {
    /// A proof was checked.
    Certified,
    /// A solver said so.
    Refuted,
    /// A complete search found nothing.
    Exhausted,
    /// The checker's own sweep gave the same answer.
    Recomputed,
}

impl Evidence {
    /// As in a JSON result.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Assumption {
    /// As in a JSON result.
    pub fn name(self) -> &'static str {
        match self {
            Assumption::Encoding => "encoding",
            Assumption::Symmetry => "symmetry",
            Assumption::Window => "window",
            Assumption::Polarisation => "polarisation",
            Assumption::Uniformity => "uniformity",
            Assumption::Monotonicity => "monotonicity",
        }
    }
}

/// What an engine's own word rests on.
#[derive(Clone, Debug)]
pub struct Basis {
    /// `None` where there was nothing to rule out.
    evidence: Option<Evidence>,
    assumes: BTreeSet<Assumption>,
}

impl Basis {
    /// The value was worked out from its definition, with no choice to make.
    pub fn computed() -> Basis {
        Basis { evidence: None, assumes: BTreeSet::new() }
    }

    /// A solver found no solution of a formula. That always assumes the encoding.
    pub fn refuted() -> Basis {
        Basis { evidence: Some(Evidence::Refuted), assumes: BTreeSet::from([Assumption::Encoding]) }
    }

    /// A complete search found nothing more.
    pub fn exhausted() -> Basis {
        Basis { evidence: Some(Evidence::Exhausted), assumes: BTreeSet::new() }
    }

    pub(crate) fn recomputed() -> Basis {
        Basis { evidence: Some(Evidence::Recomputed), assumes: BTreeSet::from([Assumption::Encoding]) }
    }

    pub fn assuming(mut self, assumptions: impl IntoIterator<Item = Assumption>) -> Basis {
        self.assumes.extend(assumptions);
        self
    }

    /// Assumes the symmetry exactly if the work has used one.
    pub fn using_symmetry(self, is_used: bool) -> Basis {
        self.assuming(is_used.then_some(Assumption::Symmetry))
    }

    /// For a claim that needs both.
    pub fn and(self, other: &Basis) -> Basis {
        let evidence =
            if other.evidence == Some(Evidence::Refuted) { other.evidence } else { self.evidence.or(other.evidence) };
        Basis { evidence, ..self.assuming(other.assumes()) }
    }

    pub fn evidence(&self) -> Option<Evidence> {
        self.evidence
    }

    pub fn assumes(&self) -> Vec<Assumption> {
        self.assumes.iter().copied().collect()
    }
}

/// No witness scores more than some number, or there is no witness at all.
#[derive(Clone, Debug)]
pub struct Bound {
    score: Option<RBig>,
    evidence: Evidence,
    assumes: Vec<Assumption>,
    /// The dual or the potential that certifies it, if one does. A checkpoint keeps that, in order to check it again.
    proof: Option<Arc<Grounds>>,
}

/// The greatest whole score that is left, once a formula that asks for `score` is refuted.
fn just_below(score: i128) -> RBig {
    RBig::from(score) - RBig::ONE
}

impl Bound {
    fn claimed(score: Option<RBig>, basis: &Basis) -> Bound {
        let evidence = match basis.evidence.expect("a bound rests on a solver or a search") {
            // What the checker has recomputed is some other number.
            Evidence::Recomputed => Evidence::Exhausted,
            own => own,
        };
        Bound { score, evidence, assumes: basis.assumes(), proof: None }
    }

    pub fn at_most(score: impl Into<RBig>, basis: &Basis) -> Bound {
        Bound::claimed(Some(score.into()), basis)
    }

    /// No witness reaches `score`, in a problem whose scores are whole.
    pub fn below(score: i128, basis: &Basis) -> Bound {
        Bound::claimed(Some(just_below(score)), basis)
    }

    pub fn no_solution(basis: &Basis) -> Bound {
        Bound::claimed(None, basis)
    }

    /// A formula has no solution. It asked for a witness that reaches `score`, or with no score, for any witness.
    pub fn refuting(score: Option<i128>, basis: &Basis) -> Bound {
        Bound::claimed(score.map(just_below), basis)
    }

    /// The same, once the refutation has been checked.
    pub(crate) fn certified_by_refutation(score: Option<i128>, assumes: &[Assumption]) -> Bound {
        let basis = Basis::refuted().assuming(assumes.iter().copied());
        Bound { evidence: Evidence::Certified, ..Bound::refuting(score, &basis) }
    }

    /// `dual` has been checked, and proves that no witness scores more than `score`, or that there is none.
    pub(crate) fn certified_by_dual(score: Option<i128>, dual: &Dual) -> Bound {
        Bound::certified(score.map(RBig::from), Grounds::Dual(dual.clone()))
    }

    /// The same for a potential.
    pub(crate) fn certified_by_potential(score: Option<RBig>, potential: &Potential) -> Bound {
        Bound::certified(score, Grounds::Potential(potential.clone()))
    }

    fn certified(score: Option<RBig>, proof: Grounds) -> Bound {
        Bound {
            score,
            evidence: Evidence::Certified,
            assumes: vec![Assumption::Encoding],
            proof: Some(Arc::new(proof)),
        }
    }

    /// The checker's sweep has found this best score, or no solution.
    pub(crate) fn recomputed(score: Option<i128>) -> Bound {
        Bound {
            score: score.map(RBig::from),
            evidence: Evidence::Recomputed,
            assumes: vec![Assumption::Encoding],
            proof: None,
        }
    }

    /// The greatest score that is not ruled out. `None` if there is no witness at all.
    pub fn score(&self) -> Option<&RBig> {
        self.score.as_ref()
    }

    pub fn evidence(&self) -> Evidence {
        self.evidence
    }

    pub fn assumes(&self) -> &[Assumption] {
        &self.assumes
    }

    /// The potential that certifies it, if one does.
    pub fn potential(&self) -> Option<&Potential> {
        if let Grounds::Potential(potential) = self.proof.as_deref()? { Some(potential) } else { None }
    }

    /// For a further claim that builds on this bound, and that no checker has seen.
    pub fn basis(&self) -> Basis {
        let basis = if self.evidence == Evidence::Exhausted { Basis::exhausted() } else { Basis::refuted() };
        basis.assuming(self.assumes.iter().copied())
    }

    /// For a checkpoint. `None` if the bound leaves no score.
    pub fn stored(&self) -> Option<store::Bound> {
        let grounds = match (self.proof.as_deref(), self.evidence) {
            (Some(proof), _) => proof.clone(),
            (None, Evidence::Exhausted) => Grounds::Search,
            (None, _) => Grounds::Solver,
        };
        Some(store::Bound { score: self.score()?.to_string(), grounds, assumes: self.assumes.clone() })
    }
}
