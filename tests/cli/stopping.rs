//! Signals, time limits, checkpoints, and streams that close or fill.

use std::io::Read;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use crate::sandbox::{Ran, Sandbox};

/// One question for each engine, none of which could finish.
const ENDLESS: [&str; 9] = [
    "solve A337663 -p n=7",
    "solve A337663 -p n=12 --engine beam --time-limit 1h",
    "solve A355903 -p n=3 --engine sat",
    "solve A250000 -p n=16",
    "count A000170 -p n=20",
    "solve A307282 -p n=2000000000",
    "solve A397795 -p n=20",
    "solve A366998 -p n=2000",
    "solve A376606 -p n=150",
];

#[test]
fn a_signal_stops_every_engine() {
    let sandbox = Sandbox::new();
    for (arguments, signal) in ENDLESS.into_iter().zip(["INT", "TERM"].into_iter().cycle()) {
        let child = sandbox.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        sleep(Duration::from_millis(600));
        sandbox.shell(&format!("kill -{signal} {}", child.id())).exits(0);
        Ran::new(arguments, child.wait_with_output().unwrap()).exits(3).says("stopped (interrupted");
    }
}

#[test]
fn a_signal_stops_a_split_that_is_writing_its_jobs() {
    let (sandbox, arguments) = (Sandbox::new(), "split A250000 -p n=4 --jobs 50000 --cubes 2 --out s");
    let mut child = sandbox.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !sandbox.path("s/jobs/0.json").exists() && child.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(1));
    }
    sandbox.shell(&format!("kill -INT {}", child.id())).exits(0);
    Ran::new(arguments, child.wait_with_output().unwrap()).exits(3).says("interrupted");
    assert!(!sandbox.path("s/split.json").exists());
}

#[test]
fn a_time_limit_stops_every_engine_and_the_compiler() {
    for arguments in ENDLESS.into_iter().chain(["solve A000769 -p n=30"]) {
        Sandbox::new()
            .run(&format!("{} --time-limit 0.2s", arguments.trim_end_matches(" --time-limit 1h")))
            .exits(3)
            .says("time limit");
    }
}

#[test]
fn finished_terms_are_kept() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .run("solve A397795 -p n=0..20 --format data --part numerator --time-limit 1s")
            .exits(3)
            .out
            .starts_with("0,1,8,40,")
    );
    let terms = sandbox.run("solve A307282 -p n=2000000000 --format bfile --time-limit 0.5s").exits(3).out;
    assert!(terms.ends_with('\n') && terms.starts_with(&sandbox.run("solve A307282 -p n=1000 --format bfile").out));
}

#[test]
fn killed_at_random_and_resumed_a_search_gives_the_same_answer() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let arguments = "count A337663 -p n=4 --up-to-symmetry --list --threads 1";
    for _ in 0..4 {
        let mut child = sandbox
            .command(&format!("{arguments} --checkpoint saved"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        sleep(Duration::from_millis(rng.u64(..1500)));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let (resumed, whole) = (sandbox.json(&format!("{arguments} --checkpoint saved")), sandbox.json(arguments));
    ["value", "optimum", "nodes", "solutions"].iter().for_each(|field| assert_eq!(resumed[field], whole[field]));
    assert_eq!(whole["value"], "4");
}

#[test]
fn a_damaged_or_foreign_checkpoint_is_refused_and_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.run("solve A337663 -p n=3 --checkpoint saved").exits(0);
    let good = sandbox.read("saved");
    for (model, text) in [
        ("A355903", &good[..]),
        ("A337663", &good[..good.len() / 2]),
        ("A337663", &good.replace("111", "101")),
        ("A337663", "my notes"),
    ] {
        sandbox.write("saved", text);
        sandbox.run(&format!("solve {model} -p n=3 --checkpoint saved")).exits(2).says("saved");
        assert_eq!(sandbox.read("saved"), text);
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    let mut child = sandbox
        .command("solve A307282 -p n=100000000 --format bfile")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    assert_eq!(Ran::new("a closed pipe", child.wait_with_output().unwrap()).exits(0).err, "");
}

#[test]
fn a_closed_pipe_does_not_cut_a_comparison_short() {
    let sandbox = Sandbox::new();
    sandbox.write("b.txt", "1 1\n2 16\n3 29\n");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox.command("solve A337663 -p n=1..3 --expect b.txt").stdout(writer).output().unwrap();
    Ran::new("a closed pipe", output).exits(1).says("29");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_clear_error() {
    let sandbox = Sandbox::new();
    sandbox.shell("quadrille solve A307282 --format bfile > /dev/full").exits(2).says("No space left");
    // A limit on the size of files fails a write in the same way.
    sandbox.shell("trap '' XFSZ; ulimit -f 8; quadrille prove A337663 -p n=2 --out c").exits(2).says("cannot write");
    assert!(!sandbox.path("c").exists());
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let error =
        |variables: &str| Sandbox::new().shell(&format!("{variables} quadrille solve nothing.toml")).exits(2).err;
    assert!(error("env -u NO_COLOR CLICOLOR_FORCE=1").contains('\x1b'));
    assert!(!error("").contains('\x1b') && !error("NO_COLOR=1 CLICOLOR_FORCE=1").contains('\x1b'));
}

/// Each would run for minutes if the clock were not read where its time goes.
#[test]
fn a_time_limit_holds_while_tables_groups_and_lists_are_built() {
    let looping = |body: &str| {
        let list = "[define]\nz = '[i * 7919 % 1000003 for i in range(2000000)]'\n";
        format!("{list}{}", crate::sandbox::rule("size = 1", &format!("all({body} for i in range(10 ** 6))")))
    };
    for model in [
        "[stones]\nstart = [1, 1]\nneighbours = 'king + leap(1000, 999)'".to_owned(),
        "[board]\nsize = 45\nwrap = true\n[stones]\nstart = [1, 1]".to_owned(),
        looping("len(sorted(z))"),
        looping("z == z"),
        looping("len(z[1:])"),
    ] {
        Sandbox::with(&model).run("solve m.toml --time-limit 1s").exits(3).says("time limit");
    }
}

#[test]
fn a_hangup_stops_a_run_unless_it_is_being_ignored() {
    let script = |prefix: &str| {
        let run = "quadrille solve A337663 -p n=7 --time-limit 2s --checkpoint saved";
        Sandbox::new()
            .shell(&format!("{prefix} {run} & until [ -e saved ]; do sleep 0.05; done; kill -HUP $!; wait $!"))
    };
    script("nohup").exits(3).says("time limit");
    if cfg!(target_os = "linux") {
        script("env --default-signal=HUP").exits(3).says("interrupted");
    }
}
