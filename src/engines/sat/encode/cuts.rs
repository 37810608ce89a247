//! Enforcing rules on links lazily: the solver runs without them, and each solution that breaks one is cut off.

use itertools::Itertools;

use super::Lowering;
use super::webs::Wiring;
use crate::diagnostic::Result;
use crate::groups::Groups;
use crate::ir::Rule;
use crate::sat::{Assignment, IncrementalSolver, Lit, Verdict};

/// Rounds of cuts for each node, after which a web gets its whole encoding.
const ROUNDS: usize = 4;

#[derive(Clone)]
pub struct Deferred {
    guard: Lit,
    wiring: Wiring,
    rounds: usize,
}

impl Deferred {
    pub fn new(guard: Lit, wiring: Wiring) -> Deferred {
        Deferred { guard, rounds: ROUNDS * wiring.present.len(), wiring }
    }
}

impl Wiring {
    /// Clauses that follow from the rule and that the assignment breaks. There are none exactly if it keeps the rule.
    fn cuts(&self, assignment: &Assignment) -> Vec<Vec<Lit>> {
        let (size, mut closing) = (self.present.len(), Vec::new());
        let (mut groups, mut forest) = (Groups::new(size), vec![Vec::new(); size]);
        for &(a, b, link) in self.links.iter().filter(|link| assignment.holds(link.2)) {
            match groups.join(a, b) {
                true => [(a, b), (b, a)].into_iter().for_each(|(from, to)| forest[from].push((to, link))),
                false => closing.push((a, b, link)),
            }
        }
        if self.rule == Rule::Acyclic {
            let cycle = |&(a, b, link): &(usize, usize, Lit)| {
                way(&forest, a, b).into_iter().chain([link]).map(|lit| !lit).collect()
            };
            return closing.iter().map(cycle).collect();
        }
        let leaders = (0..size).map(|node| groups.leader(node)).collect_vec();
        let firsts =
            (0..size).filter(|&node| leaders[node] == node && assignment.holds(self.present[node])).collect_vec();
        let mut exits = vec![Vec::new(); size];
        for &(a, b, link) in self.links.iter().filter(|link| leaders[link.0] != leaders[link.1]) {
            [a, b].into_iter().for_each(|end| exits[leaders[end]].push(link));
        }
        // If a node inside a group and one outside are both present, some link leaves the group.
        let cut = |(&inside, &outside): (&usize, &usize)| {
            [&exits[inside][..], &[!self.present[inside], !self.present[outside]]].concat()
        };
        firsts.iter().zip(firsts.iter().cycle().skip(1)).filter(|(a, b)| a != b).map(cut).collect()
    }
}

/// The links between two nodes of one tree.
fn way(forest: &[Vec<(usize, Lit)>], from: usize, to: usize) -> Vec<Lit> {
    let (mut came_by, mut pending) = (vec![None; forest.len()], vec![from]);
    while let Some(node) = pending.pop().filter(|_| came_by[to].is_none()) {
        for &(next, link) in forest[node].iter().filter(|arc| arc.0 != from) {
            came_by[next].get_or_insert_with(|| {
                pending.push(next);
                (node, link)
            });
        }
    }
    std::iter::successors(came_by[to], |&(node, _)| came_by[node]).map(|step| step.1).collect()
}

impl Lowering<'_> {
    /// From here on the clauses are complete only with what [`solve`](Self::solve) adds.
    pub fn lazily(mut self) -> Self {
        self.deferred = Some(Vec::new());
        self
    }

    pub fn solve(&mut self, solver: &mut dyn IncrementalSolver, assumptions: &[Lit]) -> Result<Verdict> {
        loop {
            let (verdict, clauses) = (solver.solve(&self.cnf, assumptions)?, self.cnf.len());
            let Verdict::Satisfiable(assignment) = &verdict else { return Ok(verdict) };
            let Some(mut webs) = self.deferred.take() else { return Ok(verdict) };
            for Deferred { guard, wiring, rounds } in webs.iter_mut().filter(|web| assignment.holds(web.guard)) {
                let cuts = wiring.cuts(assignment);
                if !cuts.is_empty() && std::mem::replace(rounds, rounds.wrapping_sub(1)) == 0 {
                    self.forest(*guard, wiring)?;
                }
                cuts.into_iter().for_each(|cut| self.cnf.add(cut.into_iter().chain([!*guard])));
            }
            self.deferred = Some(webs);
            if self.cnf.len() == clauses {
                return Ok(verdict);
            }
            self.step()?;
        }
    }
}
