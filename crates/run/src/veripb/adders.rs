//! A row with large weights as binary adders.
//!
//! Each adder is shown to lose no weight. Adding all those inequalities to the row gives one on the digits of its sum.

use std::collections::VecDeque;

use quadrille_check::cnf::Lit;
use quadrille_check::opb::{Formula, linear};
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Linear, Wide};

use super::direct::offer_directly;
use super::steps::{Definition, weighed};
use super::{Id, Steps};

/// Offers clauses by which the terms weigh at least `least`, as the constraint `id` says.
pub fn offer(steps: &mut Steps, terms: &[(Lit, Wide)], least: Wide, id: Id) -> Result<()> {
    // A literal that is enough by itself stays out of the adders.
    let (mut digits, others): (Vec<_>, Vec<_>) = terms.iter().copied().partition(|term| term.1 >= least);
    let mut expression = id.to_string();
    let mut carries = Vec::new();
    for place in 0..Wide::BITS - 1 {
        let inputs = others.iter().filter(|term| term.1 >> place & 1 == 1).map(|term| term.0);
        let mut column: VecDeque<Lit> = inputs.chain(carries.drain(..)).collect();
        while column.len() > 1 {
            steps.check()?;
            let inputs: Vec<Lit> = column.drain(..column.len().min(3)).collect();
            let total = weighed(inputs.iter().map(|&lit| (lit, 1)));
            let carry = gate(steps, &(&total + -2));
            let digit = gate(steps, &(&(&total - &(&linear(carry.lit) * 2)) + -1));
            // The digit and twice the carry are at least the inputs.
            let kept =
                steps.pol(format_args!("{} {} {} * + {} d", digit.back, carry.back, inputs.len() - 1, inputs.len()));
            expression += &format!(" {kept} {} * +", 1u128 << place);
            carries.push(carry.lit);
            column.push_back(digit.lit);
        }
        digits.extend(column.pop_front().map(|digit| (digit, 1 << place)));
    }
    let id = steps.pol(expression);
    offer_directly(steps, &(&weighed(digits) + -least), id, usize::MAX);
    Ok(())
}

/// A definition with the clauses of both its directions.
fn gate(steps: &mut Steps, sum: &Linear) -> Definition {
    let definition = steps.define(sum);
    offer_directly(steps, &Formula::guarded(definition.lit, sum), definition.forth, usize::MAX);
    offer_directly(steps, &Formula::guarded(!definition.lit, &(&-sum + -1)), definition.back, usize::MAX);
    definition
}
