//! Breadth-first search, from both ends where every move can be taken back.

use itertools::Itertools;
use rayon::prelude::*;

use quadrille_check::bound::{Basis, Bound};
use quadrille_check::store::Task;
use quadrille_check::store::layer::{Header, Layer};
use quadrille_model::board::Permutation;
use quadrille_model::budget::Progress;
use quadrille_model::diagnostic::{Error, Result, Stop, optional};
use quadrille_model::kinds::puzzle::Puzzle;
use quadrille_model::limits;
use quadrille_model::sorting::Arranged;
use quadrille_model::witness::Witness;
use quadrille_run::{Command, Engine, Finish, Incumbent, LayerFile, Method, Question, refute};

use super::layers::Layers;
use super::packed::{Condition, Machine, Packing};
use super::reversal::is_reversible;
use super::{positions_where, symmetry};

/// A larger group costs more for each move than it saves, so it is used only if it is asked for.
const LARGEST_GROUP: usize = 96;
/// The rules may keep only a part of a graph's group, so one that is somewhat larger is still tried.
const LARGEST_LISTED: usize = 5040;

pub struct Search<'a> {
    pub rules: &'a Puzzle,
    pub both_ends: usize,
}

struct Run<'a, const W: usize> {
    rules: &'a Puzzle,
    question: Question<'a>,
    packing: &'a Packing,
    machine: Machine<'a, W>,
    basis: Basis,
    forward: Layers<W>,
    backward: Option<Layers<W>>,
    /// Where the forward layers are saved. Each position's row is its distance.
    file: Option<LayerFile<'a>>,
    /// Bytes that the positions may take.
    room: usize,
}

impl Search<'_> {
    fn run(&self, incumbent: &mut Incumbent) -> Result<Finish> {
        let rules = self.rules;
        let question = incumbent.question;
        let packing = Packing::new(&self.rules.instance.variables);
        let options = question.options;
        let counts = question.command == Command::Count;
        // The list of starts holds a number for each variable, and may take half of the memory.
        let start_bytes = size_of::<Vec<i64>>() + size_of::<i64>() * rules.instance.variables.slots();
        let most = limits::LISTED_SOLUTIONS.min(options.memory_cap() / 2 / start_bytes);
        let Some(starts) = positions_where(rules, &rules.is_start, most, question.budget)? else {
            return Err(Error::stopped(
                Stop::SizeLimit,
                format!("there are more than {most} starts; `--engine sat` needs no list of them"),
            ));
        };
        let finish = rules.is_finish.as_ref().filter(|_| !counts).map(|finish| finish.bit);
        let group = || symmetry::group(rules, &starts, finish, question.budget);
        let group = if options.up_to_symmetry {
            Some(group()?)
        } else if options.no_symmetry {
            None
        } else if let Some(graph) = &rules.instance.variables.on_graph
            && !graph.has_small_group(LARGEST_LISTED, question.budget)?
        {
            // Listing the automorphisms may take longer than the search.
            None
        } else {
            optional(group())?.filter(|group| group.len() <= LARGEST_GROUP)
        };
        let group = group.unwrap_or(vec![(0..rules.instance.variables.slots() as u32).collect()]);
        incumbent.tally.group_order = options.up_to_symmetry.then(|| group.len().into());
        if group.len() * packing.words * packing.words > limits::SYMMETRY_ENTRIES >> 11 {
            return Err(Error::too_large(
                "the symmetry group",
                limits::SYMMETRY_ENTRIES >> 11,
                "symmetries times the square of a position's words",
            ));
        }
        match packing.words {
            1 => Run::<1>::new(rules, question, &packing, &group, &starts)?.finish(incumbent, self.both_ends),
            2 => Run::<2>::new(rules, question, &packing, &group, &starts)?.finish(incumbent, self.both_ends),
            3..=4 => Run::<4>::new(rules, question, &packing, &group, &starts)?.finish(incumbent, self.both_ends),
            5..=16 => Run::<16>::new(rules, question, &packing, &group, &starts)?.finish(incumbent, self.both_ends),
            _ => Err(Error::too_large("a position", limits::POSITION_BITS, "bits in breadth-first search")),
        }
    }
}

impl<'a, const W: usize> Run<'a, W> {
    fn new(
        rules: &'a Puzzle,
        question: Question<'a>,
        packing: &'a Packing,
        group: &[Permutation],
        starts: &[Vec<i64>],
    ) -> Result<Self> {
        let table_bytes = Machine::<W>::symmetry_bytes(packing, group.len());
        if table_bytes > question.options.memory_cap() {
            let reason = format!("the symmetries need {} MB; `--no-symmetry` needs none", table_bytes >> 20);
            return Err(Error::stopped(Stop::Memory, reason));
        }
        let machine = Machine::new(rules, packing, group);
        let file = LayerFile::new(question, &group);
        let saved = file.as_ref().map(LayerFile::read).transpose()?.flatten();
        let layers = match saved {
            Some(Layer { keys, rows: distances, .. }) => {
                let mut positions = keys.as_chunks::<W>().0.iter().copied();
                distances.chunk_by(u64::eq).map(|layer| positions.by_ref().take(layer.len()).collect()).collect()
            }
            None => vec![starts.iter().map(|start| machine.canonical(packing.pack(start))).arranged().collect_vec()],
        };
        let basis = Basis::exhausted().using_symmetry(group.len() > 1);
        let room = question.options.memory_cap() - table_bytes;
        Ok(Run { rules, question, packing, machine, basis, forward: Layers::new(layers), backward: None, file, room })
    }

    fn save(&mut self) {
        let layers = &self.forward.layers;
        let Some(file) = self.file.as_mut().filter(|_| !layers[0].is_empty()) else { return };
        let header = Header { step: layers.len() - 1, states: layers.iter().map(Vec::len).sum(), words: W, stride: 1 };
        let keys = layers.iter().flatten().flatten().copied();
        let distances = layers.iter().zip(0..).flat_map(|(layer, distance)| std::iter::repeat_n(distance, layer.len()));
        file.save(&header, keys.chain(distances));
    }

    /// Adds a layer to the end that has the smaller one. Returns whether there was any to add.
    fn grow(&mut self) -> Result<bool> {
        if self.file.as_ref().is_some_and(LayerFile::is_due) {
            self.save();
        }
        let question = self.question;
        let held = self.forward.bytes() + self.backward.as_ref().map_or(0, Layers::bytes);
        question.budget.report(Progress::distance(self.distance() as u64, self.forward.len() as u64, held as u64));
        let side = match &mut self.backward {
            Some(backward) if backward.last().len() < self.forward.last().len() => backward,
            _ => &mut self.forward,
        };
        let room = self.room.saturating_sub(held - side.bytes());
        side.grow(&self.machine, room, question.budget)
    }

    /// The length of the ways that have been looked at.
    fn distance(&self) -> usize {
        self.forward.distance() + self.backward.as_ref().map_or(0, Layers::distance)
    }

    fn finish(mut self, incumbent: &mut Incumbent, both_ends: usize) -> Result<Finish> {
        let finish = match &self.rules.is_finish {
            _ if self.question.command == Command::Count => self.count(incumbent),
            Some(finish) => self.shortest(finish, incumbent, both_ends),
            None => self.farthest(incumbent),
        };
        incumbent.nodes = Some((self.forward.len() + self.backward.as_ref().map_or(0, Layers::len)) as u64);
        self.save();
        finish.map_err(|error| error.with_progress(format!("at distance {}", self.distance())))
    }

    fn count(&mut self, incumbent: &mut Incumbent) -> Result<Finish> {
        let mut by = std::collections::BTreeMap::new();
        while by.len() <= self.forward.distance() || self.grow()? {
            let layer = &self.forward.layers[by.len()];
            let machine = &self.machine;
            let size = |position| if self.question.options.up_to_symmetry { 1 } else { machine.orbit_size(position) };
            let count: u64 =
                if layer.len() < 4096 { layer.iter().map(size).sum() } else { layer.par_iter().map(size).sum() };
            by.insert(by.len() as i64, dashu_int::UBig::from(count));
            incumbent.tally.total += count;
            if self.question.options.limit.is_some_and(|limit| incumbent.tally.total >= limit.into()) {
                break;
            }
        }
        by.retain(|_, count| !count.is_zero());
        Ok(Finish::Counted(quadrille_run::Tally { by: Some(by), ..incumbent.tally.clone() }, self.basis.clone()))
    }

    fn farthest(&mut self, incumbent: &mut Incumbent) -> Result<Finish> {
        while self.grow()? {}
        match self.forward.last().first() {
            Some(&end) => {
                let way = self.forward.way_to(end, &self.machine, self.question.budget)?;
                Ok(Finish::Computed(incumbent.replay(self.witness(&way))?, self.basis.clone()))
            }
            None => Ok(Finish::Bounded(Bound::no_solution(&self.basis))),
        }
    }

    fn shortest(
        &mut self,
        finish: &quadrille_model::ir::Root,
        incumbent: &mut Incumbent,
        both_ends: usize,
    ) -> Result<Finish> {
        let is_finish = Condition::<W>::new(&self.rules.instance.graph, self.packing, &[finish.bit]);
        let mut has_asked = false;
        loop {
            let is_end = |position: &&[u64; W]| {
                self.backward.as_ref().map_or_else(|| is_finish.holds(position), |backward| backward.contains(position))
            };
            // Had the two ends met in earlier layers, that would have been seen then.
            let last = self.forward.last();
            let end = if last.len() < 4096 { last.iter().find(is_end) } else { last.par_iter().find_first(is_end) };
            if let Some(&end) = end {
                let mut way = self.forward.way_to(end, &self.machine, self.question.budget)?;
                if let Some(backward) = &self.backward {
                    let rest = backward.way_to(end, &self.machine, self.question.budget)?;
                    way.extend(rest.into_iter().rev().skip(1));
                }
                incumbent.offer(self.witness(&way))?;
                return Ok(Finish::Bounded(Bound::below(1 - self.distance() as i128, &self.basis)));
            }
            incumbent.note_bound(Bound::at_most(-1 - self.distance() as i128, &self.basis));
            if let Some(finish) = incumbent.settled() {
                return Ok(finish);
            } else if last.len() >= both_ends
                && !std::mem::replace(&mut has_asked, true)
                && is_reversible(self.rules, self.question.budget)?
            {
                let finishes = positions_where(self.rules, finish, both_ends, self.question.budget)?;
                self.backward = finishes.map(|all| {
                    Layers::new([all
                        .iter()
                        .map(|own| self.machine.canonical(self.packing.pack(own)))
                        .arranged()
                        .collect()])
                });
            }
            if !self.grow()? {
                return Ok(Finish::Bounded(Bound::no_solution(&self.basis)));
            }
        }
    }

    /// Moves that pass through an image of each position in turn. Any image of a start is a start.
    fn witness(&self, way: &[[u64; W]]) -> Witness {
        let mut values = self.packing.unpack(&way[0]);
        let mut position = way[0];
        for wanted in &way[1..] {
            let mut found = None;
            self.machine.expand(&position, |number, next| {
                found = found.or((self.machine.canonical(next) == *wanted).then_some((number, next)))
            });
            let (number, next) = found.expect("the symmetries preserve the moves");
            values.push(number as i64);
            position = next;
        }
        Witness::Values(values)
    }
}

impl Method for Search<'_> {
    fn engine(&self) -> Engine {
        Engine::Search
    }

    fn solve(&self, incumbent: &mut Incumbent) -> Result<Finish> {
        incumbent.question.refuse_inherited()?;
        if incumbent.is_satisfied() && self.rules.is_finish.is_some() {
            Ok(Finish::Satisfied)
        } else {
            self.run(incumbent)
        }
    }

    fn count(&self, incumbent: &mut Incumbent) -> Result<Finish> {
        if incumbent.question.options.list {
            return Err(Error::input(
                "a puzzle's positions are counted by their distance, and cannot be listed or drawn",
            ));
        }
        self.run(incumbent)
    }

    fn find_witness(&self, incumbent: &mut Incumbent) -> Result<()> {
        self.rules.required_finish()?;
        if incumbent.question.inherited().is_some() { Ok(()) } else { self.run(incumbent).map(drop) }
    }

    fn task(&self, incumbent: &mut Incumbent) -> Result<Task> {
        refute::split_task(self, incumbent)
    }
}
