//! The default world's rules, for callers that have no field at hand.

use super::DOG_SPEED;
use crate::geometry::Mover;
use crate::sheep::Herd;
use crate::{Point, World};

/// Writes where each sheep of the default world will be after one tick into `next`.
///
/// This is the reference for tests and benchmarks. [`Field`](crate::Field) gives the same bits,
/// faster.
pub fn plain_next_sheep(dogs: &[Point], sheep: &[Point], next: &mut [Point]) {
    let (arena, herd) =
        (World::course().typical(), Herd { dogs, remoteness: &[], sheep, earlier: sheep });
    for (index, (&position, next)) in sheep.iter().zip(next).enumerate() {
        *next = arena.geometry.barriers.bounce(position, arena.model.plain_urge(herd, index));
    }
}

/// Whether `point` is on the middle fence itself, outside the gate.
pub fn on_fence(point: Point) -> bool {
    World::course().typical().geometry.barriers.fences.iter().any(|fence| fence.touches(point))
}

/// [`Field::run_to_spot`](crate::Field::run_to_spot) for a dog at `dog` in the default world.
pub fn run_to_spot(dog: Point, sheep: Point, spot: Point) -> Point {
    mover(dog).run_to_spot(sheep, spot)
}

/// [`Field::run_towards`](crate::Field::run_towards) for a dog at `dog` in the default world.
pub fn run_towards(dog: Point, target: Point) -> Point {
    mover(dog).run_towards(target)
}

fn mover(position: Point) -> Mover<'static> {
    Mover { geometry: &World::course().typical().geometry, position, speed: DOG_SPEED }
}
