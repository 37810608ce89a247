//! One strip, cell by cell; and the way back from its counts to single shapes.

use std::collections::hash_map::Entry;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use quadrille_model::board::Cell;
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result, Stop};

use super::bound::cells_needed;
use super::state::{Spot, State, Strip};
use crate::judge::Ruling;

/// Where no state follows.
const NOWHERE: u32 = u32::MAX;

/// The numbers of cells that a state is reached with and can still finish from, and where their counts begin.
#[derive(Clone, Copy)]
struct Sizes {
    least: u8,
    most: u8,
    first: u32,
}

impl Sizes {
    fn place(self, size: u8) -> Option<usize> {
        (self.least..=self.most).contains(&size).then(|| self.first as usize + usize::from(size - self.least))
    }
}

#[derive(Clone, Default)]
struct Layer {
    states: Vec<State>,
    sizes: Vec<Sizes>,
    counts: Vec<u128>,
}

/// For each state of a layer, the next one if the cell is left empty and if it is filled.
type Targets = Vec<[u32; 2]>;

fn too_many() -> Error {
    Error::too_large("the count", "2^128", "shapes in one box")
}

impl Layer {
    fn start() -> Layer {
        Layer { states: vec![State::default()], sizes: vec![Sizes { least: 0, most: 0, first: 0 }], counts: vec![1] }
    }

    fn bytes(&self) -> usize {
        self.states.len() * (size_of::<State>() + size_of::<Sizes>()) + self.counts.len() * size_of::<u128>()
    }

    fn count(&self, state: usize, size: u8) -> u128 {
        self.sizes[state].place(size).map_or(0, |place| self.counts[place])
    }

    fn next(&self, strip: &Strip, spot: &Spot, budget: &Budget) -> Result<(Layer, Targets)> {
        let mut next = Layer::default();
        let mut numbers = FxHashMap::with_capacity_and_hasher(self.states.len() * 5 / 4, Default::default());
        let mut targets = Vec::with_capacity(self.states.len());
        for (&state, sizes) in self.states.iter().zip(&self.sizes) {
            budget.check_at(targets.len() as u64)?;
            targets.push([false, true].map(|is_filled| {
                let least = sizes.least + u8::from(is_filled);
                let target = strip
                    .next(state, spot, is_filled)
                    .and_then(|state| next.reach(strip, spot, numbers.entry(state), least));
                target.unwrap_or(NOWHERE)
            }));
        }
        let mut places: u32 = 0;
        for sizes in &mut next.sizes {
            sizes.first = places;
            let full = || Error::stopped(Stop::Memory, "a layer of the sweep has too many states");
            places = places.checked_add(u32::from(sizes.most - sizes.least) + 1).ok_or_else(full)?;
        }
        next.counts = vec![0; places as usize];
        for (sizes, own) in self.sizes.iter().zip(&targets) {
            for (&target, added) in own.iter().zip(0..).filter(|own| *own.0 != NOWHERE) {
                let theirs = next.sizes[target as usize];
                let from = usize::from(sizes.least + added - theirs.least);
                let sums = &mut next.counts[theirs.first as usize..][from..=usize::from(theirs.most - theirs.least)];
                let counts = &self.counts[sizes.first as usize..][..=usize::from(sizes.most - sizes.least)];
                for (sum, &count) in sums.iter_mut().zip(counts) {
                    *sum = sum.checked_add(count).ok_or_else(too_many)?;
                }
            }
        }
        Ok((next, targets))
    }

    /// Takes out the shapes that have all their cells, and gives their counts by state. Only a state that needs no more
    /// cells has a count for that size.
    fn take_whole(&mut self, strip: &Strip) -> Vec<(usize, u128)> {
        let places =
            self.sizes.iter().enumerate().filter_map(|(state, own)| Some((state, own.place(strip.size as u8)?)));
        places.map(|(state, place)| (state, std::mem::take(&mut self.counts[place]))).filter(|own| own.1 > 0).collect()
    }

    /// The number of a state that is reached with `least` cells. `None` if it cannot be finished from there.
    #[inline]
    fn reach(&mut self, strip: &Strip, spot: &Spot, entry: Entry<State, u32>, least: u8) -> Option<u32> {
        match entry {
            Entry::Occupied(known) => {
                let sizes = &mut self.sizes[*known.get() as usize];
                sizes.least = sizes.least.min(least);
                (least <= sizes.most).then_some(*known.get())
            }
            Entry::Vacant(new) => {
                let most = strip.size.checked_sub(cells_needed(strip, *new.key(), spot)?)? as u8;
                if least > most {
                    return None;
                }
                self.states.push(*new.key());
                self.sizes.push(Sizes { least, most, first: 0 });
                Some(*new.insert(self.states.len() as u32 - 1))
            }
        }
    }
}

/// The whole shapes that end at one cell, with one state.
pub struct Ending {
    pub length: usize,
    /// The place of that cell in its row.
    step: usize,
    pub cycles: usize,
    pub holes: usize,
    number: usize,
    pub count: u128,
}

/// The shapes of one ending, as they are or with rows and columns exchanged.
pub struct Batch {
    pub ending: usize,
    pub is_transposed: bool,
    pub ruling: Ruling,
}

pub struct Swept<'a> {
    pub strip: &'a Strip,
    pub endings: Vec<Ending>,
    /// The layer before each row, if shapes are to be traced back.
    rows: Vec<Layer>,
    pub visited: u64,
}

/// A shape that has been followed back to some state.
struct Trace {
    /// The row and the step of its last cell.
    end: (usize, usize),
    is_transposed: bool,
    state: usize,
    /// The cells before that state.
    size: u8,
    /// Among the ways to reach it with so many.
    rank: u128,
    cells: Vec<Cell>,
}

impl<'a> Swept<'a> {
    pub fn new(strip: &'a Strip, keeps_rows: bool, memory: usize, budget: &Budget) -> Result<Swept<'a>> {
        let mut swept = Swept { strip, endings: Vec::new(), rows: Vec::new(), visited: 0 };
        let mut layer = Layer::start();
        for length in 1..=*strip.lengths.end() {
            if keeps_rows {
                swept.rows.push(layer.clone());
            }
            for (step, spot) in strip.spots(length - 1).enumerate() {
                // A step holds two layers and an index, and a trace a whole row.
                let layers = if keeps_rows { 2 * strip.width + 4 } else { 4 };
                if swept.bytes() + layers * layer.bytes() > memory {
                    let message = format!(
                        "a sweep of {} states outgrew the {} MB that it may take",
                        layer.states.len(),
                        memory >> 20
                    );
                    return Err(Error::stopped(Stop::Memory, message));
                }
                swept.visited += layer.states.len() as u64;
                layer = layer.next(strip, &spot, budget)?.0;
                for (number, count) in layer.take_whole(strip) {
                    let state = layer.states[number];
                    let holes = strip.holes_at_end(state, &spot);
                    swept.endings.push(Ending { length, step, cycles: state.cycles.into(), holes, number, count });
                }
            }
        }
        Ok(swept)
    }

    pub fn bytes(&self) -> usize {
        self.rows.iter().map(Layer::bytes).sum()
    }

    /// For each batch and rank among its shapes, the cells in their standard place.
    pub fn shapes(&self, wanted: &[(&Batch, u128)], budget: &Budget) -> Result<Vec<Vec<Cell>>> {
        let begin = |&(&Batch { ending, is_transposed, .. }, rank): &(&Batch, u128)| {
            let Ending { length, step, number, .. } = self.endings[ending];
            let size = self.strip.size as u8;
            Trace { end: (length - 1, step), is_transposed, state: number, size, rank, cells: Vec::new() }
        };
        let lattice = self.strip.piece.lattice();
        let mut traces = wanted.iter().map(begin).collect_vec();
        for row in (0..traces.iter().map(|trace| trace.end.0 + 1).max().unwrap_or(0)).rev() {
            let mut steps = Vec::new();
            let mut layer = self.rows[row].clone();
            for spot in self.strip.spots(row) {
                let (mut next, targets) = layer.next(self.strip, &spot, budget)?;
                next.take_whole(self.strip);
                steps.push((spot, std::mem::replace(&mut layer, next), targets));
            }
            for (step, (spot, layer, targets)) in steps.iter().enumerate().rev() {
                let begun = traces.iter_mut().filter(|trace| trace.end >= (row, step)).collect_vec();
                step_back(begun, [false, true].map(|is_transposed| spot.cell(lattice, is_transposed)), layer, targets);
            }
        }
        Ok(traces.into_iter().map(|trace| lattice.shifted_home(&trace.cells)).collect())
    }
}

/// `cells` are the step's cell and its mirror image.
fn step_back(traces: Vec<&mut Trace>, cells: [Cell; 2], layer: &Layer, targets: &Targets) {
    let mut ways: FxHashMap<usize, Vec<(usize, u8)>> = traces.iter().map(|trace| (trace.state, Vec::new())).collect();
    for (source, own) in targets.iter().enumerate() {
        for (&target, added) in own.iter().zip(0..) {
            if let Some(ways) = ways.get_mut(&(target as usize)) {
                ways.push((source, added));
            }
        }
    }
    for trace in traces {
        for &(source, added) in &ways[&trace.state] {
            let count = trace.size.checked_sub(added).map_or(0, |size| layer.count(source, size));
            if trace.rank < count {
                trace.state = source;
                trace.size -= added;
                trace.cells.extend((added == 1).then_some(cells[usize::from(trace.is_transposed)]));
                break;
            }
            trace.rank -= count;
        }
    }
}
