//! The goal's region, and where its edge can be crossed without a gate.

use super::shape::SIDES;
use super::{Barriers, Shape};
use crate::Point;

/// The most points at which each side, or each quarter of a circle, is probed.
const MOST_PROBES: usize = 128;
/// How many of a side's open points are offered as ways in and out.
const WAYS_PER_SIDE: usize = 2;

#[derive(Clone, Debug)]
pub struct Goal {
    /// It runs on through any wall that it touches, so that a sheep on that wall is well inside.
    pub region: Shape,
    /// The part where a sheep needs no more herding: the region, less a margin along open edges.
    pub core: Shape,
    pub centre: Point,
    /// Points on open edges, each with its outward direction.
    pub openings: Vec<(Point, Point)>,
}

impl Goal {
    pub fn new(shape: Shape, barriers: &Barriers, unit: f64, margin: f64) -> Self {
        let [least, most] = shape.bounds().map(|corner| barriers.confined(corner));
        let shape = match shape {
            Shape::Rectangle(_) => Shape::Rectangle([least.x, least.y, most.x, most.y]),
            circle => circle,
        };
        let is_open = |&(at, out): &(Point, Point)| {
            let (inside, outside) = (at - out * (1e-3 * unit), at + out * (1e-3 * unit));
            barriers.is_free(inside)
                && barriers.is_free(outside)
                && !barriers.separate(inside, outside)
        };
        let open = SIDES.map(|side| probes(shape, side, unit).filter(is_open).collect::<Vec<_>>());
        let margin = if open.iter().all(Vec::is_empty) {
            0.0
        } else {
            margin.min((most.x - least.x).min(most.y - least.y) / 4.0)
        };
        let inset = open.each_ref().map(|side| if side.is_empty() { 0.0 } else { margin });
        let (region, core) = match shape {
            Shape::Circle([x, y, radius]) => (shape, Shape::Circle([x, y, radius - margin])),
            Shape::Rectangle(edges) => {
                let walls = barriers.size.map_or([f64::NAN; 4], |size| [0.0, 0.0, size.x, size.y]);
                let outward = |at: usize| SIDES[at].x + SIDES[at].y;
                let edge = |at: usize| {
                    if edges[at] == walls[at] { outward(at) * f64::INFINITY } else { edges[at] }
                };
                let inner = |at: usize| edge(at) - outward(at) * inset[at];
                (
                    Shape::Rectangle(std::array::from_fn(edge)),
                    Shape::Rectangle(std::array::from_fn(inner)),
                )
            }
        };
        let spaced = |side: &Vec<(Point, Point)>| {
            let stride = side.len().div_ceil(WAYS_PER_SIDE).max(1);
            side.iter().copied().skip(stride / 2).step_by(stride).collect::<Vec<_>>()
        };
        let centre = barriers.confined(shape.centre());
        Self { region, core, centre, openings: open.iter().flat_map(spaced).collect() }
    }

    pub fn is_open(&self) -> bool {
        !self.openings.is_empty()
    }

    /// The points of the edge that a sheep at `inside` would leave by, with their outward directions.
    pub fn exits(&self, inside: Point) -> [(Point, Point); 4] {
        match self.region {
            Shape::Circle([x, y, radius]) => {
                let out =
                    Some((inside - Point::new(x, y)).unit()).filter(|out| *out != Point::ZERO);
                [out.unwrap_or(SIDES[0]); 4].map(|out| (Point::new(x, y) + out * radius, out))
            }
            Shape::Rectangle(edges) => std::array::from_fn(|at| match at % 2 {
                0 => (Point::new(edges[at], inside.y), SIDES[at]),
                _ => (Point::new(inside.x, edges[at]), SIDES[at]),
            }),
        }
    }
}

/// Points about a unit apart on the part of the edge that faces `side`, with their outward directions.
fn probes(shape: Shape, side: Point, unit: f64) -> impl Iterator<Item = (Point, Point)> {
    let [least, most] = shape.bounds();
    let (half, along) = ((most - least) / 2.0, side.perpendicular());
    let count = ((2.0 * half.dot(along).abs() / unit) as usize).clamp(4, MOST_PROBES);
    (0..count).map(move |index| {
        let square = side + along * ((2 * index + 1) as f64 / count as f64 - 1.0);
        match shape {
            Shape::Circle([x, y, radius]) => {
                (Point::new(x, y) + square.unit() * radius, square.unit())
            }
            Shape::Rectangle(_) => {
                (shape.centre() + Point::new(square.x * half.x, square.y * half.y), side)
            }
        }
    })
}
