//! A shape as text and as a picture.

use quadrille_model::board::Cell;
use quadrille_model::diagnostic::{Result, Source};
use quadrille_model::problem::Problem;
use quadrille_model::witness::Witness;

use crate::{Layout, PAPER, Pasted, Scene, TILES, grid};

const UNIT: f32 = 24.0;
/// Room for the outline.
const MARGIN: f32 = 2.0;

fn cells(witness: &Witness) -> &[Cell] {
    if let Witness::Patch { cells, .. } = witness { cells } else { &[] }
}

pub fn write_text(problem: &Problem, witness: &Witness) -> String {
    grid::draw(&problem.board, &cells(witness).iter().map(|&cell| (cell, "X".to_owned())).collect())
}

pub fn read_text(problem: &Problem, text: &Source) -> Result<Witness> {
    let pasted = Pasted::new(&problem.board, text, &[]);
    let marks = pasted.flags(&pasted.only_grid()?)?;
    Ok(Witness::Patch { cells: marks.into_iter().filter(|mark| mark.1 != 0).map(|mark| mark.0).collect(), start: None })
}

pub fn draw(problem: &Problem, witness: &Witness) -> Scene {
    let cells = cells(witness);
    let layout = Layout::new(problem.board.lattice, UNIT, cells.iter().copied());
    let mut shape = layout.scene();
    shape.shapes.extend(cells.iter().map(|&cell| layout.tile(cell, TILES[0], PAPER)));
    shape.shapes.extend(layout.outline(cells));
    let mut scene = Scene::new(shape.width + 2.0 * MARGIN, shape.height + 2.0 * MARGIN);
    scene.include([MARGIN; 2], shape);
    scene
}
