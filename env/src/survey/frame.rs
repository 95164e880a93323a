//! A sheep's own axes, in which driving it looks the same wherever it is.

use crate::game::field::Field;
use crate::geometry::point::Point;
use crate::geometry::route::Leg;

/// Axes at a sheep: forward is where it should go, and sideways leads away from the fence ahead.
///
/// A field's mirror images look the same in these axes, so one skill serves them all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub(crate) origin: Point,
    pub(crate) forward: Point,
    pub(crate) sideways: Point,
    pub(crate) unit: f64,
    per_length: f64,
}

impl Frame {
    /// For sheep number `sheep` of `field`, at `origin`, that has to go over the goal's edge.
    pub fn on_its_way(field: &Field, sheep: usize, origin: Point) -> Self {
        Self::along(origin, &field.leg(sheep, origin), field.unit())
    }

    pub(crate) fn along(origin: Point, leg: &Leg, unit: f64) -> Self {
        Self::facing(origin, leg.direction(origin), leg, unit)
    }

    pub(crate) fn facing(origin: Point, forward: Point, leg: &Leg, unit: f64) -> Self {
        let across = forward.perpendicular();
        let sideways = if across.dot(leg.away) < 0.0 { across * -1.0 } else { across };
        Self { origin, forward, sideways, unit, per_length: 1.0 / unit }
    }

    /// With sideways on the side of `dog`.
    pub(crate) fn towards(origin: Point, forward: Point, dog: Point, unit: f64) -> Self {
        let side = if forward.cross(dog - origin) < -1e-6 * unit { -1.0 } else { 1.0 };
        Self {
            origin,
            forward,
            sideways: forward.perpendicular() * side,
            unit,
            per_length: 1.0 / unit,
        }
    }

    /// The sheep's position.
    pub fn origin(&self) -> Point {
        self.origin
    }

    /// The unit vector along which it should go.
    pub fn forward(&self) -> Point {
        self.forward
    }

    /// Where `point` is from the sheep, in [units](Field::unit): x is forward and y is sideways.
    #[inline(always)]
    pub fn locate(&self, point: Point) -> Point {
        self.turn(point - self.origin) * self.per_length
    }

    /// A direction of the field, in these axes.
    #[inline(always)]
    pub(crate) fn turn(&self, step: Point) -> Point {
        Point::new(step.dot(self.forward), step.dot(self.sideways))
    }
}
