//! The goal's region, and where its edge can be crossed without a gate.

use super::barriers::Barriers;
use super::point::Point;
use super::shape::{SIDES, Shape};

/// The most points at which each side, or each quarter of a circle, is probed.
const MOST_PROBES: usize = 128;
/// How many of a side's open points are offered as ways in and out.
const WAYS_PER_SIDE: usize = 2;

/// Where sheep have to go.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Goal {
    /// It runs on through any wall that it touches, so that a sheep on that wall is well inside.
    pub region: Shape,
    /// The part where a sheep needs no more herding: the region, less a margin along open edges.
    pub core: Shape,
    /// Its middle, within the walls.
    pub centre: Point,
    /// Points on open edges, each with its outward direction.
    pub openings: Vec<(Point, Point)>,
}

impl Goal {
    /// The goal of that `shape`, whose core is `margin` inside its open edges.
    pub fn new(shape: Shape, barriers: &Barriers, unit: f64, margin: f64) -> Self {
        let [least, most] = shape.bounds().map(|corner| barriers.confined(corner));
        let shape = shape.cut_to([least, most]);
        let is_open = |&(at, out): &(Point, Point)| {
            let (inside, outside) = (at - out * barriers.skin, at + out * barriers.skin);
            barriers.is_free(inside)
                && barriers.is_free(outside)
                && !barriers.separate(inside, outside)
        };
        let open = SIDES.map(|side| probes(&shape, side, unit).filter(is_open).collect::<Vec<_>>());
        let margin = if open.iter().all(Vec::is_empty) {
            0.0
        } else {
            margin.min((most.x - least.x).min(most.y - least.y) / 4.0)
        };
        let inset = open.each_ref().map(|side| if side.is_empty() { 0.0 } else { margin });
        let walls = barriers.walls.map(|[low, high]| [low.x, low.y, high.x, high.y]);
        let (region, core) =
            (shape.inset([0.0; 4], walls, is_open), shape.inset(inset, walls, is_open));
        let spaced = |side: &Vec<(Point, Point)>| {
            let stride = side.len().div_ceil(WAYS_PER_SIDE).max(1);
            side.iter().copied().skip(stride / 2).step_by(stride).collect::<Vec<_>>()
        };
        let centre = barriers.confined(shape.centre());
        Self { region, core, centre, openings: open.iter().flat_map(spaced).collect() }
    }

    /// Whether its edge can be crossed anywhere but at a gate.
    pub fn is_open(&self) -> bool {
        !self.openings.is_empty()
    }
}

/// Points about a unit apart on the part of the edge that faces `side`, with their outward directions.
fn probes(shape: &Shape, side: Point, unit: f64) -> impl Iterator<Item = (Point, Point)> {
    let [least, most] = shape.bounds();
    let (half, along) = ((most - least) / 2.0, side.perpendicular());
    let count = ((2.0 * half.dot(along).abs() / unit) as usize).clamp(4, MOST_PROBES);
    (0..count).map(move |index| shape.edge(side, (2 * index + 1) as f64 / count as f64 - 1.0))
}
