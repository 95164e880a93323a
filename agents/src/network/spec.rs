//! The network's layers, and their order in one flat vector of weights.
//!
//! Weights, gradients and optimiser state are all such vectors, which makes them simple to sum in a
//! fixed order, to clip and to save.

use std::ops::Range;

use anyhow::{Result, ensure};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use sheepdog_env::{Action, ActionKind, Purpose, RowShape, generator};

const MAX_WIDTH: usize = 2048;
const MAX_DEPTH: usize = 8;
const MAX_FEATURES: usize = 1 << 16;

/// The widths of the hidden layers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sizes {
    /// Applied to each candidate sheep.
    pub sheep: Vec<usize>,
    /// Sums up the dog and all its candidates.
    pub context: usize,
    /// From the picked sheep to the action.
    pub head: Vec<usize>,
    /// From the context to the value.
    pub critic: Vec<usize>,
}

impl Sizes {
    /// The first part whose sizes are out of bounds, and what is wanted of it.
    pub fn fault(&self) -> Option<(&'static str, String)> {
        let context = std::slice::from_ref(&self.context);
        let parts = [
            ("sheep", &*self.sheep),
            ("context", context),
            ("head", &self.head),
            ("critic", &self.critic),
        ];
        let fits = |widths: &[usize]| {
            (1..=MAX_DEPTH).contains(&widths.len())
                && widths.iter().all(|width| (1..=MAX_WIDTH).contains(width))
        };
        let (name, _) = parts.into_iter().find(|(_, widths)| !fits(widths))?;
        Some((name, format!("needs 1 to {MAX_DEPTH} layers, each 1 to {MAX_WIDTH} wide")))
    }
}

/// All that fixes a network's shape.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NetworkSpec {
    /// Its input.
    pub row: RowShape,
    /// Its output.
    pub action: ActionKind,
    /// What is between.
    pub sizes: Sizes,
    /// Whether its spots are those of actions 2.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub requests: bool,
}

/// What a layer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Encodes a candidate.
    Sheep,
    /// Sums up a row.
    Context,
    /// Scores the candidates.
    Query,
    /// Follows the pick.
    Head,
    /// Gives the rest of the action.
    Action,
    /// Leads to the value.
    Critic,
    /// Gives it.
    Value,
}

/// One linear layer, and where its numbers are in the flat vector.
#[derive(Clone, Debug)]
pub struct Layer {
    /// What it is for.
    pub role: Role,
    /// Its name in the dog file.
    pub name: String,
    /// The width before it.
    pub inputs: usize,
    /// The width after it.
    pub outputs: usize,
    /// `[inputs, outputs]`, row by row.
    pub weight: Range<usize>,
    /// Empty if it has none.
    pub bias: Range<usize>,
}

impl Layer {
    /// Whether a ReLU follows it.
    pub fn is_hidden(&self) -> bool {
        !matches!(self.role, Role::Query | Role::Action | Role::Value)
    }
}

impl NetworkSpec {
    /// Fails if it is too large or empty.
    pub fn check(&self) -> Result<()> {
        if let Some((part, fault)) = self.sizes.fault() {
            anyhow::bail!("the network's `{part}` {fault}");
        }
        let RowShape { dog, slot, state, .. } = self.row;
        ensure!(
            dog > 0 && slot > 0 && dog.max(slot).max(state) <= MAX_FEATURES,
            "an observation needs 1 to {MAX_FEATURES} features"
        );
        Ok(())
    }

    /// The numbers that the action layer puts out for one dog.
    pub fn action_outputs(&self) -> usize {
        match self.action {
            ActionKind::Spot | ActionKind::Velocity => {
                Action::ANGLES.len() + Action::distance_count(self.requests)
            }
            // The mean and the log of the standard deviation, along x and y.
            ActionKind::Move => 4,
        }
    }

    /// The layers, in the order of their weights.
    pub fn layers(&self) -> Vec<Layer> {
        let Self { row, sizes, .. } = self;
        let mut layers: Vec<Layer> = Vec::new();
        let mut stack = |role: Role, mut inputs: usize, widths: &[usize]| {
            for (depth, &outputs) in widths.iter().enumerate() {
                let start = layers.last().map_or(0, |last| last.bias.end);
                let weight = start..start + inputs * outputs;
                // A slot's leading 1 does the work of a bias.
                let biases = if role == Role::Sheep && depth == 0 { 0 } else { outputs };
                let name = format!("{role:?}.{depth}").to_lowercase();
                let bias = weight.end..weight.end + biases;
                layers.push(Layer { role, name, inputs, outputs, weight, bias });
                inputs = outputs;
            }
            inputs
        };
        let sheep = stack(Role::Sheep, row.slot, &sizes.sheep);
        let context = stack(Role::Context, row.dog + 2 * sheep, &[sizes.context]);
        if self.action.picks() {
            stack(Role::Query, context, &[sheep]);
        }
        let head = stack(Role::Head, row.slot + context, &sizes.head);
        stack(Role::Action, head, &[self.action_outputs()]);
        let critic = stack(Role::Critic, context + row.state, &sizes.critic);
        stack(Role::Value, critic, &[1]);
        layers
    }

    /// The length of its vector of weights.
    pub fn weight_count(&self) -> usize {
        self.layers().last().map_or(0, |last| last.bias.end)
    }

    /// The `weights` of the `earlier` network for this one's rows, given the names of a dog's and a candidate's features in each.
    ///
    /// A new feature starts with weights of 0. It is `None` if the networks differ in more than their features and requests.
    pub fn matched(
        &self,
        names: &[Vec<String>; 2],
        (earlier, earlier_names): (&Self, &[Vec<String>; 2]),
        weights: &[f32],
    ) -> Option<Vec<f32>> {
        let is_alike = (&self.sizes, self.action, self.row.state)
            == (&earlier.sizes, earlier.action, earlier.row.state);
        let are_named = (earlier.row.dog, earlier.row.slot)
            == (earlier_names[0].len(), earlier_names[1].len() + 1);
        if !(is_alike && are_named) {
            return None;
        }
        let mut matched = Vec::with_capacity(self.weight_count());
        for (old, layer) in earlier.layers().into_iter().zip(self.layers()) {
            let rows: Vec<_> =
                weights[old.weight.start..old.bias.end].chunks(old.outputs).collect();
            // The features that it reads, and the rows before them: a slot starts with its 1.
            let (part, before) = match (layer.role, layer.name.ends_with(".0")) {
                (Role::Context, true) => (0, 0),
                (Role::Sheep | Role::Head, true) => (1, 1),
                _ => (0, rows.len()),
            };
            let (new, old) = if before == rows.len() {
                (&[][..], &[][..])
            } else {
                (&names[part][..], &earlier_names[part][..])
            };
            let features =
                new.iter().map(|name| Some(before + old.iter().position(|it| it == name)?));
            for row in (0..before)
                .map(Some)
                .chain(features)
                .chain((before + old.len()..rows.len()).map(Some))
            {
                // Each spot starts as likely with a request as without.
                let own = row.into_iter().flat_map(|row| {
                    rows[row].iter().chain(rows[row].iter().skip(Action::ANGLES.len()))
                });
                matched.extend(own.copied().chain(std::iter::repeat(0.0)).take(layer.outputs));
            }
        }
        Some(matched)
    }

    /// Multiply-adds in one forward pass, with `candidates` filled slots.
    pub fn multiply_adds(&self, candidates: f64) -> f64 {
        let uses = |layer: &Layer| if layer.role == Role::Sheep { candidates } else { 1.0 };
        self.layers().iter().map(|layer| layer.weight.len() as f64 * uses(layer)).sum()
    }

    /// Random weights and zero biases. Output layers start small, so every action is about as likely.
    ///
    /// Burn's own initialisers draw from one global generator, which other threads could disturb.
    pub fn random_weights(&self, seed: u64) -> Vec<f32> {
        let mut random = generator(seed, Purpose::Weights, &[]);
        let mut weights = vec![0.0; self.weight_count()];
        for layer in self.layers() {
            let gain = if layer.is_hidden() { 1.0 } else { 0.02 };
            let bound = gain * (3.0 / layer.inputs as f32).sqrt();
            weights[layer.weight].fill_with(|| random.random_range(-bound..bound));
        }
        weights
    }
}
