//! Rules that ask the same of each cell.

use quadrille_model::lang::eval::CellRule;
use quadrille_run::{Command, Options};
use quadrille_testing::{self as random, on_one_thread, pick, problem};

use crate::counts::{GROUNDS, NUMBERS, any_shape, compare_engines};
use crate::plain::run;

const DEFINITIONS: &str = r#"
params.k = 1
define.two = "k + 1"
define.own = "cells"
define."degree(d)" = "len(moves(d, 'edge'))"
define."first(d)" = "d[0]"
"#;

/// Numbers about the cell `c` that no shift changes. The last four have no value in some shapes, or look too far.
const UNSHIFTED: &[&str] = &[
    "degree(c)",
    "degree(c) * two - k",
    "len(moves(c, 'king'))",
    "sum(d not in cells for d in around(c, 'edge'))",
    "sum(degree(d) for d in moves(c, 'edge'))",
    "sum(d[1] == c[1] for d in moves(c, 'edge'))",
    "sum(first(d) - c[0] + 1 for d in moves(c, 'edge') if d > c)",
    "sum(e in moves(d, 'edge') for d in moves(c, 'edge') for e in around(c, 'edge'))",
    "len(moves(c, 'step(1, 0)')) + 2 * len(moves(c, 'leap(2, 0)'))",
    "degree(around(c, 'edge')[0])",
    "max(degree(d) for d in moves(c, 'edge'))",
    "len(moves(c, 'ride(2, 0)'))",
    "sum(degree(e) for d in moves(c, 'king') for e in moves(d, 'king'))",
];

/// The same for a flat lattice.
const FLAT: &[&str] = &[
    "sum((x + a, b + y) in cells for x, y in [c] for a, b in product(range(2), repeat=2))",
    "2 * ((c[0] - 1, c[1]) in cells) + ((c[0] + two, c[1]) in cells)",
];

/// Numbers that depend on where `c` lies, or on the whole shape.
const SHIFTED: &[&str] = &[
    "degree(c) + c[0]",
    "degree(c) * (first(c) % 2)",
    "2 * (c[0] < c[1])",
    "c[0] - c[1]",
    "c[-1]",
    "2 * (c == (0, 0))",
    "2 * ((c[1], c[0]) + c[2:] in cells)",
    "2 * (c in around(cells[0], 'edge'))",
    "sum(c)",
    "sum(x for x in c)",
    "degree(c) if c[0] else 0",
    "degree(c) + width",
    "degree(c) + len(cells)",
    "sum(d[0] == c[0] for d in cells)",
    "sum(d in own for d in around(c, 'edge'))",
    "len(rays(c, 'edge'))",
];

/// The same for a flat lattice.
const FLAT_SHIFTED: &[&str] = &["2 * ((c[1], c[0]) in cells)", "2 * ((1 - c[0], c[1]) in cells)", "degree((0, 0))"];

#[test]
fn only_a_rule_that_no_shift_changes_is_taken_apart() {
    let is_taken = |rule: String| {
        let problem = problem(&format!("shape.cells = 3\nconstraints.own = \"{rule}\"{DEFINITIONS}"));
        CellRule::of(&problem.scope, problem.board.lattice, &problem.shape().constraints[0]).is_some()
    };
    for number in UNSHIFTED.iter().chain(FLAT) {
        assert!(is_taken(format!("all(({number}) < 2 for c in cells)")), "{number}");
        assert!(is_taken(format!("not any(True for c in cells if ({number}) < 2)")), "{number}");
        assert!(!is_taken(format!("any(({number}) < 2 for c in cells)")), "{number}");
        assert!(!is_taken(format!("not all(({number}) < 2 for c in cells)")), "{number}");
    }
    for number in SHIFTED.iter().chain(FLAT_SHIFTED) {
        assert!(!is_taken(format!("all(({number}) < 2 for c in cells)")), "{number}");
    }
}

#[test]
fn shapes_with_rules_on_each_cell_are_those_of_the_plain_enumeration() {
    random::check(120, |mut rng| {
        let mut text = any_shape(&mut rng, NUMBERS, GROUNDS, 0);
        let mut numbers = [UNSHIFTED, &UNSHIFTED[..5], &UNSHIFTED[..5], &SHIFTED[..5]].concat();
        if text.contains("triangle") {
            numbers.retain(|number| !number.contains("ride"));
        }
        if !text.contains("cubic") {
            numbers.extend([FLAT, FLAT_SHIFTED].concat());
        }
        for name in ["near", "nearer"].into_iter().take(rng.usize(1..=2)) {
            let number = pick(&mut rng, &numbers);
            let rule = match rng.bool() {
                true => format!("all(({number}) {} for c in cells)", pick(&mut rng, &["<= 2", "<= 4", ">= 1", "!= 2"])),
                false => format!("not any(({number}) == {} for c in cells)", rng.u8(1..5)),
            };
            text += &format!("constraints.{name} = \"{rule}\"\n");
        }
        compare_engines(&(text + DEFINITIONS), rng.bool());
    });
}

/// There are too many shapes of this size to grow them all. A bend would give a cell three neighbours.
#[test]
fn a_doomed_shape_grows_no_further() {
    let text = "shape.cells = 40\nconstraints.straight = \"all(len(moves(c, 'king')) <= 2 for c in cells)\"";
    for (up_to_symmetry, bars) in [(false, 2), (true, 1)] {
        let counted = run(Command::Count, text, &Options { up_to_symmetry, ..on_one_thread() }).unwrap();
        assert_eq!(counted.rational(), Some(bars.into()));
    }
}

#[test]
fn functions_that_double_their_work_or_their_value_are_not_followed_for_ever() {
    let mut text = "shape.cells = 3\ndefine.\"twice(a)\" = '(a, a)'\ndefine.\"f0(a)\" = 'a[0] - a[0]'\n".to_owned();
    for level in 1..30 {
        text += &format!("define.\"f{level}(a)\" = 'f{0}(a) + f{0}(a)'\n", level - 1);
    }
    for number in ["f29(c)".to_owned(), format!("len({}c{})", "twice(".repeat(40), ")".repeat(40))] {
        let problem = problem(&format!("{text}constraints.own = 'all({number} for c in cells)'"));
        assert!(CellRule::of(&problem.scope, problem.board.lattice, &problem.shape().constraints[0]).is_none());
    }
}
