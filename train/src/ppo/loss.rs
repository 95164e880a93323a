//! PPO's loss for one sample, with its gradient.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use sheepdog_agents::network::Prediction;

use super::advantage::{Moments, Sample};

/// Errors of the critic beyond this are penalised linearly.
const HUBER: f32 = 1.0;

/// The loss of one minibatch, where r = π(a | s) / π_old(a | s) and A is the standardised advantage:
///
/// max(−A r, −A clamp(r, 1 − clip, 1 + clip)) + value_weight × huber(V − target) − entropy_weight × H
///
/// Since ∂r / ∂log π = r, the first term's gradient is −A r wherever it is not clipped.
#[derive(Clone, Copy)]
pub struct Loss {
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
    /// The gradient of one sample's loss with respect to what the network says of it `now`, times its `weight`. The loss's
    /// terms are added to `totals`.
    pub fn gradient(
        &self,
        sample: &Sample,
        weight: f32,
        now: Prediction,
        totals: &mut Totals,
    ) -> Prediction {
        let log_ratio = now.log_probability - sample.decision.log_probability;
        let ratio = log_ratio.exp();
        let acts = f32::from(!sample.is_stopped);
        let advantage = acts * self.advantages.standardise(sample.advantage);
        let unclipped = -advantage * ratio;
        let clipped = -advantage * ratio.clamp(1.0 - self.clip, 1.0 + self.clip);

        let error = now.value - sample.target();
        let bounded = error.clamp(-HUBER, HUBER);

        *totals += Totals {
            samples: weight.into(),
            policy: (weight * unclipped.max(clipped)).into(),
            value: (weight * bounded * (error - bounded / 2.0)).into(),
            entropy: (weight * now.entropy).into(),
            kl: (weight * (ratio - 1.0 - log_ratio)).into(),
            clipped: (weight * f32::from((ratio - 1.0).abs() > self.clip)).into(),
        };
        Prediction {
            log_probability: if unclipped >= clipped { weight * unclipped } else { 0.0 },
            entropy: -weight * acts * self.entropy_weight,
            value: weight * self.value_weight * bounded,
        }
    }
}

#[cfg(test)]
mod tests {
    use sheepdog_env::Action;

    use super::super::advantage::Ending;
    use super::super::policy::Decision;
    use super::*;

    #[test]
    fn a_stopped_dog_teaches_the_critic_and_not_the_policy() {
        let advantages = Moments::of([1.0, -1.0].into_iter());
        let loss = Loss { clip: 0.2, value_weight: 1.0, entropy_weight: 0.1, advantages };
        let decision = Decision {
            action: Action::Move { dx: 0.0, dy: 0.0 },
            log_probability: 0.0,
            value: 0.0,
        };
        let gradients = [false, true].map(|is_stopped| {
            let sample = Sample {
                decision,
                reward: 0.0,
                ending: Ending::Continues,
                advantage: 0.5,
                is_stopped,
            };
            let now = Prediction { log_probability: 0.0, entropy: 1.0, value: 0.0 };
            let of = loss.gradient(&sample, 1.0, now, &mut Totals::default());
            [of.log_probability, of.entropy, of.value].map(|it| it != 0.0)
        });
        assert_eq!(gradients, [[true; 3], [false, false, true]]);
    }
}
