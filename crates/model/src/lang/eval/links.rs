//! The built-in functions on links, which are pairs of any two things.

use super::{Evaluator, Value};
use crate::diagnostic::{Error, Result};
use crate::ir::{Bit, Key, Keys, Rule, Web};
use crate::sorting::Arrange;

type Links = Vec<(u32, u32, Bit)>;

impl Evaluator<'_> {
    /// On a torus, a cell has one name however it is written.
    fn node(&self, value: &Value) -> Result<Key> {
        let key = value.key()?;
        let board = self.board().ok().filter(|board| board.wraps());
        let wrapped = board.and_then(|board| Some(Key::cell(board.lattice, board.wrap(key.to_cell(board.lattice)?))));
        Ok(wrapped.unwrap_or(key))
    }

    pub(super) fn link(&mut self, a: &Value, b: &Value) -> Result<Value> {
        let mut ends = [self.node(a)?, self.node(b)?];
        ends.arrange_by(Key::link_order);
        Ok(Value::Tuple(ends.iter().map(Value::from).collect()))
    }

    /// The links between the places of their ends in `nodes`, which gains those that are new.
    fn numbered(&mut self, links: &Value, nodes: &mut Keys) -> Result<Links> {
        let mut numbered = Vec::new();
        for (guard, link) in self.guarded_items(links)? {
            self.step()?;
            let malformed =
                || Error::input(format!("a link is a pair of distinct things, not {}", super::explain::show(&link)));
            let (Value::Tuple(ends) | Value::List(ends)) = &link else { return Err(malformed()) };
            let [a, b] = &ends[..] else { return Err(malformed()) };
            let [a, b] = [self.node(a)?, self.node(b)?].map(|end| nodes.insert_full(end).0 as u32);
            numbered.push(if a == b { Err(malformed()) } else { Ok((a, b, guard)) }?);
        }
        Ok(numbered)
    }

    pub(super) fn follows(&mut self, rule: Rule, links: &Value) -> Result<Bit> {
        let mut nodes = Keys::default();
        let links = self.numbered(links, &mut nodes)?;
        let web = self.graph.simple_web(rule, vec![Bit::TRUE; nodes.len()], &links);
        Ok(self.graph.web(&web))
    }

    pub(super) fn one_path(&mut self, links: &Value, ends: &[Value]) -> Result<Bit> {
        if ends.len() == 1 {
            return Err(Error::input("`path` takes both of its ends, or neither"));
        }
        let mut nodes = ends.iter().map(|end| self.node(end)).collect::<Result<Keys>>()?;
        let is_closed = nodes.len() == 1;
        let links = self.numbered(links, &mut nodes)?;
        if is_closed {
            return Ok(!self.graph.or(links.iter().map(|link| link.2)));
        }
        let web = self.graph.simple_web(Rule::Paths, vec![Bit::TRUE; nodes.len()], &links);
        Ok(self.graph.path(&web, (!ends.is_empty()).then_some([0, 1])))
    }

    pub(super) fn connected_by(&mut self, members: &Value, links: &Value) -> Result<Bit> {
        let web = self.web_of_members(members, links)?;
        Ok(self.graph.web(&web))
    }

    /// A link counts only where both of its ends are members.
    pub(super) fn web_of_members(&mut self, members: &Value, links: &Value) -> Result<Web> {
        let mut nodes = Keys::default();
        let mut present = Vec::new();
        for (guard, member) in self.guarded_items(members)? {
            let node = nodes.insert_full(self.node(&member)?).0;
            present.resize(nodes.len(), Bit::FALSE);
            present[node] = self.graph.or([present[node], guard]);
        }
        let mut links = self.numbered(links, &mut nodes)?;
        links.retain(|link| (link.0.max(link.1) as usize) < present.len());
        for (a, b, bit) in links.iter_mut() {
            *bit = self.graph.and([*bit, present[*a as usize], present[*b as usize]]);
        }
        Ok(self.graph.simple_web(Rule::Connected, present, &links))
    }
}
