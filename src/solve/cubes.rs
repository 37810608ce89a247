//! Choosing cubes: along the direct search's tree for stones on an infinite board, and otherwise by lookahead.

use crate::budget::Budget;
use crate::diagnostic::Result;
use crate::encode::{Encoding, Openings};
use crate::model::{Kind, Problem, Stones};
use crate::sat::{self, Cube, Sample};
use crate::search::stones::Search;

/// The most positions to sample, over all lengths of play.
const SAMPLES: usize = 1_600_000;

/// At most `count` cubes that together cover every solution.
pub fn cubes(problem: &Problem, encoding: &Encoding, count: usize, budget: &Budget) -> Result<Vec<Cube>> {
    if let (Kind::Stones(rules), Some(openings), false) =
        (&problem.kind, encoding.openings(), problem.board.is_finite())
    {
        // A tree can be too bushy to sample, or too thin to cut up, and still have a hard formula.
        match samples(problem, rules, openings, count, budget) {
            Ok(samples) => {
                let cubes = sat::bisect(&openings.ladders(), &samples, count, budget)?;
                if 2 * cubes.len() > count {
                    return Ok(cubes);
                }
            }
            Err(error) if error.is_stop() => return Err(error),
            Err(_) => {}
        }
    }
    sat::look_ahead(&encoding.cnf, &encoding.branching, count, budget)
}

/// Where the work lies: a solver spends about the same time on each position that the direct search would visit.
fn samples(
    problem: &Problem,
    rules: &Stones,
    openings: &Openings,
    count: usize,
    budget: &Budget,
) -> Result<Vec<Sample>> {
    let (length, mut samples) = (openings.length(), Vec::new());
    let width = (20 * count).max(1000).min(SAMPLES / length.max(1));
    Search::new(&problem.board, rules, false)?.sample(
        (width, length),
        budget,
        |play| openings.admits(play),
        |play, weight| samples.push(openings.sample(play, weight)),
    )?;
    Ok(samples)
}
