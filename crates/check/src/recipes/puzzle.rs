//! Moves as clauses: a copy of the variables for each time, and a choice of move between each two.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::{
    Atom, Bit, Graph, Index, Instance, Key, Linear, Mapping, Root, Supports, Variable, Variables,
};
use quadrille_model::kinds::puzzle::Puzzle;
use quadrille_model::limits;
use quadrille_model::problem::Problem;
use quadrille_model::witness::Witness;

use super::{Encoding, Reading, instance};
use crate::cnf::{Assignment, Lit};
use crate::store::Recipe;

/// With more moves than this, no order is forced on those that commute.
const ORDERED_MOVES: usize = 600;

/// The slots of one time are the position's, and then one for each move that may follow it.
pub struct Timeline<'r> {
    rules: &'r Puzzle,
    pub instance: Instance,
    stride: usize,
}

impl<'r> Timeline<'r> {
    pub fn new(rules: &'r Puzzle, moves: usize) -> Result<Timeline<'r>> {
        let own = &rules.instance.variables;
        let mut list = Vec::new();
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

    pub fn at(&self, graph: &mut Graph, time: usize, bits: &[Bit]) -> Bit {
        let mapping = self.mapping(time);
        let mut renaming = graph.renaming(&mapping);
        let bits = bits.iter().map(|&bit| renaming.bit(bit)).collect_vec();
        graph.and(bits)
    }

    pub fn slot(&self, graph: &mut Graph, time: usize, slot: usize) -> Linear {
        let variable = self.instance.variables.owner(time * self.stride + slot);
        graph.variable((time * self.stride + slot) as u32, variable.low, variable.high)
    }

    pub fn choices(&self, graph: &mut Graph, time: usize) -> Vec<Bit> {
        let slots = self.stride - self.rules.moves.len()..self.stride;
        slots.map(|slot| self.slot(graph, time, slot).as_bit().expect("a choice is a flag")).collect()
    }

    /// For each move: it may be made at the time `from`, and what it writes is so at the time `to`.
    pub fn effects(&self, graph: &mut Graph, from: usize, to: usize) -> Vec<Vec<Bit>> {
        let mapping = self.mapping(from);
        let mut renaming = graph.renaming(&mapping);
        let effect = |own: &quadrille_model::kinds::puzzle::Move| {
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

    /// The moves that are chosen at this time have their effects, and a variable changes only by one that writes it.
    fn changes(&self, graph: &mut Graph, time: usize) -> Vec<Bit> {
        let choices = self.choices(graph, time);
        let mut rules = vec![self.at(graph, time + 1, &self.rules.instance.conjuncts())];
        for (effect, &choice) in self.effects(graph, time, time + 1).into_iter().zip(&choices) {
            rules.extend(effect.into_iter().map(|bit| graph.or([!choice, bit])));
        }
        let mut writers = vec![Vec::new(); self.rules.instance.variables.slots()];
        for (own, &choice) in self.rules.moves.iter().zip(&choices) {
            for (slot, value) in own.writes.iter() {
                writers[*slot as usize].push((choice, value.as_constant()));
            }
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
        rules
    }

    /// At most one move leads from this time to the next.
    pub fn step(&self, graph: &mut Graph, time: usize, commuting: &[[usize; 2]]) -> Bit {
        let choices = self.choices(graph, time);
        let mut rules = self.changes(graph, time);
        rules.push(graph.at_most(&Linear::sum(choices.iter().map(|&choice| choice.into())), 1));
        if let Some(before) = time.checked_sub(1).map(|time| self.choices(graph, time)) {
            rules.extend(commuting.iter().map(|&[first, second]| graph.or([!before[second], !choices[first]])));
            // Times with no move come last.
            let [was_made, is_made] = [before, choices].map(|choices| graph.or(choices));
            rules.push(graph.or([was_made, !is_made]));
        }
        graph.and(rules)
    }

    /// All that has to hold for at most so many moves to lead from a start to a finish.
    pub fn whole(
        &self,
        graph: &mut Graph,
        moves: usize,
        commuting: &[[usize; 2]],
        budget: &Budget,
    ) -> Result<Vec<Bit>> {
        let mut bits = vec![self.start(graph)];
        for time in 0..moves {
            budget.check()?;
            graph.check_size()?;
            bits.push(self.step(graph, time, commuting));
        }
        bits.push(self.at(graph, moves, &[self.rules.required_finish()?.bit]));
        Ok(bits)
    }

    pub fn start(&self, graph: &mut Graph) -> Bit {
        self.at(graph, 0, &[self.rules.instance.conjuncts(), vec![self.rules.is_start.bit]].concat())
    }

    pub fn witness(&self, values: &[i64], moves: usize) -> Witness {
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
pub fn commuting(rules: &Puzzle) -> Vec<[usize; 2]> {
    let graph = &rules.instance.graph;
    let mut supports = Supports::default();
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

struct Moves {
    variables: Arc<dyn Reading>,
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
pub fn encode(rules: &Puzzle, score: Option<i128>, recipe: &Recipe, budget: &Budget) -> Result<Encoding> {
    let unbounded =
        || Error::input("no solution is known, and a proof can rule out only so many moves: give `--target`");
    let finish = rules.required_finish()?;
    let most = -score.ok_or_else(unbounded)?;
    let moves = most.clamp(0, limits::NODES as i128) as usize;
    let mut timeline = Timeline::new(rules, moves)?;
    let mut graph = rules.instance.graph.clone();
    let commuting = commuting(rules);
    let bits = [vec![Bit::constant(most >= 0)], timeline.whole(&mut graph, moves, &commuting, budget)?].concat();
    timeline.instance.roots = bits.into_iter().map(|bit| Root { bit, ..finish.clone() }).collect();
    timeline.instance.graph = graph;
    let encoding = instance::encode(&timeline.instance, None, &Recipe { symmetry: false, ..recipe.clone() }, budget)?;
    let slots = rules.instance.variables.slots();
    let stride = timeline.stride;
    Ok(Encoding { reading: Arc::new(Moves { variables: encoding.reading, slots, stride, moves }), ..encoding })
}
