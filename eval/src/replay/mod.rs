//! One trial, recorded tick by tick for several dogs.

mod animation;
mod canvas;
mod recording;

use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use recording::Recording;
pub(crate) use recording::UNITS_PER_METRE;
use serde::Serialize;
use sheepdog_agents::Player;
use sheepdog_env::Task;
use sheepdog_env::io::write_atomically;

use crate::{Evaluation, Outcome, Trial, page};

/// The most dogs that can be shown side by side.
const MOST_PLAYERS: usize = 12;

/// Several players' games on one layout, to be shown side by side.
#[derive(Serialize)]
pub struct Replay {
    pub(crate) title: String,
    dogs: usize,
    sheep: usize,
    /// Absent in the basic task.
    black: Option<usize>,
    games: Vec<Recording>,
}

impl Replay {
    /// Plays and records `trial` for each player. The games are those that `evaluation` scores.
    pub fn record(evaluation: Evaluation, players: &[Player], trial: &Trial) -> Result<Self> {
        ensure!(
            (1..=MOST_PLAYERS).contains(&players.len()),
            "a replay shows 1 to {MOST_PLAYERS} dogs, not {}",
            players.len()
        );
        let configuration = trial.field().configuration();
        let games = players.par_iter().map(|player| Recording::play(evaluation, player, trial));
        Ok(Self {
            title: trial.name().to_owned(),
            dogs: configuration.dogs(),
            sheep: configuration.sheep(),
            black: (configuration.task() != Task::Basic).then(|| configuration.sheep_to_move()),
            games: games.collect::<Result<_>>()?,
        })
    }

    /// How each game ended.
    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.games.iter().map(|game| &game.outcome)
    }

    /// Writes one web page that works offline.
    pub fn write_html(&self, file: impl AsRef<Path>) -> Result<()> {
        page::write(file.as_ref(), &serde_json::json!({ "replays": [self] }))
    }

    /// Writes an animated GIF.
    pub fn write_gif(&self, file: impl AsRef<Path>) -> Result<()> {
        write_atomically(file.as_ref(), &animation::encode(self)?)
    }
}
