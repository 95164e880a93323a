//! Dogs that play outside an evaluation: from a tracker's positions, and as teachers in an environment.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use numpy::PyArray2;
use pyo3::prelude::*;
use sheepdog_agents::{Intent, Player, Tracked, View};
use sheepdog_env::{Action, Configuration, Point, Task};

use crate::actions::{stride, to_row};
use crate::dog::Dog;
use crate::fields::Fields;
use crate::game::array;
use crate::runtime::python_error;
use crate::world::World;

type Positions = Vec<Option<[f64; 2]>>;

/// Each dog keeps its own belief, as it would in a process of its own.
#[pyclass(frozen, module = "sheepdog._native")]
pub struct Team(Mutex<Vec<Tracked>>);

#[pymethods]
impl Team {
    #[new]
    fn new(
        dog: &Dog,
        world: &World,
        sizes: (usize, usize, Option<usize>),
        seed: u64,
    ) -> PyResult<Self> {
        let (dogs, sheep, black) = sizes;
        let configuration =
            Configuration::new(Task::with_black(black), dogs, sheep).map_err(python_error)?;
        let world = world.0.as_map().map_err(python_error)?;
        let team =
            (0..dogs).map(|number| Tracked::new(&dog.player, &world, configuration, number, seed));
        Ok(Self(Mutex::new(team.collect::<Result<_>>().map_err(python_error)?)))
    }

    /// A dog whose own position is missing gets NaN, and loses this tick. A bad view changes nothing.
    fn act<'py>(
        &self,
        py: Python<'py>,
        dogs: Positions,
        sheep: Positions,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let points = |all: Positions| all.into_iter().map(|at| at.map(Point::from)).collect();
        let view = View { dogs: points(dogs), sheep: points(sheep), ..View::default() };
        let believe = |it: &Tracked| {
            (view.dogs.get(it.dog()) != Some(&None)).then(|| it.believe(view.clone())).transpose()
        };
        let act = || {
            let mut team = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            let beliefs = team.iter().map(believe).collect::<Result<Vec<_>>>()?;
            let nowhere = Point::new(f64::NAN, f64::NAN);
            let moves = team.iter_mut().zip(beliefs).map(|(dog, belief)| {
                belief.map_or(Ok(nowhere), |it| dog.act(it).map(Intent::position))
            });
            moves.collect::<Result<Vec<_>>>()
        };
        Ok(array(py, &py.detach(act).map_err(python_error)?))
    }
}

/// One dog's program for each row of an environment.
#[pyclass(frozen, module = "sheepdog._native")]
pub struct Teacher {
    player: Player,
    seed: u64,
    teams: Mutex<Vec<sheepdog_agents::Team>>,
}

#[pymethods]
impl Teacher {
    #[new]
    fn new(dog: &Dog, seed: u64) -> Self {
        Self { player: dog.player.clone(), seed, teams: Mutex::default() }
    }

    /// Each dog's move, as the nearest spot or as a raw move.
    fn actions(&self, fields: &Fields, as_spots: bool) -> PyResult<Vec<Vec<f32>>> {
        let (mut teams, scale) =
            (self.teams.lock().unwrap_or_else(PoisonError::into_inner), fields.scale);
        teams.resize_with(fields.env.rows(), || self.player.team(self.seed));
        let dogs = fields.env.fields().flat_map(|field| 0..field.dogs().len());
        let rows = fields.env.viewpoints().zip(dogs).zip(&mut *teams).map(
            |(((field, viewpoint), dog), team)| {
                if field.tick() == 0 {
                    *team = self.player.team(self.seed);
                }
                // A program counts its calls as ticks, so it gets one for each tick of the step.
                let (intent, repeat) = (team.move_of(&field, dog)?, scale.repeat(&field));
                (1..repeat).try_for_each(|_| team.move_of(&field, dog).map(drop))?;
                let step = (intent.position() - field.dogs()[dog]) * f64::from(repeat)
                    / (field.unit() * scale.unit_factor);
                let action = match as_spots {
                    true => viewpoint.closest_spot(
                        &field,
                        intent.position(),
                        intent.sheep(),
                        intent.request().map(|it| it.0),
                    ),
                    false => Action::Move { dx: step.x as f32, dy: step.y as f32 },
                };
                Ok(to_row(action, stride(&field, dog, scale)))
            },
        );
        rows.collect::<Result<_>>().map_err(python_error)
    }
}
