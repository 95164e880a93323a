//! Where the sheep that a dog has not found may be, and where it should look next.

use serde::{Deserialize, Serialize};

use super::sighting::Sighting;
use crate::game::field::Field;
use crate::game::knowledge::SearchPlace;
use crate::geometry::point::Point;
use crate::world::body::Body;
use crate::world::configuration::Task;

/// The cells along the longer side.
const CELLS: std::ops::RangeInclusive<f64> = 12.0..=64.0;
/// An open field's map reaches this many standard deviations of a whole game's wandering beyond its contents.
const REACH: f64 = 1.5;
/// What a sheep outside the dog's own sector counts for, and one in the goal of the advanced task.
const ELSEWHERE: f32 = 0.3;
const IN_GOAL: f32 = 0.05;
/// Looks at the map between steps of its diffusion.
const LOOKS_PER_DIFFUSION: u32 = 8;
/// What each cell regains in such a step. When all has been searched, the stalest cells have the most.
const REGROWTH: f32 = 1e-7;
/// A place is worth its sheep over its distance plus this many sights.
const OVERHEAD: f64 = 1.5;
/// A buried sheep counts for this many others, since it never comes out by itself.
const BUILDING_WEIGHT: f64 = 3.0;
/// Multiples of this spread evenly over 0 to 1, so any run of ids has sectors all round.
pub const GOLDEN: f64 = 0.618_033_988_749_895;

/// The expected number of unseen sheep in each cell of a grid: a probability hypothesis density (Mahler, 2003).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SearchMap {
    corner: Point,
    cell: f64,
    columns: usize,
    density: Vec<f32>,
    /// What a sheep in each cell counts for, which is 0 where none needs finding.
    weights: Vec<f32>,
    sight: f64,
    earshot: f64,
    speed: f64,
    /// The ticks between looks, and the part of a cell's density that passes to each neighbour in a diffusion.
    interval: u32,
    diffusion: f32,
    place: Option<SearchPlace>,
    /// Where cries were reported that the dog has yet to hear itself.
    pub reported: Vec<Point>,
    /// The buildings, each with the buried sheep expected there.
    buildings: Vec<(Point, f32)>,
    /// The length by which the dog has closed in on its places.
    pub progress: f64,
}

impl SearchMap {
    /// There is none for a dog that can never miss a sheep.
    pub fn new(field: &Field, dog: usize) -> Option<Self> {
        let (body, geometry, minds) =
            (field.body(dog), field.geometry(), &field.instance().rules.minds);
        let hearing =
            if field.instance().minds.script.everyone_cries() { body.hearing } else { 0.0 };
        let to_buried = hearing.max(Sighting::BURIED_SEEN * minds.reach);
        // Where the buried are in buildings, a dog listens at those, and looks everywhere else.
        let is_housed =
            minds.housed > 2.0 * minds.buried && !field.instance().rules.field.buildings.is_empty();
        let must_listen = minds.buried > 0.0 && !(is_housed && body.is_short_sighted());
        let sight = if must_listen { body.sight.min(to_buried) } else { body.sight };
        if sight >= Body::NO_LIMIT {
            return None;
        }
        let restlessness = field.instance().restlessness();
        let [least, most] = geometry.bounds;
        let margin = match geometry.barriers.walls {
            Some(_) => 0.0,
            None => (REACH * restlessness * f64::from(field.world().max_ticks()).sqrt())
                .max(least.distance(most) / 8.0),
        };
        let (corner, size) =
            (least - Point::new(margin, margin), most - least + Point::new(margin, margin) * 2.0);
        let side = size.x.max(size.y);
        let cell = side / (2.0 * side / sight).ceil().clamp(*CELLS.start(), *CELLS.end());
        let [columns, rows] =
            [size.x, size.y].map(|length| ((length / cell - 1e-9).ceil() as usize).max(1));
        let interval = (cell / 2.0 / body.speed).clamp(1.0, 1e3) as u32;
        let variance = restlessness.powi(2) * f64::from(interval * LOOKS_PER_DIFFUSION);
        let mut map = Self {
            corner,
            cell,
            columns,
            density: vec![0.0; columns * rows],
            weights: Vec::new(),
            sight,
            earshot: to_buried.min(sight),
            speed: body.speed,
            interval,
            diffusion: (variance / (2.0 * cell * cell)).min(0.2) as f32,
            place: None,
            reported: Vec::new(),
            buildings: Vec::new(),
            progress: 0.0,
        };
        map.weights = (0..columns * rows).map(|index| weight(field, map.centre(index))).collect();
        map.expect_at_start(field);
        map.favour_own_sector(field, dog);
        Some(map)
    }

    fn centre(&self, index: usize) -> Point {
        let (column, row) = (index % self.columns, index / self.columns);
        self.corner + Point::new(column as f64 + 0.5, row as f64 + 0.5) * self.cell
    }

    /// The cells whose centres are within `radius` of `point`.
    fn around(&self, point: Point, radius: f64) -> impl Iterator<Item = usize> + Clone + use<> {
        let (at, reach, columns) =
            ((point - self.corner) / self.cell, radius / self.cell, self.columns);
        let span = |middle: f64, count: usize| {
            (middle - reach) as usize..((middle + reach + 1.0) as usize).min(count)
        };
        let (across, down) = (span(at.x, columns), span(at.y, self.density.len() / columns));
        let cells = down.flat_map(move |row| across.clone().map(move |column| (column, row)));
        let offset = move |column, row| Point::new(column as f64 + 0.5, row as f64 + 0.5) - at;
        let near = cells.filter(move |&(x, y)| offset(x, y).dot(offset(x, y)) <= reach * reach);
        near.map(move |(column, row)| row * columns + column)
    }

    fn expect_at_start(&mut self, field: &Field) {
        let start = field.instance().rules.sheep.start.shape();
        let may_hold = |&index: &usize| {
            self.weights[index] > 0.0 && start.distance(self.centre(index)) <= self.cell / 2.0
        };
        let cells: Vec<_> = (0..self.density.len()).filter(may_hold).collect();
        for &index in &cells {
            self.density[index] = field.sheep().len() as f32 / cells.len() as f32;
        }
        // Buried sheep stay where they start, which is mostly in buildings.
        let rules = &field.instance().rules;
        let buried = rules.minds.buried * field.sheep().len() as f64;
        let buildings =
            rules.field.buildings.iter().filter(|_| buried > 0.0 && rules.minds.housed > 0.0);
        let each = (BUILDING_WEIGHT * buried / rules.field.buildings.len() as f64) as f32;
        self.buildings = buildings.map(|it| (it.centre(), each)).collect();
    }

    /// Splits the ground by angle around the goal into sectors with equal shares of the start, one for each id.
    fn favour_own_sector(&mut self, field: &Field, dog: usize) {
        let (chart, dogs) = (field.geometry().chart, field.dogs().len());
        let bearing = |index| {
            let offset = chart.turn(self.centre(index) - chart.origin);
            let sine = offset.y / (offset.x.abs() + offset.y.abs()).max(f64::MIN_POSITIVE);
            if offset.x < 0.0 { 2.0 * sine.signum() - sine } else { sine }
        };
        let bearings: Vec<_> = (0..self.density.len()).map(bearing).collect();
        let mut at_start: Vec<_> =
            bearings.iter().zip(&self.density).filter(|it| *it.1 > 0.0).map(|it| *it.0).collect();
        at_start.sort_unstable_by(f64::total_cmp);
        let turn = |dog: usize| (dog as f64 * GOLDEN).fract();
        let sector = (0..dogs).filter(|&other| turn(other) < turn(dog)).count();
        let edge = |sector: usize| match sector {
            0 => f64::NEG_INFINITY,
            _ => at_start.get(sector * at_start.len() / dogs).copied().unwrap_or(f64::INFINITY),
        };
        let own = edge(sector)..=edge(sector + 1);
        for (weight, bearing) in self.weights.iter_mut().zip(&bearings) {
            *weight *= if own.contains(bearing) { 1.0 } else { ELSEWHERE };
        }
    }

    /// Adds a sheep that is no longer at `point`. The less it could have wandered, the likelier that a team-mate took it.
    pub fn suspect(&mut self, point: Point, uncertainty: f64) {
        let chance = 0.05 + uncertainty / (uncertainty + 0.2 * self.sight);
        let cells = self.around(point, 1.2 * self.sight + self.cell);
        let share = (chance / cells.clone().count() as f64) as f32;
        cells.for_each(|index| self.density[index] += share);
    }

    /// The radius within which a cell counts as searched.
    fn searched(&self) -> f64 {
        (self.sight - self.cell / 2.0).max(self.sight / 2.0)
    }

    /// Takes in one tick with the dog at `here`, and gives the place to search if one is `wanted`.
    pub fn update(&mut self, here: Point, tick: u32, wanted: bool) -> Option<SearchPlace> {
        let searched = self.searched();
        if let Some(place) = &mut self.place {
            let distance = here.distance(place.at);
            self.progress += (place.closest - distance).max(0.0);
            // A dog that turned away to herd is not asked to make all of that good again.
            place.closest = place.closest.clamp(distance - self.sight, distance);
        }
        let is_heard = |at: Point| here.distance(at) <= self.earshot / 2.0;
        self.reported.retain(|&at| !is_heard(at));
        // A building that was listened at is worth another visit only when all else has been searched.
        for (at, expected) in &mut self.buildings {
            *expected = if is_heard(*at) { 0.0 } else { *expected + REGROWTH };
        }
        let is_building = |at: Point| self.buildings.iter().any(|(building, _)| *building == at);
        let is_reached =
            |at: Point| if is_building(at) { is_heard(at) } else { here.distance(at) <= searched };
        let is_done = self.place.is_some_and(|place| match place.is_reported {
            true => !self.reported.contains(&place.at),
            false => tick >= place.deadline || is_reached(place.at) || !self.reported.is_empty(),
        });
        if tick.is_multiple_of(self.interval * LOOKS_PER_DIFFUSION) {
            self.diffuse();
        }
        let is_due = tick.is_multiple_of(self.interval);
        if is_due || is_done {
            self.around(here, searched).for_each(|index| self.density[index] = 0.0);
        }
        if !wanted {
            self.place = None;
        } else if is_done || (is_due && self.place.is_none()) {
            self.place = self.best_place(here, tick);
        }
        self.place
    }

    fn diffuse(&mut self) {
        let (before, columns) = (self.density.clone(), self.columns);
        for (index, (density, &weight)) in self.density.iter_mut().zip(&self.weights).enumerate() {
            let column = index % columns;
            let left = (column > 0).then(|| index - 1);
            let right = (column + 1 < columns).then_some(index + 1);
            let neighbours = [left, right, index.checked_sub(columns), Some(index + columns)];
            let inflow = |other: Option<usize>| Some(before.get(other?)? - before[index]);
            let flow: f32 = neighbours.into_iter().filter_map(inflow).sum();
            *density = if weight > 0.0 { *density + self.diffusion * flow + REGROWTH } else { 0.0 };
        }
    }

    fn best_place(&self, here: Point, tick: u32) -> Option<SearchPlace> {
        let place = |at: Point, worth: f32, is_reported: bool| {
            let closest = here.distance(at);
            let deadline = tick.saturating_add((2.0 * (closest + self.sight) / self.speed) as u32);
            SearchPlace { at, worth, is_reported, deadline, closest }
        };
        if let Some(&at) =
            self.reported.iter().min_by(|a, b| here.distance(**a).total_cmp(&here.distance(**b)))
        {
            return Some(place(at, 1.0, true));
        }
        let worths = self.sums_around();
        let mut best = (0.0, None);
        for (index, &worth) in worths.iter().enumerate() {
            let could_win = f64::from(worth) > best.0 * OVERHEAD * self.sight;
            if could_win && self.density[index] * self.weights[index] > 0.0 {
                let distance = here.distance(self.centre(index));
                let rate = f64::from(worth) / (distance + OVERHEAD * self.sight);
                if rate > best.0 && distance > self.searched() {
                    best = (rate, Some((self.centre(index), worth)));
                }
            }
        }
        for &(at, expected) in &self.buildings {
            let Some(index) = self.around(at, self.cell).next() else { continue };
            let worth = worths[index] + expected * self.weights[index].max(ELSEWHERE);
            let rate = f64::from(worth) / (here.distance(at) + OVERHEAD * self.sight);
            if rate > best.0 && expected > worths[index] * ELSEWHERE {
                best = (rate, Some((at, worth)));
            }
        }
        best.1.map(|(at, worth)| place(at, worth, false))
    }

    /// By cell: the weighted density in a square that a dog there would see, from a summed-area table.
    fn sums_around(&self) -> Vec<f32> {
        let (columns, rows) = (self.columns, self.density.len() / self.columns);
        let mut table = vec![0.0_f64; (columns + 1) * (rows + 1)];
        let at = |column: usize, row: usize| row * (columns + 1) + column;
        for row in 0..rows {
            let mut in_row = 0.0;
            for column in 0..columns {
                let index = row * columns + column;
                in_row += f64::from(self.density[index] * self.weights[index]);
                table[at(column + 1, row + 1)] = table[at(column + 1, row)] + in_row;
            }
        }
        let reach = (0.75 * self.sight / self.cell).min(*CELLS.end()) as usize;
        let mut sums = Vec::with_capacity(self.density.len());
        for row in 0..rows {
            let (top, bottom) = (row.saturating_sub(reach), (row + reach + 1).min(rows));
            sums.extend((0..columns).map(|column| {
                let (left, right) =
                    (column.saturating_sub(reach), (column + reach + 1).min(columns));
                let (outer, inner) = (
                    table[at(right, bottom)] + table[at(left, top)],
                    table[at(left, bottom)] + table[at(right, top)],
                );
                (outer - inner) as f32
            }));
        }
        sums
    }
}

/// What a sheep near `at` would count for.
fn weight(field: &Field, at: Point) -> f32 {
    let geometry = field.geometry();
    if geometry.goal.region.contains(at) {
        return if field.task() == Task::Basic { 0.0 } else { IN_GOAL };
    }
    let at = geometry.barriers.confined(at);
    let has_way = || geometry.has_one_way || geometry.route(at, false).is_some();
    f32::from(geometry.barriers.is_free(at) && has_way())
}
