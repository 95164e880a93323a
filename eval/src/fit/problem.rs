//! The search for the best numbers, and how far from those the truth may be.

use anyhow::Result;
use rand::RngExt;
use rayon::prelude::*;
use sheepdog_env::{Purpose, World, generator};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::check::scatter;
use super::filter::Filter;
use super::rollout::Model;
use super::solve::{self, Normal, Residuals, cost, minimise};
use crate::tracks::Frames;

/// Random points that are tried as starts, and how many of the best are followed for a while.
const GUESSES: [usize; 2] = [24, 3];
/// The steps along one axis that are tried, and how often all axes are searched so.
const STEPS: [f64; 7] = [0.005, 0.015, 0.04, 0.08, 0.15, 0.25, 0.4];
const SWEEPS: usize = 4;
/// Errors are clearly larger by this many standard errors. For a smooth number, that gives about its jackknife interval.
const CLEARLY: f64 = 1.4;
/// A range is a confidence interval at this level, so that several hold together.
const CONFIDENCE: f64 = 0.99;

/// The unknowns as a point of the unit cube: the world's ranges, then the filter's numbers.
#[derive(Clone)]
pub struct Problem<'a> {
    pub world: &'a World,
    pub bounds: &'a [[f64; 2]],
    pub horizon: usize,
    pub trials: Vec<&'a Frames>,
}

impl Problem<'_> {
    /// Bounds that span a factor of ten or more are searched by ratios.
    pub fn value(&self, axis: usize, part: f64) -> f64 {
        let ([low, high], part) = (self.bounds[axis], part.clamp(0.0, 1.0));
        let is_wide = low * high > 0.0 && (high / low).ln().abs() > 2.3;
        (if is_wide { low * (high / low).powf(part) } else { low + (high - low) * part })
            .clamp(low, high)
    }

    pub fn model(&self, point: &[f64]) -> Result<Model> {
        let values =
            Vec::from_iter((0..self.bounds.len()).map(|axis| self.value(axis, point[axis])));
        Ok(Model {
            instance: self.world.with_sheep_values(&values)?,
            filter: Filter::at(&point[values.len()..]),
        })
    }

    pub fn residuals(&self, point: &[f64]) -> Residuals {
        let model = self.model(point).ok()?;
        Some(self.trials.par_iter().map(|trial| model.residuals(trial, self.horizon)).collect())
    }

    pub fn best(&self) -> Vec<f64> {
        let mut random = generator(0, Purpose::Statistics, &[]);
        let guess = |number: usize| {
            let own =
                (0..self.bounds.len()).map(|_| if number == 0 { 0.5 } else { random.random() });
            own.chain([0.6, 0.6, 0.1]).collect()
        };
        let starts = self
            .ranked((0..GUESSES[0]).map(guess).collect())
            .take(GUESSES[1])
            .map(|it| self.improved(it, 4));
        self.polished(self.ranked(starts.collect()).next().unwrap_or_default())
    }

    /// The best first.
    fn ranked(&self, points: Vec<Vec<f64>>) -> impl Iterator<Item = Vec<f64>> + use<> {
        let mut costs: Vec<_> =
            points.into_par_iter().map(|it| (cost(&self.residuals(&it)), it)).collect();
        costs.sort_by(|a, b| a.0.total_cmp(&b.0));
        costs.into_iter().map(|it| it.1)
    }

    /// The best point that is found from `start`. A radius makes the errors jump, so each axis is also searched without a slope.
    pub fn polished(&self, start: Vec<f64>) -> Vec<f64> {
        let mut best = self.improved(start, 30);
        for _ in 0..SWEEPS {
            let before = cost(&self.residuals(&best));
            for axis in 0..self.bounds.len() {
                best = self
                    .ranked([best.clone()].into_iter().chain(along(&best, axis)).collect())
                    .next()
                    .unwrap_or(best);
            }
            if cost(&self.residuals(&best)) > 0.999 * before {
                break;
            }
            best = self.improved(best, 10);
        }
        best
    }

    /// How far one number can be from `best` while the errors are not clearly larger. It needs no slope. `groups` has the number of each trial's.
    pub fn leeway(&self, best: &[f64], axis: usize, groups: &[usize]) -> f64 {
        let count = groups.iter().max().map_or(0, |it| it + 1);
        let costs = |point: &[f64]| {
            let mut costs = vec![0.0; count];
            for (errors, &group) in self.residuals(point)?.iter().zip(groups) {
                costs[group] += errors.iter().map(|it| it * it).sum::<f64>();
            }
            Some(costs)
        };
        let least = costs(best).unwrap_or_default();
        let is_allowed = |point: &Vec<f64>| {
            costs(point).is_some_and(|costs| {
                let more = Vec::from_iter(costs.iter().zip(&least).map(|(own, least)| own - least));
                let (count, sum) = (count as f64, more.iter().sum::<f64>());
                let spread = more.iter().map(|it| (it - sum / count).powi(2)).sum::<f64>();
                sum <= CLEARLY * (spread * count / (count - 1.0)).sqrt()
            })
        };
        along(best, axis)
            .filter(is_allowed)
            .map(|it| (it[axis] - best[axis]).abs())
            .fold(0.0, f64::max)
    }

    pub fn improved(&self, point: Vec<f64>, rounds: usize) -> Vec<f64> {
        minimise(point, rounds, &|point: &[f64]| self.residuals(point))
    }

    /// By trial: the sums of [`scatter`], with the `noisy` numbers all at one `part` of their bounds.
    pub fn scatters(&self, point: &[f64], noisy: &[usize], part: f64) -> Result<Vec<[f64; 2]>> {
        let mut point = point.to_vec();
        noisy.iter().for_each(|&axis| point[axis] = part);
        let (model, trials) = (self.model(&point)?, self.trials.par_iter().enumerate());
        let random = |number: usize| generator(0, Purpose::Noise, &[number as u64]);
        Ok(trials
            .map(|(number, trial)| scatter(&model, trial, self.horizon, &mut random(number)))
            .collect())
    }

    /// Sets the `noisy` numbers, which no forecast depends on, so that sheep scatter as the real ones do.
    pub fn with_noise(&self, mut point: Vec<f64>, noisy: &[usize]) -> Result<Vec<f64>> {
        let mut ends = [0.0, 1.0];
        for _ in 0..if noisy.is_empty() { 0 } else { 10 } {
            let middle = (ends[0] + ends[1]) / 2.0;
            ends[usize::from(excess(self.scatters(&point, noisy, middle)?.iter()) > 0.0)] = middle;
            noisy.iter().for_each(|&axis| point[axis] = middle);
        }
        Ok(point)
    }
}

/// Points that differ from `point` on one `axis`, by ever larger steps.
fn along(point: &[f64], axis: usize) -> impl Iterator<Item = Vec<f64>> {
    let parts = STEPS.into_iter().flat_map(move |step| [point[axis] - step, point[axis] + step]);
    parts.filter(|it| (0.0..=1.0).contains(it)).map(move |part| {
        let mut near = point.to_vec();
        near[axis] = part;
        near
    })
}

/// The log of the simulated scatter over the real one.
pub fn excess<'a>(scatters: impl Iterator<Item = &'a [f64; 2]>) -> f64 {
    let [simulated, real] = scatters.fold([0.0; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]]);
    (simulated / real).ln()
}

/// The errors near the best point, taken as linear.
pub struct Linearised {
    /// By trial.
    normals: Vec<Normal>,
    /// Of a residual.
    variance: f64,
}

impl Linearised {
    pub fn at(problem: &Problem<'_>, best: &[f64]) -> Result<Self> {
        let at = problem.model(best).map(|_| problem.residuals(best).unwrap_or_default())?;
        let normals = solve::normals(best, &at, &|point: &[f64]| problem.residuals(point));
        let count = at.iter().map(Vec::len).sum::<usize>().max(1);
        Ok(Self { normals, variance: cost(&Some(at)) / count as f64 })
    }

    /// Whether no error depends on that number.
    pub fn is_flat(&self, axis: usize) -> bool {
        self.normals.iter().all(|it| it[axis][axis] == 0.0)
    }

    /// The equations of the trials that `are_kept`, with the bounds as a prior. Numbers at a bound of the filter stay there.
    fn equations(&self, best: &[f64], are_kept: impl Fn(usize) -> bool) -> Normal {
        let kept = self.normals.iter().enumerate().filter(|it| are_kept(it.0));
        let mut sum = solve::sum(&Vec::from_iter(kept.map(|it| it.1.clone())));
        for (axis, row) in sum.iter_mut().enumerate() {
            let is_held =
                axis + Filter::NUMBERS >= best.len() && !(0.002..0.998).contains(&best[axis]);
            row[axis] += self.variance * if is_held { 1e20 } else { 1.0 } + f64::MIN_POSITIVE;
        }
        sum
    }

    /// Where one Gauss–Newton step leads on those trials, bounds aside.
    pub fn step(&self, best: &[f64], are_kept: impl Fn(usize) -> bool) -> Vec<f64> {
        best.iter()
            .zip(solve::solved(self.equations(best, are_kept)))
            .map(|(at, step)| at - step)
            .collect()
    }

    /// A number's variance by the curvature, which knows of directions in which refits do not move at all.
    pub fn variance_of(&self, best: &[f64], axis: usize) -> f64 {
        let mut equations = self.equations(best, |_| true);
        for (index, row) in equations.iter_mut().enumerate() {
            row[best.len()] = if index == axis { self.variance } else { 0.0 };
        }
        solve::solved(equations)[axis]
    }
}

/// A number's variance, from its values with each group left out. It knows that errors come by the trial.
pub fn jackknife(refits: &[Vec<f64>], axis: usize) -> f64 {
    let count = refits.len() as f64;
    let mean = refits.iter().map(|it| it[axis]).sum::<f64>() / count;
    (count - 1.0) / count * refits.iter().map(|it| (it[axis] - mean).powi(2)).sum::<f64>()
}

/// The standard deviations that half a range spans, with so many groups.
pub fn deviations(groups: usize) -> Result<f64> {
    Ok(StudentsT::new(0.0, 1.0, groups as f64 - 1.0)?.inverse_cdf(0.5 + CONFIDENCE / 2.0))
}
