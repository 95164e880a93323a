//! The dog file: one safetensors file that holds all that is needed to play a dog.

use std::ops::Range;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use sheepdog_env::{Observation, ObservationV1, Scale, World, built_in_observation};

use crate::network::spec::NetworkSpec;
use crate::tensor_file::{floats, one_key_file, read_one_key_file};

/// Format 2 is for dogs that the first release could not play.
const FORMAT: u32 = 2;

/// What a dog file says about its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub format: u32,
    /// The name of the observation that it was trained on.
    pub observation: String,
    /// The version of the candidates, angles and distances that its actions refer to.
    pub action_version: u32,
    pub network: NetworkSpec,
    pub origin: Origin,
    /// The file of the world that it trained in, unless that is the default one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub world: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<Scale>,
}

/// Where a dog came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The version of the program that trained it.
    pub program: String,
    pub seed: u64,
    /// Dog-steps in its own run.
    pub steps: u64,
    /// Dog-steps behind the weights that its run started from.
    pub earlier_steps: u64,
    /// The run's settings, as TOML.
    pub config: String,
}

impl Header {
    pub fn new(observation: &str, network: NetworkSpec, origin: Origin) -> Self {
        let is_later =
            observation != ObservationV1.name() && built_in_observation(observation).is_some();
        let format = if is_later { FORMAT } else { 1 };
        let (observation, world, scale) = (observation.into(), None, None);
        let action_version = 1 + u32::from(network.requests);
        Self { format, observation, action_version, network, origin, world, scale }
    }

    pub fn trained_in(self, world: &World, scale: Scale) -> Self {
        let is_default = world.is_course() && world.to_toml() == World::default().to_toml();
        let format =
            if world.is_course() && scale == Scale::default() { self.format } else { FORMAT };
        let (world, scale) =
            ((!is_default).then(|| world.to_toml()), (scale != Scale::default()).then_some(scale));
        Self { format, world, scale, ..self }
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
    Ok((header, weights))
}
