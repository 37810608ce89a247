//! `--picture`.

use crate::sandbox::Sandbox;

fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| Some(node.text()?.to_owned()))
        .collect()
}

#[test]
fn every_kind_is_drawn_on_every_lattice() {
    let sandbox = Sandbox::new();
    let models = [
        "A337663 -p n=2 --set board.size=2",
        "A369370 -p n=6",
        "A369692 -p n=2",
        "A275609 -p n=8 --set board.size=3 --set game.order=rows",
    ];
    for lattice in ["square", "hex", "triangle", "cubic"] {
        for model in models {
            let solve = format!("solve {model} --set board.lattice={lattice} --threads 1");
            let result = sandbox.json(&format!("{solve} --picture p.svg"));
            let svg = sandbox.read("p.svg");
            let (document, rows) =
                (roxmltree::Document::parse(&svg).unwrap(), |name: &str| result["witness"][name].as_array());
            let shapes = |tag: &'static str| document.descendants().filter(move |node| node.has_tag_name(tag));
            // A disc for each stone, each mark and a walk's start; a tile for each cell of an island; a label for each term.
            let marked =
                rows("q").into_iter().flatten().filter(|row| row.as_array().unwrap().last().unwrap() == 1).count();
            assert_eq!(
                shapes("circle").count(),
                marked + rows("stones").map_or(0, Vec::len) + rows("island").map_or(0, |_| 1)
            );
            let green = shapes("polygon").filter(|node| node.attribute("fill") == Some("#9cd3b4")).count();
            assert_eq!(green, rows("island").map_or(0, Vec::len), "{solve}");
            let terms: Vec<String> =
                result["terms"].as_array().into_iter().flatten().map(|term| term.to_string()).collect();
            assert!(terms.iter().all(|term| {
                let times = |all: &[String]| all.iter().filter(|other| *other == term).count();
                times(&texts(&svg)) >= times(&terms)
            }));
            // The PNG has the same discs, and as its last tile the same, in the same places.
            sandbox.run(&format!("{solve} --picture p.png")).exits(0);
            let picture = tiny_skia::Pixmap::load_png(sandbox.path("p.png")).unwrap();
            let number = |node: &roxmltree::Node, name| node.attribute(name).unwrap().parse::<f32>().unwrap();
            let scale = (picture.width() as f32 / number(&document.root_element(), "width")).round();
            let discs = shapes("circle")
                .map(|disc| ([number(&disc, "cx"), number(&disc, "cy") - 0.8 * number(&disc, "r")], disc));
            let swatch = shapes("polygon").next_back().filter(|_| !terms.is_empty()).map(|tile| {
                let corner =
                    tile.attribute("points").unwrap().split([' ', ',']).map(|part| part.parse::<f32>().unwrap() + 4.0);
                (<[f32; 2]>::try_from(corner.take(2).collect::<Vec<_>>()).unwrap(), tile)
            });
            for ([x, y], shape) in discs.chain(swatch) {
                let pixel = picture.pixel((x * scale) as u32, (y * scale) as u32).unwrap();
                let colour = format!("#{:02x}{:02x}{:02x}", pixel.red(), pixel.green(), pixel.blue());
                assert_eq!(shape.attribute("fill"), Some(&*colour), "{solve}");
            }
        }
    }
}

#[test]
fn a_sheet_shows_every_stone_of_every_board() {
    let sandbox = Sandbox::new();
    sandbox.run("count A355903 -p n=2 --up-to-symmetry --picture p.svg").exits(0);
    let texts = texts(&sandbox.read("p.svg"));
    assert!((2..=27).all(|stone| texts.iter().filter(|text| **text == stone.to_string()).count() == 10));
}

#[test]
fn a_picture_that_cannot_be_written_is_refused_before_the_work() {
    let sandbox = Sandbox::new();
    sandbox.run("solve A337663 -p n=7 --picture p.jpg").exits(2).says(".png");
    sandbox.run("solve A337663 -p n=7 --picture nowhere/p.png").exits(2).says("nowhere");
}
