//! The model's own variables in the formula, and their names.
//!
//! Names may have only letters, digits and `_ - ^ [ ] { }`. So `q[1, 2]` is `q[1_2]`, and a scalar `s` is `s[]`.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use quadrille_model::ir::{Bit, Key, Linear, Variables, Wide};

use super::formula::{Formula, count, linear};
use crate::cnf::{Assignment, Lit};

/// A variable with more values than this is written in binary.
const MOST_VALUES: u128 = 256;

#[derive(Clone)]
pub enum Input {
    /// A literal for each value, from the least on. Exactly one holds. Those of a flag are each other's negation.
    Values(Vec<Lit>),
    /// The binary digits of how far the value is above the least, from the lowest on.
    Digits(Vec<Lit>),
}

/// The variables of a `[vars]` problem, or of one stage of a threshold.
#[derive(Clone)]
pub struct Part {
    pub stage: Option<i64>,
    /// The constraints have to hold only if this does.
    pub selector: Lit,
    pub variables: Arc<Variables>,
    /// By slot.
    pub inputs: Vec<Input>,
    /// The literals of those nodes of the instance that have one.
    pub literals: FxHashMap<Bit, Lit>,
}

/// Other characters are given by their numbers, between hyphens.
fn escaped(text: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    text.chars()
        .map(|letter| if is_plain(letter) { letter.to_string() } else { format!("-{:x}-", letter as u32) })
        .collect()
}

pub(super) fn plain_name(name: &str) -> String {
    let name = escaped(name);
    if name.starts_with('-') { format!("v^{name}") } else { name }
}

fn plain_key(key: &Key) -> String {
    match key {
        Key::Int(value) => value.to_string(),
        Key::Text(text) => format!("^{}^", escaped(text)),
        Key::Tuple(parts) => format!("{{{}}}", parts.iter().map(plain_key).join("_")),
        other => unreachable!("{other:?} is a kind of index with no name"),
    }
}

pub(super) fn slot_name(variables: &Variables, slot: usize) -> String {
    let index = match variables.key(slot) {
        Some(Key::Tuple(parts)) if parts.len() > 1 => parts.iter().map(plain_key).join("_"),
        Some(key) => plain_key(&key),
        None => String::new(),
    };
    format!("{}[{index}]", plain_name(&variables.owner(slot).name))
}

impl Input {
    pub(super) fn new(formula: &mut Formula, variables: &Variables, slot: usize, prefix: &str) -> Input {
        let variable = variables.owner(slot);
        let name = format!("{prefix}{}", slot_name(variables, slot));
        if variable.width() == 1 {
            Input::Values(vec![Lit::TRUE])
        } else if variable.is_flag() {
            let flag = formula.variable(Some(name));
            Input::Values(vec![!flag, flag])
        } else if variable.width() <= MOST_VALUES {
            let values = (variable.low..=variable.high)
                .map(|value| formula.variable(Some(format!("{name}^is{value}"))))
                .collect_vec();
            let taken = &count(values.iter().copied()) + -1;
            formula.require(&taken);
            formula.require(&-&taken);
            Input::Values(values)
        } else {
            let most = variable.width() - 1;
            let digits =
                (0..=most.ilog2()).map(|place| formula.variable(Some(format!("{name}^bit{place}")))).collect_vec();
            formula.require(&(&-&binary(&digits) + most as Wide));
            Input::Digits(digits)
        }
    }
}

/// The number with these digits, from the lowest on.
pub(super) fn binary(digits: &[Lit]) -> Linear {
    Linear::sum(digits.iter().zip(0..).map(|(&digit, place)| &linear(digit) * (1 << place)))
}

impl Part {
    /// The literal which says that a slot has a value. `None` if the slot is in binary.
    pub fn has_value(&self, slot: usize, value: Wide) -> Option<Lit> {
        let Input::Values(values) = &self.inputs[slot] else { return None };
        let place = usize::try_from(value - Wide::from(self.variables.owner(slot).low));
        Some(place.ok().and_then(|place| values.get(place).copied()).unwrap_or(Lit::FALSE))
    }

    pub fn values(&self, assignment: &Assignment) -> Vec<i64> {
        let above_least = |input: &Input| match input {
            Input::Values(values) => values.iter().position(|&lit| assignment.holds(lit)).unwrap_or(0) as Wide,
            Input::Digits(digits) => {
                digits.iter().rev().fold(0, |high, &digit| 2 * high + Wide::from(assignment.holds(digit)))
            }
        };
        let value =
            |(slot, input): (usize, &Input)| (Wide::from(self.variables.owner(slot).low) + above_least(input)) as i64;
        self.inputs.iter().enumerate().map(value).collect()
    }
}
