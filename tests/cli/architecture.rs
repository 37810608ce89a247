//! Which crate may depend on which, and which module may import which.

use std::collections::{BTreeMap, BTreeSet};

use crate::manual::files;
use crate::sandbox::project;

type Module = Vec<String>;

/// The paths that a `use` tree or a path in code names, with its braces multiplied out.
fn paths(text: &str) -> Vec<Module> {
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != ':').unwrap_or(text.len());
    let head: Module = text[..end].split("::").filter(|part| !part.is_empty()).map(String::from).collect();
    if !text[..end].ends_with("::") || !text[end..].starts_with('{') {
        return vec![head];
    }
    let list = text[end + 1..].split('}').next().unwrap();
    list.split(',').flat_map(|item| paths(item.trim())).map(|tail| [head.clone(), tail].concat()).collect()
}

/// Each module of a crate, with the paths from the crate's root that its code names.
fn imports(source: &str) -> Vec<(Module, Vec<Module>)> {
    let mut imports = Vec::new();
    for path in files(project(source), "rs") {
        let parts =
            path.strip_prefix(project(source)).unwrap().iter().map(|part| part.to_str().unwrap().replace(".rs", ""));
        let module: Module = parts.filter(|part| part != "mod").collect();
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.lines().filter(|line| !line.trim().starts_with("//")).collect::<Vec<_>>().join("\n");
        let mut used = Vec::new();
        for (marker, base) in [("crate::", &[][..]), ("super::", &module[..module.len() - 1])] {
            for (start, _) in code.match_indices(marker) {
                used.extend(paths(&code[start..]).iter().map(|path| [base, &path[1..]].concat()));
            }
        }
        imports.push((module, used));
    }
    imports
}

fn read_toml(path: &str) -> toml::Table {
    std::fs::read_to_string(project(path)).unwrap().parse().unwrap()
}

/// What a crate is built from. The lock file would count in what the tests of the workspace's own crates need.
fn direct_dependencies(name: &str, lock: &toml::Table) -> Vec<String> {
    if let Some(own) = name.strip_prefix("quadrille-") {
        let manifest = read_toml(&format!("crates/{own}/Cargo.toml"));
        assert!(!manifest.contains_key("target") && !manifest.contains_key("build-dependencies"));
        return manifest["dependencies"].as_table().unwrap().keys().cloned().collect();
    }
    let versions = lock["package"].as_array().unwrap().iter().filter(|package| package["name"].as_str() == Some(name));
    let listed = versions.filter_map(|package| package.get("dependencies")?.as_array()).flatten();
    listed.map(|entry| entry.as_str().unwrap().split(' ').next().unwrap().to_owned()).collect()
}

fn all_dependencies(name: &str) -> BTreeSet<String> {
    let lock = read_toml("Cargo.lock");
    let mut found = BTreeSet::new();
    let mut pending = direct_dependencies(name, &lock);
    while let Some(next) = pending.pop() {
        if found.insert(next.clone()) {
            pending.extend(direct_dependencies(&next, &lock));
        }
    }
    found
}

#[test]
fn the_checker_depends_on_no_solver_and_no_search() {
    let checker = all_dependencies("quadrille-veripb");
    let engines = all_dependencies("quadrille-engines");
    for solver in ["varisat", "cadical", "microlp"] {
        assert!(engines.contains(solver) && !checker.contains(solver), "{solver}");
    }
    let own: Vec<_> = checker.iter().filter(|name| name.starts_with("quadrille")).collect();
    assert_eq!(own, ["quadrille-check", "quadrille-model"]);

    // A new library has to be weighed, and then named in the manual.
    let manual = std::fs::read_to_string(project("docs/certificates.md")).unwrap();
    let lock = read_toml("Cargo.lock");
    for trusted in ["quadrille-check", "quadrille-model", "quadrille-veripb"] {
        for library in direct_dependencies(trusted, &lock) {
            assert!(manual.contains(&format!("`{library}`")), "{library}");
        }
    }
}

#[test]
fn the_manual_gives_the_size_of_each_trusted_crate() {
    let manual = std::fs::read_to_string(project("docs/certificates.md")).unwrap();
    for name in ["check", "model"] {
        let sources = files(project(&format!("crates/{name}/src")), "rs");
        let lines: usize = sources.iter().map(|path| std::fs::read_to_string(path).unwrap().lines().count()).sum();
        let row = manual.lines().find(|row| row.starts_with(&format!("| `quadrille-{name}` |"))).expect(name);
        let stated: usize = row.split('|').nth(2).unwrap().trim().replace(',', "").parse().unwrap();
        assert!(stated.abs_diff(lines) <= lines / 20, "{name} has {lines} lines");
    }
}

#[test]
fn the_crates_depend_on_each_other_as_the_manual_says() {
    let manual = std::fs::read_to_string(project("docs/architecture.md")).unwrap();
    let lock = read_toml("Cargo.lock");
    for entry in std::fs::read_dir(project("crates")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let row = manual.lines().find(|row| row.starts_with(&format!("| `{name}` |"))).expect(&name);
        let stated: BTreeSet<&str> = row.split('|').nth(3).unwrap().split('`').skip(1).step_by(2).collect();
        let needed = direct_dependencies(&format!("quadrille-{name}"), &lock);
        assert_eq!(stated, needed.iter().filter_map(|other| other.strip_prefix("quadrille-")).collect(), "{name}");
    }
}

#[test]
fn the_command_line_uses_only_what_is_public() {
    let library = std::fs::read_to_string(project("src/lib.rs")).unwrap();
    let public: Vec<Module> = library.split("pub use ").skip(1).flat_map(paths).collect();
    for (module, used) in imports("src").into_iter().filter(|entry| entry.0[0] == "cli") {
        for other in used.iter().filter(|other| other[0] != "cli") {
            assert!(public.iter().any(|path| path.last() == other.first()), "{module:?} uses {other:?}");
        }
    }
    for path in files(project("src/cli"), "rs") {
        assert!(!std::fs::read_to_string(&path).unwrap().contains("quadrille_"), "{}", path.display());
    }
}

#[test]
fn each_kind_has_a_referee_in_the_trusted_crate() {
    let kinds = std::fs::read_dir(project("crates/model/src/kinds")).unwrap().map(|entry| entry.unwrap().path());
    let kinds: Vec<_> = kinds.filter(|path| path.is_dir()).collect();
    assert!(kinds.len() >= 5 && kinds.iter().all(|kind| kind.join("referee.rs").exists()));
}

/// Cargo sees to that between crates. This looks at the modules of each, and at their parts.
#[test]
fn no_two_modules_import_each_other() {
    let crates = std::fs::read_dir(project("crates")).unwrap().map(|entry| entry.unwrap().file_name());
    for source in crates.map(|name| format!("crates/{}/src", name.display())).chain(["src".to_owned()]) {
        let mut uses: BTreeMap<Module, BTreeSet<Module>> = BTreeMap::new();
        for (module, used) in imports(&source) {
            for other in used {
                let shared = module.iter().zip(&other).take_while(|(a, b)| a == b).count();
                // The move generators for stones are built around tables that hold a part for each of them.
                let depth = if source == "crates/stones/src" && module[0] == "search" { 0 } else { 1 };
                if shared <= depth && shared < module.len().min(other.len()) {
                    uses.entry(module[..=shared].to_vec()).or_default().insert(other[..=shared].to_vec());
                }
            }
        }
        // What is left once the modules that need nothing have been taken away, again and again, is on a cycle.
        while let Some(leaf) = uses.iter().find(|entry| entry.1.iter().all(|other| !uses.contains_key(other))) {
            uses.remove(&leaf.0.clone());
        }
        assert!(uses.is_empty(), "{source}: {uses:?}");
    }
}
