//! Barriers as segments with a thickness (capsules). One kind of piece serves polygons, the room that a body needs, and exports.

use super::cells::Cells;
use super::index::{INDEXED, Index};
use super::point::Point;
use super::shape::bounds_of;

/// The most edges in a leaf of the tree of boxes.
const LEAF: usize = 4;
/// So few are quicker to try than to find in the tree.
const FEW: u32 = 10;
/// Cells along each side of the grid of clearances.
const CELLS: usize = 96;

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
        // Most lie well to one side of the other's line.
        let width = self.radius + path.radius;
        let straddles = |line: &Self, other: &Self| {
            let along = line.to - line.from;
            let [a, b] = [other.from, other.to].map(|at| along.cross(at - line.from));
            (a * b <= 0.0 || a.abs().min(b.abs()).powi(2) <= width * width * along.dot(along))
                .then_some(a * b < 0.0)
        };
        let Some(crosses) =
            straddles(path, self).and_then(|one| Some(one & straddles(self, path)?))
        else {
            return false;
        };
        let closest =
            || self.distance(path.to).min(path.distance(self.from)).min(path.distance(self.to));
        crosses
            || closest() < (self.radius + path.radius).min(self.distance(path.from)) * (1.0 - 1e-9)
    }

    /// The part of the way along its segment at which that meets `other`'s, unless they are parallel.
    pub fn meeting(&self, other: &Self) -> Option<f64> {
        let (own, theirs, offset) =
            (self.to - self.from, other.to - other.from, other.from - self.from);
        let [part, their_part] = [theirs, own].map(|it| offset.cross(it) / own.cross(theirs));
        ((0.0..=1.0).contains(&part) && (0.0..=1.0).contains(&their_part)).then_some(part)
    }

    fn bounds(&self) -> [Point; 2] {
        let ([least, most], out) =
            (bounds_of([self.from, self.to]), Point::new(self.radius, self.radius));
        [least - out, most + out]
    }
}

/// Edges in a bounding volume hierarchy, so that a question costs the logarithm of their number.
#[derive(Clone, Debug, Default)]
pub(super) struct Edges {
    list: Vec<Edge>,
    /// The middle and half the size of each node's box. Node n has the children 2n + 1 and 2n + 2, with half its edges each.
    boxes: Vec<[Point; 2]>,
    /// For each cell of a grid over the first box: how far any of its points is from every edge, at least. It may be empty.
    clearances: Vec<f32>,
    /// If there are few enough.
    index: Option<Box<Index>>,
    /// If there are more.
    cells: Option<Cells>,
}

impl Edges {
    pub fn new(mut list: Vec<Edge>) -> Self {
        let mut boxes = vec![[Point::ZERO; 2]; 2 * list.len().div_ceil(LEAF).next_power_of_two()];
        divide(&mut list, 0, &mut boxes);
        let index = (1..=INDEXED)
            .contains(&list.len())
            .then(|| Box::new(Index::new(list.iter().map(Edge::bounds))));
        let [middle, half] = boxes[0];
        let cells =
            (list.len() > INDEXED).then(|| Cells::new(&list, [middle - half, middle + half]));
        Self { list, boxes, clearances: Vec::new(), index, cells }
    }

    /// With a grid that answers at once for most short paths.
    pub fn with_clearances(self) -> Self {
        let ([middle, half], part) =
            (self.boxes[0], |cell: usize| (2 * cell + 1) as f64 / CELLS as f64 - 1.0);
        let clearance = |cell: usize| {
            let at = middle + Point::new(half.x * part(cell % CELLS), half.y * part(cell / CELLS));
            self.nearest(at).map_or(0.0, |edge| {
                (edge.distance(at) - edge.radius - half.length() / CELLS as f64) * 0.999
            }) as f32
        };
        Self { clearances: (0..CELLS * CELLS).map(clearance).collect(), ..self }
    }

    #[inline]
    fn clearance(&self, point: Point) -> f64 {
        let Some([middle, half]) = self.boxes.first().filter(|_| !self.clearances.is_empty())
        else {
            return 0.0;
        };
        let cell = |along: f64| (((along + 1.0) * (CELLS / 2) as f64) as usize).min(CELLS - 1);
        self.clearances
            [cell((point.y - middle.y) / half.y) * CELLS + cell((point.x - middle.x) / half.x)]
        .into()
    }

    /// The edge whose surface is nearest to `point`.
    pub fn nearest(&self, point: Point) -> Option<&Edge> {
        let mut best = (f64::INFINITY, None);
        self.nearest_below(0, &self.list, point, &mut best);
        best.1
    }

    fn nearest_below<'a>(
        &self,
        node: usize,
        edges: &'a [Edge],
        point: Point,
        best: &mut (f64, Option<&'a Edge>),
    ) {
        if edges.len() <= LEAF {
            return edges
                .iter()
                .map(|it| (it.distance(point) - it.radius, Some(it)))
                .for_each(|it| *best = if it.0 < best.0 { it } else { *best });
        }
        let to_box = |[middle, half]: [Point; 2]| {
            ((point - middle).max(middle - point) - half).max(Point::ZERO).length()
        };
        let (front, back) = edges.split_at(edges.len() / 2);
        let [a, b] = [(2 * node + 1, front), (2 * node + 2, back)]
            .map(|(node, edges)| (to_box(self.boxes[node]), node, edges));
        for (least, node, edges) in if a.0 < b.0 { [a, b] } else { [b, a] } {
            if least <= best.0.max(0.0) {
                self.nearest_below(node, edges, point, best);
            }
        }
    }

    pub fn all(&self) -> &[Edge] {
        &self.list
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn cover(&self, point: Point) -> bool {
        self.any_along(point, point, |edge| edge.distance(point) < edge.radius)
    }

    #[inline]
    pub fn block(&self, from: Point, to: Point) -> bool {
        let path = Edge { from, to, radius: 0.0 };
        self.any_along(from, to, |edge| edge.blocks(&path))
    }

    /// Whether `holds` is true for any edge that the straight path enters. It may be asked of others too, and twice.
    #[inline]
    fn any_along(&self, from: Point, to: Point, holds: impl Fn(&Edge) -> bool) -> bool {
        match &self.cells {
            Some(cells) => cells.any_along(from, to, |number| holds(&self.list[number])),
            None => self.any_near(from, to, 0.0, &mut |edge| holds(edge)),
        }
    }

    /// Whether `holds` is true for any edge within `reach` of the straight path. It may be asked of others too.
    #[inline]
    pub fn any_near(
        &self,
        from: Point,
        to: Point,
        reach: f64,
        holds: &mut impl FnMut(&Edge) -> bool,
    ) -> bool {
        let out = Point::new(reach, reach);
        match self.index.as_ref().map(|it| it.overlapping(from.min(to) - out, from.max(to) + out)) {
            Some(mut near) if near.count_ones() <= FEW => {
                while near != 0 && !holds(&self.list[near.trailing_zeros() as usize]) {
                    near &= near - 1;
                }
                near != 0
            }
            _ => !self.is_empty() && self.any_in_tree([from, to], reach, holds),
        }
    }

    fn any_in_tree(
        &self,
        [from, to]: [Point; 2],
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
        let room = || self.clearance(middle) - reach;
        !(room() > 0.0 && room() * room() > half.dot(half))
            && self.any_below(0, &self.list, &meets, holds)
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
