//! What the engines that count have in common.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use dashu_int::UBig;

use quadrille_check::bound::{Assumption, Basis};
use quadrille_model::budget::Progress;
use quadrille_model::diagnostic::{Error, Origin, Result, Stop};
use quadrille_model::ir::{Class, Group, Instance, Interpreter, ListedGroup};
use quadrille_model::sorting::Arrange;
use quadrille_run::{Command, Finish, Incumbent, Method, Question, Racer, Tally, invariance};

/// By the value of `--by`, or all under 0.
pub type Counts = BTreeMap<i64, UBig>;

pub fn value_by(instance: &Instance, values: &[i64]) -> i64 {
    instance.by.as_ref().map_or(0, |by| Interpreter::new(&instance.graph, values).sum(&by.value) as i64)
}

/// The same for two solutions exactly if they are counted as one.
pub fn name(instance: &Instance, group: Option<&ListedGroup>, values: &[i64]) -> Class {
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

/// The group of a count that is up to symmetry, and whether it preserves the instance. If not, there is a warning.
pub fn counting_group(instance: &Instance, incumbent: &mut Incumbent) -> Result<Option<(Group, bool)>> {
    let Question { options, budget, .. } = incumbent.question;
    let Some(group) = options.up_to_symmetry.then(|| instance.counting_group(budget)).transpose()? else {
        return Ok(None);
    };
    incumbent.tally.group_order = Some(group.order());
    let generators = group.generators(&instance.variables, budget)?;
    if let Some(by) = &instance.by {
        let origin = incumbent.question.problem.scope.source.clone();
        let origin = Origin { label: "`--by`".into(), span: 0..0, source: origin };
        let own = Instance { score: Some((by.value.clone(), origin)), ..instance.clone() };
        let objection = invariance::objection_to_goal(&own, &generators, budget)?;
        objection.map_or(Ok(()), |objection| Err(Error::input(format!("the symmetry group {}", objection.words()))))?;
    }
    let objection = invariance::objection(instance, &generators, budget)?;
    incumbent.warnings.extend(objection.iter().map(|objection| {
        format!("the symmetry group {}, so an image of a counted board need not be a solution", objection.words())
    }));
    Ok(Some((group, objection.is_none())))
}

/// Finds the optimum of a count, if it has a goal. Breaks with the finish, if that leaves nothing to count, and
/// otherwise goes on with what the optimum assumes.
pub fn optimum_first(incumbent: &mut Incumbent, solver: &dyn Method) -> Result<ControlFlow<Finish, Vec<Assumption>>> {
    let instance = incumbent.question.instance()?;
    if instance.score.is_none() {
        return Ok(ControlFlow::Continue(Vec::new()));
    }
    let finish = solver.solve(incumbent)?;
    if let Finish::Counted(..) = finish {
        return Ok(ControlFlow::Break(finish));
    }
    let bound = incumbent.bound_of_best(finish)?;
    if incumbent.best().is_none() {
        let tally = Tally { by: instance.by.as_ref().map(|_| BTreeMap::new()), ..incumbent.tally.clone() };
        return Ok(ControlFlow::Break(Finish::Counted(tally, bound.basis())));
    }
    let assumes = bound.assumes().to_vec();
    incumbent.tighten_bound(bound)?;
    Ok(ControlFlow::Continue(assumes))
}

/// The optimum of a count that is being split, whose jobs count its boards.
pub fn optimum_of_split(incumbent: &mut Incumbent, solver: &dyn Method) -> Result<Option<i128>> {
    let question = incumbent.question;
    if question.problem.sense().is_none() {
        return Ok(None);
    }
    let mut own = Incumbent::holding(Question { command: Command::Solve, ..question }, solver.engine(), None);
    solver.solve(&mut own).and_then(|finish| own.bound_of_best(finish))?;
    incumbent.adopt(&own.to_partial())?;
    Ok(incumbent.whole_score())
}

/// For a count that is not going to be saved, although there may be a checkpoint.
pub fn note_unsaved(question: Question) -> Result<()> {
    if question.checkpoint.is_some() {
        question.refuse_inherited()?;
        let kept = "the checkpoint keeps only the best board and its bound: a count with a list, a limit or orbits cannot be saved";
        question.budget.report(Progress::Note(kept.to_owned()));
    }
    Ok(())
}
