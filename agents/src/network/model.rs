//! The network as a Burn module: a pointer head picks a candidate sheep, and given that pick a second
//! head says where to stand.

use std::sync::{Arc, LazyLock};

use burn::module::{Module, Param};
use burn::tensor::{Device, Tensor, TensorData};
use fearless_simd::{Level, Simd, dispatch};
use sheepdog_env::Action;

use super::batch::Batch;
use super::categorical::Categorical;
use super::distribution::{Choice, Distribution};
use super::fused::Fused;
use super::plain::PlainPass;
use super::spec::NetworkSpec;

/// The rows that go forward and backward together on the CPU.
const BLOCK: usize = 64;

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

/// Policy and critic for any number of dogs and sheep.
#[derive(Module, Debug)]
pub struct Network {
    /// As [`NetworkSpec::layers`] lays them out.
    weights: Param<Tensor<1>>,
    #[module(skip)]
    spec: NetworkSpec,
    /// The same weights, if they are on the CPU.
    #[module(skip)]
    fused: Option<Arc<Fused>>,
}

/// One form of the network at work on a batch, which it must encode first. Results are row after row.
pub(super) trait Pass {
    /// Runs the layers that the policy and the critic share. Each row's candidates start at one of the `starts`.
    fn encode(&mut self, batch: &Batch<'_>, starts: &[usize]);

    /// How well each candidate answers its row's query.
    fn scores(&mut self) -> Vec<f32>;

    /// The rest of the action, given the slot picked in each row.
    fn outputs(&mut self, batch: &Batch<'_>, slots: &[usize]) -> Vec<f32>;

    fn values(&mut self) -> Vec<f32>;

    /// Takes a loss's gradient with respect to those three back to the weights.
    fn backward(&mut self, slopes: [Vec<f32>; 3]);

    /// What that has given.
    fn gradient(&mut self) -> Vec<f32>;
}

/// What the network made of a batch, before any sheep is picked.
pub struct Encoding<'a> {
    spec: &'a NetworkSpec,
    batch: &'a Batch<'a>,
    starts: Vec<usize>,
    pass: Box<dyn Pass + 'a>,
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
        let tensor = Tensor::from_data(TensorData::new(weights.to_vec(), [weights.len()]), device);
        let fused = (*device == Device::flex()).then(|| Arc::new(Fused::new(spec, weights)));
        Self {
            weights: Param::initialized(0.into(), tensor).set_require_grad(true),
            spec: spec.clone(),
            fused,
        }
    }

    fn pass(&self, weights: impl FnOnce() -> Tensor<1>) -> Box<dyn Pass + '_> {
        match &self.fused {
            Some(fused) => Box::new(fused.pass()),
            None => Box::new(PlainPass::new(&self.spec, weights())),
        }
    }

    /// Runs the layers that the policy and the critic share.
    pub fn encode<'a>(&'a self, batch: &'a Batch<'a>) -> Encoding<'a> {
        let (mut pass, starts) = (self.pass(|| self.weights.val()), batch.starts());
        pass.encode(batch, &starts);
        Encoding { spec: &self.spec, batch, starts, pass }
    }

    /// The gradient, with respect to the weights, of a loss that is a sum over rows whose actions are
    /// known. `loss_gradient` gives the gradient of a row's term with respect to its prediction.
    ///
    /// Softmax, clipping and the like are cheap per row in plain Rust, and slow as tensor operations.
    pub fn gradient(
        &self,
        batch: &Batch<'_>,
        actions: &[Action],
        mut loss_gradient: impl FnMut(usize, Prediction) -> Prediction,
    ) -> Vec<f32> {
        // Threads that shared one autodiff graph would block each other.
        let (mut pass, kind) = (self.pass(|| self.clone().train().weights.val()), self.spec.action);
        let blocks = if self.fused.is_some() { actions.len().div_ceil(BLOCK) } else { 1 };
        let size = actions.len().div_ceil(blocks).next_multiple_of(8);
        for ((first, rows), actions) in
            (0..).step_by(size).zip(batch.rows.chunks(size)).zip(actions.chunks(size))
        {
            let block = Batch::of_parts(batch.shape, rows.iter().copied());
            let starts = block.starts();
            pass.encode(&block, &starts);
            let scores = if kind.picks() { pass.scores() } else { Vec::new() };
            let (outputs, values) = (pass.outputs(&block, &slots_of(actions)), pass.values());
            let (mut slopes, width) = (
                [&scores, &outputs, &values].map(|it| vec![0.0; it.len()]),
                self.spec.action_outputs(),
            );
            let [of_scores, of_outputs, of_values] = &mut slopes;
            dispatch!(Level::new(), simd => for (row, &action) in actions.iter().enumerate() {
                let (candidates, own) = (if kind.picks() { starts[row]..starts[row + 1] } else { 0..0 }, row * width);
                let pick = Categorical::new(simd, &scores[candidates.start..], candidates.len());
                let distribution = Distribution::new(simd, kind, pick, &outputs[own..], width);
                let (log_probability, entropy) = (distribution.log_probability(action), distribution.entropy());
                let of = loss_gradient(first + row, Prediction { log_probability, entropy, value: values[row] });
                let (of_scores, of_outputs) = (&mut of_scores[candidates.start..], &mut of_outputs[own..]);
                distribution.gradient(action, [of.log_probability, of.entropy], of_scores, of_outputs);
                of_values[row] = of.value;
            });
            pass.backward(slopes);
        }
        pass.gradient()
    }
}

impl Encoding<'_> {
    /// An action for each row, with the log of its probability.
    pub fn decide(&mut self, choice: &mut Choice<'_>) -> Vec<(Action, f32)> {
        dispatch!(Level::new(), simd => self.decide_with(simd, choice))
    }

    #[inline(always)]
    fn decide_with<S: Simd>(&mut self, simd: S, choice: &mut Choice<'_>) -> Vec<(Action, f32)> {
        let (rows, scores) = (self.batch.rows.len(), self.scores());
        let (mut picks, mut decisions) = (Vec::with_capacity(rows), Vec::with_capacity(rows));
        for row in 0..rows {
            let own = self.scores_of(row);
            let candidates = Categorical::new(simd, &scores[own.start..], own.len());
            picks.push((candidates.choose(choice.of(row)), candidates));
        }
        let outputs = self.pass.outputs(self.batch, &Vec::from_iter(picks.iter().map(|it| it.0)));
        let (kind, width) = (self.spec.action, outputs.len() / rows);
        for (row, &(pick, candidates)) in picks.iter().enumerate() {
            let distribution =
                Distribution::new(simd, kind, candidates, &outputs[row * width..], width);
            let action = distribution.complete(pick, choice.of(row));
            decisions.push((action, distribution.log_probability(action)));
        }
        decisions
    }

    /// The critic's value of each row.
    pub fn values(&mut self) -> Vec<f32> {
        self.pass.values()
    }

    /// For each row, its candidates' logits, and the other outputs given the candidate of its action.
    pub fn logits(&mut self, actions: &[Action]) -> Vec<[Vec<f32>; 2]> {
        let (scores, outputs) = (self.scores(), self.pass.outputs(self.batch, &slots_of(actions)));
        let rows = outputs.chunks(self.spec.action_outputs()).enumerate();
        rows.map(|(row, outputs)| [scores[self.scores_of(row)].to_vec(), outputs.to_vec()])
            .collect()
    }

    /// Raw moves pick no sheep, and so have none.
    fn scores(&mut self) -> Vec<f32> {
        if self.spec.action.picks() { self.pass.scores() } else { Vec::new() }
    }

    fn scores_of(&self, row: usize) -> std::ops::Range<usize> {
        if self.spec.action.picks() { self.starts[row]..self.starts[row + 1] } else { 0..0 }
    }
}

fn slots_of(actions: &[Action]) -> Vec<usize> {
    actions
        .iter()
        .map(|action| action.choices().map_or(0, |[candidate, ..]| candidate.into()))
        .collect()
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use sheepdog_env::{ActionKind, Generator, Purpose, RowShape, built_in_observation, generator};

    use super::super::spec::Sizes;
    use super::*;

    fn draw(count: usize, random: &mut Generator) -> Vec<f32> {
        (0..count).map(|_| random.random_range(-0.4..0.4)).collect()
    }

    #[test]
    fn the_fused_form_has_the_outputs_and_the_gradient_of_the_plain_one_at_any_size() {
        for seed in 0..24 {
            let random = &mut generator(seed, Purpose::Weights, &[]);
            let mut widths = || {
                Vec::from_iter((0..random.random_range(1..3)).map(|_| random.random_range(1..70)))
            };
            let sizes =
                Sizes { sheep: widths(), context: widths()[0], head: widths(), critic: widths() };
            let mut row = RowShape::new(&*built_in_observation("v5").unwrap(), false);
            (row.dog, row.slot, row.state) =
                (random.random_range(1..40), random.random_range(1..40), seed as usize % 2 * 7);
            let action =
                [ActionKind::Spot, ActionKind::Move, ActionKind::Velocity][seed as usize % 3];
            let spec = NetworkSpec { row, action, sizes, requests: seed % 6 == 0 };
            let parts = |_| {
                [row.dog, random.random_range(1..=12) * row.slot, row.state]
                    .map(|count| draw(count, random))
            };
            let rows = Vec::from_iter((0..1 + 7 * seed).map(parts));
            let batch =
                Batch::of_parts(row, rows.iter().map(|it| it.each_ref().map(Vec::as_slice)));
            let fused = Network::new(&spec, &draw(spec.weight_count(), random), &Device::flex());
            let plain = Network { fused: None, ..fused.clone() };
            let (actions, _): (Vec<_>, Vec<_>) =
                fused.encode(&batch).decide(&mut Choice::Sampled(random)).into_iter().unzip();
            let [fused, plain] = [fused, plain].map(|network| {
                let slopes = |row, now: Prediction| Prediction {
                    log_probability: row as f32 % 3.0 - 1.0,
                    entropy: 0.3,
                    ..now
                };
                let mut encoding = network.encode(&batch);
                [
                    encoding.logits(&actions).concat().concat(),
                    encoding.values(),
                    network.gradient(&batch, &actions, slopes),
                ]
            });
            for (fused, plain) in fused.iter().zip(plain) {
                let largest = plain.iter().fold(0.0, |most, it| it.abs().max(most));
                assert!(fused.len() == plain.len() && largest > 0.0);
                assert!(
                    fused.iter().zip(plain).all(|(a, b)| (a - b).abs() < 1e-4 * largest),
                    "{spec:?}"
                );
            }
        }
    }
}
