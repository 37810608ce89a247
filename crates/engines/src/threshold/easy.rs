//! Easy stages, solved by a bare solver. Looking for symmetries and setting up a race would take longer than they do.

use std::rc::Rc;

use itertools::Itertools;

use quadrille_check::cnf::Lit;
use quadrille_check::recipes::instance::Lowering;
use quadrille_check::store::RecipeName;
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Result, Stop};
use quadrille_model::ir::{Atom, Bit, Instance, Supports, Variables};
use quadrille_model::problem::threshold::Threshold;
use quadrille_run::solvers::{self, IncrementalSolver, SolveWithCuts, Verdict};

/// What the solver may spend: so much, and more for each node of the instance.
const EFFORT: u64 = 1 << 15;
const EFFORT_FOR_A_NODE: u64 = 32;

pub enum Easy {
    Solved(Vec<i64>),
    Refuted,
    Hard,
}

struct Bare<'a> {
    lowering: Lowering<'a>,
    solver: Box<dyn IncrementalSolver + 'a>,
}

impl<'a> Bare<'a> {
    fn new(instance: &Instance, budget: &'a Budget) -> Result<Bare<'a>> {
        let lowering = Lowering::new(instance, instance.graph.clone(), RecipeName::NEWEST, budget)?.lazily();
        let effort = EFFORT + EFFORT_FOR_A_NODE * instance.graph.len() as u64;
        Ok(Bare { lowering, solver: solvers::incremental_within(budget, effort) })
    }

    /// With `switch`, each of `rules` holds.
    fn solve(&mut self, switch: Lit, rules: impl IntoIterator<Item = Bit>) -> Result<Easy> {
        for rule in rules {
            self.lowering.assert(switch, rule)?;
        }
        match self.lowering.solve(&mut *self.solver, &[switch]) {
            Ok(Verdict::Satisfiable(assignment)) => Ok(Easy::Solved(self.lowering.inputs.values(&assignment))),
            Ok(Verdict::Unsatisfiable) => Ok(Easy::Refuted),
            Err(error) if error.stop() == Some(Stop::Effort) => Ok(Easy::Hard),
            Err(error) => Err(error),
        }
    }
}

pub fn solve(instance: &Instance, budget: &Budget) -> Result<Easy> {
    Bare::new(instance, budget)?.solve(Lit::TRUE, instance.roots.iter().map(|root| root.bit))
}

/// The slot that a later stage has for each of an earlier one's. `None` if it lacks some.
pub fn later_slots(earlier: &Variables, later: &Variables) -> Option<Vec<usize>> {
    let slot = |slot: usize| {
        let variable = &later.list[earlier.owners[slot]];
        earlier.key(slot).map_or(Some(variable.slots.start), |key| later.slot_at(variable, &key))
    };
    (0..earlier.slots()).map(slot).collect()
}

/// What seems to be so of the stages before one that has no solution.
pub struct Guess {
    /// A stage, with values that the referee has yet to see.
    pub solved: Option<(i64, Vec<i64>)>,
    pub refuted: i64,
}

/// Halves the stages from `next` to `refuted` without compiling any, in one solver. A stage's rules are guessed to be those
/// of `instance`, which is that of `refuted`, that use only its own variables.
pub fn guess(rules: &Threshold, instance: &Instance, next: i64, refuted: i64, budget: &Budget) -> Result<Guess> {
    let mut supports = Supports::default();
    let with_support = |rule: Bit| (rule, supports.of(&instance.graph, Atom::Bit(rule.positive())));
    // Those that are not yet known to hold together.
    let mut open: Vec<(Bit, Rc<[u32]>)> = instance.conjuncts().into_iter().map(with_support).collect();
    let mut bare = Bare::new(instance, budget)?;
    let mut guess = Guess { solved: None, refuted };
    let mut least = next;
    while least < guess.refuted {
        let stage = least.midpoint(guess.refuted - 1);
        let own = rules.stage(stage)?;
        let Some(slots) = later_slots(&own.vars().variables, &instance.variables) else { break };
        let mut is_there = vec![false; instance.variables.slots()];
        for &slot in &slots {
            is_there[slot] = true;
        }
        let (inside, outside): (Vec<_>, Vec<_>) =
            open.into_iter().partition(|(_, support)| support.iter().all(|&slot| is_there[slot as usize]));
        let switch = bare.lowering.cnf.fresh();
        match bare.solve(switch, inside.iter().map(|rule| rule.0))? {
            Easy::Solved(values) => {
                bare.lowering.cnf.add([switch]);
                guess.solved = Some((stage, slots.iter().map(|&slot| values[slot]).collect_vec()));
                least = stage + 1;
                open = outside;
            }
            Easy::Refuted => {
                bare.lowering.cnf.add([!switch]);
                guess.refuted = stage;
                open = inside;
            }
            Easy::Hard => break,
        }
    }
    Ok(guess)
}
