//! A simple polygon, concave or not. Questions about a large one cost the logarithm of its corners.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::edges::{Edge, Edges};
use super::point::Point;
use super::shape::bounds_of;

/// The most corners in all polygons of one field.
pub const MAX_CORNERS: usize = 5_000;
/// So few corners are quicker to try than to look up.
const FEW: usize = 16;
/// The points along each side of the grid on which its middle is sought.
const SEARCH: usize = 24;

/// Files hold its corners, in either direction. Clones are cheap.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Vec<Point>", into = "Vec<Point>")]
pub struct Polygon(Arc<Outline>);

#[derive(Debug)]
struct Outline {
    /// Anticlockwise.
    corners: Vec<Point>,
    edges: Edges,
    bounds: [Point; 2],
    centre: Point,
}

impl PartialEq for Polygon {
    fn eq(&self, other: &Self) -> bool {
        self.corners() == other.corners()
    }
}

impl From<Polygon> for Vec<Point> {
    fn from(polygon: Polygon) -> Self {
        polygon.corners().to_vec()
    }
}

impl TryFrom<Vec<Point>> for Polygon {
    type Error = String;

    fn try_from(corners: Vec<Point>) -> Result<Self, String> {
        let corners = distinct(corners);
        if !(3..=MAX_CORNERS).contains(&corners.len()) {
            return Err(format!(
                "a polygon needs 3 to {MAX_CORNERS} different corners, not {}",
                corners.len()
            ));
        }
        let polygon = Self::new(corners);
        match polygon.crossing() {
            Some(at) => {
                Err(format!("the polygon crosses or touches itself at ({:.2}, {:.2})", at.x, at.y))
            }
            None if polygon.area() > 0.0 => Ok(polygon),
            None => Err("the polygon has no area".to_owned()),
        }
    }
}

impl Polygon {
    fn new(mut corners: Vec<Point>) -> Self {
        if area(&corners) < 0.0 {
            corners.reverse();
        }
        let (edges, bounds) =
            (Edges::new(sides(&corners).collect()), bounds_of(corners.iter().copied()));
        let mut outline = Outline { corners, edges, bounds, centre: (bounds[0] + bounds[1]) / 2.0 };
        // The middle of its box may lie outside a concave one. Among the deepest points, the nearest to that is taken.
        let (size, part) = (bounds[1] - bounds[0], |step: usize| step as f64 / SEARCH as f64);
        let grid = (0..SEARCH * SEARCH).map(|it| {
            bounds[0] + Point::new(size.x * part(it % SEARCH), size.y * part(it / SEARCH))
        });
        let depth = |at: &Point| {
            outline.nearest_on_edge(*at).distance(*at) - 0.05 * at.distance(outline.centre)
        };
        let deepest = grid
            .filter(|&at| outline.contains(at))
            .map(|at| (depth(&at), at))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        outline.centre = deepest.map_or(outline.corners[0], |it| it.1);
        Self(Arc::new(outline))
    }

    /// Anticlockwise.
    pub fn corners(&self) -> &[Point] {
        &self.0.corners
    }

    /// The area within it.
    pub fn area(&self) -> f64 {
        area(self.corners())
    }

    pub(super) fn bounds(&self) -> [Point; 2] {
        self.0.bounds
    }

    /// A point deep inside.
    pub(super) fn centre(&self) -> Point {
        self.0.centre
    }

    #[inline]
    pub(super) fn contains(&self, point: Point) -> bool {
        self.0.contains(point)
    }

    pub(super) fn nearest_on_edge(&self, point: Point) -> Point {
        self.0.nearest_on_edge(point)
    }

    pub(super) fn sides(&self) -> impl Iterator<Item = Edge> + Clone {
        sides(self.corners())
    }

    pub(super) fn mapped(&self, map: impl Fn(Point) -> Point) -> Self {
        Self::new(self.corners().iter().copied().map(map).collect())
    }

    /// The point `part` of the way round it, with its outward direction.
    pub(super) fn along(&self, part: f64) -> (Point, Point) {
        let length = |side: &Edge| side.from.distance(side.to);
        let mut left = part * self.sides().map(|it| length(&it)).sum::<f64>();
        let at = self.sides().find_map(|side| {
            left -= length(&side);
            (left <= 0.0).then(|| (side.to + (side.to - side.from).unit() * left, outward(&side)))
        });
        at.unwrap_or((self.corners()[0], Point::ZERO))
    }

    /// Points that lead round each of its corners at `clearance`, with their directions from it. `side` is 1 outside it, and -1 inside.
    pub(super) fn detours(&self, clearance: f64, side: f64) -> Vec<(Point, Point)> {
        let pairs = self.sides().zip(self.sides().cycle().skip(1));
        let round = |(before, after): (Edge, Edge)| {
            let (a, b) = (outward(&before) * side, outward(&after) * side);
            let mitre = |a: Point, b: Point| {
                (before.to + (a + b) * (clearance / (1.0 + a.dot(b))), (a + b).unit())
            };
            let tip = ((before.to - before.from).unit() - (after.to - after.from).unit()).unit();
            match a.dot(b) {
                _ if a.cross(b) * side <= 1e-12 => Vec::new(),
                -0.1.. => vec![mitre(a, b)],
                _ => vec![mitre(a, tip), mitre(tip, b)],
            }
        };
        pairs.flat_map(round).collect()
    }

    /// Itself with the sides of which some point `is_open` moved in by `margin`, or by less if its shape does not allow that.
    pub(super) fn inset(&self, margin: f64, is_open: impl Fn(&(Point, Point)) -> bool) -> Self {
        let probes = |side: Edge| {
            (0..16).map(move |it| {
                (side.from + (side.to - side.from) * ((f64::from(it) + 0.5) / 16.0), outward(&side))
            })
        };
        let moves = Vec::from_iter(
            self.sides().map(|side| (side, f64::from(probes(side).any(|it| is_open(&it))))),
        );
        let attempt = |margin: f64| {
            let corner = |(&(before, by), &(after, then)): (&(Edge, f64), &(Edge, f64))| {
                let (a, b, by, then) =
                    (outward(&before), outward(&after), by * margin, then * margin);
                match a.cross(b) {
                    sine if sine.abs() > 0.3 => {
                        vec![before.to - (a.perpendicular() * then - b.perpendicular() * by) / sine]
                    }
                    _ if by == then => vec![before.to - (a + b) * (by / (1.0 + a.dot(b)))],
                    _ => vec![before.to - a * by, before.to - b * then],
                }
            };
            let inner = Self::try_from(Vec::from_iter(
                moves.iter().zip(moves.iter().cycle().skip(1)).flat_map(corner),
            ))
            .ok()?;
            let is_within = |&at: &Point| {
                self.contains(at) || self.nearest_on_edge(at).distance(at) < 1e-6 * margin
            };
            (inner.corners().iter().all(is_within) && inner.area() > self.area() / 8.0)
                .then_some(inner)
        };
        (0..5)
            .filter(|_| margin > 0.0)
            .find_map(|halvings| attempt(margin * 0.5_f64.powi(halvings)))
            .unwrap_or_else(|| self.clone())
    }

    /// Where an outline with these corners crosses or touches itself, if it does.
    pub fn crossing_of(corners: &[Point]) -> Option<Point> {
        let corners = distinct(corners.to_vec());
        (3..=MAX_CORNERS).contains(&corners.len()).then(|| Self::new(corners).crossing())?
    }

    /// Where two sides that are not neighbours meet.
    fn crossing(&self) -> Option<Point> {
        let mut seen = std::collections::HashSet::new();
        let repeated =
            self.corners().iter().copied().find(|at| !seen.insert([at.x, at.y].map(f64::to_bits)));
        repeated.or_else(|| {
            self.sides().find_map(|side| {
                let mut place = None;
                self.0.edges.any_near(side.from, side.to, 0.0, &mut |other| {
                    let is_apart = ![other.from, other.to]
                        .iter()
                        .any(|end| [side.from, side.to].contains(end));
                    place = side
                        .meeting(other)
                        .filter(|_| is_apart)
                        .map(|part| side.from + (side.to - side.from) * part);
                    place.is_some()
                });
                place
            })
        })
    }
}

impl Outline {
    /// By the crossings of a ray along x.
    #[inline]
    fn contains(&self, point: Point) -> bool {
        let ([least, most], mut is_inside) = (self.bounds, false);
        let mut cross = |side: &Edge| {
            let (a, b) = (side.from - point, side.to - point);
            is_inside ^= (a.y > 0.0) != (b.y > 0.0) && (a.cross(b) > 0.0) == (b.y > a.y);
            false
        };
        match self.corners.len() {
            _ if !((least.x..=most.x).contains(&point.x)
                && (least.y..=most.y).contains(&point.y)) =>
            {
                false
            }
            ..=FEW => self.edges.all().iter().any(cross),
            _ => self.edges.any_near(
                point,
                Point::new(most.x, point.y),
                1e-9 * (most.x - least.x),
                &mut cross,
            ),
        };
        is_inside
    }

    fn nearest_on_edge(&self, point: Point) -> Point {
        self.edges.nearest(point).map_or(point, |edge| edge.nearest(point))
    }
}

/// Without the corner that closes a ring, or one that repeats the last.
fn distinct(mut corners: Vec<Point>) -> Vec<Point> {
    corners.dedup();
    let first = corners.first().copied();
    corners.pop_if(|last| Some(*last) == first);
    corners
}

fn sides(corners: &[Point]) -> impl Iterator<Item = Edge> + Clone {
    (0..corners.len()).map(|at| Edge {
        from: corners[at],
        to: corners[(at + 1) % corners.len()],
        radius: 0.0,
    })
}

pub(super) fn outward(side: &Edge) -> Point {
    (side.from - side.to).unit().perpendicular()
}

fn area(corners: &[Point]) -> f64 {
    sides(corners).map(|side| (side.from - corners[0]).cross(side.to - corners[0])).sum::<f64>()
        / 2.0
}
