//! Generalised advantage estimation (Schulman et al., 2016).

use serde::{Deserialize, Serialize};

use super::policy::Decision;

/// How a step left its game.
#[derive(Clone, Copy)]
pub enum Ending {
    Continues,
    /// The goal was reached, so nothing follows.
    Terminated,
    /// The clock cut the game off. It would have gone on from a state of this value.
    Truncated {
        final_value: f32,
    },
}

/// One dog's tick.
#[derive(Clone, Copy)]
pub struct Sample {
    pub decision: Decision,
    pub reward: f32,
    pub ending: Ending,
    pub advantage: f32,
    /// Whether the dog had broken down. Its action then did nothing, and only the critic learns from it.
    pub is_stopped: bool,
}

impl Sample {
    /// What the critic should have said.
    pub fn target(&self) -> f32 {
        self.decision.value + self.advantage
    }
}

/// Fills in the advantages of `samples`, which are `[ticks, rows]`.
///
/// `last_values` has the value of each row's state after the last tick.
pub fn estimate(samples: &mut [Sample], last_values: &[f32], gamma: f32, lambda: f32) {
    let mut following: Vec<_> = last_values.iter().map(|&value| (value, 0.0)).collect();
    for tick in samples.chunks_mut(last_values.len()).rev() {
        for (sample, following) in tick.iter_mut().zip(&mut following) {
            let (next_value, next_advantage) = match sample.ending {
                Ending::Continues => *following,
                Ending::Terminated => (0.0, 0.0),
                Ending::Truncated { final_value } => (final_value, 0.0),
            };
            let td_error = sample.reward + gamma * next_value - sample.decision.value;
            sample.advantage = td_error + gamma * lambda * next_advantage;
            *following = (sample.decision.value, sample.advantage);
        }
    }
}

/// The mean and variance of some numbers.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Moments {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Moments {
    pub fn of(numbers: impl Iterator<Item = f32>) -> Self {
        let one = |number: f64| Self { count: 1.0, sum: number, squares: number * number };
        numbers.map(f64::from).map(one).fold(Self::default(), Self::merge)
    }

    pub fn merge(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
        }
    }

    pub fn variance(self) -> f64 {
        (self.squares / self.count - (self.sum / self.count).powi(2)).max(0.0)
    }

    /// `number` in standard deviations from the mean. Constant numbers give 0.
    pub fn standardise(self, number: f32) -> f32 {
        ((f64::from(number) - self.sum / self.count) / (self.variance().sqrt() + 1e-6)) as f32
    }
}

#[cfg(test)]
mod tests {
    use sheepdog_env::Action;

    use super::Ending::*;
    use super::*;

    /// One row's advantages, with γ = λ = ½, from (value, reward, ending) and a last value of 8.
    fn advantages(steps: &[(f32, f32, Ending)]) -> Vec<f32> {
        let action = Action::Move { dx: 0.0, dy: 0.0 };
        let sample = |&(value, reward, ending)| Sample {
            decision: Decision { action, log_probability: 0.0, value },
            reward,
            ending,
            advantage: 0.0,
            is_stopped: false,
        };
        let mut samples: Vec<_> = steps.iter().map(sample).collect();
        estimate(&mut samples, &[8.0], 0.5, 0.5);
        samples.iter().map(|sample| sample.advantage).collect()
    }

    #[test]
    fn a_running_game_bootstraps_from_the_last_value() {
        // 3 + 4 - 2 = 5, and (1 + 1 - 1) + 5 / 4.
        assert_eq!(advantages(&[(1.0, 1.0, Continues), (2.0, 3.0, Continues)]), [2.25, 5.0]);
    }

    #[test]
    fn each_row_follows_its_own_ticks_and_last_value() {
        let action = Action::Move { dx: 0.0, dy: 0.0 };
        let mut samples =
            [(1.0, 1.0), (0.0, -1.0), (2.0, 3.0), (4.0, 0.0)].map(|(value, reward)| Sample {
                decision: Decision { action, log_probability: 0.0, value },
                reward,
                ending: Continues,
                advantage: 0.0,
                is_stopped: false,
            });
        estimate(&mut samples, &[8.0, -8.0], 0.5, 0.5);
        // The second row: 0 - 4 - 4 = -8, and (-1 + 2 - 0) - 8 / 4.
        assert_eq!(samples.map(|sample| sample.advantage), [2.25, -1.0, 5.0, -8.0]);
    }

    #[test]
    fn the_goal_bootstraps_nothing() {
        assert_eq!(advantages(&[(1.0, 1.0, Continues), (2.0, 3.0, Terminated)]), [1.25, 1.0]);
    }

    #[test]
    fn a_timeout_bootstraps_from_the_final_observation() {
        let timeout = Truncated { final_value: 20.0 };
        assert_eq!(advantages(&[(1.0, 1.0, Continues), (2.0, 3.0, timeout)]), [3.75, 11.0]);
    }

    #[test]
    fn the_next_game_does_not_leak_into_this_one() {
        for end in [Terminated, Truncated { final_value: 4.0 }] {
            let with = |next| {
                advantages(&[(1.0, 1.0, Continues), (2.0, 3.0, end), (next, next * 3.0, Continues)])
            };
            assert_eq!(with(0.0)[..2], with(100.0)[..2]);
            assert_ne!(with(0.0)[2], with(100.0)[2]);
        }
    }

    #[test]
    fn constant_advantages_standardise_to_zero() {
        for count in [1, 1000] {
            assert_eq!(Moments::of(std::iter::repeat_n(0.3, count)).standardise(0.3), 0.0);
        }
    }
}
