//! A sweep's latest layer, as a checkpoint keeps it.

use itertools::Itertools;

use quadrille_check::store::layer::Header;
use quadrille_check::store::{self, sealed};
use quadrille_model::budget::Progress;
use quadrille_model::diagnostic::Result;
use quadrille_run::{LayerFile, Question};

use super::layer::Layer;
use super::plan::Plan;
use super::values::Values;

/// A layer is lost if it outgrows the memory in a leap. So once it takes this part of that, it is saved as it doubles.
const AT_RISK: usize = 8;

pub struct Saver<'a> {
    file: LayerFile<'a>,
    /// A layer of more bytes is saved, whatever the clock says.
    risky_bytes: usize,
}

/// The files that may hold one sweep.
pub struct Files<'a> {
    plain: LayerFile<'a>,
    /// States that have been merged with their images cannot be traced back, so they have a name of their own.
    mirrored: LayerFile<'a>,
    /// Layers beside checkpoints of version 2 have names with neither the setting nor the rules on links.
    older: Option<LayerFile<'a>>,
}

impl<'a> Files<'a> {
    /// For the sweep of `plan` that begins with `start`. `None` without a checkpoint.
    pub fn of(question: Question<'a>, plan: &Plan, start: &Layer) -> Option<Files<'a>> {
        let checkpoint = question.checkpoint?;
        let steps = plan.digest();
        let rules = plan.circuits.iter().map(|circuit| circuit.rule_name()).collect_vec();
        let Values { is_scored, rows, modulus, .. } = &start.values;
        let meaning = (&steps, &rules, start.step, &start.keys, is_scored, rows);
        let modulus = modulus.map(|modulus| (modulus.limbs, modulus.gap));
        let plain = match modulus {
            Some(modulus) => LayerFile::new(question, &(meaning, modulus)),
            None => LayerFile::new(question, &meaning),
        };
        let mirrored = LayerFile::new(question, &(meaning, modulus, "mirrored"))?;
        let short_name = sealed::digest(&(checkpoint.question(), &steps, start.step, &start.keys, is_scored, rows));
        let older = LayerFile::with_digest(question, &short_name).filter(|file| modulus.is_none() && file.exists());
        Some(Files { plain: plain?, mirrored, older })
    }

    pub fn has_plain(&self) -> bool {
        self.plain.exists() || self.older.is_some()
    }

    pub fn has_mirrored(&self) -> bool {
        self.mirrored.exists()
    }
}

impl<'a> Saver<'a> {
    /// For the sweep of `plan` that begins with `start`. `None` without a checkpoint.
    pub fn new(question: Question<'a>, plan: &Plan, start: &Layer, is_mirrored: bool) -> Option<Saver<'a>> {
        let Files { plain, mirrored, older } = Files::of(question, plan, start)?;
        let file = match older.filter(|_| !plain.exists()) {
            _ if is_mirrored => mirrored,
            Some(older) if plan.circuits.is_empty() || question.session.settings.len() == 1 => older,
            Some(_) => {
                let setting = question.setting();
                let note = format!("a saved layer may be another setting's, so the work for {setting} is done again");
                question.budget.report(Progress::Note(note));
                plain
            }
            None => plain,
        };
        Some(Saver { file, risky_bytes: question.options.memory_cap() / AT_RISK })
    }

    pub fn resume(&self, layer: &mut Layer) -> Result<()> {
        let Some(store::layer::Layer { header, keys, rows }) = self.file.read()? else { return Ok(()) };
        let limbs = header.stride - usize::from(layer.values.is_scored);
        let values = Values { limbs, rows, bits: 64 * limbs, ..layer.values };
        *layer = Layer::listed(header.step, layer.words, keys, values);
        Ok(())
    }

    /// If the layer is not whole, the file stays as it was.
    pub fn save(&mut self, layer: &Layer) {
        if !layer.is_whole {
            return;
        }
        let header =
            Header { step: layer.step, states: layer.states(), words: layer.words, stride: layer.values.stride() };
        let keys = layer.entries().flat_map(|entry| entry.0);
        let rows = layer.entries().flat_map(|entry| entry.1);
        self.file.save(&header, keys.chain(rows).copied());
        self.risky_bytes = self.risky_bytes.max(2 * layer.bytes());
    }

    pub fn save_if_due(&mut self, layer: &Layer) {
        if self.file.is_due() || layer.bytes() > self.risky_bytes {
            self.save(layer);
        }
    }
}
