//! Every shape, by adding one cell at a time to every smaller one; and what the referee says of each.

use std::collections::{BTreeMap, BTreeSet};

use quadrille_model::board::Cell;
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{ErrorKind, Result};
use quadrille_model::kinds::shape::Shape;
use quadrille_model::problem::Problem;
use quadrille_model::witness::Witness;
use quadrille_run::{Command, Options, Outcome};
use quadrille_shapes::ShapeKind;
use quadrille_testing::{answer, model};

pub fn run(command: Command, text: &str, options: &Options) -> Result<Outcome> {
    answer(|_| &ShapeKind, command, &model(text), options)
}

pub fn fixed_shapes(rules: &Shape) -> BTreeSet<Vec<Cell>> {
    let lattice = rules.piece.lattice();
    let mut shapes: BTreeSet<_> = lattice.kinds().iter().map(|&cell| vec![cell; rules.size.min(1)]).collect();
    for _ in 1..rules.size {
        for shape in std::mem::take(&mut shapes) {
            for cell in shape.iter().flat_map(|&cell| rules.piece.targets(cell)).filter(|cell| !shape.contains(cell)) {
                shapes.insert(lattice.shifted_home(&[&shape[..], &[cell]].concat()));
            }
        }
    }
    shapes
}

/// The least of a shape's images.
pub fn class(rules: &Shape, shape: &[Cell]) -> Vec<Cell> {
    let lattice = rules.piece.lattice();
    let motions = lattice.kinds().iter().flat_map(|&to| lattice.motions(Cell::ORIGIN, to));
    let images = motions.filter(|motion| rules.turns.contains(&motion.turn()));
    images
        .map(|motion| lattice.shifted_home(&Vec::from_iter(shape.iter().map(|&cell| motion.apply(cell)))))
        .min()
        .unwrap()
}

/// The shapes that the referee accepts, with their values.
pub fn accepted(problem: &Problem) -> BTreeMap<Vec<Cell>, Option<i64>> {
    let mut accepted = BTreeMap::new();
    for cells in fixed_shapes(problem.shape()) {
        match problem.check(Witness::Patch { cells: cells.clone(), start: None }, &Budget::unlimited()) {
            Ok(checked) => drop(accepted.insert(cells, checked.integer())),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Wrong, "{error}"),
        }
    }
    accepted
}

/// The best of those, or their classes; and the best value.
pub fn best(problem: &Problem, up_to_symmetry: bool) -> (BTreeSet<Vec<Cell>>, Option<i64>) {
    let accepted = accepted(problem);
    let value = accepted.values().flatten().copied().max_by_key(|&value| i128::from(value) * problem.sign());
    let best = accepted.into_iter().filter(|own| own.1 == value).map(|own| own.0);
    (best.map(|shape| if up_to_symmetry { class(problem.shape(), &shape) } else { shape }).collect(), value)
}

/// The cells of the shapes that an outcome lists.
pub fn listed(outcome: &Outcome) -> Vec<Vec<Cell>> {
    let cells =
        |witness: &Witness| if let Witness::Patch { cells, .. } = witness { cells.clone() } else { unreachable!() };
    outcome.witnesses().map(|checked| cells(checked.witness())).collect()
}
