use quadrille_engines::Pace;
use quadrille_engines::frontier::sweep::FrontierSweep;
use quadrille_model::diagnostic::Result;
use quadrille_run::{Engine, Options, Outcome, Verdict};
use quadrille_testing::{self as random, ask, built_in, on_one_thread};

use crate::commands::{by_engine, count, solve};
use crate::sweeps::{as_map, first_layer, plain_sweep, planned};

/// What two engines must agree on. An error is one of the model, or of the expression that is counted by.
pub fn facts(outcome: Result<Outcome>) -> Option<String> {
    let outcome = outcome.ok()?;
    let optimum = if let Verdict::Counted { optimum, .. } = &outcome.verdict { optimum.as_ref() } else { None };
    let tally = outcome.tally().map(|tally| (&tally.by, &tally.group_order, tally.witnesses.as_ref().map(Vec::len)));
    Some(format!("{outcome:?} {optimum:?} {tally:?}"))
}

#[test]
fn counts_optima_and_distributions_are_those_of_enumeration() {
    let (mut swept, mut spread) = (0, 0);
    random::check(900, |mut rng| {
        let text = random::any_vars(&mut rng);
        let text = if rng.bool() { text.split("[goal]").next().unwrap() } else { &text };
        let (model, mut options) = (random::model(text), on_one_thread());
        (options.list, options.up_to_symmetry) = (rng.u8(..3) == 0, rng.bool());
        let by = ["sum(q[c] for c in cells) - s", "max(q[c] for c in cells) * 3", "distinct(t[i] for i in each)"];
        options.by = rng.bool().then(|| by[if text.contains("each") { 2 } else { rng.usize(..2) }].to_owned());
        let frontier = Options { engine: Engine::Frontier, seed: rng.u64(..6), ..options.clone() };
        let counted = count(&model, &frontier);
        swept += usize::from(counted.as_ref().is_ok_and(|outcome| outcome.engine == "frontier"));
        spread += usize::from(
            counted
                .as_ref()
                .is_ok_and(|outcome| outcome.tally().is_some_and(|tally| tally.by.iter().flatten().count() > 1)),
        );
        let expected = facts(count(&model, &Options { engine: Engine::Sat, ..options.clone() }));
        assert!(expected.is_some() || options.by.is_some(), "{text}");
        assert_eq!(facts(counted), expected, "by {:?}, up to symmetry {}\n{text}", options.by, options.up_to_symmetry);
        let solved = [Engine::Frontier, Engine::Sat].map(|engine| facts(solve(&model, &by_engine(engine))).unwrap());
        assert_eq!(solved[0], solved[1], "{text}");
    });
    assert!(swept > 500 && spread > 50, "{swept} {spread}");
}

/// Strips that are long enough for their rows to be played again, and for counts of several words.
fn strip(rng: &mut random::Rng) -> String {
    let rules = [
        "all(not (q[c] and q[d]) for c in cells for d in moves(c, 'king'))",
        "all(q[c] or any(q[d] for d in moves(c, 'edge')) for c in cells)",
        "connected([c for c in cells if q[c]], 'edge')",
        "sum(q[c] and q[d] for c, d in links('edge')) % 3 == 1",
        "not acyclic(e for e in links('edge') if q[e[0]] and q[e[1]])",
        "path(e for e in links('edge') if q[e[0]] and q[e[1]])",
        "all(sum(q[d] for d in moves(c, 'edge')) % 2 == q[c] for c in cells) or any(q[c] != q[d] for c, d in links('knight'))",
    ];
    let (rule, wrap) = (random::pick(rng, &rules), random::pick(rng, &["false", "['x']"]));
    let goal = random::pick(rng, &["", "[goal]\nmaximize = 'sum(q[x, y] * (x % 2) for x, y in cells)'"]);
    format!(
        "[board]\nsize = [{}, {}]\nwrap = {wrap}\n[vars]\nq = 'bool'\n[constraints]\nrule = \"{rule}\"\n{goal}",
        rng.u8(3..5),
        rng.u8(8..70)
    )
}

#[test]
fn a_sweep_with_replay_gives_what_a_map_of_big_numbers_does() {
    let mut replayed = 0;
    random::check(60, |mut rng| {
        let text = strip(&mut rng);
        replayed += planned(&text, 0, |question, plan| {
            let pace = Pace::alone(question);
            let mut layer = first_layer(question, plan);
            let (plain, visited) = plain_sweep(plan, plan.sequence.len(), usize::MAX);
            let mut sweep = FrontierSweep::new(plan, &pace, true);
            sweep.run(&mut layer, plan.sequence.len(), &mut |_| 0).unwrap();
            assert_eq!(as_map(&layer), plain.states, "{text}");
            usize::from(sweep.visited < visited)
        });
    });
    assert!(replayed >= 25, "{replayed}");
}

#[test]
fn plans_are_frozen_because_layers_and_jobs_refer_to_them() {
    let digests = ["A006506", "A059525", "A003763", "A007341", "A174249", "A075458"]
        .map(|name| format!("{name}: {}", planned(&built_in(name), 0, |_, plan| plan.digest())));
    insta::assert_snapshot!(digests.join("\n"));
}

#[test]
fn strips_bound_the_optimum_and_neighbourhoods_keep_a_solution() {
    let (mut useful, mut improved) = (0, 0);
    random::check(400, |mut rng| {
        let (text, height, has_margin) = (random::any_vars(&mut rng), rng.usize(1..3), rng.bool());
        ask(&text, |question| {
            let (instance, plain) = (question.instance().unwrap(), random::plain_solutions(question));
            let (score, best) = (instance.goal().unwrap(), plain.iter().map(|solution| solution.1).max());
            let bound = quadrille_engines::frontier::pieces::Strips::new(instance, score)
                .bound(height, has_margin, &Pace::alone(question))
                .unwrap();
            assert!(bound >= best, "{text}");
            useful += usize::from(bound < Some(instance.graph.bounds(score).1));
            let (mut neighbourhoods, mut rng) =
                (quadrille_engines::frontier::Neighbourhoods::new(instance), fastrand::Rng::with_seed(height as u64));
            for (board, score) in plain.iter().take(4) {
                let found = neighbourhoods.improve(question, board, &mut rng).unwrap().0.unwrap();
                let own =
                    plain.iter().find(|solution| solution.0 == found).unwrap_or_else(|| panic!("{found:?}\n{text}")).1;
                assert!(own >= *score, "{text}");
                improved += usize::from(own > *score);
            }
        });
    });
    assert!(useful > 50 && improved > 50, "{useful} {improved}");
}
