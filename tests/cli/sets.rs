//! Arrays over sets, links, tiles, thresholds and declared symmetry.

use crate::sandbox::{Sandbox, holds, refuses, value};

/// A Boolean `on` for each pair of five points.
fn graphs(rule: &str) -> String {
    let define = "pairs = 'combinations(range(5), 2)'\nchosen = '[e for e in pairs if on[e]]'";
    format!("[define]\n{define}\n[vars]\n'on[pairs]' = 'bool'\n[constraints]\nrule = '{rule}'\n")
}

#[test]
fn rules_on_links_count_the_known_labelled_graphs() {
    // Cycles: 10 + 15 + 12. Paths: 10 + 30 + 60 + 60. Forests are A001858, and connected graphs A001187.
    for (rule, known) in [
        ("cycle(chosen)", 37),
        ("path(chosen)", 160),
        ("path(chosen, 0, 4)", 16),
        ("path(chosen, 2, 2)", 1),
        ("acyclic(chosen)", 291),
        ("connected(range(5), chosen)", 728),
    ] {
        for engine in ["auto", "sat"] {
            let count = |rule: &str| value(&format!("count --engine {engine}"), &graphs(rule));
            assert_eq!(
                [count(rule), count(&format!("not {rule}"))],
                [known, 1024 - known].map(|n| n.to_string()),
                "{rule}"
            );
        }
    }
    let unlabelled = graphs("connected(range(5), chosen)") + "[symmetry]\nindices = 'range(5)'";
    assert_eq!(value("count --up-to-symmetry", &unlabelled), "21");
}

#[test]
fn shapes_are_counted_and_laid_on_every_lattice() {
    let sizes = "[len(polyforms(k)) for k in range(1, 7)]";
    for (lattice, known) in [
        ("square", "1, 1, 2, 5, 12, 35"),
        ("hex", "1, 1, 3, 7, 22, 82"),
        ("triangle", "1, 1, 1, 3, 4, 12"),
        ("cubic", "1, 1, 2, 7, 23, 112"),
    ] {
        holds(&format!("lattice = '{lattice}'\nsize = 1"), &format!("{sizes} == [{known}]"));
    }
    // On a torus each fixed shape lies once at each cell; a diamond of triangles lies on each edge.
    holds(
        "size = 5\nwrap = true",
        "[len(placements('XX./.XX', g)) for g in ['all', 'turns', 'shifts']] == [100, 50, 25]",
    );
    holds(
        "lattice = 'triangle'\nsize = [8, 4]\nwrap = true",
        "len(placements(polyforms(2)[0])) == len(links('edge')) == 48",
    );
    holds("size = 2\nwrap = true", "placements('XXX') == []");
    holds("size = 2", "placements('X./XX', 'shifts') == [((0, 0), (1, 0), (0, 1))]");
    holds(
        "size = 2",
        "permutations('abc', 2)[:2] == [('a', 'b'), ('a', 'c')] and product('ab', [1]) == [('a', 1), ('b', 1)]",
    );
}

#[test]
fn the_gallery_gives_its_known_answers_and_reads_them_back() {
    let sandbox = Sandbox::new();
    for (question, known) in [
        ("solve golomb", "17"),
        ("solve schur", "14"),
        ("solve ramsey", "9"),
        ("count langford", "52"),
        ("count knights-tour -p n=5", "0"),
        ("count pentominoes -p w=20 -p h=3 --up-to-symmetry", "2"),
        ("count slitherlink", "1"),
        ("count nonogram", "1"),
        ("count hashi", "1"),
        ("solve uncrossed-knight", "10"),
        ("count hamiltonian-paths", "276"),
    ] {
        assert_eq!(sandbox.json(question)["value"], known, "{question}");
        let model = question.split(' ').nth(1).unwrap();
        for format in ["text", "json"] {
            let script =
                format!("quadrille solve {model} --format {format} --picture p.svg | quadrille check {model} -");
            sandbox.shell(&script).exits(0).says("satisfiable");
        }
    }
}

#[test]
fn a_threshold_is_certified_by_every_earlier_board_and_one_refutation() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("prove schur --out c")["witness"]["earlier boards"].as_array().unwrap().len(), 12);
    assert_eq!(sandbox.json("verify c")["evidence"], "certified");
    let honest = sandbox.read("c/certificate.json");
    let mut forged: serde_json::Value = honest.parse().unwrap();
    forged["witness"]["earlier boards"][5]["colour"] = serde_json::json!((1..=6).map(|at| [at, 1]).collect::<Vec<_>>());
    sandbox.write("c/certificate.json", forged.to_string());
    sandbox.run("verify c").exits(1).says("at m = 6");
    assert_eq!(sandbox.json("prove schur -p m=20 --out late")["witness"], serde_json::Value::Null);
    assert_eq!(sandbox.json("verify late")["value"], "20");
    assert_eq!(sandbox.json("solve schur --target 14")["status"], "satisfiable");
    assert_eq!(sandbox.json("prove schur --target 15 --out beyond")["status"], "infeasible");
    assert_eq!(sandbox.json("verify beyond")["evidence"], "certified");
    let script =
        "quadrille split ramsey --prove --jobs 2 --out s; quadrille work s 0; quadrille work s 1; quadrille merge s";
    sandbox.shell(script).exits(0).says("9, optimal");
    sandbox.run("count schur").exits(2).says("nothing to count");
    // The first gap counts, though there are solutions after it.
    let gap = "[params]\nm = 0\n[scalars]\ns = 'bool'\n[constraints]\nrule = 'm != 3'\n[goal]\nfirst_infeasible = 'm'";
    assert_eq!(
        [value("solve", gap), value("solve --target 6", gap), value("solve --target 6 --cubes 2", gap)],
        ["3", "infeasible", "infeasible"]
    );
}

#[test]
fn wide_ranges_cost_only_their_digits() {
    let model = |range: &str, rule: &str| {
        format!("[scalars]\na = '{range}'\nb = '{range}'\n[constraints]\nrule = '{rule}'\n[goal]\nmaximize = 'a'")
    };
    assert_eq!(value("solve", &model("0..10**15", "a <= 765432109876543 and a % 7 == 3")), "765432109876542");
    assert_eq!(value("prove --out c", &model("2..3000", "a * b == 1009 * 2003")), "2003");
    assert_eq!(value("solve", &model("-2**62 * 2..2**62 - 1 + 2**62", "a < b")), (i64::MAX - 1).to_string());
}

#[test]
fn helpers_are_neither_counted_nor_printed() {
    let model = graphs("all(side[a] != side[b] for a, b in chosen)") + "[helpers]\n'side[range(5)]' = 'bool'";
    assert_eq!(value("count", &model), "376");
    let sandbox = Sandbox::with(&model);
    assert!(
        !sandbox.run("solve m.toml").out.contains("side") && sandbox.json("solve m.toml")["witness"]["side"].is_array()
    );
    sandbox.shell("echo 'on = {(0, 1), (2, 1)}' | quadrille check m.toml -").exits(0);
    sandbox.shell("echo 'on = {(0, 1), (1, 2), (0, 2)}' | quadrille check m.toml -").exits(1).says("helpers");
}

#[test]
fn a_models_own_names_hide_the_newer_built_ins() {
    let define = "before = \"len(links('edge'))\"\nlinks = '[c for c in cells if c[0]]'\n'runs(c)' = 'cycle[c]'";
    let model = format!(
        "[params]\npath = 2\n[board]\nsize = 'path'\n[define]\n{define}\n[vars]\ncycle = 'bool'\n[constraints]\nrule = 'before == 4 and any(runs(c) for c in links)'"
    );
    assert_eq!(value("count", &model), "12");
}

#[test]
fn a_drawn_zero_is_a_clue_and_a_limit_stops_a_count() {
    let model =
        "[board]\ndraw = '0 .'\n[vars]\nq = 'bool'\n[constraints]\nrule = 'all(q[c] == given[c] for c in clues)'";
    let sandbox = Sandbox::with(model);
    assert_eq!(sandbox.json("count m.toml --up-to-symmetry")["group_order"], 1);
    assert_eq!(sandbox.json("count m.toml --limit 3")["value"], "2");
    assert_eq!(sandbox.run("count A000170 -p n=14 --limit 2 --format json").exits(3).json()["lower"], "2");
}

#[test]
fn a_subscript_out_of_range_is_no_solution() {
    let model = "[scalars]\ni = '-4..5'\n[constraints]\nrule = 'i == 5 or not [7, 8, 9][i] == 8'";
    assert_eq!(value("count", model), "5");
    Sandbox::with(model).shell("echo 'i = 4' | quadrille check m.toml -").exits(1).says("out of range");
    Sandbox::with(&model.replace("[i]", "[3]")).shell("echo 'i = 4' | quadrille check m.toml -").exits(2);
}

#[test]
fn bad_sets_links_shapes_and_symmetries_are_located() {
    refuses("[vars]\n'q[[1, 2, 1]]' = 'bool'", "the index 1 is repeated");
    refuses("[scalars]\ns = '1..2'\n[vars]\n'q[range(s)]' = 'bool'", "cannot depend on variables");
    refuses("[vars]\n'q[[[1]]]' = 'bool'", "found a list");
    refuses("[vars]\n'q[1][2]' = 'bool'", "one set");
    refuses(&graphs("cycle([(1, 2, 3)])"), "a link is a pair");
    refuses(&graphs("acyclic([(1, 1)])"), "distinct things");
    refuses(&graphs("on[1, 0]"), "no index (1, 0)");
    for (shape, words) in [
        ("'X X'", "the shape has a ` `"),
        ("'../..'", "no cells"),
        ("[(0, 0), (0, 0)]", "twice"),
        ("'X', 'turn'", "`turns`"),
    ] {
        refuses(&format!("[board]\nsize = 2\n[vars]\n\"use[placements({shape})]\" = 'bool'"), words);
    }
    refuses(&(graphs("on[0, 1]") + "[symmetry]\nindices = 'range(5)'"), "does not preserve constraint `rule`");
    refuses(&(graphs("acyclic(chosen)") + "[symmetry]\nvalues = ['on']"), "does not preserve constraint `rule`");
    refuses(&(graphs("True") + "[symmetry]\nindices = 'range(6)'"), "out of the indices of `on`");
    refuses(
        "[params]\nm = 1\nk = '2 * m'\n[scalars]\ns = 'bool'\n[goal]\nfirst_infeasible = 'm'",
        "`k` depends on `m`",
    );
}

#[test]
fn stones_that_lie_far_apart_are_listed_and_read_back() {
    let sandbox = Sandbox::with("[stones]\nstart = [1, 1]\nneighbours = 'leap(1000, 999)'");
    sandbox.write("board", "at (0, 0): 1\nat (1000, 999): 2\nat (2000, 1998): 1\n");
    assert!(sandbox.run("check m.toml board").exits(0).says("with value 2").says("at (1000, 999): 2").out.len() < 1000);
}

#[test]
fn a_symmetry_of_values_may_hide_in_arithmetic() {
    let squares = |n: u32, orthogonal: &str| {
        format!(
            "params = {{ n = {n} }}\nboard = {{ size = 'n' }}\nvars = {{ A = '0..n-1', B = '0..n-1' }}\n\
             symmetry = {{ values = ['A', 'B'] }}\n[constraints]\northogonal = '{orthogonal}'\n\
             latin = \"all(all_different(A[c] for c in l) and all_different(B[c] for c in l) for l in lines('rook'))\""
        )
    };
    let pairs_differ = "all_different(A[c] * n + B[c] for c in cells)";
    let pairs_occur = "all(any(A[c] * n + B[c] == v for c in cells) for v in range(n * n))";
    for orthogonal in [pairs_differ, pairs_occur] {
        // 72 ordered pairs of orthogonal Latin squares have order 3 (A072377).
        assert_eq!(value("count", &squares(3, orthogonal)), "72");
        assert_eq!(value("solve", &squares(4, orthogonal)), "satisfiable");
        Sandbox::with(&squares(7, orthogonal)).run("check m.toml").exits(0);
    }
    let sums_differ = "all_different(A[c] * (n - 1) + B[c] for c in cells[:n + 1])";
    refuses(&squares(3, sums_differ), "does not preserve constraint `orthogonal`");
}

#[test]
fn a_product_of_several_ranges_is_solved_and_certified() {
    let sandbox = Sandbox::with(
        "scalars = { a = '-60..60', b = '-60..60', c = '-60..60' }\n\
         constraints = { product = 'a * b * c == 2310' }\ngoal = { maximize = 'a + b + c' }",
    );
    // 55 * 42 * 1.
    assert_eq!(sandbox.json("prove m.toml --out c")["value"], "98");
    assert!(sandbox.read("c/certificate.json").contains("fifth"));
    sandbox.run("verify c").exits(0).says("certified");
}
