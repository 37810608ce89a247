//! The group that a count is taken up to.

use dashu_int::UBig;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::symmetry::{check_entries, exchange};
use super::{Instance, Key, Mapping, Points, Variables};
use crate::board::{Cell, Permutation};
use crate::budget::Budget;
use crate::chain::Chain;
use crate::diagnostic::{Error, Result, optional};
use crate::limits;

/// A group with more members than this is quicker to work with unlisted.
const QUICKLY_LISTED: usize = 1000;

/// What `count --up-to-symmetry` treats as the same.
pub enum Group {
    Listed(ListedGroup),
    Unlisted(UnlistedGroup),
}

/// Each of some permutations of the slots, with each permutation of the values of some arrays.
pub struct ListedGroup {
    /// The identity first.
    pub permutations: Vec<Permutation>,
    /// The arrays whose values may also be permuted.
    pub values: Vec<usize>,
    pub translate: bool,
    pub order: UBig,
}

pub struct UnlistedGroup {
    pub generators: Vec<Mapping>,
    /// Those of the slots that are shown.
    pub points: Points,
    pub chain: Chain,
}

/// Equal for the images of one solution, and for no others: values, and the marks of a pattern that may be shifted.
pub type Class = (Vec<i64>, Vec<(usize, Key, i64)>);

/// Adds to `group` all that `generators` lead to from its members.
pub fn close(
    group: &mut IndexSet<Permutation, FxBuildHasher>,
    generators: &[Permutation],
    budget: &Budget,
) -> Result<()> {
    let mut next = 0;
    while let Some(known) = group.get_index(next).cloned() {
        budget.check()?;
        group.extend(
            generators.iter().map(|generator| generator.iter().map(|&slot| known[slot as usize]).collect_vec()),
        );
        check_entries(group.len() * known.len())?;
        next += 1;
    }
    Ok(())
}

/// A few of `permutations`, which begin with the identity, that give all the others; and the group that they give.
pub fn span(permutations: &[Permutation], budget: &Budget) -> Result<(Vec<Permutation>, Vec<Permutation>)> {
    let mut reached = IndexSet::from_iter([permutations[0].clone()]);
    let mut generators = Vec::new();
    for permutation in permutations {
        if !reached.contains(permutation) {
            generators.push(permutation.clone());
            close(&mut reached, &generators, budget)?;
        }
    }
    Ok((generators, reached.into_iter().collect()))
}

impl Instance {
    /// The board's symmetries with all that the model declares.
    pub fn counting_group(&self, budget: &Budget) -> Result<Group> {
        let declared = &self.declared;
        let may_be_large =
            !declared.generators.is_empty() || !declared.indices.is_empty() || self.movable_vertices().is_some();
        if may_be_large && !declared.translate {
            let unlisted = self.unlisted_group(budget);
            if self.obstacle_to_listing().is_some() {
                return unlisted.map(Group::Unlisted);
            }
            if let Some(group) = optional(unlisted)?.filter(|group| group.chain.order() > QUICKLY_LISTED.into()) {
                return Ok(Group::Unlisted(group));
            }
        }
        self.listed_group(budget).map(Group::Listed)
    }

    /// The same group for work that goes through its members.
    pub fn listed_group(&self, budget: &Budget) -> Result<ListedGroup> {
        if let Some(obstacle) = self.obstacle_to_listing() {
            return Err(Error::input(format!("this needs symmetries that only move variables, and {obstacle}")));
        }
        let variables = &*self.variables;
        let mut members = match self.movable_vertices() {
            Some(vertices) => [vec![variables.identity()], vertices.generators(budget)?].concat(),
            None => self.board_group(budget)?,
        };
        members.extend(self.declared_moves());
        if self.declared.translate {
            self.check_shifts(budget)?;
        }
        members.extend(self.declared.generators.iter().map(|generator| generator.mapping.slots.clone()));
        let mut permutations = span(&members, budget)?.1;
        // Certificates depend on this order, and must not depend on which generators a library finds.
        if variables.on_graph.is_some() {
            permutations.sort_unstable();
        }
        let values = self.permuted_arrays();
        let labellings = values.iter().flat_map(|&array| 1..=variables.list[array].width()).map(UBig::from);
        let moves = permutations.iter().unique_by(|slots| &slots[..variables.shown_slots()]).count();
        let order = labellings.product::<UBig>() * moves;
        Ok(ListedGroup { permutations, values, translate: self.declared.translate, order })
    }

    /// Shifted patterns have to stay shifts of each other, or else the classes would not be those of any group.
    fn check_shifts(&self, budget: &Budget) -> Result<()> {
        let motions = self.board_group(budget)?;
        let of_indices = self.variables.index_generators(&self.declared.indices).unwrap_or_default();
        let of_indices = of_indices.iter().map(|slots| ("`indices`", slots));
        let declared = self.declared.generators.iter().map(|generator| (&*generator.name, &generator.mapping.slots));
        for (name, slots) in of_indices.chain(declared) {
            if !motions.contains(slots) && !acts_alike_everywhere(&self.variables, slots) {
                let why = "does not do the same at every cell, so it cannot go with `translate`";
                return Err(Error::input(format!("{name} {why}")));
            }
        }
        Ok(())
    }

    /// A declared generator that does not fit the form of a [`ListedGroup`].
    fn obstacle_to_listing(&self) -> Option<String> {
        let owners = &self.variables.owners;
        for generator in self.declared.generators.iter() {
            if !generator.mapping.values.is_empty() {
                return Some(format!("{} changes their values", generator.name));
            }
            let leaves_its_array = |(&source, owner): (&u32, &usize)| {
                self.declared.values.contains(owner) && owners[source as usize] != *owner
            };
            if generator.mapping.slots.iter().zip(owners).any(leaves_its_array) {
                return Some(format!("{} mixes an array of `values` with another", generator.name));
            }
        }
        None
    }

    fn permuted_arrays(&self) -> Vec<usize> {
        self.declared.values.iter().copied().filter(|&array| !self.variables.list[array].is_helper).collect()
    }

    /// Generators for `swap` and `indices`.
    fn declared_moves(&self) -> Vec<Permutation> {
        let Instance { variables, declared, .. } = self;
        let identity = variables.identity();
        let swap = |pair: &[usize]| variables.swapped(&identity, &exchange(variables.list.len(), pair[0], pair[1]));
        let mut moves = declared.swaps.iter().flat_map(|list| list.windows(2)).map(swap).collect_vec();
        moves.extend(variables.index_generators(&declared.indices).unwrap_or_default());
        moves
    }

    fn unlisted_group(&self, budget: &Budget) -> Result<UnlistedGroup> {
        let variables = &self.variables;
        let mut moves = self.declared_moves();
        moves.extend(match self.movable_vertices() {
            Some(vertices) => vertices.generators(budget)?,
            // A lattice's symmetries come as a whole list, and a few of them are enough.
            None => span(&self.board_group(budget)?, budget)?.0,
        });
        let mut generators = moves.into_iter().map(Mapping::from).collect_vec();
        generators.extend(self.permuted_arrays().into_iter().flat_map(|array| variables.value_generators(array)));
        generators.extend(self.declared.generators.iter().map(|generator| generator.mapping.clone()));
        let points = Points::new(variables, 0..variables.shown_slots() as u32, &generators);
        let chain = Chain::exact(points.len(), &points.permutations(&generators), limits::SYMMETRY_ENTRIES, budget)?;
        Ok(UnlistedGroup { generators, points, chain })
    }
}

impl Group {
    pub fn order(&self) -> UBig {
        match self {
            Group::Listed(group) => group.order.clone(),
            Group::Unlisted(group) => group.chain.order(),
        }
    }

    /// A few mappings that give all the others.
    pub fn generators(&self, variables: &Variables, budget: &Budget) -> Result<Vec<Mapping>> {
        match self {
            Group::Listed(group) => group.generators(variables, budget),
            Group::Unlisted(group) => Ok(group.generators.clone()),
        }
    }
}

impl ListedGroup {
    /// A few mappings that give all the others.
    pub fn generators(&self, variables: &Variables, budget: &Budget) -> Result<Vec<Mapping>> {
        let moving = span(&self.permutations, budget)?.0.into_iter().map(Mapping::from);
        Ok(moving.chain(self.values.iter().flat_map(|&array| variables.value_generators(array))).collect())
    }

    pub fn class(&self, variables: &Variables, values: &[i64]) -> Class {
        let image = |slots: &Permutation| {
            let mut image = slots[..variables.shown_slots()].iter().map(|&slot| values[slot as usize]).collect_vec();
            for &array in &self.values {
                let mut labels = IndexSet::<i64, FxBuildHasher>::default();
                let own = &mut image[variables.list[array].slots.clone()];
                for value in own.iter_mut() {
                    *value = labels.insert_full(*value).0 as i64;
                }
            }
            if self.translate { shifted(variables, &image) } else { (image, Vec::new()) }
        };
        self.permutations.iter().map(image).min().unwrap_or_default()
    }
}

/// The pattern is where some variable is not zero.
fn shifted(variables: &Variables, image: &[i64]) -> Class {
    let (mut placed, others): (Vec<usize>, Vec<usize>) =
        (0..image.len()).partition(|&slot| variables.is_placed[variables.owners[slot]]);
    placed.retain(|&slot| image[slot] != 0);
    let shift = shift_home(variables, &placed);
    let mark = |slot: usize| Some((variables.owners[slot], shifted_key(variables, slot, shift)?, image[slot]));
    (others.into_iter().map(|slot| image[slot]).collect(), placed.into_iter().filter_map(mark).sorted().collect())
}

/// What takes the first cell of these slots to the origin, or to the triangle beside that.
fn shift_home(variables: &Variables, slots: &[usize]) -> Cell {
    let lattice = variables.board.lattice;
    let first = slots.iter().flat_map(|&slot| variables.cells_of(slot)).min();
    first.map_or(Cell::ORIGIN, |first| lattice.kinds()[lattice.kind(first)] - first)
}

fn shifted_key(variables: &Variables, slot: usize, shift: Cell) -> Option<Key> {
    let lattice = variables.board.lattice;
    let key = variables.key(slot)?;
    Some(key.moved(&|key| Some(Key::cell(lattice, key.to_cell(lattice)? + shift)), None).unwrap_or(key))
}

/// Whether slots that are shifts of each other get their values from slots that are the same shifts of each other.
fn acts_alike_everywhere(variables: &Variables, slots: &Permutation) -> bool {
    let is_placed = |slot: usize| variables.is_placed[variables.owners[slot]];
    let mut sources = FxHashMap::default();
    (0..variables.shown_slots()).all(|slot| {
        let source = slots[slot] as usize;
        if !is_placed(slot) || !is_placed(source) {
            return is_placed(slot) == is_placed(source);
        }
        let shift = shift_home(variables, &[slot]);
        let [own, source] = [slot, source].map(|slot| (variables.owners[slot], shifted_key(variables, slot, shift)));
        *sources.entry(own).or_insert_with(|| source.clone()) == source
    })
}
