//! The settings of a run. `default.toml` declares and explains each one.

mod check;
mod explain;
mod layer;
mod recipe;
mod settings;

use std::sync::Arc;

use anyhow::Context;
use serde::{Deserialize, Serialize};
pub use settings::Settings;
use sheepdog_agents::network::Sizes;
use sheepdog_env::{
    ActionKind, Configuration, Draft, Family, Observation, Scale, Task, TreeReward, World,
    observation_for,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Config {
    pub seed: u64,
    pub steps: u64,
    pub seconds: f64,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub init: String,
    /// [`Config::to_toml`] writes it.
    #[serde(skip)]
    pub world: World,
    /// If given, its worlds take the place of that one and of the mix.
    #[serde(skip)]
    pub family: Option<Family>,
    pub env: Env,
    pub mix: Vec<MixEntry>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub curriculum: Vec<Stage>,
    pub reward: TreeReward,
    pub network: Network,
    pub ppo: Ppo,
    pub run: Run,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Env {
    pub rows: usize,
    pub max_ticks: u32,
    pub action: ActionKind,
    pub observation: String,
    pub unit: f64,
    pub action_repeat: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MixEntry {
    pub share: f64,
    #[serde(flatten)]
    pub games: Games,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Games {
    pub dogs: [usize; 2],
    pub sheep: [usize; 2],
    pub advanced: f64,
    pub black: [usize; 2],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub vary: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub name: String,
    #[serde(flatten)]
    pub games: Games,
    pub until_steps: u64,
    pub until_ratio: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    pub sheep: Vec<usize>,
    pub context: usize,
    pub head: Vec<usize>,
    pub critic: Vec<usize>,
    pub critic_view: CriticView,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CriticView {
    Own,
    Global,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ppo {
    pub shards: usize,
    pub rollout_ticks: usize,
    pub minibatch: usize,
    pub epochs: usize,
    pub keep: f64,
    pub gamma: f64,
    pub lambda: f64,
    pub clip: f64,
    pub learning_rate: f64,
    pub entropy: f64,
    pub hold: f64,
    pub value_weight: f64,
    pub max_gradient_norm: f64,
    pub weight_decay: f64,
    pub optimizer: OptimizerKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OptimizerKind {
    Adam,
    Muon,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub evaluate_every: u64,
    pub evaluation_trials: usize,
    pub checkpoint_every: u64,
    pub keep_checkpoints: usize,
}

impl Config {
    /// The games of a curriculum stage. After the last stage comes the mix.
    pub fn mix_of(&self, stage: usize) -> Vec<MixEntry> {
        match self.curriculum.get(stage) {
            Some(stage) => vec![MixEntry { share: 1.0, games: stage.games.clone() }],
            None => self.mix.clone(),
        }
    }

    /// The games of the curriculum, and then of the mix.
    pub fn games(&self) -> impl Iterator<Item = &Games> {
        self.curriculum.iter().map(|it| &it.games).chain(self.mix.iter().map(|it| &it.games))
    }

    /// The world of each of those.
    pub fn worlds(&self) -> anyhow::Result<Vec<World>> {
        self.games().map(|games| games.world(&self.world)).collect()
    }

    /// The built-in observation that it names, as the sheep of its games need it.
    pub fn observation(&self) -> anyhow::Result<Arc<dyn Observation>> {
        let has_minds = self.worlds()?.iter().any(|world| world.typical().has_minds);
        observation_for(&self.env.observation, has_minds)
            .context("`env.observation` is not built in")
    }

    /// The configuration of all games of the mix, if they have but one.
    pub fn only(&self) -> Option<Configuration> {
        let ([MixEntry { games, .. }], None) = (&self.mix[..], &self.family) else { return None };
        let one = |[least, most]: [usize; 2]| (least == most).then_some(least);
        let black = match games.advanced {
            0.0 => None,
            1.0 => Some(one(games.black)?),
            _ => return None,
        };
        Configuration::new(Task::with_black(black), one(games.dogs)?, one(games.sheep)?).ok()
    }

    pub fn to_toml(&self) -> String {
        let own = toml::to_string(self).expect("a config holds only what was read from TOML");
        let family = self
            .family
            .iter()
            .map(|it| toml::Table::from_iter([("family".to_owned(), it.to_table().into())]));
        let (own, world) =
            (family.fold(own, |own, it| format!("{own}\n{it}")), world_table(&self.world));
        if world == world_table(&World::default()) { own } else { format!("{own}\n{world}") }
    }

    pub fn scale(&self) -> Scale {
        Scale::new(&self.world, self.env.unit, self.env.action_repeat)
    }
}

/// A world's file, as the `[world]` table of a config.
fn world_table(world: &World) -> String {
    format!("[world]\n{}", world.to_toml().replace("\n[", "\n[world."))
}

impl Games {
    /// The world of these games, in a run on `world`.
    pub fn world(&self, world: &World) -> anyhow::Result<World> {
        if self.vary.is_empty() {
            return Ok(world.clone());
        }
        let mut draft = Draft::of(world);
        self.vary.iter().try_for_each(|change| draft.set(change))?;
        draft.finish()
    }
}

impl Network {
    pub fn sizes(&self) -> Sizes {
        let Self { sheep, context, head, critic, .. } = self.clone();
        Sizes { sheep, context, head, critic }
    }
}
