//! Positions as vector lanes hold them: f32, in units and measured from the goal, so that precision does not depend on
//! where a world lies.

use crate::geometry::Chart;
use crate::geometry::point::Point;

/// Keeps rounding from passing for a detour, in square units.
pub const SLACK: f32 = 0.05;
/// An animal that has run farther than this many units counts as being here.
const FARTHEST: f32 = 1e8;

/// A position in the axes of the goal's [`Chart`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Site {
    pub x: f32,
    pub y: f32,
    /// The length of the way over the goal's edge.
    pub to_gate: f32,
    /// -1 in the goal and 1 outside it, or 0 if that is to count for nothing.
    pub side: f32,
}

impl Site {
    /// The goal's entrance, or its centre.
    pub const HUB: Self = Self { x: 0.0, y: 0.0, to_gate: 0.0, side: 0.0 };

    /// A cheap stand-in for the path between two sites, which is never longer than the real one: over
    /// the goal's edge if that is between them, and else at least the difference in their ways.
    pub fn path_to(self, other: Self) -> f32 {
        let (dx, dy, further) = (other.x - self.x, other.y - self.y, other.to_gate - self.to_gate);
        if self.side * other.side < 0.0 {
            (self.to_gate + other.to_gate).max((dx * dx + dy * dy - SLACK).sqrt())
        } else {
            (dx * dx + dy * dy).max(further * further - SLACK).sqrt()
        }
    }
}

/// Converts between the field's lengths and sites.
#[derive(Clone, Copy, Debug)]
pub struct Metric {
    pub chart: Chart,
    pub unit: f64,
    /// Whether the gate is all that is in the way, which spares every question a search.
    pub has_one_way: bool,
    per_length: f64,
}

impl Default for Metric {
    fn default() -> Self {
        let chart = Chart { origin: Point::ZERO, axis: Point::new(1.0, 0.0) };
        Self { chart, unit: 1.0, has_one_way: false, per_length: 1.0 }
    }
}

impl Metric {
    /// For lengths in `unit`s along the axes of `chart`.
    pub fn new(chart: Chart, unit: f64, has_one_way: bool) -> Self {
        Self { chart, unit, has_one_way, per_length: 1.0 / unit }
    }

    /// The site of `position`, which is on that `side` of the goal's edge and has that `way` over it.
    #[inline(always)]
    pub fn site(&self, position: Point, way_and_side: impl FnOnce() -> (f64, f64)) -> Site {
        let Site { x, y, .. } = self.flat(position);
        if self.has_one_way {
            let side = f32::from(x > 0.0) - f32::from(x < 0.0);
            return Site { x, y, to_gate: (x * x + y * y).sqrt(), side };
        }
        let (way, side) = way_and_side();
        Site { x, y, to_gate: ((way * self.per_length) as f32).min(FARTHEST), side: side as f32 }
    }

    /// A site that is good only for straight distances.
    #[inline(always)]
    pub fn flat(&self, position: Point) -> Site {
        let at = self.chart.turn(position - self.chart.origin) * self.per_length;
        let [x, y] = [at.x, at.y].map(|along| (along as f32).clamp(-FARTHEST, FARTHEST));
        Site { x, y, ..Site::HUB }
    }

    #[inline(always)]
    pub fn position(&self, x: f32, y: f32) -> Point {
        self.chart.origin + self.chart.turn_back(Point::new(x.into(), y.into()) * self.unit)
    }
}
