//! `swarm`: no plan and no shares. Each dog follows a sum of pulls and pushes from what is near it.

use rand::seq::IndexedRandom;
use sheepdog_env::knob;
use sheepdog_env::{Field, Frame, Generator, Point};

use super::drive::Driver;
use super::roster::{Roster, Stray, best_by, path};
use crate::{Dog, Intent};

pub struct Swarm;

pub struct Temper {
    random: Generator,
    /// Where the dog last was when it had got somewhere, and the ticks since.
    mark: Point,
    stuck_for: u32,
    /// A sheep picked at random when patience ran out, kept until the dog is there.
    whim: Option<usize>,
}

impl Dog for Swarm {
    type Shared = Roster;
    type Memory = Temper;

    fn memory(&self, random: Generator) -> Temper {
        Temper { random, mark: Point::ZERO, stuck_for: 0, whim: None }
    }

    fn survey(&self, field: &Field, roster: &mut Roster) {
        roster.survey(field);
    }

    fn decide(&self, field: &Field, roster: &Roster, dog: usize, temper: &mut Temper) -> Intent {
        let here = field.dogs()[dog];
        // A sheep attracts a dog less the nearer it is to another.
        let appeal = |stray: &&Stray| {
            let own_path = path(here, stray.position);
            let taken = if stray.keeper == dog {
                0.0
            } else {
                knob!("MTAKE", 30.0) / (1.0 + stray.keeper_path / knob!("MREACH", 10.0))
            };
            stray.to_gate - knob!("MDET", 0.8) * own_path - taken
        };
        let stray = temper.whim(here, roster).or_else(|| best_by(&roster.strays, appeal));
        let driver = Driver { field, roster, dog, random: &mut temper.random };
        let Some(stray) = stray else {
            return driver.stand_by();
        };

        let mates =
            field.dogs().iter().enumerate().filter(|&(mate, _)| mate != dog).map(|(_, &at)| at);
        let whites = field.next_sheep().iter().enumerate().filter(|&(sheep, &at)| {
            !field.task().must_cross(sheep) && !field.task().is_stray(sheep, at)
        });
        // The sum says where on the ring around the sheep to stand.
        let behind = Frame::towards_gate(stray.position).forward() * -1.0;
        let on_ring = behind
            + push_from_nearest(mates, here, knob!("MMR", 5.0)) * knob!("MMATE", 0.2)
            + push_from_nearest(whites.map(|(_, &at)| at), here, knob!("MWR", 3.0))
                * knob!("MWHITE", 0.2);
        driver.push(stray, on_ring.unit() * -1.0, knob!("MD", 0.7))
    }
}

impl Temper {
    fn whim<'a>(&mut self, here: Point, roster: &'a Roster) -> Option<&'a Stray> {
        self.stuck_for += 1;
        if here.distance(self.mark) > knob!("MSTUCK", 4.0) {
            (self.mark, self.stuck_for) = (here, 0);
        } else if f64::from(self.stuck_for) > knob!("MPAT", 40.0) {
            self.stuck_for = 0;
            self.whim = roster.strays.choose(&mut self.random).map(|stray| stray.sheep);
        }
        let stray =
            self.whim.and_then(|sheep| roster.strays.iter().find(|stray| stray.sheep == sheep));
        let stray = stray.filter(|stray| stray.position.distance(here) > 2.0);
        self.whim = stray.map(|stray| stray.sheep);
        stray
    }
}

/// Away from the nearest of `others`, fading from 1 to nothing at `reach`.
fn push_from_nearest(others: impl Iterator<Item = Point>, here: Point, reach: f64) -> Point {
    let nearest = best_by(others, |other| -other.distance(here));
    nearest.map_or(Point::ZERO, |other| {
        (here - other).unit() * (1.0 - other.distance(here) / reach).max(0.0)
    })
}
