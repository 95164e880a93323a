//! The speed of each sheep model, beside its plain reference.

use std::hint::black_box;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use sheepdog_agents::baseline_of;
use sheepdog_env::{Configuration, Field, Point, Purpose, Task, World, generator};

use super::rates;

pub const SHEEP: usize = 100;
const MOST_TICKS: u32 = 1_000;

#[derive(Serialize)]
pub struct Speed {
    pub world: String,
    pub ticks: f64,
    pub plain_ticks: f64,
}

/// Both play every tick of one game of the world's baseline, with noise and bounces.
pub fn speed(world: &World, time: Duration) -> Result<Speed> {
    let configuration = Configuration::new(Task::Basic, world.study().watch.dogs(), SHEEP)?;
    let mut random = generator(0, Purpose::Play, &[]);
    let (mut field, mut team) =
        (Field::drawn(world, configuration, &mut random), baseline_of(world)?.team(0));
    let mut states = vec![field.clone()];
    while states.len() == 1 || (!field.is_solved() && field.tick() < MOST_TICKS) {
        team.play(&mut field)?;
        states.push(field.clone());
    }
    let mut fast = || {
        let mut field = states[0].clone();
        states[1..].iter().try_for_each(|state| field.step(state.dogs()).map(drop))?;
        Ok(black_box(field).tick() as usize)
    };
    let mut next = vec![Point::ZERO; SHEEP];
    let mut plain = || {
        for state in &states[1..] {
            let herd = state.herd();
            let (model, barriers) = (&state.arena().model, &state.geometry().barriers);
            for (sheep, next) in next.iter_mut().enumerate() {
                *next = barriers.bounce(
                    herd.sheep[sheep],
                    model.step(model.plain_urge(herd, sheep), Some(&mut random)),
                );
            }
            black_box(&next);
        }
        Ok(states.len() - 1)
    };
    let [ticks, plain_ticks] = rates(time, [&mut fast, &mut plain])?;
    Ok(Speed { world: world.label(), ticks, plain_ticks })
}
