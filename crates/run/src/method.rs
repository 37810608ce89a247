//! An engine, as the code that chooses one sees it.

use std::path::Path;

use itertools::Itertools;

use quadrille_check::store::{Proof, Task};
use quadrille_model::diagnostic::{Error, Result};

use crate::{Divisible, Engine, Entrant, Finish, Incumbent, Question};

/// A stop may be returned as an error, and then means the same as [`Finish::GaveUp`].
pub trait Method: Send + Sync {
    fn engine(&self) -> Engine;

    /// Whether `auto` should take this engine in place of the kind's first.
    fn is_called_for(&self, _: Question) -> Result<bool> {
        Ok(false)
    }

    /// Improves `incumbent` until it is the best there is, or reaches the target.
    fn solve(&self, incumbent: &mut Incumbent) -> Result<Finish>;

    /// Counts the solutions, or the best ones.
    fn count(&self, _: &mut Incumbent) -> Result<Finish> {
        Err(Error::input(format!("`--engine {}` cannot count the boards of this problem", self.engine().name())))
    }

    /// Finds a good witness, so that a proof can rule out a better one. It finds the best where that is cheap.
    fn find_witness(&self, _: &mut Incumbent) -> Result<()> {
        Err(Error::input("this problem is computed directly, so there is no proof to check"))
    }

    /// A proof of this engine's own kind that nothing beats `incumbent`, if one is at hand. Its files go in `folder`.
    /// It is not believed until the checker has passed it. If no engine offers one, the CNF is refuted.
    fn offer_proof(&self, _: &Incumbent, _folder: &Path) -> Result<Option<Proof>> {
        Ok(None)
    }

    /// How this engine joins a race that another has begun, if it has a chance there.
    fn entrants<'q>(&self, _: Question<'q>) -> Vec<Entrant<'q>> {
        Vec::new()
    }

    /// The task of a split. `incumbent` gains what is known before that starts.
    fn task(&self, _: &mut Incumbent) -> Result<Task> {
        Err(Error::input(format!("`--engine {}` cannot split this problem", self.engine().name())))
    }

    /// The same for a count in so many jobs.
    fn counting_task(&self, _: &mut Incumbent, _jobs: usize) -> Result<Task> {
        Err(Error::input(format!("`--engine {}` cannot split this count", self.engine().name())))
    }

    /// The work that a task describes, if it is one of this engine's. [`Cubes`](crate::cubes::Cubes) are no engine's.
    fn divide<'a>(&'a self, _: Question<'a>, _: &Task) -> Result<Option<Box<dyn Divisible + 'a>>> {
        Ok(None)
    }
}

impl<'a> Question<'a> {
    pub fn methods(self) -> Vec<Box<dyn Method + 'a>> {
        self.kind().methods(self.problem)
    }

    pub fn has_engine(self, engine: Engine) -> bool {
        self.methods().iter().any(|method| method.engine() == engine)
    }

    /// The engine that was asked for, or else the one that suits.
    pub fn method(self) -> Result<Box<dyn Method + 'a>> {
        let asked = self.options.engine;
        let mut methods = self.methods();
        for index in 0..methods.len() {
            let method = &methods[index];
            if method.engine() == asked || (asked == Engine::Auto && method.is_called_for(self)?) {
                return Ok(methods.swap_remove(index));
            }
        }
        if asked == Engine::Auto {
            return Ok(methods.swap_remove(0));
        }
        let engines = methods.iter().map(|method| format!("`--engine {}`", method.engine().name())).join(" or ");
        Err(Error::input(format!("this problem is solved only by {engines}")))
    }

    /// The other engines that `auto` lets into a race of `own`.
    pub fn rivals(self, own: Engine) -> Vec<Entrant<'a>> {
        if self.options.engine != Engine::Auto || self.options.asks_for_sat() {
            return Vec::new();
        }
        let others = self.methods().into_iter().filter(|method| method.engine() != own);
        others.flat_map(|method| method.entrants(self)).collect()
    }
}
