//! Defines sheep that tire, trains a dog on them in two sittings, evaluates it and draws a replay.
//!
//! `cargo run --release --example own_sheep`

use anyhow::Result;
use serde::Deserialize;
use sheepdog_agents::{Play, baseline_of};
use sheepdog_env::{Herd, Point, SheepModel, World, register_sheep};
use sheepdog_eval::{Comparison, Evaluation, Method, Replay, Suite};
use sheepdog_train::{Settings, Training};

/// A sheep's one number of state is its tiredness, from 0 to 1.
#[derive(Debug, Deserialize)]
struct Tiring {
    fear_radius: f64,
    speed: f64,
    stamina: f64,
}

impl SheepModel for Tiring {
    fn keys() -> &'static str {
        r#"
        fear_radius = { default = 4, positive = true, fear = true, means = "It flees dogs within this." }
        speed = { default = 1, positive = true, means = "The step of a fresh sheep." }
        stamina = { default = 40, least = 1, means = "The ticks in which it tires or recovers." }
        "#
    }

    fn drifts(&self, herd: Herd<'_>, drifts: &mut [Point]) {
        for ((drift, &at), tiredness) in drifts.iter_mut().zip(herd.sheep).zip(herd.states) {
            let offsets = herd.threats().map(|(dog, factor)| (at - dog) * factor);
            let near = offsets.filter(|offset| offset.length() < self.fear_radius);
            let away = near.fold(Point::ZERO, |sum, offset| sum + offset.unit());
            *drift = away.unit() * (self.speed * (1.0 - 0.6 * tiredness));
        }
    }

    fn first_state(&self) -> Vec<f64> {
        vec![0.0]
    }

    fn update(&self, herd: Herd<'_>, states: &mut [f64]) {
        for (sheep, tiredness) in states.iter_mut().enumerate() {
            let target = f64::from(herd.sheep[sheep] != herd.earlier[sheep]);
            *tiredness += (target - *tiredness) / self.stamina;
        }
    }

    fn unit(&self) -> f64 {
        self.fear_radius / 2.0
    }

    fn speed(&self) -> f64 {
        self.speed
    }
}

fn main() -> Result<()> {
    register_sheep::<Tiring>("tiring")?;
    let keys = "sheep = { model = 'tiring', stamina = 30 }\nstudy.quick = ['basic-d2-s10']";
    let world = World::parse("tiring", keys)?;
    let folder = "runs/own-sheep";
    Training::new(folder, Settings::new().world(&world).set("steps=3e5"))
        .force(true)
        .run(|_| {})?;
    let trained =
        Training::new(folder, Settings::new().set("steps=6e5")).resume(true).run(|_| {})?;

    let players = [trained.best.player("learned", Play::default())?, baseline_of(&world)?];
    let (suite, evaluation) =
        (Suite::named(&world, "quick", None, 0)?, Evaluation::for_world(&world));
    let results = evaluation.run(&players, &suite, || {})?;
    let methods = [Method::single("learned"), Method::baseline(players[1].name())];
    println!("{}", Comparison::new(&suite, &results, &methods)?);
    Replay::record(evaluation, &players, &suite.trials()[0], None)?.write("runs/own-sheep.html")
}
