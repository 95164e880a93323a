//! Dogs that act on the gym's observations: the loop that a network and anybody's policy share.

use std::sync::Arc;

use anyhow::{Result, ensure};
use sheepdog_env::{Action, Field, Observation, RowShape, Scale, Scene, Viewpoint};

use crate::controllers::{Controller, Seen};
use crate::dog::Intent;
use crate::player::Player;

/// What turns observations into actions, for the dogs of one game.
pub(crate) trait Chooser: Send {
    /// Sees the scene of `dog`, which is the `index`-th of those that it plays.
    fn look(&mut self, _index: usize, _dog: usize, _field: &Field, _scene: &Scene) {}

    /// An action for each of `dogs`, whose `rows` lie end to end.
    fn choose(&mut self, game: &Field, dogs: &[usize], rows: &[f32]) -> Result<Vec<Action>>;
}

pub(crate) struct Observing<C> {
    chooser: C,
    observation: Arc<dyn Observation>,
    scene: Scene,
    /// Of the step in progress.
    ticks_left: u32,
    viewpoints: Vec<Viewpoint>,
    rows: Vec<f32>,
}

impl<C> Observing<C> {
    pub fn new(chooser: C, observation: Arc<dyn Observation>, scale: Scale) -> Self {
        Self {
            chooser,
            scene: Scene::with_scale(scale),
            observation,
            ticks_left: 0,
            viewpoints: Vec::new(),
            rows: Vec::new(),
        }
    }
}

impl<C: Chooser> Controller for Observing<C> {
    fn decide(&mut self, seen: Seen<'_>, dogs: &[usize], out: &mut [Intent]) -> Result<()> {
        let new = dogs.iter().skip(self.viewpoints.len());
        self.viewpoints.extend(new.map(|&dog| Viewpoint::new(dog)));
        if self.ticks_left > 0 {
            self.ticks_left -= 1;
            for (&dog, viewpoint) in dogs.iter().zip(&self.viewpoints) {
                out[dog] = Intent::new(viewpoint.carry_on(seen.by(dog)), viewpoint.picked());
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
            if !seen.is_shared() {
                self.scene.survey_parts(seen.by(dog), self.observation.needs());
            }
            self.viewpoints[index].observe(seen.by(dog), &self.scene, &*self.observation, row);
            self.chooser.look(index, dog, seen.by(dog), &self.scene);
        }
        let actions = self.chooser.choose(seen.game, dogs, &self.rows)?;
        ensure!(
            actions.len() == dogs.len(),
            "{} actions were given for {} dogs",
            actions.len(),
            dogs.len()
        );
        for ((&dog, viewpoint), action) in dogs.iter().zip(&mut self.viewpoints).zip(actions) {
            let intent = Intent::new(viewpoint.act(seen.by(dog), action)?, viewpoint.picked());
            out[dog] =
                viewpoint.request().map_or(intent, |(sheep, place)| intent.asking(sheep, place));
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
