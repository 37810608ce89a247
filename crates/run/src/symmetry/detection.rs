//! Finding the symmetries that nobody declared, as automorphisms of the instance's [drawing](super::drawing).
//!
//! Two kinds are plain to see, and slow for a general search: *twins*, which are variables that occur in just the same
//! places, and the values of a [`Palette`] that no rule names.

use std::collections::BTreeMap;

use dashu_int::UBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Instance, Mapping, Relabelling, Variables};
use quadrille_model::limits;

use super::drawing::{Drawing, Test, colour};

/// Fewer twins than this are left to the search.
const MANY_TWINS: usize = 12;
/// How many nodes may be renamed in all, to check what is found. The first few generators are checked in any case.
const CHECKING_EFFORT: usize = 3_000_000;
const LEAST_CHECKS: usize = 24;
/// How many values may be relabelled in all the exchanges of one palette. With more, rules seldom run short of values.
const RELABELLING_EFFORT: usize = 400_000;

/// Symmetries that are shown to hold.
#[derive(Default)]
pub struct Found {
    pub generators: Vec<Mapping>,
    /// The exchanges of each of many twins with the next. Their group is too large to do more with.
    pub twins: Vec<Mapping>,
    /// The order of the group of all these. `None` if the search did not end, or not all that it gave were checked.
    pub order: Option<UBig>,
}

/// Variables that rules only test for equality, with constants and with each other. They can change values together.
#[derive(Default)]
struct Palette {
    slots: Vec<usize>,
    /// The vertex of each value that some rule names.
    named: BTreeMap<i64, u32>,
    unnamed: Vec<i64>,
}

/// The search may take as long as `search` allows. Checking what it finds goes by `budget`.
pub fn detect(instance: &Instance, search: &Budget, budget: &Budget) -> Result<Found> {
    let variables = &*instance.variables;
    let mut drawing = Drawing::new(instance);
    let palettes = palettes(&mut drawing);
    let twins = tell_twins_apart(&mut drawing);
    let Drawing { coloured, of_slot, .. } = drawing;
    if coloured.colours.is_empty() {
        return Ok(Found { order: Some(UBig::ONE), ..Found::default() });
    }
    let automorphisms = coloured.automorphisms(search);
    let reading = Reading::new(variables, &of_slot, &palettes);

    let mut checker = Checker::new(instance, budget);
    let shared = palettes.iter().filter(|palette| palette.slots.len() > 1);
    let recolourings = shared.clone().flat_map(|palette| palette.exchanges(variables).take(palette.most_exchanges()));
    let searched = automorphisms.generators.iter().filter_map(|generator| reading.mapping(generator));
    let generators = checker.those_that_hold(recolourings.chain(searched))?;
    let exchange = |pair: &[usize]| {
        let mut slots = variables.identity();
        slots.swap(pair[0], pair[1]);
        Mapping::from(slots)
    };
    let exchanges = checker.those_that_hold(twins.iter().flat_map(|list| list.windows(2)).map(exchange))?;

    let has_all_values = shared.clone().all(|palette| palette.unnamed.len() <= palette.most_exchanges() + 1);
    let sizes = shared.map(|palette| palette.unnamed.len()).chain(twins.iter().map(Vec::len));
    let plain: UBig = sizes.flat_map(|size| 1..=size).map(UBig::from).product();
    let order = automorphisms.order.filter(|_| checker.has_passed_all && has_all_values).map(|order| order * plain);
    Ok(Found { generators, twins: exchanges, order })
}

struct Checker<'a> {
    instance: &'a Instance,
    graph: quadrille_model::ir::Graph,
    conjuncts: Vec<quadrille_model::ir::Bit>,
    checks_left: usize,
    has_passed_all: bool,
    budget: &'a Budget,
}

impl<'a> Checker<'a> {
    fn new(instance: &'a Instance, budget: &'a Budget) -> Checker<'a> {
        let checks_left = LEAST_CHECKS.max(CHECKING_EFFORT / (instance.graph.len() + instance.variables.slots()));
        let graph = instance.graph.clone();
        Checker { instance, graph, conjuncts: instance.conjuncts(), checks_left, has_passed_all: true, budget }
    }

    fn those_that_hold(&mut self, candidates: impl Iterator<Item = Mapping>) -> Result<Vec<Mapping>> {
        let mut holding = Vec::new();
        for mapping in candidates.filter(|mapping| mapping.changed_slots().next().is_some()) {
            self.budget.check()?;
            if self.checks_left == 0 {
                self.has_passed_all = false;
                break;
            }
            self.checks_left -= 1;
            if mapping.check(&self.instance.variables).is_ok()
                && self.graph.is_symmetric(&mapping, &self.conjuncts, self.instance.goal())
            {
                holding.push(mapping);
            } else {
                self.has_passed_all = false;
            }
        }
        Ok(holding)
    }
}

/// Also completes the drawing's tests: those of a palette get a vertex for their value, and the others its colour.
fn palettes(drawing: &mut Drawing) -> Vec<Palette> {
    let variables = drawing.variables;
    let mut by_leader = BTreeMap::<usize, Palette>::new();
    for slot in (0..variables.slots()).filter(|&slot| drawing.of_slot[slot].is_some()) {
        let variable = variables.owner(slot);
        if !variable.is_flag() && variable.width() <= limits::PERMUTED_VALUES {
            by_leader.entry(drawing.compared.leader(slot)).or_default().slots.push(slot);
        }
    }
    by_leader.retain(|_, palette| palette.slots.iter().all(|&slot| !drawing.is_reckoned_with[slot]));
    let mut hubs = FxHashMap::default();
    for Test { vertex, slot, value } in std::mem::take(&mut drawing.tests) {
        let leader = drawing.compared.leader(slot);
        let Some(palette) = by_leader.get_mut(&leader) else {
            drawing.mark(vertex, value);
            continue;
        };
        let Drawing { coloured, of_slot, .. } = drawing;
        let members = palette.slots.iter().filter_map(|&slot| of_slot[slot]);
        let hub = *hubs.entry(leader).or_insert_with(|| coloured.add(colour("palette"), members));
        let named = *palette.named.entry(value).or_insert_with(|| coloured.add(colour("value"), [hub]));
        coloured.edges.push((vertex, named));
    }
    for palette in by_leader.values_mut() {
        let variable = variables.owner(palette.slots[0]);
        palette.unnamed = (variable.low..=variable.high).filter(|value| !palette.named.contains_key(value)).collect();
    }
    by_leader.into_values().collect()
}

impl Palette {
    fn most_exchanges(&self) -> usize {
        RELABELLING_EFFORT / (self.slots.len() * (self.unnamed.len() + self.named.len()))
    }

    fn exchanges<'p>(&'p self, variables: &'p Variables) -> impl Iterator<Item = Mapping> + 'p {
        let variable = variables.owner(self.slots[0]);
        self.unnamed.windows(2).map(move |pair| {
            let mut images = (variable.low..=variable.high).collect_vec();
            images.swap((pair[0] - variable.low) as usize, (pair[1] - variable.low) as usize);
            let relabelling = Relabelling { low: variable.low, images: images.into() };
            let values = self.slots.iter().map(|&slot| (slot as u32, relabelling.clone())).collect();
            Mapping { slots: variables.identity(), values }
        })
    }
}

/// Each list of many twins. They are marked with their places in it, so that the search leaves them in order.
fn tell_twins_apart(drawing: &mut Drawing) -> Vec<Vec<usize>> {
    // The sum of a hash of each neighbour. A literal's own negation is not counted.
    let mut surroundings = vec![0u64; drawing.coloured.colours.len()];
    let mut is_variable = vec![false; surroundings.len()];
    let vertices = |slot: usize| {
        let count = if drawing.variables.owner(slot).is_flag() { 2 } else { 1 };
        drawing.of_slot[slot].map_or(0..0, |first| first as usize..first as usize + count)
    };
    for slot in 0..drawing.of_slot.len() {
        is_variable[vertices(slot)].fill(true);
    }
    for &(part, operand) in drawing.coloured.edges.iter().filter(|edge| !is_variable[edge.0 as usize]) {
        surroundings[operand as usize] += u64::from(colour(colour(part)));
    }
    let mut alike = BTreeMap::<Vec<(u32, u64)>, Vec<usize>>::new();
    for slot in (0..drawing.of_slot.len()).filter(|&slot| drawing.of_slot[slot].is_some()) {
        let looks = vertices(slot).map(|vertex| (drawing.coloured.colours[vertex], surroundings[vertex]));
        alike.entry(looks.collect()).or_default().push(slot);
    }
    let twins = alike.into_values().filter(|list| list.len() >= MANY_TWINS).collect_vec();
    let marks = twins.iter().flat_map(|list| list.iter().enumerate());
    for (place, vertex) in marks.flat_map(|(place, &slot)| vertices(slot).map(move |own| (place, own))).collect_vec() {
        drawing.mark(vertex as u32, place);
    }
    twins
}

/// What the vertices of the variables and of their values stand for.
struct Reading<'a> {
    variables: &'a Variables,
    of_slot: &'a [Option<u32>],
    /// By vertex: its slot, and whether it is the negation of a flag.
    slots: FxHashMap<u32, (usize, bool)>,
    values: FxHashMap<u32, i64>,
    palettes: &'a [Palette],
    /// By slot.
    palette_of: FxHashMap<usize, &'a Palette>,
}

impl<'a> Reading<'a> {
    fn new(variables: &'a Variables, of_slot: &'a [Option<u32>], palettes: &'a [Palette]) -> Reading<'a> {
        let mut slots = FxHashMap::default();
        for (slot, vertex) in of_slot.iter().enumerate().filter_map(|(slot, own)| Some((slot, (*own)?))) {
            slots.insert(vertex, (slot, false));
            if variables.owner(slot).is_flag() {
                slots.insert(vertex + 1, (slot, true));
            }
        }
        let values =
            palettes.iter().flat_map(|palette| &palette.named).map(|(&value, &vertex)| (vertex, value)).collect();
        let palette_of =
            palettes.iter().flat_map(|palette| palette.slots.iter().map(move |&slot| (slot, palette))).collect();
        Reading { variables, of_slot, slots, values, palettes, palette_of }
    }

    /// `None` if the automorphism mixes vertices of different sorts, whose colours happen to be equal.
    fn mapping(&self, automorphism: &[u32]) -> Option<Mapping> {
        let mut mapping = Mapping::from(self.variables.identity());
        let negation = Relabelling { low: 0, images: [1, 0].into() };
        for (slot, vertex) in self.of_slot.iter().enumerate().filter_map(|(slot, own)| Some((slot, (*own)?))) {
            let &(source, is_negated) = self.slots.get(&automorphism[vertex as usize])?;
            mapping.slots[slot] = source as u32;
            mapping.values.extend(is_negated.then(|| (slot as u32, negation.clone())));
        }
        for palette in self.palettes {
            let source = self.palette_of.get(&(mapping.slots[palette.slots[0]] as usize))?;
            let mut images: BTreeMap<i64, i64> =
                source.unnamed.iter().copied().zip(palette.unnamed.iter().copied()).collect();
            for (&value, &vertex) in &palette.named {
                images.insert(*self.values.get(&automorphism[vertex as usize])?, value);
            }
            let relabelling = Relabelling { low: *images.keys().next()?, images: images.into_values().collect() };
            if !relabelling.is_identity() {
                mapping.values.extend(palette.slots.iter().map(|&slot| (slot as u32, relabelling.clone())));
            }
        }
        Some(mapping)
    }
}
