//! Leaps, mirror images and residues, against a plain sweep.

use dashu_int::UBig;
use itertools::Itertools;

use quadrille_engines::Pace;
use quadrille_engines::frontier::leap::Style;
use quadrille_engines::frontier::mirror::{Mirrors, symmetries};
use quadrille_engines::frontier::residues::Residues;
use quadrille_engines::frontier::sweep::FrontierSweep;
use quadrille_run::machine::Vectors;
use quadrille_testing::{self as random, Rng, pick};

use crate::sweeps::{as_map, first_layer, order, plain_sweep, planned};

/// Rules that every symmetry of the board keeps.
const ON_CELLS: [&str; 7] = [
    "all(not (q[c] and q[d]) for c, d in links('edge'))",
    "all(not (q[c] and q[d]) for c, d in links('king'))",
    "all(not (q[c] and q[d]) for c, d in links('leap(1, 1)'))",
    "all(q[c] or any(q[d] for d in moves(c, 'edge')) for c in cells)",
    "all(sum(q[d] for d in moves(c, 'edge')) != 2 for c in cells)",
    "all(sum(q[c] for c in line) <= 2 for line in lines('rook'))",
    "all(not (q[c] and q[d]) for c, d in links('edge')) and sum(q[c] for c in cells) % 3 == 1",
];

const ON_LINKS: [&str; 9] = [
    "cycle(chosen)",
    "path(chosen)",
    "path(chosen, cells[0], cells[-1])",
    "acyclic(chosen)",
    "connected(cells, chosen) and acyclic(chosen)",
    "connected([d for e in chosen for d in e], wires)",
    "cycle(chosen) and all(sum(on[link(c, d)] for d in moves(c, 'edge')) == 2 for c in cells)",
    "not acyclic(chosen)",
    "cycle(chosen) or connected(cells, chosen)",
];

const GOALS: [&str; 3] =
    ["", "[goal]\nmaximize = 'sum(q[c] for c in cells)'", "[goal]\nminimize = 'sum(q[c] for c in cells)'"];

fn board(rng: &mut Rng, width: usize, height: usize) -> String {
    format!("[board]\nsize = [{width}, {height}]\nwrap = {}\n", pick(rng, &["false", "false", "true", "['x']"]))
}

fn on_cells(rng: &mut Rng, rules: &[&str], width: usize, height: usize) -> String {
    let board = board(rng, width, height);
    format!("{board}[vars]\nq = 'bool'\n[constraints]\nrule = \"{}\"\n{}", pick(rng, rules), pick(rng, &GOALS))
}

/// Some are so wide that the labels of a state take two words.
fn any_model(rng: &mut Rng) -> String {
    let (width, height) = if rng.u8(..4) == 0 { (rng.usize(13..17), 3) } else { (rng.usize(3..7), rng.usize(3..25)) };
    match rng.u8(..5) {
        0 => on_cells(rng, &ON_CELLS, width, height),
        1 => on_cells(
            rng,
            &["connected([c for c in cells if q[c]], 'edge')", "connected([c for c in cells if q[c]], 'king')"],
            width,
            height,
        ),
        _ => format!(
            "{}[define]\nwires = \"links('edge')\"\nchosen = '[e for e in wires if on[e]]'\n[vars]\n'on[wires]' = 'bool'\n\
             [constraints]\nrule = \"{}\"\n{}",
            board(rng, width, height),
            pick(rng, &ON_LINKS),
            pick(rng, &["", "[goal]\nmaximize = 'sum(on[e] * (e[0][0] % 3 - 1) for e in wires)'"]),
        ),
    }
}

/// Every layer leaps.
fn eager(rng: &mut Rng) -> Style {
    let steps = (rng.u8(..4) > 0).then(|| rng.usize(1..8));
    Style { least_states: 1, steps, vectors: rng.choice(Vectors::available()).unwrap() }
}

#[test]
fn leaps_give_the_layers_of_a_plain_sweep() {
    let mut large = 0;
    random::check(250, |mut rng| {
        let text = any_model(&mut rng);
        let (style, threads, number) = (eager(&mut rng), rng.usize(1..4), rng.usize(..4));
        let part = rng.usize(1..5).min(3);
        large += planned(&text, number, |question, plan| {
            let (plain, _) = plain_sweep(plan, plan.sequence.len() * part / 3, 1500);
            let pace = Pace::new(question, question.budget, threads, None);
            let mut layer = first_layer(question, plan);
            let mut sweep = FrontierSweep::new(plan, &pace, false);
            sweep.leaper.style = style;
            sweep.run(&mut layer, plain.step, &mut |_| 0).unwrap();
            assert!(as_map(&layer) == plain.states, "order {number}, {:?} steps\n{text}", style.steps);
            usize::from(plain.states.len() > 100)
        });
    });
    assert!(large > 100, "{large}");
}

#[test]
fn mirror_images_leave_fewer_states_and_the_same_end() {
    let mut merged = 0;
    random::check(150, |mut rng| {
        let (width, height) = (rng.usize(3..6), rng.usize(4..7));
        let text = on_cells(&mut rng, &ON_CELLS, width, height);
        let number = rng.usize(..4);
        let style = if rng.bool() { eager(&mut rng) } else { Style::default() };
        merged += planned(&text, number, |question, plan| {
            let (instance, pace) = (question.instance().unwrap(), Pace::alone(question));
            let found = symmetries(instance, &order(question, number), question.budget).unwrap();
            if plan.has_own_variables || plan.width() > 24.0 {
                return 0;
            }
            let mirrors = Mirrors::new(instance, order(question, number), &found, &pace).unwrap();
            let [with, without] = [Some(&mirrors), None].map(|mirrors| {
                let mut layer = first_layer(question, plan);
                let mut sweep = FrontierSweep::new(plan, &pace, false);
                sweep.leaper.style = style;
                sweep.mirrors = mirrors;
                sweep.run(&mut layer, plan.sequence.len(), &mut |_| 0).unwrap();
                (as_map(&layer), sweep.visited)
            });
            assert_eq!(with.0, without.0, "order {number}\n{text}");
            usize::from(with.1 < without.1)
        });
    });
    assert!(merged > 40, "{merged}");
}

#[test]
fn residues_stay_short_and_add_up_to_the_count() {
    random::check(30, |mut rng| {
        let (width, height) = (rng.usize(3..5), rng.usize(60..90));
        let text = on_cells(&mut rng, &ON_CELLS[..4], width, height).replace("true", "false");
        let style = if rng.bool() { eager(&mut rng) } else { Style::default() };
        let limbs = rng.usize(1..3);
        planned(&text, 0, |question, plan| {
            let (plain, _) = plain_sweep(plan, plan.sequence.len(), usize::MAX);
            let residues = Residues::new(limbs, (width * height + 1).div_ceil(64 * limbs));
            let pace = Pace::alone(question);
            let mut total = UBig::ZERO;
            for (rank, &modulus) in residues.moduli.iter().enumerate() {
                let mut layer = first_layer(question, plan);
                layer.values.modulus = Some(modulus);
                let mut sweep = FrontierSweep::new(plan, &pace, true);
                sweep.leaper.style = style;
                sweep.run(&mut layer, plan.sequence.len(), &mut |_| 0).unwrap();
                assert!(layer.values.limbs <= limbs + 1);
                total += residues.part(rank, &layer.values.count(0));
            }
            assert_eq!(total % &residues.product, plain.states.into_values().exactly_one().unwrap().1, "{text}");
        });
    });
}

#[test]
fn the_moduli_are_frozen_because_jobs_refer_to_them() {
    let gaps = |limbs| Residues::new(limbs, 8).moduli.iter().map(|modulus| modulus.gap).join(" ");
    insta::assert_snapshot!([1, 2, 3].map(gaps).join("\n"));
}

#[test]
fn a_long_strip_with_large_layers_leaps_and_then_is_played_again() {
    let text = "[board]\nsize = [6, 150]\n[vars]\nq = 'bool'\n[constraints]\nrule = \"connected([c for c in cells if q[c]], 'edge')\"";
    planned(text, 0, |question, plan| {
        let (plain, visited) = plain_sweep(plan, plan.sequence.len(), usize::MAX);
        let pace = Pace::alone(question);
        let mut layer = first_layer(question, plan);
        let mut sweep = FrontierSweep::new(plan, &pace, true);
        sweep.leaper.style = Style { least_states: 20, steps: Some(2), ..Style::default() };
        sweep.run(&mut layer, plan.sequence.len(), &mut |_| 0).unwrap();
        assert_eq!(as_map(&layer), plain.states);
        assert!(sweep.leaper.bytes > 0 && 4 * sweep.visited < visited, "{} of {visited}", sweep.visited);
    });
}
