//! The figures of a rollout and of an iteration.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::advantage::{Moments, Sample};
use super::loss::Totals;
use super::shard::Shard;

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

/// What every rank needs to know of a rollout, or of one shard's part of it.
#[derive(Default, Serialize, Deserialize)]
pub struct Rollout {
    pub samples: usize,
    /// The most samples in one shard.
    pub largest_shard: usize,
    pub candidates: usize,
    pub advantages: Moments,
    pub targets: Moments,
    pub games: LatestGames,
    pub env_time: Duration,
    pub time: Duration,
}

impl Rollout {
    pub fn of(shard: &Shard) -> Self {
        let games = shard.env.latest_games().map(|(ticks, finished, reward)| LatestGames {
            fields: 1.0,
            ticks: ticks.into(),
            finished: finished.into(),
            reward,
        });
        Self {
            samples: shard.samples.len(),
            largest_shard: shard.samples.len(),
            candidates: shard.observations.candidates(),
            advantages: Moments::of(
                shard.samples.iter().filter(|it| !it.is_stopped).map(|it| it.advantage),
            ),
            targets: Moments::of(shard.samples.iter().map(Sample::target)),
            games: games.fold(LatestGames::default(), LatestGames::merge),
            env_time: shard.env_time,
            time: shard.rollout_time,
        }
    }

    pub fn merge(self, other: Self) -> Self {
        Self {
            samples: self.samples + other.samples,
            largest_shard: self.largest_shard.max(other.largest_shard),
            candidates: self.candidates + other.candidates,
            advantages: self.advantages.merge(other.advantages),
            targets: self.targets.merge(other.targets),
            games: self.games.merge(other.games),
            env_time: self.env_time + other.env_time,
            time: self.time + other.time,
        }
    }
}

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

impl Iteration {
    /// `times` are those of the rollout and of the update.
    pub(super) fn new(
        rollout: &Rollout,
        totals: Totals,
        gradient_norm: f64,
        times: [Duration; 2],
    ) -> Self {
        let env_share = rollout.env_time.as_secs_f64() / rollout.time.as_secs_f64().max(1e-9);
        let env_time = times[0].mul_f64(env_share.min(1.0));
        Self {
            steps: rollout.samples as u64,
            games: rollout.games,
            totals,
            gradient_norm,
            explained_variance: 1.0
                - rollout.advantages.variance() / rollout.targets.variance().max(1e-12),
            candidates: rollout.candidates as f64 / rollout.samples as f64,
            env_time,
            inference_time: times[0].saturating_sub(env_time),
            update_time: times[1],
        }
    }
}
