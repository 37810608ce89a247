//! Counting solutions, or best boards, one by one.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::ControlFlow;

use dashu_int::UBig;
use itertools::Itertools;

use quadrille_check::bound::Basis;
use quadrille_check::cnf::{Branching, Cube, Lit};
use quadrille_check::recipes::instance::{self, Lowering};
use quadrille_check::store::{Recipe, RecipeName, Task, Unit};
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result, Stop};
use quadrille_model::ir::{Group, Instance, Mapping, Symmetries};
use quadrille_model::witness::Witness;
use quadrille_run::solvers::{self, SolveWithCuts, Verdict};
use quadrille_run::{
    Best, Divisible, Engine, Entrant, Finish, Incumbent, Partial, Prospect, Question, Racer, Tally, complete, cubes,
    race, symmetry,
};

use super::Sat;
use crate::classes::Namer;
use crate::counter::{self, Counts, counting_group, note_unsaved, optimum_first};

/// Solutions that are blocked by clauses at one time, before their part of the space is halved.
const BLOCKED: usize = 400;
/// The units of a count that keeps a checkpoint.
const CUBES: usize = 256;
const TIME_SLICE: u64 = 1 << 15;
/// Once it has met a few solutions, a solver expects as many more for each of them, up to so many.
const FEW_SOLUTIONS: f64 = 6.0;
const MORE_SOLUTIONS: f64 = 100.0;

pub fn count(incumbent: &mut Incumbent) -> Result<Finish> {
    let question = incumbent.question;
    let instance = question.instance()?;
    incumbent.warnings.extend(instance.warning.clone());
    let group = counting_group(instance, incumbent)?;
    let assumes = match optimum_first(incumbent, &Sat)? {
        ControlFlow::Break(finish) => return Ok(finish),
        ControlFlow::Continue(assumes) => assumes,
    };
    let score = incumbent.whole_score().filter(|_| instance.score.is_some());
    incumbent.engine = Engine::Sat;
    let finish = if question.checkpoint.is_some()
        && group.is_none()
        && !question.options.list
        && question.options.limit.is_none()
    {
        let recipe = match question.inherited().map(|saved| saved.task) {
            Some(Task::Enumeration { recipe, .. }) => recipe,
            _ => question.solving_recipe(),
        };
        let work = Enumeration::new(question, score, recipe)?;
        let mut found = Partial::default();
        let ended = complete(&work, CUBES, &mut found, incumbent);
        let finish = work.finish(&found, incumbent);
        ended.and(finish)?
    } else {
        note_unsaved(question)?;
        let visit = move |racer: &Racer| visit_all(question, score, group.as_ref(), racer);
        let entrant = Entrant::new(Engine::Sat, TIME_SLICE, visit).estimating().slow_to_set_up(instance.graph.len());
        race(incumbent, vec![entrant], None)?
    };
    Ok(match finish {
        Finish::Counted(tally, basis) if incumbent.engine != Engine::Frontier => {
            Finish::Counted(tally, basis.assuming(assumes))
        }
        finish => finish,
    })
}

fn visit_all(question: Question, score: Option<i128>, group: Option<&(Group, bool)>, racer: &Racer) -> Result<Finish> {
    let options = question.options;
    // Other racers may have shown that there are very many.
    let known = || racer.incumbent().solutions_to_visit();
    let question = Question { budget: racer.budget(), ..question };
    let work = Enumeration::up_to(question, score, question.solving_recipe(), group)?;
    let copies = work.copies.to_f64().value();
    let visited = Cell::new(0.0);
    let beat = |spent: u64| {
        let visited: f64 = visited.get();
        let guessed = if visited < FEW_SOLUTIONS { 0.0 } else { visited * visited.min(MORE_SOLUTIONS) };
        let expected = guessed.max(known() / copies).min(options.limit.map_or(f64::INFINITY, |limit| limit as f64));
        let each = spent as f64 / visited.max(1.0);
        let is_telling = expected >= FEW_SOLUTIONS && expected > visited;
        racer.beat_with(
            spent,
            if is_telling { Prospect::EndsAfter(each * (expected - visited)) } else { Prospect::Unknown },
        )
    };
    let namer = group.map(|(group, _)| Namer::new(group, racer.budget())).transpose()?;
    let mut seen = BTreeSet::new();
    let mut counts = Counts::new();
    let mut total = UBig::ZERO;
    let ended = enumerate(&work.lowering, &work.literals, Cube::new(), racer.budget(), &beat, &mut |values| {
        visited.set(visited.get() + 1.0);
        let name = match &namer {
            Some(namer) => namer.name(&work.instance.variables, &values, racer.budget())?,
            None => counter::name(work.instance, None, &values),
        };
        if group.is_some() {
            Tally::check_room(seen.len())?;
            if !seen.insert(name.clone()) {
                return Ok(());
            }
        }
        *counts.entry(counter::value_by(work.instance, &values)).or_default() += &work.copies;
        total += &work.copies;
        if options.list {
            return racer.incumbent().list_once(name, Witness::Values(values));
        }
        racer.incumbent().check_counted(Witness::Values(values))?;
        options.check_limit(&total).and_then(|()| racer.budget().check())
    });
    counter::finish(racer, ended, counts, work.basis)
}

/// The clauses of the solutions that have a score, or of all of them.
pub struct Enumeration<'a> {
    question: Question<'a>,
    instance: &'a Instance,
    score: Option<i128>,
    recipe: Recipe,
    lowering: Lowering<'a>,
    /// What tells solutions apart.
    literals: Vec<Lit>,
    /// How many solutions each one stands for.
    copies: UBig,
    basis: Basis,
}

impl<'a> Enumeration<'a> {
    pub fn new(question: Question<'a>, score: Option<i128>, recipe: Recipe) -> Result<Enumeration<'a>> {
        Enumeration::up_to(question, score, recipe, None)
    }

    fn up_to(
        question: Question<'a>,
        score: Option<i128>,
        recipe: Recipe,
        group: Option<&(Group, bool)>,
    ) -> Result<Enumeration<'a>> {
        let instance = question.instance()?;
        let (mut lowering, is_broken) =
            lower_up_to(instance, &recipe, group.filter(|_| recipe.symmetry), question.budget)?;
        lowering.require_score(instance, score)?;
        // A variable that nothing depends on only multiplies the count.
        let roots = instance.conjuncts().into_iter().map(|bit| quadrille_model::ir::Atom::Bit(bit.positive()));
        let goal = instance
            .goal()
            .into_iter()
            .chain(instance.by.as_ref().map(|by| &by.value))
            .flat_map(|goal| goal.terms())
            .map(|term| term.0);
        let mentioned = quadrille_model::ir::Supports::default().of_all(&instance.graph, roots.chain(goal));
        let matters =
            |&slot: &usize| group.is_some() || question.options.list || mentioned.binary_search(&(slot as u32)).is_ok();
        let (chosen, free): (Vec<usize>, Vec<usize>) = (0..instance.variables.shown_slots()).partition(matters);
        let literals = chosen.into_iter().flat_map(|slot| lowering.inputs.slots[slot].literals()).collect();
        let copies = free.into_iter().map(|slot| UBig::from(instance.variables.owner(slot).width())).product();
        let basis = instance::basis(is_broken);
        Ok(Enumeration { question, instance, score, recipe, lowering, literals, copies, basis })
    }
}

/// The constraints, with as much of a group broken as is known to keep them, and whether that is any of it. The group
/// comes with whether all of it does.
fn lower_up_to<'a>(
    instance: &Instance,
    recipe: &Recipe,
    group: Option<&(Group, bool)>,
    budget: &'a Budget,
) -> Result<(Lowering<'a>, bool)> {
    let mut graph = instance.graph.clone();
    let mut symmetries = Symmetries::default();
    let mut generators: Vec<Mapping> = Vec::new();
    match group {
        Some((Group::Listed(group), _)) => {
            symmetries = instance.declared_symmetries(budget)?;
            symmetries.slots.extend(instance.shown_to_hold(&mut graph, group.permutations.iter().cloned(), budget)?);
        }
        Some((Group::Unlisted(group), true)) => generators.clone_from(&group.generators),
        Some((Group::Unlisted(_), false)) => generators = instance.declared_mappings(),
        None => {}
    }
    let breaking = symmetry::break_group(instance, generators, budget)?;
    let mut lowering = instance::lower(instance, graph, recipe.name, budget)?;
    lowering.break_symmetries(&symmetries);
    lowering.keep_leaders(&breaking)?;
    Ok((lowering, !symmetries.is_empty() || !breaking.broken.is_empty()))
}

impl Divisible for Enumeration<'_> {
    fn task(&self) -> Task {
        Task::Enumeration { score: self.score.map(|score| score.to_string()), recipe: self.recipe.clone() }
    }

    fn units_for(&self, jobs: usize) -> usize {
        (cubes::CUBES_FOR_A_JOB * jobs).min(quadrille_model::limits::JOBS)
    }

    /// No solution is in two of lookahead's cubes, since they are the leaves of a tree over `literals`.
    fn plan(&self, count: usize, _: &mut Partial, budget: &Budget) -> Result<Vec<Unit>> {
        let branching = Branching::on(self.literals.clone());
        Ok(solvers::look_ahead(&self.lowering.cnf, &branching, count, budget)?
            .iter()
            .map(|cube| cubes::stored(cube))
            .collect())
    }

    fn run(&self, _: usize, unit: &Unit, found: &mut Partial, budget: &Budget) -> Result<()> {
        let cube = cubes::restore(unit, &self.lowering.cnf)?;
        let mut best = Best::new(self.score.unwrap_or_default(), []);
        enumerate(&self.lowering, &self.literals, cube, budget, &|_| Ok(()), &mut |values| {
            let mut incumbent = Incumbent::holding(self.question, Engine::Sat, None);
            *best.counts.entry(counter::value_by(self.instance, &values)).or_default() += &self.copies;
            incumbent.offer(Witness::Values(values))?;
            if incumbent.score().as_ref() != Some(&best.score) {
                return Err(Error::wrong("a board that was counted does not have the best value"));
            }
            Ok(())
        })?;
        *found = Partial::of(0, best);
        Ok(())
    }

    fn finish(&self, found: &Partial, incumbent: &mut Incumbent) -> Result<Finish> {
        incumbent.tally =
            Tally::of_counts(self.instance, found.best.values().flat_map(|best| best.counts.clone()).collect())?;
        Ok(Finish::Counted(incumbent.tally.clone(), self.basis.clone()))
    }
}

/// Every solution; `None` if there are more than `most`.
pub fn solutions(instance: &Instance, most: usize, budget: &Budget) -> Result<Option<Vec<Vec<i64>>>> {
    let lowering = instance::lower(instance, instance.graph.clone(), RecipeName::NEWEST, budget)?;
    let mut found = Vec::new();
    let literals = lowering.inputs.slots.iter().flat_map(instance::Input::literals).collect_vec();
    let ended = enumerate(&lowering, &literals, Cube::new(), budget, &|_| Ok(()), &mut |values| {
        found.push(values);
        if found.len() > most { Err(Error::stopped(Stop::SolutionLimit, "there are too many")) } else { budget.check() }
    });
    if found.len() > most { Ok(None) } else { ended.map(|()| Some(found)) }
}

/// Visits each solution of `cube` once, telling solutions apart by `literals` alone.
fn enumerate(
    lowering: &Lowering,
    literals: &[Lit],
    cube: Cube,
    budget: &Budget,
    beat: &dyn Fn(u64) -> Result<()>,
    visit: &mut dyn FnMut(Vec<i64>) -> Result<()>,
) -> Result<()> {
    // Each fresh solver counts its effort from zero, and a solution costs some too, most of it in the referee.
    let spent = std::cell::Cell::new(0);
    let spend = |effort| beat(spent.replace(spent.get() + effort) + effort);
    let fresh = || {
        let mut before = 0;
        solvers::incremental_with_beat(budget, move |own| spend(own - std::mem::replace(&mut before, own)))
    };
    let mut solver = fresh();
    let mut own = lowering.clone();
    let mut since_fresh = 0;
    // Each part is a cube, with the solutions in it that have been visited.
    let mut parts: Vec<(Vec<Lit>, Vec<Vec<Lit>>)> = vec![(cube, Vec::new())];
    while let Some((cube, mut found)) = parts.pop() {
        if since_fresh > lowering.cnf.len() + 20 * BLOCKED {
            solver = fresh();
            own = lowering.clone();
            since_fresh = 0;
        }
        let switch = own.cnf.fresh();
        let mut blocked = 0;
        let assumptions = [&[switch], &cube[..]].concat();
        while found.len() < BLOCKED {
            found[std::mem::replace(&mut blocked, found.len())..]
                .iter()
                .for_each(|solution| own.cnf.add(solution.iter().map(|&lit| !lit).chain([!switch])));
            let Verdict::Satisfiable(assignment) = own.solve(&mut *solver, &assumptions)? else { break };
            found.push(literals.iter().map(|&lit| lit.negated_if(!assignment.holds(lit))).collect());
            visit(lowering.inputs.values(&assignment))?;
            spend(5 * own.cnf.len() as u64)?;
        }
        own.cnf.add([!switch]);
        since_fresh += blocked;
        let imbalance = |&at: &usize| {
            (2 * found.iter().filter(|solution| solution[at] == literals[at]).count()).abs_diff(found.len())
        };
        if let Some(at) = (0..literals.len()).filter(|_| found.len() >= BLOCKED).min_by_key(imbalance) {
            let (with, without) = found.into_iter().partition(|solution| solution[at] == literals[at]);
            parts.extend(
                [(literals[at], with), (!literals[at], without)]
                    .map(|(lit, found)| ([&cube[..], &[lit]].concat(), found)),
            );
        }
    }
    Ok(())
}
