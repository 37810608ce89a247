//! Which engines serve which kind of problem.

use quadrille_engines::plane::PlaneKind;
use quadrille_engines::puzzle::PuzzleKind;
use quadrille_engines::threshold::ThresholdKind;
use quadrille_engines::vars::VarsKind;
use quadrille_games::game::GameKind;
use quadrille_games::walk::WalkKind;
use quadrille_model::problem::{Problem, Rules};
use quadrille_run::{Kind, Register};
use quadrille_shapes::ShapeKind;
use quadrille_stones::StonesKind;

pub const REGISTER: Register = Register { kind, read_text: quadrille_figure::notation::read_text };

fn kind(problem: &Problem) -> &'static dyn Kind {
    match problem.rules {
        Rules::Vars(_) => &VarsKind,
        Rules::Threshold(_) => &ThresholdKind,
        Rules::Plane(_) => &PlaneKind,
        Rules::Puzzle(_) => &PuzzleKind::USUAL,
        Rules::Stones(_) => &StonesKind,
        Rules::Game(_) => &GameKind,
        Rules::Walk(_) => &WalkKind,
        Rules::Shape(_) => &ShapeKind,
    }
}
