//! A softmax over a few options, which fit one vector.

use fearless_simd::{f32x16, prelude::*, u32x16};
use rand::RngExt;
use sheepdog_env::Generator;

const MOST_OPTIONS: usize = 16;
/// No logit counts as lower than this under the highest, which keeps later products clear of slow subnormal numbers.
const FLOOR: f32 = -30.0;

/// Spare options have a probability of 0.
#[derive(Clone, Copy)]
pub struct Categorical<S: Simd> {
    logs: f32x16<S>,
    probabilities: f32x16<S>,
    count: usize,
}

impl<S: Simd> Categorical<S> {
    /// Of the first `count` of `logits`. It is quicker if more follow them.
    #[inline(always)]
    pub fn new(simd: S, logits: &[f32], count: usize) -> Self {
        let logits = match logits.first_chunk() {
            Some(&logits) => f32x16::simd_from(simd, logits),
            None => f32x16::simd_from(simd, padded(logits)),
        };
        let is_option = u32x16::from_fn(simd, |lane| lane as u32).simd_lt(count as u32);
        let logits = is_option.select(logits, f32x16::splat(simd, logits[0]));
        let shifted = logits - logits.reduce_max();
        let weights = is_option.select(exp(shifted), f32x16::splat(simd, 0.0));
        let total = weights.reduce_sum();
        Self { logs: shifted - total.ln(), probabilities: weights * total.recip(), count }
    }

    /// An option drawn at random, or else the likeliest, the first of equals.
    #[inline(always)]
    pub fn choose(&self, random: Option<&mut Generator>) -> usize {
        if let Some(random) = random {
            let (mut left, mut passed) = (random.random::<f32>(), 0);
            // Counting spares a branch that cannot be predicted.
            for probability in <[f32; MOST_OPTIONS]>::from(self.probabilities) {
                left -= probability;
                passed += usize::from(left >= 0.0);
            }
            if passed < self.count {
                return passed;
            }
        }
        self.logs.simd_eq(self.logs.reduce_max()).to_bitmask().trailing_zeros() as usize
            % MOST_OPTIONS
    }

    #[inline(always)]
    pub fn log_of(&self, option: usize) -> f32 {
        self.logs[option]
    }

    #[inline(always)]
    pub fn entropy(&self) -> f32 {
        -(self.probabilities * self.logs).reduce_sum()
    }

    /// ∂ log p(chosen) / ∂ logit(i) = [i = chosen] − p(i), and ∂ H / ∂ logit(i) = −p(i) (log p(i) + H).
    ///
    /// Numbers in `out` that follow the options may be set to 0.
    #[inline(always)]
    pub fn gradient(&self, chosen: usize, [of_log, of_entropy]: [f32; 2], out: &mut [f32]) {
        let all: [f32; MOST_OPTIONS] =
            (-self.probabilities * ((self.logs + self.entropy()) * of_entropy + of_log)).into();
        match out.first_chunk_mut() {
            Some(out) => *out = all,
            None => out[..self.count].copy_from_slice(&all[..self.count]),
        }
        out[chosen] += of_log;
    }
}

#[cold]
fn padded(logits: &[f32]) -> [f32; MOST_OPTIONS] {
    std::array::from_fn(|at| logits.get(at).copied().unwrap_or_default())
}

/// eˣ for x up to 0, as 2ⁿ times a Taylor series.
#[inline(always)]
fn exp<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    /// Adding it leaves the nearest whole number in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = x.simd_lt(FLOOR).select(f32x16::splat(x.simd, FLOOR), x);
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * std::f32::consts::LN_2;
    let mut series = f32x16::splat(x.simd, 1.0 / 720.0);
    for term in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series * rest + term;
    }
    series * ((rounded.bitcast::<u32x16<S>>() + 127) << 23).bitcast::<f32x16<S>>()
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn probabilities_are_those_of_a_plain_softmax() {
        let random = &mut sheepdog_env::generator(0, sheepdog_env::Purpose::Weights, &[]);
        for count in 1..=MOST_OPTIONS {
            let logits: Vec<f32> = (0..20).map(|_| random.random_range(-12.0..12.0)).collect();
            let (probabilities, logs): ([f32; 16], [f32; 16]) = dispatch!(Level::new(), simd => {
                let all = Categorical::new(simd, &logits[..count + count % 2 * 4], count);
                (all.probabilities.into(), all.logs.into())
            });
            let total: f64 = logits[..count].iter().map(|&it| f64::from(it).exp()).sum();
            for option in 0..count {
                let wanted = f64::from(logits[option]).exp() / total;
                assert!((f64::from(probabilities[option]) / wanted - 1.0).abs() < 1e-5);
                assert!((f64::from(logs[option]) - wanted.ln()).abs() < 1e-5);
            }
            assert!(probabilities[count..].iter().all(|&it| it == 0.0));
        }
    }
}
