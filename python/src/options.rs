//! Keyword arguments as the library's options.

use std::path::PathBuf;
use std::time::Duration;

use pyo3::conversion::FromPyObjectOwned;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use quadrille::{Number, Options, Source};

use crate::call::{bad_input, raise};

/// The options, and the function that is to hear of progress.
pub type Given<'py> = (Options, Option<Bound<'py, PyAny>>);

/// A value as a `T`, or else an error that says what `name` has to be.
pub fn read<'py, T: FromPyObjectOwned<'py>>(name: &str, value: &Bound<'py, PyAny>, form: &str) -> PyResult<T> {
    value.extract().map_err(|_| misfit(name, value, form))
}

fn misfit(name: &str, value: &Bound<PyAny>, form: &str) -> PyErr {
    bad_input(format!("`{name}` must be {form}, not {:.60}", format!("{value:?}")))
}

/// An integer, a `Fraction`, or text such as "3/5". A float is refused, since it is seldom the number that was meant.
fn target(value: &Bound<PyAny>) -> PyResult<Number> {
    if let Ok(whole) = value.extract::<i64>() {
        return Ok(whole.into());
    }
    value.to_string().parse().map_err(|_| misfit("target", value, "an integer or a Fraction"))
}

/// The package has left out those that are `None`, and refused those that the command does not take.
pub fn given<'py>(keywords: &Bound<'py, PyDict>) -> PyResult<Given<'py>> {
    let mut options = Options::new();
    let mut progress = None;
    for (name, value) in keywords {
        let name = &*name.extract::<String>()?;
        let value = &value;
        let text = || read::<String>(name, value, "a string");
        let count = || read::<u64>(name, value, "a natural number");
        let seconds = || {
            let form = "a number of seconds";
            Duration::try_from_secs_f64(read(name, value, form)?).map_err(|_| misfit(name, value, form))
        };
        let flag = |options: Options, set: fn(Options) -> Options| {
            read(name, value, "True or False").map(|is_set: bool| if is_set { set(options) } else { options })
        };
        options = match name {
            "engine" => options.engine(text()?.parse().map_err(raise)?),
            "solver" => options.solver(&text()?),
            "time_limit" => options.time_limit(seconds()?),
            "total_time" => options.total_time(seconds()?),
            "threads" => options.threads(read(name, value, "a natural number")?),
            "cubes" => options.cubes(read(name, value, "a natural number")?),
            "memory" => options.memory(read(name, value, "a number of bytes")?),
            "seed" => options.seed(count()?),
            "limit" => options.limit(count()?),
            "sample" => options.sample(read(name, value, "a natural number")?),
            "target" => options.target_number(target(value)?),
            "window" => options.window(&read::<Vec<u32>>(name, value, "the sides of a box, such as (5, 4)")?),
            "by" => options.by(&text()?),
            "for_all" => options.for_all(&text()?),
            "claim" => options.claim(&text()?),
            "proof" => options.proof(text()?.parse().map_err(raise)?),
            "count" => flag(options, Options::prove_count)?,
            "checkpoint" => options.checkpoint(read::<PathBuf>(name, value, "a path")?),
            "write_cnf" => options.write_cnf(read::<PathBuf>(name, value, "a path")?),
            "start_from" => options.start_from(Source::new("`start_from`", &text()?)),
            "no_symmetry" => flag(options, Options::no_symmetry)?,
            "up_to_symmetry" => flag(options, Options::up_to_symmetry)?,
            "discard_proofs" => flag(options, Options::discard_proofs)?,
            "list" => flag(options, Options::list)?,
            "progress" => {
                progress = Some(value.clone());
                options
            }
            _ => return Err(bad_input(format!("unknown option `{name}`"))),
        };
    }
    Ok((options, progress))
}

pub const INTEGER: &str = "an integer of 64 bits";
