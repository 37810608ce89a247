//! A rule on links, in a search. It only ends a branch, and rules out no link.

use quadrille_model::groups::Groups;
use quadrille_model::ir::Rule;

use super::literals::Literal;

pub struct Circuit {
    pub rule: Rule,
    pub present: Vec<Literal>,
    /// A link counts only if both its ends are present.
    pub links: Vec<(usize, usize, Literal)>,
    /// Whether the rule has to hold, or has to be broken.
    pub verdict: Literal,
}

impl Circuit {
    /// Whether the verdict can still be right. Once all its flags are decided, that is exact.
    pub fn is_possible(&self, state: &[u64]) -> bool {
        if self.verdict.holds(state) {
            return self.may_hold(state);
        }
        let inputs = self.present.iter().chain(self.links.iter().map(|link| &link.2));
        inputs.chain([&self.verdict]).any(|literal| literal.is_open(state)) || !self.may_hold(state)
    }

    fn may_hold(&self, state: &[u64]) -> bool {
        let nodes = self.present.len();
        // By the links that are chosen, and by those that still may be.
        let mut sure = Groups::new(nodes);
        let mut possible = Groups::new(nodes);
        let mut least_degrees = vec![0; nodes];
        let mut most_degrees = vec![0; nodes];
        let mut has_cycle = false;
        for &(a, b, link) in &self.links {
            let parts = [link, self.present[a], self.present[b]];
            if parts.iter().any(|&part| (!part).holds(state)) {
                continue;
            }
            let is_chosen = parts.iter().all(|part| part.holds(state));
            possible.join(a, b);
            has_cycle |= is_chosen && !sure.join(a, b);
            for end in [a, b] {
                most_degrees[end] += 1;
                least_degrees[end] += usize::from(is_chosen);
            }
        }
        let are_together = |groups: &mut Groups, is_wanted: &dyn Fn(usize) -> bool| {
            let mut leaders = (0..nodes).filter(|&node| is_wanted(node)).map(|node| groups.leader(node));
            leaders.next().is_none_or(|first| leaders.all(|leader| leader == first))
        };
        let is_touched = |node: usize| least_degrees[node] > 0;
        let has_no_fork = least_degrees.iter().all(|&degree| degree <= 2);
        match self.rule {
            Rule::Connected => are_together(&mut possible, &|node| self.present[node].holds(state)),
            Rule::Acyclic => !has_cycle,
            Rule::Paths => !has_cycle && has_no_fork,
            Rule::Cycle => {
                has_no_fork
                    && most_degrees.iter().any(|&degree| degree > 0)
                    && (0..nodes).all(|node| !is_touched(node) || most_degrees[node] >= 2)
                    && are_together(if has_cycle { &mut sure } else { &mut possible }, &is_touched)
            }
        }
    }
}
