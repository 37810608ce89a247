//! The conjugacy classes of a group. Conjugate members fix equally many solutions, so Burnside's lemma needs one of each.

use dashu_int::UBig;
use rustc_hash::FxHashSet;

use quadrille_model::board::Permutation;
use quadrille_model::budget::Budget;
use quadrille_model::chain::{Chain, RandomMembers, conjugate, identity};
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::limits;

use super::Scaffold;

/// A group whose members have fewer points than this in all is listed, without a look for a scaffold.
const QUICKLY_LISTED: usize = 1 << 20;

/// A member of each class, with the size of that. The identity is first.
pub type Classes = Vec<(Permutation, UBig)>;

/// `None` if there are more than `most`, or if the group is too large to list and has no scaffold.
pub fn of_chain(chain: &Chain, most: usize, budget: &Budget) -> Result<Option<Classes>> {
    let entries = chain.order() * chain.degree();
    if entries > QUICKLY_LISTED.into()
        && let Some(scaffold) = Scaffold::find(chain, budget)?
    {
        return by_sampling(chain, &scaffold, most, budget);
    }
    if entries > limits::SYMMETRY_ENTRIES.into() {
        return Ok(None);
    }
    let generators: Vec<&Permutation> = chain.generators_from(0).collect();
    Ok(Some(of_list(&chain.members(), &generators, budget)?).filter(|classes| classes.len() <= most))
}

/// Each class is represented by its first member in `members`.
pub fn of_list(members: &[Permutation], generators: &[&Permutation], budget: &Budget) -> Result<Classes> {
    let mut seen = FxHashSet::default();
    let mut classes = Vec::new();
    for first in members {
        let before = seen.len();
        if !seen.insert(first.clone()) {
            continue;
        }
        let mut pending = vec![first.clone()];
        while let Some(member) = pending.pop() {
            budget.check()?;
            pending.extend(generators.iter().map(|by| conjugate(&member, by)).filter(|own| seen.insert(own.clone())));
        }
        classes.push((first.clone(), (seen.len() - before).into()));
    }
    Ok(classes)
}

/// A random member that commutes with a known one is as likely to be in a small class as in a large one. Such members
/// are drawn until the classes that have been met add up to the whole group.
pub fn by_sampling(chain: &Chain, scaffold: &Scaffold, most: usize, budget: &Budget) -> Result<Option<Classes>> {
    let order = chain.order();
    let mut seen = FxHashSet::default();
    let mut classes = Classes::new();
    let mut centralisers = Vec::new();
    let mut total = UBig::ZERO;
    let mut member = identity(chain.degree());
    for turn in 0.. {
        budget.check()?;
        let (fingerprint, commuting) = scaffold.conjugacy_class(&member);
        if seen.insert(fingerprint) {
            let size = &order / commuting.order.expect("a canonical form has every automorphism");
            total += &size;
            classes.push((member, size));
            centralisers.push(RandomMembers::new(chain.degree(), &commuting.generators));
        }
        if total >= order || classes.len() > most {
            break;
        }
        let known = centralisers.len();
        member = centralisers[turn % known].draw().clone();
    }
    if total > order {
        return Err(Error::wrong("the conjugacy classes add up to more than the group"));
    }
    Ok((total == order).then_some(classes))
}
