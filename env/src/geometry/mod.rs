//! The ground of one game, as the simulator has it.

pub mod earth;
pub mod grid;
pub mod released;
pub mod route;

pub use sheepdog_runtime::geometry::{
    Chart, barriers, edges, fence, goal, graph, map, point, polygon, shape,
};

use self::barriers::Barriers;
use self::goal::Goal;
use self::graph::Graph;
use self::point::Point;
use self::shape::Shape;

/// The ground of one game.
#[derive(Debug)]
pub struct Geometry {
    /// What is in the way.
    pub barriers: Barriers,
    /// Where sheep have to go.
    pub goal: Goal,
    /// The length in which dogs measure.
    pub unit: f64,
    /// The walls, or a box around all that an open field holds.
    pub bounds: [Point; 2],
    /// The goal's own axes.
    pub chart: Chart,
    /// Whether every way between the goal and the rest leads through the chart's origin.
    pub has_one_entrance: bool,
    /// The chart at that entrance, which sheep with bodies have too, though their gate is only a gap.
    pub entrance: Option<Chart>,
    /// Whether nothing else is in the way either.
    pub has_one_way: bool,
    /// Whether the way into the goal is straight from everywhere.
    is_in_plain_view: bool,
    graph: Graph,
    flows: route::Flows,
}

/// Nobody can be placed or seen more than this many units from the goal.
pub const RANGE: f64 = 1e7;

/// A connected part of the ground.
#[derive(Debug)]
pub struct Area {
    point: Point,
    nodes: Vec<usize>,
}

impl Geometry {
    /// Sheep come from about `home`, and are safe once they are `margin` inside an open edge.
    pub(crate) fn new(
        barriers: Barriers,
        goal: Shape,
        bounds: [Point; 2],
        home: Point,
        unit: f64,
        margin: f64,
    ) -> Self {
        let goal = Goal::new(goal, &barriers, unit, margin);
        let graph = Graph::around(&barriers, &goal, unit);
        let axis = Some((home - goal.centre).unit()).filter(|axis| *axis != Point::ZERO);
        let chart = Chart { origin: goal.centre, axis: axis.unwrap_or(Point::new(1.0, 0.0)) };
        let (has_one_entrance, has_one_way, flows) = Default::default();
        let is_in_plain_view = barriers.is_bare()
            && goal.is_open()
            && goal.core.polygon_corners() == 0
            && (barriers.walls.is_none() || goal.core.centre() == goal.centre);
        let mut geometry = Self {
            is_in_plain_view,
            barriers,
            goal,
            unit,
            bounds,
            chart,
            has_one_entrance,
            entrance: None,
            has_one_way,
            graph,
            flows,
        };
        geometry.face_entrance();
        geometry
    }

    fn face_entrance(&mut self) {
        let gates =
            self.graph.nodes.iter().filter(|it| it.gate.is_some_and(|at| self.is_entrance(at)));
        let entrances: Vec<_> = gates.collect();
        if let ([entrance], false) = (&entrances[..], self.goal.is_open()) {
            let leads_in =
                self.goal.region.contains(entrance.at + entrance.outward * (1e-3 * self.unit));
            self.chart = Chart {
                origin: entrance.at,
                axis: entrance.outward * if leads_in { -1.0 } else { 1.0 },
            };
            (self.has_one_entrance, self.entrance) = (true, Some(self.chart));
            self.has_one_way = self.barriers.obstacles.is_empty()
                && matches!(&self.barriers.fences[..], [it] if it.divides());
        }
    }

    /// Whether a fence's gate has the goal on just one side.
    fn is_entrance(&self, fence: usize) -> bool {
        let fence = &self.barriers.fences[fence];
        let is_inside = |at: Point, side: f64| {
            self.goal.region.contains(at + fence.normal * (side * 1e-3 * self.unit))
        };
        fence.gate().is_some_and(|(at, _)| is_inside(at, 1.0) != is_inside(at, -1.0))
    }

    /// -1 in the goal and 1 outside it, if every way between the two is through one entrance. Else 0.
    #[inline]
    pub fn side(&self, point: Point) -> f64 {
        let region = &self.goal.region;
        match self.has_one_entrance {
            true if !region.contains(point) => 1.0,
            true if region.encloses(point) => -1.0,
            _ => 0.0,
        }
    }

    /// Whether `point` is near enough for observations to tell where it is. False if it is not finite.
    pub fn is_in_range(&self, point: Point) -> bool {
        point.distance(self.chart.origin) <= RANGE * self.unit
    }

    /// All the ground that can be reached from `point`.
    pub(crate) fn area_of(&self, point: Point) -> Area {
        Area { point, nodes: self.graph.reached_from(&self.barriers, point) }
    }

    /// Whether `point` is in `area`.
    pub(crate) fn is_in(&self, area: &Area, point: Point) -> bool {
        self.has_one_way
            || self.barriers.is_clear(area.point, point)
            || area.nodes.iter().any(|&node| self.sees(point, node))
    }
}
