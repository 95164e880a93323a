//! `snowball`: always push the rearmost sheep at hand, so that groups pack into a running ball.

use sheepdog_env::knob;
use sheepdog_env::{Field, Generator};

use super::drive::Driver;
use super::roster::{Roster, rearmost};
use crate::{Dog, Intent};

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
        let stray = rearmost(
            roster.charge(dog, field.dogs().len(), knob!("SG", 3.0)),
            here,
            knob!("SDET", 0.8),
        );
        Driver { field, roster, dog, random }
            .bring_in(stray.or_else(|| roster.neglected(here)), knob!("SD", 0.7))
    }
}
