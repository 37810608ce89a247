//! A dual as a proof for VeriPB: one step, which adds up multiples of the formula's rows.
//!
//! Those rows are not the relaxation's, so their multiples are found afresh. What the relaxation has besides is cliques:
//! sets of literals that exclude each other in pairs. Those that its dual uses are derived first.

use std::path::Path;
use std::time::Duration;

use dashu_int::IBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use quadrille_check::cnf::Lit;
use quadrille_check::dual::{Relaxation, greatest_sum};
use quadrille_check::opb::{Part, bounds, linear, literal_terms};
use quadrille_check::store::{Dual, Proof};
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Atom, Linear};
use quadrille_model::problem::Rules;
use quadrille_run::Incumbent;
use quadrille_run::veripb::{self, Id, Steps};

use super::dual_for;
use crate::Clock;

/// The second programme gets this long, and so many times as long as everything before it.
const LEAST_PATIENCE: Duration = Duration::from_secs(2);
const PATIENCE: u32 = 10;

/// `dual` rules out all that beats the incumbent. `None` if the formula's rows do not do the same.
pub fn as_cutting_planes(incumbent: &Incumbent, dual: &Dual, folder: &Path) -> Result<Option<Proof>> {
    let question = incumbent.question;
    let budget = question.budget;
    let translation = veripb::translation(question, incumbent.score_to_refute())?.without_objective();
    let [part] = &translation.parts[..] else { return Ok(None) };
    let stage = match (&question.problem.rules, part.stage) {
        (Rules::Threshold(rules), Some(stage)) => Some(rules.stage_to_compile(stage, budget)?),
        _ => None,
    };
    let relaxation = Relaxation::new(stage.as_deref().unwrap_or(question.problem).instance(None, budget)?, budget)?;

    let mut steps = Steps::new(&translation.formula, budget);
    let mut rows = translation.formula.rows().to_vec();
    let mut ids = (1..=rows.len()).collect_vec();
    let known: FxHashMap<&Linear, Id> = translation.formula.rows().iter().zip(1..).collect();
    for row in dual.multiples.iter().filter_map(|&(place, _)| in_formula(&relaxation.rows()[place], part)) {
        budget.check()?;
        if let Some(id) = derive_clique(&mut steps, &row, &known) {
            rows.push(row);
            ids.push(id);
        }
    }

    let patience = budget.at_most(LEAST_PATIENCE + PATIENCE * question.began.elapsed());
    let found = dual_for(&rows, &|_| (0, 1), None, &mut Clock::new(&patience, &|_| Ok(())));
    budget.check()?;
    let Some(Dual { multiples, .. }) = found.ok().flatten() else { return Ok(None) };
    if greatest_sum(multiples.iter().map(|&(place, multiple)| (&rows[place], multiple)), |_| (0, 1)) >= IBig::ZERO {
        return Ok(None);
    }
    let addends = multiples.iter().map(|&(place, multiple)| format!("{} {multiple} *", ids[place])).join(" ");
    steps.pol(format_args!("{addends}{}", " +".repeat(multiples.len() - 1)));
    veripb::write_folder(question, &translation, folder, |out| out(&mut steps.text)).map(Some)
}

/// A row of the relaxation in the formula's variables, if each of its atoms is a literal there.
fn in_formula(row: &Linear, part: &Part) -> Option<Linear> {
    let term = |&(atom, factor): &(Atom, i128)| match atom {
        Atom::Bit(bit) => Some(&linear(*part.literals.get(&bit)?) * factor),
        Atom::Number(_) => None,
    };
    Some(&Linear::sum(row.terms().iter().map(term).collect::<Option<Vec<_>>>()?) + row.offset)
}

/// `None` unless the row says that at most one of its literals fails, and the formula says so of each two.
fn derive_clique(steps: &mut Steps, row: &Linear, known: &FxHashMap<&Linear, Id>) -> Option<Id> {
    if row.terms().len() < 3
        || bounds(row).1 != 1
        || known.contains_key(row)
        || literal_terms(row).any(|term| term.1 != 1)
    {
        return None;
    }
    let literals = literal_terms(row).map(|term| term.0).collect_vec();
    let pair = |a: Lit, b: Lit| known.get(&(&Linear::sum([linear(a), linear(b)]) + -1));
    // What holds of the first k literals, times k - 1, plus their pairs with the next, is divided by k.
    let mut expression = pair(literals[0], literals[1])?.to_string();
    for (count, &next) in literals.iter().enumerate().skip(2) {
        expression += &format!(" {} *", count - 1);
        for &earlier in &literals[..count] {
            expression += &format!(" {} +", pair(earlier, next)?);
        }
        expression += &format!(" {count} d");
    }
    Some(steps.pol(expression))
}
