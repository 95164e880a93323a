//! A field as it is saved. Older saves lack some parts, and this is the one place that fills them in.

use std::cell::RefCell;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::crew::Crew;
use super::field::Field;
use super::minds::Minds;
use super::nerve::Nerve;
use super::walkers::Walker;
use crate::geometry::point::Point;
use crate::seed::Generator;
use crate::world::World;
use crate::world::configuration::Task;

/// The first release saved only the first four.
#[derive(Serialize, Deserialize)]
pub struct SavedField {
    task: Task,
    dogs: Vec<Point>,
    sheep: Vec<Point>,
    tick: u32,
    #[serde(default)]
    earlier_sheep: Option<Vec<Point>>,
    /// Its file, the game's seed and the noise's generator. Absent for the default world.
    #[serde(default)]
    world: Option<(String, u64, Generator)>,
    #[serde(default)]
    crew: Crew,
    #[serde(default)]
    minds: Option<Box<Minds>>,
    /// The seed of what dogs see, if that is not the game's own.
    #[serde(default)]
    noise_seed: Option<u64>,
    #[serde(default)]
    states: Vec<f64>,
    #[serde(default)]
    held_since: Option<u32>,
    #[serde(default)]
    stage: usize,
    #[serde(default)]
    nerves: Vec<Nerve>,
    #[serde(default)]
    walkers: Vec<Walker>,
}

impl From<Field> for SavedField {
    fn from(field: Field) -> Self {
        let Field {
            world,
            seed,
            noise_seed,
            random,
            task,
            dogs,
            sheep,
            tick,
            crew,
            minds,
            states,
            ..
        } = field;
        let world = (!world.is_default()).then(|| (world.to_toml(), seed, random));
        Self {
            task,
            dogs,
            sheep,
            tick,
            earlier_sheep: Some(field.earlier_sheep),
            held_since: field.held_since,
            stage: field.stage,
            nerves: field.nerves,
            walkers: field.walkers,
            world,
            crew,
            minds,
            noise_seed,
            states,
        }
    }
}

impl TryFrom<SavedField> for Field {
    type Error = anyhow::Error;

    fn try_from(saved: SavedField) -> Result<Self> {
        let SavedField { task, dogs, sheep, tick, earlier_sheep, world, crew, minds, .. } = saved;
        let mut field = Self::empty(World::shared_default(), 0);
        if let Some((text, seed, random)) = world {
            field = Self::empty(&parsed(text)?, seed);
            field.random = random;
        }
        anyhow::ensure!(
            (0..saved.stage).all(|_| field.next_goal()),
            "the game is at a goal that its world lacks"
        );
        (field.nerves, field.walkers) = (saved.nerves, saved.walkers);
        (field.tick, field.crew, field.minds) = (tick, crew, minds);
        (field.noise_seed, field.states, field.held_since) =
            (saved.noise_seed, saved.states, saved.held_since);
        let earlier_sheep = earlier_sheep.unwrap_or_else(|| sheep.clone());
        field.holding(task, dogs, sheep, earlier_sheep)
    }
}

/// Thousands of saved fields share a few worlds, and checking one takes milliseconds.
fn parsed(text: String) -> Result<World> {
    const KEPT: usize = 16;
    thread_local!(static RECENT: RefCell<Vec<(String, World)>> = const { RefCell::new(Vec::new()) });
    RECENT.with_borrow_mut(|recent| {
        if let Some((_, world)) = recent.iter().find(|(known, _)| *known == text) {
            return Ok(world.clone());
        }
        let world = World::stored("a saved world", &text)?;
        recent.insert(0, (text, world.clone()));
        recent.truncate(KEPT);
        Ok(world)
    })
}
