//! One field of the vector environment, playing game after game.

use std::borrow::Cow;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::settings::{EnvConfig, Episode, Restart};
use super::state::global_state;
use crate::perception::{Beliefs, SavedBelief};
use crate::{Action, Deeds, Field, FieldSpec, Generator, Point, RowShape, Scene, Viewpoint};

/// A run of rows in each of the vector environment's buffers.
pub struct Rows<'a> {
    pub shape: RowShape,
    pub actions: &'a [Action],
    pub observations: &'a mut [f32],
    pub final_observations: &'a mut [f32],
    pub rewards: &'a mut [f32],
    pub terminated: &'a mut [bool],
    pub truncated: &'a mut [bool],
}

impl<'a> Rows<'a> {
    /// Splits off the first `count` rows.
    pub fn take(&mut self, count: usize) -> Rows<'a> {
        fn front<'a, T>(slice: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            slice.split_off_mut(..count).unwrap_or_default()
        }
        Rows {
            shape: self.shape,
            actions: self.actions.split_off(..count).unwrap_or_default(),
            observations: front(&mut self.observations, count * self.shape.width()),
            final_observations: front(&mut self.final_observations, count * self.shape.width()),
            rewards: front(&mut self.rewards, count),
            terminated: front(&mut self.terminated, count),
            truncated: front(&mut self.truncated, count),
        }
    }
}

/// All that a runner needs to carry on where it was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedRunner {
    field: Field,
    random: Generator,
    previous_picks: Vec<Option<usize>>,
    reward_so_far: f64,
    #[serde(default)]
    latest: Option<LatestGame>,
    #[serde(default)]
    beliefs: Vec<SavedBelief>,
}

/// A game's ticks, whether it finished, and its reward.
pub type LatestGame = (u32, bool, f64);

impl SavedRunner {
    pub fn starting(self, field: Field) -> Self {
        let previous_picks = vec![None; field.dogs().len()];
        Self { field, previous_picks, reward_so_far: 0.0, beliefs: Vec::new(), ..self }
    }
}

pub struct Runner {
    pub spec: FieldSpec,
    pub field: Field,
    /// The game that the last step ended.
    pub ended: Option<Episode>,
    /// What the next call of `restart` is to do.
    pub restart: Restart,
    latest: Option<LatestGame>,
    random: Generator,
    beliefs: Beliefs,
    viewpoints: Vec<Viewpoint>,
    moves: Vec<Point>,
    cost: f64,
    reward_so_far: f64,
}

impl Runner {
    pub fn new(spec: FieldSpec, mut random: Generator) -> Self {
        let mut field = Field::drawn(spec.world(), spec.draw(&mut random), &mut random);
        field.reserve(spec.most_sheep());
        let mut beliefs = Beliefs::default();
        beliefs.update(&field);
        Self {
            field,
            beliefs,
            ended: None,
            restart: Restart::No,
            latest: None,
            random,
            viewpoints: (0..spec.dogs()).map(Viewpoint::new).collect(),
            moves: vec![Point::ZERO; spec.dogs()],
            cost: 0.0,
            reward_so_far: 0.0,
            spec,
        }
    }

    pub fn save(&self) -> SavedRunner {
        SavedRunner {
            field: self.field.clone(),
            random: self.random.clone(),
            previous_picks: self.viewpoints.iter().map(|viewpoint| viewpoint.previous).collect(),
            reward_so_far: self.reward_so_far,
            latest: self.latest,
            beliefs: self.beliefs.save(),
        }
    }

    pub fn restored(spec: FieldSpec, saved: SavedRunner) -> Result<Self> {
        ensure!(
            saved.field.dogs().len() == spec.dogs() && saved.previous_picks.len() == spec.dogs(),
            "a game of {} dogs was given for a field of {}",
            saved.field.dogs().len(),
            spec.dogs()
        );
        let mut runner = Self {
            beliefs: Beliefs::restored(&saved.field, saved.beliefs)?,
            field: saved.field,
            random: saved.random.clone(),
            reward_so_far: saved.reward_so_far,
            latest: saved.latest,
            ..Self::new(spec, saved.random)
        };
        runner.field.reserve(runner.spec.most_sheep());
        for (viewpoint, previous) in runner.viewpoints.iter_mut().zip(saved.previous_picks) {
            viewpoint.previous = previous;
        }
        Ok(runner)
    }

    /// The last game that ended here. Until one has, the game in progress counts as timed out.
    pub fn latest_game(&self, config: &EnvConfig) -> LatestGame {
        self.latest.unwrap_or((config.max_ticks, false, self.reward_so_far))
    }

    /// Shows the field as it stands, without playing.
    pub fn show(&mut self, config: &EnvConfig, scene: &mut Scene, rows: Rows<'_>) {
        scene.survey(&self.field);
        self.cost = config.reward.cost(&self.field, scene);
        self.observe(config, scene, rows.shape, rows.observations);
        if self.awaits_reset(config) {
            rows.final_observations.copy_from_slice(rows.observations);
            rows.terminated.fill(self.field.is_solved());
            rows.truncated.fill(!self.field.is_solved());
        }
    }

    pub fn restart(&mut self, config: &EnvConfig, scene: &mut Scene, rows: Rows<'_>) {
        match std::mem::replace(&mut self.restart, Restart::No) {
            Restart::No => return,
            Restart::Next => self.start_next_game(),
            Restart::Seed(_) => {}
        }
        (self.ended, self.reward_so_far) = (None, 0.0);
        rows.rewards.fill(0.0);
        rows.terminated.fill(false);
        rows.truncated.fill(false);
        self.show(config, scene, rows);
    }

    pub fn viewpoints(&self) -> impl Iterator<Item = (Cow<'_, Field>, &Viewpoint)> {
        let seen =
            |dog| self.beliefs.own(dog).map_or_else(|| self.field.perceived(), Cow::Borrowed);
        self.viewpoints.iter().enumerate().map(move |(dog, viewpoint)| (seen(dog), viewpoint))
    }

    fn awaits_reset(&self, config: &EnvConfig) -> bool {
        !config.auto_reset && self.field.tick() > 0 && self.is_over(config)
    }

    fn is_over(&self, config: &EnvConfig) -> bool {
        self.field.tick() >= config.max_ticks || self.field.is_solved()
    }

    pub fn step(&mut self, config: &EnvConfig, scene: &mut Scene, rows: Rows<'_>) {
        if self.awaits_reset(config) {
            self.ended = None;
            return rows.rewards.fill(0.0);
        }
        for (dog, viewpoint) in self.viewpoints.iter_mut().enumerate() {
            self.moves[dog] =
                viewpoint.carry_out(self.beliefs.field(dog, &self.field), rows.actions[dog]);
            if let Some((sheep, place)) = viewpoint.request() {
                self.field
                    .ask(dog, sheep, place)
                    .expect("a viewpoint names only what its field has");
            }
        }
        self.advance();
        for _ in 1..scene.repeat(&self.field) {
            if self.is_over(config) {
                break;
            }
            for (dog, viewpoint) in self.viewpoints.iter().enumerate() {
                self.moves[dog] = viewpoint.carry_on(self.beliefs.field(dog, &self.field));
            }
            self.advance();
        }
        let finished = self.field.is_solved();
        let timed_out = !finished && self.field.tick() >= config.max_ticks;
        rows.terminated.fill(finished);
        rows.truncated.fill(timed_out);

        scene.survey(&self.field);
        let cost = if finished { 0.0 } else { config.reward.cost(&self.field, scene) };
        config.reward.pay(&self.field, scene, self.cost - cost, rows.rewards);
        self.cost = cost;
        self.pay_for_deeds(config, scene.ruler.unit, rows.rewards);
        let paid: f64 = rows.rewards.iter().copied().map(f64::from).sum();
        self.reward_so_far += paid / rows.rewards.len() as f64;

        self.ended = (finished || timed_out).then(|| Episode {
            configuration: self.field.configuration(),
            ticks: self.field.tick(),
            finished,
            score: self.field.score(),
            reward: std::mem::take(&mut self.reward_so_far),
        });
        self.observe(config, scene, rows.shape, rows.observations);
        if let Some(game) = self.ended {
            self.latest = Some((game.ticks, game.finished, game.reward));
            rows.final_observations.copy_from_slice(rows.observations);
            if config.auto_reset {
                self.start_next_game();
                self.show(config, scene, rows);
            }
        }
    }

    fn pay_for_deeds(&mut self, config: &EnvConfig, unit: f64, rewards: &mut [f32]) {
        for (dog, searched) in self.beliefs.take_search_progress().enumerate() {
            let minds = self.field.minds.as_mut();
            let Deeds { dug, led, .. } =
                minds.map(|it| std::mem::take(&mut it.deeds[dog])).unwrap_or_default();
            let deeds = Deeds { searched: searched / unit, dug, led: led / unit };
            rewards[dog] += config.reward.for_deeds(&self.field, dog, deeds) as f32;
        }
    }

    fn advance(&mut self) {
        self.field.advance(&self.moves);
        self.beliefs.update(&self.field);
    }

    fn start_next_game(&mut self) {
        self.field.scatter(self.spec.world(), self.spec.draw(&mut self.random), &mut self.random);
        self.beliefs.forget();
        self.beliefs.update(&self.field);
        for viewpoint in &mut self.viewpoints {
            viewpoint.previous = None;
        }
    }

    /// `scene` must be the survey of the true field. Dogs with beliefs of their own overwrite it.
    fn observe(&mut self, config: &EnvConfig, scene: &mut Scene, shape: RowShape, out: &mut [f32]) {
        let state = config.with_state.then(|| global_state(&self.field));
        for (dog, row) in out.chunks_mut(shape.width()).enumerate() {
            let field = self.beliefs.field(dog, &self.field);
            if !self.beliefs.are_shared() {
                scene.survey(field);
            }
            self.viewpoints[dog].observe(field, scene, &*config.observation, row);
            if let Some(state) = &state {
                row[shape.width() - shape.state..].copy_from_slice(state);
            }
        }
    }
}
