//! Keeping only the first image of each solution, which is called its *leader*. This is how the fifth recipe breaks
//! symmetries.
//!
//! Solutions are compared slot by slot, in one order for all symmetries. So the leader of each class survives, whichever
//! symmetries are broken and however few slots are compared. In a slot the higher value comes first. But where some
//! symmetry renames the values of an integer, the lower does, so that colours are used from the least on.

use rustc_hash::FxHashSet;

use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Breaking, Mapping};

use super::Lowering;
use crate::cnf::{Lit, gates};

impl Lowering<'_> {
    pub fn keep_leaders(&mut self, breaking: &Breaking) -> Result<()> {
        let variables = self.inputs.variables.clone();
        let order = breaking.order(&variables);
        let mut is_lowest_first = vec![false; variables.slots()];
        for &slot in breaking.broken.iter().flat_map(|(mapping, _)| mapping.values.keys()) {
            is_lowest_first[slot as usize] = !variables.owner(slot as usize).is_flag();
        }
        for (mapping, depth) in &breaking.broken {
            self.step()?;
            let mut pairs = Vec::new();
            let mut tied = FxHashSet::default();
            for &slot in order.iter().filter(|&&slot| mapping.changes(slot)) {
                if pairs.len() >= *depth {
                    break;
                }
                for (image, own) in self.compared(mapping, slot, is_lowest_first[slot as usize]) {
                    // A pair is looked at only if all the earlier ones are tied, so it need not be compared twice.
                    if image != own && !tied.contains(&(image, own)) {
                        tied.extend([(own, image), (!own, !image)]);
                        pairs.push((image, own));
                    }
                }
            }
            pairs.truncate(*depth);
            gates::lexically_at_most(&mut self.cnf, pairs);
            self.settle()?;
        }
        Ok(())
    }

    /// Literals of the image and of the solution in one slot. Read as a binary number, the greater comes first.
    fn compared(&mut self, mapping: &Mapping, slot: u32, is_lowest_first: bool) -> Vec<(Lit, Lit)> {
        let source = mapping.slots[slot as usize];
        let Some(relabelling) = mapping.values.get(&slot) else {
            let literals = |slot: u32| self.inputs.slots[slot as usize].literals().into_iter();
            let turned = |lit: Lit| lit.negated_if(is_lowest_first);
            return literals(source).map(turned).zip(literals(slot).map(turned)).collect();
        };
        let mut cases: Vec<(i64, i64)> =
            relabelling.images.iter().copied().zip(relabelling.low..=relabelling.high()).collect();
        cases.sort_unstable();
        if !is_lowest_first {
            cases.reverse();
        }
        // If the two agree about every other value, they agree about the last.
        cases.pop();
        cases.retain(|(value, origin)| (source, origin) != (slot, value));
        cases.into_iter().map(|(value, origin)| (self.has_value(source, origin), self.has_value(slot, value))).collect()
    }

    fn has_value(&mut self, slot: u32, value: i64) -> Lit {
        let variable = self.inputs.variables.owner(slot as usize);
        let input = self.graph.variable(slot, variable.low, variable.high);
        let is_equal = self.graph.equals(&input, value.into());
        self.exactly(is_equal)
    }
}
