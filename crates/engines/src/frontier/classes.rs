//! What the frontier engine can count, and as which terms of Burnside's sum.

use dashu_int::UBig;

use quadrille_model::diagnostic::Result;
use quadrille_model::ir::Group;
use quadrille_run::{Command, Engine, Incumbent, Question};

use crate::automata::orbits::{self, Term};
use crate::sat;

/// What is to be counted: the terms of Burnside's sum, and the group if there is one.
pub type Classes = (Vec<Term>, Option<Group>);

/// Whether a count with helpers can be taken along the frontier. Its sets of states are not traced back, or saved.
fn serves_helpers(question: Question) -> bool {
    !question.options.list && question.checkpoint.is_none() && question.session.command != Command::Split
}

/// `None` where only enumeration can count: for some uses of helpers, or up to a group that the lemma does not serve.
pub fn classes(question: Question, counts: bool) -> Result<Option<Classes>> {
    let instance = question.instance()?;
    let variables = &instance.variables;
    let helpers = variables.shown_slots()..variables.slots();
    if counts && !helpers.is_empty() && !serves_helpers(question) {
        return Ok(None);
    } else if !counts || !question.options.up_to_symmetry {
        return Ok(Some((vec![Term::identity(variables)], None)));
    }
    let Some((group, true)) = sat::counting_group(instance, &mut Incumbent::holding(question, Engine::Frontier, None))?
    else {
        return Ok(None);
    };
    let Some(mut terms) = orbits::terms(&group, variables, question.budget)? else { return Ok(None) };
    // A board can be symmetric although no symmetric values of the helpers complete it.
    for term in &mut terms {
        helpers.clone().for_each(|slot| term.slots[slot] = slot as u32);
    }
    let is_faithful = terms.iter().map(|term| &term.weight).sum::<UBig>() == group.order;
    Ok(is_faithful.then_some((terms, Some(group))))
}
