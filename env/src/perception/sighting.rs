//! What one dog sees on one tick.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{Field, Point, Purpose, generator};

/// What one dog sees on one tick. It can tell every animal in sight by its number.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sighting {
    /// By dog: where it seems to be, unless it is out of sight.
    pub dogs: Vec<Option<Point>>,
    /// The same by sheep.
    pub sheep: Vec<Option<Point>>,
    /// The numbers of the dogs in sight that have broken down.
    pub stopped: Vec<usize>,
}

impl Sighting {
    /// What dog number `dog` sees of `field`. It depends on the game's seed and tick, and on nothing out of sight.
    pub fn of(field: &Field, dog: usize) -> Self {
        let mut sighting = Self::default();
        sighting.sense(field, dog);
        sighting
    }

    pub(super) fn sense(&mut self, field: &Field, dog: usize) {
        let (body, here) = (field.body(dog), field.dogs[dog]);
        let mut random = generator(field.seed, Purpose::Sensing, &[field.tick.into(), dog as u64]);
        let mut look = |&at: &Point| {
            ((at - here).dot(at - here) <= body.sight * body.sight).then(|| match body.noise {
                0.0 => at,
                noise => {
                    at + Point::new(random.sample(StandardNormal), random.sample(StandardNormal))
                        * noise
                }
            })
        };
        self.dogs.clear();
        self.dogs.extend(field.dogs.iter().map(&mut look));
        self.dogs[dog] = Some(here);
        self.sheep.clear();
        self.sheep.extend(field.sheep.iter().map(look));
        self.stopped.clear();
        let seen = (0..self.dogs.len()).filter(|&mate| self.dogs[mate].is_some());
        self.stopped.extend(seen.filter(|&mate| field.has_stopped(mate)));
    }
}
