//! Refusing a config that cannot fit, before anything is allocated.

use anyhow::{Result, ensure};
use sheepdog_agents::internal::NetworkSpec;
use sheepdog_env::MAX_CANDIDATES;

use crate::config::{Config, MixEntry};

const GIGABYTE: f64 = (1u64 << 30) as f64;
const FLOAT: f64 = 4.0;

pub fn check(config: &Config, spec: &NetworkSpec, ranks: usize) -> Result<()> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    let (needed, present) =
        (estimate(config, spec, ranks), system.total_memory().min(container) as f64);
    // Some platforms do not say how much they have.
    ensure!(
        present == 0.0 || needed <= present,
        "this config needs about {:.1} GB of memory, and this machine has {:.1} GB; \
         lower `env.rows`, `ppo.rollout_ticks`, `ppo.minibatch` or the network's sizes",
        needed / GIGABYTE,
        present / GIGABYTE
    );
    Ok(())
}

/// The bytes that one rank needs in the most demanding stage, with every slot filled.
fn estimate(config: &Config, spec: &NetworkSpec, ranks: usize) -> f64 {
    let stages = (0..=config.curriculum.len())
        .map(|stage| size_of_mix(&config.mix_of(stage), config.env.rows));
    let (rows, sheep) =
        stages.fold((0.0, 0.0), |most: (f64, f64), next| (most.0.max(next.0), most.1.max(next.1)));
    let samples = rows * config.ppo.rollout_ticks as f64;
    let row = spec.row.width() as f64 * FLOAT;

    // Two observation buffers and a list of candidates per dog; positions, and their text in a save.
    let env = rows * (2.0 * row + 1_100.0) + sheep * 200.0;
    // A dog with a belief of its own has a copy of its field's sheep, and a map to search by.
    let most_sheep = config.mix.iter().map(|entry| entry.games.sheep[1]).max().unwrap_or(0) as f64;
    let beliefs = if config.world.typical().dogs_see_all() {
        0.0
    } else {
        rows * (most_sheep * 400.0 + 40_000.0)
    };
    let rollout = samples * (row + 64.0);
    let uses =
        |role| if role == sheepdog_agents::internal::Role::Sheep { MAX_CANDIDATES } else { 1 };
    let activations: usize =
        spec.layers().iter().map(|layer| uses(layer.role) * layer.outputs).sum();
    // Autodiff keeps about four copies of each activation.
    let update =
        samples.min(config.ppo.minibatch as f64) * (row + 4.0 * activations as f64 * FLOAT);
    let weights = spec.weight_count() as f64 * FLOAT * (12.0 + 3.0 * config.ppo.shards as f64);
    (env + beliefs + rollout + update) / ranks as f64 + weights
}

/// The most rows and sheep that a mix can have.
fn size_of_mix(mix: &[MixEntry], rows: usize) -> (f64, f64) {
    let shares: f64 = mix.iter().map(|entry| entry.share).sum();
    mix.iter().fold((0.0, 0.0), |(all_rows, all_sheep), MixEntry { share, games }| {
        let rows = (rows as f64 * share / shares).max(games.dogs[0] as f64);
        (all_rows + rows, all_sheep + rows / games.dogs[0] as f64 * games.sheep[1] as f64)
    })
}
