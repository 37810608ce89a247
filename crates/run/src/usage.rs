//! Which commands and problems take which options. Both the refusals and `--help` come from this table.

use quadrille_check::store::RecipeName;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::limits;
use quadrille_model::problem::{Answer, Rules};

use crate::{Engine, Options, ProofKind, Question};
use Command::{Check, Count, Decode, Encode, Merge, Prove, Solve, Split, Verify, Work};

/// What is asked of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the command of that name")]
pub enum Command {
    Solve,
    Count,
    Prove,
    Verify,
    Check,
    Encode,
    Decode,
    Split,
    Work,
    Merge,
}

struct Usage {
    /// A flag, or a flag and one of its values.
    flag: &'static str,
    is_given: fn(&Options) -> bool,
    used_by: &'static [Command],
    /// The commands that neither use nor refuse the option pass over it.
    refused_by: &'static [Command],
    /// What the problem lacks for it.
    lacks: fn(Question) -> Option<&'static str>,
}

const fn usage(flag: &'static str, used_by: &'static [Command]) -> Usage {
    Usage { flag, is_given: |_| false, used_by, refused_by: &[], lacks: |_| None }
}

fn lacks_search(question: Question) -> Option<&'static str> {
    matches!(question.problem.answer(), Answer::Fraction | Answer::Sequence).then_some("boards to choose among")
}

fn lacks_variables(question: Question) -> Option<&'static str> {
    match question.problem.rules {
        Rules::Vars(_) => None,
        Rules::Plane(_) => Some("a finite board"),
        _ => Some("a model with [vars], and with no `first_infeasible` or `first_feasible`"),
    }
}

/// With the kinds of proof that the problem does have.
fn lacks_formula(question: Question) -> Option<&'static str> {
    match question.problem.rules {
        Rules::Vars(_) | Rules::Threshold(_) => None,
        Rules::Plane(_) => {
            Some("a finite board; on an infinite one, leave it out to get a potential or an `lrat` proof")
        }
        Rules::Puzzle(_) | Rules::Stones(_) => {
            Some("a model with [vars] and no [puzzle]; this problem has only `--proof lrat`")
        }
        Rules::Game(_) | Rules::Walk(_) | Rules::Shape(_) => {
            Some("a model with [vars]; this problem is computed directly, and has no kind of proof")
        }
    }
}

fn lacks_for_target(question: Question) -> Option<&'static str> {
    match question.problem.answer() {
        Answer::Density(_) => None,
        _ if question.problem.sense().is_none() => Some("a value that is optimised"),
        _ => question.options.whole_target().is_none().then_some("a whole number of 64 bits, unless it is a density"),
    }
}

fn lacks_for_sample(question: Question) -> Option<&'static str> {
    let options = question.options;
    (options.list || options.limit.is_some()).then_some("a whole count, with no `--list` or `--limit`")
}

fn is_on_plane(question: Question) -> bool {
    matches!(question.problem.rules, Rules::Plane(_))
}

/// Refuses what a theorem or a sweep certificate would have to pass over.
fn check_sweep(command: Command, options: &Options) -> Result<()> {
    let owner = match options {
        Options { for_all: Some(_), .. } => "--for-all",
        Options { proves_count: true, .. } => "prove --count",
        Options { proof: Some(ProofKind::Sweep), .. } => "--proof sweep",
        _ => return Ok(()),
    };
    if options.proves_for_veripb() {
        return Err(Error::input(format!("`{owner}` takes no `--proof veripb`; it has only `--proof sweep`")));
    }
    let is_theorem = options.for_all.is_some();
    let counts = options.proves_count || command == Count;
    let others = [
        ("--proof lrat", options.proof == Some(ProofKind::Lrat)),
        ("--discard-proofs", options.discards_proofs),
        ("--solver", options.solver.is_some()),
        ("--cubes", options.cubes.is_some()),
        ("--by", options.by.is_some()),
        ("--list", options.list || options.sink.is_some()),
        ("--limit", options.limit.is_some()),
        ("--sample", options.sample.is_some()),
        ("--up-to-symmetry", options.up_to_symmetry && !counts),
        ("--target", options.target.is_some() && (is_theorem || counts)),
        ("--from", options.from.is_some() && is_theorem),
        ("--checkpoint", options.checkpoint.is_some() && is_theorem),
        ("--engine", !matches!(options.engine, Engine::Auto | Engine::Frontier) && (is_theorem || !counts)),
    ];
    match others.into_iter().find(|other| other.1) {
        Some((flag, _)) => Err(Error::input(format!("`{owner}` takes no `{flag}`"))),
        None => Ok(()),
    }
}

const SEARCHING: &[Command] = &[Solve, Count, Prove, Split];
const GIVING_TERMS: &[Command] = &[Solve, Count, Prove, Verify, Merge];

const USAGES: &[Usage] = &[
    Usage {
        is_given: |options| options.target.is_some(),
        refused_by: &[Count],
        lacks: lacks_for_target,
        ..usage("target", &[Solve, Prove, Check, Encode, Decode, Split])
    },
    Usage {
        is_given: |options| options.window.is_some(),
        lacks: |question| (!is_on_plane(question)).then_some("a model with [vars] on an infinite board"),
        ..usage("window", &[Solve, Prove])
    },
    Usage { is_given: |options| options.from.is_some(), lacks: lacks_search, ..usage("from", SEARCHING) },
    Usage {
        is_given: |options| options.solver.is_some(),
        refused_by: &[Count],
        lacks: |question| (!question.has_engine(Engine::Sat)).then_some("a problem with a CNF"),
        ..usage("solver", &[Solve, Prove, Split, Work])
    },
    Usage {
        is_given: |options| options.checkpoint.is_some(),
        refused_by: &[Split],
        lacks: lacks_search,
        ..usage("checkpoint", &[Solve, Count, Prove])
    },
    Usage {
        is_given: |options| options.engine == Engine::Beam,
        refused_by: &[Count, Split],
        ..usage("engine beam", &[Solve, Prove])
    },
    Usage {
        is_given: |options| options.engine == Engine::Local,
        refused_by: &[Count, Split],
        ..usage("engine local", &[Solve, Prove])
    },
    Usage {
        is_given: |options| options.engine == Engine::Linear,
        refused_by: &[Count, Split],
        ..usage("engine linear", &[Solve, Prove])
    },
    Usage {
        is_given: |options| options.by.is_some(),
        refused_by: &[Solve, Prove],
        lacks: |question| (!question.has_engine(Engine::Frontier)).then_some("a model with variables, or a [shape]"),
        ..usage("by", &[Count, Split])
    },
    Usage {
        is_given: |options| options.recipe == RecipeName::Third,
        refused_by: &[Solve, Count, Prove, Decode, Split],
        ..usage("recipe third", &[Check, Encode])
    },
    Usage {
        is_given: |options| options.discards_proofs,
        refused_by: &[Solve, Count, Split, Work, Merge],
        lacks: |question| question.options.proves_for_veripb().then_some("`--proof lrat`"),
        ..usage("discard-proofs", &[Prove])
    },
    Usage {
        is_given: |options| options.cnf_folder.is_some(),
        refused_by: &[Solve, Count, Prove, Check, Encode, Decode, Split, Work, Merge],
        ..usage("write-cnf", &[Verify])
    },
    Usage {
        is_given: |options| options.for_all.is_some(),
        refused_by: &[Check, Encode, Decode, Split, Work, Merge],
        lacks: lacks_variables,
        ..usage("for-all", &[Solve, Count, Prove])
    },
    Usage {
        is_given: |options| options.claim.is_some(),
        lacks: |question| question.options.for_all.is_none().then_some("`--for-all`"),
        ..usage("claim", &[Solve, Count, Prove])
    },
    Usage {
        is_given: |options| options.proof == Some(ProofKind::Sweep),
        refused_by: &[Solve, Count, Split],
        lacks: lacks_variables,
        ..usage("proof sweep", &[Prove])
    },
    Usage {
        is_given: Options::proves_for_veripb,
        refused_by: &[Solve, Count, Split],
        lacks: lacks_formula,
        ..usage("proof veripb", &[Prove])
    },
    Usage {
        is_given: |options| options.proves_count,
        refused_by: &[Solve, Count, Split],
        lacks: lacks_variables,
        ..usage("count", &[Prove, Split])
    },
    Usage {
        is_given: |options| options.sample.is_some(),
        refused_by: &[Solve, Prove, Split],
        lacks: lacks_for_sample,
        ..usage("sample", &[Count])
    },
    usage("memory", &[Solve, Count, Prove, Verify, Split, Work]),
    usage("total-time", &[Solve, Count]),
    usage("antidiagonals", &[Solve, Count]),
    usage("format table", &[Solve, Count]),
    usage("format oeis", &[Solve, Count]),
    usage("recurrence", &[Solve, Count]),
    usage("engine", SEARCHING),
    usage("cubes", SEARCHING),
    usage("seed", SEARCHING),
    usage("format", &[Solve, Count, Prove, Verify, Merge, Check, Encode, Decode]),
    usage("format json", &[Solve, Count, Prove, Verify, Merge, Check, Decode]),
    usage("format opb", &[Encode]),
    usage("format opb-numbered", &[Encode]),
    usage("format summary", &[Solve]),
    usage("format bfile", GIVING_TERMS),
    usage("format data", GIVING_TERMS),
    usage("expect", GIVING_TERMS),
    usage("part", &[Solve, Merge]),
    usage("picture", &[Solve, Count, Prove, Verify, Merge, Check, Decode]),
];

impl Command {
    /// Every command.
    pub const ALL: &[Command] = &[Solve, Count, Prove, Verify, Check, Encode, Decode, Split, Work, Merge];

    /// Its name on the command line.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether it has a use for a flag such as `"target"`, or for a flag's value such as `"engine beam"`.
    pub fn uses(self, flag: &str) -> bool {
        USAGES.iter().all(|usage| usage.flag != flag || usage.used_by.contains(&self))
    }

    /// Refuses an option that this command, or the question's problem, cannot follow.
    pub(crate) fn check(self, question: Question) -> Result<()> {
        if is_on_plane(question) && matches!(self, Count | Encode | Decode | Split) {
            let name = self.name();
            return Err(Error::input(format!(
                "`{name}` needs a finite board, and this one is infinite; give `[board]` a `size`"
            )));
        }
        for usage in USAGES.iter().filter(|usage| (usage.is_given)(question.options)) {
            if usage.refused_by.contains(&self) {
                return Err(Error::input(format!("`{}` takes no `--{}`", self.name(), usage.flag)));
            }
            if let Some(lack) = (usage.lacks)(question) {
                return Err(Error::input(format!("`--{}` needs {lack}", usage.flag)));
            }
        }
        check_sweep(self, question.options)?;
        if question.options.sample.is_some_and(|size| size > limits::LISTED_SOLUTIONS) {
            return Err(Error::too_large("the sample", limits::LISTED_SOLUTIONS, "solutions"));
        }
        if question.options.cubes.is_some_and(|cubes| !(1..=limits::JOBS).contains(&cubes)) {
            return Err(Error::input(format!("the number of cubes must be from 1 to {}", limits::JOBS)));
        }
        Ok(())
    }
}
