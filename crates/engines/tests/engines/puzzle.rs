//! Both engines against a plain search through the referee.

use std::collections::BTreeSet;

use itertools::Itertools;

use quadrille_model::budget::Budget;
use quadrille_model::kinds::puzzle::referee;
use quadrille_model::problem::Problem;
use quadrille_run::{Engine, Options, Status};
use quadrille_testing::{self as random, Rng, built_in, fingerprint, on_one_thread, pick};

use crate::commands::{by_engine, count, solve};

fn puzzle(rng: &mut Rng) -> String {
    let (lattice, range) = (random::lattice(rng), pick(rng, &["bool", "0..2", "-1..1"]));
    let (board, piece) = (random::finite_board(rng, lattice, 5), pick(rng, &["edge", "king"]));
    let start = pick(
        rng,
        &[
            "all(q[c] == 0 for c in cells) and s == 0",
            "all(q[c] == (c == cells[0]) for c in cells) and s == 1",
            "sum(q[c] != 0 for c in cells) == 1 and s == 0",
            "s == 0 and all(q[c] == i % 2 for i, c in enumerate(cells))",
        ],
    );
    let finish = pick(
        rng,
        &[
            "",
            "all(q[c] == 1 for c in cells)",
            "q[cells[-1]] == 1 and s == 2",
            "s == 0 and all(q[c] == (i % 2 == 0) for i, c in enumerate(cells))",
            "sum(q[c] for c in cells) == 2",
        ],
    );
    let finish = if finish.is_empty() { String::new() } else { format!("finish = '{finish}'") };
    let rule = pick(rng, &["True", "True", "sum(q[c] for c in cells) <= 3", "s < 2 or q[cells[0]] == 0"]);
    let one = |name: &str| {
        let condition =
            pick(rng, &["True", "q[b] == 0", "q[a] != q[b]", "q[a] > 0", "[1, 0][s]", "max(q[a], q[b]) * s % 3 != 1"]);
        let changes = [
            "[(q[a], q[b]), (q[b], q[a])]",
            "[(q[a], (q[a] + 1) % 2)]",
            "[(q[b], q[a]), (q[a], 0)]",
            "[(s, s + 1), (q[a], 1)]",
            "[(q[d], 1) for d in (a, b) if q[d] == s]",
            "[(s, q[a] + q[b] if s else 2)]",
        ];
        format!(
            "[moves.{name}]\nfor = \"a in cells for b in moves(a, '{piece}')\"\nif = '{condition}'\nset = '{}'\n",
            pick(rng, &changes)
        )
    };
    let moves = ["one", "two"].map(one);
    format!(
        "{board}[vars]\nq = '{range}'\n[scalars]\ns = '0..2'\n[constraints]\nrule = '{rule}'\n[puzzle]\nstart = '{start}'\n{finish}\n{}",
        moves[..rng.usize(1..=2)].concat()
    )
}

/// How many positions there are at each distance, and the least distance of a finish.
fn plain(text: &str) -> (Vec<usize>, Option<usize>) {
    let (problem, budget) = (random::problem(text), &quadrille_model::budget::Budget::unlimited());
    let (rules, scope) = (problem.puzzle(), &*problem.scope);
    let variables = &rules.instance.variables;
    let all = (0..variables.slots())
        .map(|slot| variables.owner(slot).low..=variables.owner(slot).high)
        .multi_cartesian_product();
    let is_start = |position: &Vec<i64>| {
        referee::check_position(scope, rules, position, budget)
            .and_then(|()| referee::require(scope, &rules.start, position, budget))
            .is_ok()
    };
    let (mut layer, mut sizes, mut least) = (all.filter(is_start).collect_vec(), Vec::new(), None);
    let mut seen = BTreeSet::from_iter(layer.clone());
    while !layer.is_empty() {
        let is_finish = |position: &Vec<i64>| {
            rules.finish.as_ref().is_some_and(|finish| referee::require(scope, finish, position, budget).is_ok())
        };
        least = least.or(layer.iter().any(is_finish).then_some(sizes.len()));
        sizes.push(layer.len());
        let reached = layer
            .iter()
            .cartesian_product(0..rules.moves.len())
            .filter_map(|(position, number)| referee::play(scope, rules, position, number, budget).ok());
        layer = reached.filter(|position| seen.insert(position.clone())).collect();
    }
    (sizes, least)
}

#[test]
fn search_and_unrolling_agree_with_a_plain_search() {
    let (mut deep, mut reduced) = (0, 0);
    random::check(300, |mut rng| {
        let text = puzzle(&mut rng);
        if Problem::read(&random::model(&text), &Budget::unlimited())
            .is_err_and(|error| error.message().contains("out of range"))
        {
            return;
        }
        let ((sizes, least), model, options) = (plain(&text), random::model(&text), on_one_thread());
        let counted = count(&model, &options).unwrap();
        assert_eq!(
            counted.tally().unwrap().by.iter().flatten().map(|entry| usize::try_from(entry.1).unwrap()).collect_vec(),
            sizes,
            "{text}"
        );
        reduced += counted.assumes().len();
        let expected =
            if text.contains("finish") { least } else { sizes.len().checked_sub(1) }.map(|moves| moves.to_string());
        let searched = solve(&model, &by_engine(Engine::Search)).unwrap();
        assert_eq!(
            (searched.value(), searched.status() == Status::Infeasible),
            (expected.clone(), expected.is_none()),
            "{text}"
        );
        if least.is_some() {
            assert_eq!(solve(&model, &by_engine(Engine::Sat)).unwrap().value(), expected, "{text}");
        }
        for (target, engine) in [least.unwrap_or(3) as i64 - 1, least.unwrap_or(3) as i64 + 1]
            .into_iter()
            .cartesian_product([Engine::Sat, Engine::Search])
            .filter(|_| text.contains("finish"))
        {
            let status = solve(&model, &Options { target: Some(target.into()), ..by_engine(engine) }).unwrap().status();
            assert_eq!(
                status,
                if least.is_some_and(|least| least as i64 <= target) {
                    Status::Satisfiable
                } else {
                    Status::Infeasible
                },
                "{target} {engine:?}\n{text}"
            );
        }
        deep += usize::from(least >= Some(2));
    });
    assert!(deep >= 20 && reduced >= 30, "{deep} {reduced}");
}

#[test]
fn the_unrolled_clauses_are_frozen() {
    let prints = ["guarini", "soldiers", "river"].map(|name| {
        let encode =
            |question: quadrille_run::Question| question.encode(Some(-3), &question.options.recipe()).unwrap().cnf;
        format!("{name}: {}", fingerprint(&random::ask(&built_in(name), encode)))
    });
    insta::assert_snapshot!(prints.join("\n"));
}
