//! The dog file: one safetensors file that holds all that is needed to play a dog.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Context, Result, anyhow, ensure};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::network::spec::NetworkSpec;

const FORMAT: u32 = 1;
/// Safetensors writes several keys in random order, and equal dogs should be equal files.
const KEY: &str = "sheepdog";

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
        Self { format: FORMAT, observation: observation.into(), action_version: 1, network, origin }
    }

    /// Each tensor's name, shape and place among the weights.
    fn tensors(&self) -> impl Iterator<Item = (String, Vec<usize>, Range<usize>)> {
        let tensors = self.network.layers().into_iter().flat_map(|layer| {
            [
                (format!("{}.weight", layer.name), vec![layer.inputs, layer.outputs], layer.weight),
                (format!("{}.bias", layer.name), vec![layer.outputs], layer.bias),
            ]
        });
        tensors.filter(|(_, _, place)| !place.is_empty())
    }
}

pub fn encode(header: &Header, weights: &[f32]) -> Result<Vec<u8>> {
    let tensors = header.tensors().map(|(name, shape, place)| (name, shape, &weights[place]));
    one_key_file(header, tensors, None)
}

pub fn decode(bytes: &[u8]) -> Result<(Header, Vec<f32>)> {
    let (header, tensors): (Header, _) = read_one_key_file(bytes, FORMAT)?;
    ensure!(header.action_version == 1, "its actions are of a later version; upgrade sheepdog");
    header.network.check()?;
    let mut weights = Vec::new();
    for (name, shape, _) in header.tensors() {
        weights.extend(floats(&tensors, &name, &shape)?);
    }
    Ok((header, weights))
}

/// A safetensors file of f32 tensors and perhaps a named `blob` of bytes, with `header` as JSON
/// under the one metadata key.
pub fn one_key_file<'a>(
    header: &impl Serialize,
    tensors: impl Iterator<Item = (String, Vec<usize>, &'a [f32])>,
    blob: Option<(&str, &[u8])>,
) -> Result<Vec<u8>> {
    let little_endian = |numbers: &[f32]| numbers.iter().flat_map(|n| n.to_le_bytes()).collect();
    let tensors: Vec<(_, _, Vec<u8>)> =
        tensors.map(|(name, shape, numbers)| (name, shape, little_endian(numbers))).collect();
    let views =
        tensors
            .iter()
            .map(|(name, shape, bytes)| {
                Ok((&**name, TensorView::new(Dtype::F32, shape.clone(), bytes)?))
            })
            .chain(blob.map(|(name, bytes)| {
                Ok((name, TensorView::new(Dtype::U8, vec![bytes.len()], bytes)?))
            }))
            .collect::<Result<Vec<_>>>()?;
    let metadata = HashMap::from([(KEY.to_owned(), serde_json::to_string(header)?)]);
    Ok(safetensors::serialize(views, Some(metadata))?)
}

/// Opens what [`one_key_file`] wrote, unless its header's `format` is later than `newest`.
pub fn read_one_key_file<H: DeserializeOwned>(
    bytes: &[u8],
    newest: u32,
) -> Result<(H, SafeTensors<'_>)> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }

    let unreadable = |error| anyhow!("it is cut off, damaged or not a safetensors file ({error})");
    let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
    let json = metadata.metadata().as_ref().and_then(|keys| keys.get(KEY));
    let json = json.context("it is a safetensors file, but sheepdog did not write it")?;
    let Version { format } = serde_json::from_str(json).context("its header is damaged")?;
    ensure!(
        (1..=newest).contains(&format),
        "it has format {format}, and this sheepdog reads up to {newest}; upgrade sheepdog"
    );
    let header = serde_json::from_str(json).context("its header is damaged or of another kind")?;
    Ok((header, SafeTensors::deserialize(bytes).map_err(unreadable)?))
}

/// The numbers of one tensor, which must have `shape` and be finite.
pub fn floats(tensors: &SafeTensors<'_>, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
    let tensor = tensors.tensor(name).map_err(|_| anyhow!("its tensor `{name}` is missing"))?;
    ensure!(
        tensor.dtype() == Dtype::F32 && tensor.shape() == shape,
        "its tensor `{name}` should be F32 of shape {shape:?}"
    );
    let numbers: Vec<_> =
        tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    ensure!(numbers.iter().all(|n| n.is_finite()), "its tensor `{name}` is not finite");
    Ok(numbers)
}
