//! A symmetry of the model as one of the formula: a literal for each variable, by which every row becomes a row.

use rustc_hash::FxHashMap;

use quadrille_check::cnf::Lit;
use quadrille_check::opb::{Formula, Input, Part, Translation, literal_terms};
use quadrille_model::ir::{Atom, Linear, Mapping};

use super::Id;

/// The image of each variable, by its number.
pub struct Substitution(Vec<Lit>);

impl Substitution {
    pub fn image(&self, lit: Lit) -> Lit {
        self.0[lit.variable()].negated_if(lit.to_dimacs() < 0)
    }

    /// Each variable that moves, with its image.
    pub fn moves(&self) -> impl Iterator<Item = (Lit, Lit)> {
        let images = self.0.iter().zip(0..).skip(1).map(|(&image, variable)| (Lit::from_dimacs(variable), image));
        images.filter(|(own, image)| own != image)
    }

    fn set(&mut self, lit: Lit, image: Lit) {
        if !lit.is_constant() {
            self.0[lit.variable()] = image.negated_if(lit.to_dimacs() < 0);
        }
    }

    /// `None` if no variable of the sum moves.
    fn changed(&self, sum: &Linear) -> Option<Linear> {
        if literal_terms(sum).all(|(lit, _)| self.image(lit) == lit) {
            return None;
        }
        let mut offset = sum.offset;
        let mut terms = Vec::with_capacity(sum.terms().len());
        for ((lit, _), &(_, factor)) in literal_terms(sum).zip(sum.terms()) {
            let image = self.0[lit.variable()];
            let is_negated = image.to_dimacs() < 0;
            offset += if is_negated { factor } else { 0 };
            terms.push((Atom::Number(image.variable() as u32), if is_negated { -factor } else { factor }));
        }
        Some(Linear::new(terms, offset))
    }
}

/// The rows of a formula that are no gate's, each with its number.
pub struct Rules<'t> {
    translation: &'t Translation,
    list: Vec<(&'t Linear, Id)>,
    ids: FxHashMap<&'t Linear, Id>,
}

impl<'t> Rules<'t> {
    pub fn new(translation: &'t Translation) -> Rules<'t> {
        let formula = &translation.formula;
        let list: Vec<_> = formula.required().map(|place| (&formula.rows()[place], place + 1)).collect();
        Rules { translation, ids: list.iter().copied().collect(), list }
    }

    /// `None` if the symmetry cannot be carried through. The goal's row may become the sum of itself and another row, as
    /// when two armies have to be of one size. Those two are returned, and the proof has to add them up.
    pub fn carry(&self, part: &Part, mapping: &Mapping) -> Option<(Substitution, Option<[Id; 2]>)> {
        let formula = &self.translation.formula;
        let mut substitution = of_inputs(formula, part, mapping)?;
        for (sum, lit, _) in formula.gates() {
            if let Some(image) = substitution.changed(sum) {
                substitution.set(lit, formula.find(&image).filter(|image| !image.is_constant())?);
            }
        }
        let mut addends = None;
        for &(row, id) in &self.list {
            match substitution.changed(row) {
                Some(image) if !self.ids.contains_key(&image) => {
                    self.translation.goal_row.filter(|place| place + 1 == id)?;
                    addends = Some([id, *self.ids.get(&(&image - row))?]);
                }
                _ => {}
            }
        }
        Some((substitution, addends))
    }
}

fn of_inputs(formula: &Formula, part: &Part, mapping: &Mapping) -> Option<Substitution> {
    let variables = (1..=formula.variables() as i32).map(Lit::from_dimacs);
    let mut substitution = Substitution([Lit::TRUE].into_iter().chain(variables).collect());
    for slot in mapping.changed_slots() {
        let source = mapping.slots[slot as usize] as usize;
        match (&part.inputs[slot as usize], &part.inputs[source], mapping.values.get(&slot)) {
            (Input::Values(own), Input::Values(other), None) | (Input::Digits(own), Input::Digits(other), None) => {
                for (&lit, &image) in own.iter().zip(other) {
                    substitution.set(lit, image);
                }
            }
            (Input::Values(_), Input::Values(other), Some(relabelling)) => {
                for (&value, &image) in relabelling.images.iter().zip(other) {
                    substitution.set(part.has_value(slot as usize, value.into())?, image);
                }
            }
            _ => return None,
        }
    }
    Some(substitution)
}
