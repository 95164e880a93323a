//! Any dog that can play: one that the command line knows, or a Python policy.

use anyhow::Result;
use numpy::ndarray::ArrayView2;
use numpy::{PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;
use sheepdog_agents::{Player, Turn};

use crate::actions;
#[cfg(feature = "learned")]
pub use crate::learned::metrics_of;
#[cfg(feature = "learned")]
use crate::learned::{find, network_alone, world_of};
use crate::runtime::python_error;
use crate::world::World;

#[pyclass(frozen, module = "sheepdog._native")]
pub struct Dog {
    pub player: Player,
    /// What the command line would call it, unless it is a Python policy.
    pub source: Option<String>,
}

#[pymethods]
impl Dog {
    /// `play` is "sampled", "greedy" or anything else for the default.
    #[new]
    fn new(py: Python<'_>, name: &str, source: String, play: &str) -> PyResult<Self> {
        let player = py.detach(|| find(name, &source, play)).map_err(python_error)?;
        Ok(Self { player, source: Some(source) })
    }

    /// `policy(observations, dogs, seed, tick)` must return checked actions.
    #[staticmethod]
    fn from_policy(name: &str, observation: &str, policy: Py<PyAny>) -> PyResult<Self> {
        let choose = move |Turn { observations, dogs, seed, game, .. }: Turn<'_>| {
            let rows = ArrayView2::from_shape(
                (dogs.len(), observations.len() / dogs.len()),
                observations,
            )?;
            Python::attach(|py| -> Result<_> {
                let chosen =
                    policy.bind(py).call1((rows.to_pyarray(py), dogs, seed, game.tick()))?;
                let chosen: PyReadonlyArray2<'_, f32> = chosen.extract()?;
                Ok(chosen
                    .as_array()
                    .rows()
                    .into_iter()
                    .zip(dogs)
                    .map(|(row, &dog)| actions::from_row(row, game, dog))
                    .collect())
            })
        };
        let observation = actions::observation(observation).map_err(python_error)?;
        Ok(Self { player: Player::from_policy(name, observation, choose), source: None })
    }

    fn named(&self, name: &str) -> Self {
        Self { player: self.player.clone().named(name), source: self.source.clone() }
    }

    /// The same dog without its search.
    #[staticmethod]
    fn network_alone(source: &str) -> &str {
        network_alone(source)
    }

    /// The world that the learned ones among `sources` trained in, or else the default one.
    #[staticmethod]
    fn world_of(sources: Vec<String>) -> PyResult<World> {
        let world = world_of(sources.iter().map(String::as_str)).map_err(python_error)?;
        Ok(World(world.unwrap_or_default()))
    }
}

#[cfg(not(feature = "learned"))]
fn find(name: &str, source: &str, _: &str) -> Result<Player> {
    let missing = || {
        anyhow::anyhow!("{source:?} is no baseline, and this build of sheepdog has no other dogs")
    };
    sheepdog_agents::baseline(source).map(|dog| dog.named(name)).ok_or_else(missing)
}

#[cfg(not(feature = "learned"))]
fn world_of<'a>(_: impl Iterator<Item = &'a str>) -> Result<Option<sheepdog_env::World>> {
    Ok(None)
}

#[cfg(not(feature = "learned"))]
fn network_alone(source: &str) -> &str {
    source
}

#[cfg(not(feature = "learned"))]
pub fn metrics_of(_: &str) -> Option<std::path::PathBuf> {
    None
}
