//! From a model file to a checked [`Problem`].

mod board;
mod constraints;
mod document;
mod game;
mod keys;
mod library;
mod reader;
mod settings;
mod stones;
mod walk;
mod witness;

use std::path::Path;
use std::sync::Arc;

use crate::board::Board;
use crate::budget::Budget;
use crate::diagnostic::{Error, Result, Source};
use crate::eval::{Formula, Scope};
use crate::limits;
use document::Item;

pub(crate) use constraints::{Constraints, Sense};
pub(crate) use game::Game;
pub(crate) use keys::schema;
pub(crate) use library::built_in_names;
pub(crate) use settings::{Params, Sweep, show_params};
pub(crate) use stones::{Start, Stones};
pub(crate) use walk::{Region, Walk};
pub(crate) use witness::Witness;

/// A model file, with any parameters that have been set.
#[derive(Clone, Debug)]
pub struct Model {
    source: Source,
    document: Arc<Item>,
    params: Params,
}

/// A model with its parameters fixed and every key checked.
pub(crate) struct Problem {
    /// The model, with every parameter set.
    pub model: Model,
    pub offset: i64,
    pub scope: Arc<Scope>,
    pub board: Arc<Board>,
    pub kind: Kind,
    pub warnings: Vec<String>,
}

#[allow(clippy::large_enum_variant, reason = "there is one for each question")]
pub(crate) enum Kind {
    Stones(Stones),
    Game(Game),
    Walk(Walk),
    Constraints(Constraints),
}

impl Model {
    /// Reads a model from TOML text. `name` stands for the file in error messages.
    pub fn parse(name: &str, text: &str) -> Result<Model> {
        Model::from_source(Source::new(name, text))
    }

    /// Reads a model file.
    pub fn open(path: impl AsRef<Path>) -> Result<Model> {
        Model::from_source(Source::read(path.as_ref())?)
    }

    /// One of the models that come with Quadrille, by its A-number.
    pub fn built_in(name: &str) -> Result<Model> {
        Model::parse(name, library::built_in(name)?)
    }

    fn from_source(source: Source) -> Result<Model> {
        if source.text().len() > limits::MODEL_BYTES {
            return Err(Error::too_large(format!("{}: the model", source.name()), limits::MODEL_BYTES, "bytes"));
        }
        let document = Arc::new(document::parse(&source)?);
        for key in ["title", "oeis"] {
            document.get(key).map(Item::text).transpose()?;
        }
        Ok(Model { source, document, params: Params::new() })
    }

    /// Gives one of the model's `[params]` another value.
    pub fn with_param(mut self, name: &str, value: i64) -> Result<Model> {
        self.check_param(name)?;
        self.params.insert(name.to_owned(), value);
        Ok(self)
    }

    /// Edits one key, such as `stones.neighbours`. `value` is TOML, or else is taken as a string.
    pub fn with_key(self, key: &str, value: &str) -> Result<Model> {
        let refuse = |why: &dyn std::fmt::Display| Error::input(format!("cannot set `{key}`: {why}"));
        let mut document: toml_edit::DocumentMut = self.text().parse().map_err(|error| refuse(&error))?;
        let (table, name) = match key.split_once('.') {
            Some((table, name)) => (document.entry(table).or_insert(toml_edit::table()), name),
            None => (document.as_item_mut(), key),
        };
        let value: toml_edit::Value = value.parse().unwrap_or_else(|_| value.into());
        let table = table.as_table_like_mut().ok_or_else(|| refuse(&"that is not a table"))?;
        *table.entry(name).or_insert(toml_edit::Item::None) = toml_edit::value(value);
        let edited = Model::parse(&format!("{} (with {key} set)", self.source.name()), &document.to_string())?;
        Ok(Model { params: self.params, ..edited })
    }

    /// The model's `title`.
    pub fn title(&self) -> Option<&str> {
        self.document.get("title")?.text().ok()
    }

    /// The model's TOML.
    pub fn text(&self) -> &str {
        self.source.text()
    }

    /// The A-number and title, or the file's name.
    pub(crate) fn heading(&self) -> String {
        let oeis = self.document.get("oeis").and_then(|item| item.text().ok());
        match (oeis, self.title()) {
            (Some(oeis), Some(title)) => format!("{oeis}: {title}"),
            (oeis, title) => oeis.or(title).unwrap_or(self.source.name()).to_owned(),
        }
    }

    /// The lines that pose the question. `terms` and `[requires]` only describe it, so adding them voids no checkpoint.
    pub(crate) fn posing_lines(&self) -> Vec<&str> {
        let described = ["terms", "requires"].into_iter().filter_map(|key| self.document.get(key));
        let items: Vec<&Item> =
            described.flat_map(|item| item.entries().unwrap_or_default().iter().chain([item])).collect();
        let poses = |line: &&str| {
            let span = self.source.span_of(line);
            !items.iter().any(|item| span.start < item.span.end && item.key_span.start < span.end)
        };
        let mut lines: Vec<&str> = self.text().lines().filter(poses).map(str::trim_end).collect();
        while lines.pop_if(|line| line.is_empty()).is_some() {}
        lines
    }

    pub(crate) fn params(&self) -> &Params {
        &self.params
    }

    pub(crate) fn with_params(self, params: &Params) -> Result<Model> {
        params.iter().try_fold(self, |model, (name, &value)| model.with_param(name, value))
    }

    pub(crate) fn problem(&self, budget: &Budget) -> Result<Problem> {
        reader::read(self, budget)
    }
}

impl Problem {
    /// An error that points at one of the model's expressions.
    pub fn blame(&self, formula: &Formula, error: Error) -> Error {
        error.context(&formula.label).at(&formula.expr.span).within(&self.scope.source)
    }

    /// `None` where nothing is optimised.
    pub fn sense(&self) -> Option<Sense> {
        match &self.kind {
            Kind::Stones(_) | Kind::Walk(Walk { region: Region::Island(_), .. }) => Some(Sense::Maximize),
            Kind::Constraints(constraints) => constraints.goal.as_ref().map(|goal| goal.0),
            Kind::Game(_) | Kind::Walk(_) => None,
        }
    }
}

#[cfg(test)]
impl Problem {
    pub fn stones(&self) -> &Stones {
        if let Kind::Stones(rules) = &self.kind { rules } else { panic!("not a stones model") }
    }
}

/// The problem of a model that a test knows to be valid.
#[cfg(test)]
pub(crate) fn problem(text: &str) -> Problem {
    let problem = Model::parse("test.toml", text).and_then(|model| model.problem(&Budget::unlimited()));
    problem.unwrap_or_else(|error| panic!("{error}\n{text}"))
}
