//! An instance as CNF.

mod binary;
mod connected;
mod domain;
mod lowering;
mod sums;
mod symmetry;
#[cfg(test)]
mod tests;
mod views;

use std::sync::Arc;

use crate::board::Permutation;
use crate::budget::Budget;
use crate::diagnostic::Result;
use crate::ir::{Graph, Instance, Variables, Wide};
use crate::run::{Assumption, Encoding, Problem, Reading, Recipe, RecipeName, Witness};
use crate::sat::gates::Ladder;
use crate::sat::{Assignment, Branching, Lit};

pub use lowering::Lowering;

/// Every constraint. `graph` is a copy of the instance's, perhaps with more nodes.
pub fn lower<'a>(instance: &Instance, graph: Graph, budget: &'a Budget) -> Result<Lowering<'a>> {
    let mut lowering = Lowering::new(instance, graph, budget)?;
    for root in &instance.roots {
        lowering.assert(Lit::TRUE, root.bit).map_err(|error| root.origin.blame(error))?;
    }
    Ok(lowering)
}

pub fn assumes(symmetries: &[Permutation]) -> Vec<Assumption> {
    [Assumption::Encoding].into_iter().chain((!symmetries.is_empty()).then_some(Assumption::Symmetry)).collect()
}

/// Satisfiable exactly if a solution reaches `score`, or with no score, if there is any solution.
pub fn encode(instance: &Instance, score: Option<Wide>, recipe: Recipe, budget: &Budget) -> Result<Encoding> {
    let Recipe { name: RecipeName::First, symmetry } = recipe;
    let mut graph = instance.graph.clone();
    let symmetries = if symmetry { instance.find_symmetries(&mut graph, budget)? } else { Vec::new() };
    let mut lowering = lower(instance, graph, budget)?;
    symmetries.iter().for_each(|slots| lowering.break_symmetry(slots));
    lowering.require_score(instance, score)?;
    let Lowering { cnf, inputs, .. } = lowering;
    let branching =
        Branching { literals: inputs.0.iter().flat_map(|input| input.rungs.clone()).collect(), window: 300 };
    Ok(Encoding { cnf, assumes: assumes(&symmetries), branching, reading: Box::new(inputs) })
}

impl Lowering<'_> {
    pub fn require_score(&mut self, instance: &Instance, least: Option<Wide>) -> Result<()> {
        let Some(((score, origin), least)) = instance.score.as_ref().zip(least) else { return Ok(()) };
        let reached = self.graph.at_least(score, least);
        self.assert(Lit::TRUE, reached).map_err(|error| origin.blame(error))
    }
}

/// The declared variables, by slot.
#[derive(Clone)]
pub struct Inputs(pub Vec<Ladder>, Arc<Variables>);

impl Inputs {
    pub fn values(&self, assignment: &Assignment) -> Vec<i64> {
        self.0.iter().map(|input| input.value(assignment)).collect()
    }
}

impl Reading for Inputs {
    fn witness(&self, assignment: &Assignment) -> Witness {
        Witness::Values(self.values(assignment))
    }

    fn names(&self, _: &Problem) -> Vec<(Lit, String)> {
        let mut names = Vec::new();
        for (slot, input) in self.0.iter().enumerate() {
            let name = self.1.slot_name(slot);
            let meaning =
                |value| if (input.low, input.high()) == (0, 1) { name.clone() } else { format!("{name} >= {value}") };
            names.extend(input.rungs.iter().zip(1..).map(|(&rung, above)| (rung, meaning(input.low + above))));
        }
        names
    }
}
