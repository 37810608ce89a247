//! The pseudo-Boolean formula, read back from its text, and the clauses that a proof derives from it.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use quadrille_check::cnf::{Assignment, Lit};
use quadrille_check::opb::text::{self, Naming};
use quadrille_check::opb::{self, Input, Translation};
use quadrille_check::store::{Recipe, RecipeName, sealed};
use quadrille_model::witness::Witness;
use quadrille_run::{Question, veripb};
use quadrille_testing::{self as random, Planted, ask, fingerprint, plain_solutions};

use crate::encoding::solutions;

fn written(translation: &Translation, naming: Naming) -> String {
    let mut bytes = Vec::new();
    text::write(&mut bytes, translation, naming, &[]).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// Factors, each with the number of its variable.
type Terms = Vec<(i128, usize)>;

/// A formula as a solver would read it.
struct Read {
    objective: Terms,
    /// Each row stands at its last variable, with the least and the greatest that its sum may be.
    rows: Vec<Vec<(Terms, i128, i128)>>,
}

fn total(terms: &[(i128, usize)], values: &[bool]) -> i128 {
    terms.iter().filter(|term| values[term.1]).map(|term| term.0).sum()
}

impl Read {
    fn new(translation: &Translation) -> Read {
        let text = written(translation, Naming::Numbered);
        let header = text.lines().next().unwrap().split(' ').collect_vec();
        let mut read = Read { objective: Vec::new(), rows: vec![Vec::new(); header[2].parse::<usize>().unwrap() + 1] };
        let terms = |words: &[&str]| -> Terms {
            words.chunks(2).map(|pair| (pair[0].parse().unwrap(), pair[1][1..].parse().unwrap())).collect()
        };
        for line in text.lines().filter(|line| !line.starts_with('*')) {
            match &line.split(' ').collect_vec()[..] {
                ["min:", sum @ .., ";"] => read.objective = terms(sum),
                [sum @ .., relation @ (">=" | "="), bound, ";"] => {
                    let least = bound.parse().unwrap();
                    let most = if *relation == "=" { least } else { i128::MAX };
                    let last = terms(sum).iter().map(|term| term.1).max().unwrap();
                    read.rows[last].push((terms(sum), least, most));
                }
                _ => panic!("this is no row: {line}"),
            }
        }
        assert_eq!(read.rows.concat().len().to_string(), header[4]);
        read
    }

    /// Every solution that agrees with `fixed`, by trying both values of each variable in turn.
    fn solutions(&self, fixed: &BTreeMap<usize, bool>) -> Vec<Vec<bool>> {
        let mut found = Vec::new();
        let mut values = vec![false; self.rows.len()];
        let mut pending = vec![(0, false)];
        while let Some((variable, value)) = pending.pop() {
            values[variable] = value;
            let holds = |(terms, least, most): &(Terms, i128, i128)| (*least..=*most).contains(&total(terms, &values));
            if fixed.get(&variable) == Some(&!value) || !self.rows[variable].iter().all(holds) {
                continue;
            }
            if variable + 1 == values.len() {
                found.push(values.clone());
            } else {
                pending.extend([(variable + 1, false), (variable + 1, true)]);
            }
        }
        found
    }
}

fn model_values(translation: &Translation, solution: &[bool]) -> Vec<i64> {
    let holding = solution.iter().positions(|&holds| holds).map(|variable| Lit::from_dimacs(variable as i32));
    opb::witness(&translation.parts, &Assignment::new(solution.len(), holding)).values().unwrap().to_vec()
}

fn derived(question: Question, symmetry: bool) -> Recipe {
    Recipe { name: RecipeName::Derived, symmetry, ..question.refuting_recipe(None).unwrap() }
}

#[test]
fn the_formula_has_exactly_the_solutions_of_the_model() {
    let mut partial = 0;
    random::check(700, |mut rng| {
        let text = random::any_vars(&mut rng);
        ask(&text, |question| {
            let plain = plain_solutions(question);
            let translation = veripb::translation(question, None).unwrap();
            let read = Read::new(&translation);
            let offset = translation.objective.as_ref().map_or(0, |score| score.offset);
            let scored = |own: &Vec<bool>| (model_values(&translation, own), offset - total(&read.objective, own));
            assert_eq!(read.solutions(&BTreeMap::new()).iter().map(scored).sorted().collect_vec(), plain, "{text}");

            let Some(least) = rng.choice(&plain).map(|solution| solution.1 + i128::from(rng.bool())) else { return };
            let expected = plain.iter().filter(|own| own.1 >= least).map(|own| own.0.clone()).collect_vec();
            let translation = veripb::translation(question, Some(least)).unwrap();
            let found = Read::new(&translation).solutions(&BTreeMap::new());
            let found = found.iter().map(|own| model_values(&translation, own)).sorted().collect_vec();
            assert_eq!(found, expected, "score {least}\n{text}");
            let of_clauses = solutions(question, Some(least), &derived(question, false));
            assert_eq!(of_clauses, BTreeSet::from_iter(expected), "clauses for the score {least}\n{text}");
            partial += usize::from((1..plain.len()).contains(&found.len()));
        });
    });
    assert!(partial >= 40, "{partial}");
}

#[test]
fn wide_variables_admit_the_values_that_the_referee_does() {
    let mut verdicts = [0, 0];
    random::check(300, |mut rng| {
        let ranges = [(-70, 80), (-1500, 1500), (0, 1024), (7, 1 << 20), (-(1 << 30), 5), (0, 3)];
        let ranges: [(i64, i64); 2] = [(); 2].map(|()| *rng.choice(&ranges).unwrap());
        let [own, other] = ranges.map(|(low, high)| format!("'{low}..{high}'"));
        let rule = random::wide_rule(&mut rng);
        let text = format!(
            "[board]\nsize = 1\n[define]\nlow = 0\n[vars]\nq = {own}\n[scalars]\ns = {other}\n[constraints]\nrule = \"{rule}\""
        );
        let mut draw = |(low, high)| [low, high, rng.i64(-4..=6), rng.i64(low..=high)][rng.usize(..4)].clamp(low, high);
        let samples = [(); 6].map(|()| ranges.map(&mut draw));
        ask(&text, |question| {
            // Products of such ranges can pass 64 bits, which is an error of the model.
            let translation = match veripb::translation(question, None) {
                Err(error) if error.message().contains("overflow") => return,
                translation => translation.unwrap(),
            };
            let read = Read::new(&translation);
            for values in samples {
                let mut fixed = BTreeMap::new();
                for (slot, input) in translation.parts[0].inputs.iter().enumerate() {
                    let above = values[slot] - ranges[slot].0;
                    let (Input::Values(literals) | Input::Digits(literals)) = input;
                    for (lit, place) in literals.iter().zip(0..) {
                        let holds = if let Input::Values(_) = input { place == above } else { above >> place & 1 == 1 };
                        fixed.insert(lit.variable(), holds);
                    }
                }
                let is_legal = question.problem.check(Witness::Values(values.to_vec()), question.budget).is_ok();
                assert_eq!(read.solutions(&fixed).len(), usize::from(is_legal), "{values:?}\n{text}");
                verdicts[usize::from(is_legal)] += 1;
            }
        });
    });
    assert!(verdicts.iter().all(|&count| count > 200), "{verdicts:?}");
}

/// Rows of this length get totalizers, or adders where the weights are large.
#[test]
fn the_clauses_for_long_sums_have_exactly_their_solutions() {
    let mut with_new_variables = 0;
    random::check(60, |mut rng| {
        let most = *rng.choice(&[1, 6, 50_000]).unwrap();
        let weights = [(); 10].map(|()| rng.i64(1..=most) * if rng.u8(..4) == 0 { -1 } else { 1 });
        let sum = weights.iter().enumerate().map(|(place, weight)| format!("{weight} * q[{place}]")).join(" + ");
        let bound: i64 = weights.iter().filter(|_| rng.bool()).sum();
        let guard = random::pick(&mut rng, &["", "q[10] == "]);
        let relation = random::pick(&mut rng, &["<=", ">", "=="]);
        let text = format!("vars.'q[range(11)]' = 'bool'\nconstraints.rule = '{guard}({sum} {relation} {bound})'");
        ask(&text, |question| {
            let plain = plain_solutions(question).into_iter().map(|solution| solution.0).collect();
            let recipe = derived(question, false);
            assert_eq!(solutions(question, None, &recipe), plain, "{text}");
            let in_formula = veripb::translation(question, None).unwrap().formula.variables();
            with_new_variables += usize::from(question.encode(None, &recipe).unwrap().cnf.variables() > in_formula);
        });
    });
    assert!(with_new_variables >= 30, "{with_new_variables}");
}

#[test]
fn the_derived_breaking_prunes_and_keeps_every_score() {
    let mut pruned = 0;
    random::check(120, |mut rng| {
        let text = Planted::new(&mut rng).declared();
        ask(&text, |question| {
            let scores: BTreeMap<_, _> = plain_solutions(question).into_iter().collect();
            let kept = solutions(question, None, &derived(question, true));
            let kept_scores: BTreeSet<_> = kept.iter().map(|values| scores[values]).collect();
            assert_eq!(kept_scores, scores.values().copied().collect(), "{text}");
            pruned += usize::from(kept.len() < scores.len());
        });
    });
    assert!(pruned >= 40, "{pruned}");
}

fn frozen_models() -> Vec<String> {
    let chosen = "(a, b) for a, b in combinations(range(4), 2) if q[a + b, 0] != (a == 0)";
    let webs = ["cycle", "path", "acyclic"].map(|rule| format!("{rule}({chosen})"));
    let connected = format!("not connected(range(4), [{chosen}])");
    let cases = [
        (3, "bool", "sum(q[c] for c in cells) == 2"),
        (3, "bool", "sum((2 * x - 3) * q[x, y] for x, y in cells) >= -2"),
        (4, "bool", "implies(q[0, 0], q[1, 0] == (q[2, 0] and q[3, 0]))"),
        (3, "1..2", "not q[0, 0] == q[1, 0] == q[2, 0]"),
        (2, "-1..1", "q[0, 0] < q[1, 0] or q[0, 0] == 1"),
        (1, "3..300", "q[0, 0] >= 7"),
        (1, "bool", "q[0, 0] and not q[0, 0]"),
        (8, "bool", "sum(q[c] for c in cells) <= 1"),
        (20, "bool", "sum(q[c] for c in cells) == 7"),
        (14, "bool", "sum((3 ** x + 1) * q[x, y] for x, y in cells) >= 1000000"),
        (9, "bool", "sum(q[c] for c in cells) % 2 == 1"),
        (8, "bool", "any(q[x, 0] ^ q[x + 1, 0] ^ q[x + 2, 0] for x in range(6))"),
        (2, "0..3", "q[0, 0] * q[1, 0] == 6"),
        (2, "-2..3", "q[0, 0] // 2 == abs(q[1, 0]) % 3"),
        (3, "0..2", "max(q[c] for c in cells) == (q[0, 0] if q[1, 0] else 2)"),
        (3, "1..3", "all_different(q[c] for c in cells)"),
        (3, "0..3", "q[q[0, 0], 0] == [2, 0, 1][q[1, 0]]"),
        (5, "bool", "runs(q[c] for c in cells) == [1, 2]"),
        (3, "0..2", "distinct(q[c] for c in cells) == 2"),
        (2, "0..5", "q[0, 0] & q[1, 0] == 4 or q[0, 0] == 0"),
        (2, "-9..5000", "q[0, 0] * q[1, 0] == max(q[0, 0] // 3, q[1, 0] % 10)"),
        (4, "bool", "connected([c for c in cells if q[c]], 'edge')"),
    ];
    let cases = cases.into_iter().chain(webs.iter().chain([&connected]).map(|rule| (6, "bool", rule.as_str())));
    let model = |(size, range, rule): (usize, &str, &str)| {
        format!("board.size = [{size}, 1]\nvars.q = '{range}'\nconstraints.rule = \"{rule}\"")
    };
    cases.map(model).collect()
}

#[test]
fn the_formula_is_frozen_because_proofs_name_its_rows() {
    let listing = |model: &str, score: Option<i128>| {
        let text = ask(model, |question| written(&veripb::translation(question, score).unwrap(), Naming::Named));
        let rows = text.lines().filter(|line| !line.starts_with('*')).join("\n");
        let shown = if rows.len() < 1000 { text } else { format!("{:.16}\n", sealed::digest(&rows)) };
        format!("{model}\n{shown}")
    };
    let names = "vars = { \"größe[[(0, 1), (-1, (2, 3))]]\" = 'bool', \"é[['a b']]\" = '0..0' }\nscalars.s = '-1..1'\n\
                 goal.minimize = 'größe[0, 1] - 2 * s + 5'";
    let stages =
        "params.m = 1\nvars.'q[range(m)]' = 'bool'\nconstraints.rule = 'sum(q[i] for i in range(m)) >= 2'\ngoal";
    let mut listings = frozen_models().iter().map(|model| listing(model, None)).collect_vec();
    listings.extend([
        listing(names, None),
        listing(names, Some(-4)),
        listing(&format!("{stages}.first_feasible = 'm'"), Some(-3)),
        listing(&format!("{stages}.first_infeasible = 'm'"), Some(4)),
    ]);
    insta::assert_snapshot!(listings.join("\n"));
}

#[test]
fn the_derived_clauses_are_frozen_because_unfinished_proofs_refute_them() {
    let listing = |model: &String| {
        let prints = [false, true].map(|symmetry| {
            ask(model, |question| fingerprint(&question.encode(None, &derived(question, symmetry)).unwrap().cnf))
        });
        format!("{}\n  {}", model.lines().last().unwrap(), prints.join("\n  with symmetry: "))
    };
    insta::assert_snapshot!(frozen_models().iter().map(listing).join("\n"));
}
