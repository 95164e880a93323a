//! A model's sheep beside real ones. A filter follows each real sheep, and from it the model plays on alone among the real dogs.
//!
//! Steps taken straight from noisy fixes would bias every number. The filter's two numbers are fitted with them (the prediction-error method).

use sheepdog_env::{Generator, Instance, Point};

use crate::tracks::Frames;

/// The filter settles for this many ticks before the first rollout.
pub const LEAD_IN: usize = 4;
/// After a longer gap than this, it starts again from the next fix.
const LONGEST_GAP: usize = 4;

/// Sheep that may explain the tracks.
pub struct Model {
    pub instance: Instance,
    pub filter: Filter,
}

/// A Kalman filter for one sheep's position and step. Variances are in units of a fix's own.
#[derive(Clone, Copy)]
pub struct Filter {
    /// The variance that each tick adds to a step.
    pub noise: f64,
    /// The part of an error in a step that is left a tick later.
    pub memory: f64,
}

/// The variance of a position, its covariance with the step, and the step's variance.
type Doubt = [f64; 3];

impl Filter {
    /// That of two fixes in a row.
    const FRESH: Doubt = [1.0, 1.0, 2.0];

    fn ahead(self, [place, both, step]: Doubt) -> Doubt {
        let (both, step) = (self.memory * both, self.memory.powi(2) * step + self.noise);
        [place + 2.0 * both + step, both + step, step]
    }

    /// After a fix. The first two are also the parts of a surprise by which the position and the step are corrected.
    fn after_fix([place, both, step]: Doubt) -> Doubt {
        [place / (place + 1.0), both / (place + 1.0), step - both * both / (place + 1.0)]
    }

    /// The part of a surprise that corrects the position once it has settled.
    pub fn gain(self) -> f64 {
        (0..20).fold(Self::FRESH, |doubt, _| Self::after_fix(self.ahead(doubt)))[0]
    }
}

/// The flock at one tick.
#[derive(Clone)]
pub struct State {
    pub tick: usize,
    earlier: Vec<Point>,
    pub sheep: Vec<Point>,
    states: Vec<f64>,
}

impl Model {
    /// The filter's state at each tick from which a rollout starts. Also calls `surprise` with each of its errors one tick ahead.
    pub fn follow(
        &self,
        trial: &Frames,
        stride: usize,
        mut surprise: impl FnMut(Point),
    ) -> Vec<State> {
        let (first, barriers) = (&trial.sheep[0], &self.instance.geometry.barriers);
        let first = Vec::from_iter(first.iter().map(|&at| barriers.freed(at, barriers.skin)));
        let (mut state, mut starts) = (
            State { tick: 0, earlier: first.clone(), sheep: first, states: Vec::new() },
            Vec::new(),
        );
        let mut gaps = Vec::from_iter(
            trial.is_seen[0].iter().map(|&is_seen| if is_seen { 0 } else { LONGEST_GAP + 1 }),
        );
        let mut doubts = vec![Filter::FRESH; gaps.len()];
        for tick in 1..trial.sheep.len() {
            self.advance(trial, &mut state, None);
            for (sheep, gap) in gaps.iter_mut().enumerate() {
                let (fix, at, earlier) =
                    (trial.sheep[tick][sheep], &mut state.sheep[sheep], &mut state.earlier[sheep]);
                let (error, doubt) = (fix - *at, &mut doubts[sheep]);
                *doubt = self.filter.ahead(*doubt);
                if *gap > LONGEST_GAP || tick == 1 {
                    (*at, *earlier, *doubt) = (fix, trial.sheep[tick - 1][sheep], Filter::FRESH);
                } else if trial.is_seen[tick][sheep] {
                    if tick > LEAD_IN {
                        surprise(error);
                    }
                    *doubt = Filter::after_fix(*doubt);
                    (*at, *earlier) =
                        (*at + error * doubt[0], *earlier + error * (doubt[0] - doubt[1]));
                }
                *gap = if trial.is_seen[tick][sheep] { 0 } else { *gap + 1 };
                let free = barriers.freed(*at, barriers.skin);
                (*earlier, *at) = (*earlier + (free - *at), free);
            }
            if tick >= LEAD_IN
                && (tick - LEAD_IN).is_multiple_of(stride)
                && tick + 1 < trial.sheep.len()
            {
                starts.push(state.clone());
            }
        }
        starts
    }

    /// The flock at `start` and on each of the next `ticks`, as far as the trial goes.
    pub fn roll(
        &self,
        trial: &Frames,
        start: &State,
        ticks: usize,
        mut random: Option<&mut Generator>,
    ) -> Vec<Vec<Point>> {
        let (mut state, mut frames) = (start.clone(), vec![start.sheep.clone()]);
        while frames.len() <= ticks && state.tick + 1 < trial.sheep.len() {
            self.advance(trial, &mut state, random.as_deref_mut());
            frames.push(state.sheep.clone());
        }
        frames
    }

    fn advance(&self, trial: &Frames, state: &mut State, random: Option<&mut Generator>) {
        let next = self.instance.next_sheep(
            &trial.dogs[state.tick],
            [&state.earlier, &state.sheep],
            &mut state.states,
            random,
        );
        state.earlier = std::mem::replace(&mut state.sheep, next);
        state.tick += 1;
    }

    /// What least squares makes small: the errors on every tick of every rollout. Later ones are larger, and count for less.
    pub fn residuals(&self, trial: &Frames, horizon: usize) -> Vec<f64> {
        let mut errors = Vec::new();
        for start in self.follow(trial, horizon.div_ceil(2), |error| errors.push(error)) {
            for (ahead, frame) in self.roll(trial, &start, horizon, None).iter().enumerate().skip(2)
            {
                let tick = start.tick + ahead;
                let seen = (0..frame.len()).filter(|&sheep| trial.is_seen[tick][sheep]);
                errors.extend(
                    seen.map(|sheep| (trial.sheep[tick][sheep] - frame[sheep]) / ahead as f64),
                );
            }
        }
        // A wild guess must not swamp the search.
        errors
            .into_iter()
            .flat_map(|it| [it.x, it.y])
            .map(|it| if it.is_finite() { it.clamp(-1e9, 1e9) } else { 1e9 })
            .collect()
    }
}
