//! `strombom`: collect the flock if it is spread out, and drive it if it is not.
//!
//! This is a loose adaptation, tuned for the default world, of the rule from Strömbom et al., "Solving the shepherding problem", J. R. Soc. Interface, 2014.
//! It is for one dog, so each dog of a team applies it to its own share.

use sheepdog_env::Point;

use super::drive::Driver;
use super::roster::{best_by, forward, rearmost, same_side, waypoint};
use crate::Intent;

/// A stray this near its closest dog stays with that dog.
const GRIP: f64 = 3.0;
/// A flock of n counts as collected within this times n^(2/3) of its centre.
const SHEEP_RANGE: f64 = 4.2;
/// What a metre of running costs, against a metre that a sheep lags.
const DETOUR: f64 = 0.43;
/// How far ahead of the flock's centre the dog aims when it drives.
const LEAD: f64 = 3.9;
/// How far behind its sheep a dog stands.
const STAND_OFF: f64 = 1.1;

pub fn decide(driver: Driver<'_>) -> Intent {
    let (here, own) = (driver.place(), driver.charge(GRIP));
    let Some(outermost) = rearmost(own.clone(), here, 0.5) else {
        return driver.stand_by();
    };
    let flock: Vec<_> =
        own.filter(|stray| same_side(driver.field, stray.position, outermost.position)).collect();
    let count = flock.len() as f64;
    let centre = flock.iter().fold(Point::ZERO, |sum, stray| sum + stray.position) / count;
    // The paper takes the farthest outright. Our sheep stay where they are left, so a dog that
    // did would spend its time running between equally far ones.
    let last_from = |goal: Point| {
        let lag = |at: Point| at.distance(goal) - DETOUR * at.distance(here.position);
        best_by(flock.iter().copied(), |stray| lag(stray.position)).unwrap_or(outermost)
    };
    let straggler = last_from(centre);
    if straggler.position.distance(centre) > SHEEP_RANGE * count.powf(2.0 / 3.0) {
        return driver.push(straggler, (centre - straggler.position).unit(), STAND_OFF);
    }
    let forward = forward(driver.field, outermost.sheep, centre);
    let goal = centre
        + forward * centre.distance(waypoint(driver.field, outermost.sheep, centre)).min(LEAD);
    let rear = last_from(goal);
    driver.push(rear, (goal + forward * 0.5 - rear.position).unit(), STAND_OFF)
}
