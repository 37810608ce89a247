//! Models, and the questions that can be asked of them.

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use quadrille::{Key, Options};

use crate::call::{POLL, bad_input, guarded, interruptible, raise};
use crate::options::{INTEGER, given, read};
use crate::outcome::{Outcome, Solution};
use crate::values::all;

#[pyclass(frozen, module = "quadrille._native")]
pub struct Model(pub quadrille::Model);

type Keywords<'a, 'py> = &'a Bound<'py, PyDict>;

impl Model {
    fn made(
        py: Python,
        make: impl FnOnce() -> quadrille::Result<quadrille::Model> + Send + 'static,
    ) -> PyResult<Model> {
        interruptible(py, (Options::new(), None), |_| make()).map(Model)
    }

    fn ask(
        &self,
        options: Keywords,
        question: impl FnOnce(&quadrille::Model, &Options) -> quadrille::Result<quadrille::Outcome> + Send + 'static,
    ) -> PyResult<Outcome> {
        let model = self.0.clone();
        interruptible(options.py(), given(options)?, move |options| question(&model, options)).map(Outcome)
    }
}

fn vertex(value: &Bound<PyAny>) -> PyResult<Key> {
    if value.is_instance_of::<PyTuple>() {
        return Ok(Key::Tuple(vertices_in(value)?.into()));
    }
    let name = value.extract().map(Key::Int).or_else(|_| value.extract::<String>().map(|text| text.as_str().into()));
    name.map_err(|_| bad_input(format!("a vertex is an integer, a string or a tuple of these, not {value:?}")))
}

fn vertices_in(list: &Bound<PyAny>) -> PyResult<Vec<Key>> {
    let items = list.try_iter().map_err(|_| bad_input(format!("an edge is a pair of vertices, not {list:?}")))?;
    items.map(|item| vertex(&item?)).collect()
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn find(name: &Bound<PyAny>) -> PyResult<Model> {
        let path: PathBuf = read("model", name, "a built-in name or a path")?;
        Model::made(name.py(), || quadrille::Model::find(path))
    }

    #[staticmethod]
    fn parse(name: &Bound<PyAny>, text: &Bound<PyAny>) -> PyResult<Model> {
        let [own, toml]: [String; 2] = [read("name", name, "a string")?, read("text", text, "a string of TOML")?];
        Model::made(text.py(), move || quadrille::Model::parse(&own, &toml))
    }

    #[staticmethod]
    fn built_in() -> PyResult<Vec<(&'static str, Option<String>)>> {
        let title = |name| Ok(quadrille::Model::built_in(name).map_err(raise)?.title().map(str::to_owned));
        all(quadrille::Model::built_in_names(), |name| title(name).map(|title| (name, title)))
    }

    #[staticmethod]
    fn restore(saved: &str) -> PyResult<Model> {
        serde_json::from_str(saved).map(Model).map_err(|error| bad_input(error.to_string()))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        let saved = serde_json::to_string(&self.0).map_err(|error| bad_input(error.to_string()))?;
        Ok((py.import("quadrille._model")?.getattr("restore_model")?, (saved,)))
    }

    #[getter]
    fn text(&self) -> &str {
        self.0.text()
    }

    #[getter]
    fn title(&self) -> Option<&str> {
        self.0.title()
    }

    fn has_param(&self, name: &str) -> bool {
        self.0.clone().with_param(name, 0).is_ok()
    }

    fn with_param(&self, name: &Bound<PyAny>, value: &Bound<PyAny>) -> PyResult<Model> {
        let name: String = read("params", name, "keyed by strings")?;
        self.0.clone().with_param(&name, read(&name, value, INTEGER)?).map(Model).map_err(raise)
    }

    fn with_key(&self, key: &Bound<PyAny>, value: &Bound<PyAny>) -> PyResult<Model> {
        let (model, [own, text]): (_, [String; 2]) =
            (self.0.clone(), [read("key", key, "a string")?, read("value", value, "a string")?]);
        Model::made(key.py(), move || model.with_key(&own, &text))
    }

    fn with_graph(&self, vertices: &Bound<PyAny>, edges: &Bound<PyAny>) -> PyResult<Model> {
        let names = vertices_in(vertices)?;
        let mut pairs = Vec::new();
        for edge in edges.try_iter().map_err(|_| bad_input("a graph is a list of pairs, or a networkx graph"))? {
            let edge = edge?;
            let [a, b] = vertices_in(&edge)?
                .try_into()
                .map_err(|_| bad_input(format!("an edge is a pair of vertices, not {edge:?}")))?;
            pairs.push((a, b));
        }
        let model = self.0.clone();
        Model::made(edges.py(), move || model.with_graph(names, pairs))
    }

    fn solve(&self, options: Keywords) -> PyResult<Outcome> {
        self.ask(options, quadrille::solve)
    }

    fn count(&self, options: Keywords) -> PyResult<Outcome> {
        self.ask(options, quadrille::count)
    }

    fn prove(&self, directory: &Bound<PyAny>, options: Keywords) -> PyResult<Outcome> {
        let directory: PathBuf = read("directory", directory, "a path")?;
        self.ask(options, |model, options| quadrille::prove(model, options, directory))
    }

    fn check(&self, board: &Bound<PyAny>, options: Keywords) -> PyResult<Outcome> {
        let board: String = read("board", board, "a string, a witness, a result or nested lists")?;
        self.ask(options, move |model, _| quadrille::check(model, &board))
    }

    fn decode(&self, answer: &Bound<PyAny>, options: Keywords) -> PyResult<Outcome> {
        let answer: String = read("answer", answer, "a string")?;
        self.ask(options, move |model, options| quadrille::decode(model, options, &answer))
    }

    fn encode(&self, options: Keywords) -> PyResult<String> {
        let model = self.0.clone();
        let mut cnf = Vec::new();
        interruptible(options.py(), given(options)?, move |options| {
            quadrille::write_dimacs(&model, options, &mut cnf).map(|()| String::from_utf8_lossy(&cnf).into_owned())
        })
    }

    fn encode_opb(&self, is_numbered: bool, options: Keywords) -> PyResult<String> {
        let model = self.0.clone();
        let mut opb = Vec::new();
        interruptible(options.py(), given(options)?, move |options| {
            let write = if is_numbered { quadrille::write_numbered_opb } else { quadrille::write_opb };
            write(&model, options, &mut opb).map(|()| String::from_utf8_lossy(&opb).into_owned())
        })
    }

    fn solutions(&self, options: Keywords) -> PyResult<Solutions> {
        Ok(Solutions(Mutex::new(Some(quadrille::solutions(&self.0, &given(options)?.0)))))
    }
}

#[pyfunction]
pub fn verify(directory: &Bound<PyAny>, options: Keywords) -> PyResult<Outcome> {
    let directory: PathBuf = read("directory", directory, "a path")?;
    interruptible(options.py(), given(options)?, |options| quadrille::verify(directory, options)).map(Outcome)
}

/// It holds nothing once Ctrl-C has ended the search.
#[pyclass(frozen, module = "quadrille._native")]
pub struct Solutions(Mutex<Option<quadrille::Solutions>>);

#[pymethods]
impl Solutions {
    fn next(&self, py: Python) -> PyResult<Option<Solution>> {
        let mut own = self.0.try_lock().map_err(|_| bad_input("two threads are reading the same solutions"))?;
        let mut solutions = own.take().ok_or_else(|| bad_input("the search for solutions was interrupted"))?;
        while !guarded(py, || Ok(solutions.wait(POLL)))? {
            py.check_signals()?;
        }
        own.insert(solutions).next().transpose().map(|found| found.map(Solution)).map_err(raise)
    }
}
