//! The speed of one field.

use std::hint::black_box;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use sheepdog_agents::Player;
use sheepdog_env::rules::plain_next_sheep;
use sheepdog_env::{Action, Configuration, EnvConfig, Field, FieldSpec, Point, Task, VecEnv};
use sheepdog_eval::Suite;

use super::rates;

const GAMES: usize = 3;
const MOST_TICKS: u32 = 2_000;
/// Dogs need 25 ticks to reach the gate, and the flock is still scattered after this many.
const SCATTERED_TICKS: usize = 60;

#[derive(Serialize)]
pub struct Speed {
    pub configuration: String,
    pub ticks: f64,
    pub plain_ticks: f64,
}

/// Steps of one field per second, with observations and reward.
#[derive(Serialize)]
pub struct Growth {
    pub dogs: usize,
    pub steps_with_500: f64,
    pub steps_with_5000: f64,
}

/// A game's start, and every move in it.
struct Game(Field, Vec<Vec<Point>>);

/// Both simulators replay whole games of `herder`, from scattered sheep to dense clumps.
pub fn speeds(herder: &Player, time: Duration) -> Result<Vec<Speed>> {
    let speed = |(dogs, sheep)| {
        let configuration = Configuration::new(Task::Basic, dogs, sheep)?;
        let suite = Suite::generated(&[configuration], Some(GAMES), 0)?;
        let games: Vec<_> = suite
            .trials()
            .iter()
            .map(|trial| record(herder, trial.field()))
            .collect::<Result<_>>()?;
        let mut fast = || games.iter().map(replay).sum();
        let mut plain = || Ok(games.iter().map(replay_plainly).sum());
        let [ticks, plain_ticks] = rates(time, [&mut fast, &mut plain])?;
        Ok(Speed { configuration: configuration.to_string(), ticks, plain_ticks })
    };
    [(3, 50), (10, 200), (30, 500)].into_iter().map(speed).collect()
}

fn record(herder: &Player, start: &Field) -> Result<Game> {
    let (mut team, mut field, mut script) = (herder.team(0), start.clone(), Vec::new());
    while !field.is_solved() && field.tick() < MOST_TICKS {
        let moves = team.moves(&field)?;
        field.step(moves)?;
        script.push(moves.to_vec());
    }
    Ok(Game(start.clone(), script))
}

fn replay(Game(start, script): &Game) -> Result<usize> {
    let mut field = start.clone();
    for moves in script {
        field.step(moves)?;
    }
    black_box(field);
    Ok(script.len())
}

fn replay_plainly(Game(start, script): &Game) -> usize {
    let (mut sheep, mut next) = (start.next_sheep().to_vec(), start.sheep().to_vec());
    for dogs in script {
        plain_next_sheep(dogs, &sheep, &mut next);
        std::mem::swap(&mut sheep, &mut next);
    }
    black_box(sheep);
    script.len()
}

pub fn growth(time: Duration) -> Result<Vec<Growth>> {
    let growth = |dogs| {
        let actions = vec![Action::Spot { candidate: 0, angle: 0, distance: 0 }; dogs];
        let game = |sheep| {
            let mut env =
                VecEnv::new(EnvConfig::default(), vec![FieldSpec::new(dogs, sheep..=sheep)?], 0)?;
            (0..SCATTERED_TICKS).try_for_each(|_| env.step(&actions))?;
            Ok(SCATTERED_TICKS)
        };
        let [steps_with_500, steps_with_5000] =
            rates(time, [&mut || game(500), &mut || game(5_000)])?;
        Ok(Growth { dogs, steps_with_500, steps_with_5000 })
    };
    [1, 10, 30].into_iter().map(growth).collect()
}
