//! `snowball`: always push the rearmost sheep at hand, so that groups pack into a running ball.

use sheepdog_env::{Field, Generator};

use super::drive::Driver;
use super::roster::{Roster, rearmost};
use crate::{Dog, Intent};

/// A stray this near its closest dog stays with that dog.
const GRIP: f64 = 4.8;
/// What a metre of running costs, against a metre that a sheep is farther out.
const DETOUR: f64 = 0.8;
/// How far behind its sheep a dog stands.
const STAND_OFF: f64 = 0.7;

pub struct Snowball;

impl Dog for Snowball {
    type Shared = Roster;
    type Memory = Generator;

    fn memory(&self, random: Generator) -> Generator {
        random
    }

    fn survey(&self, field: &Field, roster: &mut Roster) {
        roster.survey(field);
    }

    fn decide(&self, field: &Field, roster: &Roster, dog: usize, random: &mut Generator) -> Intent {
        let here = field.dogs()[dog];
        let stray = rearmost(roster.charge(dog, field.dogs().len(), GRIP), here, DETOUR);
        Driver { field, roster, dog, random }
            .bring_in(stray.or_else(|| roster.neglected(here)), STAND_OFF)
    }
}
