//! A certificate's formulas and proofs as plain files, for a checker by other authors.

use std::io::{BufRead, Write};
use std::path::Path;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};

use super::refutation::needs_cover;
use super::{COVER_PROOF, Checker, cover, proof_name};
use crate::cnf::{Cnf, Lit, dimacs};
use crate::files::Draft;
use crate::lrat;
use crate::store::Proof;

impl Checker<'_> {
    /// For each LRAT proof, writes `NAME.cnf` and `NAME.lrat` in the folder `out`. Returns whether there was any.
    pub fn export(&self, out: &Path) -> Result<bool> {
        let Proof::Lrat { recipe, cubes, window } = &self.certificate.proof else { return Ok(false) };
        let (encoding, cubes) = self.formula(recipe, cubes, window.as_deref())?;
        if needs_cover(&cubes) {
            self.write_pair(&cover(&encoding.cnf, &cubes), &[], COVER_PROOF, out)?;
        }
        for (number, cube) in cubes.iter().enumerate() {
            self.write_pair(&encoding.cnf, cube, &proof_name(number, cube.is_empty()), out)?;
        }
        Ok(true)
    }

    fn write_pair(&self, cnf: &Cnf, cube: &[Lit], proof: &str, out: &Path) -> Result<()> {
        let stem = proof.split('.').next().unwrap_or(proof);
        write_formula(cnf, cube, &out.join(format!("{stem}.cnf")))?;
        copy_proof(&self.folder.join(proof), cnf.len() + cube.len(), &out.join(format!("{stem}.lrat")), self.budget)
    }
}

fn write_formula(cnf: &Cnf, cube: &[Lit], path: &Path) -> Result<()> {
    let mut file = Draft::create(path)?;
    dimacs::write(&mut file, cnf, cube, []).map_err(Error::io("write", path))?;
    file.keep()
}

/// Some checkers want a deletion to bear the number of the latest clause, which older certificates do not always give it.
fn copy_proof(from: &Path, clauses: usize, to: &Path, budget: &Budget) -> Result<()> {
    let mut file = Draft::create(to)?;
    let mut latest = clauses.to_string();
    for (line, count) in lrat::open(from)?.lines().zip(0..) {
        budget.check_at(count)?;
        let line = line.map_err(Error::io("read", from))?;
        let Some((number, step)) = line.split_once(' ').filter(|(first, _)| *first != "c") else { continue };
        if !step.starts_with('d') {
            latest = number.to_owned();
        }
        writeln!(file, "{latest} {step}").map_err(Error::io("write", to))?;
        let derives_the_empty_clause = step.starts_with("0 ");
        if derives_the_empty_clause {
            break;
        }
    }
    file.keep()
}
