//! Polyforms.

use serde_json::json;

use crate::sandbox::{Sandbox, refuses};

const ALL: &str = "params.n = 8\nshape.cells = 'n'\n";

/// The value of an expression on a drawn shape.
fn measured(lattice: &str, drawing: &str, expression: &str) -> String {
    let cells = drawing.matches('X').count();
    let sandbox = Sandbox::with(&format!(
        "board.lattice = '{lattice}'\nshape = {{ cells = {cells}, neighbours = 'king' }}\ngoal.maximize = \"{expression}\""
    ));
    sandbox.write("shape.txt", drawing);
    sandbox.json("check m.toml shape.txt")["value"].as_str().unwrap().to_owned()
}

#[test]
fn each_measure_is_what_a_drawing_shows() {
    let all = "((((holes * 100 + perimeter) * 10 + width) * 10 + height) * 10 + depth) * 100 + symmetries";
    assert_eq!(measured("square", "X X X\nX . X\nX X .", all), "11633102");
    assert_eq!(measured("square", ". X .\nX . X\n. X .", all), "11633108");
    assert_eq!(measured("square", "X X .\n. X X", all), "1032102");
    assert_eq!(measured("hex", "    X   X   .\n  X   .   X\n.   X   X", all), "12433112");
    assert_eq!(measured("triangle", "v X v\nX X X", all), "632106");
    assert_eq!(measured("cubic", "z = 0\nX X\nz = 1\nX .", all), "1421204");
    let sites = "distinct(d for c in cells for d in around(c, 'edge') if d not in cells)";
    assert_eq!(measured("square", "X X\nX .", sites), "7");
    assert_eq!(
        measured(
            "square",
            "X X X\nX . X",
            "max(len(line) for line in lines('rook')) * 10 + len(moves((0, 0), 'king'))"
        ),
        "32"
    );
}

/// From A001168, A001207, A001420, A006770 and A001931, and from A000105, A000228, A000577, A030222 and A038119.
#[test]
fn each_lattice_has_its_published_numbers() {
    let sandbox = Sandbox::with(ALL);
    let published = [
        ("-p n=18", "1540820542", "192622052"),
        ("-p n=13 --set board.lattice=hex", "39267086", "3274826"),
        ("-p n=18 --set board.lattice=triangle", "20818498", "1736328"),
        ("-p n=9 --set shape.neighbours=king", "940982", "118133"),
        ("-p n=9 --set board.lattice=cubic", "1152870", "25413"),
    ];
    for (setting, fixed, free) in published {
        assert_eq!(sandbox.json(&format!("count m.toml {setting}"))["value"], fixed, "{setting}");
        assert_eq!(sandbox.json(&format!("count m.toml {setting} --up-to-symmetry"))["value"], free, "{setting}");
    }
}

#[test]
fn a_narrow_shape_may_be_long() {
    let sandbox = Sandbox::with(&format!("{ALL}constraints.flat = 'height <= 2'"));
    let [a, b, c, d] = [60, 61, 62, 63]
        .map(|n| sandbox.json(&format!("count m.toml -p n={n}"))["value"].as_str().unwrap().parse::<u128>().unwrap());
    // A shape in two rows is a word in columns, which gives the recurrence of the tribonacci numbers.
    assert_eq!(d, a + b + c + 2);
}

#[test]
fn an_easy_question_about_large_shapes_needs_no_whole_sweep() {
    let sandbox = Sandbox::with(&format!("{ALL}constraints.solid = 'holes == 0'"));
    assert_eq!(sandbox.json("solve m.toml -p n=40")["status"], "satisfiable");
    let thin = "--set 'constraints.a=width <= 1' --set 'constraints.b=height < 99' --set 'constraints.c=perimeter > 0'";
    assert_eq!(sandbox.json(&format!("count m.toml -p n=44 {thin}"))["value"], "1");
}

#[test]
fn a_count_is_the_same_in_jobs_and_from_a_checkpoint() {
    let sandbox = Sandbox::with(ALL);
    for engine in ["search", "frontier"] {
        let arguments = format!("m.toml -p n=11 --up-to-symmetry --by holes --engine {engine}");
        sandbox.run(&format!("split {arguments} --count --jobs 3 --out {engine}")).exits(0);
        sandbox.shell(&format!("quadrille work {engine} 0; quadrille work {engine} 2")).exits(0);
        sandbox.run(&format!("merge {engine}")).exits(3).says("missing");
        sandbox.run(&format!("work {engine} 1")).exits(0);
        let by = json!([[0, "16094"], [1, "975"], [2, "4"]]);
        assert_eq!(sandbox.json(&format!("merge {engine}"))["by"], by);
        for _ in 0..2 {
            assert_eq!(sandbox.json(&format!("count {arguments} --checkpoint {engine}.saved"))["by"], by);
        }
    }
}

#[test]
fn the_best_shape_reads_back_and_is_drawn_with_its_outline() {
    let sandbox = Sandbox::new();
    for lattice in ["square", "hex", "triangle", "cubic"] {
        let model = format!("A027709 -p n=9 --set board.lattice={lattice}");
        for format in ["text", "json"] {
            sandbox
                .write("best", sandbox.run(&format!("solve {model} --format {format} --picture p.svg")).exits(0).out);
            sandbox.run(&format!("check {model} best")).exits(0);
        }
    }
    let best = sandbox.json("solve A027709 -p n=4 --picture p.svg");
    assert_eq!(best["witness"], json!({"cells": [[0, 0], [1, 0], [0, 1], [1, 1]]}));
    assert_eq!(sandbox.read("p.svg").matches("stroke-linecap").count(), 8);
    sandbox.write("apart", "X X . X X");
    sandbox.run("check A027709 -p n=4 apart").exits(1).says("not all joined");
}

#[test]
fn what_a_shape_cannot_have_is_refused() {
    refuses(&format!("{ALL}board.size = 4"), "whole lattice");
    refuses(&format!("{ALL}shape.neighbours = 'rook'"), "repeated step");
    refuses(&format!("{ALL}goal.minimal = 'q'"), "`maximize` or `minimize`");
    refuses(&format!("{ALL}params.width = 3"), "built-in name");
    refuses("shape.cells = 'holes'", "can read the shape");
    refuses("shape.cells = 1000", "250");
    let sandbox = Sandbox::with(ALL);
    sandbox.run("count m.toml --by width --up-to-symmetry").exits(2).says("differs between the images");
    sandbox.run("count m.toml --by symmetries --engine frontier").exits(2).says("`symmetries`");
    sandbox.run("prove m.toml --out proof").exits(2);
    sandbox.run("count m.toml -p n=200 --time-limit 0.3s").exits(3);
}

#[test]
fn a_stopped_count_keeps_what_its_finished_units_found() {
    let run = Sandbox::new().run("count polyforms -p n=21 --engine search --time-limit 3s --format json").exits(3);
    let result: serde_json::Value = serde_json::from_str(&run.out).unwrap();
    let lower: u64 = result["lower"].as_str().unwrap().parse().unwrap();
    assert!((1..88_983_512_783).contains(&lower), "{lower}");
}
