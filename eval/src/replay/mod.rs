//! One trial, recorded tick by tick for several dogs.

mod animation;
mod canvas;
mod drawing;
mod ground;
mod minds;
mod packing;
mod recording;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use ground::Ground;
use rayon::prelude::*;
use recording::{RESOLUTION, Recording};
use serde::Serialize;
use sheepdog_agents::Player;
use sheepdog_env::io::Output;
use sheepdog_env::{Configuration, Field, GoalRule, Instance, Point, Shape, Task, World};

use crate::{Evaluation, Outcome, TrackOptions, Tracks, Trial, page};

/// The most dogs that can be shown side by side.
const MOST_PLAYERS: usize = 12;
/// The picture of an open field grows by at most this to hold those who leave it.
const MOST_GROWTH: f64 = 2.0;

/// Several players' games on one layout, to be shown side by side.
#[derive(Serialize)]
pub struct Replay {
    pub(crate) title: String,
    /// Absent for tracks on bare ground.
    world: Option<String>,
    ground: Ground,
    /// Recorded numbers for each length of the picture.
    resolution: f64,
    dogs: usize,
    sheep: usize,
    /// Absent in the basic task.
    black: Option<usize>,
    /// The number of the dog whose sight and beliefs are shown.
    seen_by: Option<usize>,
    games: Vec<Recording>,
    /// What finishes a game, in words. Tracks on bare ground have no goal.
    goal: Option<String>,
    hold: u32,
    tick_seconds: Option<f64>,
    /// Whether it shows tracks, which have no winner.
    is_recorded: bool,
}

impl Replay {
    /// Plays and records `trial` for each player. The games are those that `evaluation` scores.
    ///
    /// With `seen_by`, it also shows what the dog of that number (from 0) sees and believes.
    pub fn record(
        evaluation: Evaluation,
        players: &[Player],
        trial: &Trial,
        seen_by: Option<usize>,
    ) -> Result<Self> {
        let dogs = trial.field().dogs().len();
        ensure!(
            seen_by.is_none_or(|dog| dog < dogs),
            "the dogs of this game have the ids 1 to {dogs}"
        );
        ensure!(
            seen_by.is_none() || !trial.field().instance().dogs_see_all(),
            "the dogs of {} see everything as it is; set `dogs.sight` or `dogs.noise`",
            trial.field().world().name()
        );
        ensure!(
            (1..=MOST_PLAYERS).contains(&players.len()),
            "a replay shows 1 to {MOST_PLAYERS} dogs, not {}",
            players.len()
        );
        let configuration = trial.field().configuration();
        let mut ground = Ground::of(trial.field());
        let games = players
            .par_iter()
            .map(|player| Recording::play(evaluation, player, trial, &ground, seen_by));
        let games: Vec<_> = games.collect::<Result<_>>()?;
        if ground.walls.is_none() {
            let animals = configuration.dogs() + configuration.sheep();
            let frames = games.iter().flat_map(|game| &game.frames);
            let positions =
                frames.flat_map(|frame| &frame.as_chunks().0[..animals]).map(recording::position);
            let (corner, side) = ground.view;
            // One runaway must not shrink everyone else to specks.
            let reach =
                Shape::around([corner, corner + Point::new(side, side)]).scaled(MOST_GROWTH);
            ground.show(
                positions
                    .map(|at| reach.nearest(at))
                    .chain([corner, corner + Point::new(side, side)]),
            );
        }
        Ok(Self {
            title: trial.name().to_owned(),
            world: Some(trial.field().world().title()),
            ground,
            resolution: RESOLUTION,
            dogs: configuration.dogs(),
            sheep: configuration.sheep(),
            black: (configuration.task() != Task::Basic).then(|| configuration.sheep_to_move()),
            seen_by,
            games,
            hold: trial.field().instance().hold(),
            tick_seconds: trial.field().world().tick_seconds(),
            goal: Some(goal(trial.field().instance(), configuration.task())),
            is_recorded: false,
        })
    }

    /// Trial number `trial` of a file of tracks, and all that was read. With no `world`, it is shown on bare ground, at two frames a second.
    pub fn of_tracks(
        file: &Path,
        world: Option<&World>,
        trial: usize,
        options: &TrackOptions,
    ) -> Result<(Self, Tracks)> {
        let bare = World::parse("open ground", "base = 'lama'\ntick_seconds = 0.5")?;
        let tracks = Tracks::read_with(file, world.unwrap_or(&bare), options)?;
        let missing = || {
            format!("{} has {} trials; --trial counts from 0", file.display(), tracks.trials.len())
        };
        let record = tracks.trials.get(trial).with_context(missing)?;
        Tracks::check_size([(record, record.ticks())].into_iter())?;
        let frames = record.frames(record.ticks());
        let mut replay = Self::of_positions(
            world.unwrap_or(&bare),
            &frames.name,
            &frames.dogs,
            &[("tracks", &frames.sheep)],
        )?;
        if world.is_none() {
            replay.goal = None;
            let nowhere = ground::Drawn(Shape::Circle([0.0; 3]));
            (replay.world, replay.ground.goal, replay.ground.fear) = (None, nowhere, [0.0; 2]);
        }
        Ok((replay, tracks))
    }

    /// Several flocks beside the same `dogs`, each with its name. Positions are by tick, and NaN for an animal that is not heard from.
    pub(crate) fn of_positions(
        world: &World,
        title: &str,
        dogs: &[Vec<Point>],
        flocks: &[(&str, &[Vec<Point>])],
    ) -> Result<Self> {
        let (instance, sheep) = (world.typical(), flocks[0].1[0].len());
        Configuration::new(Task::Basic, dogs[0].len().max(1), sheep)?;
        let animals = flocks
            .iter()
            .flat_map(|flock| flock.1)
            .chain(dogs)
            .flatten()
            .copied()
            .filter(|at| at.x.is_finite());
        let ground =
            Ground::around(instance, animals.chain(instance.barriers.walls.into_iter().flatten()));
        Ok(Self {
            title: title.to_owned(),
            world: Some(world.title()),
            games: flocks
                .iter()
                .map(|&(name, sheep)| {
                    Recording::of_positions(name, instance, [dogs, sheep], &ground)
                })
                .collect(),
            ground,
            resolution: RESOLUTION,
            dogs: dogs[0].len(),
            sheep,
            black: None,
            seen_by: None,
            hold: 0,
            tick_seconds: world.tick_seconds(),
            goal: Some(goal(instance, Task::Basic)),
            is_recorded: true,
        })
    }

    /// How each game ended.
    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.games.iter().map(|game| &game.outcome)
    }

    /// Writes a GIF if the name of `file` ends in `.gif`, and else a web page.
    pub fn write(&self, file: impl AsRef<Path>) -> Result<()> {
        let is_gif = file.as_ref().extension().is_some_and(|it| it.eq_ignore_ascii_case("gif"));
        if is_gif { self.write_gif(file) } else { self.write_html(file) }
    }

    /// Writes one web page that works offline.
    pub fn write_html(&self, file: impl AsRef<Path>) -> Result<()> {
        page::write(file.as_ref(), Output::Replay, &serde_json::json!({ "replays": [self] }))
    }

    /// Writes an animated GIF.
    pub fn write_gif(&self, file: impl AsRef<Path>) -> Result<()> {
        Output::Replay.write(file.as_ref(), &animation::encode(self)?)
    }
}

fn goal(instance: &Instance, task: Task) -> String {
    let (goal, sheep) =
        (&instance.rules.goal, if task == Task::Basic { "sheep" } else { "black sheep" });
    let who = match goal.rule {
        GoalRule::Centre => format!("the centre of the {sheep}"),
        GoalRule::All if goal.share < 1.0 => format!("{:.0}% of the {sheep}", 100.0 * goal.share),
        GoalRule::All => format!("every {sheep}"),
    };
    let hold = if instance.hold() > 0 {
        format!(" for {} ticks in a row", instance.hold())
    } else {
        String::new()
    };
    let place = if goal.then.is_empty() {
        "the goal".to_owned()
    } else {
        format!("each of {} goals in turn", goal.then.len() + 1)
    };
    format!("{who} in {place}{}{hold}", if task == Task::Basic { "" } else { " and no white one" })
}

/// Draws `field` as it stands, in its world, as an SVG file.
pub fn draw_world(field: &Field, file: impl AsRef<Path>) -> Result<()> {
    Output::Drawing.write(file.as_ref(), drawing::svg(field)?.as_bytes())
}
