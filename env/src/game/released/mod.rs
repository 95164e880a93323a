//! The forecast and the moves of released dogs.

use sheepdog_runtime::pilot::Pilot;

use super::field::Field;
use super::moves::Around;
use crate::geometry::point::Point;
use crate::geometry::released::mover::Mover;

impl Field {
    /// Where its closest dog alone would push sheep number `sheep` in this tick, and that dog. It needs no model but [`Instance::pushes`].
    pub(crate) fn pushed(&self, sheep: usize) -> (Point, usize) {
        let (at, pushes) = (self.sheep[sheep], self.instance.pushes());
        let (mut squared, mut dog) = (f64::INFINITY, 0);
        for (other, (from, inverse_fear)) in self.herd().threats().enumerate() {
            let own = (at - from).dot(at - from) * inverse_fear.powi(2);
            (squared, dog) = if (own < squared) & self.is_at_work(other) {
                (own, other)
            } else {
                (squared, dog)
            };
        }
        let part = squared.sqrt() / self.instance.fear_radius();
        let Some(&push) = pushes.get((part * pushes.len() as f64 + 1e-6) as usize) else {
            return (at, dog);
        };
        let barriers = &self.instance.sheep_map().barriers;
        let to = barriers.confined(at + (at - self.dogs[dog]).unit() * push);
        (if barriers.is_clear(at, to) { to } else { at }, dog)
    }

    /// The pilot with that much `care`, from 0 to 1.
    pub(crate) fn released_pilot(&self, dog: usize, care: f64) -> Pilot<'_, Around<'_>> {
        let mut pilot = self.pilot(dog);
        (pilot.detour, pilot.care) =
            (if self.speed(dog) < self.unit() / 2.0 { care } else { 0.0 }, care);
        pilot
    }

    /// Only for points, whose ground is the sheep's.
    pub(crate) fn mover(&self, dog: usize) -> Mover<'_> {
        Mover { geometry: self.geometry(), position: self.dogs[dog], speed: self.speed(dog) }
    }
}
