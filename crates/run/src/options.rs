//! How a question is to be answered.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use dashu_int::UBig;
use dashu_ratio::RBig;
use serde::{Deserialize, Serialize};

use quadrille_check::store::{Fraction, Recipe, RecipeName};
use quadrille_model::budget::{Budget, Interrupt, Observer};
use quadrille_model::diagnostic::{Error, Result, Source, Stop, unknown};
use quadrille_model::problem::Checked;

/// The method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Engine {
    /// Direct search where there is one, and otherwise a race of the others.
    #[default]
    Auto,
    /// Compile to CNF: for stones, puzzles and `[vars]` models.
    Sat,
    /// Complete direct search: for stones, games, walks, puzzles, covering problems, and counts of `[vars]` models.
    Search,
    /// Good stones boards, with no upper bound.
    Beam,
    /// Dynamic programming over the variables in order.
    Frontier,
    /// Good boards for `[vars]` models, with no bound.
    Local,
    /// A bound from a linear relaxation, and boards by rounding it.
    Linear,
}

impl Engine {
    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Engine::Auto => "auto",
            Engine::Sat => "sat",
            Engine::Search => "search",
            Engine::Beam => "beam",
            Engine::Frontier => "frontier",
            Engine::Local => "local",
            Engine::Linear => "linear",
        }
    }
}

/// From its name on the command line.
impl std::str::FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Engine> {
        use Engine::*;
        let all = [Auto, Sat, Search, Beam, Frontier, Local, Linear];
        let known = all.into_iter().find(|engine| engine.name() == name);
        known.ok_or_else(|| Error::input(unknown("engine", name, all.map(Engine::name))))
    }
}

/// What a certificate's proof is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum ProofKind {
    /// A refutation of a CNF, or the dual of a linear relaxation where that is enough.
    Lrat,
    /// An order of the variables and an automaton for each rule, with which the checker finds the answer again.
    Sweep,
    /// A pseudo-Boolean formula and its refutation, for the checker VeriPB. The proof covers the symmetry too.
    Veripb,
}

/// From its name on the command line.
impl std::str::FromStr for ProofKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<ProofKind> {
        match name {
            "lrat" => Ok(ProofKind::Lrat),
            "sweep" => Ok(ProofKind::Sweep),
            "veripb" => Ok(ProofKind::Veripb),
            _ => Err(Error::input(unknown("kind of proof", name, ["lrat", "sweep", "veripb"]))),
        }
    }
}

/// The public builder says what each of these means.
#[derive(Clone, Default)]
pub struct Options {
    pub engine: Engine,
    /// `None` for varisat.
    pub solver: Option<String>,
    pub time_limit: Option<Duration>,
    pub total_time: Option<Duration>,
    pub threads: Option<usize>,
    pub seed: u64,
    pub target: Option<RBig>,
    pub window: Option<Vec<i64>>,
    pub no_symmetry: bool,
    pub up_to_symmetry: bool,
    pub list: bool,
    pub by: Option<String>,
    pub memory: Option<u64>,
    pub limit: Option<u64>,
    pub sample: Option<usize>,
    pub recipe: RecipeName,
    pub cubes: Option<usize>,
    pub for_all: Option<String>,
    pub claim: Option<String>,
    pub proof: Option<ProofKind>,
    pub proves_count: bool,
    pub discards_proofs: bool,
    pub cnf_folder: Option<PathBuf>,
    pub checkpoint: Option<PathBuf>,
    pub from: Option<Source>,
    pub interrupt: Interrupt,
    pub observer: Option<Observer>,
    pub sink: Option<Sink>,
    pub program: Option<PathBuf>,
}

/// Takes the witnesses of a list as they are counted, so that they need not be held.
#[derive(Clone)]
pub struct Sink {
    pub take: std::sync::Arc<dyn Fn(Checked) -> Result<()> + Send + Sync>,
    /// Raised when no more are wanted.
    pub abandoned: Interrupt,
}

impl Options {
    /// Whether an option that only SAT can follow is given.
    pub fn asks_for_sat(&self) -> bool {
        self.solver.is_some() || self.cubes.is_some()
    }

    /// Ends a count that has reached `--limit`.
    pub fn check_limit(&self, total: &UBig) -> Result<()> {
        match self.limit {
            Some(limit) if *total >= limit.into() => {
                Err(Error::stopped(Stop::SolutionLimit, format!("the limit of {limit} solutions was reached")))
            }
            _ => Ok(()),
        }
    }

    /// Only a density may have a target that is not a whole number of 64 bits.
    pub fn whole_target(&self) -> Option<i64> {
        self.stored_target()?.whole()
    }

    pub fn stored_target(&self) -> Option<Fraction> {
        self.target.clone().map(Fraction)
    }

    /// Whether a certificate is to be a sweep.
    pub fn proves_by_sweep(&self) -> bool {
        self.proof == Some(ProofKind::Sweep) || self.proves_count || self.for_all.is_some()
    }

    pub fn proves_for_veripb(&self) -> bool {
        self.proof == Some(ProofKind::Veripb)
    }

    pub fn recipe(&self) -> Recipe {
        Recipe { name: self.recipe, symmetry: !self.no_symmetry, breaking: Vec::new() }
    }

    /// The bytes that the states of a search may take. The model and the other engines need room too, so by default it
    /// is two thirds of what the machine allows, and never more than seven eighths.
    pub fn memory_cap(&self) -> usize {
        static ALLOWED: LazyLock<u64> = LazyLock::new(crate::machine::memory);
        let cap = match self.memory {
            Some(asked) => asked.min(*ALLOWED / 8 * 7),
            None => *ALLOWED / 3 * 2,
        };
        cap.try_into().unwrap_or(usize::MAX)
    }

    /// Starts the clock.
    pub fn budget(&self) -> Budget {
        let budget = Budget::new(self.time_limit, &self.interrupt, self.observer.clone());
        match &self.sink {
            Some(sink) => budget.ending_at(&sink.abandoned),
            None => budget,
        }
    }
}
