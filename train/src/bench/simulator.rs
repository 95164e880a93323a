//! The speed of one field, beside a plain reference so that machines can be compared.

use std::hint::black_box;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use sheepdog_agents::{Player, baseline_of};
use sheepdog_env::{Configuration, Field, Task, World};
use sheepdog_eval::Suite;

use super::rates;

/// The flock on which each sheep model is timed.
pub const MODEL_SHEEP: usize = 100;
const GAMES: usize = 3;
const MOST_TICKS: u32 = 1_000;

#[derive(Serialize)]
pub struct Speed {
    pub world: String,
    pub configuration: String,
    pub ticks: f64,
    pub plain_ticks: f64,
}

pub fn by_size(herder: &Player, time: Duration) -> Result<Vec<Speed>> {
    let sizes = [(3, 50), (10, 200), (30, 500)].into_iter();
    sizes.map(|size| speed(herder, &World::default(), size, time)).collect()
}

pub fn by_world(worlds: &[World], time: Duration) -> Result<Vec<Speed>> {
    let size = |world: &World| (world.study().watch.dogs(), MODEL_SHEEP);
    worlds.iter().map(|world| speed(&baseline_of(world)?, world, size(world), time)).collect()
}

/// The simulator and its plain reference both go through whole games of `herder`, from scattered sheep to dense clumps.
fn speed(
    herder: &Player,
    world: &World,
    (dogs, sheep): (usize, usize),
    time: Duration,
) -> Result<Speed> {
    let configuration = Configuration::new(Task::Basic, dogs, sheep)?;
    let suite = Suite::generated(world, &[configuration], Some(GAMES), 0)?;
    let games: Vec<_> =
        suite.trials().iter().map(|trial| record(herder, trial.field())).collect::<Result<_>>()?;
    let replay = |states: &Vec<Field>| {
        let mut field = states[0].clone();
        states[1..].iter().try_for_each(|state| field.step(state.dogs()).map(drop))?;
        Ok(black_box(field).tick() as usize)
    };
    let mut fast = || games.iter().map(replay).sum();
    let mut plain = || {
        Ok(games
            .iter()
            .flatten()
            .inspect(|state| drop(black_box(state.plain_next_sheep())))
            .count())
    };
    let [ticks, plain_ticks] = rates(time, [&mut fast, &mut plain])?;
    Ok(Speed { world: world.label(), configuration: configuration.to_string(), ticks, plain_ticks })
}

/// Every state of a game.
fn record(herder: &Player, start: &Field) -> Result<Vec<Field>> {
    let (mut team, mut field, mut states) = (herder.team(0), start.clone(), vec![start.clone()]);
    while !field.is_solved() && field.tick() < MOST_TICKS {
        team.play(&mut field)?;
        states.push(field.clone());
    }
    Ok(states)
}
