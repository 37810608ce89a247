use std::collections::BTreeSet;

use itertools::Itertools;

use quadrille_check::store::{Recipe, RecipeName};
use quadrille_model::ir::{Interpreter, Mapping};
use quadrille_model::witness::Witness;
use quadrille_run::Question;
use quadrille_run::solvers::{self, Verdict};
use quadrille_testing::{self as random, ask, fingerprint, plain_solutions, to_dimacs};

fn recipe(name: RecipeName, symmetry: bool) -> Recipe {
    Recipe { name, symmetry, breaking: Vec::new() }
}

pub fn solutions(question: Question, score: Option<i128>, recipe: &Recipe) -> BTreeSet<Vec<i64>> {
    let mut encoding = question.encode(score, recipe).unwrap();
    let (mut solver, mut found) = (solvers::incremental(question.budget), BTreeSet::new());
    while let Verdict::Satisfiable(assignment) = solver.solve(&encoding.cnf, &[]).unwrap() {
        let Witness::Values(values) = encoding.decode(&assignment) else { unreachable!() };
        assert!(found.insert(values));
        encoding.cnf.add(encoding.branching.literals.iter().map(|&lit| lit.negated_if(assignment.holds(lit))));
    }
    found
}

#[test]
fn the_solutions_of_the_clauses_are_those_of_plain_evaluation() {
    let (mut partial, mut symmetric) = (0, 0);
    random::check(1600, |mut rng| {
        let text = random::any_vars(&mut rng);
        ask(&text, |question| {
            let (plain, instance) = (plain_solutions(question), question.instance().unwrap());
            let (name, broken, mappings) = if rng.bool() {
                let mappings = question.breaking().unwrap().broken.iter().map(|own| own.0.clone()).collect_vec();
                (RecipeName::Fifth, question.refuting_recipe(None).unwrap(), mappings)
            } else {
                let symmetries = instance.find_symmetries(&mut instance.graph.clone(), question.budget).unwrap();
                let relabellings =
                    symmetries.values.iter().flat_map(|&array| instance.variables.value_generators(array));
                let mappings = symmetries.slots.into_iter().map(Mapping::from).chain(relabellings).collect_vec();
                (RecipeName::Fourth, recipe(RecipeName::Fourth, true), mappings)
            };
            for score in [None, rng.choice(&plain).map(|solution| solution.1 + i128::from(rng.bool()))] {
                let expected: BTreeSet<_> = plain
                    .iter()
                    .filter(|solution| Some(solution.1) >= score)
                    .map(|solution| solution.0.clone())
                    .collect();
                assert_eq!(solutions(question, score, &recipe(name, false)), expected, "score {score:?}\n{text}");
                // With symmetry broken, the images of what is left must make up the whole set again.
                let mut images = solutions(question, score, &broken);
                let mut unturned = images.iter().cloned().collect_vec();
                symmetric += usize::from(images.len() < expected.len());
                while let Some(values) = unturned.pop() {
                    let turned = mappings.iter().map(|mapping| mapping.image(&values));
                    unturned.extend(turned.filter(|image| images.insert(image.clone())));
                }
                assert_eq!(images, expected, "score {score:?}, with symmetry\n{text}");
                partial += usize::from((1..plain.len()).contains(&expected.len()));
            }
        });
    });
    assert!(partial >= 100 && symmetric >= 100, "{partial} {symmetric}");
}

#[test]
fn wide_variables_admit_the_values_that_the_referee_does() {
    let mut verdicts = [0, 0];
    random::check(500, |mut rng| {
        // The first has a literal for each value, but its products are in binary.
        let ranges = [(-70, 80), (-1500, 1500), (0, 1024), (7, 1 << 20), (-(1 << 30), 5), (0, 3)];
        let ([own, other], rule) =
            ([rng.choice(&ranges[..5]), rng.choice(&ranges)].map(|range| *range.unwrap()), random::wide_rule(&mut rng));
        let text = format!(
            "[board]\nsize = 1\n[define]\nlow = 0\n[vars]\nq = '{}..{}'\n[scalars]\ns = '{}..{}'\n[constraints]\nrule = \"{rule}\"",
            own.0, own.1, other.0, other.1
        );
        let draw = |rng: &mut random::Rng, (low, high)| {
            [low, high, rng.i64(-4..=6), rng.i64(low..=high)][rng.usize(..4)].clamp(low, high)
        };
        let samples = (0..8).map(|_| vec![draw(&mut rng, own), draw(&mut rng, other)]).collect_vec();
        ask(&text, |question| {
            // Products of such ranges can pass 64 bits, which is an error of the model.
            let instance = match question.instance() {
                Err(error) if error.message().contains("overflow") => return,
                instance => instance.unwrap(),
            };
            for values in samples {
                let is_legal = question.problem.check(Witness::Values(values.clone()), question.budget).is_ok();
                let completed = quadrille_engines::sat::completion(instance, &values, question.budget).unwrap();
                assert_eq!(completed, is_legal.then_some(values.clone()), "{values:?}\n{text}");
                verdicts[usize::from(is_legal)] += 1;
            }
        });
    });
    assert!(verdicts.iter().all(|&count| count > 500), "{verdicts:?}");
}

#[test]
fn the_interpreter_agrees_with_the_referee() {
    random::check(300, |mut rng| {
        let text = random::any_vars(&mut rng);
        ask(&text, |question| {
            let instance = question.instance().unwrap();
            let (variables, conjuncts) = (&instance.variables, instance.conjuncts());
            let ranges = (0..variables.slots()).map(|slot| variables.owner(slot).low..=variables.owner(slot).high);
            let interpreted = ranges.multi_cartesian_product().filter_map(|values| {
                let mut interpreter = Interpreter::new(&instance.graph, &values);
                let holds = conjuncts.iter().all(|&bit| interpreter.holds(bit));
                holds.then(|| (values.clone(), instance.goal().map_or(0, |goal| interpreter.sum(goal))))
            });
            assert_eq!(interpreted.collect_vec(), plain_solutions(question), "{text}");
        });
    });
}

#[test]
fn sums_of_every_small_length_meet_every_bound_exactly() {
    // Inputs repeat and oppose each other once there are more than three.
    let inputs = ["q[0, 0]", "q[1, 0]", "q[2, 0]", "(not q[0, 0])", "q[1, 0]", "q[3, 0]", "q[4, 0]", "q[5, 0]"];
    for (length, weights) in (0..=inputs.len()).cartesian_product([
        [1; 8],
        [2, -3, 5, 1, 1, 7, -2, 4],
        [900, 7001, -3000, 1, 77, 5000, 12, 2999],
    ]) {
        let sum = inputs[..length].iter().zip(weights).map(|(input, weight)| format!(" + {weight} * {input}")).join("");
        let bounds = (-2..=9).map(|bound| bound * weights[0]);
        for ((relation, bound), form) in
            ["<=", ">", "=="].iter().cartesian_product(bounds).cartesian_product(["", "q[6, 0] == "])
        {
            let rule = format!("{form}(0{sum} {relation} {bound})");
            let text = format!("[board]\nsize = [7, 1]\n[vars]\nq = 'bool'\n[constraints]\nsum = '{rule}'");
            ask(&text, |question| {
                let plain = plain_solutions(question).into_iter().map(|found| found.0).collect();
                for name in [RecipeName::Fourth, RecipeName::Fifth] {
                    assert_eq!(solutions(question, None, &recipe(name, false)), plain, "{rule}");
                }
            });
        }
    }
}

fn clauses(size: usize, range: &str, rule: &str, symmetry: bool) -> quadrille_check::cnf::Cnf {
    clauses_by(RecipeName::First, size, range, rule, symmetry)
}

fn clauses_by(name: RecipeName, size: usize, range: &str, rule: &str, symmetry: bool) -> quadrille_check::cnf::Cnf {
    let text = format!("[board]\nsize = [{size}, 1]\n[vars]\nq = '{range}'\n[constraints]\nrule = \"{rule}\"");
    ask(&text, |question| question.encode(None, &recipe(name, symmetry)).unwrap().cnf)
}

#[test]
fn a_rule_that_is_one_clause_becomes_one_clause() {
    for rule in [
        "q[0, 0] + q[1, 0] + q[2, 0] + q[3, 0] < 4",
        "not all(q[c] for c in cells)",
        "implies(q[0, 0] and q[1, 0], not (q[2, 0] and q[3, 0]))",
    ] {
        assert_eq!(to_dimacs(&clauses(4, "bool", rule, false)), "p cnf 4 1\n-1 -2 -3 -4 0\n", "{rule}");
    }
}

#[test]
fn each_lowering_is_frozen() {
    let cases = [
        ("at most one", 8, "bool", "sum(q[c] for c in cells) <= 1"),
        ("totalizer", 6, "bool", "sum(q[c] for c in cells) == 3"),
        ("weighted", 4, "bool", "sum((x + 2) * q[x, y] for x, y in cells) >= 7"),
        ("adders", 14, "bool", "sum((3 ** x + 1) * q[x, y] for x, y in cells) >= 1000000"),
        ("parity", 4, "bool", "sum(q[c] for c in cells) % 2 == 1"),
        ("product", 2, "0..3", "q[0, 0] * q[1, 0] == 6"),
        ("division", 2, "-2..3", "q[0, 0] // 2 == abs(q[1, 0]) % 3"),
        ("extremes", 3, "0..2", "max(q[c] for c in cells) == (q[0, 0] if q[1, 0] else 2)"),
        ("all different", 3, "1..3", "all_different(q[c] for c in cells)"),
        ("connected", 3, "bool", "connected([c for c in cells if q[c]], 'edge')"),
        ("disconnected", 3, "bool", "not connected([c for c in cells if q[c]], 'edge')"),
    ];
    let listing = |&(name, size, range, rule): &(&str, usize, &str, &str)| {
        let cnf = clauses(size, range, rule, false);
        let shown = if cnf.len() <= 80 { to_dimacs(&cnf).lines().join(", ") } else { fingerprint(&cnf) };
        format!("{name}: {shown}\nwith symmetry: {}\n", fingerprint(&clauses(size, range, rule, true)))
    };
    insta::assert_snapshot!(cases.iter().map(listing).join("\n"));
}

#[test]
fn each_lowering_of_the_second_recipe_is_frozen() {
    let chosen = "(a, b) for a, b in combinations(range(4), 2) if q[a + b, 0] != (a == 0)";
    let webs = ["cycle", "path", "acyclic"]
        .map(|rule| format!("{rule}({chosen})"))
        .into_iter()
        .chain([format!("connected(range(4), [{chosen}])")]);
    let mut cases = webs.flat_map(|rule| [(6, "bool", format!("not {rule}")), (6, "bool", rule)]).collect_vec();
    cases.extend(
        [
            (3, "1..3", "not q[0, 0] == q[1, 0] == q[2, 0]"),
            (3, "0..3", "q[q[0, 0], 0] == [2, 0, 1][q[1, 0]]"),
            (5, "bool", "runs(q[c] for c in cells) == [1, 2]"),
            (3, "0..2", "distinct(q[c] for c in cells) == 2"),
            (2, "0..5000", "3 * q[0, 0] - 7 * q[1, 0] >= 11"),
            (2, "-9..5000", "q[0, 0] * q[1, 0] == max(q[0, 0] // 3, q[1, 0] % 10)"),
        ]
        .map(|(size, range, rule)| (size, range, rule.to_owned())),
    );
    let listing = |(size, range, rule): &(usize, &str, String)| {
        let prints =
            [false, true].map(|symmetry| fingerprint(&clauses_by(RecipeName::Second, *size, range, rule, symmetry)));
        format!("{rule}\n  {}", prints.join("\n  with symmetry: "))
    };
    insta::assert_snapshot!(cases.iter().map(listing).join("\n"));
}

#[test]
fn each_lowering_of_the_fifth_recipe_is_frozen() {
    let cases = [
        (4, "bool", "implies(q[0, 0], q[1, 0] == (q[2, 0] and q[3, 0]))"),
        (5, "bool", "sum(q[c] for c in cells) == 2"),
        (8, "bool", "any(q[x, 0] ^ q[x + 1, 0] ^ q[x + 2, 0] for x in range(6))"),
        (8, "bool", "all((q[0, 0] and q[1, 0]) == (q[c] or q[2, 0]) for c in cells[3:])"),
        (3, "1..3", "not q[0, 0] == q[1, 0] == q[2, 0]"),
        (2, "0..5", "q[0, 0] & q[1, 0] == 4 or q[0, 0] == 0"),
    ];
    let listing = |&(size, range, rule): &(usize, &str, &str)| {
        let cnf = clauses_by(RecipeName::Fifth, size, range, rule, false);
        format!("{rule}\n  {}", if cnf.len() <= 40 { to_dimacs(&cnf).lines().join(", ") } else { fingerprint(&cnf) })
    };
    insta::assert_snapshot!(cases.iter().map(listing).join("\n"));
}

#[test]
fn the_clauses_that_break_stored_symmetries_are_frozen() {
    let model = "[vars]\n'q[range(3)]' = 'bool'\n'c[range(3)]' = '1..4'\n'wide[range(2)]' = '0..5000'";
    let broken = [
        r#"{"moves": [[0, 1], [1, 2], [2, 0]]}, 60"#,
        r#"{"moves": [[0, 1], [1, 0]], "renames": [[[1, 0], [0, 1, 2]]]}, 60"#,
        r#"{"renames": [[[1, 3, 2, 4], [3, 4, 5]]]}, 4"#,
        r#"{"moves": [[3, 4], [4, 3]], "renames": [[[2, 3, 4, 1], [3]]]}, 60"#,
        r#"{"moves": [[6, 7], [7, 6]]}, 3"#,
    ];
    let listing = |symmetry: &&str| {
        let breaking = format!(r#"{{"leading": [4], "generators": [], "broken": [[{symmetry}]]}}"#);
        let recipe =
            Recipe { breaking: vec![serde_json::from_str(&breaking).unwrap()], ..recipe(RecipeName::Fifth, true) };
        let cnf = ask(model, |question| question.encode(None, &recipe).unwrap().cnf);
        format!("{symmetry}\n  {}", fingerprint(&cnf))
    };
    insta::assert_snapshot!(broken.iter().map(listing).join("\n"));
}
