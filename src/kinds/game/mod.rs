//! Take-away games: the Sprague-Grundy value of each cell.

mod grundy;
mod play;
mod referee;
mod rules;

use serde_json::{Value, json};

use super::Entry;
use crate::diagnostic::{Error, Result};
use crate::run::{Answer, Boards, Engine, Finish, Kind, Method, Question, Standing};
use grundy::Extent;
use rules::Game;

pub const ENTRY: Entry = Entry {
    tables: &["game"],
    keys: rules::KEYS,
    reserved: &["index", "x", "value"],
    read: |reader, table| {
        let (board, condition) = reader.board_with_condition()?;
        Ok((board.clone(), Box::new(Game::read(reader, table, &board, condition.as_ref())?)))
    },
};

impl Kind for Game {
    fn answer(&self) -> Answer {
        Answer::Sequence
    }

    fn methods(&self) -> Vec<Box<dyn Method + '_>> {
        vec![Box::new(Play(self))]
    }

    fn boards(&self) -> Result<&dyn Boards> {
        Err(Error::input("a game has terms, not a board; compare them with `solve --expect`"))
    }

    fn facts(&self, question: Question, warnings: &mut Vec<String>) -> Result<Value> {
        let board = &question.problem.board;
        let extent = Extent::new(board, self, question.budget)?;
        warnings.extend(extent.check_memory(board, self).err().map(|error| error.message().to_owned()));
        let memory = format!("about {} MB", extent.memory(board, self).div_ceil(1 << 20));
        Ok(json!({"problem": "game", "cells": self.cells, "steps": self.piece.degree(), "memory": memory}))
    }
}

struct Play<'a>(&'a Game);

impl Method for Play<'_> {
    fn engine(&self) -> Engine {
        Engine::Search
    }

    fn solve(&self, standing: &mut Standing) -> Result<Finish> {
        play::play(standing.question, self.0)
    }
}
