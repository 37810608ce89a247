//! The symmetries that an instance declares, or may be found to have.

use std::sync::Arc;

use itertools::Itertools;

use super::key::Order;
use super::{Graph, Index, Instance, Key, Keys, Mapping, Relabelling, Variable, Variables, Vertices};
use crate::board::{Board, Cell, Freedom, Permutation};
use crate::budget::Budget;
use crate::diagnostic::{Error, Result, optional};
use crate::limits;
use crate::sorting::Arranged;

/// How many nodes and slots may be renamed in all, and how many symmetries broken.
const EFFORT: usize = 3_000_000;
const MOST: usize = 800;

/// The tables `[symmetry]` and `[symmetries]`. Variables are given by their places.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// Lists of variables that counting may exchange.
    pub swaps: Vec<Vec<usize>>,
    pub translate: bool,
    /// The arrays whose values may be permuted.
    pub values: Vec<usize>,
    /// What may be permuted inside every index. Vertices among those have their [marks](Vertices::marks).
    pub indices: Keys,
    pub freedom: Freedom,
    /// Whether the model tells a drawn 0 from a cell with no number.
    pub reads_clues: bool,
    pub generators: Arc<[Generator]>,
}

/// One case of a table `[symmetries.NAME]`.
#[derive(Clone, Debug)]
pub struct Generator {
    pub family: String,
    /// The same with the case: "`flip` at i = 2".
    pub name: String,
    pub mapping: Mapping,
}

/// Symmetries that are known to hold, and so may prune.
#[derive(Clone, Default)]
pub struct Symmetries {
    pub slots: Vec<Permutation>,
    /// The arrays whose values may be permuted.
    pub values: Vec<usize>,
}

impl Symmetries {
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty() && self.values.is_empty()
    }
}

/// How the fifth recipe breaks symmetries: a solution is kept only if no image of it comes before it.
#[derive(Clone, Default)]
pub struct Breaking {
    /// Solutions are compared in these slots first, and then in the others in order.
    pub leading: Vec<u32>,
    /// Symmetries whose products need no check of their own.
    pub generators: Vec<Mapping>,
    /// The symmetries that are broken, each with how many literals of an image are compared.
    pub broken: Vec<(Mapping, usize)>,
}

impl Breaking {
    /// Every slot, in the order in which they are compared.
    pub fn order(&self, variables: &Variables) -> Vec<u32> {
        self.leading.iter().copied().chain(variables.identity()).unique().collect()
    }
}

pub fn check_entries(entries: usize) -> Result<()> {
    if entries > limits::SYMMETRY_ENTRIES {
        Err(Error::too_large("the symmetry group", limits::SYMMETRY_ENTRIES, "symmetries times cells"))
    } else {
        Ok(())
    }
}

/// An exchange of the first two things and a rotation of all, which between them give every permutation.
fn two_generators(size: usize) -> Vec<Vec<usize>> {
    let both = (size >= 2).then(|| [exchange(size, 0, 1), (1..size).chain([0]).collect()]);
    both.into_iter().flatten().dedup().collect()
}

impl Variables {
    /// Where each slot of a variable goes when `change` acts inside its indices; `None` if that leaves the set.
    fn moved_slots(&self, variable: &Variable, change: &dyn Fn(&Key) -> Option<Key>) -> Option<Permutation> {
        let orders: [Option<Order>; 3] = [None, Some(Key::link_order), Some(Key::cmp)];
        let image = |slot: usize| {
            let Some(key) = self.key(slot) else { return Some(slot as u32) };
            let find = |order| key.moved(change, order).map_or(Some(slot), |image| self.slot_at(variable, &image));
            let sorted = || {
                let parts = key.moved(change, None)?.parts().iter().cloned().arranged().collect();
                self.slot_at(variable, &Key::Tuple(parts))
            };
            orders.into_iter().find_map(find).or_else(sorted).map(|image| image as u32)
        };
        variable.slots.clone().map(image).collect::<Option<Permutation>>().filter(|slots| slots.iter().all_unique())
    }

    /// The permutation of slots that moves the cells, if every index set allows it. A helper that does not stays put.
    fn moving_cells(&self, cells: &[u32]) -> Option<Permutation> {
        let lattice = self.board.lattice;
        let change = |key: &Key| {
            let number = self.board.listing().ok()?.number(key.to_cell(lattice)?)?;
            Some(Key::cell(lattice, self.cells()[cells[number] as usize]))
        };
        let mut slots = Vec::with_capacity(self.slots());
        for (variable, &is_placed) in self.list.iter().zip(&self.is_placed) {
            let unmoved = || variable.slots.clone().map(|slot| slot as u32).collect_vec();
            slots.extend(match variable.index {
                Index::Cells => cells.iter().map(|&cell| variable.slots.start as u32 + cell).collect(),
                _ if is_placed => self.moved_slots(variable, &change).or(variable.is_helper.then(unmoved))?,
                _ => unmoved(),
            });
        }
        Some(slots)
    }

    /// `slots`, followed by putting `variables[v]` in the place of each variable v.
    pub(super) fn swapped(&self, slots: &[u32], variables: &[usize]) -> Permutation {
        let start = |variable: usize| self.list[variable].slots.start as u32;
        let image =
            |&slot: &u32| slot - start(self.owners[slot as usize]) + start(variables[self.owners[slot as usize]]);
        slots.iter().map(image).collect()
    }

    /// The permutation of slots that permutes `things` inside every index, or a variable whose set that leaves.
    pub fn moving_indices(&self, things: &Keys, images: &[usize]) -> std::result::Result<Permutation, &Variable> {
        if let Some(vertices) = &self.on_graph {
            return vertices.marked.moving_indices(things, images);
        }
        let change = |key: &Key| things.get_index_of(key).map(|thing| things[images[thing]].clone());
        self.list.iter().map(|variable| self.moved_slots(variable, &change).ok_or(variable)).flatten_ok().collect()
    }

    pub fn identity(&self) -> Permutation {
        (0..self.slots() as u32).collect()
    }

    /// Permutations that generate all those of `things`.
    pub fn index_generators(&self, things: &Keys) -> std::result::Result<Vec<Permutation>, &Variable> {
        two_generators(things.len()).iter().map(|images| self.moving_indices(things, images)).collect()
    }

    /// Mappings that generate all the permutations of one array's values.
    pub fn value_generators(&self, array: usize) -> Vec<Mapping> {
        let Variable { low, slots, .. } = &self.list[array];
        let mapping = |images: Vec<usize>| {
            let images = images.into_iter().map(|image| low + image as i64).collect();
            let relabelling = Relabelling { low: *low, images };
            Mapping {
                slots: self.identity(),
                values: slots.clone().map(|slot| (slot as u32, relabelling.clone())).collect(),
            }
        };
        two_generators(self.list[array].width() as usize).into_iter().map(mapping).collect()
    }
}

pub(super) fn exchange(size: usize, a: usize, b: usize) -> Vec<usize> {
    let mut variables = (0..size).collect_vec();
    variables.swap(a, b);
    variables
}

/// The exchanges of two neighbouring rows, columns or layers that keep the cells.
fn line_exchanges(board: &Board) -> impl Iterator<Item = Permutation> {
    let lines = board
        .frame()
        .into_iter()
        .flat_map(|frame| (0..3).flat_map(|a| (frame.low.0[a]..frame.high().0[a]).map(move |line| (a, line))));
    lines.filter_map(|(axis, line)| {
        let listing = board.listing().ok()?;
        let image = |cell: &Cell| {
            let mut cell = *cell;
            cell.0[axis] += i32::from(cell.0[axis] == line) - i32::from(cell.0[axis] == line + 1);
            listing.number(cell).map(|number| number as u32)
        };
        listing.cells.iter().map(image).collect()
    })
}

impl Instance {
    /// Where the vertices are, if the board is a graph whose automorphisms count.
    pub(super) fn movable_vertices(&self) -> Option<&Vertices> {
        self.variables.on_graph.as_deref().filter(|_| self.declared.freedom != Freedom::Shifts)
    }

    /// The board's symmetries, on the slots; none but the identity if no variable is on the board.
    pub fn board_group(&self, budget: &Budget) -> Result<Vec<Permutation>> {
        let variables = &*self.variables;
        let board = &self.variables.board;
        if let Some(vertices) = self.movable_vertices() {
            return vertices.listed(budget);
        }
        if !variables.is_placed.contains(&true) {
            return Ok(vec![variables.identity()]);
        }
        let cells = variables.cells();
        let mut group = Vec::new();
        for images in board.symmetries(&board.lattice.turns_of(self.declared.freedom), budget)? {
            budget.check()?;
            let keeps_clue =
                |(&cell, &image): (&Cell, &u32)| board.is_clue(cell) == board.is_clue(cells[image as usize]);
            if !self.declared.reads_clues || cells.iter().zip(&images).all(keeps_clue) {
                group.extend(variables.moving_cells(&images));
                check_entries(group.len() * variables.slots() / variables.list.len())?;
            }
        }
        Ok(group)
    }

    /// Those of `candidates` that are shown to keep every constraint and the goal, as far as the effort goes.
    /// `graph` is a copy of the instance's. The nodes that this adds to it are part of the released recipes.
    pub fn shown_to_hold(
        &self,
        graph: &mut Graph,
        candidates: impl IntoIterator<Item = Permutation>,
        budget: &Budget,
    ) -> Result<Vec<Permutation>> {
        let conjuncts = self.conjuncts();
        let tries = EFFORT / (graph.len() + self.variables.slots());
        let moves = |slots: &Permutation| slots.iter().zip(0..).any(|(&image, slot)| image != slot);
        let mut symmetries = Vec::new();
        for mapping in candidates.into_iter().filter(moves).take(tries.min(2 * MOST)).map(Mapping::from) {
            budget.check()?;
            if symmetries.len() < MOST && graph.is_symmetric(&mapping, &conjuncts, self.goal()) {
                symmetries.push(mapping.slots);
            }
        }
        Ok(symmetries)
    }

    /// The board's symmetries that are shown to hold, alone or with an exchange of two like variables.
    pub fn board_symmetries(&self, budget: &Budget) -> Result<Vec<Permutation>> {
        let candidates = self.motions_with_swaps(budget)?;
        self.shown_to_hold(&mut self.graph.clone(), candidates.unique().take(MOST / 2), budget)
    }

    /// The board's symmetries, alone and with each exchange of two like variables. They need not hold.
    pub fn motions_with_swaps(&self, budget: &Budget) -> Result<impl Iterator<Item = Permutation>> {
        let variables = &*self.variables;
        let size = self.variables.list.len();
        let pairs = (0..size).array_combinations().filter(|&[a, b]| variables.list[a].is_like(&variables.list[b]));
        let swaps =
            [(0..size).collect()].into_iter().chain(pairs.take(MOST).map(|[a, b]| exchange(size, a, b))).collect_vec();
        let motions = optional(self.board_group(budget))?.unwrap_or_default();
        Ok(motions.into_iter().cartesian_product(swaps).map(|(slots, swap)| variables.swapped(&slots, &swap)))
    }

    /// Generators of all that is declared and may prune. Compiling has checked them.
    pub fn declared_mappings(&self) -> Vec<Mapping> {
        let Instance { variables, declared, .. } = self;
        let values = declared.values.iter().flat_map(|&array| variables.value_generators(array));
        let indices = variables.index_generators(&declared.indices).into_iter().flatten().map(Mapping::from);
        values.chain(indices).chain(declared.generators.iter().map(|generator| generator.mapping.clone())).collect()
    }

    /// The exchanges of two neighbouring rows, columns or layers. They need not hold.
    pub fn line_exchanges(&self) -> impl Iterator<Item = Permutation> {
        line_exchanges(&self.variables.board).map_while(|cells| self.variables.moving_cells(&cells))
    }

    /// The declared values, and the exchanges of two declared indices, the nearest first. Compiling has checked them.
    pub fn declared_symmetries(&self, budget: &Budget) -> Result<Symmetries> {
        let things = &self.declared.indices;
        let mut slots = Vec::new();
        let pairs = (1..things.len()).flat_map(|gap| (gap..things.len()).map(move |later| (later - gap, later)));
        for (a, b) in pairs.take(MOST.min(EFFORT / self.variables.slots().max(1))) {
            budget.check()?;
            slots.extend(self.variables.moving_indices(things, &exchange(things.len(), a, b)));
        }
        Ok(Symmetries { slots, values: self.declared.values.clone() })
    }

    /// Besides the declared ones, tries the board's symmetries, alone and with each exchange of two like variables;
    /// then those exchanges alone, and exchanges of neighbouring lines. The recipes before the fifth break these.
    pub fn find_symmetries(&self, graph: &mut Graph, budget: &Budget) -> Result<Symmetries> {
        let mut symmetries = self.declared_symmetries(budget)?;
        if graph.len() > EFFORT / 16 {
            return Ok(symmetries);
        }
        let moved = self.motions_with_swaps(budget)?;
        symmetries.slots.extend(self.shown_to_hold(graph, moved.chain(self.line_exchanges()).unique(), budget)?);
        Ok(symmetries)
    }
}
