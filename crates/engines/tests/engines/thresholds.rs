//! The searches for thresholds, against trying every stage.

use quadrille_engines::threshold::ThresholdKind;
use quadrille_engines::vars::VarsKind;
use quadrille_model::problem::{Problem, Rules};
use quadrille_run::{Command, Engine, Kind, Options, Status};
use quadrille_testing as random;

fn kind(problem: &Problem) -> &'static dyn Kind {
    if let Rules::Threshold(_) = problem.rules { &ThresholdKind } else { &VarsKind }
}

/// Solutions exist exactly at the values of m that are not in `gaps`. With `is_nested`, one also serves the earlier values.
fn model(key: &str, first: i64, gaps: &[i64], is_nested: bool, is_monotone: bool) -> String {
    let last = if is_nested { "True" } else { "q[m] and not q[m - 1]" };
    format!(
        "[params]\nm = {first}\n[vars]\n'q[range(-3, m + 1)]' = 'bool'\n[constraints]\nlast = '{last}'\n\
         gap = 'all(q[i] and not q[i] for i in {gaps:?} if i == m)'\n[goal]\n{key} = 'm'\nmonotone = {is_monotone}"
    )
}

#[test]
fn a_threshold_is_the_first_whatever_lies_beyond_it() {
    random::check(120, |mut rng| {
        let first = rng.i64(-2..=3);
        let threshold = first + if rng.bool() { rng.i64(0..4) } else { rng.i64(0..150) };
        let is_monotone = rng.u8(..3) == 0;
        let is_feasible = rng.bool();
        let beyond = |rng: &mut random::Rng, stage: i64| {
            stage == threshold || (stage > threshold && (is_monotone || rng.bool()))
        };
        let gaps: Vec<i64> = (first..400).filter(|&stage| beyond(&mut rng, stage) != is_feasible).collect();
        let key = if is_feasible { "first_feasible" } else { "first_infeasible" };
        let text = model(key, first, &gaps, rng.u8(..4) > 0, is_monotone);

        let target = (rng.u8(..3) == 0).then(|| threshold + rng.i64(-2..=2));
        let options = match rng.u8(..4) {
            0 => Options { cubes: Some(rng.usize(1..4)), ..random::on_one_thread() },
            1 => Options { engine: Engine::Frontier, ..random::on_one_thread() },
            _ => random::on_one_thread(),
        };
        let options = Options { target: target.map(Into::into), ..options };
        let outcome = random::answer(kind, Command::Solve, &random::model(&text), &options);
        let outcome = outcome.unwrap_or_else(|error| panic!("{error}\n{text}"));
        match target {
            None => assert_eq!(
                (outcome.status(), outcome.value()),
                (Status::Optimal, Some(threshold.to_string())),
                "{text}"
            ),
            Some(target) => {
                let is_reached = if is_feasible { threshold <= target } else { threshold >= target };
                let status = if is_reached { Status::Satisfiable } else { Status::Infeasible };
                assert_eq!(outcome.status(), status, "target {target}\n{text}");
            }
        }
    });
}
