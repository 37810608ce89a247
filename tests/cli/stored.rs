//! Files that released versions have written.

use crate::sandbox::{Sandbox, project};

fn copy_of(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!("cp -R {}/. .", shlex::try_quote(project(folder).to_str().unwrap()).unwrap())).exits(0);
    sandbox
}

#[test]
fn a_stored_split_and_a_stored_checkpoint_still_resume() {
    let sandbox = copy_of("tests/stored");
    sandbox.run("merge split").exits(3).says("--array=1");
    sandbox.run("work split 1").exits(0);
    assert_eq!(sandbox.json("merge split")["value"], "5");
    let resumed = sandbox.json("count A337663 -p n=4 --checkpoint A337663-4.checkpoint");
    // The run which saved it visited 62,288,933 positions when it was left alone. With AVX-512 dead ends are not built.
    assert!(resumed["value"] == "32" && (36_000_000..=62_288_933).contains(&resumed["nodes"].as_u64().unwrap()));
    sandbox.shell("quadrille work version-2/split 1").exits(0);
    assert_eq!(sandbox.json("merge version-2/split")["value"], "25531");
    // Each goes on from its layers, and so needs no new file of them.
    for (name, question, known) in [
        ("sweep", "A006506 -p n=18 --engine frontier", "26024585612650837861658126921792857026992497268285945167621"),
        ("search", "A058986 -p n=7", "5040"),
    ] {
        let stored = sandbox.list(&format!("version-2/{name}.checkpoint.layers"));
        assert_eq!(sandbox.json(&format!("count {question} --checkpoint version-2/{name}.checkpoint"))["value"], known);
        assert_eq!(sandbox.list(&format!("version-2/{name}.checkpoint.layers")), stored);
    }
}

#[test]
fn each_kind_of_checkpoint_of_version_2_resumes() {
    let sandbox = copy_of("tests/stored/version-2");
    for (question, name, known) in [
        ("solve A250000 -p n=7", "bounds", "result:   7, optimal"),
        ("count A000170 -p n=9 --engine sat", "enumeration", "352 solutions"),
        ("count A337663 -p n=4", "stones", "32 solutions"),
        ("solve A369370 -p n=300", "islands", "(about 133.298231), optimal"),
        ("prove A250000 -p n=6 --cubes 8 --out unfinished-proof", "proof", "result:   5, optimal"),
    ] {
        sandbox.run(&format!("{question} --checkpoint {name}.checkpoint")).exits(0).says(known);
    }
    sandbox.run("verify unfinished-proof").exits(0).says("certified");
    sandbox.run("verify record").exits(2).says("only a record");
}

#[test]
fn each_kind_of_split_of_version_2_ends() {
    let sandbox = copy_of("tests/stored/version-2");
    let islands = sandbox.json("solve A369370 -p n=40")["value"].clone();
    for (name, known) in [("proof", "5".into()), ("count", "352".into()), ("stones", "16".into()), ("islands", islands)]
    {
        sandbox.run(&format!("work {name}-split 1")).exits(0);
        assert_eq!(sandbox.json(&format!("merge {name}-split"))["value"], known, "{name}");
    }
    sandbox.run("verify proof-split").exits(0).says("certified");
}

#[test]
fn a_stored_layer_is_redone_only_if_it_might_be_another_settings() {
    let sandbox = copy_of("tests/stored/version-2");
    let both = "count links.toml -p k=0..1 --checkpoint two-settings.checkpoint --format data";
    assert_eq!(sandbox.run(both).exits(0).says("may be another setting's").out, "213,8790016\n");
    assert_eq!(sandbox.run(both).exits(0).err, "");

    let stored = sandbox.list("one-setting.checkpoint.layers");
    let one = sandbox.run("count links.toml -p k=1 --checkpoint one-setting.checkpoint").exits(0).says("8790016");
    assert_eq!(one.err, "");
    assert_eq!(sandbox.list("one-setting.checkpoint.layers"), stored);
}

#[test]
fn the_files_of_version_3_still_verify_and_resume() {
    let sandbox = copy_of("tests/stored/version-3");
    let known = [
        ("count-of-best", "a(n) = a(n-2) for n >= 3"),
        ("count-of-classes", "20 solutions"),
        ("dual", "4, optimal"),
        ("dual-of-pigeons", "infeasible"),
        ("first-feasible", "4, optimal"),
        ("found-symmetries", "4, optimal"),
        ("graph-classes", "1 solution"),
        ("graph-colouring", "4, optimal"),
        ("graph-components", "a(n) = a(n-2) + 1"),
        ("graph-minimal", "a(n) = a(n-2) + a(n-3) + a(n-4) - a(n-6)"),
        ("monotone", "9, optimal"),
        ("period", "a(n) = a(n-2) + 3 for n >= 3"),
        ("plane-box", "infeasible"),
        ("plane-potential", "1/6 (about 0.166667), optimal"),
        ("plane-tiles", "infeasible"),
        ("queens", "1, optimal"),
        ("recurrence-of-classes", "2, 2, 4, 5, 9, 12"),
        ("recurrence-with-folds", "x/(1 - 4*x)"),
        ("recurrence-with-links", "false at n = 2"),
        ("sweep-of-optimum", "3, optimal"),
        ("veripb-dual", "infeasible"),
        ("veripb-optimum", "2, optimal"),
        ("veripb-stages", "3, optimal"),
    ];
    assert_eq!(sandbox.list("certificates"), known.map(|certificate| certificate.0));
    for (name, words) in known {
        sandbox.run(&format!("verify certificates/{name}")).exits(0).says(words);
    }
    let kings = sandbox.run("solve kings --checkpoint plane.checkpoint --window 1x1 --format json");
    assert_eq!(kings.exits(3).json()["upper"], "11/18");
    sandbox.run("work split 1").exits(0);
    assert_eq!(sandbox.json("merge split")["evidence"], "certified");
    sandbox.run("solve A250000 -p n=9 --target 12 --checkpoint bounds.checkpoint").exits(2).says("another model");
    let resumed = sandbox.run("solve A250000 -p n=9 --checkpoint bounds.checkpoint --time-limit 0.2s --format json");
    assert_eq!(resumed.exits(3).json()["lower"], "12");
}

#[test]
fn each_kind_of_count_of_version_3_resumes() {
    let sandbox = copy_of("tests/stored/version-3/counts");
    for (name, known) in [
        ("residues", "18396766424410124752958806046933947217821482942"),
        ("beginnings", "809724336154415150287031740151"),
        ("subtrees", "2680"),
        ("classes", "46"),
        ("grown-shapes", "17073"),
        ("boxed-shapes", "63600"),
        // Its plan has no variables for the running maximum, as plans of version 2 had none.
        ("unrefined", "15690529805"),
    ] {
        sandbox.run(&format!("work {name} 1")).exits(0);
        assert_eq!(sandbox.json(&format!("merge {name}"))["value"], known, "{name}");
    }
    sandbox.run("work graph 0").exits(0);
    assert_eq!(sandbox.json("merge graph")["value"], "773777");
    assert_eq!(sandbox.json("count A000170 -p n=14 --checkpoint subtrees.checkpoint")["value"], "365596");
    let stored = sandbox.list("unrefined.checkpoint.layers");
    assert_eq!(sandbox.json("count growing.toml --checkpoint unrefined.checkpoint")["value"], "15690529805");
    assert_eq!(sandbox.list("unrefined.checkpoint.layers"), stored);
}
