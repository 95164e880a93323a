//! One position of a game.

use std::collections::BTreeMap;

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::prelude::*;
use sheepdog_env::{Field, Point, Scene, Task, Work, global_state};

use crate::python_error;

/// A copy of a field at one tick.
#[pyclass(frozen, module = "sheepdog._native")]
pub struct Game(pub Field);

#[pymethods]
impl Game {
    #[new]
    #[pyo3(signature = (dogs, sheep, black=None))]
    fn new(dogs: usize, sheep: Vec<[f64; 2]>, black: Option<usize>) -> PyResult<Self> {
        let sheep = sheep.into_iter().map(Point::from).collect();
        Field::with_sheep(Task::with_black(black), dogs, sheep).map(Self).map_err(python_error)
    }

    #[getter]
    fn dogs<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f64>> {
        array(py, self.0.dogs())
    }

    #[getter]
    fn sheep<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f64>> {
        array(py, self.0.sheep())
    }

    #[getter]
    fn black(&self) -> Option<usize> {
        (self.0.task() != Task::Basic).then(|| self.0.configuration().sheep_to_move())
    }

    #[getter]
    fn tick(&self) -> u32 {
        self.0.tick()
    }

    #[getter]
    fn score(&self) -> i32 {
        self.0.score()
    }

    #[getter]
    fn solved(&self) -> bool {
        self.0.is_solved()
    }

    #[getter]
    fn state<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        PyArray1::from_slice(py, &global_state(&self.0))
    }

    #[getter]
    fn reward_terms(&self) -> BTreeMap<&'static str, f32> {
        let mut scene = Scene::default();
        scene.survey(&self.0);
        let Work { tree, area, to_gate, to_cross, slipped, at_risk, .. } = scene.work();
        BTreeMap::from([
            ("tree", tree),
            ("area", area),
            ("distance", to_gate),
            ("stray", to_cross),
            ("white", slipped),
            ("white_at_risk", at_risk),
            ("straggler", scene.last_stray_ticks() as f32),
        ])
    }
}

fn array<'py>(py: Python<'py>, points: &[Point]) -> Bound<'py, PyArray2<f64>> {
    Array2::from(points.iter().map(|&point| point.into()).collect::<Vec<[f64; 2]>>())
        .into_pyarray(py)
}
