//! Counting solutions, or best boards, one by one.

use std::collections::BTreeSet;

use dashu_int::UBig;
use dashu_ratio::RBig;
use itertools::Itertools;

use super::{Bound, Engine, Question, Standing, stones, walk};
use crate::board::{Cell, Permutation};
use crate::diagnostic::{Error, Result};
use crate::encode::constraints::{Compiled, Lowering, counting_group};
use crate::limits;
use crate::model::{Constraints, Kind, Region, Stones, Walk, Witness};
use crate::outcome::{Count, Evidence, Outcome};
use crate::referee::Checked;
use crate::sat::{Incremental, Lit, Verdict};
use crate::search::stones::Search;

/// Solutions that are blocked by clauses at one time, before their part of the space is halved.
const BLOCKED: usize = 400;

struct Tally<'a> {
    standing: Standing<'a>,
    total: UBig,
    group_order: usize,
    boards: Vec<Checked>,
}

impl Tally<'_> {
    /// Counts `copies` boards, having the referee replay this one of them.
    fn add(&mut self, witness: Witness, copies: &UBig) -> Result<()> {
        let checked = self.standing.question.replay(witness)?;
        if self.standing.best.as_ref().is_some_and(|best| best.value() != checked.value()) {
            return Err(Error::wrong("a board that was counted does not have the best value"));
        } else if self.standing.question.options.list {
            check_held(self.boards.len())?;
            self.boards.push(checked);
        }
        self.total += copies;
        self.standing.question.budget.check()
    }
}

fn check_held(solutions: usize) -> Result<()> {
    match solutions < limits::LISTED_SOLUTIONS {
        true => Ok(()),
        false => Err(Error::stopped(format!("at most {} solutions can be held in memory", limits::LISTED_SOLUTIONS))),
    }
}

pub fn count(question: Question) -> Result<Outcome> {
    let options = question.options;
    if options.target.is_some() || options.engine == Engine::Beam || options.solver.is_some() {
        return Err(Error::input("`count` takes no `--target`, `--solver` or `--engine beam`"));
    }
    let mut tally = Tally { standing: Standing::new(question)?, total: UBig::ZERO, group_order: 1, boards: Vec::new() };
    let counted = match &question.problem.kind {
        Kind::Stones(_) if question.uses_sat() => Err(Error::input("stones are counted by `--engine search`")),
        Kind::Stones(rules) => count_stones(question, rules, &mut tally),
        Kind::Walk(rules @ Walk { region: Region::Island(_), .. }) => {
            walk::count_islands(question, rules, &mut tally.standing).and_then(|counted| {
                tally.group_order = rules.piece.turns().len();
                counted.1.into_iter().try_for_each(|island| tally.add(island, &UBig::ONE)).map(|()| counted.0)
            })
        }
        Kind::Constraints(rules) => count_assignments(question, rules, &mut tally),
        Kind::Game(_) | Kind::Walk(_) => Err(Error::input("a game or a fixed walk has no boards to count")),
    };
    let Tally { standing, total, group_order, boards } = tally;
    let optimum = standing.best.as_ref().and_then(|best| best.value().cloned());
    let count = Count {
        optimum,
        group_order: options.up_to_symmetry.then_some(group_order),
        boards: options.list.then_some(boards),
    };
    let outcome = Outcome {
        nodes: standing.nodes,
        warnings: standing.warnings.into_iter().unique().collect(),
        ..question.blank()
    };
    match counted {
        Ok(Bound { evidence, assumes }) => {
            Ok(Outcome { evidence: Some(evidence), assumes, count: Some(count), ..outcome }.exact(total.into()))
        }
        Err(stop) if stop.is_stop() => Ok(Outcome {
            reason: Some(stop.message().to_owned()),
            lower: Some(RBig::from(total)),
            witness: standing.best,
            count: Some(Count { optimum: None, ..count }),
            ..outcome
        }),
        Err(error) => Err(error),
    }
}

fn count_stones(question: Question, rules: &Stones, tally: &mut Tally) -> Result<Bound> {
    let board = &question.problem.board;
    if question.options.up_to_symmetry && board.is_finite() {
        board.symmetries(&rules.piece.turns(), question.budget)?;
    }
    let (bound, found) = stones::exhaust(question, rules, &mut tally.standing, true)?;
    let search = Search::new(board, rules, true, question.budget)?;
    let witnesses = found.best.into_values().flat_map(|best| best.witnesses);
    let layouts =
        witnesses.filter_map(|witness| if let Witness::Stones(layout) = witness { Some(layout) } else { None });
    let boards = search.whole_boards(&layouts.collect_vec(), question.options.up_to_symmetry, question.budget)?;
    if boards.iter().any(|board| search.is_loose(board)) {
        tally
            .standing
            .warnings
            .push("some best boards have parts that never touch; those count once, wherever the parts lie".into());
    }
    tally.group_order = search.group_order();
    boards.into_iter().try_for_each(|board| tally.add(Witness::Stones(board), &UBig::ONE))?;
    Ok(bound)
}

fn count_assignments(question: Question, rules: &Constraints, tally: &mut Tally) -> Result<Bound> {
    let (options, mut assumes) = (question.options, Vec::new());
    let group =
        options.up_to_symmetry.then(|| counting_group(&question.problem.board, rules, question.budget)).transpose()?;
    tally.group_order = group.as_ref().map_or(1, Vec::len);
    if rules.goal.is_some() {
        let bound = question.optimise(&mut tally.standing)?;
        if tally.standing.best.is_none() {
            return Ok(bound);
        }
        assumes = bound.assumes;
    }
    let mut compiled = Compiled::new(question.problem, rules, question.budget)?;
    tally.standing.warnings.extend(compiled.warning.clone());
    let symmetries = compiled.shown_to_hold(group.iter().flatten().filter(|_| !options.no_symmetry).cloned())?;
    let score = compiled.score.clone();
    let mut lowering = compiled.lower(&symmetries)?;
    if let (Some(score), Some(best)) = (score, tally.standing.integer_score()) {
        let is_best = lowering.graph.at_least(&score, best);
        lowering.assert(Lit::TRUE, is_best)?;
    }
    // A variable that is in no clause but its own ladder's only multiplies the count.
    let (mut is_mentioned, ladders) = (
        vec![false; lowering.cnf.variables() + 1],
        lowering.inputs.0.iter().map(|i| i.rungs.len().saturating_sub(1)).sum(),
    );
    lowering.cnf.clauses().skip(ladders).flatten().for_each(|lit| is_mentioned[lit.variable()] = true);
    let matters =
        |rungs: &[Lit]| group.is_some() || options.list || rungs.iter().any(|rung| is_mentioned[rung.variable()]);
    let (chosen, free): (Vec<_>, Vec<_>) =
        lowering.inputs.0.iter().map(|input| input.rungs.clone()).partition(|rungs| matters(rungs));
    let copies: UBig = free.iter().map(|rungs| UBig::from(rungs.len() + 1)).product();
    let mut seen = BTreeSet::new();
    enumerate(question, &mut lowering, &chosen.concat(), &mut |values| {
        if let Some(group) = &group {
            check_held(seen.len())?;
            if !seen.insert(least_image(question, rules, group, &values)?) {
                return Ok(());
            }
        }
        tally.add(Witness::Assignment(values), &copies)
    })?;
    tally.boards.sort_by(|a, b| b.witness().cmp(a.witness()));
    let assumes = assumes.into_iter().chain(Compiled::assumes(&symmetries)).sorted().dedup().collect();
    Ok(Bound { evidence: Evidence::Refuted, assumes })
}

/// Visits each solution once, telling solutions apart by `literals` alone.
fn enumerate(
    question: Question,
    lowering: &mut Lowering,
    literals: &[Lit],
    visit: &mut dyn FnMut(Vec<i64>) -> Result<()>,
) -> Result<()> {
    let (mut solver, mut cnf) = (Incremental::new(question.budget), lowering.cnf.clone());
    // Each part is a cube, with the solutions in it that have been visited.
    let mut parts: Vec<(Vec<Lit>, Vec<Vec<Lit>>)> = vec![Default::default()];
    while let Some((cube, mut found)) = parts.pop() {
        if cnf.len() > 2 * lowering.cnf.len() + 20 * BLOCKED {
            (solver, cnf) = (Incremental::new(question.budget), lowering.cnf.clone());
        }
        let (switch, mut blocked) = (cnf.fresh(), 0);
        let assumptions = [&[switch], &cube[..]].concat();
        while found.len() < BLOCKED {
            found[std::mem::replace(&mut blocked, found.len())..]
                .iter()
                .for_each(|solution| cnf.add(solution.iter().map(|&lit| !lit).chain([!switch])));
            let Verdict::Satisfiable(assignment) = solver.solve(&cnf, &assumptions)? else { break };
            found.push(literals.iter().map(|&lit| lit.negated_if(!assignment.holds(lit))).collect());
            visit(lowering.inputs.values(&assignment))?;
        }
        cnf.add([!switch]);
        let imbalance = |&at: &usize| {
            (2 * found.iter().filter(|solution| solution[at] == literals[at]).count()).abs_diff(found.len())
        };
        if let Some(at) = (0..literals.len()).filter(|_| found.len() >= BLOCKED).min_by_key(imbalance) {
            let (with, without) = found.into_iter().partition(|solution| solution[at] == literals[at]);
            parts.extend(
                [(literals[at], with), (!literals[at], without)]
                    .map(|(lit, found)| ([&cube[..], &[lit]].concat(), found)),
            );
        }
    }
    Ok(())
}

/// The same list for every image of a solution, and for no other solution.
fn least_image(question: Question, rules: &Constraints, group: &[Permutation], values: &[i64]) -> Result<Vec<i64>> {
    let images = group.iter().map(|slots| slots.iter().map(|&slot| values[slot as usize]).collect_vec());
    let (board, Ok(listing), true) = (&question.problem.board, question.problem.board.listing(), rules.translate)
    else {
        return Ok(images.min().unwrap_or_default());
    };
    // The pattern is where some variable is not zero. Its first cell goes to the origin, or to the triangle beside that.
    let shifted = |image: Vec<i64>| {
        let (per_cell, scalars): (Vec<usize>, Vec<usize>) =
            (0..image.len()).partition(|&slot| rules.owner(slot).per_cell);
        let marks = per_cell.into_iter().filter(|&slot| image[slot] != 0);
        let marks = marks
            .map(|slot| (listing.cells[slot - rules.owner(slot).first_slot], rules.owners[slot], image[slot]))
            .sorted()
            .collect_vec();
        let shift =
            marks.first().map_or(Cell::ORIGIN, |mark| board.lattice.kinds()[board.lattice.kind(mark.0)] - mark.0);
        let marks = marks
            .into_iter()
            .flat_map(|(cell, owner, value)| (cell + shift).0.map(i64::from).into_iter().chain([owner as i64, value]));
        scalars.into_iter().map(|slot| image[slot]).chain(marks).collect_vec()
    };
    Ok(images.map(shifted).min().unwrap_or_default())
}
