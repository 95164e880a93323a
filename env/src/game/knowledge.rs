//! What a field holds beyond positions when it is one dog's belief, so that all that reads a field works on a belief too.

use serde::{Deserialize, Serialize};
use sheepdog_runtime::search::SearchPlace;

use super::field::Field;
use super::habit::Habit;
use super::track::Track;
use crate::geometry::point::Point;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Knowledge {
    /// By sheep.
    pub tracks: Vec<Track>,
    /// The same, in a world whose sheep have minds.
    #[serde(default)]
    pub habits: Vec<Habit>,
    pub place: Option<SearchPlace>,
}

impl Knowledge {
    /// Whether every sheep is in sight.
    pub fn is_complete(&self) -> bool {
        self.tracks.iter().all(|track| track.age == Some(0))
    }
}

impl Field {
    /// The ticks since the dog whose belief this is saw sheep number `sheep`: 0 if it is in sight.
    ///
    /// It is `None` for a sheep that is missing, whose position means nothing.
    #[inline]
    pub fn last_seen(&self, sheep: usize) -> Option<u32> {
        self.knowledge.tracks.get(sheep).map_or(Some(0), |track| track.age)
    }

    /// Where the dog whose belief this is should look for missing sheep, if there are any.
    pub fn place_to_search(&self) -> Option<Point> {
        self.knowledge.place.map(|place| place.at)
    }

    /// Whether that is where a sheep reported a cry.
    pub fn has_report(&self) -> bool {
        self.knowledge.place.is_some_and(|place| place.is_reported)
    }

    /// Whether that dog has no idea where sheep number `sheep` is.
    #[inline]
    pub fn is_missing(&self, sheep: usize) -> bool {
        self.last_seen(sheep).is_none()
    }

    /// The numbers of the sheep that are not missing.
    #[inline]
    pub fn known_sheep(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.sheep.len()).filter(|&sheep| !self.is_missing(sheep))
    }

    /// The standard deviation of a sheep's believed position, along each axis.
    pub fn uncertainty(&self, sheep: usize) -> f64 {
        self.knowledge.tracks.get(sheep).map_or(0.0, |track| track.variance.sqrt())
    }

    /// What that dog has noticed of the sheep's own will.
    #[inline]
    pub fn habit(&self, sheep: usize) -> Habit {
        self.knowledge.habits.get(sheep).copied().unwrap_or_default()
    }

    pub(crate) fn place(&self) -> Option<SearchPlace> {
        self.knowledge.place
    }
}
