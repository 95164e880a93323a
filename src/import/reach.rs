//! Ground from which no sheep can reach the goal.

use anyhow::{Result, ensure};
use geo::{Area, BooleanOps, Buffer, InteriorPoint, Intersects, MultiPolygon};
use sheepdog_env::{Point, Shape};

use super::field::Field;
use super::shapes::{coord, place};

/// Half the narrowest gap that counts as a way, in metres.
pub const HALF_GAP: f64 = 0.06;
/// Smaller parts, in square metres, are not worth a word. Nor are more than the second number of them.
const NAMED: (f64, usize) = (25.0, 5);

/// A line for each such part, given the label and the ground of each barrier. Fails if that is all the ground outside the goal.
pub fn shut_off(
    field: &Field,
    goal: &Shape,
    barriers: &[(&str, MultiPolygon)],
) -> Result<Vec<String>> {
    let goal = geo::Polygon::new(goal.outline().into_iter().map(coord).collect(), Vec::new());
    let free = field.ground.difference(&geo::unary_union(barriers.iter().map(|it| &it.1)));
    let leads_in = |part: &geo::Polygon| {
        part.intersection(&goal).unsigned_area() > 0.02 * goal.unsigned_area()
    };
    let (open, mut shut): (Vec<_>, Vec<_>) = free.into_iter().partition(leads_in);
    shut.retain(|it| it.unsigned_area() >= NAMED.0);
    shut.sort_by(|a, b| b.unsigned_area().total_cmp(&a.unsigned_area()));
    let open = MultiPolygon::new(open);
    let line = |part: &geo::Polygon| {
        let (middle, rim) = (part.interior_point()?, part.buffer(HALF_GAP));
        let around = Vec::from_iter(barriers.iter().filter(|it| it.1.intersects(&rim)));
        let rim = open.buffer(HALF_GAP);
        let between =
            Vec::from_iter(around.iter().filter(|it| it.1.intersects(&rim)).map(|it| it.0));
        let names =
            if between.is_empty() { around.iter().map(|it| it.0).collect() } else { between };
        Some(format!(
            "{:.3} ha around {} are shut off from the goal by {:.200}",
            part.unsigned_area() / 1e4,
            place(Point::new(middle.x(), middle.y()), field.anchor),
            names.join(", ")
        ))
    };
    let lines = Vec::from_iter(shut.iter().take(NAMED.1).filter_map(line));
    let advice = "Draw a point with the role gate on a fence to open it";
    if let Some(first) = lines.first() {
        let pasture = open.difference(&goal.buffer(1.0)).unsigned_area();
        ensure!(
            pasture >= NAMED.0,
            "{first}, which leaves no ground for sheep. {advice}, or give a feature the role ignore"
        );
    }
    let more =
        shut.len().checked_sub(NAMED.1 + 1).map(|it| format!("So are {} smaller parts.", it + 1));
    Ok(lines
        .iter()
        .map(|it| format!("{it}, so no sheep starts there. {advice}."))
        .chain(more)
        .collect())
}
