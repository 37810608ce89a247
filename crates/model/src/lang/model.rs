//! A model file, before anything is known of the problem that it poses.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;

use super::document::{self, Item};
use super::keys::Key;
use super::{GRAPH_KEYS, Params};
use crate::diagnostic::{Error, Result, Source};
use crate::limits;

/// A model file, with any parameters that have been set.
#[derive(Clone, Debug)]
pub struct Model {
    pub source: Source,
    pub document: Arc<Item>,
    pub params: Params,
    /// The keys that `with_key` has changed.
    pub edited: Vec<String>,
    /// Where the files that it names are.
    pub folder: PathBuf,
    /// Every key that a model may have.
    keys: &'static [Key],
}

impl Model {
    pub fn from_source(source: Source, keys: &'static [Key]) -> Result<Model> {
        if source.text().len() > limits::MODEL_BYTES {
            return Err(Error::too_large(format!("{}: the model", source.name()), limits::MODEL_BYTES, "bytes"));
        }
        let document = Arc::new(document::parse(&source, keys)?);
        for key in ["title", "oeis"] {
            document.get(key).map(Item::text).transpose()?;
        }
        let edited = document.get("edited").map_or(Ok(&[][..]), Item::array)?;
        let edited = edited.iter().map(|key| key.text().map(str::to_owned)).collect::<Result<_>>()?;
        let model = Model { source, document, params: Params::new(), edited, folder: PathBuf::new(), keys };
        model.terms_command().map(|_| model)
    }

    /// Gives one of the model's `[params]` another value.
    pub fn with_param(mut self, name: &str, value: i64) -> Result<Model> {
        self.check_param(name)?;
        self.params.insert(name.to_owned(), value);
        Ok(self)
    }

    /// With `board.graph` in the place of the key `graph_file`. That is no edit, and every line stays where it was.
    pub fn holding_graph(self, graph_file: &Item, expression: &str) -> Result<Model> {
        let mut text = self.text().to_owned();
        text.replace_range(graph_file.span.clone(), &toml_edit::Value::from(expression).to_string());
        text.replace_range(graph_file.key_span.clone(), "graph");
        let source = Source::new(self.source.name(), &text);
        self.with_source(source)
    }

    fn with_source(self, source: Source) -> Result<Model> {
        let model = Model::from_source(source, self.keys)?;
        Ok(Model { params: self.params, edited: self.edited, folder: self.folder, ..model })
    }

    /// Edits one key, such as `stones.neighbours`. `value` is TOML, or else is taken as a string.
    pub fn with_key(mut self, key: &str, value: &str) -> Result<Model> {
        let refuse = |why: &dyn std::fmt::Display| Error::input(format!("cannot set `{key}`: {why}"));
        let mut document: toml_edit::DocumentMut = self.text().parse().map_err(|error| refuse(&error))?;
        let (table, name) = match key.split_once('.') {
            Some((table, name)) => (document.entry(table).or_insert(toml_edit::table()), name),
            None => (document.as_item_mut(), key),
        };
        let value: toml_edit::Value = value.parse().unwrap_or_else(|_| value.into());
        let table = table.as_table_like_mut().ok_or_else(|| refuse(&"that is not a table"))?;
        // A graph takes the place of the board that was there, and a lattice that of a graph.
        match key.strip_prefix("board.") {
            Some(name) if GRAPH_KEYS.contains(&name) => table.clear(),
            Some("size" | "radius" | "draw") => {
                for graph_key in GRAPH_KEYS {
                    table.remove(graph_key);
                }
            }
            _ => {}
        }
        *table.entry(name).or_insert(toml_edit::Item::None) = toml_edit::value(value);
        let source = Source::new(&format!("{} (with {key} set)", self.source.name()), &document.to_string());
        self.edited = self.edited.into_iter().chain([key.to_owned()]).unique().collect();
        self.with_source(source)
    }

    /// The model's `title`.
    pub fn title(&self) -> Option<&str> {
        self.document.get("title")?.text().ok()
    }

    /// The model's TOML.
    pub fn text(&self) -> &str {
        self.source.text()
    }

    /// The text with a record of the edits, for a folder that others will read.
    pub fn stored_text(&self) -> String {
        let mut document: toml_edit::DocumentMut = self.text().parse().expect("a model is valid TOML");
        if self.edited.is_empty() {
            return self.text().to_owned();
        }
        document["edited"] = toml_edit::value(toml_edit::Array::from_iter(&self.edited));
        document.to_string()
    }

    /// The command that gives the terms of the model's sequence, if it names one.
    pub fn terms_command(&self) -> Result<Option<&'static str>> {
        let choices = super::keys::TERMS.map(|command| (command, command));
        self.document.get("terms").map(|item| item.choice("command", &choices)).transpose()
    }

    /// The lines that pose the question. `terms` and `[requires]` only describe it, so adding them voids no checkpoint.
    pub fn posing_lines(&self) -> Vec<&str> {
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

    pub fn params(&self) -> &Params {
        &self.params
    }

    pub fn with_params(self, params: &Params) -> Result<Model> {
        params.iter().try_fold(self, |model, (name, &value)| model.with_param(name, value))
    }
}
