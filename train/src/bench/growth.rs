//! What ten times the work costs: a step of the gym, with its observations and rewards, early in a game.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use sheepdog_env::{Action, EnvConfig, FieldSpec, Point, Shape, VecEnv, World};

use super::rates;

/// The smaller of the two sizes that are compared, where the ground has room for the larger.
const SHEEP: usize = 1_000;
/// For sheep that each feel all others, of which more would take minutes.
const SHEEP_OF_FORCES: usize = 200;
const DOGS: usize = 20;
const FENCES: usize = 20;
const RULES: usize = 20;
/// Games start again after this many steps, so that both sizes are timed on scattered flocks.
const STEPS: u32 = 30;
const MIDDLE: &str = "{ from = [50, 0], to = [50, 100], gate = 2 },";
const NO_OBSTACLES: &str = "field.scattered_obstacles.count=0";

#[derive(Serialize)]
pub struct Growth {
    pub world: String,
    pub of: &'static str,
    pub from: usize,
    /// Of ten times as many.
    pub cost: f64,
}

pub fn growth(worlds: &[World], time: Duration) -> Result<Vec<Growth>> {
    let mut all = Vec::new();
    let mut compare = |of, from: usize, make: &dyn Fn(usize) -> Result<(World, usize, usize)>| {
        let (mut small, mut large) = (stepper(make(from)?)?, stepper(make(10 * from)?)?);
        let [small, large] = rates(time, [&mut small, &mut large])?;
        all.push(Growth { world: make(from)?.0.name().to_owned(), of, from, cost: small / large });
        anyhow::Ok(())
    };
    for world in worlds {
        let (dogs, sheep) = (world.study().watch.dogs(), world.study().watch.sheep());
        let (typical, model) = (world.typical(), &world.typical().model);
        let [few_sheep, few_dogs] = match typical.has_bodies {
            true => [sheep, dogs],
            false if model.is_social() && model.as_forces().is_some() => [SHEEP_OF_FORCES, DOGS],
            false => [SHEEP, DOGS],
        };
        let has_room = |dogs, sheep| {
            FieldSpec::new(world, dogs, sheep..=sheep).and_then(|it| it.check_unsolved()).is_ok()
        };
        if has_room(dogs, 10 * few_sheep) {
            let start = typical.rules.sheep.start.shape();
            compare("sheep", few_sheep, &|count| {
                Ok((spread(world, "sheep", &start, count as f64 / sheep as f64)?, dogs, count))
            })?;
        }
        if has_room(10 * few_dogs, sheep) {
            let start = typical.bodies[0].start.shape();
            compare("dogs", few_dogs, &|count| {
                Ok((spread(world, "dogs", &start, count as f64 / dogs as f64)?, count, sheep))
            })?;
        }
    }
    // The second draws its ground, and so finds its ways anew for each game.
    compare("fences", FENCES, &|count| {
        Ok((World::named("trials")?.with(&fences(count, MIDDLE))?, 4, 40))
    })?;
    compare("fences", FENCES, &|count| {
        Ok((World::named("farm")?.with(NO_OBSTACLES)?.with(&fences(count, ""))?, 4, 40))
    })?;
    compare("rules", RULES, &|count| {
        Ok((World::named("evacuation")?.with(&rules(count))?, 4, 50))
    })?;
    Ok(all)
}

/// With an open field, in which `animals` start on `times` the ground. One with fences or obstacles cannot grow.
fn spread(world: &World, animals: &str, start: &Shape, times: f64) -> Result<World> {
    if !world.typical().barriers.is_bare() {
        return Ok(world.clone());
    }
    let ([least, most], Point { x, y }) = (start.bounds(), start.centre());
    let radius = (most.x - least.x).max(most.y - least.y) / 2.0 * times.sqrt();
    world.with("field.size='open'")?.with(&format!("{animals}.start={{circle=[{x},{y},{radius}]}}"))
}

fn stepper(
    (world, dogs, sheep): (World, usize, usize),
) -> Result<impl FnMut() -> Result<usize> + use<>> {
    let mut config = EnvConfig::for_world(&world);
    config.max_steps = STEPS;
    let mut env = VecEnv::new(config, vec![FieldSpec::new(&world, dogs, sheep..=sheep)?], 0)?;
    let actions = vec![Action::spot([0, 0, 0]); dogs];
    Ok(move || env.step(&actions).map(|()| 1))
}

/// Short ones after the `first`, spread over the pasture.
fn fences(count: usize, first: &str) -> String {
    let fence = |number: usize| {
        let (x, y) = (28 + number * 7 % 20 * 3, 4 + number / 20 * 6 + number % 3);
        format!("{{ from = [{x}, {y}], to = [{x}, {}] }}", y + 2)
    };
    format!("field.fences=[{first}{}]", Vec::from_iter((0..count).map(fence)).join(","))
}

/// Each sheep tries them all on every tick.
fn rules(count: usize) -> String {
    let rule = "{ state = 'fleeing', when = 'near fire 0', action = 'away fire' }";
    format!("scenarios.avoid-fire=[{}]", vec![rule; count].join(","))
}
