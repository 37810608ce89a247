//! The fewest cells that a state still needs: to join its groups, touch both sides, and be long enough.
//!
//! Draw each group together into one node. A tree that spans those and the new cells has one step fewer than it has
//! nodes. So the new cells are its steps, less the groups, plus one; and the steps can be bounded line by line.

use quadrille_model::board::Lattice;

use super::state::{Spot, State, Strip, WIDEST};

/// The groups, and the fewest lines between columns that steps have to cross.
#[derive(Default)]
struct Crossings {
    groups: usize,
    lines: usize,
    /// The stretches that those lines make.
    stretches: usize,
    /// Whether the last cell is filled, so that its group can go on sideways.
    goes_sideways: bool,
}

impl Crossings {
    fn add(&mut self, lines: usize) {
        self.lines += lines;
        self.stretches += usize::from(lines > 0);
    }

    /// New cells that join two groups cross every line between them. So the cheapest way is a least spanning tree on
    /// the gaps between neighbouring columns that hold groups.
    #[inline]
    fn of(strip: &Strip, state: State, spot: &Spot) -> Crossings {
        let mut crossings = Crossings::default();
        let mut gaps = [(0, 0, 0); WIDEST];
        let mut count = 0;
        let mut previous = None;
        for (column, label) in state.columns(spot) {
            match previous.replace((column, label)) {
                None if !state.touches_first => crossings.add(column),
                Some((before, other)) if other != label => {
                    gaps[count] = ((column - before) as u8, other, label);
                    count += 1;
                }
                _ => {}
            }
            crossings.groups = crossings.groups.max(label.into());
            crossings.goes_sideways |= column == spot.column && column + 1 < strip.width;
        }
        if let Some((last, _)) = previous.filter(|_| !state.touches_last) {
            crossings.add(strip.width - 1 - last);
        }
        // With no gap to spare, each is needed.
        if count >= crossings.groups {
            gaps[..count].sort_unstable();
        }
        let mut joined: [u16; 16] = std::array::from_fn(|label| 1 << label);
        for &(lines, a, b) in &gaps[..count] {
            let both = joined[usize::from(a)] | joined[usize::from(b)];
            if both != joined[usize::from(a)] {
                crossings.add(lines.into());
                joined = joined.map(|own| if own & both != 0 { both } else { own });
            }
        }
        crossings
    }
}

/// After `spot` has been settled. `None` if no shape can come of the state.
#[inline]
pub fn cells_needed(strip: &Strip, state: State, spot: &Spot) -> Option<usize> {
    let Crossings { groups, lines, stretches, goes_sideways } = Crossings::of(strip, state, spot);
    if groups == 0 {
        // A shape begins in the first row.
        return (spot.row == 0 && !spot.ends_row).then_some(0);
    }
    let rows = strip.lengths.start().saturating_sub(spot.row + 1);
    let lattice = strip.piece.lattice();
    // The way through a row of triangles takes two.
    let least = if lattice == Lattice::Triangle { (2 * rows).saturating_sub(1) } else { rows };
    if lines == 0 {
        return Some(least);
    }
    // Each group needs a step to the row after its own, and so does each row that is missing after the next.
    let lengthwise = groups - usize::from(goes_sideways) + rows.saturating_sub(1);
    let steps = match lattice {
        _ if strip.has_diagonals => lines.max(lengthwise),
        // A triangle has only one side on a line between columns, so another step comes between two that cross those.
        Lattice::Triangle => lines + lengthwise.max(lines - stretches),
        _ => lines + lengthwise,
    };
    Some(least.max(steps + 1 - groups))
}
