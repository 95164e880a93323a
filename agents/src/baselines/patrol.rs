//! `patrol`: guards keep the sheep that are in the goal, while searchers find and bring the rest.

use sheepdog_env::Point;

use super::drive::Driver;
use super::roster::{DETOUR, Place, Stray, best_by, rearmost};
use super::swarm::appeal;
use super::tree::merge_inward;
use crate::Intent;

/// Sheep need guards if their own steps are over this part of a driven one's.
const RESTLESS: f64 = 0.5;
/// The part of the team, lowest ids first, that guards.
const GUARDS: f64 = 0.5;
/// A guard leaves sheep to the searchers beyond this many units from the goal.
const BEAT: f64 = 12.0;
/// How far behind its sheep a dog stands.
const STAND_OFF: f64 = 0.7;
/// A stray this near its closest dog stays with that dog.
const GRIP: f64 = 4.8;

pub fn decide(driver: Driver<'_>) -> Intent {
    let field = driver.field;
    if field.instance().model.restlessness() <= RESTLESS * field.instance().sheep_speed() {
        return search_then_drive(driver);
    }
    let Driver { roster, dog, .. } = driver;
    let (goal, unit) = (&field.geometry().goal, field.unit());
    let outside = |stray: &Stray| goal.region.distance(stray.position * unit) / unit;
    let own = roster.strays.iter().filter(|stray| stray.keeper == dog);
    // A sheep that has not been seen for a while may have wandered out.
    let claim = |stray: &&Stray| appeal(roster, dog, stray) + field.uncertainty(stray.sheep) / unit;
    let is_guard = (dog as f64 + 0.5) < GUARDS * field.dogs().len() as f64;

    let stray = match (field.body(dog).is_short_sighted(), is_guard, field.place_to_search()) {
        (false, ..) => best_by(&roster.strays, claim),
        (_, false, Some(_)) => best_by(own.filter(|stray| outside(stray) > 0.0), claim),
        _ => match best_by(own.filter(|stray| !is_guard || outside(stray) < BEAT), claim) {
            None => return field.run_towards(dog, goal.centre).into(),
            stray => stray,
        },
    };
    driver.bring_in(stray, STAND_OFF)
}

/// Sheep that stay where they are left need no guards. Those found after the nearer ones are home
/// need a trip of their own, so a dog first searches what lies beyond its strays.
fn search_then_drive(driver: Driver<'_>) -> Intent {
    let (field, here, own) = (driver.field, driver.place(), driver.charge(GRIP));
    let rear = rearmost(own.clone(), here, DETOUR);
    let is_beyond = |&at: &Point| {
        let place = Place::at(field, at / field.unit());
        rear.is_none_or(|rear| place.to_gate - DETOUR * here.path_to(place) > rear.to_gate)
    };
    match field.place_to_search().filter(is_beyond) {
        Some(place) => field.run_towards(driver.dog, place).into(),
        None => merge_inward(driver, own),
    }
}
