//! What `check` has to know besides the rules: a model's sizes, and the parameters of a saved result.

use itertools::Itertools;
use serde_json::{Value, json};

use quadrille_check::recipes::needs_target;
use quadrille_model::diagnostic::{Result, Source};
use quadrille_model::lang::Model;
use quadrille_model::problem::Rules;
use quadrille_run::{Command, Engine, Options, Question};

use super::session;
use crate::model::Sweep;
use crate::model::library::heading;
use crate::report::text::one_line;
use crate::report::{Console, Ending, Format};

/// Text shows so many generators of a group, and so many characters of each. JSON has them whole.
const SHOWN_GENERATORS: usize = 24;
const GENERATOR_WIDTH: usize = 80;

/// The parameters that are set already come first.
pub fn with_params_of_result(model: Model, result: &Source) -> Result<Model> {
    let set = |model: Model, (name, value): (String, i64)| {
        if model.params().contains_key(&name) { Ok(model) } else { model.with_param(&name, value) }
    };
    params_of_result(result.text()).into_iter().try_fold(model, set)
}

/// The parameters that a result records: in its JSON, or in brackets at the end of its `model:` line.
fn params_of_result(text: &str) -> Vec<(String, i64)> {
    if let Ok(Value::Object(result)) = serde_json::from_str(text) {
        let params = result.get("params").and_then(Value::as_object).into_iter().flatten();
        return params.filter_map(|(name, value)| Some((name.clone(), value.as_i64()?))).collect();
    }
    let list = text.lines().find_map(|line| line.trim().strip_prefix("model:")?.strip_suffix(')')?.rsplit_once('('));
    let pairs = list.into_iter().flat_map(|(_, list)| list.split(", ").filter_map(|pair| pair.split_once(" = ")));
    pairs.filter_map(|(name, value)| Some((name.to_owned(), value.parse().ok()?))).collect()
}

pub fn describe(sweep: &Sweep, options: &Options, format: Format, console: &dyn Console) -> Result<Ending> {
    let settings = sweep.files();
    let session = session(Command::Check, &settings, options)?;
    for model in &settings {
        let (facts, warnings) = session.with_question(model, |question, _| facts(question))?;
        for warning in warnings.iter() {
            console.note("warning", warning);
        }
        let line = |(name, value): (&String, &Value)| {
            let text = match value {
                Value::Object(params) => {
                    params.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
                }
                Value::Array(generators) => {
                    let shown = generators.iter().filter_map(Value::as_str).take(SHOWN_GENERATORS).map(abridged);
                    let rest = generators.len().checked_sub(SHOWN_GENERATORS).filter(|&rest| rest > 0);
                    shown.chain(rest.map(|rest| format!("and {rest} more"))).join(&format!("\n{:15}", ""))
                }
                Value::Null => "unknown".to_owned(),
                _ => value.as_str().map_or(value.to_string(), one_line),
            };
            if text.is_empty() { text } else { format!("{:<15}{text}\n", format!("{}:", name.replace('_', " "))) }
        };
        let lines = || facts.as_object().into_iter().flatten().map(line).collect();
        let text = if format == Format::Json { format!("{facts}\n") } else { lines() };
        console.write(&mut |out| out.write_all(text.as_bytes()))?;
    }
    Ok(Ending::Settled)
}

/// The first cycles of a generator.
fn abridged(cycles: &str) -> String {
    let line = one_line(cycles);
    let Some((limit, _)) = line.char_indices().nth(GENERATOR_WIDTH) else { return line };
    let end = line[..limit].rfind(")(").map_or(limit, |between| between + 1);
    format!("{} ...", &line[..end])
}

fn facts(question: Question) -> Result<(Value, Vec<String>)> {
    let problem = question.problem;
    let mut warnings = question.problem.warnings.clone();
    let params = crate::report::json::params(&problem.model);
    let cells = problem.board.size().map_or(json!("infinite"), Value::from);
    let mut facts = json!({"model": heading(&problem.model), "params": params, "lattice": problem.board.lattice.name(), "board_cells": cells});
    if let Some(graph) = problem.scope.graph() {
        facts["lattice"] = "graph".into();
        facts["board_cells"] = graph.vertices.len().into();
        facts["edges"] = graph.edges().count().into();
    }
    let own = question.kind().facts(question, &mut warnings)?;
    for (name, value) in own.as_object().into_iter().flatten() {
        facts[name] = value.clone();
    }
    let has_cnf = question.has_engine(Engine::Sat);
    let is_on_plane = matches!(problem.rules, Rules::Plane(_));
    if !is_on_plane && (question.options.target.is_some() || (has_cnf && !needs_target(problem))) {
        let cnf = question.encode_as_asked()?.cnf;
        facts["cnf_variables"] = cnf.variables().into();
        facts["clauses"] = cnf.len().into();
    }
    Ok((facts, warnings))
}
