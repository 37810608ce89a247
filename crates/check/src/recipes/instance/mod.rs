//! An instance as CNF.

mod binary;
mod connected;
mod domain;
mod inputs;
mod leaders;
mod lowering;
mod small;
mod sums;
mod symmetry;
mod views;
mod webs;
mod wide;

use std::sync::Arc;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Breaking, Graph, Instance, Symmetries, Wide};

use super::Encoding;
use crate::bound::Basis;
use crate::cnf::{Branching, Lit};
use crate::store::{Recipe, RecipeName};

pub use inputs::Input;
pub use lowering::Lowering;
pub use small::SmallRules;
pub use webs::{Deferred, Wiring};

/// Every constraint, but with the rules on links [deferred](Lowering::deferred). `graph` is a copy of the instance's, perhaps with more nodes.
pub fn lower<'a>(instance: &Instance, graph: Graph, recipe: RecipeName, budget: &'a Budget) -> Result<Lowering<'a>> {
    Lowering::new(instance, graph, recipe, budget)?.lazily().constrained(instance)
}

/// What a solver's word rests on, about clauses in which some symmetry is broken, or none.
pub fn basis(is_broken: bool) -> Basis {
    Basis::refuted().using_symmetry(is_broken)
}

/// Satisfiable exactly if a solution reaches `score`, or with no score, if there is any solution.
pub fn encode(instance: &Instance, score: Option<Wide>, recipe: &Recipe, budget: &Budget) -> Result<Encoding> {
    let mut graph = instance.graph.clone();
    let symmetries =
        if recipe.symmetry { instance.find_symmetries(&mut graph, budget)? } else { Symmetries::default() };
    let mut lowering = Lowering::new(instance, graph, recipe.name, budget)?.constrained(instance)?;
    lowering.break_symmetries(&symmetries);
    lowering.require_score(instance, score)?;
    Ok(lowering.into_encoding(!symmetries.is_empty()))
}

/// The same by the fifth recipe. The symmetries have to hold.
pub fn encode_breaking(
    instance: &Instance,
    score: Option<Wide>,
    breaking: &Breaking,
    budget: &Budget,
) -> Result<Encoding> {
    let mut lowering =
        Lowering::new(instance, instance.graph.clone(), RecipeName::Fifth, budget)?.constrained(instance)?;
    lowering.keep_leaders(breaking)?;
    lowering.require_score(instance, score)?;
    Ok(lowering.into_encoding(!breaking.broken.is_empty()))
}

impl Lowering<'_> {
    fn into_encoding(self, is_broken: bool) -> Encoding {
        let Lowering { cnf, inputs, .. } = self;
        let branching = Branching::on(inputs.slots.iter().flat_map(Input::literals).collect());
        Encoding { cnf, assumes: basis(is_broken).assumes(), branching, reading: Arc::new(inputs) }
    }

    /// From here on the clauses are complete only with the cuts that a solver's driver adds.
    pub fn lazily(mut self) -> Self {
        self.deferred = Some(Vec::new());
        self
    }

    /// With the clauses of every constraint.
    pub fn constrained(mut self, instance: &Instance) -> Result<Self> {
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
