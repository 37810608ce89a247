use itertools::Itertools;

use quadrille_check::dual::Relaxation;
use quadrille_engines::Clock;
use quadrille_engines::linear::dive::Diver;
use quadrille_engines::linear::{best_dual, whole};
use quadrille_model::ir::{Interpreter, Linear};
use quadrille_run::Question;
use quadrille_testing::{self as random, ask, plain_solutions};

fn rows(question: Question) -> Vec<Linear> {
    Relaxation::new(question.instance().unwrap(), question.budget).unwrap().rows().to_vec()
}

#[test]
fn every_solution_meets_every_row_and_the_bound() {
    let (mut tight, mut useful) = (0, 0);
    random::check(500, |mut rng| {
        let text = random::any_vars(&mut rng);
        ask(&text, |question| {
            let (instance, plain) = (question.instance().unwrap(), plain_solutions(question));
            let rows = rows(question);
            for (values, _) in &plain {
                let mut interpreter = Interpreter::new(&instance.graph, values);
                assert!(rows.iter().all(|row| interpreter.sum(row) >= 0), "{values:?}\n{text}");
            }
            let relaxation = Relaxation::new(instance, question.budget).unwrap();
            let dual = best_dual(&relaxation, &mut Clock::new(question.budget, &|_| Ok(()))).unwrap();
            let bound = dual.map(|dual| whole(&relaxation.check(&dual).unwrap()));
            if let Some((bound, best)) = bound.zip(plain.iter().map(|solution| solution.1).max()) {
                assert!(bound >= best, "{text}");
                tight += usize::from(bound == best);
                useful += usize::from(bound < instance.graph.bounds(instance.goal().unwrap()).1);
            }
        });
    });
    assert!(tight > 100 && useful > 30, "{tight} {useful}");
}

#[test]
fn the_rows_are_frozen_because_certificates_name_them() {
    let rules = "a = \"all(not (q[c] and q[d]) for c in cells for d in moves(c, 'king'))\"\n\
                 b = 'q[0, 0] or s >= 2 or s * t == 3'\nc = 'max(s, t // 2) + (s if q[1, 1] else t) <= 4'";
    let text = format!(
        "[board]\nsize = 2\n[vars]\nq = 'bool'\n[scalars]\ns = '0..3'\nt = '-1..4'\n[constraints]\n{rules}\n[goal]\nmaximize = 's'"
    );
    let rows = ask(&text, rows);
    insta::assert_snapshot!(rows.iter().map(|row| format!("{:?} + {}", row.terms(), row.offset)).join("\n"));
}

#[test]
fn a_dive_gives_only_solutions_and_their_scores() {
    let mut boards = 0;
    random::check(60, |mut rng| {
        let (piece, size) = (random::pick(&mut rng, &["queen", "rook", "bishop"]), rng.usize(2..5));
        let text = format!(
            "[board]\nsize = {size}\nwhere = 'x + y < {}'\n[vars]\nq = 'bool'\n[constraints]\n\
             a = \"all(sum(q[c] for c in line) <= 1 for line in lines('{piece}'))\"\n[goal]\nmaximize = '3 + sum(q[c] for c in cells)'",
            rng.usize(2..5)
        );
        let (seed, retreats, beyond) = (rng.u64(..), rng.usize(..3), rng.i64(0..2));
        ask(&text, |question| {
            let (instance, plain) = (question.instance().unwrap(), plain_solutions(question));
            let (rows, clock) = (rows(question), &mut Clock::new(question.budget, &|_| Ok(())));
            let diver = Diver::new((instance, instance.goal().unwrap(), &rows), Default::default(), clock);
            let wanted = plain.iter().map(|solution| solution.1).max().unwrap() + i128::from(beyond);
            let found =
                diver.unwrap().unwrap().dive(wanted, retreats, &mut fastrand::Rng::with_seed(seed), clock).unwrap();
            boards += found
                .into_iter()
                .inspect(|(score, values)| assert!(plain.contains(&(values.clone(), *score)), "{text}"))
                .count();
        });
    });
    assert!(boards > 30, "{boards}");
}

#[test]
fn the_rows_that_count_values_are_frozen() {
    let rows = ask(
        "vars = { 'a[range(3)]' = '1..2' }\nconstraints = { apart = 'all_different(a[i] for i in range(3))' }",
        rows,
    );
    insta::assert_snapshot!(rows.iter().map(|row| format!("{:?} + {}", row.terms(), row.offset)).join("\n"));
}
