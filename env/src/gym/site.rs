//! Positions as the vector lanes hold them: in units, and measured from the goal.

use crate::geometry::{Chart, Leg};
use crate::{Field, Point};

/// Keeps rounding from passing for a detour, in square units.
pub const SLACK: f32 = 0.05;

/// A position in the axes of the goal's [`Chart`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Site {
    pub x: f32,
    pub y: f32,
    /// The length of the way over the goal's edge.
    pub to_gate: f32,
    /// As [`Geometry::side`](crate::geometry::Geometry::side) gives it.
    pub side: f32,
}

impl Site {
    /// The goal's entrance, or its centre.
    pub const HUB: Self = Self { x: 0.0, y: 0.0, to_gate: 0.0, side: 0.0 };

    /// A cheap stand-in for the path between two sites, which is never longer than the real one: by
    /// the entrance if that is between them, and else at least the difference in their ways.
    pub fn path_to(self, other: Self) -> f32 {
        let (dx, dy, further) = (other.x - self.x, other.y - self.y, other.to_gate - self.to_gate);
        if self.side * other.side < 0.0 {
            self.to_gate + other.to_gate
        } else {
            (dx * dx + dy * dy).max(further * further - SLACK).sqrt()
        }
    }
}

/// Converts between the field's lengths and sites.
#[derive(Clone, Copy, Debug)]
pub struct Ruler {
    pub chart: Chart,
    pub unit: f64,
}

impl Default for Ruler {
    fn default() -> Self {
        Self { chart: Chart { origin: Point::ZERO, axis: Point::new(1.0, 0.0) }, unit: 1.0 }
    }
}

impl Ruler {
    /// The site of sheep number `sheep` at `position`.
    #[inline]
    pub fn sheep(&self, field: &Field, sheep: usize, position: Point) -> Site {
        self.site(field, position, || field.leg(sheep, position))
    }

    /// The site of anything else.
    #[inline]
    pub fn point(&self, field: &Field, position: Point) -> Site {
        self.site(field, position, || field.geometry().leg_over_edge(position))
    }

    #[inline]
    pub fn site(&self, field: &Field, position: Point, leg: impl FnOnce() -> Leg) -> Site {
        let (geometry, Site { x, y, .. }) = (field.geometry(), self.flat(position));
        let to_gate = if geometry.has_one_way {
            (x * x + y * y).sqrt()
        } else {
            (leg().length(position) / self.unit) as f32
        };
        Site { x, y, to_gate, side: geometry.side(position) as f32 }
    }

    /// A site that is good only for straight distances.
    #[inline]
    pub fn flat(&self, position: Point) -> Site {
        let at = self.chart.turn(position - self.chart.origin) / self.unit;
        Site { x: at.x as f32, y: at.y as f32, ..Site::HUB }
    }

    #[inline]
    pub fn position(&self, x: f32, y: f32) -> Point {
        self.chart.origin + self.chart.turn_back(Point::new(x.into(), y.into()) * self.unit)
    }
}
