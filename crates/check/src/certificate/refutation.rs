//! The checker for proofs in LRAT.
//!
//! It makes the formula afresh from the model, and trusts no stored CNF or hash. The formula may be cut into cubes. Then
//! each cube has a refutation, and one more shows that the cubes cover every solution.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use quadrille_model::budget::Progress;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::Breaking;
use quadrille_model::problem::{Problem, Rules};

use super::{Checker, CubeProofs};
use crate::bound::Bound;
use crate::cnf::{Cnf, Cube};
use crate::recipes::{self, Encoding};
use crate::store::{self, Recipe};
use crate::{lrat, symmetry};

pub const COVER_PROOF: &str = "cover.lrat";

/// The file for the proof of a cube, or of the whole formula.
pub fn proof_name(number: usize, is_whole: bool) -> String {
    if is_whole { "proof.lrat".to_owned() } else { format!("cube-{number:05}.lrat.zst") }
}

/// `cnf` and the negation of each cube, which is unsatisfiable if the cubes cover every solution.
pub fn cover(cnf: &Cnf, cubes: &[Cube]) -> Cnf {
    let mut cover = cnf.clone();
    for cube in cubes {
        cover.add(cube.iter().map(|&lit| !lit));
    }
    cover
}

/// An empty cube is the whole formula, and needs no proof that it covers it.
pub(super) fn needs_cover(cubes: &[Cube]) -> bool {
    !cubes.iter().any(Cube::is_empty)
}

impl Checker<'_> {
    /// The formula that the claim says has no solution, and the cubes that it is cut into.
    pub(super) fn formula(
        &self,
        recipe: &Recipe,
        stored_cubes: &[Vec<i32>],
        window: Option<&[i64]>,
    ) -> Result<(Encoding, Vec<Cube>)> {
        let boxed = match (&self.problem.rules, window) {
            (Rules::Plane(_), Some(sides)) => Some(self.problem.on_box(sides, self.budget)?),
            (_, Some(_)) => {
                return Err(Error::wrong("a window is a part of the whole plane, and the model is not about that"));
            }
            (_, None) => None,
        };
        let problem = boxed.as_ref().unwrap_or(self.problem);
        let vet = |problem: &Problem, stored: Option<&Breaking>| match stored {
            _ if !recipe.symmetry => Ok(()),
            Some(stored) => {
                symmetry::certify_stored(problem.instance(None, self.budget)?, stored, self.refuter, self.budget)
            }
            None => symmetry::certify_declared(problem, self.refuter, self.budget),
        };
        let encoding = recipes::encode(problem, self.request(recipe), &vet, self.budget)?;
        let cubes: Vec<Cube> = stored_cubes.iter().map(|cube| store::cube(cube)).collect();
        if let Some(lit) = cubes.iter().flatten().find(|&&lit| !encoding.cnf.has(lit)) {
            return Err(Error::wrong(format!("a cube has the literal {}, which the CNF does not", lit.to_dimacs())));
        }
        Ok((encoding, cubes))
    }

    pub(super) fn check_refutation(
        &self,
        (encoding, cubes): (Encoding, Vec<Cube>),
        cube_proofs: CubeProofs,
    ) -> Result<Bound> {
        if needs_cover(&cubes) {
            lrat::check_file(&cover(&encoding.cnf, &cubes), &[], &self.folder.join(COVER_PROOF), self.budget)?;
        }
        if cube_proofs == CubeProofs::Kept {
            self.check_cubes(&encoding.cnf, &cubes)?;
        }
        Ok(Bound::certified_by_refutation(self.score_to_refute(), &encoding.assumes))
    }

    fn check_cubes(&self, cnf: &Cnf, cubes: &[Cube]) -> Result<()> {
        let checked = AtomicU64::new(0);
        cubes.par_iter().enumerate().with_max_len(1).try_for_each(|(number, cube)| {
            lrat::check_file(cnf, cube, &self.folder.join(proof_name(number, cube.is_empty())), self.budget)?;
            let done = checked.fetch_add(1, Ordering::Relaxed) + 1;
            self.budget.report(Progress::units(done, cubes.len() as u64, None));
            Ok(())
        })
    }
}
