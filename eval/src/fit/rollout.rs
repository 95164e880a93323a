//! A model's sheep beside real ones. A filter follows each real sheep, and from it the model plays on alone among the real dogs.
//!
//! The filter has only that sheep's fixes, and one that is not heard from goes on by the model.
//! Steps taken straight from noisy fixes would bias every number, so errors are those of forecasts (the prediction-error method).

use sheepdog_env::{Generator, Instance, Point};

use super::filter::{Belief, Filter};
use crate::tracks::{Fix, Frames};

/// The filter settles for this many ticks before the first rollout.
pub const LEAD_IN: usize = 4;

/// Sheep that may explain the tracks.
pub struct Model {
    pub instance: Instance,
    pub filter: Filter,
}

/// The flock at one tick.
#[derive(Clone)]
pub struct State {
    pub tick: usize,
    earlier: Vec<Point>,
    pub sheep: Vec<Point>,
    states: Vec<f64>,
    pub beliefs: Vec<Belief>,
}

/// The flock on each tick from a start.
pub struct Rollout<'a> {
    pub start: &'a State,
    pub frames: Vec<Vec<Point>>,
}

impl Rollout<'_> {
    /// The fixes in it of sheep that were known at its start, each with the sheep's number.
    pub fn fixes<'a>(
        &'a self,
        trial: &'a Frames,
    ) -> impl DoubleEndedIterator<Item = (usize, Fix)> + 'a {
        let ticks = self.start.tick + 1..self.start.tick + self.frames.len();
        let all = ticks.flat_map(|tick| {
            trial.fixes[tick].iter().map(move |&(sheep, fix)| (sheep, dated(fix, tick)))
        });
        all.filter(|it| self.start.beliefs[it.0].course().is_some())
    }

    /// Where it has `sheep` at `time`.
    pub fn at(&self, sheep: usize, time: f64) -> Point {
        let ahead = (time.ceil() as usize - self.start.tick).max(1);
        let [earlier, at] = [ahead - 1, ahead].map(|it| self.frames[it][sheep]);
        at - (at - earlier) * ((self.start.tick + ahead) as f64 - time)
    }
}

fn dated(fix: Fix, tick: usize) -> Fix {
    Fix { time: tick as f64 + fix.time, ..fix }
}

impl Model {
    /// The filter's state at each tick from which a rollout starts.
    ///
    /// Also calls `surprise` with its error at each fix of a sheep that it knew, for each tick since the fix before.
    pub fn follow(
        &self,
        trial: &Frames,
        stride: usize,
        mut surprise: impl FnMut(Point),
    ) -> Vec<State> {
        let barriers = self.instance.sheep_barriers();
        let first = Vec::from_iter(first_places(trial).map(|at| barriers.freed(at, barriers.skin)));
        let beliefs = vec![Belief::default(); first.len()];
        let mut state =
            State { tick: 0, earlier: first.clone(), sheep: first, states: Vec::new(), beliefs };
        let (mut starts, mut corrections) = (Vec::new(), Vec::new());
        for (tick, fixes) in trial.fixes.iter().enumerate() {
            if tick > 0 {
                self.advance(trial, &mut state, None);
            }
            for (belief, &silence) in state.beliefs.iter_mut().zip(&trial.silences) {
                self.filter.predict(belief, tick, silence);
            }
            corrections.clear();
            corrections.resize(state.sheep.len(), [Point::ZERO; 2]);
            let (known, mut common) =
                (state.beliefs.iter().filter(|it| it.fixes[1].is_some()).count(), [Point::ZERO; 2]);
            for &(sheep, fix) in fixes {
                let (at, belief) = (state.sheep[sheep], &mut state.beliefs[sheep]);
                let error = fix.at - (at + (at - state.earlier[sheep]) * fix.time);
                let (fix, was_heard) = (dated(fix, tick), belief.fixes[1].is_some());
                if let Some([_, last]) = belief.course().filter(|_| tick > LEAD_IN) {
                    surprise(error / (fix.time - last.time).max(1.0));
                }
                corrections[sheep] = self.filter.correct(belief, tick, fix, error);
                if was_heard {
                    common = [0, 1].map(|it| common[it] + corrections[sheep][it] / known as f64);
                }
            }
            for (sheep, belief) in state.beliefs.iter().enumerate() {
                // One that is not heard from goes on by the model, and is corrected as its flock is.
                let [place, step] =
                    if belief.fixes[1].is_some() { corrections[sheep] } else { common };
                let step = step + (common[1] - step) * self.filter.pooling;
                if [place, step] != [Point::ZERO; 2] {
                    let free = barriers.freed(state.sheep[sheep] + place, barriers.skin);
                    state.earlier[sheep] += free - state.sheep[sheep] - step;
                    state.sheep[sheep] = free;
                }
            }
            if tick >= LEAD_IN
                && (tick - LEAD_IN).is_multiple_of(stride)
                && tick + 1 < trial.fixes.len()
            {
                starts.push(state.clone());
            }
        }
        starts
    }

    /// The flock at `start` and on each of the next `ticks`, as far as the trial goes.
    pub fn roll<'a>(
        &self,
        trial: &Frames,
        start: &'a State,
        ticks: usize,
        mut random: Option<&mut Generator>,
    ) -> Rollout<'a> {
        let (mut state, mut frames) = (start.clone(), vec![start.sheep.clone()]);
        while frames.len() <= ticks && state.tick + 1 < trial.fixes.len() {
            self.advance(trial, &mut state, random.as_deref_mut());
            frames.push(state.sheep.clone());
        }
        Rollout { start, frames }
    }

    /// Tracks that its own sheep might have given, with the same fixes. The dogs keep their places beside the flock.
    pub fn imitate(&self, trial: &Frames, random: &mut Generator) -> Frames {
        let barriers = self.instance.sheep_barriers();
        let mut now =
            Vec::from_iter(first_places(trial).map(|at| barriers.freed(at, barriers.skin)));
        let (mut earlier, mut states, mut made) = (now.clone(), Vec::new(), trial.clone());
        for tick in 0..trial.fixes.len() {
            let offsets = now.iter().zip(&trial.sheep[tick]).map(|(&own, &real)| own - real);
            let offsets = Vec::from_iter(offsets.filter(|it| it.x.is_finite()));
            let offset = if offsets.is_empty() { Point::ZERO } else { Point::mean(&offsets) };
            made.dogs[tick].iter_mut().for_each(|at| *at += offset);
            made.sheep[tick].clone_from(&now);
            for (sheep, fix) in &mut made.fixes[tick] {
                fix.at = now[*sheep] + (now[*sheep] - earlier[*sheep]) * fix.time;
            }
            let next = self.instance.next_sheep(
                &made.dogs[tick],
                [&earlier, &now],
                &mut states,
                Some(random),
            );
            earlier = std::mem::replace(&mut now, next);
        }
        made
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

    /// What least squares makes small: the errors at every fix of every rollout. Later ones are larger, and count for less.
    pub fn residuals(&self, trial: &Frames, horizon: usize) -> Vec<f64> {
        let mut errors = Vec::new();
        for start in self.follow(trial, horizon.div_ceil(2), |error| errors.push(error)) {
            let (rollout, mut is_first) =
                (self.roll(trial, &start, horizon, None), vec![true; start.sheep.len()]);
            // A sheep's first fix has been counted as a surprise.
            for (sheep, fix) in
                rollout.fixes(trial).filter(|it| !std::mem::take(&mut is_first[it.0]))
            {
                let age = start.beliefs[sheep].fixes[1].map_or(1.0, |last| fix.time - last.time);
                errors.push((fix.at - rollout.at(sheep, fix.time)) / age);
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

/// A sheep that is first heard from later is taken to have had the same place in its flock.
fn first_places(trial: &Frames) -> impl Iterator<Item = Point> {
    let mut firsts = vec![None; trial.silences.len()];
    for (tick, fixes) in trial.fixes.iter().enumerate().rev() {
        fixes.iter().for_each(|&(sheep, fix)| firsts[sheep] = Some((tick, fix.at)));
    }
    firsts.into_iter().flatten().zip(&trial.sheep[0]).map(|((tick, first), &at)| {
        let moves = trial.sheep[tick].iter().zip(&trial.sheep[0]).map(|(&then, &now)| then - now);
        let moves = Vec::from_iter(moves.filter(|it| it.x.is_finite()));
        match at.x.is_finite() {
            true => at,
            false if moves.is_empty() => first,
            false => first - Point::mean(&moves),
        }
    })
}
