//! A sheep's own axes.

use crate::Point;
use crate::rules::{FENCE_X, GATE};

/// Sheep are aimed this far beyond the gate, so that they go through it rather than up to it.
const BEYOND_GATE: f64 = 0.5;

/// Axes at a sheep: forward is where it should go, and sideways leads away from the middle fence.
///
/// The field's four mirror images look the same in these axes, so one skill serves them all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub(crate) origin: Point,
    pub(crate) forward: Point,
    pub(crate) sideways: Point,
}

impl Frame {
    /// For a sheep at `origin` that has to go through the gate.
    pub fn towards_gate(origin: Point) -> Self {
        let aim = Point::new(GATE.x - side(origin) * BEYOND_GATE, GATE.y);
        Self::facing(origin, (aim - origin).unit())
    }

    /// For a sheep at `origin` that has to keep clear of the gate.
    pub(crate) fn away_from_gate(origin: Point) -> Self {
        Self::facing(origin, Self::towards_gate(origin).forward * -1.0)
    }

    pub(crate) fn facing(origin: Point, forward: Point) -> Self {
        let across = forward.perpendicular();
        let sideways = if across.x * side(origin) < 0.0 { across * -1.0 } else { across };
        Self { origin, forward, sideways }
    }

    /// The sheep's position.
    pub fn origin(&self) -> Point {
        self.origin
    }

    /// The unit vector along which it should go.
    pub fn forward(&self) -> Point {
        self.forward
    }

    /// Where `point` is from the sheep: x is forward and y is sideways.
    #[inline]
    pub fn locate(&self, point: Point) -> Point {
        let offset = point - self.origin;
        Point::new(offset.dot(self.forward), offset.dot(self.sideways))
    }
}

/// 1 on the sheep's home side and on the fence, -1 beyond it.
pub fn side(point: Point) -> f64 {
    if point.x < FENCE_X { -1.0 } else { 1.0 }
}
