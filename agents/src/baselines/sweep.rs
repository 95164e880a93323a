//! `sweep`: the dogs form an arc around the gate and close it, moving the whole flock at once.

use super::drive::Driver;
use super::roster::rearmost;
use crate::Intent;

/// A dog's part of the arc, over an equal share.
const OVERLAP: f64 = 1.6;
/// What a metre of running costs, against a metre that a sheep is farther out.
const DETOUR: f64 = 0.5;
/// Sheep this near the outermost one lag.
const BAND: f64 = 42.0;
/// How far behind a sheep a dog stands, to make it run or walk.
const RUNNING_STAND_OFF: f64 = 0.88;
const WALKING_STAND_OFF: f64 = 2.05;

/// A dog holds a fixed part of the arc. It walks the sheep there, and runs only those that lag.
pub fn decide(driver: Driver<'_>) -> Intent {
    let (here, roster, (rank, dogs)) =
        (driver.place(), driver.roster, driver.field.rank(driver.dog));
    let dogs = dogs as f64;
    let middle = (2.0 * rank as f64 + 1.0) / dogs - 1.0;
    let part =
        roster.strays.iter().filter(|stray| (stray.bearing - middle).abs() <= OVERLAP / dogs);
    let stray = rearmost(part, here, DETOUR).or_else(|| roster.neglected(here));
    let arc = roster.strays.iter().map(|stray| stray.to_gate).fold(0.0, f64::max);
    let lags = stray.is_some_and(|stray| stray.to_gate > arc - BAND);
    driver.bring_in(stray, if lags { RUNNING_STAND_OFF } else { WALKING_STAND_OFF })
}
