//! Merging each state with its mirror images.
//!
//! Suppose that a symmetry of the model maps the variables taken so far onto themselves, as a reflection does at the
//! end of a row. That step is a *cut*. There, a partial board and its image have as many completions, with the same
//! gains. So either may stand for the other.
//!
//! The image of a state is looked up in tables. The rules that span the cut fall into *clusters* of machines, each of
//! which the symmetry maps onto another. For each state of a cluster, some partial board that leads to it is reflected,
//! and is read by the other cluster.

use std::array::from_fn;
use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use quadrille_model::board::Permutation;
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Result, optional};
use quadrille_model::groups::Groups;
use quadrille_model::ir::{Instance, Mapping};
use quadrille_model::sorting::{Arrange, Arranged};

use super::plan::{Cut, Field, Plan};
use super::reach::Reach;
use crate::Pace;
use crate::automata::diagram::{Diagrams, Level, Node, ZERO};
use crate::automata::machines::{self, Machines, Role};
use crate::automata::order::Order;

/// The most bits in the state of a cluster; and in a table that several clusters share.
const CLUSTER_BITS: u32 = 14;
const SHARED_BITS: u32 = 10;
const MOST_SYMMETRIES: usize = 128;
/// A symmetry with fewer cuts has them by chance, as a transposition has at a corner.
const LEAST_CUTS: usize = 3;

/// The symmetries of an instance that have cuts in this order, as permutations of its places. Reflections come first.
pub fn symmetries(instance: &Instance, order: &Order, budget: &Budget) -> Result<Vec<Permutation>> {
    let mut graph = instance.graph.clone();
    let conjuncts = instance.conjuncts();
    let sums = instance.goal().into_iter().chain(instance.by.as_ref().map(|by| &by.value)).collect_vec();
    let mut found = Vec::new();
    for slots in optional(instance.board_group(budget))?.unwrap_or_default() {
        budget.check()?;
        let Some(places) = on_places(&slots, order).filter(|places| cuts(places).count() >= LEAST_CUTS) else {
            continue;
        };
        let mapping = Mapping::from(slots);
        if graph.is_symmetric(&mapping, &conjuncts, None) {
            let mut renaming = graph.renaming(&mapping);
            found.extend(sums.iter().all(|&sum| renaming.sum(sum) == *sum).then_some(places));
        }
        if found.len() == MOST_SYMMETRIES {
            break;
        }
    }
    let is_reflection =
        |places: &Permutation| places.iter().zip(0..).all(|(&image, own)| places[image as usize] == own);
    found.arrange_by_key(|places| !is_reflection(places));
    Ok(found)
}

/// `None` for the identity, and if a slot and its image have different choices.
fn on_places(slots: &Permutation, order: &Order) -> Option<Permutation> {
    let mut places = vec![0; order.places.len()];
    for (source, &image) in order.sources.iter().zip(slots) {
        let target = &order.sources[image as usize];
        if source.values != target.values {
            return None;
        }
        places[source.place as usize] = target.place;
    }
    places.iter().zip(0..).any(|(&image, place)| image != place).then_some(places)
}

/// Each place, but for the last, at which the places so far are mapped onto themselves.
fn cuts(places: &Permutation) -> impl Iterator<Item = u32> {
    let mut highest = 0;
    places[..places.len() - 1].iter().zip(0..).filter_map(move |(&image, place)| {
        highest = highest.max(image);
        (highest == place).then_some(place)
    })
}

/// One of the model's rules.
struct Member {
    machine: usize,
    /// The places that it reads, in order.
    support: Vec<u32>,
}

pub struct Mirrors<'a> {
    machines: Machines<'a>,
    /// Each symmetry, with its cuts.
    symmetries: Vec<(&'a Permutation, Vec<u32>)>,
    /// By the number of steps before each.
    cuts: BTreeMap<usize, Cut>,
    members: Vec<Member>,
    plan: Plan,
}

/// The part of an image that some fields of a state decide.
struct Table {
    /// Their values side by side are the index, with the first lowest.
    fields: Vec<Field>,
    /// For each index, the words of a key, and one more that is not zero if there is no image.
    entries: Vec<u64>,
}

/// The images of the states at one cut.
pub struct Images {
    /// By symmetry.
    tables: Vec<Vec<Table>>,
    /// By word, the machines that are not read before the next cut; and of the others, the half that end first.
    lasting: Vec<u64>,
    early_half: Vec<u64>,
    has_by: bool,
}

impl<'a> Mirrors<'a> {
    /// The plan may have no links, and no variables of its own.
    pub fn new(
        instance: &Instance,
        order: Order,
        symmetries: &'a [Permutation],
        pace: &'a Pace<'a>,
    ) -> Result<Mirrors<'a>> {
        let machines = machines::build(instance, &order, pace)?;
        assert!(machines.circuits.is_empty() && machines.levels.len() == order.places.len(), "those have no images");
        let symmetries = symmetries.iter().map(|places| (places, cuts(places).collect_vec())).collect_vec();
        let is_cut = |place: u32| symmetries.iter().any(|own| own.1.binary_search(&place).is_ok());
        let (plan, mut cuts) = Plan::with_cuts(&machines, order, &is_cut)?;
        // A score that is partly paid has no image.
        cuts.retain(|_, cut| cut.machines.keys().all(|&machine| machines.tables[machine].0 == Role::Rule));
        let diagrams = &machines.diagrams;
        let mut members = Vec::new();
        for (machine, rules) in machines.members.iter().enumerate() {
            for &rule in rules {
                let support = diagrams.levels(rule).into_iter().map(|level| level.place).collect_vec();
                members.extend((support.len() > 1).then_some(Member { machine, support }));
            }
        }
        Ok(Mirrors { machines, symmetries, cuts, members, plan })
    }

    /// The first cut after this many steps.
    pub fn next_cut(&self, step: usize) -> Option<usize> {
        self.cuts.range(step + 1..).next().map(|cut| *cut.0)
    }

    /// How many symmetries have a cut after this many steps.
    pub fn count_at(&self, step: usize) -> usize {
        self.cuts.get(&step).map_or(0, |cut| self.symmetries_at(cut).count())
    }

    fn symmetries_at(&self, cut: &Cut) -> impl Iterator<Item = &Permutation> {
        self.symmetries.iter().filter(|own| own.1.binary_search(&cut.place).is_ok()).map(|own| own.0)
    }

    /// Under at most `most` of the symmetries that have a cut after this many steps. `None` if there are none to be had.
    pub fn images(&self, step: usize, most: usize) -> Result<Option<Images>> {
        let Some(cut) = self.cuts.get(&step) else { return Ok(None) };
        let spans =
            |member: &&Member| member.support[0] <= cut.place && cut.place < member.support[member.support.len() - 1];
        let spanning = self.members.iter().filter(spans).collect_vec();
        let mut tables = Vec::new();
        for places in self.symmetries_at(cut).take(most) {
            tables.extend(self.tables(cut, &spanning, places)?);
        }
        let fields = cut.machines.values().map(|live| live.0).arranged_by_key(|field| (field.word, field.shift));
        let next_cut = self.next_cut(step).unwrap_or(self.plan.sequence.len());
        let lasting = Reach::over(&self.plan, step..next_cut).outer_mask(self.plan.words);
        let fields = fields.filter(|field| field.mask << field.shift & !lasting[field.word] != 0).collect_vec();
        let mut early_half = vec![0; self.plan.words];
        for field in &fields[..fields.len() / 2] {
            early_half[field.word] |= field.mask << field.shift;
        }
        Ok((!tables.is_empty()).then_some(Images { tables, lasting, early_half, has_by: self.plan.has_by }))
    }

    /// `None` if a cluster is too large.
    fn tables(&self, cut: &Cut, spanning: &[&Member], places: &Permutation) -> Result<Option<Vec<Table>>> {
        let machines = spanning.iter().map(|member| member.machine).arranged().dedup().collect_vec();
        let rank = |member: &Member| machines.partition_point(|&machine| machine < member.machine);
        let by_support = spanning.iter().map(|member| (&member.support, rank(member))).into_group_map();
        // Each machine is here twice: as a source, and then as a target.
        let mut clusters = Groups::new(2 * machines.len());
        for member in spanning {
            let image = member.support.iter().map(|&place| places[place as usize]).arranged().collect_vec();
            let Some(targets) = by_support.get(&image) else { return Ok(None) };
            for target in targets {
                clusters.join(rank(member), machines.len() + target);
            }
        }
        let leaders = (0..2 * machines.len()).map(|side| clusters.leader(side)).collect_vec();
        let (of_sources, of_targets) = leaders.split_at(machines.len());
        let mut tables: Vec<Table> = Vec::new();
        for leader in of_sources.iter().unique() {
            let chosen =
                |leaders: &[usize]| leaders.iter().positions(|own| own == leader).map(|at| machines[at]).collect_vec();
            let sources = chosen(of_sources);
            let read =
                spanning.iter().filter(|member| sources.contains(&member.machine)).flat_map(|member| &member.support);
            let past = read.copied().filter(|&place| place <= cut.place).arranged().dedup().collect_vec();
            let Some(table) = self.table(cut, &sources, &chosen(of_targets), &past, places)? else { return Ok(None) };
            match tables.last_mut().filter(|last| last.bits() + table.bits() <= SHARED_BITS) {
                Some(last) => *last = last.joined(&table, self.plan.words + 1),
                None => tables.push(table),
            }
        }
        self.machines.diagrams.pace.spend(tables.iter().map(|table| table.entries.len() as u64 / 16).sum())?;
        Ok(Some(tables))
    }

    /// For one cluster. `past` are the places before the cut that its sources' rules read.
    fn table(
        &self,
        cut: &Cut,
        sources: &[usize],
        targets: &[usize],
        past: &[u32],
        places: &Permutation,
    ) -> Result<Option<Table>> {
        let diagrams = &self.machines.diagrams;
        let root = |&machine: &usize| self.machines.tables[machine].1;
        let fields = sources.iter().filter_map(|machine| cut.machines.get(machine)).map(|live| live.0).collect_vec();
        let mut table = Table { fields, entries: Vec::new() };
        if table.bits() > CLUSTER_BITS {
            return Ok(None);
        }
        // Each state of the sources, with choices at the places so far that lead to it.
        let mut reached = BTreeMap::from([(sources.iter().map(root).collect_vec(), Vec::new())]);
        for &place in past {
            let level = Level { place, extra: 0 };
            let mut next = BTreeMap::new();
            for ((nodes, choices), choice) in reached.iter().cartesian_product(0..self.machines.levels[&level]) {
                let after = nodes.iter().map(|&node| diagrams.after(node, level, choice)).collect_vec();
                if !after.contains(&ZERO) {
                    next.entry(after).or_insert_with(|| [&choices[..], &[choice]].concat());
                }
            }
            diagrams.pace.spend(4 * next.len() as u64)?;
            if next.len() > 1 << CLUSTER_BITS {
                return Ok(None);
            }
            reached = next;
        }
        let no_image = [vec![0; self.plan.words], vec![1]].concat();
        table.entries = no_image.repeat(1 << table.bits());
        for (nodes, choices) in reached {
            let reflected: FxHashMap<u32, usize> =
                past.iter().map(|&place| places[place as usize]).zip(choices).collect();
            let images = targets.iter().map(|machine| read(diagrams, root(machine), cut.place, &reflected));
            let key = cut.key(sources.iter().copied().zip(nodes), self.plan.words);
            let image = cut.key(targets.iter().copied().zip(images), self.plan.words);
            if let (Some(key), Some(image)) = (key, image) {
                let start = table.index(&key) * (self.plan.words + 1);
                table.entries[start..][..=self.plan.words].copy_from_slice(&[image, vec![0]].concat());
            }
        }
        Ok(Some(table))
    }
}

/// Where a diagram stands once it has read the places up to `last`.
fn read(diagrams: &Diagrams, mut node: Node, last: u32, choices: &FxHashMap<u32, usize>) -> Node {
    while diagrams.level(node).place <= last {
        node = diagrams.children(node)[choices[&diagrams.level(node).place]];
    }
    node
}

impl Table {
    fn bits(&self) -> u32 {
        self.fields.iter().map(|field| field.mask.count_ones()).sum()
    }

    #[inline(always)]
    fn index(&self, key: &[u64]) -> usize {
        let mut index = 0;
        for field in self.fields.iter().rev() {
            index = index * (field.mask + 1) + (key[field.word] >> field.shift & field.mask);
        }
        index as usize
    }

    /// One table that does the work of both.
    fn joined(&self, other: &Table, width: usize) -> Table {
        let mut entries = Vec::new();
        for (high, low) in other.entries.chunks(width).cartesian_product(self.entries.chunks(width)) {
            entries.extend(high.iter().zip(low).map(|(a, b)| a | b));
        }
        let touching = |low: Field, high: Field| {
            let bits = low.mask.count_ones();
            if (low.word, low.shift + bits) == (high.word, high.shift) {
                Ok(Field { mask: low.mask | high.mask << bits, ..low })
            } else {
                Err((low, high))
            }
        };
        let fields = self.fields.iter().chain(&other.fields).copied().filter(|field| field.mask != 0);
        Table { fields: fields.coalesce(touching).collect(), entries }
    }
}

impl Images {
    /// The first of a state and its images. States that have been merged away come back once the steps have read the
    /// bits that told against them. So the bits that last are compared first, and then the others from the middle down.
    #[inline(always)]
    pub fn first<const W: usize>(&self, key: [u64; W]) -> [u64; W] {
        let masked =
            |key: &[u64; W], mask: &[u64]| -> [u64; W] { from_fn(|word| key[W - 1 - word] & mask[W - 1 - word]) };
        let rank = |key: &[u64; W]| [masked(key, &self.lasting), masked(key, &self.early_half), *key];
        let mut first = key;
        for tables in &self.tables {
            let mut image = [0; W];
            let mut is_missing = 0;
            for table in tables {
                let entry = &table.entries[table.index(&key) * (W + 1)..][..=W];
                image.iter_mut().zip(entry).for_each(|(word, own)| *word |= own);
                is_missing |= entry[W];
            }
            if self.has_by {
                image[W - 1] = key[W - 1];
            }
            first = std::hint::select_unpredictable(
                (is_missing == 0) & is_less(rank(&image).as_flattened(), rank(&first).as_flattened()),
                image,
                first,
            );
        }
        first
    }
}

/// Word by word, with no branch.
#[inline(always)]
fn is_less(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).rev().fold(false, |later, (a, b)| (a < b) | ((a == b) & later))
}
