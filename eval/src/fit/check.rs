//! How well fitted sheep match real ones: their errors on trials left out, and how the two flocks look.

use serde::Serialize;
use sheepdog_env::{Generator, Point};

use super::rollout::Model;
use crate::tracks::Frames;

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

/// Adds each sheep's error after `horizon` ticks: of the model, of keeping its own velocity, and of keeping the flock's.
pub fn add_errors(model: &Model, trial: &Frames, horizon: usize, errors: &mut [Mean; 3]) {
    for start in model.follow(trial, horizon.div_ceil(2), |_| {}) {
        let (tick, frames) = (start.tick, model.roll(trial, &start, horizon, None));
        let (Some(end), now, before) =
            (frames.get(horizon), &trial.sheep[tick], &trial.sheep[tick - 1])
        else {
            continue;
        };
        let flock_step = Point::mean(now) - Point::mean(before);
        for sheep in (0..now.len()).filter(|&it| {
            [tick - 1, tick, tick + horizon].iter().all(|&tick| trial.is_seen[tick][it])
        }) {
            let [own, flock] = [now[sheep] - before[sheep], flock_step]
                .map(|step| now[sheep] + step * horizon as f64);
            for (error, guess) in errors.iter_mut().zip([end[sheep], own, flock]) {
                error.add(guess.distance(trial.sheep[tick + horizon][sheep]));
            }
        }
    }
}

/// How far sheep end from the forecast, within their flock: the simulated ones' mean square over the real ones'.
pub fn scatter_ratio(
    model: &Model,
    trials: &[&Frames],
    horizon: usize,
    random: &mut Generator,
) -> f64 {
    let [mut surprise, mut real, mut simulated] = [Mean::default(); 3];
    for trial in trials {
        for start in
            model.follow(trial, horizon.div_ceil(2), |error| surprise.add(error.dot(error)))
        {
            let (mut forecast, mut noisy) = (
                model.roll(trial, &start, horizon, None),
                model.roll(trial, &start, horizon, Some(random)),
            );
            let tick = start.tick + forecast.len() - 1;
            let (Some(forecast), Some(noisy)) = (forecast.pop(), noisy.pop()) else { continue };
            for (mean, ends) in [(&mut real, &trial.sheep[tick]), (&mut simulated, &noisy)] {
                let errors = Vec::from_iter(
                    (0..ends.len())
                        .filter(|&it| trial.is_seen[tick][it])
                        .map(|it| ends[it] - forecast[it]),
                );
                // What the whole flock does unforeseen is no noise of each sheep's own.
                let common = if errors.len() > 1 { Point::mean(&errors) } else { Point::ZERO };
                errors.iter().for_each(|&error| mean.add((error - common).dot(error - common)));
            }
        }
    }
    // The filter's gain tells how much of a surprise is the loggers' own error, which counts at both ends of a rollout.
    let logged = (1.0 - model.filter.gain().powi(2)) * surprise.value();
    simulated.value() / (real.value() - logged).max(real.value() / 100.0)
}

/// Means over all ticks. Speeds are in lengths a second, or a tick where that has no length.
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
    pub(super) fn of<'a>(runs: impl Iterator<Item = &'a [Vec<Point>]>, tick_seconds: f64) -> Self {
        let [mut speed, mut cohesion, mut polarisation] = [Mean::default(); 3];
        for [before, now] in
            runs.flat_map(|frames| frames.windows(2).map(|pair| [&pair[0], &pair[1]]))
        {
            let centre = Point::mean(now);
            speed.add(centre.distance(Point::mean(before)) / tick_seconds);
            now.iter().for_each(|at| cohesion.add(at.distance(centre)));
            polarisation.add(
                Point::mean(&Vec::from_iter(
                    now.iter().zip(before).map(|(&now, &before)| (now - before).unit()),
                ))
                .length(),
            );
        }
        Self {
            speed: speed.value(),
            cohesion: cohesion.value(),
            polarisation: polarisation.value(),
        }
    }
}
