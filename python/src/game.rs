//! One position of a game, for users who want more than the observation.

use std::collections::BTreeMap;
use std::sync::Arc;

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::prelude::*;
use sheepdog_env::{Field, Point, Scale, Scene, Task, TreeReward, global_state};
use sheepdog_eval::Suite;

use crate::runtime::{python_error, show_warnings};
use crate::world::World;

/// A copy of a field at one tick.
#[pyclass(frozen, module = "sheepdog._native")]
pub struct Game {
    pub field: Field,
    pub reward: Arc<TreeReward>,
    pub scale: Scale,
}

#[derive(serde::Deserialize)]
struct Saved(Field, TreeReward, #[serde(default)] Scale);

impl From<Field> for Game {
    fn from(field: Field) -> Self {
        Self {
            reward: Arc::new(TreeReward::for_world(field.world())),
            field,
            scale: Scale::default(),
        }
    }
}

#[pymethods]
impl Game {
    #[new]
    #[pyo3(signature = (dogs, sheep, black=None))]
    fn new(dogs: usize, sheep: Vec<[f64; 2]>, black: Option<usize>) -> PyResult<Self> {
        let sheep = sheep.into_iter().map(Point::from).collect();
        Field::with_sheep(&Default::default(), Task::with_black(black), dogs, sheep, 0)
            .map(Self::from)
            .map_err(python_error)
    }

    /// From one line of a layouts file.
    #[staticmethod]
    fn _from_layout(world: &World, line: &str, seed: u64) -> PyResult<Self> {
        show_warnings();
        let suite = Suite::parse(&world.0, "the layout", line, seed).map_err(python_error)?;
        Ok(suite.trials()[0].field().clone().into())
    }

    /// The same game with other noise. Seed 0 keeps its own, as it does for a layout.
    fn _with_noise(&self, seed: u64) -> Self {
        let field =
            if seed == 0 { self.field.clone() } else { self.field.clone().with_noise(seed) };
        Self { field, reward: Arc::clone(&self.reward), scale: self.scale }
    }

    #[staticmethod]
    fn _restore(saved: &str) -> PyResult<Self> {
        let Saved(field, reward, scale) =
            serde_json::from_str(saved).map_err(|error| python_error(error.into()))?;
        Ok(Self { field, reward: Arc::new(reward), scale })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        let saved = serde_json::to_string(&(&self.field, &*self.reward, self.scale))
            .map_err(|error| python_error(error.into()))?;
        Ok((py.get_type::<Self>().getattr("_restore")?, (saved,)))
    }

    #[getter]
    fn dogs<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f64>> {
        array(py, self.field.dogs())
    }

    #[getter]
    fn sheep<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f64>> {
        array(py, self.field.sheep())
    }

    #[getter]
    fn black(&self) -> Option<usize> {
        (self.field.task() != Task::Basic).then(|| self.field.configuration().sheep_to_move())
    }

    #[getter]
    fn tick(&self) -> u32 {
        self.field.tick()
    }

    #[getter]
    fn score(&self) -> i32 {
        self.field.score()
    }

    #[getter]
    fn solved(&self) -> bool {
        self.field.is_solved()
    }

    #[getter]
    fn state<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        PyArray1::from_slice(py, &global_state(&self.field))
    }

    #[getter]
    fn reward_terms(&self) -> BTreeMap<&'static str, f64> {
        let mut scene = Scene::with_scale(self.scale);
        scene.survey(&self.field);
        self.reward.terms(&self.field, &scene).into()
    }

    /// The corners of the ground, and the ends of each fence's solid parts.
    fn _ground(&self) -> ([[f64; 2]; 2], Vec<[[f64; 2]; 2]>) {
        let geometry = self.field.geometry();
        let rails = geometry.barriers.fences.iter().flat_map(|fence| fence.rails());
        (geometry.bounds.map(Into::into), rails.map(|ends| ends.map(Into::into)).collect())
    }

    /// For each point, the first that it is in: beyond the walls, a fire, an obstacle, a building, the goal, or none.
    fn _regions<'py>(
        &self,
        py: Python<'py>,
        points: numpy::PyReadonlyArray2<'_, f64>,
    ) -> Bound<'py, PyArray1<u8>> {
        let rules = &self.field.instance().rules;
        let layers = [
            &rules.field.fires[..],
            &rules.field.obstacles,
            &rules.field.buildings,
            std::slice::from_ref(&rules.goal.region),
        ];
        let region = |at: Point| match self.field.instance().barriers.in_field(at) {
            true => {
                1 + layers
                    .iter()
                    .take_while(|shapes| !shapes.iter().any(|it| it.contains(at)))
                    .count() as u8
            }
            false => 0,
        };
        PyArray1::from_iter(
            py,
            points.as_array().rows().into_iter().map(|row| region(Point::new(row[0], row[1]))),
        )
    }
}

pub fn array<'py>(py: Python<'py>, points: &[Point]) -> Bound<'py, PyArray2<f64>> {
    Array2::from(points.iter().map(|&point| point.into()).collect::<Vec<[f64; 2]>>())
        .into_pyarray(py)
}
