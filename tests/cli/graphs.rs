//! Graphs as boards, and their files.

use crate::sandbox::{Sandbox, holds, refuses, rule};

const FROM_FILE: &str = "count maximal-independent --set board.graph_file=g.txt";
/// A triangle with a tail, as the model then holds it.
const PAW: &str = "graph([1,2,3,4], [(1,2),(1,3),(2,3),(3,4)])";

/// The graph that a certificate holds.
fn held(file: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("g.txt", file);
    sandbox.run("prove maximal-independent --count --set board.graph_file=g.txt --out proof").exits(0);
    std::fs::remove_file(sandbox.path("g.txt")).unwrap();
    sandbox.run("verify proof").exits(0);
    let model: toml::Table = sandbox.read("proof/model.toml").parse().unwrap();
    model["board"]["graph"].as_str().unwrap().to_owned()
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let files = [
        "1 2\n1 3\n2 3\n3 4\n",
        "\u{feff}1 2\r\n1 3\r\n\r\n2 3\r\n3 4",
        "3\t4\r2\t3\r1\t3\r1\t2\r",
        "source,target\n1,2\n1, 3\n2,3,\n3,4\n",
        "\"a\";\"b\";\"weight\"\n\"1\";\"2\";0.5\n1;3;1\n2;3;1\n3;4;2\n",
        "first vertex\tsecond vertex\n1\t2\n1\t3\n2\t3\n3\t4\n",
        "# a paw\n% twice\n  1 2 {}\n2 1 {'weight': 3}\n1 3 # here\n2 3\n3 4\n3 4\n",
        "sep=;\nMy graph\n\ntarget;source\n1;2\n1;3\n2;3\n3;4\n",
        "1.000e+00 2.000e+00\n1.0 3.0\n2 3\n3 4\n",
        "id,source,target\n0,1,2\n1,1,3\n2,2,3\n3,3,4\n",
        ",source,target\n0,1,2\n1,1,3\n2,2,3\n3,3,4\n",
        "4 3 {}\n3 1 {}\n3 2 {}\n1 2 {}\n",
        "1 2 % here\n1 3\n2 3\n3 4\n",
        "4 4\n1 2\n2 1\n1 3\n3 1\n2 3\n3 2\n3 4\n4 3\n",
        "4 4\n1 2\n1 3\n2 3\n3 4\n",
        "4\n1 2\n1 3\n2 3\n3 4\n",
        "c a paw, of four vertices\nc\np edge 4 4\ne 1 2\ne 1 3\n\ne 2 3\ne 3 4\n",
        "\u{feff}p col 4 8\r\ne\t1\t2\r\ne,2,1\r\ne 1 3\r\ne 3 1\r\nc more\r\ne 2 3\r\ne 3 2\r\ne 3 4\r\ne 4 3\r\n",
    ];
    for file in files {
        assert_eq!(held(file), PAW, "{file:?}");
    }
    // The example in McKay's description of the format.
    for file in ["DQc", ">>graph6<<DQc\r\n\r\n", "\u{feff}>>graph6<<\nDQc\n"] {
        assert_eq!(held(file), "graph([0,1,2,3,4], [(0,2),(0,4),(1,3),(3,4)])", "{file:?}");
    }
    assert_eq!(
        held("Node 1,Node 2\nNew York,Boston\nBoston,O'Hare\n"),
        "graph(['New York','Boston',\"O'Hare\"], [('New York','Boston'),('Boston',\"O'Hare\")])"
    );
    assert_eq!(held("a b\nb c\nc a\n"), "graph(['a','b','c'], [('a','b'),('a','c'),('b','c')])");
    assert_eq!(held("Target,Source\nC#,F#\n"), "graph(['C#','F#'], [('C#','F#')])");
    for file in ["\"Paris, TX\",\"A #1\" % note\n", "\"Paris, TX\" \"A #1\"\n"] {
        assert_eq!(held(file), "graph(['Paris, TX','A #1'], [('Paris, TX','A #1')])");
    }
    assert_eq!(held("1 2\n3 4\n5 6\n"), "graph([1,2,3,4,5,6], [(1,2),(3,4),(5,6)])");
    assert_eq!(held("p edge 3 1\ne 1 2\n"), "graph([1,2,3], [(1,2)])");
}

#[test]
fn a_fault_in_a_file_is_located() {
    let faults = [
        ("1 2\n\n3 3\n", 3, "loop"),
        ("p edge 3 2\ne 1 2\ne 2 2\n", 3, "loop"),
        ("p edge 3 2\ne 1 2\ne 2 4\n", 3, "out of the range 1 to 3"),
        ("p edge 3 1\ne 0 2\n", 2, "out of the range"),
        ("p edge 3 2\ne 1 2\ne 2\n", 3, "expected an edge"),
        ("p edge 3 2\ne 1 2\ne 2 x\n", 3, "found `x`"),
        ("c no header\ne 1 2\n", 2, "p edge"),
        ("p edge 4 5\ne 1 2\n", 1, "cut short"),
        ("p edge 99999999999 0\n", 1, "vertices"),
        ("1 2\n3\n4 5\n", 2, "two ends"),
        ("1 2\n2 3 4\n", 2, "need a header"),
        ("Town A,Town B\nAyr,Bath\nBath,Cork\n", 1, "an edge or a header"),
        ("<?xml version='1.0'?>\n<graphml>\n", 1, "GraphML"),
        ("graph [\n  node [\n", 1, "GML"),
        ("1 2\n2 x\n", 2, "found `x`"),
        ("1 x\n2 3\n3 4\n", 1, "found `x`"),
        ("4 5\n1 2\n1 3\n1 4\n2 3\n3 9\n", 6, "out of the range 1 to 4"),
        ("4 6\n1 2\n1 3\n1 4\n2 3\n3 4\n", 1, "may be an edge"),
        ("source,target,weight\n1,,5\n2,3,4\n", 2, "two ends"),
        ("from,to\nOslo,\"New\nYork\"\n", 2, "not closed"),
        ("a,b,c\n1,2,3\n", 1, "name the columns"),
        ("1.5 2\n2 3\n", 1, "found `1.5`"),
        ("1,2\n#N/A,3\n", 2, "spreadsheet"),
        ("city,other\nOslo,Bern\n", 1, "an edge or a header"),
        ("3 2\n1 2\n1 3\n", 1, "may be an edge"),
        ("DQc\nDQc\n", 2, "second graph"),
        ("DQ\n", 1, "needs 2 characters"),
        (":Fa@x^\n", 1, "sparse6"),
    ];
    let sandbox = Sandbox::new();
    for (file, line, words) in faults {
        sandbox.write("g.txt", file);
        sandbox.run(FROM_FILE).exits(2).says(&format!("g.txt:{line}:")).says(words);
    }
    sandbox.write("g.txt", "\n# nothing\n");
    sandbox.run(FROM_FILE).exits(2).says("holds no graph");
    refuses(&rule("graph_file = 'absent.col'", "1"), "absent.col");
}

#[test]
fn a_file_is_beside_its_model_and_stored_work_holds_the_graph() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("sub")).unwrap();
    sandbox.write("sub/m.toml", rule("graph_file = 'g.txt'", "all(q[v] or q[w] for v, w in links('edge'))"));
    sandbox.write("sub/g.txt", "1 2\n2 3\n");
    assert_eq!(sandbox.json("count sub/m.toml --checkpoint saved")["value"], "5");
    sandbox.run("split sub/m.toml --count --jobs 1 --out jobs").exits(0);
    sandbox.write("sub/g.txt", "1 2\n2 3\n3 4\n");
    sandbox.run("count sub/m.toml --checkpoint saved").exits(2).says("another model");
    sandbox.run("work jobs 0").exits(0);
    assert_eq!(sandbox.json("merge jobs")["value"], "5");
}

#[test]
fn a_model_that_holds_its_graph_keeps_its_lines_and_its_names() {
    let sandbox = Sandbox::with(
        "params.graph = 1\n[board]\n# a comment\n\ngraph_file = 'g.txt'\n[vars]\nq = 'bool'\n[constraints]\nr = '1 // graph'",
    );
    sandbox.write("other.txt", "1 2\n");
    assert_eq!(sandbox.json("count m.toml --set board.graph_file=other.txt")["value"], "4");
    sandbox.write("g.txt", "1 2\n2 3\n");
    assert_eq!(sandbox.json("count m.toml")["value"], "8");
    sandbox.run("count m.toml -p graph=0").exits(2).says("m.toml:9:");
}

#[test]
fn declared_indices_are_not_taken_for_vertices() {
    let colours = "board.graph = 'cycle_graph(4)'\nvars.'x[product(cells, range(3))]' = 'bool'\nsymmetry.indices = 'range(3)'\n\
        constraints.one = 'all(sum(x[v, k] for k in range(3)) == 1 for v in cells)'";
    // The bracelets of four beads in three colours that have no names.
    assert_eq!(Sandbox::with(colours).json("count m.toml --up-to-symmetry")["value"], "6");
}

#[test]
fn a_huge_group_does_not_hold_up_an_easy_question() {
    let lights = "board.graph = 'complete_graph(11)'\nvars.on = 'bool'\npuzzle.start = 'all(on[v] for v in cells)'\n\
        moves.press = { for = 'v in cells', set = \"[(on[w], 1 - on[w]) for w in [v] + moves(v, 'edge')]\" }";
    assert_eq!(Sandbox::with(lights).json("count m.toml")["value"], "2");
    assert_eq!(
        Sandbox::new().json("count maximal-independent --set board.graph=complete_bipartite(1,900)")["value"],
        "2"
    );
}

#[test]
fn a_board_that_is_set_takes_the_place_of_the_one_that_was_there() {
    let sandbox = Sandbox::with(&rule("lattice = 'hex'\nsize = 2\nwhere = 'x'", "1"));
    assert_eq!(sandbox.json("count m.toml --set board.graph=wheel(5)")["value"], "32");
    assert_eq!(sandbox.json("count m.toml --set board.graph=wheel(5) --set board.size=3")["value"], "512");
}

#[test]
fn the_functions_of_a_board_read_a_graph() {
    holds("graph = 'prism(3)'", "cells == [0, 1, 2, 3, 4, 5] and moves(0, 'edge') == [4, 1, 2] and 6 not in cells");
    holds("graph = 'line_graph(path_graph(3))'", "links('edge') == [link((1, 2), (0, 1))] == [((0, 1), (1, 2))]");
    holds("graph = 'cycle_graph(6)'", "components([0, 1, 3, 5], 'edge') == 2 and not connected([0, 2], 'edge')");
    holds("size = 3", "components([], 'edge') == 0 and components('abc', [('a', 'c'), ('c', 'd')]) == 2");
    refuses(&rule("graph = 'prism(3)'", "len(moves(0, 'king'))"), "the only piece");
    refuses(&rule("graph = 'prism(3)'", "len(moves(6, 'edge'))"), "6 is not a vertex");
    refuses(&rule("graph = 'prism(3)'", "len(lines('edge'))"), "needs a lattice");
    refuses(&rule("graph = 'prism(3)'\nsize = 2", "1"), "no other keys");
    refuses(&rule("graph = 'prism(-1)'", "1"), "negative");
    refuses(&rule("graph = 'hypercube(40)'", "1"), "vertices");
    refuses(&rule("graph = 'kneser(60, 30)'", "1"), "vertices");
    refuses(&rule("graph = 'graph([1, 2], [(1, 1)])'", "1"), "loop");
    refuses(&rule("graph = 'graph([1, 2], [(1, 3)])'", "1"), "not a vertex");
    refuses(&rule("graph = 'gear(5)'", "1"), "`gear` makes no graph");
    refuses(&rule("graph = 'cycle(5)'", "1"), "cycle_graph");
    refuses(&rule("graph = '5'", "1"), "expected a graph");
    Sandbox::new()
        .run("count maximal-independent --set board.graph=graph(range(n),[]) --for-all n")
        .exits(2)
        .says("cannot grow");
    refuses("board.graph = 'prism(3)'\nstones.start = [1]", "needs a lattice");
    Sandbox::new().run("count maximal-independent -p n=2").exits(0).says("so short");
}

#[test]
fn an_array_that_singles_out_vertices_cannot_be_counted_up_to_automorphism() {
    let sandbox = Sandbox::with("board.graph = 'cycle_graph(5)'\nvars.'s[[v for v in cells if v != 0]]' = 'bool'");
    assert_eq!(sandbox.json("count m.toml")["value"], "16");
    sandbox.run("count m.toml --up-to-symmetry").exits(2).says("indices of `s`");
    sandbox.write(
        "m.toml",
        "board.graph = 'cartesian(wheel(4), wheel(4))'\nvars.'s[[(a, b, 0) for a, b in cells]]' = 'bool'",
    );
    sandbox.run("count m.toml --up-to-symmetry").exits(2).says("indices of `s`");
    sandbox.write("m.toml", "board.graph = 'cycle_graph(5)'\nvars.'s[range(5)]' = 'bool'");
    sandbox.run("count m.toml --up-to-symmetry").exits(0).says("move no variable");
}

#[test]
fn a_witness_on_a_graph_reads_back_and_is_drawn() {
    let sandbox = Sandbox::new();
    for graph in ["petersen(5, 2)", "cartesian(path_graph(3), cycle_graph(4))", "graph(['a b', '<c>'], [])"] {
        for model in ["minimal-dominating", "chromatic"] {
            let arguments = format!("{model} --set \"board.graph={graph}\"");
            sandbox.write("board.txt", sandbox.run(&format!("solve {arguments} --picture p.svg")).exits(0).out);
            sandbox.run(&format!("check {arguments} board.txt")).exits(0);
            roxmltree::Document::parse(&sandbox.read("p.svg")).unwrap();
        }
    }
    sandbox.write("board.txt", "s = {0, 1, 3}");
    sandbox.run("check minimal-dominating board.txt").exits(1).says("not minimal");
}

#[test]
fn minimal_sets_and_components_have_every_kind_of_certificate() {
    let sandbox = Sandbox::new();
    let goal = "minimal-dominating -p n=9 --set \"goal.maximize=components([v for v in cells if not s[v]], 'edge')\"";
    for proof in ["lrat", "sweep", "veripb"] {
        sandbox.run(&format!("prove {goal} --proof {proof} --out {proof}")).exits(0);
        assert_eq!(sandbox.json(&format!("verify {proof}"))["value"], "4");
    }
    sandbox.run(&format!("prove {goal} --for-all n --out theorem")).exits(0).says("a(n) = a(n-2) + 1");
    sandbox.run("verify theorem").exits(0);
    sandbox.run("prove maximal-independent --count --up-to-symmetry --out classes").exits(0);
    assert_eq!(sandbox.json("verify classes")["value"], "1");
}

#[test]
fn minimal_needs_a_boolean_array_and_no_helpers() {
    refuses("board.size = 2\nvars.q = '0..2'\ngoal.minimal = 'q'", "\"bool\"");
    refuses("board.size = 2\nvars.q = 'bool'\ngoal.maximal = 'r'", "unknown variable");
    refuses("board.size = 2\nvars.q = 'bool'\nhelpers.h = 'bool'\ngoal.minimal = 'q'", "helpers");
    refuses("vars.q = 'bool'\ngoal.minimal = 'q'", "finite board");
}

#[test]
fn a_sample_is_under_solutions() {
    let sandbox = Sandbox::new();
    for model in ["maximal-independent -p n=60", "A000170", "A337663", "A066158 -p n=14"] {
        assert_eq!(sandbox.json(&format!("count {model} --sample 7"))["solutions"].as_array().unwrap().len(), 7);
    }
    assert_eq!(sandbox.json("count A000170 -p n=3 --sample 7")["solutions"], serde_json::json!([]));
    sandbox.run("count A000170 --sample 2 --list").exits(2).says("--list");
}
