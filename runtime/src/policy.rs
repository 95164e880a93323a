//! The network's forward pass for one dog. The critic has no part in it.

use std::f32::consts::TAU;

use fearless_simd::{Level, dispatch};
use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use crate::action::{Action, ActionKind};

/// Bounds on the log of a raw move's standard deviation.
pub const LOG_STD: std::ops::RangeInclusive<f32> = -4.0..=1.0;

/// One linear layer.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dense {
    /// Its width.
    pub outputs: usize,
    /// A row of that width for each input, and one more of biases.
    pub weights: Vec<f32>,
}

impl Dense {
    fn apply(&self, inputs: &[f32]) -> Vec<f32> {
        let mut sums = self.weights[self.weights.len() - self.outputs..].to_vec();
        dispatch!(Level::new(), _simd => {
            for (&input, row) in inputs.iter().zip(self.weights.chunks_exact(self.outputs)).filter(|it| *it.0 != 0.0) {
                sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += input * weight);
            }
        });
        sums
    }
}

/// Layers with a ReLU after each.
fn hidden(layers: &[Dense], inputs: &[f32]) -> Vec<f32> {
    layers.iter().fold(inputs.to_vec(), |inputs, layer| {
        layer.apply(&inputs).into_iter().map(|it| it.max(0.0)).collect()
    })
}

/// A pointer head picks a candidate, and given that pick a second head says where to stand.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Policy {
    /// What it puts out.
    pub kind: ActionKind,
    /// Whether it has the features of sheep with minds.
    pub with_minds: bool,
    /// Applied to each candidate.
    pub sheep: Vec<Dense>,
    /// Sums up the dog, the mean of its candidates and the first of them.
    pub context: Vec<Dense>,
    /// Scores the candidates, unless its moves are raw.
    pub query: Option<Dense>,
    /// From the picked candidate and the context.
    pub head: Vec<Dense>,
    /// Gives the rest of the action.
    pub action: Dense,
}

impl Policy {
    /// The action for a `dog`'s features and its filled `slots`: one drawn with `random`, or else the likeliest.
    pub fn decide(
        &self,
        dog: &[f32],
        slots: &[&[f32]],
        mut random: Option<&mut Pcg64Mcg>,
    ) -> Action {
        let encoded = Vec::from_iter(slots.iter().map(|slot| hidden(&self.sheep, slot)));
        let mean = (0..encoded[0].len())
            .map(|at| encoded.iter().map(|it| it[at]).sum::<f32>() / slots.len() as f32);
        let context = hidden(&self.context, &[dog, &Vec::from_iter(mean), &encoded[0]].concat());
        let slot = self.query.as_ref().map_or(0, |query| {
            let query = query.apply(&context);
            let scores = encoded.iter().map(|it| it.iter().zip(&query).map(|(a, b)| a * b).sum());
            choose(&Vec::from_iter(scores), random.as_deref_mut())
        });
        let outputs = self.action.apply(&hidden(&self.head, &[slots[slot], &context].concat()));
        if self.kind.picks() {
            let (angles, rest) = outputs.split_at(Action::ANGLES.len());
            let choices = [slot, choose(angles, random.as_deref_mut()), choose(rest, random)];
            return Action::chosen(self.kind, choices.map(|it| it as u8));
        }
        // Box and Muller's transform, which `dog.py` has in a line.
        let (sin, cos, length) = random.map_or((0.0, 0.0, 0.0), |random| {
            let (sin, cos) = (TAU * random.random::<f32>()).sin_cos();
            (sin, cos, (-2.0 * (1.0 - random.random::<f32>()).ln()).sqrt())
        });
        let along = |at: usize, part: f32| {
            outputs[at]
                + part * length * outputs[at + 1].clamp(*LOG_STD.start(), *LOG_STD.end()).exp()
        };
        Action::Move { dx: along(0, cos), dy: along(2, sin) }
    }
}

/// An option drawn at random, or else the likeliest, the first of equals.
fn choose(logits: &[f32], random: Option<&mut Pcg64Mcg>) -> usize {
    let best =
        (0..logits.len()).fold(0, |best, at| if logits[at] > logits[best] { at } else { best });
    let Some(random) = random else { return best };
    let weights = logits.iter().map(|it| (it - logits[best]).exp());
    let mut left = random.random::<f32>() * weights.clone().sum::<f32>();
    weights
        .into_iter()
        .position(|weight| {
            left -= weight;
            left < 0.0
        })
        .unwrap_or(best)
}
