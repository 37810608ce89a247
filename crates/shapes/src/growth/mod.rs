//! Redelmeier's enumeration, of fixed shapes or of those that a motion keeps.
//!
//! A site is *offered* when it first touches the shape. Each offered site is added in turn, and once it has been taken
//! back it is not offered again on that branch. So each joined set of sites is made exactly once.

mod watched;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::Result;

use crate::gauge::Gauge;
use crate::judge::Criteria;
use crate::patterns::Watch;
use crate::sites::{Link, Sites};

/// The branches are shared out where the shapes have so many cells, or six fewer than they are to have.
/// Stored units depend on this.
const SHARING_SIZE: usize = 8;

/// One of so many parts of the work.
#[derive(Clone, Copy)]
pub struct Share {
    pub part: usize,
    pub parts: usize,
}

impl Share {
    pub const WHOLE: Share = Share { part: 0, parts: 1 };
}

pub trait Visitor {
    /// If not, it is only told how many shapes there are.
    fn needs_each(&self) -> bool;

    fn visit(&mut self, shape: &mut Gauge) -> Result<()>;

    fn visit_many(&mut self, count: u64) -> Result<()>;
}

/// Whether the cells of some joined sites are joined too. They fall into `pieces` images of one *base* piece.
#[derive(Clone, Copy)]
struct Closure {
    pieces: u8,
    /// The least squared distance from the base piece to a cell of its images, while there are several pieces.
    gap: i64,
}

#[inline]
fn gcd(a: u8, b: u8) -> u8 {
    if b == 0 { a } else { gcd(b, a % b) }
}

pub struct Growth<'a, V> {
    sites: &'a Sites,
    visitor: &'a mut V,
    budget: &'a Budget,
    gauge: Gauge<'a>,
    /// Set if some rules have patterns. The visitor is given only the shapes that meet those.
    watch: Option<Watch>,
    needs_each: bool,
    size: usize,
    /// The square of the piece's longest step.
    stride: i64,
    /// For each site, its place among the offers, counted from 1. It is 0 for one that has not been offered.
    turns: Vec<u32>,
    /// The offered sites, in the order of their offers, with room for more.
    offers: Vec<u32>,
    /// For each site in the shape, the place in its orbit of a cell of the base piece.
    powers: Vec<Option<u8>>,
    placed: Vec<u32>,
    share: Share,
    sharing_size: usize,
    branches: usize,
    pub nodes: u64,
}

impl<'a, V: Visitor> Growth<'a, V> {
    pub fn new(criteria: &Criteria, sites: &'a Sites, visitor: &'a mut V, budget: &'a Budget) -> Growth<'a, V> {
        let rules = criteria.rules;
        Growth {
            sites,
            watch: criteria.patterns.as_ref().map(|patterns| Watch::new(patterns, sites)),
            needs_each: visitor.needs_each() || criteria.patterns.is_some(),
            visitor,
            budget,
            gauge: Gauge::new(criteria, sites),
            size: rules.size,
            stride: rules.piece.stride(),
            turns: vec![0; sites.len()],
            offers: vec![0; sites.len() + 1],
            powers: vec![None; sites.len()],
            placed: Vec::new(),
            share: Share::WHOLE,
            sharing_size: rules.size.saturating_sub(6).clamp(1, SHARING_SIZE),
            branches: 0,
            nodes: 0,
        }
    }

    /// Only the fixed shapes can be shared out.
    pub fn run(&mut self, share: Share) -> Result<()> {
        self.share = share;
        self.turns[0] = 1;
        let step = (0..self.sites.len() as u32).map(|site| self.sites.orbit(site).len() as u8).fold(0, gcd);
        match self.sites.order {
            // No orbits add up to the size.
            _ if !self.size.is_multiple_of(step.into()) => Ok(()),
            1 => self.grow(0, 1, self.size),
            order => self.grow_symmetric(0, 1, self.size, Closure { pieces: order, gap: i64::MAX }),
        }
    }

    /// Offers the new neighbours of a site after the first `end` offers, and gives the new end.
    #[inline]
    fn offer_around(&mut self, site: u32, mut end: usize) -> usize {
        for link in self.sites.links(site) {
            // Whether a site is new is hard to predict, so this has no branch.
            let turn = &mut self.turns[link.site as usize];
            let is_new = *turn == 0;
            self.offers[end] = link.site;
            end += usize::from(is_new);
            *turn += u32::from(is_new) * end as u32;
        }
        end
    }

    #[inline]
    fn withdraw(&mut self, from: usize, end: usize) {
        for &site in &self.offers[from..end] {
            self.turns[site as usize] = 0;
        }
    }

    #[inline]
    fn tick(&mut self) -> Result<()> {
        self.nodes += 1;
        self.budget.check_at(self.nodes)
    }

    /// Each site is one cell here. The offers from `first` up to `end` are still open.
    fn grow(&mut self, first: usize, end: usize, missing: usize) -> Result<()> {
        let is_shared_out = self.size - missing + 1 == self.sharing_size;
        if missing == 3 && !self.needs_each && !is_shared_out {
            return self.count_last_three(first, end);
        }
        for place in first..end {
            if is_shared_out {
                self.branches += 1;
                if (self.branches - 1) % self.share.parts != self.share.part {
                    continue;
                }
                // No branch is cut before this, so that a unit is the same shapes however well the rules prune.
                if self.watch.is_some() {
                    self.watch_branch(place..end, missing)?;
                    continue;
                }
            }
            self.tick()?;
            let site = self.offers[place];
            self.gauge.add(site);
            if missing == 1 {
                self.visitor.visit(&mut self.gauge)?;
            } else {
                let later = self.offer_around(site, end);
                self.grow(place + 1, later, missing - 1)?;
                self.withdraw(end, later);
            }
            self.gauge.remove();
        }
        Ok(())
    }

    /// Places one more cell, and counts the ways to add the last two. Those are two open offers, or one and a neighbour of
    /// it that has not been offered.
    fn count_last_three(&mut self, first: usize, end: usize) -> Result<()> {
        let mut count = 0;
        // The neighbours of the later open offers that have not been offered, with repeats.
        let mut beyond = 0;
        for place in (first..end).rev() {
            let later = self.offer_around(self.offers[place], end);
            let open = later - place - 1;
            count += open * open.saturating_sub(1) / 2 + beyond;
            // A new offer brings its own such neighbours, and is no longer one itself.
            let mut gained = 0;
            let mut lost = 0;
            for &new in &self.offers[end..later] {
                for link in self.sites.links(new) {
                    let turn = self.turns[link.site as usize] as usize;
                    gained += usize::from(turn == 0);
                    lost += usize::from((place + 1 < turn) & (turn <= end));
                }
            }
            count = count + gained - lost;
            beyond += later - end;
            self.withdraw(end, later);
        }
        self.visitor.visit_many(count as u64)
    }

    fn grow_symmetric(&mut self, first: usize, end: usize, missing: usize, before: Closure) -> Result<()> {
        let mut whole = 0;
        for place in first..end {
            let site = self.offers[place];
            let orbit = self.sites.orbit(site);
            let Some(missing) = missing.checked_sub(orbit.len()) else { continue };
            if missing == 0 && before.pieces == 1 && !self.needs_each {
                whole += 1;
                continue;
            }
            self.tick()?;
            let closure = self.place(site, before, missing > 0);
            if closure.pieces == 1 || self.can_close(closure, missing) {
                let measured = if self.needs_each { orbit } else { 0..0 };
                for cell in measured.clone() {
                    self.gauge.add(cell);
                    self.tell_watch(cell);
                }
                if missing == 0 && !self.needs_each {
                    whole += 1;
                } else if missing == 0 && !self.watch.as_ref().is_some_and(Watch::is_broken) {
                    self.visitor.visit(&mut self.gauge)?;
                } else if missing > 0 && !self.watch.as_ref().is_some_and(Watch::is_doomed) {
                    let later = self.offer_around(site, end);
                    self.grow_symmetric(place + 1, later, missing, closure)?;
                    self.withdraw(end, later);
                }
                for cell in measured {
                    self.tell_watch(cell);
                    self.gauge.remove();
                }
            }
            self.powers[site as usize] = None;
            self.placed.pop();
        }
        if whole > 0 { self.visitor.visit_many(whole) } else { Ok(()) }
    }

    #[inline]
    fn tell_watch(&mut self, cell: u32) {
        if let Some(watch) = &mut self.watch {
            watch.toggle(cell);
        }
    }

    /// Whether so many more cells may join the pieces. A path between two of them has only new cells inside it.
    ///
    /// If the order is prime, each new site takes that many cells. Either the path has no site twice, or it holds a way
    /// from a cell to its image. That is no shorter than the gap, since no cell is moved less than the root.
    #[inline]
    fn can_close(&self, closure: Closure, missing: usize) -> bool {
        let inside = match self.sites.order {
            2 => missing / 2,
            3 => missing / 3,
            _ => missing,
        };
        inside > 0 && closure.gap <= (inside as i64 + 1).pow(2) * self.stride
    }

    /// Adds a site to the base piece. A link to an image of that piece joins it to every such image.
    /// The gap is of use only if the shape `goes_on`.
    #[inline]
    fn place(&mut self, site: u32, before: Closure, goes_on: bool) -> Closure {
        self.placed.push(site);
        if before.pieces == 1 {
            return before;
        }
        let order = self.sites.order;
        let links = self.sites.links(site);
        let meeting =
            |link: &Link, powers: &[Option<u8>]| Some((powers[link.site as usize]? + order - link.power) % order);
        let power = links.iter().find_map(|link| meeting(link, &self.powers)).unwrap_or(0);
        self.powers[site as usize] = Some(power);
        let orbit = self.sites.orbit(site);
        let turns = links.iter().filter_map(|link| meeting(link, &self.powers)).map(|other| other.abs_diff(power));
        let pieces = turns.chain([orbit.len() as u8]).fold(before.pieces, gcd);
        let mut gap = before.gap;
        let own = self.sites.cells[orbit.start as usize + usize::from(power) % orbit.len()];
        for &other in self.placed.iter().filter(|_| pieces > 1 && goes_on) {
            let base = self.powers[other as usize].unwrap_or(0);
            for (cell, power) in self.sites.orbit(other).zip(0..) {
                if base.abs_diff(power) % pieces != 0 {
                    gap = gap.min(self.sites.lattice.distance_squared(own, self.sites.cells[cell as usize]));
                }
            }
        }
        Closure { pieces, gap }
    }
}
