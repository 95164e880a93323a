//! The vector environment. Python has checked the shape and range of the actions that it is given.

use anyhow::{Context, Result, ensure};
use numpy::{PyArray1, PyArray2, PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;
use sheepdog_env::rules::DOG_SPEED;
use sheepdog_env::{Action, EnvConfig, FieldSpec, VecEnv, built_in_observation};

use crate::game::Game;
use crate::python_error;

/// Far beyond any use, and about 8 GB.
const MAX_ROWS: usize = 1_000_000;

type Flags<'py> = Bound<'py, PyArray1<bool>>;

#[pyclass(module = "sheepdog._native")]
pub struct Fields(VecEnv);

#[pymethods]
impl Fields {
    #[new]
    fn new(
        count: usize,
        configuration: (usize, usize, Option<usize>),
        observation: &str,
        max_ticks: u32,
        auto_reset: bool,
    ) -> PyResult<Self> {
        let (dogs, sheep, black) = configuration;
        let build = || -> Result<VecEnv> {
            let mut spec = FieldSpec::new(dogs, sheep..=sheep)?;
            if let Some(black) = black {
                spec = spec.with_advanced(1.0, black..=black)?;
            }
            ensure!(count.saturating_mul(dogs) <= MAX_ROWS, "there may be {MAX_ROWS} dogs in all");
            let mut config = EnvConfig::default();
            config.observation = built_in_observation(observation).with_context(|| {
                format!("there is no observation {observation:?}; use \"v1\" or \"v2\"")
            })?;
            (config.max_ticks, config.auto_reset) = (max_ticks, auto_reset);
            VecEnv::new(config, vec![spec; count], 0)
        };
        build().map(Self).map_err(python_error)
    }

    /// The numbers for the dog, and in each slot.
    #[getter]
    fn row_shape(&self) -> (usize, usize) {
        (self.0.shape().dog, self.0.shape().slot)
    }

    fn reset(&mut self, py: Python<'_>, seed: u64) {
        py.detach(|| self.0.reset(seed));
    }

    fn reset_each(&mut self, seeds: Vec<u64>) -> PyResult<()> {
        self.0.reset_each(&seeds).map_err(python_error)
    }

    fn place(&mut self, games: Vec<PyRef<'_, Game>>) -> PyResult<()> {
        self.0.place(games.iter().map(|game| game.0.clone()).collect()).map_err(python_error)
    }

    /// Three columns are spots; two are raw moves, as parts of the dog's speed.
    fn step(&mut self, py: Python<'_>, actions: PyReadonlyArray2<'_, f32>) -> PyResult<()> {
        let (actions, speed) = (actions.as_array(), DOG_SPEED as f32);
        let actions = actions.rows().into_iter().map(|row| match row.len() {
            3 => Action::Spot {
                candidate: row[0] as u8,
                angle: row[1] as u8,
                distance: row[2] as u8,
            },
            _ => Action::Move { dx: row[0] * speed, dy: row[1] * speed },
        });
        let actions: Vec<_> = actions.collect();
        py.detach(|| self.0.step(&actions)).map_err(python_error)
    }

    fn observations<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f32>> {
        self.0.observations().to_pyarray(py)
    }

    fn final_observation<'py>(&self, py: Python<'py>, row: usize) -> Bound<'py, PyArray1<f32>> {
        self.0.final_observations().row(row).to_pyarray(py)
    }

    /// Rewards, terminated and truncated.
    fn results<'py>(&self, py: Python<'py>) -> (Bound<'py, PyArray1<f32>>, Flags<'py>, Flags<'py>) {
        (
            self.0.rewards().to_pyarray(py),
            self.0.terminated().to_pyarray(py),
            self.0.truncated().to_pyarray(py),
        )
    }

    /// The ticks and score of each game that the last step ended, in field order.
    fn episodes(&self) -> Vec<(u32, i32)> {
        self.0.episodes().map(|game| (game.ticks, game.score)).collect()
    }

    fn games(&self) -> Vec<Game> {
        self.0.fields().cloned().map(Game).collect()
    }
}
