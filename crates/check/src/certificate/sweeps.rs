//! Checking a sweep certificate: its sweeps have to be the model's, and running them has to give its claim.

use dashu_int::IBig;

use quadrille_model::diagnostic::{Error, Result};

use super::{Checker, Recomputed};
use crate::bound::{Assumption, Basis, Bound};
use crate::store::sweep::{Regime, Sweep};
use crate::store::{Claim, Decided, Number};
use crate::sweep::board::{Sweeps, order_of};
use crate::sweep::claim::{self, Decision};
use crate::sweep::lengths::{Lengths, Strip};
use crate::sweep::theorem::{Law, Statement, Terms};
use crate::sweep::{Asked, Best, Room};

fn integer(text: &Number) -> Result<IBig> {
    text.parse().map_err(|_| Error::wrong(format!("{text:?} is not an integer")))
}

/// Says where the stored sweeps first differ from those of the model.
fn compare<'s>(stored: &[Sweep], own: impl Iterator<Item = &'s Sweep>) -> Result<()> {
    let own: Vec<&Sweep> = own.collect();
    if own.len() != stored.len() {
        return Err(Error::wrong(format!("the claim needs {} sweeps, and there are {}", own.len(), stored.len())));
    }
    if let Some((number, (stored, own))) = stored.iter().zip(own).enumerate().find(|(_, (stored, own))| stored != own) {
        let step = (0..own.steps.len()).find(|&step| stored.steps.get(step) != Some(&own.steps[step]));
        let automaton = (0..own.automata.len()).find(|&place| stored.automata.get(place) != Some(&own.automata[place]));
        let fault = match (step, automaton) {
            (Some(step), _) => format!("step {step} is not what the model and the order give"),
            (_, Some(place)) => format!("automaton {place} is not that of its rule"),
            _ => "its middle or its length is not the model's".to_owned(),
        };
        return Err(Error::wrong(format!("sweep {number}: {fault}")));
    }
    Ok(())
}

impl Checker<'_> {
    fn room(&self) -> Room<'_> {
        Room { budget: self.budget, memory: self.memory }
    }

    fn sweep_board(&self, stored: &[Sweep], regimes: &[Regime], asked: Asked) -> Result<Best> {
        let first = stored
            .first()
            .filter(|_| regimes.is_empty())
            .ok_or_else(|| Error::wrong("the sweeps do not fit the claim"))?;
        let own = Sweeps::new(self.problem, &order_of(first, self.problem, self.budget)?, asked, self.budget)?;
        compare(stored, own.list.iter())?;
        own.run(self.room())
    }

    /// For a claim that nothing reaches some score, or that there is no solution.
    pub(super) fn check_swept_bound(&self, sweeps: &[Sweep], regimes: &[Regime]) -> Result<Bound> {
        let most = self.sweep_board(sweeps, regimes, Asked { counts: false, up_to_symmetry: false })?.score();
        match most {
            Some(most) if self.score_to_refute().is_none_or(|score| most >= score) => {
                Err(Error::wrong(format!("the sweep finds a board with the value {}", most * self.problem.sign())))
            }
            _ => Ok(Bound::recomputed(most)),
        }
    }

    fn decide(&self, decided: &Decided, statement: &Statement) -> Result<Decision> {
        let decision = claim::Claim::parse(&decided.formula)?.decide(statement, self.budget)?;
        match decision.counterexample() {
            own if own == decided.counterexample => Ok(decision),
            Some(length) => {
                Err(Error::wrong(format!("the formula first fails at {length}, which is not what is claimed")))
            }
            None => Err(Error::wrong("the formula is true, and is claimed to fail")),
        }
    }

    /// For a count or a theorem.
    pub(super) fn recompute(&self, sweeps: &[Sweep], regimes: &[Regime]) -> Result<(Recomputed, Basis)> {
        let (name, up_to_symmetry, from, initial, law, decides) = match &self.certificate.claim {
            Claim::Counted { count, optimum, up_to_symmetry } => {
                let best =
                    self.sweep_board(sweeps, regimes, Asked { counts: true, up_to_symmetry: *up_to_symmetry })?;
                let own_optimum =
                    best.score().filter(|_| self.problem.sense().is_some()).map(|score| score * self.problem.sign());
                if integer(count)? != best.ways.clone().into() {
                    return Err(Error::wrong(format!("the claim is {count}, and the sweep counts {}", best.ways)));
                } else if optimum.map(i128::from) != own_optimum {
                    return Err(Error::wrong("the counted boards do not have the claimed optimum"));
                }
                let group = up_to_symmetry.then(|| self.problem.instance(None, self.budget)?.listed_group(self.budget));
                let group_order = group.transpose()?.map(|group| group.order);
                return Ok((
                    Recomputed::Count { total: best.ways, optimum: *optimum, group_order },
                    Basis::recomputed(),
                ));
            }
            Claim::Recurrence { parameter, up_to_symmetry, recurrence, from, initial, decides } => {
                let initial = initial.iter().map(|term| integer(term).map(Some)).collect::<Result<_>>()?;
                let factors = recurrence.iter().map(integer).collect::<Result<_>>()?;
                (parameter, *up_to_symmetry, *from, initial, Law::Recurrence(factors), decides)
            }
            Claim::Periodic { parameter, period, step, from, initial, decides } => {
                let initial =
                    initial.iter().map(|term| term.as_ref().map(integer).transpose()).collect::<Result<_>>()?;
                (parameter, false, *from, initial, Law::Periodic { period: *period, step: (*step).into() }, decides)
            }
            _ => unreachable!("the other claims are bounds"),
        };
        let asked = Asked { counts: matches!(law, Law::Recurrence(_)), up_to_symmetry };
        let strip = Strip::new(self.problem, name, asked, self.budget)?;
        compare(sweeps, strip.sweeps())?;
        let mut terms = Terms::new(Lengths::new(strip, self.room())?, self.problem, self.room())?;
        let horizon = terms.lengths.horizon(self.problem, regimes, self.room())?;
        let statement = Statement { first: terms.first, initial, law };
        if statement.from() != from {
            return Err(Error::wrong(format!("the initial terms do not end just before {name} = {from}")));
        }
        if let Some(length) = terms.counterexample(&statement, &horizon)? {
            return Err(Error::wrong(format!("the claim fails at {name} = {length}")));
        }
        let decision = decides.as_ref().map(|decided| self.decide(decided, &statement)).transpose()?;
        let recomputed = Recomputed::Theorem {
            parameter: name.clone(),
            statement,
            states: terms.lengths.states(),
            up_to_symmetry,
            decision,
        };
        Ok((recomputed, Basis::recomputed().assuming([Assumption::Uniformity])))
    }
}
