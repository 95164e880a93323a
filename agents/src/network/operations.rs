//! The operations that the network is made of, each with its gradient, so that they can be fused.

use std::sync::Arc;

use burn::backend::flex::FlexTensor;
use burn::tensor::activation::relu;
use burn::tensor::{Device, IndexingUpdateOp, Int, Tensor, TensorData};
use fearless_simd::{Level, dispatch};

use super::fused::{Fused, tensor};
use super::kernel::{Matrix, add_scaled, affine, dot, transposed_product};

/// `[weights, parts..]`: the parts side by side, times the weights, whose last row may be a bias.
#[derive(Debug)]
pub struct Affine {
    pub relu: bool,
}

impl<const N: usize> Fused<N> for Affine {
    fn plain(&self, inputs: [Tensor<2>; N]) -> Tensor<2> {
        let (weights, joined) = (inputs[0].clone(), Tensor::cat(inputs[1..].to_vec(), 1));
        let width = joined.dims()[1];
        let mut sums = joined.matmul(weights.clone().narrow(0, 0, width));
        if weights.dims()[0] > width {
            sums = sums + weights.narrow(0, width, 1);
        }
        if self.relu { relu(sums) } else { sums }
    }

    fn forward(&self, inputs: [Matrix<'_>; N]) -> FlexTensor {
        tensor(affine(&inputs[1..], inputs[0], self.relu), inputs[0].columns)
    }

    fn backward(
        &self,
        inputs: [Matrix<'_>; N],
        output: Matrix<'_>,
        gradient: &mut [f32],
        wanted: [bool; N],
    ) -> [Option<Vec<f32>>; N] {
        if self.relu {
            dispatch!(Level::new(), _simd => {
                for (gradient, &output) in gradient.iter_mut().zip(output.numbers) {
                    *gradient = if output > 0.0 { *gradient } else { 0.0 };
                }
            });
        }
        let (weights, gradient) = (inputs[0], Matrix { numbers: gradient, ..output });
        let mut found = [const { None }; N];
        let mut first = 0;
        for at in 1..N {
            let own = weights.slice(first..first + inputs[at].columns);
            first += own.rows();
            found[at] = wanted[at].then(|| {
                let back = Matrix { numbers: &own.transposed(), columns: own.rows() };
                affine(&[gradient], back, false)
            });
        }
        found[0] = wanted[0].then(|| {
            let ones = vec![1.0; gradient.rows()];
            let bias = (first < weights.rows()).then_some(Matrix { numbers: &ones, columns: 1 });
            let parts = inputs[1..].iter().copied().chain(bias);
            parts.map(|part| transposed_product(part, gradient)).collect::<Vec<_>>().concat()
        });
        found
    }
}

/// Where each row's candidates start among all candidates, and where the last row's end.
#[derive(Clone, Debug)]
pub struct Starts(pub Arc<[usize]>);

impl Starts {
    pub fn rows(&self) -> usize {
        self.0.len() - 1
    }

    #[inline(always)]
    pub fn of(&self, row: usize) -> std::ops::Range<usize> {
        self.0[row]..self.0[row + 1]
    }

    /// `[candidates]`: the row of each.
    fn owners(&self, device: &Device) -> Tensor<1, Int> {
        indices((0..self.rows()).flat_map(|row| self.of(row).map(move |_| row)), device)
    }
}

fn indices(indices: impl Iterator<Item = usize>, device: &Device) -> Tensor<1, Int> {
    let indices: Vec<_> = indices.map(|index| index as i32).collect();
    let count = indices.len();
    Tensor::from_data(TensorData::new(indices, [count]), device)
}

/// `[candidates]`: for each row, the mean of its candidates and then the first of them.
#[derive(Debug)]
pub struct Pool(pub Starts);

impl Fused<1> for Pool {
    fn plain(&self, [sheep]: [Tensor<2>; 1]) -> Tensor<2> {
        let (device, rows) = (sheep.device(), self.0.rows());
        let counts: Vec<_> = (0..rows).map(|row| self.0.of(row).len() as f32).collect();
        let sums = Tensor::zeros([rows, sheep.dims()[1]], &device).select_assign(
            0,
            self.0.owners(&device),
            sheep.clone(),
            IndexingUpdateOp::Add,
        );
        let means = sums / Tensor::from_data(TensorData::new(counts, [rows, 1]), &device);
        let firsts = sheep.select(0, indices((0..rows).map(|row| self.0.of(row).start), &device));
        Tensor::cat(vec![means, firsts], 1)
    }

    fn forward(&self, [sheep]: [Matrix<'_>; 1]) -> FlexTensor {
        let mut pooled = vec![0.0; self.0.rows() * 2 * sheep.columns];
        let (starts, out) = (&self.0, &mut pooled[..]);
        dispatch!(Level::new(), simd => {
            for (row, out) in out.chunks_exact_mut(2 * sheep.columns).enumerate() {
                let ((mean, first), own) = (out.split_at_mut(sheep.columns), starts.of(row));
                add_scaled(simd, first, 1.0, sheep.row(own.start));
                let share = 1.0 / own.len() as f32;
                for candidate in own {
                    add_scaled(simd, mean, share, sheep.row(candidate));
                }
            }
        });
        tensor(pooled, 2 * sheep.columns)
    }

    fn backward(
        &self,
        [sheep]: [Matrix<'_>; 1],
        output: Matrix<'_>,
        gradient: &mut [f32],
        _: [bool; 1],
    ) -> [Option<Vec<f32>>; 1] {
        let mut found = vec![0.0; sheep.numbers.len()];
        let (starts, out) = (&self.0, &mut found[..]);
        let gradient = Matrix { numbers: gradient, ..output };
        dispatch!(Level::new(), simd => {
            let width = gradient.columns / 2;
            for row in 0..starts.rows() {
                let ((mean, first), own) = (gradient.row(row).split_at(width), starts.of(row));
                add_scaled(simd, &mut out[own.start * width..][..width], 1.0, first);
                let share = 1.0 / own.len() as f32;
                for candidate in own {
                    add_scaled(simd, &mut out[candidate * width..][..width], share, mean);
                }
            }
        });
        [Some(found)]
    }
}

/// `[queries, candidates]`: the dot product of each candidate with its row's query.
#[derive(Debug)]
pub struct Pointer(pub Starts);

impl Fused<2> for Pointer {
    fn plain(&self, [queries, sheep]: [Tensor<2>; 2]) -> Tensor<2> {
        (queries.select(0, self.0.owners(&sheep.device())) * sheep).sum_dim(1)
    }

    fn forward(&self, inputs: [Matrix<'_>; 2]) -> FlexTensor {
        let mut scores = vec![0.0; inputs[1].rows()];
        let (starts, out) = (&self.0, &mut scores[..]);
        dispatch!(Level::new(), simd => {
            for row in 0..starts.rows() {
                for candidate in starts.of(row) {
                    out[candidate] = dot(simd, inputs[0].row(row), inputs[1].row(candidate));
                }
            }
        });
        tensor(scores, 1)
    }

    fn backward(
        &self,
        inputs: [Matrix<'_>; 2],
        _: Matrix<'_>,
        gradient: &mut [f32],
        _: [bool; 2],
    ) -> [Option<Vec<f32>>; 2] {
        let mut found = inputs.map(|input| vec![0.0; input.numbers.len()]);
        let (starts, out, gradient) = (&self.0, &mut found, &*gradient);
        dispatch!(Level::new(), simd => {
                let ([queries, sheep], [of_queries, of_sheep]) = (inputs, out);
                let width = sheep.columns;
                for (row, of_query) in of_queries.chunks_exact_mut(width).enumerate() {
                    for at in starts.of(row) {
                        add_scaled(simd, of_query, gradient[at], sheep.row(at));
                        let of_sheep = &mut of_sheep[at * width..][..width];
                        add_scaled(simd, of_sheep, gradient[at], queries.row(row));
                    }
                }
            }
        );
        found.map(Some)
    }
}

/// `[outputs]`: their sum, weighted by these numbers, which are thus its gradient.
#[derive(Debug)]
pub struct WeightedSum(pub Vec<f32>);

impl Fused<1> for WeightedSum {
    fn plain(&self, [outputs]: [Tensor<2>; 1]) -> Tensor<2> {
        let weights = TensorData::new(self.0.clone(), outputs.dims());
        (Tensor::from_data(weights, &outputs.device()) * outputs).sum().reshape([1, 1])
    }

    fn forward(&self, [outputs]: [Matrix<'_>; 1]) -> FlexTensor {
        tensor(vec![self.0.iter().zip(outputs.numbers).map(|(a, b)| a * b).sum()], 1)
    }

    fn backward(
        &self,
        _: [Matrix<'_>; 1],
        _: Matrix<'_>,
        gradient: &mut [f32],
        _: [bool; 1],
    ) -> [Option<Vec<f32>>; 1] {
        [Some(self.0.iter().map(|weight| weight * gradient[0]).collect())]
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use sheepdog_env::{Generator, Purpose, generator};

    use super::*;

    fn draw(count: usize, random: &mut Generator) -> Vec<f32> {
        (0..count).map(|_| random.random_range(-1.0..1.0)).collect()
    }

    /// Its output and its gradients are those that Burn works out from its plain form.
    fn assert_agrees<const N: usize, F: Fused<N>>(make: impl Fn() -> F, shapes: [[usize; 2]; N]) {
        let [fused, plain] = [true, false].map(|is_fused| {
            let (random, device) =
                (&mut generator(1, Purpose::Weights, &[]), Device::flex().autodiff());
            let inputs = shapes.map(|shape| {
                let numbers = TensorData::new(draw(shape[0] * shape[1], random), shape);
                Tensor::<2>::from_data(numbers, &device).require_grad()
            });
            let output =
                if is_fused { make().apply(inputs.clone()) } else { make().plain(inputs.clone()) };
            let sum = WeightedSum(draw(output.shape().num_elements(), random));
            let loss =
                if is_fused { sum.apply([output.clone()]) } else { sum.plain([output.clone()]) };
            let gradients = loss.clone().backward();
            let all =
                inputs.iter().map(|input| input.grad(&gradients).unwrap()).chain([output, loss]);
            all.flat_map(|it| it.try_into_vec_as::<f32>().unwrap()).collect::<Vec<_>>()
        });
        assert_eq!(fused.len(), plain.len());
        for (fused, plain) in fused.iter().zip(plain) {
            assert!(
                (fused - plain).abs() < 1e-3,
                "{:?} on {shapes:?}: {fused}, not {plain}",
                make()
            );
        }
    }

    #[test]
    fn fused_operations_agree_with_their_plain_forms_at_any_size() {
        let mut random = generator(0, Purpose::Weights, &[]);
        for _ in 0..25 {
            let [rows, a, b, outputs] = [110, 40, 40, 100].map(|most| random.random_range(1..most));
            let (relu, bias) = (random.random(), random.random_range(0..2));
            assert_agrees(|| Affine { relu }, [[a + bias, outputs], [rows, a]]);
            assert_agrees(|| Affine { relu }, [[a + b + bias, outputs], [rows, a], [rows, b]]);
            let ends = (0..rows).scan(0, |end, _| {
                *end += random.random_range(1..=12);
                Some(*end)
            });
            let starts = Starts(std::iter::once(0).chain(ends).collect());
            let sheep = [starts.0[rows], outputs];
            assert_agrees(|| Pool(starts.clone()), [sheep]);
            assert_agrees(|| Pointer(starts.clone()), [[rows, outputs], sheep]);
        }
    }

    #[test]
    fn a_rows_result_does_not_depend_on_the_rows_beside_it() {
        let random = &mut generator(0, Purpose::Weights, &[]);
        let weights = Matrix { numbers: &draw(68 * 70, random), columns: 70 };
        let rows = Matrix { numbers: &draw(15 * 67, random), columns: 67 };
        let alone = (0..15).flat_map(|row| affine(&[rows.slice(row..row + 1)], weights, true));
        assert_eq!(alone.collect::<Vec<_>>(), affine(&[rows], weights, true));
    }
}
