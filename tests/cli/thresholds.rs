//! `first_feasible` and `monotone`, and their certificates.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, refuses};

/// It has solutions at 4 and from 7 on.
const GAPS: &str = "params = { m = 1 }\nscalars = { s = '0..20' }\nconstraints = { rule = 's == m and (s == 4 or s >= 7)' }\n[goal]\nfirst_feasible = 'm'\n";

#[test]
fn every_stage_below_the_first_feasible_is_refuted() {
    let sandbox = Sandbox::with(GAPS);
    for (number, flags) in ["", "--cubes 5", "--checkpoint saved"].iter().enumerate() {
        let proved = sandbox.json(&format!("prove m.toml --out c{number} {flags}"));
        assert_eq!((&proved["value"], &proved["witness"]), (&json!("4"), &json!({"s": 4, "m": 4})));
        assert_eq!(sandbox.json(&format!("verify c{number}"))["assumes"], json!(["encoding"]));
    }
    // That 6 has no solution does not make 7 the first.
    let mut forged: Value = sandbox.read("c0/certificate.json").parse().unwrap();
    forged["claim"]["value"] = 7.into();
    forged["witness"] = json!({"s": 7, "m": 7});
    sandbox.write("c0/certificate.json", forged.to_string());
    sandbox.run("verify c0").exits(1);

    assert_eq!(sandbox.json("prove m.toml --target 3 --out low")["status"], "infeasible");
    assert_eq!(sandbox.json("verify low")["evidence"], "certified");
    assert_eq!(sandbox.json("solve m.toml --target 5")["status"], "satisfiable");
    sandbox.run("prove m.toml -p m=7 --out first").exits(0).says("there is a solution even at m = 7");
    assert_eq!(sandbox.json("verify first")["value"], "7");
    sandbox.shell("quadrille solve m.toml | quadrille check m.toml -").exits(0).says("with value 4");
    sandbox.shell("quadrille solve m.toml --format json | quadrille check m.toml -").exits(0).says("with value 4");
}

#[test]
fn a_monotone_threshold_says_what_it_assumes() {
    let sandbox = Sandbox::new();
    for (model, value) in [("van-der-waerden", "35"), ("queen-colouring", "7")] {
        for command in [format!("solve {model}"), format!("prove {model} --out {model}"), format!("verify {model}")] {
            let result = sandbox.json(&command);
            assert_eq!(result["value"], value, "{command}");
            assert!(result["assumes"].as_array().unwrap().contains(&json!("monotonicity")), "{command}");
        }
    }
    let witness = &sandbox.json("verify van-der-waerden")["witness"];
    assert!(witness["m"] == 34 && witness.get("earlier boards").is_none());
    sandbox.run("solve van-der-waerden --target 30").exits(0).says("rests on `monotone`");
    // Without the key, the same certificate lacks the earlier boards.
    sandbox
        .write("van-der-waerden/model.toml", sandbox.read("van-der-waerden/model.toml").replace("monotone = true", ""));
    sandbox.run("verify van-der-waerden").exits(1);
}

#[test]
fn a_dual_can_settle_the_last_stage() {
    let dominoes = "params = { k = 1 }\nvars = { 'hole[range(9)]' = '1..k' }\nconstraints = { apart = 'all_different(hole[p] for p in range(9))' }\n\
                    goal = { first_feasible = 'k', monotone = true }";
    let sandbox = Sandbox::with(&dominoes.replace("k = 1", "k = 8"));
    assert_eq!(sandbox.json("prove m.toml --no-symmetry --out c")["value"], "9");
    assert_eq!(sandbox.json("verify c")["assumes"], json!(["encoding", "monotonicity"]));
}

#[test]
fn a_jump_does_not_meet_faults_beyond_the_threshold() {
    let model = "params = { m = 1 }\nrequires = { small = 'm <= 41' }\nvars = { 'q[range(m)]' = 'bool' }\n\
                 constraints = { rule = 'all(q[i] for i in range(m)) and sum(q[i] for i in range(m)) <= 40' }\ngoal = { first_infeasible = 'm' }";
    let sandbox = Sandbox::with(model);
    assert_eq!(sandbox.json("prove m.toml --out c")["witness"]["earlier boards"].as_array().unwrap().len(), 39);
    assert_eq!(sandbox.json("verify c")["value"], "41");
    sandbox.run("solve m.toml --set 'requires.small=m != 27'").exits(2).says("at m = 27");
}

#[test]
fn a_target_may_lie_where_the_model_is_not_valid() {
    let model = "params.m = 1\nrequires.small = 'm <= 50'\nscalars.s = '0..99'\nconstraints.rule = '44 <= s <= m'\n\
                 goal = { first_feasible = 'm', monotone = true }";
    let sandbox = Sandbox::with(model);
    assert_eq!(sandbox.json("solve m.toml --target 1000")["status"], "satisfiable");
    sandbox.run("prove m.toml --target 1000 --out c").exits(1).says("the target 1000 can be reached");
}

#[test]
fn bad_thresholds_are_refused() {
    refuses(&format!("{GAPS}first_infeasible = 'm'"), "not both");
    refuses(&GAPS.replace("first_feasible = 'm'", "monotone = true\nmaximize = 's'"), "goes beside");
    refuses(&GAPS.replace("= 'm'", "= 'n'"), "unknown parameter");
    Sandbox::with(&GAPS.replace("s == m", "False")).run("prove m.toml --out c").exits(3).says("10000 values");
}
