//! Which members of a group to break.
//!
//! A small group is broken whole. In a large one, each level of its stabiliser chain gives a member for each point that
//! the level's base can go to. Together they make the first variable the best of its orbit, then the second the best of
//! what is left of its own, and so on. Each is made as simple as it can be. So where rows, columns or values may be
//! permuted, these members are the exchanges of two of them, and breaking those puts them all in order.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use quadrille_model::board::Permutation;
use quadrille_model::budget::Budget;
use quadrille_model::chain::{Chain, compose, conjugate};
use quadrille_model::diagnostic::Result;
use quadrille_model::sorting::Arranged;

/// A group with no more members than this is broken whole.
const SMALL_GROUP: usize = 48;
/// How many of the literals that a symmetry moves are compared. Later ones seldom matter.
pub const DEPTH: usize = 60;
/// That is for so many members of each level, and for so many exchanges. The others are compared less far.
const NEAR: usize = 2;
const MOST_EXCHANGES: usize = 200;
const FAR_DEPTH: usize = 12;

type Members = IndexSet<Permutation, FxBuildHasher>;

/// At most `most` members, each with how many of its literals to compare.
pub fn worth_breaking(chain: &Chain, most: usize, budget: &Budget) -> Result<Vec<(Permutation, usize)>> {
    if chain.order() <= SMALL_GROUP.min(most).into() {
        return Ok(chain.members().into_iter().skip(1).map(|member| (member, DEPTH)).collect());
    }
    // The nearest point of each level comes first, then the next of each, and so on.
    let mut cosets = Vec::new();
    for (depth, level) in chain.levels().iter().enumerate() {
        let others = level.cosets().skip(1).arranged_by_key(|coset| coset.0);
        cosets.extend(others.enumerate().map(|(nearness, (_, member))| (nearness, depth, member)));
    }
    let mut near = Members::default();
    let mut far = Members::default();
    for (nearness, depth, member) in cosets.into_iter().arranged_by_key(|own| (own.0, own.1)).take(most) {
        budget.check()?;
        let members = if nearness < NEAR { &mut near } else { &mut far };
        members.insert(simplified(chain, depth, member.clone()));
    }
    let mut exchanges = Members::default();
    for member in near.iter().take(chain.levels().len()).filter(|member| is_exchange(member)) {
        budget.check()?;
        if !exchanges.contains(member) {
            exchanges
                .extend(conjugates(chain, member, MOST_EXCHANGES.saturating_sub(exchanges.len())).unwrap_or_default());
        }
    }
    near.extend(exchanges);
    far.retain(|member| !near.contains(member));
    let near = near.into_iter().map(|member| (member, DEPTH));
    Ok(near.chain(far.into_iter().map(|member| (member, FAR_DEPTH))).take(most).collect())
}

/// Another member that does the same with the bases up to `depth`. It fixes each later base if it can, or else exchanges
/// it with an earlier point, or else takes it to the least point that it can.
fn simplified(chain: &Chain, depth: usize, mut member: Permutation) -> Permutation {
    for level in &chain.levels()[depth + 1..] {
        let base = level.base;
        let rank = |&(point, _): &(u32, &Permutation)| {
            let image = member[point as usize];
            let is_exchanged = image < base && member[image as usize] == base;
            (image != base, !is_exchanged, image)
        };
        if let Some((_, coset)) = level.cosets().min_by_key(rank).filter(|coset| coset.0 != base) {
            member = compose(&member, coset);
        }
    }
    member
}

fn is_exchange(member: &[u32]) -> bool {
    member.iter().zip(0..).all(|(&image, point)| member[image as usize] == point)
}

/// The members that are like this one, unless there are more than `most`. For the exchange of two vertices of a graph,
/// those are all such exchanges, some of which the chain does not give.
fn conjugates(chain: &Chain, member: &Permutation, most: usize) -> Option<Members> {
    let generators = chain.generators_from(0).collect_vec();
    let mut class = Members::from_iter([member.clone()]);
    let mut next = 0;
    while let Some(known) = class.get_index(next).cloned() {
        class.extend(generators.iter().map(|by| conjugate(&known, by)));
        if class.len() > most {
            return None;
        }
        next += 1;
    }
    Some(class)
}
