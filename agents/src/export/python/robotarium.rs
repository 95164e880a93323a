//! A folder to upload to the Robotarium: the dog, and a script in which more robots play the sheep.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use sheepdog_env::{Body, Configuration, Field, Point, Purpose, Shape, Task, World, generator};

use super::{lines, source};
use crate::LearnedDog;

/// From its simulator, version 2: metres and seconds.
const ARENA: Shape = Shape::Rectangle([-1.6001, -1.0001, 1.6001, 1.0001]);
const TICK: f64 = 0.033;
const SPEED: f64 = 0.2;
const HALF_AXLE: f64 = 0.055;
const LOOKAHEAD: f64 = 0.025;
const DIAMETER: f64 = 0.135;
const MOST_ROBOTS: usize = 20;

const LAYOUTS: u64 = 64;
/// Robots drive to their starts, and need this much room there. So many draws are tried for it.
const SPACING: f64 = 0.5;
const DRAWS: u64 = 200;
/// The best draw is then eased apart in so many rounds, and robots stay this far from the walls.
const ROUNDS: usize = 200;
const FROM_WALLS: f64 = 0.2;
/// An experiment may last 900 s, of which these are left for the game after the drive to the starts.
const MOST_SECONDS: f64 = 600.0;

/// Each one's name and text.
pub fn files(
    dog: &LearnedDog,
    world: &World,
    configuration: Configuration,
) -> Result<[(String, String); 2]> {
    let (source, world) = (source(dog, world)?, &world.as_map()?);
    let (instance, robots) = (world.typical(), configuration.dogs() + configuration.sheep());
    let need = |holds: bool, what: &str| {
        ensure!(holds, "the Robotarium needs {what}; start the world from `base = \"robotarium\"`");
        Ok(())
    };
    let fits = |body: &Body| {
        body.speed <= SPEED * TICK * 1.000_001
            && body.turn <= SPEED * TICK / HALF_AXLE * 1.000_001
            && body.lookahead == LOOKAHEAD
    };
    need(world.tick_seconds() == Some(TICK), "`tick_seconds = 0.033`")?;
    need(
        instance.barriers.walls.is_some_and(|walls| walls.iter().all(|&it| ARENA.contains(it))),
        "a field within 3.2 × 2 m about the origin",
    )?;
    need(
        instance.bodies.iter().all(fits),
        "dogs with a `speed` of at most 0.0066, a `turn` of at most 0.12 and a `lookahead` of 0.025",
    )?;
    need(
        instance
            .bodies
            .iter()
            .map(|it| it.radius)
            .chain([instance.rules.sheep.radius])
            .all(|it| it > DIAMETER / 2.0),
        "dogs and sheep with a `radius` above 0.0675",
    )?;
    need(
        configuration.task() == Task::Basic && robots <= MOST_ROBOTS,
        "the basic task, with at most 20 dogs and sheep in all",
    )?;

    let mut game = instance.model.as_forces().and_then(|it| serde_json::to_value(it).ok()).context(
        "the script can play only sheep of the models `brownian` and `forces`; write yours as forces, or use --format python"
    )?;
    let ticks = world.max_ticks().min((MOST_SECONDS / TICK) as u32);
    let more = json!({
        "dogs": configuration.dogs(), "sheep": configuration.sheep(), "max_ticks": ticks, "hold": instance.hold(),
        "share": instance.rules.goal.share, "max_speed": instance.longest_sheep_step(), "layouts": layouts(world, configuration)?,
    });
    game.as_object_mut()
        .into_iter()
        .for_each(|game| game.extend(more.as_object().cloned().unwrap_or_default()));
    let script = include_str!("main.py").replace("@GAME@", &lines(&game));
    let script = script
        .replace("@ROBOTS@", &robots.to_string())
        .replace("@SECONDS@", &(f64::from(ticks) * TICK).ceil().to_string());
    Ok([("dog.py".to_owned(), source), ("main.py".to_owned(), script)])
}

fn layouts(world: &World, configuration: Configuration) -> Result<Vec<Value>> {
    let layout = |number: u64| {
        let draw = |draw| {
            Field::scattered(
                world,
                configuration,
                &mut generator(0, Purpose::Evaluation, &[number, draw]),
            )
        };
        let spacing = |field: &Field| {
            let all = [field.dogs(), field.sheep()].concat();
            (1..all.len())
                .flat_map(|a| (0..a).map(move |b| (a, b)))
                .map(|(a, b)| all[a].distance(all[b]))
                .fold(SPACING, f64::min)
        };
        let field = (0..DRAWS)
            .rev()
            .map(draw)
            .max_by(|a, b| spacing(a).total_cmp(&spacing(b)))
            .context("there is no layout")?;
        field.check_unsolved()?;
        let pose = |&at: &Point| {
            let ahead = (field.geometry().goal.centre - at).direction();
            [at.x - ahead.x * LOOKAHEAD, at.y - ahead.y * LOOKAHEAD, ahead.y.atan2(ahead.x)]
                .map(|it| (it * 1e4).round() / 1e4)
        };
        Ok(json!(Vec::from_iter(spread(&field).iter().map(pose))))
    };
    (0..LAYOUTS).map(layout).collect()
}

/// The dogs and then the sheep, moved apart as far as the ground allows, up to the spacing.
fn spread(field: &Field) -> Vec<Point> {
    let (mut all, instance) = ([field.dogs(), field.sheep()].concat(), field.instance());
    let inner = ARENA.grown(-FROM_WALLS);
    for robot in (0..ROUNDS * all.len()).map(|it| it % (field.dogs().len() + field.sheep().len())) {
        let at = all[robot];
        let push = |sum, &other: &Point| {
            sum + (at - other).unit() * ((SPACING - at.distance(other)).max(0.0) / 2.0)
        };
        let (barriers, is_dog) = match robot < field.dogs().len() {
            true => (&instance.dog_map(0).barriers, true),
            false => (&field.geometry().barriers, false),
        };
        let to = barriers.confined(inner.nearest(all.iter().fold(at, push)));
        if barriers.allows(at, to) && (is_dog || field.is_stray(0, to) || !field.is_stray(0, at)) {
            all[robot] = to;
        }
    }
    all
}
