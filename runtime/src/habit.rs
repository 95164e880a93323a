//! What a dog has noticed of a sheep's own will, since no dog is told its temperament.

use serde::{Deserialize, Serialize};

use crate::geometry::point::Point;

/// The weights of the latest step in the running averages.
const DRIFT_RATE: f64 = 0.5;
const HOMING_RATE: f64 = 0.15;
/// A sheep that makes for the goal this steadily, this many ticks after any request, knows its way.
const STEADY: f64 = 0.85;
const OBEYING_TICKS: u32 = 60;
/// And has lost it again below this.
const AIMLESS: f64 = 0.3;

/// What a dog has noticed of one sheep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Habit {
    /// Whether it was buried when last seen or heard.
    pub is_buried: bool,
    /// The part of its steps that fear and crowding do not explain.
    pub drift: Point,
    /// The running average of how much of its pace leads to the goal, from -1 to 1.
    pub homing: f64,
    /// Whether it is on its way to the goal unasked.
    pub is_self_reliant: bool,
    /// The tick of this dog's last request to it.
    pub asked: Option<u32>,
}

impl Habit {
    /// Takes in a step that was `error` from its forecast, where the goal lies along `way`.
    pub fn notice(&mut self, error: Point, way: Point, pace: f64, tick: u32) {
        let own = self.drift + error;
        let own = own.unit() * own.length().min(pace);
        self.drift += (own - self.drift) * DRIFT_RATE;
        self.homing += (own.dot(way) / pace.max(f64::MIN_POSITIVE) - self.homing) * HOMING_RATE;
        let is_unasked = self.asked.is_none_or(|asked| tick.saturating_sub(asked) > OBEYING_TICKS);
        self.is_self_reliant = self.homing
            > if self.is_self_reliant {
                AIMLESS
            } else if is_unasked {
                STEADY
            } else {
                1.0
            };
    }
}
