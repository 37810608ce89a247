//! The built-in functions that know nothing of boards.

use std::cmp::Ordering;
use std::ops::ControlFlow;
use std::sync::Arc;

use itertools::Itertools;

use super::graphs::Maker;
use super::loops::GO_ON;
use super::value::Range;
use super::{Evaluator, Value, integers};
use crate::diagnostic::{Cause, Error, Result};
use crate::ir::{self, Bit, Linear, Wide};
use crate::lang::syntax::Expr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub enum Builtin {
    Abs,
    Min,
    Max,
    Sum,
    All,
    Any,
    Len,
    Range,
    Zip,
    Enumerate,
    Sorted,
    Combinations,
    Gcd,
    IsPrime,
    NextPrime,
    Implies,
    AllDifferent,
    Moves,
    Rays,
    Lines,
    Connected,
    Links,
    Link,
    Cycle,
    Path,
    Acyclic,
    Polyforms,
    Placements,
    Runs,
    Distinct,
    Product,
    Permutations,
    Mean,
    BitCount,
    Comb,
    Tuple,
    List,
    Components,
    Around,
    Graph(Maker),
}

impl Builtin {
    /// Each name, with the least and greatest number of arguments.
    pub const ALL: [(&str, Builtin, usize, usize); 56] = [
        ("abs", Builtin::Abs, 1, 1),
        ("min", Builtin::Min, 1, usize::MAX),
        ("max", Builtin::Max, 1, usize::MAX),
        ("sum", Builtin::Sum, 1, 2),
        ("all", Builtin::All, 1, 1),
        ("any", Builtin::Any, 1, 1),
        ("len", Builtin::Len, 1, 1),
        ("range", Builtin::Range, 1, 3),
        ("zip", Builtin::Zip, 0, usize::MAX),
        ("enumerate", Builtin::Enumerate, 1, 2),
        ("sorted", Builtin::Sorted, 1, 1),
        ("combinations", Builtin::Combinations, 2, 2),
        ("gcd", Builtin::Gcd, 0, usize::MAX),
        ("is_prime", Builtin::IsPrime, 1, 1),
        ("next_prime", Builtin::NextPrime, 1, 1),
        ("implies", Builtin::Implies, 2, 2),
        ("all_different", Builtin::AllDifferent, 1, 1),
        ("moves", Builtin::Moves, 2, 2),
        ("rays", Builtin::Rays, 2, 2),
        ("lines", Builtin::Lines, 1, 1),
        ("connected", Builtin::Connected, 2, 2),
        ("links", Builtin::Links, 1, 1),
        ("link", Builtin::Link, 2, 2),
        ("cycle", Builtin::Cycle, 1, 1),
        ("path", Builtin::Path, 1, 3),
        ("acyclic", Builtin::Acyclic, 1, 1),
        ("polyforms", Builtin::Polyforms, 1, 1),
        ("placements", Builtin::Placements, 1, 2),
        ("runs", Builtin::Runs, 1, 1),
        ("distinct", Builtin::Distinct, 1, 1),
        ("product", Builtin::Product, 0, usize::MAX),
        ("permutations", Builtin::Permutations, 1, 2),
        ("mean", Builtin::Mean, 1, 1),
        ("bit_count", Builtin::BitCount, 1, 1),
        ("comb", Builtin::Comb, 2, 2),
        ("tuple", Builtin::Tuple, 0, 1),
        ("list", Builtin::List, 0, 1),
        ("components", Builtin::Components, 2, 2),
        ("around", Builtin::Around, 2, 2),
        ("graph", Builtin::Graph(Maker::Graph), 2, 2),
        ("path_graph", Builtin::Graph(Maker::Path), 1, 1),
        ("cycle_graph", Builtin::Graph(Maker::Cycle), 1, 1),
        ("complete_graph", Builtin::Graph(Maker::Complete), 1, 1),
        ("complete_bipartite", Builtin::Graph(Maker::CompleteBipartite), 2, 2),
        ("wheel", Builtin::Graph(Maker::Wheel), 1, 1),
        ("hypercube", Builtin::Graph(Maker::Hypercube), 1, 1),
        ("prism", Builtin::Graph(Maker::Prism), 1, 1),
        ("antiprism", Builtin::Graph(Maker::Antiprism), 1, 1),
        ("moebius_ladder", Builtin::Graph(Maker::MoebiusLadder), 1, 1),
        ("petersen", Builtin::Graph(Maker::Petersen), 2, 2),
        ("circulant", Builtin::Graph(Maker::Circulant), 2, 2),
        ("kneser", Builtin::Graph(Maker::Kneser), 2, 2),
        ("cartesian", Builtin::Graph(Maker::Cartesian), 2, 2),
        ("strong", Builtin::Graph(Maker::Strong), 2, 2),
        ("complement", Builtin::Graph(Maker::Complement), 1, 1),
        ("line_graph", Builtin::Graph(Maker::LineGraph), 1, 1),
    ];

    /// A model's own names hide all but the first built-ins, so that a new one breaks no model.
    pub fn can_be_hidden(self) -> bool {
        self > Builtin::Connected
    }

    /// Whether its value may depend on the board.
    pub fn reads_board(self) -> bool {
        use Builtin::{Components, Connected, Lines, Links, Moves, Placements, Rays};
        matches!(self, Moves | Rays | Lines | Links | Placements | Connected | Components)
    }

    pub fn arity(self) -> (usize, usize) {
        Builtin::ALL.iter().find(|entry| entry.1 == self).map_or((0, 0), |entry| (entry.2, entry.3))
    }
}

impl Evaluator<'_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[Expr]) -> Result<Value> {
        let held = self.meter.held;
        if self.strip.is_some()
            && let Some(value) = self.loop_on_strip(builtin, arguments)?
        {
            self.meter.held = held;
            return Ok(value);
        }
        let value = match builtin {
            Builtin::All | Builtin::Any if self.is_outermost_on_plane() => {
                self.quantifier_on_plane(builtin, &arguments[0])
            }
            Builtin::All => self.quantifier(&arguments[0], false).map(Value::from),
            Builtin::Any => self.quantifier(&arguments[0], true).map(Value::from),
            Builtin::Sum => self.sum(arguments),
            Builtin::Implies => match self.condition(&arguments[0])? {
                Bit::FALSE => Ok(Value::Int(1)),
                premise => {
                    let conclusion = self.under(premise, |this| this.condition(&arguments[1]))?;
                    Ok(self.graph.or([!premise, conclusion]).into())
                }
            },
            Builtin::Product => self.factors(arguments).and_then(|lists| self.apply(builtin, &lists)),
            _ => self.eval_all(arguments).and_then(|arguments| self.apply(builtin, &arguments)),
        }?;
        self.spend(0)?;
        if value.is_number() {
            self.meter.held = held;
        }
        Ok(value)
    }

    pub(super) fn apply(&mut self, builtin: Builtin, arguments: &[Value]) -> Result<Value> {
        if self.graph_board.is_some()
            && let Some(value) = self.apply_on_graph(builtin, arguments)?
        {
            return Ok(value);
        }
        if self.strip.is_some()
            && let Some(value) = self.apply_on_strip(builtin, arguments)?
        {
            return Ok(value);
        }
        if self.plane.is_some()
            && let Some(value) = self.apply_on_plane(builtin, arguments)?
        {
            return Ok(value);
        }
        let integers = || arguments.iter().map(Value::int).collect::<Result<Vec<i64>>>();
        match builtin {
            Builtin::Abs => {
                let signs = [arguments[0].clone(), self.negate(&arguments[0])?];
                self.extreme(signs.map(|value| (Bit::TRUE, value)).to_vec(), true)
            }
            Builtin::Min | Builtin::Max => {
                let items = match arguments {
                    [list] => self.guarded_items(list)?,
                    _ => arguments.iter().map(|value| (Bit::TRUE, value.clone())).collect(),
                };
                self.extreme(items, builtin == Builtin::Max)
            }
            Builtin::Len => match &arguments[0] {
                Value::Guarded(items) => self.number(Linear::sum(items.iter().map(|item| item.0.into()))),
                Value::Lazy(lazy) => i64::try_from(lazy.length()).map(Value::Int).map_err(|_| Error::overflow()),
                other => Ok(Value::Int(self.items(other)?.len() as i64)),
            },
            Builtin::Range => Ok(Value::from(match integers()?[..] {
                [stop] => Range::new(0, stop, 1),
                [start, stop] => Range::new(start, stop, 1),
                [start, stop, step] if step != 0 => Range::new(start, stop, step),
                _ => return Err(Error::input("a range's step must not be zero")),
            })),
            Builtin::Zip => self.zip(arguments),
            Builtin::Enumerate => {
                let items = self.items(&arguments[0])?;
                let start = arguments.get(1).map_or(Ok(0), Value::int)?;
                let stop = start.checked_add(items.len() as i64).ok_or_else(Error::overflow)?;
                self.zip(&[Range::new(start, stop, 1).into(), Value::List(items)])
            }
            Builtin::Sorted => {
                let items = self.items(&arguments[0])?;
                self.meter.hold(items.len())?;
                Ok(Value::List(self.sort(items.to_vec(), |item| item)?.into()))
            }
            Builtin::Combinations => self.combinations(&arguments[0], &arguments[1]),
            Builtin::Permutations => self.permutations(&arguments[0], arguments.get(1)),
            Builtin::Product => self.product(arguments),
            Builtin::Gcd => self.number(Linear::constant(integers()?.into_iter().map(Wide::from).fold(0, ir::gcd))),
            Builtin::IsPrime => Ok(Value::Int(integers::is_prime(integers()?[0]).into())),
            Builtin::NextPrime => integers::next_prime(integers()?[0]).map(Value::Int).ok_or_else(Error::overflow),
            Builtin::AllDifferent => self.all_different(&arguments[0]).map(Value::from),
            Builtin::Moves | Builtin::Rays => self.reached(&arguments[0], &arguments[1], builtin == Builtin::Rays),
            Builtin::Lines => self.lines(&arguments[0]),
            Builtin::Connected => match &arguments[1] {
                piece @ Value::Text(_) => self.connected(&arguments[0], piece).map(Value::from),
                links => self.connected_by(&arguments[0], links).map(Value::from),
            },
            Builtin::Components => self.components(&arguments[0], &arguments[1]),
            Builtin::Around => self.around(&arguments[0], &arguments[1]),
            Builtin::Graph(maker) => self.make_graph(maker, arguments),
            Builtin::Links => self.links(&arguments[0]),
            Builtin::Link => self.link(&arguments[0], &arguments[1]),
            Builtin::Cycle => self.follows(ir::Rule::Cycle, &arguments[0]).map(Value::from),
            Builtin::Acyclic => self.follows(ir::Rule::Acyclic, &arguments[0]).map(Value::from),
            Builtin::Path => self.one_path(&arguments[0], &arguments[1..]).map(Value::from),
            Builtin::Polyforms => self.polyforms(&arguments[0]),
            Builtin::Placements => self.placements(&arguments[0], arguments.get(1)),
            Builtin::Mean => self.mean(&arguments[0]),
            Builtin::BitCount => self.bit_count(&arguments[0]),
            Builtin::Comb => integers::comb(arguments[0].int()?, arguments[1].int()?).map(Value::Int),
            Builtin::Tuple => arguments.first().map_or(Ok([].into()), |list| self.items(list)).map(Value::Tuple),
            Builtin::List => match arguments {
                [list @ Value::Long(_)] => Ok(list.clone()),
                [list] => self.guarded_items(list).map(Value::list),
                _ => Ok(Value::List([].into())),
            },
            Builtin::Runs => self.runs(&arguments[0]),
            Builtin::Distinct => self.distinct(&arguments[0]),
            Builtin::All | Builtin::Any | Builtin::Sum | Builtin::Implies => unreachable!("these take expressions"),
        }
    }

    /// As in Python, the sign is ignored.
    fn bit_count(&mut self, value: &Value) -> Result<Value> {
        if let Value::Int(value) = value {
            return Ok(Value::Int(value.unsigned_abs().count_ones().into()));
        }
        let size = self.apply(Builtin::Abs, std::slice::from_ref(value))?.linear()?;
        let ones = self.graph.ones(&size);
        self.number(ones)
    }

    /// `all` or `any`. An item that is known to decide ends the loop, as in Python.
    fn quantifier(&mut self, iterable: &Expr, is_any: bool) -> Result<Bit> {
        let mut undecided = Vec::new();
        let held = self.meter.held;
        let mut required = self.requirements.len();
        let mut reached = (Bit::TRUE, 0);
        // Python would not have evaluated the latest item or filter, had an earlier item decided.
        let mut weaken_requirements = |this: &mut Self, undecided: &[Bit]| {
            for index in required..this.requirements.len() {
                let earlier = undecided[reached.1..].iter().copied().chain([reached.0]);
                reached = (this.graph.and(earlier), undecided.len());
                this.requirements[index] = this.graph.or([!reached.0, this.requirements[index]]);
            }
            required = this.requirements.len();
        };
        let flow = self.each(iterable, &mut |this, guard, item| {
            if !item.is_number() {
                return Err(Error::input(format!("each item is {}: did you forget `all(...)`?", item.describe())));
            }
            weaken_requirements(this, &undecided);
            this.meter.held = held;
            let passes = this.truth(&item)?.negated_if(is_any);
            match if guard == Bit::TRUE { passes } else { this.graph.or([!guard, passes]) } {
                Bit::FALSE => return Ok(ControlFlow::Break(())),
                Bit::TRUE => {}
                passes if undecided.len() < crate::limits::OPERANDS => undecided.push(passes),
                _ => return Err(ir::Graph::too_large()),
            }
            GO_ON
        })?;
        weaken_requirements(self, &undecided);
        Ok(if flow.is_break() { Bit::FALSE } else { self.graph.and(undecided) }.negated_if(is_any))
    }

    fn sum(&mut self, arguments: &[Expr]) -> Result<Value> {
        let start = arguments.get(1).map_or(Ok(Value::Int(0)), |start| self.eval(start))?.linear()?;
        let mut terms = start.terms().to_vec();
        let mut offset = start.offset;
        let held = self.meter.held;
        let _ = self.each(&arguments[0], &mut |this, guard, item| {
            this.meter.held = held;
            let part = match (guard, item) {
                (Bit::TRUE, Value::Int(value)) => Linear::constant(value.into()),
                (_, item) => this.graph.choose(guard, &item.linear()?, &Linear::constant(0)),
            };
            this.meter.hold(terms.len() + part.terms().len())?;
            this.meter.held = held;
            terms.extend_from_slice(part.terms());
            offset += part.offset;
            GO_ON
        })?;
        self.number(Linear::new(terms, offset))
    }

    fn extreme(&mut self, items: Vec<(Bit, Value)>, is_max: bool) -> Result<Value> {
        let present = self.graph.or(items.iter().map(|item| item.0));
        if present == Bit::FALSE {
            let name = if is_max { "max" } else { "min" };
            return Err(Error::new(Cause::Valueless, format!("`{name}` of an empty list has no value")));
        }
        if items.iter().all(|(guard, item)| *guard == Bit::TRUE && !matches!(item, Value::Bit(_) | Value::Sum(_))) {
            let mut best = &items[0].1;
            for (_, item) in &items[1..] {
                if self.order(item, best)? == if is_max { Ordering::Greater } else { Ordering::Less } {
                    best = item;
                }
            }
            return Ok(best.clone());
        }
        self.require(present);
        let sign = if is_max { 1 } else { -1 };
        let signed: Vec<Linear> = items.iter().map(|item| Ok(&item.1.linear()? * sign)).collect::<Result<_>>()?;
        let absent = Linear::constant(signed.iter().map(|value| self.graph.bounds(value).0).min().unwrap_or(0));
        let operands = items.iter().zip(&signed).map(|(item, value)| self.graph.choose(item.0, value, &absent));
        let operands = operands.collect();
        let greatest = self.graph.max(operands);
        self.number(&greatest * sign)
    }

    fn zip(&mut self, lists: &[Value]) -> Result<Value> {
        let lists: Vec<Arc<[Value]>> = lists.iter().map(|list| self.items(list)).collect::<Result<_>>()?;
        let length = lists.iter().map(|list| list.len()).min().unwrap_or(0);
        self.meter.hold(length * (lists.len() + 1))?;
        let tuple = |index: usize| Value::Tuple(lists.iter().map(|list| list[index].clone()).collect());
        Ok(Value::List((0..length).map(tuple).collect()))
    }

    fn order(&mut self, a: &Value, b: &Value) -> Result<Ordering> {
        self.spend(1)?;
        match (self.less(a, b)?.as_constant(), self.less(b, a)?.as_constant()) {
            (Some(less), Some(greater)) => Ok(greater.cmp(&less)),
            _ => Err(Error::input("only constants can be put in order, and these depend on variables")),
        }
    }

    /// A stable merge sort, since comparing two keys can fail.
    pub fn sort<T>(&mut self, mut items: Vec<T>, key: fn(&T) -> &Value) -> Result<Vec<T>> {
        if items.len() < 2 {
            return Ok(items);
        }
        let later = items.split_off(items.len() / 2);
        let mut later = self.sort(later, key)?.into_iter().peekable();
        let mut sorted = Vec::with_capacity(items.len() + later.len());
        for item in self.sort(items, key)? {
            while let Some(next) = later.peek()
                && self.order(key(next), key(&item))?.is_lt()
            {
                sorted.extend(later.next());
            }
            sorted.push(item);
        }
        sorted.extend(later);
        Ok(sorted)
    }

    fn all_different(&mut self, list: &Value) -> Result<Bit> {
        let items = self.guarded_items(list)?;
        if items.iter().all(|(guard, item)| *guard == Bit::TRUE && matches!(item, Value::Int(_))) {
            return Ok(Bit::constant(items.iter().filter_map(|item| item.1.int().ok()).all_unique()));
        } else if let Ok(numbers) = items.iter().map(|item| Ok((item.0, item.1.linear()?))).collect::<Result<Vec<_>>>()
        {
            return self.graph.all_different(&numbers, self.budget);
        }
        let mut rules = Vec::new();
        for [a, b] in items.iter().array_combinations() {
            self.step()?;
            let equal = self.equal(&a.1, &b.1)?;
            if equal != Bit::FALSE {
                rules.push(!self.graph.and([a.0, b.0, equal]));
            }
        }
        Ok(self.graph.and(rules))
    }
}
