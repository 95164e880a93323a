//! One field of the vector environment. It plays game after game by itself, so that fields can be stepped on any
//! thread.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use sheepdog_runtime::matcher::Matcher;
use sheepdog_runtime::tracker::Tracker;

use super::action::Action;
use super::game::{Game, Memories};
use super::settings::{EnvConfig, Episode, Restart};
use super::spec::FieldSpec;
use crate::game::field::Field;
use crate::game::minds::Deeds;
use crate::observation::RowShape;
use crate::perception::belief::SavedBelief;
use crate::reward::Reward;
use crate::seed::Generator;
use crate::survey::scene::{Parts, Scale, Scene};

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
    #[serde(default)]
    trackers: Vec<Tracker>,
    #[serde(default)]
    matchers: Vec<[Matcher; 2]>,
}

/// A game's ticks, whether it finished, and its reward.
pub type LatestGame = (u32, bool, f64);

impl SavedRunner {
    pub fn starting(self, field: Field) -> Self {
        let previous_picks = vec![None; field.dogs().len()];
        Self {
            field,
            previous_picks,
            reward_so_far: 0.0,
            beliefs: Vec::new(),
            trackers: Vec::new(),
            matchers: Vec::new(),
            ..self
        }
    }
}

pub struct Runner {
    pub spec: FieldSpec,
    pub game: Game,
    /// The game that the last step ended.
    pub ended: Option<Episode>,
    /// What the next call of `restart` is to do.
    pub restart: Restart,
    latest: Option<LatestGame>,
    random: Generator,
    cost: f64,
    reward_so_far: f64,
}

impl Runner {
    pub fn new(spec: FieldSpec, scale: Scale, mut random: Generator) -> Self {
        let field = Field::scattered(spec.world(), spec.draw(&mut random), &mut random);
        Self::playing(field, spec, scale, random)
    }

    fn playing(mut field: Field, spec: FieldSpec, scale: Scale, random: Generator) -> Self {
        field.reserve(spec.most_sheep());
        let game = Game::new(field, scale);
        Self {
            game,
            ended: None,
            restart: Restart::No,
            latest: None,
            random,
            cost: 0.0,
            reward_so_far: 0.0,
            spec,
        }
    }

    pub fn save(&self) -> SavedRunner {
        let Memories { previous_picks, beliefs, trackers, matchers } = self.game.memories();
        let (field, random) = (self.game.field.clone(), self.random.clone());
        SavedRunner {
            field,
            random,
            previous_picks,
            reward_so_far: self.reward_so_far,
            latest: self.latest,
            beliefs,
            trackers,
            matchers,
        }
    }

    pub fn restored(spec: FieldSpec, scale: Scale, saved: SavedRunner) -> Result<Self> {
        let SavedRunner {
            field,
            random,
            previous_picks,
            reward_so_far,
            latest,
            beliefs,
            trackers,
            matchers,
        } = saved;
        ensure!(
            field.dogs().len() == spec.dogs() && previous_picks.len() == spec.dogs(),
            "a game of {} dogs was given for a field of {}",
            field.dogs().len(),
            spec.dogs()
        );
        let mut runner =
            Self { reward_so_far, latest, ..Self::playing(field, spec, scale, random) };
        runner
            .game
            .remember(Memories { previous_picks, beliefs, trackers, matchers })
            .map(|()| runner)
    }

    /// The last game that ended here. Until one has, the game in progress counts as timed out.
    pub fn latest_game(&self, config: &EnvConfig) -> LatestGame {
        self.latest.unwrap_or((
            self.spec.max_ticks.unwrap_or(config.max_ticks),
            false,
            self.reward_so_far,
        ))
    }

    /// Shows the field as it stands, without playing.
    pub fn show(&mut self, config: &EnvConfig, scene: &mut Scene, rows: Rows<'_>) {
        self.survey(config, scene);
        self.cost = reward_of(&self.spec, config).cost(&self.game.field, scene);
        self.game.observe(scene, &*config.observation, rows.shape, rows.observations);
        if self.awaits_reset(config) {
            rows.final_observations.copy_from_slice(rows.observations);
            rows.terminated.fill(self.game.field.is_solved());
            rows.truncated.fill(!self.game.field.is_solved());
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

    fn survey(&self, config: &EnvConfig, scene: &mut Scene) {
        let seen =
            if self.game.seen().is_shared() { config.observation.needs() } else { Parts::NONE };
        scene.survey_parts(&self.game.field, reward_of(&self.spec, config).needs().and(seen));
    }

    fn limit(&self, config: &EnvConfig) -> u32 {
        self.spec.max_ticks.unwrap_or_else(|| config.limit(&self.game.field))
    }

    fn awaits_reset(&self, config: &EnvConfig) -> bool {
        !config.auto_reset && self.game.field.tick() > 0 && self.is_over(config)
    }

    fn is_over(&self, config: &EnvConfig) -> bool {
        self.game.field.tick() >= self.limit(config) || self.game.field.is_solved()
    }

    pub fn step(&mut self, config: &EnvConfig, scene: &mut Scene, rows: Rows<'_>) {
        if self.awaits_reset(config) {
            self.ended = None;
            return rows.rewards.fill(0.0);
        }
        let ticks_left = self.limit(config).saturating_sub(self.game.field.tick());
        let stage = self.game.field.stage();
        self.game.step(rows.actions, scene.repeat(&self.game.field).min(ticks_left));
        let finished = self.game.field.is_solved();
        let timed_out = !finished && self.game.field.tick() >= self.limit(config);
        rows.terminated.fill(finished);
        rows.truncated.fill(timed_out);

        self.survey(config, scene);
        let cost = if finished {
            0.0
        } else {
            reward_of(&self.spec, config).cost(&self.game.field, scene)
        };
        // The work of a later goal is not the doing of the step that finished the last.
        let fall = self.cost - if self.game.field.stage() == stage { cost } else { 0.0 };
        reward_of(&self.spec, config).pay(&self.game.field, scene, fall, rows.rewards);
        self.cost = cost;
        self.reward_deeds(config, scene.metric.unit, rows.rewards);
        let total: f64 = rows.rewards.iter().copied().map(f64::from).sum();
        self.reward_so_far += total / rows.rewards.len() as f64;

        self.ended = (finished || timed_out).then(|| Episode {
            configuration: self.game.field.configuration(),
            ticks: self.game.field.settling_tick(),
            finished,
            score: self.game.field.score(),
            reward: std::mem::take(&mut self.reward_so_far),
        });
        self.game.observe(scene, &*config.observation, rows.shape, rows.observations);
        if let Some(game) = self.ended {
            self.latest = Some((game.ticks, game.finished, game.reward));
            rows.final_observations.copy_from_slice(rows.observations);
            if config.auto_reset {
                self.start_next_game();
                self.show(config, scene, rows);
            }
        }
    }

    fn reward_deeds(&mut self, config: &EnvConfig, unit: f64, rewards: &mut [f32]) {
        for (dog, reward) in rewards.iter_mut().enumerate() {
            let searched = self.game.take_search_progress(dog);
            let minds = self.game.field.minds.as_mut();
            let Deeds { dug, led, .. } =
                minds.map(|it| std::mem::take(&mut it.deeds[dog])).unwrap_or_default();
            let ((start, travelled), end) = (self.game.trips[dog], self.game.field.dogs[dog]);
            let approached = self
                .game
                .dogs
                .behind_nearest(dog)
                .map_or(0.0, |spot| spot.distance(start) - spot.distance(end));
            let deeds = Deeds {
                searched: searched / unit,
                dug,
                led: led / unit,
                approached: approached / unit,
                travelled: travelled / unit,
            };
            *reward += reward_of(&self.spec, config).for_deeds(&self.game.field, dog, deeds) as f32;
        }
    }

    fn start_next_game(&mut self) {
        self.game.field.scatter(
            self.spec.world(),
            self.spec.draw(&mut self.random),
            &mut self.random,
        );
        self.game.forget();
    }
}

fn reward_of<'a>(spec: &'a FieldSpec, config: &'a EnvConfig) -> &'a dyn Reward {
    spec.reward.as_ref().map_or(&*config.reward, |own| own)
}
