//! An instance as machines that read the variables in order.
//!
//! An expression is one diagram while that stays small. Otherwise its operands get variables of their own, each held
//! to its operand's value by a further machine. Those are functions of the model's variables, so no count changes.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::ir::{Atom, Bit, Gate, Graph, Instance, Linear, Number, Rule, Wide, floor_div};
use quadrille_model::limits;
use quadrille_model::sorting::{Arrange, Arranged};

use super::diagram::{Diagrams, Level, Node, ONE, Operation, ZERO};
use super::order::Order;
use super::running::{Running, Total};
use crate::Pace;

/// The steps that combining some diagrams may take, and beyond that for each of them.
const ALLOWANCE: usize = 1500;
const ALLOWANCE_EACH: usize = 12;

/// What a diagram's value is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It must be 1.
    Rule,
    Score,
    /// Part of the value that a count is taken by.
    By,
}

/// A rule on links, in functions of at most one variable.
pub struct Circuit {
    pub rule: Rule,
    pub present: Vec<Node>,
    pub links: Vec<(u32, u32, Node)>,
    /// Whether the rule has to hold, or has to be broken.
    pub verdict: Node,
}

pub struct Machines<'a> {
    pub diagrams: Diagrams<'a>,
    /// How many choices each variable has.
    pub levels: BTreeMap<Level, usize>,
    pub tables: Vec<(Role, Node)>,
    /// For each table, the rules that it is the conjunction of.
    pub members: Vec<Vec<Node>>,
    pub circuits: Vec<Circuit>,
    pub has_by: bool,
}

/// Rules that have been made into one machine.
struct Conjunction {
    whole: Node,
    size: usize,
    members: Vec<Node>,
}

pub struct Builder<'a, 'i> {
    graph: &'i Graph,
    order: &'i Order,
    machines: Machines<'a>,
    /// By the last place that they read.
    rules: BTreeMap<u32, Vec<Conjunction>>,
    atoms: FxHashMap<Atom, Node>,
    named: FxHashMap<Node, Node>,
    running: Running,
}

pub fn build<'a>(instance: &Instance, order: &Order, pace: &'a Pace<'a>) -> Result<Machines<'a>> {
    let mut builder = Builder::new(&instance.graph, order, pace);
    for bit in order.conjuncts(instance) {
        builder.add_rule(bit)?;
    }
    if let Some(goal) = instance.goal() {
        builder.add_sum(Role::Score, goal)?;
    }
    if let Some(by) = &instance.by {
        builder.add_sum(Role::By, &by.value)?;
    }
    Ok(builder.finish())
}

impl<'a, 'i> Builder<'a, 'i> {
    pub fn new(graph: &'i Graph, order: &'i Order, pace: &'a Pace<'a>) -> Builder<'a, 'i> {
        let levels = order.places.iter().zip(0..).map(|(place, at)| (Level { place: at, extra: 0 }, place.choices));
        let machines = Machines {
            diagrams: Diagrams::new(pace),
            levels: levels.collect(),
            tables: Vec::new(),
            members: Vec::new(),
            circuits: Vec::new(),
            has_by: false,
        };
        let (rules, atoms, named, running) = Default::default();
        Builder { graph, order, machines, rules, atoms, named, running }
    }

    pub fn add_rule(&mut self, bit: Bit) -> Result<()> {
        if !self.add_circuit(bit)? {
            let rule = self.bit(bit)?;
            self.require(rule)?;
        }
        Ok(())
    }

    /// Adds a rule if it is one on links, and says whether it is.
    pub fn add_circuit(&mut self, bit: Bit) -> Result<bool> {
        let Some(circuit) = self.circuit(bit)? else { return Ok(false) };
        self.machines.circuits.push(Circuit { verdict: if bit.is_negated() { ZERO } else { ONE }, ..circuit });
        Ok(true)
    }

    fn add_sum(&mut self, role: Role, sum: &Linear) -> Result<()> {
        let reach = sum.terms().iter().map(|&(atom, factor)| self.graph.bounds(&(&Linear::from(atom) * factor)));
        if reach.map(|(low, high)| low.abs().max(high.abs())).sum::<Wide>() > i64::MAX.into() {
            return Err(Error::too_large("a sum", i64::MAX, "in the sizes of its terms, in the frontier engine"));
        }
        let terms = self.terms(sum)?;
        for part in self.gathered(Operation::Add, terms)? {
            self.machines.tables.push((role, part));
            self.machines.members.push(Vec::new());
        }
        self.machines.has_by |= role == Role::By;
        Ok(())
    }

    pub fn finish(self) -> Machines<'a> {
        let Builder { mut machines, rules, .. } = self;
        for conjunction in rules.into_values().flatten() {
            machines.tables.push((Role::Rule, conjunction.whole));
            machines.members.push(conjunction.members);
        }
        machines
    }

    pub fn diagrams(&mut self) -> &mut Diagrams<'a> {
        &mut self.machines.diagrams
    }

    /// Rules that end together become one machine unless that is large. It then forgets what no longer matters, such
    /// as which of a cell's neighbours forbade it.
    fn require(&mut self, rule: Node) -> Result<()> {
        let diagrams = &mut self.machines.diagrams;
        self.running.learn(diagrams, rule);
        let size = diagrams.nodes(rule).len();
        let group = self.rules.entry(diagrams.last(rule)).or_default();
        diagrams.pace.spend(size as u64)?;
        for other in group.iter_mut().rev().take(3) {
            let most = 2 * (size + other.size) + 16;
            if let Some(both) = diagrams.apply(Operation::And, rule, other.whole, &mut (2 * most).min(20_000))? {
                let size = diagrams.nodes(both).len();
                if size <= most {
                    other.whole = both;
                    other.size = size;
                    other.members.push(rule);
                    return Ok(());
                }
            }
        }
        group.push(Conjunction { whole: rule, size, members: vec![rule] });
        Ok(())
    }

    /// The operands of a sum, a maximum or a conjunction, with those that begin a running one replaced by a variable.
    fn shortened(&mut self, total: Total, operands: Vec<Node>) -> Result<Vec<Node>> {
        if !self.order.is_refined {
            return Ok(operands);
        }
        let Some(link) = self.running.enter(&self.machines.diagrams, total, &operands) else { return Ok(operands) };
        let mut parts = link.operands;
        if let Some(earlier) = link.earlier {
            let is_whole = parts.is_empty();
            parts.push(if is_whole { earlier } else { self.running.narrowed(&mut self.machines.diagrams, earlier)? });
        }
        let mut value = match (total.operation, &parts[..]) {
            (_, &[only]) => only,
            (Operation::Add, _) => self.add_up(parts, |sum, _, _| total.reduced(sum), |sum| total.reduced(sum))?,
            (operation, _) => self.combined(operation, parts)?,
        };
        if Some(value) != link.earlier {
            value = self.named(value)?;
            self.running.name(&self.machines.diagrams, link.prefix, value);
        }
        Ok([link.rest, vec![value]].concat())
    }

    fn new_variable(&mut self, after: u32, choices: usize) -> Result<Level> {
        if choices > limits::FRONTIER_VALUES {
            return Err(Error::too_large(
                "an expression's range",
                limits::FRONTIER_VALUES,
                "values in the frontier engine",
            ));
        }
        let level = Level { place: after, extra: self.machines.levels.len() as u32 + 1 };
        self.machines.levels.insert(level, choices);
        Ok(level)
    }

    /// An equal function of at most one variable.
    fn named(&mut self, function: Node) -> Result<Node> {
        if self.diagrams().as_table(function).is_some() {
            return Ok(function);
        } else if let Some(&known) = self.named.get(&function) {
            return Ok(known);
        }
        let variable = self.copy(function, self.machines.diagrams.last(function))?;
        Ok(*self.named.entry(function).or_insert(variable))
    }

    /// A new variable, which a rule holds equal to `function`.
    fn copy(&mut self, function: Node, after: u32) -> Result<Node> {
        let values = self.diagrams().range(function);
        let level = self.new_variable(after, values.len())?;
        let is_value =
            |diagrams: &mut Diagrams, value| diagrams.table(level, values.iter().map(|&own| (own == value).into()));
        self.diagrams().graft(function, is_value).and_then(|definition| self.require(definition))?;
        self.diagrams().table(level, values)
    }

    /// From the last variable back, so that each operand only adds to the top.
    fn fold(&mut self, operation: Operation, operands: &[Node], mut allowance: usize) -> Result<Option<Node>> {
        let diagrams = self.diagrams();
        let mut operands = operands.iter().copied().arranged_by_key(|&operand| diagrams.level(operand)).rev();
        let mut result = operands.next().unwrap_or(ZERO);
        for operand in operands {
            let Some(next) = diagrams.apply(operation, result, operand, &mut allowance)? else { return Ok(None) };
            result = next;
        }
        Ok(Some(result))
    }

    /// The operands, with those that end together combined where that is cheap.
    fn gathered(&mut self, operation: Operation, mut operands: Vec<Node>) -> Result<Vec<Node>> {
        operands.arrange_by_key(|&operand| self.machines.diagrams.last(operand));
        let groups =
            operands.chunk_by(|&a, &b| self.machines.diagrams.last(a) == self.machines.diagrams.last(b)).collect_vec();
        let mut gathered = Vec::new();
        for group in groups {
            gathered.extend(
                self.fold(operation, group, 100 + ALLOWANCE_EACH * group.len())?
                    .map_or(group.to_vec(), |one| vec![one]),
            );
        }
        Ok(gathered)
    }

    fn combined(&mut self, operation: Operation, operands: Vec<Node>) -> Result<Node> {
        if let Some(whole) = self.fold(operation, &operands, ALLOWANCE + ALLOWANCE_EACH * operands.len())? {
            return Ok(whole);
        }
        let parts = if operands.len() > 2 { self.gathered(operation, operands)? } else { operands };
        let names = parts.into_iter().map(|part| self.named(part)).collect::<Result<Vec<_>>>()?;
        self.fold(operation, &names, limits::DIAGRAM)?.ok_or_else(|| self.machines.diagrams.too_large())
    }

    fn terms(&mut self, sum: &Linear) -> Result<Vec<Node>> {
        let term = |&(atom, factor): &(Atom, Wide)| {
            let function = self.atom(atom)?;
            if factor == 1 { Ok(function) } else { self.diagrams().map(function, |value| value * factor) }
        };
        sum.terms().iter().map(term).collect()
    }

    /// `finish` of the sum's terms, without its constant. See [`Diagrams::total`]. With a modulus, only the sum's
    /// remainder matters.
    fn sum(
        &mut self,
        sum: &Linear,
        modulus: Option<Wide>,
        merge: impl Fn(Wide, Wide, Wide) -> Wide,
        finish: impl Fn(Wide) -> Wide,
    ) -> Result<Node> {
        let terms = self.terms(sum)?;
        let terms = self.shortened(Total { operation: Operation::Add, modulus }, terms)?;
        self.add_up(terms, merge, finish)
    }

    fn add_up(
        &mut self,
        mut terms: Vec<Node>,
        merge: impl Fn(Wide, Wide, Wide) -> Wide,
        finish: impl Fn(Wide) -> Wide,
    ) -> Result<Node> {
        if terms.iter().any(|&term| self.machines.diagrams.as_table(term).is_none()) {
            if let Some(whole) =
                (terms.len() <= 32).then(|| self.fold(Operation::Add, &terms, ALLOWANCE)).transpose()?.flatten()
            {
                return self.diagrams().map(whole, finish);
            }
            terms = self
                .gathered(Operation::Add, terms)?
                .into_iter()
                .map(|part| self.named(part))
                .collect::<Result<_>>()?;
        }
        self.diagrams().total(&terms, merge, finish)
    }

    fn value(&mut self, sum: &Linear) -> Result<Node> {
        if let (&[(atom, 1)], 0) = (sum.terms(), sum.offset)
            && self.graph.slot_of(atom).is_some()
        {
            return self.atom(atom);
        }
        self.sum(sum, None, |total, _, _| total, |total| total + sum.offset)
    }

    pub fn bit(&mut self, bit: Bit) -> Result<Node> {
        match self.atom(Atom::Bit(bit.positive()))? {
            function if !bit.is_negated() => Ok(function),
            ZERO => Ok(ONE),
            function => self.diagrams().map(function, |value| 1 - value),
        }
    }

    fn bits(&mut self, bits: &[Bit]) -> Result<Vec<Node>> {
        bits.iter().map(|&bit| self.bit(bit)).collect()
    }

    fn atom(&mut self, atom: Atom) -> Result<Node> {
        if self.is_out_of_range(atom) {
            return Ok(ZERO);
        } else if let Some(&known) = self.atoms.get(&atom) {
            return Ok(known);
        }
        let function = match (self.graph.slot_of(atom), atom) {
            (Some(slot), _) => {
                let source = &self.order.sources[slot as usize];
                let values = source.values.iter().map(|&value| value.into());
                self.machines.diagrams.table(Level { place: source.place, extra: 0 }, values)?
            }
            (None, Atom::Bit(bit)) => self.gate(bit)?,
            (None, Atom::Number(id)) => self.number(&self.graph.number(id))?,
        };
        Ok(*self.atoms.entry(atom).or_insert(function))
    }

    fn gate(&mut self, bit: Bit) -> Result<Node> {
        match self.graph.gate(bit) {
            Gate::True | Gate::Flag(_) => Ok(ONE),
            Gate::And(operands) => {
                let mut operands = self.bits(operands)?;
                operands.retain(|&operand| operand != ONE || !self.order.is_refined);
                let operands = self.shortened(Total { operation: Operation::And, modulus: None }, operands)?;
                if operands.is_empty() { Ok(ONE) } else { self.combined(Operation::And, operands) }
            }
            Gate::Odd(operands) => self.bits(operands).and_then(|operands| self.combined(Operation::Xor, operands)),
            Gate::NonNegative(sum) => {
                let merge =
                    |total: Wide, least: Wide, most: Wide| total.clamp(-sum.offset - most - 1, -sum.offset - least);
                self.sum(sum, None, merge, |total| (total + sum.offset >= 0).into())
            }
            Gate::Zero(sum) => self.sum(sum, None, |total, _, _| total, |total| (total + sum.offset == 0).into()),
            // The verdict is guessed, and the circuit refuses a wrong guess.
            Gate::Connected(_) | Gate::Web(_) => {
                let circuit = self.circuit(bit)?.expect("the gate is a rule on links");
                let inputs = circuit.present.iter().chain(circuit.links.iter().map(|link| &link.2));
                let level =
                    self.new_variable(inputs.map(|&input| self.machines.diagrams.last(input)).max().unwrap_or(0), 2)?;
                let verdict = self.diagrams().table(level, [0, 1])?;
                self.machines.circuits.push(Circuit { verdict, ..circuit });
                Ok(verdict)
            }
        }
    }

    /// Whether it says that a variable has a value which it cannot have. A long `all_different` has many of those.
    fn is_out_of_range(&self, atom: Atom) -> bool {
        let Atom::Bit(bit) = atom else { return false };
        let Gate::Zero(sum) = self.graph.gate(bit) else { return false };
        let &[(atom, 1)] = sum.terms() else { return false };
        let values = self.graph.slot_of(atom).map(|slot| &self.order.sources[slot as usize].values);
        values.is_some_and(|values| values.iter().all(|&value| Wide::from(value) != -sum.offset))
    }

    fn circuit(&mut self, bit: Bit) -> Result<Option<Circuit>> {
        let (rule, present, links) = match self.graph.gate(bit) {
            Gate::Connected(network) => {
                (Rule::Connected, &network.present, network.edges.iter().map(|&(a, b)| (a, b, Bit::TRUE)).collect())
            }
            Gate::Web(web) => (web.rule, &web.present, web.links.clone()),
            _ => return Ok(None),
        };
        let mut input = |bit| self.bit(bit).and_then(|function| self.named(function));
        let present: Vec<Node> = present.iter().map(|&bit| input(bit)).collect::<Result<_>>()?;
        let mut links: Vec<_> = links
            .into_iter()
            .filter(|link| link.0 != link.1)
            .map(|(a, b, bit)| Ok((a, b, input(bit)?)))
            .collect::<Result<_>>()?;
        // A link is played once its ends are known. If its own variable comes sooner, a copy of that is read then.
        for (a, b, input) in &mut links {
            let levels = [present[*a as usize], present[*b as usize]].map(|end| self.machines.diagrams.level(end));
            let ready = levels.into_iter().filter(|&level| level != super::diagram::LEAF).max();
            if let Some(ready) = ready.filter(|&ready| ready > self.machines.diagrams.level(*input)) {
                *input = self.copy(*input, ready.place)?;
            }
        }
        Ok(Some(Circuit { rule, present, links, verdict: ONE }))
    }

    fn number(&mut self, number: &Number) -> Result<Node> {
        match number {
            Number::Input(_) => unreachable!("an input is a slot"),
            Number::Choice(condition, then, otherwise) => {
                let mut case = |side: Bit, sum: &Linear| {
                    let operands = vec![self.bit(side)?, self.value(sum)?];
                    self.combined(Operation::Multiply, operands)
                };
                let cases = vec![case(*condition, then)?, case(!*condition, otherwise)?];
                self.combined(Operation::Add, cases)
            }
            Number::Max(sums) => {
                let operands = sums.iter().map(|sum| self.value(sum)).collect::<Result<_>>()?;
                let operands = self.shortened(Total { operation: Operation::Max, modulus: None }, operands)?;
                self.combined(Operation::Max, operands)
            }
            Number::Product(a, b) => {
                let operands = vec![self.value(a)?, self.value(b)?];
                self.combined(Operation::Multiply, operands)
            }
            Number::Quotient(sum, divisor) => {
                self.sum(sum, None, |total, _, _| total, |total| floor_div(total + sum.offset, *divisor))
            }
            Number::Remainder(sum, divisor) => self.sum(
                sum,
                Some(*divisor),
                |total, _, _| total.rem_euclid(*divisor),
                |total| (total + sum.offset).rem_euclid(*divisor),
            ),
        }
    }
}
