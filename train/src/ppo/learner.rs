//! One iteration of PPO: collect a rollout, then learn from it.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use burn::tensor::Device;
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sheepdog_agents::internal::{Network, NetworkSpec};
use sheepdog_env::{EnvConfig, Episode, Generator, Purpose, Snapshot, VecEnv, generator};

use super::advantage::{Moments, Sample};
use super::loss::{Loss, Totals};
use super::optimizer::{Optimizer, average_and_clip};
use super::shard::Shard;
use crate::config::{Config, Ppo};
use crate::mix;

const NOT_FINITE: &str =
    "the loss is no longer finite; lower `ppo.learning_rate` or check the reward";

/// The shards of one curriculum stage. Whatever they work out is summed in shard order, so the
/// number of threads changes nothing.
pub struct Learner {
    spec: NetworkSpec,
    ppo: Ppo,
    shards: Vec<Shard>,
}

/// Each shard's games in progress and its generator.
#[derive(Serialize, Deserialize)]
pub struct SavedShards(Vec<(Snapshot, Generator)>);

/// What one iteration did.
pub struct Iteration {
    pub steps: u64,
    pub episodes: Vec<Episode>,
    pub totals: Totals,
    pub gradient_norm: f64,
    pub explained_variance: f64,
    /// The mean number of sheep offered to a dog.
    pub candidates: f64,
    pub env_time: Duration,
    pub inference_time: Duration,
    pub update_time: Duration,
}

impl Learner {
    pub fn new(config: &Config, stage: usize, env: &EnvConfig, spec: &NetworkSpec) -> Result<Self> {
        let mut learner = Self { spec: spec.clone(), ppo: config.ppo.clone(), shards: Vec::new() };
        learner.replace_fields(config, stage, env)?;
        Ok(learner)
    }

    /// Moves on to the games of `stage`.
    pub fn replace_fields(&mut self, config: &Config, stage: usize, env: &EnvConfig) -> Result<()> {
        // Freed first, so that two stages never need memory at once.
        self.shards.clear();
        let fields = mix::fields(&config.mix_of(stage), config.env.rows)?;
        let hands = mix::deal(fields, config.ppo.shards).into_par_iter().enumerate();
        let shards = hands.map(|(shard, fields)| {
            let mut random =
                generator(config.seed, Purpose::Exploration, &[stage as u64, shard as u64]);
            let env = VecEnv::new(env.clone(), fields, random.random())?;
            Ok(Shard::new(env, random, config.ppo.rollout_ticks))
        });
        self.shards = shards.collect::<Result<_>>()?;
        Ok(())
    }

    pub fn fields(&self) -> usize {
        self.shards.iter().map(|shard| shard.env.fields().count()).sum()
    }

    pub fn save(&self) -> SavedShards {
        SavedShards(
            self.shards.iter().map(|shard| (shard.env.snapshot(), shard.random.clone())).collect(),
        )
    }

    pub fn restore(&mut self, SavedShards(saved): SavedShards) -> Result<()> {
        ensure!(
            saved.len() == self.shards.len(),
            "it has another number of shards than its config"
        );
        for (shard, (snapshot, random)) in self.shards.iter_mut().zip(saved) {
            shard.env.restore(snapshot)?;
            shard.random = random;
        }
        Ok(())
    }

    /// Improves the weights by one rollout. `pace` scales the learning rate and the entropy bonus.
    pub fn iterate(&mut self, optimizer: &mut Optimizer, pace: f64) -> Result<Iteration> {
        let started = Instant::now();
        let network = Network::new(&self.spec, &optimizer.weights, &Device::flex());
        let collect = |shard: &mut Shard| shard.collect(&network, &self.ppo);
        self.shards.par_iter_mut().with_max_len(1).try_for_each(collect).context(NOT_FINITE)?;
        let rollout_time = started.elapsed();

        let advantages = self.moments(|sample| sample.advantage);
        let (totals, gradient_norm) = self.update(optimizer, advantages, pace)?;

        let sum = |of: fn(&Shard) -> f64| self.shards.iter().map(of).sum::<f64>();
        let env_share = sum(|shard| shard.env_time.as_secs_f64())
            / sum(|shard| shard.rollout_time.as_secs_f64()).max(1e-9);
        let env_time = rollout_time.mul_f64(env_share.min(1.0));
        Ok(Iteration {
            steps: self.samples() as u64,
            episodes: self.shards.iter().flat_map(|shard| &shard.episodes).copied().collect(),
            totals,
            gradient_norm,
            explained_variance: 1.0
                - advantages.variance() / self.moments(Sample::target).variance().max(1e-12),
            candidates: sum(|shard| shard.observations.candidates() as f64) / self.samples() as f64,
            env_time,
            inference_time: rollout_time.saturating_sub(env_time),
            update_time: started.elapsed() - rollout_time,
        })
    }

    /// Returns the summed losses, and the mean norm of the gradient before clipping.
    fn update(
        &mut self,
        optimizer: &mut Optimizer,
        advantages: Moments,
        pace: f64,
    ) -> Result<(Totals, f64)> {
        let ppo = &self.ppo;
        let loss = Loss {
            kind: self.spec.action,
            clip: ppo.clip as f32,
            value_weight: ppo.value_weight as f32,
            entropy_weight: (ppo.entropy * pace) as f32,
            advantages,
        };
        let largest = self.shards.iter().map(|shard| shard.samples.len()).max().unwrap_or(1);
        let minibatches = ((self.samples() + ppo.minibatch / 2) / ppo.minibatch).clamp(1, largest);
        let (layers, rate) = (self.spec.layers(), (ppo.learning_rate * pace) as f32);
        let (mut all, mut norms) = (Totals::default(), 0.0);
        for _ in 0..ppo.epochs {
            self.shards.par_iter_mut().for_each(Shard::shuffle);
            for minibatch in 0..minibatches {
                let (mut gradient, totals) =
                    self.gradient(&optimizer.weights, &loss, (minibatch, minibatches));
                let norm = average_and_clip(
                    &mut gradient,
                    totals.samples as f32,
                    ppo.max_gradient_norm as f32,
                );
                ensure!(norm.is_finite() && (totals.policy + totals.value).is_finite(), NOT_FINITE);
                optimizer.step(ppo.optimizer, &layers, &gradient, rate, ppo.weight_decay as f32);
                all += totals;
                norms += f64::from(norm);
            }
        }
        Ok((all, norms / (ppo.epochs * minibatches) as f64))
    }

    fn gradient(
        &self,
        weights: &[f32],
        loss: &Loss,
        minibatch: (usize, usize),
    ) -> (Vec<f32>, Totals) {
        let of_shard = |shard: &Shard| shard.gradient(&self.spec, weights, loss, minibatch);
        let parts: Vec<_> = self.shards.par_iter().with_max_len(1).map(of_shard).collect();
        let sum = parts.into_iter().reduce(|(mut gradient, mut totals), (part, part_totals)| {
            gradient.iter_mut().zip(part).for_each(|(sum, slope)| *sum += slope);
            totals += part_totals;
            (gradient, totals)
        });
        sum.unwrap_or_default()
    }

    fn samples(&self) -> usize {
        self.shards.iter().map(|shard| shard.samples.len()).sum()
    }

    fn moments(&self, of: fn(&Sample) -> f32) -> Moments {
        let each = self.shards.iter().map(|shard| Moments::of(shard.samples.iter().map(of)));
        each.fold(Moments::default(), Moments::merge)
    }
}
