//! 95% intervals that still cover with two layouts or two runs.
//!
//! A ratio's is Student's t on its log, with the jackknife's variance and bias over the layouts of each
//! configuration, paired across dogs. The best baseline owes some of its lead to luck, so the interval also holds
//! the ratio to a baseline that is picked without the layout it is measured on. That of layouts won is Wilson's,
//! with a continuity correction.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

const NORMAL_QUANTILE: f64 = 1.959_964;

/// A figure with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The figure.
    pub value: f64,
    /// Its least and greatest plausible values. A single layout gives none, nor do equal results.
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    /// The mean of `table`, which is `[runs][layouts]`, with Student's interval.
    pub(super) fn mean(table: &[Vec<f64>]) -> Self {
        let of_runs: Vec<_> = table.iter().map(|run| mean(run.iter().copied())).collect();
        let layouts = 0..table[0].len();
        let of_layouts: Vec<_> = layouts.map(|at| mean(table.iter().map(|run| run[at]))).collect();
        let value = mean(of_runs.iter().copied());
        let half = half_width([&of_runs, &of_layouts].map(|means| Variance::of_mean(means)));
        let half = half.filter(|_| of_layouts.len() > 1);
        Self { value, interval: half.map(|half| [value - half, value + half]) }
    }

    /// A mean of numbers from 0 to 1 that is as certain as `samples` independent ones.
    ///
    /// This is Wilson's interval with a continuity correction. No such numbers vary more than wins
    /// and losses do, so it covers even when all of them are alike.
    pub(super) fn chance(value: f64, samples: Option<f64>) -> Self {
        let bound = |samples: f64, sign: f64| {
            let chance = (value + sign * 0.5 / samples).clamp(0.0, 1.0);
            let prior = NORMAL_QUANTILE.powi(2) / samples;
            let half = (prior * chance * (1.0 - chance) + prior * prior / 4.0).sqrt();
            ((chance + prior / 2.0 + sign * half) / (1.0 + prior)).clamp(0.0, 1.0)
        };
        Self { value, interval: samples.map(|samples| [bound(samples, -1.0), bound(samples, 1.0)]) }
    }

    /// This figure, with an interval that holds the other's too.
    pub(super) fn widened_to(self, other: Self) -> Self {
        let both = self.interval.zip(other.interval);
        Self { interval: both.map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]), ..self }
    }
}

/// The estimated variance of a figure, with its degrees of freedom.
#[derive(Clone, Copy, Default)]
pub struct Variance {
    value: f64,
    /// The variance's square over its degrees of freedom, which adds up (Satterthwaite, 1946).
    uncertainty: f64,
}

impl Variance {
    /// Of the mean of `samples`. It is 0 for a single one.
    pub fn of_mean(samples: &[f64]) -> Self {
        let (centre, freedom) = (mean(samples.iter().copied()), (samples.len() - 1).max(1) as f64);
        let value = mean(samples.iter().map(|each| (each - centre).powi(2))) / freedom;
        Self { value, uncertainty: value * value / freedom }
    }

    /// Of the mean of independent figures.
    pub fn pooled(parts: &[Self]) -> Self {
        let weight = (parts.len() as f64).powi(-2);
        Self {
            value: parts.iter().map(|part| part.value * weight).sum(),
            uncertainty: parts.iter().map(|part| part.uncertainty * weight * weight).sum(),
        }
    }
}

/// Half the interval of a figure with independent sources of error, unless none was seen.
///
/// Each source keeps its own quantile (Banerjee, 1961). Pooling the degrees of freedom would let
/// many layouts hide that two runs agreed by luck.
pub fn half_width(sources: impl IntoIterator<Item = Variance>) -> Option<f64> {
    const ROUNDING: f64 = 1e-20;
    let seen = sources.into_iter().filter(|source| source.value > ROUNDING);
    let squares = seen.map(|it| student_t(it.value * it.value / it.uncertainty).powi(2) * it.value);
    squares.reduce(|sum, square| sum + square).map(f64::sqrt)
}

pub fn mean(numbers: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = numbers.fold((0.0, 0.0), |(sum, count), each| (sum + each, count + 1.0));
    sum / count
}

/// The 97.5th percentile of Student's t. Fractions of a degree of freedom are rounded down.
fn student_t(freedom: f64) -> f64 {
    let student = StudentsT::new(0.0, 1.0, (freedom + 1e-6).floor().max(1.0));
    student.map_or(NORMAL_QUANTILE, |student| student.inverse_cdf(0.975))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn half_width(table: &[Vec<f64>]) -> f64 {
        let [low, high] = Estimate::mean(table).interval.unwrap();
        (high - low) / 2.0
    }

    #[test]
    fn one_run_gets_the_textbook_t_interval() {
        // The standard error of 1 to 5 is the root of 1/2, and of 1 to 21 the root of 38.5/21.
        let up_to = |last: u8| vec![(1..=last).map(f64::from).collect()];
        assert!((half_width(&up_to(5)) - 2.776 * 0.5_f64.sqrt()).abs() < 1e-3);
        assert!((half_width(&up_to(21)) - 2.086 * (38.5_f64 / 21.0).sqrt()).abs() < 1e-3);
    }

    #[test]
    fn runs_that_differ_widen_the_interval_though_layouts_agree() {
        let table = [vec![10.0; 9], vec![20.0; 9], vec![30.0; 9]];
        assert!((half_width(&table) - 4.302_653 * 10.0 / 3.0_f64.sqrt()).abs() < 1e-4);
    }

    #[test]
    fn one_layout_or_equal_ones_have_no_interval() {
        assert_eq!(Estimate::mean(&[vec![7.0]]).interval, None);
        assert_eq!(Estimate::mean(&[vec![7.0; 3]]).interval, None);
    }

    #[test]
    fn three_losses_in_three_leave_much_open() {
        // Newcombe's (1998) formula gives an upper bound of 0.690.
        let [low, high] = Estimate::chance(0.0, Some(3.0)).interval.unwrap();
        assert!(low < 1e-12 && (high - 0.690).abs() < 1e-3, "{low} to {high}");
    }
}
