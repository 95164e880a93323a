//! Any dog that can play: one that the command line knows, or a Python policy.

use anyhow::Result;
use numpy::ndarray::ArrayView2;
use numpy::{PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;
use sheepdog_agents::{Player, Turn};

use sheepdog_env::{Field, Point};

use crate::actions;
use crate::game::array;
#[cfg(feature = "learned")]
pub use crate::learned::Source;
use crate::runtime::python_error;
#[cfg(not(feature = "learned"))]
pub use crate::unlearned::Source;
use crate::world::World;

/// The bytes of each dog file, by the name that it was loaded under.
pub type Files = std::collections::BTreeMap<String, Vec<u8>>;

#[pyclass(frozen, module = "sheepdog._native")]
pub struct Dog {
    pub player: Player,
    /// Absent for a Python policy.
    pub source: Option<Source>,
}

#[pymethods]
impl Dog {
    /// `play` is "sampled", "greedy" or anything else for the default. With `files`, none is read.
    #[new]
    fn new(py: Python<'_>, source: &str, play: &str, files: Option<Files>) -> PyResult<Self> {
        let load = || {
            let source = Source::new(source, files)?;
            Ok(Self { player: source.player(play)?, source: Some(source) })
        };
        py.detach(load).map_err(python_error)
    }

    /// `policy(observations, dogs, seed, tick)` must return checked actions.
    #[staticmethod]
    fn from_policy(
        name: &str,
        observation: &str,
        world: &World,
        scale: (f64, u32),
        is_velocity: bool,
        policy: Py<PyAny>,
    ) -> PyResult<Self> {
        let observation = actions::observation(observation, &world.0).map_err(python_error)?;
        let scale =
            actions::scale(&world.0, scale).map_err(python_error)?.for_observation(&*observation);
        let choose = move |Turn { observations, dogs, seed, game, .. }: Turn<'_>| {
            let rows = ArrayView2::from_shape(
                (dogs.len(), observations.len() / dogs.len()),
                observations,
            )?;
            Python::attach(|py| -> Result<_> {
                let chosen =
                    policy.bind(py).call1((rows.to_pyarray(py), dogs, seed, game.tick()))?;
                let chosen: PyReadonlyArray2<'_, f32> = chosen.extract()?;
                let action = |(row, &dog)| {
                    actions::from_row(row, is_velocity, actions::stride(game, dog, scale))
                };
                Ok(chosen.as_array().rows().into_iter().zip(dogs).map(action).collect())
            })
        };
        Ok(Self { player: Player::from_policy(name, observation, scale, choose), source: None })
    }

    /// `function(dog, dogs, sheep)` must return a position. An animal that the dog does not perceive is NaN.
    #[staticmethod]
    fn from_function(name: &str, function: Py<PyAny>) -> Self {
        let decide = move |field: &Field, dog: usize| {
            let seen = |all: &[Point], is_seen: &dyn Fn(usize) -> bool| {
                Vec::from_iter(
                    all.iter()
                        .enumerate()
                        .map(|(it, &at)| if is_seen(it) { at } else { at * f64::NAN }),
                )
            };
            let dogs = seen(field.dogs(), &|it| field.is_at_work(it) || field.has_stopped(it));
            let sheep = seen(field.sheep(), &|it| field.last_seen(it) == Some(0));
            let position = Python::attach(|py| {
                function
                    .bind(py)
                    .call1((dog, array(py, &dogs), array(py, &sheep)))?
                    .extract::<[f64; 2]>()
            })?;
            Ok(Point::from(position).into())
        };
        Self { player: Player::from_function(name, decide), source: None }
    }

    fn named(&self, name: &str) -> Self {
        Self { player: self.player.clone().named(name), source: self.source.clone() }
    }

    /// The files and runs that it was read from.
    pub fn inputs(&self) -> Vec<std::path::PathBuf> {
        self.source.iter().flat_map(Source::inputs).collect()
    }

    fn files(&self) -> PyResult<Files> {
        self.source.as_ref().map_or(Ok(Files::new()), Source::files).map_err(python_error)
    }

    /// The name of the same dog without its search.
    #[staticmethod]
    fn network_alone(source: &str) -> &str {
        Source::network_alone(source)
    }

    /// A name for a run's folder that cannot be taken for another kind of dog.
    #[cfg(feature = "learned")]
    #[staticmethod]
    fn path_to(folder: std::path::PathBuf) -> String {
        sheepdog::dogs::path_to(&folder)
    }

    /// The world that the learned ones among `dogs` trained in, or else the default one.
    #[staticmethod]
    fn world_of(dogs: Vec<PyRef<'_, Self>>) -> PyResult<World> {
        Source::world_of(dogs.iter().filter_map(|dog| dog.source.as_ref()))
            .map(World)
            .map_err(python_error)
    }
}
