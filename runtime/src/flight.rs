//! What dogs are told of the sheep.

use serde::{Deserialize, Serialize};

use crate::body::Body;

/// A body counts in full from this many units. A smaller one changes a dog's ways by that much less.
pub const BULKY: f64 = 0.02;

/// The size of a sheep, and roughly how it flees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flight {
    /// The length in which dogs measure. A dog within about two of it drives a sheep hard.
    pub unit: f64,
    /// Of its body.
    pub radius: f64,
    /// Its step when a dog drives it well.
    pub speed: f64,
    /// How far from a standard dog it reacts.
    pub fear_radius: f64,
    /// The typical step of the random walk by which it gets lost when left alone.
    pub restlessness: f64,
}

impl Flight {
    /// The distance at which a dog touches a sheep.
    #[inline]
    pub fn contact(&self, body: &Body) -> f64 {
        if body.flies { 0.0 } else { body.radius + self.radius }
    }

    /// How much it matters that two touch at the distance `contact`, from 0 for points to 1.
    #[inline]
    pub fn bulk(&self, contact: f64) -> f64 {
        (contact / (BULKY * self.unit)).min(1.0)
    }
}
