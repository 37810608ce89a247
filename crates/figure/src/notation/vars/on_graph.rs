//! An array over the vertices or the edges of a graph, as a picture.

use itertools::Itertools;

use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::{Variable, Vertices};
use quadrille_model::limits;

use crate::graph_layout::places;
use crate::scene::{Point, ink_on};
use crate::{Colour, INK, PALE_TO_DEEP, PAPER, PIECES, RULING, Scene, Shape, TILES, blend, text_width};

/// The distance between the nearest vertices, unless the picture would then be wider than this.
const UNIT: f32 = 44.0;
const WIDEST: f32 = 1600.0;

/// Few values are told apart by hue, as in a colouring, and many by shade.
fn colour(array: &Variable, value: i64) -> Colour {
    let place = value.abs_diff(array.low);
    match array.width() {
        _ if array.is_flag() => [PAPER, PIECES[0]][place as usize],
        width if width <= TILES.len() as u128 => TILES[place as usize],
        width => blend(&PALE_TO_DEEP, place as f32 / (width - 1) as f32),
    }
}

fn label(centre: Point, unit: f32, on: Colour, text: &str) -> Shape {
    Shape::text(centre, unit * (0.5 / text_width(text, 1.0)).min(0.3), ink_on(on), text)
}

/// `None` unless each index is a vertex, or each is a pair of them. A vertex shows its name, or else its value.
pub fn draw(vertices: &Vertices, array: &Variable, values: &[i64]) -> Result<Option<Scene>> {
    let graph = &vertices.graph;
    let indices = array.slots.clone().map(|slot| vertices.whole_index(slot)).collect::<Option<Vec<_>>>();
    let Some(indices) = indices.filter(|all| all.iter().map(Vec::len).all_equal()) else { return Ok(None) };
    if graph.vertices.len() + graph.edges().count() > limits::DRAWN {
        return Err(Error::too_large("the picture", limits::DRAWN, "vertices and edges"));
    }
    let places = places(graph);
    let [across, down] = [0, 1].map(|i| places.iter().map(|own| own[i]).minmax().into_option().unwrap_or_default());
    let size = [across.1 - across.0 + 0.8, down.1 - down.0 + 0.8];
    let unit = UNIT.min(WIDEST / size[0].max(size[1]));
    let at = |vertex: usize| [(places[vertex][0] - across.0 + 0.4) * unit, (places[vertex][1] - down.0 + 0.4) * unit];
    let mut scene = Scene::new((size[0] * unit).ceil(), (size[1] * unit).ceil());
    for ends in graph.edges() {
        scene.shapes.push(Shape::Line { ends: ends.map(|end| at(end as usize)), width: unit / 32.0, colour: RULING });
    }
    let mut discs = graph.vertices.iter().map(|name| (PAPER, name.subscript().replace([' ', '\''], ""))).collect_vec();
    let mut edge_labels = Vec::new();
    for (index, &value) in indices.iter().zip(values) {
        match index[..] {
            [vertex] if array.is_flag() => discs[vertex].0 = colour(array, value),
            [vertex] => discs[vertex] = (colour(array, value), value.to_string()),
            [a, b] if value != 0 || !array.is_flag() => {
                let colour = colour(array, value);
                scene.shapes.push(Shape::Line { ends: [at(a), at(b)], width: unit / 10.0, colour });
                let middle = [0, 1].map(|i| (at(a)[i] + at(b)[i]) / 2.0);
                edge_labels.extend((!array.is_flag()).then(|| label(middle, unit, PAPER, &value.to_string())));
            }
            _ => {}
        }
    }
    scene.shapes.extend(edge_labels);
    for (vertex, (fill, text)) in discs.into_iter().enumerate() {
        scene.shapes.push(Shape::Disc { centre: at(vertex), radius: 0.3 * unit, fill, edge: INK });
        scene.shapes.push(label(at(vertex), unit, fill, &text));
    }
    Ok(Some(scene))
}
