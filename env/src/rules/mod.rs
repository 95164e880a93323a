//! The constants of the default world, in metres and ticks, and its plain simulator.

pub(crate) mod configuration;
pub(crate) mod course;
pub(crate) mod crew;
pub(crate) mod field;
pub(crate) mod point;
mod saved;
mod start;
#[cfg(test)]
mod tests;

#[doc(hidden)]
pub use course::on_fence;
pub use course::plain_next_sheep;
use point::Point;

/// The side of the square field.
pub const FIELD_SIZE: f64 = 100.0;
/// The middle fence runs along this x.
pub const FENCE_X: f64 = 50.0;
/// The y of the lower gate post.
pub const GATE_LOW: f64 = 49.0;
/// The y of the upper gate post.
pub const GATE_HIGH: f64 = 51.0;
/// The middle of the gate.
pub const GATE: Point = Point::new(FENCE_X, (GATE_LOW + GATE_HIGH) / 2.0);

/// The longest move of a dog.
pub const DOG_SPEED: f64 = 2.0;
/// A sheep runs from a dog closer than this.
pub const RUN_RADIUS: f64 = 2.0;
/// The step of a running sheep.
pub const RUN_SPEED: f64 = 1.0;
/// A sheep walks from a dog closer than this.
pub const WALK_RADIUS: f64 = 10.0;
/// The step of a walking sheep.
pub const WALK_SPEED: f64 = 0.1;
/// A sheep edges away from sheep closer than this.
pub const CROWD_RADIUS: f64 = 1.0;
/// The step of a crowded sheep.
pub const CROWD_SPEED: f64 = 0.05;

/// The tick at which a trial times out, unless told otherwise.
pub const DEFAULT_MAX_TICKS: u32 = 10_000;
/// The most dogs in one field.
pub const MAX_DOGS: usize = 1_000;
/// The most sheep in one field.
pub const MAX_SHEEP: usize = 10_000;
