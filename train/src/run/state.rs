//! The whole state of a run in one file, so that one rename saves it.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sheepdog_agents::network::NetworkSpec;
use sheepdog_agents::tensor_file::{floats, one_key_file, read_one_key_file};

use crate::Skill;
use crate::ppo::{Optimizer, SavedShards};

/// The format of run folders.
pub const FORMAT: u32 = 1;

/// All that is needed to carry on bit for bit.
pub struct State {
    pub status: Status,
    pub optimizer: Optimizer,
    pub best_weights: Vec<f32>,
    /// Absent until the first step.
    pub shards: Option<SavedShards>,
}

/// The small part of the state.
#[derive(Clone, Serialize, Deserialize)]
pub struct Status {
    /// The resolved config, as TOML.
    pub config: String,
    pub observation: String,
    pub own_reward: bool,
    pub network: NetworkSpec,
    pub steps: u64,
    pub earlier_steps: u64,
    /// The fingerprint of the dog that it started from.
    #[serde(default)]
    pub init: Option<String>,
    pub seconds: f64,
    pub stage: usize,
    pub stage_started: u64,
    pub skill: Option<Skill>,
    /// When that was measured.
    #[serde(default)]
    pub skill_steps: Option<u64>,
    pub best: Option<Best>,
    /// The baseline that `skill` is measured against, once it has been chosen.
    #[serde(default)]
    pub baseline: Option<String>,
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
    #[serde(rename = "tally")]
    status: T,
    updates: u64,
}

impl Status {
    pub fn is_fine_tune(&self) -> bool {
        self.init.is_some() || self.earlier_steps > 0
    }
}

impl State {
    pub fn encode(&self) -> Result<Vec<u8>> {
        let Self { status, optimizer, best_weights, shards } = self;
        let header = Header { format: FORMAT, status, updates: optimizer.updates };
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
        let (header, tensors): (Header<Status>, _) = read_one_key_file(bytes, FORMAT)?;
        header.status.network.check()?;
        let vector = |name| floats(&tensors, name, &[header.status.network.weight_count()]);
        Ok(Self {
            optimizer: Optimizer {
                weights: vector("weights")?,
                mean: vector("mean")?,
                mean_square: vector("mean_square")?,
                updates: header.updates,
            },
            best_weights: vector("best_weights")?,
            shards: serde_json::from_slice(tensors.tensor("shards")?.data())?,
            status: header.status,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Settings, Training};

    #[test]
    fn every_flipped_bit_of_a_state_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let tiny = "steps = 8\nenv.rows = 1\nmix = [{ sheep = 1 }]\nppo.shards = 1\n\
            run.evaluation_trials = 1\nnetwork = { sheep = [1], context = 1, head = [1], critic = [1] }";
        Training::new(folder.path(), Settings::new().text("tiny", tiny)).run(|_| {}).unwrap();
        let mut file = std::fs::read(folder.path().join("state.safetensors")).unwrap();
        for bit in 0..8 * file.len() {
            file[bit / 8] ^= 1 << (bit % 8);
            assert!(State::decode(&file).is_err(), "bit {bit}");
            file[bit / 8] ^= 1 << (bit % 8);
        }
        assert!(State::decode(&file).is_ok());
    }
}
