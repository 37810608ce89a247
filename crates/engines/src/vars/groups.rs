//! What `check` says of a model's two groups: the one that counts are taken up to, and the one that is found.

use std::time::Duration;

use dashu_int::UBig;
use itertools::Itertools;
use serde_json::Value;

use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Mapping, Points, Variables};
use quadrille_run::{Question, symmetry};

/// What each group may take. A huge one is not worth the wait.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn describe(question: Question, facts: &mut Value) -> Result<()> {
    let instance = question.instance()?;
    let variables = &instance.variables;
    let order = |order: Option<UBig>| {
        order.map_or(Value::Null, |order| {
            order.to_string().parse::<u64>().map_or_else(|_| order.to_string().into(), Value::from)
        })
    };
    let written =
        |generators: &[Mapping]| generators.iter().filter_map(|own| cycles(variables, own)).collect::<Value>();

    let budget = question.budget.at_most(PATIENCE);
    let counting =
        instance.counting_group(&budget).and_then(|group| Ok((group.order(), group.generators(variables, &budget)?)));
    question.budget.check()?;
    let (counting_order, generators) = counting.ok().unzip();
    facts["group_order"] = order(counting_order);
    facts["generators"] = written(&generators.unwrap_or_else(|| instance.declared_mappings()));

    if !question.options.no_symmetry {
        let found = match instance.graph.len() <= symmetry::MOST_NODES {
            true => symmetry::detect(instance, &question.budget.at_most(PATIENCE), question.budget)?,
            false => symmetry::Found::default(),
        };
        facts["found_order"] = order(found.order);
        facts["found"] = written(&[found.generators, found.twins].concat());
    }
    Ok(())
}

/// "(a[0] a[1] a[2])(b=0 b=1)": each variable, or each value of one, goes to the next in its brackets. `None` for the
/// identity.
fn cycles(variables: &std::sync::Arc<Variables>, mapping: &Mapping) -> Option<String> {
    let points = Points::new(variables, mapping.changed_slots(), std::slice::from_ref(mapping));
    let next = quadrille_model::chain::inverse(&points.permutation(mapping)?);
    let name = |point: u32| match points.meaning(point) {
        (slot, Some(value)) => format!("{}={value}", variables.slot_name(slot)),
        (slot, None) => variables.slot_name(slot),
    };
    let mut is_written = vec![false; next.len()];
    let mut text = String::new();
    for first in 0..next.len() as u32 {
        if is_written[first as usize] || next[first as usize] == first {
            continue;
        }
        let cycle = std::iter::successors(Some(first), |&point| Some(next[point as usize]).filter(|&own| own != first));
        text += &format!("({})", cycle.inspect(|&point| is_written[point as usize] = true).map(name).join(" "));
    }
    Some(text).filter(|text| !text.is_empty())
}
