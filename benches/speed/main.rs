//! Each headline as a ratio against a baseline, in one run: `cargo bench`, or `cargo bench -- grundy` for some.
//!
//! The program runs as its users run it, start-up included, and both sides must give the same answer.

mod grundy;
mod papers;
mod polyominoes;
mod proofs;
mod queens;
mod solitaire;
mod stones;
mod transfer;

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

const SWEEPS: [&str; 2] =
    ["sweeps: verifying A006506(20), against counting it", "sweeps: verifying A369692(11), against solving it"];

type Side = Box<dyn Fn() -> String>;

fn output(arguments: &[String]) -> Vec<u8> {
    let output = Command::new(env!("CARGO_BIN_EXE_quadrille")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// One field of what the program prints.
fn program(arguments: &str, field: &'static str) -> Side {
    let arguments = shlex::split(arguments).unwrap();
    Box::new(move || serde_json::from_slice::<Value>(&output(&arguments)).unwrap()[field].to_string().replace('"', ""))
}

fn solve(arguments: &str) -> Side {
    program(&format!("solve {arguments} --format json"), "value")
}

fn count(arguments: &str) -> Side {
    program(&format!("count {arguments} --format json"), "value")
}

fn two_threads<'n>(name: &'n str, question: &str) -> (&'n str, Side, Side) {
    (name, count(&format!("{question} --threads 2")), count(&format!("{question} --threads 1")))
}

/// The default on one thread, against the engine that suits.
fn raced<'n>(name: &'n str, command: &str, engine: &str) -> (&'n str, Side, Side) {
    let by = |engine: &str| program(&format!("{command} --engine {engine} --threads 1 --format json"), "value");
    (name, by("auto"), by(engine))
}

/// Checks a certificate, which is written beforehand if `is_wanted`.
fn verify(question: &str, is_wanted: bool) -> Side {
    let folder = tempfile::tempdir().unwrap();
    let path = shlex::try_quote(folder.path().to_str().unwrap()).unwrap().into_owned();
    if is_wanted {
        program(&format!("prove {question} --out {path} --format json"), "value")();
    }
    let check = program(&format!("verify {path} --format json"), "value");
    Box::new(move || {
        assert!(folder.path().exists());
        check()
    })
}

/// All that a sweep prints as a b-file.
fn terms(arguments: &str) -> Side {
    let arguments = shlex::split(&format!("count {arguments} --threads 1 --format bfile")).unwrap();
    Box::new(move || String::from_utf8(output(&arguments)).unwrap())
}

fn game(radius: u64, flags: &str) -> Side {
    program(&format!("solve A307282 -p n={} --format summary {flags}", (2 * radius + 1).pow(2)), "sum")
}

/// The answer, and the least of up to five timings.
fn time(side: &Side) -> (String, f64) {
    let (began, mut answer, mut least) = (Instant::now(), String::new(), Duration::MAX);
    for _ in (0..5).take_while(|_| began.elapsed() < Duration::from_secs(12)) {
        let started = Instant::now();
        answer = side();
        least = least.min(started.elapsed());
    }
    (answer, least.as_secs_f64())
}

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let size = |side: u32| program(&format!("check A181018 -p n={side} --no-symmetry --format json"), "problem");
    let compile = |model: &str| program(&format!("check {model} --no-symmetry --format json"), "problem");
    let strip = |length: u32| program(&format!("count A231377 -p n={length} --threads 1 --format json"), "status");
    let races: Vec<(&str, Side, Side)> = vec![
        (
            "puzzle: A112737 on one thread, against a plain search",
            count("A112737 --up-to-symmetry --threads 1"),
            Box::new(|| solitaire::positions().to_string()),
        ),
        (
            "frontier: A006506(24), against a transfer matrix",
            count("A006506 -p n=24 --threads 1"),
            Box::new(|| transfer::independent_sets(24).to_string()),
        ),
        two_threads("frontier: A007764(15), two threads against one", "A007764 -p n=15"),
        two_threads("frontier: A027683(15), two threads against one", "A027683 -p n=15"),
        two_threads("frontier: the same with no symmetry", "A027683 -p n=15 --no-symmetry"),
        two_threads("frontier: A027683(18), two threads against one", "A027683 -p n=18"),
        (
            "frontier: A027683(15), against no symmetry",
            count("A027683 -p n=15 --threads 1"),
            count("A027683 -p n=15 --threads 1 --no-symmetry"),
        ),
        (
            "search: 14 queens, against a search on bitmasks",
            count("A000170 -p n=14 --threads 1"),
            Box::new(|| queens::solutions(14).to_string()),
        ),
        (
            "shapes: growing 18 cells, against a plain Redelmeier",
            count("polyforms -p n=18 --engine search --threads 1"),
            Box::new(|| polyominoes::fixed(18).to_string()),
        ),
        (
            "shapes: 19 cells in boxes, against a plain Redelmeier",
            count("polyforms -p n=19 --threads 1"),
            Box::new(|| polyominoes::fixed(19).to_string()),
        ),
        (
            "shapes: 14 free cells by the lemma, against testing each shape",
            count("polyforms -p n=14 --up-to-symmetry --engine search --threads 1"),
            count("polyforms -p n=14 --up-to-symmetry --engine search --threads 1 --no-symmetry"),
        ),
        (
            "shapes: snakes of 13 cells by patterns, against testing each shape",
            count("A002013 -p n=13 --threads 1"),
            count(
                "A002013 -p n=13 --threads 1 --set \"constraints.thin=max(len(moves(c, 'edge')) for c in cells) <= 2\"",
            ),
        ),
        two_threads("shapes: 26 cells, two threads against one", "polyforms -p n=26"),
        two_threads("search: 15 queens, two threads against one", "A000170 -p n=15"),
        raced("race: A006506(24), against `frontier`", "count A006506 -p n=24", "frontier"),
        raced("race: A055397(9), against `frontier`", "solve A055397 -p n=9", "frontier"),
        raced("race: A000170(14), against `search`", "count A000170 -p n=14", "search"),
        raced("race: A006075(14), against `search`", "solve A006075 -p n=14", "search"),
        raced("race: A250000(7), against `sat`", "solve A250000 -p n=7", "sat"),
        (
            SWEEPS[0],
            verify("A006506 -p n=20 --count", SWEEPS[0].contains(&filter)),
            count("A006506 -p n=20 --engine frontier"),
        ),
        (
            SWEEPS[1],
            verify("A369692 -p n=11 --proof sweep", SWEEPS[1].contains(&filter)),
            solve("A369692 -p n=11 --engine frontier"),
        ),
        (
            "sweeps: 210 lengths in one pass, against one by one",
            terms("A231377 -p n=1..210"),
            terms("A231377 -p n=1..210 --engine frontier"),
        ),
        ("plane: kings, against no symmetry", solve("kings"), solve("kings --no-symmetry")),
        ("frontier: a strip, against ten times the length", strip(2000), strip(20_000)),
        (
            "compiling: tiles, against ten times as many",
            compile("pentominoes -p w=30 -p h=10"),
            compile("pentominoes -p w=284 -p h=10"),
        ),
        ("grundy: radius 1000, against scanning rays", game(1000, ""), Box::new(|| grundy::by_rays(1000).to_string())),
        (
            "grundy: radius 5000, against plain bitsets",
            game(5000, ""),
            Box::new(|| grundy::by_bitsets(5000).to_string()),
        ),
        (
            "grundy: with select and report, against without",
            game(2000, "--set 'game.select=value == 0' --set 'game.report=x + y'"),
            game(2000, ""),
        ),
        (
            "stones: A337663(4), against plain search",
            solve("A337663 -p n=4 --threads 1"),
            Box::new(|| stones::best(4).to_string()),
        ),
        (
            "stones: A355903(4), two threads against one",
            solve("A355903 -p n=4 --threads 2"),
            solve("A355903 -p n=4 --threads 1"),
        ),
        ("islands: A369370(36), against no folding", solve("A369370 -p n=36"), solve("A369370 -p n=36 --no-symmetry")),
        (
            "boards: A250000(7), against no symmetry",
            solve("A250000 -p n=7 --threads 1"),
            solve("A250000 -p n=7 --threads 1 --no-symmetry"),
        ),
        ("compiling: against ten times the clauses", size(158), size(497)),
    ];
    for (name, ours, baseline) in races.iter().filter(|race| race.0.contains(&filter)) {
        let ((answer, seconds), (expected, baseline)) = (time(ours), time(baseline));
        assert_eq!(answer, expected, "{name}");
        print_row(name, seconds, baseline);
    }
    compare_with_papers(&filter);
    proofs::compare(&filter);
}

/// The mean of each column.
fn geometric_means<const N: usize>(rows: &[[f64; N]]) -> [f64; N] {
    std::array::from_fn(|column| (rows.iter().map(|row| row[column].ln()).sum::<f64>() / rows.len() as f64).exp())
}

fn print_row(name: &str, seconds: f64, baseline: f64) {
    println!("{name:<50} {seconds:>8.3} s {baseline:>8.3} s {:>8.2}x", baseline / seconds);
}

/// `prove` on one thread, against CaDiCaL on formulas that are written beforehand.
fn compare_with_papers(filter: &str) {
    let chosen: Vec<_> = papers::PAPERS.iter().filter(|paper| paper.name.contains(filter)).collect();
    if chosen.is_empty() {
        return;
    } else if Command::new("cadical").arg("--version").output().is_err() {
        return println!("papers: these need `cadical` on the path");
    }
    let mut times = Vec::new();
    for &&papers::Paper { name, question, value, formula, bounds, has_solution } in &chosen {
        let ours: Side = Box::new(move || {
            let folder = tempfile::tempdir().unwrap();
            let path = shlex::try_quote(folder.path().to_str().unwrap()).unwrap();
            program(&format!("prove {question} --out {path} --threads 1 --format json"), "value")()
        });
        let peer = |bounds: &[usize]| -> Side {
            let formulas: Vec<_> = bounds.iter().map(|&bound| (formula(bound).dimacs(), has_solution(bound))).collect();
            Box::new(move || {
                assert!(
                    formulas.iter().all(|(dimacs, expected)| papers::is_satisfiable(dimacs) == *expected),
                    "{name}"
                );
                value.to_owned()
            })
        };
        let bounds = bounds();
        let (answer, seconds) = time(&ours);
        let (_, searching) = time(&peer(&bounds));
        let (_, told) =
            if bounds.len() > 2 { time(&peer(&bounds[bounds.len() - 2..])) } else { (String::new(), searching) };
        assert_eq!(answer, value, "{name}");
        print_row(name, seconds, searching);
        print_row("    the peer told the answer", seconds, told);
        times.push([seconds, searching, told]);
    }
    let [seconds, searching, told] = geometric_means(&times);
    print_row("papers: the geometric mean", seconds, searching);
    print_row("    the peer told the answer", seconds, told);
}
