//! Trains and evaluates a dog with a reward and an observation defined outside the sheepdog crates.
//!
//! `cargo run --release --example own_reward_and_observation`

use std::sync::Arc;

use anyhow::{Context, Result};
use sheepdog_agents::{Play, baseline};
use sheepdog_env::{
    Candidate, Configuration, Field, Observation, Reward, Scene, Task, View, World,
};
use sheepdog_eval::{Comparison, Evaluation, Method, Suite};
use sheepdog_train::{Settings, Training};

/// The units that a sheep will still have to go after this tick.
fn way_home(field: &Field, sheep: usize) -> f64 {
    let at = field.next_sheep()[sheep];
    field.leg(sheep, at).length(at) / field.unit()
}

/// Rewards bringing strays nearer the goal, and nothing else.
struct Distance;

impl Reward for Distance {
    fn cost(&self, field: &Field, scene: &Scene) -> f64 {
        scene.strays().iter().map(|&sheep| way_home(field, sheep)).sum()
    }

    fn pay(&self, _: &Field, _: &mut Scene, fall: f64, rewards: &mut [f32]) {
        rewards.fill(0.02 * (fall as f32 / rewards.len() as f32 - 1.0));
    }
}

/// Only where the dog and the gate are from each candidate.
struct Sparse;

impl Observation for Sparse {
    fn name(&self) -> &str {
        "example-sparse"
    }

    fn dog_features(&self) -> usize {
        1
    }

    fn sheep_features(&self) -> usize {
        4
    }

    fn describe_dog(&self, view: View<'_>, out: &mut [f32]) {
        out[0] = (view.scene.strays().len() as f32).ln_1p();
    }

    fn describe_sheep(&self, view: View<'_>, candidate: &Candidate, out: &mut [f32]) {
        let dog = candidate.frame().locate(view.field.dogs()[view.dog]);
        let near = 2.0 / (2.0 + dog.length());
        let to_gate = way_home(view.field, candidate.sheep());
        out.copy_from_slice(
            &[dog.x * near, dog.y * near, 2.0 * near, to_gate / 50.0].map(|n| n as f32),
        );
    }
}

fn main() -> Result<()> {
    let configuration = Configuration::new(Task::Basic, 1, 3)?;
    let settings = Settings::new().only(configuration).set("steps=1.5e6").set("env.rows=256");
    let trained = Training::new("runs/own-reward-and-observation", settings)
        .observation(Arc::new(Sparse))
        .reward(Arc::new(Distance))
        .force(true)
        .run(|_| {})?;

    let players = [
        trained.best.player_observing("sparse", Play::default(), Arc::new(Sparse))?,
        baseline("fetch").context("fetch is built in")?,
    ];
    let suite = Suite::generated(&World::default(), &[configuration], Some(30), 0)?;
    let results = Evaluation::for_world(&World::default()).run(&players, &suite, || {})?;
    let methods = [Method::single("sparse"), Method::baseline("fetch")];
    println!("{}", Comparison::new(&suite, &results, &methods)?);
    Ok(())
}
