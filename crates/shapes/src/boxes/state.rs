//! What a sweep has to know of the cells behind it, and how one more cell changes that.

use std::ops::RangeInclusive;

use itertools::Itertools;

use quadrille_model::board::{Cell, Lattice, Piece};

/// The most columns. Those hold at most 14 groups, so a label has four bits.
pub const WIDEST: usize = 26;
/// The place of the cell that is before the next one and in the row above it.
const CORNER: usize = 31;
/// The label of a group that has just begun, until the groups are numbered again.
const NEW: u8 = 15;
/// The lowest bit of each place.
const ONES: u128 = u128::MAX / 15;

/// The shapes of one width. A row runs along y, and the rows follow each other along x. Triangles come in pairs, each
/// pointing up and then down, so their rows slant.
pub struct Strip {
    pub piece: Piece,
    pub size: usize,
    pub width: usize,
    pub lengths: RangeInclusive<usize>,
    /// Whether one step can change both the row and the column.
    pub has_diagonals: bool,
    /// Each is `None` if no rule reads it, and so it is not followed.
    pub most_cycles: Option<usize>,
    pub most_holes: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// For the last cell of each column: 0 if it is empty, and otherwise its group. Groups are numbered as they come.
    labels: [u64; 2],
    pub cycles: u16,
    holes: u8,
    pub touches_first: bool,
    pub touches_last: bool,
}

/// One cell of a strip, with the earlier cells that it is joined to.
pub struct Spot {
    pub row: usize,
    pub column: usize,
    /// 1 for the second triangle of a pair.
    kind: usize,
    pub ends_row: bool,
    /// Their places in a state.
    joined: Vec<usize>,
    /// Whether the cell above it stays in the state, as the next cell's corner.
    keeps_corner: bool,
    corner_is_joined: bool,
}

impl Spot {
    /// The cell, or its mirror image with rows and columns exchanged.
    pub fn cell(&self, lattice: Lattice, is_transposed: bool) -> Cell {
        let [x, y] = if is_transposed { [self.column, self.row] } else { [self.row, self.column] };
        let x = if lattice == Lattice::Triangle { 2 * x + y + self.kind } else { x };
        Cell::flat(x as i32, y as i32)
    }
}

impl Strip {
    /// The cells of one row in turn.
    pub fn spots(&self, row: usize) -> impl Iterator<Item = Spot> {
        let kinds = 0..self.piece.lattice().kinds().len();
        (0..self.width).cartesian_product(kinds).map(move |(column, kind)| self.spot(row, column, kind))
    }

    fn spot(&self, row: usize, column: usize, kind: usize) -> Spot {
        let kinds = self.piece.lattice().kinds();
        // The second triangle of a pair takes the place of the first, and is joined to it by a step along x.
        let is_step = |x, y| self.piece.steps(kinds[kind]).iter().any(|step| step.vector == Cell::flat(x, y));
        let has_before = column > 0;
        let has_after = column + 1 < self.width;
        let earlier = [
            (has_before && is_step(0, -1), column.wrapping_sub(1)),
            (has_before && is_step(-1, -1), CORNER),
            (is_step(-1, 0), column),
            (has_after && is_step(-1, 1), column + 1),
        ];
        let has_windows = self.most_holes.is_some() && self.piece.lattice() == Lattice::Square;
        Spot {
            row,
            column,
            kind,
            ends_row: !has_after && kind + 1 == kinds.len(),
            joined: earlier.into_iter().filter(|own| own.0).map(|own| own.1).collect(),
            keeps_corner: has_after && (is_step(-1, -1) || has_windows),
            corner_is_joined: is_step(-1, -1),
        }
    }

    /// The state after a cell is filled or left empty. `None` if that cuts a group off, or passes a limit.
    #[inline]
    pub fn next(&self, state: State, spot: &Spot, is_filled: bool) -> Option<State> {
        let before = state.packed();
        let mut labels = before;
        let mut next = state;
        let mut own = 0;
        let mut cycles = 0;
        if is_filled {
            own = NEW;
            for &place in &spot.joined {
                match label_at(labels, place) {
                    0 => {}
                    label if label == own => cycles += 1,
                    label if own == NEW => own = label,
                    // The corner of a window is no member of a group.
                    label => {
                        let members = places_of(labels, label) & self.members(spot.corner_is_joined);
                        labels ^= members * u128::from(label ^ own);
                    }
                }
            }
            next.touches_first |= spot.column == 0;
            next.touches_last |= spot.column + 1 == self.width;
        }
        let above = label_at(labels, spot.column);
        let old_corner = if spot.corner_is_joined { label_at(labels, CORNER) } else { 0 };
        let corner = match (spot.keeps_corner, spot.corner_is_joined) {
            (false, _) => 0,
            (true, true) => above,
            (true, false) => above.min(1),
        };
        labels = with_label(with_label(labels, spot.column, own), CORNER, corner);
        let members = self.members(spot.corner_is_joined);
        if [above, old_corner].into_iter().any(|label| label != 0 && places_of(labels, label) & members == 0) {
            return None;
        }
        if let Some(most) = self.most_cycles {
            next.cycles = Some(state.cycles + cycles).filter(|&cycles| usize::from(cycles) <= most)?;
        }
        if let Some(most) = self.most_holes {
            let holes = i32::from(state.holes) + i32::from(cycles) + self.windows(before, spot, is_filled);
            next.holes = Some(holes as u8).filter(|&holes| usize::from(holes) <= most)?;
        }
        // Leaving an empty column empty changes no group.
        if own != 0 || above != 0 || old_corner != 0 {
            labels = renumbered(labels & (members * 15)) | labels & !(members * 15);
        }
        next.labels = [labels as u64, (labels >> 64) as u64];
        Some(next)
    }

    /// The holes of a shape whose last cell is `spot`. The empty cell after that completes one more corner.
    pub fn holes_at_end(&self, state: State, spot: &Spot) -> usize {
        let has_window = spot.keeps_corner && self.most_holes.is_some();
        let last = has_window.then(|| self.windows(state.packed(), &self.spot(spot.row, spot.column + 1, 0), false));
        usize::from(state.holes) + last.unwrap_or(0) as usize
    }

    /// The places that hold groups.
    #[inline]
    fn members(&self, has_corner: bool) -> u128 {
        if has_corner { ONES } else { ONES >> 4 }
    }

    /// What the cells around the corners that this cell completes add to the holes. By Euler's formula each cycle makes
    /// a hole, unless it only goes round a corner; and so do two squares that touch only at one.
    #[inline]
    fn windows(&self, labels: u128, spot: &Spot, is_filled: bool) -> i32 {
        let is_held = |place: usize| label_at(labels, place) != 0;
        let before = spot.column > 0 && is_held(spot.column - 1);
        let above = is_held(spot.column);
        if self.piece.lattice() == Lattice::Hex {
            return -i32::from(is_filled && above) * (i32::from(before) + i32::from(is_held(spot.column + 1)));
        }
        match [is_filled, is_held(CORNER), before, above] {
            [true, true, true, true] => -1,
            [true, true, false, false] | [false, false, true, true] => 1,
            _ => 0,
        }
    }
}

#[inline]
fn label_at(labels: u128, place: usize) -> u8 {
    (labels >> (4 * place)) as u8 & 15
}

#[inline]
fn with_label(labels: u128, place: usize, label: u8) -> u128 {
    labels & !(15 << (4 * place)) | u128::from(label) << (4 * place)
}

/// The lowest bit of each place that is not 0.
#[inline]
fn filled(labels: u128) -> u128 {
    let halves = labels | labels >> 2;
    (halves | halves >> 1) & ONES
}

#[inline]
fn places_of(labels: u128, label: u8) -> u128 {
    !filled(labels ^ (ONES * u128::from(label))) & ONES
}

#[inline]
fn renumbered(labels: u128) -> u128 {
    let mut rest = filled(labels);
    let mut numbered = 0;
    let mut number = 0;
    while rest != 0 {
        let members = places_of(labels, (labels >> rest.trailing_zeros()) as u8 & 15);
        number += 1;
        numbered |= members * number;
        rest &= !members;
    }
    numbered
}

impl State {
    #[inline]
    fn packed(self) -> u128 {
        u128::from(self.labels[0]) | u128::from(self.labels[1]) << 64
    }

    /// Each column that holds a group, with its label, once `spot` has been settled. The corner stands in its column.
    #[inline]
    pub fn columns(self, spot: &Spot) -> impl Iterator<Item = (usize, u8)> + use<> {
        let mut labels = with_label(self.packed(), CORNER, 0);
        if spot.corner_is_joined && label_at(labels, spot.column) == 0 {
            labels = with_label(labels, spot.column, label_at(self.packed(), CORNER));
        }
        let mut rest = filled(labels);
        std::iter::from_fn(move || {
            let column = (rest != 0).then(|| rest.trailing_zeros() as usize / 4)?;
            rest &= rest - 1;
            Some((column, label_at(labels, column)))
        })
    }
}
