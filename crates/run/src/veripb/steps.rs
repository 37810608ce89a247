//! The steps of a proof as text, and the clauses that they have derived for a solver.

use std::fmt::{Display, Write};

use quadrille_check::cnf::{Cnf, Lit};
use quadrille_check::opb::{Formula, bounds, linear, literal_terms, text};
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::Linear;

/// The number of a constraint in VeriPB. The formula's rows are numbered from 1, and each step takes the next.
pub type Id = usize;

/// A variable of the proof's own, which holds exactly if some sum is at least zero.
#[derive(Clone, Copy)]
pub struct Definition {
    pub lit: Lit,
    /// The literal implies the inequality.
    pub forth: Id,
    /// The inequality implies the literal.
    pub back: Id,
}

impl Definition {
    pub fn negated_if(self, negate: bool) -> Definition {
        if negate { Definition { lit: !self.lit, forth: self.back, back: self.forth } } else { self }
    }
}

pub struct Steps<'a> {
    pub formula: &'a Formula,
    pub text: String,
    last: Id,
    /// Its first variables are the formula's.
    pub cnf: Cnf,
    /// The constraint that each of its clauses is.
    pub clause_ids: Vec<Id>,
    budget: &'a Budget,
}

impl<'a> Steps<'a> {
    pub fn new(formula: &'a Formula, budget: &'a Budget) -> Steps<'a> {
        let mut cnf = Cnf::new();
        cnf.fresh_list(formula.variables());
        let last = formula.rows().len();
        let text = format!("pseudo-Boolean proof version 3.0\nf {last};\n");
        Steps { formula, text, last, cnf, clause_ids: Vec::new(), budget }
    }

    /// Fails if the budget has run out or there are too many clauses.
    pub fn check(&self) -> Result<()> {
        self.cnf.check_room(0)?;
        self.budget.check()
    }

    pub fn write(&mut self, text: impl Display) {
        write!(self.text, "{text}").expect("a string takes any text");
    }

    pub fn name(&self, lit: Lit) -> impl Display + use<'a> {
        let sign = if lit.to_dimacs() < 0 { "~" } else { "" };
        let name = text::name(self.formula, lit.variable());
        Literal(sign, name)
    }

    /// Ends a step that gives a constraint, and that has had so many others inside it.
    pub fn end(&mut self, inner: usize) -> Id {
        self.text.push_str(";\n");
        self.last += inner + 1;
        self.last
    }

    /// A step of cutting planes, in reverse Polish notation.
    pub fn pol(&mut self, expression: impl Display) -> Id {
        self.write(format_args!("pol {expression}"));
        self.end(0)
    }

    /// A clause that follows by unit propagation on `hints`.
    pub fn rup(&mut self, clause: &[Lit], hints: impl IntoIterator<Item = Id>) -> Id {
        self.text.push_str("rup");
        self.write_clause(clause);
        self.text.push_str(" : ~");
        for hint in hints {
            self.text.push(' ');
            self.text.push_str(itoa::Buffer::new().format(hint));
        }
        self.end(0)
    }

    pub fn write_clause(&mut self, clause: &[Lit]) {
        for &lit in clause.iter().filter(|&&lit| lit != Lit::FALSE) {
            self.text.push_str(if lit.to_dimacs() < 0 { " 1 ~" } else { " 1 " });
            self.write(text::name(self.formula, lit.variable()));
        }
        self.text.push_str(" >= 1");
    }

    /// Gives the solver a clause that has been derived.
    pub fn offer(&mut self, clause: &[Lit], id: Id) {
        self.cnf.add(clause.iter().copied());
        self.clause_ids.resize(self.cnf.len(), id);
    }

    pub fn offer_by_rup(&mut self, clause: &[Lit], hints: impl IntoIterator<Item = Id>) {
        let id = self.rup(clause, hints);
        self.offer(clause, id);
    }

    /// The sum has to be negative at times, and at times not.
    pub fn define(&mut self, sum: &Linear) -> Definition {
        let lit = self.cnf.fresh();
        let forth = self.red(&Formula::guarded(lit, sum), !lit);
        let back = self.red(&Formula::guarded(!lit, &(&-sum + -1)), lit);
        Definition { lit, forth, back }
    }

    /// A row that can be made to hold by making a new literal true.
    fn red(&mut self, row: &Linear, lit: Lit) -> Id {
        self.text.push_str("red");
        for (own, factor) in literal_terms(row) {
            self.write(format_args!(" {factor} {}", self.name(own)));
        }
        self.write(format_args!(" >= {}", -bounds(row).0));
        self.write_witness(lit);
        self.end(0)
    }

    pub fn write_witness(&mut self, lit: Lit) {
        let value = u8::from(lit.to_dimacs() > 0);
        self.write(format_args!(" : {} -> {value}", text::name(self.formula, lit.variable())));
    }
}

/// The weights of the literals that hold.
pub fn weighed(terms: impl IntoIterator<Item = (Lit, i128)>) -> Linear {
    Linear::sum(terms.into_iter().map(|(lit, weight)| &linear(lit) * weight))
}

struct Literal<N>(&'static str, N);

impl<N: Display> Display for Literal<N> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}{}", self.0, self.1)
    }
}
