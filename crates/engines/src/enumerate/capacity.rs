//! Demands that follow by counting.
//!
//! If n queens are wanted, and no row has room for two, then every row needs one. No rule says so, and propagation
//! cannot see it. So the literals of a large demand are sorted into lines, and a small search finds each line's room.

use std::collections::BTreeMap;

use itertools::Itertools;

use quadrille_model::diagnostic::Result;
use quadrille_model::ir::{Key, Variables};
use quadrille_run::machine::Vectors;

use super::literals::{Literal, Literals};
use super::propagate::{Node, Propagator};
use super::rules::{Demand, Rules};
use crate::Pace;

/// The nodes that the search for a line's room may take.
const NODES_FOR_A_LINE: usize = 600;
/// The ways to sort a cell into lines: by each coordinate, and by both diagonals.
const DIRECTIONS: [[i32; 3]; 5] = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, -1, 0]];

/// The line of a slot: by its cell, or else by one part of its index.
fn line_of(variables: &Variables, slot: usize, direction: usize) -> Option<Key> {
    if let Some(cell) = variables.cells_of(slot).first() {
        let line = cell.0.iter().zip(DIRECTIONS[direction]).map(|(a, b)| i64::from(a * b)).sum();
        return Some(Key::Int(line));
    }
    match variables.key(slot)? {
        Key::Tuple(parts) => parts.get(direction).cloned(),
        _ => None,
    }
}

/// The most of `line` that can hold beside `node`, or more. `None` if the search takes too long.
fn room(propagator: &mut Propagator, node: &Node, line: &Literals, nodes: &mut usize) -> Option<u32> {
    let mut most = line.holding(&node.state);
    let mut rest = node.clone();
    loop {
        let Some(literal) = line.open(&rest.state).next() else { return Some(most) };
        *nodes = nodes.checked_sub(1)?;
        let mut with = rest.clone();
        if propagator.assume(&mut with, &[literal]) {
            most = most.max(room(propagator, &with, line, nodes)?);
        }
        if !propagator.assume(&mut rest, &[!literal]) {
            return Some(most);
        }
        most = most.max(line.holding(&rest.state));
    }
}

pub fn add_implied_demands(rules: &mut Rules, variables: &Variables, pace: &Pace) -> Result<()> {
    let mut propagator = Propagator::new(rules, Vectors::widest());
    let Some(root) = propagator.root() else { return Ok(()) };
    let slot_of = |literal: Literal| rules.slots.partition_point(|variable| variable.flags().end <= literal.flag());
    let from_limits =
        rules.limits.iter().map(|limit| (limit.literals.negated(), limit.literals.len() as u32 - limit.most));
    let wanted = rules.demands.iter().map(|demand| (demand.literals.clone(), demand.least)).chain(from_limits);
    let is_sparse = |(literals, least): &(Literals, u32)| *least >= 3 && 3 * *least as usize <= 2 * literals.len();
    let mut implied = Vec::new();
    for (literals, least) in wanted.filter(is_sparse) {
        if literals.iter().any(|literal| literal.flag() >= rules.shown_flags) {
            continue;
        }
        for direction in 0..DIRECTIONS.len() {
            let mut lines = BTreeMap::<_, Vec<Literal>>::new();
            for literal in literals.iter() {
                lines.entry(line_of(variables, slot_of(literal), direction)).or_default().push(literal);
            }
            let lines = lines.into_values().map(Literals::from_iter).collect_vec();
            let rooms = lines.iter().map(|line| room(&mut propagator, &root, line, &mut { NODES_FOR_A_LINE }));
            let rooms = rooms.collect::<Option<Vec<u32>>>().filter(|_| lines.len() > 1);
            pace.spend(2 * propagator.take_effort() + literals.len() as u64)?;
            let total = rooms.iter().flatten().sum::<u32>();
            for (literals, room) in lines.into_iter().zip(rooms.into_iter().flatten()) {
                // Even with all the other lines full, this one has to have so many.
                let least = least.saturating_sub(total - room);
                if least > 0 {
                    implied.push(Demand { literals, least, is_tight: true, is_exclusive: room == 1, is_shown: true });
                }
            }
        }
    }
    rules.demands.extend(implied);
    Ok(())
}
