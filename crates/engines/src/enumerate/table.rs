//! Any rule, as a decision diagram. A value that is on no path to "true" is ruled out.

use rustc_hash::FxHashMap;

use super::literals::{Literal, Variable};
use crate::automata::diagram::{Diagrams, Level, Node, ONE, ZERO};

pub struct Table {
    /// In order, each with where its values begin among those of all.
    pub variables: Vec<(Variable, usize)>,
    /// The place of each node's variable, and where its children begin. The first two are the leaves; the last is the root.
    nodes: Vec<(usize, usize)>,
    children: Vec<u32>,
}

/// Memory that is used again for each table.
#[derive(Default)]
pub struct Scratch {
    /// By node: twice the number of the run that has last seen it, and one more if it leads to "true".
    marks: Vec<u64>,
    run: u64,
    is_supported: Vec<bool>,
    /// By variable: how far a path to "true" skips from there. The variables that it skips may have any value.
    skips_to: Vec<usize>,
    /// What the last run has found, and how many values it has looked at.
    pub ruled_out: Vec<Literal>,
    pub work: usize,
}

impl Table {
    /// For a diagram that is not constant.
    pub fn new(diagrams: &Diagrams, root: Node, variable: &mut dyn FnMut(Level) -> Variable) -> Table {
        let levels = diagrams.levels(root);
        let mut table = Table { variables: Vec::new(), nodes: vec![(levels.len(), 0); 2], children: Vec::new() };
        let mut values = 0;
        for &level in &levels {
            table.variables.push((variable(level), values));
            values += variable(level).choices;
        }
        let mut numbers = FxHashMap::from_iter([(ZERO, 0), (ONE, 1)]);
        for node in diagrams.nodes(root).into_iter().filter(|&node| node > ONE) {
            numbers.insert(node, table.nodes.len() as u32);
            table.nodes.push((levels.partition_point(|&level| level < diagrams.level(node)), table.children.len()));
            table.children.extend(diagrams.children(node).iter().map(|child| numbers[child]));
        }
        table
    }

    /// Whether the rule can still hold. If so, `scratch` has the literals that it rules out.
    pub fn filter(&self, state: &[u64], scratch: &mut Scratch) -> bool {
        let (last, start) = self.variables[self.variables.len() - 1];
        scratch.run += 1;
        scratch.marks.resize(scratch.marks.len().max(self.nodes.len()), 0);
        scratch.is_supported.clear();
        scratch.is_supported.resize(start + last.choices, false);
        scratch.skips_to.clear();
        scratch.skips_to.resize(self.variables.len(), 0);
        scratch.ruled_out.clear();
        scratch.work = start + last.choices;
        if !self.leads_to_true(self.nodes.len() - 1, state, scratch) {
            return false;
        }
        let mut skipped_until = 0;
        for (place, &(variable, start)) in self.variables.iter().enumerate() {
            for choice in (0..variable.choices).filter(|_| place >= skipped_until) {
                let literal = variable.literal(choice);
                if !scratch.is_supported[start + choice] && !(!literal).holds(state) {
                    scratch.ruled_out.push(literal);
                }
            }
            skipped_until = skipped_until.max(scratch.skips_to[place]);
        }
        true
    }

    fn leads_to_true(&self, node: usize, state: &[u64], scratch: &mut Scratch) -> bool {
        if node < 2 {
            return node == 1;
        } else if scratch.marks[node] / 2 == scratch.run {
            return scratch.marks[node] % 2 == 1;
        }
        let (place, first_child) = self.nodes[node];
        let (variable, start) = self.variables[place];
        let mut leads = false;
        scratch.work += variable.choices;
        for (choice, &child) in self.children[first_child..][..variable.choices].iter().enumerate() {
            if !(!variable.literal(choice)).holds(state) && self.leads_to_true(child as usize, state, scratch) {
                leads = true;
                scratch.is_supported[start + choice] = true;
                scratch.skips_to[place] = scratch.skips_to[place].max(self.nodes[child as usize].0);
            }
        }
        scratch.marks[node] = 2 * scratch.run + u64::from(leads);
        leads
    }
}
