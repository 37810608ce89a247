//! Rows of the form "this sum is at least zero", over variables that are 0 or 1.
//!
//! A sum is a [`Linear`] whose atoms are the numbers of those variables.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::{Atom, Linear, Wide, floor_div};
use quadrille_model::limits;

use crate::cnf::Lit;

#[derive(Default)]
pub struct Formula {
    /// By variable, from the first on. Most gates have none.
    names: Vec<Option<String>>,
    rows: Vec<Linear>,
    /// Each stands before the row at its place.
    comments: Vec<(usize, String)>,
    /// By the sum that is at least zero exactly if the gate holds: the gate, and the first of its two rows.
    gates: IndexMap<Linear, (Lit, usize), FxBuildHasher>,
    terms: usize,
}

/// 1 if the literal holds, and otherwise 0.
pub fn linear(lit: Lit) -> Linear {
    if lit.is_constant() {
        return Linear::constant((lit == Lit::TRUE).into());
    }
    let variable = Atom::Number(lit.variable() as u32);
    if lit.to_dimacs() > 0 { variable.into() } else { Linear::new(vec![(variable, -1)], 1) }
}

/// The terms of a sum, with a literal negated wherever that makes its factor positive.
pub fn literal_terms(sum: &Linear) -> impl ExactSizeIterator<Item = (Lit, Wide)> + Clone {
    sum.terms().iter().map(|&(atom, factor)| {
        let Atom::Number(variable) = atom else { unreachable!("each atom is a variable of the formula") };
        (Lit::from_dimacs(variable as i32).negated_if(factor < 0), factor.abs())
    })
}

/// The least and the greatest value of a sum.
pub fn bounds(sum: &Linear) -> (Wide, Wide) {
    let factors = || sum.terms().iter().map(|term| term.1);
    let low = sum.offset + factors().map(|factor| factor.min(0)).sum::<Wide>();
    let high = sum.offset + factors().map(|factor| factor.max(0)).sum::<Wide>();
    (low, high)
}

pub(super) fn count(literals: impl IntoIterator<Item = Lit>) -> Linear {
    Linear::sum(literals.into_iter().map(linear))
}

/// The row which says that at least one of the literals holds.
pub(super) fn one_of(literals: impl IntoIterator<Item = Lit>) -> Linear {
    let mut literals: Vec<Lit> = literals.into_iter().collect();
    literals.sort_unstable();
    literals.dedup();
    &count(literals) + -1
}

/// The same row in lowest terms.
fn reduced(row: &Linear) -> Linear {
    match row.stride() {
        0 | 1 => row.clone(),
        stride => row.map_factors(|factor| factor / stride, floor_div(row.offset, stride)),
    }
}

/// What an inequality comes to.
enum Truth {
    Literal(Lit),
    /// That of a gate, whose first factor is positive, and whether it is negated.
    Gate(Linear, bool),
}

fn truth(row: &Linear) -> Truth {
    let (low, high) = bounds(row);
    if low >= 0 || high < 0 {
        return Truth::Literal(Lit::constant(low >= 0));
    }
    match *row.terms() {
        [_] => Truth::Literal(literal_terms(row).next().expect("there is one term").0),
        [(_, first), ..] if first < 0 => Truth::Gate(&-&reduced(row) + -1, true),
        _ => Truth::Gate(reduced(row), false),
    }
}

impl Formula {
    pub fn variables(&self) -> usize {
        self.names.len()
    }

    /// `None` for a gate with no meaning of its own.
    pub fn name(&self, variable: usize) -> Option<&str> {
        self.names.get(variable - 1)?.as_deref()
    }

    pub fn rows(&self) -> &[Linear] {
        &self.rows
    }

    pub fn comments(&self) -> &[(usize, String)] {
        &self.comments
    }

    /// Each gate after those that it reads: its sum, its literal, and the place of the row by which the literal implies the
    /// inequality. By the next row the inequality implies the literal.
    pub fn gates(&self) -> impl Iterator<Item = (&Linear, Lit, usize)> {
        self.gates.iter().map(|(sum, &(lit, row))| (sum, lit, row))
    }

    /// The places of the rows that define no gate.
    pub fn required(&self) -> impl Iterator<Item = usize> {
        let mut is_of_gate = vec![false; self.rows.len()];
        for (_, _, place) in self.gates() {
            is_of_gate[place..place + 2].fill(true);
        }
        (0..self.rows.len()).filter(move |&place| !is_of_gate[place])
    }

    /// The literal that holds exactly if `sum` is at least zero, if the formula has one.
    pub fn find(&self, sum: &Linear) -> Option<Lit> {
        match truth(sum) {
            Truth::Literal(lit) => Some(lit),
            Truth::Gate(sum, is_negated) => Some(self.gates.get(&sum)?.0.negated_if(is_negated)),
        }
    }

    /// The row by which `guard` implies `row`.
    pub fn guarded(guard: Lit, row: &Linear) -> Linear {
        let (low, _) = bounds(row);
        row - &(&linear(!guard) * low.min(0))
    }

    pub(super) fn check_size(&self) -> Result<()> {
        if self.rows.len().max(self.names.len()) > limits::CLAUSES / 2 || self.terms > limits::LITERALS / 2 {
            let unit = format!("rows with {} terms", limits::LITERALS / 2);
            return Err(Error::too_large("the pseudo-Boolean formula", limits::CLAUSES / 2, &unit));
        }
        Ok(())
    }

    pub(super) fn variable(&mut self, name: Option<String>) -> Lit {
        self.names.push(name);
        Lit::from_dimacs(self.names.len() as i32)
    }

    /// Names the variable of `lit`, if that has no name yet.
    pub(super) fn christen(&mut self, lit: Lit, name: String) {
        self.names[lit.variable() - 1].get_or_insert(name);
    }

    pub(super) fn comment(&mut self, text: String) {
        self.comments.push((self.rows.len(), text));
    }

    fn push(&mut self, row: Linear) -> usize {
        self.terms += row.terms().len();
        self.rows.push(row);
        self.rows.len() - 1
    }

    /// Returns the row's place, unless it always holds or never does.
    pub(super) fn require(&mut self, row: &Linear) -> Option<usize> {
        match bounds(row) {
            (0.., _) => None,
            _ if row.terms().is_empty() => {
                // Solvers take no row without a term.
                let never = self.variable(None);
                self.push(&linear(never) + -2);
                None
            }
            _ => Some(self.push(reduced(row))),
        }
    }

    /// A literal that holds exactly if `sum` is at least zero.
    pub(super) fn non_negative(&mut self, sum: &Linear) -> Lit {
        let (sum, is_negated) = match truth(sum) {
            Truth::Literal(lit) => return lit,
            Truth::Gate(sum, is_negated) => (sum, is_negated),
        };
        if let Some(&(known, _)) = self.gates.get(&sum) {
            return known.negated_if(is_negated);
        }
        let gate = self.variable(None);
        let row = self.push(Formula::guarded(gate, &sum));
        self.push(Formula::guarded(!gate, &(&-&sum + -1)));
        self.gates.insert(sum, (gate, row));
        gate.negated_if(is_negated)
    }

    pub(super) fn or(&mut self, literals: impl IntoIterator<Item = Lit>) -> Lit {
        self.non_negative(&one_of(literals))
    }

    pub(super) fn and(&mut self, literals: impl IntoIterator<Item = Lit>) -> Lit {
        !self.or(literals.into_iter().map(|lit| !lit))
    }
}
