//! The count or the optimum of one finite board.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use quadrille_model::budget::{Budget, Progress};
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::{
    Anchor, Atom, Bit, Blocks, Form, Gate, Graph, Images, Instance, Key, Linear, Position, Rewrite, Role, Rule, Site,
    Tips, Track, Variables, Web, Wiring,
};
use quadrille_model::problem::{Problem, Rules};
use quadrille_model::sorting::Arranged;

use super::classes::{Twist, combined, twists};
use super::helpers::machine_for;
use super::states::States;
use super::unroll::Board;
use super::{Asked, Best, Room};
use crate::store::sweep::{Source, Sweep};

/// The sweeps of a board.
pub struct Sweeps {
    pub list: Vec<Sweep>,
    twists: Vec<Twist>,
    counts: bool,
}

fn instance_of<'a>(problem: &'a Problem, budget: &Budget) -> Result<&'a Instance> {
    if !matches!(problem.rules, Rules::Vars(_)) {
        return Err(Error::input(
            "a sweep certificate needs a model with [vars], and with no `first_infeasible` or `first_feasible`",
        ));
    }
    problem.instance(None, budget)
}

impl Sweeps {
    /// `order` holds each slot once.
    pub fn new(problem: &Problem, order: &[usize], asked: Asked, budget: &Budget) -> Result<Sweeps> {
        let instance = instance_of(problem, budget)?;
        let form = form_of(instance, order)?;
        let board = Board { form: &form, variables: &instance.variables, blocks: 0 };
        let twists = twists(problem, asked.up_to_symmetry, budget)?;
        let list = twists.iter().map(|twist| Ok(board.unroll(twist, None, budget)?.sweep)).collect::<Result<_>>()?;
        Ok(Sweeps { list, twists, counts: asked.counts })
    }

    pub fn run(&self, room: Room) -> Result<Best> {
        let found: Vec<Best> = self.list.iter().map(|sweep| run(sweep, self.counts, room)).try_collect()?;
        combined(&self.twists, &found)
    }
}

/// The order in which a stored sweep takes the model's variables.
pub fn order_of(sweep: &Sweep, problem: &Problem, budget: &Budget) -> Result<Vec<usize>> {
    let variables = &instance_of(problem, budget)?.variables;
    let mut unused: FxHashMap<String, usize> =
        (0..variables.slots()).map(|slot| (variables.slot_name(slot), slot)).collect();
    let mut order = Vec::new();
    for step in &sweep.steps {
        if let Source::Variable(name) | Source::Helper(name) = &step.source {
            let unknown = || Error::wrong(format!("the order has {name:?} twice, or the model does not have it"));
            order.push(unused.remove(name).ok_or_else(unknown)?);
        }
    }
    if order.len() < variables.slots() {
        return Err(Error::wrong("the order leaves out a variable"));
    }
    Ok(order)
}

/// Along the board's longest axis. An index that holds no cell goes by its first number.
pub fn lengthwise(variables: &Variables) -> Vec<usize> {
    let size = variables.board.frame().map_or([0; 3], |frame| frame.size.0);
    let axes: Vec<usize> = (0..3).rev().arranged_by_key(|&axis| -size[axis]).collect();
    let place = |slot: usize| {
        let cells =
            variables.cells_of(slot).into_iter().map(|cell| [0, 1, 2].map(|rank| i64::from(cell.0[axes[rank]])));
        let number = variables.key(slot).and_then(|key| key.int().or(key.parts().first().and_then(Key::int)));
        cells.min().or(number.map(|number| [number, i64::MAX, 0]))
    };
    let places = (0..variables.slots()).map(place).collect_vec();
    (0..places.len()).arranged_by_key(|&slot| places[slot]).collect()
}

fn run(sweep: &Sweep, counts: bool, room: Room) -> Result<Best> {
    let mut machine = machine_for(sweep, counts)?;
    let mut states = States::start(machine.words());
    let mut bests = vec![Best::START];
    // The numbers of the layer before last, whose memory is used again.
    let mut next_bests: Vec<Best> = Vec::new();
    for stage in 0..machine.stages() {
        let mut next = States::new(machine.words(), states.len());
        for (number, best) in bests.iter().enumerate().take(states.len()) {
            machine.successors(stage, states.get(number), &mut |_, state, gain| {
                let known = next.len();
                let target = next.number(state);
                if target == next_bests.len() {
                    next_bests.push(Best::default());
                }
                if target == known {
                    next_bests[target].score = best.score + gain;
                    next_bests[target].ways.clone_from(&best.ways);
                } else {
                    next_bests[target].absorb(best, gain, counts);
                }
            });
            if number % 4096 == 0 {
                let each = 2 * size_of::<Best>() + 8 * best.ways.as_words().len();
                let bytes = states.bytes() + next.bytes() + (bests.len() + next_bests.len()) * each + machine.bytes();
                room.check(bytes, &|| format!("a sweep of {} states", next.len().max(states.len())))?;
            }
        }
        machine.forget(stage);
        if next.len() > 1 << 16 {
            let layer =
                Progress::layer(stage as u64 + 1, machine.stages() as u64, next.len() as u64, next.bytes() as u64);
            room.budget.report(layer);
        }
        states = next;
        std::mem::swap(&mut bests, &mut next_bests);
    }
    debug_assert!(states.len() <= 1, "no rule is under way at the end");
    Ok(if states.len() == 0 { Best::default() } else { bests.swap_remove(0) })
}

/// Copies an instance's rules into a form, with a slot for each rule on links.
struct FormMaker<'a> {
    instance: &'a Instance,
    form: Form,
    images: Images,
}

fn form_of(instance: &Instance, order: &[usize]) -> Result<Form> {
    let (sites, tracks, rules, score, webs) = Default::default();
    let form = Form {
        graph: Graph::new(),
        sites,
        tracks,
        rules,
        score,
        webs,
        flips: Vec::new(),
        along: None,
        columns: 1,
        slack: 0,
        least_blocks: 0,
    };
    let mut maker = FormMaker { instance, form, images: Images::default() };
    for slot in 0..order.len() {
        let variable = instance.variables.owner(slot);
        let site = maker.track(Role::Slot(slot), variable.low, variable.high);
        maker.form.sites.push(Some(site));
    }
    for (&slot, column) in order.iter().zip(0..) {
        maker.form.tracks[slot].position.column = column;
    }
    let roots = maker.bits(instance.conjuncts())?;
    maker.form.rules = maker.form.graph.conjuncts(&roots).into_iter().map(|bit| (None, bit)).collect();
    if let Some(goal) = instance.goal() {
        maker.form.score = vec![(None, maker.sum(goal)?)];
    }
    Ok(maker.form)
}

impl FormMaker<'_> {
    fn track(&mut self, role: Role, low: i64, high: i64) -> Site {
        let place = Anchor::START.plus(0);
        self.form.tracks.push(Track { low, high, role, blocks: Blocks::One(place), position: Position::default() });
        Site { track: self.form.tracks.len() - 1, place }
    }

    fn verdict(&mut self, web: &Web) -> Result<Linear> {
        let nodes = web.present.iter().map(|_| self.track(Role::Node, 0, 1)).collect_vec();
        let mut wiring =
            Wiring { rule: web.rule, tips: Tips::Any, members: Vec::new(), links: Vec::new(), marks: None };
        for (&node, &bit) in nodes.iter().zip(&web.present).filter(|_| web.rule == Rule::Connected) {
            wiring.members.push((None, node, self.bit(bit)?));
        }
        for &(a, b, bit) in web.links.iter().filter(|link| link.0 != link.1) {
            wiring.links.push((None, [nodes[a as usize], nodes[b as usize]], self.bit(bit)?));
        }
        let site = self.track(Role::Verdict(self.form.webs.len()), 0, 1);
        self.form.webs.push(wiring);
        self.form.sites.push(Some(site));
        Ok(self.form.graph.variable(self.form.sites.len() as u32 - 1, 0, 1))
    }
}

impl Rewrite for FormMaker<'_> {
    fn source(&self) -> &Graph {
        &self.instance.graph
    }

    fn target(&mut self) -> &mut Graph {
        &mut self.form.graph
    }

    fn images(&mut self) -> &mut Images {
        &mut self.images
    }

    fn variable(&mut self, slot: u32, _: Atom) -> Result<Linear> {
        let variable = self.instance.variables.owner(slot as usize);
        Ok(self.form.graph.variable(slot, variable.low, variable.high))
    }

    fn replacement(&mut self, atom: Atom) -> Result<Option<Linear>> {
        let Atom::Bit(bit) = atom else { return Ok(None) };
        match self.instance.graph.gate(bit) {
            Gate::Web(web) => self.verdict(web).map(Some),
            Gate::Connected(network) => {
                let links = network.edges.iter().map(|&(a, b)| (a, b, Bit::TRUE)).collect();
                self.verdict(&Web { rule: Rule::Connected, present: network.present.clone(), links }).map(Some)
            }
            _ => Ok(None),
        }
    }
}
