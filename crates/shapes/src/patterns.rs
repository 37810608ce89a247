//! The rules that ask the same of each cell, as a table of the patterns around one.
//!
//! A *pattern* has a bit for each cell of a window, which is set if the shape has that cell. Bit 0 is the window's own
//! cell. A pattern is *doomed* if it breaks a rule however many cells are added, and then the shape need grow no further.

use quadrille_model::board::{Cell, Lattice, Turn};
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Result, optional};
use quadrille_model::lang::eval::CellRule;
use quadrille_model::sorting::Arranged;

use crate::sites::Sites;

/// A cell, and all those within two steps of it among squares.
const MOST_CELLS: usize = 13;
/// How far a window may reach along an axis, since each pattern is judged on a board as large as its box.
const FURTHEST: u32 = 8;

/// How many cells have a pattern that breaks a rule, and how many of those are doomed.
#[derive(Clone, Copy, Default, PartialEq)]
struct Faults {
    broken: i16,
    doomed: i16,
}

/// For the cells of one kind.
struct Table {
    /// Around the lattice's first cell of that kind, which comes first.
    window: Vec<Cell>,
    faults: Vec<Faults>,
}

impl Table {
    /// The window grows until the rules look for nothing outside it. `None` if it grows too large, or if a rule fails
    /// with an error, perhaps on a pattern that no shape has.
    fn new(rules: &mut [CellRule], lattice: Lattice, kind: usize, budget: &Budget) -> Result<Option<Table>> {
        let mut window = vec![lattice.kinds()[kind]];
        let mut faults = Vec::new();
        while faults.len() < 1 << window.len() {
            budget.check()?;
            let pattern = faults.len();
            let held = window.iter().enumerate().filter(|&(bit, _)| pattern >> bit & 1 == 1);
            let cells: Vec<Cell> = held.map(|(_, &cell)| cell).arranged().collect();
            let mut is_broken = false;
            for rule in rules.iter_mut().filter(|_| pattern & 1 == 1) {
                let Some((holds, sought)) = optional(rule.judge(kind, &cells, budget))? else { return Ok(None) };
                is_broken |= !holds;
                for cell in sought {
                    if !window.contains(&cell) {
                        window.push(cell);
                    }
                    if window.len() > MOST_CELLS || cell.0.iter().any(|own| own.unsigned_abs() > FURTHEST) {
                        return Ok(None);
                    }
                }
            }
            faults.push(Faults { broken: is_broken.into(), doomed: 0 });
        }
        for pattern in (0..faults.len()).rev() {
            let mut fuller = (0..window.len()).map(|bit| pattern | 1 << bit).filter(|&other| other != pattern);
            let is_doomed = faults[pattern].broken == 1 && fuller.all(|other| faults[other].doomed == 1);
            faults[pattern].doomed = is_doomed.into();
        }
        Ok(Some(Table { window, faults }))
    }

    /// Whether `other` says of the image of each pattern what this says of the pattern.
    fn maps_to(&self, other: &Table, image: impl Fn(Cell) -> Cell) -> bool {
        let bit_of = |&cell: &Cell| other.window.iter().position(|&own| own == image(cell));
        let Some(bits) = self.window.iter().map(bit_of).collect::<Option<Vec<usize>>>() else { return false };
        let moved =
            |pattern: usize| bits.iter().enumerate().map(|(from, to)| (pattern >> from & 1) << to).sum::<usize>();
        bits.len() == other.window.len()
            && self.faults.iter().enumerate().all(|(pattern, &faults)| other.faults[moved(pattern)] == faults)
    }
}

pub struct Patterns {
    /// One for each kind of cell.
    tables: Vec<Table>,
}

impl Patterns {
    /// `None` if the rules have no table, or if it tells a pattern from its image under one of the `turns`.
    pub fn new(rules: &mut [CellRule], lattice: Lattice, turns: &[Turn], budget: &Budget) -> Result<Option<Patterns>> {
        let mut tables = Vec::new();
        for kind in 0..lattice.kinds().len() {
            let Some(table) = Table::new(rules, lattice, kind, budget)? else { return Ok(None) };
            tables.push(table);
        }
        for table in &tables {
            for other in &tables {
                let mut motions =
                    turns.iter().filter_map(|&turn| lattice.motion(turn, table.window[0], other.window[0]));
                if !motions.all(|motion| table.maps_to(other, |cell| motion.apply(cell))) {
                    return Ok(None);
                }
            }
        }
        Ok(Some(Patterns { tables }))
    }
}

/// The patterns around the cells of a shape that grows and shrinks.
pub struct Watch {
    /// All the tables, one after another.
    faults: Vec<Faults>,
    /// For each cell, the place of its pattern in `faults`.
    places: Vec<u32>,
    /// For each cell, those that have it in their windows, with its bit there.
    watchers: Vec<Vec<(u32, u32)>>,
    total: Faults,
}

impl Watch {
    pub fn new(patterns: &Patterns, sites: &Sites) -> Watch {
        // Each table begins at a multiple of the longest, so that a place has the bits of its pattern.
        let longest = patterns.tables.iter().map(|table| table.faults.len()).max().unwrap_or(0);
        let mut faults = Vec::new();
        for (kind, table) in patterns.tables.iter().enumerate() {
            faults.resize(kind * longest, Faults::default());
            faults.extend(&table.faults);
        }
        let mut places = Vec::new();
        let mut watchers = vec![Vec::new(); sites.cells.len()];
        for (&cell, number) in sites.cells.iter().zip(0..) {
            let kind = sites.lattice.kind(cell);
            let window = &patterns.tables[kind].window;
            places.push((kind * longest) as u32);
            for (bit, &seen) in window.iter().enumerate() {
                if let Some(&other) = sites.numbers.get(&(cell + seen - window[0])) {
                    watchers[other as usize].push((number, 1 << bit));
                }
            }
        }
        Watch { faults, places, watchers, total: Faults::default() }
    }

    /// Adds a cell to the shape, or takes it back.
    #[inline]
    pub fn toggle(&mut self, cell: u32) {
        let mut total = self.total;
        for &(watcher, bit) in &self.watchers[cell as usize] {
            let place = &mut self.places[watcher as usize];
            let before = self.faults[*place as usize];
            *place ^= bit;
            let after = self.faults[*place as usize];
            total.broken += after.broken - before.broken;
            total.doomed += after.doomed - before.doomed;
        }
        self.total = total;
    }

    #[inline]
    pub fn is_broken(&self) -> bool {
        self.total.broken > 0
    }

    #[inline]
    pub fn is_doomed(&self) -> bool {
        self.total.doomed > 0
    }

    /// Whether adding a cell would leave a doomed pattern around it.
    #[inline]
    pub fn is_doomed_by(&self, cell: u32) -> bool {
        let after = |&(watcher, bit): &(u32, u32)| self.faults[(self.places[watcher as usize] | bit) as usize].doomed;
        self.watchers[cell as usize].iter().map(after).sum::<i16>() > 0
    }
}
