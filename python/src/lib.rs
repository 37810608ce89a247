//! The module `quadrille._native`: the library's types, as far as the Python package needs them.
//!
//! `quadrille/_native.pyi` declares it, and the package gives it its public face.

mod call;
mod model;
mod options;
mod outcome;
mod sheet;
mod sweep;
mod values;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::model::{Model, Solutions, verify};
    #[pymodule_export]
    use crate::outcome::{Outcome, Solution, fit};
    #[pymodule_export]
    use crate::sheet::Sheet;
    #[pymodule_export]
    use crate::sweep::Sweep;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(_module: &Bound<PyModule>) -> PyResult<()> {
        quadrille_veripb::install();
        Ok(())
    }

    #[pyfunction]
    fn run_command(py: Python, program: PathBuf, arguments: Vec<OsString>) -> PyResult<u8> {
        crate::call::guarded(py, || Ok(quadrille::run_arguments(&program, arguments)))
    }
}
