//! Walls, fences and obstacles, and what they do to a step.

use super::fence::Fence;
use super::gaps::Piece;
use super::index::Index;
use super::point::Point;
use super::shape::{SIDES, Shape};

/// So few are quicker to try than to look up.
const FEW_OBSTACLES: usize = 6;

/// All that animals cannot pass.
#[derive(Clone, Debug)]
pub struct Barriers {
    /// The far corner of the walls, which start at the origin.
    pub size: Option<Point>,
    /// A wide or partly covered gate is a gap between two of these.
    pub fences: Vec<Fence>,
    /// With the fires.
    pub obstacles: Vec<Shape>,
    index: Index,
}

impl Barriers {
    pub(crate) fn new(size: Option<Point>, fences: Vec<Fence>) -> Self {
        Self { size, fences, obstacles: Vec::new(), index: Index::default() }
    }

    pub(crate) fn add_obstacles(&mut self, obstacles: impl IntoIterator<Item = Shape>) {
        self.obstacles.extend(obstacles);
        self.index = Index::new(&self.obstacles);
    }

    /// The ends of each wall.
    pub fn walls(&self) -> Vec<[Point; 2]> {
        let corners =
            self.size.map(|size| Shape::Rectangle([0.0, 0.0, size.x, size.y]).corners(0.0));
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
        let mut pieces = rails.chain(self.obstacles.iter().copied().map(Piece::Solid));
        let gate = Piece::Rail([low, high]);
        !(self.in_field(low) && self.in_field(high))
            || self.separate_but_for([Some(fence), None], low, high)
            || pieces.any(|piece| comes_near(piece, gate) || comes_near(gate, piece))
    }

    /// Whether `point` is within the walls or on them. False if it is not finite.
    #[inline]
    pub fn in_field(&self, point: Point) -> bool {
        match self.size {
            Some(size) => (0.0..=size.x).contains(&point.x) && (0.0..=size.y).contains(&point.y),
            None => point.x.is_finite() && point.y.is_finite(),
        }
    }

    /// Whether an animal may stand at `point`.
    #[inline]
    pub fn is_free(&self, point: Point) -> bool {
        self.in_field(point)
            && !self.fences.iter().any(|fence| fence.touches(point))
            && !self.obstacles.iter().any(|obstacle| obstacle.contains(point))
    }

    /// Whether the straight path meets no fence or obstacle. It may pass through gates.
    #[inline]
    pub fn is_clear(&self, from: Point, to: Point) -> bool {
        !self.fences.iter().any(|fence| fence.blocks(from, to)) && !self.obstruct(from, to)
    }

    /// Whether the straight path meets a fence, a gate or an obstacle.
    #[inline]
    pub fn separate(&self, from: Point, to: Point) -> bool {
        self.separate_but_for([None; 2], from, to)
    }

    /// The same, leaving out the fences in whose gates the path starts or ends.
    #[inline]
    pub fn separate_but_for(&self, own: [Option<usize>; 2], from: Point, to: Point) -> bool {
        let mut fences = self.fences.iter().enumerate();
        fences.any(|(at, fence)| fence.separates(from, to) && !own.contains(&Some(at)))
            || self.obstruct(from, to)
    }

    #[inline]
    fn obstruct(&self, from: Point, to: Point) -> bool {
        let meets = |at: usize| self.obstacles[at].entry(from, to).is_some();
        match self.obstacles.len() {
            few @ ..=FEW_OBSTACLES => (0..few).any(meets),
            _ => self.index.any_along(from, to, meets),
        }
    }

    /// The nearest point of any fence, gate or obstacle, and the distance to it.
    pub fn nearest(&self, point: Point) -> Option<(Point, f64)> {
        let obstacles =
            self.obstacles.iter().map(|it| it.nearest(point)).map(|at| (at, at.distance(point)));
        let all = self.fences.iter().map(|fence| fence.nearest(point)).chain(obstacles);
        all.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The nearest point of any of those or of a wall.
    pub fn nearest_with_walls(&self, point: Point) -> Option<Point> {
        let Point { x, y } = point;
        let walls =
            self.size.into_iter().flat_map(|size| [(0.0, y), (x, 0.0), (size.x, y), (x, size.y)]);
        let all = walls.map(|(x, y)| Point::new(x, y)).chain(self.nearest(point).map(|it| it.0));
        all.min_by(|a, b| (*a - point).dot(*a - point).total_cmp(&(*b - point).dot(*b - point)))
    }

    /// The point within the walls that is nearest to `point`.
    #[inline]
    pub fn confined(&self, point: Point) -> Point {
        self.size.map_or(point, |size| {
            Point::new(point.x.clamp(0.0, size.x), point.y.clamp(0.0, size.y))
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
        // Most steps stay well on one side of every fence, which one product shows, and far from any obstacle.
        let is_aside = |fence: &Fence| fence.across(from) * fence.across(to) > 0.0;
        let reach = 2.0 * (step.x.abs() + step.y.abs());
        let is_plain = self.fences.iter().all(is_aside)
            && self.obstacles.len() <= FEW_OBSTACLES
            && !self.obstacles.iter().any(|obstacle| obstacle.is_within(reach, from));
        if is_plain && self.in_field(to) { to } else { self.bounce_near(from, to) }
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
        let mirror = |at: f64, wall: f64| if at > wall { 2.0 * wall - at } else { at.abs() };
        let to =
            self.size.map_or(to, |size| Point::new(mirror(to.x, size.x), mirror(to.y, size.y)));
        if self.is_free(to) && self.is_clear(from, to) { to } else { from }
    }
}
