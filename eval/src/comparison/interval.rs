//! 95% intervals.

use rand::RngExt;
use serde::Serialize;
use sheepdog_env::Generator;

/// A figure with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The figure.
    pub value: f64,
    /// Its least and greatest plausible values. A single layout gives none.
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    /// The mean of `table`, which is `[runs][layouts]`, with Student's interval.
    ///
    /// With several runs, the variances of the run means and of the layout means add, with
    /// Satterthwaite's degrees of freedom. That counts their interplay twice, so it errs wide.
    pub(super) fn mean(table: &[Vec<f64>]) -> Self {
        let of_runs: Vec<_> = table.iter().map(|run| mean(run.iter().copied())).collect();
        let layouts = 0..table[0].len();
        let of_layouts: Vec<_> = layouts.map(|at| mean(table.iter().map(|run| run[at]))).collect();
        let value = mean(of_runs.iter().copied());

        let (mut variance, mut spread_of_variance) = (0.0, 0.0);
        for means in [&of_runs, &of_layouts].into_iter().filter(|means| means.len() > 1) {
            let freedom = (means.len() - 1) as f64;
            let part = mean(means.iter().map(|each| (each - value).powi(2))) / freedom;
            variance += part;
            spread_of_variance += part * part / freedom;
        }
        let half = student_t(variance * variance / spread_of_variance) * variance.sqrt();
        Self { value, interval: (of_layouts.len() > 1).then_some([value - half, value + half]) }
    }

    /// `value`, with the middle 95% of its bootstrap `replicates`.
    pub(super) fn from_replicates(value: f64, mut replicates: Vec<f64>) -> Self {
        replicates.sort_by(f64::total_cmp);
        let tail = replicates.len() / 40;
        let interval =
            replicates.get(tail).map(|&low| [low, replicates[replicates.len() - 1 - tail]]);
        Self { value, interval }
    }
}

pub fn mean(numbers: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = numbers.fold((0.0, 0.0), |(sum, count), each| (sum + each, count + 1.0));
    sum / count
}

/// A bootstrap sample of the indices below `count`.
///
/// It draws one fewer than `count`, since a full draw understates the variance of a small sample
/// by (n - 1) / n (McCarthy and Snowden, 1985).
pub fn resample(count: usize, random: &mut Generator) -> Vec<usize> {
    (0..(count - 1).max(1)).map(|_| random.random_range(0..count)).collect()
}

/// The 97.5th percentile of Student's t. Fractions of a degree of freedom are rounded down.
fn student_t(freedom: f64) -> f64 {
    const FIRST_TEN: [f64; 10] =
        [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];
    let freedom = ((freedom + 1e-6) as usize).max(1);
    FIRST_TEN.get(freedom - 1).copied().unwrap_or_else(|| {
        // The Cornish-Fisher series, good to 0.001 from here on.
        let small = 1.0 / freedom as f64;
        1.959_964 + small * (2.372_27 + small * (2.822_5 + small * 2.555_9))
    })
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
        assert!((half_width(&up_to(5)) - 2.776 * 0.5_f64.sqrt()).abs() < 1e-9);
        assert!((half_width(&up_to(21)) - 2.086 * (38.5_f64 / 21.0).sqrt()).abs() < 1e-3);
    }

    #[test]
    fn runs_that_differ_widen_the_interval_though_layouts_agree() {
        let table = [vec![10.0; 9], vec![20.0; 9], vec![30.0; 9]];
        assert!((half_width(&table) - 4.303 * 10.0 / 3.0_f64.sqrt()).abs() < 1e-9);
    }

    #[test]
    fn one_layout_has_no_interval_and_equal_ones_have_no_width() {
        assert_eq!(Estimate::mean(&[vec![7.0]]).interval, None);
        assert_eq!(Estimate::mean(&[vec![7.0; 3]]).interval, Some([7.0, 7.0]));
    }
}
