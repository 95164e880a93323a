//! Playing scripted moves, to check this simulator against another.

use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sheepdog_env::io::read_text;
use sheepdog_env::{Field, Point, World};

use crate::json_lines::{self, Count, FILE_LIMIT_MB, read_lines};

/// A script may hold its own ending.
const KEYS: &[&str] = &[
    "name",
    "task",
    "black",
    "dogs",
    "sheep",
    "moves",
    "seed",
    "final_dogs",
    "final_sheep",
    "goal_tick",
    "illegal_moves",
];

#[derive(Deserialize)]
struct Script {
    name: String,
    task: String,
    black: Option<Count>,
    seed: Option<Count>,
    dogs: Vec<Point>,
    sheep: Vec<Point>,
    /// By tick, then by dog.
    moves: Vec<Vec<Point>>,
}

#[derive(Serialize)]
struct Ending<'a> {
    name: &'a str,
    final_dogs: &'a [Point],
    final_sheep: &'a [Point],
    goal_tick: Option<u32>,
    illegal_moves: usize,
}

/// Plays every move of each scripted game in `file`, and returns one line of JSON for each.
pub fn simulate(world: &World, file: &Path) -> Result<Vec<String>> {
    let text = read_text(file, FILE_LIMIT_MB)?;
    read_lines(&file.display().to_string(), &text, KEYS, |script| play(world, script))
}

fn play(world: &World, script: Script) -> Result<String> {
    let task = json_lines::task(&script.name, &script.task, script.black)?;
    let mut field = Field::new(
        world,
        task,
        script.dogs,
        script.sheep,
        json_lines::seed(&script.name, script.seed, 0),
    )?;
    let (mut goal_tick, mut illegal_moves) = (field.is_solved().then_some(0), 0);
    for (tick, moves) in script.moves.iter().enumerate() {
        illegal_moves += field.step(moves).with_context(|| format!("key `moves[{tick}]`"))?;
        goal_tick = goal_tick.or_else(|| field.is_solved().then_some(field.tick()));
    }
    let (final_dogs, final_sheep) = (field.dogs(), field.sheep());
    Ok(serde_json::to_string(&Ending {
        name: &script.name,
        final_dogs,
        final_sheep,
        goal_tick,
        illegal_moves,
    })?)
}
