//! Small Boolean rules written straight as clauses, with no variables for their parts. The fifth recipe does this,
//! and so does the pseudo-Boolean formula.
//!
//! A rule is opened down to its *leaves*: variables, comparisons of integers, and parts that many rules share. With few
//! leaves it has a short truth table. Its clauses are then all the shortest ones that it implies, so they propagate
//! whatever can be known.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use quadrille_model::ir::{Atom, Bit, Gate, Graph, Instance, Linear, Wide};

/// For each leaf, the rows of a table in which it holds.
const COLUMNS: [u64; 6] = [
    0xAAAA_AAAA_AAAA_AAAA,
    0xCCCC_CCCC_CCCC_CCCC,
    0xF0F0_F0F0_F0F0_F0F0,
    0xFF00_FF00_FF00_FF00,
    0xFFFF_0000_FFFF_0000,
    0xFFFF_FFFF_0000_0000,
];
const MOST_CLAUSES: usize = 16;
const MOST_GATES: usize = 24;
/// A part that has more uses than this is worth a variable.
const MOST_USES: u8 = 4;

/// Leaves by their places, each with whether it is negated.
type Clause = Vec<(usize, bool)>;

#[derive(Clone, Default)]
pub struct SmallRules {
    /// By node, how many gates of the constraints have it as an operand.
    uses: Vec<u8>,
    /// By the number of leaves and the table.
    known: FxHashMap<(usize, u64), Arc<[Clause]>>,
}

/// The operands of a gate that has only bits for them.
fn operands<'g>(graph: &'g Graph, bit: Bit) -> Option<Box<dyn ExactSizeIterator<Item = Bit> + 'g>> {
    let is_bit = |term: &(Atom, Wide)| matches!(term.0, Atom::Bit(_));
    let as_bit = |term: &(Atom, Wide)| if let Atom::Bit(bit) = term.0 { bit } else { Bit::TRUE };
    match graph.gate(bit) {
        Gate::And(operands) | Gate::Odd(operands) => Some(Box::new(operands.iter().copied())),
        Gate::NonNegative(sum) if sum.terms().iter().all(is_bit) => Some(Box::new(sum.terms().iter().map(as_bit))),
        _ => None,
    }
}

impl SmallRules {
    pub fn new(instance: &Instance) -> SmallRules {
        let graph = &instance.graph;
        let mut uses = vec![0u8; graph.len()];
        let mut pending: Vec<Bit> = instance.roots.iter().map(|root| root.bit).collect();
        while let Some(bit) = pending.pop() {
            let own = &mut uses[bit.node()];
            *own = own.saturating_add(1);
            if *own == 1 {
                pending.extend(operands(graph, bit).into_iter().flatten());
            }
        }
        SmallRules { uses, known: FxHashMap::default() }
    }

    /// Clauses that say the same as `bit`, if it is small and is more than an "and" or an "or" of leaves.
    pub fn clauses(&mut self, graph: &Graph, bit: Bit) -> Option<Vec<Vec<Bit>>> {
        let mut opening = Opening { graph, uses: &self.uses, leaves: Vec::new(), gates: 0 };
        if !opening.is_small_gate(bit) {
            return None;
        }
        if let Gate::And(operands) = graph.gate(bit)
            && operands.iter().all(|&operand| opening.is_leaf(operand))
        {
            return None;
        }
        let table = opening.table_of_gate(bit)?;
        let leaves = opening.leaves;
        let clauses =
            self.known.entry((leaves.len(), table)).or_insert_with(|| prime_clauses(leaves.len(), table).into());
        let bits =
            |clause: &Clause| clause.iter().map(|&(leaf, is_negated)| leaves[leaf].negated_if(is_negated)).collect();
        (clauses.len() <= MOST_CLAUSES).then(|| clauses.iter().map(bits).collect())
    }
}

/// Works out truth tables. Each method gives `None` once there are too many leaves or gates.
struct Opening<'a> {
    graph: &'a Graph,
    uses: &'a [u8],
    leaves: Vec<Bit>,
    gates: usize,
}

impl Opening<'_> {
    fn is_small_gate(&self, bit: Bit) -> bool {
        operands(self.graph, bit).is_some_and(|operands| operands.len() <= COLUMNS.len())
    }

    fn is_leaf(&self, bit: Bit) -> bool {
        self.uses.get(bit.node()).is_some_and(|&uses| uses > MOST_USES) || !self.is_small_gate(bit)
    }

    fn table(&mut self, bit: Bit) -> Option<u64> {
        if !self.is_leaf(bit) {
            return self.table_of_gate(bit);
        }
        let place = self.leaves.iter().position(|&leaf| leaf == bit.positive()).unwrap_or_else(|| {
            self.leaves.push(bit.positive());
            self.leaves.len() - 1
        });
        COLUMNS.get(place).map(|&column| if bit.is_negated() { !column } else { column })
    }

    fn table_of_gate(&mut self, bit: Bit) -> Option<u64> {
        self.gates += 1;
        if self.gates > MOST_GATES {
            return None;
        }
        let graph = self.graph;
        let tables: Vec<u64> = operands(graph, bit)?.map(|operand| self.table(operand)).collect::<Option<_>>()?;
        let table = match graph.gate(bit) {
            Gate::And(_) => tables.iter().fold(u64::MAX, |all, own| all & own),
            Gate::NonNegative(sum) => table_of_sum(sum, &tables),
            _ => tables.iter().fold(0, |odd, own| odd ^ own),
        };
        Some(if bit.is_negated() { !table } else { table })
    }
}

/// The rows in which `sum` is not negative, given the table of each of its terms.
fn table_of_sum(sum: &Linear, tables: &[u64]) -> u64 {
    let mut table = 0;
    for row in 0..u64::BITS {
        let holding = sum.terms().iter().zip(tables).filter(|(_, own)| *own >> row & 1 == 1);
        if sum.offset + holding.map(|(term, _)| term.1).sum::<Wide>() >= 0 {
            table |= 1 << row;
        }
    }
    table
}

/// Each clause that holds in all the true rows of `table`, and would not with a literal fewer.
fn prime_clauses(leaves: usize, table: u64) -> Vec<Clause> {
    let rows = |&(leaf, is_negated): &(usize, bool)| if is_negated { !COLUMNS[leaf] } else { COLUMNS[leaf] };
    let is_implied = |clause: &[(usize, bool)]| table & !clause.iter().fold(0, |any, literal| any | rows(literal)) == 0;
    let mut clauses: Vec<Clause> = vec![Vec::new()];
    for leaf in 0..leaves {
        let longer = |clause: &Clause| [false, true].map(|is_negated| [&clause[..], &[(leaf, is_negated)]].concat());
        let longer: Vec<Clause> = clauses.iter().filter(|clause| !is_implied(clause)).flat_map(longer).collect();
        clauses.extend(longer);
    }
    let without = |clause: &Clause, place: usize| [&clause[..place], &clause[place + 1..]].concat();
    clauses.retain(|clause| is_implied(clause) && (0..clause.len()).all(|place| !is_implied(&without(clause, place))));
    clauses
}
