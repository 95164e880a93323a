//! `snowball`: always push the rearmost sheep at hand, so that groups pack into a running ball.

use super::drive::Driver;
use super::roster::rearmost;
use crate::Intent;

/// A stray this near its closest dog stays with that dog.
const GRIP: f64 = 4.8;
/// What a metre of running costs, against a metre that a sheep is farther out.
const DETOUR: f64 = 0.8;
/// How far behind its sheep a dog stands.
const STAND_OFF: f64 = 0.7;

pub fn decide(driver: Driver<'_>) -> Intent {
    let (here, roster) = (driver.place(), driver.roster);
    let stray = rearmost(driver.charge(GRIP), here, DETOUR).or_else(|| roster.neglected(here));
    driver.bring_in(stray, STAND_OFF)
}
