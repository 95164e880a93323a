//! Barriers as segments with a thickness (capsules). One kind of piece serves polygons, the room that a body needs, and exports.

use super::point::Point;
use super::shape::bounds_of;

/// The most edges in a leaf of the tree of boxes.
const LEAF: usize = 4;

/// All points within `radius` of a segment, which may have no length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    /// One end.
    pub from: Point,
    /// The other.
    pub to: Point,
    /// Half its thickness.
    pub radius: f64,
}

impl Edge {
    /// The point of its segment that is nearest to `point`.
    #[inline]
    pub fn nearest(&self, point: Point) -> Point {
        let along = self.to - self.from;
        let part = (point - self.from).dot(along) / along.dot(along).max(f64::MIN_POSITIVE);
        self.from + along * part.clamp(0.0, 1.0)
    }

    /// From its segment.
    #[inline]
    pub fn distance(&self, point: Point) -> f64 {
        self.nearest(point).distance(point)
    }

    /// Whether `path` enters it. A path that starts inside may leave, but not go deeper.
    #[inline]
    pub fn blocks(&self, path: &Self) -> bool {
        let straddles = |line: &Self, other: &Self| {
            let side = |at: Point| (line.to - line.from).cross(at - line.from);
            side(other.from) * side(other.to) < 0.0
        };
        let closest =
            || self.distance(path.to).min(path.distance(self.from)).min(path.distance(self.to));
        (straddles(self, path) && straddles(path, self))
            || closest() < (self.radius + path.radius).min(self.distance(path.from)) * (1.0 - 1e-9)
    }

    fn bounds(&self) -> [Point; 2] {
        let ([least, most], out) =
            (bounds_of([self.from, self.to]), Point::new(self.radius, self.radius));
        [least - out, most + out]
    }
}

/// Edges in a bounding volume hierarchy, so that a question costs the logarithm of their number.
#[derive(Clone, Debug, Default)]
pub struct Edges {
    list: Vec<Edge>,
    /// The middle and half the size of each node's box. Node n has the children 2n + 1 and 2n + 2, with half its edges each.
    boxes: Vec<[Point; 2]>,
}

impl Edges {
    pub fn new(mut list: Vec<Edge>) -> Self {
        let mut boxes = vec![[Point::ZERO; 2]; 2 * list.len().div_ceil(LEAF).next_power_of_two()];
        divide(&mut list, 0, &mut boxes);
        Self { list, boxes }
    }

    pub fn all(&self) -> &[Edge] {
        &self.list
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn cover(&self, point: Point) -> bool {
        self.any_near(point, point, 0.0, &mut |edge| edge.distance(point) < edge.radius)
    }

    pub fn block(&self, from: Point, to: Point) -> bool {
        let path = Edge { from, to, radius: 0.0 };
        self.any_near(from, to, 0.0, &mut |edge| edge.blocks(&path))
    }

    /// Whether `holds` is true for any edge whose box is within `reach` of the straight path.
    #[inline]
    pub fn any_near(
        &self,
        from: Point,
        to: Point,
        reach: f64,
        holds: &mut impl FnMut(&Edge) -> bool,
    ) -> bool {
        let (middle, half) = ((from + to) / 2.0, (to - from) / 2.0);
        let meets = |[centre, size]: [Point; 2]| {
            let (offset, x, y) = (centre - middle, size.x + reach, size.y + reach);
            offset.x.abs() <= x + half.x.abs()
                && offset.y.abs() <= y + half.y.abs()
                && half.cross(offset).abs() <= x * half.y.abs() + y * half.x.abs()
        };
        !self.is_empty() && self.any_below(0, &self.list, &meets, holds)
    }

    fn any_below(
        &self,
        node: usize,
        edges: &[Edge],
        meets: &impl Fn([Point; 2]) -> bool,
        holds: &mut impl FnMut(&Edge) -> bool,
    ) -> bool {
        let (front, back) = edges.split_at(edges.len() / 2);
        match meets(self.boxes[node]) {
            false => false,
            true if edges.len() <= LEAF => edges.iter().any(holds),
            true => {
                self.any_below(2 * node + 1, front, meets, holds)
                    || self.any_below(2 * node + 2, back, meets, holds)
            }
        }
    }
}

fn divide(edges: &mut [Edge], node: usize, boxes: &mut [[Point; 2]]) {
    let [least, most] = bounds_of(edges.iter().flat_map(Edge::bounds));
    let size = most - least;
    boxes[node] = [(least + most) / 2.0, size / 2.0];
    if edges.len() > LEAF {
        let along = |edge: &Edge| {
            if size.x > size.y { edge.from.x + edge.to.x } else { edge.from.y + edge.to.y }
        };
        edges.sort_by(|a, b| along(a).total_cmp(&along(b)));
        let (front, back) = edges.split_at_mut(edges.len() / 2);
        divide(front, 2 * node + 1, boxes);
        divide(back, 2 * node + 2, boxes);
    }
}
