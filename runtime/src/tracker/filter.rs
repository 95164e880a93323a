//! A Kalman filter for one sheep's position.

use serde::{Deserialize, Serialize};

use crate::geometry::barriers::Barriers;
use crate::geometry::point::Point;

/// A sighting this many variances from its prediction shows the prediction to be wrong.
const GATE: f64 = 16.0;
/// The weight of a sighting in the running average that settles a sheep's side of a fence.
const AVERAGING: f64 = 0.1;

/// How well one sheep's position is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Track {
    /// Ticks since the sheep was seen, unless it is missing.
    pub age: Option<u32>,
    /// Of its believed position, along each axis.
    pub variance: f64,
    /// Whether a dog was near when it was last seen.
    pub(super) is_driven: bool,
    /// The running average of its sightings, from its believed position.
    residual: Point,
}

impl Track {
    /// That of a sheep whose one sighting has this much `noise`.
    pub fn new(noise: f64) -> Self {
        Self { age: Some(0), variance: noise * noise, ..Self::default() }
    }

    /// Takes in a sighting, and gives where the sheep is now believed to be. It is put across a barrier only once its
    /// average sighting is `convincing` from its believed place.
    pub fn correct(
        &mut self,
        [predicted, seen]: [Point; 2],
        noise: f64,
        barriers: &Barriers,
        convincing: f64,
    ) -> Point {
        let (error, expected) = (seen - predicted, self.variance + noise * noise);
        if self.age.is_none() || error.dot(error) > GATE * expected {
            *self = Self::new(noise);
            return barriers.in_reach(seen);
        }
        let gain = self.variance / expected;
        (self.age, self.variance) = (Some(0), self.variance * (1.0 - gain));
        let average = predicted + self.residual + (error - self.residual) * AVERAGING;
        let wanted = barriers.confined(predicted + error * gain);
        let mut believed = if barriers.is_clear(predicted, wanted) { wanted } else { predicted };
        if average.distance(believed) > convincing && !barriers.is_clear(believed, average) {
            believed = barriers.in_reach(average);
        }
        self.residual = average - believed;
        believed
    }
}
