//! What is too large is refused, in little memory.
#![cfg(target_os = "linux")]

use crate::sandbox::{Sandbox, rule};

#[test]
fn each_limit_is_refused_within_a_gigabyte() {
    let on = |size: u32, constraint: &str| rule(&format!("size = {size}"), constraint);
    let chain: String = (1..700).map(|level| format!("\"f{level}(a)\" = 'f{}(a)'\n", level - 1)).collect();
    for (model, flags, words) in [
        (on(1_000_000, "True"), "", "134217728 cells"),
        (on(5000, "True"), "", "2097152 cells"),
        (on(1, "len([0] * 10 ** 12)"), "", "10000000 values held"),
        (on(1, "len([(a, b) for a in range(10 ** 5) for b in range(10 ** 5)])"), "", "10000000 values held"),
        (on(1, "len(sorted(combinations(range(100), 50)))"), "", "10000000 values held"),
        (on(1, "sum(1 for a in range(10 ** 15))"), "", "500000000 steps"),
        (on(1, "moves((0, 0), 'leap(1, 10 ** 6)')"), "", "1000 cells along an axis"),
        (on(100, "all(q[a] or q[b] or q[0, 0] for a in cells for b in cells)"), "", "12000000 subexpressions"),
        (on(1, "True").replace("'bool'", "'0..10 ** 12'"), "--recipe first", "16000000 clauses"),
        (on(300, "True").replace("'bool'", "'0..1000'"), "", "12000000 values of variables"),
        (format!("[define]\n\"f0(a)\" = 'a'\n{chain}{}", on(1, "f699(1)")), "", "nested more than 600"),
        (format!("{}#{}", on(1, "True"), " ".repeat(5 << 20)), "", "4194304 bytes"),
        ("[stones]\nstart = '[1] * 5000'".to_owned(), "", "1000 stones"),
        ("[board]\nsize = 1000\n[stones]\nstart = [1]\nneighbours = 'queen'".to_owned(), "", "16777216 moves"),
        ("[stones]\nstart = [1, 1]".to_owned(), "--engine sat --target 900", "16000000 clauses"),
        ("[game]\npiece = 'queen'\ncells = '10 ** 15'".to_owned(), "", "17179869184 cells"),
        ("[game]\npiece = 'queen'\ncells = '10 ** 10'".to_owned(), "", "MB"),
        (
            "[vars]\n'q[range(3000)]' = 'bool'\n[constraints]\nr = 'runs(q[i] for i in range(3000)) == [1]'".to_owned(),
            "",
            "2000 values",
        ),
        ("[vars]\n'q[range(3)]' = '0..5000'\n[symmetry]\nvalues = ['q']".to_owned(), "", "1024 values"),
        ("[walk]\nisland = 100000".to_owned(), "", "2000 cells"),
        ("[board]\nsize = 1000\n[walk]".to_owned(), "", "4194304 cells times bandwidth"),
        ("[params]\nn = 1\n[walk]\nisland = 1".to_owned(), "-p n=0..10000000000", "1000000 settings"),
        ("[walk]\nisland = 1".to_owned(), "--threads 100000", "threads must be from 1 to 1024"),
    ] {
        Sandbox::with(&model).shell(&format!("ulimit -v 1048576; quadrille solve m.toml {flags}")).exits(2).says(words);
    }
}
