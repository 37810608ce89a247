//! A sweep's latest layer, in a folder beside the checkpoint.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::plan::Plan;
use super::sweep::Layer;
use crate::diagnostic::{Error, Result};
use crate::run::Question;
use crate::store::{layer, sealed};

const SAVE_EVERY: Duration = Duration::from_secs(60);

pub struct Saver {
    path: PathBuf,
    words: usize,
    due: Instant,
}

impl Saver {
    /// The file's name is a digest of all that gives the layer its meaning, so no other work can take it for its own.
    pub fn new(question: Question, plan: &Plan, start: &Layer) -> Result<Option<Saver>> {
        let Some(checkpoint) = question.checkpoint else { return Ok(None) };
        let meaning =
            (checkpoint.question(), plan.digest(), start.step, &start.keys, start.values.is_scored, &start.values.rows);
        let folder = checkpoint.layers();
        std::fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
        Ok(Some(Saver {
            path: folder.join(&sealed::digest(&meaning)[..32]),
            words: plan.words,
            due: Instant::now() + SAVE_EVERY,
        }))
    }

    pub fn resume(&self, layer: &mut Layer) -> Result<()> {
        if self.path.exists() {
            let (header, keys, rows) = layer::read(&self.path)?;
            let limbs = header.stride - usize::from(layer.values.is_scored);
            *layer = Layer {
                step: header.step,
                keys,
                values: super::values::Values { limbs, rows, bits: 64 * limbs, ..layer.values },
            };
        }
        Ok(())
    }

    pub fn save(&mut self, layer: &Layer) -> Result<()> {
        let (began, header) = (
            Instant::now(),
            layer::Header {
                step: layer.step,
                states: layer.states(),
                words: self.words,
                stride: layer.values.stride(),
            },
        );
        layer::write(&self.path, &header, &layer.keys, &layer.values.rows)?;
        self.due = Instant::now() + SAVE_EVERY.max(20 * began.elapsed());
        Ok(())
    }

    pub fn save_if_due(&mut self, layer: &Layer) -> Result<()> {
        if Instant::now() >= self.due { self.save(layer) } else { Ok(()) }
    }
}
