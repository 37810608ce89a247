//! A question as sweeps: one for each term of Burnside's sum.

use std::collections::BTreeMap;

use dashu_int::UBig;
use itertools::Itertools;

use quadrille_check::bound::{Basis, Bound};
use quadrille_model::board::Permutation;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::Instance;
use quadrille_model::witness::Witness;
use quadrille_run::{Best, Finish, Incumbent, Partial, Question, Tally};

use super::choose::{self, Choice};
use super::helpers;
use super::layer::Layer;
use super::mirror::{self, Mirrors};
use super::plan::Plan;
use super::saving::{Files, Saver};
use super::sweep::FrontierSweep;
use super::trace::{History, Paths};
use super::values::Values;
use crate::Pace;
use crate::automata::orbits::Term;

/// Mirror images take a second plan, so they are looked for only if the sweep costs this many times the first.
const WORTH_MIRRORS: f64 = 12.0;

/// Which boards of the best score are to be traced back.
#[derive(Clone, Copy)]
pub struct Tracing<'t> {
    pub boards: usize,
    /// Is asked, once that score is known, whether they are still wanted.
    pub is_needed: &'t dyn Fn(i128) -> Result<bool>,
}

impl Tracing<'_> {
    pub fn of(boards: usize) -> Tracing<'static> {
        Tracing { boards, is_needed: &|_| Ok(true) }
    }
}

pub struct Work<'a> {
    pub question: Question<'a>,
    pub instance: &'a Instance,
    pub counts: bool,
    /// The identity, whose plan is the chosen one, comes last.
    terms: Vec<Term>,
    pub choice: Choice,
    /// Those that merge mirror images.
    pub symmetries: Vec<Permutation>,
}

impl<'a> Work<'a> {
    pub fn new(question: Question<'a>, counts: bool, terms: Vec<Term>, choice: Choice) -> Result<Work<'a>> {
        Ok(Work { question, instance: question.instance()?, counts, terms, choice, symmetries: Vec::new() })
    }

    /// By the plan that the checkpoint has a layer of, or else by the cheapest.
    pub fn chosen(question: Question<'a>, counts: bool, terms: Vec<Term>, pace: &Pace) -> Result<Work<'a>> {
        let instance = question.instance()?;
        let seed = question.options.seed;
        let mut work = Work::new(question, counts, terms, choose::choose(instance, seed, pace)?)?;
        let was_begun = question.checkpoint.is_some_and(|checkpoint| checkpoint.had(&question.setting()));
        if was_begun
            && !work.is_saved(work.plan())
            && let Some(saved) = choose::find(instance, seed, pace, &|plan| work.is_saved(plan))?
        {
            work.choice = saved;
        }
        pace.outlook.set(work.choice.sweeping);
        // Saved work goes on as it began.
        let wants_mirrors = match Files::of(question, work.plan(), &work.start(work.plan())) {
            Some(files) if files.has_mirrored() => true,
            Some(files) if files.has_plain() => false,
            _ => work.choice.sweeping > WORTH_MIRRORS * work.choice.planning,
        };
        if wants_mirrors && work.boards_needed() == 0 && !question.options.list && !question.options.no_symmetry {
            work.find_symmetries(pace)?;
        }
        Ok(work)
    }

    pub fn find_symmetries(&mut self, pace: &Pace) -> Result<()> {
        let plan = self.plan();
        if plan.circuits.is_empty() && !plan.has_own_variables && !self.has_helpers() {
            let order = self.choice.route.order(self.instance, &Term::identity(&self.instance.variables))?;
            self.symmetries = mirror::symmetries(self.instance, &order, pace.budget)?;
        }
        Ok(())
    }

    pub fn plan(&self) -> &Plan {
        &self.choice.plan
    }

    pub fn is_saved(&self, plan: &Plan) -> bool {
        Files::of(self.question, plan, &self.start(plan)).is_some_and(|files| files.has_plain() || files.has_mirrored())
    }

    fn has_helpers(&self) -> bool {
        self.instance.variables.shown_slots() < self.instance.variables.slots()
    }

    pub fn start(&self, plan: &Plan) -> Layer {
        Layer::start(plan.words, Values::start(self.instance.score.is_some(), self.counts))
    }

    pub fn mirrors<'m>(&'m self, pace: &'m Pace<'m>) -> Result<Option<Mirrors<'m>>> {
        if self.symmetries.is_empty() {
            return Ok(None);
        }
        let order = self.choice.route.order(self.instance, &Term::identity(&self.instance.variables))?;
        Mirrors::new(self.instance, order, &self.symmetries, pace).map(Some)
    }

    /// How many boards have to be traced, if no list is.
    pub fn boards_needed(&self) -> usize {
        usize::from(!self.counts || self.instance.score.is_some())
    }

    /// Sweeps the chosen plan from `first` on.
    pub fn sweep_identity(&self, first: Layer, tracing: Tracing, pace: &Pace) -> Result<Partial> {
        let mirrors = if tracing.boards == 0 { self.mirrors(pace)? } else { None };
        self.sweep_plan(self.plan(), first, mirrors.as_ref(), tracing, pace)
    }

    /// The other terms are shared out in so many parts, of which this does one.
    pub fn sweep_other_terms(&self, part: usize, parts: usize, pace: &Pace) -> Result<Partial> {
        let mut found = Partial::default();
        for term in self.terms[..self.terms.len() - 1].iter().skip(part).step_by(parts) {
            let plan = Plan::new(self.instance, self.choice.route.order(self.instance, term)?, pace)?;
            let mut own = self.sweep_plan(&plan, self.start(&plan), None, Tracing::of(0), pace)?;
            own.best.values_mut().flat_map(|best| best.counts.values_mut()).for_each(|count| *count *= &term.weight);
            found.merge(own, usize::MAX);
        }
        Ok(found)
    }

    fn sweep_plan(
        &self,
        plan: &Plan,
        first: Layer,
        mirrors: Option<&Mirrors>,
        tracing: Tracing,
        pace: &Pace,
    ) -> Result<Partial> {
        if !self.counts || !self.has_helpers() {
            return self.sweep_states(plan, first, mirrors, tracing, pace);
        }
        let Some((score, counts)) = helpers::count(plan, &self.instance.variables, pace)? else {
            return Ok(Partial::default());
        };
        let counts = counts.into_iter().map(|(by, count)| (self.value_by(by), count)).collect();
        let mut found = Partial::of(0, Best { counts, ..Best::new(self.score(score), []) });
        if tracing.boards > 0 && (tracing.is_needed)(self.score(score))? {
            found.merge(self.sweep_states(plan, first.scores(), None, tracing, pace)?, usize::MAX);
        }
        Ok(found)
    }

    fn score(&self, gained: i64) -> i128 {
        i128::from(gained) + self.instance.goal().map_or(0, |goal| goal.offset)
    }

    fn value_by(&self, gained: i64) -> i64 {
        self.instance.by.as_ref().map_or(0, |by| gained.wrapping_add(by.value.offset as i64))
    }

    fn sweep_states(
        &self,
        plan: &Plan,
        mut layer: Layer,
        mirrors: Option<&Mirrors>,
        tracing: Tracing,
        pace: &Pace,
    ) -> Result<Partial> {
        let mut history = (tracing.boards > 0).then(|| History::new(&layer, pace.memory / 3));
        let mut saver = Saver::new(self.question, plan, &layer, mirrors.is_some());
        if let Some(saver) = &saver {
            saver.resume(&mut layer)?;
        }
        let mut sweep = FrontierSweep::new(plan, pace, true);
        sweep.mirrors = mirrors;
        sweep.is_main = std::ptr::eq(plan, self.plan());
        sweep.leaper.must_finish = saver.is_some();
        let swept = sweep.run(&mut layer, plan.sequence.len(), &mut |layer| {
            if let Some(saver) = &mut saver {
                saver.save_if_due(layer);
            }
            history.as_mut().map_or(0, |history| history.offer(layer))
        });
        if let Some(saver) = &mut saver {
            saver.save(&layer);
        }
        swept?;
        let nodes = sweep.visited;
        drop(sweep);

        let ends = (0..layer.states()).max_set_by_key(|&state| layer.values.score(state));
        let Some(&top) = ends.first() else { return Ok(Partial { nodes, ..Partial::default() }) };
        let score = self.score(layer.values.score(top));
        let mut best = Best::new(score, []);
        for &state in ends.iter().filter(|_| layer.values.limbs > 0) {
            let value = self.value_by(layer.key(state)[plan.words - 1] as i64);
            *best.counts.entry(value).or_default() += layer.values.count(state);
        }
        if let Some(history) = history
            && (tracing.is_needed)(score)?
        {
            let wanted = tracing.boards;
            let total = best.counts.values().sum::<UBig>();
            Tally::check_room(usize::try_from(total).unwrap_or(usize::MAX).min(wanted).saturating_sub(1))?;
            Paths::new(plan, history.after(&self.start(plan)), &layer, &ends, wanted, pace)?.each(|choices| {
                best.witnesses.insert(Witness::Values(plan.values(choices)));
                pace.spend(choices.len() as u64).map(|()| best.witnesses.len() < wanted)
            })?;
        }
        Ok(Partial { nodes, ..Partial::of(0, best) })
    }

    /// Whether each path through the plan is a solution that counts.
    pub fn is_plain_count(&self) -> bool {
        self.instance.score.is_none() && !self.has_helpers()
    }

    pub fn group_order(&self) -> UBig {
        self.terms.iter().map(|term| &term.weight).sum()
    }

    /// What the merged sweeps amount to. `incumbent` has been offered their board.
    pub fn conclusion(&self, found: &Partial, incumbent: &Incumbent) -> Result<Finish> {
        let best = found.best.get(&0);
        // Burnside's lemma holds only if the group preserves the rules.
        let basis = Basis::exhausted().using_symmetry(self.terms.len() > 1 || !self.symmetries.is_empty());
        if self.instance.score.is_some() && incumbent.score() != best.map(|best| best.score.clone()) {
            return Err(Error::wrong("the frontier's optimum is not the value of the best board"));
        }
        if !self.counts {
            return Ok(match best {
                _ if incumbent.is_satisfied() => Finish::Satisfied,
                Some(best) => Finish::Bounded(Bound::at_most(best.score.clone(), &basis)),
                None => Finish::Bounded(Bound::no_solution(&basis)),
            });
        }
        let order = self.group_order();
        let sums = best.iter().flat_map(|best| &best.counts);
        if sums.clone().any(|(_, sum)| sum % &order != UBig::ZERO) {
            return Err(Error::wrong("the symmetric solutions do not add up to whole classes"));
        }
        let counts: BTreeMap<i64, UBig> = sums.map(|(&value, sum)| (value, sum / &order)).collect();
        let group_order = self.question.options.up_to_symmetry.then_some(order);
        Ok(Finish::Counted(Tally { group_order, ..Tally::of_counts(self.instance, counts)? }, basis))
    }
}
