//! `sheepdog._native`: the vector environment and the suites, for the Python classes to wrap.

mod fields;
mod game;

use std::path::PathBuf;

use game::Game;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use sheepdog_env::{Action, MAX_CANDIDATES, STATE_SIZE, rules};
use sheepdog_eval::{Outcome, Results, Suite, Trial};

fn python_error(error: anyhow::Error) -> PyErr {
    let message = format!("{error:#}");
    if error.is::<std::io::Error>() {
        PyOSError::new_err(message)
    } else {
        PyValueError::new_err(message)
    }
}

/// The named games of a built-in suite, or of a layouts file.
#[pyfunction]
fn suite(source: PathBuf, trials: Option<usize>, seed: u64) -> PyResult<Vec<(String, Game)>> {
    let suite = match source.to_str().filter(|name| Suite::NAMES.contains(name) || !source.exists())
    {
        Some(name) => Suite::named(name, trials, seed),
        None => Suite::read(&source, trials),
    };
    let suite = suite.map_err(python_error)?;
    Ok(suite
        .trials()
        .iter()
        .map(|trial| (trial.name().to_owned(), Game(trial.field().clone())))
        .collect())
}

/// Writes the CSV of `sheepdog eval` from each trial's name, start and end.
#[pyfunction]
fn write_results(
    file: PathBuf,
    player: &str,
    games: Vec<(String, PyRef<'_, Game>, PyRef<'_, Game>)>,
    max_ticks: u32,
) -> PyResult<()> {
    // No action of the gym becomes an illegal move.
    let outcomes = games.iter().map(|(trial, start, end)| {
        Outcome::at(trial, player, &end.0, 0)
            .played_on(&Trial::new(trial, start.0.clone()), max_ticks)
    });
    Results::new(outcomes.collect())
        .and_then(|results| results.write_csv(file))
        .map_err(python_error)
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<fields::Fields>()?;
    module.add_class::<Game>()?;
    module.add_function(wrap_pyfunction!(suite, module)?)?;
    module.add_function(wrap_pyfunction!(write_results, module)?)?;
    module.add("SPOT_CHOICES", (MAX_CANDIDATES, Action::ANGLES.len(), Action::DISTANCES.len()))?;
    module.add("STATE_SIZE", STATE_SIZE)?;
    module.add("MAX_TICKS", rules::DEFAULT_MAX_TICKS)?;
    module.add("FIELD_SIZE", rules::FIELD_SIZE)?;
    module.add("FENCE_X", rules::FENCE_X)?;
    module.add("GATE", (rules::GATE_LOW, rules::GATE_HIGH))
}
