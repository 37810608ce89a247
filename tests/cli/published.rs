//! Every built-in model gives its published terms.

use sha2::{Digest, Sha256};

use crate::sandbox::{Sandbox, project};

#[test]
fn each_built_in_model_gives_its_published_terms() {
    let sandbox = Sandbox::new();
    let published: toml::Table = std::fs::read_to_string(project("tests/published.toml")).unwrap().parse().unwrap();
    let listed = sandbox.run("models").exits(0).out;
    let numbered = listed.lines().filter_map(|line| line.split(' ').next()).filter(|name| name.starts_with('A'));
    // These two have no parameter, and their terms are tested with the puzzles.
    let numbered = numbered.filter(|name| !["A089473", "A112737"].contains(name));
    assert!(numbered.eq(published.keys().map(String::as_str)));
    for (name, entry) in &published {
        let command = entry["command"].as_str().unwrap();
        if let Some(terms) = entry.get("terms").and_then(|terms| terms.as_array()) {
            let found = sandbox.json(&format!("{command} {name} -p n={}", entry["cells"]));
            assert_eq!(
                found["terms"].as_array().unwrap()[..terms.len()],
                serde_json::json!(terms).as_array().unwrap()[..],
                "{name}"
            );
            continue;
        }
        let (first, values) = (entry["first"].as_integer().unwrap(), entry["values"].as_array().unwrap());
        let ran =
            sandbox.run(&format!("{command} {name} -p n={first}..{} --format json", first + values.len() as i64 - 1));
        let found: Vec<serde_json::Value> = ran.exits(0).out.lines().map(|line| line.parse().unwrap()).collect();
        let found: Vec<_> = found.iter().map(|result| result["value"].as_str()).collect();
        assert_eq!(found, values.iter().map(|value| value.as_str()).collect::<Vec<_>>(), "{name}");
    }
}

#[test]
fn the_sudoku_has_one_solution() {
    assert_eq!(Sandbox::new().json("count sudoku")["value"], "1");
}

#[test]
fn the_b_file_of_a307282_is_the_published_one() {
    let digest = Sha256::digest(Sandbox::new().run("solve A307282 -p n=10201 --format bfile").exits(0).out);
    let digest: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(digest, "9444b6d1dd80a97ebe1b0e8a7f4bcd4109557cb325b22d2630ac591072ca1163");
}

#[test]
fn the_results_in_the_manual_are_what_the_program_gives() {
    let sandbox = Sandbox::new();
    for (model, numerators, denominators) in
        [("A369370", 369370, 369371), ("A366998", 366998, 366999), ("A369368", 369368, 369369)]
    {
        for (part, number) in [("numerator", numerators), ("denominator", denominators)] {
            let stored = std::fs::read_to_string(project(&format!("docs/results/b{number}.txt"))).unwrap();
            let found = sandbox.run(&format!("solve {model} -p n=0..120 --format bfile --part {part}")).exits(0).out;
            assert!(found.lines().count() == 121 && stored.starts_with(&found), "{model} {part}");
        }
    }
    let boards = [("A355903", 5, 81), ("A355903", 6, 88), ("A355903", 7, 95), ("A355903", 8, 103), ("A337663", 7, 71)];
    for (model, n, value) in boards {
        std::fs::copy(project(&format!("docs/results/{model}-{n}.txt")), sandbox.path("board.txt")).unwrap();
        assert_eq!(sandbox.json(&format!("check {model} -p n={n} board.txt"))["value"], value.to_string());
    }
}

#[test]
fn each_b_file_of_new_terms_begins_as_its_model_does() {
    let sandbox = Sandbox::new();
    let folder = project("docs/results/terms");
    let names = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names: Vec<String> = names.filter(|name| name.ends_with(".toml")).collect();
    assert!(names.len() >= 20);
    for name in names {
        let text = std::fs::read_to_string(folder.join(&name)).unwrap();
        let model: toml::Table = text.parse().unwrap();
        sandbox.write("m.toml", &text);
        let last = if model.contains_key("shape") { 12 } else { 5 };
        let command = model["terms"].as_str().unwrap();
        let found = sandbox.run(&format!("{command} m.toml -p n={}..{last} --format bfile", model["offset"])).exits(0);
        let stored = std::fs::read_to_string(folder.join(name.replace('A', "b").replace("toml", "txt"))).unwrap();
        assert!(found.out.lines().count() >= 5 && stored.starts_with(&found.out), "{name}");
    }
}
