//! `tree`: link each sheep to a neighbour nearer the gate, and push the leaves in along the links.

use sheepdog_env::knob;
use sheepdog_env::{Field, Generator};

use super::drive::Driver;
use super::roster::{Roster, Stray, best_by, rearmost, same_side};
use crate::{Dog, Intent};

pub struct Tree;

impl Dog for Tree {
    type Shared = Roster;
    type Memory = Generator;

    fn memory(&self, random: Generator) -> Generator {
        random
    }

    fn survey(&self, field: &Field, roster: &mut Roster) {
        roster.survey(field);
    }

    fn decide(&self, field: &Field, roster: &Roster, dog: usize, random: &mut Generator) -> Intent {
        let own = roster.charge(dog, field.dogs().len(), knob!("TG", 3.0));
        merge_inward(Driver { field, roster, dog, random }, own)
    }
}

/// Pushes the outermost of `own` that is at hand, which is a leaf, towards its parent.
pub fn merge_inward<'a>(
    driver: Driver<'a>,
    own: impl Iterator<Item = &'a Stray> + Clone,
) -> Intent {
    let (here, distance) = (driver.position(), knob!("TD", 0.7));
    let Some(leaf) = rearmost(own.clone(), here, knob!("TDET", 0.8)) else {
        let neglected = driver.roster.neglected(here);
        return driver.bring_in(neglected, distance);
    };
    let Some(parent) = parent(leaf, own.clone()) else {
        return driver.bring_in(Some(leaf), distance);
    };
    // The leaf's group moves as one if the dog always takes the member farthest from the parent.
    let group = own.filter(|stray| stray.position.distance(leaf.position) < knob!("TGROUP", 2.0));
    let lag = |stray: &&Stray| {
        stray.position.distance(parent.position)
            - knob!("TLAG", 0.3) * stray.position.distance(here)
    };
    let last = best_by(group, lag).unwrap_or(leaf);
    driver.push(last, (parent.position - last.position).unit(), distance)
}

/// The stray beyond the leaf's own group that it is cheapest to merge with, if that beats the gate.
fn parent<'a>(leaf: &Stray, strays: impl Iterator<Item = &'a Stray>) -> Option<&'a Stray> {
    let link = |stray: &Stray| stray.position.distance(leaf.position);
    let cost = |stray: &Stray| link(stray) + knob!("TINW", 0.4) * stray.to_gate;
    let inward = strays.filter(|stray| {
        stray.to_gate < leaf.to_gate - knob!("TSTEP", 0.5)
            && link(stray) > knob!("TBEY", 3.0)
            && same_side(stray.position, leaf.position)
    });
    best_by(inward, |stray| -cost(stray)).filter(|stray| {
        cost(stray) < leaf.to_gate * knob!("TGATE", 1.0) && stray.to_gate > knob!("TNEAR", 4.0)
    })
}
