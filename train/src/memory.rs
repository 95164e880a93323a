//! Refusing a config that cannot fit, before anything is allocated.

use anyhow::{Result, ensure};
use sheepdog_agents::network::NetworkSpec;
use sheepdog_env::MAX_CANDIDATES;
use sysinfo::{ProcessesToUpdate, System};

use crate::config::{Config, MixEntry};

const GIGABYTE: f64 = (1u64 << 30) as f64;
const FLOAT: f64 = 4.0;

pub fn check(config: &Config, spec: &NetworkSpec, ranks: usize) -> Result<()> {
    let (needed, present) = (estimate(config, spec, ranks)?, available() as f64);
    // Some platforms do not say how much they have.
    ensure!(
        present == 0.0 || needed <= present,
        "this config needs about {:.1} GB of memory, and this process may have {:.1} GB; \
         lower `env.rows`, `ppo.rollout_ticks`, `ppo.minibatch` or the network's sizes",
        needed / GIGABYTE,
        present / GIGABYTE
    );
    Ok(())
}

/// The machine's memory, or the limit of this process's own control group, as a container or Slurm sets it.
fn available() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    let limits = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes(ProcessesToUpdate::Some(&[pid]), false);
        system.process(pid)?.cgroup_limits()
    });
    system.total_memory().min(limits.map_or(u64::MAX, |limits| limits.total_memory))
}

/// The bytes that one rank needs in the most demanding stage, with every slot filled.
fn estimate(config: &Config, spec: &NetworkSpec, ranks: usize) -> Result<f64> {
    let (mut rows, mut env) = (0.0_f64, 0.0_f64);
    for stage in 0..=config.curriculum.len() {
        let size = size_of_mix(config, &config.mix_of(stage), spec.row.width())?;
        (rows, env) = (rows.max(size.0), env.max(size.1));
    }
    let samples = rows * config.ppo.rollout_ticks as f64;
    let row = spec.row.width() as f64 * FLOAT;
    let rollout = samples * (row + 64.0);
    let uses =
        |role| if role == sheepdog_agents::network::Role::Sheep { MAX_CANDIDATES } else { 1 };
    let activations: usize =
        spec.layers().iter().map(|layer| uses(layer.role) * layer.outputs).sum();
    // Autodiff keeps about four copies of each activation.
    let update =
        samples.min(config.ppo.minibatch as f64) * (row + 4.0 * activations as f64 * FLOAT);
    let weights = spec.weight_count() as f64 * FLOAT * (12.0 + 3.0 * config.ppo.shards as f64);
    Ok((env + rollout + update) / ranks as f64 + weights)
}

/// The most rows that a mix can have, and the bytes of its fields.
fn size_of_mix(config: &Config, mix: &[MixEntry], width: usize) -> Result<(f64, f64)> {
    let shares: f64 = mix.iter().map(|entry| entry.share).sum();
    mix.iter().try_fold((0.0, 0.0), |(all_rows, bytes), MixEntry { share, games }| {
        let field = crate::mix::field(&games.world(&config.world)?, games, games.dogs[0])?;
        let rows = (config.env.rows as f64 * share / shares).max(field.dogs() as f64);
        Ok((all_rows + rows, bytes + rows / field.dogs() as f64 * field.bytes(width)))
    })
}
