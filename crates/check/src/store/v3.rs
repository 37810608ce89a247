//! The types that version 3 brought, and the way to them from version 2.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::plane::{Fraction, PlaneProgress, Potential};
use super::sweep::{Regime, Sweep};
use super::v1::{self, Cube, Number, Witness};
use super::v2::{self, Dual, Progress, Recipe};

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    /// A digest of the command, the model, its settings and the options that change the question.
    pub question: String,
    /// By setting.
    pub entries: BTreeMap<String, Entry>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Entry {
    pub best: Option<Witness>,
    pub bound: Option<Bound>,
    pub progress: Option<Progress>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plane: Option<PlaneProgress>,
}

/// No witness scores more than `score`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Bound {
    pub score: Number,
    pub grounds: Grounds,
    pub assumes: Vec<Assumption>,
}

/// What has shown a stored bound.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grounds {
    Solver,
    Search,
    /// It is checked again when it is read.
    Dual(Dual),
    /// So is this.
    Potential(Potential),
}

/// A step that a bound rests on and no proof covers. docs/certificates.md says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Assumption {
    Encoding,
    Symmetry,
    Window,
    Polarisation,
    Uniformity,
    Monotonicity,
}

/// Nothing in it is believed: it only says what to check.
#[derive(Serialize, Deserialize)]
pub struct Certificate {
    pub format: String,
    pub version: u64,
    pub params: Map<String, Value>,
    pub claim: Claim,
    pub witness: Option<Value>,
    #[serde(flatten)]
    pub proof: Proof,
}

/// A theorem is about each value of its parameter, from the one in `params` on. The parameters that `params` leaves out
/// follow their defaults.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "status", deny_unknown_fields)]
pub enum Claim {
    Optimal {
        value: Fraction,
    },
    /// With a target, only that is out of reach.
    Infeasible {
        target: Option<Fraction>,
    },
    /// For a model with no goal, the witness is all there is to check.
    Satisfiable,
    /// With a goal, the count is of the boards that attain the optimum.
    Counted {
        count: Number,
        optimum: Option<i64>,
        up_to_symmetry: bool,
    },
    Recurrence {
        parameter: String,
        up_to_symmetry: bool,
        recurrence: Vec<Number>,
        from: i64,
        initial: Vec<Number>,
        decides: Option<Decided>,
    },
    Periodic {
        parameter: String,
        period: usize,
        step: i64,
        from: i64,
        initial: Vec<Option<Number>>,
        decides: Option<Decided>,
    },
}

/// A formula that a theorem settles.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decided {
    pub formula: String,
    /// `None` if it is true.
    pub counterexample: Option<i64>,
}

/// What shows that nothing better exists. Each kind has one checker.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "proof", deny_unknown_fields)]
pub enum Proof {
    /// The claim is only that there is a solution, so the witness is all there is to check.
    Witness {},
    /// An LRAT refutation for each cube of the recipe's CNF, in files beside the certificate.
    /// On the whole plane, the CNF is that of the box with the sides in `window`.
    Lrat {
        recipe: Recipe,
        cubes: Vec<Cube>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        window: Option<Vec<i64>>,
    },
    /// A refutation of the pseudo-Boolean formula, in a file beside the certificate.
    Veripb { formula: FormulaName },
    /// A bound on a density.
    Potential { potential: Potential },
    /// A solution of the dual of the linear relaxation.
    Dual { dual: Dual },
    /// Sweeps that the checker runs again. A theorem about best boards has a regime for each.
    Sweep { regimes: Vec<Regime>, sweeps: Vec<Sweep> },
}

/// A way to write a model as a pseudo-Boolean formula.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FormulaName {
    First,
}

impl From<v2::Checkpoint> for Checkpoint {
    fn from(v2::Checkpoint { question, entries }: v2::Checkpoint) -> Checkpoint {
        let entries = entries.into_iter().map(|(setting, entry)| (setting, entry.into())).collect();
        Checkpoint { question, entries }
    }
}

impl From<v2::Entry> for Entry {
    fn from(v2::Entry { best, ceiling, progress }: v2::Entry) -> Entry {
        Entry { best, bound: ceiling.map(Into::into), progress, plane: None }
    }
}

/// Version 2 does not say what showed the bound, so it gets the weakest grounds.
impl From<v2::Ceiling> for Bound {
    fn from(v2::Ceiling { score, assumes_symmetry }: v2::Ceiling) -> Bound {
        let mut assumes = vec![Assumption::Encoding];
        if assumes_symmetry {
            assumes.push(Assumption::Symmetry);
        }
        Bound { score, grounds: Grounds::Solver, assumes }
    }
}

impl From<v2::Certificate> for Certificate {
    fn from(old: v2::Certificate) -> Certificate {
        let v2::Certificate { format, version, params, claim, witness, recipe, cubes, dual } = old;
        let whole = |value: i64| Fraction(value.into());
        let claim = match claim {
            v1::Claim::Optimal { value } => Claim::Optimal { value: whole(value) },
            v1::Claim::Infeasible { target } => Claim::Infeasible { target: target.map(whole) },
            v1::Claim::Satisfiable => Claim::Satisfiable,
        };
        let proof = match (&claim, dual) {
            (Claim::Satisfiable, _) => Proof::Witness {},
            (_, Some(dual)) => Proof::Dual { dual },
            (_, None) => Proof::Lrat { recipe, cubes, window: None },
        };
        Certificate { format, version, params, claim, witness, proof }
    }
}
