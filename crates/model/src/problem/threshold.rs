//! The least value of a parameter at which a model has no solution, or at which it has one.
//!
//! The model at one value of the parameter is a *stage*, and a witness is a *chain* of solutions of stages.
//!
//! For `first_infeasible`, a chain has a solution for each stage from the default on. Its value is the next stage, which
//! the answer is therefore not below. If the model says that it is `monotone`, the last of those solutions is enough.
//! For `first_feasible`, a chain is one solution. Its value is that stage, which the answer is not above.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dashu_ratio::RBig;
use rayon::prelude::*;
use serde_json::Value;

use super::{Problem, Rules};
use crate::budget::Budget;
use crate::diagnostic::{Error, Result, Stop, unknown};
use crate::ir::Sense;
use crate::kinds::vars::Vars;
use crate::lang::{Item, Model, Reader};
use crate::limits;
use crate::witness::{Entries, Entry, Witness, rows};

/// The entry for the stages before the last. No variable can have this name.
const EARLIER: &str = "earlier boards";

/// How many of the latest stages are kept with what has been compiled of them.
const COMPILED_STAGES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sought {
    FirstInfeasible,
    FirstFeasible,
}

/// The threshold that a model's goal asks for, with its key.
pub(super) fn sought(document: &Item) -> Option<(Sought, &Item)> {
    let keys = [(Sought::FirstInfeasible, "first_infeasible"), (Sought::FirstFeasible, "first_feasible")];
    keys.into_iter().find_map(|(sought, key)| Some((sought, document.get("goal")?.get(key)?)))
}

pub struct Threshold {
    pub sought: Sought,
    /// Whether every stage beyond the threshold is assumed to be like the first of them.
    pub is_monotone: bool,
    /// The parameter, and its value in the first stage.
    pub name: String,
    pub first: i64,
    /// The rules of the first stage.
    pub vars: Vars,
    model: Model,
    stages: Mutex<BTreeMap<i64, Arc<Problem>>>,
    compiled: Mutex<VecDeque<(i64, Arc<Problem>)>>,
    /// For each stage, the last solution that the referee accepted. A chain is replayed each time that it grows.
    accepted: Mutex<BTreeMap<i64, Vec<i64>>>,
}

/// One solution of a chain.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    /// The value of the parameter.
    pub stage: i64,
    pub values: &'a [i64],
}

impl Link<'_> {
    /// The solution as a witness of its own stage.
    pub fn witness(self) -> Witness {
        Witness::Values(self.values.to_vec())
    }
}

/// A chain as a witness: for each link its stage, its length, and its values.
pub fn chain<'a>(links: impl IntoIterator<Item = Link<'a>>) -> Witness {
    let mut numbers = Vec::new();
    for Link { stage, values } in links {
        numbers.extend([stage, values.len() as i64]);
        numbers.extend_from_slice(values);
    }
    Witness::Values(numbers)
}

/// The reverse of [`chain`].
pub fn links(witness: &Witness) -> Result<Vec<Link<'_>>> {
    let malformed = || Error::wrong("this is not a chain of boards");
    let mut rest = witness.values()?;
    let mut links = Vec::new();
    while !rest.is_empty() {
        let &[stage, length, ref tail @ ..] = rest else { return Err(malformed()) };
        let length = usize::try_from(length).map_err(|_| malformed())?;
        let (values, later) = tail.split_at_checked(length).ok_or_else(malformed)?;
        links.push(Link { stage, values });
        rest = later;
    }
    Ok(links)
}

/// What a thread that panicked has left in a cache is still true.
fn lock<T>(cache: &Mutex<T>) -> MutexGuard<'_, T> {
    cache.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Threshold {
    pub(super) fn new(reader: &Reader, sought: Sought, item: &Item, vars: Vars) -> Result<Threshold> {
        let name = item.text()?;
        let model = reader.model.clone();
        let Some(&first) = model.params().get(name) else {
            return Err(item.error(unknown("parameter", name, model.params().keys().map(String::as_str))));
        };
        if let Some(other) = model.follower_of(name, reader.budget)? {
            return Err(item.error(format!("the default of `{other}` depends on `{name}`; make that a definition")));
        }
        Ok(Threshold {
            sought,
            is_monotone: model.document.require("goal")?.flag("monotone")?,
            name: name.to_owned(),
            first,
            vars,
            model,
            stages: Mutex::default(),
            compiled: Mutex::default(),
            accepted: Mutex::default(),
        })
    }

    pub fn sense(&self) -> Sense {
        if self.sought == Sought::FirstInfeasible { Sense::Maximize } else { Sense::Minimize }
    }

    /// Whether a chain has to have every stage, from the default on.
    pub fn needs_every_stage(&self) -> bool {
        self.sought == Sought::FirstInfeasible && !self.is_monotone
    }

    /// The stages that decide whether a chain reaches `score`. For `first_infeasible` all of them need a solution, and
    /// for `first_feasible` one does. A score that is no target is one more than that of a chain in hand.
    pub fn deciding_stages(&self, score: i128, is_target: bool) -> Range<i64> {
        let (end, is_one_enough) = match self.sought {
            Sought::FirstInfeasible => (score, self.is_monotone || !is_target),
            Sought::FirstFeasible => (1 - score, self.is_monotone),
        };
        let end = end.clamp(self.first.into(), i64::MAX.into()) as i64;
        let start = if is_one_enough { end.saturating_sub(1).max(self.first) } else { self.first };
        start..end
    }

    /// Says at which stage an error arose.
    pub fn blame(&self, stage: i64, error: Error) -> Error {
        error.context(format!("at {} = {stage}", self.name))
    }

    /// One stage, as a `[vars]` problem with no goal.
    pub fn read_stage(&self, stage: i64, budget: &Budget) -> Result<Problem> {
        if !(0..limits::STAGES).contains(&stage.saturating_sub(self.first)) || stage == i64::MAX {
            let message = format!("`{}` is tried at {} values, from its default up", self.name, limits::STAGES);
            return Err(Error::stopped(Stop::SizeLimit, message));
        }
        let model = self.model.clone().with_param(&self.name, stage)?;
        let problem = Problem::read(&model, budget).map_err(|error| self.blame(stage, error))?;
        let Rules::Threshold(threshold) = problem.rules else { unreachable!("only a parameter has changed") };
        Ok(Problem { rules: Rules::Vars(Box::new(threshold.vars)), ..problem })
    }

    /// The same, read once and kept.
    pub fn stage(&self, stage: i64) -> Result<Arc<Problem>> {
        if let Some(known) = lock(&self.stages).get(&stage) {
            return Ok(known.clone());
        }
        let problem = Arc::new(self.read_stage(stage, &Budget::unlimited())?);
        lock(&self.stages).insert(stage, problem.clone());
        Ok(problem)
    }

    /// The same for work that compiles it. The last stages are worked on several times, and all would fill the memory.
    pub fn stage_to_compile(&self, stage: i64, budget: &Budget) -> Result<Arc<Problem>> {
        let mut compiled = lock(&self.compiled);
        let known = compiled.iter().position(|own| own.0 == stage).and_then(|place| compiled.remove(place));
        let problem = match known {
            Some((_, problem)) => problem,
            None => Arc::new(self.read_stage(stage, budget)?),
        };
        compiled.push_front((stage, problem.clone()));
        compiled.truncate(COMPILED_STAGES);
        Ok(problem)
    }

    /// The referee's word on each of some solutions. It does not replay those that it has accepted already.
    pub fn replay_links(&self, links: &[Link], budget: &Budget) -> Vec<Result<()>> {
        let is_new =
            |&(_, link): &(usize, &Link)| lock(&self.accepted).get(&link.stage).is_none_or(|own| own != link.values);
        let new: Vec<(usize, &Link)> = links.iter().enumerate().filter(is_new).collect();
        let replay = |(place, &link): (usize, &Link)| (place, self.replay_link(link, budget));
        let mut verdicts = vec![Ok(()); links.len()];
        for (place, verdict) in new.into_par_iter().with_max_len(1).map(replay).collect::<Vec<_>>() {
            verdicts[place] = verdict;
        }
        verdicts
    }

    fn replay_link(&self, link: Link, budget: &Budget) -> Result<()> {
        self.stage(link.stage)?.check(link.witness(), budget).map_err(|error| self.blame(link.stage, error))?;
        lock(&self.accepted).insert(link.stage, link.values.to_vec());
        Ok(())
    }

    /// Solutions that do not make a whole chain can be legal, but have no value.
    pub(super) fn replay(&self, witness: &Witness, budget: &Budget) -> Result<Option<RBig>> {
        let links = links(witness)?;
        self.replay_links(&links, budget).into_iter().collect::<Result<()>>()?;
        let last = links.last().map(|link| link.stage);
        let value = match self.sought {
            Sought::FirstFeasible => Some(last.ok_or_else(|| Error::wrong("there is no board"))?),
            Sought::FirstInfeasible => {
                let is_whole = links.iter().zip(self.first..).all(|(link, stage)| link.stage == stage);
                (is_whole || self.is_monotone).then(|| last.map_or(self.first, |stage| stage + 1))
            }
        };
        Ok(value.map(RBig::from))
    }

    /// The last solution's entries, with its stage or with all the earlier solutions. `None` for the empty chain.
    pub(super) fn entries(&self, witness: &Witness) -> Option<Entries> {
        let links = links(witness).ok()?;
        let mut all = Vec::new();
        for link in &links {
            all.push(self.stage(link.stage).ok()?.entries(&link.witness())?);
        }
        let mut last = all.pop()?;
        if self.needs_every_stage() {
            last.0.push((EARLIER.to_owned(), Entry::Positions(all)));
        } else {
            last.0.push((self.name.clone(), Entry::Scalar(links.last()?.stage)));
        }
        Some(last)
    }

    pub(super) fn read_json(&self, json: &Value) -> Result<Witness> {
        if json.is_null() {
            return Ok(chain([]));
        }
        if !self.needs_every_stage() {
            let stage = rows::field(json, &self.name)?;
            return Ok(chain([Link { stage, values: self.stage(stage)?.read_json(json)?.values()? }]));
        }
        let earlier: Vec<Value> = rows::field(json, EARLIER)?;
        let mut solutions = Vec::new();
        for (own, stage) in earlier.iter().chain([json]).zip(self.first..) {
            let witness = self.stage(stage)?.read_json(own)?;
            solutions.push(witness.values()?.to_vec());
        }
        Ok(chain(solutions.iter().zip(self.first..).map(|(values, stage)| Link { stage, values })))
    }
}
