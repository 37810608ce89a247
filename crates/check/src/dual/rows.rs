//! Linear inequalities that every solution meets.
//!
//! A column is an atom, within its bounds. `verify` rebuilds these rows, and a certificate names them by their places,
//! so they must never change, and new ones come last.
//!
//! Leaving a row out is always sound, because fewer rows can only make a bound weaker.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::{Atom, Bit, Gate, Graph, Instance, Linear, Number, Wide};
use quadrille_model::limits;
use quadrille_model::sorting::Arranged;

use super::values;

/// Bounds beyond this make rows that are of no use, and could overflow.
const LARGEST: Wide = 1 << 32;

struct Builder<'a> {
    graph: &'a Graph,
    /// Each is at least zero.
    rows: Vec<Linear>,
    /// The terms and constants of all the rows offered so far, whether they were kept or not.
    entries: usize,
    /// The atoms of the goal and of the rows, in the order in which they first appear.
    columns: IndexSet<Atom>,
}

/// Sums that are at least zero in every solution.
pub fn rows(instance: &Instance, budget: &Budget) -> Result<Vec<Linear>> {
    let graph = &instance.graph;
    let columns = instance.goal().into_iter().flat_map(Linear::terms).map(|term| term.0).collect();
    let mut builder = Builder { graph, rows: Vec::new(), entries: 0, columns };
    // For each bit, the bits that cannot hold together with it.
    let mut conflicts = BTreeMap::<Bit, BTreeSet<Bit>>::new();
    for (bit, count) in instance.conjuncts().into_iter().zip(0..) {
        budget.check_at(count)?;
        match (graph.gate(bit), bit.is_negated()) {
            (Gate::And(&[a, b]), true) => {
                conflicts.entry(a).or_default().insert(b);
                conflicts.entry(b).or_default().insert(a);
            }
            (Gate::And(operands), true) => builder.add(at_least_one(operands.iter().map(|&operand| !operand)))?,
            (Gate::NonNegative(sum), false) => builder.add(sum.clone())?,
            (Gate::NonNegative(sum), true) => builder.add(below_zero(sum))?,
            (Gate::Zero(sum), false) => {
                builder.add(sum.clone())?;
                builder.add(-sum)?;
            }
            _ => builder.add(&Linear::from(bit) + -1)?,
        }
    }
    builder.add_cliques(&conflicts, budget)?;
    // Defining a column can bring in more columns, which are then defined in their turn.
    let mut next = 0;
    while let Some(&atom) = builder.columns.get_index(next) {
        budget.check_at(next as u64)?;
        builder.define(atom)?;
        next += 1;
    }
    for row in values::rows(instance, &builder.columns) {
        // An older certificate needs none of these, so they must not make its model too large.
        if builder.add(row).is_err() {
            break;
        }
    }
    Ok(builder.rows)
}

/// The row which says that one or more of `bits` hold.
fn at_least_one(bits: impl IntoIterator<Item = Bit>) -> Linear {
    &Linear::count(bits) + -1
}

/// The row which says that `sum` is negative. Sums are whole, so that is `-sum - 1 >= 0`.
fn below_zero(sum: &Linear) -> Linear {
    &-sum + -1
}

impl Builder<'_> {
    /// Whether the constant, the factors and the bounds of the atoms are all within [`LARGEST`].
    fn is_moderate(&self, sum: &Linear) -> bool {
        let is_small = |&(atom, factor): &(Atom, Wide)| {
            let (low, high) = self.graph.atom_bounds(atom);
            factor.abs() <= LARGEST && -low <= LARGEST && high <= LARGEST
        };
        sum.offset.abs() <= LARGEST && sum.terms().iter().all(is_small)
    }

    /// Keeps `row`, unless its numbers are too large or the bounds of its atoms already imply it.
    fn add(&mut self, row: Linear) -> Result<()> {
        self.entries += row.terms().len() + 1;
        if self.entries > limits::LINEAR_ENTRIES {
            return Err(Error::too_large("the linear relaxation", limits::LINEAR_ENTRIES, "entries"));
        }
        if !self.is_moderate(&row) {
            return Ok(());
        }
        let (low, _) = self.graph.bounds(&row);
        if low < 0 {
            self.columns.extend(row.terms().iter().map(|term| term.0));
            self.rows.push(row);
        }
        Ok(())
    }

    /// A "big M" row: `sum` is at least zero if `condition` holds, and otherwise at least its own lower bound.
    fn add_if(&mut self, condition: Bit, sum: &Linear) -> Result<()> {
        if !self.is_moderate(sum) {
            return Ok(());
        }
        let (low, _) = self.graph.bounds(sum);
        let least_allowed = &Linear::from(!condition) * low.min(0);
        self.add(sum - &least_allowed)
    }

    /// `sum` is zero if `condition` holds.
    fn add_zero_if(&mut self, condition: Bit, sum: &Linear) -> Result<()> {
        self.add_if(condition, sum)?;
        self.add_if(condition, &-sum)
    }

    /// Covers the pairs that exclude each other by sets of which at most one holds, each grown greedily.
    fn add_cliques(&mut self, conflicts: &BTreeMap<Bit, BTreeSet<Bit>>, budget: &Budget) -> Result<()> {
        let mut covered = FxHashSet::default();
        for (&first, others) in conflicts {
            for &second in others.range(first..) {
                if covered.contains(&[first, second]) {
                    continue;
                }
                budget.check()?;
                let mut clique = vec![first, second];
                for &other in others.intersection(&conflicts[&second]) {
                    // The intersection has already shown that it excludes the first two members.
                    let excludes_the_rest = clique[2..].iter().all(|member| conflicts[&other].contains(member));
                    if excludes_the_rest {
                        clique.push(other);
                    }
                }
                covered.extend(clique.iter().copied().arranged().array_combinations::<2>());
                let holding = Linear::count(clique);
                self.add(&-&holding + 1)?;
            }
        }
        Ok(())
    }

    /// Ties an atom to its operands, as far as inequalities can.
    fn define(&mut self, atom: Atom) -> Result<()> {
        match atom {
            Atom::Bit(bit) => self.define_bit(bit),
            Atom::Number(id) => self.define_number(id),
        }
    }

    fn define_bit(&mut self, bit: Bit) -> Result<()> {
        let own = Linear::from(Atom::Bit(bit));
        match self.graph.gate(bit) {
            Gate::And(operands) => {
                // The bit implies each operand. And either some operand fails, or the bit holds.
                for &operand in operands {
                    self.add(&Linear::from(operand) - &own)?;
                }
                let failures = operands.iter().map(|&operand| !operand);
                self.add(at_least_one(failures.chain([bit])))?;
            }
            Gate::NonNegative(sum) => {
                self.add_if(bit, sum)?;
                self.add_if(!bit, &below_zero(sum))?;
            }
            Gate::Zero(sum) => self.add_zero_if(bit, sum)?,
            _ => {}
        }
        Ok(())
    }

    fn define_number(&mut self, id: u32) -> Result<()> {
        let own = Linear::from(Atom::Number(id));
        if !self.is_moderate(&own) {
            return Ok(());
        }
        match &*self.graph.number(id) {
            Number::Max(operands) => {
                for operand in operands.iter() {
                    self.add(&own - operand)?;
                }
            }
            Number::Choice(condition, then, otherwise) => {
                self.add_zero_if(*condition, &(&own - then))?;
                self.add_zero_if(!*condition, &(&own - otherwise))?;
            }
            Number::Quotient(dividend, divisor) => {
                // The remainder is at most `divisor - 1`, and at least zero.
                let remainder = dividend - &(&own * *divisor);
                self.add(&-&remainder + (divisor - 1))?;
                self.add(remainder)?;
            }
            Number::Product(a, b) if self.is_moderate(a) && self.is_moderate(b) => self.define_product(&own, a, b)?,
            _ => {}
        }
        Ok(())
    }

    /// McCormick's inequalities for `product = a * b`.
    ///
    /// If x is an end of the range of `a`, then `a - x` has a known sign, and so has `b - y` for an end y of `b`. So the
    /// sign of `(a - x) * (b - y)` is known too, and that is the linear sum `product + x * y - a * y - b * x`.
    fn define_product(&mut self, product: &Linear, a: &Linear, b: &Linear) -> Result<()> {
        let (a_low, a_high) = self.graph.bounds(a);
        let (b_low, b_high) = self.graph.bounds(b);
        for (x, a_sign) in [(a_low, 1), (a_high, -1)] {
            for (y, b_sign) in [(b_low, 1), (b_high, -1)] {
                if x.abs() <= LARGEST && y.abs() <= LARGEST {
                    let expanded = Linear::sum([product + x * y, a * -y, b * -x]);
                    self.add(&expanded * (a_sign * b_sign))?;
                }
            }
        }
        Ok(())
    }
}
