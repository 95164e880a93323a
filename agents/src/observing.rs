//! Dogs that act on the gym's observations: the loop that a network and anybody's policy share.

use std::sync::Arc;

use anyhow::{Result, ensure};
use sheepdog_env::{Action, Dogs, Field, Observation, RowShape, Scale, Scene};

use crate::controllers::{Controller, Seen};
use crate::dog::Intent;
use crate::player::Player;

/// What turns observations into actions, for the dogs of one game.
pub(crate) trait Chooser: Send {
    /// Learns how much `work` is left for `dog`, which is the `index`-th of those that it plays, and how many sheep it misses.
    fn look(&mut self, _index: usize, _dog: usize, _work_and_missing: (f32, usize)) {}

    /// An action for each of `dogs`, whose `rows` lie end to end.
    fn choose(&mut self, game: &Field, dogs: &[usize], rows: &[f32]) -> Result<Vec<Action>>;
}

pub(crate) struct Observing<C> {
    chooser: C,
    observation: Arc<dyn Observation>,
    scene: Scene,
    /// Of the step in progress.
    ticks_left: u32,
    scale: Scale,
    /// From the first tick on.
    dogs: Option<Dogs>,
    rows: Vec<f32>,
}

impl<C> Observing<C> {
    pub fn new(chooser: C, observation: Arc<dyn Observation>, scale: Scale) -> Self {
        let scale = scale.for_observation(&*observation);
        Self {
            chooser,
            scene: Scene::with_scale(scale),
            observation,
            ticks_left: 0,
            scale,
            dogs: None,
            rows: Vec::new(),
        }
    }
}

impl<C: Chooser> Controller for Observing<C> {
    fn decide(&mut self, seen: Seen<'_>, dogs: &[usize], out: &mut [Intent]) -> Result<()> {
        let own =
            self.dogs.get_or_insert_with(|| Dogs::new(seen.game, self.scale, dogs.iter().copied()));
        own.see(seen);
        if self.ticks_left > 0 {
            self.ticks_left -= 1;
            for (index, &dog) in dogs.iter().enumerate() {
                out[dog] = Intent::new(own.carry_on(index, seen), own.picked(index));
            }
            return Ok(());
        }
        self.ticks_left = self.scene.repeat(seen.game) - 1;
        if seen.is_shared() {
            self.scene.survey_parts(seen.game, self.observation.needs());
        }
        let width = RowShape::new(&*self.observation, false).width();
        self.rows.resize(dogs.len() * width, 0.0);
        for (index, (&dog, row)) in dogs.iter().zip(self.rows.chunks_mut(width)).enumerate() {
            self.chooser.look(
                index,
                dog,
                own.observe(index, seen, &mut self.scene, &*self.observation, row),
            );
        }
        let actions = self.chooser.choose(seen.game, dogs, &self.rows)?;
        ensure!(
            actions.len() == dogs.len(),
            "{} actions were given for {} dogs",
            actions.len(),
            dogs.len()
        );
        for (index, (&dog, action)) in dogs.iter().zip(actions).enumerate() {
            let position = own.act(index, seen, &*self.observation, action)?;
            out[dog] = Intent {
                position,
                sheep: own.picked(index),
                request: own.request(index, seen.game),
            };
        }
        Ok(())
    }
}

/// What a policy is given on each step of a game.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Turn<'a> {
    /// One row for each dog, end to end.
    pub observations: &'a [f32],
    /// The number of each row's dog.
    pub dogs: &'a [usize],
    /// The team's seed, which tells games apart.
    pub seed: u64,
    /// The game as its first dog has it. Read only its rules and its tick.
    pub game: &'a Field,
}

struct Callback<F> {
    policy: Arc<F>,
    seed: u64,
}

impl<F: Fn(Turn<'_>) -> Result<Vec<Action>> + Send + Sync> Chooser for Callback<F> {
    fn choose(
        &mut self,
        game: &Field,
        dogs: &[usize],
        observations: &[f32],
    ) -> Result<Vec<Action>> {
        (self.policy)(Turn { observations, dogs, seed: self.seed, game })
    }
}

impl Player {
    /// A player whose dogs do what `policy` makes of their observations, one action for each.
    pub fn from_policy(
        name: impl Into<String>,
        observation: Arc<dyn Observation>,
        scale: Scale,
        policy: impl Fn(Turn<'_>) -> Result<Vec<Action>> + Send + Sync + 'static,
    ) -> Self {
        let policy = Arc::new(policy);
        Self::from_controllers(name.into(), move |seed, _| {
            let chooser = Callback { policy: Arc::clone(&policy), seed };
            Observing::new(chooser, Arc::clone(&observation), scale)
        })
    }
}
