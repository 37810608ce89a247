//! Reading a model as a uniform strip, whose length is one of its parameters.

use super::Vars;
use super::variables::{range_ends, read_key};
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::ir::{Bit, Form, Index};
use crate::lang::eval::{Evaluator, Formula, Meaning, Scope};
use crate::lang::syntax::Expr;
use crate::lang::{AXES, Item, Model, Params};
use crate::limits;

/// A `[vars]` model at some length, from which its form at all lengths is read.
pub struct Strip<'a> {
    /// The model, with every parameter set.
    pub model: &'a Model,
    /// The parameters that do not follow their defaults.
    pub given: &'a Params,
    pub scope: &'a Scope,
    pub rules: &'a Vars,
    /// The parameter that grows.
    pub name: &'a str,
}

impl Strip<'_> {
    /// The forms for some period q, which is a multiple of `least_period`. The form with the number r is the model's
    /// where the parameter is q * N + r.
    pub fn forms(&self, least_period: i64, budget: &Budget) -> Result<Vec<Form>> {
        self.laid_out(least_period, None, budget)
    }

    /// The same, but a model that reads the middle of its board, or x + n, is laid out in *lanes*: the board is cut into
    /// parts that are each n, n / 2 or n / 3 long, and a block has some columns of each. That takes more states.
    pub fn any_forms(&self, budget: &Budget) -> Result<Vec<Form>> {
        let plain = self.forms(1, budget);
        for lanes in [1, 2, 3].into_iter().filter(|_| plain.as_ref().is_err_and(|error| !error.is_stop())) {
            match self.laid_out(lanes, Some(lanes), budget) {
                Err(error) if !error.is_stop() => {}
                forms => return forms,
            }
        }
        plain
    }

    /// `lanes` says how many of them n columns make.
    fn laid_out(&self, least_period: i64, lanes: Option<i64>, budget: &Budget) -> Result<Vec<Form>> {
        self.model.check_param(self.name)?;
        // The defaults and `[requires]` know no other names than these.
        let mut parameters = Scope::new(self.model.source.clone(), Vec::new());
        for (name, &value) in self.model.params() {
            parameters.declare(name, &(0..0), Meaning::Parameter(value))?;
        }
        let mut period = least_period;
        let mut forms = Vec::new();
        while (forms.len() as i64) < period {
            let mut evaluator = Evaluator::on_strip(&parameters, budget, self.name, period, forms.len() as i64);
            if let Some(lanes) = lanes {
                evaluator.lay_in_lanes(period / lanes);
            }
            let Err(error) = self.read(&mut evaluator, &parameters) else {
                let flips = self.rules.flips.iter().map(|flips| (flips.array, flips.from)).collect();
                forms.push(Form { flips, ..evaluator.into_form() });
                continue;
            };
            let longer = evaluator.wants_longer_blocks().map(|factor| period.saturating_mul(factor));
            period = longer.filter(|&period| period <= limits::PERIOD).ok_or_else(|| self.refusal(error))?;
            forms.clear();
        }
        Ok(forms)
    }

    fn refusal(&self, error: Error) -> Error {
        error.advising(format!(
            "so it cannot be shown that a greater `{}` only repeats the middle of the board. \
             `--recurrence` fits a formula to a sweep, without proof",
            self.name
        ))
    }

    fn read<'e>(&'e self, evaluator: &mut Evaluator<'e>, parameters: &Scope) -> Result<()> {
        let document = &*self.model.document;
        for item in document.entries_of("params")? {
            if item.name != self.name && !self.given.contains_key(&item.name) {
                let value = evaluator.run(&bound(parameters, item, item.expr()?)?, &[], |_, value| Ok(value))?;
                evaluator.set_parameter(&item.name, value);
            }
        }
        for item in document.entries_of("requires")? {
            if evaluator.constraint(&bound(parameters, item, item.expr()?)?)? != Bit::TRUE {
                return Err(item.error(format!("the model is not valid for every great `{}`", self.name)));
            }
        }
        evaluator.widen_scope(self.scope);
        self.read_board(evaluator, document)?;
        self.read_arrays(evaluator, document)?;
        for (_, formula) in &self.rules.constraints {
            evaluator.run(formula, &[], |evaluator, value| {
                let parts = [evaluator.as_condition(value)?, evaluator.take_requirements()];
                parts.into_iter().try_for_each(|part| evaluator.add_rule(part))
            })?;
        }
        let Some((sense, goal)) = &self.rules.goal else { return Ok(()) };
        evaluator.run(goal, &[], |evaluator, value| {
            evaluator.set_score(&value, sense.sign())?;
            let has_value = evaluator.take_requirements();
            // A sweep does not tell this rule from the constraints, which alone decide whether a flip is possible.
            if has_value != Bit::TRUE && !self.rules.flips.is_empty() {
                return Err(Error::input("beside `minimal` or `maximal`, the goal must have a value on every board"));
            }
            evaluator.add_rule(has_value)
        })
    }

    fn read_board(&self, evaluator: &mut Evaluator, document: &Item) -> Result<()> {
        let Some(table) = document.get("board") else { return Ok(()) };
        if let Some(other) = table.get("radius").or(table.get("draw")) {
            return Err(other.error("a strip is given by its `size`"));
        }
        if let Some(graph) = table.get("graph") {
            return evaluator
                .run(&bound(self.scope, graph, graph.expr()?)?, &[], |evaluator, graph| evaluator.set_graph(&graph));
        }
        let Some(size) = table.get("size") else { return Ok(()) };
        let axes = &AXES[..self.rules.variables.board.lattice.dimension()];
        let condition =
            table.get("where").map(|item| self.scope.bind("`board.where`", item.expr()?, axes)).transpose()?;
        evaluator
            .run(&bound(self.scope, size, size.expr()?)?, &[], |evaluator, size| evaluator.set_board(&size, condition))
    }

    fn read_arrays(&self, evaluator: &mut Evaluator, document: &Item) -> Result<()> {
        let mut items = Vec::new();
        for table in ["vars", "scalars", "helpers"] {
            items.extend(document.entries_of(table)?);
        }
        for (array, (item, variable)) in items.into_iter().zip(&self.rules.variables.list).enumerate() {
            // The range at great lengths may differ from that at the first, but it must not grow.
            let mut variable = variable.clone();
            if let Some([low, high]) = range_ends(item)? {
                variable.low = evaluator.run(&bound(self.scope, item, low)?, &[], |_, value| value.int())?;
                variable.high = evaluator.run(&bound(self.scope, item, high)?, &[], |_, value| value.int())?;
            }
            if variable.low > variable.high {
                return Err(item.error("the range is empty at great lengths"));
            }
            let set = match (&variable.index, read_key(item)?.1) {
                (Index::Scalar, _) => None,
                (Index::Keys(_), Some(set)) => {
                    Some(evaluator.run(&bound(self.scope, item, set)?, &[], |_, set| Ok(set))?)
                }
                _ => Some(evaluator.cells_on_strip().map_err(|error| item.blame(error))?),
            };
            evaluator.declare_array(array, &variable, set.as_ref()).map_err(|error| item.blame(error))?;
        }
        Ok(())
    }
}

fn bound(scope: &Scope, item: &Item, expr: Expr) -> Result<Formula> {
    scope.bind(format!("`{}`", item.path), expr, &[])
}
