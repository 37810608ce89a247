//! Statuses, formats, sweeps and exit codes.

use serde_json::json;

use crate::sandbox::{Sandbox, rule};

#[test]
fn a_result_has_the_documented_fields() {
    let result = Sandbox::new().json("solve A337663 -p n=2 --engine sat");
    let expected = json!({"params": {"n": 2}, "status": "optimal", "value": "16", "lower": "16", "upper": "16",
        "engine": "sat", "evidence": "refuted", "assumes": ["encoding", "symmetry", "window"]});
    expected.as_object().unwrap().iter().for_each(|(name, value)| assert_eq!(&result[name], value, "{name}"));
    assert_eq!(result["witness"]["stones"].as_array().unwrap().len(), 17);
    assert!(result["seconds"].is_number());
}

#[test]
fn terms_end_at_the_first_value_that_is_not_settled() {
    let sandbox = Sandbox::with(&format!("[params]\nn = 1\n{}[goal]\nmaximize = 'n'", rule("size = 1", "n != 3")));
    assert_eq!(sandbox.run("solve m.toml -p n=1..5 --format bfile").says("infeasible").out, "1 1\n2 2\n");
    assert_eq!(sandbox.run("solve m.toml -p n=1..5 --format data").says("n = 3").out, "1,2\n");
}

#[test]
fn a_format_that_cannot_hold_the_answer_is_refused() {
    let sandbox = Sandbox::new();
    for format in ["bfile", "data"] {
        sandbox.run(&format!("solve A250000 --target 2 --format {format}")).exits(2).says("--target");
        sandbox.run(&format!("solve A307282 -p n=1..3 --format {format}")).exits(2).says("swept");
        sandbox.run(&format!("solve A369370 --format {format}")).exits(2).says("--part");
    }
    assert_eq!(sandbox.run("solve A369370 -p n=2..3 --format data --part denominator").out, "2,7\n");
}

#[test]
fn a_stopped_result_has_bounds_and_no_value() {
    for (arguments, truth, has_upper) in
        [("A337663 -p n=6", 60, false), ("A250000 -p n=13", 24, true), ("A075458 -p n=16", 9, true)]
    {
        let result = Sandbox::new().run(&format!("solve {arguments} --time-limit 1.5s --format json")).exits(3).json();
        let bound = |side: &str| result[side].as_str().map(|bound| bound.parse::<i64>().unwrap());
        assert!(result["status"] == "stopped" && result["value"].is_null() && result["evidence"].is_null());
        assert!(bound("lower").unwrap() <= truth && result["witness"].is_object(), "{result}");
        assert_eq!(bound("upper").map(|upper| upper >= truth), has_upper.then_some(true), "{result}");
    }
}

#[test]
fn a_target_is_reached_or_out_of_reach() {
    let sandbox = Sandbox::new();
    for (arguments, reached, missed) in
        [("A337663 -p n=2", 16, 17), ("A337663 -p n=2 --engine sat", 16, 17), ("A075458 -p n=5", 3, 2)]
    {
        assert_eq!(sandbox.json(&format!("solve {arguments} --target {reached}"))["status"], "satisfiable");
        assert_eq!(sandbox.json(&format!("solve {arguments} --target {missed}"))["status"], "infeasible");
        sandbox.run(&format!("prove {arguments} --target {reached} --out proof")).exits(1).says("can be reached");
    }
}

#[test]
fn a_beam_claims_nothing_but_its_board() {
    let sandbox = Sandbox::new();
    let result = sandbox.run("solve A337663 -p n=2 --engine beam --format json").exits(3).json();
    assert_eq!(
        (&result["status"], &result["lower"], &result["upper"]),
        (&json!("stopped"), &json!("16"), &json!(null))
    );
    assert_eq!(sandbox.json("solve A337663 -p n=3 --engine beam --target 28 --seed 7")["status"], "satisfiable");
    sandbox.run("solve A337663 -p n=2 --engine beam --target 17").exits(3);
}

#[test]
fn a_beam_finds_the_same_board_on_any_number_of_threads() {
    let run =
        |threads| Sandbox::new().json(&format!("solve A337663 -p n=6 --engine beam --target 52 --threads {threads}"));
    let (one, three) = (run(1), run(3));
    assert!(one["witness"].is_object() && one["witness"] == three["witness"]);
}

#[test]
fn a_sweep_goes_on_after_a_stop_and_exits_with_the_worst() {
    let sandbox = Sandbox::with("[params]\nn = 1\n[stones]\nstart = '[1] * [2, 7, 2, 2][n]'");
    let ran = sandbox.run("solve m.toml -p n=0..2 --time-limit 1s --format json").exits(3);
    let statuses: Vec<bool> = ran.out.lines().map(|line| line.contains("\"optimal\"")).collect();
    assert_eq!(statuses, [true, false, true]);
    sandbox.run("solve m.toml -p n=1..4 --time-limit 0.2s").exits(2).says("n = 4");
}

#[test]
fn sweeps_nest_and_count_from_the_offset() {
    let sandbox = Sandbox::with(&format!(
        "offset = 5\n[params]\nn = 1\nm = 1\n{}[goal]\nmaximize = '10 * n + m'",
        rule("size = 1", "True")
    ));
    assert_eq!(sandbox.run("solve m.toml -p n=1..2 -p m=1..n --format bfile").exits(0).out, "5 11\n6 21\n7 22\n");
}

#[test]
fn set_tries_a_variant() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("solve A337663 -p n=4 --set stones.neighbours=edge")["value"], "8");
    sandbox.run("solve A337663 --set stones.neighbors=edge").exits(2).says("neighbours");
}

#[test]
fn expect_stops_at_the_first_difference() {
    let sandbox = Sandbox::new();
    sandbox.write("b.txt", "1 0\n2 0\n3 1\n4 3\n5 9\n");
    sandbox.run("solve A250000 -p n=2..3 --expect b.txt").exits(0).says("2 terms");
    sandbox.run("solve A250000 -p n=1..5 --expect b.txt").exits(1).says("term 4 is 2, and the b-file has 3");
    sandbox.run("solve A307282 --expect b.txt").exits(1).says("term 1 is 1");
}

#[test]
fn from_starts_at_a_known_board_and_checks_it() {
    let sandbox = Sandbox::new();
    sandbox.shell("quadrille solve A337663 -p n=3 > board.txt").exits(0);
    assert_eq!(sandbox.json("solve A337663 -p n=3 --from board.txt --target 28 --engine beam")["value"], "28");
    sandbox.run("solve A337663 -p n=2 --from board.txt").exits(1);
}

#[test]
fn an_infeasible_model_names_a_minimal_conflict() {
    let model =
        rule("size = 2", "sum(q[c] for c in cells) >= 3") + "harmless = 'q[0, 0]'\nrow = 'not q[0, 1] and not q[1, 1]'";
    assert_eq!(Sandbox::with(&model).json("solve m.toml")["conflict"], json!(["the_rule", "row"]));
}

#[test]
fn an_optimum_at_the_edge_of_a_range_gets_a_warning() {
    let model = |most| {
        format!(
            "[board]\nsize = 1\n[scalars]\ntop = '1..5'\n[constraints]\na = 'top <= {most}'\n[goal]\nmaximize = 'top'"
        )
    };
    Sandbox::with(&model(9)).run("solve m.toml").exits(0).says("edge of its range");
    assert_eq!(Sandbox::with(&model(4)).run("solve m.toml").exits(0).err, "");
}

#[test]
fn no_symmetry_assumes_less() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("solve A250000 -p n=4")["assumes"], json!(["encoding", "symmetry"]));
    assert_eq!(sandbox.json("solve A250000 -p n=4 --no-symmetry")["assumes"], json!(["encoding"]));
}

#[test]
fn the_schema_and_completions_name_the_keys_and_flags() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("schema").exits(0).json()["properties"]["stones"]["properties"]["neighbours"].is_object());
    sandbox.run("completions bash").exits(0).says("--up-to-symmetry");
    sandbox.run("--help").exits(0).says("Examples:");
}
