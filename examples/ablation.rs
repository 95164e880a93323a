//! Trains short runs that each lack one part of the default recipe, and ranks them.
//!
//! `cargo run --release --example ablation [STEPS] [SEEDS]`

use std::sync::Arc;

use anyhow::{Context, Result};
use sheepdog_agents::{Play, baseline};
use sheepdog_env::{Candidate, MAX_CANDIDATES, Observation, View, World, built_in_observation};
use sheepdog_eval::{Comparison, Evaluation, Method, Suite};
use sheepdog_train::{Settings, Training};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The default observation, less something.
#[derive(Clone, Copy)]
struct Reduced {
    with_id: bool,
    candidates: usize,
}

impl Observation for Reduced {
    fn name(&self) -> &str {
        "example-reduced"
    }

    fn dog_features(&self) -> usize {
        V1.dog_features()
    }

    fn sheep_features(&self) -> usize {
        V1.sheep_features()
    }

    fn most_candidates(&self) -> usize {
        self.candidates
    }

    fn describe_dog(&self, view: View<'_>, out: &mut [f32]) {
        V1.describe_dog(view, out);
        // The id is the first number.
        out[0] *= f32::from(self.with_id);
    }

    fn describe_sheep(&self, view: View<'_>, candidate: &Candidate, out: &mut [f32]) {
        V1.describe_sheep(view, candidate, out);
    }
}

fn main() -> Result<()> {
    let steps = std::env::args().nth(1).unwrap_or("2e6".into());
    let seeds: u64 = std::env::args().nth(2).map_or(Ok(2), |seeds| seeds.parse())?;
    let whole = Reduced { with_id: true, candidates: MAX_CANDIDATES };
    let variants = [
        ("default", whole, ""),
        ("no-id", Reduced { with_id: false, ..whole }, ""),
        ("nearest-only", Reduced { candidates: 1, ..whole }, ""),
        ("distance-reward", whole, "reward = { tree = 0, area = 0, distance = 1 }"),
        ("team-reward", whole, "reward = { own = 0, haste = 0 }"),
        ("raw-moves", whole, "env.action = 'move'"),
    ];

    let mut players = vec![baseline("snowball").context("snowball is built in")?];
    let mut methods = vec![Method::baseline("snowball")];
    for (variant, observation, changes) in variants {
        let runs: Vec<_> =
            (0..seeds).map(|seed| format!("runs/ablation/{variant}-{seed}")).collect();
        for (seed, run) in runs.iter().enumerate() {
            eprintln!("Training {run}");
            let short = format!(
                "steps = {steps}\nseed = {seed}\nenv.rows = 512\nrun.evaluation_trials = 1"
            );
            let settings = Settings::new().text("the example", &short).text(variant, changes);
            let training = Training::new(run, settings).observation(Arc::new(observation));
            let dog = training.force(true).run(|_| {})?.best;
            players.push(dog.player_observing(run, Play::default(), Arc::new(observation))?);
        }
        methods.push(Method::group(variant, runs));
    }

    let (suite, mut evaluation) = (
        Suite::named(&World::default(), "quick", Some(5), 0)?,
        Evaluation::for_world(&World::default()),
    );
    evaluation.max_ticks = 3_000;
    let results = evaluation.run(&players, &suite, || {})?;
    println!("{}", Comparison::new(&suite, &results, &methods)?);
    Ok(())
}

static V1: std::sync::LazyLock<Arc<dyn Observation>> =
    std::sync::LazyLock::new(|| built_in_observation("v1").expect("it is built in"));
