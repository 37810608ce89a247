//! `minimal`, `maximal` and `components`.

use std::collections::BTreeSet;

use dashu_ratio::RBig;
use itertools::Itertools;

use quadrille_model::budget::Budget;
use quadrille_model::witness::Witness;
use quadrille_run::{Engine, Options, Status};
use quadrille_testing::{self as random, Rng, pick, problem};

use crate::commands::{by_engine, count, solve};
use crate::lengths::compare;

const COUNTING: [Engine; 3] = [Engine::Sat, Engine::Frontier, Engine::Search];

const RULES: &[&str] = &[
    "all(s[v] or any(s[w] for w in moves(v, 'edge')) for v in cells)",
    "all(not (s[v] and s[w]) for v, w in links('edge'))",
    "all(s[v] or s[w] for v, w in links('edge'))",
    "all(sum(s[w] for w in moves(v, 'edge')) != 1 for v in cells)",
    "connected([v for v in cells if s[v]], 'edge')",
    "acyclic(e for e in links('edge') if s[e[0]] and s[e[1]])",
    "sum(s[v] for v in cells) % 3 != 1",
    "sum(s[v] for v in cells) >= 2",
    "components([v for v in cells if s[v]], 'edge') <= 2",
    "max(sum(s[w] for w in moves(v, 'edge')) for v in cells if s[v]) <= 1",
    "all(s[v] <= t or not s[w] for v, w in links('edge'))",
    "all(implies(s[v], any(s[w] for w in cells[i + 1:])) for i, v in enumerate(cells[:-1]))",
];

fn any_rules(rng: &mut Rng, board: &str) -> String {
    let [first, second] = [0, 1].map(|_| pick(rng, RULES));
    let second = if rng.bool() { second } else { "1" };
    format!(
        "params.n = 1\nboard = {{ {board} }}\nvars.s = 'bool'\nscalars.t = 'bool'\nconstraints = {{ a = \"{first}\", b = \"{second}\" }}\n"
    )
}

/// By the referee.
fn solutions(text: &str) -> BTreeSet<Vec<i64>> {
    let problem = problem(text);
    let all = (0..problem.vars().variables.slots()).map(|_| 0..2).multi_cartesian_product();
    all.filter(|values| problem.check(Witness::Values(values.clone()), &Budget::unlimited()).is_ok()).collect()
}

#[test]
fn minimal_and_maximal_keep_the_solutions_from_which_no_flip_leads_to_another() {
    random::check(120, |mut rng| {
        let board = pick(
            &mut rng,
            &["size = [3, 2]", "size = [2, 4], lattice = 'hex'", "graph = 'prism(3)'", "graph = 'wheel(6)'"],
        );
        let plain = any_rules(&mut rng, board);
        let all = solutions(&plain);
        let (key, from) = [("minimal", 1), ("maximal", 0)][rng.usize(..2)];
        let can_flip = |values: &Vec<i64>, slot: usize| {
            let mut flipped = values.clone();
            flipped[slot] = 1 - from;
            values[slot] == from && all.contains(&flipped)
        };
        // The last slot is the scalar's.
        let mut expected = all.clone();
        expected.retain(|values| !(0..values.len() - 1).any(|slot| can_flip(values, slot)));
        let text = format!("{plain}goal.{key} = 's'\n");
        assert_eq!(solutions(&text), expected, "{text}");
        let largest = random::model(&format!("{text}goal.maximize = 'sum(s[v] for v in cells)'"));
        let most = expected.iter().map(|values| values[..values.len() - 1].iter().sum::<i64>()).max().map(RBig::from);
        for engine in COUNTING {
            assert_eq!(
                count(&random::model(&text), &by_engine(engine)).unwrap().rational(),
                Some(expected.len().into()),
                "{text}"
            );
        }
        for engine in [Engine::Auto, Engine::Sat, Engine::Frontier] {
            assert_eq!(solve(&largest, &by_engine(engine)).unwrap().rational(), most, "{text}");
        }
        if most.is_some() && rng.u8(..4) == 0 {
            let found = solve(&largest, &Options { target: most, ..by_engine(Engine::Local) }).unwrap();
            assert_eq!(found.status(), Status::Satisfiable, "{text}");
        }
    });
}

/// By a search from each member.
fn groups(members: &[usize], edges: &[[usize; 2]]) -> i64 {
    let mut unseen = BTreeSet::from_iter(members.iter().copied());
    let mut groups = 0;
    while let Some(first) = unseen.pop_first() {
        groups += 1;
        let mut pending = vec![first];
        while let Some(member) = pending.pop() {
            pending
                .extend(edges.iter().filter(|edge| edge.contains(&member)).flatten().filter(|end| unseen.remove(end)));
        }
    }
    groups
}

#[test]
fn components_are_the_groups_that_a_search_finds() {
    random::check(80, |mut rng| {
        let size = rng.usize(1..=7);
        let edges = (0..size).array_combinations().filter(|_| rng.u8(..5) > 2).collect_vec();
        // Some edges have a variable of their own.
        let switches = if rng.bool() { 0 } else { edges.len().min(3) };
        let mut expected = std::collections::BTreeMap::new();
        for members in (0..size).powerset() {
            for off in (0..switches).powerset() {
                let on = (0..edges.len()).filter(|edge| !off.contains(edge)).map(|edge| edges[edge]).collect_vec();
                *expected.entry(groups(&members, &on)).or_insert(dashu_int::UBig::ZERO) += 1u8;
            }
        }
        let links = if switches == 0 {
            "'edge'".to_owned()
        } else {
            format!("[e for i, e in enumerate(pairs) if i >= {switches} or t[i]]")
        };
        let text = format!(
            "define.pairs = '{edges:?}'\nboard.graph = 'graph(range({size}), pairs)'\nvars = {{ s = 'bool', 't[range({switches})]' = 'bool' }}\n"
        );
        let number = format!("components([v for v in cells if s[v]], {links})");
        for engine in COUNTING {
            let counted =
                count(&random::model(&text), &Options { by: Some(number.clone()), ..by_engine(engine) }).unwrap();
            assert_eq!(counted.tally().unwrap().by.as_ref(), Some(&expected), "{engine:?}\n{text}");
        }
        let two = solutions(&format!("{text}constraints.two = \"{number} == 2\"")).len();
        assert_eq!(expected.get(&2).cloned().unwrap_or_default(), two.into(), "{text}");
    });
}

const STRIPS: &[&str] = &[
    "size = ['n', 1]",
    "size = ['n', 2]",
    "size = [1, 'n'], wrap = ['y']",
    "graph = 'path_graph(n)'",
    "graph = 'cycle_graph(n)'",
    "graph = 'cartesian(path_graph(2), path_graph(n))'",
];

/// The checker follows the flips state by state, and a plain run compiles them into a rule.
#[test]
fn a_theorem_on_minimal_or_maximal_solutions_agrees_with_plain_runs() {
    let mut proved = 0;
    random::check(60, |mut rng| {
        let board = pick(&mut rng, STRIPS);
        let goal = pick(&mut rng, &["", "goal.maximize = 'sum(s[v] for v in cells) + t'"]);
        let text =
            format!("{}goal.{} = 's'\n{goal}", any_rules(&mut rng, board), pick(&mut rng, &["minimal", "maximal"]));
        proved += usize::from(
            compare(&text, rng.bool(), false, &[1, 2, 3, 5, 7, 8, 11, 14]).is_some_and(|lengths| lengths > 5),
        );
    });
    assert!(proved > 25, "{proved}");
}

#[test]
fn a_theorem_on_components_agrees_with_plain_runs() {
    let mut proved = 0;
    random::check(60, |mut rng| {
        let board = pick(&mut rng, &[STRIPS, &["size = ['n', 3]", "graph = 'prism(n)'"]].concat());
        let members = pick(
            &mut rng,
            &[
                "[v for v in cells if s[v]]",
                "[v for v in cells if s[v]] + [cells[0]]",
                "[v for v in cells[1:] if not s[v]] * 2",
            ],
        );
        let links = pick(&mut rng, &["'edge'", "[(v, w) for v, w in links('edge') if s[v] == s[w]]"]);
        let uses = [
            "constraints.a = \"N == 2\"",
            "constraints.a = \"N % 2 == 1\"",
            "goal.maximize = \"N\"",
            "goal.minimize = \"sum(s[v] for v in cells) - 3 * N\"",
        ];
        let rule = pick(&mut rng, &uses).replace('N', &format!("components({members}, {links})"));
        let text = format!("params.n = 1\nboard = {{ {board} }}\nvars.s = 'bool'\n{rule}");
        proved += usize::from(
            compare(&text, rng.bool(), false, &[1, 2, 3, 6, 11, 16, 17, 25]).is_some_and(|lengths| lengths > 5),
        );
    });
    assert!(proved > 35, "{proved}");
}
