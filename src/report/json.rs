//! Outcomes as JSON, one object a line.

use serde_json::{Map, Value, json};

use quadrille_check::store::Fraction;
use quadrille_model::problem::Checked;
use quadrille_run::{Outcome, Status, Verdict};

use crate::model::library::changed_keys;

pub fn params(model: &quadrille_model::lang::Model) -> Map<String, Value> {
    model.params().iter().map(|(name, &value)| (name.clone(), value.into())).collect()
}

/// Every field but a game's terms, which can be too many to hold.
pub fn fields(outcome: &Outcome) -> Value {
    let witness = |checked: &Checked| Some(outcome.problem.as_ref()?.write_json(checked.witness()));
    let mut object = json!({
        "params": params(&outcome.model),
        "status": outcome.status(),
        "value": outcome.value(),
        "lower": outcome.lower(),
        "upper": outcome.upper(),
        "engine": outcome.engine,
        "evidence": outcome.evidence(),
        "assumes": outcome.assumes(),
    });
    // The macro would copy it, and a threshold's is large.
    object["witness"] = outcome.witness().and_then(witness).into();
    object["seconds"] = json!((outcome.seconds * 1000.0).round() / 1000.0);
    let tally = outcome.tally();
    let changed = changed_keys(&outcome.model);
    let order = tally.and_then(|tally| tally.group_order.as_ref());
    let optional = [
        ("edited", json!(Some(changed).filter(|keys| !keys.is_empty()))),
        ("target", json!(outcome.target.clone().map(Fraction))),
        (
            "by",
            json!(
                tally
                    .and_then(|tally| tally.by.as_ref())
                    .map(|by| by.iter().map(|(value, count)| (value, count.to_string())).collect::<Vec<_>>())
            ),
        ),
        ("board_engine", json!(outcome.credits.witness.filter(|_| outcome.witness().is_some()))),
        ("bound_engine", json!(outcome.credits.bound.filter(|_| tally.is_none()))),
        ("nodes", json!(outcome.nodes)),
        match &outcome.verdict {
            Verdict::Stopped { stop, .. } => ("reason", json!(stop.message())),
            Verdict::Infeasible { conflict, .. } if !conflict.is_empty() => ("conflict", json!(conflict)),
            Verdict::Counted { optimum: Some(optimum), .. } => ("optimum", json!(optimum.to_string())),
            _ => ("", Value::Null),
        },
        (
            "group_order",
            json!(order.map(|order| u64::try_from(order).map_or_else(|_| json!(order.to_string()), Value::from))),
        ),
        (
            "solutions",
            json!(
                tally.and_then(|tally| tally.witnesses.as_ref()).map(|all| all.iter().map(witness).collect::<Vec<_>>())
            ),
        ),
    ];
    for (name, value) in optional.into_iter().filter(|field| !field.1.is_null()) {
        object[name] = value;
    }
    if let Some(theorem) = outcome.theorem() {
        super::theorem::add_fields(theorem, &mut object);
    }
    object
}

/// A game's totals.
pub fn summary(outcome: &Outcome) -> Value {
    let game = outcome.sequence().cloned().unwrap_or_default();
    let mut object = json!({"cells": game.cells, "sum": game.sum, "max": game.max, "zeros": game.zeros});
    if game.term_count != game.cells {
        object["selected"] = game.term_count.into();
    }
    if outcome.status() != Status::Exact {
        object["status"] = json!(outcome.status());
    }
    object
}
