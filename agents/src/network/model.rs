//! The network as a Burn module: it points at a candidate sheep, then says where to stand.

use std::sync::LazyLock;

use burn::module::{Module, Param};
use burn::nn::Linear;
use burn::tensor::activation::relu;
use burn::tensor::{Device, Gradients, IndexingUpdateOp, Tensor, TensorData};
use sheepdog_env::{Action, ActionKind};

use super::batch::Input;
use super::distribution::{Choice, Distribution, choose_candidate};
use super::spec::{Layer, NetworkSpec, Role};

/// Mixes each angle's logit with those of the angles near it, so that what is learned about one
/// carries over to its neighbours. It favours no action, and passes the distances' logits through.
pub fn angle_blend(with_requests: bool) -> &'static [f32] {
    static BLENDS: LazyLock<[Vec<f32>; 2]> = LazyLock::new(|| [false, true].map(blend));
    &BLENDS[usize::from(with_requests)]
}

fn blend(with_requests: bool) -> Vec<f32> {
    let outputs = Action::ANGLES.len() + Action::distance_count(with_requests);
    let weight = |from: usize, to: usize| match (Action::ANGLES.get(from), Action::ANGLES.get(to)) {
        (Some(a), Some(b)) => {
            let likeness = (((a - b).to_radians().cos() - 1.0) / 0.2).exp();
            0.6 * likeness + if from == to { 0.3 } else { 0.0 }
        }
        _ => f64::from(from == to),
    };
    (0..outputs * outputs).map(|at| weight(at / outputs, at % outputs) as f32).collect()
}

/// Policy and critic for any number of dogs and sheep. Fields are in the order of the weights.
#[derive(Module, Debug)]
pub struct Network {
    sheep: Vec<Linear>,
    context: Vec<Linear>,
    /// Absent with raw moves, which pick no sheep.
    query: Option<Linear>,
    head: Vec<Linear>,
    action: Linear,
    /// A constant, and absent with raw moves.
    angle_blend: Option<Tensor<2>>,
    critic: Vec<Linear>,
    value: Linear,
}

/// What the network made of its input, before any sheep is picked.
struct Encoding {
    /// `[candidates, sheep width]`
    sheep: Tensor<2>,
    /// `[rows, context width]`
    context: Tensor<2>,
}

/// The network's outputs for actions already taken, or a loss's gradient with respect to them.
pub struct Outputs<T> {
    /// One for each candidate of each row; nothing with raw moves.
    pub scores: Option<T>,
    /// `[rows, action outputs]`
    pub actions: T,
    /// One for each row.
    pub values: T,
}

/// One dog's action, with what PPO needs to remember about it.
#[derive(Clone, Copy)]
pub struct Decision {
    pub action: Action,
    pub log_probability: f32,
    pub value: f32,
}

impl Network {
    /// The network with `weights`, laid out as [`NetworkSpec::layers`] says.
    pub fn new(spec: &NetworkSpec, weights: &[f32], device: &Device) -> Self {
        let layers = spec.layers();
        let linear = |layer: &Layer| {
            let shape = [layer.inputs, layer.outputs];
            let weight = TensorData::new(weights[layer.weight.clone()].to_vec(), shape);
            let bias = TensorData::new(weights[layer.bias.clone()].to_vec(), [layer.bias.len()]);
            Linear {
                weight: Param::from_data(weight, device),
                bias: (!layer.bias.is_empty()).then(|| Param::from_data(bias, device)),
            }
        };
        let stack = |role| -> Vec<_> {
            layers.iter().filter(|layer| layer.role == role).map(linear).collect()
        };
        Self {
            sheep: stack(Role::Sheep),
            context: stack(Role::Context),
            query: stack(Role::Query).pop(),
            head: stack(Role::Head),
            action: stack(Role::Action).remove(0),
            angle_blend: (spec.action == ActionKind::Spot).then(|| {
                let shape = [spec.action_outputs(); 2];
                Tensor::from_data(
                    TensorData::new(angle_blend(spec.requests).to_vec(), shape),
                    device,
                )
            }),
            critic: stack(Role::Critic),
            value: stack(Role::Value).remove(0),
        }
    }

    /// An action for each row. The critic runs only `with_value`; values are 0 otherwise.
    pub fn decide(
        &self,
        input: &Input,
        choice: &mut Choice<'_>,
        with_value: bool,
    ) -> Vec<Decision> {
        let mut decisions = Vec::with_capacity(input.rows());
        self.decide_with(input, choice, with_value, |decision, _, _| decisions.push(decision));
        decisions
    }

    /// The same, handing each row's decision to `take` with its candidates' logits and its other outputs.
    pub fn decide_with(
        &self,
        input: &Input,
        choice: &mut Choice<'_>,
        with_value: bool,
        mut take: impl FnMut(Decision, &[f32], &[f32]),
    ) {
        let encoding = self.encode(input);
        let scores = self.scores(input, &encoding).map(numbers);
        let scores_of = |row| scores.as_ref().map_or(&[][..], |all| &all[input.candidates_of(row)]);
        let picks: Vec<_> =
            (0..input.rows()).map(|row| choose_candidate(scores_of(row), choice.of(row))).collect();

        let outputs = self.action_outputs(input, &encoding, |row| picks[row]);
        let width = outputs.dims()[1];
        let values = with_value.then(|| numbers(self.critic_values(input, &encoding)));
        let outputs = numbers(outputs);
        for (row, outputs) in (0..input.rows()).zip(outputs.chunks(width)) {
            let distribution = Distribution::new(self.kind(), scores_of(row), outputs);
            let action = distribution.complete(picks[row], choice.of(row));
            let value = values.as_ref().map_or(0.0, |values| values[row]);
            let log_probability = distribution.log_probability(action);
            take(Decision { action, log_probability, value }, scores_of(row), outputs);
        }
    }

    /// The critic's value of each row.
    pub fn values(&self, input: &Input) -> Vec<f32> {
        numbers(self.critic_values(input, &self.encode(input)))
    }

    /// Runs the network on rows whose actions are known, lets `slope` turn its outputs into a loss's
    /// gradient with respect to them, and returns that loss's gradient with respect to the weights.
    ///
    /// Softmax, clipping and the like are cheap per row in plain Rust, and slow as tensor operations.
    pub fn gradient(
        &self,
        input: &Input,
        action_of: impl Fn(usize) -> Action,
        slope: impl FnOnce(Outputs<Vec<f32>>) -> Outputs<Vec<f32>>,
    ) -> Vec<f32> {
        let encoding = self.encode(input);
        let scores = self.scores(input, &encoding);
        let actions = self.action_outputs(input, &encoding, |row| match action_of(row) {
            Action::Spot { candidate, .. } => candidate.into(),
            Action::Move { .. } => 0,
        });
        let values = self.critic_values(input, &encoding);
        let slopes = slope(Outputs {
            scores: scores.clone().map(numbers),
            actions: numbers(actions.clone()),
            values: numbers(values.clone()),
        });

        let weighted = |outputs: Tensor<2>, slopes: Vec<f32>| {
            let slopes =
                Tensor::from_data(TensorData::new(slopes, outputs.dims()), &outputs.device());
            (outputs * slopes).sum()
        };
        let mut loss = weighted(actions, slopes.actions) + weighted(values, slopes.values);
        if let Some((scores, slopes)) = scores.zip(slopes.scores) {
            loss = loss + weighted(scores, slopes);
        }
        self.flatten(loss.backward())
    }

    fn kind(&self) -> ActionKind {
        if self.query.is_some() { ActionKind::Spot } else { ActionKind::Move }
    }

    fn encode(&self, input: &Input) -> Encoding {
        let sheep = hidden(&self.sheep, input.sheep.clone());
        let sums = Tensor::zeros([input.dogs.dims()[0], sheep.dims()[1]], &sheep.device())
            .select_assign(0, input.owners.clone(), sheep.clone(), IndexingUpdateOp::Add);
        let nearest = sheep.clone().select(0, input.pick(|_| 0));
        let summary = vec![input.dogs.clone(), sums * input.shares.clone(), nearest];
        Encoding { context: hidden(&self.context, Tensor::cat(summary, 1)), sheep }
    }

    /// `[candidates, 1]`: how well each candidate answers its row's query.
    fn scores(&self, input: &Input, encoding: &Encoding) -> Option<Tensor<2>> {
        let query = self.query.as_ref()?.forward(encoding.context.clone());
        Some((query.select(0, input.owners.clone()) * encoding.sheep.clone()).sum_dim(1))
    }

    /// `[rows, action outputs]`, given the slot picked in each row.
    fn action_outputs(
        &self,
        input: &Input,
        encoding: &Encoding,
        slot_of: impl Fn(usize) -> usize,
    ) -> Tensor<2> {
        let picked = input.sheep.clone().select(0, input.pick(slot_of));
        let joined = Tensor::cat(vec![picked, encoding.context.clone()], 1);
        let outputs = self.action.forward(hidden(&self.head, joined));
        self.angle_blend.iter().cloned().fold(outputs, Tensor::matmul)
    }

    /// `[rows, 1]`
    fn critic_values(&self, input: &Input, encoding: &Encoding) -> Tensor<2> {
        let seen = match &input.states {
            Some(states) => Tensor::cat(vec![encoding.context.clone(), states.clone()], 1),
            None => encoding.context.clone(),
        };
        self.value.forward(hidden(&self.critic, seen))
    }

    fn flatten(&self, mut gradients: Gradients) -> Vec<f32> {
        const USED: &str = "every layer feeds the loss";
        let policy = self.sheep.iter().chain(&self.context).chain(&self.query).chain(&self.head);
        let mut flat = Vec::with_capacity(self.num_params());
        for layer in policy.chain([&self.action]).chain(&self.critic).chain([&self.value]) {
            flat.extend(numbers(layer.weight.grad_remove(&mut gradients).expect(USED)));
            if let Some(bias) = &layer.bias {
                flat.extend(numbers(bias.grad_remove(&mut gradients).expect(USED)));
            }
        }
        flat
    }
}

fn hidden(layers: &[Linear], input: Tensor<2>) -> Tensor<2> {
    layers.iter().fold(input, |input, layer| relu(layer.forward(input)))
}

fn numbers<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.try_into_vec_as().expect("the network's tensors are floats")
}
