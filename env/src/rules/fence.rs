//! What the fences do to dogs and sheep.

use super::point::Point;
use super::{DOG_SPEED, FENCE_X, FIELD_SIZE, GATE_HIGH, GATE_LOW};

/// Whether `point` is in the field or on its edge. False for NaN.
pub fn in_field(point: Point) -> bool {
    let span = 0.0..=FIELD_SIZE;
    span.contains(&point.x) && span.contains(&point.y)
}

/// Whether `point` is on the middle fence itself, outside the gate.
pub fn on_fence(point: Point) -> bool {
    point.x == FENCE_X && !in_gate(point.y)
}

fn in_gate(y: f64) -> bool {
    (GATE_LOW..=GATE_HIGH).contains(&y)
}

/// Whether the two points lie strictly on different sides of the middle fence.
#[inline]
pub fn opposite_sides(a: Point, b: Point) -> bool {
    (a.x - FENCE_X) * (b.x - FENCE_X) < 0.0
}

/// The y at which the line through two points meets the middle fence.
pub fn crossing(from: Point, to: Point) -> f64 {
    (to.y - from.y) / (to.x - from.x) * (FENCE_X - from.x) + from.y
}

/// Whether the straight path goes through the middle fence.
#[inline]
pub fn blocked(from: Point, to: Point) -> bool {
    opposite_sides(from, to) && !in_gate(crossing(from, to))
}

/// Whether a dog at `from` may move to `to`.
pub fn is_legal_move(from: Point, to: Point) -> bool {
    in_field(to) && from.distance(to) <= DOG_SPEED && !on_fence(to) && !blocked(from, to)
}

/// Where a sheep at `from` ends up after `step`, mirrored in any fence that it meets.
#[inline]
pub fn bounce(from: Point, step: Point) -> Point {
    let mut to = from + step;
    if blocked(from, to) {
        to.x = FIELD_SIZE - to.x;
    } else if on_fence(to) {
        to.x = if from.x < FENCE_X { FENCE_X.next_down() } else { FENCE_X.next_up() };
    }
    Point::new(mirror_into_field(to.x), mirror_into_field(to.y))
}

#[inline]
fn mirror_into_field(value: f64) -> f64 {
    if value < 0.0 {
        -value
    } else if value > FIELD_SIZE {
        2.0 * FIELD_SIZE - value
    } else {
        value
    }
}
