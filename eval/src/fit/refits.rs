//! Fits of other tracks, whose distance from the best fit shows how far that may be off.

use anyhow::Result;
use rayon::prelude::*;
use sheepdog_env::{Purpose, generator};

use super::folds::Folds;
use super::problem::{Linearised, Problem, excess};
use super::rollout::Model;
use crate::tracks::Frames;

/// Where one linear step from `best` leads with each group left out. Unlike a refit, it follows a flat valley.
pub fn steps_without_each(
    problem: &Problem<'_>,
    linearised: &Linearised,
    best: &[f64],
    noisy: &[usize],
    groups: &[usize],
) -> Result<Vec<Vec<f64>>> {
    let part = noisy.first().map_or(0.5, |&axis| best[axis]);
    let nearby = if part < 0.5 { 0.05 } else { -0.05 };
    let [here, there] =
        [problem.scatters(best, noisy, part)?, problem.scatters(best, noisy, part + nearby)?];
    let slope = (excess(there.iter()) - excess(here.iter())) / nearby;
    let without = |fold: usize| {
        let mut point = linearised.step(best, |trial| groups[trial] != fold);
        let kept = here.iter().zip(groups).filter(|it| *it.1 != fold).map(|it| it.0);
        let noise = Some(part - excess(kept) / slope).filter(|it| it.is_finite());
        noisy.iter().for_each(|&axis| point[axis] = noise.unwrap_or((fold % 2) as f64));
        point
    };
    Ok((0..=groups.iter().copied().max().unwrap_or(0)).map(without).collect())
}

/// The best point that every second fix gives, unless those are too few.
pub fn with_half_the_fixes(
    problem: &Problem<'_>,
    folds: &Folds<'_>,
    best: &[f64],
    noisy: &[usize],
    stride: usize,
) -> Result<Option<Vec<f64>>> {
    let frames = folds.frames(true);
    let trials = frames.iter().filter(|it| !it.silences.is_empty()).collect();
    let thinned = Problem { trials, horizon: problem.horizon.max(2 * stride), ..problem.clone() };
    let count: usize = thinned.residuals(best).iter().flatten().map(Vec::len).sum();
    (count > 10 * best.len())
        .then(|| thinned.with_noise(thinned.improved(best.to_vec(), 10), noisy))
        .transpose()
}

/// The best point that tracks of the fitted sheep give. An unbiased fit would find `best` again.
pub fn on_its_own_tracks(problem: &Problem<'_>, model: &Model, best: &[f64]) -> Vec<f64> {
    let imitate = |(number, trial): (usize, &&Frames)| {
        model.imitate(trial, &mut generator(1, Purpose::Noise, &[number as u64]))
    };
    let frames: Vec<_> = problem.trials.par_iter().enumerate().map(imitate).collect();
    Problem { trials: frames.iter().collect(), ..problem.clone() }.polished(best.to_vec())
}
