//! All that PPO asks of a network, so that the algorithm can be tested on one whose right answer is known.

use std::ops::Range;

use burn::tensor::Device;
use sheepdog_agents::network::{Batch, Choice, Network, NetworkSpec, Prediction};
use sheepdog_env::{Action, Generator};

/// A network's shape. Its weights are one flat vector.
pub trait Architecture: Sync {
    type Policy: ActorCritic;

    fn with_weights(&self, weights: &[f32], device: &Device) -> Self::Policy;

    /// The weight matrices of hidden layers, in order: where each is, and its number of columns.
    fn hidden_matrices(&self) -> Vec<(Range<usize>, usize)>;
}

/// A policy and its critic. Each row of a batch is one dog's observation.
pub trait ActorCritic: Sync {
    /// `[rows]`: actions drawn from the policy.
    fn act(&self, batch: &Batch, random: &mut Generator) -> Vec<Decision>;

    /// `[rows]`
    fn values(&self, batch: &Batch) -> Vec<f32>;

    /// `[weights]`: the gradient of a loss summed over rows, given that of each row's term with
    /// respect to the prediction of its action.
    fn gradient(
        &self,
        batch: &Batch,
        actions: &[Action],
        loss_gradient: impl FnMut(usize, Prediction) -> Prediction,
    ) -> Vec<f32>;
}

/// One dog's action, with what PPO needs to remember about it.
#[derive(Clone, Copy)]
pub struct Decision {
    pub action: Action,
    pub log_probability: f32,
    pub value: f32,
}

impl Architecture for NetworkSpec {
    type Policy = Network;

    fn with_weights(&self, weights: &[f32], device: &Device) -> Network {
        Network::new(self, weights, device)
    }

    fn hidden_matrices(&self) -> Vec<(Range<usize>, usize)> {
        let hidden = self.layers().into_iter().filter(|layer| layer.is_hidden());
        hidden.map(|layer| (layer.weight, layer.outputs)).collect()
    }
}

impl ActorCritic for Network {
    fn act(&self, batch: &Batch, random: &mut Generator) -> Vec<Decision> {
        let mut encoding = self.encode(batch);
        let actions = encoding.decide(&mut Choice::Sampled(random)).into_iter();
        let decision =
            |((action, log_probability), value)| Decision { action, log_probability, value };
        actions.zip(encoding.values()).map(decision).collect()
    }

    fn values(&self, batch: &Batch) -> Vec<f32> {
        self.encode(batch).values()
    }

    fn gradient(
        &self,
        batch: &Batch,
        actions: &[Action],
        loss_gradient: impl FnMut(usize, Prediction) -> Prediction,
    ) -> Vec<f32> {
        Network::gradient(self, batch, actions, loss_gradient)
    }
}
