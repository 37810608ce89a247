//! Outside solvers, played by scripts, and `encode` and `decode`.

use std::os::unix::fs::PermissionsExt;

use crate::sandbox::{Sandbox, rule};

fn with_solver(script: &str) -> Sandbox {
    let sandbox = Sandbox::with(&rule("size = [2, 1]", "q[0, 0] and not q[1, 0]"));
    // A child writes the file: a handle that this process held could leak into another test's child, and keep it busy.
    sandbox.write("solver.txt", format!("#!/bin/sh\n{script}\n"));
    sandbox.shell("cp solver.txt solver").exits(0);
    std::fs::set_permissions(sandbox.path("solver"), PermissionsExt::from_mode(0o755)).unwrap();
    sandbox
}

#[test]
fn a_solver_that_fails_never_means_infeasible() {
    for script in [
        "kill -SEGV $$",
        "exit 20",
        "echo 's UNKNOWN'",
        "echo 's UNSATISFIABLE'; kill -KILL $$",
        "echo 's SATISFIABLE'; echo 'v 1'; exit 10",
        "echo 's SATISFIABLE'; echo 'v -1 2 0'; exit 10",
    ] {
        let sandbox = with_solver(script);
        sandbox.run("solve m.toml --solver ./solver").exits(3).says("stopped");
        sandbox.run("prove m.toml --solver ./solver --out c").exits(3);
        assert!(sandbox.list("tmp").is_empty() && !sandbox.path("c").exists(), "{script}");
    }
}

#[test]
fn a_good_answer_is_believed_and_a_missing_solver_is_named() {
    let sandbox = with_solver("echo 's SATISFIABLE'; echo 'v 1 -2 0'; exit 10");
    assert_eq!(sandbox.json("solve m.toml --solver ./solver")["status"], "satisfiable");
    sandbox.run("solve m.toml --solver no-such-solver").exits(2).says("no-such-solver");
}

#[test]
fn a_junk_proof_or_none_certifies_nothing() {
    let prove = "prove A250000 -p n=4 --solver ./solver --out c";
    let sandbox = with_solver("echo '99999 0 1 0' > \"$4\"; echo 's UNSATISFIABLE'; exit 20");
    assert!(!sandbox.run(prove).exits(1).out.contains("certified") && !sandbox.path("c").exists());
    with_solver("echo 's UNSATISFIABLE'; exit 20").run(prove).exits(2).says("no LRAT");
}

#[test]
fn a_formula_with_the_empty_clause_needs_no_solvers_proof() {
    let sandbox = with_solver(": > \"$4\"; echo 's UNSATISFIABLE'; exit 20");
    sandbox.write("m.toml", rule("size = 1", "False"));
    for kind in ["lrat", "veripb"] {
        assert_eq!(
            sandbox.json(&format!("prove m.toml --solver ./solver --proof {kind} --out {kind}"))["evidence"],
            "certified"
        );
    }
}

#[test]
fn nothing_outlives_a_solver_that_hangs() {
    let sandbox = with_solver("(sleep 2; touch survived) & touch started; sleep 600");
    sandbox.run("solve m.toml --solver ./solver --time-limit 0.7s").exits(3);
    let signalled = "rm started; quadrille solve m.toml --solver ./solver & until [ -e started ]; do sleep 0.05; done; kill -TERM $!; wait $!";
    sandbox.shell(signalled).exits(3);
    std::thread::sleep(std::time::Duration::from_millis(2500));
    assert!(sandbox.list("tmp").is_empty() && !sandbox.path("survived").exists());
}

#[test]
fn decode_checks_the_answer_to_the_encoded_formula() {
    let sandbox = with_solver("");
    sandbox.run("encode m.toml").exits(0).says("c 1: q[0, 0]").says("p cnf 2 2");
    for (answer, code, words) in [
        ("c hello\r\ns SATISFIABLE\r\nv 1\r\nv -2 0\r\n", 0, "satisfiable"),
        ("SAT\n1 -2 0", 0, "satisfiable"),
        ("s SATISFIABLE\nv 1 2 0", 1, "the_rule"),
        ("s UNSATISFIABLE", 3, "unchecked"),
        ("s SATISFIABLE\nv 1", 2, "cut short"),
    ] {
        sandbox.write("answer", answer);
        sandbox.run("decode m.toml answer").exits(code).says(words);
    }
}

#[test]
fn a_solver_is_heard_when_it_complains_and_forgiven_a_stray_byte() {
    with_solver("echo 'invalid option' >&2; exit 1")
        .run("solve m.toml --solver ./solver")
        .exits(3)
        .says("invalid option");
    let sandbox = with_solver("printf 'c J\\344rvisalo\\ns SATISFIABLE\\nv 1 -2 0\\n'; exit 10");
    assert_eq!(sandbox.json("solve m.toml --solver ./solver")["status"], "satisfiable");
    sandbox.shell("./solver | quadrille decode m.toml -").exits(0);
}
