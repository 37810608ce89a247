//! Models over variables, and their solutions by brute force.

use itertools::Itertools;

use super::{Rng, pick};
use crate::diagnostic::ErrorKind;
use crate::run::{Question, Witness};

/// Writes expressions in `q` and `s`. A cell `c` is in scope, and so is `d` inside a generator.
struct Writer<'r> {
    rng: &'r mut Rng,
    piece: String,
    cells: Vec<&'static str>,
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
        ];
        self.fill(if depth == 0 { &leaves } else { &forms }, depth)
    }

    fn condition(&mut self, depth: u8) -> String {
        let leaves = ["(q[C] R K)", "(q[C] R s)", "q[C]", "(q[C] R q[C])"];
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
pub fn small_vars(rng: &mut Rng) -> String {
    let (lattice, range) = (super::lattice(rng), pick(rng, &["bool", "bool", "0..2", "-1..1", "2..4"]));
    let board = super::finite_board(rng, lattice, if range == "bool" { 6 } else { 4 });
    let mut writer = Writer { piece: super::piece(rng, lattice, 1, true), rng, cells: vec!["c"] };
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

/// Every assignment that the referee accepts, with its score.
pub fn plain_solutions(question: Question) -> Vec<(Vec<i64>, i128)> {
    let (problem, text) = (question.problem, question.problem.model.text());
    let variables = &problem.kind.instance(question).unwrap_or_else(|error| panic!("{error}\n{text}")).variables;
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
