//! A threshold as CNF: the formulas of some of its stages, side by side.

use std::any::Any;
use std::sync::Arc;

use itertools::Itertools;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::problem::Problem;
use quadrille_model::problem::threshold::{Link, Sought, Threshold, chain};
use quadrille_model::sorting::Arrange;
use quadrille_model::witness::Witness;

use super::{Encoding, Reading, Request, Vetting};
use crate::bound::Assumption;
use crate::cnf::{Assignment, Branching, Cnf, Lit};

/// The formula has each of the [deciding stages](Threshold::deciding_stages). For `first_feasible`, each of those holds
/// only if its *selector* does, and some selector holds.
pub fn encode(rules: &Threshold, request: Request, vet: Vetting, budget: &Budget) -> Result<Encoding> {
    let stages = match (request.score, rules.sought) {
        (Some(score), _) => rules.deciding_stages(score, request.is_target),
        (None, Sought::FirstInfeasible) => rules.first..rules.first,
        (None, Sought::FirstFeasible) => return Err(Error::input("no formula can say that no value has a solution")),
    };
    let has_selectors = rules.sought == Sought::FirstFeasible && stages.clone().count() != 1;
    let any_solution = Request { score: None, is_target: false, recipe: request.recipe };
    let mut cnf = Cnf::new();
    let mut parts = Vec::new();
    let mut assumes = assumptions(rules);
    let mut branching = Branching::on(Vec::new());
    for stage in stages {
        let problem = rules.stage_to_compile(stage, budget)?;
        let own = super::encode_vars(&problem, Some(stage), any_solution, vet, budget)?;
        let shift = cnf.variables();
        let variables = own.cnf.variables();
        cnf.check_room(own.cnf.len().max(variables))?;
        cnf.fresh_list(variables);
        let selector = if has_selectors { cnf.fresh() } else { Lit::TRUE };
        for clause in own.cnf.clauses() {
            cnf.add(clause.iter().map(|&lit| shifted(lit, shift)).chain([!selector]));
        }
        // The last stage is the hardest, so it is the one to cut up.
        branching = Branching::on(own.branching.literals.iter().map(|&lit| shifted(lit, shift)).collect());
        assumes.extend(own.assumes);
        parts.push(Part { stage, shift, variables, selector, reading: own.reading });
    }
    if has_selectors {
        cnf.add(parts.iter().map(|part| part.selector));
    }
    assumes.arrange();
    assumes.dedup();
    Ok(Encoding { cnf, assumes, branching, reading: Arc::new(Stages { parameter: rules.name.clone(), parts }) })
}

/// What any bound on the threshold rests on.
pub fn assumptions(rules: &Threshold) -> Vec<Assumption> {
    [Assumption::Encoding].into_iter().chain(rules.is_monotone.then_some(Assumption::Monotonicity)).collect()
}

/// The selectors of a threshold's formula, in the order of the stages.
pub fn selectors(encoding: &Encoding) -> Vec<Lit> {
    let stages = (&*encoding.reading as &dyn Any).downcast_ref::<Stages>();
    let selectors = stages.into_iter().flat_map(|stages| &stages.parts).map(|part| part.selector);
    selectors.filter(|selector| !selector.is_constant()).collect()
}

fn shifted(lit: Lit, shift: usize) -> Lit {
    Lit::from_dimacs(lit.to_dimacs() + lit.to_dimacs().signum() * shift as i32)
}

/// The variables of one stage, within the whole formula.
struct Part {
    stage: i64,
    shift: usize,
    variables: usize,
    selector: Lit,
    reading: Arc<dyn Reading>,
}

impl Part {
    fn solution(&self, assignment: &Assignment) -> Witness {
        let literals = (1..=self.variables as i32).map(Lit::from_dimacs);
        let holding = literals.filter(|&lit| assignment.holds(shifted(lit, self.shift)));
        self.reading.witness(&Assignment::new(self.variables, holding))
    }
}

struct Stages {
    parameter: String,
    parts: Vec<Part>,
}

impl Reading for Stages {
    fn witness(&self, assignment: &Assignment) -> Witness {
        let selected =
            self.parts.iter().position(|part| !part.selector.is_constant() && assignment.holds(part.selector));
        let parts = selected.map_or(&self.parts[..], |place| &self.parts[place..=place]);
        let solutions = parts.iter().map(|part| part.solution(assignment)).collect_vec();
        chain(parts.iter().zip(&solutions).map(|(part, solution)| Link {
            stage: part.stage,
            values: solution.values().expect("a stage is read as values"),
        }))
    }

    fn names(&self, problem: &Problem) -> Vec<(Lit, String)> {
        let mut names = Vec::new();
        for part in &self.parts {
            names.push((part.selector, format!("{} = {}", self.parameter, part.stage)));
            for (lit, name) in part.reading.names(problem) {
                names.push((shifted(lit, part.shift), format!("{name} at {} = {}", self.parameter, part.stage)));
            }
        }
        names
    }
}
