//! Games as tracks: a CSV in the world's own lengths, or GeoJSON for a map.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde_json::{Value, json};
use sheepdog_agents::Player;
use sheepdog_env::io::Output;
use sheepdog_env::{Anchor, Point, World};

use crate::table::as_text;
use crate::{Evaluation, Results, Suite, Trial};

/// On a map, a sheep's track has about this many points. A dog's has one for each tick.
const SHEEP_POINTS: usize = 50;
const MOST_POSITIONS: u64 = 20_000_000;

/// Where `world` is on Earth, if the name of `file` selects GeoJSON. Fails if it is nowhere.
pub fn tracks_anchor(file: &Path, world: &World) -> Result<Option<Anchor>> {
    let is_map =
        file.extension().is_some_and(|it| it.to_string_lossy().to_lowercase().ends_with("json"));
    let anchor =
        world.anchor().context("tracks are a CSV, or GeoJSON in a world with `field.anchor`");
    is_map.then_some(anchor).transpose()
}

/// Plays the trials of `results` again for `players`, and writes everyone's tracks. A name that ends in `json` selects GeoJSON.
pub fn write_tracks(
    file: &Path,
    evaluation: Evaluation,
    players: &[Player],
    suite: &Suite,
    results: &Results,
) -> Result<()> {
    let anchor = tracks_anchor(file, suite.world())?;
    let is_map = anchor.is_some();
    let (games, find) = (
        Vec::from_iter(
            players
                .iter()
                .flat_map(|player| suite.trials().iter().map(move |trial| (player, trial))),
        ),
        results.index(),
    );
    let size = |&(player, trial): &(&Player, &Trial)| {
        let ticks = u64::from(find(player.name(), trial)?.ticks + trial.field().instance().hold());
        anyhow::Ok(
            ticks * trial.field().dogs().len() as u64
                + if is_map { SHEEP_POINTS as u64 } else { ticks }
                    * trial.field().sheep().len() as u64,
        )
    };
    let positions = games.iter().map(size).sum::<Result<u64>>()?;
    ensure!(
        positions <= MOST_POSITIONS,
        "the tracks would have {positions} positions, and the limit is {MOST_POSITIONS}; use fewer --trials"
    );
    let parts = games.par_iter().map(|&(player, trial)| {
        let mut frames = Vec::new();
        evaluation
            .watch(player, trial, |field, _| frames.push([field.dogs(), field.sheep()].concat()))?;
        let name = if players.len() == 1 {
            trial.name().to_owned()
        } else {
            format!("{}/{}", player.name(), trial.name())
        };
        let game = Game {
            name,
            frames,
            dogs: trial.field().dogs().len(),
            tick: suite.world().tick_seconds(),
        };
        anchor.map_or_else(|| game.rows(), |anchor| Ok(game.features(anchor).into_bytes()))
    });
    let parts: Vec<Vec<u8>> = parts.collect::<Result<_>>()?;
    let header = format!(
        "trial,{},role,id,x,y\n",
        if suite.world().tick_seconds().is_some() { "seconds" } else { "ticks" }
    );
    let bytes = match is_map {
        true => [
            &b"{\"type\":\"FeatureCollection\",\"features\":[\n"[..],
            &parts.join(&b",\n"[..]),
            b"\n]}\n",
        ]
        .concat(),
        false => [header.into_bytes(), parts.concat()].concat(),
    };
    Output::Tracks.write(file, &bytes)
}

struct Game {
    name: String,
    /// By tick: the dogs, then the sheep.
    frames: Vec<Vec<Point>>,
    dogs: usize,
    tick: Option<f64>,
}

impl Game {
    fn role_and_id(&self, animal: usize) -> (&'static str, usize) {
        if animal < self.dogs { ("dog", animal + 1) } else { ("sheep", animal - self.dogs + 1) }
    }

    fn time(&self, tick: usize) -> f64 {
        rounded(tick as f64 * self.tick.unwrap_or(1.0), 1e6)
    }

    fn rows(&self) -> Result<Vec<u8>> {
        let (mut csv, name) = (csv::Writer::from_writer(Vec::new()), as_text(&self.name));
        for (tick, frame) in self.frames.iter().enumerate() {
            for (animal, at) in frame.iter().enumerate() {
                csv.serialize((
                    &name,
                    self.time(tick).to_string(),
                    self.role_and_id(animal),
                    rounded(at.x, 1e6),
                    rounded(at.y, 1e6),
                ))?;
            }
        }
        Ok(csv.into_inner()?)
    }

    fn features(&self, anchor: Anchor) -> String {
        let last = self.frames.len() - 1;
        let feature = |animal: usize| {
            let ((role, id), stride) = (
                self.role_and_id(animal),
                if animal < self.dogs { 1 } else { last.div_ceil(SHEEP_POINTS).max(1) },
            );
            // A line needs two points, even in a game of no ticks.
            let places = (0..last.max(1))
                .step_by(stride)
                .chain([last])
                .map(|tick| anchor.degrees(self.frames[tick][animal]));
            let coordinates: Value =
                places.map(|at| json!([rounded(at.x, 1e7), rounded(at.y, 1e7)])).collect();
            let unit = if self.tick.is_some() { "seconds" } else { "ticks" };
            let properties = json!({ "trial": self.name, "role": role, "id": id, unit: self.time(last), "interval": self.time(stride) });
            json!({ "type": "Feature", "properties": properties, "geometry": { "type": "LineString", "coordinates": coordinates } }).to_string()
        };
        Vec::from_iter((0..self.frames[0].len()).map(feature)).join(",\n")
    }
}

fn rounded(number: f64, parts: f64) -> f64 {
    (number * parts).round() / parts
}
