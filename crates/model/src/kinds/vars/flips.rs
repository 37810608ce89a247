//! The keys `minimal` and `maximal`: no single variable of an array can be flipped with every constraint still holding.

use super::Vars;
use crate::budget::Budget;
use crate::diagnostic::{Error, Origin, Result, unknown};
use crate::ir::{Atom, Bit, Graph, Images, Linear, Rewrite, Root, Supports, Variables};
use crate::lang::Reader;
use crate::lang::eval::{Evaluator, Scope, Value};

/// Each key, with the value that a variable is flipped from.
pub const FLIP_KEYS: [(&str, i64); 2] = [("minimal", 1), ("maximal", 0)];

/// The flips that must all break a constraint.
pub struct Flips {
    key: &'static str,
    /// The array's place in the list.
    pub array: usize,
    pub from: i64,
    pub origin: Origin,
}

pub fn read(reader: &Reader, variables: &Variables) -> Result<Vec<Flips>> {
    let mut all = Vec::new();
    for (key, from) in FLIP_KEYS {
        let Some(item) = reader.model.document.get("goal").and_then(|goal| goal.get(key)) else { continue };
        let name = item.text()?.trim();
        let names = variables.list.iter().map(|variable| variable.name.as_str());
        let array =
            names.clone().position(|own| own == name).ok_or_else(|| item.error(unknown("variable", name, names)))?;
        if !variables.list[array].is_flag() {
            return Err(item.error(format!("`{name}` has to be \"bool\"")));
        }
        if variables.list.iter().any(|variable| variable.is_helper) {
            return Err(item.error("a flip would keep the values of the helpers, where others might serve; write the rules with [define] instead"));
        }
        let origin =
            Origin { label: format!("`{}`", item.path), span: item.span.clone(), source: reader.scope.source.clone() };
        all.push(Flips { key, array, from, origin });
    }
    Ok(all)
}

/// Builds expressions again with one variable set.
struct Setter<'s> {
    graph: &'s mut Graph,
    supports: &'s mut Supports,
    slot: u32,
    value: i64,
    images: Images,
}

impl Rewrite for Setter<'_> {
    fn source(&self) -> &Graph {
        self.graph
    }

    fn target(&mut self) -> &mut Graph {
        self.graph
    }

    fn images(&mut self) -> &mut Images {
        &mut self.images
    }

    fn variable(&mut self, slot: u32, atom: Atom) -> Result<Linear> {
        Ok(if slot == self.slot { Linear::constant(self.value.into()) } else { atom.into() })
    }

    fn replacement(&mut self, atom: Atom) -> Result<Option<Linear>> {
        let is_untouched = self.supports.of(self.graph, atom).binary_search(&self.slot).is_err();
        Ok(is_untouched.then(|| atom.into()))
    }
}

impl Flips {
    /// The rule on top of `constraints`. A flip can only break those of their parts that read the variable.
    pub(super) fn root(
        &self,
        graph: &mut Graph,
        variables: &Variables,
        constraints: &[Bit],
        budget: &Budget,
    ) -> Result<Root> {
        let mut supports = Supports::default();
        let mut readers = vec![Vec::new(); variables.slots()];
        for conjunct in graph.conjuncts(constraints) {
            for &slot in supports.of(graph, Atom::Bit(conjunct.positive())).iter() {
                readers[slot as usize].push(conjunct);
            }
        }
        let mut rules = Vec::new();
        for slot in variables.list[self.array].slots.clone() {
            budget.check()?;
            let value = 1 - self.from;
            let mut setter =
                Setter { graph, supports: &mut supports, slot: slot as u32, value, images: Images::default() };
            let mut can_flip = setter.bits(std::mem::take(&mut readers[slot]))?;
            let own = graph.variable(slot as u32, 0, 1);
            can_flip.push(graph.equals(&own, self.from.into()));
            rules.push(!graph.and(can_flip));
            graph.check_size().map_err(|error| self.origin.blame(error))?;
        }
        Ok(Root { name: self.key.to_owned(), bit: graph.and(rules), origin: self.origin.clone() })
    }

    /// The referee's word: it makes each flip, and evaluates the constraints again.
    pub(super) fn check(&self, scope: &Scope, rules: &Vars, values: &[i64], budget: &Budget) -> Result<()> {
        let mut evaluator = Evaluator::new(scope, budget);
        let mut slots: Vec<Value> = values.iter().map(|&value| Value::Int(value)).collect();
        for slot in rules.variables.list[self.array].slots.clone().filter(|&slot| values[slot] == self.from) {
            slots[slot] = Value::Int(1 - self.from);
            evaluator.assign(slots.clone());
            if all_hold(&mut evaluator, rules)? {
                let name = rules.variables.slot_name(slot);
                let why = format!("not {}: every constraint still holds with {name} flipped", self.key);
                return Err(self.origin.blame(Error::wrong(why)));
            }
            slots[slot] = Value::Int(self.from);
        }
        Ok(())
    }
}

fn all_hold(evaluator: &mut Evaluator, rules: &Vars) -> Result<bool> {
    for (_, rule) in &rules.constraints {
        if !evaluator.holds(rule)? {
            return Ok(false);
        }
    }
    Ok(true)
}
