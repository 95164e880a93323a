//! A dog as one Python file. Only numbers are put into it, so no name in a world can become code.

pub mod robotarium;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sheepdog_env::{Action, ActionKind, Barriers, Body, GoalRule, Map, Shape, V5, World};
use sheepdog_runtime::briefing::Kind;
use sheepdog_runtime::pilot;
use sheepdog_runtime::search::SearchArea;

use super::{Dense, policy};
use crate::LearnedDog;

macro_rules! parts {
    ($($name:literal),*) => { &[$(include_str!(concat!("dog/", $name, ".py"))),*] };
}

/// The parts of the file: the first, those of one kind of dog, and the last.
const FIRST: &[&str] = parts!("plane", "ground", "pilot", "plan", "network", "matcher");
const BRIEFED: &[&str] =
    parts!("lore", "search", "tracker", "survey", "candidates", "features", "dogs");
const PLAIN: &[&str] = parts!("released/plain");
const LAST: &[&str] = parts!("wheels", "goal", "report", "log", "frame", "team", "data");

/// Fails unless `dog` can be exported for `world`, and says how to train one that can.
pub fn check(dog: &LearnedDog, world: &World) -> Result<()> {
    let (header, instance, name) = (dog.header(), world.typical(), world.name());
    let is_preset = World::named(name).is_ok_and(|preset| preset == *world)
        && World::presets().any(|it| it.0 == name);
    let train =
        format!("sheepdog train --world {}", if is_preset { name } else { "YOUR-WORLD.toml" });
    ensure!(
        !instance.has_minds,
        "the sheep of {name} have minds, which positions do not show; take out `temperaments` and `minds.buried`, and run `{train}`"
    );
    ensure!(
        !dog.policy().with_minds || header.observation != V5,
        "the dog learned among sheep with minds; `{train}` trains one without"
    );
    if let Err(error) = world.as_map() {
        anyhow::bail!("{error}, with --world");
    }
    let suits_plain =
        header.network.action.picks() && !instance.bodies.iter().any(Body::is_short_sighted);
    ensure!(
        header.observation == V5 || (header.observation == "plain" && suits_plain),
        "a dog of the observation `{}` cannot be exported to Python{}; `{train}` trains one that can",
        header.observation,
        if header.observation == "plain" { " with short sight or raw moves" } else { "" }
    );
    dog.player("", crate::Play::Greedy).map(drop)
}

/// A part without its imports, and with its docstring as a heading.
fn body_of(part: &str) -> String {
    let (heading, code) = part.split_once('\n').unwrap_or_default();
    let code = Vec::from_iter(code.lines().skip_while(|line| {
        line.is_empty() || line.starts_with("from ") || line.starts_with("import ")
    }));
    format!("\n\n# --- {} ---\n\n{}\n", heading.trim_matches('"'), code.join("\n"))
}

pub fn source(dog: &LearnedDog, world: &World) -> Result<String> {
    check(dog, world)?;
    let world = world.as_map()?;
    let mut weights = BTreeMap::<_, Vec<_>>::new();
    for Dense { layer, weight, bias } in policy(dog) {
        let bytes: Vec<_> =
            weight.iter().chain(&bias).flat_map(|number| number.to_le_bytes()).collect();
        weights
            .entry(format!("{:?}", layer.role).to_lowercase())
            .or_default()
            .push((layer.outputs, BASE64_STANDARD.encode(bytes)));
    }
    let parts =
        [FIRST, if dog.header().observation == V5 { BRIEFED } else { PLAIN }, LAST].concat();
    let source = include_str!("dog/head.py").replace("  # noqa: F401", "")
        + &String::from_iter(parts.into_iter().map(body_of));
    let source = source.replace("@WORLD@", &lines(&describe(dog, &world)?));
    Ok(source.replace("@WEIGHTS@", &lines(&json!(weights))))
}

/// A JSON object with one key on each line.
fn lines(object: &Value) -> String {
    let lines = object
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| format!("    \"{key}\": {value}"));
    format!("{{\n{}\n}}", Vec::from_iter(lines).join(",\n"))
}

fn describe(dog: &LearnedDog, world: &World) -> Result<Value> {
    let (scale, is_briefed) = (
        dog.header().scale.unwrap_or_default().for_observation(&*dog.observation()?),
        dog.header().observation == V5,
    );
    let (briefing, mut maps) = (world.briefing(), Vec::<&Arc<Map>>::new());
    let (flight, pasture) = (&briefing.flight, &briefing.pasture);
    let mut number_of = |map| {
        maps.iter().position(|it| Arc::ptr_eq(it, map)).unwrap_or_else(|| {
            maps.push(map);
            maps.len() - 1
        })
    };
    let mut bodies = Vec::new();
    for Kind { body, map, fierceness, search } in &briefing.kinds {
        let (
            Body { most, speed, radius, turn, acceleration, noise, sight, battery, flies, .. },
            contact,
        ) = (body, flight.contact(body));
        let [detour, care] = if is_briefed {
            pilot::manners(body, flight)
        } else {
            [f64::from(*speed < flight.unit / 2.0), 1.0]
        };
        bodies.push(json!({
            "most": most, "speed": speed, "radius": radius, "turn": turn, "acceleration": acceleration, "lag": body.lag(),
            "lookahead": if body.has_wheels() { body.lookahead } else { 0.0 }, "flies": flies, "battery": battery, "fierceness": fierceness,
            "noise": noise, "sight": sight, "is_short_sighted": body.is_short_sighted(), "search": search.as_ref().map(area),
            "contact": contact, "bulk": flight.bulk(contact), "distances": Action::distances(flight.bulk(contact)),
            "occluded": body.occluded, "blink": body.blink(), "detour": detour, "care": care, "map": number_of(map),
        }));
    }
    let sheep_map = number_of(pasture);
    Ok(json!({
        "tick_seconds": briefing.tick_seconds, "repeat": scale.repeat_in(world.typical()), "bodies": bodies,
        "ground_unit": flight.unit, "unit": scale.unit_in(world.typical()), "limits": briefing.limits(), "tolerance": briefing.tolerance(),
        "maps": Vec::from_iter(maps.into_iter().map(|it| ground(it))), "sheep_map": sheep_map,
        "solid": briefing.solid.as_deref().map(solids), "bounds": pasture.bounds, "margin": briefing.margin, "then": briefing.then,
        "goals": pasture.goals.each_ref().map(shape), "centre": pasture.centre, "centre_is_enough": briefing.rule == GoalRule::Centre,
        "share": briefing.share, "hold": briefing.hold, "sheep_radius": flight.radius, "sheep_speed": flight.speed,
        "restlessness": flight.restlessness, "fear_radius": flight.fear_radius, "pushes": briefing.pushes,
        "picks": dog.header().network.action.picks(), "angles": Action::ANGLES, "speeds": (dog.header().network.action == ActionKind::Velocity).then_some(Action::SPEEDS),
    }))
}

fn ground(map: &Map) -> Value {
    let mut ground = solids(&map.barriers);
    (ground["corners"], ground["links"]) =
        (json!(Vec::from_iter(map.corners())), json!(Vec::from_iter(map.links())));
    ground["rests"] = json!([map.rests(false), map.rests(true)]);
    ground
}

fn solids(barriers: &Barriers) -> Value {
    let edges =
        barriers.edges().iter().map(|it| [it.from.x, it.from.y, it.to.x, it.to.y, it.radius]);
    let solids = barriers
        .obstacles
        .iter()
        .map(|it| (shape(it), true))
        .chain(barriers.boundary.iter().map(|it| (shape(it), false)));
    json!({
        "walls": barriers.walls, "edges": Vec::from_iter(edges), "solids": Vec::from_iter(solids), "margin": barriers.margin,
        "keep_out": Vec::from_iter(barriers.keep_out.iter().map(shape)),
    })
}

fn area(area: &SearchArea) -> Value {
    let SearchArea { corner, cell, columns, chart, sight, speed, restlessness, .. } = area;
    let digits = area
        .cells
        .iter()
        .map(|&(cell, is_start)| char::from(b'0' + cell as u8 + 3 * u8::from(is_start)));
    json!({
        "corner": corner, "cell": cell, "columns": columns, "cells": String::from_iter(digits), "origin": chart.origin, "axis": chart.axis,
        "sight": sight, "speed": speed, "restlessness": restlessness,
    })
}

fn shape(shape: &Shape) -> Value {
    let (corners, radii): (Vec<_>, Vec<_>) = shape.tips().into_iter().unzip();
    json!({ "corners": corners, "radius": radii[0] })
}
