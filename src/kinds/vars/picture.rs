//! An assignment as a picture.

use crate::diagnostic::Result;
use crate::figure::{INK, PALE_TO_DEEP, PAPER, PIECES, RULING, Scene, Shape, background, blend, text_width};
use crate::ir::{Index, Variables};

/// Flags are discs, smaller where they share a cell. A number colours its cell; further ones get boards of their own.
pub fn draw(variables: &Variables, values: &[i64]) -> Result<Scene> {
    let board = &*variables.board;
    let grids = variables.list.iter().filter(|variable| variable.index == Index::Cells);
    let (flags, numbers): (Vec<_>, Vec<_>) = grids.partition(|variable| variable.is_flag());
    let (mut scene, mut legend) = (Scene::new(0.0, 0.0), Vec::new());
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
        scene.append(panel);
    }
    for variable in &numbers {
        let (layout, mut panel) = background(board, &[])?;
        let span = (variable.high - variable.low).max(1) as f32;
        for (&cell, &value) in board.listing()?.cells.iter().zip(&values[variable.slots.start..]) {
            let fill = blend(&PALE_TO_DEEP, (value - variable.low) as f32 / span);
            panel.shapes.extend([layout.tile(cell, fill, RULING), layout.label(cell, &value.to_string(), PAPER)]);
        }
        legend.push((variable.name.clone(), None));
        scene.append(panel);
    }
    let scalars = variables.list.iter().filter(|variable| variable.index == Index::Scalar);
    legend.extend(scalars.map(|scalar| (format!("{} = {}", scalar.name, values[scalar.slots.start]), None)));
    if variables.list.len() > 1 || scene.shapes.is_empty() {
        let (mut left, middle) = (0.0, scene.height + 16.0);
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
        (scene.width, scene.height) = (scene.width.max(left - 12.0), middle + 8.0);
    }
    Ok(scene)
}
