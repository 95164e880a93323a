//! The ground: what is in the way, and which way leads where.

pub mod barriers;
mod cells;
pub mod edges;
pub mod fence;
mod gaps;
pub mod goal;
pub mod graph;
mod index;
mod keep_out;
pub mod lanes;
pub mod map;
pub mod point;
pub mod polygon;
pub mod shape;

use self::point::Point;

/// Axes at the goal's entrance, with x pointing out of it, or else at the goal's centre.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Chart {
    /// Where they meet.
    pub origin: Point,
    /// The direction of x.
    pub axis: Point,
}

impl Chart {
    /// A step of the field, in these axes.
    #[inline]
    pub fn turn(&self, step: Point) -> Point {
        Point::new(step.dot(self.axis), step.dot(self.axis.perpendicular()))
    }

    /// A step in these axes, in the field's.
    #[inline]
    pub fn turn_back(&self, step: Point) -> Point {
        self.axis * step.x + self.axis.perpendicular() * step.y
    }
}
