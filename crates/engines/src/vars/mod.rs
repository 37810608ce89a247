//! The engines for any rule over variables.

mod explain;
mod groups;

use dashu_int::UBig;
use fastrand::Rng;
use serde_json::{Value, json};

use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::kinds::vars::referee::check_ranges;
use quadrille_model::problem::Problem;
use quadrille_model::witness::Witness;
use quadrille_run::{Command, Finish, Incumbent, Kind, Method, Outcome, Question};

use crate::{frontier, lengths, linear, local, sat, search};

pub struct VarsKind;

/// Every engine that works on an instance, with the one that `auto` begins with first.
pub(crate) fn general_engines() -> Vec<Box<dyn Method>> {
    vec![
        Box::new(sat::Sat),
        Box::new(frontier::Frontier),
        Box::new(search::Search),
        Box::new(local::Local),
        Box::new(linear::LinearEngine),
    ]
}

impl Kind for VarsKind {
    fn methods<'a>(&self, _: &'a Problem) -> Vec<Box<dyn Method + 'a>> {
        general_engines()
    }

    fn facts(&self, question: Question, warnings: &mut Vec<String>) -> Result<Value> {
        warnings.extend(question.instance()?.warning.clone());
        let rules = question.problem.vars();
        let mut facts =
            json!({"problem": "vars", "variables": rules.variables.slots(), "constraints": rules.constraints.len()});
        groups::describe(question, &mut facts)?;
        Ok(facts)
    }

    fn for_all(&self, question: Question, name: &str) -> Result<Outcome> {
        Ok(lengths::for_all(question, name, question.command == Command::Count)?.outcome)
    }

    fn answer_from_sweep(&self, incumbent: &mut Incumbent) -> Result<Option<Finish>> {
        lengths::one_pass::answer(incumbent)
    }

    fn draw(&self, question: Question, total: &UBig, size: usize, rng: &mut Rng) -> Result<Option<Vec<Witness>>> {
        frontier::draws::draw(question, total, size, rng)
    }

    /// A solver finds them.
    fn supply_helpers(&self, question: Question, shown: Witness) -> Result<Witness> {
        let rules = question.problem.vars();
        let values = shown.values()?;
        if values.len() == rules.variables.slots() {
            return Ok(shown);
        }
        check_ranges(&rules.variables, values)?;
        match sat::completion(question.instance()?, values, question.budget)? {
            Some(values) => Ok(Witness::Values(values)),
            None => Err(Error::wrong("no values of the helpers make this board a solution")),
        }
    }

    fn caveat(&self, problem: &Problem, outcome: &Outcome) -> Option<String> {
        let variables = &problem.vars().variables;
        let vertices = variables.on_graph.as_ref()?;
        outcome.tally()?.group_order.as_ref()?;
        let warning = "no index comes from `cells` or `links`, so the graph's automorphisms move no variable";
        let is_off_graph =
            variables.slots() > 0 && (0..variables.slots()).all(|slot| vertices.of_slot(slot).is_empty());
        (is_off_graph && !vertices.graph.vertices.is_empty()).then(|| warning.to_owned())
    }

    fn explain(&self, question: Question, outcome: &mut Outcome) -> Result<()> {
        explain::explain(question.problem.vars(), question, outcome)
    }
}
