//! A row as clauses with no further variables.

use std::cmp::Reverse;

use itertools::Itertools;

use quadrille_check::cnf::Lit;
use quadrille_check::opb::{bounds, literal_terms};
use quadrille_model::ir::{Linear, Wide};
use quadrille_model::sorting::Arranged;

use super::{Id, Steps};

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
