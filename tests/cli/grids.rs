//! `check MODEL BOARD`.

use crate::sandbox::Sandbox;

/// The optimal board of Ladouceur and Rebenstock in A337663.
const SIXTEEN: [[u8; 6]; 5] =
    [[9, 5, 10, 11, 0, 0], [0, 4, 1, 0, 0, 0], [12, 8, 3, 2, 0, 16], [0, 0, 0, 6, 1, 15], [0, 0, 13, 7, 14, 0]];

fn grid(empty: &str, [before, between, after]: [&str; 3]) -> String {
    let mark = |&stone: &u8| if stone == 0 { format!("{empty:>2}") } else { format!("{stone:>2}") };
    SIXTEEN
        .iter()
        .map(|row| format!("{before}{}{after}", row.iter().map(mark).collect::<Vec<_>>().join(between)))
        .collect()
}

#[test]
fn a_grid_reads_however_it_is_pasted() {
    let sandbox = Sandbox::new();
    for empty in [".", "0", ""] {
        for style in [
            ["", " ", "\n"],
            ["    ", "  ", "  \r\n"],
            ["", "\t", "\n"],
            ["", ",", "\n"],
            ["|", "|", "|\n+--+--+--+--+--+--+\n"],
            ["  | ", " ", " |\n"],
        ] {
            sandbox.write("board", format!("\u{feff}{}", grid(empty, style).trim_end_matches('\n')));
            assert_eq!(sandbox.json("check A337663 -p n=2 board")["value"], "16", "{empty:?} {style:?}");
        }
    }
}

#[test]
fn the_first_failure_is_named() {
    let (sandbox, good) = (Sandbox::new(), grid(".", ["", " ", "\n"]));
    for (board, words) in [
        (good.replace(" 9  5", " 5  9"), "stone 5"),
        (good.replace("13", " ."), "13"),
        (good.replace("16", "15"), "15"),
    ] {
        sandbox.write("board", board);
        sandbox.run("check A337663 -p n=2 board").exits(1).says(words);
    }
    sandbox.write("board", "W . B\n. . .\n. . .");
    sandbox.run("check A250000 -p n=3 board").exits(1).says("peace");
    sandbox.write("board", "1 2 1\n3 ? .");
    sandbox.run("check A337663 board").exits(2).says("board:2");
}

#[test]
fn whatever_solve_prints_reads_back() {
    let sandbox = Sandbox::with("[board]\nsize = 3\n[walk]");
    let lattices = ["square", "hex", "triangle", "cubic"];
    let models = ["A337663 -p n=2", "A337663 -p n=2 --set board.size=3", "A369370 -p n=7", "m.toml", "A369692 -p n=2"];
    let varied =
        lattices.iter().flat_map(|lattice| models.map(|model| format!("{model} --set board.lattice={lattice}")));
    let varied = varied.map(|model| model.replace("A337663", "A337663 --set 'stones.rule=total == k and k < 8'"));
    for arguments in
        varied.chain(["A250000 -p n=5", "A302980", "sudoku", "A000228", "A353070 -p n=3"].map(String::from))
    {
        let expected = sandbox.json(&format!("solve {arguments}"))["value"].clone();
        for format in ["text", "json"] {
            sandbox.write("board", sandbox.run(&format!("solve {arguments} --format {format}")).out);
            assert_eq!(sandbox.json(&format!("check {arguments} board"))["value"], expected, "{arguments}");
        }
    }
}

#[test]
fn a_result_that_overstates_its_board_is_wrong() {
    let sandbox = Sandbox::new();
    let mut result = sandbox.json("solve A337663 -p n=2");
    result["value"] = "17".into();
    sandbox.write("result.json", result.to_string());
    sandbox.run("check A337663 result.json").exits(1).says("attains 16, not 17");
}

#[test]
fn hexagons_are_read_where_they_lie() {
    let sandbox =
        Sandbox::with("[board]\nlattice = 'hex'\n[stones]\nneighbours = 'edge'\nstart = '[1, 1]'\nrule = 'total == k'");
    for board in ["1 2 1\n 3 . .", "1 2 1\n . 3", "   3\n1 2 1", "```\n1   2   1\n      3\n```", "1 2 1\r 3"] {
        sandbox.write("board", board);
        assert_eq!(sandbox.json("check m.toml board")["value"], "3", "{board}");
    }
    sandbox.write("board", "1 2 1\n . . 3");
    sandbox.run("check m.toml board").exits(1).says("stone 3");
}

#[test]
fn a_result_brings_its_parameters() {
    let sandbox = Sandbox::new();
    for format in ["text", "json"] {
        sandbox.write("result", sandbox.run(&format!("solve A337663 -p n=3 --format {format}")).out);
        assert_eq!(sandbox.json("check A337663 result")["value"], "28");
        sandbox.run("check A337663 -p n=2 result").exits(1);
    }
}

#[test]
fn a_grid_reads_as_the_oeis_markdown_and_other_programs_set_it() {
    let rows = "[v[x, 2 - y] for y in range(3) for x in range(3)] == [8, 1, 6, 3, 5, 7, 4, 9, 2]";
    let sandbox = Sandbox::with(&format!("[board]\nsize = 3\n[vars]\nv = '1..9'\n[constraints]\nrows = '{rows}'"));
    for board in [
        ".\n  8 1 6\n  3 5 7\n  4 9 2\n.\n",
        "a(3) is shown by\n.\n  8 1 6\n.\n  3 5 7\n.\n  4 9 2\n.\n",
        "| 8 | 1 | 6 |\n|---|---|---|\n| 3 | 5 | 7 |\n| 4 | 9 | 2 |",
        "| 8 | 1 | 6 |\n|-|-|-|\n| 3 | **5** | 7 |\n| 4 | 9 | 2 |",
        "|   |   |   |\n|:-:|:-:|:-:|\n| 8 | 1 | 6 |\n| 3 | 5 | 7 |\n| 4 | 9 | 2 |",
        "|   | a | b | c |\n|---|---|---|---|\n| 3 | 8 | 1 | 6 |\n| 2 | 3 | 5 | 7 |\n| 1 | 4 | 9 | 2 |",
        "[[8, 1, 6], [3, 5, 7], [4, 9, 2]]",
        "[8, 1, 6]\n[3, 5, 7]\n[4, 9, 2]\n",
        "((8, 1, 6), (3, 5, 7), (4, 9, 2))",
        "{{8, 1, 6}, {3, 5, 7}, {4, 9, 2}}",
        "[[8. 1. 6.]\n [3. 5. 7.]\n [4. 9. 2.]]",
        "array([[8, 1, 6],\n       [3, 5, 7],\n       [4, 9, 2]], dtype=int8)",
        "v = \n[| 8, 1, 6\n | 3, 5, 7\n | 4, 9, 2\n |];\n----------\n==========",
        "v = \n[|    0: 1: 2: \n | 0: 8, 1, 6\n | 1: 3, 5, 7\n | 2: 4, 9, 2\n |];",
        "v = array2d(1..3, 1..3, [8, 1, 6, 3, 5, 7, 4, 9, 2]);",
        "['816', '357', '492']",
        "816357492",
        "816 357 492",
        "816/357/492",
        "8 1 6 3 5 7 4 9 2",
        "8,1,6,3,5,7,4,9,2",
        "8 1 6; 3 5 7; 4 9 2",
    ] {
        sandbox.write("board", board);
        sandbox.run("check m.toml board").exits(0);
        sandbox.write("board", board.replacen('8', "7", 1));
        sandbox.run("check m.toml board").exits(1).says("rows");
    }
    sandbox.write("board", format!(".\n{}.\n", grid(".", ["", " ", "\n.\n"])));
    assert_eq!(sandbox.json("check A337663 -p n=2 board")["value"], "16");
}

#[test]
fn a_second_sign_is_not_counted_as_a_mark() {
    let sandbox = Sandbox::new();
    for board in ["X o o\no o o\no o X", "xoo\nooo\noox", "1 o o\no o o\no o 1"] {
        sandbox.write("board", board);
        sandbox.run("check A181018 -p n=3 board").exits(2).says("`o`").says("--> board:");
    }
    for board in ["X . .\n. . .\n. . x", "[[True, False, False], [False, False, False], [False, False, True]]"] {
        sandbox.write("board", board);
        assert_eq!(sandbox.json("check A181018 -p n=3 board")["value"], "2");
    }
}
