//! The ground as a body of one size has it, with exact ways that rest on edges and corners alone. An exported dog carries it.

use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Arc, OnceLock};

use super::barriers::Barriers;
use super::goal::Goal;
use super::graph::Graph;
use super::point::Point;
use super::shape::Shape;

/// Sheep are aimed this many units beyond a gate or an edge, so that they go through it.
pub const BEYOND: f64 = 0.5;
/// Among more corners than this, a way is taken from those of the grid's nearest points, which is all but exact.
const FEW_CORNERS: usize = 100;
const GRID: usize = 64;
/// What a signpost may say besides a corner's number.
const UNKNOWN: u16 = u16::MAX;
const STRAIGHT: u16 = UNKNOWN - 1;
const BLOCKED: u16 = UNKNOWN - 2;

/// The edges, the corners to go round them by, and the goal.
#[derive(Debug)]
pub struct Map {
    /// Thickened by the body's radius.
    pub barriers: Barriers,
    /// Where a sheep needs no herding, and what a white one must leave. Both are finite.
    pub goals: [Shape; 2],
    /// The middle of the goal.
    pub centre: Point,
    unit: f64,
    graph: Arc<Graph>,
    /// By corner: what is left of the way in, and of the way out.
    rests: [OnceLock<Vec<f64>>; 2],
    /// The walls, or a box around all that an open field holds.
    pub bounds: [Point; 2],
    /// The same by point of a grid: the corner to head for. It is empty if there are few.
    hints: [Vec<OnceLock<Option<u32>>>; 2],
    /// By the same points: how the way from there starts. Any thread that fills one finds the same.
    signposts: [OnceLock<Vec<AtomicU16>>; 2],
}

/// A sheep's way over the goal's edge.
#[derive(Clone, Copy, Debug, Default)]
pub struct Way {
    /// In all.
    pub length: f64,
    /// Up to its first turn.
    pub straight: f64,
    /// The unit vector along which it starts.
    pub forward: Point,
}

impl Map {
    /// Finds the corners.
    pub fn new(barriers: Barriers, goal: &Goal, unit: f64, bounds: [Point; 2]) -> Self {
        let graph = Arc::new(Graph::around(&barriers, goal, unit));
        Self::with_graph(barriers, graph, goal, unit, bounds)
    }

    /// The same ground and corners, with another goal.
    pub fn with_goal(&self, goal: &Goal) -> Self {
        Self::with_graph(self.barriers.clone(), self.graph.clone(), goal, self.unit, self.bounds)
    }

    fn with_graph(
        barriers: Barriers,
        graph: Arc<Graph>,
        goal: &Goal,
        unit: f64,
        bounds: [Point; 2],
    ) -> Self {
        let [least, most] = bounds;
        let far = Point::new(4.0, 4.0) * least.distance(most);
        let finite = |shape: &Shape| {
            let [low, high] = shape.bounds();
            shape.cut_to([low.max(least - far), high.min(most + far)])
        };
        let goals = [&goal.core, &goal.region].map(finite);
        let hints = [(); 2].map(|()| {
            vec![
                OnceLock::new();
                if graph.nodes.len() > FEW_CORNERS { (GRID + 1).pow(2) } else { 0 }
            ]
        });
        Self {
            barriers,
            goals,
            centre: goal.centre,
            unit,
            graph,
            rests: Default::default(),
            bounds,
            hints,
            signposts: Default::default(),
        }
    }

    /// The corners.
    pub fn corners(&self) -> impl Iterator<Item = Point> {
        self.graph.nodes.iter().map(|node| node.at)
    }

    /// The pairs of them that see each other.
    pub fn links(&self) -> impl Iterator<Item = [usize; 2]> {
        self.graph.pairs()
    }

    /// By corner, the length of the way into the goal, or out of it if `leaving`.
    pub fn rests(&self, leaving: bool) -> &[f64] {
        self.rests[usize::from(leaving)].get_or_init(|| {
            let rest = |at| self.straight(at, leaving).map_or(f64::INFINITY, |way| way.length);
            self.graph.paths(self.corners().map(rest).collect()).lengths
        })
    }

    /// The shortest way from `point` into the goal, or out of it if `leaving`.
    ///
    /// Where the ways from all corners of a cell of a grid start alike, so do those from within it.
    #[inline]
    pub fn way(&self, point: Point, leaving: bool) -> Way {
        if self.barriers.edges().is_empty() {
            return self.straight_on(point, leaving).0;
        }
        if let Some(way) = self.way_out(point, leaving) {
            return way;
        }
        match self.signpost(point, leaving) {
            Some(STRAIGHT) => self.straight_on(point, leaving).0,
            Some(corner) if self.goals[usize::from(leaving)].contains(point) == leaving => {
                let offset = self.graph.nodes[usize::from(corner)].at - point;
                let straight = offset.length();
                Way {
                    length: straight + self.rests(leaving)[usize::from(corner)],
                    straight,
                    forward: offset.direction(),
                }
            }
            _ => self.searched_way(point, leaving),
        }
    }

    #[inline]
    fn way_out(&self, point: Point, leaving: bool) -> Option<Way> {
        let onward = |exit| {
            let way = self.searched_way(exit, leaving);
            (way.length, way.forward)
        };
        let (length, forward, exit) = self.barriers.way_out(point, onward)?;
        Some(Way { length, straight: point.distance(exit), forward })
    }

    /// What the corners of the cell that holds `point` all head for, if they agree.
    #[inline]
    fn signpost(&self, point: Point, leaving: bool) -> Option<u16> {
        let ([least, most], lines) = (self.bounds, 0.0..GRID as f64);
        let size = (most - least) / GRID as f64;
        let [x, y] = [(point.x - least.x) / size.x, (point.y - least.y) / size.y];
        if !(lines.contains(&x) && lines.contains(&y)) {
            return None;
        }
        let posts = self.signposts[usize::from(leaving)]
            .get_or_init(|| (0..(GRID + 1).pow(2)).map(|_| AtomicU16::new(UNKNOWN)).collect());
        let (x, y) = (x as u32 as usize, y as u32 as usize);
        let post = |x: usize, y: usize| match posts[y * (GRID + 1) + x].load(Ordering::Relaxed) {
            UNKNOWN => {
                let found = self.find_signpost(
                    least + Point::new(x as f64 * size.x, y as f64 * size.y),
                    leaving,
                );
                posts[y * (GRID + 1) + x].store(found, Ordering::Relaxed);
                found
            }
            known => known,
        };
        let first = post(x, y);
        (first != BLOCKED
            && post(x + 1, y) == first
            && post(x, y + 1) == first
            && post(x + 1, y + 1) == first)
            .then_some(first)
    }

    #[cold]
    fn find_signpost(&self, at: Point, leaving: bool) -> u16 {
        let at = self.barriers.confined(at);
        if !self.barriers.is_free(at) || self.goals[usize::from(leaving)].contains(at) != leaving {
            return BLOCKED;
        }
        match self.straight(at, leaving) {
            Some(_) => STRAIGHT,
            None => self
                .best_corner(at, leaving)
                .and_then(|it| it.0.try_into().ok())
                .map_or(BLOCKED, |it: u16| it.min(BLOCKED)),
        }
    }

    /// The way from outside any keep-out area, with no grid trusted.
    pub fn searched_way(&self, point: Point, leaving: bool) -> Way {
        self.straight(point, leaving).unwrap_or_else(|| {
            let hinted = (self.graph.nodes.len() > FEW_CORNERS).then(|| {
                self.best_of(self.hints(point, leaving).into_iter().flatten(), point, leaving)
            });
            let best = hinted.flatten().or_else(|| self.best_corner(point, leaving));
            let (end, length) = best.map_or((self.centre, f64::INFINITY), |(corner, length)| {
                (self.graph.nodes[corner].at, length)
            });
            let straight = point.distance(end);
            Way {
                length: if length.is_finite() { length } else { straight },
                straight,
                forward: (end - point).direction(),
            }
        })
    }

    /// The corner in sight by which the way is shortest, and that length.
    fn best_corner(&self, point: Point, leaving: bool) -> Option<(usize, f64)> {
        let first = self.hints(point, leaving)[0];
        self.best_of(first.into_iter().chain(0..self.graph.nodes.len()), point, leaving)
    }

    fn best_of(
        &self,
        corners: impl Iterator<Item = usize>,
        point: Point,
        leaving: bool,
    ) -> Option<(usize, f64)> {
        let (rests, mut best) = (self.rests(leaving), None);
        for corner in corners {
            let (at, least) =
                (self.graph.nodes[corner].at, best.map_or(f64::INFINITY, |(_, length)| length));
            let straight = point.distance(at);
            if straight + rests[corner] < least
                && straight > self.barriers.skin
                && self.barriers.is_clear(point, at)
            {
                best = Some((corner, straight + rests[corner]));
            }
        }
        best
    }

    /// The best corners from those of the cell that holds `point`.
    fn hints(&self, point: Point, leaving: bool) -> [Option<usize>; 4] {
        let ([least, most], count) = (self.bounds, self.graph.nodes.len());
        let (size, hints) = ((most - least) / GRID as f64, &self.hints[usize::from(leaving)]);
        if hints.is_empty() {
            return [None; 4];
        }
        let [x, y] = [(point.x - least.x) / size.x, (point.y - least.y) / size.y]
            .map(|at| (at as usize).min(GRID - 1));
        [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)].map(|(x, y)| {
            let at = least + Point::new(x as f64 * size.x, y as f64 * size.y);
            let find = || {
                self.barriers
                    .is_free(at)
                    .then(|| self.best_of(0..count, at, leaving))?
                    .map(|it| it.0 as u32)
            };
            hints[y * (GRID + 1) + x].get_or_init(find).map(|it| it as usize)
        })
    }

    fn straight(&self, point: Point, leaving: bool) -> Option<Way> {
        let (way, end) = self.straight_on(point, leaving);
        end.is_none_or(|end| self.barriers.is_clear(point, end)).then_some(way)
    }

    /// The way as if nothing were in it, and where it meets the goal's edge.
    #[inline]
    fn straight_on(&self, point: Point, leaving: bool) -> (Way, Option<Point>) {
        let (goal, outward) = (&self.goals[usize::from(leaving)], if leaving { -1.0 } else { 1.0 });
        if goal.contains(point) != leaving {
            let forward = ((self.centre - point) * outward).direction();
            return (Way { length: 0.0, straight: 0.0, forward }, None);
        }
        let end = goal.nearest_on_edge(point);
        let aim =
            if leaving { end } else { end + (self.centre - end).unit() * (BEYOND * self.unit) };
        let length = point.distance(end);
        (Way { length, straight: length, forward: (aim - point).direction() }, Some(end))
    }

    /// The first corner on the shortest way between two points that do not see each other.
    pub fn first_turn(&self, from: Point, to: Point) -> Option<Point> {
        self.graph.first_turn(&self.barriers, from, to, self.barriers.skin)
    }
}
