//! Symmetries that are declared by generators or found, and the certificates that hold them.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, refuses, value};

const RING: &str =
    "[vars]\n'q[range(6)]' = 'bool'\n[symmetries.turn]\nset = '[(q[i], q[(i + 1) % 6]) for i in range(6)]'\n";

const GRAPHS: &str =
    "params = { n = 4 }\nvars = { 'on[combinations(range(n), 2)]' = 'bool' }\nsymmetry = { indices = 'range(n)' }\n";

#[test]
fn generators_widen_a_count() {
    // Necklaces (A000031), and those whose two colours may be exchanged (A000013).
    assert_eq!(value("count --up-to-symmetry", RING), "14");
    let negated = format!("{RING}[symmetries.negate]\nset = '[(q[i], not q[i]) for i in range(6)]'");
    for flags in ["", "--engine sat", "--engine frontier", "--list"] {
        assert_eq!(value(&format!("count --up-to-symmetry {flags}"), &negated), "8", "{flags}");
    }
    let shifted = "scalars = { a = '1..3', b = '0..2' }\n[symmetries.swap]\nset = '[(a, b + 1), (b, a - 1)]'";
    assert_eq!(value("count --up-to-symmetry", shifted), "6");
}

#[test]
fn graphs_are_counted_and_listed_under_a_group_too_large_to_list() {
    // A000088, and the triangle-free graphs of A006785.
    assert_eq!(value("count --up-to-symmetry -p n=12", GRAPHS), "165091172592");
    let free = "[constraints]\nfree = 'all(not (on[a, b] and on[a, c] and on[b, c]) for a, b, c in combinations(range(n), 3))'";
    let sandbox = Sandbox::with(&format!("{GRAPHS}{free}"));
    let listed = sandbox.json("count m.toml --up-to-symmetry -p n=8 --list");
    assert_eq!((&listed["value"], listed["solutions"].as_array().unwrap().len()), (&json!("410"), 410));
    assert_eq!(listed["group_order"], 40320);
    assert_eq!(sandbox.json("count m.toml --up-to-symmetry -p n=7 --checkpoint saved")["value"], "107");
}

#[test]
fn a_bad_generator_is_refused_by_name() {
    let with =
        |set: &str| format!("[vars]\n'q[range(3)]' = '0..2'\n[symmetries.odd]\nfor = 'i in range(2)'\nset = '{set}'\n");
    refuses(&with("[(q[0], q[i])]"), "`odd` at i = 1 is no bijection: q[0] and q[1] both get their values from q[1]");
    refuses(&with("[(q[i], q[i] // 2)]"), "q[0] does not get each value of 0..2 just once");
    refuses(&with("[(q[i], q[i] + 1)]"), "q[0] does not get each value");
    refuses(&with("[(q[i], (q[0] + q[2]) % 3)]"), "exactly one variable");
    refuses(&with("[(q[i], 1)]"), "exactly one variable");
    refuses(&with("[(q[i], q[2]), (q[i], q[i])]"), "set twice");
    refuses(&with("[(q[i], q[i]) for _ in [0] if q[2]]"), "cannot depend on variables");
    refuses(&with("[(q[i], [1, 0][q[i]])]"), "out of range");
    let swap = with("[(q[i], q[i + 1]), (q[i + 1], q[i])]");
    refuses(&format!("{swap}[constraints]\nlast = 'q[2] > 0'"), "`odd` at i = 1 does not preserve constraint `last`");
    refuses(&format!("{swap}[goal]\nmaximize = 'q[0]'"), "`odd` at i = 0 does not preserve");
    refuses(
        "vars = { 'q[[0]]' = 'bool' }\nhelpers = { 'h[[0]]' = 'bool' }\n[symmetries.s]\nset = '[(q[0], h[0]), (h[0], q[0])]'",
        "helper",
    );
}

#[test]
fn check_prints_both_groups() {
    let sandbox = Sandbox::with(&format!(
        "{RING}[constraints]\napart = 'all(not (q[i] and q[i - 1 if i else 5]) for i in range(6))'"
    ));
    let facts = sandbox.json("check m.toml");
    assert_eq!((&facts["group_order"], &facts["found_order"]), (&json!(6), &json!(12)));
    assert_eq!(facts["generators"], json!(["(q[0] q[5] q[4] q[3] q[2] q[1])"]));
    sandbox.run("check m.toml").exits(0).says("found order:   12");
    // What is found never changes a count.
    assert_eq!(sandbox.json("count m.toml --up-to-symmetry")["group_order"], 6);
}

#[test]
fn a_certificate_holds_its_symmetries_and_a_false_one_is_refused() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("prove covering-code -p n=5 --out c")["value"], "7");
    assert_eq!(sandbox.json("verify c")["assumes"], json!(["encoding", "symmetry"]));
    let honest: Value = sandbox.read("c/certificate.json").parse().unwrap();
    let forgeries = [
        ("/generators/0", json!({"moves": [[0, 1], [1, 0]]}), "does not preserve constraint `covered`"),
        ("/broken/0/0", json!({"moves": [[0, 1], [1, 0]]}), "does not preserve constraint `covered`"),
        ("/broken/0/0", json!({"renames": [[[1, 0], [3]]]}), "does not preserve"),
        ("/broken/0/0", json!({"moves": [[0, 1]]}), "no bijection"),
        ("/broken/0/0", json!({"renames": [[[], [3]]]}), "no bijection"),
        ("/generators/0", json!({"moves": [[0, 32]]}), "the slot 32"),
        ("/leading", json!([99]), "the slot 99"),
        ("/broken", json!([]), "proof.lrat"),
    ];
    for (place, forged, words) in forgeries {
        let mut certificate = honest.clone();
        *certificate.pointer_mut(&format!("/recipe/breaking/0{place}")).unwrap() = forged;
        sandbox.write("c/certificate.json", certificate.to_string());
        sandbox.run("verify c").exits(1).says(words);
    }
    let plain = sandbox.json("prove covering-code -p n=4 --engine sat --no-symmetry --out plain");
    assert_eq!(plain["assumes"], json!(["encoding"]));
}

#[test]
fn jobs_share_the_symmetries_of_their_split() {
    let script = "quadrille split caps --prove --jobs 2 --out s; quadrille work s 0; quadrille work s 1; quadrille merge s; quadrille verify s";
    Sandbox::new().shell(script).exits(0).says("9, optimal").says("symmetry");
}

#[test]
fn counting_shows_that_there_is_no_solution() {
    let sandbox = Sandbox::with(
        "vars = { 'hole[range(26)]' = '1..25' }\nconstraints = { apart = 'all_different(hole[p] for p in range(26))' }",
    );
    for (number, model) in ["m.toml", "mutilated-board -p n=20"].iter().enumerate() {
        assert_eq!(sandbox.json(&format!("solve {model}"))["status"], "infeasible");
        assert_eq!(sandbox.json(&format!("prove {model} --engine linear --out c{number}"))["status"], "infeasible");
        assert_eq!(sandbox.json(&format!("verify c{number}"))["assumes"], json!(["encoding"]));
    }
    assert_eq!(sandbox.json("prove mutilated-board -p n=20 --out auto")["engine"], "linear");
    let mut certificate: Value = sandbox.read("c0/certificate.json").parse().unwrap();
    certificate["dual"]["multiples"] = json!([[0, 1]]);
    sandbox.write("c0/certificate.json", certificate.to_string());
    sandbox.run("verify c0").exits(1).says("leaves room for a solution");
    // One more hole, and the same multiples prove nothing.
    sandbox.write("c1/model.toml", sandbox.read("c1/model.toml").replace("(0, 0)", "(1, 0)"));
    sandbox.run("verify c1").exits(1);
}

#[test]
fn the_built_in_models_from_papers_give_their_known_values() {
    let known = [
        ("binary-code -p n=6", "8"),
        ("zarankiewicz -p n=6", "26"),
        ("rado -p n=3", "94"),
        ("sorting-network -p n=5", "5"),
    ];
    for (question, known) in known {
        assert_eq!(Sandbox::new().json(&format!("solve {question}"))["value"], known, "{question}");
    }
}

#[test]
fn shifts_go_only_with_generators_that_do_the_same_at_every_cell() {
    let strip = "board.size = [3, 1]\nvars = { a = 'bool', b = 'bool' }\nsymmetry.translate = true\n";
    let local = format!("{strip}symmetries.s.set = '[(a[0, 0], a[1, 0]), (a[1, 0], a[0, 0])]'");
    Sandbox::with(&local).run("count m.toml --up-to-symmetry").exits(2).says("`s` does not do the same at every cell");
    let exchange = format!("{strip}symmetries.s.set = '[(a[c], b[c]) for c in cells] + [(b[c], a[c]) for c in cells]'");
    let swap = format!("{strip}symmetry.swap = [['a', 'b']]");
    assert_eq!(value("count --up-to-symmetry", &exchange), value("count --up-to-symmetry", &swap));
}
