//! The clauses that stand for the formula's rows.
//!
//! A gate's two rows get theirs only when another row has a use for that direction of it.

use std::cmp::Reverse;

use itertools::Itertools;

use quadrille_check::cnf::Lit;
use quadrille_check::opb::{bounds, literal_terms};
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Linear, Wide};
use quadrille_model::sorting::Arranged;

use super::totalizer::Totalizers;
use super::{Id, Steps, adders};

/// A row becomes clauses with no further variables if those have so many literals, and so many more for each term.
const DIRECT_LITERALS: usize = 90;
const DIRECT_LITERALS_FOR_A_TERM: usize = 3;

pub fn derive(steps: &mut Steps) -> Result<()> {
    let formula = steps.formula;
    let rows = formula.rows();
    // By literal: the row that says what it implies, until that is needed.
    let mut meanings = vec![None; 2 * formula.variables() + 2];
    let mut is_of_gate = vec![false; rows.len()];
    for (_, lit, place) in formula.gates() {
        meanings[lit.code()] = Some(place);
        meanings[(!lit).code()] = Some(place + 1);
        is_of_gate[place..place + 2].fill(true);
    }
    let mut totalizers = Totalizers::default();
    for first in (0..rows.len()).filter(|&place| !is_of_gate[place]) {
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

/// Offers all the shortest clauses that a row implies, unless they have more than `most` literals. Returns whether it has.
pub fn offer_directly(steps: &mut Steps, row: &Linear, id: Id, most: usize) -> bool {
    let terms = literal_terms(row).arranged_by_key(|term| Reverse(term.1)).collect_vec();
    let mut search = Shortest { clauses: Vec::new(), clause: Vec::new(), room: most };
    let (low, slack) = bounds(row);
    if search.extend(&terms, slack, slack - low).is_none() {
        return false;
    }
    for clause in search.clauses {
        steps.offer_by_rup(&clause, [id]);
    }
    true
}

/// A row cannot do without all the literals of a clause: their weights are more than its slack.
struct Shortest {
    clauses: Vec<Vec<Lit>>,
    clause: Vec<Lit>,
    room: usize,
}

impl Shortest {
    /// `terms` are the heaviest first, and weigh `total`. `None` once there is no more room.
    fn extend(&mut self, terms: &[(Lit, Wide)], slack: Wide, mut total: Wide) -> Option<()> {
        if slack < 0 {
            self.room = self.room.checked_sub(self.clause.len())?;
            self.clauses.push(self.clause.clone());
            return Some(());
        }
        for (place, &(lit, weight)) in terms.iter().enumerate() {
            if total <= slack {
                break;
            }
            total -= weight;
            self.clause.push(lit);
            self.extend(&terms[place + 1..], slack - weight, total)?;
            self.clause.pop();
        }
        Some(())
    }
}
