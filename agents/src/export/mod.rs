//! A learned dog in forms that play without this program.

mod onnx;
mod python;
mod released;
mod ros;

use std::path::Path;

use anyhow::{Result, ensure};
use sheepdog_env::io::{Output, Outputs};
use sheepdog_env::{Action, Configuration, V5, World};
use sheepdog_runtime::notes::{MAGIC, Notes};
use sheepdog_runtime::policy::{self, Policy};

use crate::LearnedDog;
use crate::network::spec::Layer;

/// A form in which a learned dog leaves this program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// One file that needs only NumPy, from positions to moves or wheel speeds.
    Python,
    /// A folder with that file, and a script that plays the world with more robots as its sheep.
    Robotarium,
    /// An ament package for ROS 2, with that file and a node. The folder's name becomes the package's.
    Ros2,
    /// One file for the C library.
    C,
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
            !matches!(format, Format::Safetensors | Format::Onnx | Format::Java)
                || *world == self.world()?,
            "the formats safetensors, onnx and java hold no ground; leave out --world and --set"
        );
        ensure!(
            configuration.is_none() || format == Format::Robotarium,
            "an exported dog plays with any numbers; --dogs and --sheep are for the Robotarium's script"
        );
        let (kind, bytes) = match format {
            Format::Python => (Output::Python, python::source(self, world)?.into_bytes()),
            Format::Safetensors => (Output::Dog, self.to_bytes()?),
            Format::C => (Output::Runtime, self.notes(world)?.into_bytes()),
            Format::Ros2 => {
                return outputs.write_into(out, Output::Ros, &ros::files(self, world, out)?);
            }
            Format::Onnx => (Output::Onnx, onnx::encode(self)?),
            Format::Java => {
                return outputs.write_into(out, Output::Java, &released::java::files(self, out)?);
            }
            Format::Robotarium => {
                let configuration = configuration.unwrap_or(world.study().watch);
                let files = python::robotarium::files(self, world, configuration)?;
                return outputs.write_into(out, Output::Python, &files);
            }
        };
        outputs.add(out, kind).and_then(|()| kind.write(out, &bytes))
    }

    /// What the C library loads.
    fn notes(&self, world: &World) -> Result<String> {
        let observation = &self.header().observation;
        ensure!(
            observation == V5,
            "the C library cannot play the observation `{observation}`; export collie, or train a new dog"
        );
        python::check(self, world)?;
        let (world, scale) = (
            world.as_map()?,
            self.header().scale.unwrap_or_default().for_observation(&*self.observation()?),
        );
        let notes = Notes::new(
            world.briefing(),
            self.policy(),
            scale.unit_in(world.typical()),
            scale.repeat_in(world.typical()),
        );
        let json = serde_json::to_string(&notes)?;
        Ok(format!("{MAGIC}{:08x}\n{json}", crc32fast::hash(json.as_bytes())))
    }

    /// Those of a standard dog's spots in its own world.
    fn distances(&self) -> Result<[Option<f64>; 7]> {
        let (world, extras) =
            (self.world()?, self.observation().map(|it| it.extras()).unwrap_or_default());
        let instance = world.typical();
        Ok(Action::distances(if extras.plain || extras.briefed {
            instance.bulk(&instance.bodies[0])
        } else {
            0.0
        }))
    }
}

/// A layer of the policy with its own numbers. A missing bias is zeros.
struct Dense {
    layer: Layer,
    weight: Vec<f32>,
    bias: Vec<f32>,
}

/// The layers of its policy.
fn policy(dog: &LearnedDog) -> Vec<Dense> {
    let Policy { sheep, context, query, head, action, .. } = dog.policy();
    let numbers = sheep.into_iter().chain(context).chain(query).chain(head).chain([action]);
    let dense = |(layer, mut numbers): (Layer, policy::Dense)| {
        let bias = numbers.weights.split_off(layer.weight.len());
        Dense { layer, weight: numbers.weights, bias }
    };
    dog.header().network.layers().into_iter().zip(numbers).map(dense).collect()
}
