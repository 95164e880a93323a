//! Fitting the ranges among a world's sheep keys to tracks of real sheep, with a measure of what the tracks leave open.

mod check;
mod print;
mod rollout;
mod solve;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;
use sheepdog_env::io::Output;
use sheepdog_env::{Draft, Point, Purpose, World, generator};
use statrs::distribution::{ContinuousCDF, StudentsT};

pub use self::check::Look;
use self::check::{Mean, add_errors, scatter_ratio};
use self::rollout::{Filter, LEAD_IN, Model};
use self::solve::{Residuals, cost, minimise};
use crate::tracks::Frames;
use crate::{Replay, Tracks, page};

/// Rollouts last this long, or this many ticks where a tick has no length.
const SECONDS: f64 = 5.0;
const TICKS: usize = 10;
const MOST_NUMBERS: usize = 24;
/// The trials are left out in at most so many groups. Fewer than the least are cut into pieces.
const FOLDS: std::ops::RangeInclusive<usize> = 4..=10;
/// Random points that are tried as starts, and how many of the best are followed for a while.
const GUESSES: [usize; 2] = [24, 3];
/// A range is a confidence interval at this level, so that several hold together, widened by this part of its value for bias.
const CONFIDENCE: f64 = 0.99;
const BIAS: f64 = 0.05;

/// One number that was fitted.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fitted {
    /// Like `sheep.forces.0.strength`.
    pub key: String,
    /// The best value.
    pub value: f64,
    /// What the tracks allow.
    pub range: [f64; 2],
    /// What was allowed before.
    pub bounds: [f64; 2],
    /// False if its range is over half as wide as its bounds, or as its own size, or its value is at a bound.
    pub is_fixed: bool,
}

/// The result of a fit. It prints as the command's table.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Fit {
    /// The world, with each range narrowed.
    #[serde(skip)]
    pub world: World,
    /// Its numbers.
    pub numbers: Vec<Fitted>,
    /// The length of a rollout in ticks.
    pub horizon: usize,
    /// The groups of trials that were left out in turn.
    pub folds: usize,
    /// A sheep's mean error at the end of a rollout on those: of the fit, of keeping its own velocity, and of keeping the flock's.
    pub errors: [f64; 3],
    /// The real flock, the simulated one in rollouts, and the simulated one over whole trials.
    pub looks: [Look; 3],
    #[serde(skip)]
    shown: Vec<(Frames, Vec<Vec<Point>>)>,
}

/// The unknowns as a point of the unit cube: the world's ranges, then the filter's two numbers.
struct Problem<'a> {
    world: &'a World,
    bounds: Vec<[f64; 2]>,
    horizon: usize,
}

impl Problem<'_> {
    /// Bounds that span a factor of ten or more are searched by ratios.
    fn value(&self, axis: usize, part: f64) -> f64 {
        let ([low, high], part) = (self.bounds[axis], part.clamp(0.0, 1.0));
        (if low * high > 0.0 && (high / low).ln().abs() > 2.3 {
            low * (high / low).powf(part)
        } else {
            low + (high - low) * part
        })
        .clamp(low, high)
    }

    fn model(&self, point: &[f64]) -> Result<Model> {
        let values =
            Vec::from_iter((0..self.bounds.len()).map(|axis| self.value(axis, point[axis])));
        Ok(Model {
            instance: self.world.with_sheep_values(&values)?,
            filter: Filter {
                noise: 0.01 * 1e5_f64.powf(point[values.len()]),
                memory: point[values.len() + 1],
            },
        })
    }

    fn residuals(&self, point: &[f64], trials: &[&Frames]) -> Residuals {
        let model = self.model(point).ok()?;
        Some(trials.par_iter().map(|trial| model.residuals(trial, self.horizon)).collect())
    }

    fn best(&self, trials: &[&Frames]) -> Vec<f64> {
        let (residuals, mut random) =
            (|point: &[f64]| self.residuals(point, trials), generator(0, Purpose::Statistics, &[]));
        let guess = |number: usize| {
            (0..self.bounds.len())
                .map(|_| if number == 0 { 0.5 } else { random.random() })
                .chain([0.5, 0.6])
                .collect()
        };
        let ranked = |points: Vec<Vec<f64>>| {
            let mut costs: Vec<_> =
                points.into_par_iter().map(|it| (cost(&residuals(&it)), it)).collect();
            costs.sort_by(|a, b| a.0.total_cmp(&b.0));
            costs.into_iter().map(|it| it.1)
        };
        let starts = ranked((0..GUESSES[0]).map(guess).collect())
            .take(GUESSES[1])
            .map(|it| minimise(it, 4, &residuals));
        minimise(ranked(starts.collect()).next().unwrap_or_default(), 30, &residuals)
    }

    /// Sets the numbers that no forecast depends on, all at one place in their bounds, so that sheep scatter as the real ones do.
    fn with_noise(
        &self,
        mut point: Vec<f64>,
        axes: &[usize],
        trials: &[&Frames],
    ) -> Result<Vec<f64>> {
        let mut ends = [0.0, 1.0];
        for _ in 0..if axes.is_empty() { 0 } else { 10 } {
            let middle = (ends[0] + ends[1]) / 2.0;
            axes.iter().for_each(|&axis| point[axis] = middle);
            let ratio = scatter_ratio(
                &self.model(&point)?,
                trials,
                self.horizon,
                &mut generator(0, Purpose::Noise, &[]),
            );
            ends[usize::from(ratio > 1.0)] = middle;
        }
        Ok(point)
    }
}

impl Fit {
    /// Fits each range among the sheep keys of `start` to `tracks`, within its bounds.
    pub fn new(tracks: &Tracks, start: &World) -> Result<Self> {
        let (keys, bounds): (Vec<_>, Vec<_>) = start.sheep_ranges().into_iter().unzip();
        ensure!(
            !keys.is_empty(),
            "the world {} has nothing to fit; write each unknown number of [sheep] as {{ between = [least, most] }}",
            start.name()
        );
        ensure!(
            keys.len() <= MOST_NUMBERS,
            "at most {MOST_NUMBERS} numbers can be fitted, not {}",
            keys.len()
        );
        let horizon = start
            .tick_seconds()
            .map_or(TICKS, |tick| (SECONDS / tick).round().clamp(2.0, 200.0) as usize);
        let (problem, folds) = (Problem { world: start, bounds, horizon }, folds(tracks, horizon)?);
        let without = |left_out: usize| {
            Vec::from_iter(
                folds.iter().enumerate().filter(|it| it.0 != left_out).flat_map(|it| it.1),
            )
        };
        let all = without(usize::MAX);
        let best = problem.best(&all);

        let residuals = |point: &[f64]| problem.residuals(point, &all);
        let at = problem.model(&best).map(|_| residuals(&best).unwrap_or_default())?;
        let normal = solve::sum(&solve::normals(&best, &at, &residuals));
        let scatter = |axis: usize, part: f64| {
            let point = Vec::from_iter(
                best.iter().enumerate().map(|(it, &own)| if it == axis { part } else { own }),
            );
            problem.model(&point).ok().map(|it| {
                scatter_ratio(&it, &all, horizon, &mut generator(0, Purpose::Noise, &[])).to_bits()
            })
        };
        let noisy =
            Vec::from_iter((0..keys.len()).filter(|&axis| {
                normal[axis][axis] == 0.0 && scatter(axis, 0.1) != scatter(axis, 0.9)
            }));
        let best = problem.with_noise(best.clone(), &noisy, &all)?;
        let refit = |fold: usize| {
            let trials = without(fold);
            problem.with_noise(
                minimise(best.clone(), 5, &|point: &[f64]| problem.residuals(point, &trials)),
                &noisy,
                &trials,
            )
        };
        let refits: Vec<_> = (0..folds.len()).into_par_iter().map(refit).collect::<Result<_>>()?;
        let mut errors = [Mean::default(); 3];
        for (point, trials) in refits.iter().zip(&folds) {
            let model = problem.model(point)?;
            trials.iter().for_each(|trial| add_errors(&model, trial, horizon, &mut errors));
        }

        let (count, variance) = (
            folds.len() as f64,
            cost(&Some(at.clone())) / at.iter().map(Vec::len).sum::<usize>() as f64,
        );
        let quantile = StudentsT::new(0.0, 1.0, count - 1.0)?.inverse_cdf(0.5 + CONFIDENCE / 2.0);
        let number = |(axis, key): (usize, String)| {
            // The jackknife knows that errors come by the trial. The curvature knows of directions in which refits do not move at all.
            let mean = refits.iter().map(|it| it[axis]).sum::<f64>() / count;
            let jackknife = (count - 1.0) / count
                * refits.iter().map(|it| (it[axis] - mean).powi(2)).sum::<f64>();
            let row = |(index, row): (usize, &Vec<f64>)| {
                let own = (0..best.len()).map(|it| {
                    row[it] + if it == index { variance + f64::MIN_POSITIVE } else { 0.0 }
                });
                own.chain([if index == axis { variance } else { 0.0 }]).collect()
            };
            let curvature = if noisy == [axis] {
                0.0
            } else {
                solve::solved(normal.iter().enumerate().map(row).collect())[axis]
            };
            let (half, value, bounds) = (
                quantile * jackknife.max(curvature).sqrt(),
                problem.value(axis, best[axis]),
                problem.bounds[axis],
            );
            let range = [-1.0, 1.0].map(|side| {
                short(problem.value(axis, best[axis] + side * half) + side * BIAS * value.abs())
                    .clamp(bounds[0], bounds[1])
            });
            let is_narrow = range[1] - range[0]
                <= ((bounds[1] - bounds[0]) / 2.0)
                    .min(value.abs().max((bounds[1] - bounds[0]) / 20.0));
            Fitted {
                key,
                value: short(value),
                range,
                bounds,
                is_fixed: is_narrow && (0.002..0.998).contains(&best[axis]),
            }
        };
        let numbers = Vec::from_iter(keys.into_iter().enumerate().map(number));
        let mut draft = Draft::of(start);
        numbers
            .iter()
            .try_for_each(|it| draft.set(&format!("{}={{ between = {:?} }}", it.key, it.range)))?;
        let (looks, wholes) =
            looks(&problem.model(&best)?, &all, horizon, start.tick_seconds().unwrap_or(1.0));
        let mut shown = Vec::from_iter(folds.into_iter().flatten().zip(wholes));
        shown.sort_by_key(|(trial, _)| std::cmp::Reverse(trial.sheep.len()));
        shown.truncate(4);
        Ok(Self {
            world: draft.finish()?,
            numbers,
            horizon,
            folds: refits.len(),
            errors: errors.map(Mean::value),
            looks,
            shown,
        })
    }

    /// Writes the fitted world.
    pub fn write(&self, file: impl AsRef<Path>) -> Result<()> {
        let text = format!(
            "# The sheep's ranges are what `sheepdog fit` found the tracks to allow.\n{}",
            self.world.to_toml()
        );
        Output::FittedWorld.write(file.as_ref(), text.as_bytes())
    }

    /// Writes a web page with the table, and the real and the simulated flock of the longest trials side by side.
    pub fn write_report(&self, file: impl AsRef<Path>) -> Result<()> {
        let replay = |(trial, simulated): &(Frames, Vec<Vec<Point>>)| {
            let games =
                [("real", &trial.sheep[LEAD_IN..]), ("simulated, beside the real dogs", simulated)];
            Replay::of_positions(&self.world, &trial.name, &trial.dogs[LEAD_IN..], &games)
        };
        let replays = self.shown.iter().map(replay).collect::<Result<Vec<_>>>()?;
        page::write(
            file.as_ref(),
            Output::Report,
            &serde_json::json!({ "fit": self.to_string(), "replays": replays }),
        )
    }
}

/// With four significant digits.
fn short(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number)
}

/// Groups of trials to leave out. Trials whose names start alike, like `walk-2/1` and `walk-2/2`, stay together if there are enough such groups.
fn folds(tracks: &Tracks, horizon: usize) -> Result<Vec<Vec<Frames>>> {
    let mut trials = Vec::from_iter(
        tracks.trials.iter().map(|it| it.frames()).filter(|it| it.sheep.len() > LEAD_IN + 2),
    );
    while trials.len() < *FOLDS.start() {
        let longest = trials
            .iter_mut()
            .max_by_key(|it| it.sheep.len())
            .filter(|it| it.sheep.len() > 2 * (LEAD_IN + horizon + 1));
        let first = longest.with_context(|| {
            format!(
                "the tracks are too short to fit; it needs {} stretches of {} ticks",
                FOLDS.start(),
                LEAD_IN + horizon + 1
            )
        })?;
        let half = first.sheep.len() / 2;
        let second = Frames {
            name: format!("{}, later", first.name),
            dogs: first.dogs.split_off(half),
            sheep: first.sheep.split_off(half),
            is_seen: first.is_seen.split_off(half),
        };
        trials.push(second);
    }
    ensure!(
        trials.iter().any(|it| it.sheep.len() > LEAD_IN + horizon),
        "no trial of the tracks lasts the {} ticks of a rollout",
        LEAD_IN + horizon + 1
    );
    trials.sort_by(|a, b| a.name.cmp(&b.name));
    let group = |trial: &Frames| crate::configuration_of(&trial.name).to_owned();
    let is_grouped = trials.chunk_by(|a, b| group(a) == group(b)).count() >= *FOLDS.start();
    let (mut folds, mut last, mut count) = (Vec::<Vec<Frames>>::new(), None, 0);
    for trial in trials {
        count += usize::from(last.replace(group(&trial)) != last || !is_grouped);
        folds.resize_with(count.min(*FOLDS.end()), Vec::new);
        folds[(count - 1) % FOLDS.end()].push(trial);
    }
    Ok(folds)
}

/// Also gives each whole trial as it is simulated.
fn looks(
    model: &Model,
    trials: &[&Frames],
    horizon: usize,
    tick_seconds: f64,
) -> ([Look; 3], Vec<Vec<Vec<Point>>>) {
    let (mut random, mut rollouts, mut wholes) =
        (generator(0, Purpose::Noise, &[]), Vec::new(), Vec::new());
    for trial in trials {
        let starts = model.follow(trial, horizon, |_| {});
        rollouts.extend(
            starts.iter().map(|start| model.roll(trial, start, horizon, Some(&mut random))),
        );
        wholes.push(model.roll(trial, &starts[0], usize::MAX, Some(&mut random)));
    }
    let real = Look::of(trials.iter().map(|it| &it.sheep[LEAD_IN..]), tick_seconds);
    let [short, long] =
        [&rollouts, &wholes].map(|runs| Look::of(runs.iter().map(Vec::as_slice), tick_seconds));
    ([real, short, long], wholes)
}
