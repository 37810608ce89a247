//! One setting of a command, with its clock running.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use dashu_ratio::RBig;
use serde_json::Value;

use quadrille_check::recipes::{self, Encoding, Request};
use quadrille_check::store::{self, Recipe, RecipeName};
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result, Source};
use quadrille_model::ir::{Breaking, Instance};
use quadrille_model::lang::show_params;
use quadrille_model::problem::{Checked, Problem, Rules};

use crate::checkpoint::CheckpointFile;
use crate::{Command, Incumbent, Kind, Options, Outcome, Session, invariance, sample, symmetry, veripb};

/// What is only nice to have gets at least this long.
const LEAST_SPARE_TIME: Duration = Duration::from_millis(300);

/// What is wanted of a sequence besides its totals.
#[derive(Clone, Copy, Default)]
pub struct TermsWanted<'a> {
    /// How many of the first terms to keep.
    pub kept: usize,
    /// Keep each cell's value, if there are at most this many cells.
    pub mapped_cells: u64,
    pub stream: Option<&'a TermStream<'a>>,
}

/// Takes the index of the first term of all, and each further stretch of terms.
type TermStream<'a> = dyn Fn(i64, &[i64]) -> Result<()> + Sync + 'a;

#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub command: Command,
    pub problem: &'a Problem,
    pub options: &'a Options,
    pub budget: &'a Budget,
    pub terms: TermsWanted<'a>,
    pub checkpoint: Option<&'a CheckpointFile>,
    pub session: &'a Session<'a>,
    pub began: Instant,
}

impl<'a> Question<'a> {
    pub fn kind(self) -> &'static dyn Kind {
        (self.session.register.kind)(self.problem)
    }

    /// Solves, or for [`Command::Count`] counts.
    pub fn answer(self) -> Result<Outcome> {
        if let Some(name) = &self.options.for_all {
            return self.kind().for_all(self, name);
        }
        let mut outcome = self.answer_plainly()?;
        if let Some(size) = self.options.sample {
            sample::add_to(&mut outcome, self, size)?;
        }
        self.kind().explain(self, &mut outcome)?;
        Ok(outcome)
    }

    /// The same at this one setting, with nothing added to help its reader.
    pub fn answer_plainly(self) -> Result<Outcome> {
        let method = self.method()?;
        let mut incumbent = Incumbent::new(self, method.engine())?;
        let finish = match (self.kind().answer_from_sweep(&mut incumbent).transpose(), self.command) {
            (Some(finish), _) => finish,
            (None, Command::Count) => method.count(&mut incumbent),
            (None, _) => method.solve(&mut incumbent),
        };
        incumbent.conclude(finish)
    }

    /// A `[vars]` problem as the general engines read it. The symmetries that it declares are shown to hold.
    pub fn instance(self) -> Result<&'a Instance> {
        let instance = self.problem.instance(self.options.by.as_deref(), self.budget)?;
        let are_shown = &self.problem.vars().symmetries_are_shown;
        if are_shown.get().is_none() {
            invariance::check_declared(&self.problem.model, instance, self.budget)?;
            are_shown.get_or_init(|| ());
        }
        Ok(instance)
    }

    /// A formula for "some witness reaches `score`", or with no score, for "there is a witness".
    pub fn encode(self, score: Option<i128>, recipe: &Recipe) -> Result<Encoding> {
        if recipe.name == RecipeName::Derived {
            return veripb::encoding(self, score, recipe);
        }
        let request = Request { score, is_target: self.options.target.is_some(), recipe };
        // The symmetries in a recipe were checked when they were found.
        let vet = |problem: &Problem, _: Option<&Breaking>| Question { problem, ..self }.instance().map(drop);
        recipes::encode(self.problem, request, &vet, self.budget)
    }

    /// The same by the recipe that the options name, as `encode` and `check` want it.
    pub fn encode_as_asked(self) -> Result<Encoding> {
        let score = self.target_score();
        self.encode(score, &self.with_symmetries(self.options.recipe(), score)?)
    }

    /// The recipe for a formula that goes to a solver, with no symmetries in it. The default gives way to a better one.
    pub fn solving_recipe(self) -> Recipe {
        let recipe = self.options.recipe();
        let name = match &self.problem.rules {
            _ if recipe.name != RecipeName::default() => recipe.name,
            Rules::Vars(_) | Rules::Threshold(_) => RecipeName::Fifth,
            Rules::Puzzle(rules) if rules.instance.graph.has_products() => RecipeName::Fourth,
            _ => recipe.name,
        };
        Recipe { name, ..recipe }
    }

    /// The same with the symmetries of the formula for `score`.
    pub fn refuting_recipe(self, score: Option<i128>) -> Result<Recipe> {
        let mut recipe = self.solving_recipe();
        if self.options.proves_for_veripb() {
            recipe.name = RecipeName::Derived;
        }
        self.with_symmetries(recipe, score)
    }

    fn with_symmetries(self, mut recipe: Recipe, score: Option<i128>) -> Result<Recipe> {
        match (&self.problem.rules, score) {
            _ if !matches!(recipe.name, RecipeName::Fifth | RecipeName::Derived) => {}
            (Rules::Vars(_), _) => recipe.breaking.push(store::Breaking::new(None, self.breaking()?)),
            (Rules::Threshold(rules), Some(score)) => {
                for stage in rules.deciding_stages(score, self.options.target.is_some()) {
                    let problem = &rules.stage_to_compile(stage, self.budget)?;
                    let breaking =
                        Question { problem, ..self }.breaking().map_err(|error| rules.blame(stage, error))?;
                    recipe.breaking.push(store::Breaking::new(Some(stage), breaking));
                }
            }
            _ => {}
        }
        recipe.breaking.retain(|own| !own.broken.is_empty());
        Ok(recipe)
    }

    /// How to break the symmetries of a `[vars]` problem: those that it declares, and those that are found.
    pub fn breaking(self) -> Result<&'a Breaking> {
        static NONE: LazyLock<Breaking> = LazyLock::new(Breaking::default);
        let known = &self.problem.vars().breaking;
        match known.get() {
            _ if self.options.no_symmetry => Ok(&NONE),
            Some(breaking) => Ok(breaking),
            None => {
                let breaking = symmetry::breaking(self.instance()?, self.budget)?;
                Ok(known.get_or_init(|| breaking))
            }
        }
    }

    /// The score of `--target`.
    pub fn exact_target_score(self) -> Option<RBig> {
        Some(self.options.target.as_ref()? * RBig::from(self.problem.sign()))
    }

    /// The same, for the engines of problems whose targets are whole.
    pub fn target_score(self) -> Option<i128> {
        self.options.whole_target().map(|target| i128::from(target) * self.problem.sign())
    }

    /// Where a [`Partial`](crate::Partial) has this problem's result.
    pub fn key(self) -> usize {
        self.kind().key(self.problem)
    }

    /// Reads and replays a user's witness: a JSON result, or text.
    pub fn check_text(self, text: &Source) -> Result<Checked> {
        self.problem.require_witnesses()?;
        let named = |error: Error| error.context(text.name());
        // Nested lists may begin with a brace too.
        let after_brace = text.text().trim_start().strip_prefix('{');
        if !after_brace.is_some_and(|rest| rest.trim_start().starts_with(['"', '}'])) {
            let shown = (self.session.register.read_text)(self.problem, text)?;
            let witness = self.kind().supply_helpers(self, shown)?;
            return self.problem.check(witness, self.budget).map_err(named);
        }
        let result: Value = serde_json::from_str(text.text()).map_err(|error| {
            let line = text.text().lines().nth(error.line().saturating_sub(1)).unwrap_or(&text.text()[..0]);
            text.error(&text.span_of(line), format!("this is not one JSON result: {error}"))
        })?;
        self.check_result(&result).map_err(named)
    }

    /// `result` is a JSON result, whose value has to be its witness's; or a bare witness.
    fn check_result(self, result: &Value) -> Result<Checked> {
        let witness = self.problem.read_json(result.get("witness").unwrap_or(result))?;
        let checked = self.problem.check(witness, self.budget)?;
        if let (Some(claimed), Some(value)) = (result["value"].as_str(), checked.value())
            && claimed != value.to_string()
        {
            return Err(Error::wrong(format!("the board attains {value}, not {claimed}")));
        }
        Ok(checked)
    }

    /// This setting's name in a checkpoint.
    pub fn setting(self) -> String {
        show_params(self.problem.model.params())
    }

    /// The plan that an earlier run left in the checkpoint, until this run goes on with it.
    pub fn inherited(self) -> Option<store::Progress> {
        self.checkpoint?.inherited(&self.setting())
    }

    /// Lets that plan be replaced.
    pub fn take_over(self) {
        if let Some(checkpoint) = self.checkpoint {
            checkpoint.take_over(&self.setting());
        }
    }

    /// Fails if there is such a plan, which the work that is about to begin would replace.
    pub fn refuse_inherited(self) -> Result<()> {
        match self.checkpoint {
            Some(checkpoint) if self.inherited().is_some() => Err(checkpoint.foreign()),
            _ => Ok(()),
        }
    }

    /// The time for something that is only nice to have: in proportion to what the answer took.
    pub fn spare_budget(self) -> Budget {
        self.budget.at_most(self.began.elapsed().max(LEAST_SPARE_TIME))
    }

    /// The same question with the clock switched off.
    pub fn without_limit<T>(self, work: impl FnOnce(Question) -> T) -> T {
        work(Question { budget: &Budget::new(None, &self.options.interrupt, None), ..self })
    }
}
