//! An instance read as a covering problem: take as few items as can be, and at least one of each need.

use itertools::Itertools;

use quadrille_model::ir::{Atom, Bit, Gate, Graph, Instance, Linear, Wide};
use quadrille_model::sorting::{Arrange, Arranged};

use super::set::Set;

/// The words of the largest set of items, or of needs.
pub const WORDS: usize = 4;
/// A rule that asks for several of its items is spelt out as clauses, if it needs no more than this.
const CLAUSES: usize = 20_000;

/// The items are the slots.
pub struct Cover {
    /// For each item, the value that takes it.
    taken: Vec<bool>,
    /// The score with nothing taken, and what each item costs.
    top: Wide,
    cost: Wide,
    /// Each is in increasing order.
    pub needs: Vec<Vec<usize>>,
    /// Pairs that cannot both be taken. An item that can never be is paired with itself.
    pub conflicts: Vec<[usize; 2]>,
}

/// A slot and the value that makes a bit hold.
type Literal = (usize, bool);

fn literal(graph: &Graph, bit: Bit) -> Option<Literal> {
    Some((graph.slot_of(Atom::Bit(bit.positive()))? as usize, !bit.is_negated()))
}

/// Literals, and how many of them have to hold, if that is all that `sum >= 0` says.
fn tally(graph: &Graph, sum: &Linear) -> Option<(Vec<Literal>, Wide)> {
    let term = |&(atom, factor): &(Atom, Wide)| match (atom, factor) {
        (Atom::Bit(bit), 1 | -1) => literal(graph, bit.negated_if(factor < 0)),
        _ => None,
    };
    Some((sum.terms().iter().map(term).collect::<Option<_>>()?, -graph.bounds(sum).0))
}

fn clauses(instance: &Instance) -> Option<Vec<Vec<Literal>>> {
    let (graph, mut clauses) = (&instance.graph, Vec::new());
    for bit in instance.conjuncts() {
        let (literals, least) = match (graph.gate(bit), bit.is_negated()) {
            (Gate::NonNegative(sum), false) => tally(graph, sum)?,
            (Gate::NonNegative(sum), true) => tally(graph, &(&-sum + -1))?,
            (Gate::True, _) => return None,
            _ => (graph.conjuncts(&[!bit]).into_iter().map(|bit| literal(graph, !bit)).collect::<Option<_>>()?, 1),
        };
        // So many hold exactly if one does in every choice that leaves out fewer.
        let size = usize::try_from(literals.len() as Wide + 1 - least).ok().filter(|&size| size > 0)?;
        clauses.extend(literals.into_iter().arranged().combinations(size).take(CLAUSES + 1));
        if clauses.len() > CLAUSES {
            return None;
        }
    }
    Some(clauses)
}

impl Cover {
    /// `None` if the instance is not of this form, or too large.
    pub fn of(instance: &Instance) -> Option<Cover> {
        let (goal, items) = (instance.goal()?, instance.variables.slots());
        let cost = goal.terms().first().filter(|_| goal.terms().len() == items && items <= 64 * WORDS)?.1.abs();
        let mut taken = vec![false; items];
        for &(atom, factor) in goal.terms() {
            let Atom::Bit(bit) = atom else { return None };
            taken[literal(&instance.graph, bit).filter(|_| factor.abs() == cost)?.0] = factor < 0;
        }
        let (mut needs, mut conflicts) = (Vec::new(), Vec::new());
        for clause in clauses(instance)? {
            let takes = clause.iter().map(|&(item, value)| value == taken[item]).all_equal_value().ok()?;
            match (takes, &clause[..]) {
                (true, _) => needs.push(clause.iter().map(|literal| literal.0).collect_vec()),
                (false, &[(a, _), (b, _)] | &[(a @ b, _)]) => conflicts.push([a, b]),
                (false, _) => return None,
            }
        }
        needs.arrange();
        needs.dedup();
        Some(Cover { taken, top: instance.graph.bounds(goal).1, cost, needs, conflicts })
    }

    pub fn items(&self) -> usize {
        self.taken.len()
    }

    /// Whether each item and its image are taken by the same value.
    pub fn is_kept_by(&self, images: &[u32]) -> bool {
        self.taken.iter().zip(images).all(|(&value, &image)| self.taken[image as usize] == value)
    }

    pub fn score(&self, taken: usize) -> Wide {
        self.top - self.cost * taken as Wide
    }

    /// The fewest items that give at most this score.
    pub fn fewest(&self, upper_bound: Wide) -> usize {
        quadrille_model::ir::ceil_div(self.top - upper_bound, self.cost).clamp(0, self.items() as Wide + 1) as usize
    }

    pub fn values<const W: usize>(&self, taken: Set<W>) -> Vec<i64> {
        self.taken.iter().enumerate().map(|(item, &value)| (value == taken.has(item)).into()).collect()
    }
}

/// A set of items, or of needs.
pub type Items = Set<WORDS>;

/// A cover as sets, if it has few enough needs.
pub struct Incidence {
    /// The items of each need, the needs of each item, and the items that each rules out.
    pub needs: Vec<Items>,
    pub meets: Vec<Items>,
    pub bars: Vec<Items>,
    pub takeable: Items,
}

impl Incidence {
    pub fn of(cover: &Cover) -> Incidence {
        let mut meets = vec![Items::EMPTY; cover.items()];
        let mut bars = meets.clone();
        for (number, need) in cover.needs.iter().enumerate() {
            need.iter().for_each(|&item| meets[item] = meets[item].with(number));
        }
        for &[a, b] in &cover.conflicts {
            bars[a] = bars[a].with(b);
            bars[b] = bars[b].with(a);
        }
        let takeable = (0..cover.items()).filter(|&item| !bars[item].has(item)).collect();
        let needs = cover.needs.iter().map(|need| need.iter().copied().collect()).collect();
        Incidence { needs, meets, bars, takeable }
    }
}
