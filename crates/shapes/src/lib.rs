//! The engines for polyforms. docs/shapes.md has the methods.
//!
//! [`growth`] makes shapes one by one, and [`boxes`] counts them along a frontier. Either gives the fixed shapes, and
//! growth also gives the symmetric ones that Burnside's lemma needs. [`census`] puts those together.

mod boxes;
mod census;
mod gauge;
mod growth;
mod images;
mod judge;
mod method;
mod patterns;
mod sieve;
mod sites;

use dashu_int::UBig;
use fastrand::Rng;
use serde_json::{Value, json};

use quadrille_model::diagnostic::Result;
use quadrille_model::problem::Problem;
use quadrille_model::witness::Witness;
use quadrille_run::{Engine, Kind, Method, Question};

use judge::Criteria;
use method::ShapeMethod;

pub struct ShapeKind;

impl Kind for ShapeKind {
    fn methods<'a>(&self, _: &'a Problem) -> Vec<Box<dyn Method + 'a>> {
        vec![Box::new(ShapeMethod { in_boxes: false }), Box::new(ShapeMethod { in_boxes: true })]
    }

    fn facts(&self, question: Question, _: &mut Vec<String>) -> Result<Value> {
        let rules = question.problem.shape();
        Ok(json!({
            "problem": "shape",
            "cells": rules.size,
            "steps": rules.piece.degree(),
            "constraints": rules.constraints.len(),
            "group_order": rules.turns.len(),
        }))
    }

    fn draw(&self, question: Question, _: &UBig, size: usize, rng: &mut Rng) -> Result<Option<Vec<Witness>>> {
        if question.method()?.engine() != Engine::Frontier {
            return Ok(None);
        }
        boxes::draw(&Criteria::new(question, question.options.up_to_symmetry)?, size, rng).map(Some)
    }
}
