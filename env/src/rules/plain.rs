//! The sheep's rule, written for reading: every sheep looks at every dog and every other sheep.

use super::fence::bounce;
use super::point::Point;
use super::{CROWD_RADIUS, CROWD_SPEED, RUN_RADIUS, RUN_SPEED, WALK_RADIUS, WALK_SPEED};

/// Writes where each sheep will be after one tick into `next`.
///
/// This is the reference for tests and benchmarks. [`Field`](crate::Field) gives the same bits,
/// faster.
pub fn plain_next_sheep(dogs: &[Point], sheep: &[Point], next: &mut [Point]) {
    for (&position, next) in sheep.iter().zip(next) {
        *next = bounce(position, fear(position, dogs) + crowding(position, sheep));
    }
}

pub(super) fn fear(sheep: Point, dogs: &[Point]) -> Point {
    let mut closest = WALK_RADIUS;
    let mut away = Point::ZERO;
    for &dog in dogs {
        let distance = sheep.distance(dog);
        if distance > 0.0 && distance < closest {
            closest = distance;
            away = sheep - dog;
        }
    }
    away / closest * if closest < RUN_RADIUS { RUN_SPEED } else { WALK_SPEED }
}

fn crowding(sheep: Point, flock: &[Point]) -> Point {
    let mut sum = Point::ZERO;
    for &other in flock {
        let distance = sheep.distance(other);
        if distance > 0.0 && distance < CROWD_RADIUS {
            sum += (sheep - other) / distance;
        }
    }
    sum.unit() * CROWD_SPEED
}
