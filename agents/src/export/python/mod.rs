//! A dog of the observation `plain` as one Python file. Only numbers are put into it, so no name in a world can become code.

pub mod robotarium;

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sheepdog_env::{Action, ActionKind, Body, GoalRule, Instance, Map, Shape, World};

use super::{Dense, policy};
use crate::LearnedDog;
use crate::outside::tolerance;

/// Fails unless positions are all that `dog` needs in `world`, and says how to train one that does.
fn check(dog: &LearnedDog, world: &World) -> Result<()> {
    let (header, instance) = (dog.header(), world.typical());
    let is_preset = World::named(world.name()).is_ok_and(|preset| preset == *world)
        && World::presets().any(|it| it.0 == world.name());
    let train = format!(
        "sheepdog train --world {} --set env.observation=plain",
        if is_preset { world.name() } else { "YOUR-WORLD.toml" }
    );
    if instance.has_minds {
        bail!(
            "the sheep of {} have minds, which positions do not show; take out `temperaments` and `minds.buried`, and run `{train}`",
            world.name()
        );
    } else if instance.bodies.iter().any(Body::is_short_sighted) {
        bail!(
            "the dogs of {} have short sight, and an exported dog needs a tracker that sees the whole field; take out `dogs.sight`, and run `{train}`",
            world.name()
        );
    } else if let Err(error) = world.as_map() {
        bail!("{error}, with --world; `{train}` trains a dog for it");
    }
    ensure!(
        header.observation == "plain",
        "only a dog of the observation `plain` can be exported to Python, and this one has `{}`; `{train}` trains one",
        header.observation
    );
    ensure!(
        header.network.action.picks(),
        "a dog with `env.action = \"move\"` cannot be exported to Python; `{train} --set env.action=velocity` trains one with raw velocities"
    );
    dog.player("", crate::Play::Greedy).map(drop)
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
    let source = include_str!("dog.py").replace("@WORLD@", &lines(&describe(dog, world.typical())));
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

fn describe(dog: &LearnedDog, instance: &Instance) -> Value {
    let (scale, unit, sheep) =
        (dog.header().scale.unwrap_or_default(), instance.geometry.unit, instance.sheep_map());
    let mut maps = Vec::new();
    let mut number_of = |map: &Map| {
        let map = ground(map);
        maps.iter().position(|it| *it == map).unwrap_or_else(|| {
            maps.push(map);
            maps.len() - 1
        })
    };
    let body = |(kind, body): (usize, &Body)| {
        let Body { most, speed, radius, turn, acceleration, noise, .. } = body;
        json!({
            "most": most, "speed": speed, "radius": radius, "turn": turn, "acceleration": acceleration, "noise": noise, "lag": body.lag(), "contact": instance.contact(body), "flies": body.flies,
            "bulk": instance.bulk(body), "distances": Action::distances(instance.bulk(body)),
            "lookahead": if body.has_wheels() { body.lookahead } else { 0.0 }, "fierceness": body.fear / instance.bodies[0].fear,
            "map": number_of(instance.dog_map(kind)),
        })
    };
    let (bodies, sheep_map) =
        (Vec::from_iter(instance.bodies.iter().enumerate().map(body)), number_of(sheep));
    let is_velocity = dog.header().network.action == ActionKind::Velocity;
    json!({
        "tick_seconds": instance.rules.tick_seconds, "repeat": scale.action_repeat.unwrap_or(instance.action_repeat()).max(1),
        "ground_unit": unit, "unit": unit * scale.unit_factor, "bodies": bodies,
        "walls": instance.barriers.walls, "tolerance": tolerance(instance, &instance.bodies[0]), "maps": maps, "sheep_map": sheep_map,
        "goals": sheep.goals.each_ref().map(shape), "centre": sheep.centre, "centre_is_enough": instance.rules.goal.rule == GoalRule::Centre,
        "sheep_radius": instance.rules.sheep.radius, "sheep_speed": instance.sheep_speed(),
        "fear_radius": instance.fear_radius(), "pushes": instance.pushes(),
        "angles": Action::ANGLES,
        "speeds": is_velocity.then_some(Action::SPEEDS),
    })
}

fn ground(map: &Map) -> Value {
    let edges =
        map.barriers.edges().iter().map(|it| [it.from.x, it.from.y, it.to.x, it.to.y, it.radius]);
    json!({
        "walls": map.barriers.walls, "edges": Vec::from_iter(edges), "corners": Vec::from_iter(map.corners()),
        "links": Vec::from_iter(map.links()), "rests": [map.rests(false), map.rests(true)],
    })
}

fn shape(shape: &Shape) -> Value {
    let (corners, radii): (Vec<_>, Vec<_>) = shape.tips().into_iter().unzip();
    json!({ "corners": corners, "radius": radii[0] })
}
