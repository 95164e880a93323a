//! The network in Burn's own operations. A GPU runs this, and the fused form is tested against it.

use burn::tensor::activation::relu;
use burn::tensor::{IndexingUpdateOp, Int, Tensor, TensorData};

use super::batch::Batch;
use super::model::{Pass, angle_blend};
use super::spec::{NetworkSpec, Role};

pub struct PlainPass<'a> {
    spec: &'a NetworkSpec,
    weights: Tensor<1>,
    encoded: Option<Encoded>,
    /// The scores, the other outputs and the values, as far as they were asked for.
    results: [Option<Tensor<2>>; 3],
    gradient: Vec<f32>,
}

#[derive(Clone)]
struct Encoded {
    /// `[candidates]`: the row of each.
    owners: Tensor<1, Int>,
    /// `[candidates, sheep width]`
    sheep: Tensor<2>,
    /// `[rows, context width]`
    context: Tensor<2>,
    states: Option<Tensor<2>>,
}

impl<'a> PlainPass<'a> {
    pub fn new(spec: &'a NetworkSpec, weights: Tensor<1>) -> Self {
        Self { spec, weights, encoded: None, results: Default::default(), gradient: Vec::new() }
    }

    fn matrix(&self, numbers: Vec<f32>, columns: usize) -> Tensor<2> {
        let shape = [numbers.len() / columns, columns];
        Tensor::from_data(TensorData::new(numbers, shape), &self.weights.device())
    }

    fn indices(&self, indices: impl Iterator<Item = usize>) -> Tensor<1, Int> {
        let indices = Vec::from_iter(indices.map(|index| index as i32));
        let shape = [indices.len()];
        Tensor::from_data(TensorData::new(indices, shape), &self.weights.device())
    }

    /// The layers of `roles`, on `parts` side by side.
    fn run(&self, roles: &[Role], parts: Vec<Tensor<2>>) -> Tensor<2> {
        let layers = self.spec.layers().into_iter().filter(|layer| roles.contains(&layer.role));
        layers.fold(Tensor::cat(parts, 1), |input, layer| {
            let rows = |start: usize, count: usize| {
                self.weights
                    .clone()
                    .narrow(0, start, count * layer.outputs)
                    .reshape([count, layer.outputs])
            };
            let product = input.matmul(rows(layer.weight.start, layer.inputs));
            let sums =
                if layer.bias.is_empty() { product } else { product + rows(layer.bias.start, 1) };
            if layer.is_hidden() { relu(sums) } else { sums }
        })
    }

    fn encoded(&self) -> Encoded {
        self.encoded.clone().expect("a pass begins by encoding")
    }

    fn result(&mut self, at: usize, tensor: Tensor<2>) -> Vec<f32> {
        self.results[at].insert(tensor).clone().try_into_vec_as().expect(FLOATS)
    }
}

const FLOATS: &str = "the network's tensors are floats";

impl Pass for PlainPass<'_> {
    fn encode(&mut self, batch: &Batch<'_>, starts: &[usize]) {
        let part = |at: usize, columns| {
            self.matrix(Vec::from_iter(batch.rows.iter().map(|row| row[at])).concat(), columns)
        };
        let (shape, counts) = (self.spec.row, starts.windows(2).map(|own| own[1] - own[0]));
        let owners = self.indices(
            counts.clone().enumerate().flat_map(|(row, count)| std::iter::repeat_n(row, count)),
        );
        let sheep = self.run(&[Role::Sheep], vec![part(1, shape.slot)]);
        let sums = Tensor::zeros([batch.rows.len(), sheep.dims()[1]], &sheep.device());
        let sums = sums.select_assign(0, owners.clone(), sheep.clone(), IndexingUpdateOp::Add);
        let means = sums / self.matrix(counts.map(|it| it as f32).collect(), 1);
        let firsts = sheep.clone().select(0, self.indices(starts.windows(2).map(|own| own[0])));
        let context = self.run(&[Role::Context], vec![part(0, shape.dog), means, firsts]);
        let states = Some(batch.shape.state).filter(|&it| it > 0).map(|columns| part(2, columns));
        self.encoded = Some(Encoded { owners, sheep, context, states });
    }

    fn scores(&mut self) -> Vec<f32> {
        let Encoded { owners, sheep, context, .. } = self.encoded();
        self.result(
            0,
            (self.run(&[Role::Query], vec![context]).select(0, owners) * sheep).sum_dim(1),
        )
    }

    fn outputs(&mut self, batch: &Batch<'_>, slots: &[usize]) -> Vec<f32> {
        let (spec, picked) = (
            self.spec,
            self.matrix(Vec::from_iter(batch.picked(slots)).concat(), batch.shape.slot),
        );
        let outputs = self.run(&[Role::Head, Role::Action], vec![picked, self.encoded().context]);
        let blend = spec
            .action
            .picks()
            .then(|| self.matrix(angle_blend(spec.requests).to_vec(), spec.action_outputs()));
        self.result(1, blend.into_iter().fold(outputs, Tensor::matmul))
    }

    fn values(&mut self) -> Vec<f32> {
        let Encoded { context, states, .. } = self.encoded();
        self.result(
            2,
            self.run(&[Role::Critic, Role::Value], [context].into_iter().chain(states).collect()),
        )
    }

    fn backward(&mut self, slopes: [Vec<f32>; 3]) {
        let results = std::mem::take(&mut self.results).into_iter().zip(slopes);
        let terms = results.filter_map(|(result, slopes)| {
            result.map(|it| (self.matrix(slopes, it.dims()[1]) * it).sum())
        });
        let gradients = terms.reduce(Tensor::add).expect("there is a value").backward();
        self.gradient = self
            .weights
            .grad(&gradients)
            .expect("the weights feed the loss")
            .try_into_vec_as()
            .expect(FLOATS);
    }

    fn gradient(&mut self) -> Vec<f32> {
        std::mem::take(&mut self.gradient)
    }
}
