//! A learned dog in forms that play without this program.

mod java;
mod onnx;
mod python;

use std::path::Path;

use anyhow::Result;
use sheepdog_env::{Configuration, World};

use crate::LearnedDog;
use crate::network::model::angle_blend;
use crate::network::spec::{Layer, Role};
use sheepdog_env::io::write_atomically;

impl LearnedDog {
    /// Writes the policy as an ONNX model: rows of observations in, greedy actions and logits out.
    pub fn export_onnx(&self, file: impl AsRef<Path>) -> Result<()> {
        write_atomically(file.as_ref(), &onnx::encode(self))
    }

    /// Writes one Python file that needs only NumPy, and herds on the ground of `world`.
    pub fn export_python(&self, world: &World, file: impl AsRef<Path>) -> Result<()> {
        python::check(self, world).and_then(|()| python::write(self, world, file.as_ref()))
    }

    /// Writes a folder to upload to the Robotarium: that file, and a script that plays a game of `configuration`.
    pub fn export_robotarium(
        &self,
        world: &World,
        configuration: Configuration,
        folder: impl AsRef<Path>,
    ) -> Result<()> {
        python::check(self, world)
            .and_then(|()| python::write_robotarium(self, world, configuration, folder.as_ref()))
    }

    /// Writes a player for the course's Java simulator. The folder's name becomes its package's.
    pub fn export_java(&self, folder: impl AsRef<Path>) -> Result<()> {
        java::write(self, folder.as_ref())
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
