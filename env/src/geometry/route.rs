//! How far a sheep has to go, into the goal or out of it, and which way.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU16, Ordering};

use super::Geometry;
use super::graph::Paths;
use super::map::BEYOND;
use super::point::Point;

/// Cells along each side of the grid that remembers which node to head for.
const GRID: usize = 48;
const UNKNOWN: u16 = u16::MAX;
/// So few nodes are quicker to try than to look up.
const FEW_NODES: usize = 4;

/// The first straight part of a sheep's way.
#[derive(Clone, Copy, Debug)]
pub struct Leg {
    /// A gate, a corner or a point on the goal's edge.
    pub end: Point,
    /// The length of the way after that.
    pub rest: f64,
    /// Where to push the sheep towards.
    pub aim: Point,
    /// Away from the barrier at the end, or zero.
    pub away: Point,
}

impl Leg {
    /// The length of the whole way from `from`.
    #[inline]
    pub fn length(&self, from: Point) -> f64 {
        (from - self.end).length() + self.rest
    }

    /// The unit vector along which to push a sheep at `from`.
    #[inline]
    pub fn direction(&self, from: Point) -> Point {
        if self.aim == from { Point::new(1.0, 0.0) } else { (self.aim - from).unit() }
    }
}

/// The ways from all nodes in one direction.
#[derive(Debug)]
pub struct Flow {
    paths: Paths,
    nearest_first: Vec<usize>,
    cell: Point,
    /// By corner of the grid's cells: the node to head for from there. Any thread that fills one finds the same.
    hints: Vec<AtomicU16>,
}

/// Into the goal, then out of it.
pub type Flows = [OnceLock<Flow>; 2];

impl Geometry {
    /// The start of the shortest way from `point` into the goal, or out of it if `leaving`.
    pub fn leg(&self, point: Point, leaving: bool) -> Leg {
        self.find_leg(point, leaving)
    }

    /// The length of that way, for which most of a leg need not be worked out.
    #[inline]
    pub fn way_length(&self, point: Point, leaving: bool) -> f64 {
        match self.is_in_plain_view && !leaving {
            true => self.goal.core.distance(point),
            false => self.find_way_length(point, leaving),
        }
    }

    fn find_way_length(&self, point: Point, leaving: bool) -> f64 {
        self.find_leg(point, leaving).length(point)
    }

    #[inline(always)]
    fn find_leg(&self, point: Point, leaving: bool) -> Leg {
        if self.has_one_way {
            return self.leg_to(0, 0.0, point);
        }
        let onward = |exit| {
            self.route(exit, leaving).map_or((exit.distance(self.goal.centre), Point::ZERO), |it| {
                (it.length(exit), it.direction(exit))
            })
        };
        if let Some((length, forward, end)) = self.barriers.way_out(point, onward) {
            return Leg {
                end,
                rest: length - point.distance(end),
                aim: point + forward * self.unit,
                away: Point::ZERO,
            };
        }
        let end = self.chart.origin;
        self.route(point, leaving).unwrap_or(Leg { end, rest: 0.0, aim: end, away: Point::ZERO })
    }

    /// `point`, or the nearest one that is clear of the keep-out area that it is in.
    pub(crate) fn outside_keep_out(&self, point: Point) -> Point {
        self.barriers.way_out(point, |_| (0.0, Point::ZERO)).map_or(point, |it| it.2)
    }

    /// The start of whichever way leads over the goal's edge.
    #[inline]
    pub fn leg_over_edge(&self, point: Point) -> Leg {
        self.leg(point, self.goal.core.encloses(point))
    }

    /// Like [`leg`](Self::leg), if there is a way.
    #[inline(always)]
    pub fn route(&self, point: Point, leaving: bool) -> Option<Leg> {
        let flow = || self.flows[usize::from(leaving)].get_or_init(|| self.flow(leaving));
        let none = self.graph.nodes.len();
        // Among edges, looking for a straight way costs more than all the rest, so the hints say where there is none.
        let is_hidden = self.barriers.margin > 0.0
            && self.hints(flow(), point, leaving).is_some_and(|it| !it.contains(&none));
        if self.goal.is_open()
            && !is_hidden
            && let Some(leg) = self.straight_leg(point, leaving, None)
        {
            return Some(leg);
        }
        let flow = flow();
        let node = match self.hints(flow, point, leaving) {
            Some([a, b, c, d]) if (a == b) & (a == c) & (a == d) & (a < none) => a,
            hints => self.node_in_sight(flow, point, hints.unwrap_or([none; 4]))?,
        };
        Some(self.leg_to(node, flow.paths.lengths[node], point))
    }

    fn node_in_sight(&self, flow: &Flow, point: Point, hints: [usize; 4]) -> Option<usize> {
        let hint =
            hints.into_iter().find(|&node| node < self.graph.nodes.len() && self.sees(point, node));
        let mut node = hint.or_else(|| self.best_node(flow, point))?;
        while let Some(next) = flow.paths.next[node].filter(|&next| self.sees(point, next)) {
            node = next;
        }
        Some(node)
    }

    #[inline(always)]
    fn leg_to(&self, node: usize, rest: f64, from: Point) -> Leg {
        let node = &self.graph.nodes[node];
        let Some(fence) = node.gate.map(|fence| &self.barriers.fences[fence]) else {
            return Leg { end: node.at, rest, aim: node.at, away: node.outward };
        };
        let away = fence.normal * fence.side(from);
        let beyond = fence.gate().map_or(0.0, |(_, width)| (BEYOND * self.unit).min(width / 4.0));
        Leg { end: node.at, rest, aim: node.at - away * beyond, away }
    }

    /// Straight over an open edge of the goal, from a point that may be in a gate.
    fn straight_leg(&self, point: Point, leaving: bool, gate: Option<usize>) -> Option<Leg> {
        let leg = |(end, onward): (Point, Point)| {
            let over = end + onward * (1e-3 * self.unit);
            let is_open = self.barriers.is_free(over)
                && !self.barriers.separate_but_for([gate, None], point, over);
            is_open.then(|| Leg {
                end,
                rest: 0.0,
                aim: end + onward * (BEYOND * self.unit),
                away: Point::ZERO,
            })
        };
        match (self.goal.is_open(), leaving) {
            (false, _) => None,
            (true, false) => {
                let end = self.goal.core.nearest(point);
                leg((end, (self.goal.centre - end).unit()))
            }
            (true, true) => {
                let legs = self.goal.region.exits(point).into_iter().filter_map(leg);
                legs.min_by(|a, b| a.end.distance(point).total_cmp(&b.end.distance(point)))
            }
        }
    }

    fn flow(&self, leaving: bool) -> Flow {
        let remaining = self.graph.nodes.iter().map(|node| {
            let is_there = match leaving {
                true => !self.goal.region.contains(node.at),
                false => self.goal.core.encloses(node.at),
            };
            if is_there || node.gate.is_some_and(|fence| self.is_entrance(fence)) {
                return 0.0;
            }
            let leg = self.straight_leg(node.at, leaving, node.gate);
            leg.map_or(f64::INFINITY, |leg| leg.end.distance(node.at))
        });
        let cells = if self.graph.nodes.len() > FEW_NODES { (GRID + 1).pow(2) } else { 0 };
        let hints = (0..cells).map(|_| AtomicU16::new(UNKNOWN)).collect();
        let paths = self.graph.paths(remaining.collect());
        let mut nearest_first = Vec::from_iter(0..paths.lengths.len());
        nearest_first.sort_by(|&a, &b| paths.lengths[a].total_cmp(&paths.lengths[b]));
        Flow { paths, nearest_first, cell: (self.bounds[1] - self.bounds[0]) / GRID as f64, hints }
    }

    /// Whether a sheep at `point` has a way into the goal, or out of it if `leaving`. No hint is trusted.
    pub fn has_way(&self, point: Point, leaving: bool) -> bool {
        let flow = || self.flows[usize::from(leaving)].get_or_init(|| self.flow(leaving));
        self.has_one_way
            || self.goal.region.contains(point) != leaving
            || self.straight_leg(point, leaving, None).is_some()
            || self.best_node(flow(), point).is_some()
    }

    pub(super) fn sees(&self, point: Point, node: usize) -> bool {
        let node = &self.graph.nodes[node];
        !self.barriers.separate_but_for([node.gate, None], point, node.at)
    }

    /// The nodes to head for from the corners of the cell that holds `point`. Where they agree, the cell does too.
    /// The number of nodes stands for none.
    #[inline(always)]
    fn hints(&self, flow: &Flow, point: Point, leaving: bool) -> Option<[usize; 4]> {
        let (offset, lines) = (point - self.bounds[0], 0.0..=GRID as f64);
        let (x, y) = (offset.x / flow.cell.x, offset.y / flow.cell.y);
        if flow.hints.is_empty() || !(lines.contains(&x) && lines.contains(&y)) {
            return None;
        }
        let line = |at: f64| (at as i32 as usize).min(GRID - 1);
        let hint = |corner: usize| match flow.hints[corner].load(Ordering::Relaxed) {
            UNKNOWN => self.find_hint(flow, corner, leaving),
            node => node.into(),
        };
        let first = line(y) * (GRID + 1) + line(x);
        Some([hint(first), hint(first + 1), hint(first + GRID + 1), hint(first + GRID + 2)])
    }

    #[cold]
    fn find_hint(&self, flow: &Flow, corner: usize, leaving: bool) -> usize {
        let (x, y) = ((corner % (GRID + 1)) as f64, (corner / (GRID + 1)) as f64);
        let at = self.bounds[0] + Point::new(x * flow.cell.x, y * flow.cell.y);
        let is_straight =
            self.barriers.margin > 0.0 && self.straight_leg(at, leaving, None).is_some();
        let best = (self.barriers.is_free(at) && !is_straight).then(|| self.best_node(flow, at));
        let node = best.flatten().unwrap_or(self.graph.nodes.len());
        flow.hints[corner].store(node as u16, Ordering::Relaxed);
        node
    }

    fn best_node(&self, flow: &Flow, point: Point) -> Option<usize> {
        let mut best = (f64::INFINITY, None);
        // Nodes near the goal come first, since one of those in sight rules most others out.
        for &index in &flow.nearest_first {
            let (node, rest) = (&self.graph.nodes[index], flow.paths.lengths[index]);
            if rest >= best.0 {
                break;
            }
            let length = point.distance(node.at) + rest;
            if length < best.0 && self.sees(point, index) {
                best = (length, Some(index));
            }
        }
        best.1
    }
}
