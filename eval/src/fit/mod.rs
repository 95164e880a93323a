//! Fitting the ranges among a world's sheep keys to tracks of real sheep, with a measure of what the tracks leave open.
//!
//! A range is the 99% jackknife interval over the groups of trials, or as far as the number can move before the
//! errors grow by 1.4 standard errors, if that is farther. For bias, it is widened by 5% of its value for each tick
//! between fixes. It is widened again by the larger of two amounts: up to 1.5 times what the value moves when every
//! second fix is left out, and twice the bias that the fit shows on tracks of the fitted sheep.

mod check;
mod filter;
mod folds;
mod print;
mod problem;
mod refits;
mod rollout;
mod solve;

use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Serialize;
use sheepdog_env::io::Output;
use sheepdog_env::{Draft, Point, Purpose, World, generator};

use self::check::Errors;
pub use self::check::Look;
use self::folds::Folds;
use self::problem::{Linearised, Problem, deviations, jackknife};
use self::refits::{on_its_own_tracks, steps_without_each, with_half_the_fixes};
use self::rollout::{LEAD_IN, Model};
use crate::tracks::{Frames, duration};
use crate::{Replay, Tracks, page};

/// Rollouts last this long, or this many ticks where a tick has no length, and at least from one fix to the next.
const SECONDS: f64 = 5.0;
const TICKS: usize = 10;
const MOST_NUMBERS: usize = 24;
/// In seconds. Beyond this, a dog may have come and gone between two fixes.
const LONGEST_INTERVAL: f64 = 120.0;
/// A range is widened by this part of its value, for each tick from one fix to the next, since what happens in between biases it.
const BIAS: f64 = 0.05;
/// And by this many times what its value moves when every second fix is left out, where that bias is larger (after SIMEX).
const GAPS: f64 = 1.5;
/// Or by this many times the bias that the fit shows on the fitted sheep's own tracks (a parametric bootstrap).
const OWN_BIAS: f64 = 2.0;
/// Fitted sheep are not like the real ones if their error is this many times a simple guess's, or their speed or spread is off by the second factor.
const UNLIKE: [f64; 2] = [1.05, 1.6];
/// The report replays so many stretches, each for at most so many ticks.
const SHOWN: [usize; 2] = [4, 3000];

/// One number that was fitted.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fitted {
    /// Like `sheep.forces.0.strength`.
    pub key: String,
    /// The best value.
    pub value: f64,
    /// What the tracks allow. It is the bounds unless the number is fixed.
    pub range: [f64; 2],
    /// What was allowed before.
    pub bounds: [f64; 2],
    /// Whether the tracks narrow it to half its bounds and to its own size, in sheep that are like the real ones.
    pub is_fixed: bool,
    /// Whether its best value is a bound other than 0, beyond which the truth may be.
    pub is_at_bound: bool,
}

/// The result of a fit. It prints as the command's verdict and tables.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Fit {
    /// The world, with each range narrowed that the tracks fix.
    #[serde(skip)]
    pub world: World,
    /// How the fitted sheep differ from the real ones, in words. It is empty if they are alike.
    pub differences: Vec<String>,
    /// Its numbers.
    pub numbers: Vec<Fitted>,
    /// The length of a rollout in ticks.
    pub horizon: usize,
    /// The groups of trials that were left out in turn.
    pub folds: usize,
    /// A sheep's mean error at the end of a rollout on those: of the fit, of keeping its own velocity, of keeping the flock's, and of standing still.
    pub errors: [f64; 4],
    /// The mean ticks from that sheep's last fix to there.
    pub ticks_ahead: f64,
    /// The median ticks from one fix to the next, of the dogs or of the sheep, whichever is more.
    pub interval: f64,
    /// The real flock, the simulated one in rollouts, and the simulated one over whole trials.
    pub looks: [Look; 3],
    /// What was read.
    #[serde(skip)]
    account: String,
    #[serde(skip)]
    shown: Vec<(Frames, Simulated)>,
}

/// By tick from the lead-in, and NaN for a sheep that is not heard from.
type Simulated = Vec<Vec<Point>>;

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
        let (tick, [of_dogs, interval]) =
            (start.tick_seconds(), tracks.intervals().map(|it| it.unwrap_or(0.0)));
        let sparsest = interval.max(of_dogs).max(1.0);
        ensure!(
            tick.is_none_or(|tick| sparsest * tick <= LONGEST_INTERVAL),
            "the tracks have a fix only every {}, and a fit needs one every {LONGEST_INTERVAL} s",
            duration(sparsest, tick)
        );
        let stride = interval.round().max(1.0) as usize;
        let horizon = tick
            .map_or(TICKS, |tick| (SECONDS / tick).round().clamp(2.0, 200.0) as usize)
            .max(stride);
        let folds = Folds::new(tracks, interval, horizon, tick)?;
        let (frames, groups) = (folds.frames(false), folds.groups());
        let problem =
            Problem { world: start, bounds: &bounds, horizon, trials: frames.iter().collect() };

        let best = problem.best();
        let linearised = Linearised::at(&problem, &best)?;
        let scatters = |axis: usize, part: f64| problem.scatters(&best, &[axis], part).ok();
        let is_noisy =
            |&axis: &usize| linearised.is_flat(axis) && scatters(axis, 0.1) != scatters(axis, 0.9);
        let noisy = Vec::from_iter((0..keys.len()).filter(is_noisy));
        let best = problem.with_noise(best.clone(), &noisy)?;
        let refit = |fold: usize| {
            let trials =
                frames.iter().zip(&groups).filter(|it| *it.1 != fold).map(|it| it.0).collect();
            Problem { trials, ..problem.clone() }.improved(best.clone(), 2)
        };
        let refits: Vec<_> = (0..folds.count()).into_par_iter().map(refit).collect();
        let models = refits.iter().map(|it| problem.model(it)).collect::<Result<Vec<_>>>()?;
        let mut errors = Errors::default();
        frames
            .iter()
            .zip(&groups)
            .for_each(|(trial, &fold)| errors.add(&models[fold], trial, horizon));
        ensure!(
            errors.ticks.value().is_finite(),
            "no sheep of the tracks has three fixes in a row while the dogs are heard from"
        );

        let steps = steps_without_each(&problem, &linearised, &best, &noisy, &groups)?;
        let thinned = match sparsest > 1.01 {
            true => with_half_the_fixes(&problem, &folds, &best, &noisy, stride)?,
            false => Some(best.clone()),
        };
        let model = problem.model(&best)?;
        let imitated = on_its_own_tracks(&problem, &model, &best);
        let deviations = deviations(refits.len())?;
        let half_range = |axis: usize| {
            let curvature = if noisy == [axis] { 0.0 } else { linearised.variance_of(&best, axis) };
            let variance = jackknife(&refits, axis).max(jackknife(&steps, axis)).max(curvature);
            // A bound hides how far it would have moved.
            let thinned = thinned
                .as_ref()
                .map(|it| it[axis])
                .filter(|&it| it == best[axis] || (0.002..0.998).contains(&it));
            let moved = thinned.map_or(f64::INFINITY, |it| (it - best[axis]).abs());
            let leeway =
                if noisy.contains(&axis) { 0.0 } else { problem.leeway(&best, axis, &groups) };
            let bias = ((imitated[axis] - best[axis]).abs() - variance.sqrt()).max(0.0);
            (deviations * variance.sqrt()).max(leeway)
                + (GAPS * (1.0 - 1.0 / sparsest) * moved).max(OWN_BIAS * bias)
        };
        let (rollouts, wholes): (Vec<_>, Vec<_>) =
            frames.par_iter().map(|it| simulate(&model, it, horizon)).unzip();
        let looks = |rollouts: &[Vec<Simulated>], stride: usize| {
            let look = |runs: &mut dyn Iterator<Item = &[Vec<Point>]>| {
                Look::of(runs, stride, tick.unwrap_or(1.0))
            };
            [
                look(&mut frames.iter().map(|it| &it.sheep[LEAD_IN..])),
                look(&mut rollouts.iter().flatten().map(Vec::as_slice)),
                look(&mut wholes.iter().map(Vec::as_slice)),
            ]
        };
        let mut fit = Self {
            world: start.clone(),
            differences: Vec::new(),
            numbers: Vec::new(),
            horizon,
            folds: refits.len(),
            errors: errors.of.map(|it| it.value()),
            ticks_ahead: errors.ticks.value(),
            interval: sparsest,
            looks: looks(&rollouts, stride),
            account: folds.note.iter().fold(tracks.to_string(), |text, note| text + "\n" + note),
            shown: Vec::new(),
        };
        let short: Vec<_> = frames.par_iter().map(|it| simulate(&model, it, stride).0).collect();
        fit.differences = fit.find_differences([looks(&rollouts, horizon), looks(&short, stride)]);
        let mut draft = Draft::of(start);
        for (axis, key) in keys.into_iter().enumerate() {
            let half = if fit.is_alike() { half_range(axis) } else { f64::INFINITY };
            let number = Fitted::new(key, &problem, axis, best[axis], [half, BIAS * sparsest]);
            draft.set(&format!("{}={{ between = {:?} }}", number.key, number.range))?;
            fit.numbers.push(number);
        }
        fit.world = draft.finish()?;
        fit.shown = longest(frames, rollouts);
        Ok(fit)
    }

    /// Whether the fitted sheep move like the real ones.
    pub fn is_alike(&self) -> bool {
        self.differences.is_empty()
    }

    /// Writes the fitted world.
    pub fn write(&self, file: impl AsRef<Path>) -> Result<()> {
        let text = format!(
            "# Made by `sheepdog fit`.\n# {}\n{}",
            self.verdict().join("\n# "),
            self.world.to_toml()
        );
        Output::FittedWorld.write(file.as_ref(), text.as_bytes())
    }

    /// Writes a web page with the verdict, the tables, and the real and the simulated flock of the longest trials side by side.
    pub fn write_report(&self, file: impl AsRef<Path>) -> Result<()> {
        let name = format!(
            "fitted, set back every {}",
            duration(self.horizon as f64, self.world.tick_seconds())
        );
        let replay = |(trial, simulated): &(Frames, Simulated)| {
            let ticks = LEAD_IN..LEAD_IN + simulated.len();
            let games = [("real", &trial.sheep[ticks.clone()]), (&name, simulated)];
            Replay::of_positions(&self.world, &trial.name, &trial.dogs[ticks], &games)
        };
        let replays = self.shown.iter().map(replay).collect::<Result<Vec<_>>>()?;
        let fit = serde_json::json!({ "verdict": self.verdict(), "sections": self.sections() });
        page::write(
            file.as_ref(),
            Output::Report,
            &serde_json::json!({ "fit": fit, "replays": replays }),
        )
    }
}

impl Fitted {
    /// From its place in the unit cube, half its range there, and the part of its value that may be bias.
    fn new(
        key: String,
        problem: &Problem<'_>,
        axis: usize,
        best: f64,
        [half, bias]: [f64; 2],
    ) -> Self {
        let (value, bounds @ [low, high]) = (problem.value(axis, best), problem.bounds[axis]);
        let range = [-1.0, 1.0].map(|side| {
            short(problem.value(axis, best + side * half) + side * bias * value.abs())
                .clamp(low, high)
        });
        let is_at_bound =
            !(0.002..0.998).contains(&best) && problem.value(axis, best.round()) != 0.0;
        let size =
            if low * high > 0.0 { value.abs() } else { value.abs().max((high - low) / 20.0) };
        let is_fixed = !is_at_bound && range[1] - range[0] <= size.min((high - low) / 2.0);
        Self {
            key,
            value: short(value),
            range: if is_fixed { range } else { bounds },
            bounds,
            is_fixed,
            is_at_bound,
        }
    }
}

/// With four significant digits.
fn short(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number)
}

/// The model's sheep with their noise: in rollouts end to end, and in one over the whole trial.
fn simulate(model: &Model, trial: &Frames, horizon: usize) -> (Vec<Simulated>, Simulated) {
    let (starts, mut random) = (
        model.follow(trial, horizon, |_| {}),
        generator(0, Purpose::Noise, &[trial.fixes.len() as u64]),
    );
    let mut roll = |start, ticks| {
        let mut rollout = model.roll(trial, start, ticks, Some(&mut random));
        for (frame, real) in rollout.frames.iter_mut().zip(&trial.sheep[rollout.start.tick..]) {
            frame
                .iter_mut()
                .zip(real)
                .filter(|it| it.1.x.is_nan())
                .for_each(|(at, real)| *at = *real);
        }
        rollout.frames
    };
    let rollouts = starts.iter().map(|start| roll(start, horizon)).collect();
    (rollouts, starts.first().map(|start| roll(start, usize::MAX)).unwrap_or_default())
}

/// The longest stretches, each with its rollouts joined.
fn longest(frames: Vec<Frames>, rollouts: Vec<Vec<Simulated>>) -> Vec<(Frames, Simulated)> {
    let joined = rollouts.into_iter().map(|all| {
        all.into_iter()
            .enumerate()
            .flat_map(|(number, it)| it.into_iter().skip(number.min(1)))
            .take(SHOWN[1])
            .collect()
    });
    let mut shown = Vec::from_iter(frames.into_iter().zip(joined));
    shown.sort_by_key(|(trial, _)| std::cmp::Reverse(trial.fixes.len()));
    shown.truncate(SHOWN[0]);
    shown
}
