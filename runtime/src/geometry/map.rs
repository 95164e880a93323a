//! The ground as a body of one size has it, with exact ways that rest on edges and corners alone. An exported dog carries it.

use std::sync::OnceLock;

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
    graph: Graph,
    /// By corner: what is left of the way in, and of the way out.
    rests: [OnceLock<Vec<f64>>; 2],
    bounds: [Point; 2],
    /// The same by point of a grid: the corner to head for. It is empty if there are hardly any.
    hints: [Vec<OnceLock<Option<u32>>>; 2],
}

/// A sheep's way over the goal's edge.
#[derive(Clone, Copy, Debug)]
pub struct Way {
    /// In all.
    pub length: f64,
    /// Up to its first turn.
    pub straight: f64,
    /// The unit vector along which it starts.
    pub forward: Point,
}

impl Map {
    /// The `bounds` are the walls, or a box around all that an open field holds.
    pub fn new(barriers: Barriers, goal: &Goal, unit: f64, bounds: [Point; 2]) -> Self {
        let [least, most] = bounds;
        let far = Point::new(4.0, 4.0) * least.distance(most);
        let finite = |shape: &Shape| {
            let [low, high] = shape.bounds();
            shape.cut_to([low.max(least - far), high.min(most + far)])
        };
        let (goals, graph) =
            ([&goal.core, &goal.region].map(finite), Graph::around(&barriers, goal, unit));
        let hints = [(); 2].map(|()| {
            vec![OnceLock::new(); if graph.nodes.len() > 12 { (GRID + 1).pow(2) } else { 0 }]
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
    pub fn way(&self, point: Point, leaving: bool) -> Way {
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
        let (goal, outward) = (&self.goals[usize::from(leaving)], if leaving { -1.0 } else { 1.0 });
        if goal.contains(point) != leaving {
            return Some(Way {
                length: 0.0,
                straight: 0.0,
                forward: ((self.centre - point) * outward).direction(),
            });
        }
        let end = goal.nearest_on_edge(point);
        let aim =
            if leaving { end } else { end + (self.centre - end).unit() * (BEYOND * self.unit) };
        let length = point.distance(end);
        self.barriers.is_clear(point, end).then(|| Way {
            length,
            straight: length,
            forward: (aim - point).direction(),
        })
    }

    /// The first corner on the shortest way between two points that do not see each other.
    pub fn first_turn(&self, from: Point, to: Point) -> Option<Point> {
        self.graph.first_turn(&self.barriers, from, to, self.barriers.skin)
    }
}
