//! One iteration of PPO: collect a rollout, then learn from it.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sheepdog_agents::network::NetworkSpec;
use sheepdog_env::{EnvConfig, FieldSpec, Generator, Purpose, Snapshot, VecEnv, generator};

use super::loss::{Loss, Totals};
use super::optimizer::{Optimizer, average_and_clip};
use super::policy::Architecture;
use super::shard::{Shard, sum};
use super::summary::{Iteration, Rollout};
use crate::config::{Config, Ppo};
use crate::device::Engine;
use crate::tour::{self, Tour, Visit};
use crate::{Ranks, mix};

/// The error of a run whose settings made it blow up.
#[derive(Debug, thiserror::Error)]
#[error("the loss is no longer finite; lower `ppo.learning_rate` or check the reward")]
pub struct Diverged;

/// The shards of one curriculum stage. Whatever they work out is summed in shard order, so the
/// numbers of threads and ranks change nothing.
pub struct Learner<A = NetworkSpec> {
    architecture: A,
    ppo: Ppo,
    ranks: Ranks,
    engine: Engine,
    /// This rank's part of the shards.
    shards: Vec<Shard>,
    /// The shards and the fields of all ranks.
    shard_count: usize,
    field_count: usize,
}

#[derive(Serialize, Deserialize)]
pub struct SavedShards(Vec<SavedShard>);

/// Its games in progress, its generator, and the visits of any tour.
#[derive(Serialize, Deserialize)]
struct SavedShard(Snapshot, Generator, #[serde(default)] Vec<Visit>);

/// The algorithm.
impl<A: Architecture> Learner<A> {
    /// Improves the weights by one rollout. `annealing` scales the learning rate and the entropy bonus.
    pub fn iterate(&mut self, optimizer: &mut Optimizer, annealing: f64) -> Result<Iteration> {
        let (started, ppo) = (Instant::now(), &self.ppo.clone());
        // Machines of different kinds round a step differently, and must not drift apart.
        optimizer.weights = self.ranks.of_leader(|| Ok(optimizer.weights.clone()))?;

        let policy = self.architecture.with_weights(&optimizer.weights, &self.engine.device);
        let collect = |shard: &mut Shard| shard.collect(&policy, ppo);
        self.shards.par_iter_mut().with_max_len(1).try_for_each(collect).context(Diverged)?;
        let parts = self.ranks.gather(self.shards.iter().map(Rollout::of).collect())?;
        let rollout = parts.into_iter().fold(Rollout::default(), Rollout::merge);
        let rollout_time = started.elapsed();

        let loss = Loss {
            clip: ppo.clip as f32,
            value_weight: ppo.value_weight as f32,
            entropy_weight: (ppo.entropy * annealing) as f32,
            advantages: rollout.advantages,
        };
        let minibatches =
            ((rollout.samples + ppo.minibatch / 2) / ppo.minibatch).clamp(1, rollout.largest_shard);
        let (matrices, rate) =
            (self.architecture.hidden_matrices(), (ppo.learning_rate * annealing) as f32);
        let (mut all, mut norms) = (Totals::default(), 0.0);
        for _ in 0..ppo.epochs {
            self.shards
                .iter_mut()
                .for_each(|shard| shard.shuffle(ppo.keep as f32, rollout.advantages));
            for minibatch in 0..minibatches {
                let (mut gradient, totals) =
                    self.gradient(&optimizer.weights, &loss, (minibatch, minibatches))?;
                let norm = average_and_clip(
                    &mut gradient,
                    (totals.samples as f32).max(1.0),
                    ppo.max_gradient_norm as f32,
                );
                ensure!(norm.is_finite() && (totals.policy + totals.value).is_finite(), Diverged);
                optimizer.step(ppo.optimizer, &matrices, &gradient, rate, ppo.weight_decay as f32);
                all += totals;
                norms += f64::from(norm);
            }
        }
        ensure!(optimizer.weights.iter().all(|weight| weight.is_finite()), Diverged);

        let times = [rollout_time, started.elapsed() - rollout_time];
        Ok(Iteration::new(&rollout, all, norms / (ppo.epochs * minibatches) as f64, times))
    }

    /// The gradient and the loss of one minibatch, summed over its samples.
    fn gradient(
        &self,
        weights: &[f32],
        loss: &Loss,
        minibatch: (usize, usize),
    ) -> Result<(Vec<f32>, Totals)> {
        let policy = self.architecture.with_weights(weights, &self.engine.device);
        let of_shard = |shard: &Shard| shard.gradient(&policy, loss, minibatch);
        let own = self.shards.par_iter().with_max_len(1).map(of_shard);
        let (gradients, losses): (_, Vec<_>) = own.unzip();
        let mut totals = Totals::default();
        self.ranks.gather(losses)?.into_iter().for_each(|part| totals += part);
        Ok((self.ranks.gather_floats(gradients)?.into_iter().fold(Vec::new(), sum), totals))
    }
}

/// Its fields.
impl<A: Architecture> Learner<A> {
    pub fn new(
        config: &Config,
        stage: usize,
        env: &EnvConfig,
        architecture: A,
        ranks: Ranks,
        engine: Engine,
    ) -> Result<Self> {
        let (ppo, shards) = (config.ppo.clone(), Vec::new());
        let mut learner =
            Self { architecture, ppo, ranks, engine, shards, shard_count: 0, field_count: 0 };
        learner.replace_fields(config, stage, env)?;
        Ok(learner)
    }

    /// Moves on to the games of `stage`.
    pub fn replace_fields(&mut self, config: &Config, stage: usize, env: &EnvConfig) -> Result<()> {
        // Freed first, so that two stages never need memory at once.
        self.shards.clear();
        let fields = match &config.family {
            Some(family) => tour::teams(family, config.env.rows)?,
            None => mix::fields(&config.world, &config.mix_of(stage), config.env.rows)?,
        };
        self.field_count = fields.len();
        let mut hands: Vec<_> =
            mix::deal(fields, config.ppo.shards).into_iter().enumerate().collect();
        self.shard_count = hands.len();
        let shards = hands.par_drain(self.ranks.part(self.shard_count)).map(|(shard, fields)| {
            let mut random =
                generator(config.seed, Purpose::Exploration, &[stage as u64, shard as u64]);
            let start = |family| {
                Tour::start(family, &config.reward, fields.iter().map(FieldSpec::dogs), &mut random)
            };
            let (tour, visited) = config.family.as_ref().map(start).transpose()?.unzip();
            let env = VecEnv::new(env.clone(), visited.unwrap_or(fields), random.random())?;
            let mut shard = Shard::new(env, random, self.engine.pass_rows);
            shard.tour = tour;
            Ok(shard)
        });
        self.shards = shards.collect::<Result<_>>()?;
        Ok(())
    }

    pub fn fields(&self) -> usize {
        self.field_count
    }

    pub fn save(&self) -> Result<SavedShards> {
        let own = self.shards.iter().map(|shard| {
            let visits = shard.tour.iter().flat_map(|it| it.visits.clone());
            SavedShard(shard.env.snapshot(), shard.random.clone(), visits.collect())
        });
        self.ranks.gather(own.collect()).map(SavedShards)
    }

    pub fn restore(&mut self, SavedShards(mut saved): SavedShards) -> Result<()> {
        ensure!(saved.len() == self.shard_count, "it has another number of shards than its config");
        let own = saved.drain(self.ranks.part(self.shard_count));
        for (shard, SavedShard(snapshot, random, visits)) in self.shards.iter_mut().zip(own) {
            shard.tour.as_mut().map_or(Ok(()), |tour| tour.restore(&mut shard.env, visits))?;
            shard.env.restore(snapshot)?;
            shard.random = random;
        }
        Ok(())
    }
}
