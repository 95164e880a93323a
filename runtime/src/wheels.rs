//! From a wanted step to the speeds of a differential drive, and a stop for a robot that does not move as it is told.

use crate::body::Body;
use crate::geometry::point::Point;

/// Rounding must not carry a speed over its limit.
const MOST: f64 = 1.0 - 1e-6;
/// A robot is stuck if it has been told to go as far as it can in this many seconds, and has gone under this part of that.
const PATIENCE: f64 = 0.5;
const PROGRESS: f64 = 0.1;
/// It then rests for this many seconds, and each further time so many times as long.
const REST: f64 = 5.0;
const BACK_OFF: f64 = 4.0;

/// One robot's.
#[derive(Clone, Debug, Default)]
pub struct Wheels {
    /// The axle's advance on the last tick.
    advance: f64,
    /// Where it was last seen to have moved to, and the sum of the steps that it has been told since.
    anchor: Point,
    told: Point,
    /// The ticks of rest that are left, and the rests since it last moved.
    resting: f64,
    rests: i32,
}

impl Wheels {
    /// Whether it rests, having not moved as it was told.
    pub fn is_stuck(&self) -> bool {
        self.resting > 0.0
    }

    /// For a tick in which it is told to stop.
    pub fn stop(&mut self) -> [f64; 2] {
        self.advance = 0.0;
        [0.0; 2]
    }

    /// The axle's advance and the turn in one tick that come closest to `step`, for a robot that is `at` a place with that `heading`.
    pub fn drive(
        &mut self,
        body: &Body,
        (at, heading): (Point, f64),
        step: Point,
        tick_seconds: f64,
    ) -> [f64; 2] {
        let limit = body.speed * (PATIENCE / tick_seconds + 2.0 * body.lag() + 1.0);
        if at.distance(self.anchor) > PROGRESS * limit {
            *self = Self { advance: self.advance, anchor: at, ..Self::default() };
        } else if self.told.length() > limit {
            (self.told, self.resting) =
                (Point::ZERO, REST / tick_seconds * BACK_OFF.powi(self.rests));
            self.rests += 1;
        }
        if self.resting > 0.0 {
            self.resting -= 1.0;
            return self.stop();
        }
        let (ahead, turn) = body.wheel_speeds(step, Point::at_angle(heading));
        let effort = ((ahead.abs() / body.speed + turn.abs() / body.turn) / MOST).max(1.0);
        let change = MOST * body.acceleration;
        self.advance = (ahead / effort).clamp(self.advance - change, self.advance + change);
        let room = body.turn * (MOST - self.advance.abs() / body.speed).max(0.0);
        let (turn, forward) = ((turn / effort).clamp(-room, room), Point::at_angle(heading));
        self.told += forward * self.advance + forward.perpendicular() * (turn * body.lookahead);
        [self.advance, turn]
    }
}
