//! `swarm`: no plan and no shares. Each dog follows a sum of pulls and pushes from what is near it.

use rand::seq::IndexedRandom;
use sheepdog_env::{Field, Generator, Point};

use super::drive::Driver;
use super::roster::{Roster, Stray, best_by, forward};
use crate::{Dog, Intent};

/// The appeal that a sheep loses under another dog, and the distance that halves the loss.
const TAKEN: f64 = 120.0;
const TAKEN_REACH: f64 = 10.0;
/// The appeal that it loses for each metre from this dog.
const DETOUR: f64 = 0.8;
/// The pushes from the nearest team-mate and white sheep, against 1 for the pull, and their reach.
const MATE_PUSH: f64 = 0.2;
const WHITE_PUSH: f64 = 0.2;
const MATE_REACH: f64 = 5.0;
const WHITE_REACH: f64 = 3.0;
/// The radius of the ring around a sheep.
const RING: f64 = 0.7;
/// A dog is stuck if it stays within this distance for this many ticks.
const SOMEWHERE: f64 = 4.0;
const PATIENCE: u32 = 40;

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
        let (here, unit) = (roster.dogs[dog].position, field.unit());
        let appeal = |stray: &&Stray| appeal(roster, dog, stray);
        let stray = temper
            .whim(here, roster, PATIENCE * field.instance().action_repeat())
            .or_else(|| best_by(&roster.strays, appeal));
        let driver = Driver { field, roster, dog, random: &mut temper.random };
        let Some(stray) = stray else {
            return driver.stand_by();
        };

        let mates =
            field.dogs_at_work().filter(|&mate| mate != dog).map(|mate| field.dogs()[mate] / unit);
        let whites =
            field.next_sheep().iter().enumerate().filter(|&(sheep, &at)| {
                !field.task().must_cross(sheep) && !field.is_stray(sheep, at)
            });
        // The sum says where on the ring around the sheep to stand.
        let behind = forward(field, stray.sheep, stray.position) * -1.0;
        let on_ring = behind
            + push_from_nearest(mates, here, MATE_REACH) * MATE_PUSH
            + push_from_nearest(whites.map(|(_, &at)| at / unit), here, WHITE_REACH) * WHITE_PUSH;
        driver.push(stray, on_ring.unit() * -1.0, RING)
    }
}

/// A sheep attracts a dog less the nearer it is to another.
pub fn appeal(roster: &Roster, dog: usize, stray: &Stray) -> f64 {
    let taken =
        if stray.keeper == dog { 0.0 } else { TAKEN / (1.0 + stray.keeper_path / TAKEN_REACH) };
    stray.to_gate - DETOUR * roster.dogs[dog].path_to(stray.place) - taken
}

impl Temper {
    fn whim<'a>(&mut self, here: Point, roster: &'a Roster, patience: u32) -> Option<&'a Stray> {
        self.stuck_for += 1;
        if here.distance(self.mark) > SOMEWHERE {
            (self.mark, self.stuck_for) = (here, 0);
        } else if self.stuck_for > patience {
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
