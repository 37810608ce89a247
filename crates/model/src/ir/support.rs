//! What each node is made of, and which slots it depends on.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Atom, Bit, Gate, Graph, Linear, Number};

impl Graph {
    /// The slot, if the atom is a variable itself.
    pub fn slot_of(&self, atom: Atom) -> Option<u32> {
        match atom {
            Atom::Bit(bit) => {
                if let Gate::Flag(slot) = self.gate(bit) {
                    Some(slot)
                } else {
                    None
                }
            }
            Atom::Number(id) => {
                if let Number::Input(slot) = *self.numbers[id as usize] {
                    Some(slot)
                } else {
                    None
                }
            }
        }
    }

    /// The atoms that an atom is computed from.
    pub fn operands(&self, atom: Atom) -> Vec<Atom> {
        let bits = |bits: &[Bit]| bits.iter().map(|bit| Atom::Bit(bit.positive())).collect::<Vec<_>>();
        let atoms = |sum: &Linear| sum.terms().iter().map(|term| term.0).collect::<Vec<_>>();
        match atom {
            Atom::Bit(bit) => match self.gate(bit) {
                Gate::True | Gate::Flag(_) => Vec::new(),
                Gate::And(operands) | Gate::Odd(operands) => bits(operands),
                Gate::NonNegative(sum) | Gate::Zero(sum) => atoms(sum),
                Gate::Connected(network) => bits(&network.present),
                Gate::Web(web) => bits(&web.bits().collect::<Vec<_>>()),
            },
            Atom::Number(id) => {
                let number = self.number(id);
                let condition =
                    if let Number::Choice(condition, ..) = *number { bits(&[condition]) } else { Vec::new() };
                number.sums().into_iter().flat_map(atoms).chain(condition).collect()
            }
        }
    }
}

/// The support of an atom is the slots that it depends on, in order. Each is worked out when it is first asked for.
#[derive(Default)]
pub struct Supports(FxHashMap<Atom, Rc<[u32]>>);

impl Supports {
    pub fn of(&mut self, graph: &Graph, atom: Atom) -> Rc<[u32]> {
        if let Some(known) = self.0.get(&atom) {
            return known.clone();
        }
        let support =
            graph.slot_of(atom).map_or_else(|| self.of_all(graph, graph.operands(atom)), |slot| [slot].into());
        self.0.insert(atom, support.clone());
        support
    }

    pub fn of_all(&mut self, graph: &Graph, atoms: impl IntoIterator<Item = Atom>) -> Rc<[u32]> {
        let mut slots = Vec::new();
        for atom in atoms {
            slots.extend_from_slice(&self.of(graph, atom));
        }
        slots.sort_unstable();
        slots.dedup();
        slots.into()
    }
}
