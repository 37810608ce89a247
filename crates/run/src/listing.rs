//! One list of solutions from several engines that enumerate them in a race.

use std::collections::BTreeSet;

use quadrille_model::diagnostic::{Error, Result, Stop};
use quadrille_model::ir::Class;

use crate::Engine;

/// The first engine to meet so many solutions goes on alone. So only the early ones have to be remembered.
const LEAD: usize = 1000;

#[derive(Default)]
pub struct Listing {
    early: BTreeSet<Class>,
    /// Each engine that has met a solution, with how many it has.
    met: Vec<(Engine, usize)>,
    sole: Option<Engine>,
}

impl Listing {
    /// Whether a solution is still to be listed. Each engine meets it once. Fails if the engine is no longer wanted.
    pub fn admits(&mut self, engine: Engine, name: Class) -> Result<bool> {
        match self.sole {
            Some(sole) if sole == engine => return Ok(!self.early.contains(&name)),
            Some(_) => return Err(Error::stopped(Stop::Needless, "another engine lists the solutions")),
            None => {}
        }
        let place = self.met.iter().position(|own| own.0 == engine).unwrap_or_else(|| {
            self.met.push((engine, 0));
            self.met.len() - 1
        });
        self.met[place].1 += 1;
        if self.met[place].1 == LEAD {
            self.sole = Some(engine);
        }
        Ok(self.early.insert(name))
    }
}
