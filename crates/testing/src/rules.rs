//! Models over variables, and their solutions by brute force.

use itertools::Itertools;

use quadrille_model::diagnostic::ErrorKind;
use quadrille_model::witness::Witness;
use quadrille_run::Question;

use crate::{Rng, pick};

/// Writes expressions in `q` and `s`. A cell `c` is in scope, and so is `d` inside a generator.
struct Writer<'r> {
    rng: &'r mut Rng,
    piece: String,
    cells: Vec<&'static str>,
    /// Further forms of numbers and of conditions, for the model's own variables.
    more: [&'static [&'static str]; 2],
}

impl Writer<'_> {
    /// Fills each hole of a form: `N` a number, `B` a condition, `K` a constant, `C` a cell, `E`, `G` and `H` generators.
    fn fill(&mut self, forms: &[&str], depth: u8) -> String {
        let (form, below) = (pick(self.rng, forms), depth.saturating_sub(1));
        let part = |letter| match letter {
            'N' => self.number(below),
            'B' => self.condition(below),
            'K' => self.rng.i32(-3..=5).to_string(),
            'D' => pick(self.rng, &["2", "3", "-2", "1"]).to_owned(),
            'R' => pick(self.rng, &["<", "<=", "==", "!=", ">=", ">"]).to_owned(),
            'C' => pick(self.rng, &self.cells).to_owned(),
            'P' => format!("'{}'", self.piece),
            'E' => format!(
                "{} for d in cells if {}",
                self.number(below),
                self.fill(&["True", "q[d] > low", "d == c or B"], below)
            ),
            'G' | 'H' => {
                let source = self.fill(&["cells", "moves(c, P)", "cells[:2]"], 0);
                self.cells.push("d");
                let item = if letter == 'G' { self.number(below) } else { self.condition(below) };
                let guard = self.fill(&["", "", " if B"], below);
                self.cells.pop();
                format!("{item} for d in {source}{guard}")
            }
            other => other.to_string(),
        };
        form.chars().map(part).join("")
    }

    fn number(&mut self, depth: u8) -> String {
        let leaves = ["q[C]", "q[C]", "q[C]", "s", "(K)"];
        if depth > 0 && !self.more[0].is_empty() && self.rng.bool() {
            return self.fill(self.more[0], depth);
        }
        let forms = [
            "q[C]",
            "(N + N)",
            "(N - N)",
            "(K * N)",
            "(N * (N % 5))",
            "(q[C] * N)",
            "(-N)",
            "(N // D)",
            "(N % D)",
            "(q[C] ** 2)",
            "abs(N)",
            "min(N, N)",
            "max(N, N, K)",
            "max(E)",
            "min(E)",
            "sum(G)",
            "sum(G)",
            "sum(H)",
            "len([G])",
            "(N if B else N)",
            "(N and N)",
            "(N or N)",
            "B",
            "(1000 * N + 37 * N)",
            "(N & N)",
            "(q[C] ^ N | K)",
            "((N << 1) + (N >> 1))",
            "bit_count(N)",
        ];
        self.fill(if depth == 0 { &leaves } else { &forms }, depth)
    }

    fn condition(&mut self, depth: u8) -> String {
        let leaves = ["(q[C] R K)", "(q[C] R s)", "q[C]", "(q[C] R q[C])"];
        if depth > 0 && !self.more[1].is_empty() && self.rng.u8(..3) > 0 {
            return self.fill(self.more[1], depth);
        }
        let forms = [
            "(N R N)",
            "(N R K)",
            "(N R K)",
            "(N R N R N)",
            "(not B)",
            "(B and B)",
            "(B or B)",
            "implies(B, B)",
            "any(H)",
            "all(H)",
            "(N in (K, K, N))",
            "(N not in [G])",
            "(B if B else B)",
            "(sum(H) % 2 == 1)",
            "all_different([G])",
            "all_different([N, N, N])",
            "connected([d for d in cells if q[d] R K], P)",
            "((N, N) R (N, N))",
        ];
        self.fill(if depth == 0 { &leaves } else { &forms }, depth)
    }
}

/// A model with a Boolean or a small number `q` on each of a few cells, a scalar `s`, one constraint and a goal.
///
/// Each `min` and `max` has an operand that is always there or that variables decide on, so that every model is valid.
fn small_vars(rng: &mut Rng) -> String {
    let (lattice, range) = (crate::lattice(rng), pick(rng, &["bool", "bool", "0..2", "-1..1", "2..4"]));
    let board = crate::finite_board(rng, lattice, if range == "bool" { 6 } else { 4 });
    let mut writer = Writer { piece: crate::piece(rng, lattice, 1, true), rng, cells: vec!["c"], more: [&[], &[]] };
    let rule = writer.fill(
        &["all(B for c in cells)", "any(B for c in cells)", "sum(B for c in cells) R K", "all(B for c in cells[:1])"],
        4,
    );
    let goal = writer.fill(&["sum(N for c in cells)"], 3);
    let low = range.split_once("..").map_or("0", |ends| ends.0);
    let (scalar, sense) = (pick(rng, &["bool", "-2..1", "3..3"]), pick(rng, &["maximize", "minimize"]));
    format!(
        "{board}[define]\nlow = {low}\n[vars]\nq = '{range}'\n[scalars]\ns = '{scalar}'\n[constraints]\nrule = \"{rule}\"\n[goal]\n{sense} = \"{goal}\""
    )
}

const SUBSCRIPTS: [&[&str]; 2] = [
    &[
        "a[N]",
        "a[a[s % 2]]",
        "[K, N, K][N]",
        "[[K, K], [K, N]][s][N]",
        "distinct([G])",
        "distinct([N, 50 * N, N])",
        "q[c[:1] + (N,) + c[2:]]",
        "range(2, 9, 3)[N]",
    ],
    &[
        "(runs(H) == [1])",
        "(runs(H) != [1, 1])",
        "(runs(H) == [2])",
        "(runs(H) == [])",
        "(runs(H) == [s, 1])",
        "(runs(H) == [N])",
        "any(B and N == i + j for i, j in product(range(2), [0, 2]))",
    ],
];

const LINKS: [&[&str]; 2] = [
    &["sum(on[e] for e in wires if C in e)", "len(chosen)", "distinct(e[0] for e in chosen)"],
    &[
        "cycle(chosen)",
        "acyclic(chosen)",
        "path(chosen)",
        "path(chosen, c, cells[-1])",
        "connected(cells, chosen)",
        "connected([d for d in cells if q[d]], chosen)",
        "connected([d for e in chosen for d in e], wires)",
        "(not B)",
        "(B == B)",
        "cycle(e for e in wires if on[e] or e == wires[0])",
        "acyclic(chosen + [e[::-1] for e in wires[:2] if s])",
        "(B and B)",
        "path([e for e in wires if not on[e]], cells[0], c)",
    ],
];

/// A model like [`small_vars`], with subscripts in variables, links, helpers, tiles or a declared symmetry.
fn small_sets(rng: &mut Rng) -> String {
    let (family, lattice) = (rng.u8(..6), crate::lattice(rng));
    let board = crate::finite_board(rng, lattice, if family == 0 { 3 } else { 4 });
    let piece = if rng.bool() { "king".to_owned() } else { crate::piece(rng, lattice, 1, true) };
    let more =
        [SUBSCRIPTS, LINKS, LINKS, [&["h[0]", "(h[0] + h[1])"], &["h[1]", "(h[0] R N)"]]].get(family as usize).copied();
    let mut writer = Writer { piece, rng, cells: vec!["c"], more: more.unwrap_or([&[], &[]]) };
    let tables = match family {
        0 => "[vars]\nq = 'bool'\n'a[range(3)]' = '0..2'",
        1 | 2 => {
            "wires = \"links(P)[:6]\"\nchosen = '[e for e in wires if on[e]]'\n[vars]\nq = 'bool'\n'on[wires]' = 'bool'"
        }
        3 => "[helpers]\n'h[range(2)]' = '0..2'\n[vars]\nq = 'bool'",
        4 => "tiles = 'placements(polyforms(3)[-1])[:5]'\n[vars]\nq = 'bool'\n'use[tiles]' = 'bool'",
        _ => return writer.symmetric(),
    };
    let forms: &[&str] = match family {
        4 => &["all(sum(use[p] for p in tiles if c in p) R N for c in cells)"],
        _ => &["all(B for c in cells[:1])", "all(B for c in cells[-1:])", "any(B for c in cells)"],
    };
    let (tables, rule) = (writer.fill(&[tables], 0), writer.fill(forms, 2));
    let goal = writer.fill(&["maximize = \"sum(N for c in cells)\"", "minimize = \"sum(N for c in cells[:1])\""], 2);
    format!(
        "{board}[define]\nlow = 0\n{tables}\n[scalars]\ns = 'bool'\n[constraints]\nrule = \"{rule}\"\n[goal]\n{goal}"
    )
}

impl Writer<'_> {
    /// A colouring of points or of pairs, whose colours and points may be permuted.
    fn symmetric(&mut self) -> String {
        let (set, range) =
            [("range(4)", "1..3"), ("combinations(range(4), 2)", "bool"), ("permutations(range(3), 2)", "0..2")]
                [self.rng.usize(..3)];
        let points = if set.contains("(3)") { "range(3)" } else { "range(4)" };
        let rules = [
            "distinct(t[i] for i in each) R K",
            "sum(t[i] == t[j] for i, j in combinations(each, 2)) R K",
            "all(not t[i] == t[j] == t[k] for i, j, k in combinations(each, 3))",
            "any(t[i] != t[j] for i, j in permutations(each, 2))",
        ];
        let (rule, goal) = (self.fill(&rules, 0), self.fill(&["maximize", "minimize"], 0));
        let declared = self.fill(&["values = ['t']", "indices = 'points'", "values = ['t']\nindices = 'points'"], 0);
        format!(
            "[define]\npoints = '{points}'\neach = '{set}'\n[vars]\n't[each]' = '{range}'\n[constraints]\nrule = '{rule}'\n\
             [symmetry]\n{declared}\n[goal]\n{goal} = 'distinct(t[i] for i in each)'"
        )
    }
}

/// Either sort of model. Those with a constant subscript out of range, which is an error, are passed over, as are
/// those too large for brute force.
pub fn any_vars(rng: &mut Rng) -> String {
    loop {
        let text = if rng.bool() { small_sets(rng) } else { small_vars(rng) };
        let assignments = crate::ask(&text, |question| {
            let variables = &question.instance()?.variables;
            Ok::<_, quadrille_model::diagnostic::Error>(
                (0..variables.slots()).map(|slot| variables.owner(slot).width() as f64).product::<f64>(),
            )
        });
        match assignments {
            Err(error) if error.cause() == quadrille_model::diagnostic::Cause::Valueless => {}
            Ok(assignments) if assignments > 1100.0 => {}
            _ => return text,
        }
    }
}

/// A condition on two wide scalars `q` and `s`.
pub fn wide_rule(rng: &mut Rng) -> String {
    let mut writer = Writer {
        piece: "edge".into(),
        rng,
        cells: vec!["c"],
        more: [&["(N * s)", "(N % 1009)", "(N // 77)", "(N % 7)"], &["(N % 5 R K)"]],
    };
    writer.fill(&["all(B for c in cells)"], 3)
}

/// Every assignment that the referee accepts, with its score.
pub fn plain_solutions(question: Question) -> Vec<(Vec<i64>, i128)> {
    let (problem, text) = (question.problem, question.problem.model.text());
    let variables = &question.instance().unwrap_or_else(|error| panic!("{error}\n{text}")).variables;
    let ranges = (0..variables.slots()).map(|slot| variables.owner(slot).low..=variables.owner(slot).high);
    let scored = ranges.multi_cartesian_product().filter_map(|values| {
        match problem.check(Witness::Values(values.clone()), question.budget) {
            Ok(checked) => Some((values, i128::from(checked.integer().unwrap_or(0)) * problem.sign())),
            Err(error) if error.kind() == ErrorKind::Wrong => None,
            Err(error) => panic!("{error}\n{text}"),
        }
    });
    scored.collect()
}
