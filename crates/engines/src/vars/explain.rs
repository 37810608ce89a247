//! What helps the reader of a result: the constraints that conflict, or a range that is too narrow.

use itertools::Itertools;

use quadrille_model::diagnostic::{Result, optional};
use quadrille_model::ir::Variable;
use quadrille_model::kinds::vars::Vars;
use quadrille_model::problem::Problem;
use quadrille_model::witness::Witness;
use quadrille_run::solvers::{Solver, Varisat};
use quadrille_run::{Outcome, Question, Verdict};

use crate::sat;

/// Either search can be far harder than the verdict was, and the verdict is what was asked for.
pub fn explain(rules: &Vars, question: Question, outcome: &mut Outcome) -> Result<()> {
    let spare = Question { budget: &question.spare_budget(), ..question };
    match &mut outcome.verdict {
        Verdict::Infeasible { conflict, .. } if question.options.target.is_none() => {
            match sat::conflict(question.instance()?, spare.budget) {
                Ok(names) => *conflict = names,
                Err(stop) if stop.is_stop() => {
                    outcome.warnings.push("there was no time to find which constraints conflict".into())
                }
                Err(error) => return Err(error),
            }
        }
        Verdict::Optimal(_) => outcome.warnings.extend(narrow_ranges(rules, spare, outcome)),
        _ => {}
    }
    Ok(())
}

/// A variable that the best board takes to the edge of its range, with the range as wide again on that side.
struct Widened<'a> {
    variable: &'a Variable,
    range: String,
    /// "top is 5".
    edge: String,
}

/// Blames the variables whose wider ranges let a board do better. If there is no time to tell, it names them all.
fn narrow_ranges<'a>(rules: &'a Vars, question: Question, outcome: &Outcome) -> Option<String> {
    let board = outcome.witness()?;
    let variables = &rules.variables;
    let (Witness::Values(values), optimum) = (board.witness(), board.integer()?) else { return None };
    let widened = |variable: &'a Variable| {
        let low = variable.low;
        let high = variable.high;
        let slots = &variable.slots;
        // Ranges from 0 or 1 are seldom guesses at that end, unless the goal pushes against it.
        let is_guess =
            |value| value == high || (value == low && (!matches!(low, 0 | 1) || (slots.len() == 1 && optimum == low)));
        let edges = slots.clone().filter(|&slot| is_guess(values[slot]) && !variable.is_flag()).collect_vec();
        let &slot = edges.first()?;
        let width = high.saturating_sub(low).max(1);
        let margin = |edge| if edges.iter().any(|&slot| values[slot] == edge) { width } else { 0 };
        let range = format!("{}..{}", low.saturating_sub(margin(low)), high.saturating_add(margin(high)));
        Some(Widened { variable, range, edge: format!("{} is {}", variables.slot_name(slot), values[slot]) })
    };
    let mut suspects = variables
        .list
        .iter()
        .filter(|variable| !rules.declared.values.iter().any(|&array| variables.list[array].name == variable.name))
        .filter_map(widened)
        .collect_vec();
    let better = i128::from(optimum) * question.problem.sign() + 1;
    let helps = |suspects: &[Widened]| does_better(question, suspects, better).ok().flatten();
    let verdict = helps(&suspects);
    for index in (0..suspects.len()).rev().filter(|_| verdict == Some(true)) {
        let suspect = suspects.remove(index);
        if helps(&suspects) != Some(true) {
            suspects.insert(index, suspect);
        }
    }
    let edges = suspects.iter().map(|Widened { variable, edge, .. }| {
        format!("{edge}, at the edge of its range {}..{}", variable.low, variable.high)
    });
    let consequence = if verdict == Some(true) { "does" } else { "might do" };
    (verdict != Some(false)).then(|| format!("{}; a wider range {consequence} better", edges.format("; ")))
}

/// `None` if the model makes no sense with those ranges.
fn does_better(question: Question, suspects: &[Widened], score: i128) -> Result<Option<bool>> {
    if suspects.is_empty() {
        return Ok(Some(false));
    }
    let widen =
        |model: quadrille_model::lang::Model, suspect: &Widened| model.with_key(&suspect.variable.key, &suspect.range);
    let encoded = suspects.iter().try_fold(question.problem.model.clone(), widen).and_then(|model| {
        let problem = &Problem::read(&model, question.budget)?;
        let question = Question { problem, ..question };
        question.encode(Some(score), &question.refuting_recipe(Some(score))?)
    });
    let Some(encoding) = optional(encoded)? else { return Ok(None) };
    let verdict = Varisat::default().solve(&encoding.cnf, &[], None, question.budget)?;
    Ok(Some(matches!(verdict, quadrille_run::solvers::Verdict::Satisfiable(_))))
}
