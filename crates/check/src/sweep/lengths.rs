//! The count or the optimum of a strip, at any length.
//!
//! The lengths fall into *classes* by their remainders. Past a first length, each class is some graphs that are gone
//! round again and again. The boards before that are swept one by one.

use std::collections::BTreeMap;

use dashu_int::UBig;
use itertools::Itertools;

use quadrille_model::board::Lattice;
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::Form;
use quadrille_model::limits;
use quadrille_model::problem::Problem;

use super::board::{Sweeps, lengthwise};
use super::classes::{Twist, combined, twists};
use super::margins::Margins;
use super::matrix::Matrix;
use super::order::Unrolled;
use super::transfer::{Transfer, counted, endings};
use super::unroll::Board;
use super::{Asked, Best, Room};
use crate::store::sweep::{Regime, Sweep};

/// The sweeps of one class of lengths.
pub struct Class {
    /// The parameter's value for the sweeps as they are.
    pub first: i64,
    pub form: Form,
    pub blocks: i64,
    twists: Vec<Twist>,
    pub sweeps: Vec<Unrolled>,
}

impl Class {
    /// The members of the group that it is counted up to.
    pub fn group_order(&self) -> UBig {
        self.twists
            .iter()
            .filter_map(|twist| if let Twist::Fixed(_, weight) = twist { Some(weight) } else { None })
            .sum()
    }
}

/// A strip, with the sweeps of all its classes.
pub struct Strip {
    pub name: String,
    pub asked: Asked,
    /// The distance between the lengths of one class.
    pub stride: i64,
    /// By remainder.
    pub classes: Vec<Class>,
}

/// The least period with which the board's symmetries repeat. It refuses a group that changes with the length.
fn period_of_group(problem: &Problem, form: &Form) -> Result<i64> {
    let document = &problem.model.document;
    if let Some(item) = document.get("board").and_then(|board| board.get("where")) {
        return Err(item.error("with `where`, the symmetries of the board may change with its length"));
    }
    if let Some(item) = document.get("symmetry").and_then(|table| table.get("indices")) {
        return Err(item.error("`--for-all` cannot count up to `indices`"));
    }
    if let Some(item) = document.get("symmetries") {
        return Err(item.error("`--for-all` cannot count up to these"));
    }
    if let Some(item) = document.get("board").and_then(|board| board.get("graph")) {
        return Err(item.error("the automorphisms of a graph may change with its length"));
    }
    if let Some(flips) = problem.vars().flips.first() {
        return Err(flips.origin.blame(Error::input("`--for-all` cannot count these up to symmetry")));
    }
    let (Some(frame), Some(along)) = (problem.board.frame(), form.along) else { return Ok(1) };
    if frame.wrap[along] {
        let why = "a ring has more symmetries the longer it is, so its classes follow no linear recurrence";
        return Err(document.require("board")?.require("wrap")?.error(why));
    }
    // A mirror of a slanted cylinder turns each column by another amount.
    let is_slanted = matches!(problem.board.lattice, Lattice::Hex | Lattice::Triangle) && problem.board.wraps();
    Ok(if is_slanted { 2 * i64::from(frame.size.0[1 - along].max(1)) } else { 1 })
}

impl Strip {
    pub fn new(problem: &Problem, name: &str, asked: Asked, budget: &Budget) -> Result<Strip> {
        let strip = problem.as_strip(name)?;
        let forms = match asked.up_to_symmetry {
            true => strip.forms(period_of_group(problem, &strip.forms(1, budget)?[0])?, budget)?,
            false => strip.any_forms(budget)?,
        };
        let period = forms.len() as i64;
        // A board that is folded in two grows by a block at each side.
        let parities = if asked.up_to_symmetry { 2 } else { 1 };
        let mut classes = Vec::new();
        for (parity, (form, residue)) in (0..parities).cartesian_product(forms.iter().zip(0..)) {
            let (middle, least) = match asked.up_to_symmetry {
                true => folded_size(form, problem),
                false => plain_size(form),
            };
            let blocks = least + (parity - least).rem_euclid(parities);
            let first = period * blocks + residue;
            let own = problem.at(name, first, budget)?;
            let board = Board { form, variables: &own.vars().variables, blocks };
            let twists = twists(&own, asked.up_to_symmetry, budget)?;
            let sweeps = twists.iter().map(|twist| board.unroll(twist, Some(middle), budget)).try_collect()?;
            classes.push(Class { first, form: form.clone(), blocks, twists, sweeps });
        }
        Ok(Strip { name: name.to_owned(), asked, stride: period * parities, classes })
    }

    pub fn sweeps(&self) -> impl Iterator<Item = &Sweep> {
        self.classes.iter().flat_map(|class| &class.sweeps).map(|unrolled| &unrolled.sweep)
    }

    /// The number of a length's class, and how many strides it lies past the first. `None` for a length before that.
    pub fn place(&self, length: i64) -> Option<(usize, usize)> {
        let class = length.rem_euclid(self.stride) as usize;
        let past = usize::try_from(length.checked_sub(self.classes[class].first)?).ok()?;
        Some((class, past / self.stride as usize))
    }
}

/// The block to be repeated, and the least number of blocks.
fn plain_size(form: &Form) -> (i64, i64) {
    let Margins { head, tail, .. } = Margins::of(form);
    (head, form.least_blocks.max(head + 1 + tail))
}

/// The same where the strip may be folded or reversed, and so has each end beside the other.
fn folded_size(form: &Form, problem: &Problem) -> (i64, i64) {
    let Margins { head, tail, spread } = Margins::of(form);
    // The image of an index begins where the index ends, and the last block need not end where the board does.
    let slack = form.slack / form.columns + 2;
    let middle = head.max(tail) + slack;
    // A board that is about as wide as it is long has more symmetries.
    let across = problem.board.frame().into_iter().flat_map(|frame| frame.size.0.into_iter().enumerate());
    let widest =
        across.filter(|&(axis, _)| Some(axis) != form.along).map(|(_, side)| i64::from(side)).max().unwrap_or(0);
    (middle, form.least_blocks.max(2 * (middle + 1 + spread + slack)).max(widest / form.columns + slack + 1))
}

/// The results of one sweep, with more and more middles.
struct Series {
    transfer: Transfer,
    /// The laps that one stride adds.
    laps: usize,
    /// The width of a matrix that gives the results.
    states: usize,
    runner: Runner,
    /// By strides.
    results: Vec<Best>,
    /// What the results take.
    bytes: usize,
}

enum Runner {
    Graph { now: Vec<Best>, endings: Vec<Best> },
    Matrix { now: Vec<UBig>, matrix: Matrix },
}

impl Series {
    fn new(unrolled: &Unrolled, asked: Asked, room: Room) -> Result<Series> {
        let transfer = Transfer::new(&unrolled.sweep, asked.counts, room)?;
        let now = counted(&transfer.head(), vec![Best::START], asked.counts);
        let endings = endings(&transfer.tail(), now.len(), asked.counts);
        let laps = if asked.up_to_symmetry && !unrolled.is_folded { 2 } else { 1 };
        Ok(Series {
            states: transfer.states,
            transfer,
            laps,
            runner: Runner::Graph { now, endings },
            results: Vec::new(),
            bytes: 0,
        })
    }

    /// For a count with no goal.
    fn merge_states(&mut self, room: Room) -> Result<()> {
        let Runner::Graph { now, endings } = &self.runner else { return Ok(()) };
        let ways = |bests: &[Best]| bests.iter().map(|best| best.ways.clone()).collect();
        let matrix = Matrix::new(ways(now), &self.transfer.lap(), ways(endings), room)?;
        self.states = matrix.len();
        // The matrix of a wide strip is dense, and then a lap of the graph is the quicker way to the same terms.
        if 2 * matrix.entries() < self.transfer.lap().iter().map(|layer| layer.edges.len()).sum() {
            self.runner = Runner::Matrix { now: matrix.start.clone(), matrix };
        }
        Ok(())
    }

    fn result(&mut self, strides: usize, counts: bool, room: Room) -> Result<Best> {
        let budget = room.budget;
        while self.results.len() <= strides {
            for _ in 0..if self.results.is_empty() { 0 } else { self.laps } {
                budget.check()?;
                match &mut self.runner {
                    Runner::Graph { now, .. } => *now = counted(&self.transfer.lap(), std::mem::take(now), counts),
                    Runner::Matrix { now, matrix } => *now = matrix.times(now, budget)?,
                }
            }
            let mut result = Best::default();
            match &self.runner {
                Runner::Graph { now, endings } => {
                    for (own, ending) in now.iter().zip(endings) {
                        result.absorb(&Best { score: own.score, ways: &own.ways * &ending.ways }, ending.score, counts);
                    }
                }
                Runner::Matrix { now, matrix } => result.ways = matrix.term(now),
            }
            self.bytes += size_of::<Best>() + size_of_val(result.ways.as_words());
            room.check(self.bytes, &|| format!("a list of {} terms", self.results.len()))?;
            self.results.push(result);
        }
        Ok(self.results[strides].clone())
    }
}

/// A strip with the graphs of its sweeps. After an error it must not be asked again.
pub struct Lengths {
    pub strip: Strip,
    /// For each class, one for each sweep.
    series: Vec<Vec<Series>>,
    /// The lengths before the classes begin.
    early: BTreeMap<i64, Best>,
}

/// What is known of all the terms from some length on, without a look at them.
pub struct Horizon {
    pub from: i64,
    /// For a count, they follow a linear recurrence of at most this order.
    /// For an optimum, those that lie this far apart lie on a line, or are all infeasible.
    pub reach: i64,
}

impl Lengths {
    pub fn new(strip: Strip, room: Room) -> Result<Lengths> {
        let of_class = |class: &Class| class.sweeps.iter().map(|sweep| Series::new(sweep, strip.asked, room)).collect();
        let series = strip.classes.iter().map(of_class).collect::<Result<_>>()?;
        Ok(Lengths { strip, series, early: BTreeMap::new() })
    }

    pub fn transfers(&self) -> impl Iterator<Item = &Transfer> {
        self.series.iter().flatten().map(|series| &series.transfer)
    }

    /// The graph of all the solutions of a class.
    pub fn plain_transfer(&self, class: usize) -> &Transfer {
        &self.series[class][0].transfer
    }

    /// The most states that one of its matrices has.
    pub fn states(&self) -> usize {
        self.series.iter().flatten().map(|series| series.states).max().unwrap_or(0)
    }

    /// `problem` is the strip's, at any length.
    pub fn at(&mut self, problem: &Problem, length: i64, room: Room) -> Result<Best> {
        let asked = self.strip.asked;
        let named = |error: Error| error.context(format!("{} = {length}", self.strip.name));
        let Some((class, strides)) = self.strip.place(length) else {
            if !self.early.contains_key(&length) {
                let own = problem.at(&self.strip.name, length, room.budget).map_err(named)?;
                let sweeps =
                    Sweeps::new(&own, &lengthwise(&own.vars().variables), asked, room.budget).map_err(named)?;
                self.early.insert(length, sweeps.run(room).map_err(named)?);
            }
            return Ok(self.early[&length].clone());
        };
        if length > limits::THEOREM_TERMS {
            return Err(Error::too_large("the length", limits::THEOREM_TERMS, "in a theorem"));
        }
        let results = self.series[class].iter_mut().map(|series| series.result(strides, asked.counts, room));
        combined(&self.strip.classes[class].twists, &results.collect::<Result<Vec<_>>>()?).map_err(named)
    }

    /// Whether each sweep needs a regime. Only a count with no goal does not.
    pub fn needs_regimes(&self, problem: &Problem) -> bool {
        !self.strip.asked.counts || problem.sense().is_some()
    }

    /// Checks the regimes, where those are needed, and says what follows.
    pub fn horizon(&mut self, problem: &Problem, regimes: &[Regime], room: Room) -> Result<Horizon> {
        let stride = self.strip.stride;
        let from = self.strip.classes.iter().map(|class| class.first).max().unwrap_or(0);
        if !self.needs_regimes(problem) && regimes.is_empty() {
            // By Cayley and Hamilton, each series has a recurrence that is no longer than its matrix is wide.
            let mut order = 0;
            for series in self.series.iter_mut().flatten() {
                series.merge_states(room)?;
                order += series.states as i64;
            }
            return Ok(Horizon { from, reach: stride * order });
        }
        if self.strip.asked.up_to_symmetry {
            return Err(Error::input("`--for-all` cannot count the best boards up to symmetry"));
        }
        if !self.needs_regimes(problem) || regimes.len() != self.series.len() {
            return Err(Error::wrong("the regimes do not fit the sweeps"));
        }
        let too_long = || Error::too_large("the regime", limits::THEOREM_TERMS, "lengths");
        let mut horizon = Horizon { from, reach: 1 };
        for (transfer, &regime) in self.transfers().zip(regimes) {
            let period = stride * i64::from(regime.period);
            let steady = from + stride * i64::from(regime.settles) + period;
            if steady > limits::THEOREM_TERMS {
                return Err(too_long());
            } else if !transfer.has_regime(regime, room.budget)? {
                return Err(Error::wrong("the best scores do not settle as the regime says"));
            }
            horizon.from = horizon.from.max(steady);
            horizon.reach = match self.strip.asked.counts {
                // After one period the same paths are best in each, so one matrix counts them.
                true => horizon.reach + period * transfer.states as i64,
                false => horizon.reach / quadrille_model::ir::gcd(horizon.reach.into(), period.into()) as i64 * period,
            };
            if horizon.reach > limits::THEOREM_TERMS {
                return Err(too_long());
            }
        }
        Ok(horizon)
    }
}
