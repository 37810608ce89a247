//! The symmetries that an instance may have, and the group that a count is taken up to.

use indexmap::IndexSet;
use itertools::Itertools;

use super::{Graph, Index, Instance, Mapping, Variables};
use crate::board::{Board, Cell, Permutation};
use crate::budget::Budget;
use crate::diagnostic::{Error, Result, optional};
use crate::limits;

/// How many nodes and slots may be renamed in all, and how many symmetries broken.
const EFFORT: usize = 3_000_000;
const MOST: usize = 800;

/// The `[symmetry]` table.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// Lists of variables, by their places, that counting may exchange.
    pub swaps: Vec<Vec<usize>>,
    pub translate: bool,
}

/// What `count --up-to-symmetry` treats as the same.
pub struct Group {
    /// The identity first.
    pub permutations: Vec<Permutation>,
    pub translate: bool,
}

impl Variables {
    /// The permutation of slots that moves cells by `cells` and variables by `variables`.
    fn on_slots(&self, cells: &[u32], variables: &[usize]) -> Permutation {
        let image = |slot: usize| {
            let (from, to) = (self.owner(slot), &self.list[variables[self.owners[slot]]]);
            to.slots.start as u32 + if from.index == Index::Cells { cells[slot - from.slots.start] } else { 0 }
        };
        (0..self.slots()).map(image).collect()
    }

    /// The board's symmetries; none but the identity if no variable is on the board.
    fn board_group(&self, budget: &Budget) -> Result<Vec<Permutation>> {
        if self.list.iter().any(|variable| variable.index == Index::Cells) {
            self.board.symmetries(self.board.lattice.turns(), budget)
        } else {
            Ok(vec![Vec::new()])
        }
    }
}

fn exchange(size: usize, a: usize, b: usize) -> Vec<usize> {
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
    /// The board's symmetries with the model's `swap`.
    pub fn counting_group(&self, budget: &Budget) -> Result<Group> {
        let (variables, size) = (&*self.variables, self.variables.list.len());
        let cells = variables.board_group(budget)?;
        let generators = self.declared.swaps.iter().flat_map(|swap| swap.windows(2)).collect_vec();
        let (mut swaps, mut next) = (IndexSet::from([(0..size).collect_vec()]), 0);
        while let Some(known) = swaps.get_index(next).cloned() {
            let after = |pair: &&[usize]| exchange(size, pair[0], pair[1]).into_iter().map(|v| known[v]).collect_vec();
            swaps.extend(generators.iter().map(after));
            if swaps.len() * cells.len() * variables.slots() > limits::SYMMETRY_ENTRIES {
                return Err(Error::too_large("the symmetry group", limits::SYMMETRY_ENTRIES, "symmetries times cells"));
            }
            next += 1;
            budget.check()?;
        }
        let mut permutations = IndexSet::<_, rustc_hash::FxBuildHasher>::default();
        for (cells, swap) in cells.iter().cartesian_product(&swaps) {
            budget.check()?;
            permutations.insert(variables.on_slots(cells, swap));
        }
        Ok(Group { permutations: permutations.into_iter().collect(), translate: self.declared.translate })
    }

    /// Those of `candidates` that are shown to keep every constraint and the goal, as far as the effort goes.
    /// `graph` is a copy of the instance's. The nodes that this adds to it are part of the released recipes.
    pub fn shown_to_hold(
        &self,
        graph: &mut Graph,
        candidates: impl IntoIterator<Item = Permutation>,
        budget: &Budget,
    ) -> Result<Vec<Permutation>> {
        let (conjuncts, tries) = (self.conjuncts(), EFFORT / (graph.len() + self.variables.slots()));
        let moves = |slots: &Permutation| slots.iter().zip(0..).any(|(&image, slot)| image != slot);
        let mut symmetries = Vec::new();
        for mapping in candidates.into_iter().filter(moves).take(tries.min(2 * MOST)).map(|slots| Mapping { slots }) {
            budget.check()?;
            if symmetries.len() < MOST && graph.is_symmetric(&mapping, &conjuncts, self.goal()) {
                symmetries.push(mapping.slots);
            }
        }
        Ok(symmetries)
    }

    /// Tries the board's symmetries, alone and with each exchange of two like variables; then those exchanges
    /// alone, and exchanges of neighbouring lines.
    pub fn find_symmetries(&self, graph: &mut Graph, budget: &Budget) -> Result<Vec<Permutation>> {
        let (variables, size) = (&*self.variables, self.variables.list.len());
        if graph.len() > EFFORT / 16 {
            return Ok(Vec::new());
        }
        let identity = (0..size).collect_vec();
        let pairs = (0..size).array_combinations().filter(|&[a, b]| variables.list[a].is_like(&variables.list[b]));
        let swaps =
            [identity.clone()].into_iter().chain(pairs.take(MOST).map(|[a, b]| exchange(size, a, b))).collect_vec();
        let cells = optional(variables.board_group(budget))?.unwrap_or_default();
        let moved = cells.iter().cartesian_product(&swaps).map(|(cells, swap)| variables.on_slots(cells, swap));
        let exchanged = line_exchanges(&variables.board).map(|cells| variables.on_slots(&cells, &identity));
        self.shown_to_hold(graph, moved.chain(exchanged).unique(), budget)
    }
}

impl Group {
    pub fn order(&self) -> dashu_int::UBig {
        self.permutations.len().into()
    }

    /// A few permutations that give all the others.
    pub fn generators(&self, budget: &Budget) -> Result<Vec<Permutation>> {
        let mut reached = IndexSet::<_, rustc_hash::FxBuildHasher>::from_iter([self.permutations[0].clone()]);
        let mut generators = Vec::new();
        for permutation in &self.permutations {
            if !reached.contains(permutation) {
                generators.push(permutation.clone());
                close(&mut reached, &generators, budget)?;
            }
        }
        Ok(generators)
    }

    /// The same list for every image of a solution, and for no other solution.
    pub fn least_image(&self, variables: &Variables, values: &[i64]) -> Vec<i64> {
        let images =
            self.permutations.iter().map(|slots| slots.iter().map(|&slot| values[slot as usize]).collect_vec());
        images.map(|image| if self.translate { shifted(variables, &image) } else { image }).min().unwrap_or_default()
    }
}

/// Adds to `group` all that `generators` lead to from its members.
fn close(
    group: &mut IndexSet<Permutation, rustc_hash::FxBuildHasher>,
    generators: &[Permutation],
    budget: &Budget,
) -> Result<()> {
    let mut next = 0;
    while let Some(known) = group.get_index(next).cloned() {
        budget.check()?;
        group.extend(
            generators.iter().map(|generator| generator.iter().map(|&slot| known[slot as usize]).collect_vec()),
        );
        if group.len() * known.len() > limits::SYMMETRY_ENTRIES {
            return Err(Error::too_large("the symmetry group", limits::SYMMETRY_ENTRIES, "symmetries times cells"));
        }
        next += 1;
    }
    Ok(())
}

/// The pattern is where some variable is not zero. Its first cell goes to the origin, or to the triangle beside that.
fn shifted(variables: &Variables, image: &[i64]) -> Vec<i64> {
    let (lattice, cells) = (variables.board.lattice, variables.cells());
    let (placed, others): (Vec<usize>, Vec<usize>) =
        (0..image.len()).partition(|&slot| variables.owner(slot).index == Index::Cells);
    let mark = |slot: usize| (cells[slot - variables.owner(slot).slots.start], variables.owners[slot], image[slot]);
    let marks = placed.into_iter().filter(|&slot| image[slot] != 0).map(mark).sorted().collect_vec();
    let shift = marks.first().map_or(Cell::ORIGIN, |mark| lattice.kinds()[lattice.kind(mark.0)] - mark.0);
    let marks = marks
        .into_iter()
        .flat_map(|(cell, owner, value)| (cell + shift).0.map(i64::from).into_iter().chain([owner as i64, value]));
    others.into_iter().map(|slot| image[slot]).chain(marks).collect()
}
