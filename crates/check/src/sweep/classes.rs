//! Counting up to symmetry by Burnside's lemma: the classes are the mean number of solutions that a member fixes.
//!
//! The lemma needs a group that takes solutions to solutions. That is not assumed. For each generator, a sweep counts the
//! solutions whose images are solutions too, and that has to be all of them.

use std::collections::BTreeMap;

use dashu_int::UBig;
use itertools::Itertools;

use quadrille_model::board::Permutation;
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::Mapping;
use quadrille_model::limits;
use quadrille_model::problem::Problem;

use super::Best;

/// The most values of one array that may be permuted.
const PERMUTED: u128 = 24;

#[derive(Clone)]
pub struct Member {
    pub slots: Permutation,
    /// For some arrays, the image of each value from the least on.
    pub values: BTreeMap<usize, Vec<i64>>,
}

/// What one sweep counts.
#[derive(Clone)]
pub enum Twist {
    /// The solutions that the member fixes. It stands for so many members that fix equally many.
    Fixed(Member, UBig),
    /// The solutions whose image is one too. Both are scored.
    Image(Member),
}

impl Twist {
    pub fn member(&self) -> &Member {
        let (Twist::Fixed(member, _) | Twist::Image(member)) = self;
        member
    }
}

/// One permutation of `0..size` for each list of cycle lengths up to `longest`, with how many are like it.
fn cycle_types(size: usize, longest: usize) -> Vec<(Vec<usize>, UBig)> {
    if size == 0 {
        return vec![(Vec::new(), UBig::ONE)];
    }
    let mut types = Vec::new();
    for length in 1..=longest.min(size) {
        // The ways to make so many cycles of this length from the last values.
        let mut ways = UBig::ONE;
        for cycles in 1..=size / length {
            let rest = size - cycles * length;
            ways = ways * (rest + 1..=rest + length).map(UBig::from).product::<UBig>() / (length * cycles);
            for (mut images, others) in cycle_types(rest, length - 1) {
                images.extend((0..cycles * length).map(|value| rest + value - value % length + (value + 1) % length));
                types.push((images, &ways * others));
            }
        }
    }
    types
}

/// The sweeps that a count needs. The first is the plain one.
pub fn twists(problem: &Problem, up_to_symmetry: bool, budget: &Budget) -> Result<Vec<Twist>> {
    let variables = &*problem.vars().variables;
    let plain = |slots: Permutation| Member { slots, values: BTreeMap::new() };
    if !up_to_symmetry {
        return Ok(vec![Twist::Fixed(plain((0..variables.slots() as u32).collect()), UBig::ONE)]);
    }
    let group = problem.instance(None, budget)?.listed_group(budget)?;
    let moves_array = |slots: &Permutation, array: usize| {
        variables.list[array].slots.clone().any(|slot| variables.owners[slots[slot] as usize] != array)
    };
    if group.translate
        || group.permutations.iter().any(|slots| group.values.iter().any(|&array| moves_array(slots, array)))
    {
        return Err(Error::input("a sweep cannot count up to `translate`, or up to a `swap` of arrays with `values`"));
    }
    let mut members = group.permutations.iter().map(|slots| (plain(slots.clone()), UBig::ONE)).collect_vec();
    for &array in &group.values {
        let variable = &variables.list[array];
        if variable.width() > PERMUTED {
            return Err(Error::too_large("the range", PERMUTED, "values that are permuted in a sweep"));
        }
        let types = cycle_types(variable.width() as usize, usize::MAX);
        if members.len() * types.len() > limits::SWEEP_GROUP {
            return Err(Error::too_large("the symmetry group", limits::SWEEP_GROUP, "members in a sweep"));
        }
        let mut renamed = Vec::new();
        for ((member, weight), (images, ways)) in members.iter().cartesian_product(&types) {
            let mut member = member.clone();
            member.values.insert(array, images.iter().map(|&image| variable.low + image as i64).collect());
            renamed.push((member, weight * ways));
        }
        members = renamed;
    }
    let mut twists = members.into_iter().map(|(member, weight)| Twist::Fixed(member, weight)).collect_vec();
    for Mapping { slots, values } in group.generators(variables, budget)? {
        let values = values.iter().map(|(&slot, own)| (variables.owners[slot as usize], own.images.to_vec()));
        twists.push(Twist::Image(Member { slots, values: values.take(1).collect() }));
    }
    Ok(twists)
}

/// The best score and the number of classes that have it, from what the sweep of each twist has found.
pub fn combined(twists: &[Twist], found: &[Best]) -> Result<Best> {
    let plain = &found[0];
    let mut fixed = UBig::ZERO;
    let mut members = UBig::ZERO;
    for (twist, own) in twists.iter().zip(found) {
        match twist {
            Twist::Image(_) if (own.score, &own.ways) == (2 * plain.score, &plain.ways) => {}
            Twist::Image(_) => {
                return Err(Error::input(
                    "the symmetry group does not keep the solutions, so a sweep cannot count its classes",
                ));
            }
            Twist::Fixed(_, weight) => {
                members += weight;
                if own.score == plain.score {
                    fixed += weight * &own.ways;
                }
            }
        }
    }
    if &fixed % &members != UBig::ZERO {
        return Err(Error::wrong("the solutions that the members fix are no multiple of the group's order"));
    }
    Ok(Best { score: plain.score, ways: fixed / members })
}
