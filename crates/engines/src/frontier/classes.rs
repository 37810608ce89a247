//! What the frontier engine can count, and as which terms of Burnside's sum.

use dashu_int::UBig;

use quadrille_model::diagnostic::{Result, optional};
use quadrille_model::ir::{Group, ListedGroup};
use quadrille_model::limits;
use quadrille_run::{Command, Engine, Incumbent, Question};

use crate::automata::orbits::{self, Term};
use crate::counter;

/// What is to be counted: the terms of Burnside's sum, and the group if there is one that is listed.
pub type Classes = (Vec<Term>, Option<ListedGroup>);

/// Whether the count is only a number, and is finished in one run. Sets of states for helpers are not traced back or
/// saved, and the terms of an unlisted group have no fixed order.
fn is_plain(question: Question) -> bool {
    !question.options.list && question.checkpoint.is_none() && question.session.command != Command::Split
}

/// `None` where only enumeration can count: for some uses of helpers, or up to a group that the lemma does not serve.
pub fn classes(question: Question, counts: bool) -> Result<Option<Classes>> {
    let instance = question.instance()?;
    let variables = &instance.variables;
    let helpers = variables.shown_slots()..variables.slots();
    if counts && !helpers.is_empty() && !is_plain(question) {
        return Ok(None);
    } else if !counts || !question.options.up_to_symmetry {
        return Ok(Some((vec![Term::identity(variables)], None)));
    }
    let Some((group, true)) =
        counter::counting_group(instance, &mut Incumbent::holding(question, Engine::Frontier, None))?
    else {
        return Ok(None);
    };
    let order = group.order();
    let budget = question.budget;
    let (terms, listed) = match group {
        Group::Listed(group) => (orbits::terms(&group, variables, budget)?, Some(group)),
        Group::Unlisted(group) if is_plain(question) => (orbits::unlisted_terms(&group, budget)?, None),
        Group::Unlisted(_) if question.options.list || &order * variables.slots() > limits::SYMMETRY_ENTRIES.into() => {
            (None, None)
        }
        Group::Unlisted(_) => match optional(instance.listed_group(budget))? {
            Some(group) => (orbits::terms(&group, variables, budget)?, Some(group)),
            None => (None, None),
        },
    };
    let Some(mut terms) = terms else { return Ok(None) };
    // A board can be symmetric although no symmetric values of the helpers complete it.
    for term in &mut terms {
        helpers.clone().for_each(|slot| term.slots[slot] = slot as u32);
    }
    let is_faithful = terms.iter().map(|term| &term.weight).sum::<UBig>() == order;
    Ok(is_faithful.then_some((terms, listed)))
}
