//! One leap of a packed layer: its states are dealt into partitions, and each partition is taken through the steps.

use itertools::Itertools;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::Result;
use quadrille_run::machine::{Vectors, prefetch};

use super::inner::InnerGraph;
use super::lanes::{LANES, Lanes};
use super::numbering::Numbering;
use super::pool::{Pool, Shelf};
use super::split::{Halves, Splitter, key_of};
use crate::Pace;
use crate::frontier::layer::Layer;
use crate::frontier::mirror::Images;
use crate::frontier::page::Page;
use crate::frontier::plan::Plan;
use crate::frontier::ports::{Named, Ports, Sockets};
use crate::frontier::reach::Reach;
use crate::frontier::residues::Modulus;

/// A thread forgets its inner graph between two partitions once that is wider than this.
const WIDEST_KEPT: usize = 1 << 17;
/// The clock and the memory are looked at after so many arrows.
const ARROWS_A_CHECK: usize = 1 << 16;
const AHEAD: usize = 16;

pub struct Leap<'a> {
    pub plan: &'a Plan,
    pub reach: &'a Reach,
    /// If there are any, each state is first replaced by its first image.
    pub images: Option<&'a Images>,
    pub partitions: usize,
    pub threads: usize,
    pub vectors: Vectors,
    /// The counts grow by at most so many bits.
    pub growth: usize,
    /// `None` if the leap goes on to its end when the time is up, so that the layer can be saved.
    pub budget: Option<&'a Budget>,
    pub pool: &'a Pool,
}

/// The lengths of a row of values at each stage, and what else the workers share.
struct Shapes<'a, const W: usize> {
    leap: &'a Leap<'a>,
    splitter: Splitter<'a, W>,
    is_scored: bool,
    /// In the layer; in the partitions, without the limbs that are all zero; and in the lanes and the next layer.
    before: usize,
    dealt: usize,
    after: usize,
    /// If the counts outgrow it in this leap.
    modulus: Option<Modulus>,
}

/// Returns how many distinct states the layer began with.
pub fn take<const W: usize>(leap: &Leap, layer: &mut Layer, pace: &Pace) -> Result<usize> {
    let values = &layer.values;
    let scores = usize::from(values.is_scored);
    let limbs_for = |bits: usize| if values.limbs == 0 { 0 } else { bits.div_ceil(64) };
    let limbs = limbs_for(values.bits + leap.growth);
    let shapes = &Shapes::<W> {
        leap,
        splitter: Splitter::new(leap.plan, leap.reach, leap.vectors),
        is_scored: values.is_scored,
        before: values.stride(),
        dealt: scores + limbs_for(values.bits.max(1)).min(values.limbs),
        after: scores + limbs,
        modulus: values.modulus.filter(|modulus| limbs > modulus.limbs),
    };
    assert!(shapes.modulus.is_none_or(|modulus| limbs == modulus.limbs + 1), "the counts were not reduced");

    layer.is_whole = false;
    let shelves = || (0..leap.partitions).map(|_| Shelf::default()).collect_vec();
    let mut dealers = (0..leap.threads).map(|_| shelves()).collect_vec();
    let pages = std::mem::take(&mut layer.pages);
    pace.share(&mut dealers, pages, leap.budget.is_none(), &|shelves, page| shapes.deal(page, shelves))?;
    let mut partitions: Vec<Vec<Page>> = vec![Vec::new(); leap.partitions];
    for shelves in dealers {
        for (partition, shelf) in partitions.iter_mut().zip(shelves) {
            partition.extend(shelf.into_pages());
        }
    }
    // The largest are taken first, so that the threads end together.
    partitions.sort_unstable_by_key(Vec::len);
    // Each thread makes its own worker. Made side by side, their small lists would share cache lines.
    let mut workers: Vec<Option<Box<Worker<W>>>> = (0..leap.threads).map(|_| None).collect();
    pace.share(&mut workers, partitions, leap.budget.is_none(), &|worker, pages| {
        worker.get_or_insert_with(|| Box::new(Worker::new(shapes))).take(pages)
    })?;

    let mut distinct = 0;
    let mut bits = 0;
    for worker in workers.into_iter().flatten() {
        let top = worker.tops[scores..].iter().enumerate().rfind(|top| *top.1 != 0);
        bits = bits.max(top.map_or(0, |(limb, top)| 64 * (limb + 1) - top.leading_zeros() as usize));
        distinct += worker.states;
        layer.pages.extend(worker.shelf.into_pages());
    }
    layer.values.limbs = limbs;
    layer.values.bits = bits;
    layer.step = leap.reach.steps.end;
    layer.is_whole = true;
    Ok(distinct)
}

impl<const W: usize> Shapes<'_, W> {
    /// Puts each state of a page on the shelf of its partition. All states with one outer part go to the same.
    fn deal(&self, page: Page, shelves: &mut [Shelf]) -> Result<u64> {
        for entry in page.chunks_exact(W + self.before) {
            let key = self.leap.images.map_or(key_of(entry), |images| images.first(key_of(entry)));
            let partition = ((self.splitter.hash(&key) >> 32) * shelves.len() as u64) >> 32;
            let (own, row) = shelves[partition as usize].append(W + self.dealt, self.leap.pool)?.split_at_mut(W);
            own.copy_from_slice(&key);
            copy_row(row, &entry[W..W + self.dealt]);
        }
        let states = page.len() / (W + self.before);
        let effort = states / 16 + page.len() / 128;
        self.leap.pool.give_back(page);
        Ok(effort as u64)
    }
}

/// The shortest rows are not worth a call.
#[inline(always)]
fn copy_row(row: &mut [u64], source: &[u64]) {
    match (row, source) {
        ([a], &[first]) => *a = first,
        ([a, b], &[first, second]) => [*a, *b] = [first, second],
        ([a, b, c], &[first, second, third]) => [*a, *b, *c] = [first, second, third],
        (row, source) => row.copy_from_slice(source),
    }
}

/// A state of the partition in hand.
#[derive(Clone, Copy, Default)]
struct Member {
    /// The ranks of its outer part, whose states are a *group*, and of its inner part.
    group: u32,
    inner: u32,
    /// Where its row is.
    page: u32,
    start: u32,
}

#[derive(Clone, Copy, Default)]
struct Group {
    members: u32,
    /// The sum of the members' inner ranks. Groups with like members have like sums.
    likeness: u64,
    /// Its place when the groups are in the order of those sums.
    place: u32,
}

struct Worker<'a, const W: usize> {
    shapes: &'a Shapes<'a, W>,
    graph: InnerGraph<'a, W>,
    outer_parts: Numbering<W>,
    groups: Vec<Group>,
    members: Vec<Member>,
    sorted: Vec<Member>,
    lanes: Lanes,
    /// By lane, then by circuit.
    sockets: Vec<Sockets<W>>,
    named: Vec<Named>,
    shelf: Shelf,
    /// Each word of the rows that it has written, with all their bits.
    tops: Vec<u64>,
    states: usize,
    claimed: usize,
}

impl<'a, const W: usize> Worker<'a, W> {
    fn new(shapes: &'a Shapes<'a, W>) -> Self {
        Worker {
            shapes,
            graph: InnerGraph::new(shapes.leap.plan, shapes.leap.reach),
            outer_parts: Numbering::new(),
            groups: Vec::new(),
            members: Vec::new(),
            sorted: Vec::new(),
            lanes: Lanes::new(shapes.is_scored, shapes.after, shapes.leap.vectors),
            sockets: (0..LANES).flat_map(|_| shapes.splitter.ports.iter().map(Ports::sockets)).collect(),
            named: vec![Named::new(); shapes.splitter.ports.len()],
            shelf: Shelf::default(),
            tops: vec![0; shapes.after],
            states: 0,
            claimed: 0,
        }
    }

    /// Takes a partition through the steps. Returns the effort.
    fn take(&mut self, pages: Vec<Page>) -> Result<u64> {
        let Leap { pool, budget, .. } = *self.shapes.leap;
        if self.graph.widest() > WIDEST_KEPT {
            self.graph.clear();
        }
        let states = pages.iter().map(|page| page.len()).sum::<usize>() / (W + self.shapes.dealt);
        let lists = 3 * size_of::<Member>() * states + self.outer_parts.bytes();
        let mut claimed = self.claimed;
        let mut claim = |graph_and_lanes: usize| {
            let more = (lists + graph_and_lanes).saturating_sub(claimed);
            claimed += more;
            pool.claim(more).and_then(|()| budget.map_or(Ok(()), Budget::check))
        };
        claim(self.graph.bytes() + self.lanes.bytes())?;
        self.rank(&pages);
        let expanded = self.graph.complete(&mut |graph| claim(graph + self.lanes.bytes()))?;
        let graph_bytes = self.graph.bytes();

        let (order, ends) = self.sort();
        let ranks = self.graph.widest();
        let mut followed = 0;
        let mut start = 0;
        for (groups, end) in order.chunks(LANES).zip(ends) {
            self.lanes.clear(ranks);
            self.load(start..end, &pages);
            let arrows = self.lanes.follow(&self.graph.arrows);
            if (followed + arrows) / ARROWS_A_CHECK > followed / ARROWS_A_CHECK {
                claim(graph_bytes + self.lanes.bytes())?;
            }
            followed += arrows;
            self.write(groups)?;
            start = end;
        }
        self.claimed = claimed;
        pages.into_iter().for_each(|page| pool.give_back(page));
        let each = 16 + self.shapes.after + 20 * self.shapes.splitter.ports.len();
        Ok((states * each / 64 + expanded / 4 + followed * (4 + self.shapes.after) / 100) as u64)
    }

    /// Splits each state, and ranks both parts.
    #[inline(never)]
    fn rank(&mut self, pages: &[Page]) {
        let shapes = self.shapes;
        let width = W + shapes.dealt;
        self.outer_parts.clear();
        self.groups.clear();
        self.members.clear();
        let mut halves = Halves::default();
        let mut groups = Vec::new();
        let mut inners = Vec::new();
        for (words, page) in pages.iter().zip(0..) {
            shapes.splitter.split(words, width, &mut halves);
            self.outer_parts.rank_all(&halves.outers, &mut groups);
            self.graph.parts[0].rank_all(&halves.inners, &mut inners);
            self.groups.resize(self.outer_parts.keys.len(), Group::default());
            for (&group, &inner) in groups.iter().zip(&inners) {
                self.groups[group as usize].members += 1;
                self.groups[group as usize].likeness += u64::from(inner) + 1;
            }
            let ranks = groups.iter().zip(&inners).zip(0..words.len() as u32);
            self.members.extend(ranks.map(|((&group, &inner), at)| Member {
                group,
                inner,
                page,
                start: at * width as u32 + W as u32,
            }));
        }
    }

    /// Puts like groups side by side, and sorts the members by the *batch* of groups that will share the lanes.
    /// Returns the groups in order, and where the members of each batch end.
    #[inline(never)]
    fn sort(&mut self) -> (Vec<u32>, Vec<usize>) {
        let keyed = self.groups.iter().zip(0..).map(|(group, rank)| group.likeness.min(u32::MAX.into()) << 32 | rank);
        let order = keyed.sorted_unstable().map(|keyed| keyed as u32).collect_vec();
        let mut ends = Vec::new();
        let mut total = 0;
        for (place, &rank) in order.iter().enumerate() {
            if place % LANES == 0 {
                ends.push(total);
            }
            let group = &mut self.groups[rank as usize];
            group.place = place as u32;
            total += group.members as usize;
        }
        self.sorted.resize(total, Member::default());
        for member in &self.members {
            let place = self.groups[member.group as usize].place;
            let end = &mut ends[place as usize / LANES];
            self.sorted[*end] = Member { group: place, ..*member };
            *end += 1;
        }
        (order, ends)
    }

    #[inline(never)]
    fn load(&mut self, members: std::ops::Range<usize>, pages: &[Page]) {
        self.lanes.open(self.sorted[members.clone()].iter().map(|member| member.inner));
        for at in members {
            if let Some(later) = self.sorted.get(at + AHEAD) {
                prefetch(&pages[later.page as usize], later.start as usize);
            }
            let Member { group: place, inner, page, start } = self.sorted[at];
            let row = &pages[page as usize][start as usize..][..self.shapes.dealt];
            self.states += usize::from(self.lanes.load(inner, place as usize % LANES, row));
        }
    }

    /// Joins the inner parts in the lanes to the outer parts of these groups, and puts the states on the shelf.
    #[inline(never)]
    fn write(&mut self, groups: &[u32]) -> Result<()> {
        let ports = &self.shapes.splitter.ports;
        let Shapes { leap, after, modulus, is_scored, .. } = *self.shapes;
        let mut bases = [[0; W]; LANES];
        for (lane, &group) in groups.iter().enumerate() {
            let outer = &self.outer_parts.keys[group as usize];
            leap.reach.carry(outer, &mut bases[lane]);
            for (circuit, own) in ports.iter().enumerate() {
                own.fit(outer, &mut self.sockets[lane * ports.len() + circuit], &mut bases[lane]);
            }
        }
        let inner_parts = &self.graph.parts[leap.reach.steps.len()].keys;
        for (rank, mut present, row) in self.lanes.parts() {
            let mut inner = inner_parts[rank as usize];
            ports.iter().zip(&mut self.named).for_each(|(ports, named)| ports.take_named(&mut inner, named));
            while present != 0 {
                let lane = present.trailing_zeros() as usize % LANES;
                present &= present - 1;
                let mut key: [u64; W] = std::array::from_fn(|word| bases[lane][word] | inner[word]);
                for (circuit, own) in ports.iter().enumerate() {
                    own.join(&self.named[circuit], &self.sockets[lane * ports.len() + circuit], &mut key);
                }
                let (own, words) = self.shelf.append(W + after, leap.pool)?.split_at_mut(W);
                own.copy_from_slice(&key);
                words.iter_mut().zip(row).for_each(|(word, vector)| *word = vector.0[lane]);
                if let Some(modulus) = modulus {
                    modulus.reduce(&mut words[usize::from(is_scored)..]);
                }
            }
            for (top, vector) in self.tops.iter_mut().zip(row) {
                *top |= vector.0.iter().fold(0, |all, word| all | word);
            }
        }
        if modulus.is_some() {
            self.tops[after - 2] = u64::MAX;
            self.tops[after - 1] = 0;
        }
        Ok(())
    }
}
