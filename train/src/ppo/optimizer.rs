//! Steps on the flat vector of weights: Adam (Kingma and Ba, 2015) and Muon (Jordan et al., 2024).
//!
//! Burn's optimisers work tensor by tensor on one thread, and key their state by random ids. One
//! flat pass is a small part of that time, and its state is two plain vectors.

use burn::tensor::{Device, Tensor, TensorData};
use rayon::prelude::*;
use sheepdog_agents::internal::Layer;

use crate::config::OptimizerKind;

const MOMENTUM: f32 = 0.9;
const SQUARE_MOMENTUM: f32 = 0.99;
const EPSILON: f32 = 1e-8;
/// Jordan et al.'s polynomial, which pushes every singular value towards 1.
const NEWTON_SCHULZ: [f32; 3] = [3.4445, -4.775, 2.0315];
const NEWTON_SCHULZ_STEPS: usize = 5;
/// The typical size of one of Adam's steps. Muon's are scaled to it, so one learning rate fits both.
const ADAM_STEP: f32 = 0.2;

/// Weights, and the running means that move them.
#[derive(Clone)]
pub struct Optimizer {
    pub weights: Vec<f32>,
    pub mean: Vec<f32>,
    pub mean_square: Vec<f32>,
    pub updates: u64,
}

impl Optimizer {
    pub fn new(weights: Vec<f32>) -> Self {
        let zeros = vec![0.0; weights.len()];
        Self { weights, mean: zeros.clone(), mean_square: zeros, updates: 0 }
    }

    pub fn step(
        &mut self,
        kind: OptimizerKind,
        layers: &[Layer],
        gradient: &[f32],
        rate: f32,
        decay: f32,
    ) {
        self.updates += 1;
        let mut direction = self.adam_direction(gradient);
        if kind == OptimizerKind::Muon {
            let hidden: Vec<_> = layers.iter().filter(|layer| layer.is_hidden()).collect();
            let turn = |layer: &&Layer| self.muon_direction(layer, gradient);
            let turned: Vec<_> = hidden.par_iter().map(turn).collect();
            for (layer, turned) in hidden.iter().zip(turned) {
                direction[layer.weight.clone()].copy_from_slice(&turned);
            }
        }
        for (weight, direction) in self.weights.iter_mut().zip(direction) {
            *weight -= rate * (direction + decay * *weight);
        }
    }

    fn adam_direction(&mut self, gradient: &[f32]) -> Vec<f32> {
        let warmed = |momentum: f32| 1.0 / (1.0 - momentum.powf(self.updates as f32));
        let (mean_scale, square_scale) = (warmed(MOMENTUM), warmed(SQUARE_MOMENTUM));
        let moments = self.mean.iter_mut().zip(&mut self.mean_square);
        let direction = moments.zip(gradient).map(|((mean, square), slope)| {
            *mean = flushed(MOMENTUM * *mean + (1.0 - MOMENTUM) * slope);
            *square = flushed(SQUARE_MOMENTUM * *square + (1.0 - SQUARE_MOMENTUM) * slope * slope);
            *mean * mean_scale / ((*square * square_scale).sqrt() + EPSILON)
        });
        direction.collect()
    }

    fn muon_direction(&self, layer: &Layer, gradient: &[f32]) -> Vec<f32> {
        let means = self.mean[layer.weight.clone()].iter().zip(&gradient[layer.weight.clone()]);
        let mut ahead: Vec<_> =
            means.map(|(mean, slope)| MOMENTUM * mean + (1.0 - MOMENTUM) * slope).collect();
        let scale = 1.0 / (norm(&ahead) + EPSILON);
        ahead.iter_mut().for_each(|slope| *slope *= scale);

        let shape = [layer.inputs, layer.outputs];
        let mut matrix = Tensor::<2>::from_data(TensorData::new(ahead, shape), &Device::flex());
        let [a, b, c] = NEWTON_SCHULZ;
        let is_wide = layer.inputs <= layer.outputs;
        for _ in 0..NEWTON_SCHULZ_STEPS {
            let (same, turned) = (matrix.clone(), matrix.clone().transpose());
            let gram = if is_wide { same.matmul(turned) } else { turned.matmul(same) };
            let mix = gram.clone().matmul(gram.clone()) * c + gram * b;
            let mixed =
                if is_wide { mix.matmul(matrix.clone()) } else { matrix.clone().matmul(mix) };
            matrix = mixed + matrix * a;
        }
        let size = ADAM_STEP * (layer.inputs.max(layer.outputs) as f32).sqrt();
        (matrix * size).try_into_vec_as().expect("the matrix holds floats")
    }
}

/// The means of a dead unit decay into subnormal numbers, which are very slow.
fn flushed(number: f32) -> f32 {
    if number.abs() < 1e-20 { 0.0 } else { number }
}

fn norm(numbers: &[f32]) -> f32 {
    let (chunks, rest) = numbers.as_chunks::<8>();
    let mut sums =
        [rest.iter().map(|number| number * number).sum(), 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    for chunk in chunks {
        for (sum, number) in sums.iter_mut().zip(chunk) {
            *sum += number * number;
        }
    }
    sums.iter().sum::<f32>().sqrt()
}

/// Divides a summed gradient by its number of samples and shortens the whole of it to `limit`.
/// Returns its norm before the shortening.
pub fn average_and_clip(gradient: &mut [f32], samples: f32, limit: f32) -> f32 {
    let length = norm(gradient) / samples;
    let scale = (limit / length).min(1.0) / samples;
    gradient.iter_mut().for_each(|slope| *slope *= scale);
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_bounds_the_whole_gradient_and_keeps_its_direction() {
        // Any small part of it is within the limit.
        let mut gradient = vec![1.0; 100];
        assert_eq!(average_and_clip(&mut gradient, 2.0, 1.0), 5.0);
        assert!(gradient.iter().all(|slope| (slope - 0.1).abs() < 1e-6));

        let mut short = [0.6, 0.8];
        average_and_clip(&mut short, 2.0, 1.0);
        assert_eq!(short, [0.3, 0.4]);
    }

    #[test]
    fn muon_steps_against_the_gradient_by_about_as_much_in_every_direction() {
        use sheepdog_agents::internal::Role;

        // Singular values of 10 and -0.5, in a wide and in a tall matrix.
        for (inputs, outputs, second) in [(2, 4, 5), (4, 2, 3)] {
            let (role, name) = (Role::Head, String::new());
            let layer = Layer { role, name, inputs, outputs, weight: 0..8, bias: 8..8 };
            let mut gradient = [0.0; 8];
            (gradient[0], gradient[second]) = (10.0, -0.5);
            let mut optimizer = Optimizer::new(vec![0.0; 8]);
            optimizer.step(OptimizerKind::Muon, &[layer], &gradient, 1.0, 0.0);
            for (step, gradient) in optimizer.weights.iter().zip(gradient) {
                let wanted = if gradient == 0.0 { 0.0 } else { -0.4 * gradient.signum() };
                assert!((step - wanted).abs() <= 0.35 * wanted.abs(), "{step} for {gradient}");
            }
        }
    }

    #[test]
    fn adam_steps_as_worked_out_by_hand() {
        let mut optimizer = Optimizer::new(vec![1.0]);
        optimizer.step(OptimizerKind::Adam, &[], &[2.0], 0.1, 0.0);
        assert!((optimizer.weights[0] - 0.9).abs() < 1e-5);
        // The mean is 0.08 / 0.19, and the mean square 0.0496 / 0.0199.
        optimizer.step(OptimizerKind::Adam, &[], &[-1.0], 0.1, 0.0);
        assert!((optimizer.weights[0] - 0.87333).abs() < 1e-4);
    }
}
