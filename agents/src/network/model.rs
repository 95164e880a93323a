//! The network as a Burn module: a pointer head picks a candidate sheep, and given that pick a second
//! head says where to stand.

use std::sync::LazyLock;

use burn::backend::Flex;
use burn::backend::flex::FlexTensor;
use burn::module::{Module, Param};
use burn::tensor::{Device, Gradients, Tensor, TensorData};
use fearless_simd::{Level, Simd, dispatch};
use sheepdog_env::{Action, ActionKind};

use super::batch::Batch;
use super::categorical::Categorical;
use super::distribution::{Choice, Distribution};
use super::fused::Fused;
use super::operations::{Affine, Pointer, Pool, WeightedSum};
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

/// `[inputs, outputs]`, with one more row for the bias if there is one.
type Weights = Param<Tensor<2>>;

/// Policy and critic for any number of dogs and sheep. Fields are in the order of the weights.
#[derive(Module, Debug)]
pub struct Network {
    sheep: Vec<Weights>,
    context: Vec<Weights>,
    /// Absent with raw moves, which pick no sheep.
    query: Option<Weights>,
    head: Vec<Weights>,
    action: Weights,
    /// A constant, and absent with raw moves.
    angle_blend: Option<Tensor<2>>,
    critic: Vec<Weights>,
    value: Weights,
    #[module(skip)]
    kind: ActionKind,
}

/// What the network made of a batch, before any sheep is picked.
pub struct Encoding<'a> {
    network: &'a Network,
    batch: &'a Batch,
    /// `[candidates, sheep width]`
    sheep: Tensor<2>,
    /// `[rows, context width]`
    context: Tensor<2>,
}

/// What the network thinks of an action in a state, or a loss's gradient with respect to that.
#[derive(Clone, Copy)]
pub struct Prediction {
    /// log π(a | s)
    pub log_probability: f32,
    /// H(π(· | s))
    pub entropy: f32,
    /// V(s)
    pub value: f32,
}

impl Network {
    /// The network with `weights`, laid out as [`NetworkSpec::layers`] says.
    pub fn new(spec: &NetworkSpec, weights: &[f32], device: &Device) -> Self {
        let matrix = |numbers: &[f32], columns: usize| {
            let shape = [numbers.len() / columns, columns];
            Tensor::from_data(TensorData::new(numbers.to_vec(), shape), device)
        };
        let parameter = |layer: &Layer| {
            let own = matrix(&weights[layer.weight.start..layer.bias.end], layer.outputs);
            Param::initialized((layer.weight.start as u64).into(), own).set_require_grad(true)
        };
        let layers = spec.layers();
        let stack = |role| -> Vec<_> {
            layers.iter().filter(|layer| layer.role == role).map(parameter).collect()
        };
        Self {
            sheep: stack(Role::Sheep),
            context: stack(Role::Context),
            query: stack(Role::Query).pop(),
            head: stack(Role::Head),
            action: stack(Role::Action).remove(0),
            angle_blend: spec
                .action
                .picks()
                .then(|| matrix(angle_blend(spec.requests), spec.action_outputs())),
            critic: stack(Role::Critic),
            value: stack(Role::Value).remove(0),
            kind: spec.action,
        }
    }

    /// Runs the layers that the policy and the critic share.
    pub fn encode<'a>(&'a self, batch: &'a Batch) -> Encoding<'a> {
        let sheep = hidden(&self.sheep, self.input(&batch.sheep), None);
        let summary = Pool(batch.starts.clone()).apply([sheep.clone()]);
        let context = hidden(&self.context, self.input(&batch.dogs), Some(summary));
        Encoding { network: self, batch, sheep, context }
    }

    /// The gradient, with respect to the weights, of a loss that is a sum over rows whose actions are
    /// known. `loss_gradient` gives the gradient of a row's term with respect to its prediction.
    ///
    /// Softmax, clipping and the like are cheap per row in plain Rust, and slow as tensor operations.
    pub fn gradient(
        &self,
        batch: &Batch,
        actions: &[Action],
        mut loss_gradient: impl FnMut(usize, Prediction) -> Prediction,
    ) -> Vec<f32> {
        // Threads that shared one autodiff graph would block each other.
        let learning = self.clone().train();
        let encoding = learning.encode(batch);
        let tensors = [
            encoding.score_tensor(),
            Some(encoding.action_tensor(|row| slot_of(actions[row]))),
            Some(encoding.value_tensor()),
        ];
        let [scores, outputs, values] = tensors.clone().map(|it| it.map_or(Vec::new(), numbers));
        let mut gradients = [&scores, &outputs, &values].map(|it| vec![0.0; it.len()]);
        let ([of_scores, of_outputs, of_values], width) =
            (&mut gradients, outputs.len() / batch.rows());
        dispatch!(Level::new(), simd => for (row, &action) in actions.iter().enumerate() {
            let (candidates, own) = (encoding.scores_of(row), row * width);
            let pick = Categorical::new(simd, &scores[candidates.start..], candidates.len());
            let distribution = Distribution::new(simd, self.kind, pick, &outputs[own..], width);
            let (log_probability, entropy) = (distribution.log_probability(action), distribution.entropy());
            let of = loss_gradient(row, Prediction { log_probability, entropy, value: values[row] });
            let (of_scores, of_outputs) = (&mut of_scores[candidates.start..], &mut of_outputs[own..]);
            distribution.gradient(action, [of.log_probability, of.entropy], of_scores, of_outputs);
            of_values[row] = of.value;
        });
        let terms = tensors.into_iter().zip(gradients);
        let terms =
            terms.filter_map(|(tensor, gradient)| Some(WeightedSum(gradient).apply([tensor?])));
        learning.flatten(terms.reduce(Tensor::add).expect("there is a value").backward())
    }

    /// `numbers` where the weights are. On the CPU nothing is copied.
    fn input(&self, numbers: &FlexTensor) -> Tensor<2> {
        let (tensor, device) =
            (Tensor::from_primitive::<Flex>(numbers.clone()), self.value.val().device());
        let is_learning = device.is_autodiff();
        let tensor = tensor.to_device(&device.without_autodiff());
        if is_learning { Tensor::from_inner(tensor) } else { tensor }
    }

    fn flatten(&self, mut gradients: Gradients) -> Vec<f32> {
        let policy = self.sheep.iter().chain(&self.context).chain(&self.query).chain(&self.head);
        let layers = policy.chain([&self.action]).chain(&self.critic).chain([&self.value]);
        let of = |layer: &Weights| {
            layer.grad_remove(&mut gradients).expect("every layer feeds the loss")
        };
        layers.map(of).map(numbers).collect::<Vec<_>>().concat()
    }
}

impl Encoding<'_> {
    /// An action for each row, with the log of its probability.
    pub fn decide(&self, choice: &mut Choice<'_>) -> Vec<(Action, f32)> {
        dispatch!(Level::new(), simd => self.decide_with(simd, choice))
    }

    #[inline(always)]
    fn decide_with<S: Simd>(&self, simd: S, choice: &mut Choice<'_>) -> Vec<(Action, f32)> {
        let (rows, scores) = (self.batch.rows(), self.score_tensor().map_or(Vec::new(), numbers));
        let (mut picks, mut decisions) = (Vec::with_capacity(rows), Vec::with_capacity(rows));
        for row in 0..rows {
            let own = self.scores_of(row);
            let candidates = Categorical::new(simd, &scores[own.start..], own.len());
            picks.push((candidates.choose(choice.of(row)), candidates));
        }
        let outputs = self.outputs(&Vec::from_iter(picks.iter().map(|it| it.0)));
        let (kind, width) = (self.network.kind, outputs.len() / rows);
        for (row, &(pick, candidates)) in picks.iter().enumerate() {
            let distribution =
                Distribution::new(simd, kind, candidates, &outputs[row * width..], width);
            let action = distribution.complete(pick, choice.of(row));
            decisions.push((action, distribution.log_probability(action)));
        }
        decisions
    }

    fn outputs(&self, slots: &[usize]) -> Vec<f32> {
        numbers(self.action_tensor(|row| slots[row]))
    }

    /// The critic's value of each row.
    pub fn values(&self) -> Vec<f32> {
        numbers(self.value_tensor())
    }

    /// For each row, its candidates' logits, and the other outputs given the candidate of its action.
    pub fn logits(&self, actions: &[Action]) -> Vec<[Vec<f32>; 2]> {
        let scores = self.score_tensor().map_or(Vec::new(), numbers);
        let outputs = numbers(self.action_tensor(|row| slot_of(actions[row])));
        let rows = outputs.chunks(outputs.len() / actions.len()).enumerate();
        rows.map(|(row, outputs)| [scores[self.scores_of(row)].to_vec(), outputs.to_vec()])
            .collect()
    }

    fn scores_of(&self, row: usize) -> std::ops::Range<usize> {
        if self.network.query.is_some() { self.batch.starts.of(row) } else { 0..0 }
    }

    /// `[candidates, 1]`: how well each candidate answers its row's query.
    fn score_tensor(&self) -> Option<Tensor<2>> {
        let query = linear(self.network.query.as_ref()?.val(), self.context.clone());
        Some(Pointer(self.batch.starts.clone()).apply([query, self.sheep.clone()]))
    }

    /// `[rows, action outputs]`, given the slot picked in each row.
    fn action_tensor(&self, slot_of: impl Fn(usize) -> usize) -> Tensor<2> {
        let Network { head, action, angle_blend, .. } = self.network;
        let picked = self.network.input(&self.batch.picked(slot_of));
        let outputs = linear(action.val(), hidden(head, picked, Some(self.context.clone())));
        angle_blend.iter().cloned().fold(outputs, |outputs, blend| linear(blend, outputs))
    }

    /// `[rows, 1]`
    fn value_tensor(&self) -> Tensor<2> {
        let states = self.batch.states.as_ref().map(|states| self.network.input(states));
        linear(self.network.value.val(), hidden(&self.network.critic, self.context.clone(), states))
    }
}

fn slot_of(action: Action) -> usize {
    action.choices().map_or(0, |[candidate, ..]| candidate.into())
}

fn linear(weights: Tensor<2>, input: Tensor<2>) -> Tensor<2> {
    Affine { relu: false }.apply([weights, input])
}

/// Layers with a ReLU after each. The first takes `input` and `more` side by side.
fn hidden(layers: &[Weights], input: Tensor<2>, mut more: Option<Tensor<2>>) -> Tensor<2> {
    layers.iter().fold(input, |input, layer| match more.take() {
        Some(more) => Affine { relu: true }.apply([layer.val(), input, more]),
        None => Affine { relu: true }.apply([layer.val(), input]),
    })
}

fn numbers(tensor: Tensor<2>) -> Vec<f32> {
    tensor.try_into_vec_as().expect("the network's tensors are floats")
}
