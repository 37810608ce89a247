use itertools::Itertools;

use quadrille_run::{Command, Engine, Options};
use quadrille_testing::{assert_uniform, on_one_thread, problem};

use crate::plain::{best, class, listed, run};

#[test]
fn a_sample_is_uniform_over_the_shapes_or_their_classes() {
    let models = [
        "shape.cells = 5",
        "shape.cells = 7\ngoal.minimize = 'perimeter'",
        "board.lattice = 'hex'\nshape.cells = 4",
        "board.lattice = 'triangle'\nshape.cells = 6\nconstraints.tree = 'perimeter == 8'",
    ];
    let cases = models.into_iter().cartesian_product([Engine::Search, Engine::Frontier]);
    for ((text, engine), up_to_symmetry) in cases.cartesian_product([false, true]) {
        let problem = problem(text);
        let options = Options { engine, up_to_symmetry, sample: Some(4000), seed: 5, ..on_one_thread() };
        let drawn = listed(&run(Command::Count, text, &options).unwrap());
        assert_eq!(drawn.len(), 4000);
        let named = drawn.into_iter().map(|shape| if up_to_symmetry { class(problem.shape(), &shape) } else { shape });
        assert_uniform(named, best(&problem, up_to_symmetry).0.len(), text);
    }
}
