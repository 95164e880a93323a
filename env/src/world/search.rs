//! The ground that a dog searches for the sheep that it has not found.

use sheepdog_runtime::search::{Cell, SearchArea};

use super::body::Body;
use super::instance::Instance;
use crate::geometry::point::Point;

/// A buried sheep is seen from this many times the reach of digging.
pub const BURIED_SEEN: f64 = 2.0;
/// Among obstacles that hide sheep, a dog counts on seeing at most this part of the diagonal.
const OCCLUDED: f64 = 0.2;
/// The cells along the longer side.
const CELLS: [f64; 2] = [12.0, 64.0];
/// An open field's map reaches this many standard deviations of a whole game's wandering beyond its contents.
const REACH: f64 = 1.5;

impl Instance {
    /// For a dog that reckons with the sheep of `told`. There is none for one that can never miss a sheep.
    pub(crate) fn search_area(
        &self,
        body: &Body,
        told: &Self,
        max_ticks: u32,
    ) -> Option<SearchArea> {
        let (geometry, minds, buildings) =
            (&self.geometry, &told.rules.minds, &self.rules.field.buildings);
        let restlessness = told.restlessness();
        let hearing = if self.minds.script.everyone_cries() { body.hearing } else { 0.0 };
        let to_buried = hearing.max(BURIED_SEEN * minds.reach);
        // Where the buried are in buildings, a dog listens at those, and looks everywhere else.
        let is_housed = minds.housed > 2.0 * minds.buried && !buildings.is_empty();
        let must_listen = minds.buried > 0.0 && !(is_housed && body.is_short_sighted());
        let sight = if must_listen { body.sight.min(to_buried) } else { body.sight };
        let [least, most] = geometry.bounds;
        let sight = if body.occluded { sight.min(OCCLUDED * least.distance(most)) } else { sight };
        if sight >= Body::NO_LIMIT {
            return None;
        }
        let margin = match geometry.barriers.walls {
            Some(_) => 0.0,
            None => {
                (REACH * restlessness * f64::from(max_ticks).sqrt()).max(least.distance(most) / 8.0)
            }
        };
        let (corner, size) =
            (least - Point::new(margin, margin), most - least + Point::new(margin, margin) * 2.0);
        let side = size.x.max(size.y);
        let cell = side / (2.0 * side / sight).ceil().clamp(CELLS[0], CELLS[1]);
        let [columns, rows] =
            [size.x, size.y].map(|length| ((length / cell - 1e-9).ceil() as usize).max(1));
        let start = self.rules.sheep.start.shape();
        let cells = (0..columns * rows).map(|index| {
            let at = corner
                + Point::new((index % columns) as f64 + 0.5, (index / columns) as f64 + 0.5) * cell;
            (self.cell(at), start.distance(at) <= cell / 2.0)
        });
        // Buried sheep stay where they start, which is mostly in buildings.
        let buildings = buildings.iter().filter(|_| minds.buried > 0.0 && minds.housed > 0.0);
        Some(SearchArea {
            corner,
            cell,
            columns,
            cells: cells.collect(),
            chart: geometry.chart,
            sight,
            earshot: to_buried.min(sight),
            speed: body.speed,
            restlessness,
            buildings: buildings.map(|it| it.centre()).collect(),
            buried: minds.buried,
        })
    }

    fn cell(&self, at: Point) -> Cell {
        let geometry = &self.geometry;
        if geometry.goal.region.contains(at) {
            return Cell::Goal;
        }
        let at = geometry.barriers.confined(at);
        let has_way = || {
            geometry.has_one_way || geometry.route(geometry.outside_keep_out(at), false).is_some()
        };
        if self.sheep_barriers().is_free(at) && has_way() { Cell::Open } else { Cell::Closed }
    }
}
