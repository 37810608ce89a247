//! The built-in functions that make graphs, and the families among them.

use super::{Described, Evaluator, Value};
use crate::diagnostic::{Error, Result};
use crate::lang::eval::Formula;
use crate::lang::syntax;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub enum Maker {
    Graph,
    Path,
    Cycle,
    Complete,
    CompleteBipartite,
    Wheel,
    Hypercube,
    Prism,
    Antiprism,
    MoebiusLadder,
    Petersen,
    Circulant,
    Kneser,
    Cartesian,
    Strong,
    Complement,
    LineGraph,
}

/// A family, in the model language.
struct Family {
    arguments: &'static [&'static str],
    size: &'static str,
    /// Of the vertex `v`.
    neighbours: &'static str,
    /// Whether the member is large enough to have all its edges.
    is_whole: &'static str,
}

/// Rung i of a prism or a ladder is the vertices 2i and 2i + 1, so that every edge but those that close a ring is short.
fn family(maker: Maker) -> Family {
    let of_n = |size, neighbours, is_whole| Family { arguments: &["n"], size, neighbours, is_whole };
    match maker {
        Maker::Path => of_n("n", "[w for w in (v - 1, v + 1) if 0 <= w < n]", "1"),
        Maker::Cycle => of_n("n", "[(v - 1) % n, (v + 1) % n]", "n >= 3"),
        Maker::Complete => of_n("n", "range(n)", "1"),
        Maker::Wheel => of_n("n", "range(1, n) if v == 0 else [0, 1 + (v - 2) % (n - 1), 1 + v % (n - 1)]", "n >= 4"),
        Maker::Hypercube => of_n("2 ** n", "[v ^ 1 << i for i in range(n)]", "1"),
        Maker::Prism => of_n("2 * n", "[(v - 2) % (2 * n), v + 1 - v % 2 * 2, (v + 2) % (2 * n)]", "n >= 3"),
        Maker::Antiprism => of_n("2 * n", "[(v + d) % (2 * n) for d in (-2, -1, 1, 2)]", "n >= 3"),
        Maker::MoebiusLadder => of_n(
            "2 * n",
            "[v - 2 if v >= 2 else 2 * n - 1 - v, v + 1 - v % 2 * 2, v + 2 if v + 2 < 2 * n else 1 - v % 2]",
            "n >= 2",
        ),
        Maker::CompleteBipartite => Family {
            arguments: &["a", "b"],
            size: "a + b",
            neighbours: "range(a, a + b) if v < a else range(a)",
            is_whole: "1",
        },
        Maker::Petersen => Family {
            arguments: &["n", "k"],
            size: "2 * n",
            neighbours: "[v + 1 - v % 2 * 2] + [(v + d * (k if v % 2 == 1 else 1)) % (2 * n) for d in (-2, 2)]",
            is_whole: "n >= 3 and 2 * k % n != 0",
        },
        Maker::Circulant => Family {
            arguments: &["n", "steps"],
            size: "n",
            neighbours: "[(v + d * step) % n for step in steps for d in (-1, 1)]",
            is_whole: "n >= 1 and all(step % n != 0 for step in steps)",
        },
        _ => unreachable!("{maker:?} has no formula"),
    }
}

impl Evaluator<'_> {
    pub(in crate::lang::eval) fn make_graph(&mut self, maker: Maker, arguments: &[Value]) -> Result<Value> {
        match maker {
            Maker::Graph => self.given_graph(&arguments[0], &arguments[1]),
            Maker::Kneser => self.kneser(self.count(&arguments[0])?, self.count(&arguments[1])?),
            Maker::Complement => self.complement(&*arguments[0].simple_graph()?),
            Maker::LineGraph => self.line_graph(&*arguments[0].simple_graph()?),
            Maker::Cartesian | Maker::Strong => {
                let factors = [arguments[0].described()?.clone(), arguments[1].described()?.clone()];
                let listed: Vec<_> = arguments.iter().filter_map(|factor| factor.simple_graph().ok()).collect();
                let product = Described::Product { factors, is_strong: maker == Maker::Strong };
                self.settled(product, listed.len() < 2, listed.iter().any(|factor| factor.is_degenerate))
            }
            _ => self.member(&family(maker), arguments).map_err(Error::unplaced),
        }
    }

    fn member(&mut self, family: &Family, arguments: &[Value]) -> Result<Value> {
        for (&name, argument) in family.arguments.iter().zip(arguments) {
            if name == "steps" {
                self.segments(argument)?;
            } else if !argument.grows() && argument.int()? < 0 {
                return Err(Error::input(format!("`{name}` must not be negative, and it is {}", argument.int()?)));
            }
        }
        let value_of = |this: &mut Self, text| {
            let formula = this.family_formula(text, family.arguments)?;
            this.enter(&formula, arguments.iter().cloned())
        };
        let grows = arguments.iter().any(grows_inside);
        let size = value_of(self, family.size)?;
        let is_degenerate = !grows && value_of(self, family.is_whole)?.int()? == 0;
        let neighbours = self.family_formula(family.neighbours, &[family.arguments, &["v"]].concat())?.into();
        self.settled(Described::Family { size, neighbours, arguments: arguments.to_vec() }, grows, is_degenerate)
    }

    /// It names only its arguments, and built-ins that a model cannot hide.
    fn family_formula(&self, text: &str, arguments: &[&str]) -> Result<Formula> {
        self.scope.bind("a family of graphs", syntax::parse(text, &|_| 0..0)?, arguments)
    }
}

fn grows_inside(value: &Value) -> bool {
    match value {
        Value::Tuple(parts) | Value::List(parts) => parts.iter().any(Value::grows),
        other => other.grows(),
    }
}
