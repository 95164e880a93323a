//! What these sheep have been seen to do in this game: a running ridge regression of how their steps differ from the briefing's.

use fearless_simd::{f64x8, mask64x8, prelude::*};
use serde::{Deserialize, Serialize};

use crate::briefing::Briefing;
use crate::geometry::lanes::{LANES, Lanes};

/// The distances in units at which a dog's push is learned. It is linear between them, and as briefed from the last.
const KNOTS: [f64; PUSHES + 1] = [0.3, 0.8, 1.4, 2.2, 4.0, 8.0];
const PUSHES: usize = 5;
const TERMS: usize = PUSHES + 3;
/// The briefing counts as this many steps, and as more where steps are blurred.
const PRIOR: [f64; 2] = [2.0, 8.0];
/// What is left of earlier steps after each lesson, so that it follows sheep that change.
const KEPT: f64 = 0.997;
/// No step counts as longer than this many of a driven sheep's.
const LONGEST: f64 = 4.0;

/// What may move eight sheep in one tick. Steps are in those of a driven sheep.
#[derive(Clone, Copy)]
pub(crate) struct Causes<S: Simd> {
    /// The unit vector from its closest dog.
    pub away: Lanes<S>,
    /// How far that is, as a standard dog would be.
    pub distance: f64x8<S>,
    /// Its last step, the unit vector to the flock's centre, and the flock's mean step.
    pub social: [Lanes<S>; 3],
}

impl<S: Simd> Causes<S> {
    /// The briefing's push, and the part that each knot has in the learned one.
    #[inline(always)]
    fn pushes(&self, briefing: &Briefing) -> (f64x8<S>, [f64x8<S>; PUSHES]) {
        let (simd, units) = (self.distance.simd, self.distance * briefing.flight.unit.recip());
        let (mut knots, mut below) = ([units; PUSHES], f64x8::splat(simd, 1.0));
        for (at, knot) in knots.iter_mut().enumerate() {
            let past =
                ((units - KNOTS[at]) * (KNOTS[at + 1] - KNOTS[at]).recip()).max(0.0).min(1.0);
            (*knot, below) = (below - past, past);
        }
        let mut briefed: [f64; LANES] = (self.distance * briefing.parts_per_length()).into();
        for push in &mut briefed {
            *push = briefing.push_in(*push);
        }
        (f64x8::simd_from(simd, briefed) * briefing.flight.speed.recip(), knots)
    }
}

impl Briefing {
    #[inline(always)]
    fn parts_per_length(&self) -> f64 {
        self.pushes.len() as f64 / self.flight.fear_radius
    }

    /// A lone sheep's step away from a standard dog at that `distance`.
    pub(crate) fn push(&self, distance: f64) -> f64 {
        self.push_in(distance * self.parts_per_length())
    }

    /// A distance on the border of two parts is in the outer one, however it was rounded.
    #[inline(always)]
    fn push_in(&self, part: f64) -> f64 {
        self.pushes.get((part + 1e-6) as u32 as usize).copied().unwrap_or(0.0)
    }
}

/// The weights of the pushes at the knots, and of the three social terms.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lore {
    weights: [f64; TERMS],
    /// The normal equations.
    products: [[f64; TERMS]; TERMS],
    moments: [f64; TERMS],
    /// The summed squares of its errors, and how many there were.
    errors: [f64; 2],
}

impl Lore {
    /// The push of a standard dog at each of the knots.
    pub fn pushes(&self, briefing: &Briefing) -> [f64; PUSHES] {
        let (flight, per_unit) =
            (&briefing.flight, briefing.parts_per_length() * briefing.flight.unit);
        std::array::from_fn(|at| {
            briefing.push_in(KNOTS[at] * per_unit) / flight.speed + self.weights[at]
        })
    }

    /// The weights of the social causes.
    #[inline]
    pub fn social(&self) -> [f64; 3] {
        std::array::from_fn(|at| self.weights[PUSHES + at])
    }

    /// The steps that it expects.
    #[inline(always)]
    pub(crate) fn steps<S: Simd>(&self, briefing: &Briefing, causes: &Causes<S>) -> Lanes<S> {
        let (mut push, knots) = causes.pushes(briefing);
        for (knot, weight) in knots.into_iter().zip(self.weights) {
            push += knot * weight;
        }
        let ([a, b, c], [own, centre, mean]) = (self.social(), causes.social);
        (causes.away * push + own * a + centre * b + mean * c).cut(LONGEST)
    }

    /// The typical length of what it fails to foresee.
    pub fn unexplained(&self) -> f64 {
        (self.errors[0] / (self.errors[1] + 1.0)).sqrt()
    }

    /// How many steps it has seen beside a dog.
    pub fn experience(&self) -> f64 {
        (0..PUSHES - 1).map(|at| self.products[at][at]).sum()
    }

    /// Takes in the `steps` of those that `count`. The weights stay as they are until [`conclude`](Self::conclude).
    #[inline(always)]
    pub(crate) fn notice<S: Simd>(
        &mut self,
        briefing: &Briefing,
        causes: &Causes<S>,
        steps: Lanes<S>,
        count: mask64x8<S>,
    ) {
        let (steps, zero, (briefed, knots)) =
            (steps.cut(LONGEST), Lanes::zero(steps.x.simd), causes.pushes(briefing));
        let (errors, rest) =
            ((steps - self.steps(briefing, causes)).or(count, zero), steps - causes.away * briefed);
        self.errors[0] += errors.length_squared().reduce_sum();
        self.errors[1] += f64::from(count.to_bitmask().count_ones());
        let mut terms = [zero; TERMS];
        for at in 0..TERMS {
            let term =
                if at < PUSHES { causes.away * knots[at] } else { causes.social[at - PUSHES] };
            terms[at] = term.or(count, zero);
            self.moments[at] += terms[at].dot(rest).reduce_sum();
            // A sheep is near two knots at most.
            let first = if at < PUSHES { at.saturating_sub(1) } else { 0 };
            for other in first..=at {
                self.products[at][other] += terms[at].dot(terms[other]).reduce_sum();
                self.products[other][at] = self.products[at][other];
            }
        }
    }

    /// Moves the weights towards the best by one sweep of Gauss and Seidel. Sightings have this much `noise`.
    pub fn conclude(&mut self, briefing: &Briefing, noise: f64) {
        let blur =
            (briefing.flight.restlessness.powi(2) + noise * noise) / briefing.flight.speed.powi(2);
        let ridge = PRIOR[0] + PRIOR[1] * blur;
        for at in 0..TERMS {
            self.weights[at] = 0.0;
            let others: f64 = self.products[at].iter().zip(self.weights).map(|(a, b)| a * b).sum();
            self.weights[at] = (self.moments[at] - others) / (self.products[at][at] + ridge);
        }
        let sums = self.products.as_flattened_mut().iter_mut();
        sums.chain(&mut self.moments).chain(&mut self.errors).for_each(|sum| *sum *= KEPT);
    }
}
