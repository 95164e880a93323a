//! Safetensors files with a JSON header and a checksum: dog files and the states of runs.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// Safetensors writes several keys in random order, and equal dogs should be equal files.
const KEY: &str = "sheepdog";
/// The checksum's eight hex digits follow this.
const LABEL: &str = "crc32:";
const DIGITS: usize = 8;

#[derive(Serialize)]
struct Checked<H> {
    checksum: String,
    #[serde(flatten)]
    header: H,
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
    let header = Checked { checksum: format!("{LABEL}{}", "0".repeat(DIGITS)), header };
    let metadata = HashMap::from([(KEY.to_owned(), serde_json::to_string(&header)?)]);
    let mut bytes = safetensors::serialize(views, Some(metadata))?;
    let (range, digits) = checksum(&bytes).context("the header has no room for a checksum")?;
    bytes[range].copy_from_slice(digits.as_bytes());
    Ok(bytes)
}

/// Opens what [`one_key_file`] wrote, unless its header's `format` is later than `newest`.
pub fn read_one_key_file<H: DeserializeOwned>(
    bytes: &[u8],
    newest: u32,
) -> Result<(H, SafeTensors<'_>)> {
    let unreadable = |error| anyhow!("it is cut off, damaged or not a safetensors file ({error})");
    let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
    let json = metadata.metadata().as_ref().and_then(|keys| keys.get(KEY));
    let json = json.context("it is a safetensors file, but sheepdog did not write it")?;
    let keys: Map<_, _> = serde_json::from_str(json).context("its header is damaged")?;
    // The first release wrote no checksum. Damage to the key or to the label must not pass for that.
    let is_labelled = |value: &Value| value.as_str().is_some_and(|text| text.starts_with(LABEL));
    let is_checked = keys.contains_key("checksum") || keys.values().any(is_labelled);
    ensure!(
        !is_checked || checksum(bytes).is_some_and(|(range, sum)| bytes[range] == *sum.as_bytes()),
        "it is damaged: its checksum does not match its contents; fetch another copy"
    );
    let format = keys.get("format").and_then(Value::as_u64).context("its header is damaged")?;
    ensure!(
        (1..=newest.into()).contains(&format),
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

/// Whether the file at `path` starts as [`one_key_file`] starts one.
pub fn is_one_key_file(path: &Path) -> bool {
    let mut start = [0; 64];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start[8..].starts_with(format!(r#"{{"__metadata__":{{"{KEY}""#).as_bytes())
}

/// Where the checksum's digits are, and what they should be: the CRC-32 of all other bytes.
fn checksum(bytes: &[u8]) -> Option<(Range<usize>, String)> {
    let start = bytes.windows(LABEL.len()).position(|it| it == LABEL.as_bytes())? + LABEL.len();
    let mut crc = crc32fast::Hasher::new();
    crc.update(&bytes[..start]);
    crc.update(bytes.get(start + DIGITS..)?);
    Some((start..start + DIGITS, format!("{:08x}", crc.finalize())))
}
