//! The commands and their options.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::{Engine, Number, Options, Output, ProofKind, RecipeName};

const EXAMPLES: &str = "\
Examples:
  quadrille solve A355903 -p n=3                 a built-in model
  quadrille solve my.toml -p n=1..8 --format bfile
  quadrille prove A250000 -p n=5 --out queens    then: quadrille verify queens
  quadrille count A000170 -p n=8 --up-to-symmetry
  quadrille count strip.toml --for-all n         a theorem for every length
  quadrille models A250000 > my.toml             a model to start from

Exit codes: 0 settled; 1 a board, certificate or claim is wrong; 2 bad input; 3 stopped early.";

/// Exact answers and checkable certificates for problems on lattices.
#[derive(Parser)]
#[command(name = "quadrille", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find the answer, with its witness and what it rests on.
    #[command(
        after_help = "Examples:\n  quadrille solve A337663 -p n=3 --picture stones.svg\n  quadrille solve A369370 -p n=0..19 --format data --part numerator\n  quadrille solve A337663 --set stones.neighbours=knight --time-limit 90s"
    )]
    Solve(Ask),
    /// Solve, then write and check a certificate: that nothing better exists, of a count, or of a theorem.
    #[command(
        after_help = "Examples:\n  quadrille prove A355903 -p n=2 --out proof\n  quadrille prove A250000 -p n=6 --target 6 --solver cadical --out proof\n  quadrille prove A006506 -p n=12 --count --out proof"
    )]
    Prove {
        #[command(flatten)]
        ask: Ask,
        /// A new or empty directory for the certificate.
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// Check each proof as it is written, and then drop it. That leaves a record, and no certificate.
        #[arg(long)]
        discard_proofs: bool,
        /// The kind of proof [default: lrat, or sweep with --count and --for-all].
        #[arg(long, value_enum, value_name = "KIND")]
        proof: Option<ProofKind>,
        /// Certify the count.
        #[arg(long)]
        count: bool,
        /// Count a board and its images as one.
        #[arg(long, requires = "count")]
        up_to_symmetry: bool,
    },
    /// Check a certificate, trusting no solver.
    #[command(after_help = "Examples:\n  quadrille verify proof\n  quadrille verify proof --write-cnf plain")]
    Verify {
        dir: PathBuf,
        /// Write each CNF beside its proof in a new or empty directory, for another checker.
        #[arg(long, value_name = "DIR")]
        write_cnf: Option<PathBuf>,
        #[command(flatten)]
        limits: Limits,
        #[command(flatten)]
        output: Output,
    },
    /// Check a model and print its sizes, or replay a board.
    #[command(after_help = "Examples:\n  quadrille check my.toml -p n=20\n  quadrille check A337663 -p n=2 board.txt")]
    Check {
        #[command(flatten)]
        ask: Ask,
        /// A grid, or a JSON result; `-` for standard input.
        board: Option<PathBuf>,
    },
    /// Print the CNF in DIMACS form, or the model in OPB, for any solver.
    #[command(
        after_help = "Examples:\n  quadrille encode A250000 -p n=5 --target 4 > queens.cnf\n  quadrille encode A250000 -p n=5 --format opb > queens.opb"
    )]
    Encode(Ask),
    /// Turn a solver's answer to that CNF into a checked board.
    #[command(after_help = "Example:\n  cadical queens.cnf | quadrille decode A250000 - -p n=5 --target 4")]
    Decode {
        #[command(flatten)]
        ask: Ask,
        /// The solver's output; `-` for standard input.
        answer: PathBuf,
    },
    /// Count the solutions, or the optimal ones.
    #[command(after_help = "Example:\n  quadrille count A337663 -p n=3 --up-to-symmetry --list --picture optima.svg")]
    Count {
        #[command(flatten)]
        ask: Ask,
        #[command(flatten)]
        counting: Counting,
    },
    /// List the built-in models, or print one.
    Models { name: Option<String> },
    /// Write one question as independent jobs, for a cluster.
    #[command(
        after_help = "Example:\n  quadrille split A355903 -p n=4 --jobs 64 --out run\n  sbatch --wait run/jobs.sbatch\n  quadrille merge run"
    )]
    Split {
        #[command(flatten)]
        ask: Ask,
        /// How many jobs.
        #[arg(long, value_name = "N")]
        jobs: usize,
        /// A new or empty directory for the jobs.
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// Have the jobs write proofs, and `merge` finish a certificate.
        #[arg(long)]
        prove: bool,
        /// Have the jobs count.
        #[arg(long, conflicts_with = "prove")]
        count: bool,
        #[command(flatten)]
        classes: Classes,
    },
    /// Run one job of a split.
    Work {
        dir: PathBuf,
        /// The job's number, from 0.
        index: usize,
        /// Run this SAT solver in place of the split's.
        #[arg(long, value_name = "PROGRAM")]
        solver: Option<String>,
        #[command(flatten)]
        limits: Limits,
    },
    /// Report the answer of a split, or the jobs that are missing.
    Merge {
        dir: PathBuf,
        #[command(flatten)]
        limits: Limits,
        #[command(flatten)]
        output: Output,
    },
    /// Print the JSON Schema of a model file.
    Schema,
    /// Print completions for a shell.
    Completions { shell: clap_complete::Shell },
}

/// A model, and what to ask of it.
#[derive(Args)]
pub struct Ask {
    /// A TOML file, or a built-in model such as A355903.
    pub model: PathBuf,
    /// Set a parameter (n=3) or sweep it (n=1..5, n=1,3,5, or n=3.. up to the first stop); sweeps nest, and may use outer ones.
    #[arg(short, long = "param", value_name = "NAME=V")]
    pub params: Vec<String>,
    /// Visit two swept parameters as the OEIS reads a table.
    #[arg(long)]
    pub antidiagonals: bool,
    /// Prove a theorem for every value of this parameter, which is the length of a strip.
    #[arg(long, value_name = "NAME")]
    pub for_all: Option<String>,
    /// With --for-all, decide a recurrence or a generating function as an OEIS entry writes it.
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub claim: Option<String>,
    /// Change one key of the model.
    #[arg(long, value_name = "TABLE.KEY=VALUE")]
    pub set: Vec<String>,
    /// Ask only whether this value can be reached; a density may be a fraction, such as 3/5.
    #[arg(long, value_name = "K", allow_hyphen_values = true, value_parser = number)]
    pub target: Option<Number>,
    /// Start from a known board.
    #[arg(long, value_name = "BOARD")]
    pub from: Option<PathBuf>,
    /// The method.
    #[arg(long, value_enum, default_value_t, help_heading = "Method")]
    pub engine: Engine,
    /// varisat (built in), or a program such as cadical or kissat.
    #[arg(long, value_name = "PROGRAM", default_value = "varisat", help_heading = "Method")]
    pub solver: String,
    /// Cut the CNF into this many cubes.
    #[arg(long, value_name = "N", help_heading = "Method")]
    pub cubes: Option<usize>,
    /// On an infinite board, take bounds only from this box, such as 5x4 [default: windows that grow].
    #[arg(long, value_name = "SIDES", value_parser = sides, help_heading = "Method")]
    pub window: Option<Box<[u32]>>,
    /// The encoding, for the CNF of a certificate that names an earlier one.
    #[arg(long, value_enum, default_value_t, help_heading = "Method")]
    pub recipe: RecipeName,
    /// Let no symmetry prune the work, so that the answer assumes less.
    #[arg(long, help_heading = "Method")]
    pub no_symmetry: bool,
    /// Vary the choices of a search for good boards, or pick the frontier engine's order of variables.
    #[arg(long, value_name = "N", default_value_t, help_heading = "Method")]
    pub seed: u64,
    /// Save progress there, and resume from it.
    #[arg(long, value_name = "FILE", help_heading = "Limits")]
    pub checkpoint: Option<PathBuf>,
    /// End the whole sweep after this long, and keep its finished terms.
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Limits")]
    pub total_time: Option<Duration>,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Limits {
    /// Stop each setting after this long: 90s, 10m, 2h.
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Limits")]
    pub time_limit: Option<Duration>,
    /// Use this many threads [default: one for each core].
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub threads: Option<usize>,
    /// Stop a search whose states would take more: 500M, 2G [default: two thirds of the machine's].
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Limits")]
    pub memory: Option<u64>,
}

#[derive(Args)]
#[command(next_help_heading = "Counting")]
pub struct Classes {
    /// Count a board and its images as one.
    #[arg(long)]
    up_to_symmetry: bool,
    /// Count the solutions for each value of this expression.
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    by: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Counting")]
pub struct Counting {
    #[command(flatten)]
    classes: Classes,
    /// Print every board counted.
    #[arg(long)]
    list: bool,
    /// Stop at this many solutions; 2 tests a puzzle for uniqueness.
    #[arg(long, value_name = "K")]
    limit: Option<u64>,
    /// Also print this many solutions, drawn uniformly by --seed.
    #[arg(long, value_name = "K")]
    sample: Option<usize>,
}

/// Sets an option if it is given.
pub fn given<T>(options: Options, value: Option<T>, set: fn(Options, T) -> Options) -> Options {
    value.into_iter().fold(options, set)
}

pub fn flagged(options: Options, is_given: bool, set: fn(Options) -> Options) -> Options {
    if is_given { set(options) } else { options }
}

impl Ask {
    pub fn apply(&self, options: Options) -> Options {
        let options = options.engine(self.engine).solver(&self.solver).seed(self.seed).by_recipe(self.recipe);
        let options = given(options, self.target.clone(), Options::target_number);
        let options = given(options, self.window.as_deref(), Options::window);
        let options = given(options, self.for_all.as_deref(), Options::for_all);
        let options = given(options, self.claim.as_deref(), Options::claim);
        let options = given(options, self.total_time, Options::total_time);
        let options = given(options, self.cubes, Options::cubes);
        let options = given(options, self.checkpoint.clone(), Options::checkpoint);
        flagged(options, self.no_symmetry, Options::no_symmetry)
    }
}

impl Limits {
    pub fn apply(&self, options: Options) -> Options {
        let options = given(options, self.time_limit, Options::time_limit);
        given(given(options, self.threads, Options::threads), self.memory, Options::memory)
    }
}

impl Classes {
    pub fn apply(&self, options: Options) -> Options {
        flagged(given(options, self.by.as_deref(), Options::by), self.up_to_symmetry, Options::up_to_symmetry)
    }
}

impl Counting {
    pub fn apply(&self, options: Options) -> Options {
        let options = given(self.classes.apply(options), self.limit, Options::limit);
        flagged(given(options, self.sample, Options::sample), self.list, Options::list)
    }
}

/// The parser. Each command's help leaves out the options and values that it has no use for.
pub fn command() -> clap::Command {
    crate::Command::ALL.iter().fold(Cli::command(), |cli, command| {
        cli.mut_subcommand(command.name(), |parser| {
            parser.mut_args(|arg| {
                let Some(flag) = arg.get_long().map(str::to_owned) else { return arg };
                let values = arg.get_possible_values().into_iter().map(|value| value.get_name().to_owned());
                let (used, unused): (Vec<_>, Vec<_>) =
                    values.partition(|value| command.uses(&format!("{flag} {value}")));
                let help =
                    format!("{} [possible values: {}]", arg.get_help().cloned().unwrap_or_default(), used.join(", "));
                let arg = if unused.is_empty() { arg } else { arg.hide_possible_values(true).help(help) };
                arg.hide(!command.uses(&flag))
            })
        })
    })
}

fn number(text: &str) -> Result<Number, String> {
    text.parse().map_err(|_| "write a whole number, or a fraction such as 3/5".to_owned())
}

fn sides(text: &str) -> Result<Box<[u32]>, String> {
    let sides = text.split(['x', 'X', '×']).map(|side| side.trim().parse().ok());
    sides.collect::<Option<_>>().ok_or_else(|| "write the sides as 5x4, or 3x3x2".to_owned())
}

/// A bare number is in seconds.
fn duration(text: &str) -> Result<Duration, String> {
    match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string()),
        Err(_) => humantime::parse_duration(text).map_err(|error| error.to_string()),
    }
}

/// "2G", "1.5 GB" or "512MiB". All are in powers of 1024, as for Slurm.
fn size(text: &str) -> Result<u64, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = ["k", "m", "g", "t"]
        .iter()
        .position(|&known| unit.to_lowercase().trim_end_matches('b').trim_end_matches('i') == known);
    let number = number.trim().parse::<f64>().ok().filter(|number| *number > 0.0);
    let bytes = number.zip(power).map(|(number, power)| (number * 1024f64.powi(power as i32 + 1)) as u64);
    bytes.ok_or_else(|| "write a size with its unit, such as 500M or 2G".to_owned())
}
