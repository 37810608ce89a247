//! Working with a group that is not listed: telling the classes of solutions apart, and finding those of its members.
//!
//! Both are questions about isomorphism. Where the group has a [`Scaffold`], canonical forms of graphs answer them.

pub mod conjugacy;
mod images;
mod scaffold;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Class, Group, ListedGroup, UnlistedGroup, Variables};

pub use images::Images;
pub use scaffold::Scaffold;

/// Gives each solution a name, which is the same for two exactly if the group takes one to the other.
pub enum Namer<'g> {
    Listed(&'g ListedGroup),
    ByGraph(&'g UnlistedGroup, Scaffold),
    ByChain(&'g UnlistedGroup, Images<'g>),
}

impl<'g> Namer<'g> {
    pub fn new(group: &'g Group, budget: &Budget) -> Result<Namer<'g>> {
        Ok(match group {
            Group::Listed(group) => Namer::Listed(group),
            Group::Unlisted(group) => match Scaffold::find(&group.chain, budget)? {
                Some(scaffold) => Namer::ByGraph(group, scaffold),
                None => Namer::ByChain(group, Images::new(&group.chain)),
            },
        })
    }

    pub fn name(&self, variables: &Variables, values: &[i64], budget: &Budget) -> Result<Class> {
        let name = match self {
            Namer::Listed(group) => return Ok(group.class(variables, values)),
            Namer::ByGraph(group, scaffold) => scaffold.name(&group.points.colours(values)),
            Namer::ByChain(group, images) => images.canonical(group.points.colours(values), budget)?,
        };
        Ok((name, Vec::new()))
    }
}
