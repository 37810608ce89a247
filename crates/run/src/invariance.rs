//! Whether a symmetry preserves an instance, by the word of a solver where nothing simpler shows it.
//!
//! A certificate does not rest on this: its checker asks for a proof.

use quadrille_check::recipes::instance::lower;
use quadrille_check::store::RecipeName;
use quadrille_check::symmetry::{Declaration, Doubt, declarations, doubts};
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Result, Stop};
use quadrille_model::ir::{Instance, Interpreter, Mapping, Root};
use quadrille_model::lang::Model;

use crate::solvers::{self, SolveWithCuts, Verdict};

/// What the solver may spend on one symmetry: a second or so.
const EFFORT: u64 = 8 << 20;

/// A constraint, or the goal, that a symmetry does not preserve.
pub struct Objection {
    /// The place of the symmetry, among those that were asked about.
    pub mapping: usize,
    /// "constraint `first`", or the goal's key.
    pub label: String,
    /// Whether a solution was found whose image breaks it. If not, the solver gave up.
    pub is_certain: bool,
}

impl Objection {
    /// "does not preserve constraint `first`".
    pub fn words(&self) -> String {
        format!("{} preserve {}", if self.is_certain { "does not" } else { "cannot be shown to" }, self.label)
    }
}

/// The first objection to any of `mappings`, each of which permutes the assignments.
pub fn objection(instance: &Instance, mappings: &[Mapping], budget: &Budget) -> Result<Option<Objection>> {
    first_objection(instance, &instance.roots, mappings, budget)
}

/// The same for the goal alone.
pub fn objection_to_goal(instance: &Instance, mappings: &[Mapping], budget: &Budget) -> Result<Option<Objection>> {
    first_objection(instance, &[], mappings, budget)
}

/// Refuses the symmetries that a model declares unless they are shown to hold, since they are going to prune it.
pub(crate) fn check_declared(model: &Model, instance: &Instance, budget: &Budget) -> Result<()> {
    for Declaration { key, generators, names } in declarations(model, instance) {
        if let Some(objection) = objection(instance, &generators, budget)? {
            return Err(key.error(format!("{} {}", names[objection.mapping], objection.words())));
        }
    }
    Ok(())
}

fn first_objection(
    instance: &Instance,
    roots: &[Root],
    mappings: &[Mapping],
    budget: &Budget,
) -> Result<Option<Objection>> {
    let (graph, doubts) = doubts(instance, roots, mappings, budget)?;
    if doubts.is_empty() {
        return Ok(None);
    }
    let mut lowering = lower(instance, graph, RecipeName::NEWEST, budget)?;
    let mut solver = solvers::incremental_within(budget, EFFORT);
    for Doubt { mapping, label, claim } in doubts {
        let broken = lowering.implying(!claim)?;
        let is_certain = match lowering.solve(&mut *solver, &[broken]) {
            Ok(Verdict::Unsatisfiable) => continue,
            Ok(Verdict::Satisfiable(assignment)) => {
                // With helpers, other values of those might complete the image.
                let has_helpers = instance.variables.shown_slots() < instance.variables.slots();
                let values = lowering.inputs.values(&assignment);
                !has_helpers && !Interpreter::new(&lowering.graph, &values).holds(claim)
            }
            Err(error) if error.stop() == Some(Stop::Effort) => false,
            Err(error) => return Err(error),
        };
        return Ok(Some(Objection { mapping, label: label.to_owned(), is_certain }));
    }
    Ok(None)
}
