//! Opening models, and setting their parameters.

mod graph_file;
pub mod library;
mod named_graph;
mod sweep;

use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use quadrille_model::diagnostic::{Error, Result, Source};
use quadrille_model::ir::Key;
use quadrille_model::lang::{self, keys};
use quadrille_model::problem::{KEYS, parse_model};

pub use sweep::Sweep;

/// A model file, with any parameters that have been set.
#[derive(Clone, Debug)]
pub struct Model(pub(crate) lang::Model);

impl Model {
    /// Reads a model from TOML text. `name` stands for the file in error messages.
    /// A `graph_file` is looked for in the current directory.
    pub fn parse(name: &str, text: &str) -> Result<Model> {
        graph_file::load(parse_model(Source::new(name, text))?, &[Path::new("")]).map(Model)
    }

    /// Reads a model file. The model then holds the graph of its `graph_file`, and no longer needs that.
    pub fn open(path: impl AsRef<Path>) -> Result<Model> {
        let mut model = parse_model(Source::read(path.as_ref())?)?;
        let folder = path.as_ref().parent().unwrap_or(Path::new(""));
        model.folder = folder.to_owned();
        graph_file::load(model, &[folder]).map(Model)
    }

    /// One of the models that come with Quadrille, by its A-number or name.
    pub fn built_in(name: &str) -> Result<Model> {
        Model::parse(name, library::built_in(name)?)
    }

    /// A file, or else a built-in model of that name.
    pub fn find(name: impl AsRef<Path>) -> Result<Model> {
        let path = name.as_ref();
        let file = name.as_ref().with_extension("toml");
        let Some(name) = path.to_str().filter(|name| !path.is_file() && !name.contains(['.', '/', '\\'])) else {
            return Model::open(path);
        };
        Model::built_in(name).map_err(|error| {
            if file.is_file() {
                Error::input(format!("{name} is not a built-in model; did you mean {}?", file.display()))
            } else {
                error
            }
        })
    }

    /// The names that [`built_in`](Model::built_in) takes.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        library::built_in_names()
    }

    /// The JSON Schema of a model file.
    pub fn schema() -> String {
        format!("{:#}", keys::schema(&KEYS))
    }

    /// The model's `title`.
    pub fn title(&self) -> Option<&str> {
        self.0.title()
    }

    /// The model's TOML.
    pub fn text(&self) -> &str {
        self.0.text()
    }

    /// Gives one of the model's `[params]` another value.
    pub fn with_param(self, name: &str, value: i64) -> Result<Model> {
        self.0.with_param(name, value).map(Model)
    }

    /// Edits one key, such as `stones.neighbours`. `value` is TOML, or else is taken as a string.
    pub fn with_key(self, key: &str, value: &str) -> Result<Model> {
        let folder = self.0.folder.clone();
        // A path on a command line is often one that the shell has completed.
        graph_file::load(self.0.with_key(key, value)?, &[&folder, Path::new("")]).map(Model)
    }

    /// Makes a graph the board. Its vertices are the ends of the edges, and any others in `vertices`.
    ///
    /// ```
    /// let triangle = [(0, 1), (1, 2), (2, 0)];
    /// let model = quadrille::Model::built_in("maximal-independent")?.with_graph([3], triangle)?;
    /// assert_eq!(quadrille::count(&model, &quadrille::Options::new())?.value().as_deref(), Some("3"));
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    pub fn with_graph<V: Into<Key>>(
        self,
        vertices: impl IntoIterator<Item = V>,
        edges: impl IntoIterator<Item = (V, V)>,
    ) -> Result<Model> {
        let mut graph = named_graph::Named::new(vertices.into_iter().map(Into::into));
        for (a, b) in edges {
            graph.join(a.into(), b.into())?;
        }
        self.with_key("board.graph", &graph.expression()?)
    }

    /// Edits one key by `TABLE.KEY=VALUE`, as `--set` does.
    pub fn with_edit(self, edit: &str) -> Result<Model> {
        let (key, value) =
            edit.split_once('=').ok_or_else(|| Error::input(format!("--set {edit}: write TABLE.KEY=VALUE")))?;
        self.with_key(key.trim(), value.trim())
    }
}

/// All that a model is made from.
#[derive(Serialize, Deserialize)]
struct Parts {
    name: String,
    text: String,
    edited: Vec<String>,
    params: Vec<(String, i64)>,
}

impl Serialize for Model {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let parts = Parts {
            name: self.0.source.name().to_owned(),
            text: self.text().to_owned(),
            edited: self.0.edited.clone(),
            params: self.0.params.clone().into_iter().collect(),
        };
        parts.serialize(out)
    }
}

impl<'de> Deserialize<'de> for Model {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Model, D::Error> {
        let Parts { name, text, edited, params } = Parts::deserialize(input)?;
        let Model(mut model) = Model::parse(&name, &text).map_err(de::Error::custom)?;
        model.edited = edited;
        model.with_params(&params.into_iter().collect()).map(Model).map_err(de::Error::custom)
    }
}
