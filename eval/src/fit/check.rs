//! How well fitted sheep match real ones: their errors on trials left out, and how the two flocks look.

use serde::Serialize;
use sheepdog_env::{Generator, Point};

use super::rollout::{Model, Rollout};
use crate::tracks::{Fix, Frames, on_course, quantile};

/// A squared error counts as at most this many times their median, so that a few bad fixes set no noise.
const CAP: f64 = 30.0;

/// A running mean.
#[derive(Clone, Copy, Default)]
pub struct Mean(f64, f64);

impl Mean {
    pub fn add(&mut self, value: f64) {
        *self = Self(self.0 + value, self.1 + 1.0);
    }

    pub fn value(self) -> f64 {
        self.0 / self.1
    }
}

/// Each sheep's last fix in a rollout.
fn ends(rollout: &Rollout<'_>, trial: &Frames) -> Vec<(usize, Fix)> {
    let mut is_last = vec![true; trial.silences.len()];
    rollout.fixes(trial).rev().filter(|it| std::mem::take(&mut is_last[it.0])).collect()
}

/// A sheep's mean error at the end of a rollout, and the mean ticks since its last fix before that.
#[derive(Clone, Copy, Default)]
pub struct Errors {
    /// Of the model, of keeping its own velocity, of keeping the flock's, and of standing still.
    pub of: [Mean; 4],
    pub ticks: Mean,
}

impl Errors {
    pub fn add(&mut self, model: &Model, trial: &Frames, horizon: usize) {
        let starts = model.follow(trial, horizon.div_ceil(2), |_| {});
        for start in starts.iter().filter(|it| it.tick + horizon < trial.fixes.len()) {
            let rollout = model.roll(trial, start, horizon, None);
            let courses = start.beliefs.iter().filter_map(|it| it.course());
            let steps = Vec::from_iter(courses.map(|it| on_course(it, 1.0) - on_course(it, 0.0)));
            for (sheep, fix) in ends(&rollout, trial) {
                let Some(course @ [_, last]) = start.beliefs[sheep].course() else { continue };
                let with_flock = last.at + Point::mean(&steps) * (fix.time - last.time);
                let guesses =
                    [rollout.at(sheep, fix.time), on_course(course, fix.time), with_flock, last.at];
                self.of
                    .iter_mut()
                    .zip(guesses)
                    .for_each(|(mean, guess)| mean.add(guess.distance(fix.at)));
                self.ticks.add(fix.time - last.time);
            }
        }
    }
}

/// How far sheep end from the forecast within their flock, by their own noise: the sums of squares of the simulated ones and of the real ones.
pub fn scatter(model: &Model, trial: &Frames, horizon: usize, random: &mut Generator) -> [f64; 2] {
    let mut squares = [Vec::new(), Vec::new()];
    for start in model.follow(trial, horizon.div_ceil(2), |_| {}) {
        let (forecast, noisy) = (
            model.roll(trial, &start, horizon, None),
            model.roll(trial, &start, horizon, Some(random)),
        );
        let ends = ends(&forecast, trial);
        let share = |sheep: usize, time: f64| {
            model
                .filter
                .own_share(&start.beliefs[sheep], (time - start.tick as f64).round() as usize)
        };
        for (is_real, squares) in [false, true].into_iter().zip(&mut squares) {
            let errors = Vec::from_iter(ends.iter().map(|&(sheep, fix)| {
                let off = if is_real { fix.at } else { noisy.at(sheep, fix.time) }
                    - forecast.at(sheep, fix.time);
                off * if is_real { share(sheep, fix.time).sqrt() } else { 1.0 }
            }));
            // What the whole flock does unforeseen is no noise of each sheep's own.
            let common = if errors.len() > 1 { Point::mean(&errors) } else { Point::ZERO };
            squares.extend(errors.iter().map(|&error| (error - common).dot(error - common)));
        }
    }
    squares.map(|all| {
        let cap = quantile(all.iter().copied().filter(|it| *it > 0.0), 0.5).unwrap_or(0.0) * CAP;
        all.iter().map(|it| it.min(cap)).sum()
    })
}

/// Means over the sheep that are heard from. Speeds are in lengths a second, or a tick where that has no length.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Look {
    /// Of the flock's centre.
    pub speed: f64,
    /// The mean distance of a sheep from that.
    pub cohesion: f64,
    /// The length of the mean of the sheep's headings.
    pub polarisation: f64,
}

impl Look {
    /// With steps of `stride` ticks.
    pub(super) fn of<'a>(
        runs: impl Iterator<Item = &'a [Vec<Point>]>,
        stride: usize,
        tick_seconds: f64,
    ) -> Self {
        let [mut speed, mut cohesion, mut polarisation] = [Mean::default(); 3];
        for pair in runs.flat_map(|frames| frames.windows(stride + 1).step_by(stride)) {
            let heard =
                pair[stride].iter().zip(&pair[0]).map(|(&now, &before)| (now, now - before));
            let (now, steps): (Vec<_>, Vec<_>) = heard.filter(|it| it.1.x.is_finite()).unzip();
            if !now.is_empty() {
                let centre = Point::mean(&now);
                speed.add(Point::mean(&steps).length() / (stride as f64 * tick_seconds));
                now.iter().for_each(|at| cohesion.add(at.distance(centre)));
                polarisation
                    .add(Point::mean(&Vec::from_iter(steps.iter().map(|it| it.unit()))).length());
            }
        }
        Self {
            speed: speed.value(),
            cohesion: cohesion.value(),
            polarisation: polarisation.value(),
        }
    }
}
