//! One straight fence, perhaps with a gate in its middle.
//!
//! Its arithmetic is in its own axes, across and along. For a fence that follows the field's axes
//! that adds no rounding, which keeps the course's game bit for bit.

use std::ops::RangeInclusive;

use super::point::Point;
use super::shape::Shape;

/// A straight fence.
#[derive(Clone, Debug)]
pub struct Fence {
    /// Its ends.
    pub ends: [Point; 2],
    /// A unit vector across it.
    pub normal: Point,
    tangent: Point,
    /// Its line, along the normal.
    offset: f64,
    /// Along the tangent, as is the gate.
    span: RangeInclusive<f64>,
    gate: Option<RangeInclusive<f64>>,
}

impl Fence {
    /// With a `gate` that wide. An end on one of the `walls` runs on through it.
    pub fn new(from: Point, to: Point, gate: f64, walls: Option<&Shape>) -> Self {
        let ends = if (from.y, from.x) < (to.y, to.x) { [from, to] } else { [to, from] };
        let tangent = (ends[1] - ends[0]).unit();
        let normal = Point::new(tangent.y, -tangent.x);
        let [low, high] = ends.map(|end| end.dot(tangent));
        // Nothing may slip between two fences that meet, nor round an end that is on a wall.
        let [before, after] = [(ends[0], -1.0), (ends[1], 1.0)].map(|(end, sign)| {
            let slack = (1e-9 * (high - low)).max(1e-14 * end.length());
            let leaves = |walls: &Shape| !walls.contains(end + tangent * (sign * slack));
            if walls.is_some_and(leaves) { f64::INFINITY } else { slack }
        });
        let middle = (low + high) / 2.0;
        let gate = (gate > 0.0).then(|| middle - gate / 2.0..=middle + gate / 2.0);
        Self {
            ends,
            normal,
            tangent,
            offset: from.dot(normal),
            span: low - before..=high + after,
            gate,
        }
    }

    /// Whether it runs from wall to wall.
    pub fn divides(&self) -> bool {
        self.span.start().is_infinite() && self.span.end().is_infinite()
    }

    /// The middle of its gate, and the gate's width.
    pub fn gate(&self) -> Option<(Point, f64)> {
        let gate = self.gate.as_ref()?;
        Some(((self.ends[0] + self.ends[1]) / 2.0, gate.end() - gate.start()))
    }

    /// Its gate's posts.
    pub fn posts(&self) -> Option<[Point; 2]> {
        self.gate
            .as_ref()
            .map(|gate| [gate.start(), gate.end()].map(|&along| self.at(self.offset, along)))
    }

    /// The solid parts.
    pub fn rails(&self) -> Vec<[Point; 2]> {
        self.posts().map_or_else(
            || vec![self.ends],
            |[low, high]| vec![[self.ends[0], low], [high, self.ends[1]]],
        )
    }

    /// Two points that lead round each end at `clearance`, each with its outward direction.
    pub fn corners(&self, clearance: f64) -> Vec<(Point, Point)> {
        let ends = [(self.ends[0], self.tangent * -1.0), (self.ends[1], self.tangent)];
        let beside = |(end, out): (Point, Point)| {
            [out + self.normal, out - self.normal].map(|out| (end + out * clearance, out.unit()))
        };
        ends.into_iter().flat_map(beside).collect()
    }

    /// The signed distance from its line.
    #[inline]
    pub fn across(&self, point: Point) -> f64 {
        point.dot(self.normal) - self.offset
    }

    /// 1 on the normal's side and on the line, -1 beyond it.
    #[inline]
    pub fn side(&self, point: Point) -> f64 {
        if self.across(point) < 0.0 { -1.0 } else { 1.0 }
    }

    /// The nearest point of it, gate included, and the distance to that.
    #[inline]
    pub fn nearest(&self, point: Point) -> (Point, f64) {
        let (along, [low, high]) =
            (point.dot(self.tangent), self.ends.map(|it| it.dot(self.tangent)));
        if (low..=high).contains(&along) {
            return (self.at(self.offset, along), self.across(point).abs());
        }
        let end = self.ends[usize::from(along > high)];
        (end, end.distance(point))
    }

    /// Where along its line the straight path meets it, if the ends are strictly on different sides.
    #[inline]
    fn crossing(&self, from: Point, to: Point) -> Option<f64> {
        let (start, end) = (from.dot(self.normal), to.dot(self.normal));
        ((start - self.offset) * (end - self.offset) < 0.0).then(|| {
            let (along, end_along) = (from.dot(self.tangent), to.dot(self.tangent));
            (end_along - along) / (end - start) * (self.offset - start) + along
        })
    }

    #[inline]
    fn is_solid(&self, along: f64) -> bool {
        self.span.contains(&along) && !self.gate.as_ref().is_some_and(|gate| gate.contains(&along))
    }

    /// Whether the straight path goes through it or through its gate.
    #[inline]
    pub fn separates(&self, from: Point, to: Point) -> bool {
        self.crossing(from, to).is_some_and(|along| self.span.contains(&along))
    }

    /// Whether the straight path goes through it, outside the gate.
    #[inline]
    pub fn blocks(&self, from: Point, to: Point) -> bool {
        self.crossing(from, to).is_some_and(|along| self.is_solid(along))
    }

    /// Whether `point` is on the fence itself.
    #[inline]
    pub fn touches(&self, point: Point) -> bool {
        self.across(point) == 0.0 && self.is_solid(point.dot(self.tangent))
    }

    /// The point of its gate that is nearest to the straight path, keeping `clearance` from the posts.
    pub fn opening(&self, from: Point, to: Point, clearance: f64) -> Option<Point> {
        let (gate, along) = (self.gate.as_ref()?, self.crossing(from, to)?);
        let clearance = clearance.min((gate.end() - gate.start()) / 4.0);
        Some(self.at(self.offset, along.clamp(gate.start() + clearance, gate.end() - clearance)))
    }

    /// `point`, moved across to `clearance` from the line on the side of `anchor`.
    pub fn on_side_of(&self, anchor: Point, point: Point, clearance: f64) -> Point {
        self.at(self.offset + self.side(anchor) * clearance, point.dot(self.tangent))
    }

    /// Where a step from `from` that ends on or beyond the fence ends instead.
    pub fn reflected(&self, from: Point, to: Point) -> Point {
        let across = match self.across(to) {
            0.0 if self.side(from) < 0.0 => self.offset.next_down(),
            0.0 => self.offset.next_up(),
            _ => 2.0 * self.offset - to.dot(self.normal),
        };
        self.at(across, to.dot(self.tangent))
    }

    fn at(&self, across: f64, along: f64) -> Point {
        self.normal * across + self.tangent * along
    }
}
