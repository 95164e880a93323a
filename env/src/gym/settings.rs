//! What the fields of a vector environment are told, and what they report.

use std::sync::Arc;

use crate::game::field::Field;
use crate::observation::{Observation, observation_for};
use crate::reward::{Reward, TreeReward};
use crate::survey::scene::Scale;
use crate::world::World;
use crate::world::configuration::Configuration;

/// What all fields of a [`VecEnv`](crate::VecEnv) have in common.
#[derive(Clone)]
#[non_exhaustive]
pub struct EnvConfig {
    /// What each dog sees.
    pub observation: Arc<dyn Observation>,
    /// Each dog's reward.
    pub reward: Arc<dyn Reward>,
    /// A game is truncated after this many ticks.
    pub max_ticks: u32,
    /// And after this many steps, if that is sooner.
    pub max_steps: u32,
    /// Whether each row ends with its field's [`global_state`](crate::global_state).
    pub with_state: bool,
    /// If false, a field whose game has ended stays as it is until it is reset: its flags stay set,
    /// its rewards are 0, and [`episodes`](crate::VecEnv::episodes) lists the game only once.
    pub auto_reset: bool,
    /// The unit of length and the ticks in a step, where they should not follow from the world.
    pub scale: Scale,
}

impl EnvConfig {
    /// The observation and the reward that training uses in `world`, and its tick limit.
    pub fn for_world(world: &World) -> Self {
        Self {
            observation: observation_for(world.observation(), world.typical().has_minds)
                .expect("it is built in"),
            reward: Arc::new(TreeReward::for_world(world)),
            max_ticks: world.max_ticks(),
            max_steps: u32::MAX,
            with_state: false,
            auto_reset: true,
            scale: Scale::default(),
        }
    }

    /// The tick at which a game on `field` is truncated.
    pub(super) fn limit(&self, field: &Field) -> u32 {
        let battery = field.instance().bodies.iter().map(|it| it.battery).fold(0.0, f64::max);
        self.max_ticks
            .min((battery as u32).saturating_add(field.instance().hold()))
            .min(self.max_steps.saturating_mul(self.scale.repeat(field)))
    }
}

/// A game that has ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Episode {
    /// What was played.
    pub configuration: Configuration,
    /// How long it took.
    pub ticks: u32,
    /// Whether it reached the goal rather than the time limit.
    pub finished: bool,
    /// The final [`score`](crate::Field::score).
    pub score: i32,
    /// The summed reward of the average dog.
    pub reward: f64,
}

/// What [`restart`](crate::VecEnv::restart) does with one field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Restart {
    /// Its game, its rows and its flags stay as they are.
    No,
    /// It starts the game that would have followed.
    Next,
    /// It is reset as if it were alone in an environment reset with this seed.
    Seed(u64),
}
