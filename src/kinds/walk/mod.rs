//! Random walks: the expected number of steps on a fixed board, or on the best island.

mod boards;
mod methods;
mod referee;
mod rules;
mod search;

use serde_json::{Value, json};

use super::Entry;
use crate::diagnostic::Result;
use crate::run::{Answer, Boards, Kind, Method, Question};
use rules::{Region, Walk};

pub const ENTRY: Entry = Entry {
    tables: &["walk"],
    keys: rules::KEYS,
    reserved: &[],
    read: |reader, table| {
        let board = reader.board()?;
        Ok((board.clone(), Box::new(Walk::read(reader, table, &board)?)))
    },
};

impl Kind for Walk {
    fn answer(&self) -> Answer {
        if let Region::Island(_) = self.region { Answer::BestFraction } else { Answer::Fraction }
    }

    fn methods(&self) -> Vec<Box<dyn Method + '_>> {
        match self.region {
            Region::Island(size) => vec![Box::new(methods::BestIsland { rules: self, size })],
            Region::Board { start } => vec![Box::new(methods::WholeBoard { start })],
        }
    }

    fn boards(&self) -> Result<&dyn Boards> {
        Ok(self)
    }

    fn facts(&self, question: Question, _: &mut Vec<String>) -> Result<Value> {
        let island = if let Region::Island(size) = self.region { Some(size) } else { question.problem.board.size() };
        Ok(json!({"problem": "walk", "island": island, "steps": self.piece.degree()}))
    }

    /// One search settles islands of several sizes.
    fn key(&self) -> usize {
        if let Region::Island(size) = self.region { size } else { 0 }
    }
}
