//! Machines as a list of steps on packed states.
//!
//! A state holds a field for each machine that has begun and not ended. The fields are in the order in which the
//! machines end, so a step that a later row repeats comes out equal, and is kept once.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::Instance;
use quadrille_model::limits;

use super::links::{Event, Labels, Script};
use crate::Pace;
use crate::automata::diagram::{Diagrams, Level, Node, ZERO};
use crate::automata::machines::{self, Machines, Role};
use crate::automata::order::{Order, Source};

/// A step takes further variables of its anchor while it has at most this many choices.
const CHOICES: usize = 64;
/// The lengths of a state for which there is code.
pub const WORDS: [usize; 6] = [1, 2, 3, 4, 10, limits::STATE_BITS / 64];

/// Calls a function that is generic in the length of a state.
macro_rules! with_words {
    ($words:expr, $function:ident($($argument:expr),*)) => {
        match $words {
            1 => $function::<1>($($argument),*),
            2 => $function::<2>($($argument),*),
            3 => $function::<3>($($argument),*),
            4 => $function::<4>($($argument),*),
            10 => $function::<10>($($argument),*),
            _ => $function::<{ quadrille_model::limits::STATE_BITS / 64 }>($($argument),*),
        }
    };
}
pub(super) use with_words;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Field {
    pub word: usize,
    pub shift: u32,
    pub mask: u64,
}

/// A machine that reads some of a step's variables.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub from: Field,
    pub to: Field,
    /// For each state, a bit for each choice that it allows, in as many words as it takes.
    pub allowed: Vec<u64>,
    /// Whether any of those bits is off.
    pub forbids: bool,
    /// By state, then choice.
    pub next: Vec<u32>,
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Step {
    pub choices: usize,
    /// What the other machines keep.
    pub moves: Vec<(Field, Field)>,
    pub parts: Vec<Part>,
    /// The field that each depends on, and what it adds by state, then choice.
    pub scores: Vec<(Field, Vec<i64>)>,
    pub by: Vec<(Field, Vec<i64>)>,
    /// For each choice, the events of each circuit.
    pub events: Vec<Vec<Vec<Event>>>,
}

pub struct Plan {
    pub steps: IndexSet<Step, FxBuildHasher>,
    /// The steps in order.
    pub sequence: Vec<usize>,
    /// After each step, the logarithm of a bound on the states.
    pub widths: Vec<f64>,
    pub circuits: Vec<Labels>,
    /// The value of `--by` has the last word, and the circuits the words before that.
    pub words: usize,
    pub circuit_words: std::ops::Range<usize>,
    pub has_by: bool,
    /// Whether the machines have variables besides the model's.
    pub has_own_variables: bool,
    /// For each step and choice, the choice at each of the model's places that the step takes.
    pub picks: Vec<Vec<Vec<u16>>>,
    pub sources: Vec<Source>,
}

/// What the fields of a state mean after some step.
pub struct Cut {
    /// The last place that has been taken.
    pub place: u32,
    /// For each machine that has begun and not ended, its field, and the node that each value there stands for.
    pub machines: BTreeMap<usize, (Field, Vec<Node>)>,
}

impl Cut {
    /// The key in which some machines stand at these nodes, and all else is zero. `None` if no state has one of them.
    pub fn key(&self, nodes: impl Iterator<Item = (usize, Node)>, words: usize) -> Option<Vec<u64>> {
        let mut key = vec![0; words];
        for (machine, node) in nodes {
            if node == ZERO {
                return None;
            } else if let Some((field, states)) = self.machines.get(&machine) {
                key[field.word] |= (states.iter().position(|&own| own == node)? as u64) << field.shift;
            }
        }
        Some(key)
    }
}

struct Live {
    role: Role,
    last: Level,
    states: Vec<Node>,
    field: Field,
}

/// Some choices for a step's first variables, and where they lead each state of the machines that have read one.
#[derive(Clone, Default)]
struct Choice {
    values: Vec<u16>,
    nodes: Vec<Node>,
}

#[derive(Clone, Default)]
struct Block {
    levels: Vec<Level>,
    /// Each with where its states begin in a choice's nodes.
    readers: Vec<(usize, usize)>,
    choices: Vec<Choice>,
}

struct Planner<'m, 'a> {
    diagrams: &'m Diagrams<'a>,
    tables: &'m [(Role, Node)],
    /// The machines that read each variable.
    readers: BTreeMap<Level, Vec<usize>>,
    lasts: Vec<Level>,
    live: FxHashMap<usize, Live>,
    /// Those that have begun and not ended, in the order of their fields.
    layout: Vec<usize>,
    scripts: Vec<Script<'m>>,
    plan: Plan,
}

impl Plan {
    pub fn new(instance: &Instance, order: Order, pace: &Pace) -> Result<Plan> {
        let machines = machines::build(instance, &order, pace)?;
        Ok(Plan::with_cuts(&machines, order, &|_| false)?.0)
    }

    /// With a cut, by the number of steps before it, wherever a step ends at a place that `is_wanted`.
    pub fn with_cuts(
        machines: &Machines,
        order: Order,
        is_wanted: &dyn Fn(u32) -> bool,
    ) -> Result<(Plan, BTreeMap<usize, Cut>)> {
        let Machines { diagrams, levels, tables, circuits, has_by, .. } = machines;
        let has_by = *has_by;
        let mut cuts = BTreeMap::new();
        let (mut readers, mut lasts) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (machine, &(_, root)) in tables.iter().enumerate() {
            let mut own = diagrams.levels(root);
            own.extend(own.is_empty().then_some(Level { place: 0, extra: 0 }));
            own.iter().for_each(|&level| readers.entry(level).or_default().push(machine));
            lasts.push(own[own.len() - 1]);
        }
        let (steps, sequence, widths, picks) = Default::default();
        let plan = Plan {
            steps,
            sequence,
            widths,
            circuits: Vec::new(),
            words: 0,
            circuit_words: 0..0,
            has_by,
            has_own_variables: levels.len() > order.places.len(),
            picks,
            sources: order.sources,
        };
        let scripts = circuits.iter().map(|circuit| Script::new(circuit, diagrams)).collect();
        let mut planner =
            Planner { diagrams, tables, readers, lasts, live: FxHashMap::default(), layout: Vec::new(), scripts, plan };
        let empty = || Block { choices: vec![Choice::default()], ..Block::default() };
        let (mut block, anchor) = (empty(), |level: &Level| order.places[level.place as usize].anchor);
        for (level, &choices) in levels {
            let is_apart = block.levels.last().is_some_and(|last| anchor(last) != anchor(level));
            let longer = (!is_apart).then(|| planner.extended(&block, *level, choices)).transpose()?;
            block = match longer
                .filter(|longer| longer.choices.len() <= CHOICES.max(block.choices.len()) || block.levels.is_empty())
            {
                Some(longer) => longer,
                None => {
                    planner.close(&block)?;
                    let place = block.levels[block.levels.len() - 1].place;
                    if is_wanted(place) {
                        cuts.insert(planner.plan.sequence.len(), planner.cut(place));
                    }
                    planner.extended(&empty(), *level, choices)?
                }
            };
        }
        planner.close(&block)?;
        let Planner { mut plan, scripts, .. } = planner;
        let first = plan.words;
        plan.circuits = scripts.iter().map(|script| script.labels(&mut plan.words)).collect();
        plan.circuit_words = first..plan.words;
        let needed = plan.words + usize::from(has_by);
        plan.words = WORDS.into_iter().find(|&words| words >= needed).ok_or_else(|| too_wide(needed))?;
        Ok((plan, cuts))
    }

    pub fn width(&self) -> f64 {
        self.widths.iter().copied().fold(0.0, f64::max)
    }

    pub fn step(&self, number: usize) -> &Step {
        &self.steps[self.sequence[number]]
    }

    /// The value in each slot, after these choices.
    pub fn values(&self, choices: &[u16]) -> Vec<i64> {
        let picks = self.picks.iter().zip(choices).flat_map(|(picks, &choice)| &picks[choice as usize]).collect_vec();
        self.sources
            .iter()
            .map(|source| {
                source.values[if source.values.len() == 1 { 0 } else { *picks[source.place as usize] as usize }]
            })
            .collect()
    }
}

fn too_wide(words: usize) -> Error {
    Error::too_large(format!("a frontier of {} bits", 64 * words), limits::STATE_BITS, "bits")
}

impl Planner<'_, '_> {
    fn cut(&self, place: u32) -> Cut {
        let meaning = |machine: &usize| (*machine, (self.live[machine].field, self.live[machine].states.clone()));
        Cut { place, machines: self.layout.iter().map(meaning).collect() }
    }

    /// The block with one more variable, less the choices that leave a rule no state.
    fn extended(&mut self, block: &Block, level: Level, choices: usize) -> Result<Block> {
        let (mut longer, mut reading) = (
            Block {
                levels: [&block.levels[..], &[level]].concat(),
                readers: block.readers.clone(),
                choices: Vec::new(),
            },
            Vec::new(),
        );
        let (before, mut added) = (block.choices.first().map_or(0, |choice| choice.nodes.len()), Vec::new());
        for &machine in self.readers.get(&level).into_iter().flatten() {
            let (role, root) = self.tables[machine];
            let fresh = || Live { role, last: self.lasts[machine], states: vec![root], field: Field::default() };
            let live = self.live.entry(machine).or_insert_with(fresh);
            let start =
                longer.readers.iter().find(|reader| reader.0 == machine).map(|reader| reader.1).unwrap_or_else(|| {
                    longer.readers.push((machine, before + added.len()));
                    added.extend(&live.states);
                    before + added.len() - live.states.len()
                });
            reading.push((start..start + live.states.len(), role == Role::Rule));
        }
        for (choice, value) in block.choices.iter().cartesian_product(0..choices) {
            let mut nodes = [&choice.nodes[..], &added].concat();
            self.diagrams.pace.spend(1 + nodes.len() as u64 / 16)?;
            let is_alive = reading.iter().all(|(states, is_rule)| {
                let states = &mut nodes[states.clone()];
                for node in states.iter_mut().filter(|node| self.diagrams.level(**node) == level) {
                    *node = self.diagrams.children(*node)[value];
                }
                !is_rule || states.iter().any(|&node| node != ZERO)
            });
            longer
                .choices
                .extend(is_alive.then(|| Choice { values: [&choice.values[..], &[value as u16]].concat(), nodes }));
            if !block.levels.is_empty() && longer.choices.len() > CHOICES.max(block.choices.len()) {
                break;
            }
        }
        Ok(longer)
    }

    /// Makes a step of the block.
    fn close(&mut self, block: &Block) -> Result<()> {
        let (last, count) = (block.levels[block.levels.len() - 1], block.choices.len());
        let (mut step, mut parts) = (Step { choices: count, ..Step::default() }, FxHashMap::default());
        for &(machine, start) in &block.readers {
            let live = self.live.get_mut(&machine).expect("a reader is live");
            let (mut states, mut allowed) =
                (IndexSet::<Node, FxBuildHasher>::default(), vec![0; live.states.len() * count.div_ceil(64)]);
            let (mut next, mut gains) = (Vec::new(), Vec::new());
            self.diagrams.pace.spend(2 + (live.states.len() * count) as u64 / 4)?;
            for (state, (number, choice)) in (0..live.states.len()).cartesian_product(block.choices.iter().enumerate())
            {
                let node = choice.nodes[start + state];
                // A sum's part is paid as soon as it is known, and leaves nothing to remember.
                let gain = self.diagrams.value(node).filter(|_| live.role != Role::Rule);
                let is_allowed = node != ZERO || live.role != Role::Rule;
                gains.push(gain.unwrap_or(0) as i64);
                next.push(if is_allowed {
                    states.insert_full(if gain.is_some() { ZERO } else { node }).0 as u32
                } else {
                    0
                });
                allowed[state * count.div_ceil(64) + number / 64] |= u64::from(is_allowed) << (number % 64);
            }
            if gains.iter().any(|&gain| gain != 0) {
                if live.role == Role::Score { &mut step.scores } else { &mut step.by }.push((live.field, gains));
            }
            live.states = states.into_iter().collect();
            let forbids = allowed.iter().map(|word| word.count_ones() as usize).sum::<usize>() < next.len();
            parts.insert(machine, Part { from: live.field, to: Field::default(), allowed, forbids, next });
            if !self.layout.contains(&machine) {
                let end = live.last;
                self.layout.insert(self.layout.partition_point(|other| self.live[other].last <= end), machine);
            }
        }
        self.lay_out(&mut step, parts, last)?;
        let events = self.scripts.iter_mut().map(|script| script.events(last)).collect::<Result<Vec<_>>>()?;
        step.events = block
            .choices
            .iter()
            .map(|choice| events.iter().map(|events| self.played(events, block, choice)).collect())
            .collect();
        let own = |choice: &Choice| {
            block.levels.iter().zip(&choice.values).filter(|pick| pick.0.extra == 0).map(|pick| *pick.1).collect()
        };
        self.plan.picks.push(block.choices.iter().map(own).collect());
        self.plan.sequence.push(self.plan.steps.insert_full(step).0);
        Ok(())
    }

    /// Packs the fields anew, and tells the step where each goes.
    fn lay_out(&mut self, step: &mut Step, mut parts: FxHashMap<usize, Part>, last: Level) -> Result<()> {
        let (mut word, mut shift, mut width) = (0, 0, 0.0);
        self.diagrams.pace.spend(1 + self.layout.len() as u64 / 4)?;
        for &machine in &self.layout {
            let live = self.live.get_mut(&machine).expect("the layout is of live machines");
            let bits = live.states.len().next_power_of_two().ilog2();
            if shift + bits > 64 {
                (word, shift) = (word + 1, 0);
            }
            let from = std::mem::replace(
                &mut live.field,
                if bits == 0 { Field::default() } else { Field { word, shift, mask: (1 << bits) - 1 } },
            );
            match (parts.remove(&machine), step.moves.last_mut()) {
                (Some(part), _) => {
                    step.parts.extend((bits > 0 || part.forbids).then_some(Part { to: live.field, ..part }))
                }
                _ if bits == 0 => {}
                (None, Some((source, target)))
                    if (
                        source.word,
                        source.shift + source.mask.count_ones(),
                        target.word,
                        target.shift + source.mask.count_ones(),
                    ) == (from.word, from.shift, word, shift) =>
                {
                    source.mask |= from.mask << source.mask.count_ones();
                    target.mask = source.mask;
                }
                (None, _) => step.moves.push((from, live.field)),
            }
            shift += bits;
            width += (live.states.len().max(1) as f64).log2();
        }
        self.layout.retain(|machine| self.live[machine].last > last || self.live.remove(machine).is_none());
        self.plan.words = self.plan.words.max(word + usize::from(shift > 0));
        self.plan.widths.push(width + self.scripts.iter().map(|script| 1.6 * script.live() as f64).sum::<f64>());
        if self.plan.words > limits::STATE_BITS / 64 { Err(too_wide(self.plan.words)) } else { Ok(()) }
    }

    /// The events that happen under one choice.
    fn played(&self, events: &[(Event, Option<Node>)], block: &Block, choice: &Choice) -> Vec<Event> {
        let holds = |input: Node| {
            let read = || {
                self.diagrams.children(input)
                    [choice.values[block.levels.partition_point(|&level| level < self.diagrams.level(input))] as usize]
            };
            (if self.diagrams.value(input).is_some() { input } else { read() }) != ZERO
        };
        let played = events.iter().filter_map(|&(event, input)| match (event, input.is_none_or(holds)) {
            (Event::Judge(_), verdict) => Some(Event::Judge(verdict)),
            (event, happens) => happens.then_some(event),
        });
        played.collect()
    }
}
