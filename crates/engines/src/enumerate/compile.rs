//! From an instance to rules on flags.
//!
//! A rule that counts tests of single variables stays a count, and one on two variables becomes implications. Any other
//! is a decision diagram.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::{Atom, Bit, Gate, Graph, Instance, Linear, Wide};
use quadrille_model::limits;

use super::circuit::Circuit;
use super::literals::{Literal, Literals, Variable};
use super::rules::{Demand, Limit, Rules, Watch};
use super::table::Table;
use crate::Pace;
use crate::automata::diagram::{Diagrams, Level, Node, ONE, ZERO};
use crate::automata::domains::Domains;
use crate::automata::machines::Builder;
use crate::automata::orbits::Term;
use crate::automata::order::{Order, variable_orders};

/// A count of more literals than this is cheaper to look at in every node than whenever one of them comes to hold.
const LONGEST_WATCHED: usize = 32;

/// At least so many of some tests hold.
struct Count {
    tests: Vec<Node>,
    least: Wide,
}

struct Compiler<'d, 'a> {
    diagrams: &'d Diagrams<'a>,
    variables: BTreeMap<Level, Variable>,
    flags: usize,
    truth: Literal,
    /// The flags that stand for tests with several values.
    tests: FxHashMap<Node, Literal>,
    /// Sets of literals, each with the most of them that may hold.
    caps: Vec<(Vec<Literal>, Wide)>,
    rules: Rules,
}

/// The rules for the solutions, or for those that have this score.
pub fn compile(instance: &Instance, score: Option<i128>, pace: &Pace) -> Result<Rules> {
    let variables = &instance.variables;
    let flags_of = |width: u128| if width <= 2 { width - 1 } else { width };
    check_flags(variables.list.iter().map(|variable| flags_of(variable.width()) * variable.slots.len() as u128).sum())?;
    let variable_order = variable_orders(instance).next().expect("there is an order");
    let order = Order::new(instance, &variable_order, &Term::identity(variables))?.refined(&Domains(BTreeMap::new()));
    let mut graph = instance.graph.clone();
    let mut conjuncts = order.conjuncts(instance);
    if let (Some(goal), Some(score)) = (instance.goal(), score) {
        let is_best = graph.equals(goal, score);
        conjuncts.extend(graph.conjuncts(&[is_best]));
    }

    let mut builder = Builder::new(&graph, &order, pace);
    let mut counts = Vec::new();
    let mut others = Vec::new();
    for bit in conjuncts {
        if builder.add_circuit(bit)? {
            continue;
        }
        match as_count(&graph, bit, &mut builder)? {
            Some(count) => counts.push(count),
            None => others.push(builder.bit(bit)?),
        }
    }
    let machines = builder.finish();
    others.extend(machines.tables.iter().map(|table| table.1));

    let mut compiler = Compiler::new(&machines.diagrams);
    let level_of = |slot: usize| Level { place: order.sources[slot].place, extra: 0 };
    for slot in 0..variables.slots() {
        let variable = compiler.add_variable(level_of(slot), machines.levels[&level_of(slot)]);
        compiler.rules.slots.push(variable);
        if slot < variables.shown_slots() {
            compiler.rules.shown_flags = compiler.flags;
        }
    }
    for (&level, &choices) in machines.levels.iter().filter(|own| own.0.extra > 0) {
        compiler.add_variable(level, choices);
    }
    compiler.truth = compiler.fresh();
    compiler.rules.facts.push(compiler.truth);
    counts.into_iter().for_each(|count| compiler.add_count(count));
    for rule in others {
        pace.spend(4)?;
        compiler.add_diagram(rule);
    }
    for circuit in &machines.circuits {
        let present = circuit.present.iter().map(|&test| compiler.literal(test)).collect();
        let links =
            circuit.links.iter().map(|&(a, b, test)| (a as usize, b as usize, compiler.literal(test))).collect();
        let verdict = compiler.literal(circuit.verdict);
        compiler.rules.circuits.push(Circuit { rule: circuit.rule, present, links, verdict });
    }
    compiler.finish(pace)
}

fn check_flags(flags: u128) -> Result<()> {
    if flags > limits::SEARCH_FLAGS as u128 {
        return Err(Error::too_large("the model", limits::SEARCH_FLAGS, "flags in a count by direct search"));
    }
    Ok(())
}

/// `None` unless the rule says that at least so many tests hold, each of at most one variable.
fn as_count(graph: &Graph, rule: Bit, builder: &mut Builder) -> Result<Option<Count>> {
    let of_sum = |sum: &Linear| {
        let test = |&(atom, factor): &(Atom, Wide)| match (atom, factor) {
            (Atom::Bit(bit), 1 | -1) => Some(bit.negated_if(factor < 0)),
            _ => None,
        };
        Some((sum.terms().iter().map(test).collect::<Option<Vec<Bit>>>()?, -graph.bounds(sum).0))
    };
    let count = match (graph.gate(rule), rule.is_negated()) {
        (Gate::NonNegative(sum), false) => of_sum(sum),
        (Gate::NonNegative(sum), true) => of_sum(&(&-sum + -1)),
        (Gate::And(operands), true) => Some((operands.iter().map(|&operand| !operand).collect(), 1)),
        _ => None,
    };
    let Some((bits, least)) = count else { return Ok(None) };
    let mut tests = Vec::new();
    for bit in bits {
        let test = builder.bit(bit)?;
        if builder.diagrams().as_table(test).is_none() {
            return Ok(None);
        }
        tests.push(test);
    }
    // A set cannot hold a test twice.
    let is_set = tests.iter().filter(|&&test| test > ONE).all_unique();
    Ok(is_set.then_some(Count { tests, least }))
}

impl<'d, 'a> Compiler<'d, 'a> {
    fn new(diagrams: &'d Diagrams<'a>) -> Self {
        let (variables, tests, caps, rules) = Default::default();
        Compiler { diagrams, variables, flags: 0, truth: Literal(0), tests, caps, rules }
    }

    fn fresh(&mut self) -> Literal {
        self.flags += 1;
        Literal::of_flag(self.flags - 1)
    }

    fn add_variable(&mut self, level: Level, choices: usize) -> Variable {
        let variable = Variable { first_flag: self.flags, choices };
        self.flags = variable.flags().end;
        self.variables.insert(level, variable);
        if choices > 2 {
            let values = variable.flags().map(Literal::of_flag).collect_vec();
            self.at_least(&values, 1);
            self.caps.push((values, 1));
        }
        variable
    }

    fn at_least(&mut self, literals: &[Literal], least: Wide) {
        self.caps.push((literals.iter().map(|&literal| !literal).collect(), literals.len() as Wide - least));
    }

    /// For a test of at most one variable. Distinct tests get distinct literals.
    fn literal(&mut self, test: Node) -> Literal {
        if test <= ONE {
            return if test == ONE { self.truth } else { !self.truth };
        } else if let Some(&known) = self.tests.get(&test) {
            return known;
        }
        let variable = self.variables[&self.diagrams.level(test)];
        let choices = self.diagrams.children(test).iter().enumerate();
        let (passing, failing): (Vec<_>, Vec<_>) = choices.partition(|choice| *choice.1 == ONE);
        let literals = |choices: Vec<(usize, &Node)>| choices.iter().map(|own| variable.literal(own.0)).collect_vec();
        let sides = [literals(passing), literals(failing)];
        let literal = match [&sides[0][..], &sides[1][..]] {
            [&[only], _] => return only,
            [_, &[only]] => return !only,
            _ => self.fresh(),
        };
        for (values, side) in sides.into_iter().zip([literal, !literal]) {
            let either = [values, vec![!side]].concat();
            self.at_least(&either, 1);
            self.caps.push((either, 1));
        }
        *self.tests.entry(test).or_insert(literal)
    }

    fn add_count(&mut self, Count { tests, least }: Count) {
        let sure = tests.iter().filter(|&&test| test == ONE).count();
        let literals = tests.into_iter().filter(|&test| test > ONE).map(|test| self.literal(test)).collect_vec();
        self.at_least(&literals, least - sure as Wide);
    }

    fn add_diagram(&mut self, rule: Node) {
        let diagrams = self.diagrams;
        match diagrams.levels(rule)[..] {
            [] => self.rules.facts.extend((rule == ZERO).then_some(!self.truth)),
            [level] => {
                let failing = diagrams.children(rule).iter().positions(|&verdict| verdict == ZERO);
                self.rules.facts.extend(failing.map(|choice| !self.variables[&level].literal(choice)));
            }
            [first, second] => {
                let [a, b] = [first, second].map(|level| self.variables[&level]);
                for (own, other) in (0..a.choices).cartesian_product(0..b.choices) {
                    if diagrams.after(diagrams.children(rule)[own], second, other) == ZERO {
                        self.caps.push((vec![a.literal(own), b.literal(other)], 1));
                    }
                }
            }
            _ => self.rules.tables.push(Table::new(diagrams, rule, &mut |level| self.variables[&level])),
        }
    }

    fn finish(mut self, pace: &Pace) -> Result<Rules> {
        check_flags(self.flags as u128)?;
        let words = 2 * self.flags.div_ceil(64);
        self.rules.words = words;
        self.rules.watches = vec![Watch::default(); 64 * words];
        let caps = std::mem::take(&mut self.caps);
        let implied = implications(&caps, words, pace)?;
        let longer =
            caps.iter().filter(|cap| cap.1 > 1).map(|(literals, most)| (literals.iter().copied().collect(), *most));
        let longer: FxHashSet<(Literals, Wide)> = longer.collect();
        for (literals, most) in &caps {
            pace.spend(1 + literals.len() as u64 / 4)?;
            match *most {
                ..0 => self.rules.facts.push(!self.truth),
                0 => self.rules.facts.extend(literals.iter().map(|&literal| !literal)),
                most if most == 1 || most >= literals.len() as Wide => {}
                most => self.add_cap(literals.iter().copied().collect(), most as u32, &implied, &longer),
            }
        }
        let Compiler { mut rules, variables, flags, .. } = self;
        for (table, number) in rules.tables.iter().zip(0..) {
            for flag in table.variables.iter().flat_map(|own| own.0.flags()).map(Literal::of_flag) {
                [flag, !flag].iter().for_each(|literal| rules.watches[literal.0 as usize].tables.push(number));
            }
        }
        rules.is_watched = vec![0; words];
        for ((watch, implied), number) in rules.watches.iter_mut().zip(implied).zip(0..) {
            watch.implied = Literals(implied.into_iter().enumerate().filter(|own| own.1 != 0).collect());
            if !(watch.implied.0.is_empty() && watch.limits.is_empty() && watch.tables.is_empty()) {
                rules.is_watched[Literal(number).word()] |= Literal(number).bit();
            }
        }
        let of_variables = variables.values().flat_map(|variable| variable.flags()).collect_vec();
        let all = of_variables.iter().copied().chain(of_variables.len()..flags);
        let (shown, hidden): (Vec<usize>, Vec<usize>) = all.partition(|&flag| flag < rules.shown_flags);
        rules.order = shown.into_iter().chain(hidden).map(Literal::of_flag).collect();
        Ok(rules)
    }

    /// Seen from the other side, a cap is a demand.
    fn add_cap(&mut self, literals: Literals, most: u32, implied: &[Vec<u64>], longer: &FxHashSet<(Literals, Wide)>) {
        let wanted = literals.negated();
        let least = literals.len() as u32 - most;
        let excludes_the_rest = |own: Literal| {
            let implied = &implied[own.0 as usize];
            !implied.is_empty()
                && literals.holding(implied) + u32::from(!(!own).holds(implied)) == literals.len() as u32
        };
        let is_exclusive = least == 1 && wanted.iter().all(excludes_the_rest);
        let is_exact = longer.contains(&(wanted.clone(), least.into()));
        let is_tight = is_exclusive || (is_exact && least <= most);
        if is_tight || literals.len() > LONGEST_WATCHED {
            let is_shown = wanted.iter().all(|literal| literal.flag() < self.rules.shown_flags);
            self.rules.demands.push(Demand { literals: wanted, least, is_tight, is_exclusive, is_shown });
        } else {
            let number = self.rules.limits.len() as u32;
            literals.iter().for_each(|literal| self.rules.watches[literal.0 as usize].limits.push(number));
            self.rules.limits.push(Limit { literals, most });
        }
    }
}

/// For each literal, what the caps of one make it imply: a state, or nothing at all.
fn implications(caps: &[(Vec<Literal>, Wide)], words: usize, pace: &Pace) -> Result<Vec<Vec<u64>>> {
    let mut implied = vec![Vec::new(); 64 * words];
    for (literals, _) in caps.iter().filter(|cap| cap.1 == 1) {
        let negations: Literals = literals.iter().map(|&literal| !literal).collect();
        pace.spend(1 + (literals.len() * negations.0.len()) as u64 / 32)?;
        for &literal in literals {
            let own: &mut Vec<u64> = &mut implied[literal.0 as usize];
            own.resize(words, 0);
            for &(word, bits) in &negations.0 {
                own[word] |= if word == (!literal).word() { bits & !literal.bit() } else { bits };
            }
        }
    }
    Ok(implied)
}
