//! Whether the frontier engine should take a count that is saved or split, and so cannot be raced for.

use quadrille_model::diagnostic::{Result, optional};
use quadrille_run::Question;

use super::choose;
use super::classes::classes;
use super::outlook::TRIAL_LAYER;
use super::work::Work;
use crate::{Pace, enumerate};

/// The count is left to another engine if its states may have more bits than this.
const WIDEST_UNRACED: f64 = 64.0;
/// It goes to the search unless that seems so many times slower: by the plan's trial, or by one up to so many states.
const CLEARLY_SLOWER: f64 = 1e5;
const TRIALS_ARE_LOW: f64 = 8.0;
const LONG_TRIAL: usize = 100_000;
/// That trial has one state for so much of the search's effort.
const SEARCH_TO_TRIAL: f64 = 300.0;

pub fn suits(question: Question) -> Result<bool> {
    let Some((terms, _)) = classes(question, true)? else { return Ok(false) };
    let Some(work) = optional(Work::chosen(question, true, terms, &Pace::alone(question)))? else {
        return Ok(false);
    };
    if work.is_saved(work.plan()) {
        return Ok(true);
    }
    if work.plan().width() > WIDEST_UNRACED {
        return Ok(false);
    }
    let Some(searching) = enumerate::estimate(question)? else { return Ok(true) };
    // A longer trial is made only where the short one leaves a doubt.
    let largest = LONG_TRIAL.min((searching / SEARCH_TO_TRIAL) as usize);
    Ok(searching > CLEARLY_SLOWER * work.choice.sweeping
        || searching > TRIALS_ARE_LOW * choose::trial(work.plan(), largest.max(TRIAL_LAYER), &Pace::alone(question))?)
}
