//! Counting by direct search.

use std::collections::BTreeSet;

use itertools::Itertools;

use quadrille_engines::Pace;
use quadrille_engines::enumerate::Subtrees;
use quadrille_run::machine::Vectors;
use quadrille_run::{Divisible, Engine, Options, Outcome, Partial};
use quadrille_testing::{self as random, Rng, ask, on_one_thread, pick, plain_solutions};

use crate::commands::count;
use crate::frontier::facts;

#[test]
fn counts_classes_and_lists_are_those_of_a_solver() {
    let mut searched = 0;
    random::check(700, |mut rng| {
        let text = random::any_vars(&mut rng);
        let text = if rng.bool() { text.split("[goal]").next().unwrap() } else { &text };
        let model = random::model(text);
        let by = if text.contains("each") { "distinct(t[i] for i in each)" } else { "sum(q[c] for c in cells) - s" };
        let options = Options {
            list: rng.u8(..3) == 0,
            up_to_symmetry: rng.u8(..3) == 0,
            by: (rng.u8(..3) == 0).then(|| by.to_owned()),
            ..on_one_thread()
        };
        let counted =
            count(&model, &Options { engine: Engine::Search, threads: Some(rng.usize(1..3)), ..options.clone() });
        searched += usize::from(counted.as_ref().is_ok_and(|outcome| outcome.engine == "search"));
        let expected = count(&model, &Options { engine: Engine::Sat, ..options.clone() });
        if let (Ok(own), Ok(other), false) = (&counted, &expected, options.up_to_symmetry || text.contains("helpers")) {
            assert_eq!(listed(own), listed(other), "{text}");
        }
        assert_eq!(
            facts(counted),
            facts(expected),
            "by {:?}, up to symmetry {}\n{text}",
            options.by,
            options.up_to_symmetry
        );
    });
    assert!(searched > 500, "{searched}");
}

fn listed(outcome: &Outcome) -> Vec<String> {
    let boards = outcome.tally().and_then(|tally| tally.witnesses.as_ref());
    boards.into_iter().flatten().map(|board| format!("{:?}", board.witness())).collect()
}

#[test]
fn subtrees_have_the_plain_solutions_between_them() {
    random::check(200, |mut rng| {
        let text = random::any_vars(&mut rng);
        let (vectors, units, symmetry) = (rng.choice(Vectors::available()).unwrap(), rng.usize(1..40), rng.bool());
        ask(text.split("[goal]").next().unwrap(), |question| {
            let shown = question.instance().unwrap().variables.shown_slots();
            let plain: BTreeSet<_> = plain_solutions(question).into_iter().map(|own| own.0[..shown].to_vec()).collect();
            let mut work = Subtrees::new(question, None, symmetry, &Pace::alone(question)).unwrap().unwrap();
            work.tree.vectors = vectors;
            let mut all = Partial::default();
            for (number, unit) in work.plan(units, &mut Partial::default(), question.budget).unwrap().iter().enumerate()
            {
                let mut found = Partial::default();
                work.run(number, unit, &mut found, question.budget).unwrap();
                all.merge(found, 1);
            }
            let total = all.best.values().flat_map(|best| best.counts.values()).sum::<dashu_int::UBig>();
            assert_eq!(total, plain.len().into(), "{text}");
        });
    });
}

/// So many pieces that their lines are nearly full, which is where demands are implied.
fn crowded(rng: &mut Rng) -> String {
    let (width, height, room) = (rng.usize(3..7), rng.usize(3..6), rng.usize(1..3));
    let piece = pick(rng, &["rook", "queen", "bishop"]);
    let rule = match rng.u8(..3) {
        0 => format!(
            "all(not all(q[c] for c in some) for line in lines('{piece}') for some in combinations(line, {room} + 1))"
        ),
        1 => format!("all(sum(q[c] for c in line) <= {room} for line in lines('{piece}'))"),
        _ => {
            format!("all(not (q[c] and q[d]) for c, d in links('{}'))", pick(rng, &["queen + knight", "king", "rook"]))
        }
    };
    format!(
        "[board]\nsize = [{width}, {height}]\nwrap = {}\n[vars]\nq = 'bool'\n[constraints]\nrule = \"{rule}\"\n\
         full = 'sum(q[c] for c in cells) {} {}'",
        rng.u8(..5) == 0,
        pick(rng, &["==", ">="]),
        room * width.min(height) + 1 - rng.usize(..3),
    )
}

#[test]
fn crowded_boards_are_counted_as_the_frontier_counts_them() {
    let mut counts = Vec::new();
    random::check(120, |mut rng| {
        let text = crowded(&mut rng);
        let options = Options { up_to_symmetry: rng.bool(), no_symmetry: rng.u8(..4) == 0, ..on_one_thread() };
        let [searched, swept] = [Engine::Search, Engine::Frontier]
            .map(|engine| facts(count(&random::model(&text), &Options { engine, ..options.clone() })).unwrap());
        assert_eq!(searched, swept, "up to symmetry {}\n{text}", options.up_to_symmetry);
        counts.push(searched);
    });
    assert!(counts.iter().unique().count() > 40);
}
