//! Proving and then verifying with `--proof veripb`, against the same with LRAT.

use crate::{Side, geometric_means, print_row, program, time};

const QUESTIONS: [&str; 8] = [
    "ramsey -p n=5",
    "ramsey -p r=4 -p n=4",
    "schur -p n=4",
    "zarankiewicz -p n=8",
    "A250000 -p n=7",
    "covering-code -p n=6",
    "mutilated-board -p n=30",
    "A331968 -p n=6",
];

fn proved_and_verified(question: &'static str, kind: &'static str) -> Side {
    Box::new(move || {
        let folder = tempfile::tempdir().unwrap();
        let path = shlex::try_quote(folder.path().to_str().unwrap()).unwrap();
        program(&format!("prove {question} --proof {kind} --out {path} --format json"), "value")();
        program(&format!("verify {path} --format json"), "value")()
    })
}

pub fn compare(filter: &str) {
    let mut times = Vec::new();
    for question in QUESTIONS {
        let name = format!("veripb: {question}");
        if name.contains(filter) {
            let [ours, baseline] = ["veripb", "lrat"].map(|kind| time(&proved_and_verified(question, kind)));
            assert_eq!(ours.0, baseline.0, "{name}");
            print_row(&name, ours.1, baseline.1);
            times.push([ours.1, baseline.1]);
        }
    }
    if times.len() > 1 {
        let [ours, baseline] = geometric_means(&times);
        print_row("veripb: the geometric mean", ours, baseline);
    }
}
