//! What a dog can choose to do, and the legal move that each choice becomes.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::candidates::MAX_CANDIDATES;
use super::frame::{Frame, side};
use crate::Point;
use crate::rules::fence::{blocked, crossing, in_field, is_legal_move, on_fence, opposite_sides};
use crate::rules::{DOG_SPEED, FENCE_X, FIELD_SIZE, GATE, GATE_HIGH, GATE_LOW};

/// A move scaled to exactly the dog's speed often rounds to just over it.
const STRIDE: f64 = DOG_SPEED - 1e-9;
/// How far a dog keeps from the middle fence and the gate posts.
const CLEARANCE: f64 = 1e-3;

/// The two kinds of [`Action`]. A network has a head for one of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ActionKind {
    /// Pick a sheep and a spot beside it.
    #[default]
    Spot,
    /// A raw move.
    Move,
}

/// One dog's choice for one tick. Every valid action becomes a legal move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Run at a spot beside a candidate sheep, by way of the gate if need be.
    Spot {
        /// The slot of the observation that holds the sheep. An empty slot means the first.
        candidate: u8,
        /// An index into [`Action::ANGLES`].
        angle: u8,
        /// An index into [`Action::DISTANCES`].
        distance: u8,
    },
    /// Move by this many metres along the field's axes, cut to the dog's speed and by the fences.
    Move {
        /// Along x.
        dx: f32,
        /// Along y.
        dy: f32,
    },
}

impl Action {
    /// Degrees from straight behind the sheep. Positive ones are on its sideways side.
    pub const ANGLES: &[f64] = &[
        0.0, 8.0, -8.0, 18.0, -18.0, 32.0, -32.0, 50.0, -50.0, 75.0, -75.0, 105.0, -105.0, 145.0,
        -145.0,
    ];
    /// Metres from the sheep. `None` is to wait where the dog is.
    pub const DISTANCES: &[Option<f64>] =
        &[Some(0.7), Some(0.25), Some(1.4), Some(1.95), Some(2.3), Some(6.0), None];

    pub(crate) fn check(self) -> Result<()> {
        match self {
            Self::Spot { candidate, angle, distance } => {
                for (name, index, count) in [
                    ("candidate", candidate, MAX_CANDIDATES),
                    ("angle", angle, Self::ANGLES.len()),
                    ("distance", distance, Self::DISTANCES.len()),
                ] {
                    ensure!(
                        usize::from(index) < count,
                        "{name} must be below {count}, not {index}"
                    );
                }
            }
            Self::Move { dx, dy } => {
                ensure!(dx.is_finite() && dy.is_finite(), "the move ({dx}, {dy}) is not finite");
            }
        }
        Ok(())
    }
}

/// The next position of a dog that wants to stand at `angle` and `distance` behind a sheep.
pub(crate) fn spot_move(dog: Point, frame: &Frame, angle: u8, distance: u8) -> Point {
    let Some(distance) = Action::DISTANCES[usize::from(distance)] else {
        return dog;
    };
    let (sin, cos) = Action::ANGLES[usize::from(angle)].to_radians().sin_cos();
    let offset = frame.sideways * sin - frame.forward * cos;
    run_to_spot(dog, frame.origin, frame.origin + offset * distance)
}

/// The next position of a dog that asks for a raw `step`. It slides along a fence that it meets.
pub(crate) fn raw_move(dog: Point, step: Point) -> Point {
    let wanted = inside_field(dog + shortened(step));
    let stopped = blocked(dog, wanted) || on_fence(wanted);
    or_stay(dog, if stopped { on_side_of(dog, wanted) } else { wanted })
}

/// The next position of a dog that runs at `spot` in order to push `sheep`.
///
/// A spot outside the field is drawn in towards the sheep. One across the middle fence from both
/// of them is moved to their side: going round by the gate would take longer than it could save.
pub fn run_to_spot(dog: Point, sheep: Point, spot: Point) -> Point {
    let spot = if in_field(spot) { spot } else { drawn_in(sheep, spot) };
    let out_of_reach = opposite_sides(spot, sheep) && blocked(dog, spot);
    run_towards(dog, if out_of_reach { on_side_of(sheep, spot) } else { spot })
}

/// The next position of a dog on the shortest way to `target`. The move is always legal.
pub fn run_towards(dog: Point, target: Point) -> Point {
    let mut target = inside_field(target);
    if on_fence(target) {
        target = on_side_of(dog, target);
    }
    if !opposite_sides(dog, target) {
        return or_stay(dog, dog + shortened(target - dog));
    }
    let straight = crossing(dog, target);
    let opening = Point::new(GATE.x, straight.clamp(GATE_LOW + CLEARANCE, GATE_HIGH - CLEARANCE));
    let left_to_run = dog.distance(opening) + opening.distance(target);
    or_stay(dog, dog + (opening - dog).unit() * left_to_run.min(STRIDE))
}

/// A spot in the field that pushes `sheep` as `spot` would. For a sheep right against the fence,
/// that is the mirror image: it bounces off in the direction wanted.
fn drawn_in(sheep: Point, spot: Point) -> Point {
    let fit = |sheep: f64, spot: f64| {
        let room = spot.clamp(0.0, FIELD_SIZE) - sheep;
        match spot - sheep {
            offset if room == offset => (offset, 1.0),
            offset if room.abs() < CLEARANCE => (-offset, 1.0),
            offset => (offset, room / offset),
        }
    };
    let ((dx, x_share), (dy, y_share)) = (fit(sheep.x, spot.x), fit(sheep.y, spot.y));
    sheep + Point::new(dx, dy) * x_share.min(y_share)
}

fn shortened(step: Point) -> Point {
    let length = step.length();
    if length > STRIDE { step * (STRIDE / length) } else { step }
}

fn inside_field(point: Point) -> Point {
    Point::new(point.x.clamp(0.0, FIELD_SIZE), point.y.clamp(0.0, FIELD_SIZE))
}

/// `point`, moved along x to just short of the middle fence on the side of `anchor`.
fn on_side_of(anchor: Point, point: Point) -> Point {
    Point::new(FENCE_X + side(anchor) * CLEARANCE, point.y)
}

fn or_stay(dog: Point, wanted: Point) -> Point {
    if is_legal_move(dog, wanted) { wanted } else { dog }
}
