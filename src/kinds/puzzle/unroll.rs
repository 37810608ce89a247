//! Moves as clauses: a copy of the variables for each time, and a choice of move between each two.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;

use super::rules::Rules;
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::engines::sat::{self, encode};
use crate::ir::{Atom, Bit, Graph, Index, Instance, Key, Linear, Mapping, Root, Supports, Variable, Variables};
use crate::limits;
use crate::run::{
    Assumption, Basis, Command, Divisible, Encoding, Engine, Evidence, Finish, Method, Problem, Question, Reading,
    Recipe, RecipeName, Standing, Unreached, Witness,
};
use crate::sat::{Assignment, Lit, Verdict};
use crate::store::Task;

/// `auto` unrolls a puzzle that has more starts than this.
const FEW_STARTS: usize = 2000;
/// With more moves than this, no order is forced on those that commute.
const ORDERED_MOVES: usize = 600;
/// What the solver may spend on showing that moves can be taken back.
const REVERSAL_EFFORT: u64 = 4 << 20;

/// The slots of one time are the position's, and then one for each move that may follow it.
struct Timeline<'r> {
    rules: &'r Rules,
    instance: Instance,
    stride: usize,
}

impl<'r> Timeline<'r> {
    fn new(rules: &'r Rules, moves: usize) -> Result<Timeline<'r>> {
        let (own, mut list) = (&rules.instance.variables, Vec::new());
        let stride = own.slots() + rules.moves.len();
        if (moves + 1).saturating_mul(stride + 1) > limits::NODES {
            return Err(Error::too_large("the unrolled puzzle", limits::NODES, "values of variables in all"));
        }
        let index = Index::Keys(Arc::new((0..rules.moves.len() as i64).map(Key::Int).collect()));
        let choice = Variable {
            name: "move".into(),
            key: "moves".into(),
            low: 0,
            high: 1,
            index,
            slots: own.slots()..stride,
            is_helper: false,
        };
        for time in 0..=moves {
            let at = |variable: &Variable| {
                let slots = time * stride + variable.slots.start..time * stride + variable.slots.end;
                Variable { name: format!("{}@{time}", variable.name), slots, ..variable.clone() }
            };
            list.extend(own.list.iter().chain((time < moves).then_some(&choice)).map(at));
        }
        let variables = Arc::new(Variables::new(own.board.clone(), list));
        Ok(Timeline {
            rules,
            instance: Instance { variables, roots: Vec::new(), declared: Default::default(), ..rules.instance.clone() },
            stride,
        })
    }

    fn mapping(&self, time: usize) -> Mapping {
        (0..self.rules.instance.variables.slots()).map(|slot| (time * self.stride + slot) as u32).collect_vec().into()
    }

    fn at(&self, graph: &mut Graph, time: usize, bits: &[Bit]) -> Bit {
        let mapping = self.mapping(time);
        let mut renaming = graph.renaming(&mapping);
        let bits = bits.iter().map(|&bit| renaming.bit(bit)).collect_vec();
        graph.and(bits)
    }

    fn slot(&self, graph: &mut Graph, time: usize, slot: usize) -> Linear {
        let variable = self.instance.variables.owner(time * self.stride + slot);
        graph.variable((time * self.stride + slot) as u32, variable.low, variable.high)
    }

    fn choices(&self, graph: &mut Graph, time: usize) -> Vec<Bit> {
        let slots = self.stride - self.rules.moves.len()..self.stride;
        slots.map(|slot| self.slot(graph, time, slot).as_bit().expect("a choice is a flag")).collect()
    }

    /// For each move: it may be made at the time `from`, and what it writes is so at the time `to`.
    fn effects(&self, graph: &mut Graph, from: usize, to: usize) -> Vec<Vec<Bit>> {
        let mapping = self.mapping(from);
        let mut renaming = graph.renaming(&mapping);
        let effect = |own: &super::rules::Move| {
            let guard = renaming.bit(own.guard);
            let writes = own.writes.iter().map(|(slot, value)| {
                let gap = &renaming.sum(value) - &self.slot(renaming.graph, to, *slot as usize);
                renaming.graph.equals(&gap, 0)
            });
            let bits = writes.chain([guard]).collect_vec();
            renaming.graph.conjuncts(&bits)
        };
        self.rules.moves.iter().map(effect).collect()
    }

    /// At most one move leads from this time to the next, and a variable changes only by a move that writes it.
    fn step(&self, graph: &mut Graph, time: usize, commuting: &[[usize; 2]]) -> Bit {
        let (choices, mut rules) =
            (self.choices(graph, time), vec![self.at(graph, time + 1, &self.rules.instance.conjuncts())]);
        rules.push(graph.at_most(&Linear::sum(choices.iter().map(|&choice| choice.into())), 1));
        for (effect, &choice) in self.effects(graph, time, time + 1).into_iter().zip(&choices) {
            rules.extend(effect.into_iter().map(|bit| graph.or([!choice, bit])));
        }
        let mut writers = vec![Vec::new(); self.rules.instance.variables.slots()];
        for (own, &choice) in self.rules.moves.iter().zip(&choices) {
            own.writes.iter().for_each(|(slot, value)| writers[*slot as usize].push((choice, value.as_constant())));
        }
        for (slot, writers) in writers.iter().enumerate() {
            let [old, new] = [time, time + 1].map(|time| self.slot(graph, time, slot));
            let except =
                |constant| writers.iter().filter(move |writer| writer.1 != Some(constant)).map(|writer| writer.0);
            match old.as_bit().zip(new.as_bit()) {
                Some((old, new)) => {
                    rules.extend([graph.or(except(0).chain([old, !new])), graph.or(except(1).chain([!old, new]))])
                }
                None => {
                    let is_kept = graph.equals(&(&old - &new), 0);
                    rules.push(graph.or(writers.iter().map(|writer| writer.0).chain([is_kept])));
                }
            }
        }
        if let Some(before) = time.checked_sub(1).map(|time| self.choices(graph, time)) {
            rules.extend(commuting.iter().map(|&[first, second]| graph.or([!before[second], !choices[first]])));
            // Times with no move come last.
            let [was_made, is_made] = [before, choices].map(|choices| graph.or(choices));
            rules.push(graph.or([was_made, !is_made]));
        }
        graph.and(rules)
    }

    fn witness(&self, values: &[i64], moves: usize) -> Witness {
        read(values, self.rules.instance.variables.slots(), self.stride, moves)
    }
}

fn read(values: &[i64], slots: usize, stride: usize, moves: usize) -> Witness {
    let made = (0..moves)
        .filter_map(|time| values[time * stride + slots..(time + 1) * stride].iter().position(|&choice| choice == 1));
    Witness::Values(values[..slots].iter().copied().chain(made.map(|number| number as i64)).collect())
}

/// Pairs of moves that can be made in either order to the same effect: neither writes what the other touches, and no
/// constraint reads from both. So some shortest solution never has the later of a pair just before the earlier.
fn commuting(rules: &Rules) -> Vec<[usize; 2]> {
    let (graph, mut supports) = (&rules.instance.graph, Supports::default());
    let constraints =
        rules.instance.conjuncts().into_iter().map(|bit| supports.of(graph, Atom::Bit(bit.positive()))).collect_vec();
    let slots = rules.moves.iter().filter(|_| rules.moves.len() <= ORDERED_MOVES).map(|own| {
        let written: BTreeSet<u32> = own.writes.iter().map(|write| write.0).collect();
        let read = own
            .writes
            .iter()
            .flat_map(|write| write.1.terms())
            .map(|term| term.0)
            .chain([Atom::Bit(own.guard.positive())]);
        let tied = constraints
            .iter()
            .filter(|slots| slots.iter().any(|slot| written.contains(slot)))
            .flat_map(|slots| slots.iter());
        let touched: BTreeSet<u32> = supports.of_all(graph, read).iter().chain(tied).chain(&written).copied().collect();
        (written, touched)
    });
    let slots = slots.collect_vec();
    (0..slots.len())
        .array_combinations()
        .filter(|&[a, b]| slots[a].0.is_disjoint(&slots[b].1) && slots[b].0.is_disjoint(&slots[a].1))
        .collect()
}

/// Whether it is shown that some move undoes each move.
pub fn is_reversible(rules: &Rules, budget: &Budget) -> Result<bool> {
    let (timeline, mut graph) = (Timeline::new(rules, 1)?, rules.instance.graph.clone());
    let same = (0..rules.instance.variables.slots()).map(|slot| {
        let gap = &timeline.slot(&mut graph, 0, slot) - &timeline.slot(&mut graph, 1, slot);
        graph.equals(&gap, 0)
    });
    let same = same.collect_vec();
    let undoing = timeline.effects(&mut graph, 1, 0).into_iter().zip(&rules.moves).map(|(effect, own)| {
        let others = (0..same.len()).filter(|&slot| own.writes.iter().all(|write| write.0 as usize != slot));
        graph.and(others.map(|slot| same[slot]).chain(effect))
    });
    let undoing = undoing.collect_vec();
    let rules = [
        timeline.at(&mut graph, 0, &rules.instance.conjuncts()),
        timeline.step(&mut graph, 0, &[]),
        !graph.and(same),
        !graph.or(undoing),
    ];
    let (counterexample, mut solver) = (
        graph.and(rules),
        crate::sat::incremental_with_beat(budget, |spent| {
            if spent > REVERSAL_EFFORT { Err(Error::stopped("the effort was spent")) } else { Ok(()) }
        }),
    );
    let verdict = encode::lower(&timeline.instance, graph, RecipeName::NEWEST, budget).and_then(|mut lowering| {
        lowering.assert(Lit::TRUE, counterexample).and_then(|()| lowering.solve(&mut *solver, &[]))
    });
    budget.check().map(|()| matches!(verdict, Ok(Verdict::Unsatisfiable)))
}

struct Moves {
    variables: Box<dyn Reading>,
    slots: usize,
    stride: usize,
    moves: usize,
}

impl Reading for Moves {
    fn witness(&self, assignment: &Assignment) -> Witness {
        let Witness::Values(values) = self.variables.witness(assignment) else {
            unreachable!("variables are read as values")
        };
        read(&values, self.slots, self.stride, self.moves)
    }

    fn names(&self, problem: &Problem) -> Vec<(Lit, String)> {
        self.variables.names(problem)
    }
}

/// Satisfiable exactly if at most `-score` moves lead from a start to a finish.
pub fn encode(rules: &Rules, score: Option<i128>, recipe: Recipe, budget: &Budget) -> Result<Encoding> {
    let unbounded =
        || Error::input("no solution is known, and a proof can rule out only so many moves: give `--target`");
    let (finish, most) = (rules.finish()?, -score.ok_or_else(unbounded)?);
    let moves = most.clamp(0, limits::NODES as i128) as usize;
    let (mut timeline, mut graph, commuting) =
        (Timeline::new(rules, moves)?, rules.instance.graph.clone(), commuting(rules));
    let mut bits = vec![
        Bit::constant(most >= 0),
        timeline.at(&mut graph, 0, &[rules.instance.conjuncts(), vec![rules.is_start.bit]].concat()),
    ];
    for time in 0..moves {
        budget.check().and_then(|()| graph.check_size())?;
        bits.push(timeline.step(&mut graph, time, &commuting));
    }
    bits.push(timeline.at(&mut graph, moves, &[finish.bit]));
    timeline.instance.roots = bits.into_iter().map(|bit| Root { bit, ..finish.clone() }).collect();
    timeline.instance.graph = graph;
    let encoding = encode::encode(&timeline.instance, None, Recipe { symmetry: false, ..recipe }, budget)?;
    let (slots, stride) = (rules.instance.variables.slots(), timeline.stride);
    Ok(Encoding { reading: Box::new(Moves { variables: encoding.reading, slots, stride, moves }), ..encoding })
}

pub struct Unroll<'a>(pub &'a Rules);

impl Unroll<'_> {
    /// Asks one solver for exactly 0 moves, 1 move, and so on. It is renewed when its copies of the variables run out.
    fn deepen(&self, standing: &mut Standing) -> Result<Finish> {
        let (rules, question, finish, commuting) = (self.0, standing.question, self.0.finish()?, commuting(self.0));
        let (basis, mut moves) = (Basis { evidence: Evidence::Refuted, assumes: vec![Assumption::Encoding] }, 0);
        loop {
            let horizon = (4 * moves).max(24);
            let timeline =
                Timeline::new(rules, horizon).map_err(|error| error.because(crate::diagnostic::Cause::Stopped))?;
            let mut lowering = encode::lower(
                &timeline.instance,
                rules.instance.graph.clone(),
                question.options.recipe,
                question.budget,
            )?;
            let start =
                timeline.at(&mut lowering.graph, 0, &[rules.instance.conjuncts(), vec![rules.is_start.bit]].concat());
            let mut solver = crate::sat::incremental(question.budget);
            lowering.assert(Lit::TRUE, start)?;
            if let Verdict::Unsatisfiable = lowering.solve(&mut *solver, &[])? {
                return Ok(Finish::NoneReaches(Unreached::Any, basis));
            }
            for time in 0..horizon {
                if let Some(finish) = standing.settled() {
                    return Ok(finish);
                } else if time == moves {
                    let reached = timeline.at(&mut lowering.graph, time, &[finish.bit]);
                    let reached = lowering.implying(reached)?;
                    if let Verdict::Satisfiable(assignment) = lowering.solve(&mut *solver, &[reached])? {
                        standing.offer(timeline.witness(&lowering.inputs.values(&assignment), time))?;
                        return Ok(Finish::NoneReaches(Unreached::AtLeast(1 - time as i128), basis));
                    }
                    moves += 1;
                    standing.lower_ceiling(-(moves as i128), &basis)?;
                }
                let choices = timeline.choices(&mut lowering.graph, time);
                let step = [timeline.step(&mut lowering.graph, time, &commuting), lowering.graph.or(choices)];
                let asserted = step.into_iter().try_for_each(|bit| lowering.assert(Lit::TRUE, bit));
                asserted.map_err(|error| error.because(crate::diagnostic::Cause::Stopped))?;
            }
        }
    }
}

impl Method for Unroll<'_> {
    fn engine(&self) -> Engine {
        Engine::Sat
    }

    fn is_called_for(&self, question: Question) -> Result<bool> {
        let is_wide = super::packed::Packing::new(&self.0.instance.variables).words * 64 > limits::POSITION_BITS;
        let is_asked = question.options.asks_for_sat() || question.inherited().is_some() || is_wide;
        let has_many_starts =
            || self.0.positions_where(&self.0.is_start, FEW_STARTS, question.budget).map(|starts| starts.is_none());
        Ok(question.command != Command::Count && self.0.is_finish.is_some() && (is_asked || has_many_starts()?))
    }

    /// A target is one question, which needs none of the shorter ones answered.
    fn solve(&self, standing: &mut Standing) -> Result<Finish> {
        let question = standing.question;
        if question.options.target.is_none() && question.inherited().is_none() {
            let finish = self.deepen(standing)?;
            if !question.options.asks_for_sat() || standing.best().is_none() {
                return Ok(finish);
            }
        }
        sat::refute(standing, None).map(|refutation| refutation.finish)
    }

    fn find_board(&self, standing: &mut Standing) -> Result<()> {
        let question = standing.question;
        if question.options.target.is_some() || question.inherited().is_some() {
            Ok(())
        } else {
            self.deepen(standing).map(drop)
        }
    }

    fn task(&self, standing: &mut Standing) -> Result<Task> {
        sat::split_task(self, standing)
    }

    fn divide<'a>(&'a self, question: Question<'a>, task: &Task) -> Result<Option<Box<dyn Divisible + 'a>>> {
        Ok(sat::Cubes::of_task(question, task, None)?.map(|cubes| Box::new(cubes) as _))
    }
}
