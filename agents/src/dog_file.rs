//! The dog file: one safetensors file that holds all that is needed to play a dog.

use std::ops::Range;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use sheepdog_env::{Scale, World};

use crate::network::spec::NetworkSpec;
use crate::tensor_file::{floats, one_key_file, read_one_key_file};

/// Format 1 lacks only `world` and `scale`.
const FORMAT: u32 = 2;

/// What a dog file says about its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// The version of the file.
    pub format: u32,
    /// The name of the observation that it was trained on.
    pub observation: String,
    /// The version of the candidates, angles and distances that its actions refer to.
    pub action_version: u32,
    /// The shape of its network.
    pub network: NetworkSpec,
    /// How it was trained.
    pub origin: Origin,
    /// The file of the world that it trained in. Without one, that is the default world.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub world: Option<String>,
    /// Its unit and action repeat, unless they are its world's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<Scale>,
}

/// Where a dog came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The version of the program that trained it.
    pub program: String,
    /// Its run's.
    pub seed: u64,
    /// Dog-steps in its own run.
    pub steps: u64,
    /// Dog-steps behind the weights that its run started from.
    pub earlier_steps: u64,
    /// The run's settings, as TOML.
    pub config: String,
}

impl Header {
    /// For a dog that trained on `observation` in `world`.
    pub fn new(
        observation: &str,
        network: NetworkSpec,
        origin: Origin,
        world: &World,
        scale: Scale,
    ) -> Self {
        let (observation, action_version) = (observation.into(), 1 + u32::from(network.requests));
        let (world, scale) = (Some(world.to_toml()), (scale != Scale::default()).then_some(scale));
        Self { format: FORMAT, observation, action_version, network, origin, world, scale }
    }

    /// Each tensor's name, shape and range among the weights.
    fn tensors(&self) -> impl Iterator<Item = (String, Vec<usize>, Range<usize>)> {
        let tensors = self.network.layers().into_iter().flat_map(|layer| {
            [
                (format!("{}.weight", layer.name), vec![layer.inputs, layer.outputs], layer.weight),
                (format!("{}.bias", layer.name), vec![layer.outputs], layer.bias),
            ]
        });
        tensors.filter(|(_, _, range)| !range.is_empty())
    }
}

pub fn encode(header: &Header, weights: &[f32]) -> Result<Vec<u8>> {
    let tensors = header.tensors().map(|(name, shape, range)| (name, shape, &weights[range]));
    one_key_file(header, tensors, None)
}

pub fn decode(bytes: &[u8]) -> Result<(Header, Vec<f32>)> {
    let (header, tensors): (Header, _) = read_one_key_file(bytes, FORMAT)?;
    ensure!(
        header.action_version == 1 + u32::from(header.network.requests),
        "its actions are of a later version; upgrade sheepdog"
    );
    header.network.check()?;
    let is_sound = |scale: Scale| (1e-9..=1e9).contains(&scale.unit_factor);
    ensure!(header.scale.is_none_or(is_sound), "its unit of length is out of range");
    let mut weights = Vec::new();
    for (name, shape, _) in header.tensors() {
        weights.extend(floats(&tensors, &name, &shape)?);
    }
    Ok((Header { format: FORMAT, ..header }, weights))
}
