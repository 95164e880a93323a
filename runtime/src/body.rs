//! What a dog can do and sense.
#![expect(
    missing_docs,
    reason = "each field is the key of that name in `[dogs]`, which a world explains"
)]

use serde::{Deserialize, Serialize};

use crate::geometry::edges::Edge;
use crate::geometry::point::Point;
use crate::geometry::polygon::Polygon;
use crate::geometry::shape::Shape;

/// One kind of dog, with every key filled in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Body {
    pub name: String,
    /// How many of it a team may field.
    #[serde(deserialize_with = "rounded")]
    pub most: usize,
    pub start: Start,
    pub speed: f64,
    pub radius: f64,
    pub turn: f64,
    pub lookahead: f64,
    pub acceleration: f64,
    #[serde(deserialize_with = "rounded")]
    pub delay: usize,
    pub flies: bool,
    pub battery: f64,
    pub fear: f64,
    pub sight: f64,
    pub noise: f64,
    pub anonymous: bool,
    pub misses: f64,
    pub ghosts: f64,
    pub occluded: bool,
    pub failure: f64,
    pub hearing: f64,
    pub voice: f64,
}

impl Body {
    /// Stands for an infinite range, which JSON cannot hold.
    pub const NO_LIMIT: f64 = 1e9;

    pub fn has_wheels(&self) -> bool {
        self.turn < Self::NO_LIMIT
    }

    /// The distance at which it touches another dog. One that flies touches none that walks.
    pub fn contact(&self, other: &Self) -> f64 {
        if self.flies == other.flies { self.radius + other.radius } else { 0.0 }
    }

    /// Whether it has no size, and is at once wherever it asks to be.
    pub fn is_point(&self) -> bool {
        self.radius == 0.0 && !self.has_wheels() && self.lag() == 0.0
    }

    /// The ticks at full speed for which it runs on after it is told to stop.
    pub fn lag(&self) -> f64 {
        self.delay as f64
            + if self.acceleration < Self::NO_LIMIT {
                self.speed / self.acceleration / 2.0
            } else {
                0.0
            }
    }

    /// Whether an animal can be out of its sight.
    pub fn is_short_sighted(&self) -> bool {
        self.sight < Self::NO_LIMIT || self.occluded
    }

    /// Whether it knows where everyone is.
    pub fn sees_all(&self) -> bool {
        !self.is_short_sighted() && !self.is_unreliable()
    }

    /// Whether chance has a part in what it sees.
    pub fn is_unreliable(&self) -> bool {
        self.anonymous || self.noise + self.misses + self.ghosts > 0.0
    }

    /// The ticks for which it may well miss an animal in sight.
    pub fn blink(&self) -> f64 {
        (1e-3_f64.ln() / self.misses.ln()).floor()
    }

    /// The unit vector along `heading`. It means nothing without wheels.
    #[inline]
    pub fn facing(&self, heading: f64) -> Point {
        if self.has_wheels() { Point::at_angle(heading) } else { Point::ZERO }
    }

    /// The part of what its wheels can do that `step` asks for, and its turn, if it is [`facing`](Self::facing) that way.
    #[inline]
    pub fn drive(&self, step: Point, facing: Point) -> (f64, f64) {
        if !self.has_wheels() {
            return (step.length() / self.speed, 0.0);
        }
        let (ahead, turn) = self.wheel_speeds(step, facing);
        (ahead.abs() / self.speed + turn.abs() / self.turn, turn)
    }

    /// The axle's advance and the turn, both in one tick, that move a wheeled dog's position by `step`.
    #[inline]
    pub fn wheel_speeds(&self, step: Point, facing: Point) -> (f64, f64) {
        (facing.dot(step), facing.cross(step) / self.lookahead)
    }

    /// The step after `step`, if it brakes.
    #[inline]
    pub fn braked(&self, step: Point) -> Point {
        if self.acceleration >= Self::NO_LIMIT || step.length() <= self.acceleration {
            Point::ZERO
        } else {
            step - step.cut(self.acceleration)
        }
    }

    /// The ground that it covers by taking `step` and then braking, if its wheels can do that.
    #[inline]
    pub fn sweep(
        &self,
        from: Point,
        mut step: Point,
        (mut heading, mut facing): (f64, Point),
    ) -> Option<Edge> {
        let mut to = from;
        while step != Point::ZERO {
            let (effort, turn) = self.drive(step, facing);
            (to, step) = ((effort <= 1.0 + 1e-9).then_some(to + step)?, self.braked(step));
            if step != Point::ZERO {
                (heading, facing) = (heading + turn, self.facing(heading + turn));
            }
        }
        Some(Edge { from, to, radius: self.radius })
    }
}

fn rounded<'de, D: serde::Deserializer<'de>>(number: D) -> Result<usize, D::Error> {
    f64::deserialize(number).map(|it| it.round() as usize)
}

/// Where animals start: evenly spaced along a line, or at random in a ring or a shape.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", from = "WrittenStart")]
pub enum Start {
    Line([f64; 4]),
    /// The distance from its centre is uniform between the two radii.
    Ring([f64; 4]),
    #[serde(untagged)]
    Area(Shape),
}

/// With no untagged variant, a mistake gets a message that names the choices.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum WrittenStart {
    Line([f64; 4]),
    Ring([f64; 4]),
    Rectangle([f64; 4]),
    Circle([f64; 3]),
    Polygon(Polygon),
}

impl From<WrittenStart> for Start {
    fn from(written: WrittenStart) -> Self {
        match written {
            WrittenStart::Line(it) => Self::Line(it),
            WrittenStart::Ring(it) => Self::Ring(it),
            WrittenStart::Rectangle(it) => Self::Area(Shape::Rectangle(it)),
            WrittenStart::Circle(it) => Self::Area(Shape::Circle(it)),
            WrittenStart::Polygon(it) => Self::Area(Shape::Polygon(it)),
        }
    }
}

impl Start {
    /// The shape, or the box around the line.
    pub fn shape(&self) -> Shape {
        match *self {
            Self::Line([x0, y0, x1, y1]) => Shape::around([Point::new(x0, y0), Point::new(x1, y1)]),
            Self::Ring([x, y, _, outer]) => Shape::Circle([x, y, outer]),
            Self::Area(ref shape) => shape.clone(),
        }
    }
}
