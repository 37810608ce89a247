//! Running sums, maxima and conjunctions: families of them, in which each begins with the operands of the one before.
//!
//! Taken one by one, each would be a machine that lives from the first variable on. By hand, one would add a variable
//! for the value so far, and say how each follows from the last. This finds such families, so that the builder can.

use rustc_hash::FxHashMap;

use quadrille_model::diagnostic::Result;
use quadrille_model::ir::Wide;
use quadrille_model::sorting::Arrange;

use super::diagram::{Diagrams, Level, Node, ONE, Operation};

/// A family is a running one once so many of its members end or branch along one list. A comparison of two lists has
/// conjunctions like that too, and does better without variables, so those need more.
const STOPS: usize = 5;
const STOPS_OF_CONJUNCTIONS: usize = 24;

/// How the operands are combined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Total {
    pub operation: Operation,
    /// If only the remainder of a sum matters.
    pub modulus: Option<Wide>,
}

impl Total {
    pub fn reduced(self, sum: Wide) -> Wide {
        self.modulus.map_or(sum, |modulus| sum.rem_euclid(modulus))
    }
}

/// The first operands of some lists.
#[derive(Clone, Default)]
struct Prefix {
    /// Whether a list has ended here; and whether one has ended or branched here.
    is_end: bool,
    is_stop: bool,
    variable: Option<Node>,
}

/// How to shorten a list: `prefix` is to be named, and its value follows from `earlier` and `operands`.
pub struct Link {
    pub prefix: usize,
    pub earlier: Option<Node>,
    pub operands: Vec<Node>,
    /// The operands that are not in the prefix.
    pub rest: Vec<Node>,
}

/// A trie of the lists so far, each in the order in which its operands become known.
#[derive(Default)]
pub struct Running {
    roots: FxHashMap<Total, usize>,
    longer: FxHashMap<(usize, Node), usize>,
    prefixes: Vec<Prefix>,
    /// For each running variable, whether the rules so far allow each choice.
    allowed: FxHashMap<Level, Vec<bool>>,
}

impl Running {
    /// Notes a list. Returns how to shorten it, if it goes on with a running family.
    pub fn enter(&mut self, diagrams: &Diagrams, total: Total, operands: &[Node]) -> Option<Link> {
        let (mut rest, mut list): (Vec<Node>, Vec<Node>) =
            operands.iter().partition(|&&operand| diagrams.value(operand).is_some());
        if list.len() < 2 {
            return None;
        }
        list.arrange_by_key(|&operand| (diagrams.last(operand), operand));
        let known = self.prefixes.len();
        let path = self.path(total, &list);
        let shared = path.partition_point(|&prefix| prefix < known);
        let stops = path[..shared].iter().filter(|&&prefix| self.prefixes[prefix].is_stop).count();
        // Where the last member ended, the next is likely to go on from the end of this one.
        let goes_on = shared > 0 && self.prefixes[path[shared - 1]].is_end;
        let length = if goes_on { list.len() } else { shared };
        if shared > 0 {
            self.prefixes[path[shared - 1]].is_stop = true;
        }
        let end = &mut self.prefixes[path[list.len() - 1]];
        end.is_end = true;
        end.is_stop = true;
        if stops < if total.operation == Operation::And { STOPS_OF_CONJUNCTIONS } else { STOPS } {
            return None;
        }
        let named = path[..length].iter().rposition(|&prefix| self.prefixes[prefix].variable.is_some());
        rest.extend(&list[length..]);
        Some(Link {
            prefix: path[length - 1],
            earlier: named.and_then(|at| self.prefixes[path[at]].variable),
            operands: list[named.map_or(0, |at| at + 1)..length].to_vec(),
            rest,
        })
    }

    /// The prefixes of a list, from the shortest. Those that are new get the next numbers.
    fn path(&mut self, total: Total, list: &[Node]) -> Vec<usize> {
        let Running { roots, longer, prefixes, .. } = self;
        let mut fresh = || {
            prefixes.push(Prefix::default());
            prefixes.len() - 1
        };
        let mut prefix = *roots.entry(total).or_insert_with(&mut fresh);
        let mut path = Vec::new();
        for &operand in list {
            prefix = *longer.entry((prefix, operand)).or_insert_with(&mut fresh);
            path.push(prefix);
        }
        path
    }

    pub fn name(&mut self, diagrams: &Diagrams, prefix: usize, variable: Node) {
        self.prefixes[prefix].variable = Some(variable);
        self.allowed.entry(diagrams.level(variable)).or_insert_with(|| vec![true; diagrams.children(variable).len()]);
    }

    /// Takes note of a rule, if it reads only a running variable.
    pub fn learn(&mut self, diagrams: &Diagrams, rule: Node) {
        if let Some(allowed) = self.allowed.get_mut(&diagrams.level(rule))
            && diagrams.as_table(rule).is_some()
        {
            for (is_allowed, &verdict) in allowed.iter_mut().zip(diagrams.children(rule)) {
                *is_allowed &= verdict == ONE;
            }
        }
    }

    /// A function that equals a running variable in every solution, and has no value that the rules forbid it.
    /// So a total that the rules keep small has a small range.
    pub fn narrowed(&self, diagrams: &mut Diagrams, variable: Node) -> Result<Node> {
        let level = diagrams.level(variable);
        let mut values = diagrams.children(variable).to_vec();
        let allowed = &self.allowed[&level];
        let Some(first) = allowed.iter().position(|&is_allowed| is_allowed) else { return Ok(variable) };
        for choice in (0..values.len()).filter(|&choice| !allowed[choice]) {
            values[choice] = values[first];
        }
        diagrams.node(level, &values)
    }
}
