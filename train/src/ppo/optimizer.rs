//! Steps on the flat vector of weights: Adam (Kingma and Ba, 2015) and Muon (Jordan et al., 2024).
//!
//! Burn's optimisers work tensor by tensor on one thread, and key their state by random ids. One
//! flat pass is a small part of that time, and its state is two plain vectors.

use std::ops::Range;

use rayon::prelude::*;

use super::muon::orthogonalised;
use crate::config::OptimizerKind;

const MOMENTUM: f32 = 0.9;
const SQUARE_MOMENTUM: f32 = 0.99;
const EPSILON: f32 = 1e-8;
/// The typical size of one of Adam's steps. Muon's are scaled to it (Liu et al., 2025), so one learning
/// rate fits both.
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

    /// `matrices` are those that Muon is for: where each is, and its number of columns.
    pub fn step(
        &mut self,
        kind: OptimizerKind,
        matrices: &[(Range<usize>, usize)],
        gradient: &[f32],
        rate: f32,
        decay: f32,
    ) {
        self.updates += 1;
        let Self { weights, mean, mean_square, updates } = self;
        let mut rest = Part { weights, mean, mean_square, gradient };
        let (mut parts, mut done) = (Vec::new(), 0);
        for (range, columns) in matrices.iter().filter(|_| kind == OptimizerKind::Muon) {
            parts.push((rest.take(range.start - done), None));
            parts.push((rest.take(range.len()), Some(*columns)));
            done = range.end;
        }
        parts.push((rest, None));
        parts.into_par_iter().with_max_len(1).for_each(|(mut part, columns)| {
            for (mean, gradient) in part.mean.iter_mut().zip(part.gradient) {
                *mean = flushed(MOMENTUM * *mean + (1.0 - MOMENTUM) * gradient);
            }
            let (direction, size) = match columns {
                Some(columns) => part.muon_direction(columns),
                None => (part.adam_direction(*updates), 1.0),
            };
            for (weight, direction) in part.weights.iter_mut().zip(direction) {
                *weight -= rate * (size * direction + decay * *weight);
            }
        });
    }
}

/// Some of the weights, with all that belongs to them.
struct Part<'a> {
    weights: &'a mut [f32],
    mean: &'a mut [f32],
    mean_square: &'a mut [f32],
    gradient: &'a [f32],
}

impl Part<'_> {
    /// Splits off the first `count`.
    fn take(&mut self, count: usize) -> Self {
        Self {
            weights: self.weights.split_off_mut(..count).unwrap_or_default(),
            mean: self.mean.split_off_mut(..count).unwrap_or_default(),
            mean_square: self.mean_square.split_off_mut(..count).unwrap_or_default(),
            gradient: self.gradient.split_off(..count).unwrap_or_default(),
        }
    }

    fn adam_direction(&mut self, updates: u64) -> Vec<f32> {
        let unbiased = |momentum: f32| 1.0 / (1.0 - momentum.powf(updates as f32));
        let (mean_scale, square_scale) = (unbiased(MOMENTUM), unbiased(SQUARE_MOMENTUM));
        let moments = self.mean.iter().zip(self.mean_square.iter_mut());
        let direction = moments.zip(self.gradient).map(|((mean, square), gradient)| {
            *square =
                flushed(SQUARE_MOMENTUM * *square + (1.0 - SQUARE_MOMENTUM) * gradient * gradient);
            mean * mean_scale / ((*square * square_scale).sqrt() + EPSILON)
        });
        direction.collect()
    }

    /// The direction, and the factor that gives it Adam's size.
    fn muon_direction(&self, columns: usize) -> (Vec<f32>, f32) {
        let means = self.mean.iter().zip(self.gradient);
        let mut ahead: Vec<_> =
            means.map(|(mean, gradient)| MOMENTUM * mean + (1.0 - MOMENTUM) * gradient).collect();
        let scale = 1.0 / (norm(&ahead) + EPSILON);
        ahead.iter_mut().for_each(|number| *number *= scale);
        let size = ADAM_STEP * (columns.max(ahead.len() / columns) as f32).sqrt();
        (orthogonalised(ahead, columns), size)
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
    gradient.iter_mut().for_each(|number| *number *= scale);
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
        assert!(gradient.iter().all(|number| (number - 0.1).abs() < 1e-6));

        let mut short = [0.6, 0.8];
        average_and_clip(&mut short, 2.0, 1.0);
        assert_eq!(short, [0.3, 0.4]);
    }

    #[test]
    fn muon_steps_against_the_gradient_by_about_as_much_in_every_direction() {
        // Singular values of 10 and -0.5, in a wide and in a tall matrix.
        for (columns, second) in [(4, 5), (2, 3)] {
            let mut gradient = [0.0; 8];
            (gradient[0], gradient[second]) = (10.0, -0.5);
            let mut optimizer = Optimizer::new(vec![0.0; 8]);
            optimizer.step(OptimizerKind::Muon, &[(0..8, columns)], &gradient, 1.0, 0.0);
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
