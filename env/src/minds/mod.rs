//! Sheep with wills of their own, as state machines that a world file describes. They know nothing of a game but what
//! one sheep senses.

pub mod engine;
pub mod message;
pub mod script;

use serde::{Deserialize, Serialize};

use self::engine::Found;
use self::message::Place;
use self::script::Script;
use crate::geometry::shape::Shape;

/// The keys of `[minds]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "keys.toml explains each key once")]
pub struct MindRules {
    pub pace: f64,
    pub sight: f64,
    pub hearing: f64,
    pub knows_way: f64,
    pub housed: f64,
    pub buried: f64,
    pub digging: f64,
    pub reach: f64,
}

/// The scenarios of a world, and the places that they can be about.
#[derive(Clone, Debug)]
pub struct Setting {
    pub(crate) script: Script,
    pub(crate) rules: MindRules,
    pub(crate) fires: Vec<Shape>,
    pub(crate) buildings: Vec<Shape>,
    /// The part of the goal that sheep make for, so that crowding does not push them out again.
    pub(crate) shelter: Shape,
}

impl Setting {
    /// Whether there is such a place.
    pub fn has(&self, place: Place) -> bool {
        self.locate(place).is_some()
    }

    pub(crate) fn locate(&self, place: Place) -> Option<Found> {
        let shape = match place {
            Place::Refuge(id) => (id == 1).then(|| self.shelter.clone()),
            Place::Building(id) => self.buildings.get((id as usize).wrapping_sub(1)).cloned(),
            Place::Point(at) => return at.dot(at).is_finite().then(|| Found::point(at, None)),
        };
        shape.map(|shape| Found { place, shape, dog: None })
    }
}
