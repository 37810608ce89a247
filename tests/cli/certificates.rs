//! What `prove` writes, and all that `verify` must not accept.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, project, rule};

fn proved(arguments: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json(&format!("prove {arguments} --out c"))["evidence"], "certified");
    assert_eq!(sandbox.json("verify c")["evidence"], "certified");
    sandbox
}

/// Changes one file, expects a rejection, and puts the file back.
#[track_caller]
fn rejects(sandbox: &Sandbox, name: &str, change: impl FnOnce(&str) -> String, why: &str) {
    let original = sandbox.read(name);
    sandbox.write(name, change(&original));
    sandbox.run("verify c").exits(1).says(why);
    sandbox.write(name, original);
}

#[track_caller]
fn rejects_manifest(sandbox: &Sandbox, change: impl FnOnce(&mut Value), why: &str) {
    let edit = |text: &str| {
        let mut manifest: Value = text.parse().unwrap();
        change(&mut manifest);
        manifest.to_string()
    };
    rejects(sandbox, "c/certificate.json", edit, why);
}

#[test]
fn a_damaged_proof_is_rejected() {
    let (sandbox, proof) = (proved("A337663 -p n=2"), "c/proof.lrat");
    rejects(&sandbox, proof, |_| String::new(), "empty clause");
    rejects(&sandbox, proof, |text| text[..=text[..text.len() / 2].rfind('\n').unwrap()].to_owned(), "empty clause");
    rejects(&sandbox, proof, |text| text[..text.len() / 2].to_owned(), "proof.lrat");
    rejects(&sandbox, proof, |text| text.replace(" -", " "), "line");
    rejects(&sandbox, proof, |_| "9999999 0 0\n".to_owned(), "line 1");
}

#[test]
fn a_proof_for_another_n_is_rejected() {
    let (sandbox, other) = (proved("A250000 -p n=5"), proved("A250000 -p n=4"));
    rejects(&sandbox, "c/proof.lrat", |_| other.read("c/proof.lrat"), "proof.lrat");
    rejects_manifest(&sandbox, |manifest| manifest["params"]["n"] = 6.into(), "a stored symmetry");
}

#[test]
fn an_edited_model_claim_or_witness_is_rejected() {
    let sandbox = proved("A337663 -p n=2");
    rejects(&sandbox, "c/model.toml", |_| sandbox.run("models A355903").out, "proof.lrat");
    rejects_manifest(&sandbox, |manifest| manifest["claim"]["value"] = 17.into(), "attains 16");
    rejects_manifest(&sandbox, |manifest| manifest["witness"]["stones"][5][0] = 40.into(), "witness");
    rejects_manifest(&sandbox, |manifest| manifest["version"] = "new".into(), "no version");
    rejects_manifest(&sandbox, |manifest| manifest["proof"] = "dual".into(), "damaged");
    rejects_manifest(&sandbox, |manifest| manifest["note"] = "trust me".into(), "unknown field");
    let unproved = |manifest: &mut Value| {
        manifest.as_object_mut().unwrap().retain(|name, _| name != "recipe" && name != "cubes");
        manifest["proof"] = "witness".into();
    };
    rejects_manifest(&sandbox, unproved, "needs a proof");
    rejects_manifest(&sandbox, |manifest| manifest["cubes"] = json!([]), "cover.lrat");
    let lower = |manifest: &mut Value| {
        manifest["witness"]["stones"].as_array_mut().unwrap().retain(|stone| stone[2] != 16);
        manifest["claim"]["value"] = 15.into();
    };
    rejects_manifest(&sandbox, lower, "proof.lrat");
    let infeasible = |manifest: &mut Value| {
        (manifest["claim"], manifest["witness"]) = (json!({"status": "infeasible", "target": 3}), json!(null))
    };
    rejects_manifest(&sandbox, infeasible, "proof.lrat");
}

#[test]
fn a_dropped_or_swapped_cube_is_rejected() {
    let sandbox = proved("A250000 -p n=6 --cubes 8");
    rejects_manifest(&sandbox, |manifest| drop(manifest["cubes"].as_array_mut().unwrap().pop()), "cover.lrat");
    std::fs::copy(sandbox.path("c/cube-00000.lrat.zst"), sandbox.path("c/cube-00001.lrat.zst")).unwrap();
    sandbox.run("verify c").exits(1).says("cube-00001");
    std::fs::remove_file(sandbox.path("c/cube-00001.lrat.zst")).unwrap();
    sandbox.run("verify c").exits(1).says("cube-00001");
}

#[test]
fn a_trivially_infeasible_model_is_certified() {
    let in_conflict = "scalars = { g = '0..2' }\nconstraints = { a = 'g == 0', b = 'g == 1', c = 'g == 2' }".to_owned();
    for model in [in_conflict, rule("size = 2", "False"), "[board]\nsize = 1\n[stones]\nstart = [1, 1]".to_owned()] {
        let sandbox = Sandbox::with(&model);
        sandbox.run("prove m.toml --out c").exits(0);
        sandbox.run("verify c").exits(0).says("infeasible").says("certified").says("assumes:");
    }
}

#[test]
fn what_has_no_proof_or_no_room_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("prove A307282 --out c").exits(2).says("no proof");
    sandbox.run("prove A369370 --out c").exits(2).says("no proof");
    sandbox.write("tmp/mine.txt", "keep");
    sandbox.run("prove A250000 -p n=3 --out tmp").exits(2).says("not empty");
    sandbox.run("split A250000 -p n=3 --jobs 2 --out tmp").exits(2).says("not empty");
    assert_eq!((sandbox.list("."), sandbox.list("tmp")), (vec!["tmp".to_owned()], vec!["mine.txt".to_owned()]));
}

#[test]
fn a_stopped_proof_leaves_no_manifest() {
    let sandbox = Sandbox::new();
    sandbox.run("prove A355903 -p n=3 --out c --time-limit 1s --checkpoint saved").exits(3);
    sandbox.run("verify c").exits(2).says("not a finished certificate");
}

/// Has the folder's formulas written out, and gives each with its proof to a checker by other authors.
/// Returns how many there are.
fn check_outside(sandbox: &Sandbox, folder: &str) -> usize {
    let out = tempfile::tempdir().unwrap();
    let options = quadrille::Options::new().write_cnf(out.path());
    assert_eq!(
        quadrille::verify(sandbox.path(folder), &options).unwrap().evidence(),
        Some(quadrille::Evidence::Certified)
    );
    let paths = std::fs::read_dir(out.path()).unwrap().map(|entry| entry.unwrap().path());
    let mut formulas: Vec<_> = paths.filter(|path| path.extension().unwrap() == "cnf").collect();
    // The cover comes first by name. The cubes of one certificate are all written alike, so a few stand for the rest.
    formulas.sort();
    for path in formulas.iter().take(5) {
        let dimacs = std::fs::read_to_string(path).unwrap();
        let (header, clauses) = dimacs.split_once('\n').unwrap();
        let cnf: Vec<Vec<i32>> = clauses.lines().map(numbers).collect();
        assert_eq!(header.rsplit(' ').next().unwrap(), cnf.len().to_string());
        let proof = std::fs::read_to_string(path.with_extension("lrat")).unwrap();
        ordeal_lrat::check(&cnf, &proof).unwrap();
        assert_deletions_are_in_order(&proof, cnf.len());
    }
    formulas.len()
}

fn numbers(line: &str) -> Vec<i32> {
    line.split(' ').map(|word| word.parse().unwrap()).filter(|&number| number != 0).collect()
}

/// lrat-trim wants that the lines' numbers never fall, and that no line deletes a later clause.
fn assert_deletions_are_in_order(proof: &str, clauses: usize) {
    let mut latest = clauses as i32;
    for line in proof.lines() {
        let (number, step) = line.split_once(' ').unwrap();
        let number: i32 = number.parse().unwrap();
        assert!(number >= latest, "{line}");
        assert!(step.strip_prefix("d ").map(numbers).unwrap_or_default().iter().all(|&gone| gone <= number), "{line}");
        latest = number;
    }
}

#[test]
fn every_kind_of_proof_passes_a_checker_by_other_authors() {
    for (question, formulas) in [
        ("A250000 -p n=5", 1..=1),
        ("A250000 -p n=5 --target 5 --no-symmetry --recipe first", 1..=1),
        ("A250000 -p n=6 --cubes 4", 3..=5),
        ("A337663 -p n=2 --cubes 4", 3..=5),
        ("A337663 -p n=2", 1..=1),
        ("A337663 -p n=3 --set 'stones.rule=total == k and k < 9'", 3..=5000),
        ("schur -p n=2", 1..=1),
        ("schur -p n=2 --target 7", 1..=1),
        ("river", 1..=1),
    ] {
        let sandbox = proved(question);
        assert!(formulas.contains(&check_outside(&sandbox, "c")), "{question}");
        if let Ok(proof) = std::fs::read_to_string(sandbox.path("c/proof.lrat")) {
            assert_deletions_are_in_order(&proof, 0);
        }
    }
}

#[test]
fn the_formulas_go_only_to_a_new_folder_and_a_dual_has_none() {
    let sandbox = proved("A250000 -p n=4");
    sandbox.run("verify c --write-cnf c").exits(2).says("not empty");
    sandbox.run("verify c --write-cnf plain").exits(0);
    assert_eq!(sandbox.list("plain"), ["proof.cnf", "proof.lrat"]);
    let dual = project("tests/stored/certificates/rooks-by-dual");
    let dual = shlex::try_quote(dual.to_str().unwrap()).unwrap();
    sandbox.run(&format!("verify {dual} --write-cnf none")).exits(0).says("no CNF to write");
}

#[test]
fn dropped_proofs_leave_a_record_that_is_no_certificate() {
    for question in
        ["A337663 -p n=3 --set 'stones.rule=total == k and k < 9'", "A250000 -p n=5 --cubes 4", "A250000 -p n=4"]
    {
        let sandbox = Sandbox::new();
        let proved = sandbox.json(&format!("prove {question} --discard-proofs --checkpoint saved --out c"));
        assert!(proved["evidence"] == "certified" && sandbox.list("c") == ["model.toml", "record.json"], "{question}");
        sandbox.run("verify c").exits(2).says("only a record");
        sandbox.write("c/certificate.json", sandbox.read("c/record.json"));
        sandbox.run("verify c").exits(1).says("is not a quadrille certificate");
        // Its cubes were checked, which those of an ordinary run's checkpoint need not have been.
        sandbox.run(&format!("prove {question} --checkpoint saved --out other")).exits(2).says("another model");
        sandbox.run(&format!("prove {question} --out kept")).exits(0);
        let again = format!("prove {question} --discard-proofs --checkpoint saved --out kept");
        sandbox.run(&again).exits(2).says("not empty");
        sandbox.run("verify kept").exits(0);
    }
}

#[test]
fn a_play_that_strays_from_the_window_is_left_to_the_solver() {
    let sandbox = Sandbox::with("[stones]\nneighbours = 'step(1, 0)'\nstart = [1]\nrule = 'total == k - 1 and k < 12'");
    sandbox.run("prove m.toml --out c").exits(0).says("11, optimal").says("a solver will");
    sandbox.run("split m.toml --prove --jobs 1 --out s").exits(0);
    sandbox.run("work s 0").exits(0);
    sandbox.run("merge s").exits(0).says("11, optimal").says("certified");
    sandbox.run("solve m.toml --recipe third").exits(2).says("takes no `--recipe third`");
}

#[test]
fn stored_certificates_still_check() {
    let folders: Vec<_> = std::fs::read_dir(project("tests/stored/certificates")).unwrap().collect();
    assert!(folders.len() >= 3);
    for folder in folders {
        let path = folder.unwrap().path();
        let formulas = check_outside(&Sandbox::new(), path.to_str().unwrap());
        assert_eq!(formulas == 0, path.ends_with("rooks-by-dual"));
    }
}

#[test]
fn a_newer_version_or_a_limit_on_size_does_not_make_a_certificate_wrong() {
    let sandbox = proved("A250000 -p n=4");
    let manifest = sandbox.read("c/certificate.json");
    sandbox.write("c/certificate.json", manifest.replace("\"version\": 3", "\"version\": 99"));
    sandbox.run("verify c").exits(2).says("version 99");
    sandbox.write("c/certificate.json", manifest.replace("\"n\":4", "\"n\":400000"));
    sandbox.run("verify c").exits(2).says("too large");
}

/// The rule looks lopsided, and its variables are too many for truth tables. So only a solver can show the symmetry.
const HIDDEN_SYMMETRY: &str = "vars = { 'q[range(18)]' = 'bool' }\nsymmetry = { values = ['q'] }\n[constraints]\n\
    never = 'sum(q[i] for i in range(18)) == 9 and all(q[i] == q[i + 1] for i in range(17))'\n\
    idle = 'sum(q[i] for i in range(18)) >= 2'";

#[test]
fn a_declared_symmetry_is_believed_only_with_a_checked_proof() {
    use quadrille_check::certificate::{self, Checker};
    use quadrille_check::symmetry::Refuter;
    use quadrille_model::budget::Budget;
    use quadrille_model::problem::Problem;

    let sandbox = Sandbox::with(HIDDEN_SYMMETRY);
    sandbox.run("prove m.toml --out c").exits(0).says("certified");
    let folder = &sandbox.path("c");
    let (certificate, model) = &certificate::open(folder).unwrap();
    let budget = &Budget::unlimited();
    let problem = &Problem::read(model, budget).unwrap();
    let check = |refuter: Refuter| {
        Checker { certificate, problem, folder, refuter, memory: usize::MAX, budget }.check().map(drop)
    };
    check(&quadrille_run::solvers::refutation).unwrap();
    let lie = check(&|_, _| Ok(Some(b"999999 0 0\n".to_vec()))).unwrap_err();
    assert!(lie.message().contains("the proof of a symmetry"), "{lie}");
    assert!(check(&|_, _| Ok(None)).unwrap_err().message().contains("preserve constraint `idle`"));
}
