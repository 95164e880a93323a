//! Where the sheep in sight will go by the lore, and what that learns from where they went.

use arrayvec::ArrayVec;
use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::{Percept, Tracker};
use crate::briefing::Setup;
use crate::geometry::lanes::{LANES, Lanes};
use crate::geometry::point::Point;
use crate::lore::Causes;

/// A dog within this many units may be driving a sheep.
const DRIVING: f64 = 3.0;

impl Tracker {
    /// Of one to eight `sheep`. Spare lanes repeat the last.
    #[inline(always)]
    fn causes<S: Simd>(&self, simd: S, setup: &Setup, sheep: &[usize]) -> Causes<S> {
        let (number, per_step) =
            (|lane: usize| sheep[lane.min(sheep.len() - 1)], setup.briefing.flight.speed.recip());
        let at = Lanes::from_fn(simd, |lane| self.sheep[number(lane)]);
        let earlier = Lanes::from_fn(simd, |lane| self.earlier[number(lane)]);
        let (mut squared, mut away) = (f64x8::splat(simd, f64::MAX), Lanes::zero(simd));
        for &(dog, factor) in &self.threats {
            let offset = at.relative_to(dog);
            let own = offset.length_squared() * factor;
            (squared, away) = (squared.min(own), offset.or(own.simd_lt(squared), away));
        }
        let [centre, mean] = self.flock;
        let social = [
            (at - earlier) * per_step,
            at.relative_to(centre).scaled_to(-1.0),
            Lanes::splat(simd, mean * per_step),
        ];
        Causes { away: away.scaled_to(1.0), distance: squared.sqrt(), social }
    }

    /// The lore learns from up to eight sheep at a decision, which take turns.
    pub(super) fn learn(&mut self, setup: &Setup, percept: &Percept) {
        let stride = self.sheep.len().div_ceil(LANES).max(1);
        let turn = ((self.tick / setup.repeat) as usize % stride..self.sheep.len()).step_by(stride);
        let is_followed = |&sheep: &usize| {
            self.tracks[sheep].age == Some(0)
                && percept.sheep[sheep].is_some()
                && !self.habits.get(sheep).is_some_and(|it| it.is_buried)
        };
        let sheep = ArrayVec::<_, LANES>::from_iter(turn.filter(is_followed));
        if sheep.is_empty() {
            return;
        }
        dispatch!(Level::new(), simd => {
            let step = |lane| sheep.get(lane).and_then(|&it: &usize| Some(percept.sheep[it]? - self.sheep[it]));
            let steps = Lanes::from_fn(simd, |lane| step(lane).unwrap_or_default()) * setup.briefing.flight.speed.recip();
            let count = f64x8::from_fn(simd, |lane| lane as f64).simd_lt(sheep.len() as f64);
            let causes = self.causes(simd, setup, &sheep);
            self.lore.notice(&setup.briefing, &causes, steps, count);
        });
    }

    pub(super) fn foresee(&mut self, setup: &Setup) {
        let (briefing, flight) = (&*setup.briefing, &setup.briefing.flight);
        let add = |[at, step]: [Point; 2], &it: &usize| {
            [at + self.sheep[it], step + (self.sheep[it] - self.earlier[it])]
        };
        self.flock = self
            .in_sight
            .iter()
            .fold([Point::ZERO; 2], add)
            .map(|sum| sum / self.in_sight.len().max(1) as f64);
        self.next.fill(Point::ZERO);
        dispatch!(Level::new(), simd => {
            for sheep in self.in_sight.chunks(LANES) {
                let causes = self.causes(simd, setup, sheep);
                let steps = self.lore.steps(briefing, &causes) * flight.speed;
                let driven = causes.distance.simd_lt(DRIVING * flight.unit).to_bitmask();
                for (lane, &sheep) in sheep.iter().enumerate() {
                    (self.next[sheep], self.tracks[sheep].is_driven) = (steps.get(lane), driven >> lane & 1 == 1);
                }
            }
        });
        for (step, habit) in self.next.iter_mut().zip(&self.habits) {
            *step = if habit.is_buried { Point::ZERO } else { *step + habit.drift };
        }
        briefing.solid().bounce_all(&self.sheep, &mut self.next);
    }
}
