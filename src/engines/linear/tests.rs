use itertools::Itertools;

use super::{Clock, relax, rows::rows};
use crate::ir::Interpreter;
use crate::random::{self, ask, plain_solutions};

#[test]
fn every_solution_meets_every_row_and_the_bound() {
    let (mut tight, mut useful) = (0, 0);
    random::check(500, |mut rng| {
        let text = random::any_vars(&mut rng);
        ask(&text, |question| {
            let (instance, plain) = (question.problem.kind.instance(question).unwrap(), plain_solutions(question));
            let rows = rows(instance, question.budget).unwrap();
            for (values, _) in &plain {
                let mut interpreter = Interpreter::new(&instance.graph, values);
                assert!(rows.iter().all(|row| interpreter.sum(row) >= 0), "{values:?}\n{text}");
            }
            let relaxed = relax(instance, &mut Clock::new(question.budget, &|_| Ok(()))).unwrap();
            if let Some(((bound, _), best)) = relaxed.zip(plain.iter().map(|solution| solution.1).max()) {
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
    let rows = ask(&text, |question| rows(question.problem.kind.instance(question).unwrap(), question.budget).unwrap());
    insta::assert_snapshot!(rows.iter().map(|row| format!("{:?} + {}", row.terms(), row.offset)).join("\n"));
}
