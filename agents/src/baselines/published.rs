//! `strombom2014`, `lama2024`, `kubo2022` and `farthest`: the papers' controllers, as published.
//!
//! All look at where the sheep are, and head straight for their targets, whatever is in the way.

use rand_distr::{Distribution, UnitCircle};
use sheepdog_env::{Field, Generator, Point};

use super::roster::best_by;
use crate::{Dog, Intent};

/// The weight of the random direction in the shepherd's step.
const NOISE: f64 = 0.3;
/// The part of the way to its target that a herder takes in one tick.
const GAIN: f64 = 0.15;

/// Strömbom et al., J. R. Soc. Interface 11, 20140719 (2014). Each dog of a team acts as if alone.
pub struct Strombom2014;

impl Dog for Strombom2014 {
    type Shared = ();
    type Memory = Generator;

    fn memory(&self, random: Generator) -> Generator {
        random
    }

    fn survey(&self, _: &Field, (): &mut ()) {}

    fn decide(&self, field: &Field, (): &(), dog: usize, random: &mut Generator) -> Intent {
        let (here, range) = (field.dogs()[dog], field.instance().model.crowd_radius());
        let known: Vec<_> = (0..field.configuration().sheep_to_move())
            .filter(|&it| !field.is_missing(it))
            .collect();
        let flock: Vec<_> = known.iter().map(|&sheep| field.sheep()[sheep]).collect();
        let (centre, count) = (Point::mean(&flock), flock.len() as f64);
        let farthest = best_by(0..flock.len(), |&sheep| flock[sheep].distance(centre));
        if let (None, Some(place)) = (farthest, field.place_to_search()) {
            return field.run_towards(dog, place).into();
        }
        let is_too_near = flock.iter().any(|sheep| sheep.distance(here) < 3.0 * range);
        let Some(farthest) = farthest.filter(|_| !is_too_near) else { return here.into() };

        let is_collected = flock[farthest].distance(centre) <= range * count.powf(2.0 / 3.0);
        let target = match is_collected {
            true => centre + (centre - field.geometry().goal.centre).unit() * range * count.sqrt(),
            false => flock[farthest] + (flock[farthest] - centre).unit() * range,
        };
        let noise = Point::from(Distribution::<[f64; 2]>::sample(&UnitCircle, random)) * NOISE;
        let step = ((target - here).unit() + noise).unit() * field.speed(dog);
        Intent::new(field.run_along(dog, step), (!is_collected).then_some(known[farthest]))
    }
}

/// Lama and di Bernardo, Phys. Rev. Research 6, L032012 (2024).
pub struct Lama2024;

impl Dog for Lama2024 {
    /// For each dog, the sheep in sight that is farthest from the goal's centre among those that it is the closest to.
    type Shared = Vec<Option<usize>>;
    type Memory = ();

    fn memory(&self, _: Generator) {}

    fn survey(&self, field: &Field, targets: &mut Vec<Option<usize>>) {
        let (dogs, sheep, centre) = (field.dogs(), field.sheep(), field.geometry().goal.centre);
        *targets = vec![None; dogs.len()];
        for (number, &at) in sheep[..field.configuration().sheep_to_move()].iter().enumerate() {
            if field.last_seen(number) != Some(0) {
                continue;
            }
            let closest =
                best_by(field.dogs_at_work(), |&dog| -(dogs[dog] - at).dot(dogs[dog] - at));
            let target = &mut targets[closest.unwrap_or(0)];
            if target.is_none_or(|other| at.distance(centre) > sheep[other].distance(centre)) {
                *target = Some(number);
            }
        }
    }

    fn decide(
        &self,
        field: &Field,
        targets: &Vec<Option<usize>>,
        dog: usize,
        (): &mut (),
    ) -> Intent {
        let (here, goal) = (field.dogs()[dog], &field.geometry().goal);
        let step = match targets[dog].map(|sheep| field.sheep()[sheep]) {
            // The paper's offset is half the fear radius, which is the unit.
            Some(sheep) => (sheep + (sheep - goal.centre).unit() * field.unit() - here) * GAIN,
            None if goal.region.contains(here) => Point::ZERO,
            None => (goal.centre - here).unit() * field.speed(dog),
        };
        Intent::new(field.run_along(dog, step), targets[dog])
    }
}

/// Both of the next two controllers sense this far, in their papers' lengths.
const SENSING: f64 = 60.0;

/// The mean push away from `others` within [`SENSING`], which falls with the square of a distance of at least `least`.
fn repulsion(here: Point, others: impl Iterator<Item = Point>, least: f64) -> Point {
    let offsets =
        others.map(|other| here - other).filter(|it| it.length() > 0.0 && it.length() < SENSING);
    let pushes = Vec::from_iter(offsets.map(|it| it.unit() / it.length().max(least).powi(2)));
    if pushes.is_empty() { Point::ZERO } else { Point::mean(&pushes) }
}

fn mates(field: &Field) -> impl Iterator<Item = Point> {
    field.dogs_at_work().map(|mate| field.dogs()[mate])
}

fn to_move(field: &Field) -> impl Iterator<Item = usize> {
    field.known_sheep().filter(|&sheep| field.task().must_cross(sheep))
}

/// Kubo et al., Artificial Life and Robotics 27, 416 (2022), with the time step of 0.05 and the sensing of HerdSim's port.
pub fn kubo2022(field: &Field, dog: usize) -> Intent {
    // Its sheep move first.
    let (here, goal, sheep) = (field.dogs()[dog], field.geometry().goal.centre, field.next_sheep());
    let target = best_by(to_move(field).filter(|&it| sheep[it].distance(here) < SENSING), |&it| {
        sheep[it].distance(goal)
    });
    let velocity = match target.map(|it| sheep[it]) {
        Some(at) => {
            (at - here).unit() * 10.0
                + repulsion(here, [at].into_iter(), 0.0) * 200.0
                + (here - goal).unit() * 8.0
                + repulsion(here, mates(field), 0.0) * 3000.0
        }
        None => (goal - here).unit() * 0.8,
    };
    Intent::new(field.run_along(dog, velocity * 0.05), target)
}

/// Farthest-agent targeting for several dogs, as in argyili/shepherding-public.
pub fn farthest(field: &Field, dog: usize) -> Intent {
    let (here, goal, sheep) = (field.dogs()[dog], field.geometry().goal.centre, field.sheep());
    let Some(target) = best_by(to_move(field), |&it| sheep[it].distance(goal)) else {
        return here.into();
    };
    let behind = sheep[target] + (sheep[target] - goal).unit() * 2.0;
    let step = (behind - here).unit() * 2.5
        + repulsion(here, field.known_sheep().map(|it| sheep[it]), 3.0) * 100.0
        + (here - goal).unit()
        + repulsion(here, mates(field), 3.0) * (2.0 * here.distance(goal));
    Intent::new(field.run_along(dog, step), Some(target))
}
