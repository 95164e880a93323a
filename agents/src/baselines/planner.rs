//! `planner`: one plan for the team, made on a coarse grid. Each dog works the same plan out.

use std::collections::BTreeMap;

use sheepdog_env::{Field, Generator, Point};

use super::drive::Driver;
use super::roster::{Place, Roster, Stray, best_by, same_side};
use super::tree::merge_inward;
use crate::{Dog, Intent};

/// The side of a cell of the grid.
const CELL: f64 = 3.0;
/// Ticks between plans.
const RENEWAL: u32 = 6;
/// Ticks to gather a cell, times the root of its count.
const HANDLING: f64 = 2.0;
/// Ticks for each metre to a cell that is merged in, on top of the longer way round.
const PER_LINK: f64 = 0.5;
/// The weights of a dog's delay and of its metres from the cell, against 1 for its ticks so far.
const DELAY_WEIGHT: f64 = 0.94;
const DISTANCE_WEIGHT: f64 = 0.32;
/// The head start, in ticks, of the dog that had the cell in the last plan.
const LOYALTY: f64 = 5.0;

pub struct Planner;

#[derive(Default)]
pub struct Plan {
    roster: Roster,
    /// By sheep: the dog that is to bring it in.
    owners: Vec<Option<usize>>,
    age: u32,
}

/// The strays in one cell of the grid.
struct Cell<'a> {
    centre: Place,
    strays: Vec<&'a Stray>,
}

/// The cells given to one dog so far, and the ticks that it would need for them.
#[derive(Clone, Default)]
struct Round {
    centres: Vec<Place>,
    ticks: f64,
}

impl Dog for Planner {
    type Shared = Plan;
    type Memory = Generator;

    fn memory(&self, random: Generator) -> Generator {
        random
    }

    fn survey(&self, field: &Field, plan: &mut Plan) {
        plan.roster.survey(field);
        plan.owners.resize(field.sheep().len(), None);
        plan.age += 1;
        let has_orphan = plan
            .roster
            .strays
            .iter()
            .any(|stray| plan.owners[stray.sheep].is_none_or(|dog| !field.is_at_work(dog)));
        if has_orphan || plan.age >= RENEWAL * field.instance().action_repeat() {
            plan.renew(field);
        }
    }

    fn decide(&self, field: &Field, plan: &Plan, dog: usize, random: &mut Generator) -> Intent {
        let Plan { roster, owners, .. } = plan;
        let own = roster.strays.iter().filter(|stray| owners[stray.sheep] == Some(dog));
        let driver = Driver { field, roster, dog, random };
        if own.clone().next().is_none() {
            return match roster.unattended(field, dog) {
                Some(stray) => merge_inward(driver, std::iter::once(stray)),
                None => driver.stand_by(),
            };
        }
        merge_inward(driver, own)
    }
}

impl Plan {
    /// Gives each cell, farthest first, to the dog that it would delay least and leave done soonest.
    fn renew(&mut self, field: &Field) {
        let mut rounds = vec![Round::default(); field.dogs().len()];
        let mut owners = vec![None; self.owners.len()];
        for Cell { centre, strays } in cells(field, &self.roster) {
            let handling = HANDLING * (strays.len() as f64).sqrt();
            let extra: Vec<_> = rounds
                .iter()
                .zip(&self.roster.dogs)
                .map(|(round, &dog)| round.extra_ticks(field, dog, centre) + handling)
                .collect();
            let cost = |&dog: &usize| {
                let kept = if self.owners[strays[0].sheep] == Some(dog) { LOYALTY } else { 0.0 };
                let near = self.roster.dogs[dog].path_to(centre) * DISTANCE_WEIGHT;
                rounds[dog].ticks + extra[dog] * DELAY_WEIGHT - kept + near
            };
            let dog = best_by(field.dogs_at_work(), |dog| -cost(dog)).unwrap_or(0);
            rounds[dog].ticks += extra[dog];
            rounds[dog].centres.push(centre);
            strays.iter().for_each(|stray| owners[stray.sheep] = Some(dog));
        }
        (self.owners, self.age) = (owners, 0);
    }
}

impl Round {
    /// A first cell costs the run out and the drive back. A later one costs the detour to merge it.
    fn extra_ticks(&self, field: &Field, dog: Place, cell: Place) -> f64 {
        let near = self.centres.iter().filter(|it| same_side(field, it.position, cell.position));
        let detours = near.map(|centre| {
            let link = centre.position.distance(cell.position);
            PER_LINK * link + (link + cell.to_gate - centre.to_gate)
        });
        let start = if self.centres.is_empty() { dog } else { Place::hub(field) };
        let dog_pace = field.instance().bodies[0].speed / field.instance().sheep_speed();
        detours.fold(start.path_to(cell) / dog_pace + cell.to_gate, f64::min)
    }
}

/// The occupied cells, farthest from the gate first.
fn cells<'a>(field: &Field, roster: &'a Roster) -> Vec<Cell<'a>> {
    let mut grid: BTreeMap<[i32; 2], Vec<&Stray>> = BTreeMap::new();
    for stray in &roster.strays {
        let offset = (stray.position - Place::hub(field).position) / CELL;
        grid.entry([offset.x, offset.y].map(|along| along.floor() as i32)).or_default().push(stray);
    }
    let centre = |strays: &[&Stray]| {
        strays.iter().fold(Point::ZERO, |sum, stray| sum + stray.position) / strays.len() as f64
    };
    let mut cells: Vec<_> = grid
        .into_values()
        .map(|strays| Cell { centre: Place::at(field, centre(&strays)), strays })
        .collect();
    cells.sort_by(|a, b| b.centre.to_gate.total_cmp(&a.centre.to_gate));
    cells
}
