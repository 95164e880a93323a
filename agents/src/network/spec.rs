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
    pub row: RowShape,
    pub action: ActionKind,
    pub sizes: Sizes,
    /// Whether its spots are those of actions 2.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub requests: bool,
}

/// What a layer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Sheep,
    Context,
    Query,
    Head,
    Action,
    Critic,
    Value,
}

/// One linear layer, and where its numbers are in the flat vector.
#[derive(Clone, Debug)]
pub struct Layer {
    pub role: Role,
    /// Its name in the dog file.
    pub name: String,
    pub inputs: usize,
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
            ActionKind::Spot => Action::ANGLES.len() + Action::distance_count(self.requests),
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
        if self.action == ActionKind::Spot {
            stack(Role::Query, context, &[sheep]);
        }
        let head = stack(Role::Head, row.slot + context, &sizes.head);
        stack(Role::Action, head, &[self.action_outputs()]);
        let critic = stack(Role::Critic, context + row.state, &sizes.critic);
        stack(Role::Value, critic, &[1]);
        layers
    }

    pub fn weight_count(&self) -> usize {
        self.layers().last().map_or(0, |last| last.bias.end)
    }

    /// The same policy and critic for rows that have more features after the `earlier` network's.
    ///
    /// The new features start with weights of 0. It is `None` if the networks differ in any other way.
    pub fn widened(&self, earlier: &Self, weights: &[f32]) -> Option<Vec<f32>> {
        let (old, new) = (earlier.row, self.row);
        let is_alike =
            (&self.sizes, self.action, new.state) == (&earlier.sizes, earlier.action, old.state);
        if !is_alike
            || new.dog < old.dog
            || new.slot < old.slot
            || self.action_outputs() < earlier.action_outputs()
        {
            return None;
        }
        let mut wide = Vec::with_capacity(self.weight_count());
        for (narrow, layer) in earlier.layers().into_iter().zip(self.layers()) {
            if layer.outputs > narrow.outputs {
                // Each spot starts as likely with a request as without.
                for row in weights[narrow.weight.start..narrow.bias.end].chunks(narrow.outputs) {
                    wide.extend(row.iter().chain(&row[Action::ANGLES.len()..]));
                }
                continue;
            }
            let features = if layer.role == Role::Context { old.dog } else { old.slot };
            let own = &weights[narrow.weight.start..narrow.bias.end];
            let (before, after) = own.split_at(features.min(narrow.inputs) * layer.outputs);
            wide.extend(before);
            wide.resize(wide.len() + layer.weight.len() - narrow.weight.len(), 0.0);
            wide.extend(after);
        }
        Some(wide)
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
