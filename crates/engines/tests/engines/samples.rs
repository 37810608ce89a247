use itertools::Itertools;

use quadrille_model::budget::Budget;
use quadrille_model::ir::Group;
use quadrille_run::{Engine, Options};
use quadrille_testing::{self as random, assert_uniform};

use crate::commands::{by_engine, count};

const APART: &str = "constraints.apart = \"all(not (s[v] and s[w]) for v, w in links('edge'))\"";

#[test]
fn a_sample_is_uniform_and_follows_its_seed() {
    let models = [
        format!("board.size = 3\nvars.s = 'bool'\n{APART}"),
        format!("board.graph = 'prism(8)'\nvars.s = 'bool'\n{APART}\ngoal.maximal = 's'"),
        format!("board.size = [5, 3]\nvars.s = 'bool'\n{APART}\ngoal.maximize = 'min(2, sum(s[v] for v in cells)) - 3 * (sum(s[v] for v in cells) > 2)'"),
        "board.size = [3, 2]\nvars.s = '0..2'\nsymmetry.values = ['s']\nconstraints.a = \"all(s[v] != s[w] for v, w in links('edge'))\"".to_owned(),
        "board.size = [3, 2]\nvars.s = 'bool'\nconstraints.a = \"connected([v for v in cells if s[v]], 'edge')\"".to_owned(),
        // Some boards have more values of the helpers than others.
        "board.size = [2, 2]\nvars.s = 'bool'\nhelpers.h = 'bool'\nconstraints.a = 'all(h[v] <= s[v] for v in cells)'".to_owned(),
    ];
    let cases = models.iter().cartesian_product([Engine::Auto, Engine::Frontier, Engine::Sat]);
    for ((text, engine), up_to_symmetry) in cases.cartesian_product([false, true]) {
        let options =
            Options { up_to_symmetry, sample: Some(3000), seed: 3, by: Some("0".into()), ..by_engine(engine) };
        let drawn = |options: &Options| {
            let outcome = count(&random::model(text), options).unwrap_or_else(|error| panic!("{error}\n{text}"));
            let instance = outcome.problem.as_ref().unwrap().instance(None, &Budget::unlimited()).unwrap();
            let Group::Listed(group) = instance.counting_group(&Budget::unlimited()).unwrap() else { panic!("{text}") };
            let name = |values: &[i64]| match up_to_symmetry {
                true => group.class(&instance.variables, values).0,
                false => values[..instance.variables.shown_slots()].to_vec(),
            };
            let names = outcome.witnesses().map(|checked| name(checked.witness().values().unwrap())).collect_vec();
            (names, usize::try_from(&outcome.tally().unwrap().total).unwrap())
        };
        let (names, total) = drawn(&options);
        assert_eq!(names.len(), 3000);
        assert!(drawn(&Options { threads: Some(2), ..options.clone() }).0 == names, "{text}");
        assert!(drawn(&Options { seed: 4, ..options }).0 != names, "{text}");
        assert_uniform(names, total, text);
    }
}
