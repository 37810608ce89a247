//! Why an instance has no solution.

use super::encode::Lowering;
use crate::budget::Budget;
use crate::diagnostic::Result;
use crate::ir::{Bit, Instance};
use crate::sat::{self, Lit, Verdict};

/// Constraints that cannot all hold, though they can once any one of them is dropped.
pub fn conflict(instance: &Instance, budget: &Budget) -> Result<Vec<String>> {
    let (mut lowering, mut solver) =
        (Lowering::new(instance, instance.graph.clone(), budget)?, sat::incremental(budget));
    let mut members = Vec::new();
    for root in instance.roots.iter().filter(|root| root.bit != Bit::TRUE) {
        let switch = lowering.cnf.fresh();
        lowering.assert(switch, root.bit)?;
        members.push((root.name.clone(), switch));
    }
    let mut needed = 0;
    while needed < members.len() && members.len() > 1 {
        let others: Vec<Lit> =
            members.iter().enumerate().filter(|entry| entry.0 != needed).map(|entry| entry.1.1).collect();
        match solver.solve(&lowering.cnf, &others)? {
            Verdict::Satisfiable(_) => needed += 1,
            Verdict::Unsatisfiable => drop(members.remove(needed)),
        }
    }
    Ok(members.into_iter().map(|member| member.0).collect())
}
