//! What the engines that meet their solutions one by one have in common.

use std::collections::BTreeMap;

use dashu_int::UBig;

use quadrille_check::bound::Basis;
use quadrille_model::diagnostic::{Result, Stop};
use quadrille_model::ir::{Class, Group, Instance, Interpreter};
use quadrille_model::sorting::Arrange;
use quadrille_run::{Finish, Racer, Tally};

/// By the value of `--by`, or all under 0.
pub type Counts = BTreeMap<i64, UBig>;

pub fn value_by(instance: &Instance, values: &[i64]) -> i64 {
    instance.by.as_ref().map_or(0, |by| Interpreter::new(&instance.graph, values).sum(&by.value) as i64)
}

/// The same for two solutions exactly if they are counted as one.
pub fn name(instance: &Instance, group: Option<&Group>, values: &[i64]) -> Class {
    match group {
        Some(group) => group.class(&instance.variables, values),
        None => (values[..instance.variables.shown_slots()].to_vec(), Vec::new()),
    }
}

/// How a racer ends that has met the solutions in `counts`. A count that has reached its limit ends the whole race.
pub fn finish(racer: &Racer, ended: Result<()>, counts: Counts, basis: Basis) -> Result<Finish> {
    let mut incumbent = racer.incumbent();
    let question = incumbent.question;
    let own = Tally::of_counts(question.instance()?, counts)?;
    if !question.options.list {
        incumbent.count_at_least(own.total.clone());
    }
    let mut tally = match ended {
        Ok(()) => Tally { total: own.total, by: own.by, ..incumbent.tally.clone() },
        Err(stop) if stop.stop() == Some(Stop::SolutionLimit) => incumbent.tally.clone(),
        Err(error) => return Err(error),
    };
    if let Some(boards) = &mut tally.witnesses {
        boards.arrange_by(|a, b| b.witness().cmp(a.witness()));
    }
    Ok(Finish::Counted(tally, basis))
}
