use std::collections::{BTreeMap, BTreeSet};

use dashu_int::UBig;
use dashu_ratio::RBig;
use itertools::Itertools;

use quadrille_run::{Command, Engine, Options, Status};
use quadrille_testing::{self as random, Rng, on_one_thread, pick, problem};

use crate::plain::{accepted, best, class, listed, run};

/// A lattice, a piece, and the largest size that the plain enumeration does quickly.
pub const GROUNDS: &[(&str, &str, usize)] = &[
    ("square", "edge", 8),
    ("hex", "edge", 6),
    ("triangle", "edge", 9),
    ("cubic", "edge", 5),
    ("square", "king", 5),
    ("triangle", "king", 3),
    ("cubic", "king", 3),
    ("square", "knight", 4),
    ("hex", "leap(1, 1)", 5),
    ("square", "step(1, 0) + step(1, 1)", 6),
    ("triangle", "edge + leap(2, 0)", 4),
];

pub const NUMBERS: &[&str] = &[
    "perimeter",
    "holes",
    "width",
    "height",
    "width + height + depth",
    "symmetries",
    "len(links('edge'))",
    "len(cells)",
    "acyclic(links('edge'))",
    "perimeter - 4 * holes + height",
    "max(len(moves(c, 'edge')) for c in cells)",
    "sum(x for x in [c[0] for c in cells])",
    "distinct(d for c in cells for d in around(c, 'edge') if d not in cells)",
    "components(cells, 'edge')",
];

pub fn any_shape(rng: &mut Rng, numbers: &[&str], grounds: &[(&str, &str, usize)], more: usize) -> String {
    let (lattice, piece, most) = grounds[rng.usize(..grounds.len())];
    let size = most + more - rng.usize(..=most).min(rng.usize(..=most));
    let group = pick(rng, &["all", "all", "turns", "shifts"]);
    let mut text = format!(
        "board.lattice = '{lattice}'\nshape = {{ cells = {size}, neighbours = '{piece}' }}\nsymmetry.group = '{group}'\n"
    );
    for name in ["first", "second"].into_iter().take(rng.usize(..3)) {
        let test = pick(rng, &["% 2 == 0", "% 4 != 2", "<= 3", ">= 1", "== 0", "% 3 != 1"]);
        text += &format!("constraints.{name} = \"({}) {test}\"\n", pick(rng, numbers));
    }
    if rng.u8(..3) == 2 {
        text += &format!("goal.{} = \"{}\"\n", pick(rng, &["maximize", "minimize"]), pick(rng, numbers));
    }
    text
}

/// Holds each engine to the plain enumeration. Gives whether the frontier could serve.
pub fn compare_engines(text: &str, up_to_symmetry: bool) -> bool {
    let mut is_swept = false;
    let problem = problem(text);
    let (expected, value) = best(&problem, up_to_symmetry);
    for (engine, no_symmetry) in [(Engine::Search, false), (Engine::Search, true), (Engine::Frontier, false)] {
        let options = Options { engine, no_symmetry, up_to_symmetry, ..on_one_thread() };
        let counted = match run(Command::Count, text, &options) {
            Err(error) if error.message().contains("cannot sweep") => continue,
            counted => counted.unwrap_or_else(|error| panic!("{error}\n{text}")),
        };
        is_swept |= engine == Engine::Frontier;
        let found = (counted.rational(), counted.optimum().cloned());
        assert_eq!(found, (Some(expected.len().into()), value.map(RBig::from)), "{engine:?}\n{text}");
        let solved = run(Command::Solve, text, &options).unwrap();
        assert_eq!(solved.status() == Status::Infeasible, expected.is_empty(), "{text}");
        assert_eq!(solved.rational(), value.map(RBig::from), "{text}");
    }
    let shapes =
        listed(&run(Command::Count, text, &Options { list: true, up_to_symmetry, ..on_one_thread() }).unwrap());
    let named = shapes.iter().map(|shape| if up_to_symmetry { class(problem.shape(), shape) } else { shape.clone() });
    assert!(named.sorted().eq(expected), "{text}");
    is_swept
}

#[test]
fn both_engines_count_list_and_solve_as_the_plain_enumeration_does() {
    let mut swept = 0;
    random::check(250, |mut rng| {
        let text = any_shape(&mut rng, NUMBERS, GROUNDS, 0);
        swept += usize::from(compare_engines(&text, rng.bool()));
    });
    assert!(swept > 20, "{swept}");
}

#[test]
fn a_count_by_a_measure_is_what_the_referee_gives_each_shape() {
    for (&(lattice, piece, size), number) in GROUNDS.iter().cartesian_product(&NUMBERS[..9]) {
        let text = format!("board.lattice = '{lattice}'\nshape = {{ cells = {size}, neighbours = '{piece}' }}\n");
        // Behind a definition, the referee evaluates the links themselves.
        let spelt = number.replace("links('edge')", "pairs").replace("cells", "own");
        let problem = problem(&format!(
            "{text}define = {{ pairs = \"links('edge')\", own = 'cells' }}\ngoal.maximize = \"{spelt}\""
        ));
        let mut expected = BTreeMap::<i64, UBig>::new();
        for value in accepted(&problem).into_values().flatten() {
            *expected.entry(value).or_default() += 1u8;
        }
        let counted = run(Command::Count, &text, &Options { by: Some(number.to_string()), ..on_one_thread() }).unwrap();
        assert_eq!(counted.tally().unwrap().by, Some(expected), "{number}\n{text}");
    }
}

/// Six cubes that touch at their edges can enclose a cell, in just one way.
#[test]
fn the_least_cavity_is_found() {
    let text = "board.lattice = 'cubic'\nshape = { cells = 6, neighbours = 'leap(1, 1, 0)' }\nconstraints.hollow = 'holes > 0'";
    for up_to_symmetry in [false, true] {
        let counted = run(Command::Count, text, &Options { up_to_symmetry, ..on_one_thread() }).unwrap();
        assert_eq!(counted.rational(), Some(RBig::ONE));
    }
}

/// These sizes have nested groups, several holes, and rings round a centre.
#[test]
fn the_frontier_and_the_lemma_agree_with_growth_on_larger_shapes() {
    const FLAT: &[(&str, &str, usize)] =
        &[("square", "edge", 4), ("hex", "edge", 2), ("square", "king", 0), ("triangle", "edge", 8)];
    let mut sizes = BTreeSet::new();
    random::check(60, |mut rng| {
        let text = any_shape(&mut rng, &NUMBERS[..5], FLAT, 8);
        let by = Some(
            pick(&mut rng, &["0", "perimeter", "holes", "100 * holes + perimeter", "100 * width + height"]).to_owned(),
        );
        let up_to_symmetry = rng.bool();
        let options = Options { engine: Engine::Frontier, by, up_to_symmetry, ..on_one_thread() };
        let Ok(swept) = run(Command::Count, &text, &options) else { return };
        let grown =
            run(Command::Count, &text, &Options { engine: Engine::Search, no_symmetry: true, ..options }).unwrap();
        assert_eq!(
            (&swept.tally().unwrap().by, swept.optimum()),
            (&grown.tally().unwrap().by, grown.optimum()),
            "{text}"
        );
        sizes.insert(problem(&text).shape().size);
    });
    assert!(sizes.len() > 6, "{sizes:?}");
}
