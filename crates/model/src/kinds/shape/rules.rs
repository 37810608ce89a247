//! The table `[shape]`, with the constraints and the goal on it.

use std::sync::Arc;

use crate::board::{Board, Freedom, Measure, Piece, Reads, Turn};
use crate::diagnostic::{Error, Result};
use crate::ir::Sense;
use crate::kinds::vars::{CONSTRAINTS, GOAL, GROUP, read_constraints, read_goal};
use crate::lang::eval::Formula;
use crate::lang::keys::Shape::{Expression, Table, Text};
use crate::lang::keys::{Key, key};
use crate::lang::{Item, Reader};
use crate::limits;

pub const KEYS: &[Key] = &[
    key("shape", Table(SHAPE), "Sets of cells that a piece joins. Shifted copies are the same."),
    CONSTRAINTS,
    key("goal", Table(GOAL), "What to optimise."),
    key("symmetry", Table(&[GROUP]), "What else is the same."),
];

const SHAPE: &[Key] = &[
    key("cells", Expression, "How many cells a shape has."),
    key("neighbours", Text, "The piece that joins them; `edge` if left out."),
];

pub const RESERVED: &[&str] = &[
    Measure::Holes.name(),
    Measure::Perimeter.name(),
    Measure::Width.name(),
    Measure::Height.name(),
    Measure::Depth.name(),
    Measure::Symmetries.name(),
];

pub struct Shape {
    pub size: usize,
    /// Each step goes both ways.
    pub piece: Piece,
    pub constraints: Vec<Formula>,
    pub goal: Option<(Sense, Formula)>,
    /// What a count may be taken up to, with the identity first.
    pub turns: Vec<Turn>,
}

/// Refuses the keys of a table that shapes have no use for.
fn allow_only(document: &Item, table: &str, names: &[&str], why: &str) -> Result<()> {
    match document.entries_of(table)?.iter().find(|item| !names.contains(&item.name.as_str())) {
        Some(item) => Err(item.error(why)),
        None => Ok(()),
    }
}

impl Shape {
    pub fn read(reader: &mut Reader, table: &Item) -> Result<(Arc<Board>, Shape)> {
        let document = &reader.model.document.clone();
        let why = "a shape lies on the whole lattice; bound it by `width` and `height` in a constraint";
        allow_only(document, "board", &["lattice"], why)?;
        allow_only(document, "goal", &["maximize", "minimize"], "the goal of a shape is `maximize` or `minimize`")?;
        allow_only(document, "symmetry", &["group"], "the only symmetries of a shape are the lattice's `group`")?;
        reader.scope_mut().declare_measures();
        let (board, _) = reader.board_and_definitions()?;
        let cells = table.require("cells")?;
        let size = reader.count(cells)?;
        if size > limits::SHAPE {
            return Err(cells.blame(Error::too_large("the shape", limits::SHAPE, "cells")));
        }
        let neighbours = table.get_or("neighbours", "edge");
        let piece = reader.piece(&neighbours, &board)?;
        if piece.repeats() {
            return Err(neighbours.error("a piece with a repeated step joins endlessly many shapes"));
        }
        let backwards = piece.reversed();
        let piece = piece
            .with(false, |kind| backwards.steps(board.lattice.kinds()[kind]).iter().map(|step| step.vector).collect());
        let group = document.get("symmetry").and_then(|table| table.get("group"));
        let freedom = group.map_or(Ok(Freedom::All), |item| item.choice("group", &Freedom::NAMED))?;
        let mut turns = board.lattice.turns_of(freedom);
        let of_piece = piece.turns();
        turns.retain(|turn| of_piece.contains(turn));
        let constraints = read_constraints(reader)?.into_iter().map(|own| own.1).collect();
        Ok((board, Shape { size: size as usize, piece, constraints, goal: read_goal(reader)?, turns }))
    }

    /// What the constraints and the goal read of a shape.
    pub fn reads(&self) -> Reads {
        let mut reads = Reads::NOTHING;
        for formula in self.constraints.iter().chain(self.goal.iter().map(|goal| &goal.1)) {
            reads |= formula.of_board;
        }
        reads
    }
}
