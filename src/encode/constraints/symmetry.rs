//! Finding a model's symmetries, and keeping only the least image of each solution.
//!
//! A symmetry is a permutation of slots. All are broken against one order of the slots, so the least solution
//! of every orbit survives, whichever of them are used.

use indexmap::IndexSet;
use itertools::Itertools;

use super::{Compiled, Lowering};
use crate::board::{Board, Permutation};
use crate::budget::Budget;
use crate::diagnostic::{Error, Result, optional};
use crate::limits;
use crate::model::Constraints;
use crate::sat::gates;

/// How many nodes and slots may be renamed in all, and how many symmetries broken.
const EFFORT: usize = 3_000_000;
const MOST: usize = 800;
/// How many of a symmetry's first moved literals are compared. Later ones seldom matter.
const DEPTH: usize = 60;

/// The permutation of slots that moves cells by `cells` and variables by `variables`.
fn on_slots(rules: &Constraints, cells: &[u32], variables: &[usize]) -> Permutation {
    let image = |slot: usize| {
        let (from, to) = (rules.owner(slot), &rules.variables[variables[rules.owners[slot]]]);
        to.first_slot as u32 + if from.per_cell { cells[slot - from.first_slot] } else { 0 }
    };
    (0..rules.owners.len()).map(image).collect()
}

fn exchange(size: usize, a: usize, b: usize) -> Vec<usize> {
    let mut variables = (0..size).collect_vec();
    variables.swap(a, b);
    variables
}

/// The board's symmetries; none but the identity if no variable is on the board.
fn board_group(board: &Board, rules: &Constraints, budget: &Budget) -> Result<Vec<Permutation>> {
    if rules.variables.iter().any(|variable| variable.per_cell) {
        board.symmetries(board.lattice.turns(), budget)
    } else {
        Ok(vec![Vec::new()])
    }
}

/// The group of `count --up-to-symmetry`: the board's symmetries with the model's `swap`, on slots.
pub fn counting_group(board: &Board, rules: &Constraints, budget: &Budget) -> Result<Vec<Permutation>> {
    let (cells, size) = (board_group(board, rules, budget)?, rules.variables.len());
    let generators = rules.swaps.iter().flat_map(|swap| swap.windows(2)).collect_vec();
    let mut swaps = IndexSet::from([(0..size).collect_vec()]);
    let mut next = 0;
    while let Some(known) = swaps.get_index(next).cloned() {
        swaps.extend(
            generators.iter().map(|pair| exchange(size, pair[0], pair[1]).into_iter().map(|v| known[v]).collect_vec()),
        );
        if swaps.len() * cells.len() * rules.owners.len() > limits::SYMMETRY_ENTRIES {
            return Err(Error::too_large("the symmetry group", limits::SYMMETRY_ENTRIES, "symmetries times cells"));
        }
        next += 1;
    }
    Ok(cells.iter().cartesian_product(&swaps).map(|(cells, swap)| on_slots(rules, cells, swap)).unique().collect())
}

/// The exchanges of two neighbouring rows, columns or layers that keep the cells.
fn line_exchanges(board: &Board) -> impl Iterator<Item = Permutation> {
    let lines = board
        .frame()
        .into_iter()
        .flat_map(|frame| (0..3).flat_map(|a| (frame.low.0[a]..frame.high().0[a]).map(move |line| (a, line))));
    lines.filter_map(|(axis, line)| {
        let listing = board.listing().ok()?;
        let image = |cell: &crate::board::Cell| {
            let mut cell = *cell;
            cell.0[axis] += i32::from(cell.0[axis] == line) - i32::from(cell.0[axis] == line + 1);
            listing.number(cell).map(|number| number as u32)
        };
        listing.cells.iter().map(image).collect()
    })
}

impl Compiled<'_> {
    /// Those of `candidates` that are shown to keep every constraint and the goal, as far as the effort goes.
    pub fn shown_to_hold(&mut self, candidates: impl IntoIterator<Item = Permutation>) -> Result<Vec<Permutation>> {
        let mut conjuncts = self.graph.conjuncts(&self.roots);
        conjuncts.sort_unstable();
        let tries = EFFORT / (self.graph.len() + self.rules.owners.len());
        let moves = |slots: &Permutation| slots.iter().zip(0..).any(|(&image, slot)| image != slot);
        let mut symmetries = Vec::new();
        for slots in candidates.into_iter().filter(moves).take(tries.min(2 * MOST)) {
            self.budget.check()?;
            if symmetries.len() < MOST && self.graph.is_symmetric(&slots, &conjuncts, self.score.as_ref()) {
                symmetries.push(slots);
            }
        }
        Ok(symmetries)
    }

    /// Tries the board's symmetries, alone and with each exchange of two like variables; then those exchanges
    /// alone, and exchanges of neighbouring lines.
    pub fn find_symmetries(&mut self) -> Result<Vec<Permutation>> {
        let (board, rules, size) = (&*self.problem.board, self.rules, self.rules.variables.len());
        if self.graph.len() > EFFORT / 16 {
            return Ok(Vec::new());
        }
        let identity = (0..size).collect_vec();
        let pairs = (0..size).array_combinations().filter(|&[a, b]| rules.variables[a].is_like(&rules.variables[b]));
        let swaps =
            [identity.clone()].into_iter().chain(pairs.take(MOST).map(|[a, b]| exchange(size, a, b))).collect_vec();
        let cells = optional(board_group(board, rules, self.budget))?.unwrap_or_default();
        let moved = cells.iter().cartesian_product(&swaps).map(|(cells, swap)| on_slots(rules, cells, swap));
        let exchanged = line_exchanges(board).map(|cells| on_slots(rules, &cells, &identity));
        self.shown_to_hold(moved.chain(exchanged).unique())
    }
}

impl Lowering<'_> {
    /// Requires a solution to be no less than its image under `slots`, comparing slot by slot.
    pub fn break_symmetry(&mut self, slots: &[u32]) {
        let inputs = &self.inputs.0;
        // Of two slots that change places, the later can only tie once the earlier has.
        let is_new = |&(slot, &image): &(usize, &u32)| image as usize > slot || slots[image as usize] as usize != slot;
        let moved = slots.iter().enumerate().filter(is_new);
        let pairs = moved.flat_map(|(slot, &image)| inputs[image as usize].rungs.iter().zip(&inputs[slot].rungs));
        gates::lexically_at_most(&mut self.cnf, pairs.take(DEPTH).map(|(&image, &own)| (image, own)));
    }
}
