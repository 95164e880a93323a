//! Dogs that play outside an evaluation: from a tracker's positions, and as teachers in an environment.

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use numpy::PyArray2;
use pyo3::prelude::*;
use sheepdog_agents::{Player, RobotFrame, Robots};
use sheepdog_env::{Action, Point};

use crate::actions::{stride, to_row};
use crate::dog::Dog;
use crate::fields::Fields;
use crate::game::array;
use crate::runtime::python_error;
use crate::world::World;

fn points(rows: Vec<[f64; 2]>) -> Vec<Option<Point>> {
    rows.into_iter().map(|it| Some(it.into())).collect()
}

/// A frame that is refused changes nothing.
#[pyclass(frozen, module = "sheepdog._native")]
pub struct Team(Mutex<Robots>);

/// The sheep, the rows of stopped dogs, the things to avoid, and the time.
type Given = (Vec<[f64; 2]>, Vec<usize>, Vec<[f64; 3]>, Option<f64>);

impl Team {
    fn robots(&self) -> MutexGuard<'_, Robots> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn play<'py>(
        &self,
        py: Python<'py>,
        (sheep, stopped, avoid, time): Given,
        play: impl FnOnce(&mut Robots, RobotFrame<'_>) -> Result<Vec<Point>> + Send,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let frame = RobotFrame { sheep: &points(sheep), stopped: &stopped, avoid: &avoid, time };
        Ok(array(py, &py.detach(|| play(&mut self.robots(), frame)).map_err(python_error)?))
    }
}

fn or_nan(at: Option<Point>) -> Point {
    at.unwrap_or(Point::new(f64::NAN, f64::NAN))
}

#[pymethods]
impl Team {
    #[new]
    fn new(
        dog: &Dog,
        world: &World,
        sizes: (usize, Option<usize>, Option<usize>),
        seed: u64,
    ) -> PyResult<Self> {
        let (dogs, sheep, black) = sizes;
        Ok(Self(Mutex::new(
            dog.player.robots(&world.0, dogs, [sheep, black], seed).map_err(python_error)?,
        )))
    }

    /// A dog whose own position is not finite gets NaN.
    fn act<'py>(
        &self,
        py: Python<'py>,
        dogs: Vec<[f64; 2]>,
        given: Given,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        self.play(py, given, |team, frame| {
            Ok(team.act(&points(dogs), frame)?.into_iter().map(or_nan).collect())
        })
    }

    fn drive<'py>(
        &self,
        py: Python<'py>,
        poses: Vec<[f64; 3]>,
        given: Given,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let poses = Vec::from_iter(poses.into_iter().map(Some));
        self.play(py, given, |team, frame| {
            Ok(team.drive(&poses, frame)?.into_iter().map(Point::from).collect())
        })
    }

    /// It takes JSON.
    fn set_goal(&self, shape: &str) -> PyResult<()> {
        let usage = r#"the goal must be like {"circle": [x, y, radius]}, {"rectangle": [x0, y0, x1, y1]} or {"polygon": [[x, y], ...]}"#;
        serde_json::from_str(shape)
            .context(usage)
            .and_then(|it| self.robots().set_goal(&it))
            .map_err(python_error)
    }

    /// It gives JSON.
    fn status(&self) -> PyResult<String> {
        serde_json::to_string(&self.robots().report()).map_err(|error| python_error(error.into()))
    }

    /// The last tick's seconds from the first, and where it had the dogs and the sheep.
    fn percept<'py>(&self, py: Python<'py>) -> (f64, [Bound<'py, PyArray2<f64>>; 2]) {
        let robots = self.robots();
        let rows =
            |all: &[Option<Point>]| array(py, &Vec::from_iter(all.iter().copied().map(or_nan)));
        (robots.seconds(), [rows(&robots.percept().dogs), rows(&robots.percept().sheep)])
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
        let dogs = fields
            .env
            .games()
            .flat_map(|game| (0..game.field.dogs().len()).map(move |dog| (game, dog)));
        let rows = dogs.zip(&mut *teams).map(|((game, dog), team)| {
            let field = game.dogs.field(dog, game.seen());
            if field.tick() == 0 {
                *team = self.player.team(self.seed);
            }
            // A program counts its calls as ticks, so it gets one for each tick of the step.
            let (intent, repeat) = (team.move_of(&field, dog)?, scale.repeat(&field));
            (1..repeat).try_for_each(|_| team.move_of(&field, dog).map(drop))?;
            let step = (intent.position() - field.dogs()[dog]) * f64::from(repeat)
                / scale.unit_in(field.instance());
            let sheep =
                [intent.sheep(), intent.request().map(|it| it.0).filter(|_| fields.has_requests)];
            let action = match as_spots {
                true => game.dogs.closest_spot(dog, game.seen(), intent.position(), sheep),
                false => Action::Move { dx: step.x as f32, dy: step.y as f32 },
            };
            Ok(to_row(action, stride(&field, dog, scale)))
        });
        rows.collect::<Result<_>>().map_err(python_error)
    }
}
