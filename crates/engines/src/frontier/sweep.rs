//! Taking a plan's steps: one at a time while the layers are small, and in [leaps](super::leap) when they are large.

use quadrille_model::budget::Progress;
use quadrille_model::diagnostic::{Error, Result, Stop};
use quadrille_run::amounts;

use super::advance::Merger;
use super::layer::Layer;
use super::leap::{Leaper, Style};
use super::mirror::{Images, Mirrors};
use super::outlook::{Forecast, Outlook, TRIAL_LAYER, effort_of_a_state};
use super::plan::Plan;
use super::replay::{Recorder, Recording};
use crate::Pace;

/// The effort between two forecasts.
const FORECAST_EVERY: u64 = 1 << 11;
/// Ranks have 32 bits.
const MOST_LISTED: usize = 1 << 30;
/// With fewer states than this, a forecast is not trusted to end a sweep.
const TELLING_STATES: usize = 1_000_000;
/// A recording of large layers is given so many rows to succeed in. It takes about so many bytes for a state, and may take
/// so many in all.
const ROWS_TO_RECORD: usize = 6;
const RECORDED_BYTES: usize = 16;
const LARGEST_RECORDING: usize = 256 << 20;
/// The effort of finding one image of a state.
const IMAGE_EFFORT: f64 = 0.08;
/// All the images are used while that takes less than a little effort, and this part of the sweep. After that, one is.
const FIRST_IMAGES: f64 = 20_000.0;
const IMAGES_SHARE: f64 = 0.05;
/// Merging ends once it leaves more than this part of a layer.
const MERGING_PAYS: f64 = 0.8;

/// Is shown some of the layers, and returns the bytes that it holds on to.
pub type Watcher<'w> = &'w mut dyn FnMut(&Layer) -> usize;

pub struct FrontierSweep<'a> {
    plan: &'a Plan,
    pace: &'a Pace<'a>,
    /// Whether rows may be played again. The layers inside them are not shown to the watcher.
    replays: bool,
    /// While there are any, states are merged with their images. They then cannot be traced back.
    pub mirrors: Option<&'a Mirrors<'a>>,
    pub leaper: Leaper,
    pub outlook: Outlook<'a>,
    /// Whether the sweep is the whole of its racer's work, and so has an outlook to report.
    pub is_main: bool,
    merger: Merger,
    spare: Vec<u64>,
    /// The states that have been expanded. Inside a leap they are taken to be as many as at its start.
    pub visited: u64,
    next_forecast: u64,
    /// The step until which large layers do not leap, once that has been tried.
    recording_until: Option<usize>,
    spent_on_images: f64,
}

impl<'a> FrontierSweep<'a> {
    pub fn new(plan: &'a Plan, pace: &'a Pace<'a>, replays: bool) -> FrontierSweep<'a> {
        FrontierSweep {
            plan,
            pace,
            replays,
            mirrors: None,
            leaper: Leaper::new(Style::default()),
            outlook: Outlook::new(plan, replays),
            is_main: false,
            merger: Merger::default(),
            spare: Vec::new(),
            visited: 0,
            next_forecast: 0,
            recording_until: None,
            spent_on_images: 0.0,
        }
    }

    /// Takes `layer` on to the step `end`, where it is listed and its keys are distinct.
    pub fn run(&mut self, layer: &mut Layer, end: usize, watch: Watcher) -> Result<()> {
        let mut recorder = Recorder::new(if self.replays { &self.plan.sequence[..end] } else { &[] });
        let mut is_distinct = false;
        while layer.step < end {
            if is_distinct && let Some(recording) = recorder.see(layer) {
                self.replay(layer, &recording, recorder.stretch.end, watch)
                    .map_err(|stop| self.explain(stop, layer))?;
                continue;
            }
            let held = watch(layer) + recorder.bytes();
            let moved = self.move_on(layer, end, held, &mut recorder);
            is_distinct = moved.map_err(|stop| self.explain(stop, layer))?;
        }
        if !is_distinct {
            self.merge(layer, None);
        }
        Ok(())
    }

    /// Takes a listed layer one step on.
    pub fn take_step(&mut self, layer: &mut Layer) -> Result<()> {
        self.outlook.see(layer.step, layer.states());
        self.visited += layer.states() as u64;
        self.pace.spend(4).and_then(|()| self.step(layer, self.pace.memory)).map_err(|stop| self.explain(stop, layer))
    }

    /// Lists the states, and merges those that are equal or have the same first image.
    pub fn merge(&mut self, layer: &mut Layer, images: Option<&Images>) {
        self.leaper.rest();
        layer.unpack();
        self.merger.merge(layer.words, &mut layer.keys, images);
        let edges = &self.merger.edges;
        layer.values.follow(edges, 1 + edges.further.len(), &mut self.spare);
    }

    /// Takes a step or a leap. Returns whether it was a step, after which the keys are distinct.
    fn move_on(&mut self, layer: &mut Layer, end: usize, held: usize, recorder: &mut Recorder) -> Result<bool> {
        let (plan, pace) = (self.plan, self.pace);
        let first_step = layer.step;
        let states = layer.states();
        let spent = pace.spent();
        let was_large = states >= self.leaper.style.least_states;
        let room = pace.memory.saturating_sub(held);
        // A leap that must finish does not pass a stop on.
        if self.leaper.must_finish {
            pace.budget.check()?;
        }
        pace.spend(4)?;
        self.look_ahead(layer)?;
        let is_recording = self.records_large_rows(layer, recorder);
        let is_at_cut = self.mirrors.is_some_and(|mirrors| mirrors.count_at(layer.step) > 0);
        let images = self.images(layer, recorder)?;
        let next_cut = self.mirrors.and_then(|mirrors| mirrors.next_cut(layer.step));
        let reach = match is_recording {
            true => None,
            false => self.leaper.reach(plan, layer, next_cut.map_or(end, |cut| cut.min(end)), room),
        };
        if reach.is_some() || images.is_some() {
            recorder.forget();
        }
        let (distinct, bytes) = if let Some(reach) = &reach {
            self.merger = Merger::default();
            self.spare = Vec::new();
            (self.leaper.leap(plan, layer, (reach, images.as_ref()), room, pace)?, self.leaper.bytes)
        } else {
            if images.is_some() {
                self.merge(layer, images.as_ref());
            }
            let distinct = layer.states();
            self.step(layer, room)?;
            recorder.record(&self.merger.edges, pace.memory / 2);
            (distinct, layer.bytes() + 8 * self.spare.capacity() + self.merger.bytes())
        };
        let state_steps = distinct * (layer.step - first_step);
        self.visited += state_steps as u64;
        if was_large && !is_recording {
            self.outlook.see_cost((pace.spent() - spent) as f64 / state_steps as f64);
        }
        if is_at_cut && was_large && distinct as f64 > MERGING_PAYS * states as f64 {
            self.mirrors = None;
        }
        self.report(layer.step, layer.states(), held + bytes);
        Ok(reach.is_none())
    }

    /// Whether a layer that is large enough to leap is to take single steps, so that its rows can be played again.
    /// That is tried once, for a few rows.
    fn records_large_rows(&mut self, layer: &Layer, recorder: &Recorder) -> bool {
        let Recorder { stretch, period, .. } = recorder;
        let states = layer.states();
        if self.recording_until.is_none()
            && states >= self.leaper.style.least_states
            && stretch.contains(&layer.step)
            && !self.plan.has_by
            && RECORDED_BYTES * states * period <= LARGEST_RECORDING.min(self.pace.memory / 4)
            && self.outlook.is_worth_recording(layer, *period, stretch.end, self.pace.threads())
        {
            self.recording_until = Some(layer.step + ROWS_TO_RECORD * period);
            self.mirrors = None;
        }
        self.outlook.is_replaying = self.recording_until.is_some_and(|until| layer.step < until);
        self.outlook.is_replaying
    }

    /// The images to merge the layer with, if it is at a cut and they are worth their cost.
    fn images(&mut self, layer: &Layer, recorder: &Recorder) -> Result<Option<Images>> {
        let Some(mirrors) = self.mirrors.filter(|mirrors| mirrors.count_at(layer.step) > 0) else { return Ok(None) };
        let states = layer.states();
        // Once the rows repeat, small layers do better by being played again.
        let repeats = recorder.stretch.contains(&layer.step) && layer.step >= recorder.stretch.start + recorder.period;
        if repeats && states < self.leaper.style.least_states {
            return Ok(None);
        }
        let of_all = IMAGE_EFFORT * (states * mirrors.count_at(layer.step)) as f64;
        let rest = self.outlook.forecast(layer).effort;
        let most = if self.spent_on_images + of_all <= IMAGES_SHARE * rest + FIRST_IMAGES {
            self.spent_on_images += of_all;
            usize::MAX
        } else {
            1
        };
        mirrors.images(layer.step, most)
    }

    fn step(&mut self, layer: &mut Layer, room: usize) -> Result<()> {
        let (plan, pace) = (self.plan, self.pace);
        let room = room.saturating_sub(layer.bytes());
        if !layer.pages.is_empty() {
            if layer.bytes() > room {
                return Err(out_of_room());
            }
            self.leaper.rest();
            layer.unpack();
        }
        let bytes_each = 8 * (2 * layer.values.stride() + 2 + plan.words);
        let effort_each = effort_of_a_state(plan) / 2.5 + layer.values.stride() as f64 / 200.0;
        self.merger.advance(plan, plan.step(layer.step), &mut layer.keys, &mut |work, merger| {
            let states = merger.edges.first.len();
            // Growing a list or a table can take twice its size for a moment.
            if 2 * merger.bytes() + bytes_each * states > room || states > MOST_LISTED {
                return Err(out_of_room());
            }
            pace.spend((work as f64 * effort_each) as u64)
        })?;
        let edges = &self.merger.edges;
        layer.values.follow(edges, 1 + edges.further.len(), &mut self.spare);
        layer.step += 1;
        Ok(())
    }

    fn look_ahead(&mut self, layer: &Layer) -> Result<()> {
        self.outlook.see(layer.step, layer.states());
        if !self.is_main || !self.pace.is_racing() || self.pace.spent() < self.next_forecast {
            return Ok(());
        }
        self.next_forecast = self.pace.spent() + FORECAST_EVERY;
        let forecast = self.outlook.forecast(layer);
        // The first few steps say less than the trial did by which the plan was chosen.
        if layer.states() >= TRIAL_LAYER || 8 * layer.step > self.plan.sequence.len() {
            self.pace.outlook.set(forecast.effort);
        }
        if self.is_bound_to_outgrow(&forecast) { Err(out_of_room()) } else { Ok(()) }
    }

    /// While other engines are at work, there is no call to fill the memory in vain.
    fn is_bound_to_outgrow(&self, forecast: &Forecast) -> bool {
        self.pace.is_racing() && self.outlook.states() > TELLING_STATES && forecast.states > self.pace.memory as f64
    }

    /// Adds to a stop how far the sweep has got, and what the rest would need.
    fn explain(&self, mut stop: Error, layer: &Layer) -> Error {
        let forecast = self.outlook.forecast(layer);
        if stop.stop() == Some(Stop::Memory) {
            let outgrew = if self.is_bound_to_outgrow(&forecast) { "was going to outgrow" } else { "outgrew" };
            stop = Error::stopped(Stop::Memory, format!("the frontier {outgrew} {} MB", self.pace.memory >> 20));
        }
        let time = amounts::time(self.pace.seconds_for(forecast.effort));
        let least = if stop.stop() == Some(Stop::Memory) { self.pace.memory as f64 } else { 0.0 };
        let size = amounts::size(1.5 * forecast.bytes.max(least));
        let (step, steps, bits) = (layer.step + 1, self.plan.sequence.len(), self.plan.width());
        stop.with_progress(format!(
            "at step {step} of {steps} with {} states; at its widest the frontier has {bits:.0} bits, \
             and the rest may need about {time} and {size}",
            self.outlook.states()
        ))
    }

    fn report(&self, step: usize, states: usize, bytes: usize) {
        if states > 1000 || step.is_multiple_of(256) {
            let (done, total) = (step as u64, self.plan.sequence.len() as u64);
            self.pace.budget.report(Progress::layer(done, total, states as u64, bytes as u64));
        }
    }

    /// Plays the recording as often as it fits before `end`.
    fn replay(&mut self, layer: &mut Layer, recording: &Recording, end: usize, watch: Watcher) -> Result<()> {
        self.merger = Merger::default();
        let bytes = recording.bytes();
        while layer.step + recording.length <= end {
            let held = bytes + watch(layer) + layer.bytes();
            self.look_ahead(layer)?;
            let mut values = layer.values.clone();
            for (offset, (edges, sources)) in recording.steps.iter().enumerate() {
                if held + 25 * values.rows.len() > self.pace.memory {
                    return Err(out_of_room());
                }
                values.follow(edges, *sources, &mut self.spare);
                self.report(layer.step + offset, edges.first.len(), held + 16 * values.rows.len());
                self.pace.spend(1 + (values.rows.len() / 100 + edges.first.len() / 32) as u64)?;
            }
            layer.values = values;
            layer.step += recording.length;
        }
        Ok(())
    }
}

fn out_of_room() -> Error {
    Error::stopped(Stop::Memory, "there is no room for the states")
}
