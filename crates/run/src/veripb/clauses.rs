//! The clauses that stand for the formula's rows.
//!
//! A gate's two rows get theirs only when another row has a use for that direction of it.

use itertools::Itertools;

use quadrille_check::cnf::Lit;
use quadrille_check::opb::{bounds, literal_terms};
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::Linear;

use super::direct::offer_directly;
use super::totalizer::Totalizers;
use super::{Id, Steps, adders};

/// A row becomes clauses with no further variables if those have so many literals, and so many more for each term.
const DIRECT_LITERALS: usize = 90;
const DIRECT_LITERALS_FOR_A_TERM: usize = 3;

pub fn derive(steps: &mut Steps) -> Result<()> {
    let formula = steps.formula;
    let rows = formula.rows();
    if let Some(place) = rows.iter().position(|row| bounds(row).1 < 0) {
        steps.offer_by_rup(&[], [place + 1]);
        return Ok(());
    }
    // By literal: the row that says what it implies, until that is needed.
    let mut meanings = vec![None; 2 * formula.variables() + 2];
    for (_, lit, place) in formula.gates() {
        meanings[lit.code()] = Some(place);
        meanings[(!lit).code()] = Some(place + 1);
    }
    let mut totalizers = Totalizers::default();
    for first in formula.required() {
        // Each row with the literal that it gives the meaning of.
        let mut pending = vec![(first, Lit::TRUE)];
        while let Some((place, own)) = pending.pop() {
            steps.check()?;
            let read = literal_terms(&rows[place]).map(|term| term.0).filter(|&lit| lit != !own);
            pending.extend(read.filter_map(|lit| Some((meanings[lit.code()].take()?, lit))));
            derive_row(steps, &mut totalizers, &rows[place], place + 1)?;
        }
    }
    Ok(())
}

fn derive_row(steps: &mut Steps, totalizers: &mut Totalizers, row: &Linear, id: Id) -> Result<()> {
    let least = -bounds(row).0;
    let terms = literal_terms(row).collect_vec();
    if least == 1 && terms.iter().all(|term| term.1 == 1) {
        steps.offer(&terms.iter().map(|term| term.0).collect_vec(), id);
        return Ok(());
    }
    if offer_directly(steps, row, id, DIRECT_LITERALS + DIRECT_LITERALS_FOR_A_TERM * terms.len())
        || totalizers.offer(steps, &terms, least, id)?
    {
        return Ok(());
    }
    adders::offer(steps, &terms, least, id)
}
