//! `tree`: link each sheep to a neighbour nearer the gate, and push the leaves in along the links.

use sheepdog_env::Field;

use super::drive::Driver;
use super::roster::{Stray, best_by, rearmost, same_side};
use crate::Intent;

/// A stray this near its closest dog stays with that dog.
const GRIP: f64 = 4.8;
/// How far behind its sheep a dog stands.
const STAND_OFF: f64 = 1.1;
/// What a metre of running costs, against a metre that a leaf is farther out.
const DETOUR: f64 = 0.8;
/// Strays this near the leaf move with it.
const GROUP: f64 = 2.0;
/// The cost of a metre of running among those.
const DETOUR_IN_GROUP: f64 = 0.48;
/// The cost of a parent's metre from the gate, against a metre of link.
const INWARDNESS: f64 = 0.4;
/// A parent is at least this much nearer the gate, and this far from the leaf.
const LEAST_STEP: f64 = 0.5;
const SHORTEST_LINK: f64 = 1.2;
/// This near the gate, the gate itself is the better aim.
const NO_PARENTS_WITHIN: f64 = 6.4;

pub fn decide(driver: Driver<'_>) -> Intent {
    let own = driver.charge(GRIP);
    merge_inward(driver, own)
}

/// Pushes the outermost of `own` that is at hand, which is a leaf, towards its parent.
pub fn merge_inward<'a>(
    driver: Driver<'a>,
    own: impl Iterator<Item = &'a Stray> + Clone,
) -> Intent {
    let (here, distance) = (driver.place(), STAND_OFF);
    let Some(leaf) = rearmost(own.clone(), here, DETOUR) else {
        let neglected = driver.roster.neglected(here);
        return driver.bring_in(neglected, distance);
    };
    let Some(parent) = parent(driver.field, leaf, own.clone()) else {
        return driver.bring_in(Some(leaf), distance);
    };
    // The leaf's group moves as one if the dog always takes the member farthest from the parent.
    let group = own.filter(|stray| stray.position.distance(leaf.position) < GROUP);
    let lag = |stray: &&Stray| {
        stray.position.distance(parent.position)
            - DETOUR_IN_GROUP * stray.position.distance(here.position)
    };
    let last = best_by(group, lag).unwrap_or(leaf);
    driver.push(last, (parent.position - last.position).unit(), distance)
}

/// The stray beyond the leaf's own group that it is cheapest to merge with, if that beats the gate.
fn parent<'a>(
    field: &Field,
    leaf: &Stray,
    strays: impl Iterator<Item = &'a Stray>,
) -> Option<&'a Stray> {
    let link = |stray: &Stray| stray.position.distance(leaf.position);
    let cost = |stray: &Stray| link(stray) + INWARDNESS * stray.to_gate;
    let inward = strays.filter(|stray| {
        stray.to_gate < leaf.to_gate - LEAST_STEP
            && link(stray) > SHORTEST_LINK
            && same_side(field, stray.position, leaf.position)
    });
    best_by(inward, |stray| -cost(stray))
        .filter(|stray| cost(stray) < leaf.to_gate && stray.to_gate > NO_PARENTS_WITHIN)
}
