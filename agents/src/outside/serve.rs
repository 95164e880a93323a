//! The dog's end of the protocol, so that any player can herd in another simulator.

use std::io::{BufRead, Write};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use sheepdog_env::io::whole;
use sheepdog_env::rules::{FENCE_X, on_fence};
use sheepdog_env::{Configuration, Field, Point, Task, World};

use super::protocol::{COURSE_VERSION, Message, Start, TaskName, View, WORLD_VERSION, read_line};
use crate::{Player, Team};

/// Room for the largest tournament file in a briefing.
const LINE_LIMIT: u64 = 64 << 20;

struct Game {
    configuration: Configuration,
    world: World,
    /// The last view, which shows how the sheep were heading.
    field: Option<Field>,
    dog: usize,
    team: Team,
}

/// Answers each line of `input` as one dog of `player`, until it ends.
pub fn serve(player: &Player, mut input: impl BufRead, output: &mut dyn Write) -> Result<()> {
    let mut game = None;
    for number in 1_u64.. {
        let place = || format!("standard input, message {number}");
        let Some(line) = read_line(&mut input, LINE_LIMIT).with_context(place)? else { break };
        let reply = answer(player, &mut game, &line).with_context(place)?;
        output.write_all(format!("{reply}\n").as_bytes())?;
        output.flush()?;
    }
    Ok(())
}

fn answer(player: &Player, game: &mut Option<Game>, line: &str) -> Result<Value> {
    let mut message: Value = serde_json::from_str(line)
        .map_err(|error| anyhow!("each line must be one JSON object: {error}"))?;
    // Many languages write 5.0 for 5.
    for value in message.as_object_mut().into_iter().flat_map(|keys| keys.values_mut()) {
        if let Some(whole) = value.as_f64().filter(|_| value.is_f64()).and_then(whole::<u64>) {
            *value = json!(whole);
        }
    }
    if let Some(version) = message.get("protocol") {
        let is_known = *version == COURSE_VERSION || *version == WORLD_VERSION;
        ensure!(
            is_known,
            "this dog speaks protocols {COURSE_VERSION} and {WORLD_VERSION}, not {version}"
        );
    }
    match serde_json::from_value(message)? {
        Message::Start(start) => {
            *game = Some(Game::new(player, &start)?);
            Ok(json!({ "protocol": start.protocol }))
        }
        Message::View(view) => {
            let game = game.as_mut().context("a view came before any start message")?;
            Ok(json!({ "tick": view.tick, "move": game.next_move(view)? }))
        }
    }
}

impl Game {
    fn new(player: &Player, start: &Start) -> Result<Self> {
        let task = Task::with_black((start.task == TaskName::Advanced).then_some(start.black));
        let configuration = Configuration::new(task, start.dogs, start.sheep)?;
        let Start { id, dogs, .. } = *start;
        ensure!((1..=dogs).contains(&id), "`id` must be from 1 to {dogs}, not {id}");
        let world = match start.protocol {
            COURSE_VERSION => World::default(),
            _ => World::from_keys(
                "`world`",
                start.world.as_ref().context("protocol 2 needs a `world`")?,
            )?,
        };
        Ok(Self { configuration, world, field: None, dog: id - 1, team: player.team(start.seed) })
    }

    fn next_move(&mut self, View { dogs, sheep, .. }: View) -> Result<Point> {
        let (task, is_course) = (self.configuration.task(), self.world.is_course());
        let clear = |points: Vec<Point>| {
            points.into_iter().map(|at| if is_course { off_the_fence(at) } else { at }).collect()
        };
        let (seen, started) =
            (Configuration::new(task, dogs.len(), sheep.len())?, self.configuration);
        ensure!(seen == started, "the view is of {seen}, but the game started as {started}");
        let field = match self.field.take() {
            Some(earlier) => earlier.followed_by(clear(dogs), clear(sheep))?,
            None => Field::placed(&self.world, task, clear(dogs), clear(sheep), 0)?,
        };
        self.team.move_of(self.field.insert(field), self.dog)
    }
}

/// The course's simulator lets an animal stand on the middle fence, and counts it as across.
fn off_the_fence(at: Point) -> Point {
    if on_fence(at) { Point::new(FENCE_X.next_down(), at.y) } else { at }
}
