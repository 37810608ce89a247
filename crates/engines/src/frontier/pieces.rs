//! Parts of an instance, solved exactly: with the rest fixed, for a better board; and with the rest ignored, for a bound.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;

use quadrille_model::board::Cell;
use quadrille_model::diagnostic::{Cause, Result};
use quadrille_model::ir::{Atom, Instance, Linear, Root, Supports, Wide};
use quadrille_model::sorting::Arranged;
use quadrille_run::Question;

use super::choose::choose;
use super::layer::Layer;
use super::plan::Plan;
use super::sweep::FrontierSweep;
use super::trace::{History, Paths};
use super::values::Values;
use crate::Pace;
use crate::automata::orbits::Term;
use crate::automata::order::{Order, VariableOrder, variable_orders};

/// The most memory for one neighbourhood, which also bounds its time.
const NEIGHBOURHOOD_BYTES: usize = 3 << 20;
/// A rule on more slots than this is left out of a part, rather than widening it.
const LOCAL: usize = 16;

/// Where each slot lies: at its first cell, or if there is no board, by its place in its array.
fn spots(instance: &Instance) -> Vec<Cell> {
    let variables = &instance.variables;
    let own = |slot: usize| Cell::flat(0, (slot - variables.owner(slot).slots.start) as i32);
    (0..variables.slots()).map(|slot| variables.cells_of(slot).into_iter().min().unwrap_or(own(slot))).collect()
}

pub struct Neighbourhoods<'a> {
    instance: &'a Instance,
    spots: Vec<Cell>,
    variable_orders: Vec<VariableOrder>,
    /// The share of the slots to free. It follows what can be afforded.
    share: f64,
}

impl<'a> Neighbourhoods<'a> {
    pub fn new(instance: &'a Instance) -> Neighbourhoods<'a> {
        Neighbourhoods {
            instance,
            spots: spots(instance),
            variable_orders: variable_orders(instance).take(2).collect(),
            share: 0.2,
        }
    }

    /// The best solution that differs from `board` only in a random strip or window, and the effort that it took.
    pub fn improve(&mut self, question: Question, board: &[i64], rng: &mut Rng) -> Result<(Option<Vec<i64>>, u64)> {
        let mut pace = Pace::new(question, question.budget, 1, None);
        pace.memory = pace.memory.min(NEIGHBOURHOOD_BYTES);
        let (across, centre) = (rng.usize(..self.variable_orders.len()), self.spots[rng.usize(..board.len())]);
        let stretch = [1, 2, 1000][rng.usize(..3)];
        let distance = |&slot: &usize| {
            let gap = (self.spots[slot] - centre).0.map(i32::abs);
            (stretch * gap[across]).max(gap[1 - across]).max(gap[2])
        };
        let mut fixed = board.iter().copied().map(Some).collect_vec();
        let freed = (0..board.len()).arranged_by_key(distance).take((self.share * board.len() as f64).ceil() as usize);
        freed.for_each(|slot| fixed[slot] = None);
        let solved = || {
            let order = Order::fixing(
                self.instance,
                &self.variable_orders[across],
                &Term::identity(&self.instance.variables),
                &fixed,
            )?;
            let plan = Plan::new(self.instance, order, &pace)?;
            let mut layer = Layer::start(plan.words, Values::start(true, false));
            let (mut history, mut best) = (History::new(&layer, 16 * NEIGHBOURHOOD_BYTES), None);
            FrontierSweep::new(&plan, &pace, false).run(&mut layer, plan.sequence.len(), &mut |layer| {
                history.offer(layer);
                0
            })?;
            let end = (0..layer.states()).max_by_key(|&state| layer.values.score(state));
            Paths::new(&plan, history, &layer, end.as_slice(), 1, &pace)?
                .each(|choices| Ok(best.replace(plan.values(choices)).is_some()))?;
            Result::<_>::Ok(best)
        };
        let found = match solved() {
            Err(error) if error.is_stop() || error.cause() == Cause::TooLarge => {
                question.budget.check().map(|()| None)?
            }
            found => found?,
        };
        self.share =
            if found.is_some() && pace.spent() < 300_000 { (self.share * 1.15).min(1.0) } else { self.share * 0.75 };
        Ok((found, pace.spent()))
    }
}

/// Bounds on a score, as the sum of the optima of its parts. Each part keeps only the rules that lie within it.
pub struct Strips {
    /// Its roots and score are those of the part in hand.
    part: Instance,
    roots: Vec<(Root, Vec<u32>)>,
    terms: Vec<((Atom, Wide), Vec<u32>)>,
    offset: Wide,
    /// For each slot, its line across the board, counted from 0.
    lines: Vec<usize>,
}

impl Strips {
    pub fn new(instance: &Instance, score: &Linear) -> Strips {
        let (mut supports, origin) =
            (Supports::default(), instance.score.as_ref().map(|score| &score.1).expect("there is a score"));
        let mut support = |atom| supports.of(&instance.graph, atom).to_vec();
        let root = |bit| Root { name: String::new(), bit, origin: origin.clone() };
        let roots =
            instance.conjuncts().into_iter().map(|bit| (root(bit), support(Atom::Bit(bit.positive())))).collect();
        let terms = score.terms().iter().map(|&term| (term, support(term.0))).collect();
        let spots = spots(instance);
        let order = spots.iter().map(|spot| (spot.z(), spot.y())).arranged().dedup().collect_vec();
        let lines = spots.iter().map(|spot| order.partition_point(|&line| line < (spot.z(), spot.y()))).collect();
        Strips { part: Instance { by: None, ..instance.clone() }, roots, terms, offset: score.offset, lines }
    }

    pub fn lines(&self) -> usize {
        self.lines.iter().max().map_or(0, |last| last + 1)
    }

    /// The bound from strips of at most `height` lines; `None` if one has no solution. With a margin, a strip also has
    /// the small rules that reach out of it.
    pub fn bound(&mut self, height: usize, has_margin: bool, pace: &Pace) -> Result<Option<Wide>> {
        let (lines, count) = (self.lines(), self.lines().div_ceil(height));
        let strip_of = |slot: &u32| self.lines[*slot as usize] * count / lines;
        let only_strip = |slots: &[u32]| slots.iter().map(strip_of).all_equal_value().ok();
        let (mut own_terms, mut own_roots, mut spread) =
            (BTreeMap::<_, Vec<_>>::new(), vec![Vec::new(); count], Vec::new());
        for (term, slots) in &self.terms {
            match only_strip(slots).or(slots.first().map(strip_of).filter(|_| slots.len() <= LOCAL)) {
                Some(strip) => own_terms.entry(strip).or_default().push(*term),
                None => spread.push(*term),
            }
        }
        pace.spend(self.roots.len() as u64)?;
        for (root, slots) in &self.roots {
            let strips = if has_margin && slots.len() <= LOCAL {
                slots.iter().map(strip_of).unique().collect()
            } else {
                Vec::from_iter(only_strip(slots))
            };
            strips.into_iter().for_each(|strip| own_roots[strip].push(root.clone()));
        }
        // What depends on the whole board, such as a maximum, is bounded by any one strip.
        let spread = (!spread.is_empty()).then_some((count / 2, spread));
        let (mut total, mut variable_order) = (self.offset, None);
        for (strip, terms) in own_terms.into_iter().chain(spread) {
            self.part.roots.clone_from(&own_roots[strip]);
            self.part.score.iter_mut().for_each(|score| score.0 = Linear::new(terms.clone(), 0));
            let plan = match &variable_order {
                Some(variable_order) => Plan::new(
                    &self.part,
                    Order::new(&self.part, variable_order, &Term::identity(&self.part.variables))?,
                    pace,
                )?,
                None => {
                    let choice = choose(&self.part, 0, pace)?;
                    variable_order = Some(choice.route.variable_order);
                    choice.plan
                }
            };
            let mut layer = Layer::start(plan.words, Values::start(true, false));
            FrontierSweep::new(&plan, pace, true).run(&mut layer, plan.sequence.len(), &mut |_| 0)?;
            let Some(best) = (0..layer.states()).map(|state| layer.values.score(state)).max() else { return Ok(None) };
            total += Wide::from(best);
        }
        Ok(Some(total))
    }
}
