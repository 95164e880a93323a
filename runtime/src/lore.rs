//! What these sheep have been seen to do in this game: a running ridge regression of how their steps differ from the briefing's.

use serde::{Deserialize, Serialize};

use crate::briefing::Briefing;
use crate::geometry::point::Point;

/// The distances in units at which a dog's push is learned. It is linear between them, and as briefed from the last.
pub const KNOTS: [f64; PUSHES + 1] = [0.3, 0.8, 1.4, 2.2, 4.0, 8.0];
const PUSHES: usize = 5;
const TERMS: usize = PUSHES + 3;
/// The briefing counts as this many steps, and as more where steps are blurred.
const PRIOR: [f64; 2] = [2.0, 8.0];
/// What is left of earlier steps after each lesson, so that it follows sheep that change.
const KEPT: f64 = 0.997;
/// No step counts as longer than this many of a driven sheep's.
const LONGEST: f64 = 4.0;

/// What may move one sheep in one tick. Steps are in those of a driven sheep.
#[derive(Clone, Copy)]
pub struct Causes {
    /// The unit vector from its closest dog.
    pub away: Point,
    /// How far that is, as a standard dog would be.
    pub distance: f64,
    /// Its last step, the unit vector to the flock's centre, and the flock's mean step.
    pub social: [Point; 3],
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

/// The knot below `units`, and the weights of that knot and the next.
#[inline]
fn knots(units: f64) -> Option<(usize, [f64; 2])> {
    (units < KNOTS[PUSHES]).then(|| {
        let below = KNOTS[1..PUSHES].iter().filter(|&&knot| knot <= units).count();
        let part = ((units - KNOTS[below]) / (KNOTS[below + 1] - KNOTS[below])).max(0.0);
        (below, [1.0 - part, if below + 1 < PUSHES { part } else { 0.0 }])
    })
}

/// The briefing's push at `distance`.
#[inline]
fn briefed(briefing: &Briefing, distance: f64) -> f64 {
    let part = distance / briefing.flight.fear_radius * briefing.pushes.len() as f64;
    briefing.pushes.get((part + 1e-6) as usize).map_or(0.0, |push| push / briefing.flight.speed)
}

impl Lore {
    /// The push of a standard dog at `distance`.
    #[inline]
    pub fn push(&self, briefing: &Briefing, distance: f64) -> f64 {
        let learned =
            |(at, [a, b]): (usize, [f64; 2])| a * self.weights[at] + b * self.weights[at + 1];
        briefed(briefing, distance) + knots(distance / briefing.flight.unit).map_or(0.0, learned)
    }

    /// The weights of the social causes.
    #[inline]
    pub fn social(&self) -> [f64; 3] {
        std::array::from_fn(|at| self.weights[PUSHES + at])
    }

    /// The step that it expects.
    #[inline]
    pub fn step(&self, briefing: &Briefing, causes: &Causes) -> Point {
        let social = causes.social.iter().zip(self.social());
        let push = causes.away * self.push(briefing, causes.distance);
        social.fold(push, |sum, (&cause, weight)| sum + cause * weight).cut(LONGEST)
    }

    /// The typical length of what it fails to foresee.
    pub fn unexplained(&self) -> f64 {
        (self.errors[0] / (self.errors[1] + 1.0)).sqrt()
    }

    /// How many steps it has seen beside a dog.
    pub fn experience(&self) -> f64 {
        (0..PUSHES - 1).map(|at| self.products[at][at]).sum()
    }

    /// Takes in a `step` that was seen. The weights stay as they are until [`conclude`](Self::conclude).
    pub fn notice(&mut self, briefing: &Briefing, causes: &Causes, step: Point) {
        let (step, mut terms) = (step.cut(LONGEST), [Point::ZERO; TERMS]);
        if let Some((at, parts)) = knots(causes.distance / briefing.flight.unit) {
            (terms[at], terms[at + 1]) = (causes.away * parts[0], causes.away * parts[1]);
        }
        terms[PUSHES..].copy_from_slice(&causes.social);
        let (error, rest) = (
            step - self.step(briefing, causes),
            step - causes.away * briefed(briefing, causes.distance),
        );
        self.errors = [self.errors[0] + error.dot(error), self.errors[1] + 1.0];
        for (at, term) in terms.iter().enumerate().filter(|(_, it)| **it != Point::ZERO) {
            self.moments[at] += term.dot(rest);
            self.products[at]
                .iter_mut()
                .zip(terms)
                .for_each(|(sum, other)| *sum += term.dot(other));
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
