//! Renaming the variables, which is how a symmetry is shown to hold.

use super::{Atom, Bit, Gate, Graph, Linear, Mapping, Meanings, Number, Relabelling, Wide};

/// Rebuilds expressions with their variables exchanged.
pub struct Renaming<'a, 'v> {
    pub graph: &'a mut Graph,
    mapping: &'a Mapping,
    /// The images that are known so far: here by node, and in `numbers` by number.
    bits: Vec<Option<Bit>>,
    numbers: Vec<Option<Linear>>,
    meanings: Option<&'a mut Meanings<'v>>,
}

impl Graph {
    pub fn renaming<'a, 'v>(&'a mut self, mapping: &'a Mapping) -> Renaming<'a, 'v> {
        let bits = vec![None; self.len()];
        let numbers = vec![None; self.numbers.len()];
        Renaming { graph: self, mapping, bits, numbers, meanings: None }
    }

    /// Whether a mapping that permutes keeps the solutions of `conjuncts` (which are sorted), and the goal's value on
    /// each of them.
    ///
    /// It is so if every conjunct becomes a conjunct, since the renaming has finite order; and if the
    /// goal stays as it is, or conjuncts say that it equals its image. A "no" proves nothing.
    pub fn is_symmetric(&mut self, mapping: &Mapping, conjuncts: &[Bit], goal: Option<&Linear>) -> bool {
        let mut renaming = self.renaming(mapping);
        let is_conjunct = |bit: &Bit| conjuncts.binary_search(bit).is_ok();
        conjuncts.iter().all(|&bit| is_conjunct(&renaming.bit(bit)))
            && goal.is_none_or(|goal| {
                let unchanged = renaming.keeps(goal);
                renaming.graph.conjuncts(&[unchanged]).iter().all(is_conjunct)
            })
    }
}

impl<'a, 'v> Renaming<'a, 'v> {
    /// Makes each small condition that is rebuilt the representative of its meaning.
    pub fn by_meaning(self, meanings: &'a mut Meanings<'v>) -> Self {
        Renaming { meanings: Some(meanings), ..self }
    }

    /// Whether `sum` has the same value as its image.
    pub fn keeps(&mut self, sum: &Linear) -> Bit {
        let change = &self.sum(sum) - sum;
        self.graph.equals(&change, 0)
    }

    pub fn bit(&mut self, bit: Bit) -> Bit {
        if let Some(image) = self.bits[bit.node()] {
            return image.negated_if(bit.is_negated());
        }
        let mut image = self.gate(bit);
        if let Some(meanings) = &mut self.meanings {
            image = meanings.representative(self.graph, image);
        }
        self.bits[bit.node()] = Some(image);
        image.negated_if(bit.is_negated())
    }

    fn all(&mut self, bits: Vec<Bit>) -> Vec<Bit> {
        bits.into_iter().map(|bit| self.bit(bit)).collect()
    }

    fn gate(&mut self, bit: Bit) -> Bit {
        match self.graph.gate(bit) {
            Gate::True => Bit::TRUE,
            Gate::Flag(slot) => match self.relabelled(slot) {
                Some(value) => self.graph.at_least(&value, 1),
                None => self.graph.intern(Gate::Flag(self.mapping.slots[slot as usize])),
            },
            Gate::And(operands) => {
                let operands = self.all(operands.to_vec());
                self.graph.and(operands)
            }
            Gate::Odd(operands) => {
                let operands = self.all(operands.to_vec());
                self.graph.odd(operands)
            }
            Gate::NonNegative(sum) => {
                let sum = self.sum(&sum.clone());
                self.graph.at_least(&sum, 0)
            }
            Gate::Zero(sum) => {
                let sum = sum.clone();
                let sum = self.relabelled_equation(&sum).unwrap_or_else(|| self.sum(&sum));
                self.graph.equals(&sum, 0)
            }
            Gate::Web(web) => {
                let mut web = web.clone();
                let bits = web.present.iter_mut().chain(web.links.iter_mut().map(|link| &mut link.2));
                for bit in bits {
                    *bit = self.bit(*bit);
                }
                self.graph.web(&web)
            }
            Gate::Connected(network) => {
                let network = network.clone();
                let present = self.all(network.present);
                self.graph.connected(&present, &network.edges)
            }
        }
    }

    /// The variable that a slot takes its value from, and how it changes that, if it does.
    fn source(&mut self, slot: u32) -> Option<(Linear, &'a Relabelling)> {
        let relabelling = self.mapping.values.get(&slot)?;
        let source = self.graph.variable(self.mapping.slots[slot as usize], relabelling.low, relabelling.high());
        Some((source, relabelling))
    }

    /// The new value of a slot whose values are renamed.
    fn relabelled(&mut self, slot: u32) -> Option<Linear> {
        let (source, relabelling) = self.source(slot)?;
        if let Some((factor, constant)) = relabelling.as_line() {
            return Some(&(&source * factor) + constant);
        }
        let cases = (Wide::from(relabelling.low)..).zip(relabelling.images.iter());
        Some(Linear::sum(cases.map(|(value, &image)| &Linear::from(self.graph.equals(&source, value)) * image.into())))
    }

    /// "x is 3" and "x is y" keep their shapes when the values are renamed, which is what shows most such symmetries.
    fn relabelled_equation(&mut self, sum: &Linear) -> Option<Linear> {
        match *sum.terms() {
            [(atom, 1)] => {
                let (source, relabelling) = self.source(self.graph.slot_of(atom)?)?;
                Some(&source + -Wide::from(relabelling.origin((-sum.offset).try_into().ok()?)?))
            }
            [(a, 1), (b, -1)] if sum.offset == 0 => {
                let (a, of_a) = self.source(self.graph.slot_of(a)?)?;
                let (b, of_b) = self.source(self.graph.slot_of(b)?)?;
                (of_a == of_b).then(|| &a - &b)
            }
            _ => None,
        }
    }

    pub fn sum(&mut self, sum: &Linear) -> Linear {
        let terms = sum.terms().iter().map(|&(atom, factor)| &self.atom(atom) * factor);
        &Linear::sum(terms) + sum.offset
    }

    fn atom(&mut self, atom: Atom) -> Linear {
        match atom {
            Atom::Bit(bit) => self.bit(bit).into(),
            Atom::Number(id) => {
                if let Some(image) = &self.numbers[id as usize] {
                    return image.clone();
                }
                let image = self.number(id);
                self.numbers[id as usize] = Some(image.clone());
                image
            }
        }
    }

    fn number(&mut self, id: u32) -> Linear {
        let number = self.graph.number(id);
        let operands: Vec<Linear> = number.sums().into_iter().map(|operand| self.sum(operand)).collect();
        match *number {
            Number::Input(slot) => self.relabelled(slot).unwrap_or_else(|| {
                let (low, high) = self.graph.bounds[id as usize];
                self.graph.intern_number(Number::Input(self.mapping.slots[slot as usize]), low, high)
            }),
            Number::Choice(condition, ..) => {
                let condition = self.bit(condition);
                self.graph.choose(condition, &operands[0], &operands[1])
            }
            Number::Max(_) => self.graph.max(operands),
            Number::Product(..) => self.graph.multiply(&operands[0], &operands[1]),
            Number::Quotient(_, divisor) => self.graph.quotient(&operands[0], divisor),
            Number::Remainder(_, divisor) => self.graph.remainder(&operands[0], divisor),
        }
    }
}
