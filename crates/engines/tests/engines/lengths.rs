use std::time::Duration;

use dashu_int::IBig;
use dashu_ratio::RBig;
use itertools::Itertools;

use quadrille_check::sweep::board::Sweeps;
use quadrille_check::sweep::{Asked, Room};
use quadrille_engines::lengths::factors::factored;
use quadrille_engines::vars::VarsKind;
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{ErrorKind, Result};
use quadrille_model::lang::Model;
use quadrille_run::{Command, Engine, Options, Outcome, Session, Status};
use quadrille_testing::{self as random, ask, on_one_thread};

use crate::commands::{count, solve};

/// The limits end the rare large case, which is then passed over.
fn small() -> Options {
    Options { memory: Some(1 << 20), time_limit: Some(Duration::from_secs(1)), ..on_one_thread() }
}

fn at(model: &Model, length: i64) -> Model {
    model.clone().with_param("n", length).unwrap()
}

/// The term of a plain run, unless that is stopped.
fn term(outcome: &Outcome) -> Option<Option<RBig>> {
    match outcome.status() {
        Status::Stopped => None,
        Status::Satisfiable => Some(Some(RBig::ZERO)),
        _ => Some(outcome.rational()),
    }
}

/// Has the theorem agree with plain runs of the frontier engine. Gives how many lengths were compared.
/// A refusal or a stop gives `None`.
pub fn compare(text: &str, counts: bool, up_to_symmetry: bool, lengths: &[i64]) -> Option<usize> {
    let model = random::model(text);
    let answer: fn(&Model, &Options) -> Result<Outcome> = if counts { count } else { solve };
    let options = Options { up_to_symmetry, ..small() };
    let proved = match answer(&model, &Options { for_all: Some("n".into()), ..options.clone() }) {
        Err(error) if error.kind() == ErrorKind::Input => {
            let is_own_fault =
                ["not alike", "not those of the model"].iter().any(|words| error.message().contains(words));
            assert!(!is_own_fault, "{error}\n{text}");
            return None;
        }
        proved => proved.unwrap_or_else(|error| panic!("{error}\n{text}")),
    };
    let statement = &proved.theorem()?.statement;
    let mut compared = 0;
    for &length in lengths {
        let plain = answer(&at(&model, length), &Options { engine: Engine::Frontier, ..options.clone() });
        let plain = plain.unwrap_or_else(|error| panic!("{error}\n{text}"));
        let Some(expected) = term(&plain) else { break };
        let own = statement.terms().nth(length as usize - 1).unwrap().map(RBig::from);
        assert_eq!(own, expected, "n = {length}, counts: {counts}\n{text}");
        compared += 1;
    }
    Some(compared)
}

#[test]
fn a_theorem_agrees_with_plain_runs_far_past_its_first_lengths() {
    let mut far = 0;
    random::check(150, |mut rng| {
        let text = random::any_strip(&mut rng, false);
        let lengths = [1, 2, 3, 5, 8, 13, 14, 15, rng.i64(40..60)];
        far += usize::from(compare(&text, rng.bool(), false, &lengths) == Some(lengths.len()));
    });
    assert!(far > 80, "{far}");
}

#[test]
fn a_planted_use_of_a_position_or_the_length_is_refused_or_leaves_the_theorem_true() {
    let (mut proved, mut refused) = (0, 0);
    random::check(150, |mut rng| {
        let text = random::any_strip(&mut rng, true);
        match compare(&text, rng.bool(), false, &[1, 2, 4, 7, 12, 17, 22, 23, rng.i64(40..70)]) {
            Some(_) => proved += 1,
            None => refused += 1,
        }
    });
    assert!(proved > 40 && refused > 25, "{proved} {refused}");
}

#[test]
fn a_theorem_up_to_symmetry_agrees_with_plain_runs() {
    let mut proved = 0;
    random::check(20, |mut rng| {
        let text = random::symmetric_strip(&mut rng);
        // With helpers, a plain run has to list every solution.
        let lengths: &[i64] = if text.contains("helpers") { &[1, 2] } else { &[1, 2, 3, 4, 9, 20, 21, 46, 47] };
        proved += usize::from(compare(&text, true, true, lengths) == Some(lengths.len()));
    });
    assert!(proved > 10, "{proved}");
}

#[test]
fn a_sweep_in_one_pass_gives_what_plain_runs_do() {
    let mut passed = 0;
    random::check(30, |mut rng| {
        let text = random::any_strip(&mut rng, false);
        let command = if rng.bool() { Command::Count } else { Command::Solve };
        let settings = (2..24).map(|length| at(&random::model(&text), length)).collect_vec();
        let options = Options { memory: Some(8 << 20), ..on_one_thread() };
        let session = Session::new(command, &settings, &options, random::register(|_| &VarsKind)).unwrap();
        let plain = Options { engine: Engine::Frontier, ..small() };
        for model in &settings {
            let Ok(expected) = random::answer(|_| &VarsKind, command, model, &plain) else { return };
            let Some(expected_term) = term(&expected) else { return };
            let own = session.ask(model, |question| question.answer_plainly()).unwrap();
            assert_eq!((term(&own), own.optimum()), (Some(expected_term), expected.optimum()), "{text}");
            passed += usize::from(own.assumes() == ["uniformity"]);
        }
    });
    assert!(passed > 100, "{passed}");
}

#[test]
fn the_checkers_sweep_counts_what_enumeration_does_in_any_order() {
    let mut swept = 0;
    random::check(500, |mut rng| {
        let text = random::any_vars(&mut rng);
        let text = if rng.bool() { text.split("[goal]").next().unwrap() } else { &text };
        let asked = Asked { counts: true, up_to_symmetry: rng.u8(..3) == 2 };
        let seed = rng.u64(..);
        let best: Result<_> = ask(text, |question| {
            let mut order = (0..question.problem.vars().variables.slots()).collect_vec();
            fastrand::Rng::with_seed(seed).shuffle(&mut order);
            let best = Sweeps::new(question.problem, &order, asked, question.budget)?
                .run(Room { budget: question.budget, memory: usize::MAX })?;
            let optimum = best
                .score()
                .filter(|_| question.problem.sense().is_some())
                .map(|score| score * question.problem.sign());
            Ok((RBig::from(best.ways), optimum.map(RBig::from)))
        });
        let options = Options { engine: Engine::Sat, up_to_symmetry: asked.up_to_symmetry, ..on_one_thread() };
        match (best, count(&random::model(text), &options)) {
            (Ok((ways, optimum)), Ok(listed)) => {
                assert_eq!((Some(ways), optimum.as_ref()), (listed.rational(), listed.optimum()), "{text}");
                swept += 1;
            }
            (Err(error), _) => assert!(error.message().contains("a sweep cannot count"), "{error}\n{text}"),
            (_, Err(error)) => panic!("{error}\n{text}"),
        }
    });
    assert!(swept > 300, "{swept}");
}

#[test]
fn a_product_is_taken_apart_into_at_least_its_factors() {
    let times = |a: &Vec<IBig>, b: &Vec<IBig>| {
        let coefficient = |at: usize| (0..=at).filter_map(|own| Some(a.get(own)? * b.get(at - own)?)).sum();
        (0..a.len() + b.len() - 1).map(coefficient).collect_vec()
    };
    random::check(100, |mut rng| {
        let mut factor = || {
            let middle = (0..rng.usize(..5)).map(|_| rng.i32(-4..=4)).collect_vec();
            [vec![rng.i32(1..=3)], middle, vec![2 * rng.i32(0..=1) - 1]]
                .concat()
                .into_iter()
                .map(IBig::from)
                .collect_vec()
        };
        let made = [factor(), factor(), factor()];
        let whole =
            [&made[0], &made[0], &made[1], &made[2]].into_iter().fold(vec![IBig::ONE], |whole, own| times(&whole, own));
        let found = factored(&whole, &Budget::unlimited()).unwrap();
        let repeated =
            found.iter().flat_map(|(own, exponent)| std::iter::repeat_n(own, *exponent as usize)).collect_vec();
        assert!(repeated.len() >= 4, "{made:?} {found:?}");
        assert_eq!(repeated.into_iter().fold(vec![IBig::ONE], |whole, own| times(&whole, own)), whole);
    });
}
