//! Choosing an order of the variables, by the likely cost of its plan.

use std::sync::Arc;

use itertools::Itertools;

use quadrille_model::diagnostic::{Cause, Result, optional};
use quadrille_model::ir::Instance;

use super::layer::Layer;
use super::outlook::TRIAL_LAYER;
use super::plan::Plan;
use super::sweep::FrontierSweep;
use super::values::Values;
use crate::Pace;
use crate::automata::domains::Domains;
use crate::automata::orbits::Term;
use crate::automata::order::{Order, VariableOrder, variable_orders};

/// A trial sweep ends after as many states as so many of its largest layers would have.
const TRIAL_LAYERS: u64 = 13;
/// No further order is tried once the best costs less than this many times what the trials have.
const WORTH_ANOTHER_TRIAL: f64 = 8.0;

/// How to read an instance: in which order, and whether [refined](Order::refined).
#[derive(Clone)]
pub struct Route {
    pub variable_order: VariableOrder,
    domains: Option<Arc<Domains>>,
}

impl Route {
    pub fn order(&self, instance: &Instance, term: &Term) -> Result<Order> {
        let order = Order::new(instance, &self.variable_order, term)?;
        Ok(match &self.domains {
            Some(domains) => order.refined(domains),
            None => order,
        })
    }

    /// For all the solutions.
    fn plan(&self, instance: &Instance, pace: &Pace) -> Result<Plan> {
        Plan::new(instance, self.order(instance, &Term::identity(&instance.variables))?, pace)
    }
}

pub struct Choice {
    pub route: Route,
    pub plan: Plan,
    /// The effort that making the plan took, and that its sweep is likely to.
    pub planning: f64,
    pub sweeping: f64,
}

impl Choice {
    fn new(instance: &Instance, route: Route, pace: &Pace) -> Result<Choice> {
        let began = pace.spent();
        let plan = route.plan(instance, pace)?;
        let planning = (pace.spent() - began) as f64;
        let sweeping = trial(&plan, TRIAL_LAYER, pace)?;
        Ok(Choice { route, plan, planning, sweeping })
    }
}

/// The likely effort of a sweep. Its first steps, up to a layer of `largest` states, show how loose the plan's bounds are.
pub fn trial(plan: &Plan, largest: usize, pace: &Pace) -> Result<f64> {
    let mut layer = Layer::start(plan.words, Values::start(false, false));
    let mut sweep = FrontierSweep::new(plan, pace, true);
    while layer.step < plan.sequence.len() && layer.states() < largest && sweep.visited < TRIAL_LAYERS * largest as u64
    {
        sweep.take_step(&mut layer)?;
    }
    sweep.outlook.see(layer.step, layer.states());
    Ok(sweep.visited as f64 + sweep.outlook.forecast(&layer).effort)
}

/// A seed picks one order, so that a count can be checked by another.
fn candidates(instance: &Instance, seed: u64) -> Box<dyn Iterator<Item = VariableOrder> + '_> {
    if seed == 0 {
        return Box::new(variable_orders(instance));
    }
    let mut all = variable_orders(instance).collect_vec();
    Box::new(std::iter::once(all.swap_remove(((seed - 1) % all.len() as u64) as usize)))
}

/// The cheapest plan, of as many as are worth making.
pub fn choose(instance: &Instance, seed: u64, pace: &Pace) -> Result<Choice> {
    let domains = Some(Arc::new(Domains::new(instance, pace)?));
    let route = |variable_order| Route { variable_order, domains: domains.clone() };
    let began = pace.spent();
    let mut best: Option<Choice> = None;
    let mut refusal = None;
    for variable_order in candidates(instance, seed) {
        match Choice::new(instance, route(variable_order), pace) {
            Err(error) if error.cause() == Cause::TooLarge => _ = refusal.get_or_insert(error),
            Err(error) => return Err(error),
            // The likelier orders come first, and a guess has to be clearly better to count against that.
            Ok(own) if best.as_ref().is_some_and(|best| 2.0 * own.sweeping >= best.sweeping) => {}
            Ok(own) => best = Some(own),
        }
        if best.as_ref().is_some_and(|best| best.sweeping < WORTH_ANOTHER_TRIAL * (pace.spent() - began) as f64) {
            break;
        }
    }
    best.ok_or_else(|| refusal.expect("there is an order"))
}

/// The first plan that `is_wanted`, of all that any release may have chosen. Stored work is resumed by it.
pub fn find(instance: &Instance, seed: u64, pace: &Pace, is_wanted: &dyn Fn(&Plan) -> bool) -> Result<Option<Choice>> {
    let refinements = [Some(Arc::new(Domains::new(instance, pace)?)), None];
    for variable_order in candidates(instance, seed) {
        for domains in refinements.clone() {
            let route = Route { variable_order: variable_order.clone(), domains };
            if let Some(choice) = optional(Choice::new(instance, route, pace))?.filter(|own| is_wanted(&own.plan)) {
                return Ok(Some(choice));
            }
        }
    }
    Ok(None)
}
