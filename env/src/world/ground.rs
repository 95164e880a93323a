//! The barriers that a world's keys describe.

use super::rules::Rules;
use crate::geometry::barriers::Barriers;
use crate::geometry::fence::Fence;
use crate::geometry::point::Point;
use crate::geometry::shape::Shape;

/// A gate wider than this many units is an open gap, which sheep need not take in the middle.
const WIDEST_GATE: f64 = 6.0;
/// Anything within this many units of a gate stands in it.
const IN_GATE: f64 = 1e-3;

pub fn barriers(rules: &Rules, unit: f64) -> Barriers {
    let walls = rules.walls().map(Shape::around);
    let (mut fences, mut rails) = (Vec::new(), Vec::new());
    for it in &rules.field.fences {
        let fence = Fence::new(it.from, it.to, it.gate, walls.as_ref());
        if !rails.contains(&fence.rails()) {
            rails.push(fence.rails());
            fences.push(fence);
        }
    }
    let mut barriers = Barriers::new(rules.walls(), fences, unit);
    barriers.add_obstacles(rules.field.obstacles.iter().chain(&rules.field.fires).cloned());
    barriers.boundary =
        rules.field.boundary.as_ref().and_then(Shape::to_polygon).map(Shape::Polygon);
    if barriers.is_intricate() {
        return barriers;
    }
    // Ways lead through the middle of a gate, so one that is wide or partly covered is taken as a gap between two fences.
    let parts = barriers.fences.iter().enumerate().flat_map(|(number, fence)| {
        let is_wide = fence.gate().is_some_and(|(_, width)| width > WIDEST_GATE * unit);
        let rail = |[from, to]: [Point; 2]| Fence::new(from, to, 0.0, walls.as_ref());
        match is_wide || barriers.crowd_gate(number, IN_GATE * unit) {
            true => fence.rails().into_iter().map(rail).collect(),
            false => vec![fence.clone()],
        }
    });
    barriers.fences = parts.collect();
    barriers.is_simple = true;
    barriers
}
