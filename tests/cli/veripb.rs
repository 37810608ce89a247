//! Certificates whose proofs are for VeriPB, and `encode --format opb`.

use serde_json::json;

use quadrille_testing::{self as random, Planted, Rng};

use crate::sandbox::{Sandbox, rule};

/// Proves and verifies in the folder `c`, and returns the proof.
#[track_caller]
fn certified(sandbox: &Sandbox, question: &str, value: &str) -> String {
    for command in [format!("prove {question} --proof veripb --out c"), "verify c".to_owned()] {
        let result = sandbox.json(&command);
        assert_eq!(result["value"].as_str().or(result["status"].as_str()), Some(value), "{command}");
        assert_eq!((&result["evidence"], &result["assumes"]), (&json!("certified"), &json!(["encoding"])), "{command}");
    }
    assert_eq!(sandbox.list("c"), ["README.txt", "certificate.json", "model.opb", "model.toml", "proof.pbp"]);
    sandbox.read("c/proof.pbp")
}

fn has_rule(proof: &str, rule: &str) -> bool {
    proof.lines().any(|line| line.split(' ').next() == Some(rule))
}

#[test]
fn the_symmetry_is_in_the_proof() {
    let known = [
        ("ramsey -p n=4", "9"),
        ("schur -p n=3", "14"),
        ("A250000 -p n=5", "4"),
        ("A250000 -p n=5 --cubes 6", "4"),
        ("A250000 -p n=5 --checkpoint saved", "4"),
        ("A250000 -p n=5 --target 5", "infeasible"),
        ("covering-code -p n=5", "7"),
        ("zarankiewicz -p n=5", "20"),
    ];
    for (question, value) in known {
        assert!(has_rule(&certified(&Sandbox::new(), &format!("{question} --engine sat"), value), "dom"), "{question}");
    }
    assert!(!has_rule(&certified(&Sandbox::new(), "schur -p n=3 --no-symmetry", "14"), "dom"));
    Sandbox::new().run("prove schur -p n=3 --out c").exits(0).says("`--proof veripb` would prove that too");
}

#[test]
fn a_dual_is_a_step_of_cutting_planes() {
    let pigeons =
        "vars.'hole[range(16)]' = '1..15'\nconstraints.apart = 'all_different(hole[p] for p in range(16))'".to_owned();
    let rooks = rule("size = 12", "all(not (q[c] and q[d]) for c in cells for d in moves(c, 'rook'))")
        + "[goal]\nmaximize = 'sum(q[c] for c in cells)'";
    for (model, question, value) in [
        (&pigeons, "m.toml", "infeasible"),
        (&rooks, "m.toml", "12"),
        (&rooks, "mutilated-board -p n=14", "infeasible"),
    ] {
        let proof = certified(&Sandbox::with(model), &format!("{question} --engine linear"), value);
        assert!(has_rule(&proof, "pol") && !has_rule(&proof, "rup"), "{question}");
    }
}

#[test]
fn thresholds_of_each_kind_are_proved() {
    let colouring = "queen-colouring -p n=5 --set goal.monotone=false";
    certified(&Sandbox::new(), colouring, "5");
    certified(&Sandbox::new(), &format!("{colouring} --cubes 7"), "5");
    let below_zero = "params.m = -3\nvars.'q[range(6)]' = 'bool'\ngoal.first_feasible = 'm'\n[constraints]\n\
                      few = 'sum(q[i] for i in range(6)) <= m + 4'\nring = 'all(q[i] or q[(i + 1) % 6] for i in range(6))'";
    assert!(has_rule(&certified(&Sandbox::with(below_zero), "m.toml", "-1"), "dom"));

    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("prove van-der-waerden --proof veripb --out c")["value"], "35");
    assert_eq!(sandbox.json("verify c")["assumes"], json!(["encoding", "monotonicity"]));
}

#[test]
fn a_symmetry_that_cannot_be_carried_is_left_out_with_a_warning() {
    let ran = Sandbox::new().run("prove A331968 -p n=4 --proof veripb --engine sat --out c");
    ran.exits(0).says("cannot be carried through the formula").says("assumes:  encoding\n");
}

/// A few numbers with wide ranges, whose sums need adders.
fn weighted(rng: &mut Rng) -> String {
    let [a, b, c] = [(); 3].map(|()| rng.i64(-900..900));
    let relation = random::pick(rng, &["<=", "==", "% 7 + 1 >= y -"]);
    format!(
        "scalars = {{ x = '-9..280', y = '0..6', z = '0..2' }}\n\
         constraints.rule = '({a} * x + {b} * y + z * y) {relation} {c}'\ngoal.maximize = 'x + 3 * y - 40 * z'"
    )
}

#[test]
fn the_proofs_of_random_models_check() {
    let mut dominating = 0;
    let mut refuted = 0;
    random::check(150, |mut rng| {
        let text = match rng.u8(..8) {
            0..4 => random::any_vars(&mut rng),
            4..7 => Planted::new(&mut rng).declared(),
            _ => weighted(&mut rng),
        };
        // Sums over the largest orbits take a solver too long.
        if text.len() > 4000 {
            return;
        }
        let sandbox = Sandbox::with(&text);
        let solved = sandbox.json("solve m.toml --threads 1");
        let flags = random::pick(&mut rng, &["", "--engine sat", "--engine sat", "--engine sat --cubes 3"]);
        let proved = sandbox.run(&format!("prove m.toml --proof veripb --threads 1 {flags} --out c --format json"));
        assert_eq!(proved.code, Some(0), "{flags}\n{}\n{text}", proved.err);
        let proved = proved.json();
        assert_eq!((&proved["status"], &proved["value"]), (&solved["status"], &solved["value"]), "{text}");
        if solved["status"] != "satisfiable" {
            assert_eq!(
                (&proved["evidence"], &proved["assumes"]),
                (&json!("certified"), &json!(["encoding"])),
                "{text}"
            );
            dominating += usize::from(has_rule(&sandbox.read("c/proof.pbp"), "dom"));
            refuted += 1;
        }
    });
    assert!(refuted >= 80 && dominating >= 15, "{refuted} {dominating}");
}

#[test]
fn a_forged_proof_is_refused() {
    let sandbox = Sandbox::new();
    let proof = certified(&sandbox, "schur -p n=3 --engine sat", "14");
    let refuses = |forged: String| {
        assert_ne!(forged, proof);
        sandbox.write("c/proof.pbp", forged);
        sandbox.run("verify c").exits(1).says("proof.pbp");
    };
    // A false generator: one of its variables stays where it is.
    let (before, moves) = proof.split_at(proof.find("\ndom ").unwrap());
    let (step, moves) = moves.split_once(" : ").unwrap();
    refuses(format!("{before}{step} : {}", moves.splitn(4, ' ').last().unwrap()));

    let lines: Vec<&str> = proof.lines().collect();
    for rule in ["dom", "rup"] {
        let missing = lines.iter().rposition(|line| line.starts_with(rule)).unwrap();
        refuses([&lines[..missing], &lines[missing + 1..]].concat().join("\n"));
    }
    refuses(proof[..proof.len() / 2].to_owned());
    refuses(String::new());

    sandbox.write("c/proof.pbp", proof.replace('\n', "\r\n"));
    sandbox.run("verify c").exits(0);
    std::fs::remove_file(sandbox.path("c/proof.pbp")).unwrap();
    assert_ne!(sandbox.run("verify c").says("proof.pbp").code, Some(0));
}

/// The program `veripb`, as it is usually built, accepts all of these but the one with a space missing.
#[test]
fn no_proof_refutes_a_formula_that_has_a_solution() {
    let sandbox = Sandbox::with(&rule("size = 1", "q[0, 0] and not q[0, 0]"));
    certified(&sandbox, "m.toml", "infeasible");
    std::fs::remove_file(sandbox.path("c/model.opb")).unwrap();
    sandbox.write("c/model.toml", rule("size = 1", "q[0, 0]"));
    let overflowing = |least: i128| format!("rup 5 _x >= {least};\nrup 5 ~_x >= 0;\npol -1 -2 +;");
    for (steps, conclusion, words) in [
        ("a >= 1;".to_owned(), "UNSAT", "`a` is of no rule"),
        ("solx q[0_0];\nrup >= 1;".to_owned(), "NONE", "`solx` is of no rule"),
        (String::new(), "NONE", "does not show"),
        (format!("rup 5 ~q[0_0] >= {};\npol -1 {} n 1 +;", -i64::MAX, 1u64 << 63), "UNSAT", "`n` is of no rule"),
        (format!("rup 5 ~q[0_0] >= {};\npol -1 {}n 1 +;", -i64::MAX, 1u64 << 63), "UNSAT", "n` is of no rule"),
        (overflowing((-i64::MAX).into()), "UNSAT", "cannot handle"),
        (overflowing(-i128::MAX), "UNSAT", "cannot handle"),
    ] {
        let proof =
            format!("pseudo-Boolean proof version 3.0\nf 1;\n{steps}\noutput NONE;\nconclusion {conclusion};\n");
        sandbox.write("c/proof.pbp", proof + "end pseudo-Boolean proof;\n");
        assert!(!sandbox.run("verify c").exits(1).says(words).err.contains("panicked"));
    }
}

#[test]
fn a_model_with_a_goal_may_have_no_solution() {
    let model = "scalars = { a = 'bool', b = '0..300' }\nconstraints.rule = 'a > 1 + b'\ngoal.maximize = 'a + b'";
    for engine in ["auto", "sat", "linear"] {
        certified(&Sandbox::with(model), &format!("m.toml --engine {engine}"), "infeasible");
    }
}

#[test]
fn the_formula_is_rebuilt_from_the_model() {
    let sandbox = Sandbox::new();
    certified(&sandbox, "A250000 -p n=5 --engine sat", "4");
    let formula = sandbox.read("c/model.opb");
    sandbox.write("c/model.opb", format!("{formula}+1 white[0_0] >= 2 ;\n"));
    sandbox.run("verify c").exits(1).says("is not the formula of this model");
    sandbox.write("c/model.opb", format!("{formula}* a comment\r+1 white[0_0] >= 2 ;\n"));
    sandbox.run("verify c").exits(1).says("is not the formula of this model");
    sandbox.write("c/model.opb", format!("\u{feff}{}", formula.replace('\n', "\r\n")));
    sandbox.run("verify c").exits(0);

    // With no stored formula to give it away, a model with weaker rules still fails.
    std::fs::remove_file(sandbox.path("c/model.opb")).unwrap();
    sandbox.run("verify c").exits(0);
    let model = sandbox.read("c/model.toml");
    assert!(model.contains("'queen'"));
    sandbox.write("c/model.toml", model.replace("'queen'", "'rook'"));
    sandbox.run("verify c").exits(1).says("proof.pbp");
}

#[test]
fn other_problems_are_told_which_proofs_they_have() {
    let sandbox = Sandbox::new();
    for (question, words) in [
        ("A337663 -p n=9", "only `--proof lrat`"),
        ("guarini", "only `--proof lrat`"),
        ("kings", "a potential"),
        ("A307282", "no kind of proof"),
        ("A006506 --count", "only `--proof sweep`"),
        ("A250000 --discard-proofs", "`--proof lrat`"),
    ] {
        sandbox.run(&format!("prove {question} --proof veripb --out c")).exits(2).says(words);
        assert!(!sandbox.path("c").exists(), "{question}");
    }
    sandbox.run("encode guarini --format opb").exits(2).says("only a model with [vars]");
    sandbox.run("encode schur --format opb").exits(2).says("--target");
    sandbox.run("solve schur --format opb").exits(2).says("encode");
}

#[test]
fn a_users_text_stays_in_its_comment() {
    let model = "title = \"a\\n+1 x1 >= 2 ;\"\nscalars.s = 'bool'\n[constraints]\n\"b\\r\\n+1 x1 >= 2 ;\" = 's'";
    for (format, row) in [("opb", "+1 s[] >= 1 ;"), ("opb-numbered", "+1 x1 >= 1 ;")] {
        let text = Sandbox::with(model).run(&format!("encode m.toml --format {format}")).exits(0).out;
        let rows: Vec<&str> = text.split_terminator(['\r', '\n']).filter(|line| !line.starts_with('*')).collect();
        assert_eq!(rows, [row]);
    }
}
