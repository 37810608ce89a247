//! The program as its users meet it.

mod architecture;
mod boards;
mod certificates;
mod counting;
mod expressions;
mod files;
mod games;
mod graphs;
mod grids;
mod jobs;
mod lengths;
mod library;
mod limits;
mod manual;
mod misleading;
mod optimising;
mod pictures;
mod plane;
mod properties;
mod published;
mod puzzles;
mod recipes;
mod recurrences;
mod results;
#[cfg(unix)]
mod resuming;
mod sandbox;
mod sets;
mod shapes;
#[cfg(unix)]
mod solvers;
mod stones;
#[cfg(unix)]
mod stopping;
#[cfg(unix)]
mod stored;
mod sweeps;
mod symmetry;
mod tables;
mod thresholds;
mod veripb;
mod walks;
