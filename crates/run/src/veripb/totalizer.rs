//! A long row as a totalizer: a tree of partial sums, which rows share.
//!
//! Each output "this node is at least k" is defined by its whole sum. A clause that ties a node to its two children is then
//! the sum of three definitions, divided until it is a clause (Gocht, Martins, Nordström and Oertel, 2022).

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use quadrille_check::cnf::Lit;
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::Wide;
use quadrille_model::sorting::Arranged;

use super::steps::{Definition, weighed};
use super::{Id, Steps};

/// The terms that all the steps of one row may add up, before adders are used instead: in all, and for each of its own.
const AFFORDABLE: Wide = 30_000_000;
const AFFORDABLE_FOR_A_TERM: Wide = 50_000;

/// A node's sum, or the same with each literal negated.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct View {
    node: usize,
    is_negated: bool,
}

impl View {
    fn negated_if(self, negate: bool) -> View {
        View { is_negated: self.is_negated != negate, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    Leaf(Lit, Wide),
    Sum(View, View),
}

struct Node {
    terms: Vec<(Lit, Wide)>,
    total: Wide,
}

#[derive(Default)]
pub struct Totalizers {
    nodes: IndexMap<Shape, Node, FxBuildHasher>,
    /// By node and bound: the output, and which of its two directions have their clauses.
    outputs: FxHashMap<(usize, Wide), (Definition, [bool; 2])>,
}

/// "This view is at least some bound".
struct Output {
    lit: Lit,
    /// What a step adds to a constraint in order to trade the view's terms for the literal.
    trade: String,
}

impl Totalizers {
    /// Offers clauses by which the terms weigh at least `least`, as the constraint `id` says, unless they would cost too much.
    pub fn offer(&mut self, steps: &mut Steps, terms: &[(Lit, Wide)], least: Wide, id: Id) -> Result<bool> {
        let (enough, others): (Vec<_>, Vec<_>) = terms.iter().copied().partition(|term| term.1 >= least);
        let Some(root) = self.root(&others) else { return Ok(false) };
        let total = self.nodes[root.node].total;
        if self.cost(root, least.min(total - least + 1)) > AFFORDABLE.min(AFFORDABLE_FOR_A_TERM * terms.len() as Wide) {
            return Ok(false);
        }
        let Output { lit, trade } = self.output(steps, root, least)?;
        let divisor = total + enough.iter().map(|term| term.1).sum::<Wide>();
        let derived = steps.pol(format_args!("{id}{trade} {divisor} d"));
        steps.offer(&enough.iter().map(|term| term.0).chain([lit]).collect_vec(), derived);
        Ok(true)
    }

    fn terms(&self, view: View) -> impl Iterator<Item = (Lit, Wide)> {
        self.nodes[view.node].terms.iter().map(move |&(lit, weight)| (lit.negated_if(view.is_negated), weight))
    }

    fn node(&mut self, shape: Shape) -> View {
        let node = self.nodes.get_index_of(&shape).unwrap_or_else(|| {
            let terms = match shape {
                Shape::Leaf(lit, weight) => vec![(lit, weight)],
                Shape::Sum(left, right) => self.terms(left).chain(self.terms(right)).collect(),
            };
            let total = terms.iter().map(|term| term.1).sum();
            self.nodes.insert_full(shape, Node { terms, total }).0
        });
        View { node, is_negated: false }
    }

    /// The negated literals get a tree of their own, so that a row and its opposite, or one of its sides, share theirs.
    fn root(&mut self, terms: &[(Lit, Wide)]) -> Option<View> {
        let [plain, negated] = [false, true].map(|is_negated| {
            let side = terms.iter().filter(|term| (term.0.to_dimacs() < 0) == is_negated);
            let side = side.map(|&(lit, weight)| (lit.negated_if(is_negated), weight)).arranged_by_key(|term| term.1);
            self.tree(side.as_slice())
        });
        match (plain, negated) {
            (Some(plain), Some(negated)) if plain.node < negated.node => {
                Some(self.node(Shape::Sum(plain, negated.negated_if(true))))
            }
            (Some(plain), Some(negated)) => {
                Some(self.node(Shape::Sum(negated, plain.negated_if(true))).negated_if(true))
            }
            (plain, negated) => plain.or(negated.map(|view| view.negated_if(true))),
        }
    }

    fn tree(&mut self, terms: &[(Lit, Wide)]) -> Option<View> {
        let shape = match *terms {
            [] => return None,
            [(lit, weight)] => Shape::Leaf(lit, weight),
            _ => {
                let (left, right) = terms.split_at(terms.len().div_ceil(2));
                Shape::Sum(self.tree(left)?, self.tree(right)?)
            }
        };
        Some(self.node(shape))
    }

    /// A view is taken to have every value up to its total, at these steps.
    fn stride(&self, view: View) -> Wide {
        let node = &self.nodes[view.node];
        if node.terms.len() == 1 { node.total } else { 1 }
    }

    fn values(&self, view: View) -> Wide {
        self.nodes[view.node].total / self.stride(view) + 1
    }

    /// Roughly the terms of all the steps, for a bound that is `slack` from the nearer end of the view's range.
    fn cost(&self, view: View, slack: Wide) -> Wide {
        let Some((&Shape::Sum(left, right), node)) = self.nodes.get_index(view.node) else { return 0 };
        let useful = |view: View| self.values(view).min(slack + 1).min(AFFORDABLE);
        let clauses = useful(view) * useful(left).min(useful(right));
        // However short its sum is, a step costs something.
        clauses * (node.terms.len() as Wide + 50) + self.cost(left, slack) + self.cost(right, slack)
    }

    /// The bound is positive. The literal implies that it is reached, by clauses that are offered here.
    fn output(&mut self, steps: &mut Steps, view: View, bound: Wide) -> Result<Output> {
        let (&shape, &Node { total, .. }) = self.nodes.get_index(view.node).expect("a node of the tree");
        if bound > total {
            let weakened = self.terms(view).map(|(lit, weight)| format!(" {} {weight} * +", steps.name(!lit)));
            return Ok(Output { lit: Lit::FALSE, trade: weakened.collect() });
        }
        let sides = match shape {
            Shape::Leaf(lit, _) => return Ok(Output { lit: lit.negated_if(view.is_negated), trade: String::new() }),
            Shape::Sum(left, right) => [left, right].map(|side| side.negated_if(view.is_negated)),
        };
        let own_bound = if view.is_negated { total - bound + 1 } else { bound };
        let terms = &self.nodes[view.node].terms;
        let define = || (steps.define(&(&weighed(terms.iter().copied()) + -own_bound)), [false; 2]);
        let (definition, has_clauses) = self.outputs.entry((view.node, own_bound)).or_insert_with(define);
        let definition = definition.negated_if(view.is_negated);
        if !std::mem::replace(&mut has_clauses[usize::from(view.is_negated)], true) {
            self.tie(steps, definition, sides, bound)?;
        }
        Ok(Output { lit: definition.lit, trade: format!(" {} +", definition.back) })
    }

    /// For each value of the side with fewer: that side is above it, or the other makes up the rest.
    fn tie(&mut self, steps: &mut Steps, own: Definition, [left, right]: [View; 2], bound: Wide) -> Result<()> {
        let [few, other] = if self.values(left) <= self.values(right) { [left, right] } else { [right, left] };
        let [few_total, other_total] = [few, other].map(|side| self.nodes[side.node].total);
        let stride = self.stride(few);
        // Of the values that the other can never make up for, the greatest says it all.
        let mut value = (bound - other_total - 1).max(0) / stride * stride;
        while value < bound && value <= few_total {
            steps.check()?;
            let is_above = self.output(steps, few, value + 1)?;
            let rest = self.output(steps, other, bound - value)?;
            let id =
                steps.pol(format_args!("{}{}{} {} d", own.forth, is_above.trade, rest.trade, few_total + other_total));
            steps.offer(&[!own.lit, is_above.lit, rest.lit], id);
            value += stride;
        }
        Ok(())
    }
}
