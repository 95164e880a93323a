//! The shapes of obstacles, goals and starts. Only this file tells one kind from another; all others ask.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::edges::Edge;
use super::point::Point;
use super::polygon::{Polygon, outward};

/// A part of the plane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// x0, y0, x1, y1
    Rectangle([f64; 4]),
    /// x, y, radius
    Circle([f64; 3]),
    /// Its corners.
    Polygon(Polygon),
}

/// The outward normals of a rectangle's sides, in the order of its numbers.
pub const SIDES: [Point; 4] =
    [Point::new(-1.0, 0.0), Point::new(0.0, -1.0), Point::new(1.0, 0.0), Point::new(0.0, 1.0)];

/// The corners of a circle's outline.
const ROUND: u32 = 72;

impl Shape {
    /// The rectangle around `points`.
    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        let [least, most] = bounds_of(points);
        Self::Rectangle([least.x, least.y, most.x, most.y])
    }

    /// How a world file should give it.
    pub fn usage(&self) -> &'static str {
        match self {
            Self::Rectangle(_) => "[x0, y0, x1, y1] with the lesser corner first",
            Self::Circle(_) => "[x, y, radius] with a radius above 0",
            Self::Polygon(_) => "three or more corners like [x, y]",
        }
    }

    /// Itself, cut to a box within its own bounds if it keeps its kind.
    pub fn cut_to(&self, corners: [Point; 2]) -> Self {
        if let Self::Rectangle(_) = self { Self::around(corners) } else { self.clone() }
    }

    /// Itself with its edge `by` farther out. A polygon that would then cross itself stays as it is.
    pub fn grown(&self, by: f64) -> Self {
        match *self {
            Self::Rectangle([x0, y0, x1, y1]) => {
                Self::Rectangle([x0 - by, y0 - by, x1 + by, y1 + by])
            }
            Self::Circle([x, y, radius]) => Self::Circle([x, y, radius + by]),
            Self::Polygon(_) => {
                let sides = self.edges(0.0);
                let corners =
                    sides.iter().zip(sides.iter().cycle().skip(1)).map(|(before, after)| {
                        let (a, b) = (outward(before), outward(after));
                        before.to + (a + b) * (by / (1.0 + a.dot(b)).max(0.3))
                    });
                Polygon::try_from(Vec::from_iter(corners)).map_or(self.clone(), Self::Polygon)
            }
        }
    }

    /// Itself, or a polygon that stands for it.
    pub fn to_polygon(&self) -> Option<Polygon> {
        if let Self::Polygon(polygon) = self {
            Some(polygon.clone())
        } else {
            self.outline().try_into().ok()
        }
    }

    /// The number of its corners, if it is a polygon.
    pub fn polygon_corners(&self) -> usize {
        if let Self::Polygon(polygon) = self { polygon.corners().len() } else { 0 }
    }

    /// Itself, with y negated.
    pub fn flipped(&self) -> Self {
        let flip = |at: Point| Point::new(at.x, -at.y);
        match *self {
            Self::Rectangle(_) => Self::around(self.bounds().map(flip)),
            Self::Circle([x, y, radius]) => Self::Circle([x, -y, radius]),
            Self::Polygon(ref polygon) => Self::Polygon(polygon.mapped(flip)),
        }
    }

    /// Itself as seen from `origin`, with all lengths times `scale`.
    pub fn mapped(&self, origin: Point, scale: f64) -> Self {
        match *self {
            Self::Polygon(ref polygon) => Self::Polygon(polygon.mapped(|at| (at - origin) * scale)),
            Self::Rectangle(_) => {
                Self::around(self.bounds().map(|corner| (corner - origin) * scale))
            }
            Self::Circle([x, y, radius]) => {
                Self::Circle([x - origin.x, y - origin.y, radius].map(|it| it * scale))
            }
        }
    }

    /// The corners of a polygon to draw for it.
    pub fn outline(&self) -> Vec<Point> {
        let Self::Circle([x, y, radius]) = *self else {
            return self.tips().into_iter().map(|(at, _)| at).collect();
        };
        let turns = (0..ROUND)
            .map(|step| (f64::from(step) * std::f64::consts::TAU / f64::from(ROUND)).sin_cos());
        turns.map(|(sin, cos)| Point::new(x + radius * cos, y + radius * sin)).collect()
    }

    /// The circles, perhaps of radius 0, that it is stretched over. Another shape comes closest at one of its own or of these.
    pub fn tips(&self) -> Vec<(Point, f64)> {
        match *self {
            Self::Polygon(ref polygon) => polygon.corners().iter().map(|&at| (at, 0.0)).collect(),
            Self::Circle([x, y, radius]) => vec![(Point::new(x, y), radius)],
            Self::Rectangle(_) => self.corners(0.0).into_iter().map(|(at, _)| (at, 0.0)).collect(),
        }
    }

    /// Itself, running on for ever through each of `walls` that it lies along, with each of its [`SIDES`] `by` farther in.
    ///
    /// A polygon moves the sides of which some point `is_open`.
    pub fn inset(
        &self,
        by: [f64; 4],
        walls: Option<[f64; 4]>,
        is_open: impl Fn(&(Point, Point)) -> bool,
    ) -> Self {
        match *self {
            Self::Polygon(ref polygon) => {
                Self::Polygon(polygon.inset(by.into_iter().fold(0.0, f64::max), is_open))
            }
            Self::Circle([x, y, radius]) => {
                Self::Circle([x, y, radius - by.into_iter().fold(0.0, f64::max)])
            }
            Self::Rectangle(edges) => Self::Rectangle(std::array::from_fn(|at| {
                let (outward, is_walled) =
                    (SIDES[at].x + SIDES[at].y, walls.is_some_and(|it| it[at] == edges[at]));
                if is_walled { outward * f64::INFINITY } else { edges[at] - outward * by[at] }
            })),
        }
    }

    /// The point of the edge that faces `side`, `along` it from -1 to 1, with its outward direction.
    pub fn edge(&self, side: Point, along: f64) -> (Point, Point) {
        let (square, [least, most]) = (side + side.perpendicular() * along, self.bounds());
        let half = (most - least) / 2.0;
        match *self {
            // Each side stands for a quarter of the way round.
            Self::Polygon(ref polygon) => polygon.along(
                (SIDES.iter().position(|it| *it == side).unwrap_or(0) as f64 + (along + 1.0) / 2.0)
                    / 4.0,
            ),
            Self::Circle([x, y, radius]) => {
                (Point::new(x, y) + square.unit() * radius, square.unit())
            }
            Self::Rectangle(_) => {
                (self.centre() + Point::new(square.x * half.x, square.y * half.y), side)
            }
        }
    }

    /// The points of the edge that are nearest to leave by from `inside`, with their outward directions.
    pub fn exits(&self, inside: Point) -> [(Point, Point); 4] {
        match *self {
            Self::Polygon(ref polygon) => {
                [polygon.nearest_on_edge(inside); 4].map(|at| (at, (at - inside).direction()))
            }
            Self::Circle([x, y, radius]) => {
                let out =
                    Some((inside - Point::new(x, y)).unit()).filter(|out| *out != Point::ZERO);
                [out.unwrap_or(SIDES[0]); 4].map(|out| (Point::new(x, y) + out * radius, out))
            }
            Self::Rectangle(edges) => std::array::from_fn(|at| match at % 2 {
                0 => (Point::new(edges[at], inside.y), SIDES[at]),
                _ => (Point::new(inside.x, edges[at]), SIDES[at]),
            }),
        }
    }

    /// Whether `point` is inside or on the edge. False for NaN.
    #[inline]
    pub fn contains(&self, point: Point) -> bool {
        match *self {
            Self::Polygon(ref polygon) => polygon.contains(point),
            Self::Rectangle([x0, y0, x1, y1]) => {
                (x0..=x1).contains(&point.x) && (y0..=y1).contains(&point.y)
            }
            Self::Circle([x, y, radius]) => squared_distance(point, x, y) <= radius * radius,
        }
    }

    /// Whether `point` is inside, and not on the edge.
    #[inline]
    pub fn encloses(&self, point: Point) -> bool {
        match *self {
            Self::Polygon(ref polygon) => polygon.contains(point),
            Self::Rectangle([x0, y0, x1, y1]) => {
                x0 < point.x && point.x < x1 && y0 < point.y && point.y < y1
            }
            Self::Circle([x, y, radius]) => squared_distance(point, x, y) < radius * radius,
        }
    }

    /// The least and the greatest corner of the box around it.
    pub fn bounds(&self) -> [Point; 2] {
        match *self {
            Self::Polygon(ref polygon) => polygon.bounds(),
            Self::Rectangle([x0, y0, x1, y1]) => [Point::new(x0, y0), Point::new(x1, y1)],
            Self::Circle([x, y, r]) => [Point::new(x - r, y - r), Point::new(x + r, y + r)],
        }
    }

    /// The middle of that box, or a point deep inside a polygon.
    pub fn centre(&self) -> Point {
        if let Self::Polygon(polygon) = self {
            return polygon.centre();
        }
        let [least, most] = self.bounds();
        (least + most) / 2.0
    }

    /// Its point that is nearest to `point`.
    #[inline]
    pub fn nearest(&self, point: Point) -> Point {
        match *self {
            Self::Polygon(ref polygon) if polygon.contains(point) => point,
            Self::Polygon(ref polygon) => polygon.nearest_on_edge(point),
            Self::Rectangle([x0, y0, x1, y1]) => {
                Point::new(point.x.max(x0).min(x1), point.y.max(y0).min(y1))
            }
            Self::Circle([x, y, radius]) => {
                let (centre, distance) = (Point::new(x, y), point.distance(Point::new(x, y)));
                if distance <= radius {
                    point
                } else {
                    centre + (point - centre) * (radius / distance)
                }
            }
        }
    }

    /// The point of its edge that is nearest to `point`, from inside too.
    pub fn nearest_on_edge(&self, point: Point) -> Point {
        let exits = || {
            self.exits(point)
                .into_iter()
                .map(|(at, _)| at)
                .min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)))
        };
        self.contains(point).then(exits).flatten().unwrap_or_else(|| self.nearest(point))
    }

    /// Edges that cover its outline, `margin` thick on each side.
    pub fn edges(&self, margin: f64) -> Vec<Edge> {
        let tips = self.tips();
        let edge = |at: usize| Edge {
            from: tips[at].0,
            to: tips[(at + 1) % tips.len()].0,
            radius: tips[at].1 + margin,
        };
        (0..tips.len()).map(edge).collect()
    }

    /// How far `point` is from it.
    #[inline]
    pub fn distance(&self, point: Point) -> f64 {
        match *self {
            Self::Circle([x, y, radius]) => {
                (squared_distance(point, x, y).sqrt() - radius).max(0.0)
            }
            _ => point.distance(self.nearest(point)),
        }
    }

    /// Whether `point` is at most `reach` from it.
    #[inline]
    pub fn is_within(&self, reach: f64, point: Point) -> bool {
        match *self {
            Self::Circle([x, y, radius]) => {
                squared_distance(point, x, y) <= (radius + reach).powi(2)
            }
            Self::Rectangle(_) | Self::Polygon(_) => {
                let nearest = self.nearest(point);
                squared_distance(point, nearest.x, nearest.y) <= reach * reach
            }
        }
    }

    /// The same shape, `factor` times the size about its centre.
    pub fn scaled(&self, factor: f64) -> Self {
        let scaled = |at: Point| self.centre() + (at - self.centre()) * factor;
        match *self {
            Self::Circle([x, y, radius]) => Self::Circle([x, y, radius * factor]),
            Self::Rectangle(_) => Self::around(self.bounds().map(scaled)),
            Self::Polygon(ref polygon) => Self::Polygon(polygon.mapped(scaled)),
        }
    }

    /// The part of the way from `from` to `to` at which it first meets the shape, and the normal there.
    #[inline]
    pub fn entry(&self, from: Point, to: Point) -> Option<(f64, Point)> {
        let step = to - from;
        match *self {
            Self::Polygon(ref polygon) => {
                let meetings = polygon.sides().filter_map(|side| {
                    Some((Edge { from, to, radius: 0.0 }.meeting(&side)?, outward(&side)))
                });
                meetings.min_by(|a, b| a.0.total_cmp(&b.0))
            }
            Self::Circle([x, y, radius]) => {
                let offset = from - Point::new(x, y);
                let (squared, closing) = (step.dot(step), -offset.dot(step));
                let discriminant =
                    closing * closing - squared * (offset.dot(offset) - radius * radius);
                if (discriminant < 0.0) | (closing <= 0.0) {
                    return None;
                }
                let part = ((closing - discriminant.sqrt()) / squared).max(0.0);
                (part <= 1.0).then(|| (part, (offset + step * part).unit()))
            }
            Self::Rectangle([x0, y0, x1, y1]) => {
                let misses = |a: f64, b: f64, low, high| a.max(b) < low || a.min(b) > high;
                if misses(from.x, to.x, x0, x1) || misses(from.y, to.y, y0, y1) {
                    return None;
                }
                let span = |start: f64, step: f64, low: f64, high: f64| match step {
                    0.0 => (f64::NEG_INFINITY, f64::INFINITY),
                    ..0.0 => ((high - start) / step, (low - start) / step),
                    _ => ((low - start) / step, (high - start) / step),
                };
                let (x, y) = (span(from.x, step.x, x0, x1), span(from.y, step.y, y0, y1));
                let normal = match x.0 > y.0 {
                    true => Point::new(-step.x.signum(), 0.0),
                    false => Point::new(0.0, -step.y.signum()),
                };
                (x.0.max(y.0) <= x.1.min(y.1)).then_some((x.0.max(y.0).max(0.0), normal))
            }
        }
    }

    /// The corners of a polygon that keeps `clearance` from it, each with its outward direction.
    pub fn corners(&self, clearance: f64) -> Vec<(Point, Point)> {
        /// An octagon's corners are this much farther out than its sides.
        const OCTAGON: f64 = 1.083;
        let signs =
            [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| Point::new(x, y));
        match *self {
            Self::Polygon(ref polygon) => polygon.detours(clearance, 1.0),
            Self::Rectangle([x0, y0, x1, y1]) => {
                let corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].into_iter().zip(signs);
                corners
                    .map(|((x, y), out)| (Point::new(x, y) + out * clearance, out.unit()))
                    .collect()
            }
            Self::Circle([x, y, radius]) => {
                let outward = SIDES.into_iter().chain(signs.map(Point::unit));
                outward
                    .map(|out| (Point::new(x, y) + out * (radius + clearance) * OCTAGON, out))
                    .collect()
            }
        }
    }

    /// A point in it, uniformly at random.
    pub fn sample(&self, random: &mut impl Rng) -> Point {
        let [least, most] = self.bounds();
        let mut between = |low: f64, high: f64| low + random.random::<f64>() * (high - low);
        let mut points = std::iter::repeat_with(|| {
            Point::new(between(least.x, most.x), between(least.y, most.y))
        });
        // A circle smaller than the spacing of floats may hold none of them.
        points.by_ref().take(100).find(|&point| self.contains(point)).unwrap_or(self.centre())
    }
}

#[inline]
fn squared_distance(point: Point, x: f64, y: f64) -> f64 {
    (point.x - x).powi(2) + (point.y - y).powi(2)
}

/// The least and the greatest corner of the box around `points`.
pub fn bounds_of(points: impl IntoIterator<Item = Point>) -> [Point; 2] {
    let empty = [f64::INFINITY, f64::NEG_INFINITY].map(|far| Point::new(far, far));
    points.into_iter().fold(empty, |[least, most], at| [least.min(at), most.max(at)])
}
