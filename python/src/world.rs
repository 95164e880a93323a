//! A world that is checked once, and can then be handed to anything.

use pyo3::prelude::*;

use crate::runtime::python_error;

#[pyclass(frozen, module = "sheepdog._native")]
pub struct World(pub sheepdog_env::World);

#[pymethods]
impl World {
    /// From the text of a world file.
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        sheepdog_env::World::parse("world", text).map(Self).map_err(python_error)
    }

    /// A preset, or else a file.
    #[staticmethod]
    fn named(name: &str) -> PyResult<Self> {
        sheepdog_env::World::named(name).map(Self).map_err(python_error)
    }

    #[staticmethod]
    fn presets() -> Vec<&'static str> {
        sheepdog_env::World::presets().map(|(name, _)| name).collect()
    }

    /// Itself as a map of a real field. It fails if the ground is drawn for each game.
    fn as_map(&self) -> PyResult<Self> {
        self.0.as_map().map(Self).map_err(python_error)
    }

    #[getter]
    fn tick_seconds(&self) -> f64 {
        self.0.tick_seconds().unwrap_or(0.0)
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.0.to_toml(),)
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    #[getter]
    fn label(&self) -> String {
        self.0.label()
    }

    #[getter]
    fn max_ticks(&self) -> u32 {
        self.0.max_ticks()
    }

    #[getter]
    fn observation(&self) -> &'static str {
        self.0.observation()
    }

    #[getter]
    fn is_default(&self) -> bool {
        self.0.is_default()
    }

    /// The names of the baselines worth comparing with.
    #[getter]
    fn baselines(&self) -> Vec<String> {
        sheepdog_agents::baselines(&self.0).iter().map(|it| it.name().to_owned()).collect()
    }
}
