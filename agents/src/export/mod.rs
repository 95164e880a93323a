//! A learned dog in forms that play without this program.

mod java;
mod onnx;
mod python;

use std::path::Path;

use anyhow::{Result, ensure};
use sheepdog_env::io::{Output, Outputs};
use sheepdog_env::{Action, Configuration, World};

use crate::LearnedDog;
use crate::network::model::angle_blend;
use crate::network::spec::{Layer, Role};

/// A form in which a learned dog leaves this program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// One file that needs only NumPy, from positions to moves or wheel speeds.
    Python,
    /// A folder with that file, and a script that plays the world with more robots as its sheep.
    Robotarium,
    /// The dog file alone.
    Safetensors,
    /// Rows of observations in, greedy actions and logits out.
    Onnx,
    /// A folder with a player for the course's simulator. Its name becomes the package's.
    Java,
}

impl std::str::FromStr for Format {
    type Err = serde_json::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        serde_json::from_value(name.into())
    }
}

impl LearnedDog {
    /// Writes it to `out` for the ground of `world`. The Robotarium's script plays a game of `configuration`.
    pub fn export(
        &self,
        format: Format,
        world: &World,
        configuration: Option<Configuration>,
        out: &Path,
        mut outputs: Outputs,
    ) -> Result<()> {
        ensure!(
            matches!(format, Format::Python | Format::Robotarium) || *world == self.world()?,
            "only the formats python and robotarium hold a ground; leave out --world and --set"
        );
        ensure!(
            configuration.is_none() || format == Format::Robotarium,
            "an exported dog plays with any numbers; --dogs and --sheep are for the Robotarium's script"
        );
        let (kind, bytes) = match format {
            Format::Python => (Output::Python, python::source(self, world)?.into_bytes()),
            Format::Safetensors => (Output::Dog, self.to_bytes()?),
            Format::Onnx => (Output::Onnx, onnx::encode(self)?),
            Format::Java => return outputs.write_into(out, Output::Java, &java::files(self, out)?),
            Format::Robotarium => {
                let configuration = configuration.unwrap_or(world.study().watch);
                let files = python::robotarium::files(self, world, configuration)?;
                return outputs.write_into(out, Output::Python, &files);
            }
        };
        outputs.add(out, kind).and_then(|()| kind.write(out, &bytes))
    }

    /// Those of a standard dog's spots in its own world.
    fn distances(&self) -> Result<[Option<f64>; 7]> {
        let (world, is_plain) = (self.world()?, self.header().observation == "plain");
        let instance = world.typical();
        Ok(Action::distances(if is_plain { instance.bulk(&instance.bodies[0]) } else { 0.0 }))
    }
}

/// A layer of the policy with its own numbers. A missing bias is zeros.
struct Dense {
    layer: Layer,
    weight: Vec<f32>,
    bias: Vec<f32>,
}

/// The layers without the critic's, and with the angles' blend folded into the last.
fn policy(dog: &LearnedDog) -> Vec<Dense> {
    let spec = &dog.header().network;
    let layers =
        spec.layers().into_iter().filter(|layer| !matches!(layer.role, Role::Critic | Role::Value));
    let dense = |layer: Layer| {
        let mut weight = dog.weights()[layer.weight.clone()].to_vec();
        let mut bias = dog.weights()[layer.bias.clone()].to_vec();
        bias.resize(layer.outputs, 0.0);
        if layer.role == Role::Action && spec.action.picks() {
            let blended = |row: &[f32]| blended(row, angle_blend(spec.requests));
            (weight, bias) =
                (weight.chunks(layer.outputs).flat_map(blended).collect(), blended(&bias));
        }
        Dense { layer, weight, bias }
    };
    layers.map(dense).collect()
}

fn blended(row: &[f32], blend: &[f32]) -> Vec<f32> {
    let column = |to: usize| blend[to..].iter().step_by(row.len());
    (0..row.len())
        .map(|to| row.iter().zip(column(to)).map(|(number, share)| number * share).sum())
        .collect()
}
