//! What a learned dog can choose. Picking a sheep and a spot is far quicker to learn than raw moves.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::geometry::point::Point;

/// The most sheep that a dog is offered at once.
pub const MAX_CANDIDATES: usize = 12;

/// The kinds of [`Action`]. A network has a head for one of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ActionKind {
    /// Pick a sheep and a spot beside it.
    #[default]
    Spot,
    /// A raw move.
    Move,
    /// Pick a sheep and a raw velocity.
    Velocity,
}

impl ActionKind {
    /// Whether its actions name a candidate.
    pub fn picks(self) -> bool {
        self != Self::Move
    }
}

/// One dog's choice for one step. Every valid action becomes a legal move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Run at a spot beside a candidate sheep, by the shortest way.
    Spot {
        /// The slot of the observation that holds the sheep. An empty slot means the first.
        candidate: u8,
        /// An index into [`Action::ANGLES`].
        angle: u8,
        /// An index into [`Action::DISTANCES`].
        distance: u8,
        /// Whether to ask the sheep to go to its next stop too, as dogs among sheep with minds may.
        request: bool,
    },
    /// Run straight, with no spot and no way round the sheep.
    Velocity {
        /// As for a spot.
        candidate: u8,
        /// An index into [`Action::ANGLES`], from the line of sight to that sheep. Positive ones lead behind it.
        angle: u8,
        /// An index into [`Action::SPEEDS`].
        speed: u8,
    },
    /// Move by this many units along the field's axes, cut to the dog's speed and by the fences.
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
    /// Units from the sheep. `None` is to wait where the dog is.
    pub const DISTANCES: &[Option<f64>] =
        &[Some(0.7), Some(0.25), Some(1.4), Some(1.95), Some(2.3), Some(6.0), None];

    /// Those where a dog and a sheep can touch, and so cannot stand as close.
    const BODY_DISTANCES: [f64; 6] = [0.7, 0.9, 1.15, 1.5, 2.2, 3.5];
    /// Parts of the dog's speed.
    pub const SPEEDS: &[f64] = &[1.0, 0.75, 0.5, 0.35, 0.2, 0.1, 0.0];

    /// The distances of a dog with that [bulk](crate::flight::Flight::bulk).
    pub fn distances(bulk: f64) -> [Option<f64>; 7] {
        std::array::from_fn(|at| {
            Some(Self::DISTANCES[at]? * (1.0 - bulk) + Self::BODY_DISTANCES[at] * bulk)
        })
    }

    /// The cosine and the sine of one of the [`ANGLES`](Self::ANGLES).
    pub fn turn(angle: u8) -> Point {
        static TURNS: LazyLock<Vec<Point>> = LazyLock::new(|| {
            Action::ANGLES.iter().map(|it| Point::at_angle(it.to_radians())).collect()
        });
        TURNS[usize::from(angle)]
    }

    /// The action of `kind` that a network's three choices mean.
    pub const fn chosen(kind: ActionKind, choices: [u8; 3]) -> Self {
        match (kind, choices) {
            (ActionKind::Velocity, [candidate, angle, speed]) => {
                Self::Velocity { candidate, angle, speed }
            }
            _ => Self::spot(choices),
        }
    }

    /// The spot that a network's three choices mean. The last is a distance, and then each again with a request.
    pub const fn spot([candidate, angle, last]: [u8; 3]) -> Self {
        let (spots, request) = (Self::DISTANCES.len() as u8, last >= Self::DISTANCES.len() as u8);
        Self::Spot {
            candidate,
            angle,
            distance: if request { last - spots } else { last },
            request,
        }
    }

    /// Those three choices again, unless it is a raw move.
    pub fn choices(self) -> Option<[u8; 3]> {
        match self {
            Self::Spot { candidate, angle, distance, request } => {
                Some([candidate, angle, distance + u8::from(request) * Self::DISTANCES.len() as u8])
            }
            Self::Velocity { candidate, angle, speed } => Some([candidate, angle, speed]),
            Self::Move { .. } => None,
        }
    }

    /// How many values the last of them has.
    pub fn distance_count(with_requests: bool) -> usize {
        Self::DISTANCES.len() * (1 + usize::from(with_requests))
    }

    /// Fails unless its choices are in range.
    pub fn check(self, with_requests: bool) -> Result<()> {
        match self {
            Self::Spot { candidate, angle, distance, request } => {
                ensure!(
                    with_requests || !request,
                    "requests need the observation `v4`, or `v5` among sheep with minds"
                );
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
            Self::Velocity { candidate, angle, speed } => {
                Self::Spot { candidate, angle, distance: speed, request: false }.check(false)?
            }
            Self::Move { dx, dy } => {
                ensure!(dx.is_finite() && dy.is_finite(), "the move ({dx}, {dy}) is not finite");
            }
        }
        Ok(())
    }
}
