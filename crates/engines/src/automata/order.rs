//! Orders in which to take the variables.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use quadrille_model::board::{Cell, Lattice};
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::{Atom, Bit, Graph, Instance, Key, Supports};
use quadrille_model::limits;
use quadrille_model::sorting::Arranged;

use super::domains::Domains;
use super::orbits::Term;
use super::vertex_order::vertex_orders;

/// A rule on more slots than this says nothing of which are near each other.
const LOCAL: usize = 64;

pub struct Place {
    pub choices: usize,
    /// Places with the same anchor, such as the tiles that begin at one cell, are taken in one step.
    pub anchor: u32,
}

/// Where a slot gets its value: a place, and the value for each choice there.
#[derive(Clone)]
pub struct Source {
    pub place: u32,
    pub values: Arc<[i64]>,
}

pub struct Order {
    pub places: Vec<Place>,
    pub sources: Vec<Source>,
    /// Whether running totals get variables. Plans that were stored with version 2 were made without.
    pub is_refined: bool,
}

/// The slots in order, each with its anchor.
pub type VariableOrder = Vec<(usize, u32)>;

impl Order {
    /// For the assignments that `term` leaves as they are. One place serves all the slots of an orbit.
    pub fn new(instance: &Instance, variable_order: &VariableOrder, term: &Term) -> Result<Order> {
        Order::fixing(instance, variable_order, term, &[])
    }

    /// The same, with some slots held to one value.
    pub fn fixing(
        instance: &Instance,
        variable_order: &VariableOrder,
        term: &Term,
        fixed: &[Option<i64>],
    ) -> Result<Order> {
        let (variables, mut places) = (&instance.variables, Vec::new());
        if let Some(wide) =
            variables.list.iter().find(|v| v.width() > limits::FRONTIER_VALUES as u128 && !v.slots.is_empty())
        {
            return Err(Error::too_large(
                format!("`{}`: the range", wide.key),
                limits::FRONTIER_VALUES,
                "values in the frontier engine",
            ));
        }
        let mut sources: Vec<Option<Source>> = vec![None; variables.slots()];
        for &(first, anchor) in variable_order {
            if let Some(&Some(value)) = fixed.get(first) {
                sources[first] = Some(Source { place: 0, values: [value].into() });
                continue;
            } else if sources[first].is_some() {
                continue;
            }
            let orbit = std::iter::successors(Some(first), |&slot| {
                Some(term.slots[slot] as usize).filter(|&next| next != first)
            })
            .collect_vec();
            let variable = variables.owner(first);
            let next = |slot: usize, value: i64| {
                term.values.get(&slot).map_or(value, |images| images[(value - variables.owner(slot).low) as usize])
            };
            let mut values: Arc<[i64]> = (variable.low..=variable.high)
                .filter(|&value| orbit.iter().fold(value, |value, &slot| next(slot, value)) == value)
                .collect();
            for slot in orbit {
                sources[slot] = Some(Source { place: places.len() as u32, values: values.clone() });
                values = values.iter().map(|&value| next(slot, value)).collect();
            }
            places.push(Place { choices: values.len(), anchor });
        }
        // Constants are read at the first place, so there has to be one.
        places.extend(places.is_empty().then_some(Place { choices: 1, anchor: 0 }));
        Ok(Order { places, sources: sources.into_iter().flatten().collect(), is_refined: false })
    }

    /// Without the choices that `domains` rule out, and with variables for running totals.
    pub fn refined(mut self, domains: &Domains) -> Order {
        let mut kept: BTreeMap<u32, Vec<bool>> = BTreeMap::new();
        for (&slot, allowed) in &domains.0 {
            let Source { place, values } = &self.sources[slot];
            let is_kept = kept.entry(*place).or_insert_with(|| vec![true; values.len()]);
            for (is_kept, value) in is_kept.iter_mut().zip(values.iter()) {
                *is_kept &= allowed.binary_search(value).is_ok();
            }
        }
        for source in &mut self.sources {
            if let Some(is_kept) = kept.get(&source.place) {
                source.values = source.values.iter().zip(is_kept).filter(|own| *own.1).map(|own| *own.0).collect();
                self.places[source.place as usize].choices = source.values.len();
            }
        }
        Order { is_refined: true, ..self }
    }

    /// The rules, in the order in which to build them. A running total needs the shorter ones first.
    pub fn conjuncts(&self, instance: &Instance) -> Vec<Bit> {
        let mut conjuncts = instance.conjuncts();
        if self.is_refined {
            let mut known = FxHashMap::default();
            let mut last = |bit: Bit| self.last_place(&instance.graph, Atom::Bit(bit.positive()), &mut known);
            conjuncts = conjuncts.into_iter().map(|bit| (last(bit), bit)).arranged().map(|own| own.1).collect();
        }
        conjuncts
    }

    fn last_place(&self, graph: &Graph, atom: Atom, known: &mut FxHashMap<Atom, u32>) -> u32 {
        if let Some(slot) = graph.slot_of(atom) {
            return self.sources[slot as usize].place;
        } else if let Some(&place) = known.get(&atom) {
            return place;
        }
        let operands = graph.operands(atom);
        let place = operands.iter().map(|&operand| self.last_place(graph, operand, known)).max().unwrap_or(0);
        // An atom of a single variable is as quick to work out again, and there can be millions.
        if operands.iter().any(|&operand| operands.len() > 1 || graph.slot_of(operand).is_none()) {
            known.insert(atom, place);
        }
        place
    }
}

fn ranked<K: Ord + Clone>(keys: Vec<K>, anchor: impl Fn(&K, &K) -> bool) -> VariableOrder {
    let slots = (0..keys.len()).arranged_by_key(|&slot| &keys[slot]).collect_vec();
    let groups = slots.chunk_by(|&a, &b| anchor(&keys[a], &keys[b])).zip(0..);
    groups.flat_map(|(slots, anchor)| slots.iter().map(move |&slot| (slot, anchor))).collect()
}

/// The sets of slots that the small rules, and the small parts of large ones, tie together.
fn ties(instance: &Instance) -> Vec<Vec<u32>> {
    let (mut supports, mut ties, mut seen) = (Supports::default(), Vec::new(), rustc_hash::FxHashSet::default());
    let mut pending = instance.conjuncts().into_iter().map(|bit| Atom::Bit(bit.positive())).collect_vec();
    pending.extend(instance.goal().into_iter().flat_map(|goal| goal.terms()).map(|term| term.0));
    while let Some(atom) = pending.pop() {
        let support = supports.of(&instance.graph, atom);
        if support.len() > LOCAL {
            pending.extend(instance.graph.operands(atom).into_iter().filter(|&operand| seen.insert(operand)));
        } else if support.len() > 1 {
            ties.push(support.to_vec());
        }
    }
    ties
}

/// Along the board. A slot with no cell goes just before the first that it is tied to.
/// `keys` gives the place of each cell or vertex in a slot's index.
fn swept(instance: &Instance, ties: &[Vec<u32>], keys: &dyn Fn(usize) -> Vec<[i32; 3]>) -> VariableOrder {
    let ends = |slot| keys(slot).into_iter().minmax().into_option();
    let ends = (0..instance.variables.slots()).map(ends).collect_vec();
    let mut firsts = ends.iter().map(|ends| ends.map(|ends| ends.0)).collect_vec();
    for tie in ties {
        let first = tie.iter().filter_map(|&slot| ends[slot as usize]).min().map(|ends| ends.0);
        for &slot in tie.iter().filter(|&&slot| ends[slot as usize].is_none()) {
            firsts[slot as usize] = firsts[slot as usize].into_iter().chain(first).min();
        }
    }
    let keys = firsts.into_iter().zip(ends).enumerate().map(|(slot, (first, ends))| (first, ends, slot)).collect();
    ranked(keys, |a, b| a.0 == b.0 && a.1.is_some() && b.1.is_some())
}

/// Breadth first through the ties, from a slot with few of them.
fn spreading(slots: usize, ties: &[Vec<u32>]) -> VariableOrder {
    let mut of_slot = vec![Vec::new(); slots];
    ties.iter().for_each(|tie| tie.iter().for_each(|&slot| of_slot[slot as usize].push(tie)));
    let (mut is_seen, mut order) = (vec![false; slots], Vec::new());
    for start in (0..slots).arranged_by_key(|&slot| of_slot[slot].len()) {
        let mut pending = VecDeque::from_iter((!std::mem::replace(&mut is_seen[start], true)).then_some(start));
        while let Some(slot) = pending.pop_front() {
            order.push(slot);
            let near = of_slot[slot].iter().copied().flatten().map(|&near| near as usize);
            pending.extend(near.filter(|&near| !std::mem::replace(&mut is_seen[near], true)).arranged());
        }
    }
    order.into_iter().zip(0..).collect()
}

/// The orders worth trying, the likeliest first. Each is worked out when it is asked for.
pub fn variable_orders(instance: &Instance) -> impl Iterator<Item = VariableOrder> {
    let (variables, board) = (&*instance.variables, &instance.variables.board);
    let (is_placed, ties) = (variables.is_placed.contains(&true), std::rc::Rc::new(std::cell::OnceCell::new()));
    let size = board.frame().map_or(Cell::ORIGIN, |frame| frame.size);
    // The longest axis goes outermost, so that the frontier is short.
    let axes = (0..board.lattice.dimension())
        .rev()
        .permutations(board.lattice.dimension())
        .arranged_by_key(|axes| -size.0[axes[0]]);
    let mut forms = axes
        .map(|axes| {
            std::array::from_fn(|rank| Cell(std::array::from_fn(|axis| (axes.get(rank) == Some(&axis)).into())))
        })
        .collect_vec();
    // A flat board may also be taken diagonal by diagonal.
    if board.lattice != Lattice::Cubic {
        forms.extend([1, -1].map(|sign| [Cell::flat(sign, 1), Cell::flat(0, 1), Cell::ORIGIN]));
    }
    let own_ties = ties.clone();
    let along = forms.into_iter().filter(move |_| is_placed).map(move |forms: [Cell; 3]| {
        let ties =
            if variables.is_placed.contains(&false) { &own_ties.get_or_init(|| self::ties(instance))[..] } else { &[] };
        let key = |cell| forms.map(|form| form.zip(cell, |a, b| a * b).0.iter().sum());
        swept(instance, ties, &|slot| variables.cells_of(slot).into_iter().map(key).collect())
    });
    let own_ties = ties.clone();
    let on_graph = variables
        .on_graph
        .iter()
        .flat_map(|vertices| vertex_orders(&vertices.graph).into_iter().map(move |turns| (vertices, turns)));
    let on_graph = on_graph.map(move |(vertices, turns)| {
        let keys = |slot| vertices.of_slot(slot).into_iter().map(|vertex| [turns[vertex] as i32, 0, 0]).collect();
        swept(instance, own_ties.get_or_init(|| self::ties(instance)), &keys)
    });
    let by_key = (0..3).filter(move |_| !is_placed).map(move |manner| {
        let key = |slot| match (manner, variables.key(slot)) {
            (0, key) => key,
            (1, Some(Key::Tuple(parts))) => Some(Key::Tuple(parts.iter().rev().cloned().collect())),
            (1, key) => key,
            _ => None,
        };
        ranked((0..variables.slots()).map(key).collect(), |_, _| false)
    });
    let spread = std::iter::once_with(move || spreading(variables.slots(), ties.get_or_init(|| self::ties(instance))));
    along.chain(on_graph).chain(by_key).chain(spread).unique()
}
