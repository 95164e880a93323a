//! One iteration of PPO: collect a rollout, then learn from it.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sheepdog_agents::internal::{Network, NetworkSpec};
use sheepdog_env::{EnvConfig, Generator, Purpose, Snapshot, VecEnv, generator};

use super::advantage::{Moments, Sample};
use super::loss::{Loss, Totals};
use super::optimizer::{Optimizer, average_and_clip};
use super::shard::Shard;
use crate::config::{Config, Ppo};
use crate::device::Engine;
use crate::{Ranks, mix};

/// The error of a run whose settings made it blow up.
#[derive(Debug, thiserror::Error)]
#[error("the loss is no longer finite; lower `ppo.learning_rate` or check the reward")]
pub struct Diverged;

/// The shards of one curriculum stage. Whatever they work out is summed in shard order, so the
/// numbers of threads and ranks change nothing.
pub struct Learner {
    spec: NetworkSpec,
    ppo: Ppo,
    ranks: Ranks,
    engine: Engine,
    /// This rank's part of the shards.
    shards: Vec<Shard>,
    /// The shards and the fields of all ranks.
    shard_count: usize,
    field_count: usize,
}

/// Sums over the latest game of each field, so that short games count no more than long ones.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct LatestGames {
    pub fields: f64,
    pub ticks: f64,
    pub finished: f64,
    pub reward: f64,
}

impl LatestGames {
    fn merge(self, other: Self) -> Self {
        Self {
            fields: self.fields + other.fields,
            ticks: self.ticks + other.ticks,
            finished: self.finished + other.finished,
            reward: self.reward + other.reward,
        }
    }
}

/// What every rank needs to know of a shard's rollout.
#[derive(Serialize, Deserialize)]
struct Rollout {
    samples: usize,
    candidates: usize,
    advantages: Moments,
    targets: Moments,
    games: LatestGames,
}

/// Each shard's games in progress and its generator.
#[derive(Serialize, Deserialize)]
pub struct SavedShards(Vec<(Snapshot, Generator)>);

/// What one iteration did.
pub struct Iteration {
    pub steps: u64,
    pub games: LatestGames,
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
    pub fn new(
        config: &Config,
        stage: usize,
        env: &EnvConfig,
        spec: &NetworkSpec,
        ranks: Ranks,
        engine: Engine,
    ) -> Result<Self> {
        let (spec, ppo, shards) = (spec.clone(), config.ppo.clone(), Vec::new());
        let mut learner = Self { spec, ppo, ranks, engine, shards, shard_count: 0, field_count: 0 };
        learner.replace_fields(config, stage, env)?;
        Ok(learner)
    }

    /// Moves on to the games of `stage`.
    pub fn replace_fields(&mut self, config: &Config, stage: usize, env: &EnvConfig) -> Result<()> {
        // Freed first, so that two stages never need memory at once.
        self.shards.clear();
        let fields = mix::fields(&config.world, &config.mix_of(stage), config.env.rows)?;
        self.field_count = fields.len();
        let mut hands: Vec<_> =
            mix::deal(fields, config.ppo.shards).into_iter().enumerate().collect();
        self.shard_count = hands.len();
        let shards = hands.par_drain(self.ranks.part(self.shard_count)).map(|(shard, fields)| {
            let mut random =
                generator(config.seed, Purpose::Exploration, &[stage as u64, shard as u64]);
            let env = VecEnv::new(env.clone(), fields, random.random())?;
            Ok(Shard::new(env, random, config.ppo.rollout_ticks, self.engine.clone()))
        });
        self.shards = shards.collect::<Result<_>>()?;
        Ok(())
    }

    pub fn fields(&self) -> usize {
        self.field_count
    }

    pub fn save(&self) -> Result<SavedShards> {
        let own = self.shards.iter().map(|shard| (shard.env.snapshot(), shard.random.clone()));
        self.ranks.gather(own.collect()).map(SavedShards)
    }

    pub fn restore(&mut self, SavedShards(mut saved): SavedShards) -> Result<()> {
        ensure!(saved.len() == self.shard_count, "it has another number of shards than its config");
        let own = saved.drain(self.ranks.part(self.shard_count));
        for (shard, (snapshot, random)) in self.shards.iter_mut().zip(own) {
            shard.env.restore(snapshot)?;
            shard.random = random;
        }
        Ok(())
    }

    /// Improves the weights by one rollout. `pace` scales the learning rate and the entropy bonus.
    pub fn iterate(&mut self, optimizer: &mut Optimizer, pace: f64) -> Result<Iteration> {
        let started = Instant::now();
        // Machines of different kinds round a step differently, and must not drift apart.
        optimizer.weights = self.ranks.of_leader(|| Ok(optimizer.weights.clone()))?;
        let network = Network::new(&self.spec, &optimizer.weights, &self.engine.device);
        let collect = |shard: &mut Shard| shard.collect(&network, &self.ppo);
        self.shards.par_iter_mut().with_max_len(1).try_for_each(collect).context(Diverged)?;
        let rollouts = self.ranks.gather(self.shards.iter().map(Rollout::of).collect())?;
        let rollout_time = started.elapsed();

        let moments = |of: fn(&Rollout) -> Moments| {
            rollouts.iter().map(of).fold(Moments::default(), Moments::merge)
        };
        let (advantages, targets) = (moments(|each| each.advantages), moments(|each| each.targets));
        let samples: usize = rollouts.iter().map(|each| each.samples).sum();
        let largest = rollouts.iter().map(|each| each.samples).max().unwrap_or(1);
        let minibatches =
            ((samples + self.ppo.minibatch / 2) / self.ppo.minibatch).clamp(1, largest);
        let (totals, gradient_norm) = self.update(optimizer, advantages, minibatches, pace)?;

        let sum = |of: fn(&Shard) -> f64| self.shards.iter().map(of).sum::<f64>();
        let env_share = sum(|shard| shard.env_time.as_secs_f64())
            / sum(|shard| shard.rollout_time.as_secs_f64()).max(1e-9);
        let env_time = rollout_time.mul_f64(env_share.min(1.0));
        Ok(Iteration {
            steps: samples as u64,
            games: rollouts
                .iter()
                .map(|each| each.games)
                .fold(Default::default(), LatestGames::merge),
            totals,
            gradient_norm,
            explained_variance: 1.0 - advantages.variance() / targets.variance().max(1e-12),
            candidates: rollouts.iter().map(|each| each.candidates as f64).sum::<f64>()
                / samples as f64,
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
        minibatches: usize,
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
        let (layers, rate) = (self.spec.layers(), (ppo.learning_rate * pace) as f32);
        let (mut all, mut norms) = (Totals::default(), 0.0);
        for _ in 0..ppo.epochs {
            self.shards.par_iter_mut().for_each(Shard::shuffle);
            for minibatch in 0..minibatches {
                let (mut gradient, totals) =
                    self.gradient(&optimizer.weights, &loss, (minibatch, minibatches))?;
                let norm = average_and_clip(
                    &mut gradient,
                    totals.samples as f32,
                    ppo.max_gradient_norm as f32,
                );
                ensure!(norm.is_finite() && (totals.policy + totals.value).is_finite(), Diverged);
                optimizer.step(ppo.optimizer, &layers, &gradient, rate, ppo.weight_decay as f32);
                all += totals;
                norms += f64::from(norm);
            }
        }
        ensure!(optimizer.weights.iter().all(|weight| weight.is_finite()), Diverged);
        Ok((all, norms / (ppo.epochs * minibatches) as f64))
    }

    fn gradient(
        &self,
        weights: &[f32],
        loss: &Loss,
        minibatch: (usize, usize),
    ) -> Result<(Vec<f32>, Totals)> {
        let of_shard = |shard: &Shard| shard.gradient(&self.spec, weights, loss, minibatch);
        let parts =
            self.ranks.gather(self.shards.par_iter().with_max_len(1).map(of_shard).collect())?;
        let sum = parts.into_iter().reduce(|(mut gradient, mut totals), (part, part_totals)| {
            gradient.iter_mut().zip(part).for_each(|(sum, slope)| *sum += slope);
            totals += part_totals;
            (gradient, totals)
        });
        Ok(sum.unwrap_or_default())
    }
}

impl Rollout {
    fn of(shard: &Shard) -> Self {
        let games = shard.env.latest_games().map(|(ticks, finished, reward)| LatestGames {
            fields: 1.0,
            ticks: ticks.into(),
            finished: finished.into(),
            reward,
        });
        Self {
            samples: shard.samples.len(),
            candidates: shard.observations.candidates(),
            advantages: Moments::of(shard.samples.iter().map(|sample| sample.advantage)),
            targets: Moments::of(shard.samples.iter().map(Sample::target)),
            games: games.fold(LatestGames::default(), LatestGames::merge),
        }
    }
}
