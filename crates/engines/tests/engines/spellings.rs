//! Running totals, short domains and helpers along the frontier.

use itertools::Itertools;

use quadrille_engines::Pace;
use quadrille_engines::automata::domains::Domains;
use quadrille_engines::frontier::plan::Plan;
use quadrille_run::{Engine, Options};
use quadrille_testing::{self as random, Rng, ask, on_one_thread, pick};

use crate::commands::count;
use crate::frontier::facts;
use crate::sweeps::{order, plain_sweep};

/// Rules on the list `a`, each with the range of its values.
const RUNNING: [(&str, &str); 10] = [
    ("0..3", "all(a[i] <= 1 + max([-1] + [a[j] for j in range(i)]) for i in range(n))"),
    ("0..2", "all(a[i] + 1 >= min(a[j] for j in range(i + 1)) * 2 for i in range(n))"),
    ("-1..1", "all(sum(a[j] for j in range(i + 1)) >= 0 for i in range(n))"),
    ("-1..1", "all(-1 <= sum(a[j] for j in range(i + 1)) <= 2 for i in range(n))"),
    ("-2..2", "all(abs(sum(a[j] for j in range(i))) <= 2 for i in range(n + 1)) and sum(a[j] for j in range(n)) == 1"),
    ("0..2", "all(a[i] != sum(a[j] for j in range(i)) % 3 for i in range(n))"),
    ("0..2", "all(2 * a[i] <= 1 + sum(a[j] for j in range(i)) - i // 2 for i in range(n))"),
    ("0..2", "all(sum(a[j] == 1 for j in range(i)) <= sum(a[j] == 0 for j in range(i)) for i in range(n, 0, -1))"),
    ("0..2", "all(a[i] != 2 or any(a[j] == 1 for j in range(i)) for i in range(n))"),
    ("0..n-1", "all_different(a[i] for i in range(n)) and all(a[i] in [i - 2, i, i + 1] for i in range(n))"),
];

#[test]
fn a_refined_plan_counts_what_a_plain_one_does() {
    let mut narrower = 0;
    random::check(60, |mut rng| {
        let (range, rule) = rng.choice(RUNNING).unwrap();
        let text = format!(
            "[params]\nn = {}\n[vars]\n'a[range(n)]' = '{range}'\n[constraints]\nrule = '{rule}'\nlast = 'a[n - 1] != {}'",
            rng.usize(8..36),
            rng.usize(..3)
        );
        narrower += ask(&text, |question| {
            let (instance, pace) = (question.instance().unwrap(), Pace::alone(question));
            let refined = order(question, 0).refined(&Domains::new(instance, &pace).unwrap());
            let plans = [refined, order(question, 0)].map(|order| Plan::new(instance, order, &pace).unwrap());
            let ends = plans
                .each_ref()
                .map(|plan| plain_sweep(plan, plan.sequence.len(), usize::MAX).0.states.into_values().collect_vec());
            assert_eq!(ends[0], ends[1], "{text}");
            usize::from(2.0 * plans[0].width() < plans[1].width())
        });
    });
    assert!(narrower > 20, "{narrower}");
}

fn with_helpers(rng: &mut Rng) -> String {
    let rule = pick(
        rng,
        &[
            "all(q[c] == all(h[c] == h[d] for d in moves(c, 'king')) for c in cells)",
            "all(q[c] == (sum(h[d] for d in moves(c, 'edge')) % 2 == 1) for c in cells)",
            "all(h[c] != h[d] or not (q[c] and q[d]) for c, d in links('king'))",
            "all(q[c] == any(h[d] > h[c] for d in moves(c, 'edge')) for c in cells)",
            "connected([c for c in cells if q[c] or h[c] == 1], 'edge') and sum(h[c] == 1 for c in cells) <= 1",
        ],
    );
    let goal = pick(
        rng,
        &[
            "",
            "",
            "[goal]\nmaximize = 'sum(q[c] for c in cells)'",
            "[goal]\nmaximize = 'sum(h[c] - q[c] for c in cells)'",
        ],
    );
    format!(
        "[board]\nsize = [{}, {}]\n[helpers]\nh = '0..{}'\n[vars]\nq = 'bool'\n[constraints]\nrule = \"{rule}\"\n{goal}",
        rng.usize(1..3),
        rng.usize(2..5),
        rng.usize(1..3)
    )
}

#[test]
fn a_count_with_helpers_is_that_of_enumeration() {
    let mut swept = 0;
    random::check(80, |mut rng| {
        let text = with_helpers(&mut rng);
        let model = random::model(&text);
        let by = rng.bool().then(|| "sum(q[c] for c in cells)".to_owned());
        let options = Options { by, up_to_symmetry: rng.bool(), seed: rng.u64(..3), ..on_one_thread() };
        let counted = count(&model, &Options { engine: Engine::Frontier, ..options.clone() }).unwrap();
        swept += usize::from(counted.engine == "frontier");
        let expected = facts(count(&model, &Options { engine: Engine::Sat, ..options.clone() }));
        assert_eq!(facts(Ok(counted)), expected, "up to symmetry {}\n{text}", options.up_to_symmetry);
    });
    assert!(swept > 60, "{swept}");
}

#[test]
fn helpers_that_only_name_a_reason_change_no_count_on_a_long_strip() {
    let model = |helpers: &str, rule: &str| {
        let text = format!("[board]\nsize = [3, 40]\n{helpers}[vars]\nq = 'bool'\n[constraints]\nrule = \"{rule}\"");
        facts(count(&random::model(&text), &Options { engine: Engine::Frontier, ..on_one_thread() })).unwrap()
    };
    let direct = model("", "all(q[c] or any(q[d] for d in moves(c, 'edge')) for c in cells)");
    let guessed = model(
        "[helpers]\nh = '0..4'\n",
        "all(any(h[c] == i and q[d] for i, d in enumerate([c] + moves(c, 'edge'))) for c in cells)",
    );
    assert_eq!(direct, guessed);
}

#[test]
fn refined_plans_are_frozen_because_layers_and_jobs_refer_to_them() {
    let digests = RUNNING.map(|(range, rule)| {
        let text = format!("[params]\nn = 30\n[vars]\n'a[range(n)]' = '{range}'\n[constraints]\nrule = '{rule}'");
        ask(&text, |question| {
            let instance = question.instance().unwrap();
            let pace = Pace::alone(question);
            let refined = order(question, 0).refined(&Domains::new(instance, &pace).unwrap());
            Plan::new(instance, refined, &pace).unwrap().digest()
        })
    });
    insta::assert_snapshot!(digests.join("\n"));
}
