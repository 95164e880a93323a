//! PPO's loss for one sample, with its slopes.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use sheepdog_agents::internal::{Distribution, Input, Outputs};
use sheepdog_env::ActionKind;

use super::advantage::{Moments, Sample};

/// Errors of the critic beyond this are penalised linearly.
const HUBER: f32 = 1.0;

/// The loss of one minibatch: `policy + value_weight * value - entropy_weight * entropy`.
#[derive(Clone, Copy)]
pub struct Loss {
    pub kind: ActionKind,
    pub clip: f32,
    pub value_weight: f32,
    pub entropy_weight: f32,
    /// Of the whole rollout's advantages.
    pub advantages: Moments,
}

/// Sums over samples.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Totals {
    pub samples: f64,
    pub policy: f64,
    pub value: f64,
    pub entropy: f64,
    pub kl: f64,
    pub clipped: f64,
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.samples += other.samples;
        self.policy += other.policy;
        self.value += other.value;
        self.entropy += other.entropy;
        self.kl += other.kl;
        self.clipped += other.clipped;
    }
}

impl Loss {
    /// The slopes of the summed loss with respect to `outputs`. Its terms are added to `totals`.
    pub fn slopes<'a>(
        &self,
        input: &Input,
        outputs: &Outputs<Vec<f32>>,
        sample_of: impl Fn(usize) -> &'a Sample,
        totals: &mut Totals,
    ) -> Outputs<Vec<f32>> {
        let scores = outputs.scores.as_deref().unwrap_or_default();
        let mut score_slopes = vec![0.0; scores.len()];
        let mut action_slopes = vec![0.0; outputs.actions.len()];
        let mut value_slopes = vec![0.0; outputs.values.len()];
        let width = outputs.actions.len() / input.rows();
        for (row, value_slope) in value_slopes.iter_mut().enumerate() {
            let sample = sample_of(row);
            let candidates = if scores.is_empty() { 0..0 } else { input.candidates_of(row) };
            let own = row * width..(row + 1) * width;
            let distribution = Distribution::new(
                self.kind,
                &scores[candidates.clone()],
                &outputs.actions[own.clone()],
            );

            let action = sample.decision.action;
            let log_ratio = distribution.log_probability(action) - sample.decision.log_probability;
            let ratio = log_ratio.exp();
            let advantage = self.advantages.standardise(sample.advantage);
            let unclipped = -advantage * ratio;
            let clipped = -advantage * ratio.clamp(1.0 - self.clip, 1.0 + self.clip);
            let policy_slope = if unclipped >= clipped { unclipped } else { 0.0 };
            let weights = [policy_slope, -self.entropy_weight];
            distribution.slopes(
                action,
                weights,
                &mut score_slopes[candidates],
                &mut action_slopes[own],
            );

            let error = outputs.values[row] - sample.target();
            let bounded = error.clamp(-HUBER, HUBER);
            *value_slope = self.value_weight * bounded;

            *totals += Totals {
                samples: 1.0,
                policy: unclipped.max(clipped).into(),
                value: (bounded * (error - bounded / 2.0)).into(),
                entropy: distribution.entropy().into(),
                kl: (ratio - 1.0 - log_ratio).into(),
                clipped: ((ratio - 1.0).abs() > self.clip).into(),
            };
        }
        let scores = outputs.scores.is_some().then_some(score_slopes);
        Outputs { scores, actions: action_slopes, values: value_slopes }
    }
}
