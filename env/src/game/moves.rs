//! The pilot's skills, for a dog of a field.

use sheepdog_runtime::pilot::{Others, Pilot};

use super::crew::Status;
use super::field::Field;
use crate::geometry::point::Point;
use crate::world::body::Body;

/// All of a field but one dog.
pub struct Around<'a>(&'a Field, usize);

impl Others for Around<'_> {
    #[inline]
    fn mates(&self) -> impl Iterator<Item = (Point, &Body)> {
        let Self(field, dog) = *self;
        // A mate that a tracker has lost is told to stop, and so is still where it was.
        let is_there = move |&mate: &usize| {
            mate != dog
                && (!field.body(dog).is_short_sighted()
                    || field.crew.status(mate) != Status::Unseen)
        };
        (0..field.crew.motions.len())
            .filter(is_there)
            .map(move |mate| (field.dogs[mate], field.body(mate)))
    }

    #[inline]
    fn people(&self) -> impl Iterator<Item = (Point, f64)> {
        self.0.walkers()
    }

    #[inline]
    fn sheep(&self) -> impl Iterator<Item = [Point; 2]> {
        self.0.known_sheep().map(|sheep| [self.0.sheep[sheep], self.0.earlier_sheep[sheep]])
    }
}

impl Field {
    pub(crate) fn pilot(&self, dog: usize) -> Pilot<'_, Around<'_>> {
        let map = self.instance.dog_map(self.crew.kind(dog));
        Pilot::new(self.dogs[dog], self.body(dog), map, &self.instance.flight, Around(self, dog))
    }

    /// The next position of dog number `dog` on the shortest way to `target`. The move is always legal.
    pub fn run_towards(&self, dog: usize, target: Point) -> Point {
        self.pilot(dog).run_towards(target)
    }

    /// The same for a `spot` from which to push the sheep at `sheep`, moved to where the dog can stand.
    pub fn run_to_spot(&self, dog: usize, sheep: Point, spot: Point) -> Point {
        self.pilot(dog).run_to_spot(sheep, spot)
    }

    /// The same for a raw `step`, which is cut to its speed and slides along whatever it meets.
    pub fn run_along(&self, dog: usize, step: Point) -> Point {
        self.pilot(dog).step(step)
    }

    /// The same for a dog with nothing to do, which leaves the goal and the sheep's range of fear.
    pub fn stand_clear(&self, dog: usize) -> Point {
        self.pilot(dog).stand_clear(self.fierceness(dog))
    }
}
