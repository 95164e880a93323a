//! Walls, fences and obstacles, and what they do to a step.

use super::edges::{Edge, Edges};
use super::fence::Fence;
use super::gaps::Piece;
use super::index::{INDEXED, Index};
use super::point::Point;
use super::shape::{SIDES, Shape};

/// In units.
const SKIN: f64 = 1e-3;
/// So few are quicker to try than to look up.
const FEW_OBSTACLES: usize = 6;
const FEW_FENCES: usize = 32;

/// All that animals cannot pass.
#[derive(Clone, Debug)]
pub struct Barriers {
    /// The least and the greatest corner of the walls.
    pub walls: Option<[Point; 2]>,
    /// A wide or partly covered gate is a gap between two of these.
    pub fences: Vec<Fence>,
    /// With the fires.
    pub obstacles: Vec<Shape>,
    /// Those of them that sheep can in fact enter.
    pub keep_out: Vec<Shape>,
    /// A polygon within the walls, which nobody can leave.
    pub boundary: Option<Shape>,
    /// Whether its fences were few, before any was split at its gate.
    pub is_simple: bool,
    index: Index,
    /// How far a body's centre stays from fences and obstacles. The walls have been moved in by that.
    pub margin: f64,
    /// A length too small to matter, and far above any rounding.
    pub skin: f64,
    /// With a margin, all fences and obstacles.
    edges: Edges,
}

impl Barriers {
    /// With no obstacles yet.
    pub fn new(walls: Option<[Point; 2]>, fences: Vec<Fence>, unit: f64) -> Self {
        let (obstacles, index, edges) = Default::default();
        Self {
            walls,
            fences,
            obstacles,
            keep_out: Vec::new(),
            boundary: None,
            is_simple: false,
            index,
            margin: 0.0,
            skin: SKIN * unit,
            edges,
        }
    }

    /// What is in the way of the centre of a body of `radius`. A gate becomes the gap between two fences.
    pub fn thickened(&self, radius: f64) -> Self {
        self.with_edges(radius, radius + self.skin)
    }

    /// Whether it is like a real map, which is only ever asked through its edges.
    pub fn is_intricate(&self) -> bool {
        self.boundary.is_some()
            || self.has_many_fences()
            || self.obstacles.len() > INDEXED
            || self.obstacles.iter().any(|it| it.polygon_corners() > 0)
    }

    /// Whether its fences are too many to try one by one.
    pub fn has_many_fences(&self) -> bool {
        self.fences.len() > FEW_FENCES && !self.is_simple
    }

    /// Itself for points, but asked through its edges if it is intricate.
    pub fn ready(self) -> Self {
        if self.is_intricate() { self.with_edges(0.0, 1e-3 * self.skin) } else { self }
    }

    /// What is in the way of a dog that flies.
    pub fn sky(&self) -> Self {
        Self {
            boundary: self.boundary.clone(),
            ..Self::new(self.walls, Vec::new(), self.skin / SKIN)
        }
        .ready()
    }

    pub(crate) fn with_edges(&self, radius: f64, margin: f64) -> Self {
        let inward = Point::new(radius, radius);
        let rails: Vec<_> = self.fences.iter().flat_map(Fence::rails).collect();
        let edges = rails.iter().map(|&[from, to]| Edge { from, to, radius: margin });
        let edges = Edges::new(
            edges
                .chain(self.obstacles.iter().chain(&self.boundary).flat_map(|it| it.edges(margin)))
                .collect(),
        );
        let edges = if self.is_intricate() { edges.with_clearances() } else { edges };
        let fences = rails.into_iter().map(|[from, to]| Fence::new(from, to, 0.0, None)).collect();
        Self {
            walls: self.walls.map(|[low, high]| [low + inward, high - inward]),
            fences,
            margin,
            edges,
            ..self.clone()
        }
    }

    /// The edges of thickened barriers.
    pub fn edges(&self) -> &[Edge] {
        self.edges.all()
    }

    /// Calls `side` with the direction of each wall and edge within `reach` of `point`, and the gap to it.
    #[inline]
    pub fn sides_near(&self, point: Point, reach: f64, mut side: impl FnMut(Point, f64)) {
        let gaps = self.walls.iter().flat_map(|[low, high]| {
            [point.x - low.x, point.y - low.y, high.x - point.x, high.y - point.y]
        });
        SIDES
            .into_iter()
            .zip(gaps)
            .filter(|it| it.1 < reach)
            .for_each(|(normal, gap)| side(normal, gap));
        self.edges.any_near(point, point, reach, &mut |edge| {
            let offset = edge.nearest(point) - point;
            if offset.length() - edge.radius < reach {
                side(offset.direction(), offset.length() - edge.radius);
            }
            false
        });
    }

    /// `point`, moved within the walls and out of the edge that it is deepest in.
    pub fn in_reach(&self, point: Point) -> Point {
        let (point, mut deepest) = (self.confined(point), (Point::ZERO, 0.0));
        self.sides_near(point, 0.0, |normal, gap| {
            deepest = if gap < deepest.1 { (normal, gap) } else { deepest }
        });
        point + deepest.0 * (deepest.1 - self.skin)
    }

    /// Adds to its obstacles.
    pub fn add_obstacles(&mut self, obstacles: impl IntoIterator<Item = Shape>) {
        self.obstacles.extend(obstacles);
        self.index = Index::new(self.obstacles.iter().take(INDEXED).map(Shape::bounds));
    }

    /// The ends of each wall.
    pub fn wall_ends(&self) -> Vec<[Point; 2]> {
        let corners = self.walls.map(|walls| Shape::around(walls).corners(0.0));
        let corners = corners.unwrap_or_default();
        (0..corners.len()).map(|at| [corners[at].0, corners[(at + 1) % corners.len()].0]).collect()
    }

    /// Whether anything else stands in the gate of fence number `fence`, or within `margin` of it.
    pub fn crowd_gate(&self, fence: usize, margin: f64) -> bool {
        let Some([low, high]) = self.fences[fence].posts() else { return false };
        // Fences may meet the posts themselves.
        let inward = (high - low).unit() * (2.0 * margin).min(low.distance(high) / 4.0);
        let [low, high] = [low + inward, high - inward];
        let comes_near = |a: Piece, b: Piece| {
            a.tips()
                .into_iter()
                .any(|(tip, radius)| b.nearest(tip).distance(tip) <= radius + margin)
        };
        let others = self.fences.iter().enumerate().filter(|&(other, _)| other != fence);
        let rails = others.clone().map(|(_, it)| Piece::Rail(it.ends));
        let mut pieces = rails.chain(self.obstacles.iter().map(Piece::Solid));
        let gate = Piece::Rail([low, high]);
        !(self.in_walls(low) && self.in_walls(high))
            || self.separate_but_for([Some(fence), None], low, high)
            || pieces.any(|piece| comes_near(piece, gate) || comes_near(gate, piece))
    }

    /// Whether `point` is within the walls or on them. False if it is not finite.
    #[inline]
    pub fn in_walls(&self, point: Point) -> bool {
        match self.walls {
            Some([low, high]) => {
                (low.x..=high.x).contains(&point.x) && (low.y..=high.y).contains(&point.y)
            }
            None => point.x.is_finite() && point.y.is_finite(),
        }
    }

    /// Whether `point` is in the field, be it in an obstacle or not.
    #[inline]
    pub fn in_field(&self, point: Point) -> bool {
        self.in_walls(point) && self.boundary.as_ref().is_none_or(|it| it.contains(point))
    }

    /// Whether an animal may stand at `point`.
    #[inline]
    pub fn is_free(&self, point: Point) -> bool {
        self.in_field(point)
            && !self.bare_fences().iter().any(|fence| fence.touches(point))
            && !self.obstacles.iter().any(|obstacle| obstacle.contains(point))
            && (self.edges.is_empty() || !self.edges.cover(point))
    }

    /// Whether the straight path meets no fence or obstacle. It may pass through gates.
    #[inline]
    pub fn is_clear(&self, from: Point, to: Point) -> bool {
        !self.bare_fences().iter().any(|fence| fence.blocks(from, to)) && !self.obstruct(from, to)
    }

    /// Those that no edge stands for.
    #[inline]
    fn bare_fences(&self) -> &[Fence] {
        if self.margin > 0.0 { &[] } else { &self.fences }
    }

    /// Whether an animal may go straight from a free point to `to`.
    #[inline]
    pub fn allows(&self, from: Point, to: Point) -> bool {
        (if self.margin > 0.0 { self.in_walls(to) } else { self.is_free(to) })
            && self.is_clear(from, to)
    }

    /// Whether the straight path meets a fence, a gate or an obstacle.
    #[inline]
    pub fn separate(&self, from: Point, to: Point) -> bool {
        self.separate_but_for([None; 2], from, to)
    }

    /// The same, leaving out the fences in whose gates the path starts or ends.
    #[inline]
    pub fn separate_but_for(&self, own: [Option<usize>; 2], from: Point, to: Point) -> bool {
        let mut fences = self.bare_fences().iter().enumerate();
        fences.any(|(at, fence)| fence.separates(from, to) && !own.contains(&Some(at)))
            || self.obstruct(from, to)
    }

    #[inline]
    fn obstruct(&self, from: Point, to: Point) -> bool {
        if self.margin > 0.0 {
            return self.edges.block(from, to);
        }
        let meets = |at: usize| self.obstacles[at].entry(from, to).is_some();
        match self.obstacles.len() {
            few @ ..=FEW_OBSTACLES => (0..few).any(meets),
            _ => self.index.any_along(from, to, meets),
        }
    }

    /// The nearest point of any fence, gate or obstacle, and the distance to it.
    pub fn nearest(&self, point: Point) -> Option<(Point, f64)> {
        if let Some(edge) = self.edges.nearest(point) {
            let at =
                edge.nearest(point) + (point - edge.nearest(point)).cut(edge.radius - self.margin);
            return Some((at, at.distance(point)));
        }
        let nearer =
            |best: (Point, f64), next: (Point, f64)| if next.1 < best.1 { next } else { best };
        let mut best = self
            .fences
            .iter()
            .map(|fence| fence.nearest(point))
            .fold((point, f64::INFINITY), nearer);
        for obstacle in &self.obstacles {
            if obstacle.is_within(best.1, point) {
                let at = obstacle.nearest(point);
                best = nearer(best, (at, at.distance(point)));
            }
        }
        let edge = self.boundary.iter().map(|it| it.nearest_on_edge(point));
        Some(edge.map(|at| (at, at.distance(point))).fold(best, nearer))
            .filter(|it| it.1.is_finite())
    }

    /// The nearest point of any of those or of a wall.
    pub fn nearest_with_walls(&self, point: Point) -> Option<Point> {
        let Point { x, y } = point;
        let walls = self
            .walls
            .into_iter()
            .flat_map(|[low, high]| [(low.x, y), (x, low.y), (high.x, y), (x, high.y)]);
        let all = walls.map(|(x, y)| Point::new(x, y)).chain(self.nearest(point).map(|it| it.0));
        all.min_by(|a, b| (*a - point).dot(*a - point).total_cmp(&(*b - point).dot(*b - point)))
    }

    /// The point within the walls that is nearest to `point`.
    #[inline]
    pub fn confined(&self, point: Point) -> Point {
        self.walls.map_or(point, |[low, high]| {
            Point::new(point.x.clamp(low.x, high.x), point.y.clamp(low.y, high.y))
        })
    }

    /// `point`, or else a place close to it where an animal may stand, `clearance` from what is there.
    #[inline]
    pub fn freed(&self, point: Point, clearance: f64) -> Point {
        let point = self.confined(point);
        if self.is_free(point) {
            return point;
        }
        // Rings that widen by half find a way out of an obstacle of any size in a few dozen tries.
        let radii = std::iter::successors(Some(clearance), |radius| Some(radius * 1.5));
        let around = |radius: f64| SIDES.map(|side| self.confined(point + side * radius));
        radii.take(80).flat_map(around).find(|&at| self.is_free(at)).unwrap_or(point)
    }

    /// `to`, drawn back to `clearance` from any fence on the way, or else `from` if something is still in the way.
    #[inline]
    pub fn stopped_short(&self, from: Point, to: Point, clearance: f64) -> Point {
        let to = self.confined(to);
        let fence = self.fences.iter().find(|fence| fence.blocks(from, to));
        let to = fence.map_or(to, |fence| fence.on_side_of(from, to, clearance));
        if self.is_free(to) && (fence.is_none() || self.is_clear(from, to)) { to } else { from }
    }

    /// Where a sheep ends up after `step`, mirrored in the first thing that it meets and in the walls.
    /// In a corner, where that is not enough, it stays.
    #[inline(always)]
    pub fn bounce(&self, from: Point, step: Point) -> Point {
        let to = from + step;
        if self.margin > 0.0 {
            return if self.allows(from, to) { to } else { self.bounce_off_edges(from, step) };
        }
        // Most steps stay well on one side of every fence, which one product shows, and far from any obstacle.
        let is_aside = |fence: &Fence| fence.across(from) * fence.across(to) > 0.0;
        let reach = 2.0 * (step.x.abs() + step.y.abs());
        let is_plain = self.fences.iter().all(is_aside)
            && self.obstacles.len() <= FEW_OBSTACLES
            && !self.obstacles.iter().any(|obstacle| obstacle.is_within(reach, from));
        if is_plain && self.in_walls(to) { to } else { self.bounce_near(from, to) }
    }

    /// Turns each of `steps` into where it takes its sheep, as [`bounce`](Self::bounce) does.
    pub fn bounce_all(&self, sheep: &[Point], steps: &mut [Point]) {
        let far = Point::new(f64::MAX, f64::MAX);
        let ([low, high], is_bare) = (self.walls.unwrap_or([far * -1.0, far]), self.is_bare());
        for (step, &at) in steps.iter_mut().zip(sheep) {
            let to = at + *step;
            let is_inside = (to.x >= low.x) & (to.y >= low.y) & (to.x <= high.x) & (to.y <= high.y);
            *step = if (is_bare && is_inside) || (self.margin > 0.0 && to == at) {
                to
            } else {
                self.bounce(at, *step)
            };
        }
    }

    /// Whether there is nothing but perhaps walls.
    pub fn is_bare(&self) -> bool {
        self.fences.is_empty() && self.obstacles.is_empty() && self.boundary.is_none()
    }

    fn bounce_off_edges(&self, from: Point, step: Point) -> Point {
        let mut first = (1.0, from);
        self.sides_near(from, step.length(), |normal, gap| {
            let closing = step.dot(normal);
            if closing > 0.0 && gap < first.0 * closing {
                first = (gap / closing, from + step - normal * (2.0 * (closing - gap)));
            }
        });
        if self.allows(from, first.1) { first.1 } else { from }
    }

    fn bounce_near(&self, from: Point, to: Point) -> Point {
        if from == to || (self.is_free(to) && self.is_clear(from, to)) {
            return to;
        }
        let fences = self.fences.iter().filter(|it| it.blocks(from, to) || it.touches(to));
        let fences = fences.map(|fence| {
            let (before, after) = (fence.across(from), fence.across(to));
            (before / (before - after), fence.reflected(from, to))
        });
        let obstacles = self.obstacles.iter().filter_map(|obstacle| {
            let (part, normal) = obstacle.entry(from, to)?;
            Some((part, to - normal * (2.0 * (1.0 - part) * (to - from).dot(normal))))
        });
        let first = fences.chain(obstacles).min_by(|a, b| a.0.total_cmp(&b.0));
        let to = first.map_or(to, |(_, reflected)| reflected);
        let to = self.confined(to) * 2.0 - to;
        if self.is_free(to) && self.is_clear(from, to) { to } else { from }
    }
}
