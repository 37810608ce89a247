use itertools::Itertools;

use quadrille_engines::covers::cover::Cover;
use quadrille_engines::covers::{Strategy, TIME_SLICE, search};
use quadrille_run::{Engine, Entrant, Finish, Incumbent, Options, Question, race};
use quadrille_testing::{self as random, Rng, ask, pick, plain_solutions};

fn covering_model(rng: &mut Rng) -> String {
    let (width, height, sense) = (rng.usize(1..=4), rng.usize(1..=3), pick(rng, &["minimize", "maximize"]));
    let (taken, left) = if sense == "minimize" { ("q", "not q") } else { ("not q", "q") };
    let mut rule = |number| {
        let (piece, most) = (pick(rng, &["edge", "king", "knight", "queen", "step(1, 0)"]), rng.usize(1..3));
        let rule = match rng.usize(..6) {
            0 => format!("all(({taken}[c]) or any({taken}[d] for d in moves(c, '{piece}')) for c in cells)"),
            1 => format!("all(any({taken}[d] for d in moves(c, '{piece}')) for c in cells if moves(c, '{piece}'))"),
            2 => format!("all(sum({left}[c] for c in line) <= {most} for line in lines('queen'))"),
            3 => format!("all(sum({taken}[c] for c in line) <= 1 for line in lines('rook'))"),
            4 => format!("{left}[0, 0]"),
            _ => format!("{taken}[{}, 0]", width - 1),
        };
        format!("rule{number} = \"{rule}\"")
    };
    let (rules, cost) = ((0..2).map(&mut rule).join("\n"), rng.usize(1..4));
    format!(
        "[board]\nsize = [{width}, {height}]\n[vars]\nq = 'bool'\n[constraints]\n{rules}\n\
         [goal]\n{sense} = '5 + {cost} * sum(q[c] for c in cells)'"
    )
}

#[test]
fn each_strategy_finds_the_plain_optimum() {
    let (mut runs, mut infeasible) = ([0; 3], 0);
    random::check(400, |mut rng| {
        let text = if rng.usize(..4) > 0 { covering_model(&mut rng) } else { random::any_vars(&mut rng) };
        ask(&text, |question| {
            let Some(cover) = Cover::of(question.instance().unwrap()) else { return };
            let best = plain_solutions(question).iter().map(|solution| solution.1).max();
            for strategy in Strategy::for_cover(&cover) {
                let options = &Options { engine: Engine::Search, ..question.options.clone() };
                let mut incumbent = Incumbent::holding(Question { options, ..question }, Engine::Search, None);
                let entrant =
                    Entrant::new(Engine::Search, TIME_SLICE, |racer| search(question, &cover, strategy, racer));
                let Ok(Finish::Bounded(bound)) = race(&mut incumbent, vec![entrant], None) else {
                    panic!("no bound for\n{text}")
                };
                assert_eq!((incumbent.whole_score(), bound.score().cloned()), (best, best.map(Into::into)), "{text}");
                runs[strategy as usize] += 1;
                infeasible += usize::from(best.is_none());
            }
        });
    });
    assert!(runs.iter().all(|&runs| runs > 80) && infeasible > 3, "{runs:?} {infeasible}");
}

#[test]
fn prices_find_what_branching_does_on_boards_too_large_for_brute_force() {
    random::check(25, |mut rng| {
        let (width, height, piece) =
            (rng.usize(4..=6), rng.usize(4..=6), pick(&mut rng, &["edge", "knight", "leap(1, 1)"]));
        let apart = format!(
            "apart = \"all(not (q[c] and q[d]) for c, d in links('{}'))\"",
            pick(&mut rng, &["king", "knight"])
        );
        let text = format!(
            "[board]\nsize = [{width}, {height}]\nwrap = {}\n[vars]\nq = 'bool'\n[constraints]\n{}\n\
             met = \"all(q[c] or any(q[d] for d in moves(c, '{piece}')) for c in cells)\"\n\
             [goal]\nminimize = 'sum(q[c] for c in cells)'",
            rng.bool(),
            if rng.bool() { &apart } else { "" },
        );
        let [by_prices, by_branching] = [Strategy::Prices, Strategy::Branch].map(|strategy| {
            ask(&text, |question| {
                let cover = Cover::of(question.instance().unwrap()).unwrap();
                let mut incumbent = Incumbent::holding(question, Engine::Search, None);
                let entrant =
                    Entrant::new(Engine::Search, TIME_SLICE, |racer| search(question, &cover, strategy, racer));
                let Ok(Finish::Bounded(bound)) = race(&mut incumbent, vec![entrant], None) else { panic!("{text}") };
                (incumbent.whole_score(), bound.score().cloned())
            })
        });
        assert_eq!(by_prices, by_branching, "{text}");
    });
}
