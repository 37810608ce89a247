//! Counts by each engine, distributions and recurrences.

use std::collections::BTreeSet;

use serde_json::json;

use crate::sandbox::{Sandbox, rule};

const APART: &str = "all(not (q[c] and q[d]) for c in cells for d in moves(c, 'edge'))";
const MARKS: &str = "--by 'sum(q[c] for c in cells)'";

#[test]
fn every_order_and_any_number_of_threads_give_one_count() {
    let sandbox = Sandbox::new();
    for flags in ["", "--seed 2", "--seed 3 --threads 1", "--seed 4 --threads 3", "--seed 5"] {
        let result = sandbox.json(&format!("count A006506 -p n=16 --engine frontier {flags}"));
        assert_eq!(
            [&result["value"], &result["evidence"]],
            ["18396766424410124752958806046933947217821482942", "exhausted"]
        );
    }
    assert_eq!(sandbox.json("count A006506 -p n=16 --threads 1")["engine"], "frontier");
    assert_eq!(sandbox.json("count A000170 -p n=12 --threads 1")["engine"], "search");
}

#[test]
fn a_count_by_a_value_fills_json_and_a_triangle() {
    let sandbox = Sandbox::new();
    for engine in ["frontier", "search", "sat"] {
        let by = &sandbox.json(&format!("count A006506 -p n=3 {MARKS} --engine {engine}"))["by"];
        assert_eq!(by, &json!([[0, "1"], [1, "9"], [2, "24"], [3, "22"], [4, "6"], [5, "1"]]));
        let rows =
            sandbox.run(&format!("count A006506 -p n=1..2 --by '2 * q[0, 0] - 1' --format bfile --engine {engine}"));
        assert_eq!(rows.exits(0).out, "1 1\n2 0\n3 1\n4 5\n5 0\n6 2\n");
        let ran = sandbox.run(&format!("count A006506 --by 'max(x for x, y in cells if q[x, y])' --engine {engine}"));
        ran.exits(2).says("no value on some solutions");
        sandbox
            .run(&format!("count A006506 --by 'q[0, 0]' --up-to-symmetry --engine {engine}"))
            .exits(2)
            .says("`--by`");
    }
    sandbox.run("count A006506 --by 'sum(p)'").exits(2).says("--by sum(p)").says("unknown name `p`");
    sandbox.run("count A337663 --by 1").exits(2).says("needs a model with variables");
}

#[test]
fn classes_are_counted_far_beyond_enumeration() {
    // Two-colourings of the 6 by 6 torus are A255016, and graphs on 8 points A000088.
    let torus = Sandbox::with(&rule("size = 6\nwrap = true", "True"));
    assert_eq!(torus.json("count m.toml --up-to-symmetry")["value"], "239123150");
    let graphs = Sandbox::with("[vars]\n'on[combinations(range(8), 2)]' = 'bool'\n[symmetry]\nindices = 'range(8)'");
    assert_eq!(graphs.json("count m.toml --up-to-symmetry --engine frontier")["value"], "12346");
    assert_eq!(graphs.json("count A000110 -p n=15 --up-to-symmetry")["value"], "1382958545");
}

#[test]
fn a_recurrence_is_fitted_only_with_terms_to_spare() {
    let sandbox = Sandbox::with(&format!("[params]\nn = 1\n{}", rule("size = ['n', 2]", APART)));
    let last = |terms: u32| {
        let out = sandbox.run(&format!("count m.toml -p n=1..{terms} --recurrence --format json")).exits(0).out;
        out.lines().last().unwrap().parse::<serde_json::Value>().unwrap()
    };
    let function = "x*(3 + x)/(1 - 2*x - x^2)";
    assert_eq!(last(14), json!({"recurrence": ["2", "1"], "from": 3, "spare": 10, "generating_function": function}));
    assert_eq!(last(13)["recurrence"], json!(null));
    sandbox
        .run("count m.toml -p n=1..20 --recurrence")
        .exits(0)
        .says("fitted, not proved")
        .says("a(n) = 2*a(n-1) + a(n-2) for n >= 3.");
    sandbox.run("count m.toml --recurrence").exits(2).says("needs a sweep");
}

#[test]
fn a_model_that_is_too_wide_stops_and_says_how_wide() {
    let sandbox = Sandbox::new();
    let script = "ulimit -v 1048576; quadrille count A006506 -p n=60 --engine frontier";
    sandbox.shell(&format!("{script} --memory 50M")).exits(3).says("outgrew 50 MB").says("bits");
    sandbox.shell(script).exits(3).says("outgrew");
    sandbox.run("count A006506 --memory 50").exits(2).says("with its unit");
}

#[test]
fn an_optimum_is_traced_back_in_little_memory_and_certified() {
    let sandbox = Sandbox::new();
    let result = sandbox.json("solve A181018 -p n=10 --engine frontier --memory 30M");
    assert_eq!([&result["value"], &result["status"], &result["evidence"]], ["52", "optimal", "exhausted"]);
    assert_eq!(sandbox.json("prove A181018 -p n=6 --engine frontier --out c")["evidence"], "certified");
}

#[test]
fn a_sweep_resumes_from_its_layer_and_refuses_a_damaged_one() {
    let (sandbox, count) = (Sandbox::new(), "count A027683 -p n=12 --threads 1 --format json");
    let whole = sandbox.run(&format!("{count} --engine frontier")).exits(0).json();
    let mut attempts =
        (1..).map(|step| sandbox.run(&format!("{count} --checkpoint saved --time-limit {}ms", 60 * step)));
    let last = attempts.find(|ran| ran.code != Some(3)).unwrap().exits(0).json();
    assert_eq!([&last["value"], &last["engine"]], [&whole["value"], &whole["engine"]]);
    assert_eq!(sandbox.run(&format!("{count} --checkpoint saved")).exits(0).json()["nodes"], json!(null));
    sandbox.shell("truncate -s -1 saved.layers/*").exits(0);
    sandbox.run(&format!("{count} --checkpoint saved")).exits(2).says("damaged");
}

#[test]
fn a_split_count_adds_up_to_the_whole() {
    let sandbox = Sandbox::new();
    for (question, number) in [
        format!("A027683 -p n=6 {MARKS} --up-to-symmetry"),
        "A181018 -p n=5".to_owned(),
        "A181018 -p n=4 --engine sat".to_owned(),
        format!("A006506 -p n=4 {MARKS} --engine sat"),
        "A006506 -p n=1".to_owned(),
        format!("A006506 -p n=13 {MARKS} --up-to-symmetry"),
        "A007764 -p n=9".to_owned(),
        "A027683 -p n=11".to_owned(),
        "A000170 -p n=10 --up-to-symmetry".to_owned(),
        "A075458 -p n=5 --engine search".to_owned(),
    ]
    .iter()
    .zip(0..)
    {
        sandbox
            .shell(&format!("quadrille split {question} --count --jobs 3 --out s{number}; quadrille work s{number} 1"))
            .exits(0);
        sandbox.run(&format!("merge s{number}")).exits(3).says("jobs are missing");
        sandbox.shell(&format!("quadrille work s{number} 0; quadrille work s{number} 2")).exits(0);
        let (merged, whole) = (sandbox.json(&format!("merge s{number}")), sandbox.json(&format!("count {question}")));
        assert!(["value", "by", "optimum"].iter().all(|&field| merged[field] == whole[field]), "{merged}\n{whole}");
    }
    let script = "quadrille split A181018 -p n=7 --engine frontier --jobs 2 --out best; quadrille work best 0; quadrille work best 1";
    sandbox.shell(script).exits(0);
    assert_eq!(sandbox.json("merge best")["value"], "26");
}

#[test]
fn a_split_divides_a_grid_by_residues_a_torus_by_beginnings_and_queens_by_subtrees() {
    let sandbox = Sandbox::new();
    for (question, way) in
        [("A006506 -p n=18", "residues"), ("A027683 -p n=12", "beginnings"), ("A000170 -p n=13", "subtrees")]
    {
        sandbox.run(&format!("split {question} --count --jobs 4 --out {way}")).exits(0);
        assert!(sandbox.read(&format!("{way}/split.json")).contains(&format!("\"{way}\"")), "{question}");
    }
}

#[test]
fn a_stopped_count_says_how_far_it_got_and_what_it_would_need() {
    let sandbox = Sandbox::new();
    for flags in ["", "--engine frontier", "--checkpoint saved"] {
        let ran = sandbox.run(&format!("count A006506 -p n=30 --time-limit 3s {flags}"));
        ran.exits(3).says("the time limit was reached, at step").says("of 900").says("may need about");
    }
    let queens = sandbox.run("count A000170 -p n=18 --engine search --time-limit 2s --format json").exits(3).json();
    assert!(queens["reason"].as_str().unwrap().contains("of the search done") && queens["lower"] != "0", "{queens}");
    // No engine has a chance here, so the run ends by itself.
    sandbox.run("count A006506 -p n=60 --memory 100M").exits(3).says("outgr").says("may need about");
}

#[test]
fn racers_that_list_give_each_solution_once() {
    let sandbox = Sandbox::new();
    for (flags, count) in [("", 2680), ("--up-to-symmetry", 341), ("--limit 1500", 1500)] {
        let listed = sandbox.run(&format!("count A000170 -p n=11 --list --threads 3 --format json {flags}")).json();
        let boards: BTreeSet<String> =
            listed["solutions"].as_array().unwrap().iter().map(ToString::to_string).collect();
        assert_eq!([boards.len(), listed["solutions"].as_array().unwrap().len()], [count; 2], "{flags}");
    }
}

#[test]
fn running_maxima_short_moves_and_helpers_give_hardins_terms() {
    let a231463 = r#"
        board = { size = [5, 61] }
        define = { "N(c)" = "moves(c, 'step(1, 0) + step(-1, 0) + leap(1, 1)')" }
        vars = { a = "0..3" }
        [constraints]
        mostly_equal = "all(2 * sum(a[c] != a[d] for d in N(c)) <= len(N(c)) for c in cells)"
        in_order = "all(a[c] <= 1 + max([-1] + [a[d] for d in cells[:i]]) for i, c in enumerate(cells))""#;
    let a264195 = r#"
        board = { size = [5, 8] }
        define = { "near(c)" = "[c] + moves(c, 'step(2, 0) + step(-2, 0) + step(1, 2) + step(-1, -2)')" }
        vars = { a = "0..39" }
        [constraints]
        once = "all_different(a[c] for c in cells)"
        short = "all(a[c] in [x + 5 * y for x, y in near(c)] for c in cells)""#;
    let a219450 = r#"
        board = { size = [7, 8] }
        helpers = { h = "0..2" }
        vars = { a = "bool" }
        constraints = { flat = "all(a[c] == all(h[c] == h[d] for d in moves(c, 'king')) for c in cells)" }"#;
    for (model, term) in
        [(a231463, "2409842059242165314786631185337927047474"), (a264195, "2998219536"), (a219450, "178002713")]
    {
        assert_eq!(Sandbox::with(model).json("count m.toml --time-limit 2m")["value"], term);
    }
}

#[test]
fn the_checkpoint_of_a_count_serves_no_count_of_classes_and_no_list() {
    let sandbox = Sandbox::new();
    let queens = "count A000170 -p n=8 --engine search --checkpoint queens";
    sandbox.run(queens).exits(0).says("92 solutions");
    sandbox.run(&format!("{queens} --up-to-symmetry")).exits(2);
    // Mirror images are merged in the count, and may not be in the list.
    let torus = "count A027683 -p n=12 --engine frontier --checkpoint torus";
    assert_eq!(sandbox.json(torus)["assumes"], json!(["symmetry"]));
    let listed = sandbox.run(&format!("{torus} --list --limit 3 --format json")).exits(3).json();
    assert_eq!((listed["solutions"].as_array().unwrap().len(), sandbox.list("torus.layers").len()), (3, 2));
}

#[test]
fn a_layer_that_grows_far_faster_than_its_bound_stops_at_the_time_limit() {
    let sandbox = Sandbox::with(
        r#"
        board = { size = 12, where = "x != y" }
        vars = { q = "1..3" }
        scalars = { k = "0..2" }
        [constraints]
        apart = "all(not (q[c] == 1 and q[d] == 3) for c in cells for d in moves(c, 'leap(0, 2)'))"
        row = "all(q[c] != k for c in cells if c[1] == 1)""#,
    );
    let ran = sandbox.run("count m.toml --engine frontier --no-symmetry --seed 1 --time-limit 0.3s --memory 4G");
    ran.exits(3).says("the time limit was reached");
}
