//! Any rule over variables.

mod compile;
mod explain;
mod json;
mod picture;
mod referee;
mod rules;
#[cfg(test)]
mod tests;
mod text;

use std::sync::OnceLock;

use dashu_ratio::RBig;
use serde_json::{Value, json};

use super::Entry;
use crate::budget::Budget;
use crate::diagnostic::{Error, Result, Source};
use crate::engines;
use crate::figure::Scene;
use crate::ir::Instance;
use crate::run::{Answer, Boards, Encoding, Kind, Method, Outcome, Problem, Question, Recipe, Witness};
use rules::Rules;

pub const ENTRY: Entry = Entry {
    tables: &["vars", "scalars"],
    keys: rules::KEYS,
    reserved: &[],
    read: |reader, table| {
        let rules = Rules::read(reader, table)?;
        Ok((rules.variables.board.clone(), Box::new(Vars { rules, instance: OnceLock::new() })))
    },
};

pub struct Vars {
    rules: Rules,
    instance: OnceLock<Instance>,
}

impl Kind for Vars {
    fn answer(&self) -> Answer {
        self.rules.goal.as_ref().map_or(Answer::Solution, |goal| Answer::Best(goal.0))
    }

    fn methods(&self) -> Vec<Box<dyn Method + '_>> {
        engines::general()
    }

    fn boards(&self) -> Result<&dyn Boards> {
        Ok(self)
    }

    fn facts(&self, question: Question, warnings: &mut Vec<String>) -> Result<Value> {
        warnings.extend(self.instance(question)?.warning.clone());
        Ok(
            json!({"problem": "vars", "variables": self.rules.variables.slots(), "constraints": self.rules.constraints.len()}),
        )
    }

    fn instance(&self, question: Question) -> Result<&Instance> {
        match self.instance.get() {
            Some(instance) => Ok(instance),
            None => compile::compile(&self.rules, question).map(|instance| self.instance.get_or_init(|| instance)),
        }
    }

    fn encode(&self, question: Question, score: Option<i128>, recipe: Recipe) -> Result<Encoding> {
        engines::sat::encode::encode(self.instance(question)?, score, recipe, question.budget)
    }

    fn explain(&self, question: Question, outcome: &mut Outcome) -> Result<()> {
        explain::explain(&self.rules, question, outcome)
    }
}

fn values(witness: &Witness) -> Result<&[i64]> {
    if let Witness::Values(values) = witness { Ok(values) } else { Err(Error::wrong("this is not an assignment")) }
}

impl Boards for Vars {
    fn replay(&self, problem: &Problem, witness: &mut Witness, budget: &Budget) -> Result<Option<RBig>> {
        Ok(referee::replay(&problem.scope, &self.rules, values(witness)?, budget)?.map(RBig::from))
    }

    fn write_json(&self, _: &Problem, witness: &Witness) -> Value {
        values(witness).map_or(Value::Null, |values| json::write(&self.rules.variables, values))
    }

    fn read_json(&self, _: &Problem, witness: &Value) -> Result<Witness> {
        json::read(&self.rules.variables, witness).map(Witness::Values)
    }

    fn write_text(&self, _: &Problem, witness: &Witness) -> String {
        values(witness).map_or(String::new(), |values| text::write(&self.rules.variables, values))
    }

    fn read_text(&self, _: &Problem, text: &Source) -> Result<Witness> {
        text::read(&self.rules.variables, text).map(Witness::Values)
    }

    fn draw(&self, _: &Problem, witness: &Witness) -> Result<Scene> {
        picture::draw(&self.rules.variables, values(witness)?)
    }
}
