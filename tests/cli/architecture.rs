//! Who may import whom.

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

/// Each file's module, with the paths from the crate's root that its code names. Tests are left out.
fn imports() -> Vec<(Module, Vec<Module>)> {
    let module = |path: std::path::PathBuf| {
        let parts =
            path.strip_prefix(project("src")).unwrap().iter().map(|part| part.to_str().unwrap().replace(".rs", ""));
        let module: Module = parts.filter(|part| part != "mod").collect();
        let text = std::fs::read_to_string(&path).unwrap();
        let lines = text.split("]\nmod tests {").next().unwrap().lines().filter(|line| !line.trim().starts_with("//"));
        let code = lines.collect::<Vec<_>>().join("\n");
        let rooted = |(marker, base): (&str, &[String])| {
            let starts = code.match_indices(marker).map(|(at, _)| paths(&code[at..]));
            starts.flatten().map(|path| [base, &path[1..]].concat()).collect::<Vec<_>>()
        };
        let used =
            [("crate::", &[][..]), ("super::", &module[..module.len() - 1])].into_iter().flat_map(rooted).collect();
        (module, used)
    };
    let is_product = |module: &Module| {
        !["lib", "main", "random", "fuzz"].contains(&&*module[0]) && module.last().unwrap() != "tests"
    };
    files(project("src"), "rs").into_iter().map(module).filter(|entry| is_product(&entry.0)).collect()
}

#[test]
fn modules_import_only_from_lower_floors() {
    let architecture = std::fs::read_to_string(project("docs/architecture.md")).unwrap();
    let floor = |module: &str| {
        let mut rows = architecture.lines().map(|row| row.split('|').map(str::trim).collect::<Vec<_>>());
        let row = rows.find(|row| row.len() > 3 && row[2].contains(&format!("`{module}`")));
        row.unwrap_or_else(|| panic!("{module} has no floor"))[1].parse::<u32>().unwrap()
    };
    assert!(floor("run") < floor("engines") && floor("engines") < floor("kinds"), "the scheduler would know a kind");
    for (module, used) in imports().into_iter().filter(|entry| entry.0[0] != "cli") {
        for other in used.iter().filter(|other| other[0] != module[0]) {
            assert!(floor(&other[0]) < floor(&module[0]), "{module:?} uses {other:?}");
        }
    }
}

#[test]
fn the_command_line_uses_only_what_is_public() {
    let library = std::fs::read_to_string(project("src/lib.rs")).unwrap();
    let public: Vec<Module> = library.split("pub use ").skip(1).flat_map(paths).collect();
    for (module, used) in imports().into_iter().filter(|entry| entry.0[0] == "cli") {
        for other in used.iter().filter(|other| other[0] != "cli") {
            assert!(public.iter().any(|path| path.last() == other.first()), "{module:?} uses {other:?}");
        }
    }
}

#[test]
fn a_referee_imports_only_the_rules_and_the_language() {
    let referees: Vec<_> =
        imports().into_iter().filter(|entry| entry.0[0] == "kinds" && entry.0.last().unwrap() == "referee").collect();
    assert_eq!(referees.len() + 1, std::fs::read_dir(project("src/kinds")).unwrap().count());
    for (module, used) in referees {
        for other in used {
            let is_rules =
                other[0] == "kinds" && (other[2] == "referee" || (other[1] == module[1] && other[2] == "rules"));
            assert!(
                is_rules || ["board", "budget", "diagnostic", "ir", "lang"].contains(&&*other[0]),
                "{module:?} uses {other:?}"
            );
        }
    }
}

/// Floors see to that at the top. This looks at the kinds, the engines, and the parts of each.
#[test]
fn no_two_modules_import_each_other() {
    let mut uses: BTreeMap<Module, BTreeSet<Module>> = BTreeMap::new();
    for (module, used) in imports() {
        for other in used {
            let shared = module.iter().zip(&other).take_while(|(a, b)| a == b).count();
            let deepest = if ["kinds", "engines"].contains(&&*module[0]) { 2 } else { 1 };
            if shared <= deepest && shared < module.len().min(other.len()) {
                uses.entry(module[..=shared].to_vec()).or_default().insert(other[..=shared].to_vec());
            }
        }
    }
    // What is left once the modules that need nothing have been taken away, again and again, is on a cycle.
    while let Some(leaf) = uses.iter().find(|entry| entry.1.iter().all(|other| !uses.contains_key(other))) {
        uses.remove(&leaf.0.clone());
    }
    assert!(uses.is_empty(), "{uses:#?}");
}
