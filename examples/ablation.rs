//! Trains short runs on the family `broad` that each lack one part of the dog, and ranks them.
//!
//! `cargo run --release --example ablation [STEPS] [SEEDS] [VARIANT...]`

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use sheepdog_agents::{Play, baseline};
use sheepdog_env::{
    Candidate, Extras, Family, Observation, Parts, View, World, built_in_observation,
};
use sheepdog_eval::{Comparison, Evaluation, Method, Suite};
use sheepdog_train::{Settings, Training};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A variant's name, the starts of the names of the features that it lacks, and its settings.
const VARIANTS: [(&str, &[&str], &str); 6] = [
    ("default", &[], ""),
    ("no-lore", &["lore.", "own.push."], ""),
    ("no-tree", &["tree.", "work.tree_per_dog"], ""),
    ("no-id", &["team.id"], ""),
    ("distance-reward", &[], "reward = { tree = 0, area = 0, distance = 1 }"),
    ("raw-moves", &[], "env.action = 'move'"),
];

/// The default observation, with zeros for some features of the dog and of a sheep.
struct Reduced {
    whole: Arc<dyn Observation>,
    hidden: [Vec<usize>; 2],
}

impl Reduced {
    fn without(starts: &[&str]) -> Result<Self> {
        let whole = built_in_observation("v5").context("v5 is built in")?;
        let is_hidden = |name: &String| starts.iter().any(|start| name.starts_with(start));
        let hidden = whole
            .feature_names()
            .map(|names| (0..names.len()).filter(|&at| is_hidden(&names[at])).collect());
        Ok(Self { whole, hidden })
    }
}

impl Observation for Reduced {
    fn name(&self) -> &str {
        "example-reduced"
    }

    fn dog_features(&self) -> usize {
        self.whole.dog_features()
    }

    fn sheep_features(&self) -> usize {
        self.whole.sheep_features()
    }

    fn extras(&self) -> Extras {
        self.whole.extras()
    }

    fn needs(&self) -> Parts {
        self.whole.needs()
    }

    fn describe_dog(&self, view: View<'_>, out: &mut [f32]) {
        self.whole.describe_dog(view, out);
        self.hidden[0].iter().for_each(|&at| out[at] = 0.0);
    }

    fn describe_sheep(&self, view: View<'_>, candidate: &Candidate, out: &mut [f32]) {
        self.whole.describe_sheep(view, candidate, out);
        self.hidden[1].iter().for_each(|&at| out[at] = 0.0);
    }
}

fn main() -> Result<()> {
    let steps = std::env::args().nth(1).unwrap_or("3e6".into());
    let seeds: u64 = std::env::args().nth(2).map_or(Ok(3), |seeds| seeds.parse())?;
    let wanted = Vec::from_iter(std::env::args().skip(3));

    let mut players = vec![baseline("swarm").context("swarm is built in")?];
    let mut methods = vec![Method::baseline("swarm")];
    for (variant, hidden, changes) in VARIANTS {
        if !wanted.is_empty() && !wanted.iter().any(|it| it == variant) {
            continue;
        }
        let observation = Arc::new(Reduced::without(hidden)?);
        let runs = Vec::from_iter((0..seeds).map(|seed| format!("runs/ablation/{variant}-{seed}")));
        for (seed, run) in runs.iter().enumerate() {
            eprintln!("Training {run}");
            let short = format!(
                "family = 'broad'\nsteps = {steps}\nseed = {seed}\n\
                 run = {{ evaluation_trials = 1, evaluate_every = {steps} }}"
            );
            let settings = Settings::new().text("the example", &short).text(variant, changes);
            let training = Training::new(run, settings).observation(observation.clone());
            let dog = training.force(true).run(|_| {})?.best;
            players.push(dog.player_observing(run, Play::default(), observation.clone())?);
        }
        methods.push(Method::group(variant, runs));
    }

    let suite = Suite::of_family(&Family::named("broad", Path::new(""))?, 40, Some(2), 101)?;
    let results = Evaluation::for_world(&World::default()).run(&players, &suite, || {})?;
    println!("{}", Comparison::new(&suite, &results, &methods)?);
    Ok(())
}
