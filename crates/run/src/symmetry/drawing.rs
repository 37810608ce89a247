//! An instance as a coloured graph, whose automorphisms are likely to be symmetries. None is believed until it is checked.
//!
//! A flag is two joined vertices, one for each literal, and any other variable is one. Each part of a rule is a vertex
//! that is joined to its operands, and is coloured by what it does and by their colours.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use quadrille_model::coloured::ColouredGraph;
use quadrille_model::groups::Groups;
use quadrille_model::ir::{Atom, Bit, Gate, Graph, Instance, Linear, Number, Variables, Wide};

pub fn colour(what: impl Hash) -> u32 {
    (FxBuildHasher.hash_one(what).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

/// A vertex which says that a variable has some value. Its colour does not say which.
pub struct Test {
    pub vertex: u32,
    pub slot: usize,
    pub value: i64,
}

pub struct Drawing<'a> {
    graph: &'a Graph,
    pub variables: &'a Variables,
    pub coloured: ColouredGraph,
    /// By slot, its vertex if some rule reads it. That of a flag is followed by the vertex of its negation.
    pub of_slot: Vec<Option<u32>>,
    /// By node, the vertices of the bit and of its negation.
    of_bit: Vec<[Option<u32>; 2]>,
    of_number: FxHashMap<u32, u32>,
    pub tests: Vec<Test>,
    /// The slots that rules compare with each other for equality.
    pub compared: Groups,
    /// By slot, whether some rule does more with its value than test it for equality.
    pub is_reckoned_with: Vec<bool>,
}

impl<'a> Drawing<'a> {
    pub fn new(instance: &'a Instance) -> Drawing<'a> {
        let slots = instance.variables.slots();
        let mut drawing = Drawing {
            graph: &instance.graph,
            variables: &instance.variables,
            coloured: ColouredGraph::default(),
            of_slot: vec![None; slots],
            of_bit: vec![[None; 2]; instance.graph.len()],
            of_number: FxHashMap::default(),
            tests: Vec::new(),
            compared: Groups::new(slots),
            is_reckoned_with: vec![false; slots],
        };
        for conjunct in instance.conjuncts() {
            let vertex = drawing.bit(conjunct);
            drawing.mark(vertex, "holds");
        }
        if let Some(goal) = instance.goal() {
            drawing.sum("goal", goal);
        }
        drawing
    }

    /// Tells a vertex apart from those that do not get this mark.
    pub fn mark(&mut self, vertex: u32, mark: impl Hash) {
        let own = &mut self.coloured.colours[vertex as usize];
        *own = colour((*own, mark));
    }

    fn part(&mut self, what: impl Hash, operands: &[u32]) -> u32 {
        let colours = operands.iter().map(|&operand| u64::from(self.coloured.colours[operand as usize]));
        self.coloured.add(colour((what, colours.sum::<u64>())), operands.iter().copied())
    }

    /// A part whose operands cannot change places.
    fn ordered_part(&mut self, what: impl Hash, operands: &[u32]) -> u32 {
        let places: Vec<u32> = operands.iter().enumerate().map(|(place, &own)| self.part(place, &[own])).collect();
        self.part(what, &places)
    }

    fn slot(&mut self, slot: u32) -> u32 {
        if let Some(known) = self.of_slot[slot as usize] {
            return known;
        }
        let variable = self.variables.owner(slot as usize);
        let own = colour((variable.low, variable.high, variable.is_helper));
        let vertex = self.coloured.add(own, []);
        if variable.is_flag() {
            self.coloured.add(own, [vertex]);
        }
        self.of_slot[slot as usize] = Some(vertex);
        vertex
    }

    fn bits(&mut self, bits: impl IntoIterator<Item = Bit>) -> Vec<u32> {
        bits.into_iter().map(|bit| self.bit(bit)).collect()
    }

    fn bit(&mut self, bit: Bit) -> u32 {
        let side = usize::from(bit.is_negated());
        if let Some(known) = self.of_bit[bit.node()][side] {
            return known;
        }
        let vertex = self.gate(bit);
        self.of_bit[bit.node()][side] = Some(vertex);
        vertex
    }

    fn gate(&mut self, bit: Bit) -> u32 {
        let is_negated = bit.is_negated();
        match self.graph.gate(bit) {
            Gate::True => self.part(("constant", is_negated), &[]),
            Gate::Flag(slot) => self.slot(slot) + u32::from(is_negated),
            Gate::And(operands) => {
                let operands = self.bits(operands.iter().copied());
                self.part(("and", is_negated), &operands)
            }
            // The two ways to hold, so that negating both operands is seen to change nothing.
            Gate::Odd(&[a, b]) => {
                let b = b.negated_if(is_negated);
                let ways = [[a, !b], [!a, b]].map(|way| {
                    let operands = self.bits(way);
                    self.part("way", &operands)
                });
                self.part("either", &ways)
            }
            Gate::Odd(operands) => {
                let operands = self.bits(operands.iter().copied());
                self.part(("odd", is_negated), &operands)
            }
            Gate::NonNegative(sum) if is_negated => self.sum("non-negative", &(&-sum + -1)),
            Gate::NonNegative(sum) => self.sum("non-negative", sum),
            Gate::Zero(sum) => self.equation(sum, is_negated),
            Gate::Connected(network) => {
                let nodes = self.nodes(&network.present);
                self.coloured.edges.extend(network.edges.iter().map(|&(a, b)| (nodes[a as usize], nodes[b as usize])));
                self.part(("connected", is_negated), &nodes)
            }
            Gate::Web(web) => {
                let nodes = self.nodes(&web.present);
                for &(a, b, link) in &web.links {
                    let operands = [nodes[a as usize], nodes[b as usize], self.bit(link)];
                    self.part("link", &operands);
                }
                self.part((web.rule, is_negated), &nodes)
            }
        }
    }

    fn nodes(&mut self, present: &[Bit]) -> Vec<u32> {
        self.bits(present.iter().copied()).into_iter().map(|is_there| self.part("node", &[is_there])).collect()
    }

    fn equation(&mut self, sum: &Linear, is_negated: bool) -> u32 {
        let input = |&(atom, factor): &(Atom, Wide)| Some((self.graph.slot_of(atom)?, factor));
        let range = |slot: u32| {
            let variable = self.variables.owner(slot as usize);
            (variable.low, variable.high)
        };
        match (input(&sum.terms()[0]), sum.terms().get(1).map(input)) {
            (Some((slot, 1)), None) => {
                let operands = [self.slot(slot)];
                let vertex = self.part(("is", is_negated), &operands);
                self.tests.push(Test { vertex, slot: slot as usize, value: -sum.offset as i64 });
                vertex
            }
            (Some((a, 1)), Some(Some((b, -1)))) if sum.offset == 0 && range(a) == range(b) => {
                self.compared.join(a as usize, b as usize);
                let operands = [self.slot(a), self.slot(b)];
                self.part(("same", is_negated), &operands)
            }
            _ => {
                let sides = [self.sum("side", sum), self.sum("side", &-sum)];
                self.part(("zero", is_negated), &sides)
            }
        }
    }

    /// A bit with a negative factor stands as its negation, so that the drawing does not depend on which was written.
    fn sum(&mut self, role: &str, sum: &Linear) -> u32 {
        let mut offset = sum.offset;
        let mut terms: Vec<(Wide, u32)> = Vec::new();
        for &(atom, factor) in sum.terms() {
            terms.push(match atom {
                Atom::Bit(bit) => {
                    offset += factor.min(0);
                    (factor.abs(), self.bit(bit.negated_if(factor < 0)))
                }
                Atom::Number(id) => (factor, self.number(id)),
            });
        }
        terms.sort_unstable();
        let mut operands = Vec::new();
        for alike in terms.chunk_by(|a, b| a.0 == b.0) {
            let vertices: Vec<u32> = alike.iter().map(|term| term.1).collect();
            match alike[0].0 {
                1 => operands.extend(vertices),
                factor => operands.push(self.part(("times", factor), &vertices)),
            }
        }
        self.part((role, offset), &operands)
    }

    fn number(&mut self, id: u32) -> u32 {
        if let Some(&known) = self.of_number.get(&id) {
            return known;
        }
        let number = self.graph.number(id);
        let sums: Vec<u32> = number.sums().into_iter().map(|sum| self.sum("sum", sum)).collect();
        let vertex = match *number {
            Number::Input(slot) => {
                self.is_reckoned_with[slot as usize] = true;
                self.slot(slot)
            }
            Number::Choice(condition, ..) => {
                let conditions = self.bits([condition, !condition]);
                let cases = [0, 1].map(|case| self.ordered_part("case", &[conditions[case], sums[case]]));
                self.part("choice", &cases)
            }
            Number::Max(_) => self.part("max", &sums),
            Number::Product(..) => self.part("product", &sums),
            Number::Quotient(_, divisor) => self.part(("quotient", divisor), &sums),
            Number::Remainder(_, divisor) => self.part(("remainder", divisor), &sums),
        };
        self.of_number.insert(id, vertex);
        vertex
    }
}
