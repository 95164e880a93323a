//! Where the sheep that a dog has not found may be, and where it should look next.

use serde::{Deserialize, Serialize};

use crate::geometry::Chart;
use crate::geometry::point::Point;
use crate::geometry::shape::Shape;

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

/// A place to look for sheep.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchPlace {
    /// Where it is.
    pub at: Point,
    /// The sheep expected around it.
    pub worth: f32,
    /// Whether a sheep told of a cry there.
    pub is_reported: bool,
    /// The tick at which another is chosen.
    pub deadline: u32,
    /// How near the dog has come.
    pub closest: f64,
}

/// What a cell of the ground is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cell {
    /// No sheep there could be brought in.
    Closed,
    /// Any other, outside the goal.
    Open,
    /// In the goal.
    Goal,
}

/// The ground as one kind of dog searches it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SearchArea {
    /// The least corner of its grid.
    pub corner: Point,
    /// The side of a cell.
    pub cell: f64,
    /// The cells in a row.
    pub columns: usize,
    /// Row by row: what each is, and whether sheep may start there.
    pub cells: Vec<(Cell, bool)>,
    /// Dogs split the ground by angle in these axes.
    pub chart: Chart,
    /// How far the dog finds any sheep.
    pub sight: f64,
    /// How far it finds a buried one.
    pub earshot: f64,
    /// The dog's.
    pub speed: f64,
    /// The sheep's.
    pub restlessness: f64,
    /// Where sheep may be buried.
    pub buildings: Vec<Point>,
    /// The part of the flock that is.
    pub buried: f64,
}

impl SearchArea {
    /// The same ground with another `goal`, when sheep may be anywhere.
    pub fn with_goal(&self, goal: &Shape) -> Self {
        let cell = |(index, &(cell, _)): (usize, &(Cell, bool))| {
            let place = Point::new(
                (index % self.columns) as f64 + 0.5,
                (index / self.columns) as f64 + 0.5,
            );
            match cell {
                Cell::Closed => (cell, false),
                _ if goal.contains(self.corner + place * self.cell) => (Cell::Goal, true),
                _ => (Cell::Open, true),
            }
        };
        Self { cells: self.cells.iter().enumerate().map(cell).collect(), ..self.clone() }
    }
}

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
    /// For dog number `dog` of `dogs` and so many `sheep`. The goal is searched only if some are `white`.
    pub fn new(area: &SearchArea, [dog, dogs]: [usize; 2], sheep: usize, white: bool) -> Self {
        let SearchArea { corner, cell, columns, sight, earshot, speed, .. } = *area;
        let interval = (cell / 2.0 / speed).clamp(1.0, 1e3) as u32;
        let variance = area.restlessness.powi(2) * f64::from(interval * LOOKS_PER_DIFFUSION);
        let weight = |cell| match cell {
            Cell::Open => 1.0,
            Cell::Goal if white => IN_GOAL,
            _ => 0.0,
        };
        let may_hold = |&(cell, is_start): &(Cell, bool)| is_start && weight(cell) > 0.0;
        let share = sheep as f32 / area.cells.iter().filter(|it| may_hold(it)).count() as f32;
        let each =
            (BUILDING_WEIGHT * (area.buried * sheep as f64) / area.buildings.len() as f64) as f32;
        let mut map = Self {
            corner,
            cell,
            columns,
            density: area.cells.iter().map(|it| if may_hold(it) { share } else { 0.0 }).collect(),
            weights: area.cells.iter().map(|it| weight(it.0)).collect(),
            sight,
            earshot,
            speed,
            interval,
            diffusion: (variance / (2.0 * cell * cell)).min(0.2) as f32,
            place: None,
            reported: Vec::new(),
            buildings: area.buildings.iter().map(|&at| (at, each)).collect(),
            progress: 0.0,
        };
        map.favour_own_sector(area.chart, dog, dogs);
        map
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

    /// Splits the ground by angle around the goal into sectors with equal shares of the start, one for each id.
    fn favour_own_sector(&mut self, chart: Chart, dog: usize, dogs: usize) {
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
        let reach = (0.75 * self.sight / self.cell).min((columns + rows) as f64) as usize;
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
