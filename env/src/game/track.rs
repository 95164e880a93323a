//! A Kalman filter for one sheep's position, with the sheep's own rule as its model.

use serde::{Deserialize, Serialize};

use crate::geometry::barriers::Barriers;
use crate::geometry::point::Point;

/// A sighting this many variances from its prediction shows the prediction to be wrong.
const GATE: f64 = 16.0;
/// The weight of a sighting in the running average that settles a sheep's side of a fence.
const AVERAGING: f64 = 0.1;
/// How far beyond a fence that average must be, in standard deviations of one sighting.
const CONVINCING: f64 = 0.6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Track {
    /// Ticks since the sheep was seen, unless it is missing.
    pub age: Option<u32>,
    /// Of its believed position, along each axis.
    pub variance: f64,
    /// The running average of its sightings, from its believed position.
    residual: Point,
}

/// One dog's eyes on one tick.
pub struct Sensor<'a> {
    pub barriers: &'a Barriers,
    pub unit: f64,
    pub noise: f64,
    /// Whether the game goes on although the dog believed it won.
    pub is_in_doubt: bool,
}

impl Track {
    /// Takes in a sighting, and returns where the sheep is now believed to be.
    #[inline]
    pub fn correct(&mut self, predicted: Point, seen: Point, sensor: &Sensor<'_>) -> Point {
        let Sensor { barriers, unit, noise, is_in_doubt } = *sensor;
        let error = seen - predicted;
        let freed = |at| barriers.freed(at, 1e-3 * unit);
        let expected = self.variance + noise * noise;
        if noise == 0.0 || self.age.is_none() || error.dot(error) > GATE * expected {
            *self = Self { age: Some(0), variance: noise * noise, residual: Point::ZERO };
            return freed(seen);
        }
        let gain = self.variance / expected;
        (self.age, self.variance) = (Some(0), self.variance * (1.0 - gain));
        let average = predicted + self.residual + (error - self.residual) * AVERAGING;
        let wanted = predicted + error * gain;
        // Sheep do not pass through fences, so one sighting beyond a fence is put down to noise.
        let mut believed = barriers.stopped_short(predicted, wanted, 1e-3 * unit);
        let enough = if is_in_doubt { 0.0 } else { CONVINCING * noise };
        if average.distance(believed) > enough && !barriers.is_clear(believed, average) {
            let nearest = barriers.stopped_short(believed, average, 1e-3 * unit);
            if average.distance(nearest) > enough {
                believed = freed(average);
            }
        }
        self.residual = average - believed;
        believed
    }
}
