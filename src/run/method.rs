//! An engine, as the code that chooses one sees it.

use itertools::Itertools;

use super::{Divisible, Engine, Entrant, Finish, Question, Standing};
use crate::diagnostic::{Error, Result};
use crate::store::Task;

/// A stop may be returned as an error, and then means the same as [`Finish::GaveUp`].
pub trait Method: Send + Sync {
    fn engine(&self) -> Engine;

    /// Whether `auto` should take this engine in place of the kind's first.
    fn is_called_for(&self, _: Question) -> Result<bool> {
        Ok(false)
    }

    /// Improves `standing` until it is the best there is, or reaches the target.
    fn solve(&self, standing: &mut Standing) -> Result<Finish>;

    /// Counts the solutions, or the best ones.
    fn count(&self, _: &mut Standing) -> Result<Finish> {
        Err(Error::input(format!("`--engine {}` cannot count the boards of this problem", self.engine().name())))
    }

    /// Finds a good board to refute the improvement of: the best one, where that is the cheaper part of the work.
    fn find_board(&self, _: &mut Standing) -> Result<()> {
        Err(Error::input("this problem is computed directly, so there is no proof to check"))
    }

    /// How this engine joins a race that another has begun, if it has a chance there.
    fn entrants<'q>(&self, _: Question<'q>) -> Vec<Entrant<'q>> {
        Vec::new()
    }

    /// The task of a split. `standing` gains what is known before that starts.
    fn task(&self, _: &mut Standing) -> Result<Task> {
        Err(Error::input(format!("`--engine {}` cannot split this problem", self.engine().name())))
    }

    /// The same for a count.
    fn counting_task(&self, _: &mut Standing) -> Result<Task> {
        Err(Error::input(format!("`--engine {}` cannot split this count", self.engine().name())))
    }

    /// The work that a task describes, if it is one of this engine's.
    fn divide<'a>(&'a self, _: Question<'a>, _: &Task) -> Result<Option<Box<dyn Divisible + 'a>>> {
        Ok(None)
    }
}

impl<'a> Question<'a> {
    /// The engine that was asked for, or else the one that suits.
    pub fn method(self) -> Result<Box<dyn Method + 'a>> {
        let (mut methods, asked) = (self.problem.kind.methods(), self.options.engine);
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
        let is_open = self.options.engine == Engine::Auto && !self.options.asks_for_sat();
        let others = self.problem.kind.methods().into_iter().filter(|method| is_open && method.engine() != own);
        others.flat_map(|method| method.entrants(self)).collect()
    }
}
