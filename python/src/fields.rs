//! The vector environment, on which all three of Python's are built.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;
use sheepdog_env::io::nearest;
use sheepdog_env::{EnvConfig, FieldSpec, Restart, RowShape, Scale, TreeReward, VecEnv};

use crate::actions;
use crate::game::Game;
use crate::runtime::{detached, python_error};
use crate::world::World;

/// Far beyond any use.
const MAX_ROWS: usize = 1_000_000;
/// So few are stepped on the calling thread.
const FEW_ROWS: usize = 64;

type Flags<'py> = Bound<'py, PyArray1<bool>>;
type Range = (usize, usize);

#[derive(FromPyObject)]
pub struct Settings<'py> {
    count: usize,
    dogs: usize,
    sheep: Range,
    black: Option<Range>,
    world: PyRef<'py, World>,
    observation: String,
    reward: BTreeMap<String, f64>,
    scale: (f64, u32),
    max_ticks: u32,
    max_steps: u32,
    with_state: bool,
    auto_reset: bool,
}

#[pyclass(module = "sheepdog._native")]
pub struct Fields {
    pub env: VecEnv,
    pub scale: Scale,
    pub has_requests: bool,
    reward: Arc<TreeReward>,
}

/// About the bytes that an environment with these settings needs.
#[pyfunction]
pub fn bytes_needed(settings: Settings<'_>) -> PyResult<f64> {
    let width = RowShape::new(
        &*actions::observation(&settings.observation, &settings.world.0).map_err(python_error)?,
        true,
    )
    .width();
    // Python holds one more copy of the observations.
    let each =
        settings.spec().map_err(python_error)?.bytes(width) + (4 * width * settings.dogs) as f64;
    Ok(each * settings.count as f64)
}

fn reward(world: &World, weights: &BTreeMap<String, f64>) -> Result<TreeReward> {
    let mut all: BTreeMap<String, f64> =
        serde_json::from_value(serde_json::to_value(TreeReward::for_world(&world.0))?)?;
    for (key, &weight) in weights {
        let hint = nearest(key, all.keys(), |it| it).cloned().unwrap_or_default();
        let (least, most) = match &**key {
            "own" | "searchers" => (0.0, 1.0),
            "small_flock" => (1.0, 1e6),
            _ => (0.0, 1e6),
        };
        *all.get_mut(key).with_context(|| {
            format!("there is no reward weight {key:?}; did you mean {hint:?}?")
        })? = weight;
        ensure!(
            (least..=most).contains(&weight),
            "the reward weight {key:?} must be from {least} to {most}, not {weight}"
        );
    }
    Ok(serde_json::from_value(serde_json::to_value(all)?)?)
}

impl Settings<'_> {
    fn spec(&self) -> Result<FieldSpec> {
        let mut spec = FieldSpec::new(&self.world.0, self.dogs, self.sheep.0..=self.sheep.1)?;
        if let Some((least, most)) = self.black {
            spec = spec.with_advanced(1.0, least..=most)?;
        }
        Ok(spec)
    }

    fn parts(&self) -> Result<(EnvConfig, Vec<FieldSpec>, Arc<TreeReward>)> {
        let spec = self.spec()?;
        spec.check_unsolved()?;
        ensure!(
            self.count.saturating_mul(self.dogs) <= MAX_ROWS,
            "there may be {MAX_ROWS} dogs in all"
        );
        let (mut config, reward) =
            (EnvConfig::for_world(&self.world.0), Arc::new(reward(&self.world, &self.reward)?));
        (config.scale, config.max_steps) =
            (actions::scale(&self.world.0, self.scale)?, self.max_steps);
        (config.observation, config.reward) =
            (actions::observation(&self.observation, &self.world.0)?, reward.clone());
        (config.max_ticks, config.with_state, config.auto_reset) =
            (self.max_ticks, self.with_state, self.auto_reset);
        Ok((config, vec![spec; self.count], reward))
    }
}

impl Fields {
    fn run(
        &mut self,
        py: Python<'_>,
        work: impl FnOnce(&mut VecEnv) -> Result<()> + Send,
    ) -> PyResult<()> {
        match self.env.rows() {
            ..=FEW_ROWS => py.detach(|| work(&mut self.env)).map_err(python_error),
            _ => detached(py, || work(&mut self.env)),
        }
    }
}

#[pymethods]
impl Fields {
    #[new]
    fn new(py: Python<'_>, settings: Settings<'_>) -> PyResult<Self> {
        let (config, specs, reward) = settings.parts().map_err(python_error)?;
        let is_small = settings.count * settings.dogs <= FEW_ROWS;
        let scale = config.scale.for_observation(&*config.observation);
        let has_requests = config.observation.extras().requests;
        let build = || VecEnv::new(config, specs, 0);
        let env = if is_small { build().map_err(python_error) } else { detached(py, build) };
        Ok(Self { env: env?, scale, has_requests, reward })
    }

    /// For each field: a seed, true for the next game, or false to leave it alone.
    fn restart(
        &mut self,
        py: Python<'_>,
        which: Vec<bool>,
        seeds: Vec<Option<u64>>,
    ) -> PyResult<()> {
        let how = |(is_wanted, seed): (bool, Option<u64>)| {
            if is_wanted { seed.map_or(Restart::Next, Restart::Seed) } else { Restart::No }
        };
        let fields: Vec<_> = which.into_iter().zip(seeds).map(how).collect();
        self.run(py, |env| env.restart(&fields))
    }

    fn place(&mut self, py: Python<'_>, games: Vec<PyRef<'_, Game>>) -> PyResult<()> {
        let games = games.iter().map(|game| game.field.clone()).collect();
        self.run(py, |env| env.place(games))
    }

    fn step(
        &mut self,
        py: Python<'_>,
        actions: PyReadonlyArray2<'_, f32>,
        is_velocity: bool,
    ) -> PyResult<()> {
        let (given, dogs) = (
            actions.as_array(),
            self.env
                .fields()
                .flat_map(|field| (0..field.dogs().len()).map(move |dog| (field, dog))),
        );
        let actions: Vec<_> = given
            .rows()
            .into_iter()
            .zip(dogs)
            .map(|(row, (field, dog))| {
                actions::from_row(row, is_velocity, actions::stride(field, dog, self.scale))
            })
            .collect();
        self.run(py, |env| env.step(&actions))
    }

    fn save(&self) -> PyResult<String> {
        serde_json::to_string(&self.env.snapshot()).map_err(|error| python_error(error.into()))
    }

    fn restore(&mut self, py: Python<'_>, saved: &str) -> PyResult<()> {
        self.run(py, |env| env.restore(serde_json::from_str(saved)?))
    }

    fn observations<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f32>> {
        self.env.observations().to_pyarray(py)
    }

    /// The buffer itself, read-only, which every step overwrites.
    fn observation_buffer<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let fields = this.try_borrow()?;
        // SAFETY: the array keeps `this` alive, and an environment never moves or resizes its buffers.
        let array = unsafe {
            PyArray2::borrow_from_array(&fields.env.observations(), this.clone().into_any())
        };
        array.try_readwrite()?.make_nonwriteable();
        Ok(array)
    }

    fn final_observations<'py>(
        &self,
        py: Python<'py>,
        rows: Vec<usize>,
    ) -> Bound<'py, PyArray2<f32>> {
        self.env.final_observations().select(numpy::ndarray::Axis(0), &rows).to_pyarray(py)
    }

    /// Rewards, terminated and truncated.
    fn results<'py>(&self, py: Python<'py>) -> (Bound<'py, PyArray1<f32>>, Flags<'py>, Flags<'py>) {
        (
            self.env.rewards().to_pyarray(py),
            self.env.terminated().to_pyarray(py),
            self.env.truncated().to_pyarray(py),
        )
    }

    /// The ticks and score of each game that the last step ended, in field order.
    fn episodes(&self) -> Vec<(u32, i32)> {
        self.env.episodes().map(|game| (game.ticks, game.score)).collect()
    }

    /// The ticks in a step of each field.
    fn repeats(&self) -> Vec<u32> {
        self.env.fields().map(|field| self.scale.repeat(field)).collect()
    }

    fn ticks(&self) -> Vec<u32> {
        self.env.fields().map(|field| field.tick()).collect()
    }

    fn states<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f32>> {
        numpy::ndarray::Array2::from(
            self.env.fields().map(sheepdog_env::global_state).collect::<Vec<_>>(),
        )
        .to_pyarray(py)
    }

    fn games(&self) -> Vec<Game> {
        self.env
            .fields()
            .map(|field| Game {
                field: field.clone(),
                reward: Arc::clone(&self.reward),
                scale: self.scale,
            })
            .collect()
    }
}
