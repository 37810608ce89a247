//! Groups of any sort, against brute force on models in which one is planted.

use std::collections::BTreeSet;

use itertools::Itertools;

use quadrille_engines::classes::{Images, Scaffold, conjugacy};
use quadrille_model::chain::{Chain, compose};
use quadrille_model::ir::{Group, UnlistedGroup};
use quadrille_run::{Engine, Options, Question, Status, symmetry};
use quadrille_testing::{self as random, Planted, ask, plain_solutions};

use crate::commands::{count, solve};
use crate::encoding::solutions;

#[test]
fn the_classes_of_a_planted_group_are_those_of_brute_force() {
    let mut large = 0;
    random::check(250, |mut rng| {
        let planted = Planted::new(&mut rng);
        let text = planted.declared();
        let best = ask(&text, plain_solutions).into_iter().max_set_by_key(|solution| solution.1);
        let classes = planted.classes(best.into_iter().map(|solution| solution.0));
        let engine = *rng.choice(&[Engine::Auto, Engine::Sat, Engine::Frontier]).unwrap();
        let options = Options {
            engine,
            up_to_symmetry: true,
            list: rng.u8(..3) == 0,
            no_symmetry: rng.u8(..5) == 0,
            ..random::on_one_thread()
        };
        let outcome = count(&random::model(&text), &options).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(outcome.value(), Some(classes.len().to_string()), "{engine:?}\n{text}");
        if options.list {
            let listed = outcome.witnesses().map(|board| board.witness().values().unwrap().to_vec()).collect_vec();
            assert!(listed.len() == classes.len() && planted.classes(listed) == classes, "{text}");
        }
        large += usize::from(ask(&text, unlisted).is_some());
    });
    assert!(large > 80, "{large}");
}

#[test]
fn breaking_keeps_a_solution_of_every_class() {
    let mut pruned = [0, 0];
    random::check(250, |mut rng| {
        let planted = Planted::new(&mut rng);
        let is_declared = rng.bool();
        let text = if is_declared { planted.declared() } else { planted.rules.clone() };
        let (plain, kept, broken) = ask(&text, |question| {
            let broken = question.breaking().unwrap().broken.iter().map(|own| own.0.clone()).collect_vec();
            (plain_solutions(question), solutions(question, None, &question.refuting_recipe(None).unwrap()), broken)
        });
        // What is found may be more than was planted, so the images are those of what was broken. Each keeps the score.
        let scores: std::collections::BTreeMap<_, _> = plain.iter().cloned().collect();
        let mut images = kept.clone();
        let mut pending = kept.iter().cloned().collect_vec();
        while let Some(values) = pending.pop() {
            for image in broken.iter().map(|mapping| mapping.image(&values)) {
                assert_eq!(scores.get(&image), Some(&scores[&values]), "{text}");
                pending.extend(images.insert(image.clone()).then_some(image));
            }
        }
        assert_eq!(images.len(), plain.len(), "{text}");
        pruned[usize::from(is_declared)] += usize::from(kept.len() < plain.len());

        let outcome =
            solve(&random::model(&text), &Options { engine: Engine::Sat, ..random::on_one_thread() }).unwrap();
        let best = scores.values().max().map(|best| if text.contains("minimize") { -best } else { *best });
        match best {
            Some(best) if text.contains("[goal]") => assert_eq!(outcome.value(), Some(best.to_string()), "{text}"),
            _ => assert_eq!(outcome.status() == Status::Satisfiable, best.is_some(), "{text}"),
        }
    });
    assert!(pruned.iter().all(|&count| count > 25), "{pruned:?}");
}

fn unlisted(question: Question) -> Option<UnlistedGroup> {
    match question.instance().unwrap().counting_group(question.budget).unwrap() {
        Group::Unlisted(group) => Some(group),
        Group::Listed(_) => None,
    }
}

/// The planted group's chain, and its members by plain closure, unless there are too many.
fn members(question: Question) -> Option<(Chain, Vec<Vec<u32>>)> {
    let UnlistedGroup { generators, points, chain } =
        unlisted(question).filter(|own| own.chain.order() <= 6000u32.into())?;
    let generators = points.permutations(&generators);
    let mut members = indexmap::IndexSet::from([(0..points.len() as u32).collect_vec()]);
    let mut next = 0;
    while let Some(known) = members.get_index(next).cloned() {
        members.extend(generators.iter().map(|generator| compose(&known, generator)));
        next += 1;
    }
    Some((chain, members.into_iter().collect()))
}

#[test]
fn chains_scaffolds_and_canonical_images_agree_with_the_listed_group() {
    let mut scaffolds = 0;
    random::check(150, |mut rng| {
        let text = Planted::new(&mut rng).declared();
        ask(&text, |question| {
            let budget = question.budget;
            let Some((chain, members)) = members(question) else { return };
            assert_eq!(chain.order(), members.len().into(), "{text}");
            assert_eq!(BTreeSet::from_iter(chain.members()), members.iter().cloned().collect(), "{text}");

            let scaffold = Scaffold::find(&chain, budget).unwrap();
            let images = Images::new(&chain);
            let image =
                |colours: &[i64], member: &[u32]| member.iter().map(|&point| colours[point as usize]).collect_vec();
            let first = (0..chain.degree()).map(|_| rng.i64(0..2)).collect_vec();
            let mut other = image(&first, rng.choice(&members).unwrap());
            if rng.bool() {
                other.swap(0, rng.usize(..chain.degree()));
            }
            let are_alike = members.iter().any(|member| image(&first, member) == other);
            let [a, b] = [&first, &other].map(|colours| images.canonical(colours.clone(), budget).unwrap());
            assert_eq!(a == b, are_alike, "{text}");

            let Some(scaffold) = scaffold else { return };
            assert_eq!(scaffold.name(&first) == scaffold.name(&other), are_alike, "{text}");
            let sizes = |classes: conjugacy::Classes| classes.into_iter().map(|class| class.1).sorted().collect_vec();
            let listed = conjugacy::of_list(&members, &chain.generators_from(0).collect_vec(), budget).unwrap();
            let sampled = conjugacy::by_sampling(&chain, &scaffold, usize::MAX, budget).unwrap().unwrap();
            assert_eq!(sizes(sampled), sizes(listed), "{text}");
            scaffolds += 1;
        });
    });
    assert!(scaffolds > 25, "{scaffolds}");
}

#[test]
fn the_groups_that_are_found_have_their_known_orders() {
    let pigeons =
        "[vars]\n'hole[range(5)]' = '1..4'\n[constraints]\napart = 'all_different(hole[p] for p in range(5))'";
    let chosen = "[vars]\n'q[range(15)]' = 'bool'\n[constraints]\nfew = 'sum(q[i] for i in range(15)) <= 3'";
    let halves =
        "[vars]\n'q[range(5)]' = 'bool'\n[constraints]\nring = 'any(q[i] == q[(i + 1) % 5] for i in range(5))'";
    let cases = [
        // AGL(3, 3); the affine maps that permute a ball; S(6) wr S(2); rows and columns of pigeons; S(15); a ring, and negation.
        (random::built_in("caps"), 27 * 26 * 24 * 18),
        (random::built_in("covering-code"), 32 * 720),
        (random::built_in("zarankiewicz"), 2 * 720 * 720),
        (pigeons.to_owned(), 120 * 24),
        (chosen.to_owned(), (1..=15).product::<u64>()),
        (halves.to_owned(), 2 * 10),
    ];
    for (text, order) in cases {
        let found =
            ask(&text, |question| symmetry::detect(question.instance().unwrap(), question.budget, question.budget));
        assert_eq!(found.unwrap().order, Some(order.into()), "{text}");
    }
}
