//! Dogs that play outside an evaluation: from a tracker's positions, and as teachers in an environment.

use anyhow::Result;
use numpy::PyArray2;
use pyo3::prelude::*;
use sheepdog_agents::internal::{Tracked, View};
use sheepdog_agents::{Intent, Player};
use sheepdog_env::{Action, Configuration, Point, Scale, Task};

use crate::actions::{stride, to_row};
use crate::dog::Dog;
use crate::fields::Fields;
use crate::game::array;
use crate::runtime::python_error;
use crate::world::World;

type Positions = Vec<Option<[f64; 2]>>;

/// Each dog keeps its own belief, as it would in a process of its own.
#[pyclass(unsendable, module = "sheepdog._native")]
pub struct Team(Vec<Tracked>);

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
        Ok(Self(
            (0..dogs)
                .map(|number| Tracked::new(&dog.player, &world.0, configuration, number, seed))
                .collect(),
        ))
    }

    /// A dog whose own position is missing gets NaN, and loses this tick. A bad view changes nothing.
    fn act<'py>(
        &mut self,
        py: Python<'py>,
        dogs: Positions,
        sheep: Positions,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let points = |all: Positions| all.into_iter().map(|at| at.map(Point::from)).collect();
        let view = View { dogs: points(dogs), sheep: points(sheep), ..View::default() };
        let believe = |it: &Tracked| {
            (view.dogs.get(it.dog()) != Some(&None)).then(|| it.believe(view.clone())).transpose()
        };
        let beliefs =
            self.0.iter().map(believe).collect::<Result<Vec<_>>>().map_err(python_error)?;
        let nowhere = Point::new(f64::NAN, f64::NAN);
        let moves = self.0.iter_mut().zip(beliefs).map(|(dog, belief)| {
            belief.map_or(Ok(nowhere), |it| dog.act(it).map(Intent::position))
        });
        Ok(array(py, &moves.collect::<Result<Vec<_>>>().map_err(python_error)?))
    }
}

/// One dog's program for each row of an environment.
#[pyclass(unsendable, module = "sheepdog._native")]
pub struct Teacher {
    player: Player,
    seed: u64,
    teams: Vec<sheepdog_agents::Team>,
}

#[pymethods]
impl Teacher {
    #[new]
    fn new(dog: &Dog, seed: u64) -> Self {
        Self { player: dog.player.clone(), seed, teams: Vec::new() }
    }

    /// Each dog's move, as the nearest spot or as a raw move.
    fn actions(&mut self, fields: &Fields, as_spots: bool) -> PyResult<Vec<Vec<f32>>> {
        self.teams.resize_with(fields.env.rows(), || self.player.team(self.seed));
        let dogs = fields.env.fields().flat_map(|field| 0..field.dogs().len());
        let rows = fields.env.viewpoints().zip(dogs).zip(&mut self.teams).map(
            |(((field, viewpoint), dog), team)| {
                if field.tick() == 0 {
                    *team = self.player.team(self.seed);
                }
                // A program counts its calls as ticks, so it gets one for each tick of the step.
                let (intent, repeat) =
                    (team.move_of(&field, dog)?, Scale::default().repeat(&field));
                (1..repeat).try_for_each(|_| team.move_of(&field, dog).map(drop))?;
                let step =
                    (intent.position() - field.dogs()[dog]) * f64::from(repeat) / field.unit();
                let action = match as_spots {
                    true => viewpoint.closest_spot(
                        &field,
                        intent.position(),
                        intent.sheep(),
                        intent.request().map(|it| it.0),
                    ),
                    false => Action::Move { dx: step.x as f32, dy: step.y as f32 },
                };
                Ok(to_row(action, stride(&field, dog)))
            },
        );
        rows.collect::<Result<_>>().map_err(python_error)
    }
}
