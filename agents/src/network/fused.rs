//! Operations of our own inside Burn's autodiff: one pass over memory on the CPU, and Burn's plain
//! operations on any other device.

use std::fmt::Debug;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::flex::FlexTensor;
use burn::backend::{Autodiff, Flex};
use burn::tensor::{Device, Tensor, TensorData};

use super::kernel::Matrix;

const ON_THE_CPU: &str = "the inputs of an operation are floats on one device";

/// A function of `N` matrices, with its gradient.
pub trait Fused<const N: usize>: Debug + Send + Sized + 'static {
    /// What it means, in Burn's own operations.
    fn plain(&self, inputs: [Tensor<2>; N]) -> Tensor<2>;

    fn forward(&self, inputs: [Matrix<'_>; N]) -> FlexTensor;

    /// The gradient with respect to each input that is `wanted`. It may overwrite the output's `gradient`.
    fn backward(
        &self,
        inputs: [Matrix<'_>; N],
        output: Matrix<'_>,
        gradient: &mut [f32],
        wanted: [bool; N],
    ) -> [Option<Vec<f32>>; N];

    fn apply(self, inputs: [Tensor<2>; N]) -> Tensor<2> {
        if inputs[0].device().without_autodiff() != Device::flex() {
            return self.plain(inputs);
        }
        if !inputs[0].is_autodiff() {
            let inputs = inputs.map(|it| it.try_into_primitive::<Flex>().expect(ON_THE_CPU));
            return Tensor::from_primitive::<Flex>(self.forward(inputs.each_ref().map(matrix)));
        }
        let inputs = inputs.map(|it| it.try_into_primitive::<Autodiff<Flex>>().expect(ON_THE_CPU));
        let nodes = inputs.each_ref().map(|input| input.node());
        let inputs = inputs.map(|input| input.into_primitive());
        let output = self.forward(inputs.each_ref().map(matrix));
        let step = Step(self).prepare::<NoCheckpointing>(nodes).compute_bound().stateful();
        Tensor::from_primitive::<Autodiff<Flex>>(match step {
            OpsKind::Tracked(step) => step.finish((inputs, output.clone()), output),
            OpsKind::UnTracked(step) => step.finish(output),
        })
    }
}

#[derive(Debug)]
struct Step<F>(F);

impl<F: Fused<N>, const N: usize> Backward<Flex, N> for Step<F> {
    /// The inputs and the output.
    type State = ([FlexTensor; N], FlexTensor);

    fn backward(self, ops: Ops<Self::State, N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let (inputs, output) = (ops.state.0.each_ref().map(matrix), matrix(&ops.state.1));
        let mut gradient = gradients.consume::<Flex>(&ops.node).to_contiguous();
        let wanted = ops.parents.each_ref().map(Option::is_some);
        let found = self.0.backward(inputs, output, gradient.storage_mut(), wanted);
        for ((parent, found), input) in ops.parents.into_iter().zip(found).zip(inputs) {
            if let Some((parent, found)) = parent.zip(found) {
                gradients.register::<Flex>(parent.id, tensor(found, input.columns));
            }
        }
    }
}

pub fn tensor(numbers: Vec<f32>, columns: usize) -> FlexTensor {
    let shape = [numbers.len() / columns, columns];
    FlexTensor::from_data(TensorData::new(numbers, shape))
}

pub fn matrix(tensor: &FlexTensor) -> Matrix<'_> {
    let numbers = tensor.as_slice().expect("the network makes only contiguous tensors of floats");
    Matrix { numbers, columns: tensor.layout().shape()[1] }
}
