//! Figures over all configurations, with stratified bootstrap intervals (Agarwal et al., 2021).

use std::cmp::Ordering;

use rayon::prelude::*;
use sheepdog_env::{Generator, Purpose, generator};

use super::interval::{Estimate, mean, resample};
use crate::Outcome;

const REPLICATES: u64 = 2_000;

/// One configuration's outcomes.
pub struct Stratum<'a> {
    /// `[method][run][layout]`
    pub outcomes: Vec<Vec<Vec<&'a Outcome>>>,
    pub class_of_2013: Option<f64>,
}

/// For each method, then for the best rival of each configuration: the ratio to that rival, the
/// ratio to 2013, and the chance of beating that rival on a layout.
pub fn estimates(strata: &[Stratum<'_>], rivals: &[usize]) -> Vec<[Option<Estimate>; 3]> {
    let whole = figures(strata, rivals, None);
    let can_vary = strata.iter().any(|stratum| stratum.outcomes[0][0].len() > 1);
    let replicate =
        |number| figures(strata, rivals, Some(generator(0, Purpose::Statistics, &[number])));
    let replicates: Vec<_> =
        (0..if can_vary { REPLICATES } else { 0 }).into_par_iter().map(replicate).collect();
    let estimate = |row: usize, figure: usize| {
        let (value, again) = (whole[row][figure], replicates.iter().map(|each| each[row][figure]));
        value.is_finite().then(|| Estimate::from_replicates(value, again.collect()))
    };
    (0..whole.len()).map(|row| [0, 1, 2].map(|figure| estimate(row, figure))).collect()
}

/// The figures of the data itself, or of one resampling of each method's runs and each
/// configuration's layouts. All methods get the same layouts, and the best rival is picked anew.
fn figures(
    strata: &[Stratum<'_>],
    rivals: &[usize],
    mut random: Option<Generator>,
) -> Vec<[f64; 3]> {
    let mut draw = |count: usize| match &mut random {
        Some(random) => resample(count, random),
        None => (0..count).collect(),
    };
    let runs: Vec<_> = strata[0].outcomes.iter().map(|runs| draw(runs.len())).collect();
    let mut sums = vec![[0.0; 3]; runs.len() + 1];
    for stratum in strata {
        let layouts = draw(stratum.outcomes[0][0].len());
        let on_layout = |method: usize, layout: usize| {
            runs[method].iter().map(move |&run| stratum.outcomes[method][run][layout])
        };
        let mean_ticks = |method| {
            let outcomes = layouts.iter().flat_map(|&layout| on_layout(method, layout));
            // A game that is over before it starts would divide by zero.
            mean(outcomes.map(|outcome| f64::from(outcome.ticks))).max(1.0)
        };
        let ticks: Vec<_> = (0..runs.len()).map(mean_ticks).collect();
        let best =
            rivals.iter().copied().min_by(|&a, &b| ticks[a].total_cmp(&ticks[b])).unwrap_or(0);
        for (sums, method) in sums.iter_mut().zip((0..runs.len()).chain([best])) {
            let duels = layouts.iter().flat_map(|&layout| {
                on_layout(method, layout)
                    .flat_map(move |own| on_layout(best, layout).map(|rival| points(own, rival)))
            });
            sums[0] += (ticks[method] / ticks[best]).ln();
            sums[1] += stratum.class_of_2013.map_or(0.0, |class| (ticks[method] / class).ln());
            sums[2] += mean(duels);
        }
    }
    let all = strata.len() as f64;
    let with_2013 = strata.iter().filter(|stratum| stratum.class_of_2013.is_some()).count() as f64;
    sums.iter()
        .map(|sums| [(sums[0] / all).exp(), (sums[1] / with_2013).exp(), sums[2] / all])
        .collect()
}

fn points(own: &Outcome, rival: &Outcome) -> f64 {
    match own.rank(rival) {
        Ordering::Less => 1.0,
        Ordering::Equal => 0.5,
        Ordering::Greater => 0.0,
    }
}
