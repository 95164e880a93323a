//! What a dog's wanted move becomes. Today a dog is a point, which goes wherever it may.

use super::field::Field;
use crate::geometry::moves::Mover;
use crate::geometry::point::Point;

impl Field {
    /// The next position of dog number `dog` on the shortest way to `target`. The move is always legal.
    pub fn run_towards(&self, dog: usize, target: Point) -> Point {
        self.mover(dog).run_towards(target)
    }

    /// The same for a `spot` from which to push the sheep at `sheep`, moved to where the dog can stand.
    pub fn run_to_spot(&self, dog: usize, sheep: Point, spot: Point) -> Point {
        self.mover(dog).run_to_spot(sheep, spot)
    }

    /// The same for a raw `step`, which is cut to its speed and slides along whatever it meets.
    pub fn run_along(&self, dog: usize, step: Point) -> Point {
        self.mover(dog).step(step)
    }

    #[inline]
    fn mover(&self, dog: usize) -> Mover<'_> {
        Mover { geometry: self.geometry(), position: self.dogs[dog], speed: self.speed(dog) }
    }

    /// Moves each dog that is at work to where it asks to be. Returns how many asked for what they may not.
    pub(super) fn move_dogs(&mut self, moves: &[Point]) -> usize {
        let mut illegal = 0;
        for (dog, &wanted) in moves.iter().enumerate() {
            if self.has_stopped(dog) {
                continue;
            } else if self.mover(dog).may_move_to(wanted) {
                self.dogs[dog] = wanted;
            } else {
                illegal += 1;
            }
        }
        illegal
    }
}
