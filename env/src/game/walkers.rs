//! People in the field. They walk between random places and pause, and never into a dog. Sheep take no notice of them.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::field::Field;
use crate::geometry::point::Point;
use crate::geometry::shape::Shape;
use crate::seed::{Generator, Purpose, generator};

/// The places that are tried for one with room.
const TRIES: usize = 100;
/// A pause lasts at most as long as a walk of this many radii, and at most so many ticks.
const PAUSE: [f64; 2] = [20.0, 1e4];

/// A person, or anything else that dogs must not touch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Walker {
    pub at: Point,
    pub radius: f64,
    target: Point,
    pause: u32,
}

impl Walker {
    /// One of whose plans nothing is known.
    pub fn seen((at, radius): (Point, f64)) -> Self {
        Self { at, radius, target: at, pause: u32::MAX }
    }
}

impl Field {
    /// Where each walker is, and their radius.
    pub fn walkers(&self) -> impl Iterator<Item = (Point, f64)> {
        self.walkers.iter().map(|it| (it.at, it.radius))
    }

    pub(super) fn place_walkers(&mut self) {
        let (rules, random) =
            (&self.instance.rules.field.walkers, &mut generator(self.seed, Purpose::Walkers, &[]));
        let places = (0..rules.count.round() as usize)
            .filter_map(|_| self.place_to_stand(random, |at| !self.is_near_dog(at, at)));
        self.walkers =
            places.map(|at| Walker { pause: 0, ..Walker::seen((at, rules.radius)) }).collect();
    }

    pub(super) fn walk(&mut self) {
        let speed = self.instance.rules.field.walkers.speed;
        for number in 0..self.walkers.len() {
            let mut walker @ Walker { at, radius, target, pause } = self.walkers[number];
            let to = at + (target - at).cut(speed);
            if pause > 0 {
                walker.pause -= 1;
            } else if to.distance(at) > 1e-6 * speed && !self.is_near_dog(at, to) {
                walker.at = to;
            } else {
                let random =
                    &mut generator(self.seed, Purpose::Walkers, &[self.tick.into(), number as u64]);
                walker.target = self
                    .place_to_stand(random, |to| self.instance.barriers.is_clear(at, to))
                    .unwrap_or(at);
                walker.pause =
                    (random.random::<f64>() * (PAUSE[0] * radius / speed).min(PAUSE[1])) as u32;
            }
            self.walkers[number] = walker;
        }
    }

    fn place_to_stand(
        &self,
        random: &mut Generator,
        suits: impl Fn(Point) -> bool,
    ) -> Option<Point> {
        let (barriers, area) = (&self.instance.barriers, Shape::around(self.geometry().bounds));
        let radius = self.instance.rules.field.walkers.radius;
        let has_room = |&at: &Point| {
            barriers.is_free(at)
                && barriers.nearest_with_walls(at).is_none_or(|it| it.distance(at) > radius)
        };
        (0..TRIES).map(|_| area.sample(random)).filter(has_room).find(|&at| suits(at))
    }

    /// Whether a step ends, and no farther off than it began, within the way that a dog needs to stop.
    fn is_near_dog(&self, from: Point, to: Point) -> bool {
        self.dogs.iter().enumerate().any(|(dog, &at)| {
            let body = self.body(dog);
            let room = self.instance.rules.field.walkers.radius
                + body.radius
                + body.speed * (1.0 + body.lag());
            !body.flies && at.distance(to) < room && at.distance(to) <= at.distance(from)
        })
    }
}
