//! Comparisons that depend on a variable or a product in binary. All their numbers are words, so the size follows the digits.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Atom, Bit, Gate, Graph, Linear, Number, Wide, floor_div};

use super::{Input, Lowering};
use crate::cnf::{Lit, Word, gates};
use crate::store::RecipeName;

/// From the fourth recipe on, a product is in binary if its factors have more pairs of values than this.
const PAIRS_OF_FACTORS: Wide = 10_000;

#[derive(Clone, Default)]
pub struct Words {
    /// Whether products may be in binary though no variable is.
    takes_products: bool,
    is_wide: FxHashMap<u32, bool>,
    /// Of sums with no constant.
    known: FxHashMap<Linear, Word>,
    /// The quotient and the remainder.
    divisions: FxHashMap<(Linear, Wide), [Word; 2]>,
}

impl Words {
    pub fn new(graph: &Graph, recipe: RecipeName) -> Words {
        Words {
            takes_products: matches!(recipe, RecipeName::Fourth | RecipeName::Fifth) && graph.has_products(),
            ..Words::default()
        }
    }
}

impl Lowering<'_> {
    fn is_wide_product(&self, a: &Linear, b: &Linear) -> bool {
        self.words.takes_products && self.values(a).len().saturating_mul(self.values(b).len()) > PAIRS_OF_FACTORS
    }

    fn is_wide(&mut self, sum: &Linear) -> bool {
        for &(atom, _) in sum.terms() {
            if let Atom::Number(id) = atom
                && self.is_wide_number(id)
            {
                return true;
            }
        }
        false
    }

    /// Whether a number is a variable or a product in binary, or depends on one. The answer is remembered.
    fn is_wide_number(&mut self, id: u32) -> bool {
        if let Some(&is_wide) = self.words.is_wide.get(&id) {
            return is_wide;
        }
        let is_wide = match &*self.graph.number(id) {
            Number::Input(slot) => self.inputs.slots[*slot as usize].ladder().is_none(),
            Number::Product(a, b) if self.is_wide_product(a, b) => true,
            number => number.sums().into_iter().any(|operand| self.is_wide(operand)),
        };
        self.words.is_wide.insert(id, is_wide);
        is_wide
    }

    /// A literal that holds exactly if `bit` does, if that is such a comparison.
    pub(super) fn wide_comparison(&mut self, bit: Bit) -> Result<Option<Lit>> {
        if !self.inputs.has_words && !self.words.takes_products {
            return Ok(None);
        }
        let (sum, is_equation) = match self.graph.gate(bit) {
            Gate::NonNegative(sum) => (sum.clone(), false),
            Gate::Zero(sum) => (sum.clone(), true),
            _ => return Ok(None),
        };
        if !self.is_wide(&sum) {
            return Ok(None);
        }
        let word = self.word(&sum)?;
        let lit = if is_equation { word.equals(&mut self.cnf, 0) } else { word.at_least(&mut self.cnf, 0) };
        Ok(Some(lit.negated_if(bit.is_negated())))
    }

    fn word(&mut self, sum: &Linear) -> Result<Word> {
        let terms = sum + -sum.offset;
        if !self.words.known.contains_key(&terms) {
            self.step()?;
            let word = match *terms.terms() {
                [(Atom::Bit(bit), 1)] => Word { low: 0, digits: vec![self.exactly(bit)] },
                [(Atom::Number(id), 1)] => self.number_word(id)?,
                _ => {
                    let mut parts = Vec::new();
                    for &(atom, factor) in terms.terms() {
                        parts.push((self.word(&atom.into())?, factor));
                    }
                    self.combined(&parts, self.graph.bounds(&terms))?
                }
            };
            self.words.known.insert(terms.clone(), word);
        }
        let word = &self.words.known[&terms];
        Ok(Word { low: word.low + sum.offset, digits: word.digits.clone() })
    }

    fn total(&mut self, terms: &[(Lit, Wide)], constant: Wide, bounds: (Wide, Wide)) -> Result<Word> {
        self.cnf.check_room(terms.iter().map(|term| 14 * term.1.unsigned_abs().count_ones() as usize).sum())?;
        Ok(Word::total(&mut self.cnf, terms, constant, bounds))
    }

    fn combined(&mut self, parts: &[(Word, Wide)], bounds: (Wide, Wide)) -> Result<Word> {
        let terms = parts.iter().flat_map(|(word, factor)| word.terms(*factor)).collect_vec();
        self.total(&terms, parts.iter().map(|(word, factor)| word.low * factor).sum(), bounds)
    }

    fn number_word(&mut self, id: u32) -> Result<Word> {
        let bounds = self.graph.atom_bounds(Atom::Number(id));
        match &*self.graph.number(id) {
            Number::Input(slot) => Ok(match self.inputs.slots[*slot as usize].clone() {
                Input::Word(word) => word,
                // A binary digit is the parity of the multiples of its weight that have been reached.
                Input::Ladder(ladder) => {
                    let rungs = |place: u32| {
                        ladder.rungs.chunks_exact(1 << place).filter_map(<[Lit]>::last).copied().collect_vec()
                    };
                    let digits = (0..=ladder.rungs.len().ilog2()).map(|place| gates::odd(&mut self.cnf, &rungs(place)));
                    Word { low: bounds.0, digits: digits.collect() }
                }
            }),
            Number::Choice(condition, then, otherwise) => {
                let condition = self.exactly(*condition);
                let then = self.word(then)?;
                let otherwise = self.word(otherwise)?;
                let mut terms = vec![(condition, then.low - otherwise.low)];
                for place in 0..then.digits.len().max(otherwise.digits.len()) {
                    let cases = [(condition, &then), (!condition, &otherwise)].map(|(side, word)| {
                        gates::and(&mut self.cnf, [side, word.digits.get(place).copied().unwrap_or(Lit::FALSE)])
                    });
                    terms.push((gates::or(&mut self.cnf, cases), 1 << place));
                }
                self.total(&terms, otherwise.low, bounds)
            }
            Number::Max(operands) => {
                let greatest = operands.iter().cloned().tree_reduce(|a, b| {
                    let is_first = self.graph.at_least(&(&a - &b), 0);
                    self.graph.choose(is_first, &a, &b)
                });
                let word = self.word(&greatest.expect("a maximum has operands"))?;
                self.combined(&[(word, 1)], bounds)
            }
            Number::Product(a, b) => {
                let a = self.word(a)?;
                let b = self.word(b)?;
                // Each factor is its `low` plus its digits, and the product is multiplied out.
                let mut terms = a.terms(b.low).chain(b.terms(a.low)).collect_vec();
                for (left, weight) in a.terms(1) {
                    for (right, weight) in b.terms(weight) {
                        let both = gates::and(&mut self.cnf, [left, right]);
                        terms.push((both, weight));
                    }
                }
                self.total(&terms, a.low * b.low, bounds)
            }
            Number::Quotient(dividend, divisor) => self.division(dividend, *divisor).map(|[quotient, _]| quotient),
            Number::Remainder(dividend, divisor) => self.division(dividend, *divisor).map(|[_, remainder]| remainder),
        }
    }

    /// Exactly one quotient and remainder fit any dividend, so requiring that they do rules out no solution.
    fn division(&mut self, dividend: &Linear, divisor: Wide) -> Result<[Word; 2]> {
        if let Some(known) = self.words.divisions.get(&(dividend.clone(), divisor)) {
            return Ok(known.clone());
        }
        let (low, high) = self.graph.bounds(dividend);
        let whole = self.word(dividend)?;
        let quotient = Word::new(&mut self.cnf, floor_div(low, divisor), floor_div(high, divisor));
        let remainder = Word::new(&mut self.cnf, 0, divisor - 1);
        let reach = high - low + 2 * divisor;
        let parts = [(quotient.clone(), divisor), (remainder.clone(), 1), (whole, -1)];
        let fits = self.combined(&parts, (-reach, reach))?.equals(&mut self.cnf, 0);
        self.cnf.add([fits]);
        Ok(self.words.divisions.entry((dividend.clone(), divisor)).or_insert([quotient, remainder]).clone())
    }
}
