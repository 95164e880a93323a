//! The dogs of one game: their kinds, and which of them are at work.

use anyhow::{Result, ensure};
use rand::RngExt;
use serde::{Deserialize, Serialize};
pub use sheepdog_runtime::tracker::Status;

use super::body::Motion;
use super::field::Field;
use crate::world::body::Body;
use crate::world::instance::Instance;

/// Each list is by dog, and is empty while there is nothing to say, as in the default world.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Crew {
    /// Indices into [`Instance::bodies`].
    kinds: Vec<usize>,
    /// As in [`Herd`](crate::sheep::Herd).
    #[serde(rename = "remoteness")]
    pub inverse_fear: Vec<f64>,
    pub status: Vec<Status>,
    #[serde(default)]
    pub motions: Vec<Motion>,
}

impl Crew {
    pub fn dealt(instance: &Instance, dogs: usize) -> Self {
        match instance.bodies.len() {
            1 => Self::default(),
            _ => Self::asked(instance, &vec![None; dogs]).0,
        }
    }

    /// Also counts the `requests` that were refused.
    fn asked(instance: &Instance, requests: &[Option<&str>]) -> (Self, usize) {
        let (bodies, (kinds, refused)) = (&instance.bodies, instance.deal(requests));
        let inverse_fear = kinds.iter().map(|&kind| bodies[0].fear / bodies[kind].fear).collect();
        (Self { kinds, inverse_fear, ..Self::default() }, refused)
    }

    pub fn kind(&self, dog: usize) -> usize {
        self.kinds.get(dog).copied().unwrap_or(0)
    }

    #[inline]
    pub fn status(&self, dog: usize) -> Status {
        self.status.get(dog).copied().unwrap_or(Status::Working)
    }

    pub fn check(&self, instance: &Instance, dogs: usize) -> Result<()> {
        let lengths = [self.kinds.len(), self.inverse_fear.len(), self.status.len()];
        ensure!(
            lengths.iter().all(|&length| length == 0 || length == dogs)
                && self.motions.len() == if instance.has_bodies { dogs } else { 0 }
                && self.kinds.iter().all(|&kind| kind < instance.bodies.len()),
            "the kinds of dog are not those of this game"
        );
        Ok(())
    }
}

impl Field {
    /// The name of the kind of dog number `dog`, which is `standard` unless the world has kinds.
    pub fn kind(&self, dog: usize) -> &str {
        &self.body(dog).name
    }

    /// The longest move of dog number `dog`.
    #[inline]
    pub fn speed(&self, dog: usize) -> f64 {
        self.body(dog).speed
    }

    /// Gives dogs the kinds that they ask for, in order of id, and deals what is left to the others.
    ///
    /// A dog that asks for a kind that is unknown or used up gets the standard one. Returns how
    /// many did. Fails once the game has begun, or unless there is one entry for each dog.
    pub fn ask_for_kinds(&mut self, requests: &[Option<&str>]) -> Result<usize> {
        ensure!(self.tick == 0, "dogs choose their kinds before the first tick");
        let (given, dogs) = (requests.len(), self.dogs.len());
        ensure!(given == dogs, "{given} kinds were given for {dogs} dogs; give one for each dog");
        let (crew, refused) = Crew::asked(&self.instance, requests);
        if self.instance.bodies.len() > 1 {
            let dealt = std::mem::replace(&mut self.crew, crew);
            // A larger body may not fit where the dog stands.
            if self.check_room().is_err() {
                self.crew = dealt;
                return Ok(requests.iter().flatten().count());
            }
            self.start_motions();
            self.foresee();
        }
        Ok(refused)
    }

    /// Whether dog number `dog` has not broken down and, in a dog's belief, is in sight.
    #[inline]
    pub fn is_at_work(&self, dog: usize) -> bool {
        self.crew.status(dog) == Status::Working
    }

    /// The numbers of the dogs that are [at work](Self::is_at_work).
    #[inline]
    pub fn dogs_at_work(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.dogs.len()).filter(|&dog| self.is_at_work(dog))
    }

    /// How many of the dogs at work come before `dog`, and how many there are, but at least 1.
    #[inline]
    pub fn rank(&self, dog: usize) -> (usize, usize) {
        if self.crew.status.is_empty() {
            return (dog, self.dogs.len());
        }
        let before = self.dogs_at_work().take_while(|&other| other < dog).count();
        (before, self.dogs_at_work().count().max(1))
    }

    /// Whether dog number `dog` has broken down.
    #[inline]
    pub fn has_stopped(&self, dog: usize) -> bool {
        self.crew.status(dog) == Status::Stopped
    }

    /// What dog number `dog` can do and sense.
    #[inline]
    pub fn body(&self, dog: usize) -> &Body {
        &self.instance.bodies[self.crew.kind(dog)]
    }

    /// How many times as far from dog number `dog` sheep react as from a standard one.
    #[inline]
    pub fn fierceness(&self, dog: usize) -> f64 {
        self.crew.inverse_fear.get(dog).map_or(1.0, |inverse_fear| inverse_fear.recip())
    }

    pub(super) fn can_break_down(&self) -> bool {
        self.instance.bodies.iter().any(|body| body.failure > 0.0)
    }

    /// Stops the dogs whose batteries have run out.
    pub(crate) fn land(&mut self) {
        for dog in (0..self.dogs.len())
            .filter(|&dog| f64::from(self.tick) >= self.body(dog).battery)
            .collect::<Vec<_>>()
        {
            self.crew.status.resize(self.dogs.len(), Status::Working);
            self.crew.inverse_fear.resize(self.dogs.len(), 1.0);
            (self.crew.status[dog], self.crew.inverse_fear[dog]) =
                (Status::Stopped, Body::NO_LIMIT.powi(2));
        }
    }

    pub(super) fn break_down(&mut self) {
        for dog in 0..self.dogs.len() {
            let fails = self.random.random::<f64>() < self.body(dog).failure;
            if fails && self.dogs_at_work().any(|other| other != dog) {
                self.crew.status.resize(self.dogs.len(), Status::Working);
                self.crew.status[dog] = Status::Stopped;
            }
        }
    }
}
