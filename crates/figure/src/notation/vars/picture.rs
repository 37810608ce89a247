//! An assignment as a picture.

use itertools::Itertools;

use quadrille_model::board::{Board, Cell, Lattice};
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::{Index, Variable, Variables};
use quadrille_model::limits;

use super::arrays::{self, Shape as Indices};
use super::{lines, on_graph};
use crate::{
    Colour, INK, Layout, PALE_TO_DEEP, PAPER, PIECES, RULING, Scene, Shape, TILES, background, blend, text_width,
};

/// A list is drawn in rows of this many values.
const ROW: usize = 24;

/// Each value in a cell that is coloured by it.
fn numbered(layout: &Layout, variable: &Variable, cells: &[Cell], values: &[i64]) -> Vec<Shape> {
    let shapes = |(&cell, &value): (&Cell, &i64)| {
        let share = value.abs_diff(variable.low) as f32 / (variable.width() - 1).max(1) as f32;
        [layout.tile(cell, blend(&PALE_TO_DEEP, share), RULING), layout.label(cell, &value.to_string(), PAPER)]
    };
    cells.iter().zip(values).flat_map(shapes).collect()
}

/// A link of value 2 is a double line. One that crosses the edge of a torus is a half at each end.
fn linked(board: &Board, layout: &Layout, links: &[[Cell; 2]], values: &[i64], colour: Colour) -> Vec<Shape> {
    let mut shapes = Vec::new();
    let chosen = links.iter().zip(values).filter(|link| *link.1 != 0);
    for (&[a, b], &value) in chosen.clone() {
        let step = lines::vector(board, [a, b]);
        let half = |from: Cell, to: Cell| {
            [layout.centre(from), [0, 1].map(|i| (layout.centre(from)[i] + layout.centre(to)[i]) / 2.0)]
        };
        for [from, to] in if a + step == b {
            vec![[a, b].map(|end| layout.centre(end))]
        } else {
            vec![half(a, a + step), half(b, b - step)]
        } {
            let count = value.clamp(1, 4);
            let length = (to[0] - from[0]).hypot(to[1] - from[1]).max(1.0);
            for strand in 0..count {
                let aside = (strand as f32 - (count - 1) as f32 / 2.0) * 0.2 * layout.unit / length;
                let ends = [from, to].map(|[x, y]| [x + aside * (to[1] - from[1]), y - aside * (to[0] - from[0])]);
                shapes.push(Shape::Line { ends, width: layout.unit / 12.0, colour });
            }
        }
    }
    let ends = chosen.flat_map(|link| *link.0).unique().collect_vec();
    shapes.extend(
        ends.iter()
            .map(|&end| if board.is_clue(end) { layout.disc(end, 0.8, PAPER) } else { layout.disc(end, 0.2, colour) }),
    );
    shapes.extend(board.clues().map(|cell| layout.label(cell, &board.given(cell).to_string(), PAPER)));
    shapes
}

/// An array that is not on the board: pairs of integers by row and column, and anything else in order.
fn table(array: &Variable, values: &[i64]) -> Result<Scene> {
    let keys = arrays::keys(array);
    if keys.len() > limits::DRAWN {
        return Err(Error::too_large("the picture", limits::DRAWN, "cells on a board"));
    }
    let pair = |key: &quadrille_model::ir::Key| {
        key.to_cell(Lattice::Square).filter(|cell| cell.extent() < 500).map(|cell| Cell::flat(cell.y(), -cell.x()))
    };
    let in_order = || (0..keys.len()).map(|place| Cell::flat((place % ROW) as i32, -((place / ROW) as i32))).collect();
    let cells: Vec<Cell> = keys.iter().map(pair).collect::<Option<_>>().unwrap_or_else(in_order);
    let layout = Layout::new(Lattice::Square, 32.0, cells.iter().copied());
    Ok(Scene { shapes: numbered(&layout, array, &cells, values), ..layout.scene() })
}

fn outline(layout: &Layout, domain: &[Cell]) -> Vec<Shape> {
    let mut sides = layout.outline(domain);
    for side in &mut sides {
        if let Shape::Line { width, colour, .. } = side {
            *width *= 2.0;
            *colour = PIECES[4];
        }
    }
    sides
}

fn array_panel(variables: &Variables, array: &Variable, values: &[i64], domain: &[Cell]) -> Result<Scene> {
    let board = &*variables.board;
    if let Some(vertices) = &variables.on_graph
        && let Some(panel) = on_graph::draw(vertices, array, values)?
    {
        return Ok(panel);
    }
    let indices = arrays::shape(variables, array);
    if matches!(indices, Indices::List | Indices::Table(_) | Indices::Other) {
        return table(array, values);
    }
    let (layout, mut panel) = background(board, &[])?;
    match indices {
        Indices::Links(links) => panel.shapes.extend(linked(board, &layout, &links, values, PIECES[0])),
        Indices::Cells(cells) => panel.shapes.extend(numbered(&layout, array, &cells, values)),
        Indices::Tiles(tiles) => {
            let laid = tiles.iter().zip(values).filter(|tile| *tile.1 != 0).map(|tile| tile.0);
            for (tile, &fill) in laid.clone().zip(TILES.iter().cycle()) {
                panel.shapes.extend(tile.iter().map(|&cell| layout.tile(cell, fill, fill)));
            }
            panel.shapes.extend(laid.flat_map(|tile| layout.outline(tile)));
        }
        _ => {}
    }
    panel.shapes.extend(outline(&layout, domain));
    Ok(panel)
}

/// Flags are discs, smaller where they share a cell. A number colours its cell; further ones get boards of their own.
/// The cells of `domain` are outlined on each board.
pub fn draw(variables: &Variables, values: &[i64], domain: &[Cell]) -> Result<Scene> {
    let board = &*variables.board;
    let grids = variables.shown().filter(|variable| variable.index == Index::Cells);
    let (flags, numbers): (Vec<_>, Vec<_>) = grids.partition(|variable| variable.is_flag());
    let mut scene = Scene::new(0.0, 0.0);
    let mut legend = Vec::new();
    if !flags.is_empty() {
        let (layout, mut panel) = background(board, &[])?;
        for (number, &cell) in board.listing()?.cells.iter().enumerate() {
            let present =
                flags.iter().zip(PIECES.iter().cycle()).filter(|(flag, _)| values[flag.slots.start + number] != 0);
            panel
                .shapes
                .extend(present.zip(0..).map(|((_, &fill), depth)| layout.disc(cell, 0.72 * 0.6f32.powi(depth), fill)));
        }
        legend.extend(flags.iter().zip(PIECES.iter().cycle()).map(|(flag, &fill)| (flag.name.clone(), Some(fill))));
        panel.shapes.extend(outline(&layout, domain));
        scene.append(panel);
    }
    for variable in &numbers {
        let (layout, mut panel) = background(board, &[])?;
        panel.shapes.extend(numbered(&layout, variable, variables.cells(), &values[variable.slots.clone()]));
        legend.push((variable.name.clone(), None));
        panel.shapes.extend(outline(&layout, domain));
        scene.append(panel);
    }
    for array in variables.shown().filter(|variable| matches!(variable.index, Index::Keys(_))) {
        legend.push((array.name.clone(), None));
        scene.append(array_panel(variables, array, &values[array.slots.clone()], domain)?);
    }
    let scalars = variables.list.iter().filter(|variable| variable.index == Index::Scalar);
    legend.extend(scalars.map(|scalar| (format!("{} = {}", scalar.name, values[scalar.slots.start]), None)));
    if variables.shown().count() > 1 || scene.shapes.is_empty() {
        let mut left = 0.0;
        let middle = scene.height + 16.0;
        for (name, fill) in legend {
            scene.shapes.extend(fill.map(|fill| Shape::Disc {
                centre: [left + 6.0, middle],
                radius: 6.0,
                fill,
                edge: INK,
            }));
            scene.shapes.push(Shape::text([left + 16.0 + text_width(&name, 13.0) / 2.0, middle], 13.0, INK, &name));
            left += 28.0 + text_width(&name, 13.0);
        }
        scene.width = scene.width.max(left - 12.0);
        scene.height = middle + 8.0;
    }
    Ok(scene)
}
