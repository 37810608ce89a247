//! Pieces, from terms such as `queen + leap(1, n)`.

use super::Evaluator;
use crate::board::{Cell, Lattice, Piece};
use crate::diagnostic::{Error, Result, unknown};
use crate::lang::syntax::{Expr, Form, Operator};
use crate::limits;

const GENERAL: [&str; 8] = ["edge", "king", "rook", "queen", "leap", "ride", "step", "slide"];

/// The pieces of the square lattice: a name, and each leap with whether it repeats.
type Leaps = &'static [(i32, i32, bool)];
const CHESS: [(&str, Leaps); 6] = [
    ("bishop", &[(1, 1, true)]),
    ("knight", &[(1, 2, false)]),
    ("camel", &[(1, 3, false)]),
    ("zebra", &[(2, 3, false)]),
    ("nightrider", &[(1, 2, true)]),
    ("maharaja", &[(1, 0, true), (1, 1, true), (1, 2, false)]),
];

pub(super) fn is_piece(name: &str) -> bool {
    GENERAL.into_iter().chain(CHESS.map(|entry| entry.0)).any(|known| known.eq_ignore_ascii_case(name))
}

impl Evaluator<'_> {
    pub fn piece(&mut self, expr: &Expr, lattice: Lattice) -> Result<Piece> {
        self.add_term(Piece::new(lattice), expr)
    }

    fn add_term(&mut self, piece: Piece, term: &Expr) -> Result<Piece> {
        let piece = match &term.form {
            Form::Arithmetic(first, rest) if rest.iter().all(|part| part.0 == Operator::Add) => {
                rest.iter().try_fold(self.add_term(piece, first)?, |piece, part| self.add_term(piece, &part.1))
            }
            Form::Name(name) => self.add_named(piece, &name.text.to_lowercase(), &[]),
            Form::Call(name, arguments) => self.add_named(piece, &name.text.to_lowercase(), arguments),
            _ => Err(Error::input("a piece is made of terms joined by `+`, such as `queen + leap(1, 2)`")),
        };
        piece.map_err(|error| error.at(&term.span))
    }

    fn add_named(&mut self, piece: Piece, name: &str, arguments: &[Expr]) -> Result<Piece> {
        let lattice = piece.lattice();
        let repeated = matches!(name, "rook" | "queen" | "ride" | "slide");
        let chess = CHESS.iter().find(|entry| entry.0 == name);
        if !is_piece(name) {
            return Err(Error::input(unknown("piece", name, GENERAL.into_iter().chain(CHESS.map(|entry| entry.0)))));
        } else if (repeated && lattice == Lattice::Triangle) || (chess.is_some() && lattice != Lattice::Square) {
            return Err(Error::input(format!("`{name}` is not a piece of the {} lattice", lattice.name())));
        }
        Ok(match name {
            "leap" | "ride" => {
                let vector = self.vector(name, arguments, lattice)?;
                piece.with(repeated, |kind| lattice.images(vector, kind))
            }
            "step" | "slide" => {
                let vector = self.vector(name, arguments, lattice)?;
                piece.with(repeated, |_| vec![vector])
            }
            _ if !arguments.is_empty() => return Err(Error::input(format!("`{name}` takes no arguments"))),
            "edge" | "rook" => piece.with(repeated, |kind| lattice.edge_vectors(kind)),
            "king" | "queen" => piece.with(repeated, |kind| lattice.king_vectors(kind)),
            _ => chess.iter().flat_map(|entry| entry.1).fold(piece, |piece, &(x, y, repeated)| {
                piece.with(repeated, |kind| lattice.images(Cell::flat(x, y), kind))
            }),
        })
    }

    fn vector(&mut self, name: &str, arguments: &[Expr], lattice: Lattice) -> Result<Cell> {
        if !(2..=lattice.dimension()).contains(&arguments.len()) {
            return Err(Error::input(format!("`{name}` takes a vector, as in `{name}(1, 2)`")));
        }
        let mut vector = Cell::ORIGIN;
        for (coordinate, argument) in vector.0.iter_mut().zip(arguments) {
            let formula = self.scope.bind(name, argument.clone(), &[])?;
            if formula.uses_variables {
                return Err(Error::input("a piece cannot depend on variables"));
            }
            if self.subject.is_some() && !formula.of_board.is_empty() {
                return Err(Error::input("a piece cannot depend on the shape"));
            }
            *coordinate = match self.enter(&formula, [])?.int()? {
                value if value.unsigned_abs() <= limits::VECTOR as u64 => value as i32,
                _ => return Err(Error::too_large("the vector", limits::VECTOR, "cells along an axis")),
            };
        }
        if vector == Cell::ORIGIN { Err(Error::input("a piece's vector must not be zero")) } else { Ok(vector) }
    }
}
