//! Ways through narrow gaps, where the usual corners round one barrier run into the next.

use super::barriers::Barriers;
use super::point::Point;
use super::shape::Shape;

/// A gap narrower than this many units does not count as a way.
pub const NARROWEST: f64 = 0.03;
/// The usual corners stand out from a barrier by at most this many units, and this part of its radius.
const STANDING_OUT: [f64; 2] = [1.42, 0.083];
/// From this part of its radius along a circle's tangent, the corners of its octagon are in sight.
const TANGENT: f64 = 0.42;

/// A convex part of the barriers.
#[derive(Clone, Copy)]
pub enum Piece<'a> {
    Rail([Point; 2]),
    Solid(&'a Shape),
    /// A polygon, from either side. Its own corners keep to their half of any gap.
    Outline(&'a Shape),
}

impl Piece<'_> {
    /// Points, each with a radius. Where two pieces are closest, one of them is at one of these.
    pub fn tips(self) -> Vec<(Point, f64)> {
        match self {
            Self::Rail(ends) => ends.map(|end| (end, 0.0)).into(),
            Self::Solid(shape) => shape.tips(),
            Self::Outline(_) => Vec::new(),
        }
    }

    pub fn nearest(self, point: Point) -> Point {
        match self {
            Self::Rail([from, to]) => {
                let along = to - from;
                from + along * ((point - from).dot(along) / along.dot(along)).clamp(0.0, 1.0)
            }
            Self::Solid(shape) => shape.nearest(point),
            Self::Outline(shape) => shape.nearest_on_edge(point),
        }
    }
}

/// Points in and on both sides of each narrow gap.
pub fn ways_through(barriers: &Barriers, unit: f64) -> Vec<Point> {
    // Each piece has the number of its barrier, since a gate is a node already.
    let rails =
        barriers.fences.iter().map(|fence| fence.rails().into_iter().map(Piece::Rail).collect());
    let solids = barriers.obstacles.iter().chain(&barriers.boundary).map(|it| {
        vec![if it.polygon_corners() > 0 { Piece::Outline(it) } else { Piece::Solid(it) }]
    });
    let own: Vec<Vec<Piece>> = rails.chain(solids).collect();
    // The corners round many fences keep to their half of any gap, as a polygon's do.
    let first = if barriers.has_many_fences() { barriers.fences.len() } else { 0 };
    let walls: Vec<_> = barriers.wall_ends().into_iter().map(Piece::Rail).collect();
    let mut points: Vec<Point> = Vec::new();
    for (number, pieces) in own.iter().enumerate().skip(first) {
        let others = own.iter().enumerate().filter(|&(other, _)| other != number);
        let others = others.flat_map(|(_, pieces)| pieces).chain(&walls);
        for (tip, radius) in pieces.iter().flat_map(|piece| piece.tips()) {
            for facing in others.clone().map(|other| other.nearest(tip)) {
                // A wall has been moved in by the margin already.
                let margins = if barriers.in_walls(facing + (facing - tip).unit() * barriers.skin) {
                    2.0
                } else {
                    1.0
                };
                let radius = radius + barriers.margin;
                let (gap, out) = (
                    facing.distance(tip) - radius - (margins - 1.0) * barriers.margin,
                    (facing - tip).unit(),
                );
                let widest = STANDING_OUT[0] * unit + STANDING_OUT[1] * radius;
                let middle = tip + out * (radius + gap / 2.0);
                let is_new = || points.iter().all(|known| known.distance(middle) > gap / 8.0);
                if (NARROWEST * unit..widest).contains(&gap) && barriers.is_free(middle) && is_new()
                {
                    let beside = |side: f64| {
                        let longest = out.perpendicular() * (side * unit.max(TANGENT * radius));
                        let mut tries =
                            (0..8).map(|halvings| middle + longest * 0.5_f64.powi(halvings));
                        tries.find(|&at| barriers.is_free(at) && !barriers.separate(middle, at))
                    };
                    points.extend([Some(middle), beside(1.0), beside(-1.0)].into_iter().flatten());
                }
            }
        }
    }
    points
}
