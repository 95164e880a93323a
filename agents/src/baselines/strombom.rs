//! `strombom`: collect the flock if it is spread out, and drive it if it is not.
//!
//! The rule is from Strömbom et al., "Solving the shepherding problem", J. R. Soc. Interface, 2014.
//! It is for one dog, so each dog of a team applies it to its own share.

use sheepdog_env::knob;
use sheepdog_env::{Field, Frame, Generator, Point};

use super::drive::Driver;
use super::roster::{Roster, best_by, rearmost, same_side};
use crate::{Dog, Intent};

pub struct Strombom;

impl Dog for Strombom {
    type Shared = Roster;
    type Memory = Generator;

    fn memory(&self, random: Generator) -> Generator {
        random
    }

    fn survey(&self, field: &Field, roster: &mut Roster) {
        roster.survey(field);
    }

    fn decide(&self, field: &Field, roster: &Roster, dog: usize, random: &mut Generator) -> Intent {
        let driver = Driver { field, roster, dog, random };
        let (here, own) =
            (driver.position(), roster.charge(dog, field.dogs().len(), knob!("BG", 3.0)));
        let Some(outermost) = rearmost(own.clone(), here, 0.5) else {
            return driver.stand_by();
        };
        let flock: Vec<_> =
            own.filter(|stray| same_side(stray.position, outermost.position)).collect();
        let count = flock.len() as f64;
        let centre = flock.iter().fold(Point::ZERO, |sum, stray| sum + stray.position) / count;
        // The paper takes the farthest outright. Our sheep stay where they are left, so a dog that
        // did would spend its time running between equally far ones.
        let last_from = |goal: Point| {
            let lag = |at: Point| at.distance(goal) - knob!("BDET", 0.3) * at.distance(here);
            best_by(flock.iter().copied(), |stray| lag(stray.position)).unwrap_or(outermost)
        };
        let straggler = last_from(centre);
        if straggler.position.distance(centre) > knob!("BR", 1.0) * count.powf(2.0 / 3.0) {
            return driver.push(straggler, (centre - straggler.position).unit(), knob!("BD", 0.7));
        }
        let forward = Frame::towards_gate(centre).forward();
        let goal =
            centre + forward * centre.distance(sheepdog_env::rules::GATE).min(knob!("BA", 10.0));
        let rear = last_from(goal);
        driver.push(rear, (goal + forward * 0.5 - rear.position).unit(), knob!("BD", 0.7))
    }
}
