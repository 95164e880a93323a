//! Writing files under the command line's rules.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use pyo3::prelude::*;
use sheepdog_env::io::{Output, Outputs};

use crate::runtime::python_error;

/// For a call that reads `inputs`.
pub fn outputs(inputs: impl IntoIterator<Item = PathBuf>, force: bool) -> Outputs {
    #[cfg(feature = "learned")]
    return sheepdog_train::outputs(inputs, force);
    #[cfg(not(feature = "learned"))]
    Outputs::new(inputs, force)
}

fn checked(file: &Path, kind: &str, inputs: Vec<PathBuf>, force: bool) -> Result<Output> {
    let kind = match kind {
        "results" => Output::Results,
        "table" => Output::Table,
        "report" => Output::Report,
        "replay" => Output::Replay,
        _ => bail!("{kind:?} is no kind of output"),
    };
    if kind != Output::Results {
        kind.check_ending(file)?;
    }
    outputs(inputs, force).add(file, kind).map(|()| kind)
}

/// Fails if writing `file` would lose anything.
#[pyfunction]
pub fn check_output(file: PathBuf, kind: &str, inputs: Vec<PathBuf>, force: bool) -> PyResult<()> {
    checked(&file, kind, inputs, force).map(drop).map_err(python_error)
}

#[pyfunction]
pub fn write_output(
    file: PathBuf,
    kind: &str,
    inputs: Vec<PathBuf>,
    force: bool,
    bytes: &[u8],
) -> PyResult<()> {
    checked(&file, kind, inputs, force)
        .and_then(|kind| kind.write(&file, bytes))
        .map_err(python_error)
}

/// Each figure is a file's name and its SVG.
#[pyfunction]
pub fn write_figures(
    folder: PathBuf,
    figures: Vec<(String, String)>,
    inputs: Vec<PathBuf>,
    force: bool,
) -> PyResult<()> {
    outputs(inputs, force).write_into(&folder, Output::Figure, &figures).map_err(python_error)
}
