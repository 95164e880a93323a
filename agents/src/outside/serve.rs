//! The dog's end of the protocol, so that any player can herd in another simulator.

use std::io::{BufRead, ErrorKind, Write};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use sheepdog_env::io::whole;
use sheepdog_env::{Configuration, Task, World};

use super::protocol::{COURSE_VERSION, Message, Start, TaskName, WORLD_VERSION, read_line};
use super::tracker::Tracked;
use crate::{Intent, Player};

/// Room for the largest tournament file in a briefing.
const LINE_LIMIT: u64 = 64 << 20;

/// Answers each line of `input` as one dog of `player`, until it ends.
///
/// A bad line is answered with `{"error": REASON}`, and changes nothing.
pub fn serve(player: &Player, mut input: impl BufRead, output: &mut dyn Write) -> Result<()> {
    let mut game = None;
    for number in 1_u64.. {
        let reply = match read_line(&mut input, LINE_LIMIT) {
            Ok(None) => break,
            Ok(Some(line)) => answer(player, &mut game, &line),
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                input.skip_until(b'\n')?;
                Err(error.into())
            }
            Err(error) => return Err(error).context("cannot read standard input"),
        };
        let reply = reply.unwrap_or_else(|error| {
            let reason = format!("standard input, message {number}: {error:#}");
            log::warn!("{reason}");
            json!({ "error": reason })
        });
        output.write_all(format!("{reply}\n").as_bytes())?;
        output.flush()?;
    }
    Ok(())
}

fn answer(player: &Player, game: &mut Option<Tracked>, line: &str) -> Result<Value> {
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
            *game = Some(started(player, &start)?);
            Ok(json!({ "protocol": start.protocol }))
        }
        Message::View(view) => {
            let game = game.as_mut().context("a view came before any start message")?;
            let (tick, Intent { position, request, .. }) = (view.tick, game.act(view)?);
            let mut reply = json!({ "tick": tick, "move": position });
            if let Some((sheep, destination)) = request {
                let (sender, receiver) = (game.dog as u32 + 1, game.rules.id_of_sheep(sheep));
                reply["say"] = sheepdog_env::Message::Request { sender, receiver, destination }
                    .to_string()
                    .into();
            }
            Ok(reply)
        }
    }
}

fn started(player: &Player, start: &Start) -> Result<Tracked> {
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
    Tracked::new(player, &world, configuration, id - 1, start.seed)
}
