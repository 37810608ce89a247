//! An instance as CNF.

mod binary;
mod connected;
mod cuts;
mod domain;
mod inputs;
mod lowering;
mod sums;
mod symmetry;
#[cfg(test)]
mod tests;
mod views;
mod webs;
mod wide;

use crate::budget::Budget;
use crate::diagnostic::Result;
use crate::ir::{Graph, Instance, Symmetries, Wide};
use crate::run::{Assumption, Encoding, Recipe, RecipeName};
use crate::sat::{Branching, Lit};

pub use inputs::Input;
pub use lowering::Lowering;

/// Every constraint, for [`Lowering::solve`]. `graph` is a copy of the instance's, perhaps with more nodes.
pub fn lower<'a>(instance: &Instance, graph: Graph, recipe: RecipeName, budget: &'a Budget) -> Result<Lowering<'a>> {
    Lowering::new(instance, graph, recipe, budget)?.lazily().constrained(instance)
}

pub fn assumes(symmetries: &Symmetries) -> Vec<Assumption> {
    [Assumption::Encoding].into_iter().chain((!symmetries.is_empty()).then_some(Assumption::Symmetry)).collect()
}

/// Satisfiable exactly if a solution reaches `score`, or with no score, if there is any solution.
pub fn encode(instance: &Instance, score: Option<Wide>, recipe: Recipe, budget: &Budget) -> Result<Encoding> {
    let mut graph = instance.graph.clone();
    let symmetries =
        if recipe.symmetry { instance.find_symmetries(&mut graph, budget)? } else { Symmetries::default() };
    let mut lowering = Lowering::new(instance, graph, recipe.name, budget)?.constrained(instance)?;
    lowering.break_symmetries(&symmetries);
    lowering.require_score(instance, score)?;
    let Lowering { cnf, inputs, .. } = lowering;
    let branching = Branching { literals: inputs.slots.iter().flat_map(Input::literals).collect(), window: 300 };
    Ok(Encoding { cnf, assumes: assumes(&symmetries), branching, reading: Box::new(inputs) })
}

impl Lowering<'_> {
    fn constrained(mut self, instance: &Instance) -> Result<Self> {
        for root in &instance.roots {
            self.assert(Lit::TRUE, root.bit).map_err(|error| root.origin.blame(error))?;
        }
        Ok(self)
    }

    pub fn require_score(&mut self, instance: &Instance, least: Option<Wide>) -> Result<()> {
        let Some(((score, origin), least)) = instance.score.as_ref().zip(least) else { return Ok(()) };
        let reached = self.graph.at_least(score, least);
        self.assert(Lit::TRUE, reached).map_err(|error| origin.blame(error))
    }
}
