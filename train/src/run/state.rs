//! The whole state of a run in one file, so that one rename saves it.

use std::collections::VecDeque;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sheepdog_agents::internal::{NetworkSpec, floats, one_key_file, read_one_key_file};

use crate::Skill;
use crate::ppo::{Game, Optimizer, SavedShards};

/// The format of run folders.
pub const FORMAT: u32 = 1;
/// Rollout statistics are means over this many of the latest games, as in Stable-Baselines3.
const RECENT_GAMES: usize = 100;

/// All that is needed to carry on bit for bit.
pub struct State {
    pub tally: Tally,
    pub optimizer: Optimizer,
    pub best_weights: Vec<f32>,
    /// Absent until the first step.
    pub shards: Option<SavedShards>,
}

/// The small part of the state.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tally {
    /// The resolved config, as TOML.
    pub config: String,
    pub observation: String,
    pub own_reward: bool,
    pub network: NetworkSpec,
    pub steps: u64,
    pub earlier_steps: u64,
    pub seconds: f64,
    pub stage: usize,
    pub stage_started: u64,
    pub recent_games: VecDeque<Game>,
    pub skill: Option<Skill>,
    pub best: Option<Best>,
}

/// The evaluation that the best dog won.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Best {
    pub steps: u64,
    pub skill: Skill,
}

#[derive(Serialize, Deserialize)]
struct Header<T> {
    format: u32,
    tally: T,
    updates: u64,
}

impl Tally {
    pub fn remember(&mut self, game: Game) {
        self.recent_games.push_back(game);
        if self.recent_games.len() > RECENT_GAMES {
            self.recent_games.pop_front();
        }
    }
}

impl State {
    pub fn encode(&self) -> Result<Vec<u8>> {
        let Self { tally, optimizer, best_weights, shards } = self;
        let header = Header { format: FORMAT, tally, updates: optimizer.updates };
        let vectors = [
            ("weights", &optimizer.weights),
            ("mean", &optimizer.mean),
            ("mean_square", &optimizer.mean_square),
            ("best_weights", best_weights),
        ];
        let tensors =
            vectors.map(|(name, numbers)| (name.to_owned(), vec![numbers.len()], &numbers[..]));
        // Safetensors limits its header to 100 MB, so the fields go in as a tensor of bytes.
        one_key_file(&header, tensors.into_iter(), Some(("shards", &serde_json::to_vec(shards)?)))
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let (header, tensors): (Header<Tally>, _) = read_one_key_file(bytes, FORMAT)?;
        header.tally.network.check()?;
        let vector = |name| floats(&tensors, name, &[header.tally.network.weight_count()]);
        Ok(Self {
            optimizer: Optimizer {
                weights: vector("weights")?,
                mean: vector("mean")?,
                mean_square: vector("mean_square")?,
                updates: header.updates,
            },
            best_weights: vector("best_weights")?,
            shards: serde_json::from_slice(tensors.tensor("shards")?.data())?,
            tally: header.tally,
        })
    }
}
